"""What the runner asks of a worker process, and what it hears back."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

MEGABYTE = 2**20
LONGEST_REPLY = 4 * MEGABYTE
LONGEST_OUTPUT = 10_000


def send(pipe: Any, message: Any) -> None:
    """Write one line of JSON. Never pickle: the other end runs a student's code."""
    pipe.write(json.dumps(message).encode() + b"\n")
    pipe.flush()


@dataclass(frozen=True)
class Limits:
    """What one submission may use."""

    seconds: float = 30  # Of processor time, for one statement or one check.
    memory_mb: int = 1024  # On top of what the chapter's imports take.
    file_mb: int = 20
    scratch_mb: int = 100
    scratch_files: int = 1000
    threads: int = 64

    @property
    def total_seconds(self) -> float:
        return 40 * self.seconds


@dataclass(frozen=True, eq=False)
class Step:
    """A lesson cell, a check cell, or one statement of a cell that the student wrote.

    ``cell`` counts the student's cells for their own work, and the chapter's cells otherwise.
    """

    kind: Literal["lesson", "imports", "own", "check"]
    cell: int
    python: str
    statement: int | None = None
    protected: tuple[str, ...] = ()  # Names whose values the student can't change for a check.
    keep_figures: bool = False
    ends_cell: bool = True


@dataclass
class Result:
    """How a step ended. Apart from ``stopped``, it comes from the student's process."""

    finished: bool = False
    error: str = ""  # The nearest built-in class of the exception.
    message: str = ""
    advice: str = ""
    unanswered: bool = False
    output: str = ""
    figures: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    stopped: str = ""  # Why the process had to end, such as "ran for more than 30 s".
