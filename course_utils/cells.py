"""Metrics as functions of a few counts, which are far cheaper to resample than rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils import inputs, metrics
from course_utils.inputs import Floats
from course_utils.labels import Label, label_pair

NamedOrFunction = str | Callable[[Any, Any], float]

# Each metric is a ratio of two weighted sums: of (right, wrong), or of (tn, fp, fn, tp).
_RATIOS = {
    "error": ([0, 1], [1, 1]),
    "accuracy": ([1, 0], [1, 1]),
    "precision": ([0, 0, 0, 1], [0, 1, 0, 1]),
    "recall": ([0, 0, 0, 1], [0, 0, 1, 1]),
    "false_positive_rate": ([0, 1, 0, 0], [1, 1, 0, 0]),
    "f1": ([0, 0, 0, 2], [0, 1, 1, 2]),
}


@dataclass(frozen=True)
class CellMetric:
    """A metric that depends only on how many rows fall in each cell."""

    name: str

    @classmethod
    def of(cls, metric: NamedOrFunction) -> "CellMetric | None":
        """Recognise a metric by its name, or as one of this library's functions."""
        if not callable(metric):
            return cls(inputs.one_of(metric, _RATIOS, "metric"))
        known = {name: getattr(metrics, name, metrics.sample_error) for name in _RATIOS}
        return next((cls(name) for name, function in known.items() if function is metric), None)

    @property
    def size(self) -> int:
        return len(_RATIOS[self.name][0])

    def cells(self, y_true: ArrayLike, y_pred: ArrayLike, positive: Label) -> NDArray[Any]:
        """Return the cell of each row, and refuse a sample on which the metric is 0/0."""
        truth, predicted = label_pair(y_true, y_pred)
        if self.size == 2:
            return np.asarray(truth != predicted, dtype=int)
        tp, fp, fn, tn = metrics.confusion_counts(truth, predicted, positive=positive)
        if np.isnan(self.value(np.array([tn, fp, fn, tp]))):
            raise ValueError(f"{self.name} is 0/0 on this sample: {tp=}, {fp=}, {fn=}, {tn=}.")
        return np.asarray(2 * (truth == positive) + (predicted == positive))

    def value(self, counts: NDArray[Any]) -> Floats:
        """Return the metric of each set of counts, which run along the last axis."""
        part, whole = np.array(_RATIOS[self.name], dtype=float)
        with np.errstate(invalid="ignore"):
            return np.asarray((counts @ part) / (counts @ whole))


def counts_per_group(cells: NDArray[Any], size: int, group: NDArray[Any]) -> Floats:
    """Return one row of cell counts for each group, where groups are numbered from 0."""
    counts = np.bincount(group * size + cells, minlength=(group.max() + 1) * size)
    return counts.reshape(-1, size).astype(float)
