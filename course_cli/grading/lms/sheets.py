"""Read a Canvas gradebook, a Moodle worksheet or a plain roster."""

import re
from pathlib import Path

from course_cli.errors import UserError
from course_cli.grading.lms import canvas, moodle
from course_cli.grading.lms.table import Sheet, Table, from_header, read_tables
from course_cli.grading.people import Person, letters
from course_cli.sheet_files import is_workbook

_KEY_HEADER = re.compile(r"student|name|\bs?id\b|_id|definedid|login|e-?mail|user", re.I)
_PART_OF_NAME = re.compile(r"(first|last|given|family|sur).?name", re.I)
_WHOLE_NAME = re.compile(r"(full|student)?.?name", re.I)


def _several_sheets(path: Path, what: str) -> UserError:
    return UserError(f"Several sheets of {path} could be {what}. Save the right one as CSV.")


def _lms_sheet(tables: list[Table], path: Path) -> Sheet | None:
    sheets = (canvas.sheet_of(table, path) or moodle.sheet_of(table) for table in tables)
    found = list(filter(None, sheets))
    if len(found) > 1 and is_workbook(path):
        raise _several_sheets(path, "a gradebook")
    return found[0] if found else None


def read_sheet(path: Path) -> Sheet:
    if sheet := _lms_sheet(tables := list(read_tables(path)), path):
        return sheet
    if why := max(map(moodle.why_unreadable, tables)):
        raise UserError(f"{path} {why}")
    raise UserError(
        f"{path} is neither a Canvas gradebook (Student, ID, Section) nor a Moodle grading "
        "worksheet. Download one from your LMS."
    )


def _has_titles(table: Table) -> bool:
    cells = (cell for row in table[:10] for cell in row if len(cell.split()) <= 3)
    return any(map(_KEY_HEADER.search, cells))


def _plain_roster(table: Table) -> list[Person]:
    widths = [sum(bool(cell.strip()) for cell in row) for row in table]
    start = next(place for place, width in enumerate(widths) if width >= min(2, max(widths)))
    rows = [[cell.strip() for cell in row] for row in from_header(table, start)]
    keys = [
        place
        for place, title in enumerate(rows[0])
        if _KEY_HEADER.search(title) and not re.search(r"[\d@]", title)
    ]
    if not keys:
        return [Person(", ".join(filter(None, row))) for row in rows if letters("".join(row))]
    parts = [place for place in keys if _PART_OF_NAME.search(rows[0][place])]
    spoken = sorted(parts, key=lambda place: not re.search("first|given", rows[0][place], re.I))
    spoken = [place for place in keys if _WHOLE_NAME.fullmatch(rows[0][place])][:1] or spoken
    people = []
    for row in rows[1:]:
        # Brightspace puts a # before each id and user name.
        names = [row[place].lstrip("#") for place in keys if place not in parts]
        names.append(" ".join(row[place] for place in parts).strip())
        if names := [name for name in names if name]:
            email = next((name for name in names if "@" in name), "")
            full_name = " ".join(row[place] for place in spoken).strip()
            people.append(Person(names[0], email=email, aliases=names[1:], full_name=full_name))
    return people


def read_roster(path: Path) -> list[Person]:
    """Read an LMS sheet, a table with a header, or a list with one student on each line."""
    tables = [
        [row for row in table if row and not row[0].startswith("sep=")]
        for table in read_tables(path)
    ]
    if sheet := _lms_sheet(tables, path):
        people = list(sheet.people.values())
    elif len(tables) > 1 and is_workbook(path):
        tables = list(filter(_has_titles, tables))
        if len(tables) != 1:
            raise _several_sheets(path, "the class list")
        people = _plain_roster(tables[0])
    elif any(cell.strip() for row in tables[0] for cell in row):
        people = _plain_roster(max(tables, key=lambda table: sum(map(len, table))))
    else:
        people = []
    if not people:
        raise UserError(f"{path} lists no students. Give a list with one on each line.")
    return people
