"""What users stored with a release must open in every later one. Only ever add to stored/."""

import os
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from helpers import CHAPTERS, HOMEWORK, ROOT, assert_refused, check_cell, grades
from lms import fill, worksheet

from course_cli.chapter.model import load_chapter
from course_cli.errors import UserError
from course_cli.grading.lms.export import export

STORED = ROOT / "tests" / "stored"


def test_released_exercises_keep_their_ids_and_function_names():
    current = {
        " ".join([name, exercise.id, *exercise.targets])
        for name in CHAPTERS
        for exercise in load_chapter(ROOT, name).exercises
    }
    assert set((STORED / "exercise-ids.txt").read_text().splitlines()) <= current


def test_a_grading_folder_of_format_1(classroom):
    shutil.copytree(STORED / "format-1", classroom.into)
    with closing(sqlite3.connect(classroom.into / "gradebook.db")) as database:
        database.executescript((classroom.into / "gradebook.sql").read_text("utf-8"))
    export(classroom.into, None, [], None, None, False)
    rows = grades(classroom.into, "hw")
    assert (rows["test_1"]["score"], rows["other_2"]["status"]) == ("6", "unreadable")

    classroom.chapter = classroom.write("hw", [*HOMEWORK, check_cell("added", "assert root", 1)])
    assert classroom.grade({"new.ipynb": classroom.notebook()})["test_1"]["score"] == "7"
    assert "Nicely put." in classroom.feedback("test_1")

    (classroom.into / "course-format").write_text("3")
    with pytest.raises(UserError, match="newer version"):
        export(classroom.into, None, [], None, None, False)


@pytest.fixture
def term(classroom):
    """Two chapters, graded and marked in every way that format 1 allowed, with its own reports."""
    with zipfile.ZipFile(STORED / "format-1-term.zip") as archive:
        archive.extractall(classroom.folder)
    classroom.chapter = load_chapter(classroom.folder, "hw")
    return classroom


def scores(into):
    tables = (grades(into, chapter) for chapter in ("hw", "hw2"))
    return {student: row | {"notes": ""} for table in tables for student, row in table.items()}


def test_a_term_of_format_1_opens_whole(term):
    before, database = scores(term.into), (term.into / "gradebook.db").read_bytes()
    pages = sorted(term.into.glob("*/feedback/*"))
    for page in pages:
        page.unlink()
    assert "gradebook.db, stays as a backup" in term.command("export").stdout
    assert scores(term.into) == before and sorted(term.into.glob("*/feedback/*")) == pages
    assert (term.into / "gradebook.db").read_bytes() == database
    comments = {
        "plain_1": "Nicely put.",
        "override_2": "Too rough.",
        "penalty_4": "Two days late.",
        "plot_9": "Clear.",
        "module_13": "To discuss.",
    }
    assert all(comment in term.feedback(student) for student, comment in comments.items())
    with term.review() as review:
        assert "data:image/png" in review.answer("plot_9", "plot")["html"]

    assert "wiped_8: from no score to 8\n" in term.command("grade", "hw").stdout
    assert (
        term.command("grade", "hw", "first.zip").returncode
        == term.command("grade", "hw2").returncode
        == 0
    )
    assert scores(term.into) | {"wiped_8": before["wiped_8"]} == before
    assert "Kept." in term.feedback("wiped_8") and "Late." in term.feedback("wiped_8")

    back = term.notebook(why="My first answer.", root="root = 1.4")
    row = term.grade({"changed_7_30_hw.ipynb": back})["changed_7"]
    assert (row["why"], row["root"]) == ("1", "2") and "Thin." in term.feedback("changed_7")


def test_an_upgrade_that_was_cut_short_starts_again(term):
    before, kept = scores(term.into), term.into / "submitted/slip_11/hw/hw.ipynb"
    kept.rename(term.folder / "aside")
    assert_refused(term.command("export"), "slip_11", "is missing")
    (term.folder / "aside").rename(kept)
    assert term.command("export").returncode == 0 and scores(term.into) == before


def test_a_truncated_database_of_format_1(term):
    os.truncate(term.into / "gradebook.db", 9000)
    assert_refused(term.command("export"), "gradebook.db is damaged", "Restore")


def test_a_folder_of_format_2_from_before_names_were_joined(classroom):
    """It has one Canvas id under two names, and a Moodle group as if it were a student."""
    with zipfile.ZipFile(STORED / "format-2.zip") as archive:
        archive.extractall(classroom.folder)
    people = [{"id": id, "name": f"N{id} Test", "group": "Team A"} for id in (1, 2)]
    assert [row["Grade"] for row in fill(classroom, worksheet(people))] == ["7", "7"]
    assert {label: row["score"] for label, row in classroom.grades().items()} == {
        "annmarried_1": "6",
        "bo_2": "5",
    }
    packed = zipfile.ZipFile(classroom.into / "hw/feedback.zip").namelist()
    assert packed == ["annmarried_1_21_hw.ipynb"]  # Which of Bo's uploads is which was not kept.
