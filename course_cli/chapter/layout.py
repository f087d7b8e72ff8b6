"""Find a course's source notebooks, in `solutions/` or where nbgrader keeps them."""

import glob
import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from jupyter_core.paths import jupyter_config_path

from course_cli.chapter.course_file import Tailoring, mistake, read_course_file
from course_cli.chapter.settings import Settings, read_settings
from course_cli.errors import UserError


@dataclass(frozen=True)
class Source:
    """Where one chapter's notebook lies, and in which course."""

    name: str
    path: Path
    course: Path = Path()
    settings: Settings = Settings()
    assignment: str = ""  # In nbgrader's layout, where each has a folder to itself.
    tailoring: Tailoring = Tailoring()

    @property
    def history(self) -> Path:
        return self.course / "solutions" / "released" / f"{self.name}.txt"

    @property
    def built(self) -> Path:
        return self.course / "notebooks" / f"{self.name}.ipynb"

    @property
    def released_by_nbgrader(self) -> Path:
        step, assignment = self.settings.release, self.assignment or self.name
        return Path(_folder(self.course, self.settings, step, assignment), self.path.name)


def _folder(course: Path, settings: Settings, step: str, assignment: str) -> str:
    try:
        inside = settings.structure.format(
            nbgrader_step=step, student_id=".", assignment_id=assignment
        )
    except (LookupError, ValueError):
        raise UserError(
            f"CourseDirectory.directory_structure is {settings.structure!r}. It may hold only "
            "{nbgrader_step}, {student_id} and {assignment_id}."
        ) from None
    return os.path.normpath(course / inside)


def _assignments(course: Path, settings: Settings) -> list[Source]:
    around = _folder(course, settings, settings.source, "\0").split("\0")
    sources = []
    for folder in sorted(glob.glob("*".join(map(glob.escape, around)))):  # noqa: PTH207
        assignment = folder.removeprefix(around[0]).removesuffix(around[-1])
        paths = _notebooks(Path(folder), f"{settings.notebooks}.ipynb", course, settings)
        for path in paths if assignment else []:
            name = assignment if len(paths) == 1 else f"{assignment}-{path.stem}"
            sources.append(Source(name, path, course, settings, assignment))
    return sources


def _notebooks(folder: Path, pattern: str, course: Path, settings: Settings) -> list[Path]:
    frame = {(course / name).resolve() for name in (settings.header, settings.footer)}
    found = sorted(folder.glob(pattern))
    return [p for p in found if not p.name.startswith(".") and p.resolve() not in frame]


def pick_chapter(names: Collection[str], name: str) -> str:
    """Find a chapter by its name, or by a start of it that is unique, such as ``04``."""
    name = Path(name).name.removesuffix(".ipynb")
    found = [name] if name in names else [known for known in names if known.startswith(name)]
    if len(found) != 1 and name.isdigit():
        found = [known for known in names if known.startswith(name.zfill(2))]
    if len(found) != 1:
        raise UserError(f"There is no one chapter {name!r}. Choose from: {', '.join(names)}.")
    return found[0]


def _with_tailoring(sources: dict[str, Source], course: Path) -> dict[str, Source]:
    changed: dict[str, Source] = {}
    for typed, tailoring in read_course_file(course).chapters.items():
        try:
            name = pick_chapter(sources, typed)
        except UserError as error:
            raise mistake(str(error)) from None
        if name in changed:
            raise mistake(f"two headings name {name}. Put its settings under one.")
        changed[name] = replace(sources[name], tailoring=tailoring)
    return sources | changed


def find_sources(course: Path) -> dict[str, Source]:
    """Return each chapter's source by name, in order."""
    if any((course / "solutions").glob("[!.]*.ipynb")):
        settings = read_settings(course)
        paths = _notebooks(course / "solutions", "*.ipynb", course, settings)
        sources = [Source(path.stem, path, course, settings) for path in paths]
    else:
        settings = read_settings(course, jupyter_config_path() if course.is_dir() else [])
        sources = _assignments(course, settings) or _assignments(course / settings.root, settings)
    if not sources:
        raise UserError(
            f"There are no notebooks in {course / 'solutions'} or "
            f"{_folder(course, settings, settings.source, 'ASSIGNMENT')}. "
            "Run this in the course's folder, or name that folder with --course."
        )
    by_name: dict[str, Source] = {}
    for source in sources:
        if (other := by_name.setdefault(source.name, source)) is not source:
            raise UserError(f"{other.path} and {source.path} are both {source.name}. Rename one.")
    return _with_tailoring(by_name, course)
