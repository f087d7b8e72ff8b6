"""Read a file of any format as a table that holds only examples."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from course_cli.compare.cells import Column, folded, number
from course_cli.compare.delimited import read_delimited
from course_cli.compare.json_lines import read_json_lines
from course_cli.compare.request import Decimal
from course_cli.compare.table import EMPTY, MOST_BYTES, Table, refuse_over
from course_cli.compare.wording import rows_named
from course_cli.compare.workbook import sheet_as_csv
from course_cli.errors import UserError
from course_cli.sheet_files import is_workbook, text_of

_SUMMARIES = {"total", "totals", "grand total", "sum", "average", "avg", "mean", "overall"}
_SUMMARIES |= {"count", "std", "sd", "stdev", "sem", "var", "min", "max", "median"}
_QUARTILES = {"25%", "50%", "75%"}  # From pandas' `describe`, which ends with "max".


def _without_repeated_header(table: Table) -> Table:
    """Files that were joined end to end keep their headers."""
    texts = table.cells.select_dtypes("category")
    named = [name for name in table.cells if not re.fullmatch(r"column \d+", name)]
    if len(named) < 2 or not set(named) <= set(texts):
        return table
    repeats = np.logical_and.reduce([texts[name] == name for name in named])
    if not repeats.any() or repeats.all():
        return table
    note = f"Left out, as the header again: {rows_named(table.cells.index[repeats])}."
    return Table(table.cells[~repeats], table.decimal, [*table.notes, note])


def _sums_up(column: Column) -> bool:
    """Whether the last number is new, and is the sum or the mean of the others, as rounded."""
    numbers = column.numbers()
    above, last = numbers[:-1][np.isfinite(numbers[:-1])], numbers[-1]
    if len(above) < 5 or not np.isfinite(last) or last in above:
        return False
    places = len(f"{last:.6f}".rstrip("0").partition(".")[2])
    rounding = min(0.51 * 10.0**-places, above.std() / 50)
    return bool(min(abs(last - above.sum()), abs(last - above.mean())) <= rounding)


def _without_summary(table: Table, titles: set[str] = _SUMMARIES) -> Table:
    """Leave out the totals or averages that people put under a table."""
    last = table.cells.iloc[-1]
    filled = [text for cell in last if cell == cell and (text := folded(str(cell)))]
    first = table.columns[next(n for n, c in last.items() if c == c and folded(str(c)))]
    is_titled = filled[0].rstrip(":") in titles and first.counts[first.coded[0][-1]] == 1
    if is_titled and len(table.cells) > 2:
        note = f"Row {last.name} is a summary ({filled[0]!r}), so it is left out."
        rest = Table(table.cells[:-1], table.decimal, [*table.notes, note])
        return _without_summary(rest, _SUMMARIES | _QUARTILES)
    numbered = [c for c in table.columns.values() if np.isfinite(number(c.text_at(-1), c.decimal))]
    if len(numbered) > 1 and all(map(_sums_up, numbered)):
        raise UserError(
            f"Row {last.name} looks like the totals or averages of the rows above. "
            "Delete it, or if it is an example, move it up."
        )
    return table


def read_table(
    path: Path,
    named: Sequence[str],
    as_text: Sequence[str],
    sheet: str | None,
    decimal: Decimal | None,
) -> Table:
    """`named` columns help to find the header. Those in `as_text` are never read as floats."""
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path.")
    if path.stat().st_size < 8:  # Perhaps a byte-order mark and a line end.
        raise UserError(EMPTY)
    refuse_over(MOST_BYTES, path.stat().st_size, "bytes")
    suffix = path.suffix.lower()
    if is_workbook(path):
        data, notes = sheet_as_csv(path, named, sheet)
        table = read_delimited(data, named, as_text, decimal)
        table.decimal = table.decimal or "."
        table.notes[:0] = notes
    elif suffix in (".csv", ".tsv", ".tab", ".txt"):
        table = read_delimited(text_of(path).encode(), named, as_text, decimal)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        table = read_json_lines(text_of(path).encode())
    else:
        raise UserError(f"{path.name} can't be read. Save it as .csv, .xlsx or .jsonl.")
    if len(table.cells) < 2:
        raise UserError(f"{path.name} has fewer than two rows. It needs a row for each example.")
    return _without_summary(_without_repeated_header(table))
