"""Stage the manual and the executed chapters in a cache, and let Sphinx build from there."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from course_cli.chapter.build import handouts
from course_cli.chapter.course_file import read_course_file
from course_cli.chapter.handout import Handout, record_release
from course_cli.chapter.release import release_zip
from course_cli.console import say
from course_cli.errors import UserError
from course_cli.files import files_under, notebook_text, write_atomically
from course_cli.publishing.formulas import maths_font
from course_cli.publishing.lessons import CACHE, run_lessons
from course_cli.publishing.quiz.practice import held_back, practice_quiz
from course_cli.publishing.site.assets import SETTINGS, answering_files
from course_cli.publishing.site.pages import (
    RELEASE,
    as_their_own,
    front_figure,
    map_entry,
    page,
    with_the_release,
)
from course_cli.publishing.site.pyodide import Pyodide, Unavailable, get_pyodide

MARKER = ".course-site"


def _python(where: str | None, cache: Path) -> tuple[Pyodide | None, list[str]]:
    """Return the Python for the pages, and what the instructor should know of it."""
    without = "The site has no Python, so it sends readers to the notebook to check their code."
    if where is None:
        return None, [without]
    say("Getting Python for the browser...")
    try:
        pyodide = get_pyodide(where, cache)
    except Unavailable as why:
        return None, [f"{without} {why}. Build again, or name a copy of Pyodide with --pyodide."]
    notes = [
        f"{name} is not the pinned release. It is served as it is." for name in pyodide.unpinned
    ]
    if lacking := pyodide.lacking:
        notes.append(
            f"The site's Python lacks {', '.join(lacking)}, so code that needs one of them is "
            f"sent to the notebook. {next(iter(lacking.values()))}."
        )
    return pyodide, notes


def _sources(
    course: Path, published: list[Handout], cache: Path, with_solutions: bool
) -> dict[str, bytes]:
    """Return the pages and the downloads, by their path in Sphinx's source folder."""
    chapters = [handout.chapter for handout in published]
    left_out = held_back(course)
    outputs = run_lessons(chapters, course)
    texts = {
        "_chapters.md": "\n".join(map(map_entry, chapters)),
        "_figure.html": "".join(map(front_figure, chapters, outputs)),
    }
    for chapter, found in zip(chapters, outputs, strict=True):
        name = f"{chapter.name}.ipynb"
        quiz = practice_quiz(course, chapter.name, left_out)
        texts[f"chapters/{name}"] = notebook_text(page(chapter, found, with_solutions, quiz))
    files = {name: text.encode() for name, text in texts.items()}
    files |= {f"_extra/notebooks/{name}": data for name, data in record_release(published).items()}
    files[f"_extra/{RELEASE}"] = release_zip(published, with_solutions)
    files["_static/maths.woff"] = maths_font(cache)
    for path in files_under(course / "docs"):
        content = path.read_bytes()
        if path.suffix == ".md":  # In a checkout, these links lead to the notebooks.
            content = content.replace(b"](../notebooks/", b"](chapters/")
        files[path.relative_to(course / "docs").as_posix()] = content
    files["conf.py"] += SETTINGS
    files |= as_their_own(files, read_course_file(course))
    if guide := files.get("students.md"):
        files["students.md"] = with_the_release(guide.decode()).encode()
    return files


def _stage(files: dict[str, bytes], folder: Path) -> None:
    """Touch only what changed, since Sphinx goes by modification times."""
    for path in files_under(folder):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()
    for name, content in files.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != content:
            write_atomically(folder / name, content)


def _run_sphinx(work: Path) -> None:
    shutil.rmtree(work / "html", ignore_errors=True)
    # Sphinx warns about a page only when it reads it, so trust its cache only after a success.
    clean = work / "clean"
    options = ["--quiet", "--fail-on-warning", "--no-color", "--jobs=auto"]
    options += [] if clean.exists() else ["--fresh-env"]
    clean.unlink(missing_ok=True)
    command = [sys.executable, "-m", "sphinx", *options, "-d", "doctrees", "source", "html"]
    result = subprocess.run(command, cwd=work, capture_output=True, text=True, errors="replace")
    if result.returncode:
        complaint = re.sub(
            r"\s+", " ", result.stderr.replace(f"{work.resolve()}{os.sep}source{os.sep}", "")
        )
        raise UserError(f"The site was not written, because Sphinx found: {complaint[:1500]}")
    clean.touch()


def build_site(course: Path, out: Path, with_solutions: bool, pyodide: str | None = None) -> None:
    """``pyodide`` is a folder or an address. Without one, the site has no Python."""
    if not (course / "docs" / "conf.py").exists():
        raise UserError(f"There is no {course / 'docs' / 'conf.py'}. Run this in a full checkout.")
    if out.is_file() or (any(out.glob("[!.]*")) and not (out / MARKER).exists()):
        raise UserError(f"{out} already holds other files. Name a new folder with --out.")
    cache = course / CACHE
    # Nothing that has seen an answer is shared with the public build.
    work = cache / ("with-solutions" if with_solutions else "public")
    published = handouts(course)
    python, notes = _python(pyodide, cache)
    say("Running the lessons that changed...")
    files = _sources(course, published, cache, with_solutions)
    _stage(files | answering_files(published, python), work / "source")
    say("Writing the pages...")
    _run_sphinx(work)

    # The marker lists what we wrote, so that a host's own files, such as CNAME, are left alone.
    if (out / MARKER).exists():
        written = set((out / MARKER).read_text(encoding="utf-8").splitlines())
        for path in files_under(out):
            if path.relative_to(out).as_posix() in written:
                path.unlink()
    names = [path.relative_to(work / "html").as_posix() for path in files_under(work / "html")]
    write_atomically(out / MARKER, "\n".join(names))
    shutil.copytree(work / "html", out, dirs_exist_ok=True)
    for note in notes:
        say(note, "yellow")
