"""Make and open a grading folder."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from course_cli.console import say
from course_cli.errors import UserError
from course_cli.files import write_atomically
from course_cli.grading.store import BACKUP, STORE, Store, create_store
from course_cli.grading.term import TERM

# A new field of a stored type needs a default. For any other change, raise this and migrate.
FORMAT = 2
_MARKER = "course-format"


@contextmanager
def locked(path: Path, job: str, wait: float = 0) -> Iterator[None]:
    """Hold a lock that the system releases if we are killed."""
    try:
        lock = FileLock(path / f".{job}.lock").acquire(timeout=wait)
    except Timeout:
        raise UserError(f"{path} is in use by another `course`. Let that finish first.") from None
    with lock:
        yield


def is_created(path: Path) -> bool:
    return (path / _MARKER).exists()


def create_folder(path: Path) -> None:
    if is_created(path):
        return
    # Anything stored would have left more behind than the store itself.
    if path.is_file() or any(not f.name.startswith((STORE, TERM)) for f in path.glob("[!.]*")):
        if (path / STORE).exists() or (path / "gradebook.db").exists():
            raise _bad_marker(path)
        raise UserError(f"{path} already holds other files. Name a new folder with --into.")
    path.mkdir(parents=True, exist_ok=True)
    with locked(path, "writing", wait=60):
        if not is_created(path):
            create_store(path)
            write_atomically(path / _MARKER, f"{FORMAT}\n")


def _bad_marker(path: Path) -> UserError:
    number = FORMAT if (path / STORE).exists() else 1
    return UserError(f"{path / _MARKER} is damaged or missing. Put just the number {number} in it.")


def _format(path: Path) -> int:
    marker = path / _MARKER
    if not any((path / name).exists() for name in (_MARKER, STORE, "gradebook.db")):
        raise UserError(f"Nothing has been graded in {path}. Run `course grade`, or use --into.")
    text = marker.read_text("utf-8-sig", "replace").strip() if marker.exists() else ""
    if not text.isdecimal() or int(text) < 1:
        raise _bad_marker(path)
    if int(text) > FORMAT:
        raise UserError(f"{path} was written by a newer version of the course. Upgrade to open it.")
    return int(text)


def _upgrade(path: Path) -> None:
    from course_cli.grading.format_1 import carry_over

    # "marking" is the lock that the release which wrote the folder holds.
    with locked(path, "writing", wait=600), locked(path, "marking"):
        if _format(path) == 1:
            if (path / BACKUP).exists():
                raise _bad_marker(path)  # It was upgraded before, and may hold newer marks.
            create_store(path)
            with closing(Store(path)) as store:
                with store.transaction():
                    carry_over(store)
                write_atomically(path / _MARKER, f"{FORMAT}\n")
                store.back_up()
            say(f"Upgraded {path}. Its old database, gradebook.db, stays as a backup.")


@contextmanager
def open_folder(path: Path) -> Iterator[Store]:
    if _format(path) < FORMAT:
        _upgrade(path)
    with closing(Store(path)) as store:
        yield store
