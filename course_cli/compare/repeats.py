"""Rows that repeat an id: copies of one example, or several rows about it."""

import re

import numpy as np
import pandas as pd

from course_cli.compare.cells import Column, folded
from course_cli.compare.request import Copies, Request
from course_cli.compare.table import Table
from course_cli.compare.wording import quoted, rows_named
from course_cli.errors import UserError

_KEY_NAME = re.compile(r"(.*[\W_])?(q|u|uu)?id|.*[a-z](?-i:Id|ID)", re.IGNORECASE)
_SAVED_INDEX = ("column 1", "unnamed: 0")
_MOSTLY = 0.9  # Of several answers to one question, some are the same by chance.
_FEWEST_KINDS = 20  # That so many counts share a factor is luck about once in a million.
_FEWEST_IDS = 10  # Fewer values name a run or a category, and not the examples.


def _repeats(column: Column) -> pd.Index:
    """Return the rows whose value came before, if there are values enough to name examples."""
    filled = column.cells[column.cells != ""].dropna()
    again = filled.duplicated().to_numpy()
    return filled.index[again & (len(filled) - again.sum() >= _FEWEST_IDS)]


def _copies_by_id(table: Table, names: list[str], request: Request) -> tuple[str, pd.Index] | None:
    """Return the evidence, and the rows that repeat an id along with the rest of an earlier row.

    A first column such as `job` is an id if at least half of its values are new, or if each of
    them all but settles the rest of its row.
    """
    taken = [folded(name) for name in (request.truth, request.group, *request.by) if name]
    for name in names:
        column, is_key = table.columns[name], _KEY_NAME.fullmatch(name)
        if folded(name) in taken or not (is_key or name == names[0] and not column.has_fractions):
            continue
        if not len(again := _repeats(column)):
            continue
        alike = table.cells.loc[column.cells.isin(column.cells.loc[again]), names]
        copies, rows = alike.index[alike.duplicated()], len(column.rows)
        is_id = is_key or 2 * len(again) <= rows
        is_id = is_id or rows - len(again) >= _MOSTLY * (rows - len(copies))
        if is_id and len(copies) >= (1 if request.copies == Copies.drop else _MOSTLY * len(again)):
            return f"with the same {quoted(name)}", copies
    return None


def _copies_by_values(
    table: Table, kinds: pd.Series, request: Request
) -> tuple[str, pd.Index] | None:
    """A saved index, or a column of mostly new values, serves as an id if only copies repeat it."""
    if kinds.is_unique:
        return None
    for name, column in table.columns.items():
        is_index = folded(name) in _SAVED_INDEX
        is_group = folded(name) == folded(request.group or "")
        if is_group or not (is_index or 2 * column.cells.nunique() >= len(kinds)):
            continue
        again = _repeats(column)
        # A few numbers, such as a probability of 1, come up in many examples.
        fewest = _FEWEST_IDS if column.is_numeric and not is_index else 1
        pairs = pd.DataFrame({"value": column.cells, "kind": kinds})
        if column.cells.loc[again].nunique() >= fewest and pairs.duplicated().loc[again].all():
            return f"with the same {quoted(name)}", again
    return None


def _copies_of_all(kinds: pd.Series) -> tuple[str, pd.Index] | None:
    """Two examples may well have the same row, but not every row an even number of times."""
    counts = kinds.value_counts()
    times = int(np.gcd.reduce(counts.to_numpy()))
    if times < 2 or len(counts) < _FEWEST_KINDS:
        return None
    is_copy = kinds.groupby(kinds).cumcount() >= kinds.map(counts) // times
    return f"as if the table were there {times} times", kinds.index[is_copy]


def settle_copies(table: Table, request: Request) -> Table:
    """Return the table without its copied rows, or with them, as the user chose."""
    if not (names := [name for name in table.columns if folded(name) not in _SAVED_INDEX]):
        return table
    found = _copies_by_id(table, names, request)
    if not found:
        kinds = pd.util.hash_pandas_object(table.cells[names], index=False)  # Alike rows share one.
        found = _copies_by_values(table, kinds, request)
        if not (found or request.group and request.copies is None):  # Clusters hold their copies.
            found = _copies_of_all(kinds)
    if not found:
        if request.copies == Copies.drop:
            table.notes.append(
                "No row was left out as a copy. A copy is told by its id, so if there are any, "
                "call that column id."
            )
        return table
    evidence, rows = found
    what = f"copies of earlier rows, {evidence} ({rows_named(rows)})"
    if request.copies is None:
        raise UserError(
            f"There are {what}. Add --copies drop to count each example once, or --copies keep "
            "if they are separate examples."
        )
    if request.copies == Copies.keep:
        return Table(table.cells, table.decimal, [*table.notes, f"Kept: {what}."])
    return Table(table.cells.drop(index=rows), table.decimal, [*table.notes, f"Left out: {what}."])


def _may_be_an_id(table: Table, column: Column, request: Request) -> bool:
    """Whether it comes first and is mostly new. A number must also bring its right answer back."""
    first = next((name for name in table.columns if folded(name) not in _SAVED_INDEX), None)
    if column.name != first or 2 * column.cells.nunique() < len(column.rows):
        return False
    if not column.is_numeric:
        return True
    if not (request.truth and column.is_whole and len(again := _repeats(column)) >= _FEWEST_IDS):
        return False
    pairs = table.cells[[column.name, table.find(request.truth, "--truth").name]]
    return bool(pairs.duplicated().loc[again].all())


def check_repeats(
    table: Table, columns: list[Column], group: Column | None, request: Request
) -> None:
    """Stop at an id that recurs. Only say so if it may be no id, or the options allow for it."""
    for column in columns:
        is_key = _KEY_NAME.fullmatch(column.name)
        if not (
            (is_key or _may_be_an_id(table, column, request)) and len(again := _repeats(column))
        ):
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
        if is_key and not (request.models or request.copies == Copies.keep):
            raise UserError(f"{doubt} If they are independent, name the models with --models.")
        table.notes.append(doubt)
        return
