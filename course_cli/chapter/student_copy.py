"""Make the student's copy of a notebook, with nbgrader's own preprocessors."""

import copy
import hashlib
import json
import logging
import re
from collections.abc import Iterable
from typing import Any

from course_cli.errors import UserError

_STAMP = "released_text"
# nbgrader leaves a region in place if its marker is misspelt.
_STRAY_MARKER = re.compile(
    r"^[ \t]*(#|=)+\s*(begin|end)[\s_-]*(solution|hidden|mark\s*scheme).*", re.I | re.M
)


def without_claims(notebook: Any) -> Any:
    """Leave out the cells that only assert what the prose says."""
    kept = copy.copy(notebook)
    kept.cells = [cell for cell in notebook.cells if "claim" not in cell.metadata.get("tags", [])]
    return kept


def _digest(texts: Iterable[str]) -> str:
    filled = [text for text in texts if text.strip()]
    return hashlib.sha256(json.dumps(filled).encode()).hexdigest()[:16]


def is_stamped(notebook: Any, texts: Iterable[str]) -> bool:
    """Whether a student's copy was built with these texts in its cells."""
    return bool(notebook.metadata.get(_STAMP) == _digest(texts))


def is_untouched(notebook: Any) -> bool:
    return is_stamped(notebook, (cell.source for cell in notebook.cells))


def has_its_checksum(cell: Any) -> bool:
    """Whether a cell is as nbgrader released it. Importing its own function takes a second."""
    fields = cell.metadata.get("nbgrader")
    if not isinstance(fields, dict):
        return False
    graded, solution, points = (fields.get(key, False) for key in ("grade", "solution", "points"))
    locked = not solution and bool(graded or fields.get("locked"))
    parts = [cell.source, cell.cell_type, graded, solution, locked, fields.get("grade_id")]
    parts += [float(points)] if graded and isinstance(points, int | float) else []
    text = "".join(map(str, parts)).encode()
    return fields.get("checksum") == hashlib.md5(text, usedforsecurity=False).hexdigest()


def student_copy(source: Any, name: str) -> Any:
    """Return the notebook without answers, rubrics, hidden checks, claims or outputs."""
    from nbgrader import preprocessors as steps
    from nbgrader.nbgraderformat import MetadataValidator, SchemaTooOldError, ValidationError

    notebook = copy.deepcopy(without_claims(source))
    notebook.nbformat_minor = 5
    silent = logging.Logger("nbgrader", logging.CRITICAL)
    try:
        MetadataValidator().validate_nb(notebook)
        for step in (
            steps.LockCells,
            steps.ClearSolutions,
            steps.ClearOutput,
            steps.ClearHiddenTests,
            steps.ClearMarkScheme,
            steps.ComputeChecksums,
        ):
            notebook, _ = step(log=silent).preprocess(notebook, {})
    except SchemaTooOldError:
        raise UserError(f"{name} has old nbgrader metadata. Run `nbgrader update` on it.") from None
    except (ValidationError, RuntimeError, ValueError) as error:
        reason = " ".join(str(getattr(error, "message", error)).split())
        raise UserError(f"{name} is not a valid nbgrader notebook: {reason}") from None
    for slot, cell in enumerate(notebook.cells):
        if stray := _STRAY_MARKER.search(cell.source):
            raise UserError(
                f"{name} has a marker that nbgrader would miss: {stray[0].strip()!r}. "
                "Write ### BEGIN SOLUTION or ### BEGIN HIDDEN TESTS, and likewise END."
            )
        cell.setdefault("id", f"cell-{slot}")
        cell.metadata.pop("execution", None)
        if "hide-input" in cell.metadata.get("tags", []):
            cell.metadata["jupyter"] = {"source_hidden": True}
    notebook.metadata.pop("widgets", None)
    notebook.metadata[_STAMP] = _digest(cell.source for cell in notebook.cells)
    return notebook
