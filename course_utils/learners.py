"""Evaluate and compare learning algorithms by retraining them (chapter 6)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils import inputs
from course_utils.folds import compare_5x2cv, compare_resampled
from course_utils.inputs import Floats, Seed
from course_utils.labels import Label, count_labels, positive_class
from course_utils.model_scores import model_score
from course_utils.named_metrics import Metric, MetricLike, as_metric
from course_utils.paired_rows import OF_ONE_CLASS, UndefinedMetric
from course_utils.results import Comparison
from course_utils.splits import (
    Split,
    checked_splits,
    five_halvings,
    folds,
    random_splits,
    seed_from,
)


def _kind(learner: Any) -> str | None:
    """Return "classifier" or "regressor", if the learner says which it is."""
    if hasattr(learner, "__sklearn_tags__"):
        return str(learner.__sklearn_tags__().estimator_type)
    return getattr(learner, "_estimator_type", None)


@dataclass(frozen=True)
class _Study:
    learners: Sequence[Any]
    X: Any
    y: NDArray[Any]
    group: NDArray[Any] | None
    metric: Metric

    def fit(self, learner: Any, train: NDArray[Any], seed: int) -> Any:
        from sklearn.base import clone
        from sklearn.utils.metaestimators import _safe_split as rows_of

        model, options = clone(learner), {}
        for name, value in model.get_params().items():
            if name.endswith("random_state") and value is None:
                model.set_params(**{name: seed})
        # A search that splits by group in its turn needs to know the groups.
        if self.group is not None and "Group" in type(getattr(model, "cv", None)).__name__:
            options["groups"] = self.group[train]
        model.fit(*rows_of(model, self.X, self.y, train), **options)
        return model

    def scores(self, splits: list[Split], rng: np.random.Generator) -> Floats:
        """Return one row per split, with the test score of a fresh clone of each learner."""
        from sklearn.utils.metaestimators import _safe_split as rows_of

        found = np.empty((len(splits), len(self.learners)))
        for number, (train, test) in enumerate(splits):
            seed = seed_from(rng)  # One for all learners, so that two identical ones tie exactly.
            for place, learner in enumerate(self.learners):
                model = self.fit(learner, train, seed)
                X, y = rows_of(model, self.X, self.y, test, train)
                try:
                    score = model_score(model, X, y, self.metric)
                    if not np.isfinite(score):
                        raise UndefinedMetric(f"{self.metric.name} is {score} on this sample.")
                except UndefinedMetric as error:
                    raise ValueError(
                        f"Split {number + 1} of {len(splits)} can't be scored: {error} Hold out "
                        "more rows at a time, or choose another metric."
                    ) from None
                found[number, place] = score
        return found


def _study(
    learners: Sequence[Any], X: Any, y: ArrayLike, groups: ArrayLike | None, metric: Metric
) -> _Study:
    if metric.takes in ("labels", "probabilities"):
        for learner in learners:
            if _kind(learner) == "regressor":
                raise ValueError(
                    f"{type(learner).__name__} predicts amounts, but {metric.name} takes "
                    f"{metric.takes}. Choose a metric for amounts, such as metric='mae' or 'mse'."
                )
    is_classes = metric.takes not in ("amounts", None) or _kind(learners[0]) == "classifier"
    target = inputs.labels(y, "y") if is_classes else inputs.column(y, "y")
    if (n := X.shape[0] if hasattr(X, "shape") else len(X)) != len(target):
        raise ValueError(f"X has {n} rows but y has {len(target)}.")
    if metric.key in OF_ONE_CLASS:
        metric = as_metric(metric, positive_class(metric.positive, target))
    group = None if groups is None else inputs.group_numbers(groups, n)
    return _Study(learners, X.tocsr() if hasattr(X, "tocsr") else X, target, group, metric)


def kfold_errors(
    learner: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    k: int | None = None,
    stratify: bool | None = None,
    metric: MetricLike = "error",
    positive: Label | None = None,
    groups: ArrayLike | None = None,
    cv: Any = None,
    rng: Seed = None,
) -> Floats:
    """Return a learner's error, or another metric, on each fold of k-fold cross-validation.

    Parameters
    ----------
    learner : scikit-learn estimator
        It is cloned for each fold, and is itself left untouched.
    X, y : array_like
        Features and targets, one row per example, matched by position.
    k : int, default 10
    stratify : bool, optional
        Whether every fold keeps the class shares of the whole. By default a classifier's do.
    metric : str, Metric or callable, default "error"
        As for `bootstrap_interval`. It gets probabilities or scores if it is known to take them,
        and otherwise what ``predict`` returns. A scorer keeps its sign, as in scikit-learn.
    positive : int or str, optional
        The class to detect.
    groups : array_like, optional
        Each row's cluster. No cluster is then split between training and testing.
    cv : scikit-learn splitter, or a list of (train, test) row numbers, optional
        Use these splits, such as ``TimeSeriesSplit()``, in place of shuffled folds.
    rng : int or numpy.random.Generator, optional
        Decides the folds, and any ``random_state`` that the learner leaves unset.

    Returns
    -------
    ndarray
        One value for each fold.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from course_utils import load_flights
    >>> X, y = load_flights().sample(500, rng=0)
    >>> kfold_errors(GaussianNB(), X, y, k=5, rng=0).shape
    (5,)
    """
    study, rng = (
        _study([learner], X, y, groups, as_metric(metric, positive)),
        np.random.default_rng(rng),
    )
    if cv is None:
        k = inputs.count(10 if k is None else k, "k", minimum=2)
        if stratify is None:
            # If no class could be in every fold, as in leave-one-out, there is nothing to keep.
            stratify = _kind(learner) == "classifier" and max(count_labels(study.y).values()) >= k
        cv = folds(study.y, study.group, k, stratify, rng)
    elif k is not None or stratify is not None:
        raise ValueError("cv decides the folds, so leave out k and stratify.")
    return study.scores(checked_splits(cv, X, study.y, study.group), rng)[:, 0]


def compare_learners(
    learner_a: Any,
    learner_b: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    rng: Seed = None,
    confidence: float = 0.95,
    method: str = "corrected-t",
    splits: int = 30,
    test_share: float = 0.5,
    metric: MetricLike = "error",
    positive: Label | None = None,
    groups: ArrayLike | None = None,
    cv: Any = None,
) -> Comparison:
    """Compare two learning algorithms by retraining both on the same splits of one data set.

    Parameters
    ----------
    learner_a, learner_b : scikit-learn estimator
        They are cloned for each split, and are themselves left untouched.
    X, y : array_like
        Features and targets, one row per example. Rows must be independent, or have ``groups``.
    rng : int or numpy.random.Generator, optional
        Decides the splits, and any ``random_state`` that a learner leaves unset.
    confidence : float, default 0.95
    method : {"corrected-t", "5x2cv"}, default "corrected-t"
        `compare_resampled` on random splits, or `compare_5x2cv`. Neither is an exact test.
    splits : int, default 30
        How many random splits the corrected t uses.
    test_share : float, default 0.5
        The share of rows, or of clusters, that each of those splits holds out. The result is about
        learners trained on the rest. A smaller share raises more false alarms.
    metric, positive, groups
        As for `kfold_errors`. A winner is named only if the metric's direction is known.
    cv : scikit-learn splitter, or a list of (train, test) row numbers, optional
        Run the corrected t on these splits, in place of random ones.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from course_utils import load_flights
    >>> X, y = load_flights().sample(600, rng=0)
    >>> tree = DecisionTreeClassifier(max_depth=2)
    >>> result = compare_learners(tree, DummyClassifier(), X, y, rng=0)
    >>> result.significant, result.estimate < 0
    (True, True)
    """
    inputs.one_of(method, ("corrected-t", "5x2cv"), "method")
    inputs.fraction(confidence, "confidence")
    study = _study([learner_a, learner_b], X, y, groups, as_metric(metric, positive))
    rng = np.random.default_rng(rng)
    unit = np.arange(len(study.y)) if study.group is None else study.group
    if cv is not None and (method, splits, test_share) != ("corrected-t", 30, 0.5):
        raise ValueError("cv decides the splits, so leave out method, splits and test_share.")
    if method == "5x2cv":
        cv = five_halvings(unit, rng)
    elif cv is None:
        share = inputs.fraction(test_share, "test_share")
        cv = random_splits(unit, inputs.count(splits, "splits", minimum=2), share, rng)
    plan = checked_splits(cv, X, study.y, study.group)
    scores = study.scores(plan, rng)
    # In units of the scores' size, a tiny loss is not mistaken for rounding.
    size = 2.0 ** np.frexp(np.abs(scores).max())[1].item()
    a, b = scores.T / size
    if method == "5x2cv":
        result = compare_5x2cv((a - b).reshape(5, 2), confidence=confidence)
    else:
        # Totals over the splits serve for the ratio of their sizes.
        n_train, n_test = (
            sum(len(np.unique(unit[rows])) for rows in side) for side in zip(*plan, strict=True)
        )
        result = compare_resampled(
            a - b, n_train, n_test, confidence=confidence, clusters=int(unit.max()) + 1
        )
    return replace(
        result,
        estimate=result.estimate * size,
        low=result.low * size,
        high=result.high * size,
        quantity=study.metric.name,
        higher_is_better=study.metric.higher_is_better,
    )
