"""The score interval for a mean, which allows for a kind of row that the sample happens to lack."""

import math
from collections.abc import Callable

import numpy as np

from course_utils.estimates import Ends
from course_utils.inputs import Floats
from course_utils.lazy import optimize

# Above this many distinct values, three moments give the same margins without the wait.
_MOST_SOLVED = 2000


def _margin_above(centred: Floats, copies: Floats, most: float, z: float) -> float:
    pull = z**2 / copies.sum()

    def imbalance(margin: float) -> float:
        # Zero where the likeliest population with this mean puts the sample z errors away.
        off = centred - margin
        return float(copies @ (off / (margin - pull * off)))

    # The margin if the whole shift comes from rows at the limit, which the sample lacks.
    least = most * pull / (1 + pull)
    start = least + 1e-9 * (most - least)
    if most <= 0 or imbalance(start) <= 0:
        return max(least, 0.0)
    return float(optimize.brentq(imbalance, start, most, xtol=1e-12 * most))


def _by_moments(centred: Floats, room: Ends) -> Callable[[float], Ends]:
    n, variance = len(centred), float(np.mean(centred**2))
    # How fast the likeliest population's variance grows as its mean moves up.
    slope = float(np.mean(centred**3)) / variance

    def margins(z: float) -> Ends:
        pull = z**2 / n
        shift, least = pull * slope / 2, pull / (1 + pull)
        half = math.sqrt(pull * variance + shift**2)
        return max(half - shift, least * room[0]), max(half + shift, least * room[1])

    return margins


def score_margins(values: Floats, limits: Ends) -> Callable[[float], Ends]:
    """Return a function from z to how far the interval reaches below and above the mean.

    A mean is ruled out if the sample lies over z standard errors from it, in the likeliest
    population that has this mean and stays within `limits` (Lang, 2008). For 0s and 1s that is
    Wilson's interval, and for the differences between two such columns it is Tango's.
    """
    distinct, counts = np.unique(values, return_counts=True)
    copies = counts.astype(float)
    mean = float(distinct @ (copies / len(values)))
    centred = distinct - mean
    below, above = mean - min(limits[0], distinct[0]), max(limits[1], distinct[-1]) - mean
    if len(distinct) > _MOST_SOLVED:
        return _by_moments(values - mean, (below, above))
    return lambda z: (
        _margin_above(-centred, copies, below, z),
        _margin_above(centred, copies, above, z),
    )
