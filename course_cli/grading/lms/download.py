"""List the files in a folder, a zip or a tar. No name of theirs is written to disk or followed."""

import errno
import io
import lzma
import os
import re
import shutil
import stat
import tarfile
import tempfile
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from course_cli.console import say
from course_cli.errors import Unreadable, UserError
from course_cli.running.protocol import MEGABYTE

LARGEST_FILE_MB = 50
MOST_FILES = 100_000
LARGEST_UNPACKED_MB = 10_000  # Of a tar, or of an archive inside the download.
_ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", re.I)
_MOST_NOTEBOOKS_OF_ONE = 3  # Side by side in a zip. More may be a student each.
_UTF8_NAME = 0x800  # Among a zip member's flags.
_CLUTTER = {"__MACOSX", "__pycache__", ".git", ".venv", "venv", ".DS_Store", "Thumbs.db"}
_CLUTTER.add("Icon\r")  # Where the Finder keeps a folder's icon.
_DAMAGED = (
    *(OSError, EOFError, RuntimeError, ValueError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)
# What stands for a student in the names that the LMSs give: an id, a time, or a numbered folder.
_TAGGED = re.compile(r"_\d+_|_assignsubmission_|_\d{4}(-\d\d){5}|^\d+-\d+ - |^submission_\d+$")
_CALLED_A_CLASS = re.compile(r"(^|[\W_])submissions([\W_]|$)|^gradebook_", re.I)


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


def _require_few(count: int, name: object) -> None:
    if count > MOST_FILES:
        raise Unreadable(f"{name} holds more than {MOST_FILES:,} files. Split it.")


def _decoded(name: bytes) -> str:
    """macOS writes names in UTF-8 without saying so, and Windows in the code page of DOS."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(name, ["utf-8", "cp437"]).unicode_markup or ""


def _member_path(text: str, archive: str) -> PurePosixPath | None:
    """Return None for a folder or for clutter."""
    text = unicodedata.normalize("NFC", text.replace("\\", "/"))
    path = PurePosixPath(text)
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", text):
        raise Unreadable(f"{archive} is refused: {text!r} points outside its folder.")
    is_file = path.parts and not text.endswith("/")
    return path if is_file and not any(map(_is_clutter, path.parts)) else None


def _sortable(date_time: tuple[int, ...]) -> str:
    return "".join(f"{part:04}" for part in date_time[:6])


def _zipped(archive: zipfile.ZipFile, name: str) -> list[File]:
    _require_few(len(archive.infolist()), name)
    files = []
    for member in archive.infolist():
        text = member.filename
        if text == member.orig_filename and not (member.flag_bits & _UTF8_NAME or text.isascii()):
            text = _decoded(text.encode("cp437"))
        if path := _member_path(text, name):
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            opener = None if is_link else partial(archive.open, member)
            files.append(File(path, member.file_size, _sortable(member.date_time), opener))
    return files


def _part_of(spool: IO[bytes], start: int, size: int) -> IO[bytes]:
    spool.seek(start)
    return io.BytesIO(spool.read(size))


def _tarred(archive: tarfile.TarFile, name: str, spool: IO[bytes]) -> list[File]:
    """A compressed tar reads well only from start to end, so its files are copied to ``spool``."""
    files: dict[PurePosixPath, File] = {}
    unpacked = 0
    for count, member in enumerate(archive, 1):
        _require_few(count, name)
        _require_small(unpacked := unpacked + member.size, name)
        text = _decoded(member.name.encode("utf-8", "surrogateescape"))
        if member.isdir() or not (path := _member_path(text, name)):
            continue
        opener = partial(_part_of, spool, spool.tell(), member.size) if member.isreg() else None
        if opener and member.size <= LARGEST_FILE_MB * MEGABYTE:
            spool.write((archive.extractfile(member) or io.BytesIO()).read())
        modified = _sortable(time.gmtime(min(max(member.mtime, 0), 2**33)))
        files[path] = File(path, member.size, modified, opener)
    # tarfile takes a cut or a bad header for the end. The true end is a run of zeros.
    rest = archive.fileobj.read(16 * MEGABYTE) if archive.fileobj else b""
    if not rest or rest.strip(b"\0"):
        raise EOFError
    return list(files.values())


def _require_small(size: int, name: str) -> None:
    if size > LARGEST_UNPACKED_MB * MEGABYTE:
        raise Unreadable(f"{name} is over {LARGEST_UNPACKED_MB:,} MB unpacked. Split it.")


def _archived(stream: IO[bytes], name: str, stack: ExitStack) -> list[File]:
    """Go by the content: a browser may have unpacked a .tar.gz halfway, or renamed it."""
    start = stream.read(8)
    stream.seek(0)
    if start.startswith((b"Rar!", b"7z\xbc\xaf")):
        raise UserError(f"{name} is a RAR or 7z archive. Unpack it, and name the folder.")
    try:
        if start.startswith(b"PK"):
            return _zipped(stack.enter_context(zipfile.ZipFile(stream)), name)
        with tarfile.open(fileobj=stream, encoding="utf-8") as archive:
            return _tarred(archive, name, stack.enter_context(tempfile.TemporaryFile()))
    except _DAMAGED as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise UserError(
                f"There is no room to unpack {name}. Make room, or unpack it."
            ) from None
        raise Unreadable(
            f"{name} is not a zip or a tar, or is cut short. Download it again."
        ) from None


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


def _is_work(file: File) -> bool:
    name = file.path.name
    is_backup = ".ipynb_checkpoints" in file.path.parts
    return not is_backup and (name.lower().endswith(".ipynb") or bool(_ARCHIVE.search(name)))


def _tags(file: File) -> list[str]:
    return [part for part in file.path.parts if _TAGGED.search(part)]


def _holds_the_class(wrapped: File, inside: list[File], download: Path) -> bool:
    """Tell a class that was zipped twice from one student's own zip, or say what would."""
    work = list(filter(_is_work, inside))
    is_called_so = bool(_CALLED_A_CLASS.search(wrapped.path.name))
    if len({tags[0] for file in work if (tags := _tags(file))}) > 1:
        return True
    if is_called_so and len(wrapped.path.parts) == 1:
        return True
    if len(work) < 2:
        return any(map(_tags, work)) and is_called_so
    places = {file.path.parent for file in work}
    if len(places) == 1 and len(work) <= _MOST_NOTEBOOKS_OF_ONE and not is_called_so:
        return False
    raise UserError(
        f"{download} holds only {wrapped.path}, which may be a class or one student's work. "
        "For a class, take it out and grade that. For one student, unpack it into a folder "
        "with their name, and grade the folder around that."
    )


def _unwrapped(files: list[File], download: Path, stack: ExitStack) -> list[File]:
    """Put the files of an archive that is all the download's work, and is a class, in its place."""
    work = list(filter(_is_work, files))
    if len(work) != 1 or not _ARCHIVE.search(work[0].path.name) or not work[0].open:
        return files
    (wrapped,) = work
    name = wrapped.path.name
    # Blackboard's download has a time in its name, like each upload in it.
    if any(not _CALLED_A_CLASS.match(tag) for tag in _tags(wrapped)):
        return files
    _require_small(wrapped.size, name)
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    try:
        with work[0].open() as stream:
            shutil.copyfileobj(stream, copy)
        copy.seek(0)
        inside = _archived(copy, name, stack)
    except (*_DAMAGED, Unreadable) as error:
        if _CALLED_A_CLASS.search(name):
            raise UserError(f"{name} in {download} can't be opened: {error}") from None
        return files  # A student's damaged zip is theirs to hand in again.
    if not _holds_the_class(wrapped, inside, download):
        return files
    for file in files:
        if file is not wrapped:
            say(f"Ignored {file.path}, which is beside {name} and not in it.", "yellow")
    return inside


@contextmanager
def open_download(path: Path) -> Iterator[list[File]]:
    """Yield the files of an archive or a folder, or one notebook."""
    if not path.exists():
        raise UserError(f"There is no file or folder {path}. Check the path.")
    with ExitStack() as stack:
        if path.is_dir() or path.suffix == ".ipynb":
            whole = path.resolve()
            root = whole if whole.is_dir() else whole.parent
            files = list(islice(_on_disk(whole, root), MOST_FILES + 1))
            _require_few(len(files), path)
        else:
            files = _archived(stack.enter_context(path.open("rb")), path.name, stack)
        yield _unwrapped(files, path, stack)
