"""`course review`: open nbgrader's formgrader, and pass its marks on to the grade files."""

import threading
from contextlib import suppress
from pathlib import Path

from course_cli.chapter.model import pick_chapter
from course_cli.errors import UserError
from course_cli.grading.folder import locked, open_folder, require_folder
from course_cli.grading.reports.write import publish_all
from course_cli.grading.results import Row
from course_cli.student.start import serve_jupyter

_REFRESH_SECONDS = 3


def _refresh(into: Path) -> dict[str, list[Row]]:
    with open_folder(into, wait=60) as folder:
        return publish_all(folder)


def _follow_marks(into: Path, stop: threading.Event) -> None:
    database = into / "gradebook.db"
    seen = database.stat().st_mtime_ns
    while not stop.wait(_REFRESH_SECONDS):
        # Excel may hold grades.csv open; the next turn tries again.
        with suppress(OSError, UserError):
            if (changed := database.stat().st_mtime_ns) != seen:
                _refresh(into)
                seen = changed


def review(into: Path, chapter: str | None) -> dict[str, list[Row]]:
    """Serve formgrader until it is stopped, and return the results as they then stand."""
    require_folder(into)
    with locked(into, "marking"):
        names = list(_refresh(into))
        page = "/formgrader/gradebook"
        if chapter or len(names) == 1:
            name = pick_chapter(names, chapter or names[0])
            page += f"/{name}/{name}"
        stop = threading.Event()
        follower = threading.Thread(target=_follow_marks, args=(into, stop))
        follower.start()
        try:
            serve_jupyter(
                "jupyter_server",
                into,
                f"--ServerApp.default_url={page}",
                "--ServerApp.open_browser=True",
                # Formgrader would set its login cookie for one page only, and then load forever.
                "--IdentityProvider.cookie_options=path=/",
            )
        finally:
            stop.set()
            follower.join()
        return _refresh(into)
