"""A mean over both training seeds and test rows, and the gap between two such (chapter 12)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from course_utils import inputs
from course_utils.estimates import UNBOUNDED, Ends, Estimate, no_spread, reach, ruled_by_few
from course_utils.inputs import Floats
from course_utils.results import Comparison, Interval
from course_utils.score_margins import score_margins

METHOD = "Obuchowski-Rockette-Banerjee"


class _SeedsComparison(Comparison):
    """Says which mean is higher, as nothing says which is better."""

    def _verdict(self) -> str:
        if self.significant:
            return f"This is evidence that {'A' if self.low > 0 else 'B'} has the higher mean."
        return "These data do not show which has the higher mean, nor that there is no difference."


def _leftover_variance(runs: Floats) -> float:
    """The variance of the mean that comes from seeds and rows together: MS(residual) / size."""
    seeds, rows = runs.shape
    residuals = runs - runs.mean(axis=0) - runs.mean(axis=1, keepdims=True) + runs.mean()
    return float(np.sum(residuals**2) / ((seeds - 1) * (rows - 1) * runs.size))


def _row_margins(by_row: Floats, bounds: Ends) -> Callable[[float], Floats]:
    """How far the interval would reach below and above, if only the rows were luck."""
    n = len(by_row)
    if bounds != UNBOUNDED:
        bounded = score_margins(by_row, bounds)
        return lambda tail: np.array(bounded(reach(tail)))
    skewed = score_margins(by_row, (by_row.min(), by_row.max()))
    error = by_row.std(ddof=1) / math.sqrt(n)
    return lambda tail: np.maximum(skewed(reach(tail)), reach(tail, n - 1) * error)


def seeds_estimate(runs: Floats, other: Floats | None = None) -> Estimate:
    """The mean of a table of seeds by rows, less that of another. A lone run is a fixed model."""
    tables = [runs] if other is None else [runs, other]
    by_row = runs.mean(axis=0) - (0 if other is None else other.mean(axis=0))
    value, bounds = float(by_row.mean()), UNBOUNDED
    if all(np.all((table == 0) | (table == 1)) for table in tables):
        bounds = (0.0 if other is None else -1.0, 1.0)
    seeded = [table for table in tables if len(table) > 1]
    of_seeds = [(table.mean(axis=1).var(ddof=1) / len(table), len(table) - 1) for table in seeded]
    of_rows = float(by_row.var(ddof=1)) / len(by_row)
    rounding = (1e-13 * max(np.abs(table).max() for table in tables)) ** 2
    if bounds == UNBOUNDED and of_rows + sum(variance for variance, _ in of_seeds) <= rounding:
        return no_spread(value, bounds)
    # The seeds' means and the rows' means both carry the leftover noise, which must count once.
    leftover = sum(map(_leftover_variance, seeded))
    rows_own = max(1 - leftover / of_rows, 0) if of_rows > rounding else 1
    row_margins = _row_margins(by_row, bounds)

    def ends(tail: float) -> Ends:
        rows = row_margins(tail)
        seeds = sum(reach(tail, df) ** 2 * variance for variance, df in of_seeds)
        # Seeds that happen to agree are no reason to be surer than the rows alone allow.
        below, above = np.maximum(np.sqrt(seeds + rows_own * rows**2), rows)
        return max(value - float(below), bounds[0]), min(value + float(above), bounds[1])

    long_tail = bounds == UNBOUNDED and of_rows > rounding
    return Estimate(value, ends, METHOD, ruled_by_few(by_row - value) if long_tail else "")


def _table(values: ArrayLike, name: str, may_be_fixed: bool = False) -> Floats:
    try:
        table = np.asarray(values)
    except ValueError:
        raise ValueError(f"Every run in {name} must score the same rows.") from None
    if may_be_fixed and table.ndim == 1:
        return inputs.numbers(table, name)[None, :]
    if table.ndim != 2 or min(table.shape) < 2:
        raise ValueError(
            f"{name} must be a table of at least 2 seeds by at least 2 rows, "
            f"got shape {table.shape}."
        )
    return inputs.numbers(table, name)


def _caveat(found: Estimate, runs: Floats) -> str:
    seeds, rows = runs.shape
    if seeds <= rows:
        return found.caveat
    return (
        f"The table was read as {seeds:,} seeds and {rows:,} test rows. "
        f"If it is the other way round, transpose it. {found.caveat}"
    ).rstrip()


@overload
def seeds_interval(runs: ArrayLike, other: None = None, *, confidence: float = ...) -> Interval: ...
@overload
def seeds_interval(runs: ArrayLike, other: ArrayLike, *, confidence: float = ...) -> Comparison: ...
def seeds_interval(
    runs: ArrayLike, other: ArrayLike | None = None, *, confidence: float = 0.95
) -> Interval | Comparison:
    """Estimate a learner's mean score over new seeds and new rows, or its gap to another's.

    Seeds and rows are crossed random effects, like the readers and cases of Obuchowski and
    Rockette (1995). The variance of the mean has a part from the seeds, MS(seeds), and one from the
    rows, MS(rows) - MS(residual) or 0 if that is negative, each over the size of the table.

    Each part is multiplied by the square of its own t quantile (Banerjee, 1960), since
    Satterthwaite's pooled degrees of freedom cover too rarely with few seeds. The price is a wide
    interval with 2 or 3 seeds. The rows' part is a score interval, so if all the runs are the same
    column of 0s and 1s, the result is Wilson's interval, or Tango's for a gap.

    The training set is taken as fixed. Every run must be included, and not only the good ones. If
    training fails now and then, a few runs may all miss that, and the interval is then too narrow.

    Parameters
    ----------
    runs : array_like of shape (seeds, rows)
        Each run's score on each test row, such as 1 for right and 0 for wrong, or a loss.
    other : array_like of shape (other seeds, rows), optional
        Another learner's runs on the same rows, with seeds of its own. For a model that has no
        seed, such as a fixed rule, pass one flat sequence of scores.
    confidence : float, default 0.95

    Returns
    -------
    Interval or Comparison
        With `other`, a `Comparison` of `runs` minus `other`. It names no winner, because the
        scores don't say whether higher is better.

    Examples
    --------
    >>> right_on = lambda n: [1] * n + [0] * (200 - n)
    >>> large = [right_on(n) for n in (170, 176, 168, 180, 174)]
    >>> small = [right_on(n) for n in (150, 158, 146, 152)]
    >>> seeds_interval(large)
    The mean is estimated at 0.868 (95% Obuchowski-Rockette-Banerjee interval 0.810 to 0.916).
    >>> seeds_interval(large, small)
    A's mean minus B's is estimated at 0.111 (95% Obuchowski-Rockette-Banerjee interval 0.052 to
    0.176; seeds-and-rows test, p = 0.00621). This is evidence that A has the higher mean.
    """
    table, confidence = _table(runs, "runs"), inputs.fraction(confidence, "confidence")
    tail = (1 - confidence) / 2
    if other is None:
        found = seeds_estimate(table)
        caveat = _caveat(found, table)
        return Interval(found.value, *found.ends(tail), confidence, found.method, "mean", caveat)
    rival = _table(other, "other", may_be_fixed=True)
    if rival.shape[1] != table.shape[1]:
        raise ValueError(
            f"runs scores {table.shape[1]} rows but other scores {rival.shape[1]}. "
            "Each must be a table of seeds by the same rows."
        )
    found = seeds_estimate(table, rival)
    return _SeedsComparison(
        found.value,
        *found.ends(tail),
        found.pvalue(),
        confidence,
        found.method,
        "seeds-and-rows",
        "mean",
        None,
        _caveat(found, table),
    )
