"""Write a chapter's grades.csv, feedback pages and class report."""

import unicodedata
from collections.abc import Iterator
from functools import partial
from typing import Any

from course_cli.files import write_atomically
from course_cli.grading.cohort import Cohort
from course_cli.grading.editions import software
from course_cli.grading.folder import locked
from course_cli.grading.reports.class_report import class_report
from course_cli.grading.reports.copied import write_copied
from course_cli.grading.reports.pages import late_note, piece_html, statement, templates
from course_cli.grading.reports.spreadsheet import spreadsheet
from course_cli.grading.reports.term_report import write_term
from course_cli.grading.results import digest
from course_cli.grading.standing import Row, Status
from course_cli.grading.store import Store
from course_cli.grading.term import TEMPLATE, TERM, term_text

_SCORES, _PAGES, _BASIS = "scores", "feedback pages", "term file"


def last_scores(store: Store, chapter: str) -> dict[str, float | None]:
    """Return each student's score as grades.csv last gave it."""
    return dict(store.memo(chapter, _SCORES) or {})


def remember_scores(store: Store, chapter: str, rows: list[Row]) -> None:
    store.save_memo(chapter, _SCORES, {row.sender.label: row.score for row in rows if row.history})


def roster_note(row: Row) -> str:
    if row.on_roster in (None, 1):
        return ""
    return "fits several people on the roster" if row.on_roster else "not on the roster"


def name_note(row: Row) -> str:
    """A roster's id or login may be all that a missing student's label says."""
    return row.name * (
        row.status is Status.MISSING and not row.is_anonymous and row.name not in row.sender.label
    )


def _notes(row: Row) -> Iterator[str]:
    yield name_note(row)
    yield from (doubt.text for doubt in row.doubts)
    yield late_note(row)
    if row.lateness.time:
        yield f"submitted {row.lateness.time}"
    if row.partners:
        yield f"with {' and '.join(row.partners)}"
    yield from row.result.notes
    yield from (f"reviewed: {doubt.text}" for doubt in row.settled)
    if row.adjustment and row.adjustment.points:
        yield f"adjusted by {row.adjustment.points:+g}"
    yield roster_note(row)


def _grades(cohort: Cohort, rows: list[Row]) -> str:
    columns = [exercise.id for exercise in cohort.chapter.exercises if exercise.points]
    table: list[list[Any]] = [
        ["student", "status", "score", "max_score", "to_mark", *columns, "notes"]
    ]
    for row in rows:
        points = [None if row.score is None else row.scores[id].points for id in columns]
        notes = "; ".join(note.removesuffix(".") for note in _notes(row) if note)
        table.append(
            [row.sender.label, row.status, row.score, row.max_score, row.to_mark, *points, notes]
        )
    return spreadsheet(table)


def _write_feedback(cohort: Cohort, rows: list[Row]) -> None:
    """Write only the pages whose makings have changed, so that marking stays quick."""
    store, chapter = cohort.store, cohort.chapter
    written, makings = store.memo(cohort.name, _PAGES) or {}, {}
    statements = {exercise.id: statement(chapter, exercise) for exercise in chapter.exercises}
    template, show = (
        templates().get_template("feedback.html"),
        partial(piece_html, store=store, for_marker=False),
    )
    versions, stale = digest(software(), cohort.edition.key, store.secret), {}
    for row in filter(lambda row: row.history, rows):
        path = store.folder / cohort.name / "feedback" / f"{row.file_name}.html"
        entries = cohort.attempts[row.work][-1].received, [d.when for d in cohort.history(row.work)]
        whose = row.work, row.name, row.partners
        makings[path.name] = digest(
            versions, repr((whose, entries, row.status, row.score, row.lateness))
        )
        if written.get(path.name) != makings[path.name] or not path.exists():
            stale[path] = row
    for name in written.keys() - makings.keys():  # They dropped, or go by another name now.
        (store.folder / cohort.name / "feedback" / name).unlink(missing_ok=True)
    # If we are killed, a page is in no known state until the next run has written it.
    unknown = {path.name for path in stale}
    store.save_memo(cohort.name, _PAGES, {k: v for k, v in makings.items() if k not in unknown})
    for path, row in stale.items():
        # A copy from a Mac may spell the name with its accents apart, and would keep an old score.
        if (
            twin := path.with_name(unicodedata.normalize("NFD", path.name))
        ) != path and twin.exists():
            twin.unlink()
        write_atomically(
            path, template.render(chapter=chapter, statements=statements, row=row, show=show)
        )
    store.save_memo(cohort.name, _PAGES, makings)


def _basis(store: Store) -> str:
    return digest(term_text(store.folder))


def write_reports(cohort: Cohort) -> list[Row]:
    """Bring a chapter's files up to date with the store, and return its rows."""
    store, folder = cohort.store, cohort.store.folder / cohort.name
    with locked(store.folder, "writing", wait=600):
        store.back_up()
        if not (store.folder / TERM).exists():
            write_atomically(store.folder / TERM, TEMPLATE)
        basis = _basis(store)
        rows = cohort.refresh().rows()
        _write_feedback(cohort, rows)
        write_atomically(folder / "report.html", class_report(cohort.chapter, rows))
        write_atomically(folder / "grades.csv", _grades(cohort, rows))
        remember_scores(store, cohort.name, rows)
        write_copied(cohort, rows)
        write_term(cohort, rows)
        store.save_memo(cohort.name, _BASIS, basis)
    return rows


def outdated_chapters(store: Store) -> list[str]:
    """Return the chapters whose files were written under another term file."""
    basis = _basis(store)
    return [name for name in store.chapters() if store.memo(name, _BASIS) != basis]
