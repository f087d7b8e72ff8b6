"""Who is in each of Moodle's groups, when its worksheets tell of different days."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from course_cli.grading.attempts import Attempt
from course_cli.grading.lms import moodle
from course_cli.grading.people import Person, Roster, Sender


@dataclass
class Group:
    members: list[str] = field(default_factory=list)  # The participants' numbers.
    has_changed: bool = False  # The latest worksheet has others under its name.


def memberships(attempts: Sequence[Attempt], worksheets: Sequence[Roster]) -> dict[Sender, Group]:
    """Return each folder's members as they were first known, or nothing if none is a group's."""
    attempts = [attempt for attempt in attempts if attempt.sender.system == "moodle"]
    by_number: dict[str, Group] = {}  # A group keeps its number through a change of name.
    groups = {
        a.sender: by_number.setdefault(a.sender.lms_id or a.sender.name, Group()) for a in attempts
    }
    rows: dict[str, Person] = {}
    placed, is_by_group = set[str](), False
    ends = [*(worksheet.number for worksheet in worksheets), inf][1:]
    for worksheet, end in zip(worksheets, ends, strict=True):
        rows |= {person.lms_id: person for person in worksheet.people}
        # First the work that came before the worksheet, and then all until the next.
        for until in (worksheet.number, end):
            senders = list(dict.fromkeys(a.sender for a in attempts if a.number < until))
            if not (fit := moodle.fit(senders, list(rows.values()))).by_group:
                continue
            is_by_group = True
            for sender, people in fit.people.items():
                group, now = groups[sender], [person.lms_id for person in people]
                group.members = group.members or [id for id in now if id not in placed]
                group.has_changed = set(now) != set(group.members) if now else group.has_changed
                placed.update(group.members)
    return groups if is_by_group else {}
