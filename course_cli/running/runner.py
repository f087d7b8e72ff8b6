"""Run one notebook's steps, so that a fault costs only the statement or check that it is in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from course_cli.running.pair import Pair
from course_cli.running.protocol import ENDED, OUT_OF_TIME, WAITED, Result, Step
from course_cli.running.scratch import lent, stamps
from course_cli.running.workers import Workers

# Once an exercise has slept through the limit, its other checks wait for this share of it.
_SHARE_OF_PATIENCE = 0.1

_Place = tuple[str, int, str, int | None]  # A step's kind, cell and code, and a statement in it.


def _place(step: Step, statement: int | None = None) -> _Place:
    return step.kind, step.cell, step.python, statement


class Runner:
    """Remembers, from one run of a notebook to the next, its time and what ended its process."""

    def __init__(
        self, workers: Workers, files: Mapping[str, bytes], watched: Sequence[str] = ()
    ) -> None:
        self._watched = watched
        self._to_lend = {k: path for k, path in workers.hidden_data.items() if k not in files}
        self.changed: set[str] = set()  # Which of the ``watched`` files any run has changed.
        self._workers, self._files, self._limits = workers, files, workers.limits
        self._stops: dict[_Place, str] = {}
        self._asleep: set[str] = set()
        self._spent = 0.0

    def run(self, steps: Sequence[Step], check_seed: int = 0) -> dict[Step, Result]:
        """Run the steps in order. If one ends the process, start again without it."""
        results: dict[Step, Result] = {}
        deaths = Counter[_Place]()
        while len(results) < len(set(steps)):
            if self._spent > self._limits.total_seconds:
                return dict.fromkeys(steps, Result(stopped=OUT_OF_TIME)) | results
            with self._workers.pair(steps, self._files) as pair:
                before = stamps(pair.scratch, self._watched)
                fatal = self._run_until_stopped(pair, steps, results, check_seed)
                self.changed |= {name for name, *_ in before - stamps(pair.scratch, self._watched)}
            self._spent += pair.spent
            if fatal:
                place = _place(fatal, pair.statement)
                deaths[place] += 1
                # The system may have ended it, as it does when another program takes all memory.
                if pair.stopped == ENDED and deaths[place] == 1:
                    continue
                if pair.stopped == WAITED:
                    self._asleep.add(fatal.exercise)
                if fatal.is_check:
                    results[fatal] = Result(stopped=pair.stopped)
                else:
                    self._stops[place] = pair.stopped
        return results

    def _run_until_stopped(
        self, pair: Pair, steps: Sequence[Step], results: dict[Step, Result], check_seed: int
    ) -> Step | None:
        for step in steps:
            if step in results and (
                step.kind == "judged" or step.is_check and results[step].stopped
            ):
                continue
            if stopped := self._stops.get(_place(step)):
                results.setdefault(step, Result(stopped=stopped))
                continue
            if self._spent + pair.spent > self._limits.total_seconds:
                return None
            stops = {n: self._stops.get(_place(step, n), "") for n in step.statements or ()}
            left = tuple(number for number, stopped in stops.items() if not stopped)
            share = _SHARE_OF_PATIENCE if step.exercise and step.exercise in self._asleep else 1
            to_run = replace(step, statements=left) if stops else step
            with lent(pair.scratch, self._to_lend if step.needs_hidden_files else {}):
                result = pair.run(to_run, check_seed, share * self._limits.seconds)
            if result.stopped:
                return step
            if stopped := max(stops.values(), default=""):
                result.finished, result.stopped = False, stopped
            if step not in results or result.stopped:
                results[step] = result
        return None
