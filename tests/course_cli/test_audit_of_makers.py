"""The audit passes a sound maker, and names each fault that is planted in one."""

import re

import pytest
from helpers import ROOT, course, write_course, write_files
from nbformat.v4 import new_markdown_cell

from course_cli.audit.guessing import best_habit, most_by_luck
from course_cli.audit.makers import audit_maker
from course_cli.publishing.quiz.drawing import Option, Question
from course_cli.publishing.quiz.loading import load_makers

NUMBER = re.search(
    r"```python\n(import course_utils\nfrom course_cli.*?)```",
    (ROOT / "docs/authors.md").read_text("utf-8"),
    re.S,
)[1]
CHOICE = """
from course_cli.publishing.quiz.maker import *

@maker(kinds=["under", "at", "over"], shown=3)
def side(rng, kind):
    limit = int(rng.integers(100, 900))
    errors = limit + {"under": -9, "at": 0, "over": 9}[kind]
    options = {"It is under": "No.", "It is at": "No.", "It is over": "No."}
    return Choice(text=f"{errors} errors, and a limit of {limit}.", answer=f"It is {kind}", options=options, worked="Compare.")

@side.check
def _(paper):
    errors, limit = paper.numbers("# errors, and a limit of #")
    return "under" if errors < limit else "over" if errors > limit else "is at"
"""


def shortfalls(folder, source):
    write_files(folder, {"solutions/quiz/01-a.py": source})
    (maker,) = load_makers(folder, "01-a")
    return "\n".join(audit_maker(maker, 150).shortfalls)


@pytest.mark.parametrize("source", [NUMBER, CHOICE], ids=["the manual's number", "a choice"])
def test_a_sound_maker_passes(tmp_path, source):
    assert shortfalls(tmp_path, source) == ""


@pytest.mark.parametrize(
    ("source", "sound", "faulty", "told"),
    [
        (NUMBER, "answer=answer,", "answer=answer * 1.02,", "its check finds"),
        (NUMBER, "makes {errors} errors", "makes {round(errors, -1)} errors", "its check finds"),
        (
            NUMBER,
            "return errors / n",
            "return (errors + 7 * n) / n - 7",
            "rounded to three figures",
        ),
        (
            NUMBER,
            "return errors / n",
            "return course_utils.error_interval(int(errors), int(n)).estimate",
            "not independent",
        ),
        (NUMBER, "@sample_error.check", "", "needs a check"),
        (NUMBER, "on {n} random", "on some random", "stands 0 times"),
        (NUMBER, "(answer / n,", "(answer * n,", "2 mistakes below"),
        (NUMBER, "answer=answer,", "answer=answer, decimals=1,", "well apart"),
        (NUMBER, "(1 - answer,", "(answer,", "none that equals the answer"),
        (NUMBER, '"That is the accuracy."', '""', "no explanation"),
        (NUMBER, "= {answer:.3f}$", "= {answer}$", "it prints"),
        (NUMBER, "= {answer:.3f}$", "= {answer:.3f}", "printed as it stands"),
        (NUMBER, "by $n$ twice", r"by $\\nosuch n$ twice", "can't be drawn"),
        (NUMBER, "1 - answer,", "1 / 0,", "ZeroDivisionError at line"),
        (CHOICE, '"at", "over"]', '"at", "over", "over", "over", "over"]', "always choosing"),
        (CHOICE, '"is at"', '"It is"', "fits 3 of the options"),
        (CHOICE, '"over": 9', '"over": -9', "its check finds 'under'"),
        (CHOICE, "integers(100, 900)", "integers(100, 103)", "only 9 of 150 cases differ"),
        (CHOICE, '"It is at": "No.", ', "", "it has 2 different options"),
    ],
    ids=lambda value: value[:24].strip(),
)
def test_a_planted_fault_is_named(tmp_path, source, sound, faulty, told):
    assert source.count(sound) == 1
    assert told in shortfalls(tmp_path, source.replace(sound, faulty))


@pytest.mark.parametrize(
    ("habit", "right_first"),
    [
        ("the second smallest option", lambda i: [f"{v + i}" for v in (200, 100, 500, 900)]),
        (
            "the option nearest the middle",
            lambda i: [f"{v + i}" for v in (500, 100, 900, 200 + i % 2 * 600)],
        ),
        ("the fourth shortest option", lambda i: [chr(256 + i) * size for size in (9, 2, 3, 4)]),
        ('"Test # more"', lambda i: [f"Test {i} more", "a" * (i % 23), "b" * (i % 19), "c" * 11]),
        ("option C", lambda i: [chr(256 + 4 * i + place) for place in range(4)]),
    ],
)
def test_a_habit_that_pays_is_found(habit, right_first):
    questions = []
    for i in range(100):
        right, *wrong = right_first(i)
        options = [Option(text, "No.") for text in wrong]
        options.insert(2 if habit == "option C" else i % 4, Option(right))
        questions.append(Question("m", "", None, "", options, "", True))
    assert best_habit(questions) == (habit, 1.0)
    assert most_by_luck(4, 1000) < 0.31


def test_the_command_reports_on_makers_and_fails_on_a_shortfall(tmp_path):
    write_course(tmp_path, "01-a", [new_markdown_cell("# A")])
    write_files(tmp_path, {"solutions/quiz/01-a.py": NUMBER})
    result = course("audit", "--quick", cwd=tmp_path)
    assert result.returncode == 1, result.stderr
    assert re.search(r"01-sample-error +a number +100 +\d+ +100 ", result.stdout)
    for words in ("at least 5 makers", "ask for judgement", "Shortfalls: 2"):
        assert words in result.stdout
