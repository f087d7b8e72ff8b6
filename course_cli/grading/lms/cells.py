"""Decide, cell by cell, what one column of an LMS's sheet is to hold."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from msgspec import Struct

from course_cli.grading.lms import canvas, moodle
from course_cli.grading.lms.table import Sheet, number, title_words
from course_cli.grading.people import Person, could_be_in_a_file_name, folded
from course_cli.grading.register import Identity, Register
from course_cli.grading.reports.totals import Student
from course_cli.grading.standing import Row


class Exported(Struct):
    """What one export put in one column, by the id of each row."""

    system: str
    title: str
    chapters: list[str]
    scores: dict[str, float]
    number: int = 0

    def is_for(self, system: str, title: str) -> bool:
        """Canvas adds a number to a new column's title, and keeps it through a renaming."""
        if system != self.system or system == "moodle":  # Each worksheet has ids of its own.
            return system == self.system
        ours, theirs = (re.search(r"\((\d+)\)\s*$", text) for text in (self.title, title))
        return (
            ours[1] == theirs[1]
            if ours and theirs
            else title_words(title) == title_words(self.title)
        )


class Held(StrEnum):
    DROPPED = "dropped"
    EXCUSED = "excused"
    LOCKED = "locked in Moodle"
    UNCLEAR = "can't tell whose work is whose"
    HAS_SCORE = "nothing handed in, but the sheet has a score"
    NOT_DOWNLOADED = "the worksheet says that they handed in, but no download had it"
    NO_ZERO = "missing, but not set to 0"
    ABOVE = "above the maximum, which Moodle would skip"
    NOT_OURS = "the sheet has a grade that did not come from here"


@dataclass(frozen=True)
class Change:
    person: Person
    before: str
    after: str


@dataclass
class Column:
    place: int
    chapters: list[str]
    is_named: bool  # Only then is somebody else's grade replaced.
    top: float
    full: float
    scores: dict[str, float] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    held: dict[str, list[Person]] = field(default_factory=dict)
    strays: list[Row] = field(default_factory=list)  # Work that has no row in the sheet.
    misnamed: list[Row] = field(default_factory=list)  # Work that may be a group's.


def _may_be_a_group(row: Row, identity: Identity, register: Register, chapter: str) -> bool:
    """Canvas gives a group's file the group's name, and the id of just one member."""
    mentions = identity.mentions
    sent = [
        m for m in mentions if (m.chapter, m.roster, m.person.system) == (chapter, None, "canvas")
    ]
    confirmed = {folded(name) for line in register.term.all("same") for name in line.names}
    if not sent or row.group or any(folded(m.sender.label) in confirmed for m in sent):
        return False
    names = {mention.person.name for mention in identity.listings}
    return not any(could_be_in_a_file_name(name, m.person.name) for name in names for m in sent)


def _value(cell: str) -> float | None:
    return canvas.amount(cell) if number(cell) is None else number(cell)


def _rounding(sheet: Sheet, column: Column) -> float:
    """Moodle shows a grade with as many decimals as the maximum beside it, which may be none."""
    if sheet.system != "moodle":
        return 0
    shown = (cell for row in sheet.rows[1:] for cell in row[column.place : column.place + 2])
    decimals = max(len(re.sub(r"^\d*[.,]?", "", cell.strip())) for cell in shown)
    return 0.5 / 10**decimals if decimals < 2 else 0


class Filler:
    def __init__(
        self,
        sheet: Sheet,
        owners: list[Identity],
        students: dict[str, Student],
        register: Register,
        earlier: list[Exported],
        missing_as_zero: bool,
    ) -> None:
        self._sheet, self._owners, self._students = sheet, owners, students
        self._register, self._earlier, self._missing_as_zero = register, earlier, missing_as_zero
        self._locked = moodle.locked_rows(sheet) if sheet.system == "moodle" else set()
        self._rounding = 0.0

    def _survey(self, column: Column) -> set[Identity]:
        """Find the work that fits no row or not its own, and return whose it might be."""
        on_sheet, unclear = set(self._owners), set[Identity]()
        for key, student in self._students.items():
            identity = self._register.identities[key]
            rows = {
                c: row for c, row in student.rows.items() if c in column.chapters and row.history
            }
            if identity not in on_sheet:
                column.strays += list(rows.values())[:1]
                unclear.update(mention.identity for mention in identity.maybe if rows)
            else:
                odd = (
                    r for c, r in rows.items() if _may_be_a_group(r, identity, self._register, c)
                )
                column.misnamed += odd
        return unclear | {owner for owner, count in Counter(self._owners).items() if count > 1}

    def _why_held(
        self, column: Column, place: int, student: Student, score: float, ours: list[float]
    ) -> str:
        cell, person = self._sheet.rows[place][column.place].strip(), self._sheet.people[place]
        has_work = [c in student.rows and student.rows[c].history for c in column.chapters]
        if cell.upper() == "EX":
            return Held.EXCUSED
        if why := student.why_not_final(column.chapters, self._missing_as_zero):
            return why
        value = _value(cell)
        is_ours = value is not None and (
            value == score or any(abs(value - each) <= self._rounding + 1e-9 for each in ours)
        )
        if not any(has_work) and cell and value != 0:
            return Held.HAS_SCORE
        if not any(has_work) and person.submitted:
            return Held.NOT_DOWNLOADED
        if not all(has_work) and (column.strays or column.misnamed):
            return Held.NO_ZERO
        if place in self._locked:
            return Held.LOCKED
        if score > column.full and self._sheet.system == "moodle":
            return Held.ABOVE
        return Held.NOT_OURS if cell and not (is_ours or column.is_named) else ""

    def fill(self, column: Column) -> None:
        sheet, unclear = self._sheet, self._survey(column)
        title, self._rounding = sheet.rows[0][column.place], _rounding(sheet, column)
        earlier = [e.scores for e in self._earlier if e.is_for(sheet.system, title)]
        for (place, person), owner in zip(sheet.people.items(), self._owners, strict=True):
            student = self._students.get(owner.key, Student())
            score = round(student.total(column.chapters) * column.full / column.top, 2)
            ours = [scores[person.lms_id] for scores in earlier if person.lms_id in scores]
            why = (
                Held.DROPPED
                if owner in self._register.dropped
                else Held.UNCLEAR * (owner in unclear)
            )
            if why := why or self._why_held(column, place, student, score, ours):
                column.held.setdefault(why, []).append(person)
                continue
            before, after = sheet.rows[place][column.place].strip(), f"{score:.10g}"
            sheet.rows[place][column.place], column.scores[person.lms_id] = after, score
            if _value(before) != score:
                column.changes.append(Change(person, before, after))
