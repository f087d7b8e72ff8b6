"""A chapter in a stand-in for Colab. Colab itself is not reached."""

import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from colab import Colab, downloaded, pinned_python, shown
from helpers import (
    CHAPTERS,
    HOMEWORK,
    ROOT,
    UNCONFINED,
    assert_refused,
    cell,
    course,
    save,
    write_course,
    write_files,
)
from nbformat.v4 import new_code_cell, new_notebook

from course_cli.chapter.build import build, handouts
from course_cli.chapter.model import Role, load_chapter
from course_cli.chapter.wheel import library_wheel
from course_cli.files import read_notebook
from course_cli.grading.grade import grade
from course_cli.publishing.site.pages import page

READY = "The course's library is ready."


def released(folder, lesson="print(course_utils.z_value(0.95))"):
    """Return a small chapter and its wheel, as `course build` and `release` make them."""
    build(write_course(folder, "hw", [new_code_cell(f"import course_utils\n{lesson}", id="z")]))
    return read_notebook(folder / "notebooks/hw.ipynb"), dict([library_wheel(handouts(folder))])


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_set_up_comes_first_and_what_is_folded_is_a_form(name):
    cells = read_notebook(ROOT / "notebooks" / f"{name}.ipynb").cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert code[0].id == "colab-setup"
    for each in code:
        is_folded = "jupyter" in each.metadata
        assert (each.metadata.get("cellView") == "form") == is_folded
        assert each.source.splitlines()[-1].startswith("# @markdown ") == is_folded


def test_the_sites_pages_show_nothing_of_it():
    chapter = load_chapter(ROOT, "04")
    cells = page(chapter, {cell.slot: [] for cell in chapter.cells}, False).cells
    text = "".join(cell.source for cell in cells)
    assert "# Figure" in text and "_set_up_colab" not in text and "@markdown" not in text


def test_a_notebook_without_the_library_gets_no_set_up(classroom):
    assert [cell.id for cell in classroom.chapter.release.cells] == [cell.id for cell in HOMEWORK]


@pytest.mark.parametrize("address", ["example.org", 'https://a.org/"; print(1) #', "https://a b"])
def test_what_is_no_address_is_refused(tmp_path, address):
    released(tmp_path)
    write_files(tmp_path, {"course.toml": f"site_address = '{address}'"})
    assert_refused(course("build", cwd=tmp_path), "site_address")


def test_the_same_chapters_give_the_same_wheel(tmp_path):
    write_course(tmp_path / "unbuilt", "hw", [new_code_cell("import course_utils\n1", id="z")])
    assert released(tmp_path, "1")[1] == dict([library_wheel(handouts(tmp_path / "unbuilt"))])


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    if not shutil.which("uv"):
        pytest.skip("uv is not installed")
    return pinned_python(tmp_path_factory.mktemp("pins"))


@pytest.fixture
def colab(python, tmp_path):
    return Colab(python, tmp_path / "colab")


@pytest.mark.slow
def test_from_upload_to_passed_checks_to_full_marks(colab, tmp_path):
    chapter, wheel = load_chapter(ROOT, "04"), library_wheel(handouts(ROOT))
    ran = colab.run(chapter.with_answers(chapter.model_answers), dict([wheel]))
    assert shown(cell(ran, "colab-setup")).strip().endswith(READY)
    checks = chapter.with_role(Role.CHECK)
    assert all("✓" in str(cell(ran, check.id).outputs) for check in checks if check.is_visible)
    assert not [o for each in ran.cells for o in each.get("outputs", []) if "ename" in o]

    for student, keeps_metadata in {"kept": True, "stripped": False}.items():
        save(downloaded(ran, keeps_metadata), tmp_path / f"class/{student}.ipynb")
    rows = grade(chapter, tmp_path / "class", tmp_path / "grading", trusted=UNCONFINED)
    full = sum(check.points for check in checks)
    assert [(row.status, row.score) for row in rows] == [("graded", full)] * 2


@pytest.mark.slow
def test_the_wheel_has_the_jobs_and_compares_them_but_has_no_answers(colab):
    calls = [
        "course_utils.course_compare(course_utils.jobs_file(clean=True), '--truth actual')",
        "course_utils.solution('13.1')",
    ]
    notebook = read_notebook(ROOT / "notebooks/13-your-own-data.ipynb")
    notebook.cells = [cell(notebook, "colab-setup"), cell(notebook, "setup")]
    notebook.cells += map(new_code_cell, calls)
    *_, compared, solved = colab.run(notebook, dict([library_wheel(handouts(ROOT))])).cells
    assert "2,616 rows" in shown(compared) and "this notebook has none" in shown(solved)
    assert (colab.content / "jobs-clean-comparison.html").exists()


@pytest.mark.slow
def test_the_wheel_has_the_recorded_models(colab):
    loads = ["load_verdicts()", "load_attempts()", "load_runs('fierce')"]
    notebook = read_notebook(ROOT / "notebooks/12-judges-and-seeds.ipynb")
    notebook.cells = [cell(notebook, "colab-setup"), cell(notebook, "setup")]
    notebook.cells += [new_code_cell(f"print(course_utils.{load}.shape)") for load in loads]
    ran = colab.run(notebook, dict([library_wheel(handouts(ROOT))])).cells[2:]
    assert [shown(one).strip() for one in ran] == ["(2000, 6)", "(200, 4)", "(100, 10000)"]


@pytest.mark.slow
def test_an_old_wheel_is_told_from_a_new_one_of_the_same_name(colab, tmp_path):
    old_chapter, old_wheel = released(tmp_path)
    chapter, wheel = released(tmp_path, "print(course_utils.z_value(0.99))")
    for chosen, problem in [
        ({}, "No file was chosen."),
        ({"hw.ipynb": b"{}"}, "not the course's library."),
        (old_wheel, "older than this chapter."),
    ]:
        asked, refusal = shown(colab.run(chapter, chosen).cells[0]).splitlines()
        assert "Choose the file" in asked and problem in refusal

    assert shown(colab.run(chapter, wheel).cells[1]).startswith("2.57")
    (renamed,) = colab.content.glob("* (1).whl")
    for other in set(colab.content.iterdir()) - {renamed}:
        other.unlink()
    # After a restart nothing is asked, and the new wheel serves the old chapter too.
    assert shown(colab.run(old_chapter).cells[0]).strip() == READY


@pytest.mark.slow
def test_the_wheel_comes_from_the_site_and_else_from_the_student(colab, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        line = f"\ufeffsite_address = 'http://127.0.0.1:{server.server_port}/ml/index.html'\r\n"
        chapter, wheel = released(write_files(tmp_path, {"course.toml": line}))
        failed, _, ready = shown(colab.run(chapter, wheel).cells[0]).splitlines()
        assert "404" in failed and ready == READY
        next(colab.content.glob("*.whl")).unlink()
        write_files(tmp_path / "www/ml", wheel)
        twice = new_notebook(cells=[new_code_cell(chapter.cells[0].source) for _ in range(2)])
        assert [shown(cell).strip() for cell in colab.run(twice).cells] == [READY, ""]
        server.shutdown()


@pytest.mark.slow
def test_an_installer_finds_that_the_wheel_needs_no_pin_changed(python, tmp_path):
    ((name, _),) = (wheel := released(tmp_path)[1]).items()
    write_files(tmp_path, wheel)
    command = ["uv", "pip", "install", "--dry-run", "-p", python, name]
    plan = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert [line.split()[:2] for line in plan.splitlines() if line[0] == " "] == [
        ["+", "course-utils"]
    ]
