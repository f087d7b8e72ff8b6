import csv
import io
import shutil
import zipfile

import openpyxl
import pytest
from helpers import HOMEWORK, Classroom, read_csv

from course_cli.errors import UserError
from course_cli.grading.lms.export import export
from course_cli.grading.lms.sheets import read_roster

CANVAS = [
    [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "HW (501)",
        "Quiz (502)",
        "Current Score",
    ],
    ["    Points Possible", "", "", "", "", "20.00", "5.00", "(read only)"],
    ["Müller, Test", "1", "007", "tm", "A", "", "4.5", "90"],
    ["Unmarked, Test", "2", "", "", "A", "", "", ""],
    ["Unreadable, Test", "3", "", "", "A", "12", "", ""],
    ["=1+1", "4", "", "", "A", "", "", ""],
    ["Müller, Test", "5", "", "", "A", "", "", ""],
]


def as_csv(rows, encoding="utf-8", **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue().encode(encoding)


def as_workbook(rows):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([int(c) if c.isdigit() else c.lstrip("=") for c in row])
    book.save(packed)
    return packed.getvalue()


def fill(room, content, name="sheet.csv", chapters=(), column=None, missing_as_zero=False):
    (room.folder / name).write_bytes(content)
    export(room.into, room.folder / name, list(chapters), column, None, missing_as_zero)
    assert (room.folder / name).read_bytes() == content
    return read_csv(room.into / "sheet-filled.csv")


@pytest.fixture(scope="module")
def canvas(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("canvas"))
    (room.folder / "roster.csv").write_bytes(as_csv(CANVAS))
    files = {
        "mullertest_LATE_1_11_hw.ipynb": room.notebook(),
        "unmarkedtest_2_12_hw.ipynb": room.notebook(),
        "unreadabletest_3_13_hw.ipynb": "{",
        "mullertest_5_15_hw.ipynb": room.notebook(why="", root=""),
    }
    room.rows = room.grade(files, roster=room.folder / "roster.csv")
    with room.review() as review:
        review.post_mark("mullertest_1", "why", 4.5)
    return room


def test_the_roster_shows_who_is_missing(canvas):
    assert [(k, r["score"]) for k, r in canvas.rows.items() if r["status"] == "missing"] == [
        ("'=1+1_4", "")
    ]
    assert "feedback for Müller, Test" in canvas.feedback("mullertest_1")
    assert "late" in canvas.rows["mullertest_1"]["notes"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sheet.csv", as_csv(CANVAS)),
        ("sheet.csv", as_csv(CANVAS, "utf-8-sig", quoting=csv.QUOTE_ALL)),
        (
            "sheet.csv",
            as_csv([[c.replace(".", ",") for c in r] for r in CANVAS], "cp1252", delimiter=";"),
        ),
        ("sheet.txt", as_csv(CANVAS, "utf-16", delimiter="\t")),
        ("sheet.csv", as_csv([["My class"], [], *(row + ["", ""] for row in CANVAS), [""] * 8])),
        ("sheet.xlsx", as_workbook(CANVAS)),
    ],
    ids=["clean", "bom", "european", "utf-16", "title and padding", "xlsx"],
)
def test_only_final_scores_reach_a_canvas_sheet(canvas, name, content):
    rows = fill(canvas, content, name)
    assert [row["HW (501)"] for row in rows[1:]] == ["19", "", "12", "", "4"]
    assert rows[1]["Student"] == "Müller, Test" and not rows[4]["Student"].startswith("=")


def test_missing_work_is_zero_only_on_request(canvas):
    rows = fill(canvas, as_csv(CANVAS), missing_as_zero=True)
    assert [row["HW (501)"] for row in rows[1:]] == ["19", "", "12", "0", "4"]
    by_hand = [row[:5] + ["9"] + row[6:] if row[1] == "4" else row for row in CANVAS]
    assert fill(canvas, as_csv(by_hand), missing_as_zero=True)[4]["HW (501)"] == "9"
    names = zipfile.ZipFile(canvas.into / "hw/feedback.zip").namelist()
    assert "mullertest_LATE_1_11_feedback.html" in names and not any("unmarked" in n for n in names)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"name,score\nAnn,3", "neither a Canvas"),
        (as_csv([CANVAS[0], ["Other", "99", "", "", "A"]]), "None of the graded students"),
        (as_csv([CANVAS[0], ["Long", "1.23E+14", "", "", "A"]]), "reformatted"),
    ],
)
def test_a_sheet_that_does_not_fit(canvas, content, message):
    with pytest.raises(UserError, match=message):
        fill(canvas, content)


def worksheet(*people):
    header = [
        "ID",
        "Vollständiger Name",
        "E-Mail",
        "Status",
        "Bewertung",
        "Bestwertung",
        "Geändert",
        "Kommentar",
    ]
    rows = [
        [f"Teilnehmer/in{id}", name, f"{email}@example.org", "", "", "100,00", "-", "- gut"]
        for id, name, email in people
    ]
    return as_csv([header, *rows], "utf-8-sig")


def test_moodle_totals_follow_namesakes_by_email(classroom):
    for chapter, ids in [("hw", (1, 2, 3)), ("hw2", (12, 11, 13))]:
        classroom.chapter = classroom.write(chapter, HOMEWORK)
        people = list(zip(ids, ["Test Twin", "Test Twin", "Test Solo"], "abc", strict=True))
        (classroom.folder / "roster.csv").write_bytes(sheet := worksheet(*people))
        work = [{}, {"root": ""}, {"squares": ""}]
        files = {
            f"{name}_{id}_assignsubmission_file_/x.ipynb": classroom.notebook(why="", **answers)
            for (id, name, _), answers in zip(people, work, strict=True)
        }
        classroom.grade(files, roster=classroom.folder / "roster.csv")
    for chapters in ([], ["hw", "hw2"]):
        rows = fill(classroom, sheet, chapters=chapters)
        assert [row["Bewertung"] for row in rows] == ["50", "20", "30"]
    assert (rows[0]["Geändert"], rows[0]["Kommentar"]) == ("-", "- gut")
    assert sorted(row["total"] for row in read_csv(classroom.into / "totals.csv")) == [
        "10",
        "4",
        "6",
    ]


def test_folders_match_by_login_but_never_by_a_shared_name(classroom):
    classroom.grade({f"{name}.ipynb": classroom.notebook(why="") for name in ("tm", "Test Müller")})
    rows = fill(classroom, as_csv(CANVAS), missing_as_zero=True)
    assert [rows[1]["HW (501)"], rows[5]["HW (501)"]] == ["", ""]
    shutil.rmtree(classroom.into)
    classroom.grade({"tm.ipynb": classroom.notebook(why="")})
    assert fill(classroom, as_csv(CANVAS), column="Quiz")[1]["Quiz (502)"] == "2.5"


@pytest.mark.parametrize(
    "text", ["ann\nbo\n", "student\nann\n\nbo", "Class list\nusername;Section\nann;A\nbo;B\n"]
)
def test_plain_rosters(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text)
    assert [person.name for person in read_roster(tmp_path / "roster.csv")] == ["ann", "bo"]


def test_utf_8_is_never_taken_for_something_else(tmp_path):
    (tmp_path / "roster.csv").write_text("student,section\n鞠海苞倔,A\n", encoding="utf-8")
    assert read_roster(tmp_path / "roster.csv")[0].name == "鞠海苞倔"
