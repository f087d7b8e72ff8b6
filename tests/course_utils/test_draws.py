"""Fair shuffles and resamples pass, and those that only look different each time don't."""

import numpy as np
import pytest

from course_utils.checks import CheckFailed
from course_utils.checks.draws import require_a_shuffle, require_resamples
from course_utils.checks.outcome import Outcome

OUTCOME = Outcome("f", "f()", None)


def one_swap(rng, n):
    rows, pair = np.arange(n), rng.choice(n, 2)
    rows[pair] = rows[pair[::-1]]
    return rows


@pytest.mark.parametrize(("items", "parts", "deals"), [(90, 3, 24), (30, 10, 14), (40, 2, 44)])
def test_shuffles(items, parts, deals):
    rng = np.random.default_rng(0)
    for _ in range(100):
        require_a_shuffle(OUTCOME, [rng.permutation(items) % parts for _ in range(deals)], "")
    for token in [
        lambda: one_swap(rng, items),
        lambda: np.argsort(np.arange(items) + rng.normal(0, 0.7, items)),
        lambda: np.roll(np.arange(items), rng.integers(items)),
        lambda: np.r_[rng.permutation(items // 2), items // 2 : items],
    ]:
        with pytest.raises(CheckFailed, match="Shuffle"):
            require_a_shuffle(OUTCOME, [token() % parts for _ in range(deals)], "Shuffle")


def test_random_strides_are_no_shuffle():
    rng = np.random.default_rng(0)
    strides = rng.choice([stride for stride in range(90) if np.gcd(stride, 90) == 1], 24)
    deals = [(stride * np.arange(90) + rng.integers(90)) % 90 // 30 for stride in strides]
    with pytest.raises(CheckFailed):
        require_a_shuffle(OUTCOME, deals, "")


@pytest.mark.parametrize(("units", "resamples"), [(80, 16), (24, 250)])
def test_resamples(units, resamples):
    rng = np.random.default_rng(0)

    def times(draw):
        return [np.bincount(draw(), minlength=units) for _ in range(resamples)]

    for _ in range(50):
        require_resamples(OUTCOME, times(lambda: rng.integers(units, size=units)), "")
    fixed = rng.integers(units, size=units)
    for token in [
        lambda: rng.permutation(units),
        lambda: rng.permutation(units)[: units // 2].repeat(2),
        lambda: rng.permutation(units)[fixed],
        lambda: rng.integers(units // 2, size=units),
    ]:
        with pytest.raises(CheckFailed, match="afresh"):
            require_resamples(OUTCOME, times(token), "afresh")
