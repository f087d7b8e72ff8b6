import csv
import io
import shutil
import zipfile

import nbformat
import openpyxl
import pytest
from helpers import HOMEWORK, Classroom, read_csv
from lms import as_csv, canvas_file, decide, fill, gradebook, moodle_file, saved, worksheet

from course_cli.errors import UserError
from course_cli.grading.lms.export import export
from course_cli.grading.lms.sheets import read_roster

pytestmark = pytest.mark.usefixtures("kept_workers")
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


def as_workbook(rows):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([int(c) if c.isdigit() else c.lstrip("=") for c in row])
    book.save(packed)
    return packed.getvalue()


@pytest.fixture(scope="module")
def canvas(tmp_path_factory, kept_workers):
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
    assert "mullertest_LATE_1_11_hw.ipynb" in names and not any("unmarked" in n for n in names)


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


def german_worksheet(*people):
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
        (classroom.folder / "roster.csv").write_bytes(sheet := german_worksheet(*people))
        work = [{}, {"root": ""}, {"squares": ""}]
        files = {
            f"{name}_{id}_assignsubmission_file_/x.ipynb": classroom.notebook(why="", **answers)
            for (id, name, _), answers in zip(people, work, strict=True)
        }
        classroom.grade(files, roster=classroom.folder / "roster.csv")
    for chapters in ([], ["hw", "hw2"]):
        rows = fill(classroom, sheet, chapters=chapters)
        assert [row["Bewertung"] for row in rows] == ["50", "20", "30"]
    assert rows[0]["Geändert"] == "-" and "Kommentar" not in rows[0]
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


PEOPLE = {101: "Test, Ann", 102: "Test, Bo", 103: "Test, Cy"}


def cells(rows, title):
    return [row[title] for row in rows if row.get("ID") or row.get("Identifier")]


@pytest.fixture
def two(classroom):
    """Ann has 5 of 10, Bo has 2, and Cy handed nothing in."""
    classroom.grade(
        {
            canvas_file("Test, Ann", 101, 1): classroom.notebook(why=""),
            canvas_file("Test, Bo", 102, 2): classroom.notebook(why="", root=""),
        }
    )
    return classroom


def test_only_our_own_grades_are_replaced_unless_the_column_is_named(two, capsys):
    quiz = {
        "hw reading quiz (7)": ("5.00", {101: "4.00"}),
        "Homework 4 (8)": ("10.00", {102: "9.00"}),
    }
    rows = fill(two, gradebook(PEOPLE, quiz))
    assert list(rows[0]) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "hw"]

    assert cells(fill(two, gradebook(PEOPLE, quiz), column="Homework 4"), "Homework 4 (8)") == [
        "5",
        "2",
        "",
    ]
    assert "Test, Bo: from 9.00 to 2" in capsys.readouterr().out
    listed = [(row["id"], row["from"], row["to"]) for row in read_csv(two.into / "changes.csv")]
    assert listed == [("101", "", "5"), ("102", "9.00", "2")]

    # Both hand in again. In Canvas, the column has been renamed, and Bo's grade changed by hand.
    two.grade(
        {canvas_file(PEOPLE[id], id, id): two.notebook(why="", squares="") for id in (101, 102)}
    )
    later = gradebook(PEOPLE, {"Fourth (8)": ("10.00", {101: "5.00", 102: "2.50"})})
    assert cells(fill(two, later), "Fourth (8)") == ["3", "2.50", ""]
    assert "did not come from here: Test, Bo" in capsys.readouterr().out


def test_a_score_is_scaled_or_not_written(two):
    def sheet(most):
        return gradebook(PEOPLE, {"hw (8)": (most, {})})

    for most in ("1,000.00", "1.000,00", "1\u202f000,00", "1000"):
        rows = fill(two, sheet(most))
        assert cells(rows, "hw (8)") == ["500", "200", ""] and rows[0]["hw (8)"] == "1000"
    rows = fill(two, [["", *row] for row in sheet("20.00")])
    assert cells(rows, "hw (8)") == ["10", "4", ""] and next(iter(rows[0])) == "Student"

    (two.into / "sheet-filled.csv").unlink()
    header, _, *students = sheet("20.00")
    for broken in ([header, *students], sheet("1,000"), sheet(""), sheet("0.00")):
        with pytest.raises(UserError, match="no score can be scaled"):
            fill(two, broken)
    assert not (two.into / "sheet-filled.csv").exists()

    total = gradebook(PEOPLE, {"hw Current Score": ("(schreibgeschützt)", {})})
    assert "hw Current Score" not in fill(two, total)[0]
    with pytest.raises(UserError, match="schreibgeschützt"):
        fill(two, total, column="hw Current Score")
    with pytest.raises(UserError, match="--out x.csv"):
        export(two.into, saved(two, sheet("10")), [], None, two.folder / "x.xlsx", False)
    assert not (two.folder / "x.xlsx").exists()


def test_a_student_who_left_is_named_with_the_cure(two, capsys):
    sheet = gradebook({id: PEOPLE[id] for id in (101, 103)}, {"hw (8)": ("10.00", {})})
    assert cells(fill(two, sheet, missing_as_zero=True), "hw (8)") == ["5", ""]
    assert "`dropped: testbo_102`" in capsys.readouterr().out
    decide(two, "dropped: testbo_102")
    assert cells(fill(two, sheet, missing_as_zero=True), "hw (8)") == ["5", "0"]
    assert list(two.grades()) == ["testann_101"]
    assert [page.stem for page in two.into.glob("hw/feedback/*")] == ["testann_101"]


def test_a_canvas_group_gets_no_zero(classroom, capsys):
    classroom.grade({"team1_101_9001_hw.ipynb": classroom.notebook(why="")})
    sheet = gradebook(PEOPLE, {"hw (8)": ("10.00", {})})
    assert cells(fill(classroom, sheet, missing_as_zero=True), "hw (8)") == ["5", "", ""]
    assert "`partners hw: team1_101; STUDENT`" in capsys.readouterr().out
    decide(classroom, "partners hw: team1_101; Bo Test")
    assert cells(fill(classroom, sheet, missing_as_zero=True), "hw (8)") == ["5", "5", "0"]


def test_canvas_feedback_opens_under_the_name_of_the_upload(classroom, capsys):
    work, packed = classroom.notebook(why=""), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("hw.ipynb", work)
    classroom.grade(
        {
            "ann_1_11_my work.ipynb": work,
            "ann_1_12_data.csv": "",
            "bo_2_13_work.zip": packed.getvalue(),
            "cy_3_14_work.pdf": "%PDF",
        }
    )
    export(classroom.into, None, [], None, None, False)
    with zipfile.ZipFile(classroom.into / "hw/feedback.zip") as archive:
        assert archive.namelist() == ["ann_1_11_my work.ipynb", "bo_2_13_work.zip"]
        notebook = nbformat.reads(archive.read("ann_1_11_my work.ipynb").decode(), 4)
        inner = zipfile.ZipFile(io.BytesIO(archive.read("bo_2_13_work.zip")))
    nbformat.validate(notebook)
    assert "5 of 10 points" in notebook.cells[0].outputs[0].data["text/html"]
    assert inner.read("feedback.html").decode() == classroom.feedback("bo_2")
    assert "send them yourself: cy_3.html" in capsys.readouterr().out


@pytest.mark.parametrize("blind", [False, True])
def test_a_moodle_group_is_found_by_its_name_and_never_by_its_number(classroom, blind):
    classroom.grade(
        {
            moodle_file("Team_A: Lions", 13): classroom.notebook(why=""),
            moodle_file("Team B", 11): classroom.notebook(why="", root=""),
            moodle_file("Default group", 0): classroom.notebook(why="", squares=""),
        }
    )
    groups = {11: "Team_A: Lions", 12: "Team_A: Lions", 13: "Team B", 14: "Default group", 15: "C"}
    people = [{"id": id, "name": f"N{id} Test", "group": group} for id, group in groups.items()]
    rows = fill(classroom, worksheet(people, blind=blind), missing_as_zero=True)
    assert cells(rows, "Grade") == ["5", "5", "2", "3", "0"]
    assert sorted(row["score"] for row in classroom.grades().values()) == ["2", "3", "5", "5"]
    assert sorted(zipfile.ZipFile(classroom.into / "hw/feedback.zip").namelist()) == [
        "Team A Lions_13_assignsubmission_file_/feedback.html",
        "Team B_11_assignsubmission_file_/feedback.html",
    ]
    # Another assignment's worksheet has no groups, and by chance the same numbers.
    shutil.rmtree(classroom.into)
    classroom.grade({moodle_file("Team A", 13): classroom.notebook(why="")})
    with pytest.raises(UserError, match="None of the graded students"):
        fill(classroom, worksheet([{"id": 13, "name": "Bo Test"}]))


def test_moodle_blind_marking(classroom):
    people = [{"id": id, "name": f"N{id} Test"} for id in (7, 8, 9)]
    files = {moodle_file("Participant", 7): classroom.notebook(why="")}
    rows = classroom.grade(files, roster=saved(classroom, worksheet(people, blind=True)))
    assert {label: row["status"] for label, row in rows.items()} == {
        "Participant_7": "graded",
        "Participant_8": "missing",
        "Participant_9": "missing",
    }
    for blind in (True, False):  # Identities are revealed in between.
        assert cells(fill(classroom, worksheet(people, blind=blind)), "Grade") == ["5", "", ""]


def test_moodle_is_given_nothing_that_it_would_skip(classroom, capsys):
    people = [{"id": id, "name": f"N{id} Test", "comment": "Kept."} for id in range(1, 6)]
    people[2]["open"], people[4]["time"] = "No", "Friday, 2 October 2026, 9:00 PM"
    classroom.grade(
        {moodle_file(p["name"], p["id"]): classroom.notebook(why="") for p in people[:4]}
    )
    with classroom.review() as review:
        for label, points in (("N1 Test_1", 6), ("N2 Test_2", -9)):
            student = review.ask("student", review.id_of(label))
            review.post(
                student["adjustment"], {"type": "Adjustment", "points": points, "reason": "."}
            )
            for doubt in review.ask("student", review.id_of(label))["doubts"]:
                review.post(doubt, {"type": "Settled", "text": doubt["text"]})
    rows = fill(classroom, worksheet(people, "100.00"), missing_as_zero=True)
    assert cells(rows, "Grade") == ["", "0", "", "50", ""]
    assert "Last modified (grade)" in rows[0] and "Feedback comments" not in rows[0]
    said = capsys.readouterr().out
    for line in (
        "would skip: N1",
        "locked in Moodle: N3",
        "had it: N5",
        "before you upload the feedback",
    ):
        assert line in said
    for column in (None, "Grade"):
        with pytest.raises(UserError, match="scale Fail/Pass"):
            fill(classroom, worksheet(people, "Fail\nPass"), column=column)


def test_next_years_class_is_stopped(classroom):
    def year(ids):
        people = {id: f"Test, N{id}" for id in ids}
        files = {
            canvas_file(name, id, id): classroom.notebook(why="") for id, name in people.items()
        }
        return files, gradebook(people, {"hw (8)": ("10.00", {})})

    (files, sheet), (next_files, next_sheet) = year(range(1, 6)), year(range(5, 11))
    classroom.grade(files)
    with pytest.raises(UserError, match="only 1 of the 6 students.*--into"):
        fill(classroom, next_sheet)
    before = classroom.grade(files, roster=saved(classroom, sheet))
    for options in ({}, {"roster": saved(classroom, next_sheet)}):
        with pytest.raises(UserError, match="For a new class"):
            classroom.grade(next_files, **options)
    assert classroom.regrade(HOMEWORK) == before
    both = saved(classroom, year(range(1, 11))[1])  # It was a second section after all.
    assert len(classroom.grade(next_files, roster=both)) == 10
    assert cells(fill(classroom, next_sheet), "hw (8)") == ["5"] * 6
