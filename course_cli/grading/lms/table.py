"""Read a spreadsheet as rows of text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from course_cli.errors import UserError
from course_cli.grading.people import Person
from course_cli.running.protocol import MEGABYTE

LARGEST_SHEET_MB = 20
Table = list[list[str]]


@dataclass
class Sheet:
    system: str
    rows: Table  # The header first.
    people: dict[int, Person]  # By row.


def number(text: str) -> float | None:
    """Read a number with a decimal point or a decimal comma."""
    text = text.strip().replace(",", ".")
    return float(text) if re.fullmatch(r"[+-]?\d+(\.\d+)?", text) else None


def read_tables(path: Path) -> Iterator[Table]:
    """Yield the file as read with each separator that a spreadsheet may have used."""
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > LARGEST_SHEET_MB * MEGABYTE:
        raise UserError(f"{path} is over {LARGEST_SHEET_MB} MB, too large for a class list.")
    try:
        if path.suffix.lower() == ".xlsx":
            import openpyxl

            book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), True, data_only=True)
            cells = book.worksheets[0].values
            yield [["" if cell is None else str(cell) for cell in row] for row in cells]
            return
        from bs4.dammit import UnicodeDammit

        text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
        for separator in ",;\t":
            lines = io.StringIO(text or "", newline="")
            yield list(csv.reader(lines, delimiter=separator))
    except (csv.Error, zipfile.BadZipFile, KeyError) as error:
        raise UserError(f"{path} can't be read ({error}). Save it as CSV.") from None


def from_header(table: Table, start: int) -> Table:
    rows = [row for row in table[start:] if any(cell.strip() for cell in row)]
    width = max(place + 1 for row in rows for place, cell in enumerate(row) if cell.strip())
    return [(row + [""] * width)[:width] for row in rows]


def title_words(title: str) -> str:
    """Make "04-intervals" and Canvas's "4 Intervals (1234)" equal."""
    words = re.findall(r"[^\W_]+", re.sub(r"\(\d+\)\s*$", "", title).casefold())
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "
