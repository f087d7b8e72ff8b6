"""What an exam can be written as. The command line imports this alone."""

from enum import StrEnum


class Format(StrEnum):
    PAPER = "paper"
    CANVAS = "canvas"
    MOODLE = "moodle"
