"""What users stored with a release must open in every later one. Only ever add to stored/."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers import CHAPTERS, HOMEWORK, ROOT, check_cell, grades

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

    (classroom.into / "course-format").write_text("2")
    with pytest.raises(UserError, match="newer version"):
        export(classroom.into, None, [], None, None, False)
