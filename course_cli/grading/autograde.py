"""Turn one student's upload into a record, automatic scores and the files to keep."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from course_cli.chapter.model import Role
from course_cli.errors import Unreadable
from course_cli.files import notebook_text, parse_notebook
from course_cli.grading.choose import Choice, Chooser
from course_cli.grading.lms.layouts import Upload
from course_cli.grading.marking_copy import marking_copy
from course_cli.grading.records import REVIEW_CELL, Record, digest
from course_cli.running.examiner import Examiner
from course_cli.running.judging import Examination
from course_cli.running.process import WorkerError
from course_cli.running.written import written_answers


@dataclass
class Assessment:
    record: Record
    auto: dict[str, float | None] = field(default_factory=dict)
    submitted: dict[str, bytes] = field(default_factory=dict)
    marking_copy: str = ""


class Assessor:
    """Touches neither the gradebook nor the folder's files, so it can run on many threads."""

    def __init__(self, examiner: Examiner, version: str, other_chapters: dict[str, Any]) -> None:
        self._examiner, self._chapter, self._version = examiner, examiner.chapter, version
        self._chooser = Chooser(self._chapter, other_chapters)

    def new_upload(self, upload: Upload, earlier: Record | None) -> Assessment:
        record = Record(
            upload.sender, upload.late, upload.time, upload.serial, upload.feedback_name
        )
        record.history = list(earlier.history) if earlier else []

        def assess() -> Assessment:
            choice = self._chooser.choose(upload.files)
            record.file_notes, record.file_doubts = choice.notes, choice.doubts
            record.modules = sorted(choice.modules)
            assessment = self._assess(record, choice)
            assessment.submitted = choice.modules | {f"{self._chapter.name}.ipynb": choice.data}
            return assessment

        return self._contained(assess, record)

    def again(self, record: Record, stored: Path) -> Assessment:
        """Grade the stored copy of an earlier submission."""

        def assess() -> Assessment:
            if record.unreadable:
                raise Unreadable(record.unreadable)
            modules = {name: (stored.parent / name).read_bytes() for name in record.modules}
            data = stored.read_bytes()
            return self._assess(record, Choice(data, parse_notebook(data, stored.name), modules))

        return self._contained(assess, record)

    def _contained(self, assess: Callable[[], Assessment], record: Record) -> Assessment:
        """Whatever one submission does to the grader, the rest of the class is still graded."""
        record.graded_with = self._version
        try:
            return assess()
        except WorkerError:
            raise
        except Unreadable as error:
            cause = str(error)
        except Exception as error:
            cause = f"Grading could not handle this notebook ({type(error).__name__})."
        return Assessment(replace(record, unreadable=cause))

    def _assess(self, record: Record, choice: Choice) -> Assessment:
        found = self._examiner.examine(choice.notebook, "The notebook", choice.modules)
        everything = digest(*(cell.source for cell in choice.notebook.cells))
        if record.history[-1:] != [everything]:
            record.history.append(everything)
        doubts = record.file_doubts + [doubt.text for doubt in found.work.doubts]
        if everything in record.history[:-1] and not record.serial:
            doubts.append(
                "this file was graded before, and a different one since: is it the latest?"
            )
        record.doubts = list(dict.fromkeys(doubts))
        record.notes = list(dict.fromkeys(record.file_notes + found.work.notes))
        if not found.work.cells:
            record.notes.append("the notebook is untouched")
        record.verdicts = found.verdicts
        auto = self._score(record, found, everything)
        copy = notebook_text(marking_copy(self._chapter, found, record))
        return Assessment(record, auto, marking_copy=copy)

    def _score(
        self, record: Record, found: Examination, everything: str
    ) -> dict[str, float | None]:
        """Fill in each answer and what a mark on it is about, and return the automatic scores."""
        auto: dict[str, float | None] = {REVIEW_CELL: None if record.doubts else 0}
        record.answers, record.subjects = {}, {REVIEW_CELL: digest(everything, *record.doubts)}
        for exercise in self._chapter.exercises:
            own = found.counted.get(exercise.id)
            answer = own.source if own else ""
            if exercise.cell.role is Role.WRITTEN:
                written = written_answers(self._chapter, found.work)[exercise.id]
                answer = "\n\n".join(part.text for part in written.answer or written.elsewhere)
            record.answers[exercise.id] = answer
            # A task, or a check with no answer cell, is about the notebook as a whole.
            is_general = exercise.cell.role in (Role.TASK, Role.CHECK)
            for cell in (exercise.cell, *exercise.checks):
                record.subjects[cell.id] = everything if is_general else digest(answer)
            if exercise.by_hand:
                waits = exercise.cell.points and (answer or is_general)
                auto[exercise.id] = None if waits else 0
            for check in exercise.checks:
                auto[check.id] = check.points * found.verdicts[check.id].passed
        return auto
