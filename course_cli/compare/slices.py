"""The same question within each slice, with the slices sharing one chance of a false alarm."""

from dataclasses import dataclass

import numpy as np

from course_cli.compare.predictions import Predictions
from course_utils.best_set import best_set
from course_utils.pairs import compare_pairs


@dataclass(frozen=True)
class Slice:
    """`scores` runs from best to worst. It is empty if the slice is too thin to be scored."""

    column: str
    value: str
    rows: int
    scores: dict[str, float]
    shown_worse: dict[str, str]

    @property
    def could_be_best(self) -> list[str]:
        return [name for name in self.scores if name not in self.shown_worse]


def compare_slices(predictions: Predictions, confidence: float) -> list[Slice]:
    found, names = [], predictions.field.names
    for (column, value), rows in predictions.slices.items():
        pairs = compare_pairs(predictions.field.on(rows))
        scores, worse = {}, {}
        if np.isfinite(pairs.scores).all():
            scores = {names[model]: float(pairs.scores[model]) for model in pairs.order}
            beaten_by = best_set(pairs, 1 - (1 - confidence) / len(predictions.slices)).beaten_by
            worse = {names[loser]: names[winner] for loser, winner in beaten_by.items()}
        found.append(Slice(column, value, len(rows), scores, worse))
    return found
