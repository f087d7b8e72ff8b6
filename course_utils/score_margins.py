"""The score interval for a mean, which allows for a kind of row that the sample happens to lack."""

from collections.abc import Callable

import numpy as np

from course_utils.estimates import Ends
from course_utils.inputs import Floats
from course_utils.lazy import optimize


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
    return lambda z: (
        _margin_above(-centred, copies, below, z),
        _margin_above(centred, copies, above, z),
    )
