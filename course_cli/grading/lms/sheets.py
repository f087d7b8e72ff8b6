"""Read a Canvas gradebook, a Moodle worksheet or a plain roster, and write spreadsheets safely."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bs4.dammit import UnicodeDammit

from course_cli.errors import UserError
from course_cli.grading.lms.layouts import Sender
from course_cli.running.protocol import MEGABYTE

LARGEST_SHEET_MB = 20
Table = list[list[str]]

_PARTICIPANT = re.compile(r"[^\W\d][^\d,;\t]*?(\d+)")  # "Participant 12", in any language.
_KEY_HEADER = re.compile(r"student|name|\bid\b|_id|login|e-?mail|user", re.I)
_PART_OF_NAME = re.compile(r"(first|last|given|family|sur).?name", re.I)


@dataclass
class Person:
    name: str
    system: str = "folder"
    lms_id: str = ""
    email: str = ""
    aliases: list[str] = field(default_factory=list)  # Whatever a folder may be named after.


@dataclass
class Sheet:
    system: str
    rows: Table  # The header first.
    people: dict[int, Person]  # By row.


def number(text: str) -> float | None:
    """Read a number with a decimal point or a decimal comma."""
    text = text.strip().replace(",", ".")
    return float(text) if re.fullmatch(r"[+-]?\d+(\.\d+)?", text) else None


def _tables(path: Path) -> Iterator[Table]:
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
        text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
        for separator in ",;\t":
            lines = io.StringIO(text or "", newline="")
            yield list(csv.reader(lines, delimiter=separator))
    except (csv.Error, zipfile.BadZipFile, KeyError) as error:
        raise UserError(f"{path} can't be read ({error}). Save it as CSV.") from None


def _from_header(table: Table, start: int) -> Table:
    rows = [row for row in table[start:] if any(cell.strip() for cell in row)]
    width = max(place + 1 for row in rows for place, cell in enumerate(row) if cell.strip())
    return [(row + [""] * width)[:width] for row in rows]


def _is_canvas_header(titles: set[str]) -> bool:
    return {"id", "section"} <= titles and bool({"student", "lastname"} & titles)


def _canvas(table: Table, path: Path) -> Sheet | None:
    titles = [[cell.strip().casefold() for cell in row] for row in table]
    header = next((row for row in titles if _is_canvas_header(set(row))), None)
    if header is None:
        return None
    rows, people = _from_header(table, titles.index(header)), {}
    for place, row in enumerate(rows[1:], 1):
        fields = dict(zip(header, (cell.strip() for cell in row), strict=False))
        name = (
            fields.get("student") or f"{fields.get('lastname', '')}, {fields.get('firstname', '')}"
        )
        if not fields["id"] or name in ("Student, Test", "Test Student"):
            continue
        if not (id := re.fullmatch(r"(\d+)([.,]0{1,2})?", fields["id"])):
            raise UserError(
                f"In {path}, the ID of {name} is {fields['id']!r}, which a spreadsheet has "
                "reformatted. Download the sheet again."
            )
        aliases = [fields.get(key, "") for key in ("sis user id", "sis login id")]
        people[place] = Person(name, "canvas", id[1], aliases=aliases)
    return Sheet("canvas", rows, people)


def _moodle(table: Table) -> Sheet | None:
    """Go by the values, since Moodle translates its headers."""
    filled = [row for row in table if sum(bool(cell.strip()) for cell in row) >= 4]
    ids = [_PARTICIPANT.fullmatch(row[0].strip()) for row in filled[1:]]
    if not ids or not all(ids) or len({id[0].rstrip("0123456789") for id in ids if id}) > 1:
        return None
    rows, people = _from_header(filled, 0), {}
    if len(rows[0]) < 6:
        return None
    for place, (row, id) in enumerate(zip(rows[1:], ids, strict=True), 1):
        email = next((cell.strip() for cell in row[1:5] if "@" in cell), "")
        people[place] = Person(row[1].strip(), "moodle", id[1] if id else "", email)
    return Sheet("moodle", rows, people)


def _lms_sheet(tables: list[Table], path: Path) -> Sheet | None:
    return next(filter(None, (_canvas(table, path) or _moodle(table) for table in tables)), None)


def read_sheet(path: Path) -> Sheet:
    if sheet := _lms_sheet(list(_tables(path)), path):
        return sheet
    raise UserError(
        f"{path} is neither a Canvas gradebook (Student, ID, Section) nor a Moodle grading "
        "worksheet. Download one from your LMS."
    )


def _plain_roster(table: Table) -> list[Person]:
    widths = [sum(bool(cell.strip()) for cell in row) for row in table]
    start = next(place for place, width in enumerate(widths) if width >= min(2, max(widths)))
    rows = [[cell.strip() for cell in row] for row in _from_header(table, start)]
    keys = [
        place
        for place, title in enumerate(rows[0])
        if _KEY_HEADER.search(title) and not re.search(r"[\d@]", title)
    ]
    if not keys:
        return [Person(", ".join(filter(None, row))) for row in rows]
    parts = [place for place in keys if _PART_OF_NAME.search(rows[0][place])]
    people = []
    for row in rows[1:]:
        names = [row[place] for place in keys if place not in parts]
        names.append(" ".join(row[place] for place in parts).strip())
        if names := [name for name in names if name]:
            email = next((name for name in names if "@" in name), "")
            people.append(Person(names[0], email=email, aliases=names[1:]))
    return people


def read_roster(path: Path) -> list[Person]:
    """Read an LMS sheet, a table with a header, or a list with one student on each line."""
    tables = [
        [row for row in table if row[:1] and not row[0].startswith("sep=")]
        for table in _tables(path)
    ]
    if sheet := _lms_sheet(tables, path):
        people = list(sheet.people.values())
    elif any(cell.strip() for row in tables[0] for cell in row):
        people = _plain_roster(max(tables, key=lambda table: sum(map(len, table))))
    else:
        people = []
    if not people:
        raise UserError(f"{path} lists no students. Give a list with one on each line.")
    return people


def _key(text: str) -> str:
    """Make "Doe, Jane" and "jane doe" equal."""
    words = re.split(r"[\s,]+", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(sorted(filter(None, words)))


class Directory:
    """Finds the people that a submission may belong to."""

    def __init__(self, people: Sequence[Person]) -> None:
        self._systems = {person.system for person in people}
        self._by_id: dict[str, set[int]] = defaultdict(set)
        self._by_alias: dict[str, set[int]] = defaultdict(set)
        for place, person in enumerate(people):
            self._by_id[person.lms_id].add(place)
            as_in_canvas = re.sub(r"\W", "", person.name)
            names = [person.name, as_in_canvas, person.lms_id, person.email, *person.aliases]
            for alias in filter(None, names + [name.partition("@")[0] for name in names]):
                self._by_alias[_key(alias)].add(place)

    def find(self, sender: Sender) -> set[int]:
        if sender.lms_id and sender.system in self._systems:
            return self._by_id[sender.lms_id]
        found = (self._by_alias[_key(text)] for text in (sender.label, sender.lms_id, sender.name))
        return next(filter(None, found), set())


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and len(cell.strip()) > 1
    return f"'{cell}" if is_formula and number(cell) is None else cell


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def spreadsheet(rows: Iterable[Sequence[str | float | None]]) -> str:
    """Return CSV for a person to open. Excel reads accents only after a byte-order mark."""

    def written(cell: str | float | None) -> str:
        return as_text(cell) if isinstance(cell, str) else "" if cell is None else f"{cell:g}"

    text = csv_text([written(cell) for cell in row] for row in rows)
    return text if text.isascii() else f"\ufeff{text}"
