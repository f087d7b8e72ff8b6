"""Signs that values don't mean what they seem to: classes in another code, or marks for none."""

import re

import numpy as np

from course_cli.compare.cells import Column
from course_cli.compare.labels import BLANK, Classes
from course_cli.compare.wording import quoted, rows_named
from course_utils.lazy import optimize

_MOST_CLASSES = 1000
_MARK = re.compile(r"-1|-9|-?99+")


def _accuracies(column: Column, classes: Classes) -> tuple[float, float]:
    """Return a column's accuracy as it stands, and with its values matched to the best classes."""
    codes, texts = column.coded
    if max(len(texts), len(classes.names)) > _MOST_CLASSES:
        return 0, 0
    known = classes.own.codes != BLANK
    pairs = classes.own.codes[known].astype(int) * len(texts) + codes[known]
    counts = np.bincount(pairs, minlength=len(classes.names) * len(texts))
    shares = counts.reshape(-1, len(texts)) / known.sum()
    rows = map(classes.number_of, texts)
    right = sum(shares[row, place] for place, row in enumerate(rows) if row is not None)
    return right, shares[optimize.linear_sum_assignment(shares, maximize=True)].sum()


def in_another_code(models: list[Column], left_out: list[Column], classes: Classes) -> str:
    """Find a column that would be a fair model, and a far better one, with other labels."""
    truth = classes.own.codes[classes.own.codes != BLANK]
    if not (models and len(truth)):
        return ""
    few = [c for c in left_out if len(c.sample.counts) <= len(classes.names) + 1]
    scores = {column.name: _accuracies(column, classes) for column in [*models, *few]}
    baseline = np.bincount(truth).max() / len(truth)
    luck = 2 * np.sqrt(len(classes.names) / len(truth))  # About the most that matching can gain.
    best = max(scores[column.name][1] for column in models)
    for column in models:
        right, matched = scores[column.name]
        if matched > max(right, baseline) + luck:
            return (
                f"{quoted(column.name)} is right on {right:.0%} of the rows, and would be on "
                f"{matched:.0%} with its labels swapped about. If it numbers the classes in "
                "another order, write them as the right answers do."
            )
    for column in few:
        # One that is always right is the right answers under other names.
        if baseline + max(luck, (best - baseline) / 2) < scores[column.name][1] < 1 - 1e-9:
            return (
                f"{quoted(column.name)} goes with the right answers, but has other labels. If it "
                "is a model, write its labels as the right answers do."
            )
    return ""


def mark_among_amounts(columns: list[Column]) -> str:
    """Find a number such as -999 that stands apart from all the others of its column."""
    for column in (column for column in columns if column.is_numeric):
        for mark in (column.values.min(), column.values.max()):
            if not _MARK.fullmatch(f"{mark:.15g}"):
                continue
            rest = column.values[column.values != mark]
            if len(np.unique(rest)) < 10:
                continue
            if mark < 0 < rest.min() or np.abs(rest - mark).min() > np.ptp(rest):
                rows = rows_named(column.rows[column.numbers() == mark])
                return (
                    f"{quoted(column.name)} has {mark:.15g} ({rows}), unlike all its other "
                    "numbers. If that stands for no value, make those cells blank."
                )
    return ""
