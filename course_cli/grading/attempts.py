"""What was handed in, and which attempt counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from course_cli.grading.marks import Choice
from course_cli.grading.people import Sender
from course_cli.grading.results import Doubt, Result, digest


class KeptFile(Struct, omit_defaults=True):
    path: str
    size: int = 0
    modified: str = ""
    content: str = ""  # Its name among the store's files.
    problem: str = ""  # Why it could not be kept.


class Attempt(Struct, omit_defaults=True):
    """One upload, whole, with where it came from."""

    sender: Sender
    files: list[KeptFile]
    contents: str  # The digest of the files.
    download: str
    received: str
    late: bool = False
    time: str = ""
    serial: int = 0  # Rises with each attempt, where the download tells.
    feedback_name: str = ""
    assignment: str = ""  # What Blackboard calls it.
    # From format 1, which kept one notebook: what it knew of the other files and earlier versions.
    notes: list[str] = []
    doubts: list[str] = []
    earlier_wordings: list[str] = []
    number: int = 0  # Its place in the store.


def contents_of(files: Sequence[KeptFile]) -> str:
    return digest(*sorted(f"{file.content} {file.problem} {file.path}" for file in files))


def is_new(attempt: Attempt, known: Sequence[Attempt]) -> bool:
    """Without a date, a return to an earlier upload is news too."""
    same = [a for a in (known if attempt.serial else known[-1:]) if a.serial == attempt.serial]

    def told(each: Attempt) -> tuple[str, bool, str]:
        return each.contents, each.late, each.feedback_name * bool(each.serial)

    return told(attempt) not in map(told, same)


@dataclass
class History:
    """One student's distinct attempts, oldest first, and what to make of them."""

    attempts: list[Attempt]
    counted: Attempt
    on_time: set[int]
    later: list[Attempt] = field(default_factory=list)  # Those that were passed over.
    doubts: list[Doubt] = field(default_factory=list)


def _dates(arrived: Sequence[Attempt]) -> dict[int, int]:
    """An attempt with no date is taken to follow all that had arrived before it."""
    dates, highest = {}, 0
    for attempt in arrived:
        highest = max(highest, attempt.serial)
        dates[attempt.number] = attempt.serial or highest
    return dates


def _passed_over(later: Attempt, result: Result) -> Doubt:
    if result.fault:
        text = f"a later upload is not graded yet: {result.fault}"
    elif result.unreadable:
        text = f"a later upload can't be read: {result.unreadable}"
    else:
        text = "a later upload has no answers in it"
    text = f"{text.removesuffix('.')}; the earlier one counts"
    return Doubt(text, digest("later", later.contents, str(later.serial)))


def _is_dated_before(
    counted: Attempt, others: Sequence[Attempt], results: Mapping[str, Result]
) -> bool:
    """Copying can change a file's own date, so that is a reason to ask and no more."""

    def date(attempt: Attempt) -> str:
        return max((file.modified for file in attempt.files), default="")

    ours, wording = date(counted), results[counted.contents].wording
    dates = (date(other) for other in others if results[other.contents].wording != wording)
    return any(len(theirs) == len(ours) and theirs > ours for theirs in dates)


def _unclear_order(
    arrived: Sequence[Attempt], counted: Attempt, results: Mapping[str, Result]
) -> Doubt | None:
    worked = [attempt for attempt in arrived if results[attempt.contents].has_work]
    wordings = [w for a in worked for w in [*a.earlier_wordings, results[a.contents].wording]]
    if counted.serial:
        if len({results[a.contents].wording for a in worked if a.serial == counted.serial}) > 1:
            text = "two different files came under one upload's name: is this the right one?"
            return Doubt(text, digest("twice", counted.contents))
    elif worked and worked[-1] is counted and _is_dated_before(counted, worked, results):
        text = "the file that came last is dated before one that came earlier: is it the latest?"
        return Doubt(text, digest("older", counted.contents))
    elif worked and len(set(wordings[wordings.index(wordings[-1]) :])) > 1:
        last = worked[-1]
        if last is counted or last.contents != counted.contents:
            text = (
                "a file that was graded before came again after a different one: is it the latest?"
            )
            return Doubt(text, digest("returned", str(last.number)))
    return None


def _rival_work(
    arrived: Sequence[Attempt], counted: Attempt, results: Mapping[str, Result], people: int
) -> Doubt | None:
    """Between two names, being later is not enough if they are partners or came in together."""
    worked = (attempt for attempt in arrived if results[attempt.contents].has_work)
    last = {a.sender.label: a for a in sorted(worked, key=lambda a: (a.serial, a.number))}
    for other in last.values():
        is_together = not (other.serial and counted.serial) and other.download == counted.download
        differs = results[other.contents].wording != results[counted.contents].wording
        if differs and other.sender.label != counted.sender.label and (people > 1 or is_together):
            text = (
                f"different work came under {other.sender.label} and {counted.sender.label}: does "
                "the right one count? If they are unrelated, give a --roster that lists both"
            )
            return Doubt(text, digest("rival", *sorted([counted.contents, other.contents])))
    return None


def history(
    arrived: Sequence[Attempt], results: Mapping[str, Result], choice: Choice | None, people: int
) -> History:
    """The latest readable attempt with work in it counts, unless a person chose another."""
    dates = _dates(arrived)
    first: dict[tuple[int, str], Attempt] = {}
    for attempt in sorted(arrived, key=lambda attempt: dates[attempt.number]):
        first.setdefault((attempt.serial, attempt.contents), attempt)
    attempts = list(first.values())
    # Canvas drops LATE from the same upload's name once an extension is granted.
    on_time = {first[a.serial, a.contents].number for a in arrived if not a.late}
    readable = [attempt for attempt in attempts if results[attempt.contents].is_readable]
    worked = [attempt for attempt in readable if results[attempt.contents].has_work]
    chosen = [attempt for attempt in readable if choice and attempt.number == choice.attempt]
    found = History(attempts, (chosen or worked or readable or attempts)[-1], on_time)
    found.later = later = [
        attempt
        for attempt in attempts[attempts.index(found.counted) + 1 :]
        if not attempt.serial or attempt.serial > found.counted.serial
    ]
    if choice and chosen:
        if unseen := [attempt for attempt in later if attempt.number > choice.newest]:
            text = "a later upload came after this attempt was chosen by hand"
            found.doubts.append(Doubt(text, digest("chosen", str(unseen[-1].number))))
        return found
    if later:
        found.doubts.append(_passed_over(later[-1], results[later[-1].contents]))
    rival = _rival_work(arrived, found.counted, results, people)
    if unclear := rival or _unclear_order(arrived, found.counted, results):
        found.doubts.append(unclear)
    return found
