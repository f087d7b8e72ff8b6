"""What a file of question makers is written with. docs/authors.md shows how."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from numpy.random import Generator

from course_cli.publishing.quiz.printed import Paper
from course_cli.publishing.quiz.tasks import TASKS, Task

__all__ = [
    "TASKS",
    "Choice",
    "Figure",
    "Generator",
    "Number",
    "Paper",
    "Task",
    "maker",
    "need",
    "pick",
    "shuffled",
    "table",
]
T = TypeVar("T")


@dataclass(frozen=True)
class Figure:
    """``draw`` gets Matplotlib axes, and is called only when the picture is wanted.

    ``alt`` gives what a sighted student can read off it, and no conclusion.
    """

    draw: Callable[[Any], object]
    alt: str
    height: float = 2.4  # In inches. It is 4.5 wide.


@dataclass(frozen=True, kw_only=True)
class Number:
    """A calculation. Each mistake is the value that a misconception gives, and its explanation."""

    text: str
    answer: float
    mistakes: Sequence[tuple[float, str]]
    worked: str
    decimals: int = 3
    unit: str = ""
    within: tuple[float, float] = (-float("inf"), float("inf"))  # No option lies outside.
    figure: Figure | None = None


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A judgement. ``options`` gives each wording, with why it is wrong unless it is the answer."""

    text: str
    answer: str
    options: Mapping[str, str]
    worked: str
    figure: Figure | None = None


Solver = Callable[[Paper], float | str]


@dataclass
class Maker:
    make: Callable[..., Number | Choice]
    kinds: Sequence[Any]
    shown: int
    solve: Solver | None = None
    name: str = ""  # Such as 04-wald-margin. It is set when the file is loaded.

    def check(self, solve: Solver) -> Solver:
        """Mark a function that solves the question from the paper alone, without course_utils.

        It returns the number, or words that stand in the right option and in no other.
        """
        self.solve = solve
        return solve


def maker(
    *, kinds: Iterable[Any] = (), shown: int = 4
) -> Callable[[Callable[..., Number | Choice]], Maker]:
    """Mark a function of ``rng``, or of ``rng`` and one of the ``kinds``, that draws a question.

    Whatever changes how hard the question is must be a kind: all versions of an exam get the same.
    ``shown`` is the number of options, 3 or 4.
    """
    if shown not in (3, 4):
        raise ValueError(f"shown must be 3 or 4, not {shown}")
    return lambda make: Maker(make, list(kinds), shown)


class Unsuitable(Exception):
    """The case that was drawn would not make a fair question."""


def need(condition: object) -> None:
    """Draw another case unless this holds."""
    if not condition:
        raise Unsuitable


def pick(rng: Generator, items: Iterable[T]) -> T:
    """Return one of the items. Unlike ``rng.choice``, it keeps its type."""
    listed = list(items)
    return listed[rng.integers(len(listed))]


def shuffled(rng: Generator, items: Iterable[T]) -> list[T]:
    listed = list(items)
    return [listed[place] for place in rng.permutation(len(listed))]


def table(head: Sequence[object], *rows: Sequence[object]) -> str:
    """Return a table to put in a question's text. Each row starts with its label."""
    if any(len(row) != len(head) for row in rows):
        raise ValueError("each row of a table needs as many cells as its head")
    rule = [":--", *["--:"] * (len(head) - 1)]
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in (head, rule, *rows)]
    return "\n" + "\n".join(lines) + "\n"


def _cell(value: object) -> str:
    if isinstance(value, float):
        raise ValueError(f'say how a table is to show {value}, as in f"{{value:.2f}}"')
    return value if isinstance(value, str) else f"{value:,}".replace("-", "−")
