"""What one student handed in at one time, and what a download's names are read against."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from course_cli.grading.lms.download import File
from course_cli.grading.people import Known, Sender

NOBODYS = "no student's work"


@dataclass
class Upload:
    sender: Sender
    files: list[File] = field(default_factory=list)
    late: bool = False
    time: str = ""  # In ISO form, with its offset if the system gives one.
    serial: int = 0  # Rises with each attempt, where the system tells.
    feedback_name: str = ""  # The name under which the system takes feedback back.
    assignment: str = ""  # What Blackboard calls it.


@dataclass
class Context:
    download: str
    chapter: str
    chapters: Sequence[str] = ()
    known: Known = field(default_factory=Known)
    assignments: Sequence[str] = ()  # Of the chapter's earlier attempts.
    system: str = ""  # As --lms named it.
    notebooks: Sequence[str] = ()  # The course's own files' names, with no suffix.


@dataclass
class Reading:
    """Every file of a download is in one upload, or is ignored for a reason."""

    system: str
    uploads: list[Upload] = field(default_factory=list)
    ignored: dict[str, list[File]] = field(default_factory=dict)

    def ignore(self, file: File, reason: str) -> None:
        self.ignored.setdefault(reason, []).append(file)


def renamed(file: File, first: str | None) -> File:
    return replace(file, path=PurePosixPath(first or "", *file.path.parts[1:]))


def is_notebook(file: File) -> bool:
    return file.path.suffix.lower() == ".ipynb" and ".ipynb_checkpoints" not in file.path.parts
