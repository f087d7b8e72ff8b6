"""One chapter's rows in nbgrader's gradebook.

A student's grades go in as plain rows in one transaction. nbgrader's own methods commit cell by
cell, which is slow and can be cut short halfway.
"""

import json
from collections import defaultdict
from dataclasses import replace
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from nbgrader.utils import parse_utc
from sqlalchemy.dialects.sqlite import insert

from course_cli.chapter.model import Cell, Chapter, Role
from course_cli.grading.folder import Folder
from course_cli.grading.records import REVIEW_CELL, Mark, Record

_CELLS, _GRADES, _COMMENTS = api.BaseCell.__table__, api.Grade.__table__, api.Comment.__table__
_SUBMISSIONS, _NOTEBOOKS = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__


def register_chapter(folder: Folder, chapter: Chapter) -> None:
    """Match the gradebook's cells to the chapter's. nbgrader won't, once there are grades."""
    book, name = folder.gradebook, chapter.name
    book.update_or_create_assignment(name)
    kernel = json.dumps(chapter.notebook.metadata.get("kernelspec", {}))
    notebook = book.update_or_create_notebook(name, name, kernelspec=kernel)
    review = Cell(-1, REVIEW_CELL, Role.WRITTEN, False, False, 0, "", "")
    wanted = []
    for cell in [review, *chapter.with_role(Role.ANSWER, Role.CHECK, Role.WRITTEN, Role.TASK)]:
        place, kind = (cell.id, name, name), "code" if cell.is_code else "markdown"
        scored = {"max_score": cell.points, "cell_type": kind}
        book.update_or_create_source_cell(
            *place, cell_type=kind, locked=cell.locked, source=cell.source
        )
        if cell.role in (Role.ANSWER, Role.WRITTEN):
            wanted.append(book.update_or_create_solution_cell(*place).id)
        if cell.role in (Role.CHECK, Role.WRITTEN):
            wanted.append(book.update_or_create_grade_cell(*place, **scored).id)
        if cell.role is Role.TASK:
            wanted.append(book.update_or_create_task_cell(*place, **scored).id)
    for old in notebook.grade_cells + notebook.solution_cells + notebook.task_cells:
        if old.id not in wanted:
            for table in (_GRADES, _COMMENTS):
                folder.db.execute(sql.delete(table).filter_by(cell_id=old.id))
            for table in (type(old).__table__, _CELLS):
                folder.db.execute(sql.delete(table).filter_by(id=old.id))
    folder.db.commit()


class Grades:
    """Reads and writes the marks of a registered chapter. The caller commits."""

    def __init__(self, folder: Folder, chapter: str) -> None:
        self._db = folder.db
        notebook = folder.gradebook.find_notebook(chapter, chapter)
        self._assignment, self._notebook = notebook.assignment_id, notebook.id
        self._scored = {c.name: c.id for c in notebook.grade_cells + notebook.task_cells}
        self._commented = {c.name: c.id for c in notebook.solution_cells + notebook.task_cells}
        self._names = {id: name for name, id in [*self._scored.items(), *self._commented.items()]}
        self._submitted = (
            sql.select(_NOTEBOOKS.c.id, _NOTEBOOKS.c.assignment_id)
            .join(_SUBMISSIONS)
            .where(_SUBMISSIONS.c.assignment_id == self._assignment)
            .where(_SUBMISSIONS.c.student_id == sql.bindparam("student"))
        )
        # nbgrader's indexes start with the cell, so finding one student would read every row.
        for table, column in [(_GRADES, "notebook_id"), (_COMMENTS, "notebook_id")]:
            index = f"CREATE INDEX IF NOT EXISTS course_{table.name} ON {table.name} ({column})"
            self._db.execute(sql.text(index))

    def marks(self, student: str) -> dict[str, Mark]:
        marks: dict[str, Mark] = defaultdict(Mark)
        if found := self._find(student):
            for row in self._rows(_GRADES, found.id):
                mark = Mark(row.auto_score, row.manual_score, row.extra_credit)
                marks[self._names[row.cell_id]] = mark
            for row in self._rows(_COMMENTS, found.id):
                marks[self._names[row.cell_id]].comment = row.manual_comment or None
        return dict(marks)

    def remove(self, student: str) -> None:
        if found := self._find(student):
            self._clear(found.id)
            self._db.execute(sql.delete(_NOTEBOOKS).filter_by(id=found.id))
            self._db.execute(sql.delete(_SUBMISSIONS).filter_by(id=found.assignment_id))

    def store(self, student: str, record: Record, auto: dict[str, float | None]) -> None:
        """Replace a student's grades, and put back the marks kept for unchanged answers."""
        if found := self._find(student):
            notebook, submission = found
            self._clear(notebook)
        else:
            notebook, submission = self._add(student, record)
        time = parse_utc(record.time) if record.time else None
        self._db.execute(sql.update(_SUBMISSIONS).filter_by(id=submission).values(timestamp=time))
        grades, comments = [], []
        for name, cell in self._scored.items():
            mark = replace(record.kept(name), auto=auto[name])
            grades.append(
                {
                    "cell_id": cell,
                    "auto_score": mark.auto,
                    "manual_score": mark.score,
                    "extra_credit": mark.extra,
                    "needs_manual_grade": mark.points is None,
                }
            )
        for name, cell in self._commented.items():
            comments.append({"cell_id": cell, "manual_comment": record.kept(name).comment})
        for table, rows in [(_GRADES, grades), (_COMMENTS, comments)]:
            self._db.execute(insert(table), [row | {"notebook_id": notebook} for row in rows])

    def _add(self, student: str, record: Record) -> tuple[str, str]:
        notebook, submission = api.new_uuid(), api.new_uuid()
        self._db.execute(
            insert(api.Student.__table__).on_conflict_do_nothing(),
            {"id": student, "lms_user_id": record.sender.lms_id or None},
        )
        self._db.execute(
            insert(_SUBMISSIONS),
            {"id": submission, "assignment_id": self._assignment, "student_id": student},
        )
        self._db.execute(
            insert(_NOTEBOOKS),
            {"id": notebook, "assignment_id": submission, "notebook_id": self._notebook},
        )
        return notebook, submission

    def _find(self, student: str) -> Any:
        return self._db.execute(self._submitted, {"student": student}).first()

    def _rows(self, table: Any, notebook: str) -> Any:
        return self._db.execute(sql.select(table).where(table.c.notebook_id == notebook))

    def _clear(self, notebook: str) -> None:
        for table in (_GRADES, _COMMENTS):
            self._db.execute(sql.delete(table).filter_by(notebook_id=notebook))
