"""From tests of every pair of models to the set that could be the best, and the rows it lacks."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from course_utils.entrants import Entrants
from course_utils.inputs import Floats
from course_utils.lazy import optimize, stats
from course_utils.pairs import Pairs

_POWER = 0.8
_FEWEST_CLUSTERS = 100
# The skewness of a mean, which is that of its rows over the root of their number.
_MOST_SKEW = 0.15
_BEYOND_DOUBT = 1e-5
_MOST_TIMES_AS_MANY = 1e9


class Tested(Protocol):
    """The models from best to worst, and a two-sided p-value for each pair, as in `Pairs`."""

    @property
    def order(self) -> list[int]: ...
    @property
    def pvalues(self) -> Floats: ...


@dataclass(frozen=True)
class BestSet:
    """Models are known by their places in `Pairs`, and listed from the best score to the worst.

    `beaten_by` has the rival that put each model out, and `pvalues` are adjusted for all the tests.
    `level` is the confidence at which the last pairs were tested.
    """

    kept: list[int]
    beaten_by: dict[int, int]
    pvalues: dict[int, float]
    level: float


def best_set(pairs: Tested, confidence: float) -> BestSet:
    """Find Hansen, Lunde and Nason's model confidence set, with Bonferroni's bound at each step.

    The pair with the smallest p-value is tested, and if it differs, its loser is put out. The
    p-value is multiplied by the number of pairs whose loser is still in. Holm's method also counts
    the pairs whose loser is out, so whatever it puts out is put out here too.
    """
    order = pairs.order
    place = np.argsort(order)
    # Row i has the pairs that model i loses.
    live = place[:, None] > place[None, :]
    pvalues, beaten_by, adjusted, tests = {order[0]: 1.0}, {}, 0.0, 0
    while live.any():
        loser, winner = divmod(int(np.where(live, pairs.pvalues, 2).argmin()), len(order))
        adjusted = min(1.0, max(adjusted, float(live.sum() * pairs.pvalues[loser, winner])))
        pvalues[loser] = adjusted
        if adjusted < 1 - confidence:
            beaten_by[loser] = winner
        else:
            tests = tests or int(live.sum())
        live[loser] = False
    return BestSet(
        kept=[model for model in order if model not in beaten_by],
        beaten_by={model: beaten_by[model] for model in order if model in beaten_by},
        pvalues=pvalues,
        level=1 - (1 - confidence) / tests if tests > 1 else confidence,
    )


def _is_lopsided(values: Floats) -> bool:
    centred = values - values.mean()
    return bool(abs(centred**2 @ centred) > _MOST_SKEW * (centred @ centred) ** 1.5)


def doubtful(field: Entrants, found: BestSet) -> list[int]:
    """Return the models that were put out, but that rare rows or clusters might have saved.

    No test can allow for what a sample lacks. The signs are few clusters, or long-tailed losses.
    """
    narrowly = {a: b for a, b in found.beaten_by.items() if found.pvalues[a] > _BEYOND_DOUBT}
    if field.group is not None and field.units < _FEWEST_CLUSTERS:
        return list(narrowly)
    if field.metric.row_function is None or field.metric.takes == "labels":
        return []
    losses = field.columns
    return [
        a
        for a, b in narrowly.items()
        if any(map(_is_lopsided, (losses[a], losses[b], losses[a] - losses[b])))
    ]


def more_needed(pairs: Pairs, kept: list[int], confidence: float) -> int | None:
    """Return how many more rows or clusters would leave the leader alone, four times in five.

    This takes the gaps seen for the true ones. It is None if one of them is zero or has no spread.
    """
    leader, *rivals = kept
    if not rivals:
        return 0
    with np.errstate(divide="ignore", invalid="ignore"):
        sizes = np.abs(pairs.gaps[leader, rivals]) / pairs.errors[leader, rivals]
    if not np.all(np.isfinite(sizes + pairs.freedom[leader, rivals]) & (sizes > 0)):
        return None
    hardest_first = np.argsort(sizes)
    sizes, freedom = sizes[hardest_first], pairs.freedom[leader, rivals][hardest_first]
    # The hardest rival goes last, when only one pair is left.
    left = np.arange(2, len(kept) + 1)
    tails = (1 - confidence) / (left * (left - 1))

    def power_to_spare(log_times: float) -> float:
        times = math.exp(log_times)
        df = (freedom + 1) * times - 1
        missed = stats.t.cdf(stats.t.isf(tails, df) - sizes * math.sqrt(times), df)
        return float(1 - missed.sum() - _POWER)

    most = math.log(_MOST_TIMES_AS_MANY)
    if power_to_spare(most) < 0:
        return None
    log_times = 0 if power_to_spare(0) >= 0 else optimize.brentq(power_to_spare, 0, most)
    return max(1, math.ceil(pairs.units * math.expm1(log_times)))
