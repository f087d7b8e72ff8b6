"""Coverage and width of `judged_interval` and `seeds_interval`, beside simpler methods.

uv run python benchmarks/judges_and_seeds.py [judges] [seeds] [sets]
"""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import special

import course_utils as cu
from course_cli.compare.judged import compare_judged
from course_cli.compare.runs import compare_runs
from course_utils.entrants import entrants
from course_utils.estimates import Ends, reach, wilson_ends
from course_utils.inputs import Floats
from course_utils.judges import judged_estimate, likely_bounds, tuned_weight
from course_utils.seeds import seeds_estimate

TRIALS, SET_TRIALS = 1000, 400
JUDGED_ROWS, SEEDED_ROWS, TAIL = 1000, 200, 0.025
rng = np.random.default_rng(0)

# Returns the verdicts and the true scores of some rows.
Judged = Callable[[], tuple[Floats, Floats]]
# Takes a number of seeds, and returns one learner's table of seeds by rows, or two learners'.
Seeded = Callable[[int], list[Floats]]


def show(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def around(values: Floats, margin: float) -> Ends:
    return float(values.mean() - margin), float(values.mean() + margin)


def t_interval(values: Floats) -> Ends:
    return around(values, reach(TAIL, len(values) - 1) * values.std(ddof=1) / len(values) ** 0.5)


def plain_interval(values: Floats, are_shares: bool) -> Ends:
    return wilson_ends(values.mean(), len(values))(TAIL) if are_shares else t_interval(values)


def tried(trials: Iterable[list[Ends]], truth: float) -> tuple[Floats, Floats]:
    """Return each method's coverage in percent, and its mean width."""
    low, high = np.array(list(trials)).T
    covered = (low - 1e-12 <= truth) & (truth <= high + 1e-12)
    return 100 * covered.mean(axis=1), (high - low).mean(axis=1)


def verdicts_on(right: Any, passes_wrong: Any, fails_right: float) -> Floats:
    return np.asarray(
        rng.random(right.shape) < np.where(right, 1 - fails_right, passes_wrong), float
    )


def judge(accuracy: float, passes_wrong: float, fails_right: float) -> tuple[Judged, float]:
    def draw() -> tuple[Floats, Floats]:
        right = rng.random(JUDGED_ROWS) < accuracy
        return verdicts_on(right, passes_wrong, fails_right), 1.0 * right

    return draw, accuracy


def chances() -> tuple[Floats, Floats]:
    right = rng.random(JUDGED_ROWS) < 0.8
    return special.expit(4 * right - 1 + rng.normal(size=JUDGED_ROWS)), 1.0 * right


def ratings() -> tuple[Floats, Floats]:
    stars = rng.choice([1.0, 2, 3, 4, 5], JUDGED_ROWS, p=[0.05, 0.05, 0.1, 0.3, 0.5])
    return np.where(rng.random(JUDGED_ROWS) < 0.1, 5, stars), stars


def answers(skills: list[float]) -> Any:
    """Whether each model is right on each row. They share the hard rows."""
    luck = 0.9 * rng.normal(size=JUDGED_ROWS) + rng.normal(0, 0.19**0.5, (len(skills), JUDGED_ROWS))
    return luck < special.ndtri(skills)[:, None]


def judged_gap(
    skills: list[float], passes_wrong: list[float], fails_right: float
) -> tuple[Judged, float]:
    def draw() -> tuple[Floats, Floats]:
        right = answers(skills)
        verdicts = verdicts_on(right, np.array(passes_wrong)[:, None], fails_right)
        return verdicts[0] - verdicts[1], 1.0 * right[0] - right[1]

    return draw, skills[0] - skills[1]


def judged_trial(draw: Judged, n: int, are_shares: bool) -> list[Ends]:
    verdicts, truth = draw()
    labels = np.where(np.arange(len(truth)) < n, truth, np.nan)
    weight = tuned_weight(verdicts, labels)
    misses, rest = truth[:n] - weight * verdicts[:n], weight * verdicts[n:]
    margin = reach(TAIL) * np.sqrt(misses.var() / n + rest.var() / len(rest))
    return [
        judged_estimate(verdicts, labels, likely_bounds(verdicts, labels)).ends(TAIL),
        around(misses + rest.mean(), margin),
        plain_interval(truth[:n], are_shares),
        plain_interval(verdicts, are_shares),
    ]


def judges() -> None:
    shares = {
        "70% right; passes 40% of wrong answers": judge(0.7, 0.4, 0.05),
        "50% right; errs on 2%": judge(0.5, 0.02, 0.02),
        "90% right; never errs": judge(0.9, 0, 0),
        "95% right; passes 40% of wrong answers": judge(0.95, 0.4, 0.02),
        "98% right; passes 10% of wrong answers": judge(0.98, 0.1, 0.005),
        "70% right; guesses": judge(0.7, 0.8, 0.2),
        "80% right; gives probabilities": (chances, 0.8),
    }
    others = {
        "Skewed ratings; gives 5 to a tenth": (ratings, 4.15),
        "A gap of 5 points; favours the worse": judged_gap([0.8, 0.75], [0.1, 0.4], 0.02),
        "No gap; passes 10% of one's wrong answers": judged_gap([0.7, 0.7], [0, 0.1], 0),
        "A gap of 30 points; errs on 2%": judged_gap([0.8, 0.5], [0.02, 0.02], 0.02),
    }
    show("Model and judge", "30 labels", "100 labels", "300 labels", "Verdicts alone")
    for name, (draw, truth) in (shares | others).items():
        cells = []
        for n in (30, 100, 300):
            trials = (judged_trial(draw, n, name in shares) for _ in range(TRIALS))
            held, width = tried(trials, truth)
            cells.append(f"{held[0]:.1f} ({held[1]:.1f}), {width[0] / width[2]:.2f}")
        show(name, *cells, f"{held[3]:.1f}")


def learners(
    accuracies: list[float], seed_sds: list[float], rows: int = SEEDED_ROWS, churn: float = 0.5
) -> tuple[Seeded, float]:
    """A run is right if its skill beats the row's difficulty and some noise, `churn` in size."""

    def draw(seeds: int) -> list[Floats]:
        shared, tables = rng.normal(size=rows), []
        for accuracy, sd in zip(accuracies, seed_sds, strict=True):
            difficulty = 0.96 * shared + 0.28 * rng.normal(size=rows)
            luck = rng.normal(0, sd, (seeds, 1)) + rng.normal(0, churn, (seeds, rows))
            skill = special.ndtri(accuracy) * np.sqrt(1 + sd**2 + churn**2)
            tables.append(1.0 * (skill + luck > difficulty))
        return tables

    return draw, accuracies[0] - sum(accuracies[1:])


def losses(seeds: int) -> list[Floats]:
    luck = rng.normal(0, 0.1, (seeds, 1)) + rng.normal(0, 0.3, (seeds, SEEDED_ROWS))
    return [np.exp(rng.normal(size=SEEDED_ROWS) + luck - 1.1 / 2)]


def one_run_in_ten_fails(seeds: int) -> list[Floats]:
    accuracy = np.where(rng.random((seeds, 1)) < 0.1, 0.5, 0.85)
    return [1.0 * (rng.random(SEEDED_ROWS) < accuracy * np.ones((1, SEEDED_ROWS)))]


def seeded_trial(tables: list[Floats]) -> list[Ends]:
    seeds, rows = tables[0].shape
    difference = tables[0] - sum(tables[1:])
    of_seeds = sum(table.mean(axis=1).var(ddof=1) for table in tables) / seeds
    leftover = sum((t - t.mean(axis=0)).var(axis=1, ddof=1).sum() for t in tables)
    of_rows = difference.mean(axis=0).var(ddof=1) - leftover / (seeds - 1) / seeds
    variance = of_seeds + max(of_rows, 0) / rows
    # Hillis's degrees of freedom, which are Satterthwaite's with the rows' part taken as known.
    df = len(tables) * (seeds - 1) * (variance / of_seeds) ** 2 if of_seeds > 1e-20 else np.inf
    return [
        seeds_estimate(*tables).ends(TAIL),
        around(difference, reach(TAIL, df) * variance**0.5),
        t_interval(difference.mean(axis=1)),
        t_interval(difference.mean(axis=0)),
    ]


def seeds() -> None:
    cases = {
        "80% right; no seed effect": learners([0.8], [0]),
        "80% right; a seed effect": learners([0.8], [0.2]),
        "80% right; a large one, on 2,000 rows": learners([0.8], [0.3], 2000),
        "98% right; nearly identical runs": learners([0.98], [0], churn=0.1),
        "Log-normal losses": (losses, 1.0),
        "One run in ten fails": (one_run_in_ten_fails, 0.815),
        "Gap; no seed effect": learners([0.8, 0.8], [0, 0]),
        "Gap; a seed effect in both": learners([0.8, 0.8], [0.2, 0.2]),
        "Gap; in one only, on 2,000 rows": learners([0.8, 0.75], [0.3, 0], 2000),
    }
    show("Case", "2 seeds", "3 seeds", "5 seeds", "t on 5 seeds", "t on the rows")
    for name, (draw, truth) in cases.items():
        cells = []
        for count in (2, 3, 5):
            held, width = tried((seeded_trial(draw(count)) for _ in range(TRIALS)), truth)
            cells.append(f"{held[0]:.1f} ({held[1]:.1f}), {width[0]:.2f}")
        show(name, *cells, f"{held[2]:.1f}", f"{held[3]:.1f}")


def kept_by(scores: Any) -> int:
    columns = dict(zip(map(str, range(len(scores))), scores, strict=True))
    return len(cu.compare_models(None, columns, higher_is_better=True, rng=0).could_be_best)


def sets() -> None:
    """Three models that truly tie. The plain set is of the verdicts, or of each one's best run."""
    names = ["a", "b", "c"]

    def judged(n: int) -> tuple[int, int]:
        right = answers([0.75] * 3)
        verdicts = verdicts_on(right, np.array([[0.1], [0.1], [0.4]]), 0.02)
        labels = np.where(np.arange(JUDGED_ROWS) < n, right, np.nan)
        found = compare_judged(names, verdicts, labels, True, 0.95)
        return len(found.could_be_best), kept_by(verdicts)

    def seeded(count: int) -> tuple[int, int]:
        tables = dict(zip(names, learners([0.8] * 3, [0.2] * 3, 1000)[0](count), strict=True))
        best = {name: table[table.mean(axis=1).argmax()] for name, table in tables.items()}
        found = compare_runs(entrants(None, best, None, None, None, True), tables, 0.95)
        return len(found.could_be_best), kept_by(list(best.values()))

    show("Case", "With the option", "Without")
    cases = [(f"{n} labels", judged, n) for n in (30, 100)]
    for name, trial, size in cases + [(f"{n} seeds", seeded, n) for n in (2, 5)]:
        all_kept = np.array([trial(size) for _ in range(SET_TRIALS)]) == len(names)
        show(name, *(f"{100 * share:.1f}" for share in all_kept.mean(axis=0)))


if __name__ == "__main__":
    parts = {"judges": judges, "seeds": seeds, "sets": sets}
    for part in sys.argv[1:] or parts:
        rng = np.random.default_rng(0)
        parts[part]()
