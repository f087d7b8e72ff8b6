"""Read a CSV, Excel or JSON Lines file as one table, with its rows numbered as its owner sees them.

A column holds either floats or, as categories, the text of its cells. Nothing is cleaned here.
"""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import jiter
import numpy as np
import pandas as pd
from bs4.dammit import UnicodeDammit
from pandas.api.types import infer_dtype

from course_cli.compare.cells import Column, decimal_mark, folded, number
from course_cli.compare.wording import listed, quoted, rows_named
from course_cli.errors import UserError

MOST_BYTES = 500_000_000
MOST_CELLS = 50_000_000
# A workbook is read a hundred times more slowly. This is its size unzipped.
MOST_EXCEL_BYTES = 100_000_000
_SUMMARIES = {"total", "totals", "grand total", "sum", "average", "avg", "mean", "overall"}
_EMPTY = "The file is empty. It needs a row for each example."
_HEAD_ROWS = 1000
_LINES_PER_BATCH = 5000


@dataclass
class Table:
    """`cells` is indexed by row number. `decimal` is None if the file does not show its mark."""

    cells: pd.DataFrame
    decimal: str | None
    notes: list[str] = field(default_factory=list)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {name: Column(name, self.cells[name], self.decimal) for name in self.cells}

    def find(self, name: str, option: str) -> Column:
        """Return the column that the user means, whatever its case and spacing."""
        names: list[str] = list(self.cells.columns)
        found = [name] if name in names else [n for n in names if folded(n) == folded(name)]
        if len(found) != 1:
            raise UserError(
                f"There is no column {name!r}. Give {option} one of {listed(names, 12, 'or')}."
            )
        return self.columns[found[0]]


def read_table(
    path: Path, named: Sequence[str], as_text: Sequence[str], sheet: str | None
) -> Table:
    """`named` columns help to find the header. Those in `as_text` are never read as floats."""
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path.")
    if path.stat().st_size < 8:  # Perhaps a byte-order mark and a line end.
        raise UserError(_EMPTY)
    _refuse_over(MOST_BYTES, path.stat().st_size, "bytes")
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        data, notes = _sheet_as_csv(path, named, sheet)
        table = _delimited(data, named, as_text)
        table.decimal = table.decimal or "."
        table.notes[:0] = notes
    elif suffix in (".csv", ".tsv", ".tab", ".txt"):
        table = _delimited(_utf8(path), named, as_text)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        table = _json_lines(_utf8(path))
    else:
        raise UserError(f"{path.name} can't be read. Save it as .csv, .xlsx or .jsonl.")
    if len(table.cells) < 2:
        raise UserError(f"{path.name} has fewer than two rows. It needs a row for each example.")
    return _without_summary(_without_repeated_header(table))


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


def _without_summary(table: Table) -> Table:
    """Leave out the totals or averages that people put under a table."""
    last = table.cells.iloc[-1]
    filled = [text for cell in last if cell == cell and (text := folded(str(cell)))]
    first = table.columns[next(n for n, c in last.items() if c == c and folded(str(c)))]
    is_titled = filled[0].rstrip(":") in _SUMMARIES and first.counts[first.coded[0][-1]] == 1
    if is_titled and len(table.cells) > 2:
        note = f"Row {last.name} is a summary ({filled[0]!r}), so it is left out."
        return _without_summary(Table(table.cells[:-1], table.decimal, [*table.notes, note]))
    numbered = [c for c in table.columns.values() if np.isfinite(number(c.text_at(-1), c.decimal))]
    if len(numbered) > 1 and all(map(_sums_up, numbered)):
        raise UserError(
            f"Row {last.name} looks like the totals or averages of the rows above. "
            "Delete it, or if it is an example, move it up."
        )
    return table


def _refuse_over(most: int, size: int, unit: str) -> None:
    if size > most:
        raise UserError(
            f"The file has {size:,} {unit}, and the limit is {most:,}. "
            "Remove the columns that you don't need, or compare a random sample of its rows."
        )


def _utf8(path: Path) -> bytes:
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    return (text or "").replace("\0", "").encode()


def _sheet_as_csv(path: Path, named: Sequence[str], wanted: str | None) -> tuple[bytes, list[str]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_EXCEL_BYTES:
                raise UserError(
                    f"{path.name} is over {MOST_EXCEL_BYTES // 10**6} MB unzipped, which is the "
                    "limit for a workbook. Save the sheet as CSV."
                )
        with warnings.catch_warnings(action="ignore"):  # About styles, which aren't used.
            book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), True, data_only=True)
            sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs record too small a size.
                rows = [["" if v is None else str(v) for v in row] for row in sheet.values]
                if any(map(any, rows)):
                    sheets[sheet.title] = rows
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise UserError(f"{path.name} is damaged or locked. Save it again, or as CSV.") from None
    if not sheets:
        raise UserError(_EMPTY)
    if wanted is not None:
        fitting = [title for title in sheets if folded(title) == folded(wanted)]
    else:
        fitting = [t for t, rows in sheets.items() if _row_naming(rows, named) is not None]
        fitting = fitting or list(sheets)
    if len(fitting) != 1:
        raise UserError(f"Say which sheet to read, with --sheet: {listed(list(sheets), 12, 'or')}.")
    rows, out = sheets[fitting[0]], io.StringIO()
    width = max(map(len, rows))
    csv.writer(out).writerows(row + [""] * (width - len(row)) for row in rows)
    note = f"Of the {len(sheets)} sheets, only {quoted(fitting[0])} was read."
    return out.getvalue().encode(), [note] * (len(sheets) > 1)


def _row_naming(rows: list[list[str]], named: Sequence[str]) -> int | None:
    wanted = set(map(folded, named))
    places = (place for place, row in enumerate(rows[:50]) if wanted <= set(map(folded, row)))
    return next(places, None) if wanted else None


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if _filled(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _head(data: bytes, separator: str) -> list[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    csv.field_size_limit(MOST_BYTES)
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), _HEAD_ROWS))


def _header_place(rows: list[list[str]], named: Sequence[str]) -> int:
    """Return the row that has the named columns, or else the first that is about full."""
    place = _row_naming(rows, named)
    if place is not None:
        return place
    full = np.median([_filled(row) for row in rows if _filled(row)])
    # pandas and R leave the name of their first column blank.
    return next(p for p, row in enumerate(rows) if _filled(row) + _starts_blank(row) >= full)


def _starts_blank(row: list[str]) -> bool:
    return _filled(row) > 1 and not row[0].strip()


def _layout(data: bytes, named: Sequence[str]) -> tuple[str, list[list[str]], int]:
    """Return the separator that splits header and rows alike, the first rows and the header's."""
    layouts = []
    for separator in ",;\t|":
        rows = _head(data, separator)
        if width := _usual_width(rows):
            place = _header_place(rows, named)
            # Decimal commas split the rows too, but not the header.
            words = sum(not re.search(r"[;\t]", cell) for cell in rows[place] if cell.strip())
            layouts.append((min(width, words), separator, rows, place))
    if not layouts:
        raise UserError(_EMPTY)
    return max(layouts, key=lambda layout: layout[0])[1:]


def _delimited(data: bytes, named: Sequence[str], as_text: Sequence[str]) -> Table:
    separator, rows, place = _layout(data, named)
    header, body = [" ".join(name.split()) for name in rows[place]], rows[place + 1 :]
    _refuse_over(MOST_CELLS, max(data.count(b"\n"), data.count(b"\r")) * len(header), "cells")
    decimal = decimal_mark(cell for row in body for cell in row)
    # A column whose cells recur may hold labels such as 007, so pandas must not see numbers in it.
    types = {
        column: object
        for column, name in enumerate(header)
        if len({row[column] for row in body if len(row) > column}) < _HEAD_ROWS // 2
        or folded(name) in map(folded, as_text)
    }
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            warnings.simplefilter("error", pd.errors.ParserWarning)
            cells = pd.read_csv(
                io.BytesIO(data),
                sep=separator,
                names=range(len(header)),
                skiprows=place + 1,
                index_col=False,
                dtype=types,
                decimal=decimal if decimal and decimal != separator else ".",
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        line = re.search(r"in line (\d+)", str(error))
        if "EOF inside string" in str(error):
            raise UserError("A quotation mark in the file is never closed. Close it.") from None
        raise UserError(
            f"Row {line[1] if line else place + 2} has more cells than the header's {len(header)}. "
            f"Name every column, and put quotation marks around text that holds {separator!r}."
        ) from None
    cells.index += place + 2
    table = Table(_named(_tidied(cells), header), decimal)
    if above := [row_number for row_number, row in enumerate(rows[:place], 1) if _filled(row)]:
        table.notes.append(f"Left out above the header: {rows_named(above)}.")
    return table


def _named(cells: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Give the columns their names, and drop those that have neither a name nor a value."""
    kept = [c for c in cells if header[c] or not _blank(cells[c]).all()]
    names = [header[column] or f"column {column + 1}" for column in kept]
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise UserError(f"Two columns are called {twice[0]!r}. Rename one of them.")
    return cells[kept].set_axis(names, axis=1)


def _blank(column: pd.Series) -> Any:
    if column.dtype != "category":
        return column.isna().to_numpy()
    texts = column.cat.categories.tolist()
    return np.array([not text.strip() for text in texts], dtype=bool)[column.cat.codes]


def _text_or_floats(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "if" and not (column.abs() > 2**53).any():
        return column.astype(float)
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # JSON's lists and objects can't be hashed.
        codes, values = pd.factorize(column.map(str, na_action="ignore"))
    # The code of a missing cell is -1, which picks the last text.
    merged, texts = pd.factorize(np.array([*map(str, values), ""], dtype=object))
    return pd.Series(pd.Categorical.from_codes(merged[codes], texts), column.index)


def _tidied(cells: pd.DataFrame) -> pd.DataFrame:
    """Return columns of one type each, without the rows that are wholly empty."""
    cells = pd.DataFrame({name: _text_or_floats(cells.pop(name)) for name in list(cells)})
    empty = np.logical_and.reduce([_blank(cells[name]) for name in cells])
    return cells[~empty] if np.any(empty) else cells


def _parsed(text: bytes, line: int | None) -> Any:
    try:
        # Three times faster than the standard parser, and it too takes the NaN that Python writes.
        return jiter.from_json(text)
    except ValueError as error:
        where = f"Line {line} is not JSON" if line else f"The file is not JSON ({error})"
        cure = 'Each line must be one whole object, such as {"gold": 1, "tree": 0}.'
        raise UserError(f"{where}. {cure}") from None


def _json_lines(data: bytes) -> Table:
    records: Iterator[tuple[int, Any]]
    if re.match(rb"\s*\[", data):
        rows = _parsed(data, None)
        size, records = len(rows), enumerate(rows, 1)
    else:
        data = data if b"\n" in data else data.replace(b"\r", b"\n")
        size, lines = data.count(b"\n"), enumerate(io.BytesIO(data), 1)
        records = ((row, _parsed(line, row)) for row, line in lines if not line.isspace())
    batches = []
    while batch := dict(islice(records, _LINES_PER_BATCH)):
        for row, record in batch.items():
            if not isinstance(record, dict):
                raise UserError(f"Row {row} is not a JSON object. Give each value a name.")
        rows = list(batch.values())
        nested = any(isinstance(value, dict) for one in rows[:50] for value in one.values())
        frame = pd.json_normalize(rows) if nested else pd.DataFrame(rows, dtype=object)
        _refuse_over(MOST_CELLS, size * frame.shape[1], "cells")
        floats = {name: float for name in frame if infer_dtype(frame[name]) == "floating"}
        batches.append(frame.astype(floats).set_axis(list(batch)))
    if not any(frame.size for frame in batches):
        raise UserError(_EMPTY)
    cells = _tidied(pd.concat(batches))
    names = [" ".join(name.split()) for name in cells]
    return Table(_named(cells.set_axis(range(len(names)), axis=1), names), ".")
