"""What the feedback, the class report and the marking page share."""

import base64
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from course_cli.chapter.model import Chapter, Exercise, Role
from course_cli.chapter.released import attachments
from course_cli.errors import Damaged
from course_cli.grading.reports.markup import picture, render, render_ours
from course_cli.grading.results import Piece
from course_cli.grading.store import Store
from course_cli.running.protocol import MEGABYTE

_LARGEST_ENCLOSURE_MB = 10


def points_text(points: float) -> str:
    return f"{round(points, 2):g}"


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


def statement(chapter: Chapter, exercise: Exercise) -> Statement:
    """Return an exercise's title, and what it asks, without the hints."""
    is_task = exercise.cell.role is Role.TASK
    cell = exercise.cell if is_task else chapter.cells[max(exercise.cell.slot - 1, 0)]
    text = cell.given if is_task or cell.role is Role.TEXT else ""
    title, text = exercise.id, re.sub(r"<details>.*?</details>", "", text, flags=re.S)
    if headings := list(re.finditer(r"^#+ (.*?)( \(\d.*\))?$", text, re.M)):
        title, text = headings[-1][1], text[headings[-1].end() :]
    pictures = attachments(chapter.release.cells[cell.slot]) if text else {}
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
        return render(piece.text, pictures)
    parts = [Markup("<pre>{}</pre>").format(piece.text)]
    if for_marker:
        parts += [Markup('<pre class="output">{}</pre>').format(piece.output)] * bool(piece.output)
        parts += map(picture, pictures.values())
    return Markup().join(parts)
