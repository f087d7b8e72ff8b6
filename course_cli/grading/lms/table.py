"""Read a spreadsheet as rows of text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from course_cli.errors import UserError
from course_cli.grading.people import Person
from course_cli.running.protocol import MEGABYTE
from course_cli.sheet_files import is_workbook, text_of, workbook_sheets

LARGEST_SHEET_MB = 20
MOST_CELLS = 5_000_000
_OTHER_FORMATS = (".xlsb", ".ods", ".numbers", ".pdf", ".docx", ".zip")
# Blackboard calls its text ".xls", as others do a real workbook or a web page.
_NOT_TEXT = (b"\xd0\xcf\x11\xe0", b"PK\x03\x04", b"<")
_NUMBER = re.compile(
    r"(?P<whole>[+-]?(?:\d+|\d{1,3}(?:(?P<mark>[.,])\d{3})+))"
    r"(?:(?!(?P=mark))[.,](?P<part>\d+))?(?P<power>[eE][+-]\d\d)?"
)
Table = list[list[str]]


@dataclass
class Sheet:
    system: str
    rows: Table  # The header first.
    people: dict[int, Person]  # By row.


def number(text: str) -> float | None:
    """Read a number as any language writes it. A point or a comma alone is a decimal one."""
    match = _NUMBER.fullmatch(re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text)))
    if not match:
        return None
    whole = re.sub("[.,]", "", match["whole"])
    return float(f"{whole}.{match['part'] or 0}{match['power'] or ''}")


def read_tables(path: Path) -> Iterator[Table]:
    """Yield each sheet of a workbook, or a text as each likely separator parts it. Never none."""
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > LARGEST_SHEET_MB * MEGABYTE:
        raise UserError(f"{path} is over {LARGEST_SHEET_MB} MB, too large for a class list.")
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS or (suffix == ".xls" and path.read_bytes().startswith(_NOT_TEXT)):
        raise UserError(f"{path} is in a format that can't be read. Save it as CSV or .xlsx.")
    if is_workbook(path):
        sheets = workbook_sheets(path, MOST_CELLS).values()
        yield from [list(filter(None, rows)) for rows in sheets] or [[]]
        return
    text = text_of(path)
    # Moodle puts the whole of an online text, pictures and all, in one cell.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for separator in ",;\t":
        lines = io.StringIO(text, newline="")
        yield list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def from_header(table: Table, start: int) -> Table:
    rows = [row for row in table[start:] if any(cell.strip() for cell in row)]
    width = max(place + 1 for row in rows for place, cell in enumerate(row) if cell.strip())
    return [(row + [""] * width)[:width] for row in rows]


def title_words(title: str) -> str:
    """Make "04-intervals" and Canvas's "4 Intervals (1234)" equal."""
    title = unicodedata.normalize("NFKC", title)
    words = re.findall(r"[^\W_]+", re.sub(r"\(\d+\)\s*$", "", title).casefold())
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "
