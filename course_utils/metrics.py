"""How wrong a hypothesis is on a sample (chapter 1)."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils import inputs
from course_utils.labels import Label, label_pair, positive_class


class UndefinedMetricWarning(RuntimeWarning):
    """A metric came to 0/0. The result is NaN, and the warning says why."""


class Confusion(NamedTuple):
    """The four cells of a confusion matrix: true and false positives and negatives."""

    tp: int
    fp: int
    fn: int
    tn: int


def absolute_errors(y_true: ArrayLike, y_pred: ArrayLike) -> inputs.Floats:
    """Return the size of each row's miss."""
    truth = inputs.numbers(inputs.flat(y_true, "y_true"), "y_true")
    predicted = inputs.numbers(inputs.flat(y_pred, "y_pred"), "y_pred")
    inputs.same_length(truth, predicted, "y_pred")
    return np.abs(predicted - truth)


def _ratio(part: int, whole: int, why_undefined: str) -> float:
    if whole == 0:
        warnings.warn(f"{why_undefined}; returning NaN.", UndefinedMetricWarning, stacklevel=3)
        return float("nan")
    return part / whole


def mean_absolute_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the average size of a miss, in the target's own unit.

    Examples
    --------
    >>> mean_absolute_error([0, 10, 20], [3, 10, 11])
    4.0
    """
    return float(np.mean(absolute_errors(y_true, y_pred)))


def mean_squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the average squared miss, which weighs large misses heavily.

    Examples
    --------
    >>> mean_squared_error([0, 10, 20], [3, 10, 11])
    30.0
    """
    return float(np.mean(absolute_errors(y_true, y_pred) ** 2))


def sample_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return error_S(h): the share of rows whose prediction is not their label.

    Parameters
    ----------
    y_true, y_pred : array_like
        One class label per row: whole numbers, booleans or strings.

    Raises
    ------
    ValueError
        If the inputs are empty, differ in length, hold NaN or scores, or spell or code the
        classes differently, as "Refund" against "refund" or -1 against 0.

    Examples
    --------
    >>> sample_error([1, 0, 0, 1], [1, 0, 1, 1])
    0.25
    """
    truth, predicted = label_pair(y_true, y_pred)
    return float(np.mean(truth != predicted))


def accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the share of rows predicted correctly.

    Examples
    --------
    >>> accuracy(["late", "on time"], ["late", "late"])
    0.5
    """
    truth, predicted = label_pair(y_true, y_pred)
    return float(np.mean(truth == predicted))


def confusion_counts(
    y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None
) -> Confusion:
    """Count the four outcomes of predicting one class against the rest.

    Parameters
    ----------
    y_true, y_pred : array_like
        One class label per row.
    positive : int or str, optional
        The class to detect. Every other label counts as negative. With two classes it is 1 unless
        you say otherwise; with more, it must be named.

    Returns
    -------
    Confusion
        The counts ``tp``, ``fp``, ``fn`` and ``tn``.

    Examples
    --------
    >>> confusion_counts([1, 1, 1, 0, 0], [1, 0, 0, 1, 0])
    Confusion(tp=1, fp=1, fn=2, tn=1)
    """
    truth, predicted = label_pair(y_true, y_pred)
    positive = positive_class(positive, truth, predicted)
    is_positive, flagged = truth == positive, predicted == positive
    return Confusion(
        tp=int(np.sum(is_positive & flagged)),
        fp=int(np.sum(~is_positive & flagged)),
        fn=int(np.sum(is_positive & ~flagged)),
        tn=int(np.sum(~is_positive & ~flagged)),
    )


def precision(y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None) -> float:
    """Return TP / (TP + FP): of the rows flagged, the share that are positive.

    Examples
    --------
    >>> precision([1, 1, 1, 0, 0], [1, 0, 0, 1, 0])
    0.5
    """
    tp, fp, _, _ = confusion_counts(y_true, y_pred, positive=positive)
    return _ratio(tp, tp + fp, "Precision is 0/0 because no row was predicted positive")


def recall(y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None) -> float:
    """Return TP / (TP + FN): of the positive rows, the share that were flagged.

    Examples
    --------
    >>> recall([1, 1, 1, 1, 0], [1, 0, 0, 0, 0])
    0.25
    """
    tp, _, fn, _ = confusion_counts(y_true, y_pred, positive=positive)
    return _ratio(tp, tp + fn, "Recall is 0/0 because no row is positive")


def false_positive_rate(
    y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None
) -> float:
    """Return FP / (FP + TN): of the negative rows, the share that were flagged.

    Examples
    --------
    >>> false_positive_rate([1, 1, 1, 0, 0], [1, 0, 0, 1, 0])
    0.5
    """
    _, fp, _, tn = confusion_counts(y_true, y_pred, positive=positive)
    return _ratio(fp, fp + tn, "The false-positive rate is 0/0 because no row is negative")


def f1(y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None) -> float:
    """Return 2 TP / (2 TP + FP + FN), the harmonic mean of precision and recall.

    Examples
    --------
    >>> f1([1, 1, 1, 0, 0], [1, 0, 0, 1, 0])
    0.4
    """
    tp, fp, fn, _ = confusion_counts(y_true, y_pred, positive=positive)
    return _ratio(2 * tp, 2 * tp + fp + fn, "F1 is 0/0 because no row is, or was called, positive")


def _class_counts(y_true: ArrayLike, y_pred: ArrayLike) -> list[NDArray[Any]]:
    """Return, for each class, its rows predicted correctly, its rows, and its predictions."""
    classes, codes = np.unique(np.concatenate(label_pair(y_true, y_pred)), return_inverse=True)
    truth, predicted = codes.reshape(2, -1)
    counted = truth[truth == predicted], truth, predicted
    return [np.bincount(rows, minlength=len(classes)) for rows in counted]


def macro_f1(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the mean F1 of the classes that occur as a target or as a prediction.

    Examples
    --------
    >>> round(macro_f1([0, 1, 2], [0, 1, 0]), 3)
    0.556
    """
    hits, rows, calls = _class_counts(y_true, y_pred)
    return float(np.mean(2 * hits / (rows + calls)))


def balanced_accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the mean recall of the classes that occur as a target.

    Examples
    --------
    >>> balanced_accuracy([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    hits, rows, _ = _class_counts(y_true, y_pred)
    return float(np.mean(hits[rows > 0] / rows[rows > 0]))
