"""Turn the columns into what the library takes, and account for every cell that is amiss."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from course_cli.compare.blanks import Rows, settle_blanks
from course_cli.compare.cells import Column
from course_cli.compare.labels import BLANK, Classes
from course_cli.compare.request import Direction, Request
from course_cli.compare.roles import Model, Roles
from course_cli.compare.wording import listed, quoted, rows_named
from course_cli.errors import UserError
from course_utils.entrants import Entrants, entrants
from course_utils.named_metrics import NAMED
from course_utils.paired_rows import OF_ONE_CLASS

MOST_SLICES = 50


@dataclass(frozen=True)
class Predictions:
    """`slices` gives the rows of each value of each --by column. `kept` marks the rows used."""

    field: Entrants
    positive: str | None
    slices: dict[tuple[str, str], Rows]
    notes: list[str]
    kept: Rows


def read_numbers(column: Column, are_probabilities: bool = False) -> Rows:
    numbers = column.numbers()
    if (odd := np.isinf(numbers)).any():
        text = column.text_at(int(odd.argmax()))
        cure = "Write a plain number there, such as 1234.5, or leave it blank."
        if not column.is_numeric and len(column.counts) <= 3:
            cure = "Write the words as numbers, such as 1 for a pass and 0 for a fail."
        raise UserError(
            f"{quoted(column.name)} has {quoted(text)} where a number is needed "
            f"({rows_named(column.rows[odd])}). {cure}"
        )
    if are_probabilities and (odd := (numbers < 0) | (numbers > 1)).any():
        raise UserError(
            f"{quoted(column.name)} has {numbers[odd][0]:g}, which is not a probability "
            f"({rows_named(column.rows[odd])}). Write it from 0 to 1, or use --metric auc."
        )
    return numbers


def _positive(roles: Roles, request: Request) -> int | None:
    """Return the number of the class to detect, if the metric needs one."""
    metric, classes = roles.metric, roles.classes
    if not (metric and classes and (metric.key in OF_ONE_CLASS or metric.takes != "labels")):
        if request.positive is not None:
            raise UserError(
                "This metric has no use for --positive. Leave it out, or add --metric f1."
            )
        return None
    if request.positive is not None:
        found = classes.number_of(request.positive)
    elif metric.takes == "probabilities" and all(len(m.columns) > 1 for m in roles.models):
        return None
    else:
        is_usual = classes.is_zero_one or sorted(classes.names) == ["-1", "1"]
        found = classes.number_of("1") if is_usual else None
    if found is None:
        what = "to detect" if metric.takes == "labels" else "that a high number stands for"
        raise UserError(
            f"Name the class {what}, with --positive: {listed(classes.names, 8, 'or')}."
        )
    return found


def _values(model: Model, roles: Roles, positive: int | None, notes: list[str]) -> Rows:
    takes = roles.metric and roles.metric.takes
    if roles.classes and takes == "labels":
        if roles.classes.are_not_in(model.columns[0]):
            raise UserError(
                f"{quoted(model.name)} holds fractions, and not labels. Use --metric auc, brier or "
                "log_loss for probabilities, or --metric mae for amounts."
            )
        labelled = roles.classes.read(model.columns[0])
        notes += labelled.notes
        if roles.metric is NAMED["macro_f1"] and labelled.codes.max() >= len(roles.classes.names):
            notes.append("Macro F1 counts each such label as one more class, with an F1 of 0.")
        return labelled.codes
    numbers = [read_numbers(column, takes == "probabilities") for column in model.columns]
    if len(numbers) == 1:
        return numbers[0]
    return np.column_stack(numbers) if positive is None else numbers[positive]


def _copies(values: dict[str, Rows], truth: Rows | None) -> list[str]:
    return [
        f"{quoted(name)} equals the right answer on every row. If it is a copy and not a model, "
        "leave it out with --models."
        for name, column in values.items()
        if truth is not None and np.array_equal(column, truth)
    ]


def _never_predicted(values: dict[str, Rows], truth: Column, classes: Classes) -> list[str]:
    """A mark such as "?" for a missing right answer looks like a class."""
    said = np.unique(np.concatenate([np.unique(column) for column in values.values()]))
    missed = np.setdiff1d(np.arange(len(classes.names)), said)
    if not len(missed):
        return []
    names = listed([classes.names[code] for code in missed], 3)
    rows = rows_named(truth.rows[np.isin(classes.own.codes, missed)])
    return [
        f"{quoted(truth.name)} has {names} ({rows}), which no model ever predicts, so every model "
        "is wrong there. If that stands for no label, make those cells blank."
    ]


def _reversed(values: dict[str, Rows], is_positive: Rows) -> list[str]:
    """Return the models whose numbers are lower for the positive rows, by far more than luck."""
    if min(is_positive.sum(), (~is_positive).sum()) < 2:
        return []
    sides = {name: (v[is_positive], v[~is_positive]) for name, v in values.items()}
    return [
        name
        for name, (ours, others) in sides.items()
        if others.mean() - ours.mean()
        > 3 * np.sqrt(ours.var() / len(ours) + others.var() / len(others))
    ]


def _slices(column: Column, request: Request, kept: Rows, notes: list[str]) -> dict[Any, Rows]:
    classes = Classes(column, request.case)
    if len(classes.names) > MOST_SLICES:
        raise UserError(
            f"{quoted(column.name)} has {len(classes.names):,} values, and --by takes up to "
            f"{MOST_SLICES}. Put them in bands. If rows with one value are alike, use --group."
        )
    notes += classes.own.notes
    codes, names = classes.own.codes[kept], dict(enumerate(classes.names)) | {BLANK: "(blank)"}
    found = {(column.name, name): np.flatnonzero(codes == code) for code, name in names.items()}
    return {key: rows for key, rows in found.items() if len(rows)}


def read_predictions(roles: Roles, request: Request) -> Predictions:
    positive, classes = _positive(roles, request), roles.classes
    notes = list(classes.own.notes) if classes else []
    truth = classes.own.codes if classes else read_numbers(roles.truth) if roles.truth else None
    values = {model.name: _values(model, roles, positive, notes) for model in roles.models}
    if classes and roles.truth and roles.metric and roles.metric.takes == "labels":
        notes += _never_predicted(values, roles.truth, classes)
    groups = None
    if roles.group:
        clusters = Classes(roles.group, request.case).own
        groups, notes = clusters.codes, notes + clusters.notes

    kept, on_blanks = settle_blanks(values, truth, groups, roles, request, positive)
    if not kept.all():
        values = {name: column[kept] for name, column in values.items()}
        truth, groups = (None if column is None else column[kept] for column in (truth, groups))
    if roles.group and groups is not None and groups.min() == groups.max():
        raise UserError(f"{quoted(roles.group.name)} has one value. --group needs two or more.")
    notes += on_blanks + _copies(values, truth)

    if roles.metric and truth is not None and positive is not None:
        truth = truth == positive
        if roles.metric.takes == "labels":
            values = {name: column == positive for name, column in values.items()}
        elif classes and (backwards := _reversed(values, truth)):
            doubt = (
                f"In {listed(backwards, 3)}, high numbers go with rows that are not "
                f"{quoted(classes.names[positive])}."
            )
            if len(backwards) == len(values):
                raise UserError(f"{doubt} Name the class that they stand for, with --positive.")
            notes.append(f"{doubt} If they are for another class, write 1 minus each.")
    higher = None if roles.metric else request.better == Direction.up
    field = entrants(truth, values, roles.metric, groups, None, higher)
    slices = {k: v for c in roles.slices for k, v in _slices(c, request, kept, notes).items()}
    name = classes.names[positive] if classes and positive is not None else None
    return Predictions(field, name, slices, list(dict.fromkeys(notes)), kept)
