"""Run a chapter's lesson cells, or reuse their outputs if nothing that they depend on changed."""

import copy
import hashlib
import json
import os
import re
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from course_cli.chapter.beside import Use
from course_cli.chapter.model import Chapter, Role
from course_cli.errors import UserError
from course_cli.files import files_under, write_atomically

CACHE = ".site-cache"  # In the course's folder. The site and the slides share it.
_SECONDS_PER_CELL = 300
_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "matplotlib")


@cache
def library_version() -> bytes:
    library = files_under(Path(__file__).parents[2] / "course_utils")
    versions = ascii([metadata.version(name) for name in _LIBRARIES]).encode()
    return hashlib.sha256(b"".join([versions, *(path.read_bytes() for path in library)])).digest()


def _execute(chapter: Chapter, folder: Path) -> list[Any]:
    cells = [copy.deepcopy(chapter.release.cells[c.slot]) for c in chapter.with_role(Role.LESSON)]
    client = NotebookClient(
        nbformat.v4.new_notebook(cells=cells),
        timeout=_SECONDS_PER_CELL,
        force_raise_errors=True,
        record_timing=False,
        coalesce_streams=True,
        extra_arguments=["--IPKernelApp.log_level=ERROR", "--HistoryManager.enabled=False"],
        resources={"metadata": {"path": folder}},
    )
    try:
        cells = client.execute(env=os.environ | {"COURSE_PUBLISHING": "1"}).cells
    except CellExecutionError as error:
        cause = re.sub(r"\s+", " ", f"{error.ename}: {error.evalue}")
        failed = next(c for c in client.nb.cells if any("ename" in o for o in c.outputs))
        raise UserError(f"{chapter.name}, cell {failed.id}, fails with {cause}") from None
    except (CellTimeoutError, DeadKernelError):
        raise UserError(f"A lesson cell of {chapter.name} hangs or kills the kernel.") from None
    for cell in cells:
        for output in cell.outputs:
            if output.get("name") == "stderr":
                warning = output.text.strip().splitlines()[0]
                raise UserError(f"{chapter.name}, cell {cell.id}, warns: {warning}")
    return [cell.outputs for cell in cells]


def lesson_outputs(chapter: Chapter, cache_folder: Path) -> dict[int, Any]:
    """Return the outputs of each lesson cell, by slot."""
    lessons = chapter.with_role(Role.LESSON)
    data = [file.read_bytes() for named in chapter.data_files for file in files_under(named)]
    data += chapter.files.starters.values()
    code = json.dumps([cell.given for cell in lessons]).encode()
    key = hashlib.sha256(b"".join([library_version(), code, *data])).hexdigest()[:16]
    stored = cache_folder / f"{chapter.name}.{key}.json"
    if not stored.exists():
        # What a lesson prints is published, so it runs among the files that students get.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            chapter.files.copy(chapter.files.having(Use.PUBLIC), Path(folder))
            for name, content in chapter.files.starters.items():
                write_atomically(Path(folder, name), content)
            outputs = json.dumps(_execute(chapter, Path(folder)))
        for old in cache_folder.glob(f"{chapter.name}.*.json"):
            old.unlink()
        write_atomically(stored, outputs)
    found = nbformat.from_dict(json.loads(stored.read_bytes()))
    return {cell.slot: outputs for cell, outputs in zip(lessons, found, strict=True)}


def run_lessons(chapters: Sequence[Chapter], course: Path) -> list[dict[int, Any]]:
    """Return each chapter's outputs, running side by side those that changed."""
    # On a new machine, the first lesson to draw would warn that it is building this cache.
    import matplotlib.font_manager  # noqa: F401

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda c: lesson_outputs(c, course / CACHE / "outputs"), chapters))
