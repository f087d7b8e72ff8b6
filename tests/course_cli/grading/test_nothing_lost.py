import json
import subprocess
import sys
import time

import psutil
import pytest
from helpers import HOMEWORK, UNCONFINED, assert_refused, check_cell, course, grades, write_zip
from nbgrader.api import Gradebook

from course_cli.errors import UserError
from course_cli.grading import autograde
from course_cli.grading.folder import locked
from course_cli.grading.marking_copy import marking_copy
from course_cli.grading.records import REVIEW_CELL

TRUST = ["--trust-submissions"] * UNCONFINED


def test_marks_follow_their_answer_through_resubmissions(classroom):
    def hand_in(upload, **answers):
        return classroom.grade({f"doe_1_{upload}_hw.ipynb": classroom.notebook(**answers)})["doe_1"]

    hand_in(10, root="root = 1")
    classroom.mark("doe_1", "why", 4, "Nicely put.")
    classroom.mark("doe_1", "root-test", 1)
    assert hand_in(10, root="root = 1")["score"] == "7"
    assert hand_in(11)["score"] == "9"
    assert "Nicely put." in classroom.feedback("doe_1")
    changed = hand_in(12, why="Something else.")
    assert (changed["score"], changed["to_mark"]) == ("5", "1")
    assert "Nicely put." not in classroom.feedback("doe_1")
    assert classroom.grade({"doe_1_13_hw.ipynb": ""})["doe_1"]["score"] == ""
    assert hand_in(14)["score"] == "9"
    assert hand_in(10, root="root = 1")["score"] == "9"


def test_an_earlier_file_with_no_date_is_a_doubt(classroom):
    for root in ("root = 1", "root = 2**0.5", "root = 1"):
        row = classroom.grade({"a.ipynb": classroom.notebook(root=root)})["a"]
    assert row["status"] == "review" and "is it the latest" in row["notes"]


def test_changed_checks_regrade_everyone_and_keep_marks(classroom):
    first = classroom.notebook()
    classroom.grade({"early.ipynb": first})
    classroom.mark("early", "why", 4, "Nicely put.")
    extra = check_cell("extra", "assert root > 1", 10)
    classroom.chapter = classroom.write("hw", [*HOMEWORK[:8], extra, *HOMEWORK[8:]])
    rows = classroom.grade({"late.ipynb": first})
    assert (rows["early"]["score"], rows["late"]["score"]) == ("19", "15")
    classroom.chapter = classroom.write("hw", HOMEWORK[:8])
    assert classroom.grade({"late.ipynb": first})["early"]["score"] == "5"
    classroom.chapter = classroom.write("hw", HOMEWORK)
    assert classroom.grade({"late.ipynb": first})["early"]["score"] == "9"
    assert "Nicely put." in classroom.feedback("early")
    with Gradebook(f"sqlite:///{classroom.into}/gradebook.db") as gradebook:
        submission = gradebook.find_submission("hw", "early")
        assert (submission.score, submission.max_score) == (9, 10)


def test_a_review_is_settled_until_the_work_changes(classroom):
    files = {"a.ipynb": classroom.notebook(root="math.sqrt = abs\nroot = 1")}
    assert classroom.grade(files)["a"]["status"] == "review"
    classroom.mark("a", REVIEW_CELL, 0, extra=-1)
    row = classroom.grade(files)["a"]
    assert (row["status"], row["score"]) == ("graded", "1")
    files = {"a.ipynb": classroom.notebook(root="math.sqrt = abs\nroot = 2")}
    assert classroom.grade(files)["a"]["status"] == "review"


def test_a_mark_above_the_maximum_is_a_doubt(classroom):
    files = {"a.ipynb": classroom.notebook()}
    classroom.grade(files)
    classroom.mark("a", "why", 55)
    assert classroom.grade(files)["a"]["status"] == "review"


def test_alike_names_stay_apart(classroom):
    names = ["lee_1_5_hw", "lee_2_6_hw", "Ann", "ann", "a<b", "a>b"]
    rows = classroom.grade({f"{name}.ipynb": classroom.notebook() for name in names})
    pages = {path.name.casefold() for path in (classroom.into / "hw/feedback").iterdir()}
    assert len(rows) == len(pages) == 6


def test_a_killed_run_is_not_exported_and_a_rerun_finishes_it(classroom):
    slow = "import time\ntime.sleep(0.1)\nroot = 2**0.5"
    files = {f"s{i}.ipynb": classroom.notebook(root=slow) for i in range(10 * psutil.cpu_count())}
    command = ["grade", "hw", write_zip(classroom.folder / "class.zip", files), *TRUST]
    with subprocess.Popen(
        [sys.executable, "-m", "course_cli", *command], cwd=classroom.folder
    ) as run:
        while len(list(classroom.into.glob("autograded/*"))) < 3 and run.poll() is None:
            time.sleep(0.01)
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    _, alive = psutil.wait_procs(children, timeout=10)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert_refused(course("export", cwd=classroom.folder), "interrupted")
    assert course(*command, cwd=classroom.folder).returncode == 0
    assert [row["score"] for row in grades(classroom.into, "hw").values()] == ["5"] * len(files)


def test_a_second_run_is_refused(classroom):
    files = {"a.ipynb": classroom.notebook()}
    classroom.grade(files)
    with locked(classroom.into, "marking"):
        assert_refused(
            course("grade", "hw", "download.zip", *TRUST, cwd=classroom.folder), "in use"
        )


def test_other_folders_are_left_alone(classroom):
    (classroom.into / "source").mkdir(parents=True)
    with pytest.raises(UserError, match="already holds other files"):
        classroom.grade({"a.ipynb": classroom.notebook()})
    assert_refused(course("grade", "hw", ".", cwd=classroom.folder), "more than submissions")


def test_a_notebook_that_breaks_the_grader_costs_only_itself(classroom):
    deep = json.loads(classroom.notebook())
    deep["cells"][2]["source"] = "x = " + "1 + " * 50_000 + "1"
    rows = classroom.grade({"deep.ipynb": json.dumps(deep), "fine.ipynb": classroom.notebook()})
    assert (rows["deep"]["score"], rows["fine"]["score"]) == ("3", "5")


def test_a_failure_of_the_grader_on_one_notebook_spares_the_rest(classroom, monkeypatch):
    def failing_for_one(chapter, examination, record):
        return marking_copy(chapter, examination, record) if record.sender.name == "a" else 1 / 0

    monkeypatch.setattr(autograde, "marking_copy", failing_for_one)
    rows = classroom.grade({f"{name}.ipynb": classroom.notebook() for name in "ab"})
    assert (rows["a"]["score"], rows["b"]["status"]) == ("5", "unreadable")
