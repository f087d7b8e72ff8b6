import tracemalloc

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

import course_utils as cu

NAMES = ["error", "accuracy", "precision", "recall", "false_positive_rate", "f1"]


def f1(y, predicted, axis=-1):
    return 2 * np.sum(y * predicted, axis) / (np.sum(y, axis) + np.sum(predicted, axis))


def ends(interval):
    return interval.low, interval.high


@pytest.fixture(scope="module")
def sample():
    X, y = cu.load_flights().sample(1500, rng=0)
    return y, (X[:, 0] >= 20).astype(int), (X[:, 0] >= 12).astype(int)


@pytest.mark.parametrize("metric", ["f1", f1], ids=["counts", "rows"])
@pytest.mark.parametrize("method", ["auto", "percentile"])
def test_large_samples_agree_with_scipy(sample, metric, method):
    y, a, b = sample
    for statistic, data, minus in [
        (f1, (y, a), None),
        (lambda y, a, b, axis: f1(y, a) - f1(y, b), sample, b),
    ]:
        theirs = stats.bootstrap(
            data, statistic, paired=True, method="percentile", n_resamples=3000, rng=0
        )
        ours = cu.bootstrap_interval(y, a, metric, minus=minus, method=method, rng=0)
        assert ends(ours) == approx(theirs.confidence_interval, abs=0.005)
        assert ours.estimate == approx(statistic(*data, axis=-1))


@pytest.mark.parametrize("name", NAMES)
def test_named_metrics_estimate_what_the_functions_do(sample, name):
    y, a, _ = sample
    function = getattr(cu, name, cu.sample_error)
    named = cu.bootstrap_interval(y, a, name, rng=0)
    assert named.estimate == approx(function(y, a))
    assert named == cu.bootstrap_interval(y.tolist(), a[:, None], function, rng=0)
    words = np.array(["no", "yes"])
    assert named == cu.bootstrap_interval(words[y], words[a], name, positive="yes", rng=0)


@pytest.mark.parametrize("metric", [*NAMES, accuracy_score, f1_score, roc_auc_score])
@pytest.mark.parametrize(
    "form", [{}, {"groups": np.arange(20) // 2}, {"minus": [1, 1, 1] + [0] * 17}]
)
def test_a_perfect_small_sample_has_an_interval(metric, form):
    y = [1, 1] + [0] * 18
    interval = cu.bootstrap_interval(y, y, metric, resamples=100, rng=0, **form)
    assert interval.low <= interval.estimate <= interval.high
    assert interval.high - interval.low > 0.03


def test_the_default_covers_where_the_percentile_method_fails():
    counts = np.arange(31)
    covered = {}
    for method in ("auto", "percentile"):
        found = [
            cu.bootstrap_interval(np.zeros(30), np.arange(30) < k, "error", method=method, rng=k)
            for k in counts
        ]
        covered[method] = stats.binom.pmf(counts, 30, 0.05) @ [
            i.low <= 0.05 <= i.high for i in found
        ]
    assert covered["auto"] > 0.93 and covered["percentile"] == approx(0.78, abs=0.01)


@pytest.mark.parametrize("metric", ["f1", f1], ids=["counts", "rows"])
def test_copies_of_a_row_add_nothing_once_they_are_clustered(sample, metric):
    y, a, b = (column[:300] for column in sample)
    copied = [np.tile(column, 9) for column in (y, a, b)]
    groups = np.tile(np.arange(300), 9)
    once = cu.bootstrap_interval(y, a, metric, method="percentile", rng=0)
    clustered = cu.bootstrap_interval(*copied[:2], metric, groups=groups, rng=0)
    assert ends(clustered) == approx(ends(once), abs=0.012)
    pvalue = cu.permutation_pvalue(*copied, metric, groups=groups, rng=0)
    assert pvalue == approx(cu.permutation_pvalue(y, a, b, metric, rng=1), abs=0.05)


def test_memory_does_not_grow_with_the_resamples():
    y = np.random.default_rng(0).normal(size=20_000)
    tracemalloc.start()
    cu.bootstrap_interval(y, y / 2, lambda y, p: np.mean(np.abs(y - p)), resamples=1000, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * y.nbytes


@pytest.mark.parametrize("metric", ["error", lambda y, p: np.mean(y != p)])
def test_permuting_errors_is_the_exact_mcnemar_test(metric):
    a, b = np.repeat([1, 0, 0], [6, 16, 20]), np.repeat([0, 1, 0], [6, 16, 20])
    pvalue = cu.permutation_pvalue(np.zeros(42), a, b, metric, resamples=20_000, rng=0)
    assert pvalue == approx(cu.mcnemar_pvalue(6, 16, method="exact"), abs=0.006)
    assert cu.permutation_pvalue(np.zeros(42), a, a, metric, rng=0) == 1


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, 0], [0, 0], "precision"), {}, "precision is 0/0"),
        (([1, 0], [1, 0], "area"), {}, "'area'"),
        (([1, 0], [0.9, 0.1], "f1"), {}, "0.9"),
        (([1, 0], [1, np.nan], f1), {}, "nan"),
        (([1, 0], [1, 0], "f1"), {"groups": ["a", "a"]}, "at least 2 groups"),
        (([1, 0], [1, 0], "f1"), {"confidence": 95}, "95"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        cu.bootstrap_interval(*arguments, **options)


def test_the_default_keeps_two_similar_scores_paired():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=200)
    a = y + rng.normal(size=200)
    b = a + rng.normal(0, 0.1, 200)

    def auc(y, scores):
        return np.mean(scores[y == 1][:, None] > scores[y == 0])

    default, plain = (
        np.ptp(ends(cu.bootstrap_interval(y, a, auc, minus=b, method=method, rng=0)))
        for method in ("auto", "percentile")
    )
    assert default < 1.2 * plain
    assert ends(cu.bootstrap_interval(y, a, auc, minus=a, rng=0)) == (0, 0)
