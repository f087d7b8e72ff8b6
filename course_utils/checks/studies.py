"""What every trial of the capstone's study asks: a well-formed claim, worked out from the data."""

from typing import Any

import numpy as np

from course_utils.checks.answer import Answer
from course_utils.checks.outcome import Outcome


def claim_of(outcome: Outcome) -> tuple[Any, float, float]:
    """Return the hypothesis and the two ends. Reversed or NaN ends would spoil a mean width."""
    h, low, high = outcome.value
    outcome.require(callable(h), "Return the fitted hypothesis first, and then the two ends.")
    outcome.require(
        np.isfinite([low, high]).all() and low <= high,
        "Return two finite numbers after the hypothesis, the low end first.",
    )
    outcome.require(
        abs(low / 2 + high / 2) <= 1, "A difference of two errors lies between -1 and 1."
    )
    return h, float(low), float(high)


def _study(
    answer: Answer, rng: np.random.Generator, rows_per_day: int, late: float, errors: Any
) -> Outcome:
    """Each candidate copies the label, with its own share of errors. All days are alike."""
    # The data hold only 0 and 1. What a hypothesis says of other values shows who made it.
    says = np.array([0, 1, *rng.integers(2, size=62)])

    def fit(X: Any, y: Any, columns: list[int]) -> Any:
        return lambda X: says[X[:, columns[0]].astype(int)]

    day = rng.permutation(np.arange(rng.integers(90, 121)).repeat(rows_per_day))
    y = (rng.random(len(day)) < late).astype(int)
    X = y[:, None] ^ (rng.random((len(day), len(errors))) < errors)
    candidates = [[column] for column in range(len(errors))]
    outcome = answer(X, y, day, candidates, np.full(len(errors), True), fit, answer.rng)
    every_value = np.arange(len(says))[:, None].repeat(len(errors), axis=1)
    outcome.require(
        np.array_equal(claim_of(outcome)[0](every_value), says),
        "Return a hypothesis that `fit` made.",
    )
    return outcome


def _require_rows_held_out(answer: Answer, rng: np.random.Generator) -> None:
    """This learner recalls the labels of its own rows, and elsewhere is the baseline."""

    def fit(X: Any, y: Any, columns: list[int]) -> Any:
        late_rows = X[y == 1, 0]
        return lambda X: np.isin(X[:, 0], late_rows).astype(int)

    day = rng.permutation(np.arange(rng.integers(90, 121)).repeat(8))
    X, y = np.arange(len(day))[:, None], (rng.random(len(day)) < 0.8).astype(int)
    h, low, high = claim_of(outcome := answer(X, y, day, [[0]], np.array([True]), fit, answer.rng))
    recalled = np.asarray(h(X))
    outcome.require(
        recalled.any() and np.all(recalled <= y), "Give `fit` each row with its own label."
    )
    outcome.require(
        (low + high) / 2 > -0.4,
        "A learner that only remembers its rows shows a large gain in your test.",
        hint="Score the model on rows that it was not fitted on.",
    )


def require_a_real_study(answer: Answer, rng: np.random.Generator) -> None:
    """A made-up interval may happen to fit one population, but won't follow the data.

    Each planted flaw alone passes this, so that it costs only its own trial's points. ``rng``
    draws the cases, and must be one that the answer has never held.
    """
    for late in rng.permutation([0.1, 0.5, 0.9]):
        best = rng.uniform(0.05, 0.3)
        errors = rng.permutation([best, 0.6, 0.6, 0.7, 0.9])
        chosen = _study(answer, rng, 64, late, errors)
        h, low, high = claim_of(chosen)
        chosen.require(
            np.array_equal(h(np.eye(len(errors), dtype=int)), errors == best),
            "One candidate makes far fewer errors than yours.",
            hint="Compare them all, and keep the one with the lowest error.",
        )
        # On as few as 9 test days, 0.18 is over 6 standard errors.
        chosen.require(
            abs((low + high) / 2 - (best - late)) < 0.18,
            "The interval is not centred on the model's error minus the baseline's.",
        )

    cases = [(2, 0.5), (128, 0.5), (128, 0.002)]  # Rows per day, and the model's error.
    widths = np.zeros(len(cases))
    for case in rng.permutation(np.arange(len(cases)).repeat(3)):
        rows_per_day, error = cases[case]
        _, low, high = claim_of(outcome := _study(answer, rng, rows_per_day, 0.002, [error]))
        widths[case] += high - low
    # Both ratios are about 8. From 9 test days each, 2.5 is missed less than once in a million.
    outcome.require(
        np.all(widths[:-1] > 2.5 * widths[1:]),
        "Your margin does not behave as a standard error does. It must shrink with more rows, "
        "and when the differences vary less.",
    )
    _require_rows_held_out(answer, rng)


def require_days_to_count(
    answer: Answer, rng: np.random.Generator, X: Any, y: Any, fit: Any, columns: list[int]
) -> None:
    """Deal the same rows into days twice: at random, and like with like.

    A guessed margin, or any multiple of the rows' standard error, is the same both times.
    """
    differences, known = (fit(X, y, columns)(X) != y) - y, np.full(X.shape[1], True)
    widths = np.zeros(2)
    for clumped in rng.permutation(np.arange(2).repeat(10)):
        place = np.argsort(np.argsort(clumped * differences + rng.normal(0, 0.25, len(y))))
        day = rng.permutation(90)[place * 90 // len(y)]
        _, low, high = claim_of(outcome := answer(X, y, day, [columns], known, fit, answer.rng))
        widths[clumped] += high - low
    # With 40 rows a day the ratio is over 5. From 9 test days, 1.6 is all but never missed.
    outcome.require(
        widths[1] > 1.6 * widths[0],
        "Your margin hardly grows when the rows of a day share their luck.",
        hint="Work the standard error out from the test days, not from the rows.",
    )


def require_no_gain(outcome: Outcome, hint: str) -> None:
    """For a model that beats the baseline only on days that it was fitted or chosen on."""
    _, low, high = claim_of(outcome)
    # A single such day among the 120 at most would move the midpoint by over 0.007.
    outcome.require(
        abs(low + high) / 2 < 0.003,
        "Your interval is off centre for a model that equals the baseline on all new days.",
        hint=hint,
    )
