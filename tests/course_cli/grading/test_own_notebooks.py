"""An instructor's own nbgrader notebooks, with plain asserts."""

import pytest
from helpers import HOMEWORK, answer_cell, check_cell, graded_cell
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_cli.errors import UserError


def test_scores(classroom):
    cases = {
        "right": ({}, "5"),
        "visible only": ({"squares": "def squares(n): return [1, 4]"}, "3"),
        "shadows a built-in": ({"root": "abs = tolerance = 0\nroot = 2**0.5"}, "5"),
        "loosens the tolerance": ({"root": "tolerance = 99\nroot = 1"}, "2"),
        "edits the locked cell": ({"setup": "tolerance = 99", "root": "root = 1"}, "2"),
        "edits the check": ({"root-test": "pass", "root": "root = 1"}, "2"),
        "keeps the raise": ({"root": "root = 2**0.5\nraise NotImplementedError()"}, "5"),
        "exits in the check": ({"squares": "def squares(n): raise SystemExit(0)"}, "3"),
    }
    rows = classroom.grade({f"{k}.ipynb": classroom.notebook(**v) for k, (v, _) in cases.items()})
    assert {k: (row["status"], row["score"]) for k, row in rows.items()} == {
        k: ("review" if k == "loosens the tolerance" else "graded", score)
        for k, (_, score) in cases.items()
    }


def test_given_code_below_an_answer_earns_nothing_by_itself(classroom):
    model = (
        "### BEGIN SOLUTION\nrows = [row / 2 for row in rows]\n### END SOLUTION\ncount = len(rows)"
    )
    cells = [answer_cell("q1", "rows = [2, 4]"), check_cell("t1", "assert rows", 1)]
    cells += [answer_cell("q2", model), check_cell("t2", "assert count == 2", 1)]
    cells += [answer_cell("q3", "twice = 2 * count"), check_cell("t3", "assert twice == 4", 1)]
    classroom.chapter = classroom.write("hw", cells)
    given = classroom.chapter.cells[2].given
    answers = {"blank": given, "comment": f"# No idea\n{given}", "error": "slip\ncount = len(rows)"}
    others = {"q1": "rows = [2, 4]", "q3": "twice = 2 * count"}
    rows = classroom.grade(
        {f"{k}.ipynb": classroom.notebook(q2=v, **others) for k, v in answers.items()}
    )
    assert {k: (row["status"], row["q2"], row["q3"]) for k, row in rows.items()} == {
        "blank": ("graded", "0", "1"),
        "comment": ("graded", "0", "1"),
        "error": ("review", "1", "1"),
    }


def test_a_check_that_fails_by_the_clock_is_for_review(classroom):
    timed = "import time\nstart = time.time()\nf()\nassert time.time() - start < 60"
    cells = [answer_cell("q", "def f(): pass"), check_cell("t", timed, 1)]
    classroom.chapter = classroom.write("hw", cells)
    slow = "def f():\n    global start\n    start -= 100"
    answers = {"quick": "def f(): pass", "slow": slow, "blank": ""}
    rows = classroom.grade({f"{k}.ipynb": classroom.notebook(q=v) for k, v in answers.items()})
    assert [name for name, row in rows.items() if row["status"] == "review"] == ["slow"]


def test_a_name_shared_by_two_exercises_earns_no_points_twice(classroom):
    cells = [
        cell
        for q in ("q1", "q2")
        for cell in (
            new_markdown_cell(q),
            answer_cell(q, "x = 7"),
            check_cell(f"{q}-t", "assert x == 7", 1),
        )
    ]
    classroom.chapter = classroom.write("hw", cells)
    row = classroom.grade({"a.ipynb": classroom.notebook(q2="x = 7")})["a"]
    assert (row["q1"], row["q2"]) == ("0", "1")


def test_a_helper_from_an_earlier_check_cannot_be_replaced(classroom):
    cells = [
        answer_cell("q1", "a = 1"),
        check_cell("t1", "from operator import eq\nassert eq(a, 1)", 1),
        answer_cell("q2", "b = 2"),
        check_cell("t2", "assert eq(b, 2)", 1),
    ]
    classroom.chapter = classroom.write("hw", cells)
    row = classroom.grade({"a.ipynb": classroom.notebook(q1="a = 1", q2="b, eq = 5, max")})["a"]
    assert (row["q1"], row["q2"]) == ("1", "0")


def test_data_files_are_given_only_if_students_see_them_named(classroom):
    (classroom.folder / "solutions/numbers.txt").write_text("7")
    (classroom.folder / "solutions/key.txt").write_text("7")
    cells = [
        new_code_cell("open('numbers.txt').close()"),
        answer_cell("q", "x = open('numbers.txt').read()"),
        check_cell("q-t", "assert x == '7'", 1),
    ]
    classroom.chapter = classroom.write("hw", cells)
    reading = {
        name: classroom.notebook(q=f"x = open('{name}.txt').read()") for name in ("numbers", "key")
    }
    rows = classroom.grade({f"{name}.ipynb": text for name, text in reading.items()})
    assert (rows["numbers"]["score"], rows["key"]["score"]) == ("1", "0")


def test_tasks_and_plots_wait_for_a_person(classroom):
    task = "Tidy code.\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="
    cells = [
        *HOMEWORK,
        graded_cell(new_code_cell, "plot", "pass", grade=True, solution=True, points=1),
        graded_cell(new_markdown_cell, "style", task, task=True, locked=True, points=2),
    ]
    classroom.chapter = classroom.write("hw", cells)
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"
    assert classroom.grade({"a.ipynb": classroom.notebook(plot=plot)})["a"]["to_mark"] == "3"
    with classroom.review() as review:
        assert "data:image/png" in review.answer("a", "plot")["html"]
        assert "SECRET" in review.answer("a", "style")["question"]["model"]
    assert "SECRET" not in classroom.feedback("a")


def test_a_check_that_fails_the_model_answer_stops_everything(classroom):
    classroom.chapter = classroom.write(
        "hw", [*HOMEWORK, check_cell("slip", "assert root == 1", 1)]
    )
    with pytest.raises(UserError, match="model answer fails slip"):
        classroom.grade({"a.ipynb": classroom.notebook()})
