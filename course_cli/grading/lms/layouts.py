"""Work out whose each file is, from the names that Canvas, Moodle and Blackboard give them."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from course_cli.grading.lms.download import File

_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+(_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<who>.+_.+)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)")
_CANVAS = re.compile(
    r"(?P<prefix>(?:(?P<name>[^\s.-]*?)_)??(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+|(?<=_)\d+))"
    r"_((?P<upload>\d+)_(?P<file>.+)|(?P<page>(text|link)\.html))"
)
_NOT_A_SUBMISSION = {".csv", ".tsv", ".xlsx", ".md", ".ini"}


@dataclass(frozen=True)
class Sender:
    """A student as a download names them. ``label`` tells any two apart."""

    label: str
    name: str
    system: str = "folder"
    lms_id: str = ""

    @property
    def id(self) -> str:
        """The label, made safe for a file name, a URL and formgrader's unescaped HTML."""
        safe = re.sub(r"[^\w .,@-]", "_", self.label)[:50].strip(" .")
        return safe if safe == self.label else f"{safe}-{self.checksum}"

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self.label.encode()).hexdigest()[:6]


@dataclass
class Upload:
    """What one student handed in. Of several attempts, only the last is kept."""

    sender: Sender
    files: list[File] = field(default_factory=list)
    late: bool = False
    time: str = ""  # Blackboard's time of the attempt.
    serial: int = 0  # Rises with each attempt, where the system tells.
    feedback_name: str = ""  # The name under which the system takes feedback back.


def _renamed(file: File, first: str | None) -> File:
    return replace(file, path=PurePosixPath(first or "", *file.path.parts[1:]))


def _blackboard_assignment(files: list[File]) -> str:
    """Return the start that all names share, as both it and a user name may hold underscores."""
    found = (_BLACKBOARD.fullmatch(file.path.parts[0]) for file in files)
    names = [match["who"].split("_")[:-1] for match in found if match]
    shared = []
    for words in zip(*names, strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    return "_".join(shared) + "_"


def _from_lms(file: File, assignment: str) -> Upload | None:
    top = file.path.parts[0]
    if match := _MOODLE.fullmatch(top):
        sender = Sender(f"{match['name']}_{match['id']}", match["name"], "moodle", match["id"])
        back = f"{sender.label}_assignsubmission_file_/feedback.html"
        return Upload(sender, [_renamed(file, match["file"])], feedback_name=back)
    if match := _BLACKBOARD.fullmatch(top):
        user, time = match["who"].removeprefix(assignment), match["time"]
        return Upload(
            Sender(user, user, "blackboard"),
            [_renamed(file, match["file"])] if match["file"] else [],
            time=f"{time[:10]} {time[11:].replace('-', ':')}",
            serial=int(time.replace("-", "")),
        )
    if len(file.path.parts) == 1 and (match := _CANVAS.fullmatch(top)):
        name = match["name"] or ""
        label = f"{name}_{match['id']}".lstrip("_")
        return Upload(
            Sender(label, name or label, "canvas", match["id"]),
            [_renamed(file, match["file"] or match["page"])],
            late=bool(match["late"]),
            serial=int(match["upload"] or 0),
            feedback_name=f"{match['prefix']}_{match['upload'] or 0}_feedback.html",
        )
    return None


def _from_folder(file: File) -> Upload | None:
    top = PurePosixPath(file.path.parts[0])
    if len(file.path.parts) > 1:
        name, file = top.name, _renamed(file, None)
    elif top.suffix.lower() in _NOT_A_SUBMISSION or top.name == "index.html":
        return None
    else:
        name = top.stem.removesuffix(".ipynb")
    return None if name.startswith(".") else Upload(Sender(name, name), [file])


def _is_wrapper(files: list[File], download: str, chapter: str) -> bool:
    """Whether the one top folder holds the class, and is not a single student's."""
    tops = {file.path.parts[0] for file in files if len(file.path.parts) > 1}
    loose = [file for file in files if len(file.path.parts) == 1 and _from_folder(file)]
    if len(tops) != 1 or loose or _MOODLE.fullmatch(top := min(tops)):
        return False
    inside = [_renamed(file, None) for file in files if len(file.path.parts) > 1]
    holders = {file.path.parts[0] for file in inside if file.path.suffix == ".ipynb"}
    holders.discard(".ipynb_checkpoints")
    return (
        "submi" in top.lower()
        or top in (download, chapter)
        or all(_from_lms(file, "") for file in inside)
        or (len(holders) > 1 and not any(name.startswith(chapter) for name in holders))
    )


def uploads(files: list[File], download: str, chapter: str) -> list[Upload]:
    """Group a download's files by student."""
    while _is_wrapper(files, download, chapter):
        files = [_renamed(file, None) for file in files if len(file.path.parts) > 1]
    assignment = _blackboard_assignment(files)
    found: dict[str, Upload] = {}
    for file in files:
        if (new := _from_lms(file, assignment) or _from_folder(file)) is None:
            continue
        known = found.setdefault(new.sender.label, new)
        if new.time == known.time and new is not known:
            new.files += known.files
        if new.serial >= known.serial:
            found[new.sender.label] = new
        elif new.time == known.time:
            known.files = new.files
    return list(found.values())
