"""Tell a real shuffle or resample from one that only changes a little from call to call."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course_utils.checks.outcome import FALSE_FAILURE, Outcome
from course_utils.lazy import stats


def require_a_shuffle(outcome: Outcome, deals: Sequence[Any], advice: str) -> None:
    """Each deal gives every item's part. In fair ones, no two items keep each other company.

    It takes about 24 deals into three equal parts to show that, or 14 into ten.
    """
    parts = np.array(deals)
    first, second = np.triu_indices(parts.shape[1], 1)
    together = np.sum(parts[:, first] == parts[:, second], axis=0)
    chance = together.mean() / len(parts)
    most = stats.binom.isf(FALSE_FAILURE / len(first), len(parts), chance)
    outcome.require(together.max() <= min(most, len(parts) - 1), advice)
    # Nor does a deal follow a pattern, such as every seventh item.
    steps = np.arange(1, parts.shape[1])
    alike = np.array([np.sum(parts[:, step:] == parts[:, :-step], axis=1) for step in steps])
    most = stats.binom.isf(FALSE_FAILURE / parts.size, parts.shape[1] - steps, chance)
    outcome.require(np.all(alike.max(axis=1) <= most), advice)
    # And near neighbours meet as often as any others, which they don't if they only move a little.
    pairs = len(parts) * np.sum(parts.shape[1] - steps[:3])
    fewest, most = stats.binom.interval(1 - FALSE_FAILURE, pairs, chance)
    outcome.require(fewest <= alike[:3].sum() <= most, advice)


def require_resamples(outcome: Outcome, times: Sequence[Any], advice: str) -> None:
    """Each resample gives the times that it picked every unit, which are binomial."""
    picks = np.array(times)
    units = picks.shape[1]
    counted = [(np.sum(picks == k), stats.binom.pmf(k, units, 1 / units)) for k in range(3)]
    # Within a resample the counts offset each other, so a binomial band is on the safe side.
    for count, chance in [*counted, (picks.sum(axis=0), 1 / units)]:
        fewest, most = stats.binom.interval(1 - FALSE_FAILURE / units, picks.size, chance)
        outcome.require(np.all((fewest <= count) & (count <= most)), advice)
    outcome.require(np.ptp(np.sum(picks == 0, axis=1)) > 0, advice)
