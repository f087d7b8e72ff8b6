"""What a check cell runs: one check, apart from everything else in the student's notebook."""

import builtins
import sys
import warnings
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from course_utils.checks.answer import Answer
from course_utils.checks.banner import banner
from course_utils.checks.calling import Notebook
from course_utils.checks.failure import HINT
from course_utils.checks.remarks import IGNORES
from course_utils.lazy import stats

# Under this name, the grader gives a check cell the `Notebook` of another process.
ELSEWHERE = "__notebook__"


def names_for_a_check() -> dict[str, Any]:
    return {
        "__builtins__": builtins,
        "__name__": "check",
        "course_utils": sys.modules["course_utils"],
        "np": np,
        "stats": stats,
    }


def check(
    function: str, *, later: float | None = None, forbid: Sequence[str] = ()
) -> Callable[[Callable[[Answer], None]], None]:
    """Run the decorated check at once on the notebook's function of that name.

    The check sees only the built-ins, ``np``, ``stats`` and ``course_utils``, so no variable of
    the student's can change it, and it changes none of theirs.

    Parameters
    ----------
    function : str
        The name of the student's function.
    later : float, optional
        How many more points the exercise's hidden checks hold. `course build` keeps it right.
    forbid : sequence of str
        Modules or functions that would do the exercise for the student.

    Raises
    ------
    CheckFailed
        With the call, its result and, for a known mistake, an explanation.

    Examples
    --------
    >>> def double(x):
    ...     return 2 * x
    >>> @check("double", later=2)
    ... def _check(answer):
    ...     answer(3).should_be(6, mistakes={9: "That is the square."})
    ✓ double passes these checks. 2 more points are checked at grading, on other cases.
    """

    @banner(function)
    def run(body: Callable[[Answer], None]) -> None:
        notebook = body.__globals__.get(ELSEWHERE) or Notebook(body.__globals__)
        answer, names = Answer(function, notebook, forbid), names_for_a_check()
        # nbgrader fails any cell that writes to stderr, as a warning would.
        with warnings.catch_warnings(action="ignore"):
            try:
                FunctionType(body.__code__, names, closure=body.__closure__)(answer)
            except (TypeError, ValueError, LookupError, AttributeError):
                if answer.latest is None:
                    raise
                answer.latest.fail("The result does not have the form that the exercise asks for.")
        message = f"✓ {function} passes these checks."
        if later:
            points = "point is" if later == 1 else "points are"
            message += f" {later:g} more {points} checked at grading, on other cases."
            notes = answer.latest.notes.splitlines() if answer.latest else []
            for note in (note for note in notes if note.startswith(IGNORES)):
                message += f"\n  {HINT}{note} That may fail at grading."
        print(message)

    return run
