"""Rows that repeat an id: copies of one example, or several rows about it."""

import re

import pandas as pd

from course_cli.compare.cells import Column, folded
from course_cli.compare.request import Copies, Request
from course_cli.compare.table import Table
from course_cli.compare.wording import quoted, rows_named
from course_cli.errors import UserError

_KEY_NAME = re.compile(r"(.*[\W_])?(q|u|uu)?id|.*[a-z](?-i:Id|ID)", re.IGNORECASE)
_SAVED_INDEX = ("column 1", "unnamed: 0")
_MOSTLY = 0.9  # Of several answers to one question, some are the same by chance.
_FEWEST_IDS = 10  # Fewer values name a run or a category, and not the examples.


def _repeats(column: Column) -> pd.Index:
    """Return the rows whose value came before, if there are values enough to name examples."""
    filled = column.cells[column.cells != ""].dropna()
    again = filled.duplicated().to_numpy()
    return filled.index[again & (len(filled) - again.sum() >= _FEWEST_IDS)]


def _copies(table: Table, request: Request) -> tuple[str, pd.Index] | None:
    """Return an id, and the rows that repeat it along with the rest of an earlier row.

    Without an id, two examples may well have the same row. A first column such as `job` is one
    if at least half of its values are new.
    """
    taken = [folded(name) for name in (request.truth, request.group, *request.by) if name]
    names = [name for name in table.columns if folded(name) not in _SAVED_INDEX]
    for name in names:
        column, is_key = table.columns[name], _KEY_NAME.fullmatch(name)
        if folded(name) in taken or not (is_key or name == names[0] and not column.has_fractions):
            continue
        if len(again := _repeats(column)) and (is_key or 2 * len(again) <= len(column.rows)):
            alike = table.cells.loc[column.cells.isin(column.cells.loc[again]), names]
            copies = alike.index[alike.duplicated()]
            if len(copies) >= (1 if request.copies == Copies.drop else _MOSTLY * len(again)):
                return name, copies
    return None


def settle_copies(table: Table, request: Request) -> Table:
    """Return the table without its copied rows, or with them, as the user chose."""
    if not (found := _copies(table, request)):
        if request.copies == Copies.drop:
            table.notes.append("No row was left out as a copy: none repeats a row with an id.")
        return table
    name, rows = found
    what = f"copies of earlier rows, with the same {quoted(name)} ({rows_named(rows)})"
    if request.copies is None:
        raise UserError(
            f"There are {what}. Add --copies drop to count each example once, or --copies keep "
            "if they are separate examples."
        )
    if request.copies == Copies.keep:
        return Table(table.cells, table.decimal, [*table.notes, f"Kept: {what}."])
    return Table(table.cells.drop(index=rows), table.decimal, [*table.notes, f"Left out: {what}."])


def check_repeats(
    table: Table, columns: list[Column], group: Column | None, request: Request
) -> None:
    """Stop at an id that recurs. With --models, --group or --copies keep, only say so."""
    for column in columns:
        if not (_KEY_NAME.fullmatch(column.name) and len(again := _repeats(column))):
            continue
        fact = f"{quoted(column.name)} repeats ({rows_named(again)})"
        if group:
            pairs = table.cells[[column.name, group.name]].duplicated()
            table.notes.append(
                f"{fact} within clusters, and each of its rows was counted."
                if pairs.loc[again].all()
                else f"{fact} across clusters. If those rows are about one example, the clusters "
                "are not independent: keep one row for each."
            )
            continue
        can_group = not (request.runs or request.labels)
        cure = f"add --group {column.name}" if can_group else "keep one row for each"
        doubt = f"{fact}, so the rows may not be independent. Delete any copies, or {cure}."
        if not (request.models or request.copies == Copies.keep):
            raise UserError(f"{doubt} If they are independent, name the models with --models.")
        table.notes.append(doubt)
        return
