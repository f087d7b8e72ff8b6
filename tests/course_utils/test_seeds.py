import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.proportion import proportion_confint

from course_utils import compare_discordant, seeds_interval

# Rows that are evenly spread have no skew to allow for, so their part is a plain t interval.
ROWS = np.linspace(-2, 2, 20)


def runs(seeds, rng, rows=ROWS):
    noise = rng.normal(size=(seeds, len(rows)))
    return rows + rng.normal(size=(seeds, 1)) + noise - noise.mean(axis=0)


def mean_squares(formula, **tables):
    cells = [
        (m, f"{m}{s}", f"r{r}", y) for m, t in tables.items() for (s, r), y in np.ndenumerate(t)
    ]
    long = pd.DataFrame(cells, columns=["model", "seed", "row", "y"])
    return anova_lm(ols(formula, long).fit()).mean_sq


def t_squared(df):
    return stats.t.isf(0.025, df) ** 2


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_one_learner_has_the_mean_squares_of_statsmodels(seeds):
    table = runs(seeds, np.random.default_rng(seeds))
    ms = mean_squares("y ~ seed + row", a=table)
    squares = t_squared(seeds - 1) * ms["seed"] + t_squared(19) * (ms["row"] - ms["Residual"])
    margin, found = np.sqrt(squares / table.size), seeds_interval(table)
    assert (found.low, found.high) == pytest.approx((table.mean() - margin, table.mean() + margin))


def test_a_gap_with_unequal_seeds_has_the_mean_squares_of_statsmodels():
    rng = np.random.default_rng(1)
    a, b = runs(3, rng, 3 * ROWS), runs(5, rng)
    ms_a, ms_b = (mean_squares("y ~ seed + row", a=table) for table in (a, b))
    rows = stats.sem(a.mean(axis=0) - b.mean(axis=0)) ** 2
    rows -= ms_a["Residual"] / a.size + ms_b["Residual"] / b.size
    seeds = t_squared(2) * ms_a["seed"] / a.size + t_squared(4) * ms_b["seed"] / b.size
    margin, gap = np.sqrt(seeds + t_squared(19) * rows), a.mean() - b.mean()
    found = seeds_interval(a, b)
    assert (found.low, found.high) == pytest.approx((gap - margin, gap + margin))


def test_if_only_the_seeds_differ_it_is_the_t_test_on_them():
    scores = np.array([0.3, 0.5, 0.45, 0.9])
    found = seeds_interval(np.tile(scores[:, None], 10), np.full(10, 0.1))
    expected = stats.ttest_1samp(scores - 0.1, 0)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert found.pvalue == pytest.approx(expected.pvalue, rel=1e-3)
    assert found.winner is None and "A has the higher mean" in str(found)


@pytest.mark.parametrize("right", [0, 37, 50])
def test_if_the_seeds_change_nothing_it_is_wilsons_interval_or_tangos(right):
    a, b = np.arange(50) < right, np.arange(50) >= 5
    one, gap = seeds_interval([a, a]), seeds_interval([a, a], [b, b, b])
    wilson = proportion_confint(right, 50, method="wilson")
    tango = compare_discordant(sum(a & ~b), sum(b & ~a), 50)
    assert (one.low, one.high) == pytest.approx(wilson, abs=1e-8)
    assert (gap.low, gap.high) == pytest.approx((tango.low, tango.high))


def test_seeds_that_tie_by_luck_do_not_collapse_the_interval():
    table = np.tile([[1, 0, 1, 1], [1, 1, 0, 1]], 100)
    found, rows_alone = seeds_interval(table), 2 * 1.96 * stats.sem(table.mean(axis=0))
    assert found.high - found.low == pytest.approx(rows_alone, rel=0.01)


def test_scores_that_never_vary_rule_nothing_out():
    found = seeds_interval(np.full((3, 9), 0.3), np.full((2, 9), 0.1))
    assert (found.low, found.high, found.pvalue) == (-np.inf, np.inf, 1) and found.caveat


@pytest.mark.parametrize("seeds, seed_sd", [(2, 0), (2, 0.3), (3, 0.3), (5, 1)])
def test_it_covers_with_few_seeds(seeds, seed_sd):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(300):
        table = rng.normal(size=100) + rng.normal(0, seed_sd, (seeds, 1))
        found = seeds_interval(table + rng.normal(size=table.shape))
        covered += found.low <= 0 <= found.high
    assert covered >= 278


def test_a_table_on_its_side_is_pointed_out():
    assert "transpose" in seeds_interval(runs(3, np.random.default_rng(0)).T).caveat


@pytest.mark.parametrize(
    "tables, says",
    [
        (([0.8, 0.9, 0.7],), "at least 2 seeds by at least 2 rows"),
        (([[1, 0, 1]],), r"got shape \(1, 3\)"),
        (([[1, 0, 1], [1, 0]],), "must score the same rows"),
        (([[1, 0], [1, np.nan]],), "finite"),
        (([[1, 0], [1, 1]], [[1, 0, 1], [1, 1, 1]]), "2 rows but other scores 3"),
    ],
)
def test_bad_input_is_refused(tables, says):
    with pytest.raises(ValueError, match=says):
        seeds_interval(*tables)
