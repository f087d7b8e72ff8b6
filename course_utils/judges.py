"""A mean from a judge's verdicts on every row and true labels on a few (chapter 12)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils import inputs
from course_utils.estimates import (
    UNBOUNDED,
    Ends,
    Estimate,
    no_spread,
    reach,
    ruled_by_few,
    wilson_ends,
)
from course_utils.inputs import Floats
from course_utils.lazy import optimize, stats
from course_utils.results import Interval
from course_utils.score_margins import score_margins

SHARE, SHARE_GAP = (0.0, 1.0), (-1.0, 1.0)
FEWEST_LABELS, _FEWEST_MEASURED = 2, 30
_NEXT_TO_NONE = 1e-9
# How often a random sample of rows may be taken for a picked one.
FALSE_ALARM = 0.001


@dataclass(frozen=True, repr=False, kw_only=True)
class JudgedInterval(Interval):
    """An `Interval` that also says how much the judge helped.

    Attributes
    ----------
    labelled : int
        How many rows had a true label.
    effective_labels : int
        About how many labels it would take, with no judge, to get an interval as narrow.
    weight : float
        How far the verdicts were relied on, from 0 to 1. The paper calls it lambda.
    """

    labelled: int
    effective_labels: int
    weight: float

    def __repr__(self) -> str:
        worth = f"The judge added nothing to the {self.labelled:,} labels."
        if self.effective_labels > self.labelled:
            worth = (
                f"With the judge, {self.labelled:,} labels did the work of about "
                f"{self.effective_labels:,}."
            )
        found = Interval(
            self.estimate, self.low, self.high, self.confidence, self.method, self.quantity
        )
        return f"{found} {worth} {self.caveat}".rstrip()


def tuned_weight(verdicts: Floats, labels: Floats) -> float:
    """PPI++'s power tuning: the weight that makes the variance least."""
    known = ~np.isnan(labels)
    if np.ptp(verdicts[known]) == 0 or np.ptp(labels[known]) == 0:
        return 0.0
    slope = np.cov(verdicts[known], labels[known], ddof=0)[0, 1] / verdicts.var(ddof=1)
    return float(np.clip(slope * np.mean(~known), 0, 1))


def quartile_bands(values: Floats) -> NDArray[np.intp]:
    """Number the bands between the quartiles. Values that equal one have a band of their own."""
    edges = np.unique(np.quantile(values, [0.25, 0.5, 0.75]))
    return np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right")


def random_sample_pvalue(kinds: NDArray[Any], known: NDArray[np.bool_]) -> float:
    """Fisher's exact test, with Bonferroni's bound, that each kind has its share of labels."""
    rows = np.bincount(kinds)
    labelled = np.bincount(kinds[known], minlength=len(rows))[rows > 0]
    draw = len(known), rows[rows > 0], known.sum()
    tail = np.minimum(stats.hypergeom.cdf(labelled, *draw), stats.hypergeom.sf(labelled - 1, *draw))
    return min(1.0, 2 * len(tail) * float(tail.min()))


def judged_estimate(verdicts: Floats, labels: Floats, bounds: Ends) -> Estimate:
    """The PPI++ estimate. `bounds` is SHARE, SHARE_GAP or UNBOUNDED, and NaN is no label."""
    known, weight = ~np.isnan(labels), tuned_weight(verdicts, labels)
    truth, n, caveat = labels[known], int(known.sum()), ""
    misses = truth - weight * verdicts[known]
    # The limits are the misses of the worst verdicts that these labels may have failed to meet.
    if bounds == SHARE:
        limits = -weight * verdicts.max(), 1 - weight * verdicts.min()
    elif bounds == SHARE_GAP:
        limits = bounds
    elif np.ptp(truth) == 0:
        return no_spread(float(truth[0]), bounds)
    else:
        furthest = np.abs(truth - truth.mean()).max()
        limits = misses.mean() - furthest, misses.mean() + furthest
        caveat = ruled_by_few(truth - truth.mean())
    if not caveat and n < _FEWEST_MEASURED and (weight or bounds == UNBOUNDED):
        caveat = f"With under {_FEWEST_MEASURED} labels, the interval may be too narrow."
    judged = weight * (verdicts[~known] if weight else verdicts)
    parts = (
        score_margins(misses, limits),
        score_margins(judged, (weight * verdicts.min(), weight * verdicts.max())),
    )
    value = float(np.clip(misses.mean() + judged.mean(), *bounds))
    # Student's t pays for the weight, or the spread, having been fitted to the same labels.
    df = max(n - 2, 1) if weight or bounds == UNBOUNDED else math.inf

    def ends(tail: float) -> Ends:
        below, above = np.hypot(parts[0](reach(tail, df)), parts[1](reach(tail)))
        return max(value - float(below), bounds[0]), min(value + float(above), bounds[1])

    return Estimate(value, ends, "PPI++ score", caveat)


def _effective_labels(found: Estimate, labels: Floats, bounds: Ends, tail: float) -> int:
    truth, width = labels[~np.isnan(labels)], np.ptp(found.ends(tail))
    if bounds != SHARE:
        alone = judged_estimate(np.zeros(len(truth)), truth, bounds)
        return min(round(len(truth) * float(np.ptp(alone.ends(tail)) / width) ** 2), len(labels))

    def extra_width(n: float) -> float:
        return float(np.ptp(wilson_ends(found.value, n)(tail)) - width)

    if extra_width(len(labels)) >= 0:
        return len(labels)
    if extra_width(_NEXT_TO_NONE) <= 0:  # The interval is the whole range.
        return 0
    return round(float(optimize.brentq(extra_width, _NEXT_TO_NONE, len(labels), xtol=0.01)))


def judged_result(
    verdicts: Floats, labels: Floats, bounds: Ends, confidence: float
) -> JudgedInterval:
    """Do what `judged_interval` does, on columns that are already checked."""
    found, weight = judged_estimate(verdicts, labels, bounds), tuned_weight(verdicts, labels)
    known, caveat = ~np.isnan(labels), found.caveat
    tail, n = (1 - confidence) / 2, int(known.sum())
    if random_sample_pvalue(quartile_bands(verdicts), known) < FALSE_ALARM:
        caveat = (
            "The verdicts on the labelled rows are unlike those on the others. If the labelled "
            "rows were not picked at random, this result is biased."
        )
    return JudgedInterval(
        found.value,
        *found.ends(tail),
        confidence,
        found.method,
        "mean",
        caveat,
        labelled=n,
        effective_labels=_effective_labels(found, labels, bounds, tail) if weight else n,
        weight=weight,
    )


def _with_gaps(labels: NDArray[Any]) -> Floats:
    import pandas as pd

    known = ~pd.isna(labels)
    if known.sum() < FEWEST_LABELS:
        raise ValueError(
            f"labels must hold at least {FEWEST_LABELS} true labels, got {known.sum()}. "
            "Label a random sample of the rows: verdicts alone can't show the judge's bias."
        )
    filled = np.full(len(labels), np.nan)
    filled[known] = inputs.numbers(labels[known], "labels")
    return filled


def likely_bounds(verdicts: Floats, labels: Floats) -> Ends:
    seen = set(np.unique(labels[~np.isnan(labels)]))
    # A gap's few labels may well lack a -1, but its verdicts will have some below 0.
    if seen <= {0, 1} and verdicts.min() >= 0:
        return SHARE
    return SHARE_GAP if seen <= {-1, 0, 1} else UNBOUNDED


def judged_interval(
    verdicts: ArrayLike, labels: ArrayLike, *, confidence: float = 0.95
) -> JudgedInterval:
    """Estimate a true mean, such as an accuracy, from a fallible judge and a few true labels.

    This is prediction-powered inference (Angelopoulos and others, 2023) with the power tuning of
    PPI++: the judge's mean on the unlabelled rows, plus its mean miss on the labelled ones, with
    the verdicts weighted by how well they follow the labels.

    The paper's normal interval collapses when the judge agrees with every label. So each of the
    two means gets a score interval (Lang, 2008), and their margins are added in squares (MOVER; Zou
    and Donner, 2008). For labels of 0 and 1 and a weight of 0, that is Wilson's interval on the
    labels alone.

    The labelled rows must be a random sample of the rows, and not those that looked doubtful. The
    result has a `caveat` if their verdicts show otherwise. The rows must be independent, and the
    judge must not have been tuned on these labels.

    Parameters
    ----------
    verdicts : array_like
        The judge's verdict on every row: 1 or 0, a probability, or a rating.
    labels : array_like
        The true score of each row, with NaN or None where none was collected. For the gap between
        two models, pass A's verdicts minus B's, and A's labels minus B's.
    confidence : float, default 0.95

    Returns
    -------
    JudgedInterval

    Examples
    --------
    The judge passes 80% of 1,000 answers. Of the 100 that are labelled, it passed 10 wrongly.

    >>> verdicts = [1, 1, 1, 1, 1, 1, 1, 1, 0, 0] * 100
    >>> labels = [1, 1, 1, 1, 1, 1, 1, 0, 0, 0] * 10 + [None] * 900
    >>> judged_interval(verdicts, labels)
    The mean is estimated at 0.700 (95% PPI++ score interval 0.624 to 0.751).
    With the judge, 100 labels did the work of about 197.
    """
    judged = inputs.numbers(inputs.flat(verdicts, "verdicts"), "verdicts")
    given = inputs.flat(labels, "labels")
    if len(given) != len(judged):
        raise ValueError(
            f"verdicts has {len(judged)} values but labels has {len(given)}. "
            "Give a label for every row, with NaN or None where there is none."
        )
    truth = _with_gaps(given)
    confidence = inputs.fraction(confidence, "confidence")
    return judged_result(judged, truth, likely_bounds(judged, truth), confidence)
