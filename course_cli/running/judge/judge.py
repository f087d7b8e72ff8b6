"""What a judge's process does: run one check after another, for one notebook after another."""

import gc
import random
import traceback
from contextlib import redirect_stdout, suppress
from functools import lru_cache
from multiprocessing.connection import Connection, Listener
from types import CodeType

import numpy as np

from course_cli.running.judge.judge_end import JudgeEnd
from course_cli.running.judge.link import Broken
from course_cli.running.protocol import ENDED, LONGEST_OUTPUT, Result, Step
from course_utils.checks import CheckFailed, NotAnswered, answer
from course_utils.checks.calling import FirstPrints, builtin_kind
from course_utils.checks.cell import ELSEWHERE
from course_utils.checks.failure import HINT, Crashed


@lru_cache(maxsize=256)
def _compiled(python: str) -> CodeType:
    return compile(python, "<check>", "exec")


def failed_check(error: BaseException) -> Result:
    result = Result(unanswered=isinstance(error, NotAnswered | NotImplementedError))
    if isinstance(error, CheckFailed):
        result.message, result.advice = str(error), str(error.advice)
        result.error = error.error if isinstance(error, Crashed) else ""
    else:
        result.message = traceback.format_exception_only(error)[-1].strip()
        result.error = builtin_kind(error)
    result.message, result.advice = result.message[:LONGEST_OUTPUT], result.advice[:LONGEST_OUTPUT]
    return result


class Judge:
    def __init__(self, address: str) -> None:
        self._listener = Listener(address)
        self._student: Connection | None = None

    def admit(self) -> None:
        """Turn to the next student's process, which has connected by now."""
        if self._student:
            self._student.close()
            gc.collect()
        self._student = self._listener.accept()

    def run(self, step: Step) -> Result:
        assert self._student
        link = JudgeEnd(self._student)
        random.seed(answer.SEED)
        np.random.seed(answer.SEED)
        try:
            with redirect_stdout(FirstPrints(LONGEST_OUTPUT)) as said:
                exec(_compiled(step.python), {ELSEWHERE: link})
            hints = (line.strip() for line in said.getvalue().splitlines() if HINT in line)
            result = Result(finished=True, advice="\n".join(hints))
        except Broken:
            return Result(stopped=ENDED)
        except Exception as error:
            result = failed_check(error)
            result.may_differ = link.passed_more_than_data
        with suppress(Broken):  # The verdict stands, or dying now would earn a second try.
            link.hang_up()
        return result
