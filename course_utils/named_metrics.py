"""What a metric is: which way is better, and what it takes. The data never decide this."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from course_utils import inputs, metrics, scores
from course_utils.inputs import Floats
from course_utils.labels import Label, label_pair

Takes = Literal["labels", "probabilities", "scores", "amounts"]


@dataclass(frozen=True, repr=False)
class Metric:
    """A function of targets and predictions, with what can't be told from its values.

    Wrap a function of your own in this, so that a comparison can name a winner.

    Attributes
    ----------
    function : callable
        Takes targets and predictions, and returns a number.
    higher_is_better : bool, optional
    takes : {"labels", "probabilities", "scores", "amounts"}, optional
        What the predictions are. In cross-validation, probabilities come from ``predict_proba``,
        scores from ``decision_function`` if there is one, and the rest from ``predict``.
    name : str, optional
        What a result calls it. By default, the function's name.

    Examples
    --------
    >>> def worst_miss(y_true, y_pred):
    ...     return max(abs(y_true - y_pred))
    >>> Metric(worst_miss, higher_is_better=False, takes="amounts")
    <metric: worst miss>
    """

    function: Callable[..., float]
    _: KW_ONLY
    higher_is_better: bool | None = None
    takes: Takes | None = None
    name: str = ""
    # The rest is set only for the metrics in NAMED.
    key: str | None = None
    bounds: tuple[float, float] = (-math.inf, math.inf)
    row_function: Callable[..., Any] | None = None
    options: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ValueError(f"A Metric wraps a function, got {self.function!r}.")
        if self.higher_is_better not in (True, False, None):
            raise ValueError(f"higher_is_better must be True or False: {self.higher_is_better!r}.")
        if self.takes is not None:
            inputs.one_of(self.takes, get_args(Takes), "takes")
        if not self.name:
            name = getattr(self.function, "__name__", "metric").replace("<lambda>", "metric")
            object.__setattr__(self, "name", name.replace("_", " ").strip())

    def __repr__(self) -> str:
        return f"<metric: {self.name}>"

    def __call__(self, y_true: ArrayLike, y_pred: ArrayLike) -> float:
        value = self.function(y_true, y_pred, **self.options)
        if np.size(value) != 1:
            raise ValueError(f"{self.name} must return one number, got {np.size(value)} of them.")
        return float(np.asarray(value).item())

    @property
    def positive(self) -> Label | None:
        """The class to detect, if the caller named one."""
        return self.options.get("positive")

    def per_row(self, y_true: ArrayLike, y_pred: ArrayLike) -> Floats | None:
        """Return the values whose mean is the metric, or None if it is not such a mean."""
        if self.row_function is None:
            return None
        return np.asarray(self.row_function(y_true, y_pred, **self.options), dtype=float)


MetricLike = str | Metric | Callable[..., float]


def _named(
    key: str,
    name: str,
    function: Callable[..., float],
    takes: Takes,
    better: Literal["lower", "higher"],
    top: float = 1,
    row_function: Callable[..., Any] | None = None,
) -> Metric:
    declared = Metric(function, higher_is_better=better == "higher", takes=takes, name=name)
    return replace(declared, key=key, bounds=(0, top), row_function=row_function)


def _wrong(y_true: ArrayLike, y_pred: ArrayLike) -> Any:
    return np.not_equal(*label_pair(y_true, y_pred))


def _right(y_true: ArrayLike, y_pred: ArrayLike) -> Any:
    return np.equal(*label_pair(y_true, y_pred))


def _squared(y_true: ArrayLike, y_pred: ArrayLike) -> Floats:
    return metrics.absolute_errors(y_true, y_pred) ** 2


# fmt: off
NAMED = {row[0]: _named(*row) for row in list[Any]([
    ("error", "error", metrics.sample_error, "labels", "lower", 1, _wrong),
    ("accuracy", "accuracy", metrics.accuracy, "labels", "higher", 1, _right),
    ("precision", "precision", metrics.precision, "labels", "higher"),
    ("recall", "recall", metrics.recall, "labels", "higher"),
    ("false_positive_rate", "false positive rate", metrics.false_positive_rate, "labels", "lower"),
    ("f1", "F1", metrics.f1, "labels", "higher"),
    ("macro_f1", "macro F1", metrics.macro_f1, "labels", "higher"),
    ("balanced_accuracy", "balanced accuracy", metrics.balanced_accuracy, "labels", "higher"),
    ("auc", "AUC", scores.auc, "scores", "higher"),
    ("log_loss", "log loss", scores.log_loss, "probabilities", "lower", np.inf, scores.log_losses),
    ("brier", "Brier score", scores.brier_score, "probabilities", "lower", 2, scores.brier_losses),
    ("mae", "MAE", metrics.mean_absolute_error, "amounts", "lower", np.inf,
     metrics.absolute_errors),
    ("mse", "MSE", metrics.mean_squared_error, "amounts", "lower", np.inf, _squared),
])}
# fmt: on

# scikit-learn's functions that are one of the above.
_TWINS = {
    "zero_one_loss": "error",
    "accuracy_score": "accuracy",
    "precision_score": "precision",
    "recall_score": "recall",
    "f1_score": "f1",
    "balanced_accuracy_score": "balanced_accuracy",
    "roc_auc_score": "auc",
    "log_loss": "log_loss",
    "brier_score_loss": "brier",
    "mean_absolute_error": "mae",
    "mean_squared_error": "mse",
}
_OTHER_NAMES = _TWINS | {"f1_macro": "macro_f1", "roc_auc": "auc", "brier_score": "brier"}
# What its other functions take, and whether higher is better.
_OTHERS: dict[tuple[Takes, bool], str] = {
    ("labels", True): "cohen_kappa_score fbeta_score jaccard_score matthews_corrcoef",
    ("labels", False): "hamming_loss",
    ("scores", True): "average_precision_score top_k_accuracy_score",
    ("scores", False): "hinge_loss",
    ("probabilities", True): "d2_brier_score d2_log_loss_score",
    ("amounts", True): "d2_absolute_error_score d2_pinball_score d2_tweedie_score "
    "explained_variance_score r2_score",
    ("amounts", False): "max_error mean_absolute_percentage_error mean_gamma_deviance "
    "mean_pinball_loss mean_poisson_deviance mean_squared_log_error mean_tweedie_deviance "
    "median_absolute_error root_mean_squared_error root_mean_squared_log_error",
}


def _from_name(name: str) -> Metric:
    key = name.lower().replace(" ", "_").replace("-", "_")
    if (key := _OTHER_NAMES.get(key, key)) in NAMED:
        return NAMED[key]
    from sklearn.metrics import get_scorer, get_scorer_names

    if name not in get_scorer_names():
        known = ", ".join(map(repr, NAMED))
        raise ValueError(f"metric must be one of {known}, or a scikit-learn scorer; got {name!r}.")
    return _from_scorer(get_scorer(name))


def _from_scorer(scorer: Any) -> Metric:
    """A scorer keeps its sign, so that its values are those of ``cross_val_score``."""
    inner = _from_function(scorer._score_func, scorer._kwargs)
    if inner.takes in ("scores", "probabilities") and scorer._response_method == "predict":
        raise ValueError(
            f"This scorer would work out the {inner.name} from hard labels. Give make_scorer "
            "response_method='predict_proba', or pass the metric itself."
        )
    if inner.higher_is_better is None:
        asks_for = str(scorer._response_method)
        takes: Takes | None = "probabilities" if "predict_proba" in asks_for else None
        takes = "scores" if "decision_function" in asks_for else takes
        inner = replace(inner, higher_is_better=scorer._sign > 0, takes=takes)
    if scorer._sign > 0:
        return inner

    def negated(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *columns, **options: -1.0 * function(*columns, **options)

    return replace(
        inner,
        function=negated(inner.function),
        row_function=inner.row_function and negated(inner.row_function),
        higher_is_better=not inner.higher_is_better,
        name=f"negative {inner.name}",
        bounds=(-inner.bounds[1], -inner.bounds[0]),
        key=inner.key if inner.takes in ("probabilities", "amounts") else None,
    )


def _from_function(function: Callable[..., float], settings: dict[str, Any]) -> Metric:
    if isinstance(function, partial) and not function.args:
        return _from_function(function.func, function.keywords | settings)
    if settings.get("sample_weight") is not None:
        raise ValueError(
            "sample_weight can't follow its rows into a resample or a fold. Leave it out."
        )
    custom = Metric(partial(function, **settings), name=Metric(function).name)
    if "pos_label" in settings:
        custom = replace(custom, options={"pos_label": settings["pos_label"]})
    for named in NAMED.values():
        if function is named.function:
            return replace(named, options=settings)
    if not str(getattr(function, "__module__", "")).startswith("sklearn.metrics"):
        return custom
    if twin := NAMED.get(_TWINS.get(function.__name__, "")):
        rest = {name: value for name, value in settings.items() if name != "pos_label"}
        if twin.key == "f1" and rest.keys() == {"average"} and rest["average"] == "macro":
            return NAMED["macro_f1"]
        if not rest or (rest.keys() == {"average"} and rest["average"] == "binary"):
            return replace(
                twin, options={"positive": settings["pos_label"]} if custom.options else {}
            )
        needs: Takes | None = "probabilities" if "multi_class" in settings else twin.takes
        return replace(custom, higher_is_better=twin.higher_is_better, takes=needs)
    for (takes, higher), names in _OTHERS.items():
        if function.__name__ in names.split():
            return replace(custom, higher_is_better=higher, takes=takes)
    return custom


def parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return a function's parameters by name."""
    try:
        return dict(inspect.signature(function).parameters)
    except ValueError:  # Some built-in functions have no signature.
        return {}


def as_metric(metric: MetricLike, positive: Label | None = None) -> Metric:
    """Return what is known of a metric, with the class to detect bound to it.

    Parameters
    ----------
    metric : str, Metric or callable
        A name in `NAMED`, a scikit-learn metric, scorer or scorer's name, or any function of
        targets and predictions. Of a function that is not recognised, nothing is assumed: its
        ``higher_is_better`` and ``takes`` are None.
    positive : int or str, optional
        It is refused if the metric has no use for it, except by the named metrics of all classes,
        whose value is the same whichever class is positive.

    Examples
    --------
    >>> log_loss = as_metric("log_loss")
    >>> log_loss.takes, log_loss.higher_is_better, log_loss.per_row([1, 0], [1, 0.5]).round(2)
    ('probabilities', False, array([0.  , 0.69]))
    >>> as_metric("recall", positive="late")(["late", "late"], ["late", "on time"])
    0.5
    """
    if isinstance(metric, Metric):
        found = replace(metric, takes=metric.takes or _from_function(metric.function, {}).takes)
    elif isinstance(metric, str):
        found = _from_name(metric)
    elif hasattr(metric, "_score_func"):
        found = _from_scorer(metric)
    elif callable(metric):
        found = _from_function(metric, {})
        if [*parameters(metric)][1:3] == ["X", "y"]:
            raise ValueError(
                f"metric must take targets and predictions, but {found.name} takes a model, X and "
                "y. Write it as a function of y_true and y_pred, and wrap it in Metric."
            )
    else:
        raise ValueError(f"metric must be a name, a function or a scorer, got {metric!r}.")
    if positive is None or found.key in ("error", "accuracy", "macro_f1", "balanced_accuracy"):
        return found
    accepted = (
        ["positive"] if found.key and found.takes != "amounts" else parameters(found.function)
    )
    for option in ("positive", "pos_label"):
        if option in accepted:
            return replace(found, options={option: positive})
    raise ValueError(
        f"positive={positive!r} can't be passed on to {found.name}. Leave it out, or give the "
        "function a parameter of that name."
    )
