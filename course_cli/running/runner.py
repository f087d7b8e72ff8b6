"""Run lists of steps, each list in a process of its own, so that a fault costs only its step."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from course_cli.files import windows_forbids
from course_cli.running.process import Process, WorkerError
from course_cli.running.protocol import Limits, Result, Step, send

# macOS can fork too, but its system libraries may crash in the child.
CAN_FORK = sys.platform == "linux"
WINDOWS = os.name == "nt"
OUT_OF_TIME = "was not run, because the notebook had used up its time"

_WATCH_EVERY_SECONDS = 0.05
_NEEDED_TO_START = ("HOME", "PYTHONPATH", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
_SETTINGS = {
    "MPLBACKEND": "module://course_cli.running.plot_backend",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "NBGRADER_EXECUTION": "autograde",
    # Submissions already run side by side, and a confined one can't start processes.
    "JOBLIB_MULTIPROCESSING": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


def _close(*pipes: Any) -> None:
    for pipe in pipes:
        with suppress(OSError):  # A request may be left unsent to a process that has ended.
            pipe.close()


class Runner:
    """Serves one chapter, to any number of threads at once.

    ``imports`` are done once, before forking. So are ``lessons``, the first time that a list of
    steps needs them; after that, such a step only sets the variables that it set then.
    ``data`` is copied into every scratch folder.
    """

    def __init__(
        self,
        imports: Sequence[str],
        lessons: Sequence[Step],
        data: Sequence[Path],
        limits: Limits,
        confined: bool,
    ) -> None:
        self._imports, self._lessons, self._data = imports, lessons, data
        self._limits, self._confined = limits, confined
        self._resources = ExitStack()
        self._servers: dict[bool, socket.socket] = {}
        self._locks = {False: threading.Lock(), True: threading.Lock()}
        self._active: set[Process] = set()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        for process in self._active.copy():
            process.kill(self._confined)
        self._resources.close()

    def run(
        self,
        steps: Sequence[Step],
        *,
        files: Mapping[str, bytes] | None = None,
        check_seed: int = 0,
    ) -> dict[Step, Result]:
        """Run the steps in order. If one ends the process, start again without it."""
        results: dict[Step, Result] = {}
        taught = bool(self._lessons) and any(step.kind == "lesson" for step in steps)
        seed = zlib.crc32(ascii([step.python for step in steps if step.kind == "own"]).encode())
        deadline = time.monotonic() + self._limits.total_seconds
        while len(results) < len(set(steps)):
            with self._process(taught, seed, files or {}) as process:
                for step in steps:
                    if time.monotonic() > deadline:
                        return dict.fromkeys(steps, Result(stopped=OUT_OF_TIME)) | results
                    if step in results and results[step].stopped:
                        continue
                    result = process.run(step, check_seed)
                    if step not in results or result.stopped:
                        results[step] = result
                    if result.stopped:
                        break
        return results

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_EVERY_SECONDS):
            for process in self._active.copy():
                process.enforce_limits(self._confined)

    def _scratch(self, resources: ExitStack, files: Mapping[str, bytes]) -> Path:
        folder = tempfile.TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True)
        scratch = Path(resources.enter_context(folder))
        for path in self._data:
            if path.is_dir():
                shutil.copytree(path, scratch / path.name, dirs_exist_ok=True)
            else:
                shutil.copyfile(path, scratch / path.name)
        for name, content in files.items():
            if WINDOWS and any(map(windows_forbids, name.split("/"))):
                continue  # aux.py is a device there. If an answer needs it, that is a doubt.
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
        return scratch

    def _launch(self, resources: ExitStack, lessons: Sequence[Step], control: int | None) -> Any:
        scratch = self._scratch(resources, {})
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name in _NEEDED_TO_START or not self._confined
        }
        complaints = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "course_cli.running.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            cwd=scratch,
            env=inherited | _SETTINGS | {"IPYTHONDIR": str(scratch)},
            pass_fds=[] if control is None else [control],
        )
        resources.callback(_close, worker.stdin, worker.stdout)
        resources.callback(worker.wait)
        resources.callback(worker.kill)
        setup = {
            "imports": self._imports,
            "lessons": [vars(step) for step in lessons],
            "limits": vars(self._limits),
            "confined": self._confined,
            "control": control,
        }
        send(worker.stdin, setup)
        if not worker.stdout or not worker.stdout.readline():
            complaints.seek(0)
            raise WorkerError(complaints.read().decode(errors="replace"))
        return worker

    def _fork(self, resources: ExitStack, taught: bool) -> tuple[Any, Any]:
        ours, theirs = socket.socketpair()
        with ours, theirs, self._locks[taught]:
            if taught not in self._servers:
                control, remote = socket.socketpair()
                with remote:
                    self._launch(self._resources, self._lessons if taught else [], remote.fileno())
                self._servers[taught] = self._resources.enter_context(control)
            socket.send_fds(self._servers[taught], [b"f"], [theirs.fileno()])
            requests, replies = ours.makefile("wb"), ours.makefile("rb")
        resources.callback(_close, requests, replies)
        return requests, replies

    @contextmanager
    def _process(self, taught: bool, seed: int, files: Mapping[str, bytes]) -> Iterator[Process]:
        if self._closed.is_set():
            raise WorkerError("The runner is closed.")
        with ExitStack() as resources:
            try:
                scratch = self._scratch(resources, files)
                if CAN_FORK:
                    requests, replies = self._fork(resources, taught)
                else:
                    worker = self._launch(resources, [], None)
                    requests, replies = worker.stdin, worker.stdout
                process = Process(requests, replies, scratch, seed, self._limits)
            except OSError as error:
                raise WorkerError(str(error)) from error
            self._active.add(process)
            try:
                yield process
            finally:
                self._active.discard(process)
                process.kill(self._confined)
