"""`course review --merge`: take back the marks that assistants saved."""

import json
from collections import Counter, defaultdict
from enum import StrEnum
from pathlib import Path
from statistics import mean
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from course_cli.chapter.layout import pick_chapter
from course_cli.console import say
from course_cli.errors import UserError
from course_cli.grading import marks
from course_cli.grading.cohort import Cohort
from course_cli.grading.folder import open_folder
from course_cli.grading.marks import Decision, Mark
from course_cli.grading.reports.pages import points_text, statement
from course_cli.grading.reports.summary import summarise
from course_cli.grading.reports.write import write_reports
from course_cli.grading.review.packets import folder_mark
from course_cli.grading.review.views import pseudonym
from course_cli.grading.standing import worth
from course_cli.running.protocol import MEGABYTE

LARGEST_FILE_MB = 20


class _Given(Struct):
    student: str
    about: Annotated[str, Meta(pattern=r"^Mark \w+ [^\n]+$")]
    seen: int  # The decision that stood when the packet was made.
    value: Mark | None
    when: str


class _Returned(Struct):
    folder: str
    chapter: str
    marker: Annotated[str, Meta(pattern=r"^[^\n]{1,50}$")]
    marks: list[_Given]


class _Fate(StrEnum):
    TAKEN = "taken"
    REVISED = "replace their own earlier marks"
    KNOWN = "here already"
    OLDER = "are older than marks of theirs that are here, which stand"
    DIFFERS = "differ from a mark that stands, and wait for you in `course review`"
    REPLACED = "are for answers that have changed since, which need marking again"
    DROPPED = "are for students who have dropped, and are kept in case they return"


def _read(path: Path) -> _Returned:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > LARGEST_FILE_MB * MEGABYTE:
        raise UserError(f"{path} is over {LARGEST_FILE_MB} MB, too large for a file of marks.")
    try:
        return msgspec.convert(json.loads(path.read_bytes()), _Returned)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(
            f"Nothing was merged: {path} is not a file of marks ({error}). Ask the marker to "
            "press “Save my marks” on their page, and to send the .json file that it saves."
        ) from None


def _merge_one(cohort: Cohort, label: str, marker: str, given: _Given) -> _Fate | None:
    about, latest = given.about, cohort.latest(label)
    aside = marks.second_opinion_on(about, marker)
    theirs = [d for d in cohort.history(label) if d.who == marker and d.about in (about, aside)]
    standing = latest.get(about)
    if given.value is None and not theirs:
        return None
    if theirs and theirs[-1].when > given.when and theirs[-1].value != given.value:
        return _Fate.OLDER
    if any(decision.when >= given.when for decision in theirs) or (
        standing and standing.value == given.value and aside not in latest
    ):
        return _Fate.KNOWN
    if standing is None or standing.value is None or standing.number == given.seen:
        fate = _Fate.TAKEN
    elif standing in theirs:
        fate = _Fate.REVISED
    else:
        fate, about = _Fate.KNOWN if given.value in (None, standing.value) else _Fate.DIFFERS, aside
    cohort.decide(Decision(label, about, given.value, marker, given.when))
    cohort.catch_up()
    if label not in cohort.works:
        return _Fate.DROPPED
    is_current = any(score.about == given.about for score in cohort.row(label).scores.values())
    return fate if is_current else _Fate.REPLACED


def _say_averages(cohort: Cohort) -> None:
    """Answers are shared out at random, so markers' averages should be close."""
    for exercise in filter(lambda exercise: exercise.by_hand, cohort.chapter.exercises):
        given: dict[str, list[float]] = defaultdict(list)
        for label in cohort.attempts:
            about = cohort.row(label).scores[exercise.id].about
            history = cohort.history(label)
            last = {d.who: d.value for d in history if d.about.partition("\n")[0] == about}
            for who, mark in last.items():
                if isinstance(mark, Mark) and (points := worth(mark, exercise)) is not None:
                    given[who].append(points)
        if given:
            title = statement(cohort.chapter, exercise).title
            say(f"Each marker's average on “{title}”, out of {exercise.points:g}:", "bold")
        for who, all_points in sorted(given.items()):
            say(f"  {who}: {points_text(mean(all_points))} over {len(all_points)} marked")


def merge_marks(into: Path, chapter: str | None, paths: list[Path]) -> None:
    if not paths:
        raise UserError("Name the files to take back: course review CHAPTER --merge FILE...")
    files = {path: _read(path) for path in paths}
    with open_folder(into) as store:
        name = pick_chapter(store.chapters(), chapter) if chapter else files[paths[0]].chapter
        for path, file in files.items():
            if file.folder != folder_mark(store):
                raise UserError(
                    f"Nothing was merged: {path} is from another grading folder. Use --into."
                )
            if file.chapter != name or name not in store.chapters():
                raise UserError(f"Nothing was merged: {path} is for {file.chapter}, not {name}.")
        cohort, lines = Cohort(store, name), []
        with store.transaction():
            everyone = cohort.refresh().register.senders[name]
            labels = {pseudonym(store, name, label): label for label in everyone}
            for path, file in files.items():
                if any(given.student not in labels for given in file.marks):
                    raise UserError(
                        f"Nothing was merged: {path} marks someone who is not in {into}."
                    )
                fates = Counter(
                    _merge_one(cohort, labels[g.student], file.marker, g) for g in file.marks
                )
                told = [f"{fates[fate]} {fate}" for fate in _Fate if fates[fate]]
                lines.append(f"{file.marker} ({path}): {'; '.join(told) or 'no marks'}")
        say("\n".join(lines))
        _say_averages(cohort)
        summarise(name, write_reports(cohort), into)
