"""The way in: set up once for a chapter, then examine notebooks."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

from course_cli.chapter.code import parse
from course_cli.chapter.model import Chapter, Exercise, Role
from course_cli.errors import Unreadable
from course_cli.running.answers import Work, WorkFinder
from course_cli.running.judging import Examination, Judge
from course_cli.running.order import RunningOrder, lesson_step
from course_cli.running.protocol import Limits, Result
from course_cli.running.runner import Runner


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
        self.chapter, self._shortcut = chapter, shortcut
        self._finder = WorkFinder(chapter)
        checks = chapter.with_role(Role.CHECK)
        self._visible = {cell: cell.given for cell in checks if cell.is_visible}
        self._checks = {cell: cell.source for cell in checks} if hidden else self._visible
        lessons = chapter.with_role(Role.LESSON)
        recordable = lessons if shortcut and chapter.stands_alone else []
        self._runner = Runner(
            ["import numpy.testing", *(statement.text for statement in chapter.imports)],
            [lesson_step(cell) for cell in recordable if not parse(cell.source).error],
            chapter.data_files,
            limits,
            confined,
        )

    def __enter__(self) -> Self:
        self._runner.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._runner.__exit__()

    def examine(
        self, notebook: Any, name: str, files: Mapping[str, bytes] | None = None
    ) -> Examination:
        """``files`` are the student's own modules, which are put beside the notebook."""
        work = self._finder.find(notebook)
        if not work.recognised:
            raise Unreadable(f"{name} holds none of the exercises of {self.chapter.name}.")
        return self.examine_work(work, files)

    def examine_work(self, work: Work, files: Mapping[str, bytes] | None = None) -> Examination:
        run = partial(self._runner.run, files=files)
        judge = Judge(self.chapter, work, RunningOrder(self.chapter, work, self._shortcut), run)
        return judge.examine(self._checks, self._visible)

    def try_answer(self, exercise: Exercise, source: str, seeds: range) -> list[list[Result]]:
        """Return the results of one exercise's checks on an answer, for each seed."""
        notebook = self.chapter.with_answers({exercise.id: source})
        order = RunningOrder(self.chapter, self._finder.find(notebook), self._shortcut)
        steps = order.steps({cell: cell.source for cell in exercise.checks})
        runs = (self._runner.run(steps, check_seed=seed) for seed in seeds)
        return [[results[step] for step in steps if step.kind == "check"] for results in runs]
