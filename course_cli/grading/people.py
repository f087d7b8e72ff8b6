"""Who is who: a student as a download names them, and as a roster does."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from course_cli.files import windows_forbids


@dataclass(frozen=True)
class Sender:
    """A student as a download names them. ``label`` tells any two apart."""

    label: str
    name: str
    system: str = "folder"
    lms_id: str = ""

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


def file_names(senders: Iterable[Sender]) -> dict[str, str]:
    """Give each label a file name. "Ann" and "ann" would share one on Windows and macOS."""
    names, taken = {}, set()
    for sender in senders:
        clashes = sender.id.casefold() in taken
        names[sender.label] = f"{sender.id}-{sender.checksum}" if clashes else sender.id
        taken.add(sender.id.casefold())
    return names


def _key(text: str) -> str:
    """Make "Doe, Jane" and "jane doe" equal."""
    words = re.split(r"[\s,]+", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(sorted(filter(None, words)))


class Directory:
    """Finds the people that a submission may belong to."""

    def __init__(self, people: Sequence[Person]) -> None:
        self._systems = {person.system for person in people}
        self._by_id: dict[str, set[int]] = defaultdict(set)
        self._by_alias: dict[str, set[int]] = defaultdict(set)
        for place, person in enumerate(people):
            self._by_id[person.lms_id].add(place)
            as_in_canvas = re.sub(r"\W", "", person.name)
            names = [person.name, as_in_canvas, person.lms_id, person.email, *person.aliases]
            for alias in filter(None, names + [name.partition("@")[0] for name in names]):
                self._by_alias[_key(alias)].add(place)

    def find(self, sender: Sender) -> set[int]:
        if sender.lms_id and sender.system in self._systems:
            return self._by_id[sender.lms_id]
        found = (self._by_alias[_key(text)] for text in (sender.label, sender.lms_id, sender.name))
        return next(filter(None, found), set())
