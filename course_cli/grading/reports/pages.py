"""What the feedback, the class report and the marking page share."""

import base64
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from course_cli.chapter.model import Cell, Chapter, Exercise, Role
from course_cli.chapter.released import attachments
from course_cli.errors import Damaged
from course_cli.grading.reports.markup import picture, render, render_ours
from course_cli.grading.results import Piece
from course_cli.grading.standing import Row
from course_cli.grading.store import Store
from course_cli.running.protocol import MEGABYTE

_LARGEST_ENCLOSURE_MB = 10
_MOST_CELLS_OF_A_QUESTION = 4
_HEADING = re.compile(r"^#+ (.*?)( \(\d.*\))?$", re.M)


def points_text(points: float) -> str:
    return f"{round(points, 2):g}"


def late_note(row: Row) -> str:
    late = row.lateness
    days = f" by {late.days} day{'s' * (late.days != 1)}" * bool(late.days)
    return f"late{days}{f', which costs {points_text(late.points)}' * bool(late.points)}" * row.late


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("course_cli.grading.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(markdown=render_ours, g=points_text)
    return environment


def macros() -> Any:
    return templates().get_template("macros.html").module


@dataclass(frozen=True)
class Statement:
    title: str
    text: str
    html: Markup


def _asking(chapter: Chapter, exercise: Exercise) -> list[Cell]:
    """Return the text above an exercise, back to a heading or to the exercise before."""
    if exercise.cell.role is Role.TASK:
        return [exercise.cell]
    cells: list[Cell] = []
    for cell in reversed(chapter.cells[: exercise.cell.slot]):
        # Only a hand-marked cell can share its question with the code that it comments on.
        if cell.role not in (Role.TEXT, Role.LESSON) and (cells or not exercise.by_hand):
            break
        if cell.role is Role.TEXT:
            cells.insert(0, cell)
            if _HEADING.search(cell.given) or len(cells) == _MOST_CELLS_OF_A_QUESTION:
                break
    return cells


def statement(chapter: Chapter, exercise: Exercise) -> Statement:
    """Return an exercise's title, and what it asks, without the hints."""
    cells = _asking(chapter, exercise)
    text = "\n\n".join(cell.given for cell in cells)
    title, text = exercise.id, re.sub(r"<details>.*?</details>", "", text, flags=re.S)
    if headings := list(_HEADING.finditer(text)):
        title, text = headings[-1][1], text[headings[-1].end() :]
    pasted = (attachments(chapter.release.cells[cell.slot]) for cell in cells)
    pictures = {name: picture for found in pasted for name, picture in found.items()}
    return Statement(title, text.strip(), render(text.strip(), pictures))


def piece_html(piece: Piece, store: Store, *, for_marker: bool) -> Markup:
    """What code printed is for the marker alone, since it may have seen a hidden check."""
    try:
        pictures = {name: store.file(kept).decode() for name, kept in piece.pictures.items()}
        content = store.file(piece.file) if piece.file and for_marker else b""
    except Damaged as error:
        return Markup("<pre>{}</pre><p><em>{}</em></p>").format(
            piece.text, error if for_marker else ""
        )
    if piece.file:
        name = f"file{piece.text}"
        if not for_marker or len(content) > _LARGEST_ENCLOSURE_MB * MEGABYTE:
            return Markup("<p>A {} file, which came with the notebook.</p>").format(piece.text)
        link = '<p><a download="{}" href="data:application/octet-stream;base64,{}">Save {}</a></p>'
        return Markup(link).format(name, base64.b64encode(content).decode(), name)
    if not piece.is_code:
        typed = '<details class="quiet"><summary>As typed</summary><pre>{}</pre></details>'
        source = re.sub(r"base64,[\w+/=]{100,}", "base64,…", piece.text)
        return render(piece.text, pictures) + Markup(typed * (for_marker and bool(source))).format(
            source
        )
    parts = [Markup("<pre>{}</pre>").format(piece.text)]
    if for_marker:
        parts = [*map(picture, pictures.values()), *parts]  # First, so that nobody scrolls for one.
        parts += [Markup('<pre class="output">{}</pre>').format(piece.output)] * bool(piece.output)
        if piece.saved:
            parts += [
                Markup('<p class="place">As saved in their notebook</p>'),
                render(piece.saved),
            ]
    return Markup().join(parts)
