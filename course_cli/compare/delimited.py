"""Read CSV and its relatives, whatever separates the cells and stands above the header."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from course_cli.compare.cells import decimal_mark, folded
from course_cli.compare.request import Decimal
from course_cli.compare.table import (
    EMPTY,
    MOST_BYTES,
    MOST_CELLS,
    Table,
    refuse_over,
    tidied,
    with_names,
)
from course_cli.compare.wording import rows_named
from course_cli.errors import UserError

_HEAD_ROWS = 1000
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def row_naming(rows: list[list[str]], named: Sequence[str]) -> int | None:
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


def _starts_blank(row: list[str]) -> bool:
    return _filled(row) > 1 and not row[0].strip()


def _header_place(rows: list[list[str]], named: Sequence[str]) -> int:
    """Return the row that has the named columns, or else the first that is about full."""
    place = row_naming(rows, named)
    if place is not None:
        return place
    full = np.median([_filled(row) for row in rows if _filled(row)])
    # pandas and R leave the name of their first column blank.
    return next(p for p, row in enumerate(rows) if _filled(row) + _starts_blank(row) >= full)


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
        raise UserError(EMPTY)
    return max(layouts, key=lambda layout: layout[0])[1:]


def _decimal(body: list[list[str]], separator: str, declared: Decimal | None) -> str | None:
    """Where commas don't part the cells, 1.021 may well be a thousand and twenty-one."""
    if declared:
        return "," if declared is Decimal.comma else "."
    cells = [cell.strip() for row in body for cell in row]
    mark = decimal_mark(cells)
    either = next(filter(_EITHER_MARK.fullmatch, cells), None)
    if mark is None and either and (separator != "," or "," in either):
        raise UserError(
            f"The file does not show whether the mark in {either!r} parts thousands or decimals. "
            "Say which it writes before decimals: --decimal point or --decimal comma."
        )
    return mark


def read_delimited(
    data: bytes, named: Sequence[str], as_text: Sequence[str], declared: Decimal | None
) -> Table:
    separator, rows, place = _layout(data, named)
    header, body = [" ".join(name.split()) for name in rows[place]], rows[place + 1 :]
    refuse_over(MOST_CELLS, max(data.count(b"\n"), data.count(b"\r")) * len(header), "cells")
    decimal = _decimal(body, separator, declared)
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
            "Name every column, even R's row names, and put quotation marks around text that "
            f"holds {separator!r}."
        ) from None
    cells.index += place + 2
    table = Table(with_names(tidied(cells), header), decimal)
    if above := [row_number for row_number, row in enumerate(rows[:place], 1) if _filled(row)]:
        table.notes.append(f"Left out above the header: {rows_named(above)}.")
    return table
