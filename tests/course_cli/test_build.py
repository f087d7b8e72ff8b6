import pytest
from helpers import ROOT, assert_refused, cell, copy_course, course, save

from course_cli.chapter.build import build, pending_changes
from course_cli.errors import UserError
from course_cli.files import read_notebook


@pytest.fixture
def built(tmp_path):
    build(copy_course(tmp_path, "00-start", "04-intervals"))
    return tmp_path


def edit(path, cell_id, old, new):
    notebook = read_notebook(path)
    assert old in cell(notebook, cell_id).source
    cell(notebook, cell_id).source = cell(notebook, cell_id).source.replace(old, new)
    save(notebook, path)


def test_a_build_gives_the_committed_bytes(built):
    name = "notebooks/04-intervals.ipynb"
    assert (built / name).read_bytes() == (ROOT / name).read_bytes()
    assert pending_changes(built) == {}


def test_check_reports_a_stale_notebook_and_writes_nothing(built):
    edit(built / "solutions/00-start.ipynb", "late-share-statement", "Write", "Please write")
    result = course("build", "--check", cwd=built)
    assert result.returncode == 1 and "00-start.ipynb is out of date" in result.stdout
    assert build(built) == [
        built / "solutions/released/00-start.txt",
        built / "notebooks/00-start.ipynb",
    ]


def test_work_done_in_notebooks_is_never_overwritten(built):
    work = built / "notebooks/00-start.ipynb"
    edit(work, "late-share", "raise NotImplementedError()", "return 1")
    before = work.read_bytes()
    assert_refused(course("build", cwd=built), "someone has worked in", "00-start")
    (built / "solutions/00-start.ipynb").unlink()
    build(built)
    assert work.read_bytes() == before


def test_an_untouched_copy_of_a_removed_chapter_goes(built):
    (built / "solutions/00-start.ipynb").unlink()
    build(built)
    assert not (built / "notebooks/00-start.ipynb").exists()


def test_a_changed_key_is_sealed_again(built):
    edit(
        built / "solutions/04-intervals.ipynb",
        "interval-meaning-check",
        "what moved?",
        "what jumps?",
    )
    assert [path.parent.name for path in build(built)] == ["solutions", "released", "notebooks"]
    assert "what jumps" not in (built / "notebooks/04-intervals.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cell_id", "old", "new", "message"),
    [
        ("wald-interval-hidden", "HIDDEN TESTS", "HIDDEN TEST", "marker that nbgrader would miss"),
        ("wald-interval-hidden", "### END HIDDEN TESTS", "", "No end hidden tests"),
        ("interval-meaning-check", "HIDDEN TESTS", "", "must be inside a hidden-tests region"),
    ],
)
def test_a_slip_that_would_leak_stops_the_build(built, cell_id, old, new, message):
    edit(built / "solutions/04-intervals.ipynb", cell_id, old, new)
    with pytest.raises(UserError, match=message):
        build(built)


def test_outside_a_course(tmp_path):
    assert_refused(course("build", cwd=tmp_path), "no notebooks in", "--course")
