import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import course_utils as cu


@pytest.fixture(scope="module")
def data():
    return cu.load_flights().sample(300, rng=1)


@pytest.mark.parametrize("method", ["corrected-t", "5x2cv"])
def test_identical_random_learners_tie_and_stay_unfitted(data, method):
    tree = DecisionTreeClassifier(max_features=1)
    result = cu.compare_learners(make_pipeline(tree), tree, *data, rng=0, method=method)
    assert (result.estimate, result.pvalue) == (0, 1)
    assert not hasattr(tree, "tree_") and tree.random_state is None


def test_the_better_learner_is_found_whatever_the_containers(data):
    X, y = data
    learners = DecisionTreeClassifier(max_depth=1), DummyClassifier()
    result = cu.compare_learners(*learners, X, y, rng=3)
    assert result.significant and result.high < 0 and result.method == "corrected t"
    index = np.arange(300)[::-1]
    assert result == cu.compare_learners(
        *learners, pd.DataFrame(X, index), pd.Series(y, index), rng=3
    )
    assert result == cu.compare_learners(*learners, X.tolist(), y[:, None], rng=3)
    assert result != cu.compare_learners(*learners, X, y, rng=4)


def test_the_correction_uses_the_sizes_of_the_splits(data):
    seen = []

    def recording(y_true, y_pred):
        seen.append((len(y_true), cu.sample_error(y_true, y_pred)))
        return seen[-1][1]

    result = cu.compare_learners(
        DecisionTreeClassifier(), DummyClassifier(), *data, rng=0, metric=recording
    )
    sizes, errors = np.array(seen).T
    assert sizes.tolist() == [150] * 60
    expected = cu.compare_resampled(errors[::2] - errors[1::2], 150, 150)
    assert (result.low, result.high, result.pvalue) == (
        expected.low,
        expected.high,
        expected.pvalue,
    )


def test_folds_are_shuffled_and_never_test_on_training_rows():
    X, y = np.random.default_rng(0).normal(size=(400, 3)), np.repeat([0, 1], 200)
    assert 0.4 < cu.kfold_errors(KNeighborsClassifier(1), X, y, rng=0).mean() < 0.6
    assert cu.kfold_errors(DummyClassifier(), X, y, k=2, rng=0).max() < 0.7
    assert set(cu.kfold_errors(DummyClassifier(), X, y, stratify=True, rng=0)) == {0.5}


def test_leave_one_out_regression():
    errors = cu.kfold_errors(
        DummyRegressor(), [[0]] * 3, [0, 3, 6], k=3, metric=cu.mean_absolute_error
    )
    assert sorted(errors) == [0, 4.5, 4.5]


def test_sample_errors_centre_on_the_true_error():
    flights, rng = cu.load_flights(), np.random.default_rng(0)
    tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(*flights.sample(1000, rng))
    X, y = flights.sample(200_000, rng)
    interval = cu.error_interval(np.sum(tree.predict(X) != y), len(y), confidence=0.9999)
    assert interval.low < flights.true_error(tree) == flights.mistakes(tree).mean() < interval.high


def test_the_population_cannot_be_changed_by_accident():
    with pytest.raises(ValueError, match="read-only"):
        cu.load_flights().y[0] = 1
    table = cu.flights_table()
    table["arr_delay"] = 0
    assert np.array_equal(cu.flights_table()["arr_delay"], cu.load_delays().y)
    assert "dep_delay" not in cu.load_flights(known_at="gate").features


CANCER = load_breast_cancer(return_X_y=True)
LINE = make_pipeline(StandardScaler(), LogisticRegression())


@pytest.mark.parametrize(
    "metric",
    [
        cu.accuracy,
        "f1",
        "log_loss",
        "neg_log_loss",
        metrics.roc_auc_score,
        metrics.r2_score,
        metrics.make_scorer(metrics.zero_one_loss),
        metrics.make_scorer(lambda y, p: np.mean(y != p), greater_is_better=False),
        cu.Metric(lambda y, p: np.mean(y == p), higher_is_better=True),
    ],
)
def test_a_dummy_never_wins(metric):
    result = cu.compare_learners(LINE, DummyClassifier(), *CANCER, metric=metric, splits=5, rng=0)
    assert result.winner == "A" and "evidence that A has" in str(result)


def test_an_unknown_direction_names_no_winner():
    result = cu.compare_learners(
        LINE, DummyClassifier(), *CANCER, metric=lambda y, p: np.mean(y == p), splits=5, rng=0
    )
    assert result.significant and result.winner is None and "evidence that" not in str(result)


def test_log_loss_is_of_probabilities():
    assert cu.kfold_errors(LINE, *CANCER, metric=metrics.log_loss, rng=0).mean() == approx(
        0.077, abs=0.01
    )
    model, everyone = clone(LINE).fit(*CANCER), cu.Population(*CANCER, ())
    expected = metrics.log_loss(CANCER[1], model.predict_proba(CANCER[0]))
    assert everyone.true_error(model, metrics.log_loss) == approx(expected)


TWO = "accuracy balanced_accuracy f1_macro roc_auc neg_log_loss"
SCORERS = {
    (0, 1): f"{TWO} f1 precision recall average_precision neg_brier_score matthews_corrcoef",
    (1, 2): f"{TWO} f1",
    ("no", "yes"): TWO,
    ("c", "a", "b"): "accuracy f1_macro f1_weighted neg_log_loss roc_auc_ovr top_k_accuracy",
}


@pytest.mark.parametrize("classes", SCORERS)
@settings(max_examples=4)
@given(st.integers(0, 2**32 - 1), st.sampled_from([KFold(3), GroupKFold(3), TimeSeriesSplit(2)]))
def test_scorers_and_splitters_give_what_cross_val_score_does(classes, seed, cv):
    rng = np.random.default_rng(seed)
    codes, index = rng.integers(len(classes), size=150), rng.permutation(150)
    X = pd.DataFrame(codes[:, None] + rng.normal(size=(150, 2)), index)
    y = pd.Series(np.array(classes)[codes], index)
    groups = (
        np.datetime64("2024-01-01") + np.arange(150) // 5 if isinstance(cv, GroupKFold) else None
    )
    learner, names = LinearDiscriminantAnalysis(), SCORERS[classes].split()
    theirs = cross_validate(learner, X, y, cv=cv, groups=groups, scoring=names, error_score="raise")
    for name in names:
        metric = metrics.get_scorer(name) if seed % 2 else name
        ours = cu.kfold_errors(learner, X, y, metric=metric, cv=cv, groups=groups)
        assert ours == approx(theirs[f"test_{name}"]), name


def test_scores_are_those_of_the_class_that_the_metric_detects():
    X, y = CANCER
    as_1_and_0, as_1_and_2 = (
        cu.kfold_errors(LINE, X, labels, metric=metrics.average_precision_score, cv=KFold(2))
        for labels in (y, 2 - y)
    )
    assert as_1_and_0 == approx(as_1_and_2) and min(as_1_and_2) > 0.95


def test_the_unit_of_the_target_does_not_matter():
    X, y = load_diabetes(return_X_y=True)
    pair, options = (LinearRegression(), DummyRegressor()), {"metric": "mse", "splits": 5, "rng": 0}
    large, tiny = (cu.compare_learners(*pair, X, y * unit, **options) for unit in (1, 1e-9))
    assert tiny.winner == "A" and tiny.pvalue == approx(large.pvalue)
    assert f"{tiny.estimate:.16f}"[:-1] in str(tiny)


def test_a_regressor_needs_a_metric_for_amounts():
    X, y = load_diabetes(return_X_y=True)
    for metric in ["error", metrics.accuracy_score]:
        with pytest.raises(ValueError, match="predicts amounts.*'mae'"):
            cu.kfold_errors(DecisionTreeRegressor(), X, y, metric=metric)
    for ours, theirs, sign in [("mae", "neg_mean_absolute_error", -1), ("r2", "r2", 1)]:
        expected = cross_validate(LinearRegression(), X, y, scoring=theirs)["test_score"]
        assert cu.kfold_errors(LinearRegression(), X, y, metric=ours, cv=KFold()) == approx(
            sign * expected
        )


def test_a_regressors_predictions_serve_as_scores():
    assert cu.kfold_errors(LinearRegression(), *CANCER, metric="auc", k=2, rng=0).min() > 0.95


def test_a_rare_class_is_in_every_fold_or_the_call_is_refused():
    X, y = np.random.default_rng(0).normal(size=(300, 2)), np.arange(300) < 15
    for seed in range(10):
        assert np.isfinite(
            cu.kfold_errors(DummyClassifier(), X, y, metric=cu.recall, rng=seed)
        ).all()
    with pytest.raises(ValueError, match="no row is positive. Hold out more rows"):
        cu.kfold_errors(DummyClassifier(), X, y, k=20, metric="recall", rng=0)


def test_a_fold_may_lack_a_class():
    y = np.repeat([0, 1, 2, 3], 10)
    options = {"cv": GroupKFold(2), "groups": y}
    assert cu.kfold_errors(DummyClassifier(), y[:, None], y, **options).tolist() == [1, 1]
    assert cu.kfold_errors(DummyClassifier(), y[:, None], y, metric="brier", **options) == approx(
        [1.5] * 2
    )


def test_groups_stop_a_learner_from_winning_by_memory():
    rng, groups = np.random.default_rng(0), np.arange(400) // 5
    X, y = rng.normal(size=(80, 3))[groups], rng.integers(2, size=80)[groups]
    nearest, dummy = KNeighborsClassifier(1), DummyClassifier()
    search = GridSearchCV(nearest, {"n_neighbors": [1]}, cv=GroupKFold(2))
    assert cu.kfold_errors(nearest, X, y, rng=0).mean() < 0.05
    for learner in (nearest, search):
        assert cu.kfold_errors(learner, X, y, k=4, groups=groups, rng=0).mean() > 0.3
    assert cu.compare_learners(nearest, dummy, X, y, splits=8, rng=0).winner == "A"
    for options in [{"splits": 8}, {"method": "5x2cv"}, {"cv": GroupKFold(4)}]:
        result = cu.compare_learners(nearest, dummy, X, y, groups=groups, rng=0, **options)
        assert result.winner is None and bool(result.caveat) == ("splits" not in options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": np.arange(300) % 7, "cv": KFold(3)}, "same group.*GroupKFold"),
        ({"cv": [(np.arange(200), np.arange(100, 300))]}, "same row"),
        ({"cv": 5}, "splitter.*got 5"),
        ({"cv": KFold(3), "k": 5}, "leave out k"),
        ({"groups": np.arange(300) % 7}, "10 groups, but there are 7"),
        ({"metric": "brier"}, "no predict_proba"),
        ({"metric": "auc", "positive": "late"}, "'late'"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(ValueError, match=message):
        cu.kfold_errors(RidgeClassifier(), *data, **options)


def test_the_capstones_template_takes_shuffled_tables():
    cells = {
        cell.id: cell.source
        for cell in nbformat.read(ROOT / "solutions/11-capstone.ipynb", 4).cells
    }
    table = load_breast_cancer(as_frame=True).frame.sample(frac=1, random_state=0)
    X, y, day = table.drop(columns="target"), table["target"], np.arange(len(table))
    found = []
    for own in [(X, y, pd.Series(day, table.index)), (X.to_numpy(), y.to_numpy(), day)]:
        names = {"np": np, "course_utils": cu, "own": own}
        exec(cells["11-064"].replace("X[:, known], y, day", "own") + "\n" + cells["11-066"], names)
        found.append(names["result"].differences)
    assert found[0] == found[1] and 0.2 < found[0]["Baseline"].low < found[0]["Baseline"].high < 0.5
