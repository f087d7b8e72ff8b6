"""Canvas: the names in its downloads, and its gradebook."""

import re
from pathlib import Path

from course_cli.console import say
from course_cli.errors import UserError
from course_cli.grading.lms.download import File
from course_cli.grading.lms.table import Sheet, Table, from_header, number, title_words
from course_cli.grading.lms.upload import Upload, renamed
from course_cli.grading.people import Person, Sender

_NAME = re.compile(
    r"(?P<prefix>(?:(?P<name>[^\s.-]*?)_)??(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+|(?<=_)\d+))"
    r"_((?P<upload>\d+)_(?P<file>.+)|(?P<page>(text|link)\.html))"
)


def upload_of(file: File) -> Upload | None:
    if len(file.path.parts) > 1 or not (match := _NAME.fullmatch(file.path.name)):
        return None
    name = match["name"] or ""
    label = f"{name}_{match['id']}".lstrip("_")
    return Upload(
        Sender(label, name or label, "canvas", match["id"]),
        [renamed(file, match["file"] or match["page"])],
        late=bool(match["late"]),
        serial=int(match["upload"] or 0),
        feedback_name=f"{match['prefix']}_{match['upload'] or 0}_feedback.html",
    )


def _is_header(titles: set[str]) -> bool:
    return {"id", "section"} <= titles and bool({"student", "lastname"} & titles)


def sheet_of(table: Table, path: Path) -> Sheet | None:
    titles = [[cell.strip().casefold() for cell in row] for row in table]
    header = next((row for row in titles if _is_header(set(row))), None)
    if header is None:
        return None
    rows, people = from_header(table, titles.index(header)), {}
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


def _points_row(sheet: Sheet) -> list[str] | None:
    return next((row for row in sheet.rows if "Points Possible" in row[0]), None)


def column_for(sheet: Sheet, chapter: str, top: float) -> int:
    """Find the assignment that is named after a chapter, or add one."""
    header, points = sheet.rows[0], _points_row(sheet)
    found = [
        place
        for place, title in enumerate(header)
        if title_words(chapter) in title_words(title) and not (points and "only" in points[place])
    ]
    if len(found) > 1:
        titles = ", ".join(header[place] for place in found)
        raise UserError(f"{chapter} could go in any of: {titles}. Use --chapter with --column.")
    if found:
        return found[0]
    say(
        f"No column is named after {chapter}, so one was added. To fill another, use --column.",
        "yellow",
    )
    for row in sheet.rows:
        row.append(chapter if row is header else f"{top:g}" if row is points else "")
    return len(header) - 1


def full_marks(sheet: Sheet, column: int) -> float | None:
    points = _points_row(sheet)
    return number(points[column]) if points else None
