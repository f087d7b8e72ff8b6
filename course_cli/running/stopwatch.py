"""Time a step so that the machine's load, or a pause, is never charged to the student."""

import sys
import time
from collections.abc import Sequence

import psutil

# A longer gap between two looks means that the grader itself was held up.
_LONGEST_GAP = 0.5


def _is_held_up(process: psutil.Process) -> bool:
    """Whether any thread is ready to run, paused or waiting for the disk. Only Linux tells."""
    if sys.platform != "linux":
        return False
    return any(psutil.Process(t.id).status() != psutil.STATUS_SLEEPING for t in process.threads())


class Stopwatch:
    """``busy`` is processor time, ``asleep`` is waiting by choice, and ``passed`` is all time."""

    def __init__(self, processes: Sequence[psutil.Process]) -> None:
        self._processes = processes
        self._last: tuple[float, float] | None = None
        self.busy = self.asleep = self.passed = 0.0

    def look(self) -> None:
        now, cpu = time.monotonic(), sum(sum(p.cpu_times()[:2]) for p in self._processes)
        if self._last:
            gap, used = min(now - self._last[0], _LONGEST_GAP), cpu - self._last[1]
            self.passed += gap
            self.busy += used
            if not used and not any(map(_is_held_up, self._processes)):
                self.asleep += gap
        self._last = now, cpu
