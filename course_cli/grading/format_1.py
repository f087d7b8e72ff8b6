"""Carry a grading folder of format 1, which was an nbgrader course, over into the store.

Its files are only read, and no student's code is run.
"""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from course_cli.chapter.code import parse
from course_cli.chapter.model import Chapter, Exercise, nbgrader_field
from course_cli.errors import UserError
from course_cli.files import read_notebook
from course_cli.grading import marks
from course_cli.grading.attempts import Attempt, KeptFile, contents_of
from course_cli.grading.choose import Chosen
from course_cli.grading.cohort import Cohort
from course_cli.grading.editions import edition_of
from course_cli.grading.exhibits import result_of
from course_cli.grading.marks import Adjustment, Decision, Mark, Settled, Value
from course_cli.grading.people import Person, Roster, Sender
from course_cli.grading.reports.write import remember_scores
from course_cli.grading.results import Result, digest
from course_cli.grading.standing import standing
from course_cli.grading.store import Store, now
from course_cli.running import protocol
from course_cli.running.answers import Doubt, OwnCell, WorkFinder
from course_cli.running.examination import Examination
from course_cli.running.verdict import Verdict

_WHO = "before the upgrade"
_REVIEW_CELL = "course-review"  # Its mark settled the doubts, and its points adjusted the total.
_TEXT_ELSEWHERE = "is blank, but there is text elsewhere"
_JOINS = """
    JOIN base_cell ON base_cell.id = cell_id
    JOIN submitted_notebook ON submitted_notebook.id = given.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    JOIN assignment ON assignment.id = submitted_assignment.assignment_id
"""
_PLACE = "assignment.name, student_id, base_cell.name"

Cells = dict[str, dict[str, Any]]  # For each cell: "auto", "score", "extra" and "comment".


def _read(path: Path) -> tuple[dict[tuple[str, str], Any], dict[tuple[str, str], Cells]]:
    given: dict[tuple[str, str], Cells] = defaultdict(lambda: defaultdict(dict))
    if not path.exists() and not any(path.parent.glob("submitted/*")):
        return {}, given
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True)) as book:
            # Of "ann" and "Ann", the one with the shorter id came first, and keeps its file name.
            order = "ORDER BY length(student), student"
            rows = book.execute(f"SELECT chapter, student, json FROM course_record {order}")
            records = {(chapter, student): json.loads(text) for chapter, student, text in rows}
            scores = f"SELECT {_PLACE}, auto_score, manual_score, extra_credit FROM grade given"
            for chapter, student, cell, auto, score, extra in book.execute(scores + _JOINS):
                given[chapter, student][cell].update(auto=auto, score=score, extra=extra)
            comments = f"SELECT {_PLACE}, manual_comment FROM comment given"
            for chapter, student, cell, comment in book.execute(comments + _JOINS):
                given[chapter, student][cell].update(comment=comment)
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path} is damaged or missing ({error}). Restore it from a copy."
        ) from None
    return records, given


def _mark(exercise: Exercise, cells: Cells) -> Mark | None:
    """Add up what formgrader held cell by cell."""
    scored = [
        cells.get(c.id, {}) for c in ([exercise.cell] if exercise.by_hand else exercise.checks)
    ]
    mark = Mark(exercise.points, comment=cells.get(exercise.id, {}).get("comment") or "")
    bases = [cell.get("auto") if cell.get("score") is None else cell["score"] for cell in scored]
    if any(cell.get("score") is not None or cell.get("extra") for cell in scored):
        if not (exercise.by_hand and None in bases):
            mark.points = sum(filter(None, bases + [cell.get("extra") for cell in scored]))
        if not exercise.by_hand and all(cell.get("auto") is not None for cell in scored):
            mark.auto = sum(cell["auto"] for cell in scored)
    return mark if mark.gives_points or mark.comment else None


def _adjustment(cell: dict[str, Any]) -> Adjustment | None:
    points = (cell.get("score") or 0) + (cell.get("extra") or 0)
    return Adjustment(points, cell.get("comment") or "") if points or cell.get("comment") else None


class _Student:
    def __init__(self, store: Store, chapter: Chapter, id: str, record: Any, cells: Cells) -> None:
        self._store, self._chapter, self._record, self._cells = store, chapter, record, cells
        self._sender = Sender(**record["sender"])
        place = Path(id, chapter.name, f"{chapter.name}.ipynb")
        self._submitted, self._shown = (
            store.folder / s / place for s in ("submitted", "autograded")
        )
        self._decided: dict[str, Decision] = {}

    def _attempt(self, files: list[KeptFile], **more: Any) -> Attempt:
        dating = {key: self._record[key] for key in ("late", "time", "serial", "feedback_name")}
        # Equal files may have different notes here, so students must not share a result.
        contents = digest(contents_of(files), ascii(self._sender.label))
        attempt = Attempt(self._sender, files, contents, _WHO, now(), **dating, **more)
        attempt.number = self._store.add(self._chapter.name, attempt)
        return attempt

    def _decide(self, about: str, value: Value) -> None:
        self._decided[about] = Decision(self._sender.label, about, value, _WHO, now())
        self._store.add(self._chapter.name, self._decided[about])

    def _result(self) -> Result:
        """Find the answers afresh, and give them the verdicts and figures that they had."""
        record, notebook = self._record, read_notebook(self._submitted)
        modules = {n: self._submitted.with_name(n).read_bytes() for n in record["modules"]}
        work = WorkFinder(self._chapter).find(notebook)
        doubts = (text for text in record["doubts"] if _TEXT_ELSEWHERE not in text)
        work.doubts = [
            Doubt(text.replace("in their cell", "in cell"), of_forgery="the originals" in text)
            for text in doubts
        ]
        work.notes = record["notes"]
        verdicts = {cell: Verdict(**fields) for cell, fields in record["verdicts"].items()}
        found = Examination(work, verdicts, {}, {})
        own = {cell.source: cell for cell in work.cells}
        for id, text in record["answers"].items():
            if text:
                found.counted[id] = own.get(text) or OwnCell(-1, text, None, -1, parse(text))
        for cell in read_notebook(self._shown).cells if self._shown.exists() else ():
            if cell.source in own and nbgrader_field(cell, "solution"):
                outputs = cell.get("outputs", [])
                ran = protocol.Result(
                    True, output="".join("".join(o.get("text", "")) for o in outputs)
                )
                ran.figures = ["".join(o.data["image/png"]) for o in outputs if "data" in o]
                found.outputs[own[cell.source].index] = ran
        return result_of(self._chapter, Chosen(notebook, work, modules), found, self._store.keep)

    def _carry_archive(self) -> None:
        """These were given to answers that have been replaced, and return if those do."""
        record = self._record
        archived: dict[str, Cells] = defaultdict(dict)
        for key, fields in record["archive"].items():
            cell, _, subject = key.rpartition(" ")
            if cell == _REVIEW_CELL and (adjustment := _adjustment(fields)):
                self._decide(marks.ADJUSTMENT, adjustment)
            elif record["unreadable"] or record["subjects"].get(cell) != subject:
                archived[subject][cell] = fields
        for subject, cells in archived.items():
            for exercise in self._chapter.exercises:
                if mark := _mark(exercise, cells):
                    self._decide(marks.mark_on(exercise.id, subject), mark)

    def _carry_marks(self, attempt: Attempt, result: Result) -> None:
        review = self._cells.get(_REVIEW_CELL, {})
        if (adjustment := _adjustment(review)) or marks.ADJUSTMENT in self._decided:
            self._decide(marks.ADJUSTMENT, adjustment)
        is_reviewed, in_range = review.get("score") is not None, True
        for exercise in self._chapter.exercises:
            mark = _mark(exercise, self._cells)
            was_seen = any(
                exercise.id in d and _TEXT_ELSEWHERE in d for d in self._record["doubts"]
            )
            if is_reviewed and was_seen and not (mark and mark.gives_points):
                mark = Mark(exercise.points, 0, comment=mark.comment if mark else "")
            if mark:
                answer = result.answers[exercise.id]
                mark.saw = answer.beside  # Formgrader showed all of their cells.
                self._decide(marks.mark_on(exercise.id, answer.subject), mark)
            for cell in (exercise.cell, *exercise.checks):
                in_range &= 0 <= (self._cells.get(cell.id, {}).get("score") or 0) <= cell.points
        if in_range and (is_reviewed or not self._record["doubts"]):  # The score was final.
            row = standing(self._chapter, [attempt], {attempt.contents: result}, self._decided)
            for doubt in row.doubts:
                self._decide(marks.settling(doubt.key), Settled(doubt.text))

    def carry_over(self) -> dict[str, Result]:
        record, results = self._record, {}
        self._carry_archive()
        if self._submitted.exists():
            paths = [self._submitted, *map(self._submitted.with_name, record["modules"])]
            files = [
                KeptFile(p.name, p.stat().st_size, "", self._store.keep(p.read_bytes()))
                for p in paths
            ]
            known = {"notes": record["file_notes"], "doubts": record["file_doubts"]}
            attempt = self._attempt(files, **known, earlier_wordings=record["history"][:-1])
            if record["unreadable"]:  # A later upload wiped its grade, which a regrade brings back.
                results[attempt.contents] = Result(
                    fault=f"run `course grade {self._chapter.name}`."
                )
            else:
                results[attempt.contents] = self._result()
                self._carry_marks(attempt, results[attempt.contents])
        elif not record["unreadable"]:
            raise UserError(f"{self._submitted} is missing. Restore it from a copy.")
        if record["unreadable"]:
            attempt = self._attempt([KeptFile("upload.ipynb", problem=record["unreadable"])])
            results[attempt.contents] = Result(unreadable=record["unreadable"])
        return results


def carry_over(store: Store) -> None:
    records, given = _read(store.folder / "gradebook.db")
    for (name, id), state in records.items():
        if id or not state["version"]:
            continue
        chapter = Chapter.alone(store.folder / "source" / name / f"{name}.ipynb", is_source=True)
        edition = edition_of(store, chapter, {})
        store.add(name, edition)
        store.add(name, Roster([Person(**person) for person in state["roster"]]))
        results: dict[str, Result] = {}
        for (its_chapter, id), record in records.items():
            if its_chapter == name and id:
                results |= _Student(store, chapter, id, record, given[name, id]).carry_over()
        if state["finished"]:  # Otherwise it has to be graded again, as it had to before.
            for contents, result in results.items():
                store.save_result(name, edition.key, contents, result)
            remember_scores(store, name, Cohort(store, name).refresh().rows())
