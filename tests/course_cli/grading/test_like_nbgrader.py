"""One simulated course, released and graded by unmodified nbgrader, and graded by us."""

import subprocess
import sys

import pytest
from corpus import ASSIGNMENTS, AUTOTESTS, BESIDE, CONFIG, FOOTER, HANDED_IN, HEADER
from helpers import KERNEL, TRUST, course, grades, save, write_files
from nbformat.v4 import new_notebook

from course_cli.chapter.model import load_chapter
from course_cli.files import read_notebook

pytestmark = pytest.mark.slow

# Where the manual promises better: by exercise and student, nbgrader's points and ours.
BETTER = {
    # A warning from the student's code costs nothing.
    ("stderr-call", "right"): (0, 2),
    # Nor does what a check writes to stderr, if it does so for the model answer too.
    ("stderr-always", "right"): (0, 2),
    # An error in one statement does not stop the next.
    ("error-midway", "right"): (0, 2),
    # The model's copy of a file that the answer writes is given to no student.
    ("writefile", "blank"): (2, 0),
    ("writes-data", "blank"): (2, 0),
}


def nbgrader(*arguments, cwd):
    command = [sys.executable, "-m", "nbgrader", *arguments, "--log-level=ERROR"]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def write_sources(folder):
    write_files(folder, {"nbgrader_config.py": CONFIG, "autotests.yml": AUTOTESTS})
    notebooks = {"top": HEADER, "bottom": FOOTER}
    for name, cases in ASSIGNMENTS.items():
        cells = [cell for key, case in cases.items() for cell in case.cells(key)]
        notebooks[f"{name}/work"] = cells
    for name, cells in notebooks.items():
        save(new_notebook(cells=cells, metadata=KERNEL), folder / f"masters/{name}.ipynb")
    write_files(folder / "masters/files", BESIDE)


def hand_in(folder, assignment, student):
    notebook, typed = read_notebook(folder / f"release/{assignment}/work.ipynb"), {}
    for name, case in ASSIGNMENTS[assignment].items() if student != "blank" else []:
        typed |= case.typed(name, student)
    for cell in notebook.cells:
        cell.source = typed.get(cell.id, cell.source)
    path = save(notebook, folder / f"submitted/{student}/{assignment}/work.ipynb")
    write_files(path.parent, HANDED_IN[student] if assignment == "files" else {})


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term")
    write_sources(folder)
    nbgrader("generate_assignment", "*", cwd=folder)
    for assignment in ASSIGNMENTS:
        for student in HANDED_IN:
            hand_in(folder, assignment, student)
    nbgrader("autograde", "*", cwd=folder)
    for assignment in ASSIGNMENTS:
        result = course("grade", assignment, "submitted", *TRUST, cwd=folder)
        assert result.returncode == 0, result.stderr
    return folder


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_exercise_scores_as_in_nbgrader(term, assignment):
    from nbgrader.api import Gradebook

    rows, cases = grades(term / "grading", assignment), ASSIGNMENTS[assignment]
    with Gradebook(f"sqlite:///{term}/gradebook.db", "simulated") as book:
        points = {
            (name, student): (
                book.find_grade(f"{name}-check", "work", assignment, student).score,
                float(rows[student][name]),
            )
            for name in cases
            for student in HANDED_IN
        }
    differing = {key: pair for key, pair in points.items() if pair[0] != pair[1]}
    assert differing == {key: pair for key, pair in BETTER.items() if key[0] in cases}
    assert all(points[name, "wrong"][1] < points[name, "right"][1] == 2 for name in cases)
    assert {row["status"] for row in rows.values()} == {"graded"}, rows


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_students_copy_is_nbgraders(term, assignment):
    ours = load_chapter(term, assignment).release
    theirs = read_notebook(term / f"release/{assignment}/work.ipynb")
    assert [(cell.source, cell.metadata.get("editable")) for cell in ours.cells] == [
        (cell.source, cell.metadata.get("editable")) for cell in theirs.cells
    ]


def test_a_test_between_the_courses_own_markers_stays_hidden(term):
    page = (term / "grading/files/feedback/wrong.html").read_text("utf-8")
    assert "checked at grading" in page and "7351" not in page
