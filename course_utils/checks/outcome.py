"""One call of a student's function, and the ways to judge what it returned."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from course_utils.checks.failure import HINT, CheckFailed, describe
from course_utils.checks.likeness import form_of, is_wide, likeness
from course_utils.checks.quantities import Returns, as_numbers
from course_utils.checks.sealing import Key, unseal
from course_utils.lazy import stats

# From a known wrong result, or a test for one, to what the student should be told.
Mistakes = Mapping[Any, str] | None

# Per comparison, so that a check with 50 of them fails a right answer less than once in a million.
FALSE_FAILURE = 1e-8
_FEWEST_TELLING_DIGITS = 3
_STEPS = "Print your own steps, and compare them with these. "
_NOT_FINITE = (
    "Look for 0/0, a negative under a root, the mean of no rows, or a probability outside 0 to 1."
)


class _Fault(NamedTuple):
    advice: str = ""
    hint: str = ""
    seen: str = ""  # It may quote the result, and so is no part of the advice.


def _as_word(value: Any) -> str:
    return str(value).strip().casefold()


def _matches(value: Any, target: Any, tol: Any) -> bool:
    if isinstance(target, str):
        return isinstance(value, str) and _as_word(value) == _as_word(target)
    got = as_numbers(value)
    if got is None:
        return False
    if callable(target):
        with suppress(TypeError, ValueError, IndexError):
            return bool(target(got))
        return False
    want = np.asarray(target, dtype=float)
    if got.shape != want.shape:
        return False
    with np.errstate(invalid="ignore"):
        close = (np.abs(got - want) <= tol) | (got == want) | (np.isnan(got) & np.isnan(want))
    return bool(close.all())


def _is_telling(mistake: Any, tol: float) -> bool:
    """Whether a result that matches this shows that very mistake.

    A test or a wide band takes in other mistakes, and all sorts of them give NaN or a round number.
    """
    if callable(mistake) or isinstance(mistake, str) or is_wide(tol):
        return False
    values = np.asarray(mistake, dtype=float)
    others = np.unique(values[np.isfinite(values) & (values != 1)])
    digits = (f"{abs(value):f}".replace(".", "").strip("0") for value in others)
    return sum(map(len, digits)) >= _FEWEST_TELLING_DIGITS


@dataclass
class Outcome:
    """What one call returned. Each method either returns quietly or fails the check."""

    function: str
    call: str
    value: Any
    printed: str = ""
    notes: str = ""
    warned: str = ""
    returns: Returns = Returns()

    def fail(self, advice: str, expected: str = "", digits: int = 4, *, hint: str = "") -> NoReturn:
        """Fail the check. Keep numbers from hidden inputs out of ``advice`` and ``hint``."""
        self._fail(advice, hint, expected, digits)

    def require(self, holds: Any, advice: str, *, hint: str = "") -> None:
        """Fail the check unless a property of ``value`` holds.

        ``advice`` says what does not hold. Any guess at why belongs in ``hint``.
        """
        if not holds:
            self._fail(advice, hint)

    def numbers(self, shape: tuple[int, ...] = ()) -> NDArray[np.float64]:
        """Return the value as floats, once it is seen to be finite and of this shape."""
        if fault := self._wrong_form(np.zeros(shape)):
            self._fail(fault.advice, fault.hint, seen=fault.seen)
        return np.asarray(self.value, dtype=float)

    def should_be(
        self,
        expected: Any,
        *,
        tol: float = 1e-4,
        mistakes: Mistakes = None,
        hint: str = "",
        steps: str = "",
    ) -> None:
        """Expect a word, or numbers of the same shape that each lie within ``tol``.

        One of the known ``mistakes`` is stated as the cause if it is a value of three digits or
        more, ``tol`` is at most 0.005, and the code shows no slip. Any other is shown as a hint,
        as ``hint`` is for a result that is none of them. ``steps`` says what a right answer
        finds on the way, and is shown whenever no cause is stated.
        """
        if _matches(self.value, expected, tol):
            return
        fault, digits = _Fault(hint=hint), 4
        if not isinstance(expected, str):
            wanted = np.asarray(expected, dtype=float)
            fault = self._wrong_form(wanted, hint) or _Fault(
                hint=hint, seen=likeness(self.value, wanted, tol, self.returns)
            )
            if _matches(self.value, expected, tol + 1e-3 * np.abs(wanted)):
                digits = 7  # A near miss must not print as the expected value.
        self._diagnose(fault, mistakes, steps, tol, describe(expected, digits), digits)

    def should_be_between(
        self, low: float, high: float, *, mistakes: Mistakes = None, hint: str = "", steps: str = ""
    ) -> None:
        """Expect one number in a range. A known mistake within half that range is a hint."""
        fault = self._wrong_form(np.zeros(()), hint)
        if fault or not low <= float(self.value) <= high:
            expected = f"between {describe(low)} and {describe(high)}"
            self._diagnose(fault or _Fault(hint=hint), mistakes, steps, (high - low) / 2, expected)

    def should_be_share(
        self,
        probability: float,
        trials: int,
        *,
        mistakes: Mistakes = None,
        hint: str = "",
        steps: str = "",
    ) -> None:
        """Expect the share of independent simulated trials in which an event happened.

        A right answer fails with probability below 1e-8, whatever the order of its draws.
        """
        fewest, most = stats.binom.interval(1 - FALSE_FAILURE, trials, probability)
        low, high = max(fewest - 0.5, 0) / trials, min(most + 0.5, trials) / trials
        self.should_be_between(low, high, mistakes=mistakes, hint=hint, steps=steps)

    def should_choose(
        self,
        items: Sequence[str],
        options: Sequence[str],
        *,
        key: Key | None = None,
        sealed: str = "",
    ) -> None:
        """Expect a dictionary with one of the options for each item, and judge the key's items.

        A visible check passes ``sealed``, which `course build` writes. A hidden check passes
        ``key``, and looks at that key's items only.
        """
        example = f"{{{items[0]!r}: ..., {items[-1]!r}: ...}}"
        self.require(isinstance(self.value, Mapping), f"Return a dictionary, like {example}.")
        given = {_as_word(item): _as_word(option) for item, option in self.value.items()}
        spelling = {_as_word(option): option for option in options}
        chosen = {}
        for item in key or items:
            self.require(_as_word(item) in given, f"There is no answer for {item!r}.")
            self.require(
                given[_as_word(item)] in spelling,
                f"The answer for {item!r} must be one of {', '.join(map(repr, options))}.",
            )
            chosen[item] = spelling[given[_as_word(item)]]
        key = key or unseal(sealed, self.function, chosen.items())
        if not key:
            raise RuntimeError("This check has no key. Its author must run `course build`.")
        verdicts = {item: key[item][chosen[item]] for item in key}
        if wrong := [f"{item}: {why}" for item, why in verdicts.items() if why is not True]:
            self.fail("\n".join(wrong))

    def _fail(
        self, advice: str, hint: str, expected: str = "", digits: int = 4, seen: str = ""
    ) -> NoReturn:
        finding = f"{self.call} returned {describe(self.value, digits)}"
        finding += f"; expected {expected}." if expected else "."
        lines = [self.returns.impossible(self.value), advice, hint and HINT + hint]
        advice = "\n".join(filter(None, lines))
        raise CheckFailed(finding, advice, self.printed, f"{seen}\n{self.notes}")

    def _diagnose(
        self,
        fault: _Fault,
        mistakes: Mistakes,
        steps: str,
        tol: float,
        expected: str,
        digits: int = 4,
    ) -> NoReturn:
        """Fail with the known mistake that the result shows, or else with what can be seen."""
        known = mistakes or {}
        matching = [wrong for wrong in known if _matches(self.value, wrong, tol)]
        # Code that shows a slip of its own may have reached a known value by another way.
        if all(line.startswith(HINT) for line in self.notes.splitlines()):
            for wrong in matching:
                if _is_telling(wrong, tol):
                    replace(self, notes="")._fail(known[wrong], "", expected, digits)
        general = "" if HINT in fault.seen else fault.hint
        hint = known[min(matching, key=callable)] if matching else general  # A value says more.
        notes = f"{self.notes}\n{steps and _STEPS + steps}"
        replace(self, notes=notes)._fail(fault.advice, hint, expected, digits, fault.seen)

    def _wrong_form(self, wanted: NDArray[np.float64], hint: str = "") -> _Fault | None:
        got = as_numbers(self.value)
        if got is None:
            advice = "The result should hold only numbers, in the form that the exercise asks for."
            return _Fault(advice, hint, form_of(self.value, wanted.shape))
        if got.shape != wanted.shape:
            return _Fault("The result has the wrong shape.", hint, form_of(got, wanted.shape))
        if (np.isfinite(wanted) & ~np.isfinite(got)).any():
            advice = "The result holds NaN or infinity where there should be a number."
            return _Fault(advice, _NOT_FINITE, self.warned)
        return None
