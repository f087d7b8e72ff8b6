"""An instructor's course as nbgrader lays it out and configures it."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbgrader
import pytest
from helpers import (
    HOMEWORK,
    KERNEL,
    ROOT,
    TRUST,
    answer_cell,
    assert_refused,
    changed,
    check_cell,
    course,
    grades,
    save,
    write_course,
    write_files,
)
from nbformat.v4 import new_code_cell, new_notebook

from course_cli.chapter.build import build
from course_cli.chapter.model import load_chapter, source_paths
from course_cli.errors import UserError
from course_cli.files import read_notebook

EXAMPLES = Path(nbgrader.__file__).parent / "docs/source/user_guide"


def configured(folder, settings, cells=HOMEWORK):
    write_files(write_course(folder, "hw", cells), {"nbgrader_config.py": settings})
    return load_chapter(folder, "hw")


@pytest.mark.parametrize(
    "setting",
    [
        "LateSubmissionPlugin.penalty_method = 'zero'",
        "AssignLatePenalties.plugin_class = 'late.Hourly'",
        "GenerateAssignment.preprocessors = []",
        "Autograde.autograde_preprocessors = []",
        "BaseConverter.pre_convert_hook = print",
        "ClearHiddenTests.enabled = False",
        "NbGraderPreprocessor.enabled = False",
        "ExecutePreprocessor.kernel_name = 'ir'",
        "Execute.extra_arguments = ['--pylab']",
        "ClearHiddenTests.begin_test_delimiter = 'MISSPELT'",
        "GenerateAssignment.ClearSolutions.text_stub = 'Here'",
        "IncludeHeaderFooter.header = 'lost.ipynb'",
    ],
)
def test_a_setting_that_we_cannot_honour_is_refused_by_name(tmp_path, setting):
    with pytest.raises(UserError, match=setting.split()[0]):
        configured(tmp_path, f"c.{setting}")


def test_settings_without_effect_on_a_score_are_let_be(tmp_path):
    settings = """
c.Exchange.root = '/srv/exchange'
c.CourseDirectory.db_students = [dict(id='a')]
c.NbGrader.logfile = 'log.txt'
c.ClearSolutions.code_stub = '# As an older nbgrader took it'
c.ClearSolutions.enforce_metadata = False
c.ExecutePreprocessor.kernel_name = 'python3'
c.LateSubmissionPlugin.penalty_method = 'none'
c.CourseDirectory.ignore.append('*.bak')
"""
    assert "older nbgrader" in configured(tmp_path, settings).exercises[0].cell.given
    unmarked = [new_code_cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION")]
    with pytest.raises(UserError, match="ClearSolutions.enforce_metadata"):
        configured(tmp_path, settings, unmarked)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("import lost_plugin", "stops with ModuleNotFoundError"),
        ("c.Execute.timeout = 'long'", "bad value.*timeout"),
        ("c.ClearHiddenTests.begin_test_delimeter = 'HUSH'", "marker that nbgrader would miss"),
    ],
)
def test_a_faulty_configuration(tmp_path, settings, message):
    with pytest.raises(UserError, match=message):
        configured(tmp_path, settings)


def test_the_time_limit_is_the_courses(classroom):
    write_files(classroom.folder, {"class/a.ipynb": classroom.notebook(root="while True: pass")})
    configured(classroom.folder, "c.Execute.timeout = None")
    assert_refused(classroom.command("grade", "hw", "class"), "Execute.timeout", "--timeout")
    configured(classroom.folder, "c.ExecutePreprocessor.timeout = 1")
    classroom.command("grade", "hw", "class")
    assert "more than 1 s" in classroom.grades()["a"]["notes"]


def test_what_the_settings_keep_from_students(tmp_path):
    files = {"a.csv": "", "b.csv": "x" * 2000, "c.dat": "", "old.csv": ""}
    write_files(tmp_path / "solutions", files)
    settings = "c.CourseDirectory.update(ignore=['old*'], include=['*.csv'], max_file_size=1)"
    chapter = configured(tmp_path, settings, [new_code_cell(f"names = {list(files)}")])
    assert [path.name for path in chapter.data_files] == ["a.csv", "b.csv", "c.dat"]
    assert [p.name for p in build(tmp_path) if p.parent.name == "notebooks"] == [
        "hw.ipynb",
        "a.csv",
    ]


def test_what_only_nbgrader_can_run_is_refused(tmp_path):
    in_r = {"kernelspec": {"name": "ir", "language": "R", "display_name": "R"}}
    save(new_notebook(cells=HOMEWORK, metadata=in_r), tmp_path / "solutions/hw.ipynb")
    with pytest.raises(UserError, match="kernel 'ir', in R"):
        load_chapter(tmp_path, "hw")
    write_course(tmp_path, "hw", [answer_cell("a", "x = 1"), check_cell("t", "### AUTOTEST x", 1)])
    with pytest.raises(UserError, match="AUTOTEST lines, but there is no autotests.yml"):
        load_chapter(tmp_path, "hw")


def test_autotests_of_a_model_answer_that_fails(tmp_path):
    shutil.copy(EXAMPLES / "autotests.yml", tmp_path)
    write_course(
        tmp_path, "hw", [answer_cell("a", "x = 1 / 0"), check_cell("t", "# AUTOTEST x", 1)]
    )
    assert_refused(course("build", cwd=tmp_path), "AUTOTEST", "ZeroDivisionError")


def test_folders_that_the_settings_name(tmp_path, monkeypatch):
    settings = (
        "c.CourseDirectory.directory_structure = '{assignment_id}/{student_id}/{nbgrader_step}'"
    )
    write_files(tmp_path, {"home/nbgrader_config.py": settings})
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "home"))
    path = save(new_notebook(cells=HOMEWORK, metadata=KERNEL), tmp_path / "a[1]/ps1/source/w.ipynb")
    assert source_paths(tmp_path / "a[1]") == {"ps1": path}
    write_files(tmp_path, {"nbgrader_config.py": "c.CourseDirectory.root = 'a[1]'"})
    assert source_paths(tmp_path) == {"ps1": path}


def test_an_assignment_runs_with_its_folder_but_for_the_models_files(tmp_path):
    save(new_notebook(cells=HOMEWORK, metadata=KERNEL), tmp_path / "source/ps1/w.ipynb")
    files = {"unnamed.csv": "", "w.html": "", "answers.txt": "", "mine.py": "def squares(n): ..."}
    write_files(tmp_path / "source/ps1", files)
    assert [path.name for path in load_chapter(tmp_path, "ps1").data_files] == ["unnamed.csv"]


def test_nbgraders_own_example_course(tmp_path):
    for part in ("source/ps1", "submitted"):
        shutil.copytree(EXAMPLES / part, tmp_path / part)
    shutil.copy(EXAMPLES / "source/header.ipynb", tmp_path / "source")
    write_files(
        tmp_path, {"nbgrader_config.py": "c.IncludeHeaderFooter.header = 'source/header.ipynb'"}
    )
    with pytest.raises(UserError, match="several notebooks.* ps1-problem1, ps1-problem2"):
        load_chapter(tmp_path, "ps1")
    result = course("grade", "ps1-problem1", "submitted", *TRUST, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    rows = grades(tmp_path / "grading", "ps1-problem1")
    # As in the grades.csv that nbgrader ships with this course.
    assert {name: row["score"] for name, row in rows.items()} == {"bitdiddle": "1.5", "hacker": "3"}
    build(tmp_path)
    assert (tmp_path / "notebooks/jupyter.png").exists()


@pytest.mark.parametrize(("name", "parts"), [("ps1", ["sums"]), ("ps1-sums", ["sums", "roots"])])
def test_a_lone_student_is_not_named_after_the_assignments_notebook(tmp_path, name, parts):
    for part in parts:
        save(new_notebook(cells=HOMEWORK, metadata=KERNEL), tmp_path / f"source/ps1/{part}.ipynb")
    for part in parts:
        save(load_chapter(tmp_path, name).release, tmp_path / f"submitted/ann/ps1/{part}.ipynb")
    assert course("grade", name, "submitted", *TRUST, cwd=tmp_path).returncode == 0
    assert list(grades(tmp_path / "grading", name)) == ["ann"]


def test_building_a_chapter_is_no_reason_to_grade_it_again(tmp_path):
    chapter = load_chapter(write_course(tmp_path, "hw", HOMEWORK), "hw")
    save(chapter.release, tmp_path / "class/ann.ipynb")
    for command in (["grade", "hw", "class", *TRUST], ["build"], ["grade", "hw", *TRUST]):
        result = course(*command, cwd=tmp_path)
        assert result.returncode == 0 and "everyone again" not in result.stdout


def test_a_built_chapter_is_read_without_nbgrader():
    code = "import sys, pathlib; from course_cli.chapter.model import load_chapter as load\n"
    code += "load(pathlib.Path(), '04').data_files; sys.exit('nbgrader' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_a_built_copy_is_used_only_while_both_are_unchanged(tmp_path):
    build(write_course(tmp_path, "hw", HOMEWORK))
    built = read_notebook(tmp_path / "notebooks/hw.ipynb")
    write_course(tmp_path, "hw", changed(HOMEWORK, "why-statement", "Reworded."))
    assert load_chapter(tmp_path, "hw").cells[-2].given == "Reworded."
    write_course(tmp_path, "hw", HOMEWORK)
    built.cells[-1].source = "Someone's work."
    save(built, tmp_path / "notebooks/hw.ipynb")
    assert load_chapter(tmp_path, "hw").cells[-1].given == "YOUR ANSWER HERE"
