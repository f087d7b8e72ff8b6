"""Read notebooks as people really save them, and write files whole or not at all."""

import json
from pathlib import Path
from typing import Any

import nbformat

from course_cli.errors import Unreadable, UserError


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write beside the target and rename, so that an interruption leaves the old file intact."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    partial.replace(path)


def files_under(path: Path) -> list[Path]:
    """Return a file itself, or a folder's files without hidden ones and Python's caches."""
    found = [path] if path.is_file() else sorted(path.rglob("*"))
    return [
        file
        for file in found
        if file.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(path).parts)
    ]


def parse_notebook(data: bytes, name: str) -> Any:
    """Return a version 4 notebook whose cells all have a type, a source and metadata."""
    if not data.strip():
        raise Unreadable(f"{name} is empty.")
    try:
        raw = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        if b"\n<<<<<<< " in b"\n" + data:
            cause = "it holds git conflict markers"
        elif data.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"{"):
            cause = f"it is cut short or damaged ({error})"
        else:
            cause = "it is some other kind of file, such as a script or a web page"
        raise Unreadable(f"{name} can't be read as a notebook: {cause}.") from None
    try:
        if "worksheets" in raw:
            return nbformat.reads(json.dumps(raw), as_version=4)
        if not isinstance(raw.get("metadata"), dict):
            raw["metadata"] = {}
        for cell in raw["cells"]:
            source = "".join(cell.get("source") or "").replace("\r\n", "\n")
            cell["source"] = source.encode(errors="replace").decode()  # Half an emoji is no text.
            cell["cell_type"] = str(cell["cell_type"])
            if not isinstance(cell.get("metadata"), dict):
                cell["metadata"] = {}
        return nbformat.from_dict(raw)
    except (TypeError, KeyError, AttributeError, ValueError, RecursionError):
        raise Unreadable(f"{name} is JSON, but not a list of notebook cells.") from None


def read_notebook(path: Path) -> Any:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path.")
    return parse_notebook(path.read_bytes(), path.name)


def notebook_text(notebook: Any) -> str:
    """Serialise as Jupyter does. The version-specific writer skips the slow schema check."""
    return str(nbformat.v4.writes(notebook)) + "\n"
