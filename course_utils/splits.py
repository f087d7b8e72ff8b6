"""Divide the rows into training and test sets, keeping each cluster on one side."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

Split = tuple[NDArray[Any], NDArray[Any]]


def seed_from(rng: np.random.Generator) -> int:
    return int(rng.integers(2**32))


def folds(
    y: NDArray[Any], group: NDArray[Any] | None, k: int, stratify: bool, rng: np.random.Generator
) -> list[Split]:
    """Deal the rows, or the clusters, into k shuffled folds."""
    from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

    units, what = (len(y), "rows") if group is None else (group.max() + 1, "groups")
    if k > units:
        raise ValueError(f"{k} folds need {k} {what}, but there are {units}. Pass a smaller k.")
    if group is None:
        kind = StratifiedKFold if stratify else KFold
        splitter = kind(k, shuffle=True, random_state=seed_from(rng))
    else:
        splitter = (StratifiedGroupKFold if stratify else GroupKFold)(k)
        group = rng.permutation(units)[group]
    with warnings.catch_warnings():
        # If that leaves the metric undefined on a fold, the caller is told so then.
        warnings.filterwarnings("ignore", "The least populated class")
        found = list(splitter.split(y, y, group))
    # Stratifying a few clusters can leave a fold empty.
    return found if all(len(test) for _, test in found) else folds(y, group, k, False, rng)


def random_splits(
    unit: NDArray[Any], count: int, test_share: float, rng: np.random.Generator
) -> list[Split]:
    """Hold out a random share of the units again and again. `unit` numbers each row's from 0."""
    units = unit.max() + 1
    held_out = min(max(int(units * test_share + 0.5), 1), units - 1)
    masks = ((rng.permutation(units) < held_out)[unit] for _ in range(count))
    # Training rows are shuffled, since some learners would learn from their order.
    return [(rng.permutation(np.flatnonzero(~test)), np.flatnonzero(test)) for test in masks]


def five_halvings(unit: NDArray[Any], rng: np.random.Generator) -> list[Split]:
    """Return the ten splits of 5x2cv."""
    return [split for a, b in random_splits(unit, 5, 0.5, rng) for split in [(a, b), (b, a)]]


def checked_splits(cv: Any, X: Any, y: NDArray[Any], group: NDArray[Any] | None) -> list[Split]:
    """Return a splitter's or a list's splits, unless one tests on what it trains on."""
    if isinstance(cv, Integral | str):
        raise ValueError(f"cv must be a splitter, such as KFold(5, shuffle=True), got {cv!r}.")
    everyone = np.arange(len(y))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")  # Checked below.
        given = cv.split(X, y, group) if hasattr(cv, "split") else cv
        splits = [(everyone[train], everyone[test]) for train, test in given]
    if not splits:
        raise ValueError("cv holds no splits. A generator of splits can be used only once.")
    unit, what = (everyone, "row") if group is None else (group, "group")
    for number, (train, test) in enumerate(splits, 1):
        if np.isin(unit[test], unit[train]).any():
            raise ValueError(
                f"Split {number} of cv trains and tests on the same {what}. Use splits that keep "
                f"each {what} on one side{', such as GroupKFold' * (group is not None)}."
            )
    return splits
