"""Blackboard: the names in its downloads."""

import re

from course_cli.grading.lms.download import File
from course_cli.grading.lms.upload import Upload, renamed
from course_cli.grading.people import Sender

_NAME = re.compile(r"(?P<who>.+_.+)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)")


def assignment_name(files: list[File]) -> str:
    """Return the start that all names share, as both it and a user name may hold underscores."""
    found = (_NAME.fullmatch(file.path.parts[0]) for file in files)
    names = [match["who"].split("_")[:-1] for match in found if match]
    shared = []
    for words in zip(*names, strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    return "_".join(shared) + "_"


def upload_of(file: File, assignment: str) -> Upload | None:
    if not (match := _NAME.fullmatch(file.path.parts[0])):
        return None
    user, time = match["who"].removeprefix(assignment), match["time"]
    return Upload(
        Sender(user, user, "blackboard"),
        [renamed(file, match["file"])] if match["file"] else [],
        time=f"{time[:10]} {time[11:].replace('-', ':')}",
        serial=int(time.replace("-", "")),
    )
