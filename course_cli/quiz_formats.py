"""What an exam can be written as. `main` needs this even in the wheel, which has no exams."""

from enum import StrEnum


class Format(StrEnum):
    PAPER = "paper"
    CANVAS = "canvas"
    MOODLE = "moodle"
