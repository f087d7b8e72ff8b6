"""Follow each student across chapters."""

from dataclasses import dataclass, field
from typing import Any

from course_cli.grading.standing import Row, Status


@dataclass
class Student:
    rows: dict[str, Row] = field(default_factory=dict)
    key: str = ""
    unknown: set[str] = field(default_factory=set)  # Where blind marking may hide their work.

    def why_not_final(self, chapters: list[str], missing_as_zero: bool) -> str:
        reasons = {c: self.rows[c].why_not_final if c in self.rows else "missing" for c in chapters}
        reasons |= {c: "names not revealed yet" for c in chapters if c in self.unknown}
        fine = ("", "missing") if missing_as_zero else ("",)
        return ", ".join(f"{why} ({c})" for c, why in reasons.items() if why not in fine)

    def total(self, chapters: list[str]) -> float:
        return sum(self.rows[c].score or 0 for c in chapters if c in self.rows)


def is_blind(rows: list[Row]) -> bool:
    """Whether most of a chapter's work has no name to it yet."""
    hidden = [row.is_anonymous for row in rows if row.status is not Status.MISSING]
    return 2 * sum(hidden) > len(hidden)


def students(results: dict[str, list[Row]]) -> list[Student]:
    """Join the chapters' rows, which must have been read from one state of the store."""
    found: dict[str, Student] = {}
    for chapter, rows in results.items():
        for row in rows:
            key = row.person or row.sender.label
            found.setdefault(key, Student(key=key)).rows[chapter] = row
    blind = {chapter for chapter, rows in results.items() if is_blind(rows)}
    for student in found.values():
        if any(row.is_anonymous for row in student.rows.values()):
            student.unknown = results.keys() - student.rows.keys()
        else:
            handed_in = {c for c, row in student.rows.items() if row.status is not Status.MISSING}
            student.unknown = blind - handed_in
    return list(found.values())


def totals_table(results: dict[str, list[Row]], missing_as_zero: bool) -> list[list[Any]]:
    chapters = list(results)
    top = sum(rows[0].max_score for rows in results.values())
    table: list[list[Any]] = [["student", *chapters, "total", "max_total", "notes"]]
    for student in students(results):
        rows = [student.rows.get(chapter) for chapter in chapters]
        finals = [row.score if row and not row.why_not_final else None for row in rows]
        held = student.why_not_final(chapters, missing_as_zero)
        notes = [held] + [f"late ({c})" for c, row in student.rows.items() if row.late]
        labels = list(dict.fromkeys(row.sender.label for row in student.rows.values()))
        if len(labels) > 1:
            notes.append(f"also as {', '.join(labels[1:])}")
        total = None if held else student.total(chapters)
        table.append([labels[0], *finals, total, top, "; ".join(filter(None, notes))])
    return table
