"""Whether the library's defaults keep their promise: coverage, width, false alarms and power.

uv run python benchmarks/promises.py [intervals] [tests] [learners]
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier

import course_utils as cu
from course_utils.named_metrics import as_metric
from course_utils.scores import beaten

TRIALS = 2000
LEARNER_TRIALS, TREE_TRIALS = 1000, 400

flights, arrival = cu.load_flights(), cu.load_delays().y
departure, late, very_late = flights.X[:, 0], flights.y == 1, arrival >= 60
day = cu.flights_table().groupby(["month", "day"]).ngroup().to_numpy()
flights_of = [np.flatnonzero(day == number) for number in range(day.max() + 1)]
chance_late = special.expit(0.1 * departure - 2.2).clip(max=0.99)

# Returns the rows of one test set, and their clusters or None.
Draw = Callable[[np.random.Generator], tuple[Any, Any]]


def rows(n: int) -> Draw:
    return lambda rng: (rng.integers(len(late), size=n), None)


def days(k: int, unequal: bool = False) -> Draw:
    """Whole days, or from each day a number of flights that is log-normal, with a median of 30."""

    def draw(rng: np.random.Generator) -> tuple[Any, Any]:
        chosen = [flights_of[number] for number in rng.integers(len(flights_of), size=k)]
        if unequal:
            sizes = [len(one) * rng.lognormal(np.log(30 / 164), 1) for one in chosen]
            chosen = [
                rng.choice(one, int(size) + 1) for one, size in zip(chosen, sizes, strict=True)
            ]
        return np.concatenate(chosen), np.repeat(np.arange(k), [len(one) for one in chosen])

    return draw


def alike_clusters(k: int) -> Draw:
    """Log-normal clusters whose share of the rule's mistakes is beta, with a correlation of 0.1."""
    wrong = late != (departure >= 20)
    pools, share = [np.flatnonzero(~wrong), np.flatnonzero(wrong)], wrong.mean()

    def draw(rng: np.random.Generator) -> tuple[Any, Any]:
        group = np.repeat(np.arange(k), np.ceil(rng.lognormal(np.log(30), 1, k)).astype(int))
        is_wrong = rng.random(len(group)) < rng.beta(9 * share, 9 * (1 - share), k)[group]
        right, mistaken = (rng.choice(pool, len(group)) for pool in pools)
        return np.where(is_wrong, mistaken, right), group

    return draw


@dataclass
class Case:
    label: str
    metric: Any
    columns: tuple[Any, ...]
    draws: dict[str, Draw]
    trials: int = TRIALS


def own_mse(y_true: Any, y_pred: Any) -> float:
    return np.mean((y_true - y_pred) ** 2)


def own_auc(y_true: Any, y_pred: Any) -> float:
    return beaten(y_pred[y_true], y_pred[~y_true]).mean() / np.sum(~y_true)


def own_precision(y_true: Any, y_pred: Any) -> float:
    return np.sum(y_true & y_pred) / np.sum(y_pred)


@cache
def simulated() -> dict[str, Any]:
    """Columns as long as the flights: ratings, and two models that both have a precision of 0.5."""
    rng, n = np.random.default_rng(0), len(late)
    stars, kind = rng.integers(1, 6, n), np.arange(n) % 200
    # In every 200 rows, 60 are positive. One model flags 6 rows, and the other 80.
    rare, eager = np.isin(kind, [0, 1, 2, 100, 101, 199]), (20 <= kind) & (kind < 100)
    return {"ratings": (stars, stars + rng.normal(0, 0.3, n)), "unlike": (kind < 60, rare, eager)}


def interval_cases() -> list[Case]:
    def sizes(*counts: int) -> dict[str, Draw]:
        return {f"{n:,} rows": rows(n) for n in counts}

    five, unequal = {"5 days": days(5)}, {"10 unequal days": days(10, True)}
    clusters = five | {"15 days": days(15), "5 unequal days": days(5, True)} | unequal
    alike = {f"{k} unequal, simulated": alike_clusters(k) for k in (5, 10, 30)}
    rule, rare = (late, departure >= 20), (very_late, departure >= 60)
    rival, twin = (*rule, departure >= 30), (*rule, departure >= 21)
    bands = np.digitize(arrival, [0, 15, 60]), np.digitize(departure, [5, 20, 60])
    return [
        Case("Error", "error", rule, sizes(30, 100) | clusters | alike),
        Case("Error, an hour late", "error", rare, sizes(100) | five),
        Case("Recall, an hour late", "recall", rare, sizes(100)),
        Case("F1", "f1", rule, sizes(100) | clusters),
        Case("F1, an hour late", "f1", rare, sizes(50, 1000)),
        Case("Macro F1, 4 classes", "macro_f1", bands, sizes(100, 1000) | five),
        Case("Balanced accuracy, 4 classes", "balanced_accuracy", bands, sizes(100, 1000)),
        Case("AUC", "auc", (late, departure), sizes(100, 1000) | five | unequal),
        Case("AUC, an hour late", "auc", (very_late, departure), sizes(100, 1000)),
        Case("The same, as a function", own_auc, (very_late, departure), sizes(100), 400),
        Case("Log loss", "log_loss", (late, chance_late), sizes(150, 3000) | five),
        Case("Brier score", "brier", (late, chance_late), sizes(150) | five),
        Case("MSE of ratings", "mse", simulated()["ratings"], sizes(150)),
        Case("The same, as a function", own_mse, simulated()["ratings"], sizes(150), 1000),
        Case("MAE of delays", "mae", (arrival, departure), sizes(100) | clusters),
        Case("MSE of delays", "mse", (arrival, departure), sizes(100, 3000) | five),
        Case("Gap in error", "error", rival, sizes(100) | five | unequal),
        Case("Gap in F1", "f1", rival, sizes(100, 1000) | five),
        Case("Gap in F1, near twins", "f1", twin, sizes(300)),
        Case(
            "Gap in macro F1", "macro_f1", (*bands, np.digitize(departure, [0, 15, 45])), sizes(300)
        ),
        Case(
            "Gap in AUC",
            "auc",
            (late, departure, departure + flights.X[:, 1]),
            sizes(100, 1000) | five,
        ),
        Case(
            "Gap in AUC, an hour late",
            "auc",
            (very_late, departure, flights.X[:, 1]),
            sizes(100, 300),
        ),
        Case("Gap in MAE", "mae", (arrival, departure, 0.8 * departure - 5), sizes(100) | five),
    ]


def intervals() -> None:
    print("| Metric | Test set | Coverage | Width | Width needed | Caveat | Missed with none |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for case in interval_cases():
        y, *models = case.columns
        values = [as_metric(case.metric)(y, predicted) for predicted in models]
        truth = values[0] - sum(values[1:])
        for name, draw in case.draws.items():
            rng, found = np.random.default_rng(0), []
            while len(found) < case.trials:
                picked, groups = draw(rng)
                if np.ptp(y[picked].astype(float)) == 0:
                    continue  # Recall and the AUC need both classes.
                first, second = [*(predicted[picked] for predicted in models), None][:2]
                one = cu.bootstrap_interval(
                    y[picked], first, case.metric, minus=second, groups=groups, rng=rng
                )
                found.append((one.estimate, one.low, one.high, bool(one.caveat)))
            estimate, low, high, warned = np.transpose(found)
            missed = (truth < low) | (high < truth)
            needed = np.ptp(np.quantile(estimate, [0.025, 0.975]))
            print(
                f"| {case.label} | {name} | {1 - missed.mean():.1%} | {np.median(high - low):.3g} "
                f"| {needed:.3g} | {warned.mean():.0%} | {np.mean(missed & (warned == 0)):.1%} |",
                flush=True,
            )


def tests() -> None:
    print("| Test | Equal models | False alarms |\n|---|---|--:|")
    rng, unlike = np.random.default_rng(0), simulated()["unlike"]
    equal_f1, equal_error = (
        (late, departure >= a, departure >= b) for a, b in [(11, 24), (20, 25)]
    )
    noisy = [departure + rng.normal(0, 10, len(late)) for _ in range(2)]
    for metric, label, columns, draw, trials in [
        ("precision", "Flagging 3% and 40% of 500 rows", unlike, rows(500), TRIALS),
        (own_precision, "The same", unlike, rows(500), 1000),
        ("f1", "The 11- and 24-minute rules, 300 rows", equal_f1, rows(300), TRIALS),
        ("f1", "The same, 10 days", equal_f1, days(10), TRIALS),
        (
            "error",
            "The 20- and 25-minute rules, 10 unequal days",
            equal_error,
            days(10, True),
            TRIALS,
        ),
        (
            "auc",
            "Noisy delays in minutes and in hours, 100 rows",
            (late, noisy[0], noisy[1] / 60),
            rows(100),
            1000,
        ),
    ]:
        alarms = []
        for picked, groups in (draw(rng) for _ in range(trials)):
            sample = [column[picked] for column in columns]
            pvalue = cu.permutation_pvalue(*sample, metric, groups=groups, resamples=400, rng=rng)
            alarms.append(pvalue < 0.05)
        name = as_metric(metric).name.replace("own", "a function for")
        print(f"| `permutation_pvalue` of {name} | {label} | {np.mean(alarms):.1%} |", flush=True)
    for n, k in [(3, 3), (6, 4), (5, 8), (15, 6)]:
        found = [cu.friedman(rng.random((n, k))) for _ in range(TRIALS)]
        alarms = np.mean([one.pvalue < 0.05 for one in found])
        apart = np.mean([np.ptp(one.mean_ranks) > one.critical_difference for one in found])
        label = f"{k} learners on {n} data sets"
        print(f"| {found[0].test} | {label} | {alarms:.1%} |")
        print(f"| Nemenyi, any pair | {label} | {apart:.1%} |", flush=True)


class OnBlock(BaseEstimator):
    """Chapter 6's learners: a tree, or else nearest class mean, on one of two blocks of columns."""

    def __init__(self, block: int, depth: int | None = 0) -> None:
        self.block, self.depth = block, depth

    def fit(self, X: Any, y: Any) -> "OnBlock":
        X = X[:, self.block]
        if self.depth == 0:
            self.means_ = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
        else:
            self.tree_ = DecisionTreeClassifier(max_depth=self.depth, random_state=0).fit(X, y)
        return self

    def predict(self, X: Any) -> Any:
        X = X[:, self.block]
        if self.depth != 0:
            return self.tree_.predict(X)
        on_time, late = (np.sum((X - mean) ** 2, axis=1) for mean in self.means_)
        return (late < on_time).astype(int)


def verdicts(X: Any, y: Any, groups: Any, depth: int | None, rng: Any) -> list[bool]:
    pair, errors = (OnBlock(0, depth), OnBlock(1, depth)), []

    def recorded(y_true: Any, y_pred: Any) -> float:
        errors.append(np.mean(y_true != y_pred))
        return errors[-1]

    found = []
    for options in [{}, {"test_share": 1 / 3}, {"method": "5x2cv"}]:
        result = cu.compare_learners(
            *pair, X, y, metric=recorded, groups=groups, rng=rng, **options
        )
        found.append(result.significant)
    table = np.subtract(errors[-20::2], errors[-19::2]).reshape(5, 2)
    return [*found, cu.f_5x2cv_pvalue(table) < 0.05]


def learners() -> None:
    print("| Learners | Default | Corrected t, a third held out | 5x2cv t | 5x2cv F |")
    print("|---|--:|--:|--:|--:|")
    scaled = (flights.X - flights.X.mean(axis=0)) / flights.X.std(axis=0)
    pools, everything, weather = (
        [np.flatnonzero(~late), np.flatnonzero(late)],
        range(10),
        range(5, 10),
    )
    for label, columns, depth, noise, clusters in [
        ("Nearest mean, all columns", everything, 0, 0, 0),
        ("Nearest mean, delay", [0], 0, 0, 0),
        ("Nearest mean, wind", [7], 0, 0, 0),
        ("Nearest mean, weather", weather, 0, 0, 0),
        ("Nearest mean, all columns, in 10 clusters", everything, 0, 0, 10),
        ("Trees of depth 2, all columns", everything, 2, 0, 0),
        ("Full trees, all columns", everything, None, 0, 0),
        ("Full trees, weather", weather, None, 0, 0),
        ("Power: nearest mean, worse by 0.13", everything, 0, 1, 0),
    ]:
        rng, found = np.random.default_rng(0), []
        for _ in range(LEARNER_TRIALS if depth == 0 else TREE_TRIALS):
            y, groups = rng.choice(flights.y, 300), None
            on_time, delayed = (rng.choice(pool, (300, 2)) for pool in pools)
            X = scaled[np.where(y[:, None] == 1, delayed, on_time)][..., columns]
            X[:, 0] += rng.normal(0, noise, X[:, 0].shape)
            if clusters:
                groups = np.arange(300) % clusters
                X += rng.normal(0, 0.5, (clusters, *X.shape[1:]))[groups]
            found.append(verdicts(X, y, groups, depth, rng))
        print(f"| {label} |", *(f"{share:.1%} |" for share in np.mean(found, axis=0)), flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (intervals, tests, learners)}
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()
