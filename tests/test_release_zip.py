"""The release zip, as a student installs and uses it."""

import re
import subprocess
import tomllib

import pytest
from helpers import CHAPTERS, ROOT, assert_refused, leaks, save
from installed import ENVIRONMENT

from course_cli.chapter.model import load_chapter
from course_cli.chapter.student_copy import solution_copy
from course_cli.chapter.student_project import FOR_STUDENTS, project_files
from course_cli.files import files_under

SYSTEMS = [
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
]


def test_students_get_the_versions_of_pyproject_toml():
    full = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    light = tomllib.loads(dict(project_files())["pyproject.toml"].decode())["project"]
    assert set(light["dependencies"]) < set(full)
    assert len(light["dependencies"]) == len(FOR_STUDENTS)


def test_the_help_pages_come_along_and_link_only_to_each_other():
    pages = {name: text.decode() for name, text in project_files() if name.startswith("docs/")}
    assert "externally-managed-environment" in pages["docs/students.md"]
    links = re.findall(r"\]\((?!https:)([^)#]+)", "".join(pages.values()))
    assert links and {f"docs/{link}" for link in links} <= pages.keys()


@pytest.mark.slow
def test_it_holds_no_answer_and_installs_no_instructors_package(installed_release):
    files = files_under(installed_release.folder)
    assert not leaks("\n".join(path.read_text("utf-8", "ignore") for path in files))
    for module, status in {"jupyterlab": 0, "nbgrader": 1, "sqlalchemy": 1, "sphinx": 1}.items():
        command = [installed_release.python, "-c", f"import {module}"]
        assert subprocess.run(command, capture_output=True).returncode == status


@pytest.mark.slow
@pytest.mark.parametrize("system", SYSTEMS)
def test_no_system_needs_a_compiler(installed_release, system):
    """The zip's settings forbid building, so uv refuses if any package lacks a wheel."""
    command = ["uv", "sync", "--frozen", "--dry-run", "--python-platform", system]
    subprocess.run(command, cwd=installed_release.folder, env=ENVIRONMENT, check=True)


@pytest.mark.slow
def test_a_students_commands_work(installed_release, tmp_path):
    def course(*arguments):
        return installed_release.course(*arguments, cwd=tmp_path)

    assert course("start", "--no-lab").returncode == 0
    assert sorted(path.stem for path in tmp_path.glob("my-course/*.ipynb")) == CHAPTERS
    path, chapter = tmp_path / "my-course/04-intervals.ipynb", load_chapter(ROOT, "04")
    assert course("check", path).returncode == 1
    save(chapter.with_answers(chapter.model_answers), path)
    assert course("check", path).returncode == 0

    rows = [f"{row % 2},{row % 2},{row % 3 % 2}" for row in range(60)]
    (tmp_path / "models.csv").write_text("\n".join(["gold,a,b", *rows]))
    assert course("compare", "models.csv", "--truth", "gold").returncode == 0


@pytest.mark.slow
def test_solutions_are_read_without_nbgrader(installed_release, tmp_path):
    def check():
        return installed_release.course("check", "--all", "mine.ipynb", cwd=tmp_path)

    chapter = load_chapter(ROOT, "04")
    solution = solution_copy(chapter.notebook, chapter.release)
    save(solution, tmp_path / "solutions/04-intervals.ipynb")
    save(chapter.with_answers(chapter.model_answers), tmp_path / "mine.ipynb")
    assert check().returncode == 0
    solution.cells[0].source += " A note."
    save(solution, tmp_path / "solutions/04-intervals.ipynb")
    assert_refused(check(), "04-intervals", "not as they were released")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["release", "grade", "review", "export", "site", "slides", "build"]
)
def test_an_instructors_command_says_where_to_run_it(installed_release, tmp_path, command):
    assert_refused(installed_release.course(command, cwd=tmp_path), f"course {command}", "clone")
