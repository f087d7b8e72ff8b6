"""Remember what students were ever given, so that none of it is taken for their own work.

Only fingerprints are kept: of each cell, each line, each picture, each file and each
edition of the whole notebook. A history has a line for what was new in each edition.
"""

import base64
import hashlib
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from course_cli.chapter.course_file import COURSE_FILE
from course_cli.chapter.layout import Source
from course_cli.files import read_notebook

PLACEHOLDER = "YOUR ANSWER HERE"
_EDITION = "edition-"


@lru_cache(maxsize=8192)
def _fingerprint(kind: str, text: str) -> str:
    words = text.replace(PLACEHOLDER, "").split()
    return hashlib.blake2b(ascii([kind, *words]).encode(), digest_size=6).hexdigest()


def line_print(line: str) -> str:
    return _fingerprint("line", line)


def cell_print(source: str, answer_id: str = "") -> str:
    """An answer's stub is known by its place too: elsewhere the same text may be an answer."""
    return _fingerprint(f"cell {answer_id}", source)


def picture_print(picture: str) -> str:
    return _fingerprint.__wrapped__("picture", picture)


def file_print(content: bytes) -> str:
    return hashlib.blake2b(content.replace(b"\r\n", b"\n"), digest_size=8).hexdigest()


def edition_print(notebook: Any) -> str:
    """Return which edition a student's copy began as, or "" if an editor has dropped its stamp."""
    stamp = notebook.metadata.get("released_text")
    return f"{_EDITION}{stamp}" if stamp else ""


def pictures_in(bundle: Any) -> Iterator[str]:
    """Yield the picture in an attachment or an output, as a data address."""
    for kind in ("png", "jpeg", "gif", "webp", "bmp", "svg+xml"):
        if isinstance(bundle, dict) and (data := bundle.get(f"image/{kind}")):
            text = "".join(map(str, data)) if isinstance(data, list) else str(data)
            if text.lstrip().startswith("<"):  # Outputs hold SVG as it is.
                text = base64.b64encode(text.encode(errors="replace")).decode()
            yield f"data:image/{kind};base64,{''.join(text.split())}"
            return


def attachments(cell: Any) -> dict[str, str]:
    found = cell.get("attachments")
    named = found.items() if isinstance(found, dict) else ()
    return {name: picture for name, bundle in named for picture in pictures_in(bundle)}


def prints_of_cell(cell: Any) -> set[str]:
    prints = {cell_print(cell.source), *map(line_print, cell.source.splitlines())}
    fields = cell.metadata.get("nbgrader")
    if isinstance(fields, dict) and fields.get("solution"):
        prints.add(cell_print(cell.source, str(fields.get("grade_id"))))
    return prints | set(map(picture_print, attachments(cell).values()))


def prints_of(notebook: Any) -> frozenset[str]:
    return frozenset().union(*map(prints_of_cell, notebook.cells))


def _own(history: Path) -> Path:
    return history.with_suffix(".own.txt")


def history_lines(history: Path) -> list[str]:
    """An instructor's own history comes first. What it lacks of the course's was pulled since."""
    files = (path for path in (_own(history), history) if path.exists())
    return list(dict.fromkeys(line for f in files for line in f.read_text("utf-8").splitlines()))


def history_with(source: Source, prints: frozenset[str]) -> dict[Path, bytes]:
    """Return a chapter's history file with a line for what it lacks, or nothing if it has all."""
    file, lines = source.history, history_lines(source.history)
    if (source.course / COURSE_FILE).exists() or _own(file).exists():
        file = _own(file)  # A change to the course's own file would stop `git pull`.
    new = sorted(prints.difference(*map(str.split, lines)))
    return {file: "\n".join([*lines, " ".join(new), ""]).encode()} if new else {}


def everything_recorded(source: Source) -> frozenset[str]:
    """Return the histories of all the chapters of a source's course, past and present."""
    histories = source.history.parent.glob("*.txt")
    return frozenset().union(*(path.read_text("utf-8").split() for path in histories))


def released_before(source: Source) -> frozenset[str]:
    """Return the chapter's history, the notebooks put beside that, and what nbgrader gave out."""
    notebooks = sorted(source.history.parent.glob("[!.]*.ipynb"))
    notebooks += [source.released_by_nbgrader] * source.released_by_nbgrader.is_file()
    if (nbgrader := find_spec("nbgrader")) and nbgrader.origin:
        notebooks += Path(nbgrader.origin).parent.glob("docs/source/*/source/header.ipynb")
    lines = history_lines(source.history)
    recorded = (p for line in lines for p in line.split() if not p.startswith(_EDITION))
    return frozenset(recorded).union(*(prints_of(read_notebook(path)) for path in notebooks))


def whole_history(source: Source) -> bytes:
    """Return a history that needs no notebook beside it."""
    lines = history_lines(source.history)
    unrecorded = sorted(released_before(source).difference(*map(str.split, lines)))
    return "\n".join([" ".join(unrecorded), *lines, ""]).encode()
