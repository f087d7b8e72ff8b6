"""Make of an author's file the notebook that is graded: with all that is generated put in."""

import copy
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from course_cli.chapter.colab import for_colab
from course_cli.chapter.headings import with_headings
from course_cli.chapter.layout import Source
from course_cli.chapter.settings import SILENT
from course_cli.chapter.student_copy import nbgrader_errors
from course_cli.chapter.tailoring import tailored
from course_cli.errors import UserError
from course_cli.files import read_notebook, write_atomically
from course_cli.installation import require_nbgrader

_QUIET_KERNEL = '{"IPKernelApp": {"log_level": "CRITICAL"}}'


def without_claims(notebook: Any) -> Any:
    """Leave out the cells that only assert what the prose says."""
    kept = copy.copy(notebook)
    kept.cells = [cell for cell in notebook.cells if "claim" not in cell.metadata.get("tags", [])]
    return kept


def _require_python(source: Source, notebook: Any) -> None:
    kernel, about = (notebook.metadata.get(key) or {} for key in ("kernelspec", "language_info"))
    language = str(kernel.get("language") or about.get("name") or "python")
    if not language.lower().startswith("python"):
        raise UserError(
            f"{source.path} is for the kernel {kernel.get('name', language)!r}, in {language}. "
            "`course` runs only Python, so use nbgrader itself for it."
        )


def _frame(source: Source, part: str) -> list[Any]:
    name = getattr(source.settings, part)
    if name and not (source.course / name).is_file():
        raise UserError(
            f"IncludeHeaderFooter.{part} is {name}, which is not in {source.course.resolve()}. "
            "Mend nbgrader_config.py."
        )
    return list(read_notebook(source.course / name).cells) if name else []


def _with_autotests(source: Source, notebook: Any) -> Any:
    """Have nbgrader run the model answers, and write tests from their values."""
    require_nbgrader(f"Writing the tests of {source.path}")
    from unittest.mock import patch

    from nbclient.exceptions import CellExecutionError
    from nbgrader.nbgraderformat import MetadataValidator
    from nbgrader.preprocessors import InstantiateTests

    with nbgrader_errors(source.name):
        MetadataValidator().validate_nb(notebook)
        step = InstantiateTests(config=source.settings.config, log=SILENT)
    step.enforce_metadata = True
    name, marker = step.autotest_filename, step.autotest_delimiter
    places = [folder / name for folder in (source.path.parent, source.course)]
    if not (templates := next(filter(Path.is_file, places), None)):
        raise UserError(
            f"{source.name} has {marker} lines, but there is no {name} beside it or in the "
            "course's folder. Put nbgrader's templates there."
        )
    step.autotest_filename = str(templates.resolve())
    notebook = copy.deepcopy(notebook)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # The model answers may write files, so they run in a copy of their folder.
        folder = shutil.copytree(source.path.parent, Path(scratch, "source"))
        write_atomically(Path(scratch, "profile_default", "ipython_config.json"), _QUIET_KERNEL)
        try:
            with patch.dict(os.environ, IPYTHONDIR=scratch):
                return step.preprocess(notebook, {"metadata": {"path": str(folder)}})[0]
        except Exception as error:
            if step.kc:
                step.kc.shutdown()
                step.kc.stop_channels()
            cause = repr(error)
            if isinstance(error, CellExecutionError):
                cause = f"the model answers stop with {error.ename} {error.evalue}"
            elif type(error) is Exception:
                cause = "one is outside an autograder test cell"
            raise UserError(
                f"nbgrader can't write the {marker} tests of {source.name}: "
                f"{' '.join(cause.split())}. Mend the notebook, or {templates}."
            ) from None


def assembled(source: Source, written: Any) -> Any:
    _require_python(source, written)
    notebook = without_claims(written)
    own = with_headings(source.name, tailored(source, notebook.cells))
    notebook.cells = [*_frame(source, "header"), *own, *_frame(source, "footer")]
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in code:
        fields, tag = cell.metadata.get("nbgrader"), source.settings.skip_tag
        is_graded = isinstance(fields, dict) and (fields.get("grade") or fields.get("solution"))
        if is_graded and tag in cell.metadata.get("tags", []):
            raise UserError(
                f"{source.name}, cell {fields.get('grade_id')}, is tagged {tag}, so nbgrader "
                "would score it without running it. Remove the tag."
            )
    marker = source.settings.config.InstantiateTests.get("autotest_delimiter", "AUTOTEST")
    if any(re.search(rf"^\s*(?=#).*{re.escape(marker)}", cell.source, re.M) for cell in code):
        notebook = _with_autotests(source, notebook)
    notebook.cells = for_colab(source, notebook.cells)
    return notebook
