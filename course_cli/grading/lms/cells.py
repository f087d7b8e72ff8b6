"""Decide, cell by cell, what one column of an LMS's sheet is to hold."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from msgspec import Struct

from course_cli.grading.lms import canvas, moodle
from course_cli.grading.lms.table import Sheet, number, title_words
from course_cli.grading.people import Person, could_be_in_a_file_name, folded
from course_cli.grading.register import Identity, Register
from course_cli.grading.reports.totals import Student
from course_cli.grading.standing import Row
from course_cli.grading.worksheets import hidden_by_blind_marking


class Exported(Struct):
    """What one export put in one column, by the id of each row."""

    system: str
    title: str
    chapters: list[str]
    scores: dict[str, float]
    found: dict[str, float] = {}  # What the column held before.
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
    BLIND = "missing, but not set to 0 while blind marking hides who is meant in term.txt"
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
    found: dict[str, float] = field(default_factory=dict)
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


def _still_ours(exports: list[Exported], now: dict[str, float], rounding: float) -> set[str]:
    """Return the ids of the rows whose grade may be there because we wrote it.

    Once a sheet shows that an export was uploaded, the values that it replaced are no longer ours.
    """

    def same(one: float | None, other: float) -> bool:
        return one is not None and abs(one - other) <= rounding + 1e-9

    live, sources = defaultdict[str, list[Exported]](list), dict[str, Exported]()
    for export in [*exports, Exported("", "", [], {}, now)]:
        sources = {}
        for id, value in export.found.items():
            if source := next((e for e in live[id] if same(e.scores[id], value)), None):
                sources[id] = source
            else:  # Typed over, unless the sheet is the same old one.
                live[id] = [e for e in live[id] if same(e.found.get(id), value)]
        proofs = (e for id, e in sources.items() if not same(e.found.get(id), e.scores[id]))
        if uploaded := max(proofs, key=lambda e: e.number, default=None):
            for id in uploaded.scores:
                live[id] = [e for e in live[id] if e.number >= uploaded.number]
        for id in export.scores:
            live[id].append(export)
    return {id for id in sources if any(same(e.scores[id], now[id]) for e in live[id])}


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
        self, column: Column, place: int, student: Student, score: float, is_ours: bool
    ) -> str:
        cell, person = self._sheet.rows[place][column.place].strip(), self._sheet.people[place]
        has_work = [c in student.rows and student.rows[c].history for c in column.chapters]
        if cell.upper() == "EX":
            return Held.EXCUSED
        if why := student.why_not_final(column.chapters, self._missing_as_zero):
            return why
        value = _value(cell)
        is_ours |= value == score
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
        earlier = [e for e in self._earlier if e.is_for(sheet.system, sheet.rows[0][column.place])]
        values = {p.lms_id: _value(sheet.rows[n][column.place]) for n, p in sheet.people.items()}
        column.found = {id: value for id, value in values.items() if value is not None}
        ours = _still_ours(earlier, column.found, _rounding(sheet, column))
        blind = [c for c in column.chapters if hidden_by_blind_marking(self._register, c)]
        for (place, person), owner in zip(sheet.people.items(), self._owners, strict=True):
            student = self._students.get(owner.key, Student())
            score = round(student.total(column.chapters) * column.full / column.top, 2)
            why = (
                Held.DROPPED
                if owner in self._register.dropped
                else Held.UNCLEAR * (owner in unclear)
            )
            why = why or self._why_held(column, place, student, score, person.lms_id in ours)
            lacks_work = any(not (c in student.rows and student.rows[c].history) for c in blind)
            if why := why or Held.BLIND * (lacks_work and owner.is_anonymous):
                column.held.setdefault(why, []).append(person)
                continue
            before, after = sheet.rows[place][column.place].strip(), f"{score:.10g}"
            sheet.rows[place][column.place], column.scores[person.lms_id] = after, score
            if _value(before) != score:
                column.changes.append(Change(person, before, after))
