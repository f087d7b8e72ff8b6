"""Write a chapter's grades.csv, feedback pages and class report from the gradebook."""

from collections import Counter, defaultdict
from statistics import mean, median
from typing import Any

import jinja2

from course_cli.chapter.model import Chapter
from course_cli.errors import UserError
from course_cli.files import write_atomically
from course_cli.grading.folder import Folder
from course_cli.grading.gradebook import Grades
from course_cli.grading.lms.layouts import Sender
from course_cli.grading.lms.sheets import Directory, Person, spreadsheet
from course_cli.grading.records import REVIEW_CELL, Record
from course_cli.grading.reports.markup import question, render
from course_cli.grading.results import Row, max_score, result_row

_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("course_cli.grading.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters.update(markdown=render, g="{:g}".format)
_BARS = 10
_COMMONEST = 10


class _Tally:
    """How the class did on each exercise."""

    def __init__(self, chapter: Chapter) -> None:
        self._chapter = chapter
        self.unanswered: Counter[str] = Counter()
        self.misconceptions: Counter[tuple[str, str]] = Counter()

    def add(self, record: Record) -> None:
        for exercise in self._chapter.exercises:
            verdicts = [record.verdicts[check.id] for check in exercise.checks]
            failed = [verdict for verdict in verdicts if not verdict.passed]
            self.unanswered[exercise.id] += (
                any(v.unanswered for v in failed) if verdicts else not record.answers[exercise.id]
            )
            # After a visible failure, a hidden check's hint only repeats it more vaguely.
            telling = failed if exercise.options else failed[:1]
            advice = {text for verdict in telling for text in verdict.misconceptions}
            self.misconceptions.update((exercise.id, text) for text in sorted(advice))


def _with_roster(rows: list[Row], people: list[Person], chapter: Chapter) -> list[Row]:
    directory, claims = Directory(people), defaultdict(list)
    for row in rows:
        found = directory.find(row.sender)
        for place in found:
            claims[place].append(row)
        if len(found) == 1:
            row.email = people[min(found)].email
        elif people:
            row.notes.append("fits several people on the roster" if found else "not on the roster")
    for place, person in enumerate(people):
        if place not in claims:
            label = f"{person.name}_{person.lms_id}" if person.lms_id else person.name
            sender = Sender(label, person.name, person.system, person.lms_id)
            rows.append(Row(sender.id, sender, "missing", max_score(chapter), email=person.email))
    return rows


def _report(chapter: Chapter, rows: list[Row], tally: _Tally, titles: dict[str, str]) -> str:
    scored = [row for row in rows if row.score is not None]
    scores, top = [row.score or 0 for row in scored], max_score(chapter)
    bars = Counter(min(max(int(_BARS * score / (top or 1)), 0), _BARS - 1) for score in scores)
    exercises: list[dict[str, Any]] = []
    for exercise in filter(lambda exercise: exercise.points, chapter.exercises):
        points = [value for row in scored if (value := row.points[exercise.id]) is not None]
        exercises.append(
            {
                "title": titles[exercise.id],
                "counted": len(points),
                "passed": sum(value >= exercise.points for value in points),
                "unanswered": tally.unanswered[exercise.id],
                "waiting": len(scored) - len(points),
            }
        )
    commonest = sorted(tally.misconceptions.items(), key=lambda item: (-item[1], item[0]))
    return _PAGES.get_template("report.html").render(
        chapter=chapter.name,
        statuses=Counter(row.status for row in rows),
        to_mark=sum(row.to_mark for row in rows),
        top=top,
        centre=(round(mean(scores), 1), median(scores)) if scores else None,
        bars=[bars[place] for place in range(_BARS)],
        exercises=exercises,
        misconceptions=[(titles[id], text, n) for (id, text), n in commonest[:_COMMONEST]],
    )


def publish(folder: Folder, chapter: Chapter) -> list[Row]:
    name, state = chapter.name, folder.state(chapter.name)
    grades, tally, rows = Grades(folder, name), _Tally(chapter), []
    questions = {exercise.id: question(chapter, exercise) for exercise in chapter.exercises}
    for student, record in folder.records(name):
        marks = grades.marks(student)
        rows.append(result_row(chapter, student, record, marks))
        if not record.unreadable:
            tally.add(record)
        page = _PAGES.get_template("feedback.html").render(
            chapter=chapter,
            questions=questions,
            row=rows[-1],
            record=record,
            marks=marks,
            review_cell=REVIEW_CELL,
        )
        write_atomically(folder.path / name / "feedback" / f"{student}.html", page)
    rows = _with_roster(rows, [Person(**person) for person in state.roster], chapter)

    columns = [exercise.id for exercise in chapter.exercises if exercise.points]
    table: list[list[Any]] = [
        ["student", "status", "score", "max_score", "to_mark", *columns, "notes"]
    ]
    for row in rows:
        counts = [row.score, row.max_score, row.to_mark, *map(row.points.get, columns)]
        notes = "; ".join(note.removesuffix(".") for note in row.doubts + row.notes)
        table.append([row.sender.label, row.status, *counts, notes])
    write_atomically(folder.path / name / "grades.csv", spreadsheet(table))
    titles = {id: title for id, (title, _) in questions.items()}
    write_atomically(folder.path / name / "report.html", _report(chapter, rows, tally, titles))
    return rows


def publish_all(folder: Folder) -> dict[str, list[Row]]:
    """Bring every chapter's files up to date with the marks given in formgrader."""
    results = {}
    for name in folder.chapters():
        if not folder.state(name).finished:
            raise UserError(f"Grading of {name} was interrupted. Run that `course grade` again.")
        results[name] = publish(folder, Chapter.read(folder.notebook_path("source", "", name)))
    return results
