"""How good a model's scores and probabilities are (chapter 8)."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils import inputs
from course_utils.inputs import Floats
from course_utils.labels import Label, classes_of_columns, scored_class
from course_utils.metrics import UndefinedMetricWarning

# As in scikit-learn, so that one probability of 0 costs 36 instead of infinity.
LEAST_PROBABILITY = float(np.finfo(float).eps)


def scored_rows(
    y_true: ArrayLike, scores: ArrayLike, positive: Label | None
) -> tuple[NDArray[np.bool_], Floats]:
    """Return whether each row is positive, and its score."""
    truth = inputs.labels(y_true, "y_true")
    values = inputs.numbers(inputs.flat(scores, "y_pred"), "y_pred")
    inputs.same_length(truth, values, "y_pred")
    return truth == scored_class(positive, truth), values


def beaten(scores: NDArray[Any], rivals: NDArray[Any]) -> Floats:
    """Return how many rivals lie below each score, with ties counting half."""
    rivals, order, found = np.sort(rivals), np.argsort(scores), np.empty(len(scores))
    ranked = scores[order]  # Searching in order is several times faster.
    found[order] = (rivals.searchsorted(ranked, "left") + rivals.searchsorted(ranked, "right")) / 2
    return found


def auc(y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None) -> float:
    """Return the chance that a positive row outscores a negative one, with ties counting half.

    Parameters
    ----------
    y_true, y_pred : array_like
        One class label and one score per row.
    positive : int or str, optional
        The class that a high score stands for. It must be named unless the labels are 0 and 1,
        or -1 and 1.

    Examples
    --------
    >>> auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    is_positive, scores = scored_rows(y_true, y_pred, positive)
    if is_positive.all() or not is_positive.any():
        why = "The AUC is 0/0 because all rows are of one class; returning NaN."
        warnings.warn(why, UndefinedMetricWarning, stacklevel=2)
        return float("nan")
    return float(beaten(scores[is_positive], scores[~is_positive]).mean() / np.sum(~is_positive))


def _forecasts(
    y_true: ArrayLike, y_pred: ArrayLike, positive: Label | None
) -> tuple[NDArray[np.bool_], Floats]:
    """Return two tables of rows by classes: what happened, and the probabilities."""
    if np.ndim(y_pred) != 2 or np.shape(y_pred)[1] == 1:
        is_positive, chance = scored_rows(y_true, y_pred, positive)
        happened, table = np.c_[~is_positive, is_positive], np.c_[1 - chance, chance]
    else:
        truth, table = inputs.labels(y_true, "y_true"), inputs.numbers(y_pred, "y_pred")
        inputs.same_length(truth, table, "y_pred")
        classes = classes_of_columns(truth, y_pred)
        if len(classes) != table.shape[1]:
            raise ValueError(
                f"y_pred has {table.shape[1]} columns, but y_true has the classes {classes[:6]}. "
                "Pass a DataFrame whose columns are named after the classes."
            )
        happened, total = truth[:, None] == np.array(classes), table.sum(axis=1)
        # The allowance is for probabilities that were saved with two decimals.
        adds_up = np.abs(total - 1) <= min(0.005 * len(classes), 0.05) + 1e-9
        inputs.require(adds_up, total, "Each row of y_pred must add up to 1")
        if positive is not None:
            if positive not in classes:
                raise ValueError(f"positive={positive!r} is not among the classes {classes[:6]}.")
            column = classes.index(positive)
            return _forecasts(happened[:, column], table[:, column], None)
    given = table[:, ::-1]  # The last column is the caller's own, so quote that first.
    inputs.require((given >= 0) & (given <= 1), given, "y_pred must hold probabilities")
    return happened, table


def log_losses(y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None) -> Floats:
    """Return each row's log loss."""
    happened, table = _forecasts(y_true, y_pred, positive)
    return np.asarray(0 - np.log(table[happened].clip(min=LEAST_PROBABILITY)))


def brier_losses(y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None) -> Floats:
    """Return each row's Brier score."""
    happened, table = _forecasts(y_true, y_pred, positive)
    return np.asarray(np.sum((table - happened) ** 2, axis=1) / (2 if table.shape[1] == 2 else 1))


def log_loss(y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None) -> float:
    """Return the mean of minus the natural logarithm of the probability given to what happened.

    Parameters
    ----------
    y_true : array_like
        One class label per row.
    y_pred : array_like
        The probability of the positive class, or a column for each class. The columns are in
        sorted order, as from ``predict_proba``, unless a DataFrame names them after the classes.
        As in scikit-learn, a probability of 0 counts as 2.2e-16.
    positive : int or str, optional
        As for `auc`.

    Examples
    --------
    >>> round(log_loss([1, 0], [0.5, 0.5]), 3)
    0.693
    """
    return float(log_losses(y_true, y_pred, positive=positive).mean())


def brier_score(y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None) -> float:
    """Return the mean squared miss of the probabilities, which are as for `log_loss`.

    With more than two classes, each row's squared misses are added over the classes.

    Examples
    --------
    >>> brier_score([1, 0], [0.5, 0.0])
    0.125
    """
    return float(brier_losses(y_true, y_pred, positive=positive).mean())
