"""What one student handed in at one time."""

from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from course_cli.grading.lms.download import File
from course_cli.grading.people import Sender


@dataclass
class Upload:
    sender: Sender
    files: list[File] = field(default_factory=list)
    late: bool = False
    time: str = ""  # Blackboard's time of the attempt.
    serial: int = 0  # Rises with each attempt, where the system tells.
    feedback_name: str = ""  # The name under which the system takes feedback back.


def renamed(file: File, first: str | None) -> File:
    return replace(file, path=PurePosixPath(first or "", *file.path.parts[1:]))
