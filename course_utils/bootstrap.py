"""Intervals for any metric, by resampling the test set (chapter 9)."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from course_utils import inputs
from course_utils.cells import CellMetric, NamedOrFunction, counts_per_group
from course_utils.inputs import Floats, Seed
from course_utils.labels import Label
from course_utils.results import Interval

_NUMBERS_PER_BATCH = 1_000_000
_MOST_CLASSES = 20
_IMAGINED_ROWS = 2


def _batches(resamples: int, width: int) -> Iterator[int]:
    size = max(1, _NUMBERS_PER_BATCH // width)
    return (min(size, resamples - done) for done in range(0, resamples, size))


def _resample_cells(
    metric: CellMetric,
    cells: list[NDArray[Any]],
    group: NDArray[Any] | None,
    resamples: int,
    smooth: bool,
    rng: np.random.Generator,
) -> tuple[float, Floats]:
    """Return the metric, or the difference between two models, on the sample and on resamples."""
    size, joint, imagined = metric.size, cells[0], np.full(metric.size, 0.5)
    if len(cells) == 2:
        joint = size * cells[0] + cells[1]
        # Both models see the same label, so only pairs of cells that share it can occur.
        imagined = np.full(4, 0.5) if size == 2 else np.kron(np.eye(2), np.full((2, 2), 0.25))
        imagined = imagined.ravel()

    def value(counts: Floats) -> Floats:
        if len(cells) == 1:
            return metric.value(counts)
        table = counts.reshape(*counts.shape[:-1], size, size)
        return metric.value(table.sum(axis=-1)) - metric.value(table.sum(axis=-2))

    seen = np.bincount(joint, minlength=len(imagined)).astype(float)
    shape = (resamples, len(seen))
    if group is not None:
        per_group = counts_per_group(joint, len(seen), group)
        k = len(per_group)
        picks = (rng.multinomial(k, np.full(k, 1 / k), size) for size in _batches(resamples, k))
        counts = np.concatenate([times @ per_group for times in picks])
        counts += rng.standard_gamma(imagined * smooth, shape)
    elif smooth:
        # The continuous cousin of the multinomial draw below, in which no cell is ever empty.
        counts = rng.standard_gamma(seen + imagined, shape)
    else:
        counts = rng.multinomial(len(joint), seen / len(joint), resamples).astype(float)
    return float(value(seen)), value(counts)


def _classes(values: NDArray[Any]) -> NDArray[Any] | None:
    """Return the classes that a column may hold, or None if it holds scores or amounts."""
    found = np.unique(values)
    if found.dtype.kind != "U" and np.isin(found, [0, 1]).all():
        return np.array([0, 1], dtype=values.dtype)
    is_whole = found.dtype.kind != "f" or not np.any(found % 1)
    return found if is_whole and len(found) <= min(_MOST_CLASSES, len(values) // 2) else None


def _resample_rows(
    metric: Callable[[Any, Any], float],
    columns: list[NDArray[Any]],
    group: NDArray[Any] | None,
    resamples: int,
    smooth: bool,
    rng: np.random.Generator,
) -> tuple[float, Floats]:
    """As `_resample_cells`, for any function. Only one resample is in memory at a time."""

    def value(truth: Any, first: Any, second: Any = None) -> float:
        return float(metric(truth, first) - (0 if second is None else metric(truth, second)))

    n, estimate, values = len(columns[0]), value(*columns), np.empty(resamples)
    classes = [_classes(column) for column in columns]
    imagined = _IMAGINED_ROWS if smooth and classes[0] is not None else 0
    if group is not None:
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
    with warnings.catch_warnings(action="ignore"):  # A resample may lack a class.
        for place in range(resamples):
            if group is None:
                rows = rng.integers(n, size=n)
            else:
                picked = rng.integers(len(members), size=len(members))
                rows = np.concatenate([members[index] for index in picked])
            drawn = [column[rows] for column in columns]
            swapped = rng.integers(len(rows), size=rng.poisson(imagined))
            # An imagined row has random classes, and every model's score from one real row.
            donors = rng.integers(n, size=len(swapped))
            for new, column, pool in zip(drawn, columns, classes, strict=True):
                new[swapped] = column[donors] if pool is None else rng.choice(pool, len(swapped))
            try:
                values[place] = value(*drawn)
            except (ValueError, ZeroDivisionError):
                values[place] = np.nan
    return estimate, values


def bootstrap_interval(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    metric: NamedOrFunction,
    *,
    minus: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    confidence: float = 0.95,
    resamples: int = 2000,
    method: str = "smoothed",
    positive: Label = 1,
    rng: Seed = None,
) -> Interval:
    """Put an interval around any metric of a fixed hypothesis.

    Parameters
    ----------
    y_true, y_pred : array_like
        The targets, and the predictions or scores, row by row.
    metric : str or callable
        "error", "accuracy", "precision", "recall", "false_positive_rate" or "f1", for which the
        cell counts are resampled, or any function of targets and predictions.
    minus : array_like, optional
        A second model's predictions on the same rows. The interval is then for the first model's
        metric minus the second's, and both are scored on each resample.
    groups : array_like, optional
        Each row's cluster, such as its day. Whole clusters are then resampled.
    confidence : float, default 0.95
    resamples : int, default 2000
    method : {"smoothed", "percentile"}, default "smoothed"
        "percentile" is the textbook bootstrap. It can't imagine a mistake that it has not seen,
        so it collapses on a perfect score. "smoothed" mixes about two imagined rows into each
        resample of class labels, and reaches further into the tails when there are few rows or
        clusters, as a t interval does. On large samples the two agree.
    positive : int or str, default 1
        The class to detect, for a named metric.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    Interval
        Resamples on which the metric is undefined are left out.

    Raises
    ------
    ValueError
        If the metric is undefined on the sample, or the smoothed resamples do not vary.

    Examples
    --------
    >>> y = [1] * 20 + [0] * 80
    >>> perfect = bootstrap_interval(y, y, "f1", rng=0)
    >>> round(perfect.low, 1), perfect.high
    (0.9, 1.0)
    """
    smooth = inputs.one_of(method, ("smoothed", "percentile"), "method") == "smoothed"
    tail = (1 - inputs.fraction(confidence, "confidence")) / 2
    predictions = [y_pred] if minus is None else [y_pred, minus]
    columns = inputs.columns(y_true, *predictions)
    group = None if groups is None else inputs.group_numbers(groups, len(columns[0]))
    plan = group, inputs.count(resamples, "resamples", 100), smooth, np.random.default_rng(rng)
    if named := CellMetric.of(metric):
        cells = [named.cells(columns[0], column, positive) for column in columns[1:]]
        name, (estimate, values) = named.name, _resample_cells(named, cells, *plan)
    else:
        assert callable(metric)
        name = getattr(metric, "__name__", "metric").replace("<lambda>", "metric")
        estimate, values = _resample_rows(metric, columns, *plan)
    values = values[np.isfinite(values)]
    if not np.isfinite(estimate) or not len(values):
        raise ValueError(f"{name} is undefined on this sample or its resamples, got {estimate}.")

    k = len(columns[0]) if group is None else group.max() + 1
    if smooth and k > 1 and not (named and group is None):
        tail = stats.norm.sf(np.sqrt(k / (k - 1)) * stats.t.isf(tail, k - 1))
    low, high = map(float, np.quantile(values, [tail, 1 - tail]))
    if smooth:
        low, high = min(low, estimate), max(high, estimate)
        if low == high and not (minus is not None and np.array_equal(columns[1], columns[2])):
            raise ValueError(f"{name} is {low:g} on the resamples, so no spread can be estimated.")
    quantity = "difference in " * (minus is not None) + name.replace("_", " ").replace("f1", "F1")
    kind = f"{method} {'cluster ' * (group is not None)}bootstrap"
    return Interval(estimate, low, high, confidence, kind, quantity)
