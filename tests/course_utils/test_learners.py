import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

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
