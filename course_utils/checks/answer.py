"""Run a check against a student's function, apart from everything else in their notebook."""

import builtins
import copy
import sys
import warnings
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np
from scipy import stats

from course_utils.checks.calling import Notebook
from course_utils.checks.failure import CheckFailed, Crashed, NotAnswered, describe
from course_utils.checks.outcome import Outcome

# Fixed, so that the same answer always gets the same grade. `course audit` tries others.
SEED = 0
# Under this name, the grader gives a check cell the `Notebook` of another process.
ELSEWHERE = "__notebook__"


class Answer:
    """A student's function. Calling it gives an `Outcome` to judge."""

    def __init__(self, name: str, notebook: Notebook, forbid: Sequence[str]) -> None:
        if not notebook.has(name):
            raise NotAnswered(
                f"{name} is not defined yet.",
                "Run the answer cell first, and keep the function's name as it was given.",
            )
        if other := notebook.instead_of_function(name):
            raise CheckFailed(
                f"{name} is {other}, not a function.",
                "Another cell gives that name to a variable. Rename the variable, "
                "then run the answer cell again.",
            )
        self.name, self._notebook, self._forbid = name, notebook, forbid
        self.rng = np.random.default_rng(SEED)
        self.latest: Outcome | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Outcome:
        shown = [describe(value) for value in args]
        shown += [f"{name}={describe(value)}" for name, value in kwargs.items()]
        call = f"{self.name}({', '.join(shown)})"
        # An answer may sort or shuffle in place; the check still needs its inputs afterwards.
        args = tuple(map(_own_copy, args))
        kwargs = {name: _own_copy(value) for name, value in kwargs.items()}
        made = self._notebook.call(self.name, args, kwargs, self._forbid)
        if made.error == "NotImplementedError":
            raise NotAnswered(
                f"{self.name} is not answered yet.",
                "Replace the line `raise NotImplementedError()` with your code, "
                "run that cell, then run this check again.",
            )
        if made.error:
            raise Crashed(f"{call} raised {made.crash}", made.error, made.printed)
        self.latest = Outcome(self.name, call, made.value, made.printed)
        if made.forbidden:
            raise CheckFailed(
                f"{call} hands the work to {made.forbidden}.",
                "That is the right tool in practice, but here you must write it out yourself.",
            )
        self.latest.require(made.value is not None, "Does the function end with `return`?")
        return self.latest


def names_for_a_check() -> dict[str, Any]:
    return {
        "__builtins__": builtins,
        "__name__": "check",
        "course_utils": sys.modules["course_utils"],
        "np": np,
        "stats": stats,
    }


def _own_copy(value: Any) -> Any:
    return copy.copy(value) if isinstance(value, np.ndarray | list | dict) else value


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
        print(message)

    return run
