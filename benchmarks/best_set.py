"""How often the set of `compare_models` holds the truly best models, and its size beside Holm's.

uv run python benchmarks/best_set.py [TRIALS]

The flights are the population, so each model's true score is known. Ties are the hardest case.
They are made by spoiling the better models on just enough rows.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import course_utils
from course_utils.best_set import best_set, doubtful
from course_utils.entrants import Entrants, entrants
from course_utils.named_metrics import NAMED
from course_utils.pairs import Pairs, compare_pairs

_METRICS = [key for key in NAMED if key not in ("accuracy", "false_positive_rate")]
_SAMPLES = ["30 rows", "100 rows", "1000 rows", "5 days", "20 days", "10 destinations"]


def fitted(metric: str, alike: bool) -> tuple[Any, list[Any]]:
    """Return the targets, and three models' predictions for every flight."""
    delays, takes = course_utils.load_delays(), NAMED[metric].takes
    X, y = delays.X, delays.y
    if takes == "amounts":
        learners = [LinearRegression(), DecisionTreeRegressor(max_depth=4, random_state=0)]
        learners.append(HistGradientBoostingRegressor(max_iter=40, random_state=0))
    else:
        y = np.digitize(y, [0, 15, 60] if metric in ("macro_f1", "balanced_accuracy") else [15])
        learners = [make_pipeline(StandardScaler(), LogisticRegression()), GaussianNB()]
        learners.append(HistGradientBoostingClassifier(max_iter=40, random_state=0))
    columns = []
    for start, learner in enumerate(learners[-1:] * 3 if alike else learners):
        model = learner.fit(X[start::20], y[start::20])
        is_hard = takes in ("labels", "amounts")
        columns.append(model.predict(X) if is_hard else model.predict_proba(X)[:, 1])
    return y, columns


def line_up(metric: str, alike: bool, rng: np.random.Generator) -> Entrants:
    """Return three models that tie for best, and three that are a little worse."""
    (y, columns), named = fitted(metric, alike), NAMED[metric]
    sign = -1 if named.higher_is_better else 1
    worst = max(sign * named(y, column) for column in columns)

    def spoiled(column: Any, target: float) -> Any:
        turn, other, low, high = rng.permutation(len(y)), rng.permutation(column), 0, len(y)
        while low < high:
            rows = (low + high) // 2
            is_spoiled = sign * named(y, np.where(turn < rows, other, column)) >= target
            low, high = (low, rows) if is_spoiled else (rows + 1, high)
        return np.where(turn < low, other, column)

    targets = [worst] * 3 + [worst + abs(worst) * share for share in (0.05, 0.1, 0.2)]
    models = map(spoiled, columns * 2, targets)
    return entrants(y, dict(zip("ABCDEF", models, strict=True)), metric, None, None, None)


def samples(field: Entrants, kind: str, trials: int, rng: Any) -> Iterator[Entrants]:
    size, unit = int(kind.split()[0]), kind.split()[1]
    if unit == "rows":
        yield from map(field.on, rng.integers(len(field.truth), size=(trials, size)))
        return
    table = course_utils.flights_table()
    members = list(table.groupby(["month", "day"] if unit == "days" else "dest").indices.values())
    for picks in rng.integers(len(members), size=(trials, size)):
        group = np.repeat(np.arange(size), [len(members[pick]) for pick in picks])
        yield replace(field.on(np.concatenate([members[pick] for pick in picks])), group=group)


def holm_keeps(pairs: Pairs) -> set[int]:
    winners, losers = np.array(pairs.order)[np.array(np.triu_indices(len(pairs.scores), 1))]
    differ = course_utils.holm(pairs.pvalues[winners, losers]) < 0.05
    return set(pairs.order) - set(losers[differ].tolist())


def among(pairs: Pairs, models: list[int]) -> Pairs:
    square = np.ix_(models, models)
    tables = {name: getattr(pairs, name) for name in ("errors", "freedom", "only")}
    tables = {name: table[square] for name, table in tables.items() if table is not None}
    return replace(pairs, scores=pairs.scores[models], **tables)


def trial(field: Entrants, kind: str, trials: int, rng: Any, sizes: list[Any]) -> list[float]:
    """Return three shares of the samples, each for the worst of three line-ups.

    They are: the unluckiest best model was kept; all of them were; it was kept or was doubted.
    """
    line_ups = [[0, 1], [0, 1, 2], [0, 1, 2, 3, 4, 5]]
    records: list[list[Any]] = [[] for _ in line_ups]
    for sample in samples(field, kind, trials, rng):
        every = compare_pairs(sample)
        if np.isfinite(every.scores).all():
            for models, record in zip(line_ups, records, strict=True):
                found = best_set(among(every, models), 0.95)
                fates = found.kept, found.kept + doubtful(sample, found)
                record.append([[model in fate for model in models[:3]] for fate in fates])
            holms = holm_keeps(every)
            sizes.append((len(found.kept), len(holms), not holms.issuperset(found.kept)))
    held = [np.transpose(record, (1, 0, 2)) for record in records]
    shares = [[k.mean(0).min(), k.all(1).mean(), told.mean(0).min()] for k, told in held]
    return list(np.min(shares, axis=0))


def main(trials: int) -> None:
    rng, sizes = np.random.default_rng(0), []
    for alike in (False, True):
        print(f"\n{'One learner on three training sets' if alike else 'Three unlike learners'}")
        print(f"| Metric | {' | '.join(_SAMPLES)} |\n|---|{'--:|' * len(_SAMPLES)}")
        told = []
        for metric in _METRICS:
            field = line_up(metric, alike, rng)
            found = [trial(field, kind, trials, rng, sizes) for kind in _SAMPLES]
            cells = [f"{100 * each:.1f} ({100 * every:.1f})" for each, every, _ in found]
            print(f"| {field.metric.name} | {' | '.join(cells)} |", flush=True)
            told += [
                (shares[2], metric, kind) for shares, kind in zip(found, _SAMPLES, strict=True)
            ]
        lowest = [
            f"{100 * share:.1f} ({metric}, {kind})" for share, metric, kind in sorted(told)[:3]
        ]
        print("Kept or doubted, at the lowest:", ", ".join(lowest))
    ours, holms, larger = np.sum(sizes, axis=0)
    print(f"\nOf six models it kept {ours / len(sizes):.2f}, and Holm {holms / len(sizes):.2f}.")
    print(f"It kept a model that Holm put out in {larger} of {len(sizes):,} samples.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
