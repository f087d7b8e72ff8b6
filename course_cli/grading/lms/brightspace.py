"""Brightspace: the names in its downloads."""

import re

from course_cli.errors import UserError
from course_cli.grading.lms.download import File
from course_cli.grading.lms.times import serial_of, time_in
from course_cli.grading.lms.upload import Context, Reading, Upload, renamed
from course_cli.grading.people import Sender

_NAME = re.compile(
    r"(?P<folder>(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - ).)*?(?<!\d)20\d\d\D(?:(?! - ).)*?\d\d(?:(?! - ).)*?))(?: - (?P<file>.+))?"
)


def claims(file: File) -> bool:
    return bool(_NAME.fullmatch(file.path.parts[0]))


def read(files: list[File], context: Context) -> Reading:
    reading = Reading("brightspace")
    for file in files:
        match = _NAME.fullmatch(file.path.parts[0])
        assert match
        sender = Sender(f"{match['name']}_{match['id']}", match["name"], "brightspace", match["id"])
        time, back = time_in(match["time"]), f"{match['folder']}/feedback.html"
        inner = match["file"] or (file.path.name if len(file.path.parts) == 1 else None)
        reading.uploads.append(
            Upload(sender, [renamed(file, inner)], False, time, serial_of(time), back)
        )
    undated = {(u.sender, u.feedback_name) for u in reading.uploads if not u.time}
    if len(undated) > len({sender for sender, _ in undated}):
        raise UserError(
            f"Nothing was changed: the dates in {context.download} can't be read, so neither can "
            "which upload is the latest. Set Brightspace to English, and download it again."
        )
    return reading
