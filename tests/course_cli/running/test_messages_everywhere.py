"""The same mistake gets a true message in Jupyter, from `course check` and in feedback."""

import html

import nbformat
import pytest
from helpers import ROOT, Classroom, answer_cell, cell, check_cell, copy_course, course, save
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from course_cli.chapter.model import load_chapter

WALD = """def wald_interval(errors, n, confidence):
    share = errors / n
    margin = stats.norm.ppf((1 + confidence) / 2) * np.sqrt(share * (1 - share) / n)
    return share - margin, share + margin"""
WITH_THE_LESSONS = WALD.replace("    share = errors / n\n", "").replace("share", "p_hat")


@pytest.fixture(scope="module")
def in_jupyter():
    chapter = nbformat.read(ROOT / "notebooks" / "04-intervals.ipynb", as_version=4)
    first = cell(chapter, "setup").source
    check = next(each.source for each in chapter.cells if '"wald_interval",' in each.source)
    sources = [WALD, check, first, check, WITH_THE_LESSONS, check, "p_hat = 0.1", check]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    NotebookClient(notebook, allow_errors=True, kernel_name="python3").execute()
    return ["".join(out.get("evalue", "") for out in each.outputs) for each in notebook.cells[1::2]]


def test_a_reopened_chapter_asks_for_the_first_cell(in_jupyter):
    assert "Run the first cell" in in_jupyter[0]
    assert in_jupyter[1] == ""


def test_a_lessons_name_that_has_not_run_asks_for_the_cells_above(in_jupyter):
    assert "run the cells above" in in_jupyter[2]


def test_a_lessons_variable_is_named(in_jupyter):
    assert "reads `p_hat` from elsewhere" in in_jupyter[3]
    assert "never uses its parameter `errors`" in in_jupyter[3]


def test_course_check_warns_of_a_pass_that_ignores_a_parameter(tmp_path):
    chapter = load_chapter(copy_course(tmp_path, "04-intervals"), "04")
    answers = {
        "rows-to-order": chapter.model_answers["rows-to-order"].replace("+ confidence", "+ 0.95"),
        "wald-interval": WALD,
    }
    path = save(chapter.with_answers(answers), tmp_path / "mine" / "04-intervals.ipynb")
    printed = " ".join(course("check", path, cwd=tmp_path).stdout.split())
    assert "passes Hint: Your function never uses its parameter `confidence`." in printed
    assert printed.count("That may fail at grading") == 1


def test_course_check_explains_slips_and_never_asks_to_run_a_cell(tmp_path):
    chapter = load_chapter(copy_course(tmp_path, "04-intervals"), "04")
    answers = {
        "wald-interval": WITH_THE_LESSONS,
        "wilson-interval": "def wilson_interval(errors, n, confidence):\n    return nowhere",
        "rows-to-order": "def rows_to_order(lowest, highest, margin, confidence):\n    return margin ^ 2",
        "simulated-coverage": "def simulated_coverage(recipe, true_error, n, trials, rng):\n    return recipe([1], n)",
    }
    path = save(chapter.with_answers(answers), tmp_path / "mine" / "04-intervals.ipynb")
    printed = " ".join(course("check", path, cwd=tmp_path).stdout.split())
    assert "reads `p_hat` from elsewhere" in printed
    assert "`^` is not a power" in printed
    assert "The error arose in `recipe`" in printed
    assert "Nothing called `nowhere`" in printed
    assert "first cell" not in printed and "cells above" not in printed


CHECK = "import course_utils\n\n@course_utils.check('half')\ndef _check(answer):\n    {}"
HIDDEN = "answer.returns({'a share': 'share'}); answer(7319).should_be(0.4321, hint='Halve it.')"
HALF = [
    answer_cell(
        "half",
        "def half(x):\n    ### BEGIN SOLUTION\n    return 0.5 if x == 1 else 0.4321\n    ### END SOLUTION",
    ),
    check_cell("half-check", CHECK.format("answer(1).should_be(0.5)"), 1),
    check_cell(
        "half-hidden", f"### BEGIN HIDDEN TESTS\n{CHECK.format(HIDDEN)}\n### END HIDDEN TESTS", 2
    ),
]


def test_feedback_explains_a_visible_case_and_quotes_nothing_of_a_hidden_one(tmp_path):
    classroom = Classroom(tmp_path)
    classroom.chapter = classroom.write("halves", HALF)
    bodies = {
        "ann": "return 0.5 ^ x",
        "bob": "return 0.5 if x == 1 else [0][x]",
        "cat": "return 0.5 if x == 1 else -0.4321",
    }
    notebooks = {
        f"{name}.ipynb": nbformat.writes(
            classroom.chapter.with_answers({"half": f"def half(x):\n    {body}"})
        )
        for name, body in bodies.items()
    }
    classroom.grade(notebooks)
    ann, bob, cat = (html.unescape(classroom.feedback(name)) for name in bodies)
    assert "is not a power" in ann
    assert "stopped with an error" in bob and "7319" not in bob and "At that point" not in bob
    assert "That is impossible" in cat and "Hint: Halve it." in cat and "opposite sign" not in cat
