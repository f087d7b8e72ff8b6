"""One chapter's class, read from the store and kept up to date with it."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any

from course_cli.errors import NotGradedYet
from course_cli.grading.attempts import Attempt
from course_cli.grading.editions import Edition, chapter_of
from course_cli.grading.lateness import has_more_time, rules_for
from course_cli.grading.marks import ADJUSTMENT, Decision
from course_cli.grading.people import Sender, file_names
from course_cli.grading.standing import Row, Status, max_score, standing
from course_cli.grading.store import WHOLE_TERM, Store
from course_cli.grading.works import Member, Work, member_of, register_of, works_of


class Cohort:
    """A piece of work goes by its label here, though any name that it came under finds it."""

    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name = store, name
        self._version: Any = None
        self._rows: dict[str, tuple[int, Row]] = {}
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        self._read_to = 0

    def catch_up(self) -> None:
        """Read the new decisions. That needs no results, so it works during a regrade."""
        for decision in self.store.entries(self.name, Decision, self._read_to):
            for label in (decision.student, *decision.also):
                self._decisions[label].append(decision)
            self._read_to = decision.number

    def refresh(self) -> "Cohort":
        """Read what has been added, or raise if some attempt still lacks its result."""
        self.catch_up()
        version = self.store.results_version(self.name), register_of(self.store)
        if version != self._version:
            self._load()
            self._version = version
        return self

    def _load(self) -> None:
        store, name, register = self.store, self.name, register_of(self.store)
        edition = store.entries(name, Edition)[-1]
        results, works = store.results(name, edition.key), works_of(register, name)
        if any(attempt.contents not in results for attempt in register.attempts[name]):
            raise NotGradedYet(
                f"Grading of {name} is under way, or was interrupted. Let it finish, "
                f"or run `course grade {name}`."
            )
        self.edition, self.results, self.register = edition, results, register
        self.chapter = chapter_of(store, name, edition)
        self.works: dict[str, Work] = {label: work for work in works for label in work.labels}
        self.attempts: dict[str, list[Attempt]] = {w.sender.label: w.attempts for w in works}
        self._file_names = file_names(member.sender for work in works for member in work.members)
        rosters = [roster for roster in register.rosters[name] if not roster.exported]
        self._roster = dict.fromkeys(register.on(rosters[-1]) if rosters else ())
        self._rows.clear()

    def history(self, label: str) -> list[Decision]:
        """Return the decisions about a piece of work, under whichever name they were made."""
        labels = self.works[label].labels if label in self.works else [label]
        found = {d.number: d for each in labels for d in self._decisions[each]}
        return [found[number] for number in sorted(found)]

    def latest(self, label: str) -> dict[str, Decision]:
        return {decision.about: decision for decision in self.history(label)}

    def decide(self, decision: Decision) -> int:
        """Store it under each of the work's names, so that it outlasts their parting."""
        labels = self.works[decision.student].labels if decision.student in self.works else []
        decision.also = [label for label in labels if label != decision.student]
        return self.store.add(self.name, decision)

    def _rival_adjustments(self, work: Work) -> bool:
        own = ([d.value for d in self._decisions[x] if d.about == ADJUSTMENT] for x in work.labels)
        last = [values[-1] for values in own if values]
        return any(value != last[0] for value in last)

    def row(self, label: str) -> Row:
        """Return where a piece of work stands, under the names of all who share it."""
        work = self.works[label]
        label, decided = work.sender.label, sum(len(self._decisions[x]) for x in work.labels)
        if label not in self._rows or self._rows[label][0] != decided:
            row = standing(
                self.chapter,
                work.attempts,
                self.results,
                self.latest(label),
                work.rules,
                people=work.people,
                of_whose_it_is=work.doubts,
                has_rival_adjustments=self._rival_adjustments(work),
            )
            row.sender, row.work = work.sender, label
            row.name = " and ".join(_name(member) for member in work.members)
            row.group = label * (len(work.members) > 1)
            self._rows[label] = decided, row
        return self._rows[label][1]

    def work_rows(self) -> list[Row]:
        return [self.row(label) for label in self.attempts]

    def _own(self, row: Row, member: Member) -> Row:
        identity, on_roster = member.identity, None
        if self._roster:
            fits = {mention.identity for mention in identity.maybe} & self._roster.keys()
            on_roster = 1 if identity in self._roster else 2 * bool(fits)
        return replace(
            row,
            sender=member.sender,
            person=identity.key,
            is_anonymous=identity.is_anonymous,
            name=_name(member),
            email=member.listing.email if member.listing else member.sender.email,
            file_name=self._file_names.get(member.sender.label, ""),
            on_roster=on_roster,
        )

    def rows(self) -> list[Row]:
        """Return a row for everyone who has work, and then for the rest of the roster."""
        rows, claimed = [], set(self.register.dropped)
        for label in self.attempts:
            members = self.works[label].members
            for member in members:
                rows.append(row := self._own(self.row(label), member))
                row.partners = [_name(other) for other in members if other is not member]
                claimed.add(member.identity)
                if row.on_roster != 1:  # Nobody is missing whose work this may be.
                    claimed.update(mention.identity for mention in member.identity.maybe)
        rows.sort(key=lambda row: (row.sender.label.casefold(), row.sender.label))
        missing = Row(Sender("", ""), Status.MISSING, max_score(self.chapter))
        rules, zone = rules_for(self.register, self.name), self.register.term.one("time zone")
        now = datetime.now(zone.zone if zone else None).replace(tzinfo=None)
        # An exported sheet makes nobody missing, but their extension must still spare them a 0.
        sheets = (
            r for c in (self.name, WHOLE_TERM) for r in self.register.rosters[c] if r.exported
        )
        listed = self._roster | dict.fromkeys(i for r in sheets for i in self.register.on(r))
        for identity in (identity for identity in listed if identity not in claimed):
            if (waits := has_more_time(rules([identity], []), now)) or identity in self._roster:
                rows.append(row := self._own(missing, member_of(identity, self.name, [])))
                row.has_more_time = waits
        return rows


def _name(member: Member) -> str:
    listing = member.listing
    if listing and listing.is_anonymous:
        return f"{listing.name} {listing.lms_id}"
    name = (listing.full_name or listing.name) if listing else member.sender.name
    # A spreadsheet saves a letter that its encoding lacks as a question mark.
    pattern = re.escape(name).replace(r"\?", "[^?]")
    others = (m.person.full_name or m.person.name for m in member.identity.mentions if "?" in name)
    return next((other for other in others if re.fullmatch(pattern, other)), name)
