"""What people decided. A decision is never changed: a later one about the same thing stands."""

from difflib import SequenceMatcher
from typing import Annotated

from msgspec import Meta, Struct

from course_cli.chapter.rubric import RubricLine

Points = Annotated[float, Meta(ge=-100_000, le=100_000)]
Words = Annotated[str, Meta(max_length=50_000)]
_SAME_LINE = 0.8  # How alike a reworded rubric line must be, to keep its ticks.


class Mark(Struct, tag=True):
    """A person's verdict on one answer, with the terms on which they gave it."""

    out_of: Points
    points: Points | None = None  # Typed. It goes before the ticks.
    lines: list[tuple[Words, bool]] = []  # The rubric as they saw it, and what they ticked.
    comment: Words = ""
    auto: Points | None = None  # What the checks gave at the time.
    saw: list[Words] = []  # The digests of the prose, pictures and files beside the answer.

    @property
    def gives_points(self) -> bool:
        return self.points is not None or bool(self.lines)

    def ticks(self, rubric: tuple[RubricLine, ...]) -> list[bool | None]:
        """Return the tick for each line of today's rubric, or None for one that they never saw."""
        seen = list(self.lines)
        if [text for text, _ in seen] == [line.text for line in rubric]:
            return [ticked for _, ticked in seen]
        pairs = sorted(
            (-SequenceMatcher(None, old.split(), line.text.split()).ratio(), then, now)
            for then, (old, _) in enumerate(seen)
            for now, line in enumerate(rubric)
        )
        ticks: list[bool | None] = [None] * len(rubric)
        used = set()
        for unlikeness, then, now in pairs:
            if -unlikeness >= _SAME_LINE and ticks[now] is None and then not in used:
                ticks[now] = seen[then][1]
                used.add(then)
        return ticks


class Adjustment(Struct, tag=True):
    """A change to a student's total for the chapter, whichever attempt counts."""

    points: Points
    reason: Words


class Choice(Struct, tag=True):
    """This attempt counts."""

    attempt: int
    newest: int  # The last attempt to have arrived at the time.


class Settled(Struct, tag=True):
    """A person has looked at a doubt, and the score stands."""

    text: Words


Value = Mark | Adjustment | Choice | Settled | None  # None takes a decision back.
ADJUSTMENT, CHOICE = "Adjustment", "Choice"


def mark_on(exercise: str, subject: str) -> str:
    return f"Mark {subject} {exercise}"


def second_opinion_on(about: str, marker: str) -> str:
    """Where an assistant's mark is kept when it differs from the one that stands."""
    return f"{about}\n{marker}"


def exercise_of(about: str) -> str:
    return about.partition("\n")[0].split(" ", 2)[-1]


def settling(key: str) -> str:
    return f"Settled {key}"


def fits(about: str, value: Value) -> bool:
    return value is None or about.partition(" ")[0] == type(value).__name__


class Decision(Struct):
    student: str
    about: str
    value: Value
    who: str
    when: str
    also: list[str] = []  # The other names that the same work came under.
    number: int = 0  # Its place in the store.
