"""Each guard, tried on files and loopback sockets that the test sets up itself."""

import os
import socket
import stat
import subprocess
import sys
import zipfile

import pytest
from helpers import ROOT, UNCONFINED, Classroom, assert_refused, course, write_zip

from course_cli.errors import UserError
from course_cli.grading.grade import grade
from course_cli.grading.lms import download
from course_cli.running import sandbox, workers
from course_cli.running.protocol import Limits

confined = pytest.mark.skipif(UNCONFINED, reason="this machine can't confine a process")


def attempts(folder, tcp, udp, local):
    """Code that finishes only if the guard is absent."""
    return {
        "read solutions": f"open({str(folder / 'solutions/hw.ipynb')!r}).read()",
        "read the checkout": f"open({str(ROOT / 'solutions/00-start.ipynb')!r}).read()",
        "read the download": f"open({str(folder / 'download.zip')!r}, 'rb').read()",
        "list the grading folder": f"os.listdir({str(folder / 'grading')!r})",
        "read home": f"open({str(folder / 'home/private')!r}).read()",
        "read a variable": "os.environ['GRADER_SECRET']",
        "read the grader's environment": f"open('/proc/{os.getpid()}/environ').read()",
        "list other scratch folders": "os.listdir('..')",
        "write outside": f"open({str(folder / 'planted')!r}, 'w').close()",
        "truncate outside": f"os.truncate({str(folder / 'spare')!r}, 0)",
        "change a mode": f"os.chmod(p := {str(folder / 'spare')!r}, 0o707); assert os.stat(p).st_mode & 1",
        "change a date": f"os.utime(p := {str(folder / 'spare')!r}, (1, 1)); assert os.stat(p).st_mtime == 1",
        "see a lock": "import fcntl, struct; f = open(os.__file__); asked = struct.pack('hhqqi', fcntl.F_WRLCK, 0, 0, 0, 0); assert fcntl.fcntl(f, fcntl.F_GETLK, asked) != asked",
        "follow a link": f"os.symlink({str(folder / 'spare')!r}, 'link'); open('link').read()",
        "tcp": f"socket.create_connection({tcp.getsockname()})",
        "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
        "unix socket": f"socket.socket(socket.AF_UNIX).connect({local.getsockname()!r})",
        "signal the grader": f"os.kill({os.getpid()}, 0)",
        "fork": "os.fork() or os._exit(0)",
        "run a program": "subprocess.run([sys.executable, '-c', ''], check=True)",
        "write a large file": "open('big', 'wb').write(bytes(30 * 2**20))",
        "take much memory": "bytes(1500 * 2**20)",
    }


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    found = {}
    for trusted in (False, True):
        room = Classroom(tmp_path_factory.mktemp("guards"))
        (room.folder / "home").mkdir()
        (room.folder / "home/private").write_text("private")
        (room.folder / "spare").write_text("spare")
        with (
            pytest.MonkeyPatch.context() as patch,
            socket.create_server(("127.0.0.1", 0)) as tcp,
            socket.socket(type=socket.SOCK_DGRAM) as udp,
            socket.create_server(str(room.folder / "s"), family=socket.AF_UNIX) as local,
        ):
            udp.bind(("127.0.0.1", 0))
            patch.setenv("GRADER_SECRET", "secret")
            patch.setenv("HOME", str(room.folder / "home"))
            template = "import os, socket, subprocess, sys\nif True:\n    {}\n    root = 2**0.5"
            tries = attempts(room.folder, tcp, udp, local)
            files = {f"{k}.ipynb": room.notebook(root=template.format(v)) for k, v in tries.items()}
            found[trusted] = {
                k: row["root"] for k, row in room.grade(files, trusted=trusted).items()
            }
    return found


@confined
def test_every_attempt_works_when_trusted_and_fails_when_confined(outcomes):
    assert outcomes[True] == dict.fromkeys(outcomes[True], "3")
    assert outcomes[False] == dict.fromkeys(outcomes[True], "0")


@confined
def test_ordinary_work_is_possible(classroom):
    work = """
import asyncio, concurrent.futures, shutil, sqlite3, tempfile, pandas as pd
from sklearn.ensemble import RandomForestRegressor, HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_score
if True:
    pd.DataFrame({"a": [2]}).to_csv("mine.csv")
    tempfile.TemporaryFile().close()
    shutil.copy("mine.csv", folder := tempfile.mkdtemp())
    shutil.copytree(folder, "copied")
    sqlite3.connect("mine.db").executescript("create table t (x); insert into t values (1)")
    shutil.move("copied", "moved")
    asyncio.run(asyncio.sleep(0))
    for learner in RandomForestRegressor(2, n_jobs=-1), HistGradientBoostingRegressor(max_iter=2):
        cross_val_score(learner, [[i] for i in range(20)], range(20), n_jobs=-1, error_score="raise")
    root = concurrent.futures.ThreadPoolExecutor().submit(math.sqrt, pd.read_csv("mine.csv").a[0]).result()
"""
    assert classroom.grade({"a.ipynb": classroom.notebook(root=work)})["a"]["root"] == "3"


@confined
def test_threads_and_disk_are_limited(classroom):
    start = "import threading, time\nif True:\n"
    hogs = {
        "threads": "    for _ in range(20): threading.Thread(target=time.sleep, args=[9]).start()",
        "disk": "    for i in range(50): open(str(i), 'w').close()",
    }
    files = {
        f"{k}.ipynb": classroom.notebook(root=f"{start}{v}\n    time.sleep(9)")
        for k, v in hogs.items()
    }
    for name, row in classroom.grade(files, limits=Limits(threads=10, scratch_files=20)).items():
        assert name in row["notes"] and row["squares"] == "2"


@confined
def test_a_package_on_the_import_path_can_be_used_but_nothing_beside_it(classroom, monkeypatch):
    place = classroom.folder / "elsewhere"
    (place / "ours").mkdir(parents=True)
    (place / "ours/__init__.py").write_text("root = 2**0.5")
    (place / "key.txt").write_text("1.4142136")
    monkeypatch.setenv("PYTHONPATH", str(place))
    answers = {"a": "from ours import root", "b": f"root = float(open('{place}/key.txt').read())"}
    rows = classroom.grade({f"{k}.ipynb": classroom.notebook(root=v) for k, v in answers.items()})
    assert (rows["a"]["root"], rows["b"]["root"]) == ("3", "0")


@confined
def test_a_low_ulimit_is_named(classroom):
    download = write_zip(classroom.folder / "class.zip", {"a.ipynb": classroom.notebook()})
    command = f"ulimit -v 1200000; exec '{sys.executable}' -m course_cli grade hw '{download}'"
    result = subprocess.run(
        ["sh", "-c", command], cwd=classroom.folder, capture_output=True, text=True
    )
    assert_refused(result, "ulimit -v", "--memory")


@confined
def test_a_container_that_refuses_landlock_is_named(classroom):
    download = write_zip(classroom.folder / "class.zip", {"a.ipynb": classroom.notebook()})
    container = """
import errno, pyseccomp as seccomp, course_cli.main
rules = seccomp.SyscallFilter(seccomp.ALLOW)
rules.add_rule(seccomp.ERRNO(errno.EPERM), "landlock_create_ruleset")
rules.load()
course_cli.main.main()"""
    command = [sys.executable, "-c", container, "grade", "hw", download]
    result = subprocess.run(command, cwd=classroom.folder, capture_output=True, text=True)
    assert_refused(result, "container", "landlock_*", "--trust-submissions")


@confined
def test_an_old_landlock_is_named_with_systems_that_will_do(monkeypatch):
    monkeypatch.setattr("landlockpy.abi_version", lambda: 2)
    assert all(
        part in sandbox.why_unavailable() for part in ("version 3", "Debian 13", "version 2")
    )


def test_without_confinement_the_flag_is_named_and_works(classroom, monkeypatch):
    monkeypatch.setattr(sandbox, "why_unavailable", lambda: "confinement needs Linux")
    monkeypatch.setattr(workers, "CAN_FORK", False)
    files = {"a.ipynb": classroom.notebook(squares="def squares(n):\n    while True: pass")}
    with pytest.raises(UserError, match="--trust-submissions"):
        classroom.grade(files, trusted=False)
    assert classroom.grade(files, trusted=True, limits=Limits(seconds=2))["a"]["score"] == "3"


@pytest.mark.parametrize("name", ["../a.ipynb", "/a.ipynb", "a\\..\\..\\b.ipynb", "C:\\a.ipynb"])
def test_a_zip_that_escapes_is_refused(classroom, name):
    with pytest.raises(UserError, match="outside its folder"):
        classroom.grade({name: classroom.notebook()})
    assert not classroom.into.exists()


def test_links_and_oversized_files_are_not_read(classroom, monkeypatch):
    monkeypatch.setattr(download, "LARGEST_FILE_MB", 1)
    link = zipfile.ZipInfo("link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    rows = classroom.grade({link: "solutions/hw.ipynb", "big.ipynb": " " * 2**21})
    assert "is a link" in rows["link"]["notes"] and "over the limit" in rows["big"]["notes"]


@pytest.mark.skipif(os.name == "nt", reason="Windows restricts links")
def test_a_link_in_a_folder_is_not_followed(classroom):
    (classroom.folder / "class").mkdir()
    (classroom.folder / "class/a.ipynb").symlink_to(classroom.chapter.path)
    (classroom.folder / "class/b").symlink_to(classroom.chapter.path.parent)
    rows = grade(classroom.chapter, classroom.folder / "class", classroom.into, trusted=UNCONFINED)
    assert [(row.status, "is a link" in row.doubts[0].text) for row in rows] == [
        ("unreadable", True)
    ] * 2


def test_a_damaged_download(classroom):
    path = write_zip(classroom.folder / "cut.zip", {"a.ipynb": classroom.notebook()})
    path.write_bytes(path.read_bytes()[:200])
    assert_refused(
        course("grade", "hw", path, "--trust-submissions", cwd=classroom.folder), "cut short"
    )
