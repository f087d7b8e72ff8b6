"""Group a download's files by student, from the names that each system gives them."""

from dataclasses import replace
from pathlib import PurePosixPath

from course_cli.grading.lms import blackboard, canvas, moodle
from course_cli.grading.lms.download import File
from course_cli.grading.lms.upload import Upload, renamed
from course_cli.grading.people import Sender

_NOT_A_SUBMISSION = {".csv", ".tsv", ".xlsx", ".md", ".ini"}


def _from_lms(file: File, assignment: str) -> Upload | None:
    return (
        moodle.upload_of(file) or blackboard.upload_of(file, assignment) or canvas.upload_of(file)
    )


def _from_folder(file: File) -> Upload | None:
    top = PurePosixPath(file.path.parts[0])
    if len(file.path.parts) > 1:
        name, file = top.name, renamed(file, None)
    elif top.suffix.lower() in _NOT_A_SUBMISSION or top.name == "index.html":
        return None
    else:
        name = top.stem.removesuffix(".ipynb")
    return None if name.startswith(".") else Upload(Sender(name, name), [file])


def _is_wrapper(files: list[File], download: str, chapter: str) -> bool:
    """Whether the one top folder holds the class, and is not a single student's."""
    tops = {file.path.parts[0] for file in files if len(file.path.parts) > 1}
    loose = [file for file in files if len(file.path.parts) == 1 and _from_folder(file)]
    if len(tops) != 1 or loose or moodle.NAME.fullmatch(top := min(tops)):
        return False
    inside = [renamed(file, None) for file in files if len(file.path.parts) > 1]
    holders = {file.path.parts[0] for file in inside if file.path.suffix == ".ipynb"}
    holders.discard(".ipynb_checkpoints")
    return (
        "submi" in top.lower()
        or top in (download, chapter)
        or all(_from_lms(file, "") for file in inside)
        or (len(holders) > 1 and not any(name.startswith(chapter) for name in holders))
    )


def uploads(files: list[File], download: str, chapter: str) -> list[Upload]:
    """Return an upload for each student, or for each of their attempts if those have times."""
    while _is_wrapper(files, download, chapter):
        files = [renamed(file, None) for file in files if len(file.path.parts) > 1]
    assignment = blackboard.assignment_name(files)
    found: dict[tuple[str, str], list[Upload]] = {}
    for file in files:
        if upload := _from_lms(file, assignment) or _from_folder(file):
            found.setdefault((upload.sender.label, upload.time), []).append(upload)
    return [
        replace(max(parts, key=lambda part: part.serial), files=[f for p in parts for f in p.files])
        for parts in found.values()
    ]
