"""Turn what a caller passes into clean arrays, or say what is wrong with it."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Seed = int | np.random.Generator | None


def flat(values: ArrayLike, name: str) -> NDArray[Any]:
    """Accept a row, a column or a flat sequence, so that nothing broadcasts later."""
    # NumPy would silently turn the list [1, "1"] into two strings.
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.size == 0:
        raise ValueError(f"{name} is empty: got {values!r}.")
    if array.ndim == 0:
        raise ValueError(f"{name} must be a sequence of values, got {values!r}.")
    if array.size != max(array.shape):
        raise ValueError(f"{name} must be one row or one column, got shape {array.shape}.")
    return array.ravel()


def numbers(values: ArrayLike, name: str) -> Floats:
    """Return finite floats in the shape given."""
    array = np.asarray(values)
    if array.size == 0:
        raise ValueError(f"{name} is empty: got {values!r}.")
    if array.dtype.kind in "mM":
        raise ValueError(f"{name} must hold numbers, not dates or times, got {array.flat[0]}.")
    if array.dtype.kind not in "biuf":
        for value in array.ravel().tolist():
            if not isinstance(value, Real | np.bool_):
                raise ValueError(f"{name} must hold numbers, got {value!r}.")
    floats = array.astype(float)
    require(np.isfinite(floats), floats, f"{name} must hold finite numbers")
    return floats


def require(holds: ArrayLike, values: ArrayLike, rule: str) -> None:
    """Raise a ValueError that quotes the first value which breaks the rule."""
    if not np.all(holds):
        holds, values = np.broadcast_arrays(holds, values)
        raise ValueError(f"{rule}, got {values[~holds][0]:.12g}.")


def labels(values: ArrayLike, name: str) -> NDArray[Any]:
    """Return class labels as either strings or whole numbers."""
    array = flat(values, name)
    if array.dtype.kind in "mM":
        raise ValueError(f"{name} must hold class labels, not dates or times, got {array[0]}.")
    if array.dtype.kind not in "biufU":
        items = array.tolist()
        is_text = isinstance(items[0], str)
        for item in items:
            if isinstance(item, str) != is_text:
                raise ValueError(f"{name} mixes kinds of label: {items[0]!r} and {item!r}.")
        if is_text:
            array = array.astype(str)
        elif all(type(item) is int for item in items):
            array = np.array(items)  # As floats, long identifiers would run together.
    if array.dtype.kind in "biuU":
        return array
    floats = numbers(array, name)
    require(floats % 1 == 0, floats, f"{name} must hold class labels, not scores or probabilities")
    return floats.astype(np.int64)


def column(values: ArrayLike, name: str) -> NDArray[Any]:
    """Return labels, scores or amounts as they are, or a table with a column for each class."""
    if np.ndim(values) == 2 and min(np.shape(values)) > 1:
        return numbers(values, name)
    array = flat(values, name)
    if array.dtype.kind == "O":
        # As a list again, so that whole numbers stay whole.
        is_text = isinstance(array[0], str)
        array = labels(array, name) if is_text else np.array(array.tolist())
    return numbers(array, name) if array.dtype.kind in "fO" else array


def same_length(first: NDArray[Any], second: NDArray[Any], name: str) -> None:
    """Refuse predictions that do not pair up with y_true."""
    if len(first) != len(second):
        raise ValueError(f"y_true has {len(first)} values but {name} has {len(second)}.")


def counts(values: ArrayLike, name: str, minimum: int = 0) -> Floats:
    """Return whole numbers, forgiving the rounding in a product such as 0.07 * 100."""
    floats = numbers(values, name)
    whole = np.rint(floats)
    is_whole = np.abs(floats - whole) <= 1e-12 * whole.clip(min=0) + 1e-15
    require(floats >= minimum - 1e-9, floats, f"{name} must be a count of at least {minimum}")
    require(is_whole, floats, f"{name} must be a whole count, not a rate")
    return whole


def count(value: float, name: str, minimum: int = 0) -> int:
    """Return one whole number."""
    if np.ndim(value) != 0:
        raise ValueError(f"{name} must be a single count, got {value!r}.")
    return int(counts(value, name, minimum))


def errors_out_of(errors: int, n: int, suffix: str = "") -> tuple[int, int]:
    """Return an error count and the size of the test set that it came from."""
    errors, n = count(errors, f"errors{suffix}"), count(n, f"n{suffix}", minimum=1)
    require(errors <= n, errors, f"errors{suffix} cannot exceed n{suffix} = {n}")
    return errors, n


def fraction(value: float, name: str) -> float:
    """Return a number strictly between 0 and 1, such as a confidence level."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must lie between 0 and 1 (write 95% as 0.95), got {value!r}.")
    return float(value)


def one_of(value: str, options: Any, name: str) -> str:
    """Refuse an unknown option, and list the known ones."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}.")
    return value


def group_numbers(groups: ArrayLike, n: int) -> NDArray[Any]:
    """Number the groups of n rows from 0, in sorted order. They may be numbers, text or dates."""
    array = flat(groups, "groups")
    if len(array) != n:
        raise ValueError(f"groups has {len(array)} values, but there are {n} rows.")
    if array.dtype.kind in "biuU":
        names, group = np.unique(array, return_inverse=True)
    else:
        import pandas as pd

        group, names = pd.factorize(array, sort=True)
        if group.min() < 0:
            row = int(group.argmin())
            raise ValueError(f"groups has no value in row {row}, got {array[row]}.")
        if len({isinstance(name, str) for name in names}) > 1:
            raise ValueError(f"groups mixes text with other values: {names[0]!r}, {names[-1]!r}.")
    if len(names) < 2:
        raise ValueError(f"A spread needs at least 2 groups, got only {names[0]}.")
    return np.asarray(group)
