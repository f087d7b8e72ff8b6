"""Look after the chapter's files in the folder that a student's code runs in."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def lent(scratch: Path, files: Mapping[str, Path]) -> Iterator[None]:
    """Put files there for a while. If the student's code is in their way, its check fails."""
    for name, path in files.items():
        with suppress(OSError):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).unlink(missing_ok=True)
            shutil.copyfile(path, scratch / name)
    try:
        yield
    finally:
        for name in files:
            with suppress(OSError):
                (scratch / name).unlink()


def stamps(scratch: Path, names: Iterable[str]) -> set[tuple[str, int, int, int]]:
    """Return something for each file that changes when it is written, moved or replaced."""
    found = set()
    for name in names:
        with suppress(OSError):
            status = (scratch / name).stat()
            found.add((name, status.st_ino, status.st_size, status.st_ctime_ns))
    return found
