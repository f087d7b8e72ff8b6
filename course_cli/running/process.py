"""One worker process as the grader sees it: sent steps, measured, and ended afterwards."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import psutil

from course_cli.errors import UserError
from course_cli.running.protocol import ENDED, LONGEST_REPLY, MEGABYTE, Limits, Result, Step, send


class WorkerError(UserError):
    """The machine failed, and not a submission, so no grade may come of it."""

    def __init__(self, cause: str) -> None:
        last_line = cause.strip().rpartition("\n")[2]
        super().__init__(f"A process to run the notebook in could not be started: {last_line}")


class Process:
    def __init__(self, requests: BinaryIO, replies: BinaryIO, job: Any, limits: Limits) -> None:
        self._requests, self._replies, self._limits = requests, replies, limits
        self.scratch = Path(job["scratch"])
        send(requests, job)
        greeting = json.loads(replies.readline() or '"It ended before its first step."')
        if isinstance(greeting, str):
            raise WorkerError(greeting)
        self.system = psutil.Process(greeting)
        memory = self.system.memory_info()
        self._most_memory = memory.rss + 2 * limits.memory_mb * MEGABYTE
        self._size_when_new = memory.vms

    def tell(self, request: Any) -> None:
        with suppress(OSError, ValueError):  # That it has ended shows when its reply is read.
            send(self._requests, request)

    def start(self, step: Step, check_seed: int) -> str:
        ticket = secrets.token_hex(8)
        self.tell({"ticket": ticket, "step": vars(step), "check_seed": check_seed})
        return ticket

    def result(self, ticket: str, on_statement: Callable[[int], None]) -> Result:
        """Only a reply with the request's ticket counts."""
        with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
            while (reply := json.loads(self._replies.readline(LONGEST_REPLY)))["ticket"] == ticket:
                if "result" in reply:
                    result = msgspec.convert(reply["result"], Result)
                    result.stopped = result.stopped and ENDED
                    return result
                on_statement(reply["statement"])
        return Result(stopped=ENDED)

    def _fills_scratch(self) -> bool:
        size, entries, waiting = 0, 0, [self.scratch]
        while waiting and entries <= self._limits.scratch_files:
            path = waiting.pop()
            try:
                size += path.lstat().st_size
                found = list(path.iterdir()) if path.is_dir() and not path.is_symlink() else []
            except FileNotFoundError:
                continue
            except OSError:
                return True  # What can't be looked into could hold anything.
            entries += len(found)
            waiting += found
        return entries > self._limits.scratch_files or size > self._limits.scratch_mb * MEGABYTE

    def excess(self) -> str:
        """Return the limit on space that the process is over, if any."""
        if self.system.memory_info().rss > self._most_memory:
            return self._limits.too_much_memory
        if self.system.num_threads() > self._limits.threads:
            return f"started more than {self._limits.threads} threads"
        return "wrote too much to disk" if self._fills_scratch() else ""

    def is_as_new(self) -> bool:
        """Whether one student has left the next enough of a judge's memory."""
        with suppress(psutil.Error):
            growth = self.system.memory_info().vms - self._size_when_new
            return bool(growth < self._limits.memory_mb * MEGABYTE / 4)
        return False

    def kill(self, confined: bool) -> None:
        with suppress(psutil.Error):
            # A confined process can have no children, and looking for them is slow.
            for process in [self.system, *([] if confined else self.system.children(True))]:
                with suppress(psutil.Error):
                    process.kill()
