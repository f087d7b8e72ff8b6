"""Start a worker's Python. This imports little, so that a command can call it first of all."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from socket import socket, socketpair
from typing import IO, Any

# macOS can fork too, but its system libraries may crash in the child.
CAN_FORK = sys.platform == "linux"

_NEEDED_TO_START = ("HOME", "PYTHONPATH", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
_SETTINGS = {
    "MPLBACKEND": "module://course_cli.running.plot_backend",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONIOENCODING": "utf-8",
    "NBGRADER_EXECUTION": "autograde",
    # Submissions already run side by side, and a confined one can't start processes.
    "JOBLIB_MULTIPROCESSING": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


@dataclass
class Launched:
    requests: Any
    replies: Any
    complaints: IO[bytes]
    control: socket | None  # Where to ask it for forks.


_started_ahead: dict[bool, Launched] = {}


def close(*pipes: Any) -> None:
    for pipe in pipes:
        with suppress(OSError):  # A request may be left unsent to a process that has ended.
            pipe.close()


def launch(resources: ExitStack, confined: bool, forks: bool) -> Launched:
    """The worker imports its libraries and waits for its set-up. It ends with ``resources``."""
    if forks and (waiting := _started_ahead.pop(confined, None)):
        return waiting
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _NEEDED_TO_START or not confined
    }
    home = resources.enter_context(
        tempfile.TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True)
    )
    complaints = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    control, remote = map(resources.enter_context, socketpair()) if forks else (None, None)
    descriptors = [remote.fileno()] if remote else []
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "course_cli.running.worker", *map(str, descriptors)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=complaints,
        cwd=home,
        env=inherited | _SETTINGS | {"IPYTHONDIR": home},
        pass_fds=descriptors,
    )
    close(*filter(None, [remote]))
    resources.callback(close, worker.stdin, worker.stdout)
    resources.callback(worker.wait)
    resources.callback(worker.kill)
    return Launched(worker.stdin, worker.stdout, complaints, control)


@contextmanager
def head_start(confined: bool) -> Iterator[None]:
    """Let the first worker do its imports on a second core, while the command does its own."""
    with ExitStack() as resources:
        if CAN_FORK:
            _started_ahead[confined] = launch(resources, confined, forks=True)
            resources.callback(_started_ahead.clear)
        yield
