"""Score a fitted model, asking it for the labels, scores or probabilities that the metric takes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils.labels import scored_class
from course_utils.named_metrics import Metric, parameters
from course_utils.paired_rows import paired_rows
from course_utils.row_totals import totals_of


def _table(model: Any, X: Any, metric: Metric, classes: list[Any]) -> NDArray[Any]:
    """Return a column for each class."""
    seen = np.asarray(getattr(model, "classes_", [])).tolist()
    if metric.takes == "scores" and hasattr(model, "decision_function") and seen == classes:
        scores = np.asarray(model.decision_function(X))
        return np.c_[-scores, scores] if scores.ndim == 1 else scores
    if not hasattr(model, "predict_proba"):
        raise ValueError(
            f"{metric.name} takes {metric.takes}, but {type(model).__name__} has no predict_proba. "
            "Choose another metric, or a learner that gives probabilities."
        )
    given = np.asarray(model.predict_proba(X))
    table = np.zeros((len(given), len(classes)))  # A training set may lack a class.
    table[:, [classes.index(label) for label in seen]] = given
    return table


def model_score(model: Any, X: Any, truth: NDArray[Any], metric: Metric) -> float:
    """Return the metric of a fitted scikit-learn model on some rows."""
    # A regressor has no classes, and its predictions serve as scores.
    if metric.takes == "probabilities" or (metric.takes == "scores" and hasattr(model, "classes_")):
        classes = np.union1d(getattr(model, "classes_", truth), truth).tolist()
        predicted: Any = _table(model, X, metric, classes)
        positive = metric.positive
        if positive is None and metric.key is None:
            default = getattr(parameters(metric.function).get("pos_label"), "default", None)
            positive = metric.options.get("pos_label", default)
        if metric.key == "auc" and len(classes) > 2:
            positive = scored_class(positive, np.array(classes))
        if len(classes) <= 2 or (metric.key and positive is not None):
            if positive is not None and positive not in classes:
                raise ValueError(f"positive={positive!r} is not among the classes {classes[:6]}.")
            positive = classes[-1] if positive is None else positive
            predicted = predicted[:, classes.index(positive)]
            if metric.key:
                truth, metric = truth == positive, replace(metric, options={})
        elif metric.key:
            import pandas as pd

            predicted = pd.DataFrame(predicted, columns=classes)
    else:
        predicted = model.predict(X)
    if metric.key is None:
        return metric(truth, predicted)
    # The model learnt its labels from these targets, even if this fold lacks some of them.
    rows = paired_rows(metric, truth, {"the predictions": predicted}, None, same_classes=True)
    if rows.losses:
        return float(rows.losses[0].mean())
    totals = totals_of(rows)
    return float((totals.scores(totals.copies) if totals else rows.scores())[0])
