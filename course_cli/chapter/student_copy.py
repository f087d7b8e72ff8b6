"""Make the student's copy of a notebook, with nbgrader's own preprocessors."""

import copy
import hashlib
import json
import logging
import re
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


def _digest(notebook: Any) -> str:
    texts = [cell.source for cell in notebook.cells if cell.source.strip()]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def is_untouched(notebook: Any) -> bool:
    """Whether a student's copy still has the text that it was built with."""
    return bool(notebook.metadata.get(_STAMP) == _digest(notebook))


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
    notebook.metadata[_STAMP] = _digest(notebook)
    return notebook
