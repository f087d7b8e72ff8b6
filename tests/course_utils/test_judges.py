import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from statsmodels.stats.proportion import proportion_confint

from course_utils import compare_discordant, judged_interval, z_value
from course_utils.judges import random_sample_pvalue
from course_utils.score_margins import score_margins


def waves(kind, rows):
    """Verdicts and true scores that look random, but depend on no generator."""
    row = np.arange(rows)
    truth, noise = np.sin(row**2 % 1009), np.sin(row**2 % 997 + 1)
    if kind == "ratings":
        return truth + 0.5 * noise + 1, truth
    seen = truth + 0.7 * noise
    return (1.0 * (seen > -0.8) if kind == "verdicts" else (seen + 2) / 4), 1.0 * (truth > -0.5)


def first(n, truth):
    return np.where(np.arange(len(truth)) < n, truth, np.nan)


# From ppi-python 0.2.3, which needs numba and so is no dependency. With f, y = waves(kind, rows):
# ppi_mean_pointestimate(y[:n], f[:n], f[n:]), ppi_mean_ci(y[:n], f[:n], f[n:], alpha=0.05)
@pytest.mark.parametrize(
    "kind, n, rows, estimate, low, high",
    [
        ("verdicts", 50, 500, 0.7430631165597, 0.6468686, 0.8392576),
        ("chances", 50, 500, 0.6696082847331, 0.5782084, 0.7610082),
        ("ratings", 50, 500, -0.0003879848865, -0.0905634, 0.0897875),
        ("verdicts", 3000, 20000, 0.6721705135407, 0.6574122, 0.6869289),
        ("chances", 3000, 20000, 0.6713070454558, 0.6579541, 0.6846600),
        ("ratings", 3000, 20000, 0.0294669136703, 0.0151156, 0.0438182),
    ],
)
def test_it_has_ppi_pythons_estimate_and_with_many_labels_its_interval(
    kind, n, rows, estimate, low, high
):
    verdicts, truth = waves(kind, rows)
    found = judged_interval(verdicts, first(n, truth))
    assert found.estimate == pytest.approx(estimate, abs=1e-12)
    if n > 1000:
        assert (found.low, found.high) == pytest.approx((low, high), abs=(high - low) / 100)
    else:
        assert found.low < low and high < found.high
        assert found.high - found.low < 1.2 * (high - low)


@pytest.mark.parametrize("only_a, only_b, n", [(6, 16, 161), (0, 0, 30), (4, 0, 30), (9, 0, 9)])
def test_the_score_margins_of_a_paired_gap_are_tangos(only_a, only_b, n):
    gaps = np.repeat([1.0, -1, 0], [only_a, only_b, n - only_a - only_b])
    below, above = score_margins(gaps, (-1, 1))(z_value())
    tango = compare_discordant(only_a, only_b, n)
    assert (gaps.mean() - below, gaps.mean() + above) == pytest.approx((tango.low, tango.high))


@pytest.mark.parametrize("right", [0, 1, 21, 30])
@pytest.mark.parametrize("judge", ["passes all", "contrary", "has no row left"])
def test_a_judge_that_is_no_help_gives_wilsons_interval(right, judge):
    truth = 1.0 * (np.arange(30 if judge == "has no row left" else 300) < right)
    verdicts = {"passes all": truth * 0 + 1, "contrary": 1 - truth}.get(judge, truth)
    found = judged_interval(verdicts, first(30, truth), confidence=0.9)
    wilson = proportion_confint(right, 30, alpha=0.1, method="wilson")
    assert (found.low, found.high) == pytest.approx(wilson, abs=1e-8)
    assert (found.weight, found.effective_labels) == (0, 30)
    assert "added nothing to the 30 labels" in str(found)


def test_a_judge_that_agrees_with_every_label_may_still_be_wrong_one_time_in_fifteen():
    verdicts = np.tile([1.0, 1, 0], 30_000)
    found = judged_interval(verdicts, first(30, verdicts))
    assert found.low < 2 / 3 - 1 / 15 and 2 / 3 + 1 / 15 < found.high
    assert 30 < found.effective_labels < 100


def test_the_effective_labels_alone_give_an_interval_as_wide():
    verdicts, truth = waves("chances", 5000)
    found = judged_interval(verdicts, first(300, truth))
    n = found.effective_labels
    low, high = proportion_confint(found.estimate * n, n, method="wilson")
    assert n > 400
    assert high - low == pytest.approx(found.high - found.low, rel=0.002)


@pytest.mark.parametrize("unit", [1, 0.4, 7])
def test_a_gap_on_which_no_label_differs_may_have_either_sign(unit):
    found = judged_interval([0, unit, -unit, 0] * 50, [0] * 40 + [None] * 160)
    assert found.low == pytest.approx(-found.high) and found.high > 0.05


@pytest.mark.parametrize("in_sample, in_all", [(2, 5), (0, 100), (25, 500)])
def test_the_check_for_a_random_sample_is_fishers(in_sample, in_all):
    table = [[in_sample, 30 - in_sample], [in_all - in_sample, 970 - in_all + in_sample]]
    kinds = np.repeat([1, 0, 1, 0], np.ravel(table))
    tail = min(fisher_exact(table, side).pvalue for side in ("less", "greater"))
    assert random_sample_pvalue(kinds, np.arange(1000) < 30) == pytest.approx(4 * tail)


def test_labelling_only_the_doubtful_rows_is_pointed_out():
    verdicts, truth = waves("chances", 1000)
    doubtful = np.abs(verdicts - verdicts.mean()) < 0.05
    assert "at random" in judged_interval(verdicts, np.where(doubtful, truth, np.nan)).caveat
    assert not judged_interval(verdicts, first(doubtful.sum(), truth)).caveat


@pytest.mark.parametrize("power", [1, 3, -3])
def test_the_shortcut_for_many_values_gives_nearly_the_same_margins(power):
    values = np.sign(power) * np.linspace(0, 1, 2001) ** abs(power)
    short, solved = (score_margins(v, (-1, 1))(1.96) for v in (values, values.round(3)))
    assert short == pytest.approx(solved, rel=0.002)


def test_ratings_that_are_all_alike_rule_nothing_out():
    found = judged_interval([5, 4, 5, 3], [5, 5, None, None])
    assert (found.low, found.high) == (-np.inf, np.inf) and found.caveat


@pytest.mark.parametrize("accuracy, lenient", [(0.7, 0.4), (0.97, 0.3), (0.5, 0.04)])
def test_it_covers_with_30_labels(accuracy, lenient):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        truth = rng.random(500) < accuracy
        found = judged_interval(truth | (rng.random(500) < lenient), first(30, truth))
        covered += found.low <= accuracy <= found.high
    assert covered >= 184


def test_a_few_labels_may_rule_nothing_out():
    rng, widths = np.random.default_rng(0), []
    for _ in range(40):
        truth = rng.random(100) < 0.5
        found = judged_interval(truth | (rng.random(100) < 0.5), first(4, truth))
        widths.append(found.high - found.low)
    assert max(widths) == 1


def test_every_way_to_write_no_label_is_the_same():
    verdicts, labels = [1, 0, 1, 1, 0, 1], [True, None, True, False, False, None]
    expected = judged_interval(verdicts, labels)
    for kind in ("boolean", "Int64", float, object):
        assert judged_interval(pd.Series(verdicts), pd.Series(labels, dtype=kind)) == expected


@pytest.mark.parametrize(
    "verdicts, labels, says",
    [
        ([1, 0, 1], [1, 0], "NaN or None where there is none"),
        ([1, 0, 1], [1, None, None], "at least 2 true labels, got 1"),
        ([1, np.nan, 1], [1, 0, None], "verdicts must hold finite"),
        ([1, 0, 1], ["yes", "no", None], "labels must hold numbers, got 'yes'"),
        ([1, 0, 1], [1, np.inf, None], "labels must hold finite"),
    ],
)
def test_bad_input_is_refused(verdicts, labels, says):
    with pytest.raises(ValueError, match=says):
        judged_interval(verdicts, labels)
