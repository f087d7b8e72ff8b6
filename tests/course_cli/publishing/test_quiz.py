"""`course quiz`, as an instructor runs it."""

import shlex
from collections import Counter

import pytest
from bs4 import BeautifulSoup
from helpers import ROOT, assert_refused, course, write_files
from quizzes import solve, write_quiz_course

from course_cli.publishing.formulas import maths_font


@pytest.fixture
def quiz(tmp_path):
    write_quiz_course(tmp_path)
    write_files(tmp_path, {".site-cache/maths.woff": maths_font(ROOT / ".site-cache")})
    return lambda *arguments: course("quiz", *arguments, cwd=tmp_path)


def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def texts(node, selector):
    return [found.get_text().strip() for found in node.select(selector)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_papers_solved_from_their_text_match_the_key(quiz, tmp_path):
    write_files(tmp_path, {"course.toml": 'title = "A <b>course"\ninstructor = "Dr Test"'})
    result = quiz("01", "02", "--versions=9", "--questions=16", "--points=2", "--title=<i>Final")
    assert result.returncode == 0, result.stderr
    key = read(tmp_path / "exams/1/key.html")
    seed, cases, kinds = key.pre.text.rpartition("--seed=")[2], [], []
    for version in range(1, 10):
        paper = read(tmp_path / f"exams/1/version-{version}.html")
        questions = paper.select("section")
        letters = ["ABCD"[texts(q, "li").index(solve(q.text))] for q in questions]
        assert letters == texts(key, f".grid > tr:nth-of-type({version}) td")
        assert texts(paper, "header > *") == [
            "A <b>course · Dr Test",
            f"<i>Final Version {version}",
        ]
        assert "16 questions, for 32 points" in paper.text
        for secret in (seed, "Compare", "It is not", " off.", "01-side"):
            assert secret in str(key) and secret not in str(paper)
        cases += [str(texts(q, "p")) for q in questions]
        kinds.append(Counter(solve(q.text) for q in questions if "limit" in q.text))
    assert len(set(cases)) == 9 * 16
    assert len(kinds[0]) == 3 and kinds == kinds[:1] * 9
    assert len(seed) == 16 and seed not in result.stdout


def test_only_the_keys_command_gives_the_same_exam_and_none_is_overwritten(quiz, tmp_path):
    quiz("01", "--title=Week 5's quiz")
    first = contents(tmp_path / "exams/1")
    again = shlex.split(read(tmp_path / "exams/1/key.html").pre.text)[2:]
    quiz("01", "--title=Week 5's quiz")
    assert contents(tmp_path / "exams/2")["version-1.html"] != first["version-1.html"]
    assert_refused(quiz("01", "--out=exams/1"), "another exam")
    assert quiz(*again, "--out=exams/1").returncode == 0
    assert contents(tmp_path / "exams/1") == first
    quiz(*again, "--versions=5")
    assert contents(tmp_path / "exams/3")["version-4.html"] == first["version-4.html"]


def test_a_named_maker_is_always_in_and_chapters_share_the_rest(quiz, tmp_path):
    assert "02-total (calculation)" in quiz("--list").stdout
    result = quiz("02-total", "01", "02", "--questions=3", "--versions=1", "--seed=1")
    makers = texts(read(tmp_path / "exams/1/key.html"), "h3 span")
    assert sorted(makers) == ["01-side", "02-side", "02-total"]
    assert "could guess" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("", "Name the chapters"),
        ("07", "no one chapter '07'"),
        ("01-totl", "Did you mean 01-total?"),
        ("00", "00-none has no question makers"),
        ("01-side 01-total --questions=1", "too few"),
        ("01 --seed=", "--seed is empty"),
        ("01-side --versions=100", "too few cases"),
        ("01 --out=docs/_extra/exam", "a key must not lie there"),
        ("01 --out=www/exam", "a key must not lie there"),
        ("01 --out=.", "already holds other files"),
    ],
)
def test_a_bad_request_writes_nothing(quiz, tmp_path, arguments, told):
    write_files(tmp_path, {"www/.course-site": ""})
    assert_refused(quiz(*arguments.split()), told)
    assert not list(tmp_path.rglob("*.html"))
