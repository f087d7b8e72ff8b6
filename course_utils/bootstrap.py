"""An interval for any metric of a fixed model, or for the gap between two (chapter 9)."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from course_utils import inputs
from course_utils.default_intervals import default_estimate, possible_values
from course_utils.inputs import Seed
from course_utils.labels import Label
from course_utils.named_metrics import MetricLike, as_metric
from course_utils.paired_rows import paired_rows
from course_utils.resampling import percentile_estimate
from course_utils.results import Interval


def bootstrap_interval(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    metric: MetricLike,
    *,
    minus: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    confidence: float = 0.95,
    resamples: int = 2000,
    method: str = "auto",
    positive: Label | None = None,
    rng: Seed = None,
) -> Interval:
    """Put an interval around any metric of a fixed hypothesis.

    Parameters
    ----------
    y_true, y_pred : array_like
        The targets, and the predictions or scores, row by row.
    metric : str, Metric or callable
        "error", "accuracy", "precision", "recall", "false_positive_rate", "f1", "macro_f1",
        "balanced_accuracy", "auc", "log_loss", "brier", "mae" or "mse"; a scikit-learn metric or
        scorer; or any function of targets and predictions.
    minus : array_like, optional
        A second model's predictions on the same rows. The interval is then for the first model's
        metric minus the second's.
    groups : array_like, optional
        Each row's cluster, such as its day. Clusters then count as the things that were drawn.
    confidence : float, default 0.95
    resamples : int, default 2000
    method : {"auto", "percentile"}, default "auto"
        "percentile" is the textbook bootstrap, which is too narrow when the rows that matter are
        few. "auto" takes a published method that suits the metric, and resamples only where no
        formula does better. On large samples the two agree.
    positive : int or str, optional
        The class to detect, or that a high score stands for. With labels 0 and 1, it is 1.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    Interval
        It names its method, and has a ``caveat`` if it may not keep its promise on these data.

    Raises
    ------
    ValueError
        If the predictions are not what the metric takes, or it is undefined on the sample.

    Examples
    --------
    >>> y = [1] * 20 + [0] * 80
    >>> bootstrap_interval(y, y, "f1")
    The F1 is estimated at 1.000 (95% transformed Wilson interval 0.912 to 1.000).
    """
    # Notebooks that students already hold ask for the default as "smoothed".
    inputs.one_of("auto" if method == "smoothed" else method, ("auto", "percentile"), "method")
    tail = (1 - inputs.fraction(confidence, "confidence")) / 2
    columns = {"y_pred": y_pred} if minus is None else {"y_pred": y_pred, "minus": minus}
    rows = paired_rows(as_metric(metric, positive), y_true, columns, groups)
    estimate = percentile_estimate if method == "percentile" else default_estimate
    found = estimate(rows, inputs.count(resamples, "resamples", 100), np.random.default_rng(rng))
    low, high = map(float, np.clip(found.ends(tail), *possible_values(rows)))
    if method != "percentile":
        low, high = min(low, found.value), max(high, found.value)
    quantity = "difference in " * (minus is not None) + rows.metric.name
    return Interval(found.value, low, high, confidence, found.method, quantity, found.caveat)
