"""Which interval each metric gets. docs/measurements.md has the trials behind each choice."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils.auc_intervals import auc_estimate, auc_left_out
from course_utils.estimates import (
    UNBOUNDED,
    Ends,
    Estimate,
    cluster_df,
    jackknife_deviations,
    no_spread,
    t_ends,
    widest,
    wilson_ends,
)
from course_utils.inputs import Floats
from course_utils.mean_intervals import mean_estimate, share_estimate, share_gap_estimate
from course_utils.paired_rows import OF_ONE_CLASS, PairedRows, gap
from course_utils.resampling import bca_estimate, left_out_blocks
from course_utils.row_totals import Totals, totals_of
from course_utils.scores import LEAST_PROBABILITY

_FEWEST_CLUSTERS = 5
_FEWEST_CLUSTERS_TO_RESAMPLE = 50
_FEWEST_ROWS_OF_A_CLASS = 5
_FEWEST_ROWS_FOR_DELONG = 20


def _counted_rows(rows: PairedRows, predicted: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """A metric of one class is a share of some rows. Return which rows, and the hits among them."""
    truth = rows.truth
    counted, hits = {
        "precision": (predicted, truth),
        "recall": (truth, predicted),
        "false_positive_rate": (~truth, predicted),
        "f1": (truth | predicted, truth & predicted),
    }[str(rows.metric.key)]
    return counted, hits[counted]


def _one_class(rows: PairedRows, predicted: NDArray[Any]) -> Estimate:
    counted, hits = _counted_rows(rows, predicted)
    share = share_estimate(hits, None if rows.group is None else rows.group[counted])
    if rows.metric.key != "f1":
        return share

    def f1(jaccard: float) -> float:
        """F1 rises with the share TP / (TP + FP + FN), so that share's ends carry over."""
        return 2 * jaccard / (1 + jaccard)

    def ends(tail: float) -> Ends:
        low, high = share.ends(tail)
        return f1(low), f1(high)

    return Estimate(f1(share.value), ends, f"transformed {share.method}")


def _all_classes(rows: PairedRows, totals: Totals, model: int, deviations: Floats) -> Estimate:
    """Wilson's interval, with as many rows as would give the jackknife's variance."""
    total = totals.copies @ totals.tables[model]
    value, (hits, sizes, calls) = float(totals.value(total)), np.split(total, 3)
    if rows.metric.key == "macro_f1":
        sizes = (sizes + calls) / 2
    hits, sizes = hits[sizes > 0], sizes[sizes > 0]
    variance = float(deviations @ deviations)
    n = value * (1 - value) / variance if variance and 0 < value < 1 else math.inf
    if n == math.inf or min(hits.min(), (sizes - hits).min()) < _FEWEST_ROWS_OF_A_CLASS:
        # A rare class with no mistakes shows no variance, yet it weighs as much as any other.
        n = min(n, len(sizes) ** 2 / np.sum(1 / sizes))
    caveat = ""
    if rows.metric.key == "macro_f1" and np.mean(sizes < _FEWEST_ROWS_OF_A_CLASS) >= 0.1:
        caveat = (
            f"Some classes have under {_FEWEST_ROWS_OF_A_CLASS} rows. Macro F1 is then biased, "
            "so the interval may well miss."
        )
    return Estimate(value, wilson_ends(value, n), "effective-size Wilson", caveat)


def _mover(a: Estimate, b: Estimate, deviations: Floats, correction: float) -> Estimate:
    """Zou and Donner's (2008) interval for a difference, from the two models' own intervals."""
    scale = math.prod(np.linalg.norm(deviations, axis=1))
    correlation = float(deviations[0] @ deviations[1] / scale) if scale > 0 else 0.0
    correlation = max(correlation - correction, min(correlation, 0))

    def combined(first: float, second: float) -> float:
        return math.sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0))

    def ends(tail: float) -> Ends:
        (low_a, high_a), (low_b, high_b), value = a.ends(tail), b.ends(tail), a.value - b.value
        below = combined(a.value - low_a, high_b - b.value)
        return value - below, value + combined(high_a - a.value, b.value - low_b)

    return Estimate(a.value - b.value, ends, "MOVER", a.caveat or b.caveat)


def _from_independent_rows(rows: PairedRows) -> Estimate:
    """For the named metrics that are not means."""
    if totals := totals_of(rows):
        deviations = np.nan_to_num(jackknife_deviations(totals.left_out(), totals.copies))
        each = [
            _one_class(rows, predicted)
            if rows.metric.key in OF_ONE_CLASS
            else _all_classes(rows, totals, model, deviations[model])
            for model, predicted in enumerate(rows.predictions)
        ]
    else:
        found = [auc_estimate(rows.truth, scores) for scores in rows.predictions]
        each, deviations = [one for one, _ in found], np.array([parts for _, parts in found])
        fewest, parts = min(rows.truth.sum(), (~rows.truth).sum()), gap(deviations)
        if len(each) == 2 and fewest >= _FEWEST_ROWS_FOR_DELONG and parts.any():
            value = each[0].value - each[1].value
            return Estimate(value, t_ends(value, parts @ parts, fewest - 1, UNBOUNDED), "DeLong")
    if len(each) == 1:
        return each[0]
    # A continuity correction, since labels that agree on every row here need not do so elsewhere.
    mistakes = (
        sum(np.sum(column != rows.truth) for column in rows.predictions) if totals else np.inf
    )
    return _mover(each[0], each[1], deviations, correction=1 / max(mistakes, 1))


def _jackknife(rows: PairedRows, group: NDArray[Any], bounds: Ends) -> Estimate:
    """Leave out one cluster at a time."""
    by_rows = _from_independent_rows(replace(rows, group=None)) if rows.metric.key else None
    value = by_rows.value if by_rows else float(gap(rows.scores()))
    if totals := totals_of(rows):
        left_out = gap(totals.left_out())
    elif rows.metric.key == "auc":
        left_out = gap([auc_left_out(rows.truth, scores, group) for scores in rows.predictions])
    else:
        left_out = gap(left_out_blocks(rows, group))
    deviations = jackknife_deviations(left_out, np.ones(rows.units))
    # If one cluster holds a whole class, nothing shows how that class varies between clusters.
    if not np.isfinite(deviations).all() or not (deviations.any() or by_rows):
        return no_spread(value, bounds)
    scale = bounds if len(rows.predictions) == 1 else UNBOUNDED
    ends = t_ends(value, float(deviations @ deviations), cluster_df(np.bincount(group)), scale)
    if by_rows is None:
        return Estimate(value, ends, "cluster jackknife t")
    # Clusters that happen to agree are no reason to be surer than of independent rows.
    return Estimate(value, widest(ends, by_rows.ends), "cluster jackknife t", by_rows.caveat)


def _choose(rows: PairedRows, bounds: Ends, resamples: int, rng: np.random.Generator) -> Estimate:
    key, group, is_pair = rows.metric.key, rows.group, len(rows.predictions) == 2
    if rows.losses is not None and key in ("error", "accuracy"):
        if is_pair:
            return share_gap_estimate(rows.losses[0], rows.losses[1], group)
        return share_estimate(rows.losses[0] == 1, group)
    if is_pair and key in ("recall", "false_positive_rate"):
        (counted, a), (_, b) = (_counted_rows(rows, column) for column in rows.predictions)
        return share_gap_estimate(a, b, None if group is None else group[counted])
    if (
        is_pair
        and rows.metric.takes != "labels"
        and np.array_equal(rows.predictions[0], rows.predictions[1])
    ):
        why = "The two models give the same predictions here, but may differ on other rows."
        return Estimate(0.0, lambda tail: (0.0, 0.0), "degenerate", why)
    if rows.losses is not None:
        scale = UNBOUNDED if is_pair else bounds
        return mean_estimate(gap(rows.losses), group, scale, resamples, rng)
    if key in OF_ONE_CLASS and not is_pair:
        return _one_class(rows, rows.predictions[0])
    if group is not None and (key or rows.units < _FEWEST_CLUSTERS_TO_RESAMPLE):
        return _jackknife(rows, group, bounds)
    return _from_independent_rows(rows) if key else bca_estimate(rows, bounds, resamples, rng)


def possible_values(rows: PairedRows) -> Ends:
    """Return the least and the most that the metric, or the difference in it, can be."""
    bottom, top = rows.metric.bounds
    return (bottom, top) if len(rows.predictions) == 1 else (bottom - top, top - bottom)


def default_estimate(rows: PairedRows, resamples: int, rng: np.random.Generator) -> Estimate:
    """Return one model's metric, or the first model's minus the second's."""
    found = _choose(rows, possible_values(rows), resamples, rng)
    if rows.metric.key == "log_loss" and np.abs(rows.losses or 0).max() >= -np.log(
        LEAST_PROBABILITY
    ):
        caveat = "A probability of 0 for what happened makes the log loss infinite. It was capped."
        return replace(found, caveat=caveat)
    if rows.group is not None and rows.units < _FEWEST_CLUSTERS and not found.caveat:
        return replace(
            found, caveat=f"With only {rows.units} clusters, no interval can be relied on."
        )
    return found
