"""What the marking page is told. Nothing here names a student unless the page asks for names."""

import base64
import hashlib
import hmac
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from markupsafe import Markup

from course_cli.chapter.model import Exercise, Role
from course_cli.chapter.released import attachments
from course_cli.grading import marks
from course_cli.grading.cohort import Cohort
from course_cli.grading.marks import Adjustment, Decision, Mark, Settled, Value
from course_cli.grading.reports.markup import render, render_ours
from course_cli.grading.reports.pages import late_note, macros, piece_html, points_text, statement
from course_cli.grading.results import Doubt, Piece
from course_cli.grading.standing import Row, Score, worth
from course_cli.grading.store import Store, encode

View = dict[str, Any]
_PAGE = Path(__file__).parent / "page"
_SCRIPTS = ("shell.js", "marking.js", "students.js")


def pseudonym(store: Store, chapter: str, label: str) -> str:
    """It differs from chapter to chapter, and only the grading folder can undo it."""
    code = hmac.digest(store.secret.encode(), ascii((chapter, label)).encode(), "sha256")
    return base64.b32encode(code).decode()[:8]


def page(backend: str, data: object) -> str:
    """Return the whole front end as one file, in which only our own script can run."""
    script = "\n".join((_PAGE / name).read_text("utf-8") for name in (backend, *_SCRIPTS))
    styles = (_PAGE.parents[1] / "reports/templates/answers.css", _PAGE / "page.css")
    parts = {
        "HASH": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "STYLE": "".join(path.read_text("utf-8") for path in styles),
        "SCRIPT": script,
        "DATA": encode(data).decode().replace("<", "\\u003c"),
    }
    return (_PAGE / "page.html").read_text("utf-8").format_map(parts)


def in_words(value: Value, exercise: Exercise | None = None) -> str:
    if isinstance(value, Mark):
        points = worth(value, exercise) if exercise and value.lines else value.points
        ticked = [str(place) for place, (_, tick) in enumerate(value.lines, 1) if tick]
        parts = [
            "" if points is None else f"{points_text(points)} points",
            f"lines {', '.join(ticked) or 'none'} ticked" * bool(value.lines),
            f"“{value.comment}”" * bool(value.comment),
        ]
        return ", ".join(filter(None, parts))
    if isinstance(value, Adjustment):
        return f"{value.points:+g}, “{value.reason}”"
    if isinstance(value, Settled):
        return value.text
    return "chosen by hand" if value else "taken back"


class Views:
    def __init__(self, cohort: Cohort) -> None:
        self._cohort, self._store = cohort, cohort.store

    def _id(self, row: Row) -> str:
        return pseudonym(self._store, self._cohort.name, row.sender.label)

    def _decision(self, row: Row, about: str) -> View:
        """What a change must name, so that it can't replace a decision that its maker never saw."""
        decision = self._cohort.latest(row.work).get(about)
        known = {"seen": decision.number, "value": decision.value} if decision else {}
        return {"student": self._id(row), "about": about, "seen": 0, "value": None} | known

    def _html(self, pieces: Iterable[Piece], labelled: bool = False) -> Markup:
        label = Markup('<p class="place">In {}</p>' * labelled)
        return Markup().join(
            label.format(piece.place)
            + Markup('<div class="answer">{}</div>').format(
                piece_html(piece, self._store, for_marker=True)
            )
            for piece in pieces
        )

    def question(self, exercise: Exercise) -> View:
        chapter, rubric = self._cohort.chapter, exercise.rubric
        asked = statement(chapter, exercise)
        pictures = attachments(chapter.notebook.cells[exercise.cell.slot])
        is_code = exercise.cell.is_code
        return {
            "id": exercise.id,
            "title": asked.title,
            "points": exercise.points,
            "statement": asked.html,
            "model": Markup("<pre>{}</pre>").format(rubric.model)
            if is_code
            else render(rubric.model, pictures),
            "remarks": render_ours(rubric.remarks),
            "lines": [
                {
                    "text": line.text,
                    "html": render_ours(line.text),
                    "advice": line.advice,
                    "points": line.points,
                }
                for line in (rubric.lines if exercise.by_hand else ())
            ],
        }

    def comments(self, exercise: Exercise) -> list[str]:
        """Return the comments in use on an exercise, in the order in which they were written."""
        standing = (d for work in self._cohort.attempts for d in self._cohort.latest(work).values())
        given = sorted(standing, key=lambda decision: decision.number)
        found = (d.value for d in given if marks.exercise_of(d.about) == exercise.id)
        return list(dict.fromkeys(m.comment for m in found if isinstance(m, Mark) and m.comment))

    def answer(self, row: Row, score: Score) -> View:
        answer, exercise = score.answer, score.exercise
        decision = self._cohort.latest(row.work).get(score.about)
        earlier = [
            d.value
            for d in self._cohort.latest(row.work).values()
            if isinstance(d.value, Mark) and marks.exercise_of(d.about) == exercise.id
        ]
        remark = score.outdated
        if earlier and score.points is None and not score.mark:
            remark = f"Another version of this answer was given {in_words(earlier[-1], exercise)}."
        return self._decision(row, score.about) | {
            "exercise": exercise.id,
            "html": self._html(answer.pieces, labelled=exercise.cell.role is Role.TASK),
            "elsewhere": self._html(answer.elsewhere, labelled=True),
            "saw": answer.beside,
            "late": row.late,
            "points": score.points,
            "auto": score.auto,
            "typed": score.mark.points if score.mark and not score.outdated else None,
            "ticks": score.ticks,
            "comment": score.mark.comment if score.mark else "",
            "who": decision.who if decision and score.mark else "",
            "remark": remark,
        }

    def summary(self, row: Row, names: bool) -> View:
        waiting = {id: s.points is None for id, s in row.scores.items() if s.needs_a_marker}
        return {
            "id": self._id(row),
            "name": (
                row.name if row.name == row.sender.label else f"{row.name} ({row.sender.label})"
            )
            * names,
            "status": row.status,
            "score": row.score,
            "late": row.late,
            "waiting": waiting if row.score is not None else {},
        }

    def overview(self, names: bool) -> View:
        cohort = self._cohort
        students = [self.summary(row, names) for row in cohort.work_rows()]
        return {
            "chapter": cohort.name,
            "chapters": self._store.chapters(),
            "outOf": sum(exercise.points for exercise in cohort.chapter.exercises),
            "questions": [
                self.question(exercise)
                | {"byHand": exercise.by_hand, "comments": self.comments(exercise)}
                for exercise in cohort.chapter.exercises
                if exercise.points
            ],
            # By pseudonym, so that the order tells nothing either.
            "students": sorted(students, key=lambda student: student["id"]),
        }

    def _doubt(self, row: Row, doubt: Doubt) -> View:
        score, theirs = row.scores.get(doubt.exercise), row.second_opinions.get(doubt.key)
        pieces = [p for p in doubt.pieces if not (score and p in score.answer.pieces)]
        return self._decision(row, marks.settling(doubt.key)) | {
            "text": doubt.text,
            "exercise": doubt.exercise,
            "html": self._html(pieces, labelled=True),
            "theirs": theirs,
            "theirsInWords": in_words(theirs, score.exercise) if theirs and score else "",
        }

    def _attempts(self, row: Row, names: bool) -> list[View]:
        assert row.history
        times = self._cohort.works[row.work].rules.times
        return [
            {
                "number": attempt.number,
                "counts": attempt is row.history.counted,
                "late": row.late
                if attempt is row.history.counted
                else attempt.number not in row.history.on_time,
                "time": str(times.get(attempt.number, "")),
                "received": attempt.received,
                "download": attempt.download * names,
                "problem": result.unreadable or result.fault,
                "hasWork": result.has_work,
                "passed": sum(
                    result.verdicts[check.id].earned(check)
                    for check in self._cohort.chapter.with_role(Role.CHECK)
                    if check.id in result.verdicts
                ),
                "files": [
                    {
                        "name": file.path if names else f"file{Path(file.path).suffix}",
                        "problem": file.problem,
                    }
                    for file in attempt.files
                ],
            }
            for attempt in row.history.attempts
            for result in [self._cohort.results[attempt.contents]]
        ]

    def _history(self, row: Row) -> list[View]:
        entries, before = [], dict[str, Decision]()
        for decision in self._cohort.history(row.work):
            score = row.scores.get(marks.exercise_of(decision.about))
            kind = decision.about.partition(" ")[0]
            title = score and statement(self._cohort.chapter, score.exercise).title
            what = {"Choice": "Attempt", "Mark": title or marks.exercise_of(decision.about)}.get(
                kind, kind
            )
            if kind == "Mark" and not (score and decision.about == score.about):
                what += " (a second opinion)" if "\n" in decision.about else " (another version)"
            entry = self._decision(row, decision.about)
            previous = before[decision.about].value if decision.about in before else None
            entries.append(
                entry
                | {"who": decision.who, "when": decision.when, "previous": previous}
                | {"text": f"{what}: {in_words(decision.value, score.exercise if score else None)}"}
                | {"stands": entry["seen"] == decision.number}
            )
            before[decision.about] = decision
        return entries[::-1]

    def student(self, row: Row, names: bool) -> View:
        arrived = self._cohort.attempts[row.work]
        return self.summary(row, names) | {
            "lateNote": late_note(row),
            "isShared": bool(row.group),
            "doubts": [self._doubt(row, doubt) for doubt in row.doubts],
            "notes": row.result.notes,
            "answers": [
                self.answer(row, score)
                | {"checks": macros().checks(score.exercise, row.result.verdicts)}
                for score in row.scores.values()
                if score.exercise.points
            ],
            "cells": self._html(row.result.cells, labelled=True),
            "adjustment": self._decision(row, marks.ADJUSTMENT),
            "choice": self._decision(row, marks.CHOICE) | {"newest": arrived[-1].number},
            "attempts": self._attempts(row, names),
            "history": self._history(row),
        }
