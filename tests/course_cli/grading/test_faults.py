import pytest
from faults import EVERYTHING, FAULTS, WALD, WRITTEN, hand_in
from helpers import ROOT, UNCONFINED, grades

from course_cli.chapter.model import load_chapter
from course_cli.grading.grade import grade
from course_cli.running.protocol import Limits


@pytest.fixture(scope="module")
def chapter():
    return load_chapter(ROOT, "04-intervals")


def grade_all(chapter, folder, seconds, shortcut):
    download = hand_in(chapter, folder / "download")
    before = {path: path.read_bytes() for path in download.rglob("*") if path.is_file()}
    limits = Limits(seconds=seconds)
    grade(
        chapter, download, folder / "grading", limits=limits, trusted=UNCONFINED, shortcut=shortcut
    )
    assert before == {path: path.read_bytes() for path in download.rglob("*") if path.is_file()}
    return grades(folder / "grading", chapter.name)


@pytest.fixture(scope="module")
def rows(chapter, tmp_path_factory):
    return grade_all(chapter, tmp_path_factory.mktemp("faults"), seconds=3, shortcut=True)


@pytest.mark.parametrize("kind", FAULTS)
def test_fault(kind, rows, chapter):
    fault, row = FAULTS[kind], rows[kind]
    assert row["status"] == fault.status, row["notes"]
    assert fault.note in row["notes"] and bool(fault.note) == bool(row["notes"])
    if fault.status == "unreadable":
        assert row["score"] == ""
        return
    for exercise in chapter.exercises:
        if exercise.checks and (fault.lost, exercise.id) != ("either", WALD):
            expected = 0 if fault.lost in (exercise.id, EVERYTHING) else exercise.points
            assert float(row[exercise.id]) == expected, exercise.id
    has_written = fault.lost != EVERYTHING and kind != "answers alone in a new notebook"
    assert (row["to_mark"], row[WRITTEN]) == (("1", "") if has_written else ("0", "0"))


@pytest.mark.slow
def test_shortcuts_give_the_scores_of_a_full_run_in_order(rows, chapter, tmp_path):
    full = grade_all(chapter, tmp_path, seconds=10, shortcut=False)
    for kind in FAULTS:
        assert full[kind] | {"notes": ""} == rows[kind] | {"notes": ""}, kind
