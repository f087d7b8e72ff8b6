"""The way in: set up once for a chapter, then examine notebooks."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from course_cli.chapter.code import parse
from course_cli.chapter.model import Cell, Chapter, Exercise, Role
from course_cli.errors import Unreadable
from course_cli.running.answers import Doubt, Work, WorkFinder
from course_cli.running.examination import Examination, Runs
from course_cli.running.order import RunningOrder, lesson_step
from course_cli.running.protocol import Limits, Result
from course_cli.running.reaching import Lookout
from course_cli.running.runner import Runner
from course_cli.running.workers import Workers


class Examiner:
    """Examines any number of notebooks, from any number of threads.

    Without ``hidden``, only the checks that students can see are run. Without ``shortcut``,
    every lesson cell is run for every notebook.
    """

    def __init__(
        self,
        chapter: Chapter,
        *,
        limits: Limits = Limits(),  # noqa: B008
        confined: bool = False,
        hidden: bool = True,
        shortcut: bool = True,
    ) -> None:
        self.chapter, self._hidden, self._shortcut = chapter, hidden, shortcut
        self._finder, self._lookout = WorkFinder(chapter), Lookout(chapter)
        self._checks = [c for c in chapter.with_role(Role.CHECK) if hidden or c.is_visible]
        # A lesson that reads files must meet each student's own copies of them.
        may_record = shortcut and chapter.stands_alone and not chapter.data_files
        lessons = chapter.with_role(Role.LESSON) if may_record else []
        self._workers = Workers(
            ["import numpy.testing", *(statement.text for statement in chapter.imports)],
            [lesson_step(cell) for cell in lessons if not parse(cell.source).error],
            chapter.data_files,
            limits,
            confined,
            chapter.files.for_hidden_tests,
        )
        self._watched = [name for name in chapter.files.for_all if not name.endswith("/")]
        self._quiet: frozenset[Cell] = frozenset()
        self._knows_the_model = False

    def __enter__(self) -> Self:
        self._workers.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._workers.__exit__()

    def examine(
        self, notebook: Any, name: str, files: Mapping[str, bytes] | None = None
    ) -> Examination:
        """``files`` are the student's own, which are put beside the notebook."""
        work = self._finder.find(notebook)
        if not work.recognised:
            raise Unreadable(f"{name} holds none of the exercises of {self.chapter.name}.")
        return self.examine_work(work, files)

    def learn_from(self, model: Examination, leftovers: frozenset[str]) -> None:
        """From now on, a check's complaint or a changed file counts only if the model has none.

        No run gets the ``leftovers``, with which an answer that wrote nothing would pass.
        """
        self._workers.left_out = leftovers
        self._quiet = frozenset(self._checks) - model.complaining
        self._watched = [
            name for name in self._watched if name not in model.changed_files | leftovers
        ]
        self._knows_the_model = True

    def examine_work(self, work: Work, files: Mapping[str, bytes] | None = None) -> Examination:
        """Code that adds to a file is also tried without the copy that an earlier run left."""
        files, afresh = files or {}, replace(work, notes=[*work.notes], doubts=[*work.doubts])
        found = self._examine_with(work, files)
        outputs = sorted(filter(self.chapter.files.may_be_an_output, files))
        if outputs and not all(verdict.passed for verdict in found.verdicts.values()):
            other = self._examine_with(afresh, {n: files[n] for n in files if n not in outputs})
            if self._points(other) > self._points(found):
                note = f"graded without their {', '.join(outputs)}, which their code makes again"
                work.notes[:], work.doubts[:] = afresh.notes, afresh.doubts
                if any(exercise.options for exercise in self.chapter.exercises):
                    work.doubts.append(Doubt(note))  # It could be a way to guess twice.
                else:
                    work.notes.append(note)
                return replace(other, work=work)
        return found

    def _points(self, found: Examination) -> float:
        return sum(found.verdicts[check.id].earned(check) for check in self._checks)

    def _examine_with(self, work: Work, files: Mapping[str, bytes]) -> Examination:
        runner = Runner(self._workers, files, self._watched)
        runs = Runs(
            self.chapter, work, runner, self._checks, self._hidden, self._shortcut, self._quiet
        )
        found = runs.examine()
        if found.changed_files and self._knows_the_model:
            text = f"their code changes {min(found.changed_files)}, which the checks may rely on"
            work.doubts.append(Doubt(text))
        signs, cells = self._lookout.signs(work, files)
        text = f"the code uses what can reach the grader: {', '.join(signs)[:100]}"
        if signs and self._could_be_forged(found):
            work.doubts.append(Doubt(text, cells=cells, of_forgery=True))
        elif signs:
            work.notes.append(text)
        return found

    def _could_be_forged(self, found: Examination) -> bool:
        """Whether any points rest on the word of the student's process."""
        return any(
            found.verdicts[cell.id].earned(cell)
            and (exercise.forbidden or not parse(cell.source).is_course_check)
            for exercise in self.chapter.exercises
            for cell in exercise.checks
            if cell.id in found.verdicts
        )

    def try_answer(self, exercise: Exercise, source: str, seeds: range) -> list[list[Result]]:
        """Return the results of one exercise's checks on an answer, for each seed."""
        notebook = self.chapter.with_answers({exercise.id: source})
        order = RunningOrder(self.chapter, self._finder.find(notebook), self._shortcut)
        steps = order.steps(exercise.checks, hidden=True)
        runs = (Runner(self._workers, {}).run(steps, seed) for seed in seeds)
        return [[results[step] for step in steps if step.is_check] for results in runs]
