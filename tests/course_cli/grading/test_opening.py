"""Downloads and sheets, as systems and people really save them."""

import gzip
import io
import shutil
import subprocess
import tarfile
import unicodedata
import zipfile

import openpyxl
import pytest
from helpers import SQUARES, assert_refused, grades, read_csv, write_zip
from openpyxl.styles import Font

from course_cli.errors import UserError
from course_cli.files import windows_forbids
from course_cli.grading.lms import download
from course_cli.grading.lms.download import open_download
from course_cli.grading.lms.sheets import read_roster
from course_cli.grading.lms.table import number, read_tables
from course_cli.running import workers

CLASS = {"ann_101_9001_hw.ipynb": "a", "bob_102_9002_hw.ipynb": "b"}
GRADEBOOK = [
    ["Student", "ID", "Section", "hw (7)"],
    ["    Points Possible", None, None, 10],
    ["Müller, José", 101, "A", None],
]


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


def unflagged(files, encoding):
    """Return a zip whose names are in an encoding that it does not state."""
    raw = {name: name.encode(encoding) for name in files}
    stand_ins = {name: chr(ord("Q") + n) * len(raw[name]) for n, name in enumerate(files)}
    data = zipped({stand_ins[name]: content for name, content in files.items()})
    for name in files:
        data = data.replace(stand_ins[name].encode(), raw[name])
    return data


def tarred(files, mode="w:gz"):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            member = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            data = content.encode() if isinstance(content, str) else content
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


def workbook(sheets, bold=(), far=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for place in bold:
        sheet[place].font = Font(bold=True)
    for place in far:
        sheet[place] = "x"
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.fixture
def opened(tmp_path):
    def opened(data, name="download.zip"):
        (tmp_path / name).write_bytes(data)
        with open_download(tmp_path / name) as files:
            return {file.path.as_posix(): file.read().decode("latin-1") for file in files}

    return opened


@pytest.fixture
def tables(tmp_path):
    def tables(data, name="sheet.xlsx"):
        (tmp_path / name).write_bytes(data)
        return list(read_tables(tmp_path / name))

    return tables


@pytest.mark.parametrize(
    ("name", "form", "encoding"),
    [
        ("José Müller", "NFD", "utf-8"),
        ("José Müller", "NFC", "utf-8"),
        ("José Müller", "NFC", "cp437"),
        ("김민준 王芳", "NFD", "utf-8"),
    ],
)
def test_a_name_is_the_same_from_every_system(opened, name, form, encoding):
    files = {unicodedata.normalize(form, f"{name}/hw.ipynb"): "a"}
    for data in (unflagged(files, encoding), zipped(files), tarred(files)):
        assert opened(data) == {f"{name}/hw.ipynb": "a"}


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_tar_is_known_by_its_content_and_a_cut_one_is_refused(opened, mode):
    data = tarred({f"./{name}": text for name, text in CLASS.items()} | {"._x": ""}, mode)
    assert opened(data, "class.tar.gz") == opened(data, "class") == CLASS
    # A plain tar is cut between two students, where nothing is half there.
    with pytest.raises(UserError, match="cut short"):
        opened(data[: 1024 if mode == "w" else -6])


@pytest.mark.skipif(not shutil.which("tar"), reason="there is no tar")
def test_the_systems_own_tar(opened, tmp_path):
    (tmp_path / "Zoë").mkdir()
    (tmp_path / "Zoë" / f"{'long' * 40}.ipynb").write_text("a")
    made = subprocess.run(["tar", "cf", "-", "Zoë"], cwd=tmp_path, capture_output=True, check=True)
    assert opened(gzip.compress(made.stdout)) == {f"Zoë/{'long' * 40}.ipynb": "a"}


def test_a_tar_has_the_limits_of_a_zip(opened, monkeypatch):
    link = tarfile.TarInfo("a.ipynb")
    link.type, link.linkname = tarfile.SYMTYPE, "b.ipynb"
    with pytest.raises(UserError, match="is a link"):
        opened(tarred({link: "", "b.ipynb": "b"}))
    with pytest.raises(UserError, match="outside its folder"):
        opened(tarred({"../a.ipynb": "a"}))
    monkeypatch.setattr(download, "LARGEST_UNPACKED_MB", 1)
    with pytest.raises(UserError, match="over 1 MB unpacked"):
        opened(tarred({"a.ipynb": " " * 2**21}))


@pytest.mark.parametrize(
    ("name", "inside"),
    [
        ("submissions.zip", CLASS),
        ("Downloads/week 4.zip", CLASS),
        ("submissions (2).zip", {"ann/hw.ipynb": "a", "bob/hw.ipynb": "b"}),
        ("submissions.zip", {"ann_101_9001_hw.ipynb": "a"}),
        (
            "gradebook_ML_HW_2026-02-07-09-00-00.zip",
            {"HW_j_attempt_2026-02-06-11-56-44_hw.ipynb": "a"},
        ),
    ],
)
def test_a_class_that_was_zipped_twice(opened, name, inside, capsys):
    assert opened(zipped({name: zipped(inside), "notes.txt": "", "__MACOSX/._a": ""})) == inside
    assert "Ignored notes.txt" in capsys.readouterr().out
    assert opened(tarred({name: zipped(inside)})) == inside


@pytest.mark.parametrize(
    ("name", "inside"),
    [
        ("ann.zip", {"hw.ipynb": "a", ".ipynb_checkpoints/hw-checkpoint.ipynb": "", "d/x.csv": ""}),
        ("ann.zip", {"work/hw.ipynb": "a", "work/hw-Copy1.ipynb": "b"}),
        ("ann/submissions.zip", {"hw.ipynb": "a"}),
        ("ann_101_9001_submissions.zip", {"draft/hw.ipynb": "a", "final/hw.ipynb": "b"}),
        ("Ann_12_assignsubmission_file/submissions.zip", {"a/hw.ipynb": "a", "b/hw.ipynb": "b"}),
    ],
)
def test_one_students_own_zip_is_not_the_class(opened, name, inside):
    assert list(opened(zipped({name: zipped(inside)}))) == [name]


def test_a_zip_that_could_be_either_is_refused(opened):
    with pytest.raises(UserError, match="a class or one student's work"):
        opened(zipped({"may.zip": zipped({"june/hw.ipynb": "a", "april/hw.ipynb": "b"})}))
    with pytest.raises(UserError, match="submissions.zip in .* cut short"):
        opened(zipped({"submissions.zip": zipped(CLASS)[:50]}))
    assert list(opened(zipped({"ann.zip": zipped(CLASS)[:50]}))) == ["ann.zip"]


def test_formatting_past_the_data_is_no_part_of_a_sheet(tables):
    (clean,) = tables(workbook({"a": GRADEBOOK}))
    assert clean[2] == ["Müller, José", "101", "A", ""]
    assert tables(workbook({"empty": [], "a": GRADEBOOK}, bold=["Z1048576", "XFD2"])) == [clean]
    with pytest.raises(UserError, match="spans more than 5,000,000 cells"):
        tables(workbook({"a": GRADEBOOK}, far=["XFD9000"]))


def test_the_sheet_is_not_guessed(tmp_path):
    path, names = tmp_path / "book.xlsx", [["Name"], ["Ann"]]
    path.write_bytes(workbook({"Notes": [["Room 4", "Mondays"]] * 9, "Class": names}))
    assert [person.name for person in read_roster(path)] == ["Ann"]
    for sheet in (names, GRADEBOOK):
        path.write_bytes(workbook({"Last year": sheet, "This year": sheet}))
        with pytest.raises(UserError, match="Several sheets"):
            read_roster(path)


def test_any_damage_to_a_workbook_is_one_line(tables):
    whole = workbook({"a": GRADEBOOK})
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    damaged = [b"", whole[:2000], zipped({"a.txt": ""}), b"\xd0\xcf\x11\xe0 as with a password"]
    for name in ("xl/workbook.xml", "xl/worksheets/sheet1.xml", "[Content_Types].xml"):
        damaged.append(zipped(parts | {name: parts[name][:-40]}))
    for data in damaged:
        with pytest.raises(UserError, match="damaged or locked"):
            tables(data)
    with pytest.raises(UserError, match="Save it as CSV or .xlsx"):
        tables(whole, "sheet.numbers")


def test_numbers_as_spreadsheets_write_them():
    forms = ["1000.5", "1000,5", "1,000.50", "1.000,50", "1 000,5", "1.0005E+03", "１０００．５"]
    assert {number(form) for form in forms} == {1000.5} and number("100,000") == 100
    assert {number(text) for text in ("", "nan", "1,000,5", "1.2.3", "-1+1", "1e999")} == {None}


def test_a_space_after_each_separator(tables):
    assert tables(b'a, b\n"Doe, Jo", "1,5"\n', "sheet.csv")[0][1] == ["Doe, Jo", "1,5"]


def test_a_cell_may_hold_a_whole_essay(tables):
    essay = "<p>So, it is.</p>\n" * 20_000
    assert tables(f'a,b\n1,"{essay}"\n'.encode(), "sheet.csv")[0] == [["a", "b"], ["1", essay]]


def test_a_mac_tar_around_a_zip_reaches_a_workbooks_second_sheet(classroom):
    name = unicodedata.normalize("NFD", "müllerjosé_101_9001_hw.ipynb")
    inner = unflagged({name: classroom.notebook(why="")}, "utf-8")
    (classroom.folder / "class.tar.gz").write_bytes(tarred({"submissions.zip": inner}))
    sheets = {"Notes": [["Exported in May"]], "Grades": GRADEBOOK}
    (classroom.folder / "book.xlsx").write_bytes(workbook(sheets))
    classroom.command("grade", "hw", "class.tar.gz", "--roster", "book.xlsx")
    assert list(grades(classroom.into, "hw")) == ["müllerjosé_101"]
    classroom.command("export", "book.xlsx")
    assert read_csv(classroom.into / "book-filled.csv")[-1]["hw (7)"] == "5"
    (classroom.folder / "book.xlsx").write_bytes(workbook(sheets)[:3000])
    assert_refused(classroom.command("export", "book.xlsx"), "book.xlsx is damaged")


def test_names_that_windows_forbids(classroom, monkeypatch):
    assert all(map(windows_forbids, ["aux.py", "CON", "nul.tar.gz", "com1.py", "a:b", "a.", "a?"]))
    assert not any(map(windows_forbids, ["auxiliary.py", "con-1a2b.html", "com10.py", "José"]))
    monkeypatch.setattr(workers, "WINDOWS", True)
    files = {"a/aux.py": SQUARES, "b/aux.py": SQUARES, "b/hw.ipynb": classroom.notebook()}
    rows = classroom.grade(
        files | {"a/hw.ipynb": classroom.notebook(squares="from aux import squares")}
    )
    assert (rows["a"]["status"], rows["b"]["status"], rows["b"]["score"]) == (
        "review",
        "graded",
        "5",
    )
    assert "needs a file" in rows["a"]["notes"]
