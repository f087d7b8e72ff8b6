"""`course grade`: add a download to the store, grade what lacks a result, and write the reports."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path

from rich.console import Console
from rich.progress import track

from course_cli.chapter.model import Chapter, source_paths
from course_cli.console import say
from course_cli.errors import NotGradedYet, UserError
from course_cli.files import read_notebook
from course_cli.grading.attempts import Attempt, is_new
from course_cli.grading.autograde import cores, results_of
from course_cli.grading.choose import Chooser
from course_cli.grading.cohort import Cohort
from course_cli.grading.editions import Edition, edition_of, released_in, terms_of
from course_cli.grading.enrolment import add_roster, known_people, require_same_class
from course_cli.grading.folder import create_folder, is_created, locked, open_folder
from course_cli.grading.intake import attempt_of, require_this_chapter
from course_cli.grading.lms.download import open_download
from course_cli.grading.lms.layouts import read_download
from course_cli.grading.lms.sheets import read_roster
from course_cli.grading.lms.upload import Context, Upload
from course_cli.grading.people import Roster
from course_cli.grading.reports.charges import say_charges
from course_cli.grading.reports.pointers import point_to_pages
from course_cli.grading.reports.summary import (
    compared,
    say_how_it_was_read,
    say_what_moved,
    summarise,
)
from course_cli.grading.reports.write import last_scores, outdated_chapters, write_reports
from course_cli.grading.standing import Row
from course_cli.grading.store import WHOLE_TERM, Store
from course_cli.grading.trial import require_sound_checks
from course_cli.grading.works import Syllabus, register_of, works_of
from course_cli.running.examiner import Examiner
from course_cli.running.protocol import Limits
from course_cli.running.sandbox import require_confinement

_LAST_DOWNLOAD = "last download"


def _require_apart(download: Path, chapter: Chapter, into: Path) -> None:
    here, there = download.resolve(), into.resolve()
    if there.is_relative_to(here) or chapter.path.resolve().is_relative_to(here):
        raise UserError(
            f"{download} holds more than submissions. Put them in a folder of their own."
        )
    if any(here.is_relative_to(there / ours) for ours in ("files", "submitted", chapter.name)):
        raise UserError(f"{download} is grading's own copy. Name the download instead.")


def _identity(download: Path | None, lms: str) -> str:
    if download is None or not download.is_file():
        return ""
    with download.open("rb") as stream:
        return f"{download.name} {lms} {hashlib.file_digest(stream, 'sha256').hexdigest()}"


def _new_attempts(
    store: Store, handed_in: Sequence[Upload], download: str, stored: Sequence[Attempt]
) -> list[Attempt]:
    known = defaultdict(list)
    for attempt in stored:
        known[attempt.sender.label].append(attempt)
    attempts = (attempt_of(store, upload, download) for upload in handed_in)
    return [attempt for attempt in attempts if is_new(attempt, known[attempt.sender.label])]


def _ungraded(store: Store, name: str, edition: Edition, attempts: list[Attempt]) -> list[Attempt]:
    done = {key for key, result in store.results(name, edition.key).items() if not result.fault}
    return list({a.contents: a for a in attempts if a.contents not in done}.values())


def _follow_the_term_file(store: Store, name: str) -> None:
    before, cohort = last_scores(store, name), Cohort(store, name)
    write_reports(cohort)
    comparisons = compared(before, cohort)
    if any(each.has_moved for each in comparisons):
        say(f"The term file changes {name} too.")
        say_what_moved(comparisons)


def _note_chapters(store: Store, chapters: list[str]) -> None:
    known = {name for syllabus in store.entries(WHOLE_TERM, Syllabus) for name in syllabus.chapters}
    if new := [name for name in chapters if name not in known]:
        store.add(WHOLE_TERM, Syllabus(new))


def grade(
    chapter: Chapter,
    download: Path | None,
    into: Path,
    *,
    roster: Path | None = None,
    lms: str = "",
    limits: Limits = Limits(),  # noqa: B008
    trusted: bool = False,
    shortcut: bool = True,
) -> list[Row]:
    """Return a row for every student of the chapter. With no download, only regrade."""
    name, course = chapter.name, chapter.source.course
    if download:
        _require_apart(download, chapter, into)
    if not trusted:
        require_confinement([course, download or into, into, Path.home()])
    people = read_roster(roster) if roster else []
    sources = source_paths(course)
    others = {n: read_notebook(path) for n, path in sources.items() if n != name}
    chooser = Chooser(chapter, others)

    with ExitStack() as stack:
        handed_in, chapters, is_first = [], sorted([name, *others]), not is_created(into)
        files = stack.enter_context(open_download(download)) if download else []
        store, stored = None, list[Attempt]()
        if not (download and is_first):
            store = stack.enter_context(open_folder(into))
            stack.enter_context(locked(into, "grading"))
            _note_chapters(store, chapters)
            stored = store.entries(name, Attempt)
        if download:
            known, assignments = known_people(store, people), [a.assignment for a in stored]
            stems = [path.stem for path in sources.values()]
            context = Context(download.name, name, chapters, known, assignments, lms.lower(), stems)
            reading = read_download(files, context)
            if not (handed_in := reading.uploads):
                raise UserError(f"There are no submissions in {download}. Check the path.")
        if store is None:
            assert download
            require_this_chapter(handed_in, chooser, download, name)
            create_folder(into)
            store = stack.enter_context(open_folder(into))
            stack.enter_context(locked(into, "grading"))
            _note_chapters(store, chapters)
        editions = store.entries(name, Edition)
        if not (download or editions):
            raise UserError(f"{name} has not been graded in {into}. Name the download too.")
        if editions:
            chapter.released |= released_in(store, editions[-1])
        edition = edition_of(store, chapter, terms_of(chapter, limits, trusted))
        before, identity = last_scores(store, name), _identity(download, lms)

        # Spare threads keep every core busy while others wait for their processes.
        pool = stack.enter_context(ThreadPoolExecutor(cores() + 2))
        # On Ctrl-C this closes first, which ends the work that the pool waits for.
        examiner = stack.enter_context(
            Examiner(chapter, limits=limits, confined=not trusted, shortcut=shortcut)
        )
        model_check = cache(partial(pool.submit, require_sound_checks, examiner))

        pending, new = _ungraded(store, name, edition, stored), []
        is_repeat = identity and store.memo(name, _LAST_DOWNLOAD) == [identity, len(stored)]
        if download and (pending or not is_repeat):
            if not is_first:
                require_this_chapter(handed_in, chooser, download, name)
            if not stored:  # Workers are slow to start, and are sure to be needed.
                model_check()
            new = _new_attempts(store, handed_in, download.name, stored)
            pending = _ungraded(store, name, edition, stored + new)
        if pending:
            model_check().result()

        changes = edition.changes_since(editions[-1]) if editions else []
        with store.transaction():
            if changes or not editions:
                store.add(name, edition)
            for attempt in new:
                store.add(name, attempt)
            if people:
                add_roster(store, name, Roster(people))
            elif new:
                require_same_class(store, name, new)
            works_of(register_of(store), name)  # A mistake in the term file takes all this back.
        if download:
            store.save_memo(name, _LAST_DOWNLOAD, [identity, len(stored + new)])
            say_how_it_was_read(reading, download)
        if changes:
            say(f"Grading everyone again, after a change to {' and '.join(changes)}.")

        console = Console(stderr=True)
        results = results_of(pending, store, chooser, examiner, pool)
        for attempt, result in track(
            results, "Grading", len(pending), console=console, disable=not console.is_terminal
        ):
            store.save_result(name, edition.key, attempt.contents, result)
        store.forget_other_results(name, edition.key)
        cohort = Cohort(store, name).refresh()
        say_what_moved(compared(before, cohort))
        rows = write_reports(cohort)
        for other in outdated_chapters(store):
            with suppress(NotGradedYet):
                _follow_the_term_file(store, other)
        summarise(name, rows, into)
        say_charges(cohort, rows)
        point_to_pages(cohort)
        return rows
