"""Add a roster to the store, and keep one grading folder to one class."""

from collections.abc import Collection, Sequence

from course_cli.errors import UserError
from course_cli.grading.attempts import Attempt
from course_cli.grading.people import Known, Person, Roster
from course_cli.grading.register import Identity, Mention, Register
from course_cli.grading.store import Store
from course_cli.grading.works import register_of

_FEWEST_STRANGERS = 5  # A late download may well hold a few who joined since the roster.


def known_people(store: Store | None, roster: Sequence[Person]) -> Known:
    if store is None:
        return Known(roster)
    register = register_of(store, checked=False)
    staying = (m for m in register.mentions if m.identity not in register.dropped)
    return Known([*roster, *(mention.person for mention in staying)])


def _named(mentions: Collection[Mention], register: Register) -> set[Identity]:
    return {m.identity for m in mentions if not m.is_anonymous and m not in register.teams}


def _require_overlap(store: Store, old: set[Identity], new: set[Identity], what: str) -> None:
    both = len(old & new)
    if min(len(old), len(new)) > max(2 * both, 1):
        raise UserError(
            f"Nothing was changed: only {both} of the {len(new)} students in this {what} are among "
            f"the {len(old)} that {store.folder} knows. For a new class, name a new folder with "
            "--into. For another section, grade once with a --roster of both."
        )


def add_roster(store: Store, chapter: str, roster: Roster) -> Roster:
    """The caller's transaction takes the roster back if it proves to be another class's."""
    usable = [r for r in store.entries(chapter, Roster) if roster.exported or not r.exported]
    if usable and usable[-1].people == roster.people:
        # A worksheet's times are for the attempts that came before it.
        is_timed = any(person.submitted for person in roster.people)
        if not (is_timed and store.entries(chapter, Attempt, usable[-1].number)):
            return usable[-1]
    roster.number = store.add(chapter, roster)
    register = register_of(store, checked=False)
    new = _named(register.listed[roster.number], register)
    # A list that fits nobody's work may name the same class in another way.
    with_work = {m.identity for m in register.mentions if not m.roster}
    with_work.update(m.identity for members in register.teams.values() for m in members)
    earlier = (own for number, own in register.listed.items() if number != roster.number)
    listed = [m for own in earlier if any(m.identity in with_work for m in own) for m in own]
    if old := _named(listed, register):
        _require_overlap(store, old, new, "roster")
    else:
        senders = [m for m in register.mentions if not m.roster]
        # Files that nobody on the roster can be told from are no sign of another class.
        if (old := _named(senders, register)) & new:
            _require_overlap(store, old, new, "roster")
    return roster


def require_same_class(store: Store, chapter: str, new: Sequence[Attempt]) -> None:
    """With no new roster, Canvas's ids can still tell that a download is of another class."""
    register = register_of(store, checked=False)
    listed = [m for m in register.mentions if m.roster and m.person.system == "canvas"]
    sent = [register.senders[chapter][a.sender.label] for a in new if a.sender.system == "canvas"]
    if len(senders := _named(sent, register)) >= _FEWEST_STRANGERS:
        _require_overlap(store, _named(listed, register), senders, "download")
