"""Each model's score without each row or cluster in turn, and how many of those really count."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils.entrants import ONE_CLASS, Entrants
from course_utils.inputs import Floats
from course_utils.scores import beaten

Rows = NDArray[Any]


def _sums(values: Rows, group: Rows | None) -> Floats:
    return np.asarray(values if group is None else np.bincount(group, values), dtype=float)


def _ratio(part: Floats, whole: Floats) -> tuple[float, Floats]:
    return part.sum() / whole.sum(), (part.sum() - part) / (whole.sum() - whole)


def _counted(key: str | None, truth: Rows, flagged: Rows) -> Rows:
    """Return what each row adds to the denominator of a metric of one class."""
    if key == "f1":
        return np.asarray((truth.astype(float) + flagged) / 2)
    return flagged if key == "precision" else np.asarray(truth == (key == "recall"))


def _auc(truth: Rows, scores: Rows, group: Rows | None) -> tuple[float, Floats]:
    def wins(values: Rows) -> Floats:
        """Count, for each row, the pairs with it that are in the right order."""
        found = np.empty(len(truth))
        found[truth] = beaten(values[truth], values[~truth])
        found[~truth] = beaten(-values[~truth], -values[truth])
        return found

    won, positives, negatives = wins(scores), _sums(truth, group), _sums(~truth, group)
    total, lost = won.sum() / 2, _sums(won, group)
    if group is not None:
        # Pairs within a cluster were counted twice. Ranked cluster by cluster, a positive row beats
        # those, and all the negative rows of earlier clusters.
        ranks = np.unique(scores, return_inverse=True)[1] + group * len(group)
        earlier = np.cumsum(negatives) - negatives
        lost -= _sums(wins(ranks) * truth, group) - positives * earlier
    pairs_left = (positives.sum() - positives) * (negatives.sum() - negatives)
    return total / (positives.sum() * negatives.sum()), (total - lost) / pairs_left


def _macro(key: str, truth: Rows, predicted: Rows, group: Rows | None) -> tuple[float, Floats]:
    """Leaving out a unit changes the terms of only the classes that it holds."""
    import pandas as pd

    def terms(hits: Rows, rows: Rows, calls: Rows) -> tuple[Floats, Floats]:
        whole = (rows + calls) / 2 if key == "macro_f1" else rows
        return np.where(whole > 0, hits / whole, 0), (whole > 0).astype(float)

    size = int(max(truth.max(), predicted.max())) + 1
    truth, predicted = truth.astype(np.int64), predicted.astype(np.int64)
    totals = [np.bincount(c, minlength=size) for c in (truth[truth == predicted], truth, predicted)]
    term, present = terms(*totals)
    back: Any = slice(None)
    if group is None:  # Rows with the same label and prediction are alike, so do one of each.
        back, kinds = pd.factorize(truth * size + predicted)
        (truth, predicted), group = divmod(kinds, size), np.arange(len(kinds))
    cell, cells = pd.factorize(np.concatenate([group * size + truth, group * size + predicted]))
    (unit, label), (labelled, called) = divmod(cells, size), cell.reshape(2, -1)
    own = [
        np.bincount(c, minlength=len(cells)) for c in (called[truth == predicted], labelled, called)
    ]
    new_term, new_present = terms(*(t[label] - o for t, o in zip(totals, own, strict=True)))
    part = term.sum() + np.bincount(unit, new_term - term[label])
    whole = present.sum() + np.bincount(unit, new_present - present[label])
    return term.sum() / present.sum(), (part / whole)[back]


def _one_model(field: Entrants, column: Rows) -> tuple[float, Floats]:
    key, truth, group = field.metric.key, field.truth, field.group
    if key == "auc":
        return _auc(truth, column, group)
    if key in ("macro_f1", "balanced_accuracy"):
        return _macro(key, truth, column, group)
    if key in ONE_CLASS:
        part = column & (truth != (key == "false_positive_rate"))
        return _ratio(_sums(part, group), _sums(_counted(key, truth, column), group))
    values = (column == truth) == (key == "accuracy") if key in ("error", "accuracy") else column
    return _ratio(_sums(values, group), _sums(np.ones(len(truth)), group))


def left_out(field: Entrants) -> tuple[Floats, Floats]:
    """Return each model's score, and a row for each model of its scores with one unit left out."""
    units = len(field.truth) if field.group is None else field.group.max() + 1
    scores, values = np.empty(len(field.columns)), np.empty((len(field.columns), units))
    with np.errstate(divide="ignore", invalid="ignore"):
        for place, column in enumerate(field.columns):
            scores[place], values[place] = _one_model(field, column)
    return scores, values


def _freedom(weights: Rows, group: Rows | None) -> float:
    """Return Bell and McCaffrey's degrees of freedom for a mean, G - 1 if G units weigh alike."""
    sizes = _sums(weights, group)
    shares = sizes[sizes > 0] / max(sizes.sum(), 1e-300)
    if len(shares) < 2:
        return np.nan
    odds = shares**2 / (1 - shares)
    return float(1 / (shares @ shares + odds.sum() ** 2 - odds @ odds))


def degrees_of_freedom(field: Entrants) -> Floats:
    """Count only the rows that each score rests on: with five positives, recall has five."""
    key, truth, group = field.metric.key, field.truth, field.group
    if key == "precision":
        return np.array([_freedom(column, group) for column in field.columns])
    if key in ONE_CLASS:
        freedom = _freedom(truth != (key == "false_positive_rate"), group)
    elif key in ("auc", "macro_f1", "balanced_accuracy"):
        counts = np.bincount(truth)
        freedom = _freedom(1 / counts[truth.astype(int)], group)
        if np.count_nonzero(counts) == 2:
            freedom = np.min([_freedom(truth == label, group) for label in np.flatnonzero(counts)])
    else:
        freedom = _freedom(np.ones(len(truth)), group)
    return np.full(len(field.columns), freedom)
