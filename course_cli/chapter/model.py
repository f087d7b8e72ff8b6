"""A chapter as the commands see it: cells with roles, grouped into exercises."""

import ast
import copy
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any

from course_cli.chapter.code import Statement, parse
from course_cli.chapter.released import prints_of, released_before
from course_cli.chapter.rubric import Rubric, read_rubric
from course_cli.chapter.student_copy import student_copy, without_claims
from course_cli.errors import UserError
from course_cli.files import read_notebook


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


def _role(cell: Any) -> Role:
    is_code, graded = cell.cell_type == "code", nbgrader_field(cell, "grade")
    if nbgrader_field(cell, "task"):
        return Role.TASK
    if nbgrader_field(cell, "solution"):
        return Role.ANSWER if is_code and not graded else Role.WRITTEN
    if graded:
        return Role.CHECK
    return Role.LESSON if is_code else Role.TEXT


class Chapter:
    """One notebook, the students' copy of it, and the fingerprints of every such copy so far."""

    def __init__(self, path: Path, notebook: Any, release: Any, earlier: frozenset[str]) -> None:
        self.name, self.path = path.stem, path
        self.notebook, self.release = notebook, release
        self.released = earlier | prints_of(release)
        self.cells = tuple(
            Cell(
                slot=slot,
                id=nbgrader_field(cell, "grade_id") or given.get("id", ""),
                role=_role(cell),
                is_code=cell.cell_type == "code",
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
    def read(cls, path: Path, *, is_source: bool = True) -> "Chapter":
        """With only the student's copy at hand, that serves as its source too."""
        notebook = without_claims(read_notebook(path))
        release = student_copy(notebook, path.stem) if is_source else notebook
        return cls(path, notebook, release, released_before(path))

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
    def data_files(self) -> list[Path]:
        """What lies beside the notebook and is named by code that students can see."""
        code = "\n".join(cell.given for cell in self.cells if cell.is_code)
        named = set(re.findall(r"""(?=["'](?:\./)?([^"'/\\\n]+)["'/])""", code))
        imported = set(re.findall(r"^\s*(?:from|import)\s+(\w+)", code, re.M))
        named |= imported | {f"{module}.py" for module in imported}
        beside = sorted(self.path.parent.iterdir())
        return [
            p for p in beside if p.name in named - {"audit", "released"} and p.suffix != ".ipynb"
        ]

    @cached_property
    def stands_alone(self) -> bool:
        """Whether no lesson cell needs an answer, and no check needs a lesson cell."""
        checks = [s for cell in self.with_role(Role.CHECK) for s in parse(cell.source).statements]
        answers = [parse(c.source) for c in self.with_role(Role.ANSWER, Role.WRITTEN) if c.is_code]
        answered = frozenset().union(*(code.binds for code in answers))
        return all(s.is_import or s.checked_function for s in checks) and not any(
            parse(cell.source).uses & answered for cell in self.with_role(Role.LESSON)
        )


def source_paths(course: Path) -> dict[str, Path]:
    """Return each chapter's source notebook by name, in order."""
    paths = sorted((course / "solutions").glob("[!.]*.ipynb"))
    if not paths:
        raise UserError(
            f"There are no notebooks in {course / 'solutions'}. Run this in the course's folder, "
            "or name that folder with --course."
        )
    return {path.stem: path for path in paths}


def pick_chapter(names: Collection[str], name: str) -> str:
    """Find a chapter by its name, or by a start of it that is unique, such as ``04``."""
    name = Path(name).name.removesuffix(".ipynb")
    found = [name] if name in names else [known for known in names if known.startswith(name)]
    if len(found) != 1:
        raise UserError(f"There is no one chapter {name!r}. Choose from: {', '.join(names)}.")
    return found[0]


def load_chapter(course: Path, name: str) -> Chapter:
    paths = source_paths(course)
    return Chapter.read(paths[pick_chapter(paths, name)])


def likeness(chapter_notebook: Any, notebook: Any) -> float:
    """Return the share of a chapter's cells whose text a notebook holds."""
    texts = {cell.source.strip() for cell in chapter_notebook.cells}
    return len(texts & {cell.source.strip() for cell in notebook.cells}) / max(len(texts), 1)
