"""The class report and the term report."""

import ast

import pytest
from bs4 import BeautifulSoup
from helpers import CHAPTERS, HOMEWORK, ROOT, WITH_RUBRIC

from course_cli.chapter.model import load_chapter
from course_cli.grading.people import Sender
from course_cli.grading.reports.class_report import class_report, item_text
from course_cli.grading.reports.pages import statement
from course_cli.grading.reports.progress import term_of
from course_cli.grading.results import Answer, Result
from course_cli.grading.standing import Row, Score, Status
from course_cli.running.verdict import Verdict


def words(tag):
    return " ".join(tag.text.split())


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_item_of_a_choice_question_can_be_quoted(name):
    chapter = load_chapter(ROOT, name)
    for exercise in filter(lambda exercise: exercise.options, chapter.exercises):
        for item in ast.literal_eval(ast.parse(exercise.cell.source).body[-1].body[-1].value):
            quoted = item_text(item, statement(chapter, exercise))
            assert quoted.startswith(f"**{item}.**") and len(quoted) > 30


def test_the_class_report_leads_with_what_most_got_wrong():
    chapter, rows = load_chapter(ROOT, "04"), []
    exercises = {exercise.id: exercise for exercise in chapter.exercises}
    for n in range(20):
        row = Row(Sender(f"s{n}", ""), Status.GRADED, 24, result=Result(), score=20)
        row.scores = {
            id: Score(e, Answer("", attempted=True), "", 3, 3) for id, e in exercises.items()
        }
        told = {
            "choose-interval": [f"D: {'One day.' if n < 8 else 'Stormy.'}"] * (n < 12)
            + ["A: Rare."] * (n == 0),
            "wald-interval": ["Note: take the root."] * (n < 5),
        }
        for id, advice in told.items():
            if advice:
                row.result.verdicts[exercises[id].checks[-1].id] = Verdict(
                    False, misconceptions=advice
                )
                row.scores[id].points = 1
        if n < 3:
            row.scores["rows-to-order"] = Score(exercises["rows-to-order"], Answer(""), "", 0, 0)
        essay = row.scores["zero-errors-report"]
        essay.points, essay.ticks = (2, [True, n == 0, True]) if n < 10 else (None, [])
        rows.append(row)
    page = BeautifulSoup(class_report(chapter, rows), "html.parser")
    line, item, code, blank = map(words, page.select(".trouble"))
    assert line.startswith(
        "≈18 of 20 students Exercise 4.8: answer the manager 9 of 10 marked answers lack"
    )
    assert "10 still to mark: Gives a sound upper bound" in line
    assert "12 of 20 answers got this item wrong: D. A frozen model makes 90 errors" in item
    assert "8 were told: One day. 4 were told: Stormy." in item
    assert (
        "the Wald interval 5 of 20 answers lost points. 5 were told: Note: take the root." in code
    )
    assert "order the labels 3 of 20 students left it blank" in blank
    assert [words(each).split()[0] for each in page.select(".share")] == ["≈18", "12", "5", "3"]
    # Each has 20 points: ten of them out of 24, and ten out of the 21 that are marked.
    assert list(map(words, page.select("tr")[-2:])) == ["80 to 89% 10", "90 to 100% 10"]


def test_who_is_falling_behind():
    scores = {  # hw10 is hard, and hw11 is hardly in yet.
        **{f"steady {n}": (9, 9, 9, 6, ...) for n in range(6)},
        "early": (9, 9, 9, 6, 1),
        "joined late": (..., ..., 9, 6, ...),
        "recovered": (2, 2, 9, 6, ...),
        "on and off": (9, 2, None, 7, ...),
        "gone": (9, ..., ..., ..., ...),
        "low": (6, 6, 6, 4, ...),
        "slipped": (13, 13, 13, 5.5, ...),
    }
    results = {
        chapter: [
            Row(
                Sender(name, name),
                Status.MISSING if own[n] is None else Status.GRADED,
                10,
                score=own[n],
            )
            for name, own in scores.items()
            if own[n] is not ...
        ]
        for n, chapter in enumerate(["hw1", "hw2", "hw3", "hw10", "hw11"])
    }
    term = term_of(dict(sorted(results.items())))
    assert [(each.name, *each.signs.values()) for each in term.behind] == [
        ("gone", "missing", "missing", "missing"),
        ("on and off", "low", "missing"),
        ("low", "low"),
        ("slipped", "slipped"),
    ]
    assert term.behind[0].average == pytest.approx(0.9 / 4) and len(term.others) == 9


def test_the_term_report_follows_grading_and_marking(classroom, capsys):
    def table():
        page = BeautifulSoup((classroom.into / "term.html").read_bytes(), "html.parser")
        return [list(map(words, row.select("th, td"))) for row in page.select("tbody tr")]

    classroom.chapter = classroom.write("hw", WITH_RUBRIC)
    classroom.grade({f"{name}.ipynb": classroom.notebook() for name in ("ann", "<b>bob", "cy")})
    said = capsys.readouterr().out
    assert "term.html" not in said and "copied.html" not in said
    with classroom.review() as review:
        review.post_mark("ann", "why", 3)
    classroom.chapter = classroom.write("hw2", HOMEWORK)
    classroom.grade(
        {"ann.ipynb": classroom.notebook(), "cy.ipynb": classroom.notebook(root="root = 1")}
    )
    assert "Students falling behind: 2" in capsys.readouterr().out
    assert [row for row in table() if "median" not in row[0]] == [
        ["<b>bob", "50%", "missing", "100%*"],
        ["cy", "70%", "40%*", "100%*"],
        ["ann", "90%", "100%*", "80%"],
    ]
