"""How each student is getting on across the chapters, and who is falling behind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import mean, median

from course_cli.grading.reports.totals import Student, students
from course_cli.grading.standing import Row, Status

LOW, SLIP, RECENT = 0.5, 0.25, 3


class Sign(StrEnum):
    MISSING = "missing"
    UNREADABLE = "unreadable"
    LOW = "low"
    SLIPPED = "slipped"


@dataclass
class Progress:
    name: str
    rows: dict[str, Row]
    shares: dict[str, float]  # Of the points that are settled, by chapter.
    expected: list[str]  # The chapters that they should have handed in by now.
    signs: dict[str, Sign] = field(default_factory=dict)  # Only if they are falling behind.

    @property
    def average(self) -> float | None:
        """What is missing counts as nothing. What could not be read does not count."""
        lacking = [c for c in self.expected if _status(self.rows.get(c)) is Status.MISSING]
        shares = [*self.shares.values(), *[0] * len(lacking)]
        return sum(shares) / len(shares) if shares else None


@dataclass(frozen=True)
class Term:
    chapters: list[str]
    due: list[str]  # Those that at least half of the class has handed in.
    medians: dict[str, float]
    behind: list[Progress]
    others: list[Progress]


def _status(row: Row | None) -> Status:
    return row.status if row else Status.MISSING


def _in_order(name: str) -> list[str | int]:
    """Put hw2 before hw10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name))]


def _sign(progress: Progress, chapter: str, medians: Mapping[str, float]) -> Sign | None:
    status, shares = _status(progress.rows.get(chapter)), progress.shares
    if chapter not in shares:
        return {Status.MISSING: Sign.MISSING, Status.UNREADABLE: Sign.UNREADABLE}.get(status)
    if shares[chapter] < LOW:
        return Sign.LOW
    # Against the class's median, so that a hard chapter is nobody's slip.
    earlier = [c for c in progress.expected[: progress.expected.index(chapter)] if c in shares]
    usual = mean(shares[c] - medians[c] for c in earlier) if earlier else None
    lead = shares[chapter] - medians[chapter]
    has_slipped = usual is not None and lead < 0 and round(usual - lead, 6) >= SLIP
    return Sign.SLIPPED if has_slipped else None


def _signs(progress: Progress, medians: Mapping[str, float]) -> dict[str, Sign]:
    recent = progress.expected[-RECENT:]
    signs = {chapter: sign for chapter in recent if (sign := _sign(progress, chapter, medians))}
    return signs if signs and (recent[-1] in signs or len(signs) > 1) else {}


def _progress(student: Student, chapters: Sequence[str], due: Sequence[str]) -> Progress:
    rows = student.rows
    theirs = [chapter for chapter in chapters if chapter in rows]
    shares = {
        chapter: row.score / row.max_score
        for chapter, row in rows.items()
        if row.score is not None and row.max_score > 0
    }
    # Before a student's first row, they may not have been in the class.
    expected = [chapter for chapter in chapters[chapters.index(theirs[0]) :] if chapter in due]
    expected = [c for c in expected if not (c in rows and rows[c].has_more_time)]
    latest = rows[theirs[-1]]
    return Progress(latest.name or latest.sender.label, rows, shares, expected)


def term_of(results: dict[str, list[Row]]) -> Term:
    """Each row's ``max_score`` leaves out the answers that are not marked yet."""
    chapters, everyone = sorted(results, key=_in_order), students(results)
    handed_in = {c: sum(row.status is not Status.MISSING for row in results[c]) for c in chapters}
    due = [chapter for chapter in chapters if 2 * handed_in[chapter] >= max(handed_in.values())]
    found = [_progress(student, chapters, due) for student in everyone]
    shares = {c: [each.shares[c] for each in found if c in each.shares] for c in chapters}
    medians = {chapter: median(values) for chapter, values in shares.items() if values}
    for each in found:
        each.signs = _signs(each, medians)
    found.sort(key=lambda each: each.name.casefold())
    behind = [each for each in found if each.signs]
    behind.sort(key=lambda each: (-len(each.signs), each.average or 0))
    return Term(chapters, due, medians, behind, [each for each in found if not each.signs])
