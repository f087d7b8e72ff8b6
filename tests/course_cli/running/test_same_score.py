"""The same file gets the same score, whatever the machine is doing and whatever seed it forgot."""

import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from helpers import answer_cell, check_cell

from course_cli.running import pair
from course_cli.running.examiner import Examiner
from course_cli.running.protocol import WAITED, Limits

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells why a process waits")
SPIN = """import os, time
if True:
    open("spinning", "w").close()
    end = time.process_time() + 0.5
    while time.process_time() < end: pass
    root = 2**0.5"""


@contextmanager
def meddling(action):
    """Do something, once, to our own worker that is running SPIN."""
    done = threading.Event()

    def watch():
        while not done.wait(0.02):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if Path(child.cwd(), "spinning").exists():
                        action(child)
                        return done.set()

    thread = threading.Thread(target=watch)
    thread.start()
    yield
    assert done.is_set()
    thread.join()


def pause(process):
    process.suspend()
    time.sleep(4.5)
    process.resume()


def crowd_out(process):
    """Make it share one core with a busy program that goes first."""
    spin = "import time\nend = time.time() + 4.5\nwhile time.time() < end: pass"
    with psutil.Popen([sys.executable, "-c", spin]) as rival:
        for each in (rival, process):
            each.cpu_affinity(process.cpu_affinity()[:1])
        process.nice(19)


@linux
@pytest.mark.parametrize("action", [crowd_out, pause, psutil.Process.kill])
def test_a_run_that_is_crowded_paused_or_killed_keeps_its_points(classroom, action):
    with meddling(action):
        rows = classroom.grade(
            {"a/hw.ipynb": classroom.notebook(root=SPIN)}, limits=Limits(seconds=1)
        )
    assert (rows["a"]["status"], rows["a"]["root"], rows["a"]["notes"]) == ("graded", "3", "")


@linux
def test_a_run_that_is_held_up_for_good_is_for_review(classroom, monkeypatch):
    monkeypatch.setattr(Limits, "total_seconds", 3)
    with meddling(psutil.Process.suspend):
        rows = classroom.grade({"a.ipynb": classroom.notebook(root=SPIN)}, limits=Limits(seconds=2))
    assert rows["a"]["status"] == "review" and "kept waiting" in rows["a"]["notes"]


def course_check(function, body):
    return (
        f"import course_utils\n@course_utils.check({function!r})\ndef _check(answer):\n    {body}"
    )


def test_an_answer_that_sleeps_for_ever_is_waited_for_only_once(classroom, monkeypatch):
    cells = [answer_cell("q", "def f(): return 1")]
    cells += [check_cell(f"t{n}", course_check("f", "answer().should_be(1)"), 1) for n in range(4)]
    cells += [answer_cell("p", "def g(): return 1")]
    cells += [check_cell("u", course_check("g", "answer().should_be(1)"), 1)]
    chapter, waits, run = classroom.write("hw", cells), [], pair.Pair.run

    def noting(self, step, check_seed, patience):
        result = run(self, step, check_seed, patience)
        waits.extend([patience] * (result.stopped == WAITED))
        return result

    monkeypatch.setattr(pair.Pair, "run", noting)
    answers = {
        "q": "def f(): time.sleep(1e6)",
        "p": "import time\ndef g(): time.sleep(0.4); return 1",
    }
    with Examiner(chapter, limits=Limits(seconds=1.5)) as examiner:
        found = examiner.examine(chapter.with_answers(answers), "sleeper")
    assert waits == pytest.approx([1.5, 0.15, 0.15, 0.15])
    assert [check for check, verdict in found.verdicts.items() if verdict.passed] == ["u"]
    assert {doubt.exercise for doubt in found.work.doubts} == {"q"}


def test_a_forgotten_seed_gives_one_score(classroom):
    draws = [
        "np.random.default_rng().random()",
        "np.random.RandomState().rand()",
        "np.random.rand()",
        "np.random.seed() or np.random.rand()",
        "random.Random().random()",
        "random.seed() or random.random()",
        "secrets.randbelow(100) / 100",
        "os.urandom(1)[0] / 256",
        "hash(str(object)) % 100 / 100",
    ]
    cells, answers = [], {}
    for n, draw in enumerate(draws):
        cells.append(answer_cell(f"q{n}", f"def f{n}(): return 0"))
        cells.append(check_cell(f"t{n}", course_check(f"f{n}", "assert answer().value < 0.5"), 1))
        answers[f"q{n}"] = f"import os, random, secrets, numpy as np\ndef f{n}(): return {draw}"
    classroom.chapter = classroom.write("hw", cells)
    copies = {f"s{n}.ipynb": answers | {"q0": f"{answers['q0']}\ncopy = {n}"} for n in range(16)}
    rows = classroom.grade({name: classroom.notebook(**copy) for name, copy in copies.items()})
    scores = {tuple(row[f"q{n}"] for n in range(len(draws))) for row in rows.values()}
    assert len(rows) == 16 and len(scores) == 1 and set(*scores) == {"0", "1"}
