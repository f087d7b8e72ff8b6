"""Which models could be the best, from an estimate of each score and of each gap."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from course_utils.best_set import BestSet, best_set
from course_utils.estimates import Estimate
from course_utils.inputs import Floats
from course_utils.models import ModelComparison
from course_utils.results import Interval


@dataclass(frozen=True, repr=False)
class GapComparison(ModelComparison):
    """More rows are not the only cure here, so `next_step` stands in for their number."""

    next_step: str = ""

    def _what_would_settle_it(self) -> list[str]:
        return [self.next_step] if self.could_be_best[1:] and self.next_step else []


@dataclass(frozen=True)
class _Tests:
    order: list[int]
    pvalues: Floats


def _tests(count: int, gap: Callable[[int, int], Estimate], higher_is_better: bool) -> _Tests:
    ahead, pvalues = np.zeros((count, count)), np.ones((count, count))
    for a, b in combinations(range(count), 2):
        found = gap(a, b)
        ahead[a, b] = found.value if higher_is_better else -found.value
        ahead[b, a], pvalues[a, b] = -ahead[a, b], found.pvalue()
        pvalues[b, a] = pvalues[a, b]
    # Judged gaps are corrected one by one, so they need not add up. A model is ranked by its mean
    # gap, and is never put out by one that it is ahead of.
    order = np.argsort(-ahead.sum(axis=1), kind="stable")
    place = np.argsort(order)
    pvalues[(place[:, None] > place) & (ahead >= 0)] = 1
    return _Tests(list(order.tolist()), pvalues)


def compare_gaps(
    scores: dict[str, Interval],
    gap: Callable[[int, int], Estimate],
    higher_is_better: bool,
    rows: int,
) -> tuple[GapComparison, BestSet]:
    """`gap` estimates one model's score minus another's, given their places in `scores`."""
    names, confidence = list(scores), next(iter(scores.values())).confidence
    tests = _tests(len(names), gap, higher_is_better)
    found, (leader, *others) = best_set(tests, confidence), tests.order
    differences = {}
    for model in others:
        behind = gap(model, leader)
        ends = behind.ends((1 - found.level) / 2)
        differences[names[model]] = Interval(behind.value, *ends, found.level, behind.method)
    result = GapComparison(
        could_be_best=[names[model] for model in found.kept],
        shown_worse={names[loser]: names[winner] for loser, winner in found.beaten_by.items()},
        scores={names[model]: scores[names[model]] for model in tests.order},
        differences=differences,
        pvalues={names[model]: found.pvalues[model] for model in tests.order},
        more_needed=None,
        units=rows,
        unit="rows",
        baseline=None,
        beats_baseline=None,
        higher_is_better=higher_is_better,
        confidence=confidence,
        test=behind.method,
        caveat="",
    )
    return result, found


def how_chosen(level: str) -> str:
    """The sentences of a methods paragraph that say how the verdicts were reached."""
    return (
        "The models that could be the best are a 95% model confidence set (Hansen, Lunde and "
        "Nason, 2011), built from the two-sided tests that match those intervals, with "
        "Bonferroni's bound at each step. Differences from the leading model are given at "
        f"{level}, the level of the last step."
    )
