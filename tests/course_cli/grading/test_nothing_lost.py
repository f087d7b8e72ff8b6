"""Whatever is graded later, and whatever breaks, what was handed in and decided stays."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from helpers import (
    HOMEWORK,
    TRUST,
    Classroom,
    answer_cell,
    assert_refused,
    check_cell,
    course,
    graded_cell,
    write_zip,
)
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_cli.errors import UserError
from course_cli.files import notebook_text
from course_cli.grading import autograde, editions
from course_cli.grading.folder import locked
from course_cli.running.protocol import Limits

WRONG = "root = 1"


def outcome(row):
    return row["status"], row["score"]


def test_a_later_upload_with_nothing_to_grade_leaves_the_grade(classroom):
    stub = classroom.chapter.cells[2].given
    later = {
        "pdf_1_20_hw.pdf": "%PDF",
        "cut_2_20_hw.ipynb": "{",
        "untouched_3_20_hw.ipynb": notebook_text(classroom.chapter.release),
        "scribbled_4_20_hw.ipynb": notebook_text(
            classroom.chapter.with_answers({"squares": f"# hm\n{stub}"})
        ),
    }
    first = {name.split("_20_")[0] + "_10_hw.ipynb": classroom.notebook() for name in later}
    for files in (first, later, first):
        rows = classroom.grade(files)
    assert [outcome(row) for row in rows.values()] == [("review", "5")] * 4
    assert "a later upload can't be read" in rows["pdf_1"]["notes"]
    assert "a later upload has no answers" in rows["untouched_3"]["notes"]
    assert "an earlier upload of yours" in classroom.feedback("pdf_1")
    assert outcome(
        classroom.grade({"pdf_1_30_hw.ipynb": classroom.notebook(root=WRONG)})["pdf_1"]
    ) == ("graded", "2")


def test_every_blackboard_attempt_is_kept(classroom):
    files = {
        "HW_li_attempt_2026-10-01-09-00-00_hw.ipynb": classroom.notebook(),
        "HW_li_attempt_2026-10-02-09-00-00_hw.pdf": "%PDF",
    }
    assert outcome(classroom.grade(files)["li"]) == ("review", "5")


def test_an_undated_file_that_comes_again_is_a_doubt_and_does_not_count(classroom):
    for root in (WRONG, "root = 2**0.5", WRONG):
        row = classroom.grade({"a.ipynb": classroom.notebook(root=root)})["a"]
    assert outcome(row) == ("review", "5") and "is it the latest" in row["notes"]
    assert outcome(classroom.grade({"a.ipynb": classroom.notebook()})["a"]) == ("graded", "5")


def test_an_extension_lifts_lateness_in_either_order(classroom):
    for names in (["a_LATE_1_5_hw", "b_2_6_hw"], ["a_1_5_hw", "b_LATE_2_6_hw", "c_LATE_3_7_hw"]):
        rows = classroom.grade({f"{name}.ipynb": classroom.notebook() for name in names})
    assert [row["notes"] for row in rows.values()] == ["", "", "late"]


def test_another_chapters_download_is_refused_even_if_it_shares_ids(classroom):
    ours = classroom.notebook()
    cells = [
        new_markdown_cell("# Week 2\n\nCubes."),
        *HOMEWORK[:7],
        check_cell("root-test", "assert doubled", 3),
    ]
    theirs = notebook_text(classroom.write("next", cells).with_answers({"root": WRONG}))
    names = [f"s{i}_{i}_20_hw.ipynb" for i in range(6)]
    with pytest.raises(UserError, match="6 of the 6 uploads .* are next, not hw"):
        classroom.grade(dict.fromkeys(names, theirs))
    assert not classroom.into.exists()
    classroom.grade({"s0_0_10_hw.ipynb": ours})
    with pytest.raises(UserError, match="5 of the 6"):
        classroom.grade(dict.fromkeys(names, theirs) | {names[0]: ours})
    rows = classroom.grade({names[0]: theirs, names[1]: ours})
    assert (
        outcome(rows["s0_0"]) == ("review", "5")
        and "another chapter: next" in rows["s0_0"]["notes"]
    )


def test_a_mended_data_file_regrades_everyone_and_says_whose_score_moved(classroom):
    data = classroom.folder / "solutions/numbers.txt"
    cells = [
        new_code_cell("wanted = int(open('numbers.txt').read())"),
        answer_cell("q", "### BEGIN SOLUTION\nx = wanted\n### END SOLUTION"),
        check_cell("q-test", "assert x == wanted", 1),
    ]
    data.write_text("6")
    classroom.chapter = classroom.write("hw", cells)
    seven = classroom.notebook(q="x = 7")
    classroom.grade({"early.ipynb": seven, "same.ipynb": classroom.notebook(q="x = wanted + 0")})
    data.write_text("7")
    said = classroom.command(
        "grade", "hw", write_zip(classroom.folder / "late.zip", {"late.ipynb": seven})
    ).stdout
    assert [row["score"] for row in classroom.grades().values()] == ["1", "1", "1"]
    assert "after a change to its data files" in said and "moved: 1\n  early: from 0 to 1\n" in said
    assert "moved: none" in classroom.command("grade", "hw").stdout


def test_other_limits_or_another_library_regrade_and_nothing_else_does(
    classroom, monkeypatch, capsys
):
    files = {"a.ipynb": classroom.notebook(root="import time\ntime.sleep(1.5) or (root := 2**0.5)")}
    assert classroom.grade(files, limits=Limits(seconds=0.25))["a"]["score"] == "2"
    assert classroom.grade({"b.ipynb": classroom.notebook()})["a"]["score"] == "5"
    graded, result_of = [], autograde.result_of
    monkeypatch.setattr(autograde, "result_of", lambda *a: graded.append(a) or result_of(*a))
    classroom.grade(files)
    assert not graded
    monkeypatch.setattr(editions, "software", lambda: "newer")
    classroom.grade(files)
    assert len(graded) == 2 and "a change to the library" in capsys.readouterr().out


def test_alike_names_stay_apart(classroom):
    names = ["lee_1_5_hw", "lee_2_6_hw", "Ann", "ann", "a<b", "a>b"]
    rows = classroom.grade({f"{name}.ipynb": classroom.notebook() for name in names})
    pages = {path.name.casefold() for path in (classroom.into / "hw/feedback").iterdir()}
    assert len(rows) == len(pages) == 6


def test_a_killed_run_is_not_exported_and_a_rerun_finishes_it(classroom):
    slow = "import time\ntime.sleep(0.1)\nroot = 2**0.5"
    files = {f"s{i}.ipynb": classroom.notebook(root=slow) for i in range(15 * psutil.cpu_count())}
    command = ["grade", "hw", write_zip(classroom.folder / "class.zip", files), *TRUST]
    cache = classroom.into / "results.db"
    with subprocess.Popen(
        [sys.executable, "-m", "course_cli", *command], cwd=classroom.folder
    ) as run:
        while not (cache.exists() and b"time.sleep" in cache.read_bytes()) and run.poll() is None:
            time.sleep(0.01)
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    _, alive = psutil.wait_procs(children, timeout=10)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert_refused(classroom.command("export"), "interrupted", "course grade hw")
    assert classroom.command("grade", "hw").returncode == 0
    assert [row["score"] for row in classroom.grades().values()] == ["5"] * len(files)


def test_other_folders_are_left_alone(classroom):
    (classroom.into / "source").mkdir(parents=True)
    with pytest.raises(UserError, match="already holds other files"):
        classroom.grade({"a.ipynb": classroom.notebook()})
    assert_refused(classroom.command("grade", "hw", "."), "more than submissions")


def test_a_notebook_that_breaks_python_costs_only_itself(classroom):
    deep = json.loads(classroom.notebook())
    deep["cells"][2]["source"] = "x = " + "1 + " * 50_000 + "1"
    rows = classroom.grade({"deep.ipynb": json.dumps(deep), "fine.ipynb": classroom.notebook()})
    assert (rows["deep"]["score"], rows["fine"]["score"]) == ("3", "5")


def test_a_failure_of_the_grader_is_ours_and_is_tried_again(classroom, monkeypatch):
    def failing_for_b(chapter, chosen, *rest):
        return 1 / 0 if "graded b.ipynb" in chosen.notes else result_of(chapter, chosen, *rest)

    result_of = autograde.result_of
    with monkeypatch.context() as patch:
        patch.setattr(autograde, "result_of", failing_for_b)
        rows = classroom.grade({f"{name}.ipynb": classroom.notebook() for name in "ab"})
    assert [outcome(row) for row in rows.values()] == [("graded", "5"), ("review", "")]
    (log,) = classroom.into.glob("hw/logs/*")
    assert "our fault" in rows["b"]["notes"] and str(log) in rows["b"]["notes"]
    assert "1 / 0" in log.read_text("utf-8")
    assert outcome(classroom.grade({"c.ipynb": classroom.notebook()})["b"]) == ("graded", "5")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("marked"))
    room.grade({"a.ipynb": room.notebook()})
    with room.review() as review:
        review.post_mark("a", "why", 4)
    return room.folder


@pytest.fixture
def room(marked, tmp_path):
    shutil.copytree(marked, tmp_path, dirs_exist_ok=True)
    return Classroom(tmp_path)


def test_a_second_run_is_refused(room):
    with locked(room.into, "grading"):
        assert_refused(room.command("grade", "hw", "download.zip"), "in use")


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_truncated_store_names_its_cure(room, kept):
    os.truncate(room.into / "store.db", kept)
    for command in (["export"], ["review", "--no-browser"], ["grade", "hw", "download.zip"]):
        assert_refused(room.command(*command), "store.db is damaged", "store.backup.db over it")
    shutil.copy(room.into / "store.backup.db", room.into / "store.db")
    assert room.command("export").returncode == 0 and room.grades()["a"]["score"] == "9"


def test_a_truncated_cache_names_its_cure(room):
    os.truncate(room.into / "results.db", 5000)
    assert_refused(room.command("export"), "results.db is damaged", "Delete it")
    (room.into / "results.db").unlink()
    shutil.rmtree(room.into / "hw")
    assert room.command("grade", "hw").returncode == 0 and room.grades()["a"]["score"] == "9"


@pytest.mark.parametrize("text", ["", "\0\0", "1", None])
def test_a_damaged_marker_names_its_cure(room, text):
    marker = room.into / "course-format"
    marker.unlink() if text is None else marker.write_text(text)
    for command in (["export"], ["grade", "hw", "download.zip"]):
        assert_refused(room.command(*command), "course-format", "number 2")
    marker.write_text("2")
    assert room.command("export").returncode == 0 and room.grades()["a"]["score"] == "9"


@pytest.mark.skipif(os.name == "nt", reason="it limits the size of files")
@pytest.mark.parametrize("room_left", [1000, 12_000])
def test_a_full_disk_is_one_line_and_loses_nothing(room, room_left):
    import resource

    write_zip(room.folder / "more.zip", {"b.ipynb": room.notebook(root=WRONG)})
    full = course(
        *("grade", "hw", "more.zip", *TRUST),
        cwd=room.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room_left, -1)),
    )
    assert_refused(full, "grading", "can't be written", "Make room")
    assert room.command("grade", "hw", "more.zip").returncode == 0
    assert [row["score"] for row in room.grades().values()] == ["9", "2"]


def test_grades_open_in_excel_is_one_line_and_loses_nothing(room, monkeypatch):
    def as_on_windows(partial, target):
        if target.name == "grades.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(partial, target)

    replace = Path.replace
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        with pytest.raises(UserError, match="grades.csv can't be written.*Close it"):
            room.grade({"b.ipynb": room.notebook(root=WRONG)})
    assert not list(room.into.rglob("*.partial"))
    assert room.command("export").returncode == 0
    assert [row["score"] for row in room.grades().values()] == ["9", "2"]


def test_a_name_on_a_blank_handout_is_no_work_even_with_a_task(classroom):
    task = graded_cell(new_markdown_cell, "style", "Be tidy.", task=True, locked=True, points=2)
    classroom.chapter = classroom.write("hw", [*HOMEWORK, task])
    blank = classroom.chapter.with_answers({})
    blank.cells.insert(0, new_markdown_cell("Name: Test Student"))
    classroom.grade({"a_1_10_hw.ipynb": classroom.notebook()})
    assert outcome(classroom.grade({"a_1_11_hw.ipynb": notebook_text(blank)})["a_1"]) == (
        "review",
        "5",
    )
