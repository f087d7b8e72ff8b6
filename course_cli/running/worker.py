"""The process that a student's code runs in.

It imports the chapter's libraries, then either serves one submission, or forks a child for each.
It is sent one step at a time, so it never holds a model answer or a check that is yet to run.
"""

import gc
import json
import os
import random
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from course_cli.running.protocol import Limits, Step, send
from course_cli.running.shell import Shell
from course_utils.checks import answer


def _serve(shell: Shell, requests: BinaryIO, replies: BinaryIO, sandbox: Any = None) -> None:
    job = json.loads(requests.readline())
    scratch = job["scratch"]
    os.chdir(scratch)
    sys.path.append(scratch)
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = scratch
    # Forks would otherwise share one global random state. This one is the submission's own,
    # and the same on every run.
    random.seed(job["seed"])
    np.random.seed(job["seed"])
    if sandbox:
        sandbox.enter(Path(scratch))
    send(replies, os.getpid())
    for line in requests:
        request = json.loads(line)
        step = Step(**request["step"])
        if step.kind == "check":
            vars(answer)["SEED"] = request["check_seed"]
        send(replies, {"ticket": request["ticket"], "result": shell.run(step).__dict__})


def _fork_on_request(shell: Shell, control: socket.socket, sandbox: Any) -> None:
    from course_cli.running.sandbox import die_with_parent

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # Keep the collector off the shared pages, which each child would otherwise copy.
    gc.freeze()
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        if os.fork() == 0:
            try:
                control.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                die_with_parent()
                channel = socket.socket(fileno=descriptors[0])
                _serve(shell, channel.makefile("rb"), channel.makefile("wb"), sandbox)
            finally:
                os._exit(0)
        os.close(descriptors[0])


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    setup = json.loads(requests.readline())
    sys.path.append(str(Path.cwd()))
    shell = Shell(setup["imports"], [Step(**step) for step in setup["lessons"]])
    sandbox = None
    if setup["confined"]:
        from course_cli.running.sandbox import Sandbox

        sandbox = Sandbox(Limits(**setup["limits"]))
    os.dup2(nowhere, 2)
    send(replies, "ready")
    if setup["control"] is None:
        _serve(shell, requests, replies)
    else:
        requests.close()
        replies.close()
        _fork_on_request(shell, socket.socket(fileno=setup["control"]), sandbox)
    os._exit(0)


if __name__ == "__main__":
    main()
