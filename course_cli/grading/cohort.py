"""One chapter's class, read from the store and kept up to date with it."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from msgspec import Struct

from course_cli.errors import NotGradedYet
from course_cli.grading.attempts import Attempt
from course_cli.grading.editions import Edition, chapter_of
from course_cli.grading.marks import Decision
from course_cli.grading.people import Directory, Person, Sender, file_names
from course_cli.grading.standing import Row, Status, max_score, standing
from course_cli.grading.store import Store


class Roster(Struct):
    people: list[Person]
    number: int = 0


class Decisions:
    """Everything decided in one chapter. It needs no results, so it works during a regrade."""

    def __init__(self, store: Store, chapter: str) -> None:
        self._store, self._chapter, self._read_to = store, chapter, 0
        self.history: dict[str, list[Decision]] = defaultdict(list)
        self.latest: dict[str, dict[str, Decision]] = defaultdict(dict)

    def catch_up(self) -> None:
        for decision in self._store.entries(self._chapter, Decision, self._read_to):
            self.history[decision.student].append(decision)
            self.latest[decision.student][decision.about] = decision
            self._read_to = decision.number

    def version(self, student: str, about: str) -> int:
        decision = self.latest[student].get(about)
        return decision.number if decision else 0


class Cohort:
    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name = store, name
        self.decisions = Decisions(store, name)
        self._version: Any = None
        self._rows: dict[str, tuple[int, Row]] = {}

    def refresh(self) -> "Cohort":
        """Read what has been added, or raise if some attempt still lacks its result."""
        self.decisions.catch_up()
        if (version := self.store.grading_version(self.name)) != self._version:
            self._load()
            self._version = version
        return self

    def _load(self) -> None:
        store, name = self.store, self.name
        edition, attempts = store.entries(name, Edition)[-1], store.entries(name, Attempt)
        results = store.results(name, edition.key)
        if any(attempt.contents not in results for attempt in attempts):
            raise NotGradedYet(
                f"Grading of {name} is under way, or was interrupted. Let it finish, "
                f"or run `course grade {name}`."
            )
        self.edition, self.results, self.chapter = (
            edition,
            results,
            chapter_of(store, name, edition),
        )
        self.attempts: dict[str, list[Attempt]] = {}
        for attempt in attempts:
            self.attempts.setdefault(attempt.sender.label, []).append(attempt)
        self._file_names = file_names(own[0].sender for own in self.attempts.values())
        rosters = store.entries(name, Roster)
        self._people = rosters[-1].people if rosters else []
        self._directory = Directory(self._people)
        self._rows.clear()

    def row(self, student: str) -> Row:
        decided = len(self.decisions.history[student])
        if student not in self._rows or self._rows[student][0] != decided:
            latest = self.decisions.latest[student]
            row = standing(self.chapter, self.attempts[student], self.results, latest)
            row.file_name, row.name = self._file_names[student], row.sender.name
            row.feedback_name = row.feedback_name or f"{row.file_name}.html"
            if self._people:
                found = [self._people[place] for place in self._directory.find(row.sender)]
                row.on_roster = len(found)
                if len(found) == 1:
                    row.name, row.email = found[0].name, found[0].email
            self._rows[student] = decided, row
        return self._rows[student][1]

    def rows(self) -> list[Row]:
        """Return a row for everyone who handed in, and then for the rest of the roster."""
        rows = [self.row(label) for label in sorted(self.attempts, key=lambda x: (x.casefold(), x))]
        claimed = set().union(*(self._directory.find(row.sender) for row in rows))
        missing = Row(Sender("", ""), Status.MISSING, max_score(self.chapter))
        for place, person in enumerate(self._people):
            if place not in claimed:
                label = f"{person.name}_{person.lms_id}" if person.lms_id else person.name
                sender = Sender(label, person.name, person.system, person.lms_id)
                rows.append(replace(missing, sender=sender, name=person.name, email=person.email))
        return rows
