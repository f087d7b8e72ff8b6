"""Build the notebook that formgrader shows: what needs a person comes first.

Formgrader passes HTML through, so nothing of the student's reaches it except as code, as plain
output, or as text that has been rendered and cleaned here.
"""

import re
from typing import Any

import nbformat

from course_cli.chapter.model import Cell, Chapter, Exercise, Role
from course_cli.grading.records import REVIEW_CELL, Record
from course_cli.grading.reports.markup import question, render
from course_cli.running.answers import OwnCell
from course_cli.running.judging import Examination
from course_cli.running.protocol import Result


def _text(markdown: str, **metadata: Any) -> dict[str, Any]:
    # On one line, the HTML is a single block that is not read as Markdown again.
    markup = str(render(markdown)).strip().replace("\n", "&#10;")
    source = f'<div class="tex2jax_ignore">{markup}</div>'
    return {"cell_type": "markdown", "metadata": metadata, "source": source}


def _code(source: str, outputs: list[Any], **metadata: Any) -> dict[str, Any]:
    cell = {"cell_type": "code", "execution_count": None, "metadata": metadata}
    return cell | {"source": source, "outputs": outputs}


def _error(message: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": "Failed", "evalue": "", "traceback": [message]}


def _outputs(results: list[Result]) -> list[Any]:
    outputs: list[Any] = []
    for result in results:
        if result.output:
            outputs.append({"output_type": "stream", "name": "stdout", "text": result.output})
        for png in result.figures:
            if re.fullmatch(r"[A-Za-z0-9+/=]+", png):
                data = {"image/png": png}
                outputs.append({"output_type": "display_data", "metadata": {}, "data": data})
        if not result.finished:
            outputs.append(_error(result.stopped or result.message))
    return outputs


def _review_cell(record: Record) -> dict[str, Any]:
    def listed(lines: list[str]) -> str:
        return "\n".join("- " + re.sub(r"([^\w\s])", r"\\\1", line) for line in lines)

    text = f"**Notes from grading**\n\n{listed(record.notes) or 'None.'}"
    if record.doubts:
        text = (
            f"**This score is provisional.**\n\n{listed(record.doubts)}\n\nChange any score below "
            f"if you need to, then click **Full credit** here to make it final.\n\n{text}"
        )
    fields = {"grade": True, "solution": True, "locked": False, "task": False, "points": 0}
    return _text(text, nbgrader=fields | {"grade_id": REVIEW_CELL, "schema_version": 3})


def marking_copy(chapter: Chapter, examination: Examination, record: Record) -> Any:
    def fields(cell: Cell) -> Any:
        given = dict(chapter.release.cells[cell.slot].metadata.nbgrader)
        if cell.role is Role.WRITTEN:
            given |= {"grade": True, "points": cell.points}
        return given

    def ran(own: OwnCell | None) -> list[Any]:
        return _outputs(examination.outputs.get(own.index, [])) if own else []

    def cells_of(exercise: Exercise) -> list[dict[str, Any]]:
        title, statement = question(chapter, exercise)
        cell, answer = exercise.cell, record.answers[exercise.id]
        cells = [_text(f"### {title}\n\n{statement if exercise.by_hand else ''}")]
        if cell.role is Role.TASK:
            cells.append(_text(cell.source, nbgrader=fields(cell)))
        elif cell.is_code and cell.role is not Role.CHECK:
            outputs = ran(examination.counted.get(exercise.id))
            cells.append(_code(answer or cell.given, outputs, nbgrader=fields(cell)))
        elif not cell.is_code:
            cells.append(_text(answer or "*Not answered.*", nbgrader=fields(cell)))
        if cell.role is Role.WRITTEN:
            cells.append(_text(f"```python\n{cell.source}\n```" if cell.is_code else cell.source))
        for check in exercise.checks:
            verdict = record.verdicts[check.id]
            outputs = [] if verdict.passed else [_error(verdict.explanation)]
            cells.append(_code(check.source, outputs, nbgrader=fields(check)))
        return cells

    cells = [_review_cell(record)]
    for exercise in sorted(chapter.exercises, key=lambda exercise: not exercise.by_hand):
        cells += cells_of(exercise)
    shown = list(examination.counted.values())
    if others := [own for own in examination.work.cells if own not in shown]:
        cells.append(_text("### The student's other cells"))
    for own in others:
        cells.append(_text(f"Their cell {own.index + 1}:\n\n{'' if own.code else own.source}"))
        if own.code:
            cells.append(_code(own.source, ran(own)))
    metadata = {key: chapter.notebook.metadata.get(key) for key in ("kernelspec", "language_info")}
    return nbformat.from_dict(
        {
            "cells": [cell | {"id": f"cell-{place}"} for place, cell in enumerate(cells)],
            "metadata": {key: value for key, value in metadata.items() if value},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
    )
