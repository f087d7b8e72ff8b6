"""What Moodle's worksheets say about a piece of work, and what blind marking hides."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from course_cli.grading.attempts import Attempt
from course_cli.grading.people import Person
from course_cli.grading.register import Identity, Register
from course_cli.grading.term import Line

_FURTHEST_ZONE = timedelta(hours=14)


@dataclass
class Listed:
    times: dict[int, str] = field(default_factory=dict)  # By the attempt's number.
    extended_to: str = ""
    doubt: str = ""


def _came_after(time: str, attempt: Attempt) -> bool:
    """Whether it lies between our storing the upload and now, whatever the worksheet's zone."""
    earliest = datetime.fromisoformat(time).replace(tzinfo=UTC) - _FURTHEST_ZONE
    stored = attempt.received and datetime.fromisoformat(attempt.received).astimezone(UTC)
    return bool(stored and stored < earliest <= datetime.now(UTC))


def as_listed(
    register: Register, chapter: str, circle: list[Identity], attempts: list[Attempt]
) -> Listed:
    """Moodle's downloads have no times, but the worksheet that came next has the latest one."""
    senders, found = register.senders[chapter], Listed()
    sent = [attempt for attempt in attempts if attempt.sender.system == "moodle"]
    sheets: dict[int, list[Person]] = defaultdict(list)
    for listing in (mention for identity in circle for mention in identity.listings):
        is_ours = not sent or any(
            register.is_row_of(listing, senders[a.sender.label]) for a in sent
        )
        if listing.roster and listing.chapter == chapter and is_ours:
            sheets[listing.roster.number].append(listing.person)
    changed, is_draft = "", False
    for number, people in sorted(sheets.items()):
        # An old worksheet may be exported after a newer one, and must not take an extension back.
        found.extended_to = max(person.extended_to for person in people) or found.extended_to
        if not (before := [attempt for attempt in sent if attempt.number < number]):
            continue
        last, time = before[-1], max(person.submitted for person in people)
        if time and time not in found.times.values():
            if time > found.times.get(last.number, time) or _came_after(time, last):
                changed = max(changed, time * (last is sent[-1]))
            else:
                found.times.setdefault(last.number, time)
        is_draft = last is sent[-1] and any(person.is_draft for person in people)
    if is_draft:
        found.doubt = "Moodle calls this a draft, which was not submitted: does it count?"
    if changed:
        found.doubt = (
            f"Moodle has a change of {changed[:16]}, after the upload that was graded: "
            "grade a fresh download, and confirm the score only if that has nothing new"
        )
    return found


def hidden_by_blind_marking(register: Register, chapter: str) -> list[Line]:
    """Return the lines of the term file whose student could be any of the anonymous ones."""
    here = [mention for mention in register.mentions if mention.chapter == chapter]
    numbers = {m.person.lms_id for m in here if m.is_anonymous}
    is_revealed = any(m.roster and not m.is_anonymous and m.person.lms_id in numbers for m in here)
    if is_revealed or not any(mention.identity.is_anonymous for mention in here):
        return []
    placed = {mention.identity for mention in here if mention.is_anonymous or not mention.roster}
    kinds = ("extension", "late", "dropped", "partners", "group")
    lines = (line for kind in kinds for line in register.term.all(kind, chapter))
    return [line for line in lines if not placed.issuperset(register.named_in([line]))]
