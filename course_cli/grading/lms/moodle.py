"""Moodle: the names in its downloads, and its grading worksheet."""

import re

from course_cli.errors import UserError
from course_cli.grading.lms.download import File
from course_cli.grading.lms.table import Sheet, Table, from_header, number
from course_cli.grading.lms.upload import Upload, renamed
from course_cli.grading.people import Person, Sender

NAME = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+(_(?P<file>.*))?")
_PARTICIPANT = re.compile(r"[^\W\d][^\d,;\t]*?(\d+)")  # "Participant 12", in any language.


def upload_of(file: File) -> Upload | None:
    if not (match := NAME.fullmatch(file.path.parts[0])):
        return None
    sender = Sender(f"{match['name']}_{match['id']}", match["name"], "moodle", match["id"])
    back = f"{sender.label}_assignsubmission_file_/feedback.html"
    return Upload(sender, [renamed(file, match["file"])], feedback_name=back)


def sheet_of(table: Table) -> Sheet | None:
    """Go by the values, since Moodle translates its headers."""
    filled = [row for row in table if sum(bool(cell.strip()) for cell in row) >= 4]
    ids = [_PARTICIPANT.fullmatch(row[0].strip()) for row in filled[1:]]
    if not ids or not all(ids) or len({id[0].rstrip("0123456789") for id in ids if id}) > 1:
        return None
    rows, people = from_header(filled, 0), {}
    if len(rows[0]) < 6:
        return None
    for place, (row, id) in enumerate(zip(rows[1:], ids, strict=True), 1):
        email = next((cell.strip() for cell in row[1:5] if "@" in cell), "")
        people[place] = Person(row[1].strip(), "moodle", id[1] if id else "", email)
    return Sheet("moodle", rows, people)


def grade_column(sheet: Sheet) -> int:
    """Find "Grade" in any language: it comes just before the maximum, the same in every row."""
    header, *rows = sheet.rows
    for place in reversed(range(2, len(header))):
        maxima = {number(row[place]) for row in rows}
        grades = [row[place - 1] for row in rows if row[place - 1].strip()]
        if len(maxima) == 1 and all(maxima) and all(number(g) is not None for g in grades):
            return place - 1
    raise UserError("The worksheet has no grade in points. Name its column with --column.")


def full_marks(sheet: Sheet, column: int) -> float | None:
    return number("".join(sheet.rows[1][column + 1 : column + 2]))
