"""A chapter as it was graded, with everything else that its results depend on."""

import hashlib
import sys
from collections.abc import Iterable
from dataclasses import astuple
from functools import cache
from pathlib import Path

from msgspec import Struct

from course_cli.chapter.beside import Use
from course_cli.chapter.course_file import COURSE_FILE
from course_cli.chapter.layout import Source, find_sources
from course_cli.chapter.model import Chapter, load_chapter
from course_cli.chapter.released import file_print
from course_cli.errors import UserError
from course_cli.files import files_under, notebook_text, parse_notebook
from course_cli.grading.results import digest
from course_cli.grading.store import Store
from course_cli.running.protocol import Limits


class Edition(Struct):
    """``source``, ``handout`` and ``released`` are among the store's files."""

    source: str
    handout: str
    released: str
    terms: dict[str, str]  # A digest of each thing that a result depends on, by its name.
    number: int = 0
    tailoring: str = ""  # What course.toml said of the chapter.

    @property
    def key(self) -> str:
        return digest(self.source, self.released, *sorted(self.terms.values()))

    def changes_since(self, earlier: "Edition") -> list[str]:
        if not earlier.terms:  # It was carried over from format 1.
            return ["the library"]
        chapter = (self.source, self.released) != (earlier.source, earlier.released)
        return ["the chapter"] * chapter + [
            name
            for name in self.terms | earlier.terms
            if earlier.terms.get(name) != self.terms.get(name)
        ]


def _digest_of_files(paths: Iterable[Path]) -> str:
    parts = []
    for path in paths:
        for file in files_under(path):
            with file.open("rb") as stream:
                content = hashlib.file_digest(stream, "sha256").hexdigest()
            parts.append(f"{file.relative_to(path.parent).as_posix()} {content}")
    return digest(*parts)


@cache
def software() -> str:
    """Identify the library, the grader, Python, and the version of every installed package."""
    root = Path(__file__).parents[2]
    # Once imported, setuptools adds a folder of its own to the path.
    places = [place for place in map(Path, sys.path) if not (place.parent / "__init__.py").exists()]
    packages = sorted({found.name for place in places for found in place.glob("*.*-info")})
    ours = _digest_of_files([root / "course_utils", root / "course_cli"])
    return digest(ours, sys.version, *packages)


def terms_of(chapter: Chapter, limits: Limits, trusted: bool) -> dict[str, str]:
    files, settings = chapter.files, chapter.source.settings
    data = [_digest_of_files([*chapter.data_files, *files.for_hidden_tests.values()])]
    data += [f"{name} {use.name}" for name, use in files.uses.items() if use is not Use.PUBLIC]
    data += map(file_print, [*files.starters.values(), *files.for_model.values()])
    rules = [*settings.ignore, settings.skip_tag, str(files.is_settled)]
    return {
        "its data files": digest("data", *data),
        **({} if settings.is_default else {"nbgrader_config.py": digest("settings", *rules)}),
        "the library": software(),
        "the limits": digest(*(f"{float(limit)}" for limit in astuple(limits)), str(trusted)),
    }


def _tailoring_of(source: Source) -> str:
    own = source.tailoring
    settings = [*own.leave_out, *(f"{name}={points:g}" for name, points in own.points.items())]
    return " ".join(sorted(settings))


def edition_of(store: Store, chapter: Chapter, terms: dict[str, str]) -> Edition:
    texts = [notebook_text(chapter.notebook), notebook_text(chapter.release)]
    texts.append(" ".join(sorted(chapter.released)))
    source, handout, released = (store.keep(text.encode(errors="replace")) for text in texts)
    return Edition(source, handout, released, terms, tailoring=_tailoring_of(chapter.source))


def released_in(store: Store, edition: Edition) -> frozenset[str]:
    return frozenset(store.file(edition.released).decode().split())


def chapter_of(store: Store, name: str, edition: Edition) -> Chapter:
    source, handout = (
        parse_notebook(store.file(f), name) for f in (edition.source, edition.handout)
    )
    return Chapter(
        Source(name, Path(f"{name}.ipynb")), source, handout, released_in(store, edition)
    )


def require_todays_points(store: Store, course: Path) -> None:
    """Refuse scores from before a change to course.toml. A grading folder may be alone, though."""
    if not ((course / COURSE_FILE).is_file() or any(course.glob("solutions/[!.]*.ipynb"))):
        return
    sources = find_sources(course)
    for name in (name for name in store.chapters() if name in sources):
        edition = store.entries(name, Edition)[-1]
        if edition.tailoring == _tailoring_of(sources[name]):
            continue
        then, now = (
            {exercise.id: exercise.points for exercise in chapter.exercises}
            for chapter in (chapter_of(store, name, edition), load_chapter(course, name))
        )
        if changed := [key for key in then | now if then.get(key) != now.get(key)]:
            raise UserError(
                f"Nothing was written: {name} was graded with other points for "
                f"{', '.join(changed)} than {COURSE_FILE} now gives. Run `course grade {name}`, "
                f"or put back the {COURSE_FILE} that it was graded with."
            )
