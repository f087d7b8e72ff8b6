"""How a wrong result compares with the right one. These are facts, and name no cause."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils.checks.failure import HINT, describe
from course_utils.checks.quantities import Returns, as_numbers

Numbers = NDArray[np.float64]

_MOST_POSITIONS = 4
_LARGE = 100
_FEW_ROWS = (3, 30)  # A sum in place of a mean is off by such a factor.
_WIDEST_TELLING = 0.005


def is_wide(tol: float) -> bool:
    """Whether unrelated values often lie this close, so that a match shows little."""
    return bool(np.max(tol) > _WIDEST_TELLING)


def _shape_in_words(shape: tuple[int, ...]) -> str:
    if len(shape) > 1:
        return f"an array of shape {shape}"
    return f"a sequence of length {shape[0]}" if shape else "a single number"


def form_of(value: Any, shape: tuple[int, ...]) -> str:
    """Say how a value differs from numbers of this shape."""
    wanted = f"It should be {_shape_in_words(shape)}"
    if (got := as_numbers(value)) is not None:
        return f"{wanted}, but is {_shape_in_words(got.shape)}."
    parts = list(value) if isinstance(value, list | tuple) else [value]
    if any(map(callable, parts)):
        return f"{wanted}, but holds a function that was never called. Are its brackets missing?"
    if any(part is None for part in parts):
        return f"{wanted}, but holds None."
    if any(isinstance(part, str) for part in parts):
        return f"{wanted}, but holds text. Leave out any quotes."
    if isinstance(value, list | tuple):
        return f"{wanted}, but its parts are not all numbers of one shape."
    if isinstance(value, dict | set | range):
        return f"{wanted}, but is of the type {type(value).__name__}."
    return f"{wanted}, but is an object. Take the numbers out of it, as in `result.estimate`."


def _relation(got: Numbers, wanted: Numbers) -> str:
    """Return the simple change that turns the expected numbers into these, if there is one."""
    if np.allclose(wanted, np.round(wanted, 1)) and np.abs(wanted).max(initial=0) < _LARGE:
        return ""  # Between small round numbers, some change would fit by chance.
    changes = {
        "the expected value with the opposite sign": -wanted,
        "1 minus the expected value": 1 - wanted,
        "100 times the expected value, like a percentage": 100 * wanted,
        "twice the expected value": 2 * wanted,
        "half of the expected value": wanted / 2,
        "the square of the expected value": wanted**2,
        "the square root of the expected value": np.sqrt(np.abs(wanted)),
        "1 more than the expected value": wanted + 1,
        "1 less than the expected value": wanted - 1,
    }
    ratio = np.abs(got).sum() / np.abs(wanted).sum()
    if _FEW_ROWS[0] <= (times := np.round(max(ratio, 1 / ratio))) <= _FEW_ROWS[1]:
        changes[f"the expected value times {times:.0f}"] = wanted * times
        changes[f"the expected value divided by {times:.0f}"] = wanted / times
    fitting = (words for words, to in changes.items() if np.allclose(got, to, rtol=2e-4, atol=1e-5))
    return next(fitting, "")


def _of_intervals(got: Numbers, wanted: Numbers, tol: float) -> Iterator[str]:
    ratio = float(np.diff(got)[0] / (np.diff(wanted)[0] or np.nan))
    is_centred = abs(got.mean() - wanted.mean()) <= tol
    right = "close to the expected one" if is_wide(tol) else "right"
    if ratio < 0:
        yield f"{HINT}Are the ends swapped? Or is the margin negative, as `ppf` is below one half?"
    elif is_centred and np.isfinite(ratio):
        times = describe(ratio, 3 if abs(ratio - 1) > 0.01 else 5)
        yield f"The centre is {right}, but the margin is {times} times what it should be."
    elif abs(np.ptp(got) - np.ptp(wanted)) <= 2 * tol:
        yield f"The width is {right}, but the centre is not."
    else:
        centres = describe(float(got.mean())), describe(float(wanted.mean()))
        yield "The centre is {}, but should be {}, and the width is wrong too.".format(*centres)


def _of_parts(
    got: Numbers, wanted: Numbers, right: Any, tol: float, names: tuple[str, ...]
) -> Iterator[str]:
    if right.any():
        good, bad = (", ".join(np.array(names)[which]) for which in (right, ~right))
        if is_wide(tol):
            yield f"Wrong: {bad}. Close enough to pass, which does not prove it right: {good}."
        else:
            yield f"Right: {good}. Wrong: {bad}."
    for place in np.flatnonzero(~right):
        if relation := _relation(got[place], wanted[place]):
            yield f"For {names[place]}, yours is {relation}."


def _facts(got: Numbers, wanted: Numbers, tol: float, returns: Returns) -> Iterator[str]:
    right = np.isclose(got, wanted, rtol=0, atol=tol, equal_nan=True)
    is_varied = got.ndim == 1 and not np.isin(wanted, (0, 1)).all()
    if is_varied and np.allclose(np.sort(got), np.sort(wanted), rtol=0, atol=tol):
        yield f"Those are {'close to ' * is_wide(tol)}the expected numbers in another order."
    if returns.is_interval:
        yield from _of_intervals(got, wanted, tol)
    elif len(returns.names) > 1 and got.shape == (len(returns.names),):
        yield from _of_parts(got, wanted, right, tol, returns.names)
    elif relation := _relation(got, wanted):
        yield f"Yours is {relation}."
    elif np.allclose(got, np.round(wanted, 2)) or np.allclose(got, np.round(wanted, 3)):
        yield "That is the expected value, rounded. Return it unrounded."
    elif got.ndim == 1 and right.any() and (~right).sum() <= _MOST_POSITIONS:
        places = ", ".join(map(str, np.flatnonzero(~right)))
        wrong = "too far off" if is_wide(tol) else "wrong"
        yield f"Counting from 0, the positions that are {wrong}: {places}."


def likeness(value: Any, wanted: Numbers, tol: float, returns: Returns) -> str:
    """Compare numbers of the right shape with the expected ones, a line for each finding."""
    with np.errstate(all="ignore"):
        return "\n".join(_facts(np.asarray(value, dtype=float), wanted, tol, returns))
