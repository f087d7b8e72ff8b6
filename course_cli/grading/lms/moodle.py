"""Moodle: the names in its downloads, and its grading worksheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from course_cli.errors import UserError
from course_cli.grading.lms.download import File
from course_cli.grading.lms.table import Sheet, Table, from_header, number
from course_cli.grading.lms.times import time_in
from course_cli.grading.lms.upload import Context, Reading, Upload, renamed
from course_cli.grading.people import Person, Sender, folded, letters

# The number is a participant's or a group's. Those in no group share a folder without one.
_NAME = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+(_(?P<file>.*))?")
_PARTICIPANT = re.compile(r"([^\W\d][^\d,;\t]*?)(\d+)")  # "Participant 12", in any language.
_STATUS = re.compile(r"status|statut|estado|estat|stato|stav|tila|статус|状态|ステータス", re.I)
_ORDER = (
    *("identifier", "full name", "status", "grade", "maximum grade", "grade can be changed"),
    *("last modified (submission)", "last modified (grade)"),
)
_AS_IT_CAME = "Download it again, and leave its columns as they are."
_NO = re.compile(r"no|non|nein|nee|nej|nei|não|nie|ne|nem|ei|нет|否|いいえ", re.I)


def claims(file: File) -> bool:
    return bool(_NAME.fullmatch(file.path.parts[0]))


def feedback_name(sender: Sender) -> str:
    """Moodle goes by the number, which it looks for after the first underscore."""
    name = re.sub(r"[_/\\]", " ", sender.name)
    return f"{name}_{sender.lms_id}_assignsubmission_file_/feedback.html" * bool(sender.lms_id)


def read(files: list[File], context: Context) -> Reading:
    reading = Reading("moodle")
    for file in files:
        match = _NAME.fullmatch(file.path.parts[0])
        assert match
        name, id = match["name"], match["id"] or ""
        sender = Sender(f"{name}_{id}" if id else name, name, "moodle", id)
        files = [renamed(file, match["file"])]
        reading.uploads.append(Upload(sender, files, feedback_name=feedback_name(sender)))
    return reading


@dataclass
class Fit:
    """Whom each folder of a download is for, by a worksheet."""

    people: dict[Sender, list[Person]]
    by_group: bool = False


def group_in_name(sender: Sender, person: Person) -> str:
    """Older versions give each member a copy of the group's work, in "Group-Name_number"."""
    starts = (sender.name[: dash.start()] for dash in re.finditer("-", sender.name))
    details = {letters(detail) for detail in person.details} - {""}
    return max((start for start in starts if letters(start) in details), key=len, default="")


def _is_called(person: Person, sender: Sender) -> bool:
    """A site may put the user name before the name, or the family name first."""
    group = group_in_name(sender, person)
    name = sender.name.removeprefix(f"{group}-") if group else sender.name
    ours, theirs = ({letters(word) for word in each.split()} for each in (person.name, name))
    return (len(ours) > 1 and ours <= theirs) or letters(person.name) == letters(name)


def _by_number(
    senders: Sequence[Sender], people: Sequence[Person], hidden: Collection[Sender]
) -> Fit:
    by_id = {person.lms_id: person for person in people}
    paired = {sender: by_id[sender.lms_id] for sender in senders if sender.lms_id in by_id}
    sure = {
        sender: person
        for sender, person in paired.items()
        if sender in hidden or _is_called(person, sender)
    }
    # If most names agree, the numbers are this assignment's, and another name is a changed one.
    trusted = paired if 2 * len(sure) >= len(paired) else sure
    return Fit({sender: [person] for sender, person in trusted.items()})


def _by_group(senders: Sequence[Sender], people: Sequence[Person], column: int) -> Fit:
    groups: dict[str, dict[str, list[Person]]] = defaultdict(lambda: defaultdict(list))
    for person in people:
        for group in filter(None, person.details[column : column + 1]):
            groups[letters(group)][folded(group.replace("_", " "))].append(person)
    ids = Counter(name for name, _ in {(folded(s.name), s.lms_id) for s in senders})
    found = {}
    for sender in senders:
        alike, name = groups.get(letters(sender.name), {}), folded(sender.name)
        if name in alike or len(alike) == 1:
            members = alike.get(name) or next(iter(alike.values()))
            found[sender] = members if ids[name] == 1 else []  # Two groups may have one name.
    return Fit(found, by_group=True)


def fit(
    senders: Sequence[Sender], people: Sequence[Person], hidden: Collection[Sender] = ()
) -> Fit:
    """A group's number looks like a participant's, so the names decide, for the whole download."""
    columns = range(max((len(person.details) for person in people), default=0))
    fits = [_by_group(senders, people, column) for column in reversed(columns)]
    return max([_by_number(senders, people, hidden), *fits], key=lambda found: len(found.people))


def _grade_place(rows: Table) -> int | None:
    """Find "Grade" in any language: it comes just before the maximum, the same in every row."""
    for place in reversed(range(3, len(rows[0]))):
        most, *others = {row[place].strip() for row in rows[1:]}
        grades = {row[place - 1].strip() for row in rows[1:]} - {""}
        scale = [step.strip() for step in most.splitlines()]
        in_points = all(number(cell) is not None for cell in (most, *grades))
        if not others and (in_points or (len(scale) > 1 and grades <= set(scale))):
            return place - 1
    return None


def _time_columns(rows: Table, grade: int) -> list[int]:
    """When the submission and the grade were last modified, in that order."""

    def is_time(cell: str) -> bool:
        return cell.strip() == "-" or (len(cell) < 80 and bool(re.search(r"\d[:.]\d\d\b", cell)))

    return [
        place
        for place in range(grade + 2, len(rows[0]))
        if "last modified" in rows[0][place].casefold() or all(is_time(r[place]) for r in rows[1:])
    ]


def _is_blind(rows: Table, grade: int) -> bool:
    """Blind marking leaves out the names, so that the status comes second."""
    seconds = {row[1] for row in rows[1:]}
    return (
        grade == 2
        or bool(_STATUS.fullmatch(rows[0][1].strip()))
        or 3 * len(seconds) < len(rows) - 1
    )


def _read_status(person: Person, status: str) -> None:
    """In each language, a draft has a remark in brackets, and only an extension has a date."""
    first, *rest = re.split(r"\s[-–—]\s|\n", status.strip())
    person.is_draft = first.rstrip().endswith((")", "）"))
    times = (time_in(re.sub(r"^\D*[:：]", "", part)) for part in rest)
    person.extended_to = max(times, default="")


def _require_order(titles: list[str]) -> None:
    """Columns are read by their places, which English titles can confirm."""
    known = [title for cell in titles if (title := cell.strip().casefold()) in _ORDER]
    if {"identifier", "maximum grade"} <= set(known) and known != sorted(known, key=_ORDER.index):
        raise UserError(f"This Moodle worksheet has its columns in another order. {_AS_IT_CAME}")


def why_unreadable(table: Table) -> str:
    """Name the damage, if it has a worksheet's participants."""
    rows = [row for row in table if sum(bool(cell.strip()) for cell in row) >= 4][1:]
    for place, cells in enumerate(zip(*rows, strict=False)):
        found = [_PARTICIPANT.fullmatch(cell.strip()) for cell in cells]
        words = {match[1] if match else "" for match in found}
        if len(words) == 1 and len(min(words)) > 2:  # "u101" is a login.
            fault = "its participants' numbers are not in the first column" * bool(place) or (
                "it has no column of grades followed by their maximum, the same number in each row"
            )
            return f"looks like a Moodle grading worksheet, but {fault}. {_AS_IT_CAME}"
    return ""


def sheet_of(table: Table) -> Sheet | None:
    """Go by the values, since Moodle translates its headers."""
    filled = [row for row in table if sum(bool(cell.strip()) for cell in row) >= 4]
    margin = min((next(p for p, c in enumerate(row) if c.strip()) for row in filled), default=0)
    filled = [row[margin:] for row in filled]
    _require_order(filled[0] if filled else [])
    ids = [match for row in filled[1:] if (match := _PARTICIPANT.fullmatch(row[0].strip()))]
    if len(ids) < len(filled) - 1 or len({id[1] for id in ids}) != 1:
        return None
    rows, people = from_header(filled, 0), {}
    if (grade := _grade_place(rows)) is None:
        return None
    is_blind, times = _is_blind(rows, grade), _time_columns(rows, grade)
    status = next((p for p in range(grade) if _STATUS.fullmatch(rows[0][p].strip())), None)
    for place, (row, id) in enumerate(zip(rows[1:], ids, strict=True), 1):
        details = [cell.strip() for cell in row[2:grade]]
        email = next((cell for cell in details if re.fullmatch(r"\S+@\S+\.\w+", cell)), "")
        person = Person((id[1] if is_blind else row[1]).strip(), "moodle", id[2], email)
        person.details, person.is_anonymous = details, is_blind
        person.submitted = time_in(row[times[0]]) if len(times) > 1 else ""
        # Under a title that we don't know, a status that has more to tell is the longest cell.
        _read_status(person, row[status] if status else max(row[1:grade], key=len))
        people[place] = person
    return Sheet("moodle", rows, people)


def grade_column(sheet: Sheet) -> int:
    place = _grade_place(sheet.rows)
    assert place
    return place


def full_marks(sheet: Sheet, column: int) -> float:
    if column != grade_column(sheet):
        raise UserError(
            f"Nothing was written: Moodle takes grades only from the column "
            f"{sheet.rows[0][grade_column(sheet)]!r}, not from {sheet.rows[0][column]!r}."
        )
    most = sheet.rows[1][column + 1].strip()
    if re.fullmatch(r"[1-9][.,]000", most):
        raise UserError(
            f"Nothing was written: the maximum {most} could be {most[0]} or {most[0]}000. "
            "Write it in the sheet without a comma or point."
        )
    if not (full := number(most)):
        graded = f"on the scale {'/'.join(most.splitlines())}" if full is None else "out of 0"
        raise UserError(
            f"Nothing was written: this assignment is graded {graded}, so Moodle would skip "
            "points. Set its grade type to Point, and download the worksheet again."
        )
    return full


def locked_rows(sheet: Sheet) -> set[int]:
    """ "Grade can be changed" follows the maximum, or the state of the marking workflow."""
    first = grade_column(sheet) + 2
    cells = (
        (place, cell) for place in sheet.people for cell in sheet.rows[place][first : first + 2]
    )
    return {place for place, cell in cells if _NO.fullmatch(cell.strip())}


def rows_to_upload(sheet: Sheet) -> Table:
    """Moodle needs the time of the last grade, and would set the comments to whatever it got."""
    grade = grade_column(sheet)
    columns = [*range(grade + 2), *_time_columns(sheet.rows, grade)]
    return [[row[place] for place in columns] for row in sheet.rows]
