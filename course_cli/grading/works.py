"""Sort a chapter's attempts into pieces of work, each with the students who get its score."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

from msgspec import Struct

from course_cli.errors import UserError
from course_cli.grading.attempts import Attempt
from course_cli.grading.lateness import Rules, rules_for
from course_cli.grading.lms import moodle
from course_cli.grading.people import Person, Roster, Sender
from course_cli.grading.register import Identity, Mention, Register
from course_cli.grading.results import Doubt, digest
from course_cli.grading.store import WHOLE_TERM, Store
from course_cli.grading.term import TERM, Line, parse_term, term_text


class Syllabus(Struct):
    """The course's chapters, so that the term file can name one before it is graded."""

    chapters: list[str]
    number: int = 0


@dataclass
class Member:
    identity: Identity
    sender: Sender
    listing: Person | None  # As a roster last had them.


@dataclass
class Work:
    attempts: list[Attempt]
    members: list[Member]  # Without those who dropped.
    sender: Sender
    rules: Rules
    labels: list[str]  # Every name that it came under.
    people: int  # How many may have handed it in.
    doubts: list[Doubt]  # About whose it is.


@lru_cache(maxsize=2)
def _register(store: Store, version: int, text: str) -> Register:
    graded = store.chapters()
    listed = [name for s in store.entries(WHOLE_TERM, Syllabus) for name in s.chapters]
    term = parse_term(store.folder, text, sorted({*graded, *listed}))
    attempts = {name: store.entries(name, Attempt) for name in graded}
    rosters = {name: store.entries(name, Roster) for name in (*graded, WHOLE_TERM)}
    return Register(attempts, rosters, term)


def register_of(store: Store, *, checked: bool = True) -> Register:
    """Return the same object for as long as the store and the term file say the same.

    Unless ``checked``, that file may name people whose download or roster is about to be added.
    """
    register = _register(store, store.version(), term_text(store.folder))
    if checked and register.mistakes:
        raise UserError(str(register.mistakes[0]))
    return register


def _latest_sender(attempts: list[Attempt]) -> Sender:
    """An upload that came by email has no id, but the student's others may."""
    return max(attempts, key=lambda a: (a.sender.system != "folder", a.serial, a.number)).sender


def member_of(identity: Identity, chapter: str, own: list[Attempt]) -> Member:
    listings = sorted(identity.listings, key=lambda mention: mention.chapter == chapter)
    sender = _latest_sender(own) if own else (listings or identity.mentions)[-1].sender
    return Member(identity, sender, listings[-1].person if listings else None)


def _declared(register: Register, chapter: str) -> dict[Line, list[Identity]]:
    """Return who shares work by the term file. A chapter's own line goes before the term's."""
    lines = register.term.all("partners", chapter) + register.term.all("group", chapter)
    taken: dict[Identity, Line] = {}
    found = {}
    for line in sorted(lines, key=lambda line: (not line.chapter, line.number)):
        named = register.named_in([line])
        if line.kind == "partners" and len(set(named)) == 1:
            raise line.mistake(f"{' and '.join(line.names)} are one person. Name their partner.")
        rivals = [(name, taken[i]) for name, i in zip(line.names, named, strict=True) if i in taken]
        for name, other in rivals:
            if other.chapter == line.chapter:
                raise line.mistake(f"{name} is in line {other.number} too. Put them all in one.")
        if not rivals:
            found[line] = named
            taken |= dict.fromkeys(named, line)
    return found


def _circles(sharing: list[list[Identity]]) -> list[list[Identity]]:
    """Merge the lists that have someone in common."""
    circles: dict[Identity, list[Identity]] = {}
    for together in sharing:
        merged = list(dict.fromkeys(i for each in together for i in circles.get(each, [each])))
        circles |= dict.fromkeys(merged, merged)
    return list({id(circle): circle for circle in circles.values()}.values())


def _is_a_student(named: list[Identity]) -> bool:
    """Whether a `group` line's first name is a member's too, as the id in Canvas's always is."""
    group, *members = named
    is_canvas = any(m.person.system == "canvas" and not m.is_anonymous for m in group.mentions)
    return is_canvas or group in members or bool(group.listings)


def _copy_of(identity: Identity, attempts: list[Attempt]) -> Hashable:
    """Return what is the same for all whom a download gives a copy of one submission."""
    sender = _latest_sender(attempts)
    if sender.system != "moodle":
        return sender.group
    names = (moodle.group_in_name(sender, mention.person) for mention in identity.listings)
    return (name := max(names, default="")) and (name, attempts[-1].contents)


def _doubt_of_members(team: Mention, members: list[Identity], register: Register) -> list[Doubt]:
    cure = f"write `group {team.chapter}: {team.sender.label}; STUDENT; STUDENT` in {TERM}"
    if not members:
        text = f"the worksheet does not tell who is in this group: {cure}"
    elif team in register.regrouped:
        text = (
            f"a later worksheet has other members in {team.sender.name}: confirm that the work "
            f"stays with the first ones, or {cure}"
        )
    else:
        return []
    return [Doubt(text, digest(text))]


def works_of(register: Register, chapter: str) -> list[Work]:
    senders: dict[str, Mention] = register.senders[chapter]
    own: dict[Identity, list[Attempt]] = {}
    for attempt in register.attempts[chapter]:
        own.setdefault(senders[attempt.sender.label].identity, []).append(attempt)

    declared = _declared(register, chapter)
    lines = [named for line, named in declared.items() if line.kind == "group"]
    told = {identity for named in lines for identity in named}  # That goes before a worksheet.
    teams, doubts = {}, {}
    for team, listed in register.teams.items():
        if team.chapter == chapter and team.identity not in told:
            if found := [m.identity for m in listed if m.identity not in told]:
                teams[team.identity] = found
            if found or not team.identity.listings:  # A `same` line may have said whose it is.
                doubts[team.identity] = _doubt_of_members(team, found, register)
    groups = {*teams, *(named[0] for named in lines if not _is_a_student(named))}
    submissions: dict[Hashable, list[Identity]] = {}
    for identity, attempts in own.items():
        if submission := _copy_of(identity, attempts):
            submissions.setdefault(submission, []).append(identity)
    sharing = [[identity, *teams.get(identity, ())] for identity in own]

    works, rules = [], rules_for(register, chapter)
    for circle in _circles([*sharing, *submissions.values(), *declared.values()]):
        # What a student handed in stays their partners' when they drop.
        sent = (own.get(i, ()) for i in circle if not (i in groups and i in register.dropped))
        attempts = sorted((a for each in sent for a in each), key=lambda a: a.number)
        people = [i for i in circle if i not in groups and i not in register.dropped]
        if attempts and people:
            members = [member_of(identity, chapter, own.get(identity, [])) for identity in people]
            labels = list(dict.fromkeys(attempt.sender.label for attempt in attempts))
            # A name that was only like theirs may be somebody else's.
            apart = {
                (m.id or m) if m.is_loose else m.identity for m in (senders[x] for x in labels)
            }
            unsure = [doubt for identity in circle for doubt in doubts.get(identity, ())]
            sender, its_rules = _latest_sender(attempts), rules(circle, attempts)
            works.append(Work(attempts, members, sender, its_rules, labels, len(apart), unsure))
    return works
