"""`course build`: complete the checks and headings in solutions/, and write notebooks/."""

import ast
import re
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

from course_cli.chapter.code import parse
from course_cli.chapter.course_file import Tailoring
from course_cli.chapter.handout import Handout, hand_out
from course_cli.chapter.headings import with_headings
from course_cli.chapter.layout import find_sources
from course_cli.chapter.model import Chapter, Exercise
from course_cli.chapter.released import everything_recorded, file_print, history_with, prints_of
from course_cli.chapter.student_copy import is_untouched
from course_cli.chapter.tailoring import LATER
from course_cli.errors import Unreadable, UserError
from course_cli.files import files_under, notebook_text, read_notebook, write_atomically
from course_utils.checks.sealing import seal

_SEALED = re.compile(r'\bsealed=(""".*?"""|"")', re.S)


def _with_sealed_key(source: str, exercise: Exercise) -> str:
    """Seal the ``key = {...}`` of a choice question's visible check into its ``sealed=``."""
    if not _SEALED.search(source):
        return source
    match [
        node.value
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "key"
    ]:
        case [ast.Dict() as literal]:
            (function,) = exercise.targets
            lines = textwrap.wrap(seal(function, ast.literal_eval(literal)), 88)
        case _:
            raise UserError(f"The check of {exercise.id} needs one `key = {{...}}` to seal.")
    text = "".join(f"\n        {line}" for line in lines)
    return _SEALED.sub(f'sealed="""{text}"""', source)


def completed(chapter: Chapter) -> Any:
    """Return the source with everything filled in that follows from the author's checks."""
    notebook = read_notebook(chapter.path)
    if chapter.source.tailoring != Tailoring():  # What course.toml says never enters the source.
        chapter = Chapter.of(replace(chapter.source, tailoring=Tailoring()), notebook)
    notebook.cells = with_headings(chapter.name, notebook.cells)
    cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
    for exercise in chapter.exercises:
        later = sum(c.points for c in exercise.checks if not c.is_visible)
        for check in exercise.checks:
            if error := parse(check.source).error or parse(check.given).error:
                raise UserError(f"{chapter.name}, cell {check.id}, is not valid Python: {error}")
            if re.search(r"^\s*key = ", check.given, re.M) and _SEALED.search(check.given):
                raise UserError(f"The key in {check.id} must be inside a hidden-tests region.")
            is_ours = any(
                statement.checked_function for statement in parse(check.source).statements
            )
            if is_ours and (cell := cells.get(check.id)):
                source = LATER.sub(f"later={later:g}", cell.source)
                cell.source = _with_sealed_key(source, exercise)
                # Run All goes on past a failed check, and the explanations stay folded.
                tags = {*cell.metadata.get("tags", []), "raises-exception", "hide-input"}
                cell.metadata["tags"] = sorted(tags)
    return notebook


def handouts(course: Path) -> list[Handout]:
    """Return what students get of each chapter, or refuse if that would give a secret away."""
    chapters = []
    for source in find_sources(course).values():
        chapter = Chapter.of(source, saved := read_notebook(source.path))
        written = completed(chapter)
        chapters.append(chapter if written == saved else Chapter.of(source, written))
    return hand_out(chapters)


def _holds_work(path: Path, released: frozenset[str]) -> bool:
    if not path.is_file():
        return path.exists()
    if path.suffix != ".ipynb":
        return file_print(path.read_bytes()) not in released
    try:
        return not is_untouched(read_notebook(path))
    except Unreadable:
        return True


def _pending(course: Path) -> tuple[dict[Path, bytes | None], frozenset[str]]:
    folder, found = course / "notebooks", handouts(course)
    released = everything_recorded(found[0].chapter.source)
    wanted = {folder / name for handout in found for name in handout.files}
    changes: dict[Path, bytes | None] = {
        path: None
        for path in files_under(folder)
        if path not in wanted and not _holds_work(path, released)
    }
    for handout in found:
        source, prints = handout.chapter.source, handout.prints
        if (written := completed(handout.chapter)) != read_notebook(source.path):
            changes[source.path] = notebook_text(written).encode()
        if source.built.exists() and not _holds_work(source.built, released):
            prints |= prints_of(read_notebook(source.built))
        changes |= history_with(source, prints)
        for name, content in handout.files.items():
            if not (folder / name).is_file() or (folder / name).read_bytes() != content:
                changes[folder / name] = content
    return changes, released


def pending_changes(course: Path) -> dict[Path, bytes | None]:
    """Return each file that is out of date, with its new content, or None if it is to go."""
    return _pending(course)[0]


def build(course: Path) -> list[Path]:
    """Bring the files up to date and return them, unless that would overwrite someone's work."""
    changes, released = _pending(course)
    built = (path for path in changes if path.is_relative_to(course / "notebooks"))
    if worked_in := [path for path in built if _holds_work(path, released)]:
        raise UserError(
            f"Nothing was written, because someone has worked in {', '.join(map(str, worked_in))}. "
            "Move that out of notebooks/, then build again."
        )
    for path, content in changes.items():
        if content is None:
            path.unlink()
        else:
            write_atomically(path, content)
    return list(changes)
