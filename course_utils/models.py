"""Which of several fixed models could be the best, from their predictions on one test set."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from course_utils import inputs
from course_utils.best_set import best_set, doubtful, more_needed
from course_utils.bootstrap import bootstrap_interval
from course_utils.entrants import Entrants, entrants
from course_utils.inputs import Seed
from course_utils.labels import Label
from course_utils.named_metrics import MetricLike
from course_utils.pairs import compare_pairs
from course_utils.results import Interval

_MOST_LISTED = 6
_TIMES_OUT_OF_REACH = 20


def _two_digits(value: float) -> str:
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else np.format_float_positional(rounded, trim="-")


def _in_words(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


@dataclass(frozen=True, repr=False)
class ModelComparison:
    """Which models could be the best. Every list and mapping runs from the best score to the worst.

    Attributes
    ----------
    could_be_best : list of str
        The models that are not shown to be worse than another. The first is the leader.
    shown_worse : dict
        Each other model, with the one that it is shown to be worse than.
    scores : dict of Interval
    differences : dict of Interval
        Each model's score minus the leader's. The confidence is raised to that at which the last
        pairs were tested. The ends are NaN if the difference has no spread to measure.
    pvalues : dict of float
        Adjusted for all the tests. A model is shown worse if this is under ``1 - confidence``.
    more_needed : int or None
        How many more rows, or clusters, would leave the leader alone four times in five, if the
        gaps seen are the true ones. None if no number would, as when two scores are equal.
    units : int
    unit : {"rows", "clusters"}
        How many independent things were tested, and what they are.
    baseline : float or None
        The score of the best constant prediction.
    beats_baseline : bool or None
        Whether the leader is shown to be better than that.
    higher_is_better : bool
    confidence : float
    test : str
        The name of the test of each pair.
    caveat : str
        Why the set may not keep its promise on these data. It is empty if nothing shows that.
    """

    could_be_best: list[str]
    shown_worse: dict[str, str]
    scores: dict[str, Interval]
    differences: dict[str, Interval]
    pvalues: dict[str, float]
    more_needed: int | None
    units: int
    unit: str
    baseline: float | None
    beats_baseline: bool | None
    higher_is_better: bool
    confidence: float
    test: str
    caveat: str

    def _what_would_settle_it(self) -> list[str]:
        leader, *rivals = self.could_be_best
        quantity, said = self.scores[leader].quantity, []
        if self.more_needed:
            unit = self.unit if self.more_needed > 1 else self.unit.removesuffix("s")
            said.append(
                f"If the gaps seen are real, about {_two_digits(self.more_needed)} "
                f"more {unit}, on top of these {self.units:,}, would settle it."
            )
            if self.more_needed > _TIMES_OUT_OF_REACH * self.units:
                said[-1] += " If that is out of reach, let cost or simplicity decide."
        elif rivals:
            tied = [name for name in rivals if self.differences[name].estimate == 0]
            why = f"{_in_words([leader, *tied])} have the same {quantity}"
            why = why if tied else "These data are too few to measure the luck in the gaps"
            said.append(f"{why}, so there is no telling how many more {self.unit} would settle it.")
        return said

    def sentences(self) -> list[str]:
        """Return the answer in words."""
        leader, *rivals = self.could_be_best
        worse, quantity = list(self.shown_worse), self.scores[leader].quantity
        if not rivals:
            said = [f"{leader} is shown to be the best of the {len(self.scores)} models."]
        else:
            said = [f"{_in_words(self.could_be_best)} could each be the best."]
        if len(worse) > _MOST_LISTED:
            said.append(f"The other {len(worse)} are shown to be worse.")
        elif worse:
            said.append(f"{_in_words(worse)} {'are' if worse[1:] else 'is'} shown to be worse.")
        else:
            said.append("No model is shown to be worse than another.")
        ends = [(self.differences[name].low, self.differences[name].high) for name in rivals]
        behind = [high if self.higher_is_better else -low for low, high in ends]
        if rivals and all(map(math.isfinite, behind)):
            said.append(
                f"If you must choose now, take {leader}. Its true {quantity} is likely to be "
                f"within {_two_digits(max(behind))} of the best."
            )
        said += self._what_would_settle_it()
        if self.beats_baseline is False:
            said.append(f"{leader} is not shown to beat the baseline, a constant prediction.")
        return said + [self.caveat] * bool(self.caveat)

    def __repr__(self) -> str:
        method = f"{100 * self.confidence:g}% model confidence set, from {self.test} tests"
        return f"{' '.join(self.sentences())} ({method}.)"


def _beats_baseline(
    field: Entrants, leader: int, confidence: float, rng: Seed
) -> tuple[float, bool]:
    assert field.baseline is not None
    pairs = compare_pairs(replace(field, columns=[field.baseline, field.columns[leader]]), rng)
    # Any of the models might have been the leader.
    differs = pairs.pvalues[0, 1] * len(field.names) < 1 - confidence
    return float(pairs.scores[0]), bool(differs and pairs.order[0] == 1)


def _caveat(field: Entrants, doubted: list[str]) -> str:
    if not doubted:
        return ""
    why = "the values have a long tail, and a few rare rows that the test set lacks"
    if field.group is not None:
        why = f"with {field.units:,} clusters, a rare kind of cluster may be missing, and it"
    return f"The verdict on {_in_words(doubted)} is in some doubt: {why} could change the order."


def compare_entrants(field: Entrants, confidence: float, rng: Seed) -> ModelComparison:
    """Do what `compare_models` does, on predictions that are already checked."""
    generator, names, metric = np.random.default_rng(rng), field.names, field.metric
    pairs = compare_pairs(field, generator)
    for name, score in zip(names, pairs.scores, strict=True):
        if not math.isfinite(score):
            raise ValueError(
                f"The {metric.name} of {name!r} is 0/0 on these rows. Choose another metric."
            )
    found, (leader, *others) = best_set(pairs, confidence), pairs.order
    scores, differences = {}, {}
    for model in pairs.order:
        interval = bootstrap_interval(
            field.truth,
            field.columns[model],
            metric,
            groups=field.group,
            confidence=confidence,
            rng=generator,
        )
        scores[names[model]] = replace(interval, quantity=metric.name)
    for model in others:
        differences[names[model]] = Interval(
            float(pairs.gaps[model, leader]),
            *pairs.interval(model, leader, found.level),
            found.level,
            pairs.test if pairs.only is None else "Tango",
            f"{metric.name} of {names[model]} minus that of {names[leader]}",
        )
    baseline, beats_baseline = None, None
    if field.baseline is not None:
        baseline, beats_baseline = _beats_baseline(field, leader, confidence, generator)
    return ModelComparison(
        could_be_best=[names[model] for model in found.kept],
        shown_worse={names[loser]: names[winner] for loser, winner in found.beaten_by.items()},
        scores=scores,
        differences=differences,
        pvalues={names[model]: found.pvalues[model] for model in pairs.order},
        more_needed=more_needed(pairs, found.kept, confidence),
        units=pairs.units,
        unit="rows" if field.group is None else "clusters",
        baseline=baseline,
        beats_baseline=beats_baseline,
        higher_is_better=pairs.higher_is_better,
        confidence=confidence,
        test=pairs.test,
        caveat=_caveat(field, [names[model] for model in doubtful(field, found)]),
    )


def compare_models(
    y_true: ArrayLike | None,
    predictions: Mapping[str, ArrayLike],
    *,
    metric: MetricLike | None = None,
    groups: ArrayLike | None = None,
    confidence: float = 0.95,
    positive: Label | None = None,
    higher_is_better: bool | None = None,
    rng: Seed = None,
) -> ModelComparison:
    """Say which of several models could be the best, and which are shown to be worse.

    The set is the model confidence set of Hansen, Lunde and Nason (2011), with Bonferroni's bound
    at each step. It is never larger than the set that Holm's method on all pairs would leave.
    The test rows must have had no part in training or choosing the models.

    Parameters
    ----------
    y_true : array_like or None
        The targets. With None, each column is a model's score on each row, and means are compared.
    predictions : mapping or DataFrame
        Each model's name, with its predictions row by row.
    metric : str, Metric or callable, default "error"
        A name such as "f1", "macro_f1", "auc", "log_loss" or "mae", or as for `bootstrap_interval`.
    groups : array_like, optional
        Each row's cluster, such as its day.
    confidence : float, default 0.95
    positive : int or str, optional
        The class to detect, or that a high score stands for.
    higher_is_better : bool, optional
        Needed for scores with no targets, and for a function whose direction is not known.
    rng : int or numpy.random.Generator, optional
        For a named metric, the set does not depend on it.

    Returns
    -------
    ModelComparison

    Examples
    --------
    >>> y = [0, 1] * 50
    >>> wrong_on = lambda a, b: [1 - v if a <= row < b else v for row, v in enumerate(y)]
    >>> models = {"tree": wrong_on(0, 12), "forest": wrong_on(6, 14), "rule": wrong_on(0, 30)}
    >>> result = compare_models(y, models, rng=0)
    >>> result.could_be_best
    ['forest', 'tree']
    >>> result
    forest and tree could each be the best. rule is shown to be worse. If you must choose now,
    take forest. Its true error is likely to be within 0.019 of the best.
    If the gaps seen are real, about 290 more rows, on top of these 100, would settle it.
    (95% model confidence set, from mid-p McNemar tests.)
    """
    field = entrants(y_true, predictions, metric, groups, positive, higher_is_better)
    return compare_entrants(field, inputs.fraction(confidence, "confidence"), rng)
