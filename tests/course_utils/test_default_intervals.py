"""The default intervals against their definitions, and short trials of their promises."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import course_utils as cu
from course_utils.estimates import cluster_df

flights = cu.load_flights()
late, departure = flights.y == 1, flights.X[:, 0]


def ends(interval):
    return interval.low, interval.high


def test_shares_get_the_intervals_of_chapters_4_and_5():
    y, a, b = late[:400], departure[:400] > 10, departure[:400] > 30
    tp, fp, fn, _ = cu.confusion_counts(y, a)
    for name, part, whole in [
        ("error", fp + fn, 400),
        ("precision", tp, tp + fp),
        ("recall", tp, tp + fn),
    ]:
        assert ends(cu.bootstrap_interval(y, a, name)) == approx(
            ends(cu.error_interval(part, whole))
        )
    jaccard = np.array(ends(cu.error_interval(tp, tp + fp + fn)))
    assert ends(cu.bootstrap_interval(y, a, "f1")) == approx(2 * jaccard / (1 + jaccard))
    assert ends(cu.bootstrap_interval(y, a, "error", minus=b)) == ends(cu.compare_paired(y, a, b))


@pytest.mark.parametrize("correlation", [0, 0.3, 1])
def test_degrees_of_freedom_are_satterthwaites_for_the_full_matrices(correlation):
    sizes = np.array([2, 3, 5, 9, 30])
    member = np.eye(5).repeat(sizes, axis=0)
    n = sizes.sum()
    covariance = (1 - correlation) * np.eye(n) + correlation * member @ member.T
    sums = (np.eye(n) - 1 / n) @ member / np.sqrt(1 - sizes / n)
    roots = np.linalg.eigvalsh(sums.T @ covariance @ sums)
    assert cluster_df(sizes, correlation) == approx(roots.sum() ** 2 / np.sum(roots**2))
    assert cluster_df(np.full(7, 4), correlation) == approx(6)


def test_equal_clusters_give_the_t_interval_of_their_means_on_the_logit():
    errors = np.array([2, 30, 11, 5, 19])
    wrong, rate = (np.arange(100) < errors[:, None]).ravel(), errors.mean() / 100
    margin = stats.t.ppf([0.025, 0.975], 4) * stats.sem(errors / 100) / (rate * (1 - rate))
    found = cu.bootstrap_interval(np.zeros(500), wrong, "error", groups=np.arange(500) // 100)
    assert ends(found) == approx(special.expit(special.logit(rate) + margin))


def test_a_gap_in_auc_has_delongs_variance_from_the_table_of_all_pairs():
    y, a, b = late[::200], departure[::200], flights.X[::200, 1]
    wins = [np.sign(scores[y][:, None] - scores[~y]) / 2 for scores in (a, b)]
    gaps = wins[0] - wins[1]
    error = np.hypot(stats.sem(gaps.mean(axis=0)), stats.sem(gaps.mean(axis=1)))
    found = cu.bootstrap_interval(y, a, "auc", minus=b)
    assert ends(found) == approx(stats.t.interval(0.95, y.sum() - 1, gaps.mean(), error))


@pytest.mark.parametrize("name", ["auc", "macro_f1", "balanced_accuracy"])
def test_the_fast_jackknife_is_the_one_that_a_function_gets(name):
    rng, groups = np.random.default_rng(0), np.arange(600) % 8
    y = rng.integers(2, size=600)
    a = y * rng.uniform(0, 3, 8)[groups] + rng.normal(size=600)
    a, b = (a.round(1), rng.normal(size=600)) if name == "auc" else (a > 0.5, rng.random(600) > 0.5)
    fast, plain = (
        cu.bootstrap_interval(y, a, metric, minus=b, groups=groups)
        for metric in (name, lambda y, p: getattr(cu, name)(y, p))
    )
    assert ends(fast) == approx(ends(plain))


def test_three_ways_to_allow_for_skew_agree():
    losses = np.random.default_rng(0).normal(size=2001) ** 4
    theirs = stats.bootstrap([losses], np.mean, n_resamples=4000, rng=0).confidence_interval
    found = [
        cu.bootstrap_interval(np.zeros(n), losses[:n], metric, resamples=4000, rng=0)
        for n, metric in [(2000, "mae"), (2001, "mae"), (2001, lambda y, p: p.mean())]
    ]
    assert len({one.method for one in found}) == 3
    for one in found:
        assert ends(one) == approx(theirs, abs=0.04)
        assert one.high - one.estimate > 1.1 * (one.estimate - one.low)


def test_unequal_clusters_are_covered():
    rng, caught = np.random.default_rng(0), []
    for _ in range(1000):
        groups = np.repeat(np.arange(10), np.ceil(rng.lognormal(3.4, 1, 10)).astype(int))
        wrong = rng.random(len(groups)) < rng.beta(1, 9, 10)[groups]
        found = cu.bootstrap_interval(np.zeros(len(groups)), wrong, "error", groups=groups)
        caught.append(found.low <= 0.1 <= found.high)
    assert 0.93 < np.mean(caught) < 0.985


def test_the_auc_of_a_rare_class_is_covered_and_not_needlessly_wide():
    y, rng = cu.load_flights(minutes_late=60).y, np.random.default_rng(0)
    samples = [rows for rows in rng.integers(len(y), size=(500, 100)) if y[rows].any()]
    low, high = np.transpose(
        [ends(cu.bootstrap_interval(y[r], departure[r], "auc")) for r in samples]
    )
    truth = cu.auc(y, departure)
    assert np.mean((low <= truth) & (truth <= high)) > 0.94 and np.mean(high - low) < 0.21


def test_equal_precision_raises_few_false_alarms_however_unlike_the_models():
    rng, alarms = np.random.default_rng(0), []
    for kind in rng.integers(200, size=(400, 500)):
        y, rare, eager = kind < 60, (kind < 3) | (kind >= 197), (20 <= kind) & (kind < 100)
        alarms.append(
            cu.permutation_pvalue(y, rare, eager, "precision", resamples=200, rng=rng) < 0.05
        )
    assert np.mean(alarms) < 0.075
    assert cu.permutation_pvalue(y, y, eager, "precision", rng=0) < 0.001


def test_the_scale_of_scores_does_not_matter_to_a_test_of_auc():
    y, a, b = late[::200], departure[::200], flights.X[::200, 1]
    same, other = (
        cu.permutation_pvalue(y, a * c, b, "auc", resamples=200, rng=0) for c in (1, 1e-4)
    )
    assert same == other < 0.01


@pytest.mark.parametrize(
    ("predicted", "metric", "groups", "says"),
    [
        (np.r_[np.linspace(-1, 1, 99), 30], "mse", None, "A few rows rule"),
        (np.r_[np.linspace(-1, 1, 99), 30], lambda y, p: np.mean(p**2), None, "A few rows rule"),
        (np.linspace(-1, 1, 100), "mse", np.arange(100) % 6, "A few clusters"),
        (np.arange(100) < 9, "error", np.arange(100) % 3, "only 3 clusters"),
        (np.arange(100) < 2, "macro_f1", None, "under 5 rows"),
        (np.arange(100) % 2, "log_loss", None, "infinite"),
        (np.zeros(100), "mae", None, "no value is ruled out"),
        (np.zeros(100), lambda y, p: np.mean(y != p), None, "no value is ruled out"),
    ],
)
def test_a_result_says_when_it_may_not_keep_its_promise(predicted, metric, groups, says):
    found = cu.bootstrap_interval(np.zeros(100), predicted, metric, groups=groups, rng=0)
    assert says in found.caveat and str(found).endswith(found.caveat)
    assert found.low < found.high


def test_a_light_tail_has_no_caveat():
    assert not cu.bootstrap_interval(np.zeros(100), np.linspace(-1, 1, 100), "mse", rng=0).caveat
