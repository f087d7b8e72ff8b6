"""Several models' predictions on the same rows, checked once and put in a form that is fast."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils import inputs
from course_utils.labels import Label, check_same_classes, positive_class, scored_class
from course_utils.named_metrics import NAMED, Metric, MetricLike, as_metric
from course_utils.paired_rows import OF_ONE_CLASS, as_column


@dataclass(frozen=True)
class Entrants:
    """For a named metric, labels are numbered from 0, or are True for the class to detect. For
    a mean of losses, each column holds the losses.

    `baseline` is the constant prediction, for each row, and `baseline_says` is its value as given.
    """

    metric: Metric
    names: list[str]
    truth: NDArray[Any]
    columns: list[NDArray[Any]]
    group: NDArray[Any] | None = None
    baseline: NDArray[Any] | None = None
    baseline_says: Any = None

    @property
    def units(self) -> int:
        """How many things were drawn independently: rows, or clusters."""
        return len(self.truth) if self.group is None else int(self.group.max()) + 1

    def on(self, rows: NDArray[Any]) -> "Entrants":
        """Return the same models on some of the rows, without the baseline."""
        group = None if self.group is None else np.unique(self.group[rows], return_inverse=True)[1]
        columns = [column[rows] for column in self.columns]
        return Entrants(self.metric, self.names, self.truth[rows], columns, group)


def _numbered(values: ArrayLike, name: str) -> tuple[NDArray[Any], dict[Any, int]]:
    """Return a number for each row's label, and the labels in that order with their counts."""
    import pandas as pd

    # Hashing a million strings is ten times faster than sorting them.
    codes, found = pd.factorize(inputs.flat(values, name), use_na_sentinel=False)
    labels = inputs.labels(found, name).tolist()
    return codes, dict(zip(labels, np.bincount(codes).tolist(), strict=True))


def _of_labels(metric: Metric, y_true: ArrayLike, predictions: dict[str, Any]) -> Entrants:
    truth, classes = _numbered(y_true, "y_true")
    truth, columns = truth.astype(np.int32), []
    numbers = {label: number for number, label in enumerate(classes)}
    for name, values in predictions.items():
        codes, predicted = _numbered(values, repr(name))
        inputs.same_length(truth, codes, repr(name))
        first, other = next(iter(classes)), next(iter(predicted))
        if isinstance(first, str) != isinstance(other, str):
            raise ValueError(
                f"y_true holds labels like {first!r} but {name!r} holds labels like {other!r}; "
                "text never equals a number."
            )
        check_same_classes(classes, predicted, repr(name))
        renumbered = [numbers.setdefault(label, len(numbers)) for label in predicted]
        columns.append(np.array(renumbered, np.int32)[codes])
    says = max(sorted(classes), key=classes.__getitem__)
    constant: Any = numbers[says]
    if metric.key in OF_ONE_CLASS:
        says = positive_class(metric.positive, np.array(list(classes)), np.array(list(numbers)))
        wanted = numbers.get(says, -1)
        truth, columns, constant = truth == wanted, [column == wanted for column in columns], True
    # Flagging nothing has no false positives, and flagging everything misses nothing.
    is_unbeatable = metric.key in ("false_positive_rate", "recall")
    baseline = None if is_unbeatable else np.broadcast_to(constant, truth.shape)
    metric = replace(metric, options={})
    return Entrants(metric, list(predictions), truth, columns, None, baseline, says)


def _own_values(_: ArrayLike, values: ArrayLike) -> NDArray[Any]:
    return np.asarray(values)


def _mean(_: ArrayLike, values: ArrayLike) -> float:
    return float(np.asarray(values).mean())


_MEAN = Metric(_mean, takes="amounts", row_function=_own_values)


def _of_scores(predictions: dict[str, Any], higher_is_better: bool) -> Entrants:
    columns = [inputs.numbers(inputs.flat(v, repr(n)), repr(n)) for n, v in predictions.items()]
    if len({len(column) for column in columns}) > 1:
        lengths = {name: len(column) for name, column in zip(predictions, columns, strict=True)}
        raise ValueError(f"Every model needs a score for each row, got the lengths {lengths}.")
    metric = _MEAN
    if all(np.all((column == 0) | (column == 1)) for column in columns):
        # The mean of zeros and ones is the share that match a column of ones.
        metric, columns = NAMED["accuracy"], [column == 1 for column in columns]
    metric = replace(metric, name="mean score", higher_is_better=higher_is_better)
    return Entrants(metric, list(predictions), np.ones(len(columns[0]), bool), columns)


def _constant(metric: Metric, truth: NDArray[Any], per_class: bool) -> Any:
    """Return the prediction that does best without looking at the row, if it is known."""
    if metric.takes is None:
        return None
    if metric.takes == "amounts":
        sign = -1 if metric.higher_is_better else 1
        centres = [float(np.median(truth)), float(np.mean(truth))]
        return min(centres, key=lambda centre: sign * metric(truth, np.full(len(truth), centre)))
    classes, counts = np.unique(truth, return_counts=True)
    if metric.takes == "labels":
        return classes[counts.argmax()].item()
    if per_class and len(classes) > 1:
        return counts / len(truth)
    positive = classes[-1] if metric.positive is None else metric.positive
    return float(np.mean(truth == positive))


def _of_others(metric: Metric, y_true: ArrayLike, predictions: dict[str, Any]) -> Entrants:
    truth, columns = inputs.column(inputs.flat(y_true, "y_true"), "y_true"), []
    if metric.key == "auc":
        truth = inputs.labels(truth, "y_true")
        truth, metric = truth == scored_class(metric.positive, truth), replace(metric, options={})
    for name, values in predictions.items():
        try:
            column = metric.per_row(truth, values)
            columns.append(as_column(metric, truth, values, "y_pred") if column is None else column)
            inputs.same_length(truth, columns[-1], "y_pred")
            if metric.key == "auc":
                inputs.numbers(inputs.flat(columns[-1], "y_pred"), "y_pred")
        except ValueError as error:
            raise ValueError(f"In the predictions of {name!r}: {error}") from None
    per_class = any(np.ndim(v) == 2 and np.shape(v)[1] > 1 for v in predictions.values())
    says = _constant(metric, truth, per_class)
    baseline = None if says is None else np.broadcast_to(says, (len(truth), *np.shape(says)))
    if metric.row_function is not None:
        baseline = None if baseline is None else metric.per_row(truth, baseline)
        facts = {fact: getattr(metric, fact) for fact in ("name", "higher_is_better", "bounds")}
        metric, truth = replace(_MEAN, **facts), np.ones(len(truth), bool)
    return Entrants(metric, list(predictions), truth, columns, None, baseline, says)


def entrants(
    y_true: ArrayLike | None,
    predictions: Mapping[str, ArrayLike],
    metric: MetricLike | None,
    groups: ArrayLike | None,
    positive: Label | None,
    higher_is_better: bool | None,
) -> Entrants:
    """Check what `compare_models` was given."""
    if not hasattr(predictions, "items"):
        raise ValueError("predictions must map names to columns, as a dict or a DataFrame does.")
    items = list(predictions.items())
    named = {str(name): values for name, values in items}
    if len(named) < max(2, len(items)):
        raise ValueError(
            f"predictions needs 2 or more models with different names, got {[n for n, _ in items]}."
        )
    if y_true is None:
        if metric is not None or positive is not None or higher_is_better not in (True, False):
            raise ValueError(
                "With no y_true the columns are scores. Pass higher_is_better=True or False, and "
                "no metric or positive."
            )
        found = _of_scores(named, bool(higher_is_better))
    else:
        known = as_metric("error" if metric is None else metric, positive)
        if known.higher_is_better is None and higher_is_better is None:
            raise ValueError(f"Say whether a higher {known.name} is better: higher_is_better=...")
        if known.higher_is_better is None:
            known = replace(known, higher_is_better=higher_is_better)
        elif higher_is_better not in (None, known.higher_is_better):
            raise ValueError(f"higher_is_better={higher_is_better} is not so of {known.name}.")
        prepare = _of_labels if known.key and known.takes == "labels" else _of_others
        found = prepare(known, y_true, named)
    inputs.require(len(found.truth) >= 2, len(found.truth), "A comparison needs at least 2 rows")
    group = None if groups is None else inputs.group_numbers(groups, len(found.truth))
    return replace(found, group=group)
