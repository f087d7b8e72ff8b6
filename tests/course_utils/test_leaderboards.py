import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

import course_utils as cu
from course_utils import plots


@settings(max_examples=15)  # statsmodels collects garbage on every call.
@given(st.lists(st.sampled_from([0, 0.001, 0.01, 0.02, 0.04, 0.3, 1]), min_size=1, max_size=12))
def test_holm(pvalues):
    assert cu.holm(pvalues) == approx(multipletests(pvalues, method="holm")[1])


@pytest.mark.parametrize("seed", range(3))
def test_friedman_and_clustered_errors(seed):
    rng = np.random.default_rng(seed)
    errors, values, groups = rng.random((12, 5)), rng.random(80), rng.integers(9, size=80)
    assert cu.friedman(errors).chi2 == approx(stats.friedmanchisquare(*errors.T).statistic)
    fit = sm.OLS(values, np.ones(80)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert cu.clustered_standard_error(values, groups) == approx(fit.bse[0])
    assert cu.clustered_standard_error(values, np.arange(80)) == approx(stats.sem(values))


def test_friedman_at_the_extremes():
    assert cu.friedman(np.ones((5, 3))).pvalue == 1
    assert cu.friedman([[1, 2, 3]] * 2).pvalue == approx(1 / 6)


def test_bars_join_only_learners_within_the_critical_difference():
    ax = plots.figure("")[1]
    plots.draw_critical_difference(ax, cu.friedman([[3, 1, 2]] * 5), ["c", "a", "b"])
    bars = [line.get_xdata().tolist() for line in ax.lines if line.get_color() == plots.BLUE]
    assert bars == [[1, 2], [2, 3]]


@pytest.mark.parametrize(
    ("call", "quoted"),
    [
        (lambda: cu.holm([0.1, 5]), "got 5"),
        (lambda: cu.friedman([1, 2, 3]), r"\(3,\)"),
        (lambda: cu.clustered_standard_error([1, 2, 3], [1, 2]), "2 values"),
        (lambda: cu.required_test_size(0, 0.1), "got 0"),
        (lambda: cu.required_test_size(0.1, 0.1, power=80), "got 80"),
    ],
)
def test_bad_input_is_quoted(call, quoted):
    with pytest.raises(ValueError, match=quoted):
        call()


def test_friedman_on_three_data_sets_is_exact():
    ranking = cu.friedman([[0.1, 0.2, 0.3], [0.1, 0.3, 0.2], [0.1, 0.2, 0.3]])
    assert ranking.pvalue == approx(7 / 36) and "exact Friedman" in str(ranking)


@settings(max_examples=15)
@given(st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), min_size=2, max_size=4))
def test_the_exact_pvalue_counts_every_shuffle_with_its_ties(table):
    ranks = stats.rankdata(table, axis=1)
    shuffles = np.array(list(itertools.product(*map(itertools.permutations, ranks))))
    as_large = np.sum(shuffles.sum(axis=1) ** 2, axis=1) >= np.sum(ranks.sum(axis=0) ** 2)
    assert cu.friedman(table).pvalue == approx(as_large.mean())
