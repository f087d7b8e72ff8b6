"""Make a chapter that uses `course_utils` work in Colab too: a set-up cell, and folded code."""

import copy
import hashlib
import json
import re
from typing import Any

from nbformat.v4 import new_code_cell

from course_cli.chapter.course_file import read_course_file
from course_cli.chapter.layout import Source

SETUP_ID = "colab-setup"
# Chapters that are already handed out ask for these by name, so the names never change.
WHEEL_NAME = "course_utils-1-py3-none-any.whl"
EDITIONS_FILE = "course_utils/editions.txt"
EDITION_PREFIX = "chapter-"

_EDITION = re.compile(rf"{EDITION_PREFIX}\w*")
_USES_LIBRARY = re.compile(r"^\s*(import|from) course_utils\b", re.M)
_FORM_LINE = "\n# @markdown "
# The wheel is only unpacked, so none of Colab's packages changes, and its file may have any name.
_SETUP = """\
# Only for Colab. Anywhere else, this cell does nothing.
def _set_up_colab(address, edition):
    import contextlib
    import importlib.util
    import io
    import pathlib
    import sys
    import tempfile
    import urllib.request
    import zipfile

    if "google.colab" not in sys.modules or importlib.util.find_spec("course_utils"):
        return
    name = "{wheel}"

    def wheels():
        if address:
            try:
                with urllib.request.urlopen(address + name, timeout=30) as reply:
                    yield reply.read()
                print(address, "has no library for this version of the chapter.")
            except Exception as error:
                print(address, "did not give the library:", error)
        uploaded = sorted(pathlib.Path().glob("*.whl"), key=lambda path: -path.stat().st_mtime)
        yield from (path.read_bytes() for path in uploaded)
        print("Choose the file", name, "from the course's unzipped folder.")
        yield from importlib.import_module("google.colab.files").upload().values()

    problem = "No file was chosen."
    for content in wheels():
        problem = "That is not the course's library."
        with contextlib.suppress(zipfile.BadZipFile, KeyError):
            wheel = zipfile.ZipFile(io.BytesIO(content))
            if edition in wheel.read("{editions}").decode().split():
                wheel.extractall(folder := tempfile.mkdtemp())
                sys.path.append(folder)
                return print("The course's library is ready.")
            problem = "That library is older than this chapter."
    error = RuntimeError(f"{{problem}} Run this cell again, with {{name}} from the latest zip.")
    error._render_traceback_ = lambda: [str(error)]
    raise error


_set_up_colab(
    {address},
    "{edition}",
)
# @markdown **In Colab, run this cell first.** It fetches the course's library."""


def _as_form(cell: Any, source: Source) -> Any:
    """Colab folds a cell that has a form. The line goes last, since Jupyter shows the first."""
    is_folded = cell.cell_type == "code" and "hide-input" in cell.metadata.get("tags", [])
    is_answer = (cell.metadata.get("nbgrader") or {}).get("solution")
    if not is_folded or is_answer or cell.source.lstrip().startswith("%%"):
        return cell
    # A comment that opens a secret region must not be repeated, and settings can rename those.
    comment = source.settings.is_default and re.match(r"# (?!.*BEGIN)(.+)", cell.source)
    folded = copy.copy(cell)
    folded.source = cell.source + _FORM_LINE + (comment[1] if comment else "Run this cell.")
    return folded


def is_form(cell: Any) -> bool:
    return _FORM_LINE in cell.source


def without_form(code: str) -> str:
    return re.sub(rf"{_FORM_LINE}.*\Z", "", code)


def for_colab(source: Source, cells: list[Any]) -> list[Any]:
    """Return the cells with the set-up before the first code, if any of it needs the library."""
    code = [cell for cell in cells if cell.cell_type == "code"]
    is_done = any(cell.get("id") == SETUP_ID for cell in code)
    if is_done or not any(_USES_LIBRARY.search(cell.source) for cell in code):
        return cells
    text = _SETUP.format(
        wheel=WHEEL_NAME,
        editions=EDITIONS_FILE,
        address=json.dumps(read_course_file(source.course).site_address),
        edition=EDITION_PREFIX,
    )
    metadata = {"tags": ["hide-input", "remove-cell"], "deletable": False, "editable": False}
    folded = [_as_form(cell, source) for cell in cells]
    folded.insert(cells.index(code[0]), new_code_cell(text, id=SETUP_ID, metadata=metadata))
    return folded


def name_the_edition(handout: Any) -> None:
    """Put a fingerprint of the students' code in the set-up, to tell a wheel that predates it."""
    code = [cell for cell in handout.cells if cell.cell_type == "code"]
    texts = [cell.source for cell in code if cell.id != SETUP_ID]
    edition = EDITION_PREFIX + hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:12]
    for cell in code:
        if cell.id == SETUP_ID:
            cell.source = cell.source.replace(f'"{EDITION_PREFIX}"', f'"{edition}"')


def editions_in(handout: Any) -> list[str]:
    setups = (cell.source for cell in handout.cells if cell.get("id") == SETUP_ID)
    return [_EDITION.findall(text)[-1] for text in setups]
