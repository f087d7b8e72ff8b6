"""The runs that one notebook gets: for its score, for second chances, and for explanations."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from course_cli.chapter.model import Cell, Chapter, Exercise
from course_cli.running.answers import Doubt, OwnCell, Work
from course_cli.running.order import RunningOrder, own_steps
from course_cli.running.protocol import Result, Step
from course_cli.running.runner import OUT_OF_TIME
from course_cli.running.verdict import Verdict, missing_answer, verdict

_MOST_VERSIONS = 3
# What an answer raises when it needs something that the grading machine lacks or forbids.
_MACHINE_ERRORS = {"PermissionError", "ModuleNotFoundError", "FileNotFoundError"}

Sources = dict[Cell, str]  # The checks to run, each with the source to run it from.


@dataclass
class Examination:
    work: Work
    verdicts: dict[str, Verdict]
    counted: dict[str, OwnCell]  # The cell that stands as the answer to each exercise.
    outputs: dict[int, list[Result]]  # For each cell of the student's own.


class Judge:
    def __init__(
        self,
        chapter: Chapter,
        work: Work,
        order: RunningOrder,
        run: Callable[[list[Step]], dict[Step, Result]],
    ) -> None:
        self._chapter, self._work, self._order, self._run = chapter, work, order, run
        self._first: dict[Step, Result] = {}
        self._results: dict[Cell, Result] = {}

    def examine(self, checks: Sources, visible: Sources) -> Examination:
        self._first = self._run(self._order.steps(checks))
        self._results = self._by_cell(self._first)
        self._note_faults()
        counted = {
            exercise.id: own
            for exercise in self._chapter.exercises
            if (own := self._answer_that_counts(exercise, checks))
        }
        # Once a process has seen a hidden check, its words can't be shown to the student. So the
        # explanations come from another, which runs only what the student could run.
        alive = {
            cell: source for cell, source in visible.items() if not self._results[cell].stopped
        }
        blank = {c for e in self._chapter.exercises if self._is_missing(e) for c in e.checks}
        failed = [cell for cell in alive if not (self._results[cell].finished or cell in blank)]
        shown = self._again(alive, failed) if failed and checks != visible else self._results
        verdicts = {}
        for exercise in self._chapter.exercises:
            for cell in filter(checks.__contains__, exercise.checks):
                result = self._results[cell]
                if cell in blank and not (result.finished or result.stopped):
                    verdicts[cell.id] = missing_answer(exercise, self._work)
                else:
                    verdicts[cell.id] = verdict(
                        cell, result, shown.get(cell) if cell in visible else None
                    )
        outputs: dict[int, list[Result]] = {}
        for step, result in self._first.items():
            if step.kind == "own":
                outputs.setdefault(step.cell, []).append(result)
        return Examination(self._work, verdicts, counted, outputs)

    def _is_missing(self, exercise: Exercise) -> bool:
        return bool(exercise.checks and exercise.targets and not self._order.versions(exercise))

    def _by_cell(self, results: dict[Step, Result]) -> dict[Cell, Result]:
        return {self._chapter.cells[s.cell]: r for s, r in results.items() if s.kind == "check"}

    def _again(
        self,
        checks: Sources,
        wanted: Iterable[Cell],
        before: tuple[Exercise, Sequence[Step]] | None = None,
    ) -> dict[Cell, Result]:
        """Run afresh, without the steps that ended the first run."""
        if self._chapter.stands_alone:
            checks = {cell: checks[cell] for cell in wanted}
        fatal = {step for step, result in self._first.items() if result.stopped}
        steps = [step for step in self._order.steps(checks, before) if step not in fatal]
        return self._by_cell(self._run(steps))

    def _answer_that_counts(self, exercise: Exercise, checks: Sources) -> OwnCell | None:
        """Give a failed exercise its second chances, and keep the results of the best."""
        cells, results = [cell for cell in exercise.checks if cell in checks], self._results
        versions = self._order.versions(exercise) if cells else []
        in_its_cell = [own for own in self._work.cells if own.origin is exercise.cell]
        best = next(iter(versions + in_its_cell), None)

        def improves(extra: Sequence[Step]) -> bool:
            if not extra or all(results[cell].finished for cell in cells):
                return False
            other = self._again(checks, cells, before=(exercise, extra))
            gain = sum(c.points * (other[c].finished - results[c].finished) for c in cells)
            if gain > 0:
                results.update({cell: other[cell] for cell in cells})
            return gain > 0

        if versions and improves(self._order.unshadowing(exercise)):
            self._work.notes.append(f"{exercise.id}: restored a name overwritten in another cell")
        for version in versions[1 : 1 + _MOST_VERSIONS]:
            if improves(own_steps(version)):
                best = version
                text = (
                    f"{exercise.id} has more than one answer; counted the best, "
                    f"in cell {version.index + 1}"
                )
                self._work.doubts.append(Doubt(text, exercise.id, tuple(v.index for v in versions)))
        return best

    def _own_cells(self, matches: Callable[[Result], bool]) -> tuple[int, ...]:
        found = {s.cell for s, result in self._first.items() if s.kind == "own" and matches(result)}
        return tuple(sorted(found))

    def _note_faults(self) -> None:
        notes, doubts = self._work.notes, self._work.doubts
        if replaced := sorted(
            {name for result in self._first.values() for name in result.replaced}
        ):
            names = re.sub(r"[^\w., ]", "", ", ".join(replaced))[:80]
            text = f"the notebook replaces {names}; graded with the originals"
            doubts.append(Doubt(text, cells=self._own_cells(lambda r: bool(r.replaced))))
        symptoms = set(_MACHINE_ERRORS)
        for step, result in self._first.items():
            is_own = step.kind == "own"
            where = f"their cell {step.cell + 1}" if is_own else self._chapter.cells[step.cell].id
            if result.stopped == OUT_OF_TIME:
                text = "the notebook used up its time before all checks had run"
                slow = self._own_cells(lambda r: r.stopped not in ("", OUT_OF_TIME))
                doubts.append(Doubt(text, cells=slow))
            elif result.stopped:
                notes.append(f"{where} {result.stopped}")
            elif is_own and not result.finished:
                notes.append(f"went on after an error in {where}")
                if result.error in _MACHINE_ERRORS:
                    symptoms.add("NameError")  # Such as the name of a package that is lacking.
        for exercise in self._chapter.exercises:
            if any(self._results.get(cell, Result()).error in symptoms for cell in exercise.checks):
                text = f"{exercise.id} needs a file, package or right that grading lacks"
                failing = self._own_cells(lambda r: r.error in _MACHINE_ERRORS)
                doubts.append(Doubt(text, exercise.id, failing))
