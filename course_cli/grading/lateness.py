"""How late a piece of work was, and what that costs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from course_cli.grading.attempts import Attempt, History
from course_cli.grading.register import Identity, Register
from course_cli.grading.results import Result
from course_cli.grading.term import TERM, Line, Penalty
from course_cli.grading.worksheets import as_listed, hidden_by_blind_marking

_DAY = timedelta(days=1)
_HALF_A_YEAR, _FORTNIGHT, _A_CLASS = 180 * _DAY, 14 * _DAY, 5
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
    has_flags: bool = False  # Whether the chapter's work comes through Canvas.
    maybe_theirs: Sequence[Line] = ()  # Under blind marking.
    doubt: str = ""  # What a worksheet gives reason to ask, with or without a penalty.


@dataclass(frozen=True)
class Lateness:
    is_late: bool = False
    days: int | None = None  # None if only the fact is known.
    points: float = 0
    time: datetime | None = None
    due: datetime | None = None
    doubt: str = ""


def _times(
    register: Register, attempts: list[Attempt], listed: Mapping[int, str]
) -> dict[int, datetime]:
    texts = {**listed, **{attempt.number: attempt.time for attempt in attempts if attempt.time}}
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


def _all_times(register: Register, chapter: str) -> list[datetime]:
    texts = [attempt.time for attempt in register.attempts[chapter]]
    listed = {
        (p.lms_id, p.submitted) for roster in register.rosters[chapter] for p in roster.people
    }
    return [datetime.fromisoformat(text) for text in [*texts, *(t for _, t in listed)] if text]


def _require_plausible(line: Line, times: list[datetime]) -> None:
    """A slip in the year or the month would charge everybody, or nobody."""
    assert line.time
    first, last = (pick(time.replace(tzinfo=None) for time in times) for pick in (min, max))
    allowed = _FORTNIGHT if len(times) >= _A_CLASS else _HALF_A_YEAR
    if first - line.time > allowed or line.time - last > _HALF_A_YEAR:
        raise line.mistake(
            f"the work came between {first:%Y-%m-%d} and {last:%Y-%m-%d}, far from "
            f"{line.time:%Y-%m-%d}. Check the year and the month."
        )


def _precedes(register: Register, chapter: str, penalty: Line) -> bool:
    """Whether the term's penalty began only with a chapter that was graded after this one."""
    starts = {name: own[0].number for name, own in register.attempts.items() if own}
    due = [starts.get(x.chapter, math.inf) for x in register.term.lines if x.kind == "deadline"]
    return not penalty.chapter and starts.get(chapter, 0) < min(due, default=0)


def _require_sense(register: Register, chapter: str, has_flags: bool) -> None:
    term, times = register.term, _all_times(register, chapter)
    penalty, deadline = term.one("late penalty", chapter), term.one("deadline", chapter)
    extensions, told = term.all("extension", chapter), term.all("late", chapter)
    dated = [line for line in [deadline, *extensions] if line and line.time]
    if dated and any(time.tzinfo for time in times) and not term.one("time zone"):
        raise dated[0].mistake("say by which clock, in a line such as `time zone: Europe/Paris`.")
    if not (deadline and deadline.time):
        is_free = not (penalty and penalty.penalty and penalty.penalty.amount.size)
        if (
            penalty
            and times
            and not (is_free or has_flags or told or _precedes(register, chapter, penalty))
        ):
            raise penalty.mistake(
                f"{chapter} has no deadline, so nobody would be charged. Add `deadline {chapter}: "
                f"DATE`, or `late penalty {chapter}: 0 points`."
            )
        return
    if times:
        _require_plausible(deadline, times)
    elif register.attempts[chapter] and not has_flags:
        raise deadline.mistake(
            f"nothing says when {chapter} was handed in. In Moodle, give its grading worksheet as "
            "--roster. Otherwise take this line away, and write `late` lines instead."
        )
    earliest = min(line.time for line in term.lines if line.kind == "deadline" and line.time)
    for line in extensions:
        if line.time and line.time < (due := deadline.time if line.chapter else earliest):
            raise line.mistake(
                f"it ends before the deadline, {due:%Y-%m-%d %H:%M}. Correct it, or take it away."
            )
    for line in told:
        if line.time and abs(line.time - deadline.time) > _HALF_A_YEAR:
            raise line.mistake("that is over half a year from the deadline. Check the year.")


def rules_for(register: Register, chapter: str) -> Callable[[list[Identity], list[Attempt]], Rules]:
    penalty, deadline, grace = (
        register.term.one(kind, chapter) for kind in ("late penalty", "deadline", "grace")
    )
    extensions, told = (_by_student(register, kind, chapter) for kind in ("extension", "late"))
    has_flags = any(attempt.sender.system == "canvas" for attempt in register.attempts[chapter])
    _require_sense(register, chapter, has_flags)
    unplaced = hidden_by_blind_marking(register, chapter)
    usual = deadline.time if deadline else None

    def end_of(extension: Line) -> datetime:
        if extension.span is None:
            return extension.time or datetime.max
        return (usual or datetime.min) + extension.span

    def rules(circle: list[Identity], attempts: list[Attempt]) -> Rules:
        listed = as_listed(register, chapter, circle, attempts)
        # One member's extension is the whole group's, since they hand in together.
        granted = [extensions[i] for i in circle if i in extensions]
        if listed.extended_to:
            end = datetime.fromisoformat(listed.extended_to)
            granted.append(Line(Path(), 0, "extension", chapter, time=end))
        extension = max(granted, key=end_of, default=None)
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
            _times(register, attempts, listed.times),
            has_flags,
            unplaced if any(identity.is_anonymous for identity in circle) else (),
            listed.doubt,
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
        if (rules.due or rules.has_flags) and all(a.sender.system != "canvas" for a in alike):
            charged = (
                "it is charged as their late upload was" if is_flagged else "nothing is charged"
            )
            doubt = f"it is not known when this was handed in; {charged} {_UNTIL_TOLD}"
        elif is_flagged and rules.penalty and rules.penalty.is_daily:
            doubt = f"Canvas calls this late, but not by how much; one day is charged {_UNTIL_TOLD}"
        return Lateness(is_flagged, time=time, doubt=doubt)
    if over <= rules.grace:
        return Lateness(time=time)
    return Lateness(True, math.ceil(over / _DAY), time=time, due=time and rules.due)


def _may_have_been_late(rules: Rules, history: History, attempt: Attempt) -> bool:
    if attempt.sender.system == "canvas":
        return attempt.number not in history.on_time
    time = rules.times.get(attempt.number)
    return not (time and rules.due and time <= rules.due + rules.grace)


def _doubt_of_a_line(rules: Rules, found: Lateness, late_before: int) -> str:
    kinds = {line.kind for line in rules.maybe_theirs}
    if "late" in kinds or (found.is_late and "extension" in kinds):
        return (
            f"under blind marking, a line of {TERM} may be theirs: export once names are revealed"
        )
    if rules.told and late_before:  # Nothing records which upload a line was written for.
        return (
            f"is their `late` line in {TERM} right for late upload {late_before + 1}, which counts?"
        )
    return ""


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
    earlier = history.attempts[: history.attempts.index(alike[0])]
    late_before = [attempt for attempt in earlier if _may_have_been_late(rules, history, attempt)]
    is_flagged = all(flags) if flags else any(a.sender.system == "canvas" for a in late_before)
    found = _measure(rules, alike, is_flagged)
    if not (penalty := rules.penalty):
        return replace(found, doubt=rules.doubt)
    doubts = [rules.doubt, found.doubt, _doubt_of_a_line(rules, found, len(late_before))]
    found = replace(found, doubt="; ".join(filter(None, doubts)))
    points = penalty.amount.points(top) * ((found.days or 1) if penalty.is_daily else 1)
    most = penalty.most.points(top) if penalty.most else top
    return replace(found, points=round(min(points, most, top) * found.is_late, 2))
