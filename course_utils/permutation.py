"""Test two models on any metric by swapping their predictions at random (chapter 9)."""

import numpy as np
from numpy.typing import ArrayLike

from course_utils import inputs
from course_utils.cells import CellMetric, NamedOrFunction, counts_per_group
from course_utils.inputs import Seed
from course_utils.labels import Label


def permutation_pvalue(
    y_true: ArrayLike,
    pred_a: ArrayLike,
    pred_b: ArrayLike,
    metric: NamedOrFunction,
    *,
    groups: ArrayLike | None = None,
    resamples: int = 2000,
    positive: Label = 1,
    rng: Seed = None,
) -> float:
    """Return the two-sided p-value of a paired permutation test.

    The null hypothesis is that the two models are interchangeable: on any row, or any cluster,
    their predictions could as well have been the other way round. So scores must share a scale.

    Parameters
    ----------
    y_true, pred_a, pred_b : array_like
        The targets, and each model's predictions, row by row.
    metric, groups, resamples, positive, rng
        As for `bootstrap_interval`. With ``groups``, whole clusters are swapped.

    Returns
    -------
    float
        Never 0, because the arrangement that was seen counts as one of the swaps.

    Examples
    --------
    >>> y = [1, 0] * 20
    >>> permutation_pvalue(y, y, y, "f1", rng=0)
    1.0
    >>> permutation_pvalue(y, y, [1] * 40, "f1", rng=0) < 0.001
    True
    """
    truth, a, b = inputs.columns(y_true, pred_a, pred_b)
    group = np.arange(len(a)) if groups is None else inputs.group_numbers(groups, len(a))
    resamples, rng = inputs.count(resamples, "resamples", 100), np.random.default_rng(rng)
    if named := CellMetric.of(metric):
        of_a, of_b = (
            counts_per_group(named.cells(truth, predicted, positive), named.size, group)
            for predicted in (a, b)
        )
        # Swapping a group moves counts from one model to the other. Only how many groups of
        # each kind are swapped matters, and that is binomial.
        moved = np.zeros((resamples + 1, named.size))
        for kind, how_many in zip(*np.unique(of_b - of_a, axis=0, return_counts=True), strict=True):
            moved[1:] += np.outer(rng.binomial(how_many, 0.5, resamples), kind)
        gaps = named.value(of_a.sum(axis=0) + moved) - named.value(of_b.sum(axis=0) - moved)
    else:
        assert callable(metric)
        gaps = np.full(resamples + 1, metric(truth, a) - metric(truth, b), dtype=float)
        for place in range(1, resamples + 1):
            swap = (rng.random(group.max() + 1) < 0.5)[group]
            gaps[place] = metric(truth, np.where(swap, b, a)) - metric(truth, np.where(swap, a, b))
    if np.isnan(gaps[0]):
        raise ValueError("The metric is undefined on this sample, got nan.")
    # Rounding must not break a tie, and an undefined gap counts against significance.
    return float(np.mean(~(np.abs(gaps) < abs(gaps[0]) * (1 - 1e-9) - 1e-14)))
