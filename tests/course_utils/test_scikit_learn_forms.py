"""Tables, matrices and scorers in the forms that scikit-learn's users have them."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.svm import SVC

from course_utils import bootstrap_interval, compare_models, kfold_errors, log_loss

X, Y = load_iris(return_X_y=True)
CHANCES = LogisticRegression().fit(X[:, :2], Y).predict_proba(X[:, :2])
NAMES = np.array(["cat", "dog", "emu"])


@pytest.mark.parametrize(
    ("truth", "headings"),
    [(Y, ["0", "1", "2"]), (NAMES[Y], NAMES), (NAMES[Y], ["Cat", "Dog", "Emu"])],
)
def test_columns_are_matched_to_their_classes(truth, headings):
    table = pd.DataFrame(CHANCES, columns=headings).iloc[:, [2, 0, 1]]
    assert log_loss(truth, table) == pytest.approx(metrics.log_loss(Y, CHANCES))
    auc = pytest.approx(metrics.roc_auc_score(Y, CHANCES, multi_class="ovr"))
    options = {"resamples": 100, "method": "percentile", "rng": 0}
    assert bootstrap_interval(truth, table, "roc_auc_ovr", **options).estimate == auc


def test_columns_that_name_no_class_are_refused():
    table = pd.DataFrame(CHANCES, columns=["p_emu", "p_cat", "p_dog"])
    for metric in ("log_loss", "roc_auc_ovr"):
        with pytest.raises(ValueError, match="not named after the classes"):
            compare_models(NAMES[Y], {"a": table, "b": CHANCES}, metric=metric)


@pytest.mark.parametrize(
    ("learner", "data"), [(SVC(), sparse.coo_matrix(X)), (SVC(kernel="precomputed"), X @ X.T)]
)
def test_any_matrix_is_split_as_scikit_learn_splits_it(learner, data):
    cv = KFold(3, shuffle=True, random_state=0)
    assert kfold_errors(learner, data, Y, cv=cv) == pytest.approx(
        1 - cross_val_score(learner, data, Y, cv=cv)
    )


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        (partial(metrics.accuracy_score, sample_weight=Y + 1), "sample_weight"),
        (partial(metrics.f1_score, average=None), "one number"),
        (metrics.make_scorer(metrics.roc_auc_score), "hard labels"),
    ],
)
def test_metrics_that_would_mislead_are_refused(metric, message):
    with pytest.raises(ValueError, match=message):
        kfold_errors(SVC(), X, Y == 1, metric=metric, k=3, rng=0)
