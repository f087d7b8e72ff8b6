"""`course grade`: from a download to grades, feedback and a report."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from pathlib import Path

from rich.console import Console
from rich.progress import track

from course_cli.chapter.model import Chapter, source_paths
from course_cli.errors import Unreadable, UserError
from course_cli.files import notebook_text, read_notebook, write_atomically
from course_cli.grading.autograde import Assessment, Assessor
from course_cli.grading.folder import Folder, create_folder, locked, open_folder
from course_cli.grading.gradebook import Grades, register_chapter
from course_cli.grading.lms.download import open_download
from course_cli.grading.lms.layouts import Upload, uploads
from course_cli.grading.lms.sheets import read_roster
from course_cli.grading.records import digest
from course_cli.grading.reports.write import publish
from course_cli.grading.results import Row
from course_cli.running.examiner import Examiner
from course_cli.running.protocol import Limits
from course_cli.running.sandbox import require_confinement

Job = tuple[str, Callable[[], Assessment]]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _require_model_passes(examiner: Examiner) -> None:
    """A check that fails the model answer here would fail every student."""
    chapter = examiner.chapter
    try:
        model = examiner.examine(chapter.with_answers(chapter.model_answers), chapter.name)
    except Unreadable:
        raise UserError(f"{chapter.name} has no nbgrader answer or check cells to grade.") from None
    for cell, verdict in model.verdicts.items():
        if not verdict.passed:
            why = " ".join([*verdict.explanation.split(), *(f"({n})" for n in model.work.notes)])
            raise UserError(
                f"Nothing was graded, because the model answer fails {cell}: {why} "
                f"Mend {chapter.path}; its code can't use the network or start programs."
            )


def _adopt(folder: Folder, chapter: Chapter, version: str) -> None:
    """Make this version of the chapter the folder's, keeping the marks on cells that may go."""
    state = folder.state(chapter.name)
    if state.version == version:
        return
    if state.version:
        grades = Grades(folder, chapter.name)
        for student, record in folder.records(chapter.name):
            record.keep(grades.marks(student))
            folder.save(chapter.name, student, record)
    register_chapter(folder, chapter)
    source = folder.notebook_path("source", "", chapter.name)
    write_atomically(source, notebook_text(chapter.notebook))
    folder.save(chapter.name, "", replace(state, version=version))


def _jobs(
    folder: Folder, name: str, handed_in: list[Upload], assessor: Assessor, version: str
) -> list[Callable[[], Job]]:
    """Return a job for each upload, and for each earlier one that an old version graded."""
    ids, serials, stale = {}, {}, []
    for student, record in folder.records(name):
        ids[record.sender.label], serials[student] = student, record.serial
        if record.graded_with != version:
            stale.append(student)
    taken = {student.casefold() for student in ids.values()}
    fresh = {}
    for upload in handed_in:
        sender = upload.sender
        if sender.label not in ids:
            # "Ann" and "ann" would share a file on Windows and macOS.
            clashes = sender.id.casefold() in taken
            ids[sender.label] = f"{sender.id}-{sender.checksum}" if clashes else sender.id
            taken.add(sender.id.casefold())
        # An old download must not undo a newer submission.
        if not 0 < upload.serial < serials.get(ids[sender.label], 0):
            fresh[ids[sender.label]] = upload

    def job(student: str) -> Job:
        earlier = folder.record(name, student)
        if student in fresh:
            return student, partial(assessor.new_upload, fresh[student], earlier)
        assert earlier
        stored = folder.notebook_path("submitted", student, name)
        return student, partial(assessor.again, earlier, stored)

    return [partial(job, student) for student in dict.fromkeys([*fresh, *stale])]


def _side_by_side(
    pool: ThreadPoolExecutor, jobs: Iterator[Job]
) -> Iterator[tuple[str, Assessment]]:
    """Yield results as they come, with few enough under way that memory stays flat."""
    running: dict[Future[Assessment], str] = {}
    while True:
        for student, job in islice(jobs, 3 * _cores() - len(running)):
            running[pool.submit(job)] = student
        if not running:
            return
        for done in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(done), done.result()


def _store(folder: Folder, grades: Grades, name: str, student: str, new: Assessment) -> None:
    if earlier := folder.record(name, student):
        earlier.keep(grades.marks(student))
        new.record.archive = earlier.archive
    for file, content in new.submitted.items():
        write_atomically(folder.notebook_path("submitted", student, name).with_name(file), content)
    marking_copy = folder.notebook_path("autograded", student, name)
    if new.record.unreadable:
        grades.remove(student)
        marking_copy.unlink(missing_ok=True)
    else:
        write_atomically(marking_copy, new.marking_copy)
        grades.store(student, new.record, new.auto)
    folder.save(name, student, new.record)


def grade(
    chapter: Chapter,
    download: Path,
    into: Path,
    *,
    roster: Path | None = None,
    limits: Limits = Limits(),  # noqa: B008
    trusted: bool = False,
    shortcut: bool = True,
) -> list[Row]:
    """Grade a download into a folder, and return a row for every student of the chapter."""
    name, course = chapter.name, chapter.path.parents[1]
    here, there = download.resolve(), into.resolve()
    if there.is_relative_to(here) or chapter.path.resolve().is_relative_to(here):
        raise UserError(
            f"{download} holds more than submissions. Put them in a folder of their own."
        )
    if here.is_relative_to(there / "submitted"):
        raise UserError(f"{download} is grading's own copy. Name the download instead.")
    if not trusted:
        require_confinement([course, download, into, Path.home()])
    people = read_roster(roster) if roster else None
    version = digest(*(ascii((c.id, c.role, c.points, c.source)) for c in chapter.cells))
    others = {n: read_notebook(path) for n, path in source_paths(course).items() if n != name}

    with ExitStack() as stack:
        handed_in = uploads(stack.enter_context(open_download(download)), download.stem, name)
        if not handed_in:
            raise UserError(f"There are no submissions in {download}. Check the path.")
        create_folder(into)
        stack.enter_context(locked(into, "marking"))
        folder = stack.enter_context(open_folder(into))
        # One spare thread keeps every core busy while another waits for its process.
        pool = stack.enter_context(ThreadPoolExecutor(_cores() + 1))
        # On Ctrl-C this closes first, which ends the work that the pool waits for.
        examiner = Examiner(chapter, limits=limits, confined=not trusted, shortcut=shortcut)
        _require_model_passes(stack.enter_context(examiner))

        state = replace(folder.state(name), finished=False)
        if people is not None:
            state.roster = [asdict(person) for person in people]
        folder.save(name, "", state)
        _adopt(folder, chapter, version)

        grades = Grades(folder, name)
        jobs = _jobs(folder, name, handed_in, Assessor(examiner, version, others), version)
        results = _side_by_side(pool, (prepare() for prepare in jobs))
        console = Console(stderr=True)
        for student, assessment in track(
            results, "Grading", len(jobs), console=console, disable=not console.is_terminal
        ):
            _store(folder, grades, name, student, assessment)
        folder.save(name, "", replace(folder.state(name), finished=True))
        return publish(folder, chapter)
