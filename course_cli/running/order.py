"""Put the chapter's lesson and checks, and the student's own work, in an order to run."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass

from course_cli.chapter.code import Statement, parse
from course_cli.chapter.model import Cell, Chapter, Exercise, Role
from course_cli.running.answers import OwnCell, Work
from course_cli.running.protocol import Step

# With these, code can reach a lesson's variable without naming it.
_INDIRECT = {"globals", "locals", "vars", "dir", "eval", "exec", "get_ipython", "__import__"}


@dataclass(frozen=True)
class _Block:
    """The steps of one cell."""

    steps: tuple[Step, ...]
    statements: tuple[Statement, ...] = ()
    own: OwnCell | None = None
    check: Cell | None = None

    def defining(self, name: str) -> list[Statement]:
        return [statement for statement in self.statements if name in statement.binds]


def lesson_step(cell: Cell) -> Step:
    code = parse(cell.source)
    # A name that the cell binds for certain, even if to the value that it had before.
    certain = [s for s in code.statements if not hasattr(s.node, "orelse")]
    names = frozenset().union(*(s.binds for s in certain))
    return Step("lesson", cell.slot, code.python, protected=tuple(sorted(names)))


def own_steps(own: OwnCell, keep_figures: bool = False) -> tuple[Step, ...]:
    assert own.code
    return tuple(
        Step("own", own.index, own.code.python, index, (), keep_figures, index == own.own[-1])
        for index in own.own
    )


class RunningOrder:
    """The steps for one submission.

    With ``shortcut``, lesson cells shrink to their imports if the student uses nothing else.
    """

    def __init__(self, chapter: Chapter, work: Work, shortcut: bool) -> None:
        self._chapter = chapter
        # Drawing takes time, so figures are kept only where a person marks code.
        drawn = any(
            cell.is_code or cell.role is Role.TASK
            for cell in chapter.with_role(Role.WRITTEN, Role.TASK)
        )
        own_blocks = [
            _Block(own_steps(own, drawn), own.statements, own) for own in work.cells if own.own
        ]
        skip_lesson = shortcut and chapter.stands_alone and not self._needs_lesson(own_blocks)
        theirs = frozenset().union(*(own.binds for own in work.cells))
        self._answered = frozenset().union(
            *(parse(c.source).binds for c in chapter.with_role(Role.ANSWER, Role.WRITTEN))
        )
        self._blocks = [block for block in own_blocks if block.own and block.own.after < 0]
        edited = {own.origin for own in work.cells if own.own}
        for cell in chapter.cells:
            if cell.role is Role.LESSON:
                self._blocks.append(self._lesson_block(cell, skip_lesson))
            elif cell.role is Role.CHECK:
                self._blocks.append(_Block((), check=cell))
            elif cell.is_code and cell not in edited:
                self._blocks.append(self._given_block(cell, theirs))
            self._blocks += [b for b in own_blocks if b.own and b.own.after == cell.slot]
        for exercise in chapter.exercises:
            if exercise.checks:
                self._wait_for_definitions(exercise)

    def steps(
        self, checks: dict[Cell, str], before: tuple[Exercise, Sequence[Step]] | None = None
    ) -> list[Step]:
        """Return all the steps, with only these checks, each run from the source given for it.

        ``before`` puts extra steps just ahead of one exercise's checks.
        """
        steps: list[Step] = []
        for block in self._blocks:
            steps += block.steps
            if before and block.check is before[0].checks[0]:
                steps += before[1]
            if block.check in checks:
                code = parse(checks[block.check])
                protected = tuple(sorted((code.uses | code.binds) - self._answered))
                steps.append(Step("check", block.check.slot, code.python, protected=protected))
        return steps

    def unshadowing(self, exercise: Exercise) -> list[Step]:
        """Return a step that undoes other cells' slips such as ``stats = 3`` or ``sum = 0``."""
        others = [b for b in self._blocks if b.own and not b.own.binds & exercise.targets]
        slips = [s for block in others for s in block.statements if not s.is_import]
        shadowed = frozenset().union(*(statement.binds for statement in slips))
        lines = [f"globals().pop({name!r}, None)" for name in sorted(shadowed & set(dir(builtins)))]
        lines += [s.text for s in self._chapter.imports if s.binds & shadowed]
        return [Step("imports", exercise.cell.slot, "\n".join(lines))] if lines else []

    def versions(self, exercise: Exercise) -> list[OwnCell]:
        """Return the distinct cells that answer an exercise, the one that counts first."""
        start = self._first_check(exercise)
        blocks = [*reversed(self._blocks[:start]), *self._blocks[start:]]
        found: dict[tuple[str, ...], OwnCell] = {}
        for block in blocks:
            if block.own and block.own.binds & exercise.targets and self._serves(block, exercise):
                found.setdefault(tuple(s.text for s in block.statements), block.own)
        return list(found.values())

    def _needs_lesson(self, own_blocks: list[_Block]) -> bool:
        taught = _INDIRECT.union(
            *(
                statement.binds
                for cell in self._chapter.with_role(Role.LESSON)
                for statement in parse(cell.source).statements
                if not statement.is_import
            )
        )
        return any(s.uses & taught for block in own_blocks for s in block.statements)

    def _lesson_block(self, cell: Cell, imports_only: bool) -> _Block:
        statements = parse(cell.source).statements
        if not imports_only:
            return _Block((lesson_step(cell),), statements)
        imports = tuple(s for s in statements if s.is_import)
        python = "\n".join(s.text for s in imports)
        return _Block((Step("imports", cell.slot, python),) if imports else (), imports)

    def _given_block(self, cell: Cell, theirs: frozenset[str]) -> _Block:
        """What an untouched or deleted answer cell holds, unless the student has their own."""
        given = [s for s in parse(cell.given).statements if not s.binds & theirs]
        python = "\n".join(s.text for s in given if s.binds or not s.is_stub)
        return _Block((Step("imports", cell.slot, python),) if python else ())

    def _first_check(self, exercise: Exercise) -> int:
        return next(i for i, block in enumerate(self._blocks) if block.check is exercise.checks[0])

    def _serves(self, block: _Block, exercise: Exercise) -> bool:
        """Whether a cell may be this exercise's answer, and not another's that shares a name."""
        return not any(
            block.own
            and other is not exercise
            and other.targets & exercise.targets
            and other.cell.slot - 1 <= block.own.after <= other.cell.slot
            for other in self._chapter.exercises
        )

    def _wait_for_definitions(self, exercise: Exercise) -> None:
        """Move an exercise's checks below its answer and helpers, if those come later."""
        start = end = self._first_check(exercise)
        waiting, seen = sorted(exercise.targets), set(dir(builtins)) - exercise.targets
        while waiting:
            if (name := waiting.pop()) in seen:
                continue
            seen.add(name)
            places = [
                place
                for place, block in enumerate(self._blocks)
                if block.defining(name)
                and (name not in exercise.targets or block.own and self._serves(block, exercise))
            ]
            if earlier := [place for place in places if place < end]:
                places = earlier[-1:]
            if places:
                end = max(end, places[0] + 1)
                if self._blocks[places[0]].own:
                    for statement in self._blocks[places[0]].defining(name):
                        waiting += sorted(statement.uses)
        if end > start:
            passed = self._blocks[start:end]
            passed.sort(key=lambda block: block.check in exercise.checks)
            self._blocks[start:end] = passed
