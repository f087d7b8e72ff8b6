"""What a practitioner brings to the metrics and intervals, with scikit-learn as the oracle."""

import inspect
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

import course_utils as cu
from course_utils.named_metrics import NAMED, as_metric

seeds = st.integers(0, 2**32 - 1)
CODINGS = [[0, 1, 2, 3], [7, -2, 40, 5], ["ham", "Spam", "egg roll", "é"]]
HOLDERS = [
    list,
    np.array,
    lambda values: pd.Series(values, index=np.arange(len(values))[::-1]),
    lambda values: pd.Series(values, dtype="category"),
    lambda values: pd.DataFrame({"column": values}),
]


def classified(seed, coding, classes):
    """Return labels, predicted labels, and probabilities with their columns in sorted order."""
    rng, names = np.random.default_rng(seed), np.sort(coding[:classes])
    y = rng.permutation(np.r_[np.arange(classes), rng.integers(classes, size=60)])
    chances = (rng.dirichlet(np.ones(classes), len(y)) + 0.3 * np.eye(classes)[y]) / 1.3
    return names[y], names[chances.argmax(axis=1)], chances


def check(name, y, predicted, expected, seed, **options):
    assert as_metric(name, **options)(y, predicted) == approx(expected)
    groups = np.random.default_rng(seed).integers(8, size=len(y))
    for way in [{}, {"groups": groups}, {"method": "percentile"}]:
        found = cu.bootstrap_interval(y, predicted, name, resamples=100, rng=0, **way, **options)
        assert found.estimate == approx(expected)
        assert found.low <= found.estimate <= found.high or "method" in way


@settings(max_examples=20)
@given(seeds, st.sampled_from(CODINGS), st.integers(2, 4), st.sampled_from(HOLDERS))
def test_metrics_of_classes(seed, coding, classes, hold):
    y, predicted, chances = classified(seed, coding, classes)
    positive, column = coding[1], sorted(coding[:classes]).index(coding[1])
    truth, guesses, scores = hold(y.tolist()), hold(predicted.tolist()), chances[:, column].round(1)
    for name, oracle in [
        ("error", metrics.zero_one_loss),
        ("accuracy", metrics.accuracy_score),
        ("macro_f1", partial(metrics.f1_score, average="macro")),
        ("balanced_accuracy", metrics.balanced_accuracy_score),
    ]:
        check(name, truth, guesses, oracle(y, predicted), seed)
    for name in ["precision", "recall", "f1"]:
        expected = getattr(metrics, f"{name}_score")(y == positive, predicted == positive)
        check(name, truth, guesses, expected, seed, positive=positive)
    for name, oracle in [
        ("auc", metrics.roc_auc_score),
        ("log_loss", metrics.log_loss),
        ("brier", metrics.brier_score_loss),
    ]:
        expected = oracle(y == positive, scores)
        check(name, truth, hold(scores.tolist()), expected, seed, positive=positive)
    named_columns = pd.DataFrame(chances, columns=sorted(coding[:classes])).iloc[:, ::-1]
    for table in (chances, named_columns):
        check("log_loss", truth, table, metrics.log_loss(y, chances), seed)
    of_one = metrics.log_loss(y == positive, chances[:, column])
    assert cu.log_loss(y, chances, positive=positive) == approx(of_one)


@settings(max_examples=10)
@given(seeds, st.sampled_from([np.uint8, np.int64, np.float32]), st.sampled_from(HOLDERS))
def test_metrics_of_counts(seed, kind, hold):
    y, predicted = np.random.default_rng(seed).poisson(3, (2, 80))
    for name, oracle in [
        ("mae", metrics.mean_absolute_error),
        ("mse", metrics.mean_squared_error),
    ]:
        check(name, hold(y.astype(kind)), hold(predicted.astype(kind)), oracle(y, predicted), seed)


@pytest.mark.parametrize("name", NAMED)
def test_a_gap_mirrors_when_the_models_change_places(name):
    y, _, chances = classified(0, CODINGS[0], 2)
    a, b = chances[:, 1], np.roll(chances[:, 1], 1)
    a, b = (a > 0.5, b > 0.4) if NAMED[name].takes == "labels" else (a, b)
    for groups in [None, np.arange(len(y)) % 7]:
        forth = cu.bootstrap_interval(y, a, name, minus=b, groups=groups, rng=0)
        back = cu.bootstrap_interval(y, b, name, minus=a, groups=groups, rng=0)
        assert forth.estimate == approx(NAMED[name](y, a) - NAMED[name](y, b))
        assert (forth.low, forth.high) == approx((-back.high, -back.low))


def test_every_scorer_of_scikit_learn_points_the_way_it_says_or_is_unknown():
    for name in metrics.get_scorer_names():
        scorer = metrics.get_scorer(name)
        assert as_metric(scorer).higher_is_better, name
        assert as_metric(scorer._score_func).higher_is_better in (scorer._sign > 0, None), name


@pytest.mark.parametrize(
    "metric", ["mse", metrics.mean_squared_error, lambda y, p: np.mean((y - p) ** 2)]
)
def test_whole_ratings_are_not_taken_for_classes(metric):
    rng = np.random.default_rng(0)
    stars = rng.integers(1, 6, 150)
    predicted = stars + rng.normal(0, 0.3, 150)
    whole, shifted = (
        cu.bootstrap_interval(stars + c, predicted + c, metric, rng=0) for c in (0, 0.5)
    )
    assert (whole.low, whole.high) == approx((shifted.low, shifted.high))
    assert 0.06 < whole.low < 0.09 < whole.high < 0.12


def test_three_classes_need_a_positive_or_a_metric_of_them_all():
    y, predicted = [0, 1, 2] * 30, [0, 1, 0] * 30
    for call in [partial(cu.bootstrap_interval, metric="f1"), cu.f1, cu.confusion_counts]:
        with pytest.raises(ValueError, match="3 classes.*positive=.*macro_f1"):
            call(y, predicted)
    assert cu.bootstrap_interval(y, predicted, "macro_f1").estimate == approx(5 / 9)
    assert cu.bootstrap_interval(y, predicted, "f1", positive=0).estimate == approx(2 / 3)


def test_the_positive_class_is_honoured_or_refused():
    y, predicted, _ = classified(1, CODINGS[0], 2)
    for function in [metrics.recall_score, metrics.jaccard_score]:
        expected = function(y, predicted, pos_label=0)
        assert expected != function(y, predicted)
        for metric, positive in [
            (function, 0),
            (partial(function, pos_label=0), None),
            (metrics.make_scorer(function, pos_label=0), None),
        ]:
            found = cu.bootstrap_interval(y, predicted, metric, positive=positive, resamples=100)
            assert found.estimate == approx(expected)
    with pytest.raises(ValueError, match="positive=0 can't be passed on"):
        cu.bootstrap_interval(y, predicted, lambda y, p: np.mean(p[y == 1]), positive=0)


@pytest.mark.parametrize(
    ("y", "predicted", "quoted"),
    [
        (["refund", "other"] * 20, ["Refund", "other"] * 20, "'Refund'.*'refund'"),
        (["refund", "other"] * 20, ["refund ", "other"] + ["refund", "other"] * 19, "'refund '"),
        ([0, 1] * 20, [-1, 1] * 20, r"\[0, 1\].*\[-1, 1\]"),
        ([-1] + [1] * 99, [0] + [1] * 99, r"\[-1, 1\].*\[0, 1\]"),
        ([0, 1, 2] * 20, [1, 2, 3] * 20, "has 3.*lacks 0"),
        ([0] * 90 + [1] * 10, [1] * 90 + [2] * 10, "has 2.*lacks 0"),
        (["yes", "no"], ["true", "false"], "'no', 'yes'.*'false', 'true'"),
    ],
)
def test_classes_coded_in_another_way_are_refused(y, predicted, quoted):
    for call in [
        lambda: cu.sample_error(y, predicted),
        lambda: cu.macro_f1(y, predicted),
        lambda: cu.compare_paired(y, y, predicted),
        lambda: cu.bootstrap_interval(y, y, metrics.matthews_corrcoef, minus=predicted),
        lambda: cu.permutation_pvalue(y, y, predicted, "error"),
    ]:
        with pytest.raises(ValueError, match=quoted):
            call()


@pytest.mark.parametrize(
    ("y", "predicted"),
    [
        (["cat", "dog"] * 20, ["unsure", "dog"] + ["cat", "dog"] * 19),
        (["cat", "dog"] * 20, ["unsure", "unsure", "cat", "dog"] * 10),
        ([0, 1] * 50 + [2], [0, 1] * 50 + [3]),
        ([0] * 30, [1] * 30),
        (["a", "A"], ["A", "A"]),
        ([2**60, 2**60 + 1], [2**60, 2**60]),
        (list(range(100)), [*range(50), *range(200, 250)]),
    ],
)
def test_a_stray_label_is_an_ordinary_mistake(y, predicted):
    assert cu.sample_error(y, predicted) == approx(metrics.zero_one_loss(y, predicted))


DAYS = pd.Series(pd.date_range("2024-03-01", periods=6).repeat(10))


@pytest.mark.parametrize(
    "groups",
    [
        DAYS,
        DAYS.to_numpy(),
        DAYS.dt.date,
        DAYS.tolist(),
        DAYS.dt.tz_localize("UTC"),
        DAYS.dt.to_period("D"),
        DAYS.dt.day / 2,
    ],
)
def test_dates_are_groups(groups):
    y, a, b = np.random.default_rng(0).integers(2, size=(3, 60))
    for call in [
        partial(cu.bootstrap_interval, y, a, "f1"),
        partial(cu.permutation_pvalue, y, a, b, "error", rng=0),
        partial(cu.clustered_standard_error, y),
    ]:
        assert call(groups=groups) == call(groups=np.arange(60) // 10)


@pytest.mark.parametrize(
    ("call", "quoted"),
    [
        (lambda: cu.clustered_standard_error(np.ones(60), DAYS.where(DAYS.index != 7)), "row 7"),
        (lambda: cu.clustered_standard_error([1, 2, 3], [1, "1", 2]), "mixes text"),
        (lambda: cu.mean_absolute_error(DAYS, DAYS), "dates"),
        (lambda: cu.log_loss([0, 1], [0.2, 80]), "probabilities, got 80"),
        (lambda: cu.log_loss([0, 1], [[0.2, 0.2], [0.5, 0.5]]), "add up to 1, got 0.4"),
        (lambda: cu.brier_score([0, 1], np.full((2, 4), 0.25)), "4 columns"),
        (lambda: cu.auc([1, 2], [0.1, 0.9]), r"\[1, 2\].*positive="),
        (lambda: cu.auc(["a", "b"], [0.1, 0.9], positive="c"), "'c'"),
        (lambda: cu.bootstrap_interval([1, 1], [0.1, 0.9], "auc"), "one class"),
        (lambda: cu.bootstrap_interval([0, 1], [0.1, 0.9], metrics.accuracy_score), "0.1"),
        (lambda: cu.bootstrap_interval([0, 1], [0, 1], lambda model, X, y: 0), "takes a model"),
        (lambda: cu.Metric(max, takes="classes"), "'classes'"),
        (lambda: cu.Metric(max, higher_is_better="no"), "'no'"),
    ],
)
def test_bad_input_is_quoted(call, quoted):
    with pytest.raises(ValueError, match=quoted):
        call()


def test_ten_million_rows_are_swapped_as_counts():
    y, a, b = np.random.default_rng(0).integers(2, size=(3, 10_000_000), dtype=np.int8)
    tracemalloc.start()
    pvalue = cu.permutation_pvalue(y, a, b, "f1", rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.001 < pvalue <= 1 and peak < 300e6


@pytest.mark.parametrize(
    "name", [name for name in cu.__all__ if name.islower() and name != "plots"]
)
def test_a_signature_is_short_enough_to_read(name):
    assert len(str(inspect.signature(getattr(cu, name)))) < 450
