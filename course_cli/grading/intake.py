"""Take a download into the store: every upload whole, unless it is all for another chapter."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from course_cli.errors import Unreadable, UserError
from course_cli.grading.attempts import Attempt, KeptFile, contents_of
from course_cli.grading.choose import Chooser, NotThisChapter
from course_cli.grading.lms.download import File
from course_cli.grading.lms.upload import Upload
from course_cli.grading.store import Store, now
from course_cli.running.protocol import MEGABYTE

LARGEST_UPLOAD_MB = 200
MOST_FILES_IN_UPLOAD = 1000


def require_this_chapter(
    uploads: Sequence[Upload], chooser: Chooser, download: Path, chapter: str
) -> None:
    """Refuse next week's download, even if a few students handed in this chapter there."""
    ours, foreign = 0, Counter[str]()
    for upload in uploads:
        try:
            chooser.choose(upload.files)
            ours += 1
        except NotThisChapter as error:
            foreign[error.chapter] += 1
        except Exception:  # It tells nothing here, and grading will report it.
            continue
        if 5 * ours >= len(uploads):
            return
    other = max(foreign, key=lambda name: (bool(name), foreign[name]), default="")
    if 2 * foreign.total() > len(uploads) and (other or foreign.total() > 1):
        what = (
            f"are {other}, not {chapter}" if other else f"hold none of the exercises of {chapter}"
        )
        raise UserError(
            f"Nothing was changed: {foreign.total()} of the {len(uploads)} uploads in {download} "
            f"{what}. Check the chapter and the download."
        )


def attempt_of(store: Store, upload: Upload, download: str) -> Attempt:
    """Keep an upload's files, the notebooks first."""
    files: list[KeptFile] = []
    room = LARGEST_UPLOAD_MB * MEGABYTE
    for file in sorted(upload.files, key=lambda f: (f.path.suffix != ".ipynb", f.path)):
        kept = KeptFile(file.path.as_posix(), file.size, file.modified)
        try:
            if room <= 0 or len(files) >= MOST_FILES_IN_UPLOAD:
                raise Unreadable(
                    f"{file.path.name} is past the limit of {LARGEST_UPLOAD_MB} MB "
                    f"or {MOST_FILES_IN_UPLOAD:,} files for one upload."
                )
            kept.content = store.keep(content := file.read())
            room -= len(content)
        except Unreadable as error:
            kept.problem = str(error)
        files.append(kept)
    dating = upload.late, upload.time, upload.serial, upload.feedback_name, upload.assignment
    return Attempt(upload.sender, files, contents_of(files), download, now(), *dating)


def files_of(store: Store, attempt: Attempt) -> list[File]:
    def opened(content: str) -> io.BytesIO:
        return io.BytesIO(store.file(content))

    return [
        File(PurePosixPath(f.path), f.size, f.modified, partial(opened, f.content), f.problem)
        for f in attempt.files
    ]
