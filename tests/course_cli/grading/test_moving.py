"""Grade on a Linux machine, mark and export on a Mac, and go back for the late work."""

import shutil
import subprocess
import sys
import unicodedata
import zipfile

import pytest
from helpers import assert_refused, course, grades, read_csv
from marking import Review

STUDENTS = ["José Müller", "Ann", "ann", "김민준", "Aux"]
# A process that dies amid a transaction leaves a half-written store, and a journal to undo it with.
KILLED_WHILE_WRITING = """
import os, sqlite3, sys
store = sqlite3.connect(sys.argv[1])
store.execute("PRAGMA cache_size = 1")
store.executemany("INSERT INTO entries VALUES (NULL, 'hw', 'Decision', ?)", [("x" * 9000,)] * 50)
os._exit(1)
"""


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def as_on_a_mac(files, folder):
    """Names lose their case, accents come apart, and the Finder leaves its files everywhere."""
    written = {}
    for name, content in files.items():
        name = unicodedata.normalize("NFD", name)
        path = written.setdefault(name.casefold(), folder / name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        for clutter in (f"._{path.name}", ".DS_Store"):
            path.with_name(clutter).write_bytes(b"\x00\x05\x16\x07\xff")
    assert len(written) == len(files)


@pytest.mark.skipif(sys.platform != "linux", reason="it plays the Mac on a Linux file system")
def test_a_grading_folder_survives_the_way_home_and_back(classroom, tmp_path_factory, monkeypatch):
    handed_in = {f"{s}/hw.ipynb": classroom.notebook(why=f"Says {s}.") for s in STUDENTS}
    before = classroom.grade(handed_in)
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, classroom.into / "store.db"])
    for stale in (".grading.lock", ".writing.lock", ".store.backup.db.partial"):
        (classroom.into / stale).write_text("4242\nanother-machine\n")
    packed = shutil.make_archive(tmp_path_factory.mktemp("post") / "grading", "zip", classroom.into)
    with zipfile.ZipFile(packed) as archive:
        files = {m.filename: archive.read(m) for m in archive.infolist() if not m.is_dir()}
    assert "store.db-journal" in files
    shutil.rmtree(classroom.into)

    home, packages = tmp_path_factory.mktemp("My Course é"), tmp_path_factory.mktemp("packages")
    as_on_a_mac(files, home / "grading")
    (packages / "numpy-9.0.dist-info").mkdir()
    for linux_only in ("landlockpy", "pyseccomp"):
        (packages / f"{linux_only}.py").write_text("raise ImportError")
    (home / "class.csv").write_text(
        'Student,ID,Section,hw (7)\nPoints Possible,,,10\n"Müller, José",101,A,\n', "utf-8"
    )
    with monkeypatch.context() as at_home:
        for name, value in {"PYTHONPATH": str(packages), "LOGNAME": "home", "TZ": "NZ"}.items():
            at_home.setenv(name, value)
        with Review(home, "hw") as review:
            assert grades(home / "grading", "hw") == before
            for points, student in enumerate(STUDENTS):
                review.post_mark(student, "why", points + 1)
        assert course("export", "class.csv", cwd=home).returncode == 0
        assert_refused(course("grade", "hw", cwd=home), "solutions")
    marked = grades(home / "grading", "hw")
    assert [marked[student]["score"] for student in STUDENTS] == ["6", "7", "8", "9", "10"]
    assert read_csv(home / "grading/class-filled.csv")[-1]["hw (7)"] == "6"
    with zipfile.ZipFile(home / "grading/hw/feedback.zip") as archive:
        assert len({name.casefold() for name in archive.namelist()}) == len(STUDENTS)

    # A real Mac has one file under both spellings of a name, and hands back the decomposed one.
    for name in filter(lambda name: not name.isascii(), files_in(home / "grading")):
        if unicodedata.is_normalized("NFC", name):
            path = home / "grading" / name
            path.replace(path.with_name(unicodedata.normalize("NFD", path.name)))
    shutil.copytree(home / "grading", classroom.into)
    late = {name: text.encode() for name, text in handed_in.items()}
    late = {name: late[name] for name in late if not name.startswith("ann")}
    as_on_a_mac(late | {"Zoë/hw.ipynb": classroom.notebook().encode()}, classroom.folder / "late")
    said = classroom.command("grade", "hw", "late").stdout
    assert "Scores that moved: none" in said and "again" not in said
    back = classroom.grades()
    assert back.pop("Zoë")["to_mark"] == "1" and back == marked
    pages = [path.name for path in (classroom.into / "hw/feedback").glob("[!.]*")]
    assert len(pages) == len(STUDENTS) + 1 and "Aux.html" not in pages
    assert "6 of 10 points" in classroom.feedback("José Müller")
