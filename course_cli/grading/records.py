"""What grading keeps beyond nbgrader's own tables, stored as JSON inside gradebook.db.

Released grading folders must stay readable: give a new field a default, and for any other change
raise FORMAT and migrate.
"""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from course_cli.grading.lms.layouts import Sender
from course_cli.running.verdict import Verdict

FORMAT = 1
# A cell worth no points, at the top of each notebook in formgrader. Marking it clears `review`.
REVIEW_CELL = "course-review"


def digest(*texts: str) -> str:
    """Identify an answer, whatever its spacing."""
    words = [word for text in texts for word in text.split()]
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:16]


@dataclass
class Mark:
    """What the gradebook holds for one cell. All but ``auto`` is the instructor's."""

    auto: float | None = None
    score: float | None = None
    extra: float | None = None
    comment: str | None = None

    @property
    def points(self) -> float | None:
        base = self.auto if self.score is None else self.score
        return None if base is None else base + (self.extra or 0)


@dataclass
class Record:
    """One student's submission of one chapter."""

    sender: Sender
    late: bool = False
    time: str = ""
    serial: int = 0
    feedback_name: str = ""
    unreadable: str = ""  # The cause, if it is.
    file_notes: list[str] = field(default_factory=list)
    file_doubts: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    history: list[str] = field(default_factory=list)  # Each version of their work, oldest first.
    graded_with: str = ""  # The version of the chapter.
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    # For each cell, the digest of the answer that a mark on it is about.
    subjects: dict[str, str] = field(default_factory=dict)
    # Every mark ever given, under "cell digest", so that it returns if its answer does.
    archive: dict[str, Mark] = field(default_factory=dict)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Record":
        record = cls(**fields)
        record.sender = Sender(**fields["sender"])
        record.verdicts = {cell: Verdict(**value) for cell, value in fields["verdicts"].items()}
        record.archive = {key: Mark(**value) for key, value in fields["archive"].items()}
        return record

    def keep(self, marks: dict[str, Mark]) -> None:
        """Archive the instructor's current marks under the answers that they are about."""
        for cell in marks.keys() & self.subjects.keys():
            key, mark = f"{cell} {self.subjects[cell]}", marks[cell]
            self.archive[key] = Mark(None, mark.score, mark.extra, mark.comment)
            if self.archive[key] == Mark():
                del self.archive[key]

    def kept(self, cell: str) -> Mark:
        return self.archive.get(f"{cell} {self.subjects[cell]}", Mark())
