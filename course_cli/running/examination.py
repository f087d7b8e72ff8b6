"""The runs that one notebook gets: one for its score, and more where it may deserve better."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from course_cli.chapter.code import parse
from course_cli.chapter.model import Cell, Chapter, Exercise
from course_cli.running import verdict
from course_cli.running.answers import Doubt, OwnCell, Work
from course_cli.running.mishaps import note_mishaps
from course_cli.running.order import RunningOrder, has_hidden_part, own_step
from course_cli.running.protocol import Result, Step
from course_cli.running.runner import Runner
from course_cli.running.verdict import Verdict

_MOST_VERSIONS = 3


@dataclass
class Examination:
    work: Work
    verdicts: dict[str, Verdict]
    counted: dict[str, OwnCell]  # The cell that stands as the answer to each exercise.
    outputs: dict[int, Result]  # For each cell of the student's own.
    complaining: frozenset[Cell] = frozenset()  # The checks whose own code wrote to stderr.
    changed_files: frozenset[str] = frozenset()  # Of the chapter's.


@dataclass
class _Checked:
    verdict: Verdict
    result: Result


class Runs:
    def __init__(
        self,
        chapter: Chapter,
        work: Work,
        runner: Runner,
        checks: Sequence[Cell],
        hidden: bool,
        shortcut: bool,
        quiet: frozenset[Cell],
    ) -> None:
        """The ``quiet`` checks write nothing to stderr for a right answer."""
        self._quiet = quiet
        self._chapter, self._work, self._runner = chapter, work, runner
        self._checks, self._hidden, self._shortcut = checks, hidden, shortcut
        self._order = RunningOrder(chapter, work, shortcut)
        self._best: dict[Cell, _Checked] = {}

    def examine(self) -> Examination:
        steps = self._order.steps(self._checks, self._hidden)
        first = self._runner.run(steps)
        self._best = self._judged(steps, first)
        counted = {
            exercise.id: own
            for exercise in self._chapter.exercises
            if (own := self._answer_that_counts(exercise))
        }
        results = {cell: checked.result for cell, checked in self._best.items()}
        note_mishaps(self._chapter, self._work, first, results, counted)
        self._doubt_what_passes_in_jupyter()
        self._doubt_what_passes_by_an_edited_lesson()
        verdicts = {cell.id: self._best[cell].verdict for cell in self._checks}
        for exercise in filter(self._is_missing, self._chapter.exercises):
            for cell in filter(self._best.__contains__, exercise.checks):
                if not (
                    verdicts[cell.id].earned(cell)
                    or results[cell].finished
                    or results[cell].stopped
                ):
                    verdicts[cell.id] = verdict.missing_answer(exercise, self._work)
        outputs = {step.cell: result for step, result in first.items() if step.kind == "own"}
        complaining = frozenset(cell for cell, result in results.items() if result.complained)
        changed = frozenset(self._runner.changed)
        return Examination(self._work, verdicts, counted, outputs, complaining, changed)

    def _judged(self, steps: Sequence[Step], results: dict[Step, Result]) -> dict[Cell, _Checked]:
        """A check's last step decides it, and its first failure explains it."""
        found: dict[Cell, _Checked] = {}
        has_met_hidden = False
        for step in (step for step in steps if step.is_check):
            cell, result = self._chapter.cells[step.cell], results[step]
            is_hidden = step.python != cell.given and has_hidden_part(cell)
            has_met_hidden |= is_hidden
            if result.stopped:
                told = verdict.stopped(result)
            elif result.finished and result.complained and cell in self._quiet:
                told = Verdict(False, explanation="The check reports a fault in your answer.")
            elif result.finished and result.value is not None:
                told = verdict.by_last_value(cell, result.value)
            elif result.finished:
                told = Verdict(True, explanation="" if has_met_hidden else result.advice)
            elif not has_met_hidden:
                told = verdict.told_in_full(result, step.kind == "judged")
            elif step.kind == "judged":
                told = verdict.told_by_the_judge(result, is_hidden)
            else:
                told = verdict.told_from_the_handout(cell, result)
            if told.passed or cell not in found or found[cell].verdict.passed:
                found[cell] = _Checked(told, result)
        return found

    def _is_missing(self, exercise: Exercise) -> bool:
        return bool(exercise.checks and exercise.targets and not self._order.versions(exercise))

    def _again(
        self, wanted: Iterable[Cell], steps_for: Callable[[Sequence[Cell]], list[Step]]
    ) -> dict[Cell, _Checked]:
        """Run afresh, with the other checks too if these may rely on them."""
        steps = steps_for(list(wanted) if self._chapter.stands_alone else self._checks)
        return self._judged(steps, self._runner.run(steps))

    def _gain(self, other: dict[Cell, _Checked], cells: Iterable[Cell]) -> float:
        return sum(other[c].verdict.earned(c) - self._best[c].verdict.earned(c) for c in cells)

    def _answer_that_counts(self, exercise: Exercise) -> OwnCell | None:
        """Give a failed exercise its second chances, and keep the results of the best."""
        cells = [cell for cell in exercise.checks if cell in self._best]
        versions = self._order.versions(exercise) if cells else []
        in_its_cell = [own for own in self._work.cells if own.origin is exercise.cell]
        best = next(iter(versions + in_its_cell), None)

        def improves(extra: Sequence[Step]) -> bool:
            if not extra or all(self._best[cell].verdict.passed for cell in cells):
                return False
            other = self._again(
                cells, lambda checks: self._order.steps(checks, self._hidden, (exercise, extra))
            )
            if is_better := self._gain(other, cells) > 0:
                self._best.update({cell: other[cell] for cell in cells})
            return is_better

        if versions and improves(self._order.unshadowing(exercise)):
            text = f"{exercise.id}: restored a name overwritten in another cell"
            if exercise.options:  # It could be a way to guess twice.
                self._work.doubts.append(Doubt(text, exercise.id, (versions[0].index,)))
            else:
                self._work.notes.append(text)
        for version in versions[1 : 1 + _MOST_VERSIONS]:
            if improves([own_step(version)]):
                best = version
                text = (
                    f"{exercise.id} has more than one answer; counted the best, "
                    f"in cell {version.index + 1}"
                )
                self._work.doubts.append(Doubt(text, exercise.id, tuple(v.index for v in versions)))
        return best

    def _doubt_each(self, cells: Iterable[Cell], text: str, shown: tuple[int, ...] = ()) -> None:
        cells = set(cells)
        for exercise in self._chapter.exercises:
            if cells.intersection(exercise.checks):
                own = shown or tuple(version.index for version in self._order.versions(exercise))
                self._work.doubts.append(Doubt(f"{exercise.id} {text}", exercise.id, own))

    def _doubt_what_passes_in_jupyter(self) -> None:
        """Our care has not cost an honest answer its points, or else a person hears of it."""
        cells = [
            cell
            for cell, checked in self._best.items()
            if checked.result.may_differ
            and not (
                checked.verdict.passed
                or checked.verdict.hidden
                and parse(cell.source).is_course_check
            )
        ]
        if cells:
            other = self._again(
                cells, lambda checks: self._order.as_in_jupyter(checks, cells, self._hidden)
            )
            text = "fails at grading, but passes its check in the student's own variables"
            self._doubt_each((cell for cell in cells if self._gain(other, [cell]) > 0), text)

    def _doubt_what_passes_by_an_edited_lesson(self) -> None:
        """An unlocked cell may be there to be changed, or may hold a check's tolerance."""
        used = frozenset().union(*(parse(cell.source).uses for cell in self._checks))
        edited = [
            own
            for own in self._work.cells
            if own.origin
            and own.replaces_lesson
            and own.binds & parse(own.origin.source).binds & used
        ]
        if edited and not self._chapter.stands_alone:
            work = replace(self._work, cells=[own for own in self._work.cells if own not in edited])
            order = RunningOrder(self._chapter, work, self._shortcut)
            other = self._again(self._checks, lambda checks: order.steps(checks, self._hidden))
            lost = (cell for cell in self._checks if self._gain(other, [cell]) < 0)
            text = "passes only because the student changed a variable that its check reads"
            self._doubt_each(lost, text, tuple(own.index for own in edited))
