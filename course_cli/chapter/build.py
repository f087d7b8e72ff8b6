"""`course build`: complete the check cells in solutions/, and write notebooks/ from them."""

import ast
import re
import textwrap
from pathlib import Path
from typing import Any

from course_cli.chapter.code import parse
from course_cli.chapter.model import Chapter, Exercise, source_paths
from course_cli.chapter.released import history_with, prints_of, record_release
from course_cli.chapter.student_copy import is_untouched, student_copy
from course_cli.errors import Unreadable, UserError
from course_cli.files import notebook_text, read_notebook, write_atomically
from course_utils.checks.sealing import seal

_LATER = re.compile(r"\blater=[\d.]+")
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
    cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
    for exercise in chapter.exercises:
        later = sum(c.points for c in exercise.checks if not c.is_visible)
        for check in exercise.checks:
            if error := parse(check.source).error or parse(check.given).error:
                raise UserError(f"{chapter.name}, cell {check.id}, is not valid Python: {error}")
            if re.search(r"^\s*key = ", check.given, re.M) and _SEALED.search(check.given):
                raise UserError(f"The key in {check.id} must be inside a hidden-tests region.")
            cell = cells[check.id]
            cell.source = _with_sealed_key(_LATER.sub(f"later={later:g}", cell.source), exercise)
            if any(statement.checked_function for statement in parse(check.source).statements):
                # Run All goes on past a failed check, and the explanations stay folded.
                tags = {*cell.metadata.get("tags", []), "raises-exception", "hide-input"}
                cell.metadata["tags"] = sorted(tags)
    return notebook


def hand_out(chapter: Chapter) -> str:
    """Return the text of the students' copy, and remember that they may now have it."""
    handout = student_copy(completed(chapter), chapter.name)
    record_release(chapter.path, handout)
    return notebook_text(handout)


def _holds_work(path: Path) -> bool:
    try:
        return path.exists() and not is_untouched(read_notebook(path))
    except Unreadable:
        return True


def pending_changes(course: Path) -> dict[Path, str | None]:
    """Return each file that is out of date, with its new text, or None if it is to go."""
    sources = source_paths(course)
    changes: dict[Path, str | None] = {
        path: None
        for path in sorted((course / "notebooks").glob("*.ipynb"))
        if path.stem not in sources and not _holds_work(path)
    }
    for name, path in sources.items():
        source = completed(Chapter.read(path))
        if source != read_notebook(path):
            changes[path] = notebook_text(source)
        target = course / "notebooks" / path.name
        handout = student_copy(source, name)
        text, prints = notebook_text(handout), prints_of(handout)
        if target.exists() and not _holds_work(target):
            prints |= prints_of(read_notebook(target))
        changes |= history_with(path, prints)
        if not target.exists() or target.read_bytes() != text.encode():
            changes[target] = text
    return changes


def build(course: Path) -> list[Path]:
    """Bring the files up to date and return them, unless that would overwrite someone's work."""
    changes = pending_changes(course)
    worked_in = [path for path in changes if path.parent.name == "notebooks" and _holds_work(path)]
    if worked_in:
        raise UserError(
            f"Nothing was written, because someone has worked in {', '.join(map(str, worked_in))}. "
            "Move that out of notebooks/, then build again."
        )
    for path, text in changes.items():
        if text is None:
            path.unlink()
        else:
            write_atomically(path, text)
    return list(changes)
