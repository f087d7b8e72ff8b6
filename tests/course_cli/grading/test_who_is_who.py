"""No score goes to another student, or goes missing, without a word."""

import csv

import pytest
import yaml
from helpers import HOMEWORK, UNCONFINED, read_csv, write_zip
from lms import as_csv, decide, fill, gradebook, moodle_file, saved, worksheet

from course_cli.errors import UserError
from course_cli.grading.grade import grade
from course_cli.grading.lms.sheets import read_roster

pytestmark = pytest.mark.usefixtures("kept_workers")
BLANKS = {5: {}, 3: {"squares": ""}, 2: {"root": ""}}
NAMES = ["Ann Test", "Bo Test", "Cy Test", "Di Test"]


def worth(room, points):
    return {path: room.notebook(why="", **BLANKS[each]) for path, each in points.items()}


def scores(rows):
    return {label: row["score"] + "?" * (row["status"] == "review") for label, row in rows.items()}


def in_groups(*groups, **options):
    people = zip(range(101, 105), NAMES, groups, strict=True)
    return worksheet([{"id": id, "name": n, "group": g} for id, n, g in people], **options)


def cells(room, sheet, **options):
    return [row["Grade"] for row in fill(room, sheet, **options)]


def test_a_placeholder_is_nobodys_id(classroom):
    def download(*people):
        listed = {
            f"submission_{email}": {
                ":submitters": [{":name": n, ":sid": id, ":email": f"{email}@x"}]
            }
            for n, id, email, _ in people
        }
        files = worth(classroom, {f"submission_{p[2]}/hw.ipynb": p[3] for p in people})
        return classroom.grade(files | {"submission_metadata.yml": yaml.dump(listed)})

    download(("Ed", "0000", 1, 5), ("Al", "N/A", 2, 5), ("Al", "N/A", 3, 3), ("Jo", "7", 4, 5))
    assert scores(download(("Fay", "0000", 5, 2), ("Joanna", "7", 4, 3))) == {
        "Al_2@x": "5",
        "Al_3@x": "3",
        "Ed_0000": "5",
        "Fay_0000": "2",
        "Joanna_7": "3?",  # One student, with two undated uploads.
    }


def test_a_like_name_replaces_no_work_unasked_and_a_moved_score_is_told(classroom, capsys):
    roster = [["Name", "Email"], ["Li Yang", "ly@x.org"], ["Bo Test", "bt@x.org"]]
    first = worth(classroom, {"Li Yang/hw.ipynb": 5, "Bo Test/hw.ipynb": 5})
    classroom.grade(first, roster=saved(classroom, roster))
    late = worth(classroom, {"Yang Li/hw.ipynb": 2, "bt/hw.ipynb": 3})
    download = write_zip(classroom.folder / "late.zip", late)
    grade(classroom.chapter, download, classroom.into, trusted=UNCONFINED)
    assert scores(classroom.grades()) == {"bt": "3", "Yang Li": "2?"}
    said = capsys.readouterr().out
    assert "Bo Test, now bt: from 5 to 3" in said and "Li Yang, now Yang Li: from 5 to 2" in said
    decide(classroom, "same: Yang Li; Li Yang")
    assert scores(classroom.regrade(HOMEWORK))["Yang Li"] == "2"
    decide(classroom)
    rows = classroom.grade(late, roster=saved(classroom, [*roster, ["Yang Li", "yl@x.org"]]))
    assert scores(rows) == {"bt": "3", "Li Yang": "5", "Yang Li": "2"}


def test_lines_about_a_canvas_group_cost_nobody_their_score(classroom):
    sheet = gradebook({101: "Test, Ann", 102: "Test, Bo", 103: "Test, Cy"}, {"hw (8)": ("10", {})})
    classroom.grade(worth(classroom, {"team1_101_9001_hw.ipynb": 5}))
    for kind, members in [("group", "u101; u102"), ("group", "u102"), ("partners", "u101; u102")]:
        decide(classroom, f"{kind} hw: team1_101; {members}")
        filled = fill(classroom, sheet, missing_as_zero=True)
        assert [row["hw (8)"] for row in filled[1:]] == ["5", "5", "0"]
    decide(classroom, "same: u101; u102")
    with pytest.raises(UserError, match="one roster has both Test, Ann_101 and Test, Bo_102"):
        fill(classroom, sheet)


def test_a_brightspace_groups_number_is_no_students(classroom):
    def folder(id, name):
        return f"{id}-900 - {name} - Oct 2, 2026 901 AM/hw.ipynb"

    classroom.grade(worth(classroom, {folder(id, n): 5 for id, n in enumerate(NAMES, 1)}))
    classroom.chapter = classroom.write("hw2", HOMEWORK)
    decide(classroom, "group hw2: Lions_1; Bo Test; Cy Test")
    rows = classroom.grade(worth(classroom, {folder(1, "Lions"): 2, folder(1, "Ann Test"): 3}))
    assert scores(rows) == {"Ann Test_1": "3", "Bo Test_2": "2", "Cy Test_3": "2"}


def test_folders_that_may_be_sections(classroom):
    for form in ("{}/{}/hw.ipynb", "{}/{}.ipynb"):
        paths = [form.format(*each) for each in zip("AABB", NAMES, strict=True)]
        files = worth(classroom, dict.fromkeys(paths, 5))
        with pytest.raises(UserError, match="A could be one student, or a section with Ann Test"):
            classroom.grade(files)
    assert list(classroom.grade(files, roster=saved(classroom, [[n] for n in NAMES]))) == NAMES
    parts = {f"{who}/{part}/hw.ipynb": 5 for who in ("ed", "fay") for part in ("code", "text")}
    assert {"ed", "fay"} < classroom.grade(worth(classroom, parts)).keys()


def test_blackboards_own_roster(classroom):
    users = {"j_doe": "Jane", "j.doe": "Jim", "jdoe": "Jo", "0015": "Cy"}
    table = [["Last Name", "First Name", "Username"], *(["Doe", n, u] for u, n in users.items())]
    roster = saved(
        classroom, as_csv(table, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL), "gc.xls"
    )
    points = {"j_doe": 5, "j.doe": 3, "jdoe": 2}
    files = {f"HW_{user}_attempt_2026-10-02-09-00-00_hw.ipynb": n for user, n in points.items()}
    rows = classroom.grade(worth(classroom, files), roster=roster)
    assert scores(rows) == {"j_doe": "5", "j.doe": "3", "jdoe": "2", "0015": ""}
    assert "roster" not in rows["jdoe"]["notes"] and rows["0015"]["notes"] == "Cy Doe"
    assert "feedback for Jo Doe" in classroom.feedback("jdoe")
    with pytest.raises(UserError, match="Save it as CSV"):
        read_roster(saved(classroom, b"\xd0\xcf\x11\xe0\xa1\xb1", "old.xls"))


def test_letters_that_a_spreadsheet_lost(classroom):
    sheet = worksheet([{"id": 1, "name": "?ukasz ?ak"}, {"id": 2, "name": "Bo Test"}])
    files = worth(classroom, {moodle_file("Łukasz Żak", 1): 5, moodle_file("Bo Test", 2): 5})
    classroom.grade(files, roster=saved(classroom, sheet))
    assert "feedback for Łukasz Żak" in classroom.feedback("Łukasz Żak_1")


def test_a_moodle_group_keeps_its_first_members(classroom):
    files = worth(classroom, {moodle_file("A", 7): 5, moodle_file("B", 8): 2})
    before = classroom.grade(files, roster=saved(classroom, in_groups(*"AABB")))
    assert cells(classroom, in_groups(*"XXYY")) == ["5", "5", "2", "2"]  # Only renamed.
    for groups in ("BBAA", "ABAB"):
        assert cells(classroom, in_groups(*groups)) == [""] * 4
        assert scores(classroom.grades()) == {k: f"{v}?" for k, v in scores(before).items()}
    assert "`group hw: A_7; STUDENT" in classroom.grades()["Ann Test_101"]["notes"]
    decide(classroom, "group hw: A_7; Ann Test; Cy Test", "group hw: B_8; Bo Test; Di Test")
    assert cells(classroom, in_groups(*"ABAB")) == ["5", "2", "5", "2"]


def test_two_moodle_groups_with_one_name(classroom):
    sheet = in_groups(*"AAAA")
    files = worth(classroom, {moodle_file("A", 7): 5, moodle_file("A", 8): 2})
    rows = classroom.grade(files, roster=saved(classroom, sheet))
    assert "`group hw: A_8; STUDENT" in rows["A_8"]["notes"]
    with pytest.raises(UserError, match="`group`"):
        fill(classroom, sheet)
    decide(classroom, "group hw: A_7; Ann Test; Bo Test", "group hw: A_8; Cy Test; Di Test")
    assert cells(classroom, sheet) == ["5", "5", "2", "2"]


@pytest.mark.parametrize("blind", [False, True])
def test_an_older_moodle_gives_each_member_a_copy(classroom, blind):
    groups = ["Team A-1", "Team A-1", "Team B", "Team B"]
    people = zip(groups, ["Participant"] * 4 if blind else NAMES, [5, 5, 2, 2], strict=True)
    files = {moodle_file(f"{g}-{name}", id): n for id, (g, name, n) in enumerate(people, 101)}
    classroom.grade(worth(classroom, files))
    for is_blind in (blind, False):
        assert cells(classroom, in_groups(*groups, blind=is_blind)) == ["5", "5", "2", "2"]
    assert "with Bo Test" in next(iter(classroom.grades().values()))["notes"]


def test_blind_marking_makes_nobody_missing(classroom):
    def people(first):
        return [{"id": first + place, "name": name} for place, name in enumerate(NAMES)]

    for chapter, first, blind in (("hw", 101, False), ("hw2", 201, True)):
        classroom.chapter = classroom.write(chapter, HOMEWORK)
        files = {
            moodle_file("Participant" if blind else p["name"], p["id"]): 5 for p in people(first)
        }
        sheet = worksheet(people(first), blind=blind)
        classroom.grade(worth(classroom, files), roster=saved(classroom, sheet))
    page = classroom.into / "term.html"
    assert "none of 4" in page.read_text("utf-8") and "blind: hw2" in page.read_text("utf-8")
    for blind, totals in ((True, [""] * 8), (False, ["10"] * 4)):
        fill(classroom, worksheet(people(201), blind=blind), missing_as_zero=True)
        assert [row["total"] for row in read_csv(classroom.into / "totals.csv")] == totals
    assert "none of 4" in page.read_text("utf-8") and "blind" not in page.read_text("utf-8")
