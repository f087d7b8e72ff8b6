"""How a check went, and why, in words that give away nothing hidden."""

from dataclasses import dataclass, field

from course_cli.chapter.code import parse
from course_cli.chapter.model import Cell, Exercise
from course_cli.running.answers import Doubt, Work
from course_cli.running.protocol import Result

_READ_AGAIN = "Read the exercise again for a case that your code does not handle."
_HIDDEN_CASE = "a case that is checked at grading"


@dataclass
class Verdict:
    """How one check cell went. The explanation is safe to show to the student."""

    passed: bool
    unanswered: bool = False
    explanation: str = ""
    misconceptions: list[str] = field(default_factory=list)
    hidden: bool = False  # Whether the explanation is of a case that the student can't see.
    partly: float = 0  # The points of a check that did not pass, but gave some.

    def earned(self, check: Cell) -> float:
        return check.points if self.passed else self.partly


def _advice(result: Result) -> list[str]:
    """Return what the check's author says. The name of an error is the student's to choose."""
    return [] if result.error or result.unanswered else result.advice.splitlines()


def stopped(result: Result) -> Verdict:
    return Verdict(False, explanation=f"Your code {result.stopped}.")


def told_in_full(result: Result, is_judged: bool) -> Verdict:
    """For a failure in a process that has met nothing hidden, and so may say what it likes."""
    said = _advice(result) if is_judged else []
    return Verdict(False, result.unanswered, result.message, said)


def told_by_the_judge(result: Result, hidden: bool) -> Verdict:
    """For a failure once the student's process has met something hidden: none of its words."""
    case = _HIDDEN_CASE if hidden else "a case in the notebook's check"
    if advice := _advice(result):
        return Verdict(False, False, "\n".join(advice), advice, hidden)
    what = "stopped with an error" if result.error or result.unanswered else "gave a wrong result"
    return Verdict(
        False, result.unanswered, f"Your code {what} on {case}. {_READ_AGAIN}", [], hidden
    )


def told_from_the_handout(check: Cell, result: Result) -> Verdict:
    """For a plain check whose process has met something hidden: only text that the student has."""
    if result.unanswered:
        return Verdict(False, True, "Your code stops at `raise NotImplementedError()`.")
    if result.line and result.line in map(str.strip, check.given.splitlines()):
        text = f"This line of the check fails. Run it in your notebook to see why.\n  {result.line}"
        return Verdict(False, False, text)
    return Verdict(False, False, f"Your code fails on {_HIDDEN_CASE}. {_READ_AGAIN}", hidden=True)


def by_last_value(check: Cell, value: float) -> Verdict:
    """A check that ends with a number gives that many points, as in nbgrader."""
    if abs(value - check.points) < 1e-9:
        return Verdict(True)
    if not 0 <= value < check.points:
        text = "The check ends with a number, which stands for its points, but is out of range."
        return Verdict(False, explanation=text)
    text = "The check ends with a number, which gives only part of its points."
    return Verdict(False, explanation=text, partly=round(value, 6))


def missing_answer(exercise: Exercise, work: Work) -> Verdict:
    """Tell a blank answer from one that never ran, and note the latter for the instructor."""
    names = ", ".join(sorted(exercise.targets))
    for own in work.cells:
        if not own.code or not (own.origin is exercise.cell or f"def {names}" in own.source):
            continue
        if own.code.error:
            work.notes.append(f"{exercise.id} has a syntax error")
            return Verdict(False, explanation=f"Your cell has a syntax error: {own.code.error}")
        if own.binds - parse(exercise.cell.given).binds and not own.code.binds & exercise.targets:
            text = f"{exercise.id} has an answer that does not define {names}"
            work.doubts.append(Doubt(text, exercise.id, (own.index,)))
            return Verdict(False, explanation=f"Your cell does not define {names}. Keep that name.")
    return Verdict(False, unanswered=True, explanation="Not answered.")
