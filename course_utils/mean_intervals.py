"""Intervals for a mean over the rows: a share, a loss, or the difference between two losses."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils.estimates import (
    UNBOUNDED,
    Ends,
    Estimate,
    cluster_df,
    no_spread,
    reach,
    ruled_by_few,
    t_ends,
    widest,
    wilson_ends,
)
from course_utils.hypotheses import compare_discordant
from course_utils.inputs import Floats
from course_utils.row_totals import batches

# Above this many rows, Hall's formula gives what the bootstrap-t would, without the wait.
_MOST_ROWS_RESAMPLED = 2000


def _cr2(values: NDArray[Any], group: NDArray[Any]) -> tuple[float, float]:
    """Bell and McCaffrey's variance of a mean over clusters, and its degrees of freedom."""
    sizes, n = np.bincount(group), len(values)
    centred = values - values.mean()
    sums, squares, pairs = np.bincount(group, centred), centred @ centred, sizes @ (sizes - 1)
    correlation = (sums @ sums - squares) / pairs / (squares / n) if squares and pairs else 0
    variance = float(np.sum(sums**2 / (1 - sizes / n)) / n**2)
    return variance, cluster_df(sizes, float(np.clip(correlation, 0, 1)))


def share_estimate(hits: NDArray[np.bool_], group: NDArray[Any] | None) -> Estimate:
    """The share of rows that are hits."""
    share, n = float(hits.mean()), len(hits)
    if group is None:
        return Estimate(share, wilson_ends(share, n), "Wilson")
    if np.ptp(group) == 0:
        return no_spread(share, (0, 1))
    variance, df = _cr2(hits, group)
    if share in (0, 1):
        # Nothing shows how alike a cluster's rows are, so each cluster counts as one row.
        return Estimate(share, wilson_ends(share, df + 1), "cluster-level Wilson")
    # Clusters that happen to agree are no reason to be surer than of independent rows.
    variance = max(variance, share * (1 - share) / n)
    return Estimate(share, t_ends(share, variance, df, (0, 1)), "cluster-robust (CR2) logit")


def share_gap_estimate(a: NDArray[Any], b: NDArray[Any], group: NDArray[Any] | None) -> Estimate:
    """The difference between two shares of the same rows."""
    only_a, only_b, n = int(np.sum(a > b)), int(np.sum(b > a)), len(a)
    value = (only_a - only_b) / n

    def tango(tail: float) -> Ends:
        found = compare_discordant(only_a, only_b, n, confidence=1 - 2 * tail)
        return found.low, found.high

    if group is None:
        return Estimate(value, tango, "Tango")
    if np.ptp(group) == 0:
        return no_spread(value, (-1, 1))
    variance, df = _cr2(1.0 * a - b, group)
    clustered = t_ends(value, variance, df, UNBOUNDED)
    return Estimate(value, widest(clustered, tango), "cluster-robust (CR2) t")


def _studentised(centred: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    """Return the t statistic of each resample, which is infinite if its rows are all alike."""
    n, found = len(centred), np.empty(resamples)
    for batch in batches(resamples, 4 * n):
        drawn = centred[rng.integers(n, size=(batch.stop - batch.start, n))]
        with np.errstate(divide="ignore", invalid="ignore"):
            found[batch] = drawn.mean(axis=1) / drawn.std(axis=1, ddof=1) * math.sqrt(n)
    return np.nan_to_num(found, nan=0, posinf=1e12, neginf=-1e12)


def mean_estimate(
    values: Floats, group: NDArray[Any] | None, bounds: Ends, resamples: int, rng: Any
) -> Estimate:
    """The mean of any values, with an allowance for their skew."""
    n, mean = len(values), float(values.mean())
    if np.ptp(values) <= 1e-12 * np.abs(values).max():
        return no_spread(mean, bounds)
    centred, error = values - mean, float(values.std(ddof=1)) / math.sqrt(n)
    caveat = ruled_by_few(centred)
    if group is not None:
        variance, df = _cr2(values, group)
        clustered = t_ends(mean, max(variance, error**2), df, bounds)
        if not caveat and bounds[1] - bounds[0] == math.inf and bounds != UNBOUNDED and df < 19:
            caveat = "A few clusters may lack the rare bad one, so the interval may be too narrow."
        return Estimate(mean, clustered, "cluster-robust (CR2) t", caveat)

    skew = float(np.mean((centred / values.std()) ** 3)) / math.sqrt(n)
    t = _studentised(centred, resamples, rng) if n <= _MOST_ROWS_RESAMPLED else None
    # With only a few distinct rows, many resamples have no spread to divide by.
    resampled = t is not None and np.mean(np.abs(t) > 1e6) < 0.002

    def ends(tail: float) -> Ends:
        points = reach(tail, n - 1) * np.array([1, -1])
        if t is not None and resampled:
            points = np.quantile(t, [1 - tail, tail], method="weibull")
        elif abs(skew) > 1e-8:
            points = 3 / skew * (np.cbrt(1 + skew * (points - skew / 6)) - 1)
        low, high = mean - points * error
        return float(low), float(high)

    method = "bootstrap-t" if resampled else "Hall's skew-corrected t"
    if bounds != UNBOUNDED:
        return Estimate(mean, ends, method, caveat)
    # A difference has two tails, so the skew that a sample shows may be luck.
    plain = t_ends(mean, error**2, n - 1, bounds)
    return Estimate(mean, widest(ends, plain), f"union of t and {method}", caveat)
