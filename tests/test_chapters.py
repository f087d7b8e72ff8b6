"""What every chapter promises."""

import ast
import functools
import re
import subprocess
import sys
import zipfile

import pytest
from helpers import CHAPTERS, ROOT, UNCONFINED, save
from markdown_it import MarkdownIt
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from course_cli.chapter.code import parse
from course_cli.chapter.model import Role, load_chapter
from course_cli.files import parse_notebook, read_notebook
from course_cli.grading.grade import grade

load = functools.cache(functools.partial(load_chapter, ROOT))


def tags(chapter, cell):
    return chapter.notebook.cells[cell.slot].metadata.get("tags", [])


@pytest.mark.parametrize("name", CHAPTERS[1:])
def test_the_shape_of_a_chapter(name):
    chapter = load(name)
    text = "\n".join(cell.source for cell in chapter.cells)
    assert 5 <= sum(not exercise.by_hand for exercise in chapter.exercises) <= 8
    rubrics = [exercise.rubric for exercise in chapter.exercises if exercise.by_hand]
    assert len(rubrics) == (2 if name == "13-your-own-data" else 1)  # It has a figure to mark too.
    for rubric in rubrics:
        assert len(rubric.lines) >= 2 and all(line.advice for line in rubric.lines)
    assert text.count("plots.show(") + text.count("plots.explore(") >= 4
    assert "plots.explore(" in text and text.count("**Guess first.**") >= 2
    judgement = sum(e.points for e in chapter.exercises if "judgement" in tags(chapter, e.cell))
    assert judgement / sum(e.points for e in chapter.exercises) >= 0.44


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_shape_of_its_exercises(name):
    chapter = load(name)
    assert chapter.stands_alone
    for exercise in chapter.exercises:
        statement = chapter.cells[exercise.cell.slot - 1].source
        assert f"({exercise.points:g} points" in statement
        if not exercise.by_hand:
            assert "<details>" in statement and len(exercise.targets) == 1
            assert {bool(parse(check.given).statements) for check in exercise.checks} == {
                True,
                False,
            }


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_text_in_a_check_has_an_unfilled_placeholder(name):
    for check in load(name).with_role(Role.CHECK):
        for node in ast.walk(ast.parse(check.source)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert not re.search(r"\{[A-Za-z_][^{}]*\}", node.value)


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_students_copy_holds_no_answer(name):
    chapter, released = load(name), read_notebook(ROOT / "notebooks" / f"{name}.ipynb")
    text = "\n".join(cell.source for cell in released.cells)
    assert not re.search(r"BEGIN |Rubric|Model answer|\bkey = \{", text)
    assert not any(cell.get("outputs") for cell in released.cells)
    for cell in chapter.with_role(Role.ANSWER):
        assert parse(released.cells[cell.slot].source).statements[-1].is_stub


@pytest.mark.slow
@pytest.mark.parametrize("name", CHAPTERS)
def test_unmodified_nbgrader_gives_full_marks_and_zero(name, tmp_path):
    def nbgrader(command):
        subprocess.run([sys.executable, "-m", "nbgrader", command, name], cwd=tmp_path, check=True)

    chapter, file = load(name), f"{name}/{name}.ipynb"
    save(read_notebook(chapter.path), tmp_path / "source" / file)
    nbgrader("generate_assignment")
    release = read_notebook(tmp_path / "release" / file)
    # The model's notebook runs the lesson, which no check depends on.
    release.cells = [cell for cell in release.cells if "nbgrader" in cell.metadata]
    save(release, tmp_path / "submitted/untouched" / file)
    save(chapter.with_answers(chapter.model_answers), tmp_path / "submitted/model" / file)
    nbgrader("autograde")
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as gradebook:
        model, untouched = (gradebook.find_submission(name, who) for who in ("model", "untouched"))
        assert model.code_score == sum(check.points for check in chapter.with_role(Role.CHECK))
        assert untouched.score == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", CHAPTERS)
def test_course_grade_gives_full_marks_and_zero(name, tmp_path):
    chapter = load(name)
    save(chapter.release, tmp_path / "class/untouched.ipynb")
    for student, extra in [("model", ""), ("with the lesson", "print(rng)")]:
        notebook = chapter.with_answers(chapter.model_answers)
        notebook.cells.append(new_code_cell(extra))
        save(notebook, tmp_path / f"class/{student}.ipynb")
    with zipfile.ZipFile(ROOT / "tests/stored/notebooks-1.zip") as released:
        stored = f"{name}.ipynb" in released.namelist()
        old = (
            parse_notebook(released.read(f"{name}.ipynb"), name)
            if stored
            else chapter.with_answers({})
        )
    old.metadata = {}
    for cell in old.cells:
        if cell.cell_type == "code" and cell.id in chapter.model_answers:
            cell.source = chapter.model_answers[cell.id]
    save(old, tmp_path / "class/released.ipynb")
    rows = grade(chapter, tmp_path / "class", tmp_path / "grading", trusted=UNCONFINED)
    full = sum(check.points for check in chapter.with_role(Role.CHECK))
    assert [(row.status, row.score) for row in rows] == [
        ("graded", score) for score in (full, full, 0, full)
    ]
    drawn = sum(exercise.by_hand and exercise.cell.is_code for exercise in chapter.exercises)
    assert (rows[1].to_mark, rows[2].to_mark) == (drawn, 0)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_checks_objects_keep_nothing_where_an_answer_can_read_it(name):
    for check in load(name).with_role(Role.CHECK):
        assert not re.findall(r"\bself\.[a-z]\w* *(?:,|=)", check.source), check.id


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_sentence_is_taken_for_a_numbered_list(name):
    for cell in load(name).notebook.cells:
        if cell.cell_type == "markdown":
            assert "<ol start" not in MarkdownIt().render(cell.source), cell.id
