"""How a check went, and why, in words that give away nothing hidden."""

import ast
import builtins
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from course_cli.chapter.code import parse
from course_cli.chapter.model import Cell, Exercise
from course_cli.running.answers import Doubt, Work
from course_cli.running.protocol import Result

_SHORTEST_ADVICE = 20


@dataclass
class Verdict:
    """How one check cell went. The explanation is safe to show to the student."""

    passed: bool
    unanswered: bool = False
    explanation: str = ""
    misconceptions: list[str] = field(default_factory=list)
    hidden: bool = False  # Whether the explanation is of a case that the student can't see.


@lru_cache(maxsize=256)
def _sentences(python: str) -> list[str]:
    texts = (node.value for node in ast.walk(ast.parse(python)) if isinstance(node, ast.Constant))
    found = {t for t in texts if isinstance(t, str) and len(t) >= _SHORTEST_ADVICE}
    return sorted(text for text in found if text.endswith((".", "?", "!")))


@lru_cache(maxsize=1)
def _checker_source() -> str:
    """Read, not imported, which spares the grader's own process from loading SciPy."""
    checks = Path(__file__).parents[2] / "course_utils" / "checks"
    return "".join((checks / name).read_text("utf-8") for name in ("answer.py", "outcome.py"))


def _with_item(text: str, result: Result, check_python: str) -> str:
    """Say which item of a choice question a sentence is about, if it is one of the key's."""
    item = re.search(rf"^(\w+): {re.escape(text)}", result.advice, re.M)
    return f"{item[1]}: {text}" if item and f'"{item[1]}": {{' in check_python else text


def _known_advice(result: Result, check_python: str) -> list[str]:
    """Return the author's sentences that a failure quotes.

    The result comes from the student's process, so its own text is never passed on.
    """
    quoted = [text for text in _sentences(check_python) if text in result.advice]
    whole = [
        text for text in quoted if not any(text != other and text in other for other in quoted)
    ]
    return [
        _with_item(text, result, check_python) for text in sorted(whole, key=result.advice.index)
    ]


def _hidden_failure(result: Result, check_python: str) -> str:
    if advice := _known_advice(result, check_python) or _known_advice(result, _checker_source()):
        return "\n".join(advice)
    kind = getattr(builtins, result.error, None)
    if isinstance(kind, type) and issubclass(kind, BaseException) and kind is not AssertionError:
        return f"Your code stopped with {kind.__name__} on a case that is checked at grading."
    return (
        "Your answer gave a wrong result on a case that is checked at grading. "
        "Read the exercise again for a case that your code does not handle."
    )


def verdict(check: Cell, result: Result, visible: Result | None) -> Verdict:
    """``visible`` is the result of the part of the check that the student can see, if any."""
    if result.finished:
        return Verdict(passed=True)
    if result.stopped:
        return Verdict(False, explanation=f"Your code {result.stopped}.")
    python = parse(check.source).python
    advice = _known_advice(result, python)
    if visible and not visible.finished and visible.message:
        return Verdict(False, result.unanswered, visible.message, advice)
    if result.unanswered:
        return Verdict(False, True, "Your code stops at `raise NotImplementedError()`.")
    return Verdict(False, False, _hidden_failure(result, python), advice, hidden=True)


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
