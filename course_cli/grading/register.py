"""Who is who across a term: which of the names in its downloads and rosters are one person."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product, takewhile

from course_cli.errors import UserError
from course_cli.grading.attempts import Attempt
from course_cli.grading.lms import moodle
from course_cli.grading.membership import memberships
from course_cli.grading.people import (
    Person,
    Roster,
    Sender,
    aliases_of,
    as_person,
    folded,
    letters,
    name_words,
    stated_names,
)
from course_cli.grading.results import digest
from course_cli.grading.term import Line, Term


@dataclass(eq=False)
class Mention:
    """A name in one chapter's downloads, or in one roster."""

    chapter: str
    person: Person
    sender: Sender
    roster: Roster | None = None
    is_anonymous: bool = False
    is_loose: bool = False  # Only a likeness of names, such as another word order, placed it.
    identity: "Identity" = field(init=False)

    @property
    def id(self) -> tuple[Hashable, str] | None:
        """Where its id holds, and the id. Two with different ids in one place are two people."""
        person = self.person
        if person.system == "moodle":  # It numbers people afresh for each assignment.
            return ("moodle", self.roster.number if self.roster else self.chapter), person.lms_id
        if person.lms_id:
            return (person.system, self.chapter * self.is_anonymous), person.lms_id
        return (("line of", self.roster.number), repr(person)) if self.roster else None

    @cached_property
    def key(self) -> str:
        """It stays the same as the store grows."""
        where = self.roster.number if self.roster else self.chapter
        return digest(ascii((where, self.sender.label, self.roster and self.person)))

    @property
    def rank(self) -> int:
        """A name is looked for among those from surer sources."""
        return 2 * bool(self.roster) + bool(self.person.lms_id)


@dataclass(eq=False)
class Identity:
    """One person, or one group that hands in under its own name."""

    mentions: list[Mention]
    ids: dict[Hashable, str]
    key: str  # Tells it from the others in its register.
    maybe: list[Mention] = field(default_factory=list)  # Whom its name fits, if not just one.

    @property
    def listings(self) -> list[Mention]:
        found = (mention for mention in self.mentions if mention.roster)
        return sorted(found, key=lambda mention: mention.roster.number if mention.roster else 0)

    @property
    def is_anonymous(self) -> bool:
        return all(mention.is_anonymous for mention in self.mentions)


def _identities(mentions: Iterable[Mention]) -> list[Identity]:
    return list(dict.fromkeys(mention.identity for mention in mentions))


def _join(mentions: Iterable[Mention]) -> None:
    found = sorted(_identities(mentions), key=lambda identity: -len(identity.mentions))
    for other in found[1:]:
        found[0].mentions += other.mentions
        found[0].ids |= other.ids
        found[0].maybe += other.maybe
        for mention in other.mentions:
            mention.identity = found[0]


def _join_unless_distinct(mentions: Sequence[Mention]) -> bool:
    seen: dict[Hashable, str] = {}
    for identity in _identities(mentions):
        if any(seen.setdefault(place, id) != id for place, id in identity.ids.items()):
            return False
    _join(mentions)
    return True


class _Index:
    """Mentions by each of their aliases: as it is spelled, and failing that by its words."""

    def __init__(self) -> None:
        self.exact: dict[str, list[Mention]] = defaultdict(list)
        self._loose: dict[str, list[Mention]] = defaultdict(list)

    def add(self, mention: Mention) -> None:
        for alias in [mention.sender.label, *stated_names(mention.person)]:
            self.exact[folded(alias)].append(mention)
        for alias in [mention.sender.label, *aliases_of(mention.person)]:
            self._loose[name_words(alias)].append(mention)

    def find(self, alias: str) -> list[Mention]:
        return self.exact.get(folded(alias)) or self._loose.get(name_words(alias), [])


class Register:
    def __init__(
        self,
        attempts: Mapping[str, Sequence[Attempt]],
        rosters: Mapping[str, Sequence[Roster]],
        term: Term,
    ) -> None:
        self.attempts, self.rosters, self.term = attempts, rosters, term
        self.mistakes: list[UserError] = []  # Names in the term file that fit nobody, or several.
        self.senders = {
            chapter: {a.sender.label: Mention(chapter, as_person(a.sender), a.sender) for a in own}
            for chapter, own in attempts.items()
        }
        self.listed = {
            roster.number: [Mention(chapter, p, p.sender, roster) for p in roster.people]
            for chapter, own in rosters.items()
            for roster in own
        }
        self.teams: dict[Mention, list[Mention]] = {}  # Moodle's groups, with their members.
        self.regrouped: set[Mention] = set()  # Those that a later worksheet gives other members.
        self.mentions = [m for own in self.senders.values() for m in own.values()]
        self.mentions += [m for own in self.listed.values() for m in own]
        self._mark_anonymous()
        self._forget_placeholders()
        self._forget_groups_ids()
        for mention in self.mentions:
            ids = dict([mention.id] if mention.id else [])
            mention.identity = Identity([mention], ids, mention.key)
        self._join_by_ids()
        for chapter in self.senders:
            self._join_to_worksheet(chapter)
        self._join_moodle_chapters()
        self._index = _Index()
        self._join_by_names()
        for line in term.all("same"):
            self._join_as_told(line)
        self.dropped = set(self.named_in(term.all("dropped")))
        self.named_in(term.lines)
        self.identities = {mention.key: mention.identity for mention in self.mentions}

    def _mark_anonymous(self) -> None:
        hidden = {"participant"}
        for own in self.senders.values():
            names = Counter(m.person.name for m in own.values() if m.person.system == "moodle")
            hidden |= {letters(n) for n, count in names.items() if len(names) == 1 and count > 2}
        hidden |= {letters(m.person.name) for m in self.mentions if m.person.is_anonymous}
        for mention in self.mentions:
            person = mention.person
            forms = {letters(person.name), letters(person.name.rpartition("-")[2])}
            is_hidden = person.system == "moodle" and bool(forms & hidden)
            mention.is_anonymous = is_hidden or person.lms_id.startswith("anon_")

    def _forget_placeholders(self) -> None:
        """Gradescope's ids are typed by hand, so "0000" may stand for many students."""
        by_id = defaultdict(list)
        for person in (m.person for m in self.mentions if m.person.system == "gradescope"):
            by_id[person.lms_id].append(person)
        for own in by_id.values():
            names, emails = {folded(p.name) for p in own}, {folded(p.email) for p in own} - {""}
            if len(names) > 1 and len(emails) > 1:
                for person in own:
                    person.lms_id = ""

    def _forget_groups_ids(self) -> None:
        """The number of a Brightspace group may by chance be a student's too."""
        for chapter, own in self.senders.items():
            groups = {folded(line.names[0]) for line in self.term.all("group", chapter)}
            for mention in own.values():
                names = {folded(mention.sender.label), folded(mention.sender.name)}
                if mention.person.system == "brightspace" and names & groups:
                    mention.person.lms_id = ""

    def _join_by_ids(self) -> None:
        by_id, by_email = defaultdict[Hashable, list[Mention]](list), defaultdict(list)
        for mention in self.mentions:
            person = mention.person
            if person.system == "moodle" and mention.roster and mention.chapter:
                by_id[mention.chapter, person.lms_id].append(mention)
            elif person.lms_id:
                by_id[mention.id].append(mention)
            elif not mention.roster:
                by_id[person.system == "gradescope" and person.email, person.name].append(mention)
            if person.email:
                by_email[folded(person.email)].append(mention)
        for found in [*by_id.values(), *by_email.values()]:
            _join_unless_distinct(found)

    def _join_to_worksheet(self, chapter: str) -> None:
        senders = [m for m in self.senders[chapter].values() if m.person.system == "moodle"]
        listed = {
            mention.person.lms_id: mention
            for roster in self.rosters.get(chapter, ())
            for mention in self.listed[roster.number]
            if mention.person.system == "moodle"
        }
        hidden = {m.sender for m in senders if m.is_anonymous}
        fit = moodle.fit([m.sender for m in senders], [m.person for m in listed.values()], hidden)
        if fit.people and not fit.by_group:
            for mention in senders:
                _join([mention, *(listed[p.lms_id] for p in fit.people.get(mention.sender, ()))])
            return
        # An earlier worksheet may have been another assignment's, with other numbers and groups.
        numbers = {mention.identity: id for id, mention in listed.items()}
        worksheets = [
            roster
            for roster in self.rosters.get(chapter, ())
            if all(numbers.get(m.identity) == m.person.lms_id for m in self.listed[roster.number])
        ]
        if groups := memberships(self.attempts[chapter], worksheets):
            for mention in senders:
                group = groups[mention.sender]
                self.teams[mention] = [listed[id] for id in group.members]
                if group.has_changed:
                    self.regrouped.add(mention)

    def _join_moodle_chapters(self) -> None:
        """Where no email address has joined them, a name does, if only one person has it."""
        by_name = defaultdict(list)
        for mention in self.mentions:
            if mention.person.system == "moodle" and not mention.is_anonymous:
                by_name[letters(mention.person.name) or mention.person.name].append(mention)
        for found in by_name.values():
            everyone = (m for identity in _identities(found) for m in identity.mentions)
            if len({folded(m.person.email) for m in everyone} - {""}) > 1 or (
                not _join_unless_distinct(found)
            ):
                for mention in found:
                    mention.identity.maybe += [m for m in found if m.roster]

    def _candidates(self, mention: Mention) -> list[Mention]:
        def can_be(other: Mention, alias: str) -> bool:
            ours, theirs = mention.person, other.person
            if other in self.teams or (ours.lms_id and ours.system == theirs.system):
                return False
            if ours.system == theirs.system and ours.email and theirs.email:
                return folded(ours.email) == folded(theirs.email)
            if theirs.system == "moodle" and (other.is_anonymous or alias == theirs.lms_id):
                return other.chapter == mention.chapter and alias != theirs.name
            return True

        person = mention.person
        for alias in aliases_of(person):
            # One system's number for a student says nothing about another's.
            if alias != person.lms_id or person.system != "moodle":
                found = [other for other in self._index.find(alias) if can_be(other, alias)]
                here = [m for m in found if m.roster and m.chapter == mention.chapter]
                if found:
                    is_exact = alias in stated_names(person) and folded(alias) in self._index.exact
                    mention.is_loose = not is_exact
                    return here or found
        return []

    def _join_by_names(self) -> None:
        for rank in (3, 2, 1, 0):
            peers = [mention for mention in self.mentions if mention.rank == rank]
            if rank == 2:  # Plain rosters are tied to each other, before any is tied to an LMS.
                by_name = defaultdict(list)
                for mention in peers:
                    by_name[mention.person.name].append(mention)
                    by_name[repr(mention.person)].append(mention)
                for found in by_name.values():
                    _join_unless_distinct(found)
            claims = defaultdict(list)
            for mention in peers:
                is_placed = any(m.rank > rank for m in mention.identity.mentions)
                if not (is_placed or mention.is_anonymous or mention in self.teams):
                    found = self._candidates(mention)
                    if len(_identities(found)) == 1:
                        claims[found[0].identity].append(mention)
                    else:
                        mention.identity.maybe += found
            for identity, claimants in claims.items():
                if not _join_unless_distinct([identity.mentions[0], *claimants]):
                    for mention in claimants:
                        mention.identity.maybe += identity.mentions
            for mention in peers:
                self._index.add(mention)

    def _join_as_told(self, line: Line) -> None:
        named = list(dict.fromkeys(self.named_in([line])))
        for one, other in combinations(named, 2):
            for ours, theirs in product(one.listings, other.listings):
                if ours.roster is theirs.roster:
                    both = f"{ours.sender.label} and {theirs.sender.label}"
                    cure = "If they share their work, write `partners`, and if one left, `dropped`."
                    self.mistakes.append(line.mistake(f"one roster has both {both}. {cure}"))
                    return
        _join([identity.mentions[0] for identity in named])
        for name in line.names:
            for mention in self._index.find(name):
                mention.is_loose &= folded(name) != folded(mention.sender.label)

    def _find(self, name: str, line: Line) -> Identity:
        """Return the one person whom a line of the term file names."""
        found = self._index.find(name)
        found = [m for m in found if m.sender.label == name] or found
        found = [m for m in found if m.chapter == line.chapter] or found
        if len(identities := _identities(found)) == 1:
            return identities[0]
        if identities:
            labels = [i.mentions[0].person.email or i.mentions[0].sender.label for i in identities]
            raise line.mistake(
                f"{name!r} fits several people. Write one of: {'; '.join(labels[:6])}."
            )
        close = difflib.get_close_matches(folded(name), self._index.exact, 1)
        hint = (
            f"Is it {self._index.exact[close[0]][0].sender.label}? Otherwise give"
            if close
            else "Give"
        )
        raise line.mistake(
            f"nobody in a download or roster is called {name!r}. {hint} --roster a list with them."
        )

    def named_in(self, lines: Iterable[Line]) -> list[Identity]:
        found = []
        for line in lines:
            for name in line.names:
                try:
                    found.append(self._find(name, line))
                except UserError as mistake:
                    self.mistakes.append(mistake)
        return found

    def is_row_of(self, listing: Mention, sender: Mention) -> bool:
        """Whether a worksheet's row is about this very upload, and not another assignment's."""
        if sender not in self.teams:
            return listing.person.lms_id == sender.person.lms_id
        is_reused = any(
            other.chapter != listing.chapter and other.person == listing.person
            for other in takewhile(lambda other: other is not listing, listing.identity.listings)
        )
        return not is_reused and any(
            m.person.lms_id == listing.person.lms_id for m in self.teams[sender]
        )

    def key_now(self, chapter: str, label: str, key: str) -> str:
        """Return the key of someone who had this one, before more was known."""
        sender = self.senders[chapter].get(label)
        identity = sender.identity if sender else self.identities.get(key)
        return identity.key if identity else key

    def on(self, roster: Roster) -> list[Identity]:
        return [mention.identity for mention in self.listed[roster.number]]
