"""Leave out the rows with blanks, count them as wrong, or ask which."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_cli.compare.labels import BLANK
from course_cli.compare.request import Blanks, Direction, Request
from course_cli.compare.roles import Roles
from course_cli.compare.wording import joined, quoted, rows_named
from course_cli.errors import UserError

Rows = NDArray[Any]


def _is_blank(values: Rows) -> Rows:
    blank = np.isnan(values) if values.dtype.kind == "f" else values == BLANK
    return np.asarray(blank.reshape(len(values), -1).any(axis=1))


def _as_wrong(values: Rows, truth: Rows | None, roles: Roles, positive: int | None) -> Rows:
    """Fill each blank with a wrong answer."""
    if truth is None:
        return np.nan_to_num(values)
    assert roles.classes
    other = (truth + 1) % max(2, len(roles.classes.names))
    wrong = other if positive is None else np.where(truth == positive, other, positive)
    return np.where(values == BLANK, wrong, values)


def _can_be_wrong(roles: Roles, request: Request) -> bool:
    """Whether every wrong answer costs the same, so that a blank can count as one."""
    if roles.metric is None:
        in_range = all(model.columns[0].is_from_0_to_1 for model in roles.models)
        return in_range and request.better == Direction.up
    return roles.metric.takes == "labels" and roles.metric.key != "macro_f1"


def _where(blanks: dict[str, Rows], rows: Rows) -> str:
    return joined([f"{quoted(name)} ({rows_named(rows[b])})" for name, b in blanks.items()], 20)


def settle_blanks(
    values: dict[str, Rows],
    truth: Rows | None,
    groups: Rows | None,
    roles: Roles,
    request: Request,
    positive: int | None,
) -> tuple[Rows, list[str]]:
    """Return which rows are kept, and notes. Blanks that count as wrong are filled in `values`."""
    rows, notes = roles.models[0].columns[0].rows, []
    kept = np.ones(len(rows), bool) if truth is None else ~_is_blank(truth)
    if roles.truth and not kept.all():
        notes.append(f"Left out for a blank in {_where({roles.truth.name: ~kept}, rows)}.")
    unanswered = kept & np.logical_and.reduce([_is_blank(column) for column in values.values()])
    if unanswered.any() and request.blanks != Blanks.wrong:
        notes.append(f"Left out, as blank for every model: {rows_named(rows[unanswered])}.")
        kept &= ~unanswered

    blanks = {name: blank for name, v in values.items() if (blank := _is_blank(v) & kept).any()}
    if blanks and request.blanks is None:
        wrong = ", or --blanks wrong to count them as mistakes" * _can_be_wrong(roles, request)
        raise UserError(
            f"There are blanks in {_where(blanks, rows)}. Add --blanks drop to leave those rows "
            f"out for every model{wrong}."
        )
    if blanks and request.blanks == Blanks.wrong:
        if not _can_be_wrong(roles, request):
            raise UserError(
                "Here wrong answers differ in cost. Fill the blanks in, or use --blanks drop."
            )
        values |= {name: _as_wrong(values[name], truth, roles, positive) for name in blanks}
        notes.append(f"Scored as wrong: the blanks in {_where(blanks, rows)}.")
        blanks = {}
    if roles.group and groups is not None and (blank := _is_blank(groups) & kept).any():
        blanks[roles.group.name] = blank
        if request.blanks != Blanks.drop:
            where = _where(blanks, rows)
            raise UserError(f"There are blanks in {where}. Fill them in, or add --blanks drop.")
    if blanks:
        kept &= ~np.logical_or.reduce(list(blanks.values()))
        notes.append(f"Left out for every model: the rows with blanks in {_where(blanks, rows)}.")
    if kept.sum() < 2:
        raise UserError(
            "Fewer than two rows have no blank. Fill them in, or choose other --models."
        )
    return kept, notes
