"""The chance that at least one of k attempts at a problem is right (chapter 12)."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from course_utils import inputs
from course_utils.inputs import Floats


def _one(n: float, c: float, k: float) -> float:
    if n - c < k:
        return 1.0
    # C(n - c, k) / C(n, k) is the same with c and k swapped, so take the shorter product.
    fewer, more = sorted((c, k))
    if fewer * more > 40 * n:  # The product is under exp(-40), which 1 - product can't show.
        return 1.0
    return abs(float(np.expm1(np.log1p(-more / (n - np.arange(fewer))).sum())))


def pass_at_k(n: ArrayLike, c: ArrayLike, k: ArrayLike) -> float | Floats:
    """Estimate the chance that at least one of k attempts at a problem is right.

    This is the unbiased estimate of Chen and others (2021), 1 - C(n - c, k) / C(n, k): the share
    of the ways to pick k of the n attempts that include a right one. The obvious 1 - (1 - c/n)^k
    is too low on average. A benchmark's pass@k is the mean of this over its problems.

    Parameters
    ----------
    n, c, k : array_like
        How many independent attempts were made, how many were right, and how many are allowed.
        They broadcast against each other.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> round(pass_at_k(10, 2, 5), 3)
    0.778
    >>> pass_at_k(10, [0, 1, 6], 5).round(3)
    array([0. , 0.5, 1. ])
    """
    made, right = inputs.counts(n, "n", minimum=1), inputs.counts(c, "c")
    allowed = inputs.counts(k, "k", minimum=1)
    inputs.require(right <= made, right, "c cannot exceed n")
    inputs.require(allowed <= made, allowed, "k cannot exceed n, the number of attempts made")
    cases = np.stack(np.broadcast_arrays(made, right, allowed), axis=-1)
    distinct, place = np.unique(cases.reshape(-1, 3), axis=0, return_inverse=True)
    chances = np.array([_one(*case) for case in distinct])[place].reshape(cases.shape[:-1])
    return float(chances) if chances.ndim == 0 else chances
