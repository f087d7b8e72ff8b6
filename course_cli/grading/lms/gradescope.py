"""Gradescope: numbered folders, and the file that says whose they are."""

import re
from collections import defaultdict
from datetime import UTC, datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from course_cli.errors import UserError
from course_cli.grading.lms.download import File
from course_cli.grading.lms.times import serial_of
from course_cli.grading.lms.upload import Context, Reading, Upload, renamed
from course_cli.grading.people import Sender, folded

METADATA = "submission_metadata.yml"


class _Submitter(Struct):
    name: str = field(name=":name", default="")
    sid: str = field(name=":sid", default="")
    email: str = field(name=":email", default="")


class _Submission(Struct):
    submitters: Annotated[list[_Submitter], Meta(max_length=100)] = field(
        name=":submitters", default_factory=list
    )
    created: str = field(name=":created_at", default="")


def claims(file: File) -> bool:
    return bool(re.fullmatch(r"submission_\d+", file.path.parts[0])) or str(file.path) == METADATA


def _time(text: str) -> str:
    """Ruby writes "2026-04-26 17:34:00.861687000 Z", or an offset in place of the Z."""
    if not text:
        return ""
    time = datetime.fromisoformat(re.sub(r"(\.\d+)? ?(?=(Z|[+-]\d\d:\d\d)?$)", "", text))
    return str(time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC))


def _submissions(files: list[File], download: str) -> dict[str, _Submission]:
    import yaml

    file = next((file for file in files if str(file.path) == METADATA), None)
    if file is None:
        raise UserError(
            f"Nothing was changed: {download} lacks {METADATA}, which has the students' names. "
            "Use Gradescope's Export Submissions, or grade it nameless with --lms folder."
        )
    try:
        # This loader builds nothing but text, so an id keeps its zeros and no tag is obeyed.
        loaded = yaml.load(file.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        submissions = msgspec.convert(loaded, dict[str, _Submission])
        for submission in submissions.values():
            submission.created = _time(submission.created)
    except (yaml.YAMLError, ValueError, msgspec.ValidationError, RecursionError):
        raise UserError(f"{METADATA} in {download} is damaged. Download it again.") from None
    return submissions


def read(files: list[File], context: Context) -> Reading:
    reading, submissions = Reading("gradescope"), _submissions(files, context.download)
    holders = defaultdict(set)  # An id that several have, such as "N/A", is none.
    for who in (who for submission in submissions.values() for who in submission.submitters):
        holders[who.sid].add(folded(who.email or who.name))
    for file in files:
        folder = file.path.parts[0]
        if folder == METADATA:
            reading.ignore(file, "Gradescope's list of names")
            continue
        submission, senders = submissions.get(folder, _Submission()), []
        for who in submission.submitters:
            name = who.name or who.email or who.sid
            sid = who.sid * (len(holders[who.sid]) == 1)
            label = "_".join(dict.fromkeys(filter(None, [name, sid or who.email])))
            senders += [Sender(label, name, "gradescope", sid, who.email, folder)] * bool(name)
        time = submission.created
        reading.uploads += [
            Upload(sender, [renamed(file, None)], time=time, serial=serial_of(time))
            for sender in senders or [Sender(folder, folder)]
        ]
    return reading
