"""Read term.txt, in which the instructor decides about deadlines and people."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from course_cli.chapter.layout import pick_chapter
from course_cli.errors import UserError
from course_cli.sheet_files import text_of

TERM = "term.txt"
_LARGEST_KB = 1000
TEMPLATE = """\
# What you decide about this term. Copy an example, take away its #, and change it.
# The next `course grade`, `review` or `export` follows this file. No line loses a mark.
# Name a student as grades.csv or the roster does, or by email address. A ; parts two names.

# Late work. A percentage is of the chapter's maximum, and each day that has begun counts.
# If your LMS charges for lateness too, switch one of the two off.
# late penalty: 10% a day, at most 50%
# late penalty 11: 2 points

# Deadlines are by the clock that your LMS shows you. Canvas needs none: it flags late work.
# deadline 04: 2026-10-02 23:59
# grace: 15 minutes
# Gradescope's times are in UTC, so there the deadlines need their zone.
# time zone: Europe/Amsterdam

# An extension runs until a time, for some days, or without end.
# extension 04: STUDENT; 2026-10-05 12:00
# extension 04: STUDENT; 3 days
# extension 04: STUDENT

# How late someone was, where the download does not tell.
# late 04: STUDENT; 2 days

# Partners share one piece of work and its score, in one chapter or in all.
# partners 04: STUDENT; STUDENT
# partners: STUDENT; STUDENT
# Work that came under a group's name, and then the members.
# group 04: GROUP; STUDENT; STUDENT

# Someone who left, or a name that is no student.
# dropped: STUDENT

# Two names that are one person.
# same: NAME; NAME
"""
_NUMBER = r"\d{1,4}(?:[.,]\d+)?"
_AMOUNT = rf"({_NUMBER}) ?(%|points?)"
_PENALTY = re.compile(rf"{_AMOUNT}( (?:a|per) day)?(?:,? at most {_AMOUNT})?")
_SPAN = re.compile(rf"({_NUMBER}) ?(minute|hour|day)s?")
_TIME = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?")


@dataclass(frozen=True)
class Amount:
    size: float
    is_percent: bool

    def points(self, top: float) -> float:
        return self.size * top / 100 if self.is_percent else self.size


@dataclass(frozen=True)
class Penalty:
    amount: Amount
    is_daily: bool
    most: Amount | None


@dataclass(eq=False)
class Line:
    """One decision. Its ``chapter`` is empty if it holds for all."""

    path: Path
    number: int
    kind: str
    chapter: str = ""
    names: list[str] = field(default_factory=list)
    time: datetime | None = None
    span: timedelta | None = None
    penalty: Penalty | None = None
    zone: ZoneInfo | None = None

    def mistake(self, text: str) -> UserError:
        return UserError(f"{self.path}, line {self.number}: {text}")


@dataclass
class Term:
    lines: list[Line] = field(default_factory=list)

    def all(self, kind: str, chapter: str = "") -> list[Line]:
        """Return the lines for every chapter, and then those for this one alone."""
        found = (line for line in self.lines if line.kind == kind and line.chapter in ("", chapter))
        return sorted(found, key=lambda line: bool(line.chapter))

    def one(self, kind: str, chapter: str = "") -> Line | None:
        return next(reversed(self.all(kind, chapter)), None)


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _time(text: str) -> datetime | None:
    """A deadline holds through its last minute, or through its day if it has no time."""
    if match := _TIME.fullmatch(text):
        ends = (0, 0, 0, 23, 59, 59)
        year, month, day, hour, minute, second = (
            int(part or end) for part, end in zip(match.groups(), ends, strict=True)
        )
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, second) if 1970 < year < 3000 else None
    return None


def _span(text: str) -> timedelta | None:
    match = _SPAN.fullmatch(text.lower())
    return timedelta(**{f"{match[2]}s": _number(match[1])}) if match else None


def _penalty(line: Line, text: str) -> None:
    if not (match := _PENALTY.fullmatch(text.lower())):
        raise line.mistake("write the penalty as `2 points`, `10%` or `10% a day, at most 50%`.")
    size, unit, daily, most, its_unit = match.groups()
    limit = Amount(_number(most), its_unit == "%") if most else None
    line.penalty = Penalty(Amount(_number(size), unit == "%"), bool(daily), limit)


def _deadline(line: Line, text: str) -> None:
    line.time = _time(text)
    if line.time is None:
        raise line.mistake(f"{text!r} is not a time. Write it as 2026-10-02 23:59.")


def _grace(line: Line, text: str) -> None:
    line.span = _span(text)
    if line.span is None:
        raise line.mistake("write the grace as `15 minutes`, `2 hours` or `1 day`.")


def _zone(line: Line, text: str) -> None:
    try:
        line.zone = ZoneInfo(text)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise line.mistake(
            f"there is no time zone {text!r}. Name one as America/Chicago."
        ) from None


def _names(line: Line, text: str) -> None:
    line.names = [name.strip() for name in text.split(";") if name.strip()]
    least = 1 if line.kind == "dropped" else 2
    if len(line.names) < least:
        raise line.mistake(f"`{line.kind}` needs {least} or more names, with a ; between them.")


def _student_and_time(line: Line, text: str) -> None:
    name, _, when = (part.strip() for part in text.partition(";"))
    line.names, line.time, line.span = [name], _time(when), _span(when)
    if not name or (line.time is None and line.span is None and (when or line.kind == "late")):
        raise line.mistake("write one student, a ; and then `2 days` or `2026-10-05 12:00`.")


# How to read each kind of line, and whether it names a chapter: always, never, or as you like.
_KINDS: dict[str, tuple[Callable[[Line, str], None], bool | None]] = {
    "late penalty": (_penalty, None),
    "deadline": (_deadline, True),
    "grace": (_grace, None),
    "time zone": (_zone, False),
    "extension": (_student_and_time, None),
    "late": (_student_and_time, True),
    "partners": (_names, None),
    "group": (_names, None),
    "dropped": (_names, False),
    "same": (_names, False),
}
_LINE = re.compile(rf"({'|'.join(_KINDS)})(?: ([^:]+?))? ?: ?(.*)", re.I)


def _line(path: Path, number: int, text: str, chapters: Collection[str]) -> Line:
    line = Line(path, number, "")
    if not (match := _LINE.fullmatch(text)):
        raise line.mistake(f"start with one of {', '.join(_KINDS)}, and then a colon.")
    line.kind = match[1].lower()
    read, has_chapter = _KINDS[line.kind]
    if has_chapter is not None and has_chapter != bool(match[2]):
        raise line.mistake(
            f"name the chapter, as in `{line.kind} 04:`."
            if has_chapter
            else f"`{line.kind}` holds for the whole term. Take away {match[2]!r}."
        )
    try:
        line.chapter = pick_chapter(chapters, match[2]) if match[2] else ""
    except UserError as error:
        raise line.mistake(str(error)) from None
    read(line, match[3])
    return line


def term_text(folder: Path) -> str:
    path = folder / TERM
    if not path.exists():
        return ""
    if path.stat().st_size > _LARGEST_KB * 1000:
        raise UserError(f"{path} is over {_LARGEST_KB:,} KB, too large for what it should hold.")
    return text_of(path)


def parse_term(folder: Path, text: str, chapters: Collection[str]) -> Term:
    term, first = Term(), dict[tuple[str, str], int]()
    for number, raw in enumerate(re.split(r"\r\n?|\n", text), 1):
        # "Group #2" is a name, so a comment after a decision needs a space on both sides.
        if words := " ".join(re.sub(r"^\s*#.*|\s#(\s.*)?$", "", raw).split()):
            term.lines.append(line := _line(folder / TERM, number, words, chapters))
            earlier = first.setdefault((line.kind, line.chapter), number)
            if not line.names and earlier != number:
                raise line.mistake(f"line {earlier} gives this {line.kind} already. Keep one.")
    return term
