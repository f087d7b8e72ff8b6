"""`course compare`, as a notebook runs it."""

import pytest

from course_utils import course_compare


@pytest.fixture(autouse=True)
def predictions(tmp_path, monkeypatch):
    rows = [f"{row % 2},{row % 2},{row % 3 % 2}" for row in range(60)]
    (tmp_path / "my file.csv").write_text("\n".join(["right answer,café,b", *rows]), "utf-8")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("keep_page", [True, False])
def test_it_prints_the_answer_and_keeps_the_page_if_asked(tmp_path, capsys, keep_page):
    course_compare("my file.csv", "--truth 'right answer'", keep_page=keep_page)
    said = capsys.readouterr().out
    assert said.startswith("café is shown to be") and (".html" in said) == keep_page
    assert len(list(tmp_path.glob("*.html"))) == keep_page


def test_it_prints_why_it_stopped(capsys):
    course_compare("absent.csv", "--truth gold")
    said = capsys.readouterr().out
    assert "absent.csv" in said and "Traceback" not in said


def test_it_starts_no_program_at_grading(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    course_compare("my file.csv", "--truth 'right answer'")
    assert "not run at grading" in capsys.readouterr().out and not list(tmp_path.glob("*.html"))
