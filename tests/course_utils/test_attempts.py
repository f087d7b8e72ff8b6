from fractions import Fraction
from math import comb

import numpy as np
import pytest
from scipy import stats

from course_utils import pass_at_k


@pytest.mark.parametrize(
    "n, c, k",
    [
        (1, 0, 1),
        (1, 1, 1),
        (10, 5, 5),
        (10, 6, 5),
        (200, 3, 100),
        (2000, 900, 1000),
        (10**12, 2, 3),
    ],
)
def test_it_matches_exact_arithmetic(n, c, k):
    exact = float(1 - Fraction(comb(n - c, k), comb(n, k)))
    assert pass_at_k(n, c, k) == pytest.approx(exact, rel=1e-13, abs=0)


def test_it_is_unbiased_and_broadcasts():
    c, k = np.arange(21), np.array([1, 5, 20])
    expected = pass_at_k(20, c, k[:, None]) @ stats.binom.pmf(c, 20, 0.15)
    assert expected == pytest.approx(1 - 0.85**k)


@pytest.mark.parametrize(
    "n, c, k, says",
    [(5, 6, 1, "c cannot"), (5, 1, 6, "k cannot"), (5, 0.4, 1, "not a rate"), (5, 1, 0, "least 1")],
)
def test_bad_input_is_refused(n, c, k, says):
    with pytest.raises(ValueError, match=says):
        pass_at_k(n, c, k)
