"""Sheets and term files that disagree with what was graded or exported before."""

import pytest
from helpers import HOMEWORK
from lms import canvas_file, decide, fill, gradebook, moodle_file, saved, worksheet

from course_cli.errors import UserError
from course_cli.grading import intake
from course_cli.grading.lms.export import export
from course_cli.sheet_files import text_of

pytestmark = pytest.mark.usefixtures("kept_workers")
NAMES = ["Ann Test", "Bo Test", "Cy Test"]
RULES = ["deadline hw: 2025-10-02", "late penalty: 1 point a day"]


def day(number):
    return f"Friday, {number} October 2025, 9:05 PM"


def people(first=1, **changes):
    return [
        {"id": first + n, "name": name, "time": day(1)} | changes.get(name.split()[0].lower(), {})
        for n, name in enumerate(NAMES)
    ]


def grade(room, listed, roster=True, blind=False):
    names = [("Participant" if blind else p.get("group", p["name"]), p["id"]) for p in listed]
    files = {moodle_file(*name): room.notebook(why="") for name in names}
    return room.grade(files, roster=saved(room, worksheet(listed, blind=blind)) if roster else None)


def filled(room, listed, blind=False, **options):
    return [row["Grade"] for row in fill(room, worksheet(listed, blind=blind), **options)]


@pytest.mark.parametrize("in_groups", [False, True])
def test_another_assignments_worksheet(classroom, in_groups):
    def sheet(first, **more):
        return [
            p | more | ({"group": f"Team {p['name'][0]}x"} if in_groups else {})
            for p in people(first)
        ]

    def refused(listed, **options):
        with pytest.raises(UserError, match="for another assignment than hw"):
            filled(classroom, listed, **options)

    grade(classroom, sheet(1))
    refused(sheet(31))
    classroom.chapter = classroom.write("hw2", HOMEWORK)
    grade(classroom, sheet(11))
    refused(sheet(31))
    refused(sheet(31), chapters=["hw2"])
    refused(sheet(31), chapters=["hw2"], column="Grade")
    refused(sheet(31, time="-"), chapters=["hw2"])
    assert filled(classroom, sheet(31, time="-"), chapters=["hw2"], column="Grade") == ["5"] * 3
    assert filled(classroom, sheet(41, time="-"), chapters=["hw", "hw2"]) == ["5"] * 3
    assert filled(classroom, sheet(11)) == ["5"] * 3


def test_a_grade_that_was_put_back_by_hand_stays(classroom):
    names = {1: "Test, Ann", 2: "Test, Bo", 3: "Test, Cy"}

    def exported(*shown, **options):
        sheet = gradebook(names, {"hw (8)": ("10", dict(enumerate(shown, 1)))})
        return [row["hw (8)"] for row in fill(classroom, sheet, **options)[1:]]

    def hand_in(*ids):
        work = classroom.notebook(why="")
        classroom.grade({canvas_file(names[id], id, id, late=True): work for id in ids})

    hand_in(1, 2)
    assert exported(missing_as_zero=True) == ["5", "5", "0"]
    decide(classroom, "late penalty: 1 point")
    assert exported("5", "5", "0") == ["4", "4", "0"]  # This is never uploaded.
    decide(classroom, "late penalty: 2 points")
    assert exported("5", "5", "0") == ["3", "3", "0"]
    assert exported("5", "3", "0") == ["5", "3", "0"]  # Bo's cell shows that that one was.
    hand_in(3)
    assert exported("5", "3", "0") == exported("5", "3", "3") == ["5", "3", "3"]
    assert exported("5", "3", "0") == ["5", "3", "0"]


def test_a_submission_that_changed_since_the_download(classroom, capsys, monkeypatch):
    grade(classroom, people())
    fresh = people(ann={"time": day(2)})
    assert filled(classroom, fresh) == ["", "5", "5"]
    assert "review Ann Test_1: Moodle has a change of 2025-10-02 21:05" in capsys.readouterr().out
    classroom.grade({moodle_file("Ann Test", 1): classroom.notebook(why="", root="")})
    assert filled(classroom, fresh) == ["2", "5", "5"]

    # With no earlier worksheet, the time at which the download was graded tells.
    monkeypatch.setattr(intake, "now", lambda: "2025-10-03T12:00:00+00:00")
    classroom.into = classroom.folder / "other"
    grade(classroom, people(), roster=False)
    assert filled(classroom, people(ann={"time": day(3)}, bo={"time": day(5)})) == ["5", "", "5"]


@pytest.mark.parametrize("blind", [False, True])
def test_moodles_extensions_and_drafts(classroom, capsys, blind):
    listed = people(
        ann={"status": "Draft (not submitted) - 2 days late"},
        bo={"status": f"Submitted – Extension granted until: {day(9)}", "time": day(6)},
        cy={
            "status": "Abgegeben - Erweiterung bis: Samstag, 4. Oktober 2025, 23:59",
            "time": day(6),
        },
    )
    decide(classroom, *RULES)
    grade(classroom, listed, blind=blind)
    assert "hw: 1 of 3 charged for lateness, at most 2 of 10 points" in capsys.readouterr().out
    waited_for = {"id": 4, "name": "Di Test", "status": "None - Extension: 1 May 2099, 9:00 AM"}
    cells = filled(classroom, listed, blind)
    assert cells == ["", "5", "3"]
    said = capsys.readouterr().out
    assert "calls this a draft" in said and "1 of 3 charged" in said
    assert filled(classroom, [*listed, waited_for], blind, missing_as_zero=True)[3] == ""
    del listed[1]["status"]  # As it was before the extension.
    assert filled(classroom, listed, blind) == ["", "5", "3"]
    if not blind:
        listed[2]["status"] = f"Gonderildi - Ek sure: {day(8)}"
        sheet = worksheet(listed)
        sheet[0][3] = "Durum"
        assert fill(classroom, sheet)[2]["Grade"] == "5"


def test_slips_in_the_term_file(classroom):
    grade(classroom, people(ann={"time": day(5)}))
    slips = {
        "deadline hw: 2024-10-02": "line 2: the work came between 2025-10-01 and 2025-10-05",
        "deadline hw: 2026-10-02": "line 2: .*Check the year",
        "": "line 1: hw has no deadline",
        f"{RULES[0]}\nextension hw: Ann Test; 2025-09-05": "line 3: it ends before the deadline",
        f"{RULES[0]}\nlate hw: Ann Test; 2024-10-05": "line 3: .*Check the year",
    }
    for text, message in slips.items():
        decide(classroom, RULES[1], text)
        with pytest.raises(UserError, match=message):
            filled(classroom, people(ann={"time": day(5)}))
    decide(classroom, RULES[1], "late penalty hw: 0 points")
    assert filled(classroom, people(ann={"time": day(5)})) == ["5"] * 3


def test_blind_marking_charges_nobody_who_may_have_an_extension(classroom, capsys):
    grade(classroom, people())
    classroom.chapter = classroom.write("hw2", HOMEWORK)
    decide(classroom, "deadline hw2: 2025-10-02", RULES[1], "extension: Ann Test; 3 days")
    listed = people(11, ann={"time": day(4)}, cy={"time": "-"})
    grade(classroom, listed[:2], blind=True)
    assert filled(classroom, listed, blind=True, missing_as_zero=True) == ["", "5", ""]
    assert "hw2: blind marking hides who is meant in term.txt, line 3" in capsys.readouterr().out
    assert filled(classroom, listed, missing_as_zero=True) == ["5", "5", "0"]


def test_a_second_upload_does_not_inherit_or_shed_lateness_unseen(classroom):
    def scores(files):
        rows = classroom.grade(files).values()
        return [row["score"] + "?" * (row["status"] == "review") for row in rows]

    first, better = classroom.notebook(why="", root=""), classroom.notebook(why="")
    decide(classroom, "late penalty: 1 point", "late hw: bo_2; 1 day", "late hw: cy_3; 1 day")
    files = ["ann_LATE_1_11_hw.ipynb", "bo_LATE_2_12_hw.ipynb", "cy_3_13_hw.ipynb"]
    assert scores(dict.fromkeys(files, first)) == ["1", "1", "1"]
    scores(dict.fromkeys(["bo_LATE_2_22_hw.ipynb", "cy_LATE_3_23_hw.ipynb"], better))
    assert scores({"ann/hw.ipynb": better}) == ["4?", "4?", "4"]


def test_sheets_and_names_that_are_refused_with_their_cause(classroom):
    grade(classroom, people())
    sheet = worksheet(people())
    german = [["ID", "Name", *sheet[0][2:5], "Bestwertung", *sheet[0][6:]], *sheet[1:]]
    damaged = {
        "neither a Canvas": [row[:1] + row[2:] for row in gradebook({1: "A", 2: "B"}, {})],
        "could be 1 or 1000": worksheet(people(), "1,000"),
        "followed by their maximum": worksheet(people(), "#####"),
        "columns in another order": [[*row[:7], row[8], row[7]] for row in sheet],
        "not in the first column": [[row[1], row[0], *row[2:]] for row in german],
    }
    for message, rows in damaged.items():
        with pytest.raises(UserError, match=message):
            fill(classroom, rows)
    for ours in ("totals.csv", "Changes.csv", "hw/grades.csv", "hw/../totals.csv"):
        with pytest.raises(UserError, match="of its own there"):
            export(classroom.into, saved(classroom, sheet), [], None, classroom.into / ours, False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_emptied_term_file_is_read_in_silence(tmp_path, caplog, encoding):
    (tmp_path / "term.txt").write_bytes("".encode(encoding))
    assert text_of(tmp_path / "term.txt") == "" and not caplog.records
