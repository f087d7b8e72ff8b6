"""Blackboard: the names in its downloads."""

import re
from contextlib import suppress

from course_cli.errors import Unreadable, UserError
from course_cli.grading.lms.download import File
from course_cli.grading.lms.times import serial_of, time_in
from course_cli.grading.lms.upload import Context, Reading, Upload, renamed
from course_cli.grading.people import Sender

# Before the time stands the word for "attempt", in the course's language.
_NAME = re.compile(
    r"(?P<who>[^_]*_.+?)_[^_\d]+_(?P<day>20\d\d-[01]\d-[0-3]\d)-(?P<clock>[0-2]\d(-[0-5]\d){2})"
    r"(_(?P<file>.+)|\.txt)"
)


def _time(match: re.Match[str]) -> str:
    return f"{match['day']} {match['clock'].replace('-', ':')}"


def claims(file: File) -> bool:
    match = _NAME.fullmatch(file.path.parts[0])
    return bool(match and time_in(_time(match)))


def _user_on(receipt: File) -> str:
    """A receipt starts "Name: Jo Doe (j_doe)"."""
    with suppress(Unreadable):
        first = receipt.read()[:500].decode(errors="replace").partition("\n")[0]
        if match := re.search(r"\(([^()]+)\)\s*$", first):
            return match[1]
    return ""


def _assignment(names: set[str], receipts: dict[str, File], context: Context) -> str:
    """Return the start that is the assignment's, as it and a user name may hold underscores."""
    one = min(names)
    starts = [one[: place + 1] for place, letter in enumerate(one) if letter == "_"]
    starts = [s for s in starts if all(name.startswith(s) and name != s for name in names)]
    if not starts:
        raise UserError(
            f"Nothing was changed: {context.download} holds several Blackboard assignments. "
            "Grade one at a time."
        )
    for name, receipt in receipts.items():
        if (start := name.removesuffix(_user_on(receipt))) in starts:
            return start
    known = {s: sum(context.known.has_name(n.removeprefix(s)) for n in names) for s in starts}
    best = [start for start in starts if start in context.assignments]
    best = best or [start for start in starts if known[start] == max(known.values())]
    if len(best) > 1 and not known[best[0]]:
        # Among strangers: a class does not share the start of its user names, nor is that a number.
        plausible = [s for s in best if not re.match(r"\d+_", one.removeprefix(s))]
        best = best[-1:] if len(names) > 1 else plausible or best
    if len(best) > 1:
        users = " or ".join(one.removeprefix(start) for start in best)
        raise UserError(
            f"Nothing was changed: in {context.download}, {one} could be {users}. Keep "
            "Blackboard's .txt files in the download, or download the whole class."
        )
    return best[0]


def read(files: list[File], context: Context) -> Reading:
    matches = [(f, match) for f in files if (match := _NAME.fullmatch(f.path.parts[0]))]
    receipts = {match["who"]: file for file, match in matches if not match["file"]}
    assignment = _assignment({match["who"] for _, match in matches}, receipts, context)
    reading = Reading("blackboard")
    for file, match in matches:
        user = match["who"].removeprefix(assignment)
        time = _time(match)
        upload = Upload(Sender(user, user, "blackboard"), time=time, serial=serial_of(time))
        upload.assignment = assignment
        if match["file"]:
            upload.files.append(renamed(file, match["file"]))
        else:
            reading.ignore(file, "Blackboard's receipts")
        reading.uploads.append(upload)
    return reading
