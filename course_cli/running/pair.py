"""A student's process and its judge, which run steps together within the limits."""

from contextlib import suppress

import psutil

from course_cli.running.process import Process
from course_cli.running.protocol import KEPT_WAITING, WAITED, Limits, Result, Step
from course_cli.running.stopwatch import Stopwatch


class Pair:
    def __init__(
        self, student: Process, judge: Process | None, limits: Limits, confined: bool
    ) -> None:
        self._student, self._judge = student, judge
        self._limits, self._confined = limits, confined
        self.scratch = student.scratch
        self._processes = [student, judge] if judge else [student]
        self._stopwatch = self._new_stopwatch()
        self._patience = limits.seconds
        self.statement: int | None = None  # The one that ran last, of a cell of the student's.
        self.spent = 0.0
        self.stopped = ""

    def _new_stopwatch(self) -> Stopwatch:
        return Stopwatch([process.system for process in self._processes])

    def _lap(self) -> None:
        last, self._stopwatch = self._stopwatch, self._new_stopwatch()
        self.spent += last.busy + last.asleep

    def run(self, step: Step, check_seed: int, patience: float) -> Result:
        """``patience`` is for how many seconds the step may sleep."""
        self._patience, self.statement = patience, min(step.statements or (), default=None)

        def on_statement(number: int) -> None:
            if number not in (step.statements or ()) or number <= (self.statement or 0):
                raise ValueError("a statement out of turn")
            self.statement = number
            self._lap()

        process = self._student
        if step.kind == "judged":
            assert self._judge
            process.start(Step("serve", step.cell, bookmark=step.bookmark), check_seed)
            process = self._judge
        result = process.result(process.start(step, check_seed), on_statement)
        self._lap()
        if result.error == "MemoryError":
            result.stopped = self._limits.too_much_memory
        if result.stopped:
            self.stopped = self.stopped or result.stopped
            return Result(stopped=self.stopped)
        return result

    def _excess(self) -> str:
        stopwatch, limits = self._stopwatch, self._limits
        stopwatch.look()
        if stopwatch.busy > limits.seconds:
            return f"ran for more than {limits.seconds:g} s"
        if stopwatch.asleep > self._patience:
            return WAITED
        if stopwatch.passed > limits.total_seconds:
            return KEPT_WAITING
        return next(filter(None, (process.excess() for process in self._processes)), "")

    def enforce_limits(self) -> None:
        """End both processes if they are over a limit. A watchdog calls this often."""
        with suppress(psutil.Error, OSError):
            if excess := self._excess():
                self.stopped = self.stopped or excess
                self.kill()

    def kill(self) -> None:
        for process in self._processes:
            process.kill(self._confined)
