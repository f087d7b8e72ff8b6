"""Canvas: the names in its downloads, and its gradebook."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from course_cli.errors import UserError
from course_cli.grading.lms.download import File
from course_cli.grading.lms.table import Sheet, Table, from_header, number, title_words
from course_cli.grading.lms.upload import Context, Reading, Upload, is_notebook, renamed
from course_cli.grading.people import Known, Person, Sender, letters

_NAME = re.compile(r"[^\s.-]*")
_AFTER_NAME = re.compile(
    r"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+|(?<=_)\d+)"
    r"_((?P<upload>\d+)_(?P<file>.+)|(?P<page>(text|link)\.html))"
)
# In the order in which the importer wants them.
_IDENTITY = (
    *("student", "lastname", "firstname", "id", "sis user id", "sis login id"),
    *("integration id", "root account", "section"),
)
# A title may hold these beside the chapter's name, and still be the chapter's.
_FILLER = re.compile(r"(homework|hw|assignment|chapter|ch|notebook|lab|exercises?|week)( ?\d+)?")


def _readings(file: File) -> list[Upload]:
    """A name may end in a number, as "team_1" does, and then there is more than one."""
    text, found = file.path.name, []
    starts = [0, *(match.end() for match in re.finditer("_", text))] * (len(file.path.parts) == 1)
    for start in starts:
        name, match = text[: max(start - 1, 0)], _AFTER_NAME.fullmatch(text, start)
        if match and _NAME.fullmatch(name) and not name.endswith("LATE"):
            label = f"{name}_{match['id']}".lstrip("_")
            sender = Sender(label, name or label, "canvas", match["id"])
            files, serial = (
                [renamed(file, match["file"] or match["page"])],
                int(match["upload"] or 0),
            )
            found.append(
                Upload(sender, files, bool(match["late"]), "", serial, text * bool(serial))
            )
    return found


def claims(file: File) -> bool:
    return bool(_readings(file))


def _evidence(sender: Sender, known: Known) -> int:
    """2 if the id is known with this name, 1 if under another, and 0 for a stranger."""
    names = known.names_of("canvas", sender.lms_id)
    return bool(names) + (letters(sender.name) in names)


def is_known(file: File, known: Known) -> bool:
    return any(_evidence(upload.sender, known) == 2 for upload in _readings(file))


def _why_doubtful(uploads: list[Upload], context: Context) -> str:
    """A name that a student chose, such as hw_4_20231234_ann.ipynb, can look like Canvas's."""
    strangers = [u for u in uploads if _evidence(u.sender, context.known) < 2]
    names, ids = defaultdict(set), defaultdict(set)
    for sender in (upload.sender for upload in strangers):
        names[sender.lms_id].add(sender.name)
        ids[sender.name].add(sender.lms_id)
    notebooks = Counter(u.sender.label for u in strangers if is_notebook(u.files[0]))
    everyone = {upload.sender.label for upload in uploads}
    for label, count in notebooks.most_common(1):
        if count > 1 and (len(everyone) == 1 or count > max(2, len(uploads) / 2)):
            return f"{count} of its notebooks would be from one student, {label}"
    for id, own in names.items():
        if len(own) > 1:
            return f"{' and '.join(sorted(own)[:2])} would have the same id, {id}"
    for name, own in ids.items():
        if 2 * len(own) > max(len(everyone), 2) or letters(name) == letters(context.chapter):
            return f"{len(own)} of its students would be called {name}"
    return ""


def _unsure(context: Context, why: str) -> UserError:
    return UserError(
        f"Nothing was changed: {context.download} looks like Canvas's, but then {why}. If it is, "
        "add its gradebook as --roster, or --lms canvas. If each file is named by its student, "
        "add --lms folder."
    )


def _best(readings: list[Upload], usual: float | None, context: Context) -> Upload:
    """A known id decides. Failing that, one assignment's uploads have numbers close together."""
    first = readings[0]
    best = max(
        readings,
        key=lambda u: (_evidence(u.sender, context.known), -abs(u.serial - usual) if usual else 0),
    )
    # A team's number or a year may end a name.
    could_end_a_name = re.fullmatch(r"\d\d?|20\d\d", first.sender.lms_id)
    is_settled = usual or context.system or _evidence(best.sender, context.known)
    if len(readings) > 1 and could_end_a_name and not is_settled:
        raise _unsure(context, f"{first.sender.label} could also be {readings[1].sender.label}")
    return best


def read(files: list[File], context: Context) -> Reading:
    readings = [_readings(file) for file in files]
    sure = [own[0].serial for own in readings if len(own) == 1 and own[0].serial]
    uploads = [_best(own, median(sure) if sure else None, context) for own in readings]
    if not context.system and (why := _why_doubtful(uploads, context)):
        raise _unsure(context, why)
    return Reading("canvas", uploads)


def _is_header(titles: set[str]) -> bool:
    return {"id", "section"} <= titles and bool({"student", "lastname"} & titles)


def sheet_of(table: Table, path: Path) -> Sheet | None:
    titles = [[cell.strip().casefold() for cell in row] for row in table]
    header = next((row for row in titles if _is_header(set(row))), None)
    if header is None:
        return None
    margin = next(place for place, title in enumerate(header) if title)
    rows = from_header([row[margin:] for row in table], titles.index(header))
    people = {}
    for place, row in enumerate(rows[1:], 1):
        fields = dict(zip(header[margin:], (cell.strip() for cell in row), strict=False))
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


def amount(text: str) -> float | None:
    """Canvas groups thousands, so "1,000" could be one or a thousand, and is neither."""
    is_either = re.fullmatch(r"[+-]?[1-9]\d{0,2}\W\d{3}", re.sub(r"[\s'’]", "", text))
    return None if is_either else number(text)


def _identity_columns(sheet: Sheet) -> dict[str, int]:
    titles = [title.strip().casefold() for title in sheet.rows[0]]
    return {title: titles.index(title) for title in _IDENTITY if title in titles}


def _points_row(sheet: Sheet) -> list[str] | None:
    """In any language, it is the row with numbers that is no student's."""
    id = _identity_columns(sheet)["id"]
    for row in (row for row in sheet.rows[1:] if not row[id].strip()):
        if "Points Possible" in "".join(row):
            return row
    above = (row for row in sheet.rows[1 : min(sheet.people, default=0)] if not row[id].strip())
    return next((row for row in above if any(amount(cell) is not None for cell in row)), None)


def columns_named_after(sheet: Sheet, chapter: str) -> list[int]:
    """ "Homework 4: Intervals" is 04-intervals, but "04 Intervals quiz" is something else."""
    name, points, found = title_words(chapter), _points_row(sheet), []
    for place, title in enumerate(sheet.rows[0]):
        before, is_there, after = title_words(title).partition(name)
        is_total = points and points[place].strip() and not re.search(r"\d", points[place])
        if is_there and not is_total and not _FILLER.sub("", f"{before} | {after}").strip(" |"):
            found.append(place)
    return found


def add_column(sheet: Sheet, chapter: str, top: float) -> int:
    if not (points := _points_row(sheet)):
        sheet.rows.insert(1, points := ["Points Possible"] + [""] * (len(sheet.rows[0]) - 1))
        sheet.people = {place + 1: person for place, person in sheet.people.items()}
    for row in sheet.rows:
        row.append(chapter if row is sheet.rows[0] else f"{top:g}" if row is points else "")
    return len(sheet.rows[0]) - 1


def full_marks(sheet: Sheet, column: int) -> float:
    points, title = _points_row(sheet), sheet.rows[0][column]
    if points is None:
        raise UserError(
            f"Nothing was written: the sheet has lost its row Points Possible, so no score can be "
            f"scaled to {title!r}. Download it again."
        )
    if not (full := amount(points[column])) or full < 0:
        raise UserError(
            f"Nothing was written: the Points Possible of {title!r} are {points[column]!r}, to "
            "which no score can be scaled. Give the assignment its points, and download it again."
        )
    return full


def rows_to_upload(sheet: Sheet, columns: list[int]) -> Table:
    """Canvas takes every cell as a grade to set, so it gets no column but ours."""
    points = _points_row(sheet)
    assert points
    identity = list(_identity_columns(sheet).values())
    points[identity[0]] = "Points Possible"  # The importer knows the row by these words alone.
    for column in columns:
        points[column] = f"{full_marks(sheet, column):.10g}"
    rows = [sheet.rows[0], points, *(sheet.rows[place] for place in sheet.people)]
    return [[row[place] for place in identity + columns] for row in rows]
