"""Pack the finished feedback pages, each under the name and in the form that the LMS needs."""

import io
import re
import zipfile
from pathlib import PurePosixPath

from nbformat.v4 import new_code_cell, new_notebook, new_output

from course_cli.files import notebook_text, write_atomically
from course_cli.grading.attempts import Attempt
from course_cli.grading.cohort import Cohort
from course_cli.grading.lms import moodle
from course_cli.grading.standing import Row, Status


def _zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _as_notebook(page: bytes) -> bytes:
    """The page is an output, since a text cell would read the student's words as Markdown."""
    text = page.decode()
    shown = {"text/html": text[text.index("<main>") : text.rindex("</body>")]}
    cell = new_code_cell(
        "# Your feedback is below. Running this cell would clear it.", id="feedback"
    )
    cell.outputs = [new_output("display_data", shown)]
    kernel = {"name": "python3", "display_name": "Python 3"}  # Or Jupyter would ask for one.
    return notebook_text(new_notebook(cells=[cell], metadata={"kernelspec": kernel})).encode()


def _in_form(page: bytes, name: str) -> bytes | None:
    """Canvas hands a file back under the name of the student's upload, whatever is in it."""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".ipynb":
        return _as_notebook(page)
    if suffix == ".zip":
        return _zipped({"feedback.html": page})
    return page if suffix == ".html" else None


def _attempts_name(attempt: Attempt) -> str:
    name, paths = attempt.feedback_name, [file.path for file in attempt.files]
    if attempt.sender.system != "canvas" or any(name.endswith(path) for path in paths):
        return name
    # A folder from an earlier version has the upload's number, but not which file that was.
    is_sure = len(paths) == 1 and attempt.serial
    return re.sub(r"feedback\.html$", lambda _: paths[0], name) if is_sure else ""


def _name_for(cohort: Cohort, row: Row) -> str:
    register, work = cohort.register, cohort.works[row.work]
    (member,) = (member for member in work.members if member.identity.key == row.person)
    senders = register.senders[cohort.name]
    own = [
        attempt
        for attempt in work.attempts
        if attempt.feedback_name
        and (
            (m := senders[attempt.sender.label]).identity is member.identity or m in register.teams
        )
    ]
    if own:
        return _attempts_name(max(own, key=lambda attempt: (attempt.serial, attempt.number)))
    is_team = any(senders[label] in register.teams for label in work.labels)
    here = (m.sender for m in member.identity.listings if m.chapter == cohort.name and not is_team)
    return next((moodle.feedback_name(sender) for sender in here if sender.system == "moodle"), "")


def pack_feedback(cohort: Cohort, rows: list[Row]) -> list[Row]:
    """Write feedback.zip, and return those whose page the LMS can't deliver from it."""
    folder, files, undelivered = cohort.store.folder / cohort.name, {}, []
    attempts = cohort.register.attempts[cohort.name]
    takes_a_zip = any(attempt.feedback_name for attempt in attempts)
    for row in rows:
        if not row.why_not_final or row.status is Status.UNREADABLE:
            page = (folder / "feedback" / f"{row.file_name}.html").read_bytes()
            name = _name_for(cohort, row)
            if content := _in_form(page, name):
                files[name] = content
            elif takes_a_zip:
                undelivered.append(row)
            else:
                files[f"{row.file_name}.html"] = page
    write_atomically(folder / "feedback.zip", _zipped(files))
    return undelivered
