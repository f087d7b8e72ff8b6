"""`compare_models` against scikit-learn and SciPy, and on trial against the truth."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk

from course_utils import compare_models, compare_paired, holm, required_test_size
from course_utils.best_set import best_set
from course_utils.entrants import entrants
from course_utils.pairs import compare_pairs

ORACLES = {
    "error": ("classes", sk.zero_one_loss),
    "accuracy": ("classes", sk.accuracy_score),
    "macro_f1": ("classes", partial(sk.f1_score, average="macro")),
    "balanced_accuracy": ("classes", partial(sk.recall_score, average="macro", labels=list("abc"))),
    "f1": ("flags", sk.f1_score),
    "precision": ("flags", sk.precision_score),
    "recall": ("flags", sk.recall_score),
    "false_positive_rate": ("flags", lambda y, p: 1 - sk.recall_score(y, p, pos_label=0)),
    "auc": ("chances", sk.roc_auc_score),
    "log_loss": ("chances", sk.log_loss),
    "brier": ("chances", sk.brier_score_loss),
    "mae": ("amounts", sk.mean_absolute_error),
    "mse": ("amounts", sk.mean_squared_error),
}


def sample(kind, n, rng):
    if kind == "classes":
        y = rng.choice(list("abc"), n)
        models = [np.where(rng.random(n) < p, rng.choice(list("abc"), n), y) for p in (0.3, 0.7)]
        models[1][0] = "z"
    elif kind == "amounts":
        y = rng.normal(size=n)
        models = [y + rng.normal(size=n) * noise for noise in (0.5, 1)]
    else:
        y = rng.integers(2, size=n)
        models = [(0.4 + 0.2 * y + rng.normal(size=n) * noise).round(1) for noise in (0.1, 0.3)]
        models = [m.clip(0.1, 0.9) if kind == "chances" else 1 * (m >= 0.5) for m in models]
    return y, dict(zip("AB", models, strict=True))


def pairs_of(y, models, metric=None, groups=None, higher=None):
    return compare_pairs(entrants(y, models, metric, groups, None, higher))


@pytest.mark.parametrize("metric", ORACLES)
def test_scores_and_the_leader_are_scikit_learns(metric):
    kind, oracle = ORACLES[metric]
    y, models = sample(kind, 400, np.random.default_rng(0))
    result = compare_models(y, models, metric=metric, rng=0)
    a, b = (oracle(y, column) for column in models.values())
    assert [score.estimate for score in result.scores.values()] == pytest.approx([a, b])
    assert result.could_be_best == ["A"] and result.shown_worse == {"B": "A"}
    difference = result.differences["B"]
    assert difference.estimate == pytest.approx(b - a)
    assert difference.low < b - a < difference.high and difference.low * difference.high > 0


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("metric", ORACLES)
def test_standard_errors_are_those_of_a_plain_jackknife(metric, clustered):
    if not clustered and metric in ("error", "accuracy", "recall", "false_positive_rate"):
        clustered = "one row each"
    rng, (kind, oracle) = np.random.default_rng(1), ORACLES[metric]
    y, models = sample(kind, 24, rng)
    unit = rng.integers(6, size=24) if clustered is True else np.arange(24)
    kept = [unit != one for one in np.unique(unit)]
    gaps = [oracle(y[k], models["A"][k]) - oracle(y[k], models["B"][k]) for k in kept]
    found = pairs_of(y, models, metric, unit if clustered else None)
    assert found.errors[0, 1] == pytest.approx(np.std(gaps) * np.sqrt(len(gaps) - 1))


def test_two_models_get_the_usual_paired_tests():
    rng = np.random.default_rng(2)
    y, models = sample("classes", 60, rng)
    ours, paired = compare_models(y, models), compare_paired(y, models["B"], models["A"])
    assert ours.pvalues["B"] == pytest.approx(paired.pvalue)
    assert (ours.differences["B"].low, ours.differences["B"].high) == (paired.low, paired.high)
    scores = {"A": rng.normal(0.5, size=30), "B": rng.normal(size=30)}
    ours = compare_models(None, scores, higher_is_better=True)
    paired = stats.ttest_rel(scores["B"], scores["A"])
    assert ours.pvalues["B"] == pytest.approx(paired.pvalue)
    assert ours.differences["B"].low == pytest.approx(paired.confidence_interval().low)


def test_unequal_clusters_get_bell_and_mccaffreys_degrees_of_freedom():
    """From the definition: the eigenvalues of the CR2 variance, as a quadratic form."""
    group = np.repeat(np.arange(5), [2, 3, 5, 10, 40])
    member, n = (group[:, None] == np.arange(5)).astype(float), len(group)
    form = (np.eye(n) - 1 / n) @ member / np.sqrt(1 - member.mean(axis=0))
    values = np.linalg.eigvalsh(form.T @ form)
    y, models = sample("amounts", n, np.random.default_rng(0))
    freedom = pairs_of(y, models, "mae", group).freedom[0, 1]
    assert freedom == pytest.approx(values.sum() ** 2 / (values @ values))


def test_the_set_is_never_larger_than_holms_and_often_smaller():
    rng, smaller = np.random.default_rng(3), 0
    for _ in range(150):
        k = rng.integers(2, 9)
        losses = rng.normal(rng.random(k), rng.lognormal(-1, 1, k), (25, k)).T
        every = list(combinations(range(k), 2))
        tests = stats.ttest_rel(*losses[np.transpose(every)], axis=1)
        rejected = holm(tests.pvalue) < 0.05
        out = {
            pair[int(t < 0)]
            for pair, t, r in zip(every, tests.statistic, rejected, strict=True)
            if r
        }
        kept = set(best_set(pairs_of(None, dict(enumerate(losses)), higher=False), 0.95).kept)
        assert kept and not kept & out
        smaller += len(kept) < k - len(out)
    assert smaller >= 5


@pytest.mark.parametrize("clustered", [False, True])
def test_equal_models_are_rarely_told_apart(clustered):
    rng, split = np.random.default_rng(4), 0
    for _ in range(400):
        group = np.repeat(np.arange(6), np.ceil(rng.lognormal(3, 1, 6)).astype(int))
        rates = rng.beta(4, 16, (5, 6))[:, group] if clustered else 0.2
        wrong = dict(enumerate(rng.random((5, len(group))) < rates))
        pairs = pairs_of(None, wrong, groups=group if clustered else None, higher=False)
        split += len(best_set(pairs, 0.95).kept) < 5
    assert split <= 0.05 * 400


def test_the_rows_asked_for_settle_it_four_times_in_five():
    rng = np.random.default_rng(5)
    wrong = np.zeros((3, 300), bool)
    wrong[0, :30], wrong[1, 12:50], wrong[2, 20:60] = True, True, True
    result = compare_models(None, dict(zip("ABC", wrong, strict=True)), higher_is_better=False)
    assert result.could_be_best == ["A", "B", "C"]
    settled = []
    for _ in range(300):
        rows = rng.integers(300, size=300 + result.more_needed)
        pairs = pairs_of(None, dict(enumerate(wrong[:, rows])), higher=False)
        settled.append(best_set(pairs, 0.95).kept == [0])
    assert 0.75 < np.mean(settled) < 0.88
    two = compare_models(None, {"A": wrong[0], "B": wrong[1]}, higher_is_better=False)
    assert 300 + two.more_needed == pytest.approx(required_test_size(8 / 300, 32 / 300), abs=1)


def test_the_baseline_is_the_best_constant():
    y = np.array([0] * 80 + [1] * 20)
    noisy = {"A": np.roll(y, 9), "B": np.roll(y, 12)}
    result = compare_models(y, noisy)
    assert (result.baseline, result.beats_baseline) == (0.2, False)
    assert "not shown to beat the baseline" in repr(result)
    assert compare_models(y, noisy | {"C": y}).beats_baseline
    for metric, expected in {
        "f1": 1 / 3,
        "brier": 0.16,
        "auc": 0.5,
        "mae": 0.2,
        "mse": 0.16,
    }.items():
        assert compare_models(y, noisy, metric=metric).baseline == pytest.approx(expected)


def test_copies_and_tiny_samples_name_no_winner():
    scores = np.random.default_rng(6).random(50)
    copies = compare_models(None, {"A": scores, "B": scores + 0.1 - 0.1}, higher_is_better=True)
    assert len(copies.could_be_best) == 2 and copies.more_needed is None
    assert "have the same mean score" in repr(copies)
    tiny = compare_models(None, {"A": [3, 4, 5], "B": [2, 3, 4]}, higher_is_better=True)
    assert tiny.could_be_best == ["A", "B"]


def test_the_result_says_when_rare_rows_or_clusters_could_change_it():
    rng = np.random.default_rng(0)
    gain = 0.25 + stats.norm.ppf(np.linspace(0.01, 0.99, 150))

    def caveat(base, **options):
        result = compare_models(
            None, {"A": base + gain, "B": base}, higher_is_better=True, **options
        )
        assert result.could_be_best == ["A"] and result.caveat in repr(result)
        return result.caveat

    assert caveat(rng.normal(size=150)) == ""
    assert "B is in some doubt: the values have a long tail" in caveat(rng.lognormal(0, 2, 150))
    assert "B is in some doubt: with 30 clusters" in caveat(
        rng.normal(size=150), groups=rng.permutation(150) % 30
    )


def test_a_data_frame_with_strings_dates_and_a_shuffled_index():
    y, models = sample("classes", 200, np.random.default_rng(7))
    days = pd.date_range("2013-01-01", periods=10).repeat(20)
    table = pd.DataFrame(models | {"y": y, "day": days}).sample(frac=1, random_state=0)
    result = compare_models(table.y, table[["A", "B"]], metric="f1", positive="b", groups=table.day)
    assert result.scores["B"].estimate == pytest.approx(sk.f1_score(y == "b", models["B"] == "b"))
    assert (result.units, result.unit) == (10, "clusters")


def test_probabilities_of_several_classes_follow_their_headings():
    rng = np.random.default_rng(8)
    y, tables = rng.choice(list("abc"), 50), rng.dirichlet([2, 2, 2], (2, 50))
    models = {"A": tables[0], "B": pd.DataFrame(tables[1][:, ::-1], columns=list("cba"))}
    result = compare_models(y, models, metric="log_loss")
    assert result.scores["B"].estimate == pytest.approx(sk.log_loss(y, tables[1]))


def test_a_function_of_ones_own_needs_its_direction():
    y, models = sample("amounts", 200, np.random.default_rng(9))

    def closeness(y_true, y_pred):
        return -np.mean(np.abs(y_true - y_pred))

    with pytest.raises(ValueError, match="higher_is_better"):
        compare_models(y, models, metric=closeness)
    own = compare_models(y, models, metric=closeness, higher_is_better=True, rng=0)
    named = compare_models(y, models, metric="mae", rng=0)
    assert own.could_be_best == ["A"]
    assert -own.differences["B"].high == pytest.approx(named.differences["B"].low, abs=0.015)


@pytest.mark.parametrize(
    ("y", "models", "options", "words"),
    [
        ([0, 1], {"A": [0, 1]}, {}, "2 or more models"),
        ([0, 1], [[0, 1], [1, 1]], {}, "map names to columns"),
        ([0, 1], {"A": [0, 1], "B": [0, 1, 1]}, {}, "'B' has 3"),
        ([0, 1], {"A": [0, 1], "B": [0.2, 0.9]}, {}, "'B' must hold class labels"),
        ([0, 1], {"A": [0, 1], "B": [0, np.nan]}, {}, "'B' must hold finite"),
        ([0, 1], {"A": [0, 1], "B": ["0", "1"]}, {}, "text never equals a number"),
        (["x", "y"], {"A": ["x", "y"], "B": ["X", "y"]}, {}, "'B' has 'X'"),
        ([0, 1], {"A": [0, 1], "B": [0.2, 1.9]}, {"metric": "brier"}, "'B'.*probabilities"),
        ([0, 1], {"A": [0, 1], "B": [0, 0]}, {"metric": "precision"}, "'B' is 0/0"),
        ([0, 1], {"A": [0, 1], "B": [0, 0]}, {"higher_is_better": True}, "not so of error"),
        (None, {"A": [0, 1], "B": [0, 0]}, {}, "higher_is_better"),
    ],
)
def test_what_would_give_a_wrong_number_is_refused(y, models, options, words):
    with pytest.raises(ValueError, match=words):
        compare_models(y, models, **options)
