"""Find the student's own work in a notebook, whatever has happened to its cells."""

import ast
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from course_cli.chapter.code import Code, Statement, parse
from course_cli.chapter.model import Cell, Chapter, Role, nbgrader_field

_PLACEHOLDER = "YOUR ANSWER HERE"


@dataclass
class OwnCell:
    """A cell of the student's notebook that holds work of theirs."""

    index: int
    source: str
    origin: Cell | None  # The chapter's cell that it began as.
    after: int  # The slot of the chapter's cell that it belongs at, or after.
    code: Code | None = None
    own: tuple[int, ...] = ()  # Which of the statements are the student's.

    @property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(self.code.statements[index] for index in self.own) if self.code else ()

    @property
    def binds(self) -> frozenset[str]:
        return frozenset().union(*(statement.binds for statement in self.statements))


@dataclass
class Work:
    cells: list[OwnCell] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # What a person should look at.
    recognised: bool = False


@dataclass
class _Submitted:
    source: str
    is_code: bool
    origin: Cell | None


def _ends_mid_function(code: Code) -> bool:
    last = code.statements[-1].node if code.statements else None
    return isinstance(last, ast.FunctionDef) and not isinstance(last.body[-1], ast.Return)


def _rejoined(first: str, second: str) -> str | None:
    """Return the two cells as one, if they are the halves of a statement."""
    head, tail = parse(first), parse(second)
    carries_on = second.lstrip("\n")[:1].isspace() and _ends_mid_function(head)
    if head.error or tail.error or (carries_on and not tail.binds & head.binds):
        for joined in (f"{first}\n{second}", first + second):
            if parse(joined).statements and (head.statements or head.error):
                return joined
    return None


class WorkFinder:
    """Built once for a chapter, and used on every submission."""

    def __init__(self, chapter: Chapter) -> None:
        self._chapter = chapter
        self._targets = frozenset().union(*(exercise.targets for exercise in chapter.exercises))
        self._by_id = {
            given.id: cell for cell, given in zip(chapter.cells, chapter.release.cells, strict=True)
        } | {cell.id: cell for cell in chapter.cells}
        copies = Counter(cell.given.strip() for cell in chapter.cells)
        self._by_text = {c.given.strip(): c for c in chapter.cells if copies[c.given.strip()] == 1}
        self._by_text.pop("", None)
        self._answer_of = {c: e.cell for e in chapter.exercises for c in e.checks}

    def find(self, notebook: Any) -> Work:
        work = Work()
        cells = self._identify(notebook, work)
        after, seen = -1, set()
        for index, cell in enumerate(cells):
            origin = cell.origin
            seen.add(origin)
            # A check that was moved above its answer says nothing about where we are.
            if origin and self._answer_of.get(origin, origin) in seen:
                after = origin.slot
            if origin and cell.source.strip() == origin.given.strip():
                continue
            own = OwnCell(index, cell.source, origin, after)
            if cell.is_code or self._is_code_in_a_text_cell(cell, work):
                own.code = parse(cell.source)
                own.own = self._own_statements(own.code, origin)
            if cell.source.strip():
                work.cells.append(own)
        work.cells.sort(key=lambda own: own.after)
        work.recognised = any(own.binds & self._targets for own in work.cells) or any(
            origin and origin.role not in (Role.TEXT, Role.LESSON) for origin in seen
        )
        self._note_repairs(cells, work)
        for written in self._chapter.with_role(Role.WRITTEN):
            work.written[written.id] = self._written_answer(written, work)
        return work

    def _identify(self, notebook: Any, work: Work) -> list[_Submitted]:
        cells: list[_Submitted] = []
        for cell in notebook.cells:
            origin = (
                self._by_text.get(cell.source.strip())
                or self._by_id.get(str(nbgrader_field(cell, "grade_id")))
                or self._by_id.get(str(cell.get("id")))
                or self._by_id.get(str(cell.metadata.get("id")))  # Where Colab keeps it.
            )
            current = _Submitted(cell.source, cell.cell_type == "code", origin)
            last = cells[-1] if cells else None
            may_be_halves = (
                last is not None
                and last.is_code
                and current.is_code
                and (origin is None or last.origin in (None, origin))
                and current.source.strip() not in self._by_text
            )
            if last and may_be_halves and (joined := _rejoined(last.source, current.source)):
                last.source, last.origin = joined, last.origin or origin
                work.notes.append("rejoined a cell that was split in two")
            else:
                cells.append(current)
        return cells

    def _is_code_in_a_text_cell(self, cell: _Submitted, work: Work) -> bool:
        is_answer = cell.origin is not None and cell.origin.role is Role.ANSWER
        if cell.origin and is_answer and parse(cell.source).binds & self._targets:
            work.notes.append(f"{cell.origin.id}: ran the answer although it was in a text cell")
            return True
        return False

    def _own_statements(self, code: Code, origin: Cell | None) -> tuple[int, ...]:
        is_given = origin is not None and origin.role in (Role.LESSON, Role.CHECK)
        given = {s.text for s in parse(origin.given).statements} if origin and is_given else set()
        is_locked = origin is not None and (origin.locked or origin.role is Role.CHECK)
        return tuple(
            index
            for index, s in enumerate(code.statements)
            if not s.is_stub
            and not s.checked_function
            and s.text not in given
            and (not is_locked or s.is_import or s.is_definition or s.binds & self._targets)
        )

    def _note_repairs(self, cells: list[_Submitted], work: Work) -> None:
        copies = Counter(cell.origin for cell in cells)
        edited = {own.origin for own in work.cells}
        fixed = [c for c in self._chapter.cells if c.role is Role.CHECK or c.locked]
        answers = self._chapter.with_role(Role.ANSWER, Role.WRITTEN)
        for what, found in [
            ("restored missing cells", [c for c in fixed if not copies[c]]),
            ("used the chapter's version of", [c for c in fixed if c in edited]),
            ("found more than one copy of", [c for c in fixed + answers if copies[c] > 1]),
        ]:
            if found:
                names = ", ".join(cell.id for cell in found[:3])
                work.notes.append(f"{what}: {names}{' and more' * (len(found) > 3)}")

    def _written_answer(self, written: Cell, work: Work) -> str:
        """Gather the answer's cell, and whatever was typed next to it or into the question."""
        parts = []
        for own in work.cells:
            is_next_to_it = written.slot - 1 <= own.after <= written.slot
            is_same_kind = written.is_code == bool(own.code and not own.code.error)
            if own.origin is written or (is_next_to_it and not own.origin and is_same_kind):
                parts.append(own.source)
            elif is_next_to_it and own.origin and own.origin.role is Role.TEXT:
                asked = set(own.origin.given.splitlines())
                parts.append("\n".join(x for x in own.source.splitlines() if x not in asked))
        texts = (part.replace(_PLACEHOLDER, "").strip() for part in parts)
        answer = "\n\n".join(dict.fromkeys(text for text in texts if text))
        if answer == written.given.replace(_PLACEHOLDER, "").strip():
            return ""
        strays = [own for own in work.cells if not own.code and not own.origin]
        if (
            not answer
            and written.points
            and any(own.source.strip() != _PLACEHOLDER for own in strays)
        ):
            work.doubts.append(
                f"{written.id} is blank, but there is text elsewhere in the notebook"
            )
        return answer
