"""Run attempts against the checks, side by side."""

import os
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from course_cli.errors import Damaged, Unreadable, UserError
from course_cli.files import write_atomically
from course_cli.grading.attempts import Attempt
from course_cli.grading.choose import Chooser
from course_cli.grading.exhibits import result_of
from course_cli.grading.intake import files_of
from course_cli.grading.results import Result
from course_cli.grading.store import Store
from course_cli.running.examiner import Examiner


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _result(attempt: Attempt, store: Store, chooser: Chooser, examiner: Examiner) -> Result:
    """Whatever one submission does to the grader, the rest of the class is still graded."""
    try:
        chosen = chooser.choose(files_of(store, attempt))
        chosen.notes += attempt.notes
        chosen.doubts += attempt.doubts
        found = examiner.examine_work(chosen.work, chosen.files)
        return result_of(examiner.chapter, chosen, found, store.keep)
    except Unreadable as error:
        return Result(unreadable=str(error))
    except Damaged as error:
        return Result(fault=str(error))
    except UserError:
        raise
    except Exception as error:
        log = store.folder / examiner.chapter.name / "logs" / f"{attempt.contents}.log"
        write_atomically(log, f"Grading {attempt.sender.label}\n{traceback.format_exc()}")
        return Result(
            fault=f"the grader failed with {type(error).__name__}, which is our fault and not the "
            f"student's. The log is {log}, and the next `course grade` tries again."
        )


def results_of(
    attempts: Sequence[Attempt],
    store: Store,
    chooser: Chooser,
    examiner: Examiner,
    pool: ThreadPoolExecutor,
) -> Iterator[tuple[Attempt, Result]]:
    """Yield results as they come, with few enough under way that memory stays flat."""
    waiting = iter(attempts)
    running: dict[Future[Result], Attempt] = {}
    while True:
        for attempt in islice(waiting, 3 * cores() - len(running)):
            running[pool.submit(_result, attempt, store, chooser, examiner)] = attempt
        if not running:
            return
        for done in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(done), done.result()
