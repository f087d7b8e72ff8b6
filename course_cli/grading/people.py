"""A student as a download names them, and as a roster does."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from msgspec import Struct

from course_cli.files import windows_forbids


@dataclass(frozen=True)
class Sender:
    """A student as a download names them. ``label`` tells any two apart."""

    label: str
    name: str
    system: str = "folder"
    lms_id: str = ""
    email: str = ""
    group: str = ""  # Gradescope's submission, which each of its members is given.

    @property
    def id(self) -> str:
        """The label, made safe for a file name."""
        safe = re.sub(r"[^\w .,@-]", "_", self.label)[:50].strip(" .")
        if windows_forbids(f"{safe}.html"):  # Such as a student called Con.
            safe = f"_{safe}"
        return safe if safe == self.label else f"{safe}-{self.checksum}"

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self.label.encode()).hexdigest()[:6]


@dataclass
class Person:
    name: str
    system: str = "folder"
    lms_id: str = ""
    email: str = ""
    aliases: list[str] = field(default_factory=list)  # Whatever a folder may be named after.
    full_name: str = field(default="", repr=False)  # Where ``name`` may be an id or a login.
    # From a Moodle worksheet:
    details: list[str] = field(default_factory=list)  # The cells among which their group is.
    submitted: str = ""  # When they last handed in.
    is_anonymous: bool = False
    extended_to: str = field(default="", repr=False)  # A mention's key is made from the repr.
    is_draft: bool = field(default=False, repr=False)

    @property
    def sender(self) -> Sender:
        label = f"{self.name}_{self.lms_id}" if self.lms_id else self.name
        return Sender(label, self.name, self.system, self.lms_id, self.email)


class Roster(Struct):
    people: list[Person]
    exported: bool = False  # A sheet that was filled in tells who is who, but not who is missing.
    number: int = 0


def file_names(senders: Iterable[Sender]) -> dict[str, str]:
    """Give each label a file name. "Ann" and "ann" would share one on Windows and macOS."""
    names, taken = {}, set()
    for sender in senders:
        clashes = sender.id.casefold() in taken
        names[sender.label] = f"{sender.id}-{sender.checksum}" if clashes else sender.id
        taken.add(sender.id.casefold())
    return names


@cache
def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").casefold().split())


@cache
def name_words(text: str) -> str:
    """Make "Doe, Jane" and "jane_doe" equal."""
    return " ".join(sorted(filter(None, re.split(r"[\s,_]+", folded(text)))))


@cache
def letters(text: str) -> str:
    """Keep what survives when an LMS makes a name fit for a file."""
    return re.sub(r"[\W_]", "", folded(text))


def could_be_in_a_file_name(name: str, as_in_file: str) -> bool:
    """Whether it is the same letters, in any order, with accents kept, left off or left out."""

    def forms(text: str) -> set[str]:
        kept = letters(text)
        bare = letters(unicodedata.normalize("NFKD", kept).encode("ascii", "ignore").decode())
        return {
            "".join(sorted(form)) for form in (kept, bare, re.sub("[^a-z0-9]", "", kept)) if form
        }

    return bool(forms(name) & forms(as_in_file))


def stated_names(person: Person) -> list[str]:
    """Return what a download or a roster calls them, the surest first."""
    names = [person.email, *person.aliases, person.lms_id, person.name, person.full_name]
    logins = [name.partition("@")[0] for name in names]
    return list(dict.fromkeys(filter(None, names + logins)))


def aliases_of(person: Person) -> list[str]:
    """Return whatever a file or the instructor may call them, the surest first."""
    return list(dict.fromkeys(filter(None, [*stated_names(person), letters(person.name)])))


def as_person(sender: Sender) -> Person:
    # Brightspace can be set to put the user name in front of the name.
    login = (
        re.match(r"(?=\S*\d)\S{5,}(?= )", sender.name) if sender.system == "brightspace" else None
    )
    aliases = [sender.label, *([login[0]] if login else [])]
    return Person(sender.name, sender.system, sender.lms_id, sender.email, aliases)


class Known:
    """The people whom a download can be expected to name."""

    def __init__(self, people: Iterable[Person] = ()) -> None:
        self._names: set[str] = set()
        self._ids: dict[tuple[str, str], set[str]] = {}
        for person in people:
            self._names.update(name_words(a) for a in aliases_of(person) if a != person.lms_id)
            self._ids.setdefault((person.system, person.lms_id), set()).add(letters(person.name))

    def has_name(self, name: str) -> bool:
        return name_words(name) in self._names

    def names_of(self, system: str, lms_id: str) -> set[str]:
        return self._ids.get((system, lms_id), set())
