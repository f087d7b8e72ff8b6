"""The blank notebooks that came with this copy of the course, and what is known of earlier ones."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from course_cli.chapter.assembly import without_claims
from course_cli.chapter.layout import Source, find_sources
from course_cli.chapter.model import Chapter, likeness
from course_cli.chapter.released import edition_print, history_lines
from course_cli.chapter.student_copy import is_untouched
from course_cli.errors import UserError
from course_cli.files import files_under, notebook_text, read_notebook

_PACKAGE = Path(__file__).parents[1]
_LEAST_LIKENESS = 0.2
SOURCE_STAMP = "released_from"


def _places() -> tuple[Path, Path]:
    """Return the folders of the notebooks and of their histories, in a release or in a clone."""
    if any((_PACKAGE / "notebooks").glob("*.ipynb")):
        return _PACKAGE / "notebooks", _PACKAGE / "released"
    return _PACKAGE.parent / "notebooks", _PACKAGE.parent / "solutions" / "released"


def _history(name: str) -> Path:
    return _places()[1] / f"{name}.txt"


def student_notebooks() -> list[Path]:
    paths = sorted(_places()[0].glob("[!.]*.ipynb"))
    if not paths:
        raise UserError("This installation has no notebooks. In a checkout, run `course build`.")
    # Someone who works in a clone's notebooks/ may have made their own there.
    return [path for path in paths if history_lines(_history(path.stem))] or paths


def data_files() -> dict[str, bytes]:
    """Return the files that go beside the notebooks, by path from there."""
    folder = _places()[0]
    paths = (path for path in files_under(folder) if path.suffix != ".ipynb")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


class Original:
    """One chapter as it is handed out today: read from a blank copy, or made from its source."""

    def __init__(self, path: Path, source: Source | None = None) -> None:
        self.path, self._source = path, source
        self.name = source.name if source else path.stem
        self.file_name = f"{self.name}.ipynb"
        self.saved = read_notebook(path)
        lines = source and history_lines(source.history) or history_lines(_history(self.name))
        self._history = [frozenset(line.split()) for line in lines]
        self.ever_released: frozenset[str] = frozenset().union(*self._history)

    @cached_property
    def chapter(self) -> Chapter:
        if self._source:
            chapter = Chapter.of(self._source)
            chapter.released |= self.ever_released
            return chapter
        blank = without_claims(self.saved)
        source = Source(self.name, self.path, self.path.parent)
        return Chapter(source, blank, blank, self.ever_released)

    @property
    def content(self) -> bytes:
        if self._source:
            return notebook_text(self.chapter.release).encode()
        return self.path.read_bytes()

    def is_current(self, notebook: Any) -> bool:
        return edition_print(notebook) == edition_print(self.chapter.release)

    def does_not_know(self, notebook: Any) -> bool:
        """Whether a notebook began as an edition that came after this one, or from elsewhere."""
        edition = edition_print(notebook)
        if not edition or edition in self.ever_released or self.is_current(notebook):
            return False
        # The first release recorded no editions, and its notebooks did not name their source.
        return (
            SOURCE_STAMP in notebook.metadata or SOURCE_STAMP not in self.chapter.release.metadata
        )

    def new_since(self, notebook: Any) -> frozenset[str]:
        """Return the fingerprints that may have been released only after a notebook's edition."""
        edition, known = edition_print(notebook), frozenset[str]()
        for line in self._history:
            known |= line
            if edition in line:
                return self.chapter.released - known
        return self.chapter.released


def _original(path: Path) -> Original:
    found = Original(path)
    if is_untouched(found.saved):
        return found
    if path.parent.parent == _PACKAGE:
        raise UserError(
            f"Someone has worked in {path}, the course's blank copy, which the next zip would "
            "overwrite. Move that file to my-course/, and unpack the zip again."
        )
    source = find_sources(_PACKAGE.parent).get(path.stem)
    return Original(source.path, source) if source else found


def originals() -> dict[str, Original]:
    return {path.stem: _original(path) for path in student_notebooks()}


def original_of(notebook: Any, known: Mapping[str, Original]) -> Original | None:
    """Go by content, so that a renamed notebook is still recognised."""
    edition = edition_print(notebook)
    if stamped := next((o for o in known.values() if edition in o.ever_released), None):
        return stamped
    best = max(known.values(), key=lambda original: likeness(original.saved, notebook))
    return best if likeness(best.saved, notebook) > _LEAST_LIKENESS else None
