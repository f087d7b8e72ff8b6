"""A chapter as the commands see it: cells with roles, grouped into exercises."""

import ast
import copy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from course_cli.chapter.assembly import assembled, without_claims
from course_cli.chapter.code import Statement, parse
from course_cli.chapter.layout import Source, find_sources, pick_chapter
from course_cli.chapter.released import attachments, picture_print, prints_of, released_before
from course_cli.chapter.rubric import Rubric, read_rubric
from course_cli.chapter.student_copy import is_made_from, student_copy
from course_cli.errors import UserError
from course_cli.files import read_notebook

if TYPE_CHECKING:
    from course_cli.chapter.beside import Files


class Role(Enum):
    TEXT = auto()
    LESSON = auto()
    ANSWER = auto()
    CHECK = auto()
    WRITTEN = auto()  # An answer that a person marks, in words or in code.
    TASK = auto()  # nbgrader's instruction that a person marks, with no answer cell.


@dataclass(frozen=True)
class Cell:
    """``source`` is the author's text, and ``given`` is what students get."""

    slot: int
    id: str
    role: Role
    is_code: bool
    locked: bool
    points: float
    source: str
    given: str

    def __hash__(self) -> int:
        return self.slot

    @property
    def is_visible(self) -> bool:
        """Whether the students' copy of this check has anything in it."""
        return bool(parse(self.given).statements)


@dataclass(frozen=True)
class Exercise:
    """An answer cell with the checks that follow it, or one cell that a person marks."""

    id: str
    cell: Cell
    checks: tuple[Cell, ...]

    @property
    def by_hand(self) -> bool:
        return self.cell.role in (Role.WRITTEN, Role.TASK)

    @cached_property
    def points(self) -> float:
        return sum(cell.points for cell in {self.cell, *self.checks})

    @cached_property
    def rubric(self) -> Rubric:
        return read_rubric(self.cell.source, self.cell.points, self.cell.is_code)

    @cached_property
    def targets(self) -> frozenset[str]:
        """The names that the answer must define for the checks."""
        if self.cell.role is Role.CHECK or not self.cell.is_code:
            return frozenset()
        wanted: set[str | None] = set()
        for check in self.checks:
            code = parse(check.source)
            wanted |= {s.checked_function for s in code.statements} | code.uses
        return parse(self.cell.source).binds & wanted

    @cached_property
    def options(self) -> list[str]:
        """The options of a choice question, or nothing for any other exercise."""
        return self._listed("options")

    @cached_property
    def forbidden(self) -> list[str]:
        """The library functions that would do the exercise for the student."""
        return self._listed("forbid")

    def _listed(self, keyword: str) -> list[str]:
        statements = (s for c in self.checks for s in parse(c.source).statements)
        nodes = (node for s in statements if s.checked_function for node in ast.walk(s.node))
        lists = (n.value for n in nodes if isinstance(n, ast.keyword) and n.arg == keyword)
        items = (item for found in lists for item in getattr(found, "elts", []))
        return list(dict.fromkeys(str(i.value) for i in items if isinstance(i, ast.Constant)))


def nbgrader_field(cell: Any, field: str) -> Any:
    metadata = cell.metadata.get("nbgrader")
    return metadata.get(field) if isinstance(metadata, dict) else None


def _is_code(cell: Any, skip_tag: str) -> bool:
    """A lesson cell that is tagged to be skipped is only there to be read."""
    is_marked = nbgrader_field(cell, "grade") or nbgrader_field(cell, "solution")
    is_skipped = skip_tag in cell.metadata.get("tags", []) and not is_marked
    return cell.cell_type == "code" and not is_skipped


def _role(cell: Any, skip_tag: str) -> Role:
    is_code, graded = _is_code(cell, skip_tag), nbgrader_field(cell, "grade")
    if nbgrader_field(cell, "task"):
        return Role.TASK
    if nbgrader_field(cell, "solution"):
        return Role.ANSWER if is_code and not graded else Role.WRITTEN
    if graded:
        return Role.CHECK
    return Role.LESSON if is_code else Role.TEXT


class Chapter:
    """One notebook, the students' copy of it, and the fingerprints of every such copy so far."""

    def __init__(
        self, source: Source, notebook: Any, release: Any, earlier: frozenset[str]
    ) -> None:
        self.source, self.name, self.path = source, source.name, source.path
        self.notebook, self.release = notebook, release
        # A copy that nbgrader made still holds the pictures of the model answers.
        pictures = (picture for cell in notebook.cells for picture in attachments(cell).values())
        self.released = earlier | prints_of(release) | set(map(picture_print, pictures))
        skipped = source.settings.skip_tag
        self.cells = tuple(
            Cell(
                slot=slot,
                id=nbgrader_field(cell, "grade_id") or given.get("id", ""),
                role=_role(cell, skipped),
                is_code=_is_code(cell, skipped),
                locked=bool(nbgrader_field(cell, "locked")),
                points=float(nbgrader_field(cell, "points") or 0),
                source=cell.source,
                given=given.source,
            )
            for slot, (cell, given) in enumerate(
                zip(self.notebook.cells, self.release.cells, strict=True)
            )
        )

    @classmethod
    def of(cls, source: Source, written: Any = None) -> "Chapter":
        """Given ``written``, what the source holds, the students' copy is always made afresh."""
        notebook = assembled(source, written or read_notebook(source.path))
        built = None if written else _built_copy(source, notebook)
        release = built or student_copy(notebook, source.name, source.settings)
        return cls(source, notebook, release, released_before(source))

    @classmethod
    def alone(cls, path: Path, *, is_source: bool) -> "Chapter":
        """Read a notebook that has no course around it. A student's copy is its own source."""
        source, notebook = Source(path.stem, path, path.parent), without_claims(read_notebook(path))
        release = student_copy(notebook, source.name, source.settings) if is_source else notebook
        return cls(source, notebook, release, released_before(source))

    def with_role(self, *roles: Role) -> list[Cell]:
        return [cell for cell in self.cells if cell.role in roles]

    def with_answers(self, answers: Mapping[str, str]) -> Any:
        """Return the student's copy with these cells, named by id, filled in."""
        notebook = copy.copy(self.release)
        notebook.cells = [copy.copy(cell) for cell in self.release.cells]
        for cell, filled in zip(self.cells, notebook.cells, strict=True):
            filled.source = answers.get(cell.id, cell.given)
        return notebook

    @cached_property
    def model_answers(self) -> dict[str, str]:
        return {cell.id: cell.source for cell in self.with_role(Role.ANSWER, Role.WRITTEN)}

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        checks: dict[Cell, list[Cell]] = {}
        answer = None
        for cell in self.with_role(Role.ANSWER, Role.CHECK, Role.WRITTEN, Role.TASK):
            if cell.role is Role.CHECK:
                checks.setdefault(answer or cell, []).append(cell)
                continue
            checks[cell] = []
            if cell.role is Role.ANSWER:
                answer = cell
            elif cell.is_code:
                answer = None
        return tuple(Exercise(cell.id, cell, tuple(found)) for cell, found in checks.items())

    @cached_property
    def targets(self) -> frozenset[str]:
        return frozenset().union(*(exercise.targets for exercise in self.exercises))

    @cached_property
    def imports(self) -> list[Statement]:
        lessons = (parse(cell.source) for cell in self.with_role(Role.LESSON))
        return [s for code in lessons for s in code.statements if s.is_import]

    @cached_property
    def files(self) -> "Files":
        from course_cli.chapter.beside import Files  # It reads a chapter's cells.

        return Files(self)

    @property
    def data_files(self) -> list[Path]:
        """The files and whole folders that every graded run gets, from the notebook's folder."""
        return self.files.for_every_run

    @cached_property
    def stands_alone(self) -> bool:
        """Whether no lesson cell needs an answer, and no check needs a lesson cell."""
        checks = [s for cell in self.with_role(Role.CHECK) for s in parse(cell.source).statements]
        answers = [parse(c.source) for c in self.with_role(Role.ANSWER, Role.WRITTEN) if c.is_code]
        answered = frozenset().union(*(code.binds for code in answers))
        return all(s.is_import or s.checked_function for s in checks) and not any(
            parse(cell.source).uses & answered for cell in self.with_role(Role.LESSON)
        )


def _built_copy(source: Source, notebook: Any) -> Any:
    """Return what `course build` made of this very source, which spares loading nbgrader."""
    carried = Path(__file__).parents[1] / "notebooks" / source.built.name  # As in a release.
    for path in (source.built, carried) if source.settings.is_default else ():
        with suppress(UserError, OSError):
            if is_made_from(built := read_notebook(path), notebook):
                return built
    return None


def source_paths(course: Path) -> dict[str, Path]:
    """Return each chapter's source notebook by name, in order."""
    return {name: source.path for name, source in find_sources(course).items()}


def load_chapter(course: Path, name: str) -> Chapter:
    sources = find_sources(course)
    parts = [source.name for source in sources.values() if source.assignment == Path(name).name]
    if len(parts) > 1:
        raise UserError(
            f"{name} has several notebooks. Grade each from the same download: {', '.join(parts)}. "
            "Then `course export` with a --chapter for each gives their total."
        )
    return Chapter.of(sources[pick_chapter(sources, name)])


def likeness(chapter_notebook: Any, notebook: Any) -> float:
    """Return the share of a chapter's cells whose text a notebook holds."""
    texts = {cell.source.strip() for cell in chapter_notebook.cells}
    return len(texts & {cell.source.strip() for cell in notebook.cells}) / max(len(texts), 1)
