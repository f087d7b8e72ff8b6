"""Combine a record with the instructor's marks into a student's result."""

from dataclasses import dataclass, field

from course_cli.chapter.model import Chapter
from course_cli.grading.lms.layouts import Sender
from course_cli.grading.records import REVIEW_CELL, Mark, Record


@dataclass
class Row:
    student: str  # The id in the gradebook, and the name of the feedback page.
    sender: Sender
    status: str
    max_score: float
    score: float | None = None
    to_mark: int = 0
    points: dict[str, float | None] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # What needs a person.
    notes: list[str] = field(default_factory=list)
    late: bool = False
    email: str = ""
    feedback_name: str = ""

    @property
    def why_not_final(self) -> str:
        if self.status != "graded":
            return self.status
        return "not marked yet" if self.to_mark else ""


def max_score(chapter: Chapter) -> float:
    return sum(exercise.points for exercise in chapter.exercises)


def result_row(chapter: Chapter, student: str, record: Record, marks: dict[str, Mark]) -> Row:
    row = Row(student, record.sender, "graded", max_score(chapter), late=record.late)
    row.feedback_name = record.feedback_name or f"{student}.html"
    row.notes = ["late"] * record.late + [f"submitted {record.time}"] * bool(record.time)
    if record.unreadable:
        row.status, row.doubts = "unreadable", [record.unreadable]
        return row
    row.notes += record.notes
    review = marks[REVIEW_CELL]
    if review.points is None:
        row.doubts += record.doubts
    else:
        row.notes += [f"reviewed: {doubt}" for doubt in record.doubts]
    row.score = (review.score or 0) + (review.extra or 0)
    if row.score:
        row.notes.append(f"adjusted by {row.score:+g}")
    for exercise in chapter.exercises:
        cells = [exercise.cell] if exercise.by_hand else exercise.checks
        if not exercise.points:
            continue
        points = [marks[cell.id].points for cell in cells]
        earned = sum(value or 0 for value in points)
        row.points[exercise.id] = None if None in points else earned
        row.to_mark += None in points
        row.score += earned
        for cell in cells:
            if not 0 <= (marks[cell.id].score or 0) <= cell.points:
                row.doubts.append(f"the mark for {cell.id} is not between 0 and {cell.points:g}")
    if row.doubts:
        row.status = "review"
    return row
