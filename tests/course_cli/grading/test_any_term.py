"""Any sequence of downloads, regrades, corrections, marks and kills, against a model of a term."""

import itertools
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from helpers import HOMEWORK, Classroom, changed, check_cell
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from course_cli import files
from course_cli.errors import UserError
from course_cli.files import notebook_text
from course_cli.grading import store

EDITIONS = {
    "first": HOMEWORK,
    "reworded": changed(HOMEWORK, "why-statement", "### Why?\n\nGive the numbers."),
    "lenient": changed(HOMEWORK, "root-test", "assert abs(doubled - 2.8) < 0.1"),
    "longer": [*HOMEWORK[:8], check_cell("added", "assert root > 1.2", 1), *HOMEWORK[8:]],
}
ROOTS = ["2**0.5", "1.4", "1"]
STUDENTS = ["ann_1", "bo_2"]
# What each student uploaded, in this order: (root, written answer), a PDF, or the handout.
WORK = st.tuples(st.sampled_from(ROOTS), st.sampled_from(["One view.", "Another view."]))
UPLOADS = st.lists(WORK | WORK | st.sampled_from(["pdf", "untouched"]), min_size=4, max_size=4)
DOWNLOADS = st.dictionaries(st.sampled_from(STUDENTS), st.integers(0, 3), min_size=1)
KILLS = st.none() | st.integers(0, 45)


def automatic(root, edition):
    is_right = root == "2**0.5" or (root == "1.4" and edition == "lenient")
    return 2 + 3 * is_right + (edition == "longer" and root != "1")


class Killed(BaseException):
    pass


def dying(after):
    """End the run at one of its steps in the databases or at one of its files, whichever it is."""
    steps, stack = itertools.count(), ExitStack()

    def mortal(function):
        def step(*arguments):
            if next(steps) >= after:
                raise Killed
            return function(*arguments)

        return step

    stack.enter_context(patch.object(store._Database, "run", mortal(store._Database.run)))
    for module in (files, store):
        stack.enter_context(patch.object(module, "writing", mortal(module.writing)))
    return stack


class Term(RuleBasedStateMachine):
    @initialize(uploads=st.fixed_dictionaries(dict.fromkeys(STUDENTS, UPLOADS)), first=DOWNLOADS)
    def start(self, uploads, first):
        self.room, self.resources = Classroom(Path(tempfile.mkdtemp())), ExitStack()
        self.resources.callback(shutil.rmtree, self.room.folder)
        self.handout, self.uploads, self.edition = self.room.chapter, uploads, "first"
        self.arrived, self.downloads, self.marks, self.adjustments = set(), [], {}, {}
        self.download(first, None)
        self.review = self.resources.enter_context(self.room.review())

    def teardown(self):
        if hasattr(self, "resources"):
            with self.resources:
                self.in_the_other_order_the_grades_are_the_same()

    def files(self, places):
        def content(upload):
            if upload in ("pdf", "untouched"):
                return "%PDF" if upload == "pdf" else notebook_text(self.handout.release)
            answers = {"squares": "def squares(n): return [i * i for i in range(1, n + 1)]"}
            answers |= {"root": f"root = {upload[0]}", "why": upload[1]}
            return notebook_text(self.handout.with_answers(answers))

        return {f"{s}_{i + 1}_hw.ipynb": content(self.uploads[s][i]) for s, i in places.items()}

    def run(self, action, kill):
        if kill is not None:
            with dying(kill), suppress(Killed):
                action()
        action()
        self.check()

    @rule(places=DOWNLOADS, kill=KILLS)
    def download(self, places, kill):
        self.arrived |= set(places.items())
        self.downloads.append(places)
        self.run(lambda: self.room.grade(self.files(places)), kill)

    @rule(edition=st.sampled_from(list(EDITIONS)), kill=KILLS)
    def correct_and_regrade(self, edition, kill):
        self.edition = edition
        self.run(lambda: self.room.regrade(EDITIONS[edition]), kill)

    @rule()
    def wrong_download(self):
        foreign = '{"cells": [{"cell_type": "code", "source": "week = 2"}]}'
        with pytest.raises(UserError, match="Nothing was changed"):
            self.room.grade({f"{student}_99_hw.ipynb": foreign for student in STUDENTS})
        self.run(lambda: self.room.regrade(EDITIONS[self.edition]), None)

    def handed_in(self, student):
        return [self.uploads[s][i] for s, i in sorted(self.arrived) if s == student]

    def counted(self, student):
        return next((u for u in reversed(self.handed_in(student)) if isinstance(u, tuple)), None)

    @precondition(lambda self: any(map(self.counted, STUDENTS)))
    @rule(data=st.data(), points=st.integers(0, 5), kill=st.booleans())
    def mark(self, data, points, kill):
        student = data.draw(st.sampled_from([s for s in STUDENTS if self.counted(s)]))
        self.review.post_mark(student, "why", points)
        self.marks[student, self.counted(student)[1]] = points
        if points % 2:
            target = self.review.ask("student", self.review.id_of(student))["adjustment"]
            self.review.post(target, {"type": "Adjustment", "points": -points, "reason": "Late."})
            self.adjustments[student] = -points
        if kill:
            self.review.process.kill()
            self.review = self.resources.enter_context(self.room.review())
        self.run(lambda: self.room.regrade(EDITIONS[self.edition]), None)

    def check(self):
        rows = self.room.grades()
        assert set(rows) == {student for student, _ in self.arrived}
        for student, row in rows.items():
            handed_in, counted = self.handed_in(student), self.counted(student)
            if hasattr(self, "review"):
                kept = self.review.ask("student", self.review.id_of(student))["attempts"]
                assert len(kept) == len(handed_in)
            if not counted:
                assert row["score"] == ("0" if "untouched" in handed_in else "")
                continue
            mark = self.marks.get((student, counted[1]))
            total = automatic(counted[0], self.edition) + (mark or 0)
            assert float(row["score"]) == max(total + self.adjustments.get(student, 0), 0)
            assert row["to_mark"] == str(int(mark is None))
            assert row["status"] == ("graded" if handed_in[-1] == counted else "review")
            assert f"<strong>{row['score']} of" in self.room.feedback(student)

    def in_the_other_order_the_grades_are_the_same(self):
        tables = []
        for place, downloads in enumerate([self.downloads, self.downloads[::-1]]):
            room = Classroom(self.room.folder / f"order-{place}")
            tables.append([room.grade(self.files(places)) for places in downloads][-1])
        assert tables[0] == tables[1]


def test_any_term(kept_workers):
    options = settings(max_examples=12, stateful_step_count=14, phases=[Phase.generate])
    run_state_machine_as_test(Term, settings=options)
