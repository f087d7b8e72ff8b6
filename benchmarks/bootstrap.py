"""The bootstrap's speed beside SciPy's.

uv run python benchmarks/bootstrap.py
"""

import timeit
from typing import Any

import numpy as np
from scipy import stats

import course_utils

_ROWS = _RESAMPLES = 10_000


def f1(y: Any, predicted: Any, axis: int) -> Any:
    return 2 * np.sum(y & predicted, axis) / (np.sum(y, axis) + np.sum(predicted, axis))


def main() -> None:
    X, labels = course_utils.load_flights().sample(_ROWS, rng=0)
    y, predicted = labels == 1, X[:, 0] >= 20

    def ours() -> tuple[float, float]:
        found = course_utils.bootstrap_interval(
            y, predicted, "f1", method="percentile", resamples=_RESAMPLES, rng=0
        )
        return found.low, found.high

    def scipys() -> Any:
        options = {"n_resamples": _RESAMPLES, "batch": 100, "method": "percentile", "rng": 0}
        return stats.bootstrap((y, predicted), f1, paired=True, **options).confidence_interval

    times = []
    for name, method in [("bootstrap_interval", ours), ("scipy.stats.bootstrap", scipys)]:
        times.append(min(timeit.repeat(method, number=1, repeat=5)))
        print(f"{name}: {1000 * times[-1]:.1f} ms, interval {np.round(method(), 4)}")
    print(f"{times[1] / times[0]:.0f} times faster")
    many = np.random.default_rng(0).integers(2, size=(3, 10_000_000))
    swaps = timeit.repeat(lambda: course_utils.permutation_pvalue(*many, "f1"), number=1, repeat=5)
    print(f"permutation_pvalue on 10 million rows: {min(swaps):.2f} s")


if __name__ == "__main__":
    main()
