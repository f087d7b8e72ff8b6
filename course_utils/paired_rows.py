"""A test set with the predictions of one model or two, checked against what the metric takes."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils import inputs
from course_utils.inputs import Floats
from course_utils.labels import classes_of_columns, label_pair, positive_class
from course_utils.named_metrics import Metric
from course_utils.scores import scored_rows

OF_ONE_CLASS = ("precision", "recall", "false_positive_rate", "f1")


class UndefinedMetric(ValueError):
    """The metric is 0/0 on these rows."""


@dataclass(frozen=True)
class PairedRows:
    """Columns of equal length. For a named metric of one class, the labels are booleans.

    Attributes
    ----------
    losses : list of ndarray, optional
        If the metric is a mean over the rows, each model's value on each row.
    group : ndarray, optional
        Each row's cluster, numbered from 0.
    """

    metric: Metric
    truth: NDArray[Any]
    predictions: list[NDArray[Any]]
    losses: list[Floats] | None = None
    group: NDArray[Any] | None = None

    @property
    def units(self) -> int:
        """How many things were drawn independently: rows, or clusters."""
        return len(self.truth) if self.group is None else int(self.group.max()) + 1

    def scores(self, rows: Any = slice(None)) -> Floats:
        """Return each model's metric on some rows, or NaN if those leave it undefined."""
        with warnings.catch_warnings(action="ignore"):
            try:
                return np.array([self.metric(self.truth[rows], p[rows]) for p in self.predictions])
            except (ValueError, ZeroDivisionError):
                return np.full(len(self.predictions), np.nan)


def gap(scores: Any) -> Any:
    """Return one model's scores as they are, or the first model's minus the second's."""
    return scores[0] - scores[1] if len(scores) == 2 else scores[0]


def _check_defined(metric: Metric, truth: NDArray[Any], predicted: NDArray[Any]) -> None:
    needs = {
        "precision": (predicted, "no row was predicted positive"),
        "recall": (truth, "no row is positive"),
        "false_positive_rate": (~truth, "no row is negative"),
        "f1": (truth | predicted, "no row is, or was called, positive"),
    }
    counted, why = needs[str(metric.key)]
    if not counted.any():
        raise UndefinedMetric(f"{metric.name} is 0/0 on this sample, because {why}.")


def as_column(metric: Metric, truth: NDArray[Any], values: ArrayLike, name: str) -> NDArray[Any]:
    """Return predictions as an array. Columns that name their classes are put in sorted order."""
    column = inputs.column(values, name)
    is_named_table = column.ndim == 2 and truth.ndim == 1 and hasattr(values, "columns")
    if is_named_table and metric.takes in ("scores", "probabilities") and not metric.key:
        return column[:, np.argsort(classes_of_columns(truth, values))]
    return column


def paired_rows(
    metric: Metric,
    y_true: ArrayLike,
    columns: dict[str, ArrayLike],
    groups: ArrayLike | None,
    *,
    same_classes: bool = False,
) -> PairedRows:
    """Check the named columns. Pass `same_classes` if they are known to be coded as the targets."""
    losses = None
    if metric.takes == "labels" and not same_classes and (metric.key or np.ndim(y_true) == 1):
        pairs = [label_pair(y_true, column, name) for name, column in columns.items()]
        truth, predictions = pairs[0][0], [predicted for _, predicted in pairs]
    else:
        truth = inputs.column(y_true, "y_true")
        predictions = [as_column(metric, truth, column, name) for name, column in columns.items()]
        for name, predicted in zip(columns, predictions, strict=True):
            inputs.same_length(truth, predicted, name)
    if metric.key in ("error", "accuracy"):
        losses = [1.0 * ((truth == p) == (metric.key == "accuracy")) for p in predictions]
    elif metric.row_function is not None:
        # From the caller's own columns, since a DataFrame's headings can name the classes.
        losses = [np.asarray(metric.per_row(y_true, column)) for column in columns.values()]
    elif metric.key in OF_ONE_CLASS:
        positive = metric.positive
        if positive is None or not same_classes:
            positive = positive_class(positive, truth, *predictions)
        truth, predictions = truth == positive, [column == positive for column in predictions]
        metric = replace(metric, options={})
        for predicted in predictions:
            _check_defined(metric, truth, predicted)
    elif metric.key == "auc":
        scored = [scored_rows(truth, column, metric.positive) for column in predictions]
        truth, predictions = scored[0][0], [scores for _, scores in scored]
        metric = replace(metric, options={})
        if truth.all() or not truth.any():
            raise UndefinedMetric("AUC is 0/0 on this sample, because all rows are of one class.")
    elif metric.key is None:
        for predicted in predictions:
            if not np.isfinite(value := metric(truth, predicted)):
                raise ValueError(f"{metric.name} is undefined on this sample, got {value}.")
    group = None if groups is None else inputs.group_numbers(groups, len(truth))
    return PairedRows(metric, truth, predictions, losses, group)
