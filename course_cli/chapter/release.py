"""`course release`: one zip with everything that a student needs, and answers only if asked."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from course_cli.chapter.build import handouts
from course_cli.chapter.carried import carried_files
from course_cli.chapter.course_file import read_course_file
from course_cli.chapter.handout import Handout
from course_cli.chapter.layout import pick_chapter
from course_cli.chapter.student_project import PROJECT, project_files
from course_cli.chapter.wheel import library_wheel
from course_cli.chapter.worked import self_study_files
from course_cli.errors import UserError
from course_cli.files import write_atomically, zipped

_README = """\
## Start here

You need Python 3.11 or newer. Open a terminal in this folder, and run:

    pip install uv
    uv run course start

That copies the notebooks to `my-course/` and opens them in JupyterLab. Run the second line again
whenever you come back: it never overwrites your work. `uv run course check` shows which exercises
pass. Hand in the chapter's `.ipynb` file from `my-course/`.

With a later zip, unpack it over this folder or beside it, and run `uv run course update` in it.

- If something goes wrong, see [docs/students.md](docs/students.md).
- To work in Colab, with nothing to install, or in VS Code or on a JupyterHub, see
  [docs/anywhere.md](docs/anywhere.md).
- To compare models of your own, see [docs/compare.md](docs/compare.md).
"""
_ON_YOUR_OWN = """
This copy is for studying on your own. `uv run course solution 4.1` shows a worked answer, and
`uv run course check --all` runs the checks that a class meets only at grading.
"""


def _contents(chapters: Sequence[Handout]) -> Iterator[tuple[str, bytes]]:
    own = read_course_file(chapters[0].chapter.source.course)
    teacher = f"Taught by {own.instructor}\n\n" * bool(own.instructor)
    yield "README.md", f"# {own.title}\n\n{teacher}{_README}".encode()
    yield from project_files()
    yield library_wheel(chapters)
    yield from carried_files(chapters).items()


def release_zip(chapters: Sequence[Handout], with_solutions: bool = False) -> bytes:
    answers = self_study_files(chapters) if with_solutions else {}
    files = dict(_contents(chapters)) | answers
    if with_solutions:
        files["README.md"] += _ON_YOUR_OWN.encode()
    return zipped({f"{PROJECT}/{name}": content for name, content in files.items()})


def release(
    course: Path, out: Path, through: str | None = None, with_solutions: bool = False
) -> None:
    if out.suffix.lower() != ".zip":
        raise UserError(f"{out} does not end in .zip. Name the zip to write, such as course.zip.")
    if out.exists() and not _is_a_release(out):
        raise UserError(f"{out} exists and is not an earlier release. Choose another name.")
    chapters = handouts(course)
    if through is not None:
        names = [handout.chapter.name for handout in chapters]
        chapters = chapters[: names.index(pick_chapter(names, through)) + 1]
    write_atomically(out, release_zip(chapters, with_solutions))


def _is_a_release(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, f"{PROJECT}/README.md").exists()
