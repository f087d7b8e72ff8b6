"""Small courses and notebooks for the tests of the command line."""

import copy
import csv
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from marking import Review
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_cli.chapter.model import load_chapter
from course_cli.files import notebook_text, write_atomically
from course_cli.grading.grade import grade
from course_cli.running.sandbox import why_unavailable

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted(path.stem for path in (ROOT / "solutions").glob("*.ipynb"))
UNCONFINED = bool(why_unavailable())
TRUST = ["--trust-submissions"] * UNCONFINED
KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}


def course(*arguments, cwd, **options):
    command = [sys.executable, "-m", "course_cli", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)


def assert_refused(result, *words):
    assert result.returncode == 2, result.stdout + result.stderr
    assert len(result.stderr.splitlines()) == 1
    for word in words:
        assert word in result.stderr, result.stderr


def graded_cell(kind, grade_id, source, **fields):
    nbgrader = {"grade": False, "solution": False, "locked": False, "task": False}
    nbgrader |= {"schema_version": 3, "grade_id": grade_id, **fields}
    return kind(source, id=grade_id, metadata={"nbgrader": nbgrader})


def answer_cell(grade_id, source):
    return graded_cell(new_code_cell, grade_id, source, solution=True)


def check_cell(grade_id, source, points):
    return graded_cell(new_code_cell, grade_id, source, grade=True, locked=True, points=points)


def written_cell(grade_id, source, points):
    return graded_cell(
        new_markdown_cell, grade_id, source, grade=True, solution=True, points=points
    )


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(notebook_text(notebook), encoding="utf-8")
    return path


def write_files(folder, files):
    for name, text in files.items():
        write_atomically(folder / name, text)
    return folder


def write_course(folder, name, cells):
    save(
        new_notebook(cells=copy.deepcopy(cells), metadata=KERNEL),
        folder / "solutions" / f"{name}.ipynb",
    )
    return folder


def copy_course(folder, *chapters):
    (folder / "solutions" / "audit").mkdir(parents=True)
    for name in chapters:
        for part in (f"{name}.ipynb", f"audit/{name}.py"):
            shutil.copy(ROOT / "solutions" / part, folder / "solutions" / part)
    return folder


def cell(notebook, cell_id):
    return next(found for found in notebook.cells if found.get("id") == cell_id)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def grades(into, chapter):
    return {row["student"]: row for row in read_csv(into / chapter / "grades.csv")}


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


# An instructor's own notebook, in nbgrader's usual style: plain asserts and shared variables.
HOMEWORK = [
    graded_cell(new_code_cell, "setup", "import math\ntolerance = 1e-6", locked=True),
    new_markdown_cell("### Squares\n\nReturn $1^2, \\ldots, n^2$."),
    answer_cell(
        "squares",
        "def squares(n):\n    ### BEGIN SOLUTION\n    return [i * i for i in range(1, n + 1)]\n    ### END SOLUTION",
    ),
    check_cell(
        "squares-test",
        "assert squares(2) == [1, 4], 'Start at 1.'\n### BEGIN HIDDEN TESTS\nassert sum(squares(731)) == 130473266\n### END HIDDEN TESTS",
        2,
    ),
    new_markdown_cell("### Root"),
    answer_cell("root", "### BEGIN SOLUTION\nroot = math.sqrt(2)\n### END SOLUTION"),
    new_code_cell("doubled = 2 * root"),
    check_cell("root-test", "assert abs(doubled - 2.8284271) < tolerance", 3),
    new_markdown_cell("### Why?\n\nGive numbers.", id="why-statement"),
    written_cell("why", "RUBRIC: mentions Pythagoras.", 5),
]
SQUARES = "def squares(n):\n    return [i**2 for i in range(1, n + 1)]"
RIGHT = {"squares": SQUARES, "root": "root = 2**0.5", "why": "Because $a^2$."}


RUBRIC = """MODEL: by Pythagoras.

**Rubric.**

- Names the theorem of Pythagoras as the reason why this holds.
  - If missing: You did not name the theorem.
- Draws the square. (3 points)
  - If missing: You gave no picture.
- Concludes.
"""


def changed(cells, cell_id, source=None, points=None):
    cells = copy.deepcopy(cells)
    (found,) = (each for each in cells if each.id == cell_id)
    found.source = source or found.source
    if points:
        found.metadata.nbgrader.points = points
    return cells


WITH_RUBRIC = changed(HOMEWORK, "why", RUBRIC)


class Classroom:
    """A course with HOMEWORK as its chapter "hw", a download and a grading folder."""

    def __init__(self, folder):
        self.folder, self.into = folder, folder / "grading"
        self.chapter = self.write("hw", HOMEWORK)

    def write(self, name, cells):
        return load_chapter(write_course(self.folder, name, cells), name)

    def notebook(self, **answers):
        return notebook_text(self.chapter.with_answers(RIGHT | answers))

    def grade(self, files, **options):
        download = write_zip(self.folder / "download.zip", files)
        grade(self.chapter, download, self.into, **{"trusted": UNCONFINED} | options)
        return grades(self.into, self.chapter.name)

    def regrade(self, cells):
        self.chapter = self.write(self.chapter.name, cells)
        grade(self.chapter, None, self.into, trusted=UNCONFINED)
        return self.grades()

    def grades(self):
        return grades(self.into, self.chapter.name)

    def command(self, *arguments):
        return course(*arguments, *TRUST * (arguments[0] == "grade"), cwd=self.folder)

    def review(self, browser=None):
        return Review(self.folder, self.chapter.name, browser)

    def feedback(self, student):
        return (self.into / self.chapter.name / "feedback" / f"{student}.html").read_text("utf-8")


def leaks(text):
    """Return the long lines of answers, rubrics and hidden checks that a text gives away."""

    def letters(line):
        return re.sub(r"[\W_]", "", line.replace("\\n", ""))

    chapters = [load_chapter(ROOT, name) for name in CHAPTERS]
    library = [path.read_text("utf-8") for path in (ROOT / "course_utils").rglob("*.py")]
    public = letters("".join(library + [cell.given for c in chapters for cell in c.cells]))
    lines = {line for c in chapters for cell in c.cells for line in cell.source.splitlines()}
    secrets = [line for line in lines if len(letters(line)) > 25 and letters(line) not in public]
    assert len(secrets) > 50
    found = letters(text)
    return [line for line in secrets if letters(line) in found]
