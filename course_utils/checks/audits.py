"""Put an audit of a judge on trial, on simulated tables whose true labels are known."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils.checks.answer import Answer
from course_utils.checks.outcome import Outcome


def audit_tables(
    answer: Answer,
    rng: np.random.Generator,
    accuracies: NDArray[np.float64],
    judge: tuple[float, float],
    budget: int,
    is_sorted: bool = False,
) -> tuple[Outcome, NDArray[np.float64]]:
    """Return the last audit, and how far off the estimate was for a table of each accuracy.

    ``judge`` holds the shares of right and of wrong answers that it passes.
    """
    asked: list[set[int]] = []
    misses, seen = [], set()

    def ask_expert(rows: Any) -> Any:
        rows = np.arange(len(labels))[rows]
        asked[-1].update(rows.ravel().tolist())
        return labels[rows]

    for accuracy in accuracies:
        labels = rng.binomial(1, accuracy, 1000)
        verdicts = rng.binomial(1, np.where(labels, *judge))
        if is_sorted:
            # Only roughly by label, or a few questions would find the exact truth.
            order = np.lexsort((labels + rng.normal(0, 0.5, 1000), -verdicts))
            labels, verdicts = labels[order], verdicts[order]
        asked.append(set())
        audit = answer(verdicts, ask_expert, budget, answer.rng)
        misses.append(audit.numbers() - labels.mean())
        audit.require(len(asked[-1]) <= budget, "The expert got more than `budget` rows.")
        seen.update(verdicts[list(asked[-1])].tolist())
    audit.require(
        1 in seen,
        "The expert never saw an answer that the judge passed.",
        hint="How would you find out that the judge passes wrong answers?",
    )
    audit.require(
        asked.count(asked[0]) < len(asked),
        "The expert got the same rows in every audit.",
        hint="The table may be sorted. Choose the rows with `rng`.",
    )
    audit.require(
        0 in seen,
        "The expert never saw an answer that the judge failed.",
        hint="How would you find out that the judge fails right answers?",
    )
    return audit, np.array(misses)
