"""How late a piece of work was, and what that costs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from course_cli.grading.attempts import Attempt, History
from course_cli.grading.register import Identity, Register
from course_cli.grading.results import Result
from course_cli.grading.term import TERM, Line, Penalty

_DAY = timedelta(days=1)
_UNTIL_TOLD = f"until a `late` line in {TERM} says more"


@dataclass(frozen=True)
class Rules:
    """What the term file means for one piece of work. Times are by the course's wall clock."""

    penalty: Penalty | None = None
    usual: datetime | None = None  # The deadline.
    due: datetime | None = None  # The same, with its extension.
    grace: timedelta = timedelta()
    extension: Line | None = None
    told: Line | None = None  # How late the instructor says that it was.
    times: Mapping[int, datetime] = field(default_factory=dict)  # By the attempt's number.


@dataclass(frozen=True)
class Lateness:
    is_late: bool = False
    days: int | None = None  # None if only the fact is known.
    points: float = 0
    time: datetime | None = None
    due: datetime | None = None
    doubt: str = ""


def _times(
    register: Register, chapter: str, circle: list[Identity], attempts: list[Attempt]
) -> dict[int, datetime]:
    """Moodle's downloads have no times, but the worksheet that came next has the latest one."""
    texts = {attempt.number: attempt.time for attempt in attempts if attempt.time}
    senders = register.senders[chapter]
    sent = {a.number: senders[a.sender.label] for a in attempts if a.sender.system == "moodle"}
    for listing in (mention for identity in circle for mention in identity.listings):
        time, roster = listing.person.submitted, listing.roster
        if time and roster and listing.chapter == chapter:
            own = (n for n, sender in sent.items() if register.is_row_of(listing, sender))
            before = [number for number in own if number < roster.number]
            is_stale = any(texts.get(number) == time for number in before)
            if before and not is_stale:
                texts.setdefault(before[-1], time)
    line = register.term.one("time zone")
    zone = line.zone if line else UTC
    times = {number: datetime.fromisoformat(text) for number, text in texts.items()}
    return {
        number: time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time
        for number, time in times.items()
    }


def _by_student(register: Register, kind: str, chapter: str) -> dict[Identity, Line]:
    found: dict[Identity, Line] = {}
    for line in register.term.all(kind, chapter):
        (identity,) = register.named_in([line])
        if identity in found and found[identity].chapter == line.chapter:
            raise line.mistake(f"line {found[identity].number} is about them too. Keep one.")
        found[identity] = line
    return found


def _require_comparable(register: Register, chapter: str, line: Line) -> None:
    attempts = register.attempts[chapter]
    times = [datetime.fromisoformat(attempt.time) for attempt in attempts if attempt.time]
    if any(time.tzinfo for time in times) and not register.term.one("time zone"):
        raise line.mistake("say by which clock, in a line such as `time zone: Europe/Paris`.")
    is_listed = any(p.submitted for r in register.rosters[chapter] for p in r.people)
    is_told = times or is_listed or any(attempt.sender.system == "canvas" for attempt in attempts)
    if attempts and line.kind == "deadline" and not is_told:
        raise line.mistake(
            f"nothing says when {chapter} was handed in. In Moodle, give its grading worksheet as "
            "--roster. Otherwise take this line away, and write `late` lines instead."
        )


def rules_for(register: Register, chapter: str) -> Callable[[list[Identity], list[Attempt]], Rules]:
    penalty, deadline, grace = (
        register.term.one(kind, chapter) for kind in ("late penalty", "deadline", "grace")
    )
    extensions, told = (_by_student(register, kind, chapter) for kind in ("extension", "late"))
    for line in [deadline, *extensions.values()]:
        if line and line.time:
            _require_comparable(register, chapter, line)
    usual = deadline.time if deadline else None

    def end_of(extension: Line) -> datetime:
        if extension.span is None:
            return extension.time or datetime.max
        return (usual or datetime.min) + extension.span

    def rules(circle: list[Identity], attempts: list[Attempt]) -> Rules:
        # One member's extension is the whole group's, since they hand in together.
        extension = max(
            (extensions[i] for i in circle if i in extensions), key=end_of, default=None
        )
        due = usual
        if extension and (usual or extension.time):
            due = max(end_of(extension), usual or datetime.min)
        said = next((told[i] for i in circle if i in told), None)
        if said and said.time and not due:
            raise said.mistake(f"a time needs a `deadline` for {chapter}. Or write it as `2 days`.")
        return Rules(
            penalty.penalty if penalty else None,
            usual,
            due,
            (grace and grace.span) or timedelta(),
            extension,
            said,
            _times(register, chapter, circle, attempts),
        )

    return rules


def has_more_time(rules: Rules, now: datetime) -> bool:
    """Whether an extension still runs. With no deadline to add it to, a chapter's own may."""
    if not rules.extension:
        return False
    return now <= rules.due if rules.due else bool(rules.extension.chapter)


def _measure(rules: Rules, alike: Sequence[Attempt], is_flagged: bool) -> Lateness:
    extension, told = rules.extension, rules.told
    time = min((rules.times[a.number] for a in alike if a.number in rules.times), default=None)
    time = (told and told.time) or time
    if extension and extension.time is None and extension.span is None:
        return Lateness(time=time)
    if told and told.span is not None:
        over = told.span
        if extension and extension.span:
            over -= extension.span
        elif extension and extension.time and rules.usual and rules.due:
            over -= rules.due - rules.usual
    elif time and rules.due:
        over = time - rules.due
    else:
        doubt = ""
        if is_flagged and extension:
            doubt = "Canvas calls this late, but not whether it kept to the extension"
            return Lateness(doubt=f"{doubt}; nothing is charged {_UNTIL_TOLD}")
        if rules.due and not any(attempt.sender.system == "canvas" for attempt in alike):
            doubt = f"it is not known when this was handed in; nothing is charged {_UNTIL_TOLD}"
        if is_flagged and rules.penalty and rules.penalty.is_daily:
            doubt = f"Canvas calls this late, but not by how much; one day is charged {_UNTIL_TOLD}"
        return Lateness(is_flagged, time=time, doubt=doubt)
    if over <= rules.grace:
        return Lateness(time=time)
    return Lateness(True, math.ceil(over / _DAY), time=time, due=time and rules.due)


def lateness(rules: Rules, history: History, results: Mapping[str, Result], top: float) -> Lateness:
    """Work that came again unchanged is as early as its first upload."""
    counted = history.counted
    wording = results[counted.contents].wording
    alike = [
        attempt
        for attempt in history.attempts
        if attempt is counted or (wording and results[attempt.contents].wording == wording)
    ]
    # An upload by email has no flag, and so can't clear that of one that came through Canvas.
    flags = [a.number not in history.on_time for a in alike if a.sender.system == "canvas"]
    found = _measure(rules, alike, bool(flags) and all(flags))
    if not (penalty := rules.penalty):
        return replace(found, doubt="")
    points = penalty.amount.points(top) * ((found.days or 1) if penalty.is_daily else 1)
    most = penalty.most.points(top) if penalty.most else top
    return replace(found, points=round(min(points, most, top) * found.is_late, 2))
