"""An instructor makes the course their own in course.toml, and headings follow from the cells."""

import re
import shutil
import zipfile

import pytest
from bs4 import BeautifulSoup
from helpers import (
    CHAPTERS,
    HOMEWORK,
    ROOT,
    TRUST,
    assert_refused,
    cell,
    copy_course,
    course,
    grades,
    save,
    write_course,
    write_files,
)
from nbformat.v4 import new_markdown_cell

from course_cli.chapter.course_file import read_course_file
from course_cli.chapter.headings import headed_exercises
from course_cli.chapter.layout import find_sources
from course_cli.chapter.model import load_chapter
from course_cli.chapter.released import prints_of
from course_cli.errors import UserError
from course_cli.files import parse_notebook, read_notebook
from course_cli.student.originals import Original

NAME = "04-intervals"
OWN = """\
title = "ML <b>2</b> & *you*: $5 or $6"
instructor = "Dr. Tëst `Person`"

[chapters.04]
leave_out = ["simulated-coverage", "zero-errors-report"]
points.wald-interval = 5
points.interval-meaning = 0
points.release-gate = 1
"""


def headings(notebook):
    return [
        line for c in notebook.cells for line in re.findall(r"(?m)^### (Exercise .*)", c.source)
    ]


@pytest.fixture
def folder(tmp_path):
    copy_course(tmp_path, NAME)
    for part in ("released", "why"):
        shutil.copytree(ROOT / "solutions" / part, tmp_path / "solutions" / part)
    return write_files(tmp_path, {"course.toml": OWN})


def test_students_get_the_chapter_as_the_file_says_and_the_source_stays(folder):
    assert course("build", cwd=folder).returncode == 0
    source = f"solutions/{NAME}.ipynb"
    assert (folder / source).read_bytes() == (ROOT / source).read_bytes()
    assert course("release", "own.zip", "--with-solutions", cwd=folder).returncode == 0
    with zipfile.ZipFile(folder / "own.zip") as archive:
        files = {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}
    given = parse_notebook(files[f"course_cli/notebooks/{NAME}.ipynb"], NAME)
    assert headings(given) == [
        "Exercise 4.1: the Wald interval (5 points)",
        "Exercise 4.2: what an interval says (0 points)",
        "Exercise 4.3: the Wilson interval (3 points)",
        "Exercise 4.4: choose the interval (3 points)",
        "Exercise 4.5: repair the release gate (1 point)",
        "Exercise 4.6: order the labels (3 points)",
    ]
    assert "later=3.33" in cell(given, "wald-interval-check").source
    assert any("## Wald on trial" in each.source for each in given.cells)
    assert [name for name, content in files.items() if b"def simulated_cov" in content] == []
    assert b"## simulated-coverage" not in files[f"solutions/why/{NAME}.md"]
    assert files["README.md"].decode().startswith("# ML <b>2</b> & *you*: $5 or $6\n\nTaught by Dr")


def test_own_editions_are_remembered_beside_what_a_pull_changes(folder):
    history = folder / f"solutions/released/{NAME}.txt"
    upstream, given = history.read_text(), load_chapter(folder, NAME).release
    assert course("release", "own.zip", cwd=folder).returncode == 0
    assert history.read_text() == upstream

    history.write_text(f"{upstream}pulled edition-pulled\n")
    (folder / "course.toml").unlink()
    (source,) = find_sources(folder).values()
    today = Original(source.path, source)
    assert not today.does_not_know(given)
    assert today.new_since(given) >= {"pulled"}
    assert not today.new_since(given) & prints_of(given)


def test_a_chapter_with_every_exercise_left_out_is_only_read(folder):
    ids = [exercise.id for exercise in load_chapter(ROOT, NAME).exercises]
    write_files(folder, {"course.toml": f"chapters.04.leave_out = {ids}"})
    path = folder / "in/ann" / f"{NAME}.ipynb"
    save(load_chapter(folder, NAME).release, path)
    checked = course("check", path, "--all", cwd=folder)
    assert checked.returncode == 0 and "has no exercises" in checked.stdout
    assert_refused(course("grade", "04", "in", *TRUST, cwd=folder), "course.toml", "every exercise")


def test_work_is_graded_by_the_file_whichever_edition_it_began_as(folder):
    before, after = load_chapter(ROOT, NAME), load_chapter(folder, NAME)
    answers = {
        name: re.sub(r"(?m)^ *### .* SOLUTION\n?", "", text)
        for name, text in before.model_answers.items()
    }
    answers["zero-errors-report"] = "No errors in so few rows still allows a high rate."
    save(before.with_answers(answers), folder / "in/early" / f"{NAME}.ipynb")
    save(after.with_answers(answers), folder / "in/late" / f"{NAME}.ipynb")
    wald = {"wald-interval": answers["wald-interval"]}
    save(after.with_answers(wald), folder / "in/one" / f"{NAME}.ipynb")

    def totals(*download):
        result = course("grade", "04", *download, *TRUST, cwd=folder)
        assert result.returncode == 0, result.stderr
        rows = grades(folder / "grading", NAME)
        return {name: (row["score"], row["max_score"], row["status"]) for name, row in rows.items()}

    full = ("15", "15", "graded")
    assert totals("in") == {"early": full, "late": full, "one": ("5", "15", "graded")}
    # Neither a new title nor points that were so already call for a regrade.
    write_files(folder, {"course.toml": OWN.replace("ML", "AI") + "points.wilson-interval = 3"})
    assert course("export", cwd=folder).returncode == 0
    (folder / "grading/totals.csv").unlink()
    write_files(folder, {"course.toml": OWN.replace("gate = 1", "gate = 2")})
    assert_refused(course("export", cwd=folder), "points for release-gate than", "course grade")
    (folder / "course.toml").unlink()
    assert_refused(course("export", cwd=folder), "wald-interval", "course grade")
    assert not (folder / "grading/totals.csv").exists()
    assert [row[:2] for row in totals().values()] == [("21", "24"), ("18", "24"), ("3", "24")]
    assert course("export", cwd=folder).returncode == 0


def test_build_rewrites_a_heading_after_its_cells_change(tmp_path):
    path = copy_course(tmp_path, NAME) / "solutions" / f"{NAME}.ipynb"
    notebook = read_notebook(path)
    cell(notebook, "wald-interval-hidden").metadata.nbgrader.points = 4.5
    for each in notebook.cells:
        each.source = each.source.replace("4.2: what an interval says (3 points)", ": a new title")
        each.source = each.source.replace("Exercise :", "Exercise:")
    path.unlink()
    save(notebook, path.with_name("14-mine.ipynb"))
    assert course("build", cwd=tmp_path).returncode == 0
    for place in ("solutions", "notebooks"):
        found = headings(read_notebook(tmp_path / place / "14-mine.ipynb"))
        assert found[:2] + found[-1:] == [
            "Exercise 14.1: the Wald interval (5.5 points)",
            "Exercise 14.2: a new title (3 points)",
            "Exercise 14.8: answer the manager (3 points, marked by hand)",
        ]


def test_a_plain_nbgrader_notebook_keeps_its_headings(tmp_path):
    write_course(
        tmp_path, "02-hw", [new_markdown_cell("### Exercise 7: all (9 points)"), *HOMEWORK]
    )
    assert headings(load_chapter(tmp_path, "02").release) == ["Exercise 7: all (9 points)"]
    write_files(tmp_path, {"course.toml": "chapters.02.points.squares = 1"})
    assert_refused(course("build", cwd=tmp_path), "course.toml", "Change the notebook itself")


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_exercise_can_be_left_out_or_renumbered(name):
    chapter = load_chapter(ROOT, name)
    headed = headed_exercises(chapter.notebook.cells)
    assert [exercise.ids for exercise in headed] == [[e.id] for e in chapter.exercises]
    lines = (line for each in chapter.cells for line in each.given.splitlines())
    assert [line for line in lines if re.match(r"[^#].*Exercises? \d+\.\d", line)] == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('chapters.04.leave_out = ["4.3"]', r"simulated-coverage \(measure the coverage\)"),
        ("chapters.04.points.wald_interval = 1", "no exercise with the id 'wald_interval'"),
        ("chapters.04.points.4.1 = 1", "points.wald-interval = 4.5"),
        ('chapters.04.points.wald-interval = "5"', "must be a number"),
        ("chapters.04.points.wald-interval = -1", "must be a number"),
        ("chapters.04.points.wald-interval = nan", "must be a number"),
        ("chapters.04.points.wald-interval = true", "must be a number"),
        ('chapters.04.leave-out = ["wald-interval"]', "Did you mean leave_out"),
        ('chapters.04.leave_out = "wald-interval"', "list of names"),
        ('leave_out = ["wald-interval"]', r"under its chapter's heading"),
        ('[chapters.04]\ntitle = "Mine"', "Move it above"),
        ("[chapters.05]", "no one chapter '05'"),
        ("[chapters.4]\n[chapters.04-intervals]", "two headings name 04-intervals"),
        ("title = “Mine”", "plain"),
    ],
)
def test_a_mistake_is_named(folder, text, words):
    write_files(folder, {"course.toml": text})
    with pytest.raises(UserError, match=f"^course.toml: .*{words}"):
        load_chapter(folder, NAME)


@pytest.mark.parametrize("name", ["course.toml.txt", "Course.TOML.txt", "solutions/course.toml"])
def test_a_file_that_would_be_passed_over_is_named(tmp_path, name):
    write_files(tmp_path, {"course.toml.bak": OWN})
    assert not read_course_file(tmp_path).chapters
    write_files(tmp_path, {name: OWN})
    with pytest.raises(UserError, match=f"{name.rpartition('/')[2]} would not be read"):
        read_course_file(tmp_path)


def test_a_title_is_read_as_it_was_typed_or_not_at_all(tmp_path):
    def title(text, encoding):
        (tmp_path / "course.toml").write_bytes(f'title = "{text}"\r\n'.encode(encoding))
        return read_course_file(tmp_path).title

    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert title("Prüfung 模型", encoding) == "Prüfung 模型"
    assert title("מודלים (ML)!", "utf-8") == "\u2068מודלים (ML)!\u2069"
    for text, encoding in (("模型评估", "gbk"), ("Оценка", "cp1251")):
        with pytest.raises(UserError, match="not in UTF-8"):
            title(text, encoding)


@pytest.mark.slow
def test_the_site_has_the_title_as_text_and_its_links_follow_the_exercises(folder):
    shutil.copytree(ROOT / "docs", folder / "docs", ignore=shutil.ignore_patterns("*.md"))
    link = "[{}](../notebooks/04-intervals.ipynb#Exercise-{}-%283-points%29)".format
    links = [link("kept", "4.4:-the-Wilson-interval"), link("out", "4.3:-measure-the-coverage")]
    links += ["[whole](../notebooks/04-intervals.ipynb)", "[gone](../notebooks/07-leakage.ipynb)"]
    index = f"# Start\n\n{' '.join(links)}\n\n```{{toctree}}\n:glob:\nchapters/*\n```"
    write_files(folder, {"docs/index.md": index})
    result = course("site", "--pyodide", "none", cwd=folder)
    assert result.returncode == 0, result.stderr
    page = BeautifulSoup((folder / "site/index.html").read_text("utf-8"), "html.parser")
    title = "ML <b>2</b> & *you*: $5 or $6"
    assert page.h1.text.removesuffix("¶") == title == page.select_one(".sidebar-brand-text").text
    assert page.title.text == title
    assert "Taught by Dr. Tëst `Person`" in page.article.text
    assert [a["href"] for a in page.article.select("p a")] == [
        f"chapters/{NAME}.html#exercise-4-3-the-wilson-interval-3-points",
        f"chapters/{NAME}.html",
        f"chapters/{NAME}.html",
    ]
