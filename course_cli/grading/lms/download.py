"""List the files in a zip or a folder. Nothing is unpacked to disk, and no link is followed."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from course_cli.errors import Unreadable, UserError
from course_cli.running.protocol import MEGABYTE

LARGEST_FILE_MB = 50
MOST_FILES = 100_000
_CLUTTER = {"__MACOSX", "__pycache__", ".git", ".venv", "venv", ".DS_Store", "Thumbs.db"}
_DAMAGED = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    size: int
    modified: str  # Sorts by time.
    open: Callable[[], IO[bytes]] | None  # None for a link, a device or the like.
    problem: str = ""  # Why it can't be read, if that is known.

    def read(self) -> bytes:
        name, limit = self.path.name, LARGEST_FILE_MB * MEGABYTE
        if self.problem:
            raise Unreadable(self.problem)
        if self.open is None:
            raise Unreadable(f"{name} is a link or a special file, which is never followed.")
        if self.size > limit:
            raise Unreadable(f"{name} is over the limit of {LARGEST_FILE_MB} MB.")
        try:
            with self.open() as stream:
                return stream.read(limit)
        except _DAMAGED as error:
            raise Unreadable(f"{name} can't be opened: {error}") from None


def _is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith("._")


def _zipped(archive: zipfile.ZipFile, name: str) -> list[File]:
    if len(archive.infolist()) > MOST_FILES:
        raise Unreadable(f"{name} holds more than {MOST_FILES:,} files. Split it.")
    files = []
    for member in archive.infolist():
        text = unicodedata.normalize("NFC", member.filename.replace("\\", "/"))
        path = PurePosixPath(text)
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", text):
            raise Unreadable(f"{name} is refused: {text!r} points outside its folder.")
        if not text.endswith("/") and path.parts and not any(map(_is_clutter, path.parts)):
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            opener = None if is_link else partial(archive.open, member)
            modified = "".join(f"{part:04}" for part in member.date_time)
            files.append(File(path, member.file_size, modified, opener))
    return files


def _on_disk(path: Path, root: Path) -> Iterator[File]:
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode) and os.access(path, os.R_OK | os.X_OK):
        for child in sorted(path.iterdir()):
            if not _is_clutter(child.name):
                yield from _on_disk(child, root)
        return
    text = os.fsencode(path.relative_to(root).as_posix()).decode(errors="backslashreplace")
    opener = (lambda: path.open("rb")) if stat.S_ISREG(status.st_mode) else None
    name = PurePosixPath(unicodedata.normalize("NFC", text))
    yield File(name, status.st_size, f"{status.st_mtime_ns:020}", opener)


def unzipped(file: File) -> list[File]:
    """Return the files in a zip that a student handed in."""
    try:
        return _zipped(zipfile.ZipFile(io.BytesIO(file.read())), file.path.name)
    except _DAMAGED:
        raise Unreadable(f"{file.path.name} is a damaged zip.") from None


@contextmanager
def open_download(path: Path) -> Iterator[list[File]]:
    """Yield the files of a zip or a folder, or one notebook."""
    if not path.exists():
        raise UserError(f"There is no file or folder {path}. Check the path.")
    if path.is_dir() or path.suffix == ".ipynb":
        path = path.resolve()
        root = path if path.is_dir() else path.parent
        files = list(islice(_on_disk(path, root), MOST_FILES + 1))
        if len(files) > MOST_FILES:
            raise UserError(f"{path} holds more than {MOST_FILES:,} files. Split it.")
        yield files
        return
    try:
        archive = zipfile.ZipFile(path)
    except _DAMAGED:
        raise UserError(f"{path} is not a zip, or is cut short. Download it again.") from None
    with archive:
        yield _zipped(archive, path.name)
