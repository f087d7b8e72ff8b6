"""`course export`: fill in the LMS's sheet with final scores, and pack the feedback."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path

from course_cli.chapter.model import pick_chapter
from course_cli.console import say
from course_cli.errors import UserError
from course_cli.files import write_atomically
from course_cli.grading.cohort import Cohort
from course_cli.grading.folder import open_folder
from course_cli.grading.lms import canvas, moodle
from course_cli.grading.lms.sheets import read_sheet
from course_cli.grading.lms.table import Sheet, number, title_words
from course_cli.grading.people import Directory
from course_cli.grading.reports.spreadsheet import as_text, csv_text, spreadsheet
from course_cli.grading.reports.totals import Student, students, totals_table
from course_cli.grading.reports.write import write_reports
from course_cli.grading.standing import Row, Status


def _named_column(sheet: Sheet, name: str) -> int:
    header = sheet.rows[0]
    found = [place for place, title in enumerate(header) if title.strip() == name.strip()]
    found = found or [
        place for place, title in enumerate(header) if title_words(title) == title_words(name)
    ]
    if len(found) != 1:
        raise UserError(f"The sheet has no one column {name!r}. It has: {', '.join(header)}.")
    return found[0]


def _owners(sheet: Sheet, everyone: list[Student]) -> dict[int, list[Student]]:
    """Return the students whose work may belong to each row of the sheet."""
    places, directory = list(sheet.people), Directory(list(sheet.people.values()))
    owners: dict[int, list[Student]] = defaultdict(list)
    for student in everyone:
        found = set().union(*(directory.find(row.sender) for row in student.rows.values()))
        handed_in = [row for row in student.rows.values() if row.status is not Status.MISSING]
        for index in found:
            # Listed twice, a student who fits several rows fills in none of them.
            owners[places[index]] += [student] * min(len(found), 2) * bool(handed_in)
        if handed_in and not found:
            say(f"  {handed_in[0].sender.label}: not in the sheet", "yellow")
    return owners


def _fill(
    sheet: Sheet,
    column: int,
    results: dict[str, list[Row]],
    everyone: list[Student],
    missing_as_zero: bool,
) -> None:
    chapters, title = list(results), sheet.rows[0][column]
    top = sum(rows[0].max_score for rows in results.values())
    full = (moodle if sheet.system == "moodle" else canvas).full_marks(sheet, column) or top
    scaled = f", scaled from {top:g} to {full:g} points" * (full != top)
    say(f"{' + '.join(chapters)} → column {title!r}{scaled}", "bold")
    owners = _owners(sheet, [s for s in everyone if s.rows.keys() & results.keys()])
    if not any(owners.values()):
        raise UserError("None of the graded students is in this sheet. Is it for this assignment?")
    # Work that has no row could be anybody's, so then nobody can be called missing.
    placed = [student for found in owners.values() for student in found]
    all_placed = all(
        any(student is other for other in placed)
        for student in everyone
        if any(
            student.rows[c].status is not Status.MISSING
            for c in student.rows.keys() & results.keys()
        )
    )
    held = defaultdict(list)
    for place, person in sheet.people.items():
        student, *rivals = owners[place] or [Student()]
        why = student.why_not_final(chapters, missing_as_zero and all_placed)
        if rivals:
            why = "can't tell whose work is whose"
        elif sheet.rows[place][column].strip().upper() == "EX":
            why = "excused"
        elif not owners[place] and number(sheet.rows[place][column]):
            why = "nothing handed in, but the sheet has a score"
        if why:
            held[why].append(person.name)
        else:
            sheet.rows[place][column] = f"{round(student.total(chapters) * full / top, 2):g}"
    say(
        f"  {len(sheet.people) - sum(map(len, held.values()))} of {len(sheet.people)} filled in", ""
    )
    for why, names in held.items():
        listed = "; ".join(names[:8]) + f"; and {len(names) - 8} more" * (len(names) > 8)
        say(f"  {len(names)} left as they were, {why}: {listed}", "yellow")


def _targets(
    sheet: Sheet, results: dict[str, list[Row]], chosen: list[str], column: str | None
) -> list[tuple[int, list[str]]]:
    """Return each column to fill, with the chapters that add up to it."""
    if sheet.system == "moodle" and not chosen:
        ids = {person.lms_id for person in sheet.people.values()}
        chosen = [c for c, rows in results.items() if any(r.sender.lms_id in ids for r in rows)]
    if column or sheet.system == "moodle":
        if not chosen and len(results) > 1:
            raise UserError(f"Say which to export with --chapter: {', '.join(results)}.")
        place = _named_column(sheet, column) if column else moodle.grade_column(sheet)
        return [(place, chosen or list(results))]
    return [
        (canvas.column_for(sheet, chapter, results[chapter][0].max_score), [chapter])
        for chapter in chosen or results
    ]


def _pack_feedback(folder: Path, rows: list[Row]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for row in rows:
            if not row.why_not_final or row.status is Status.UNREADABLE:
                archive.write(folder / "feedback" / f"{row.file_name}.html", row.feedback_name)
    write_atomically(folder / "feedback.zip", packed.getvalue())


def export(
    into: Path,
    path: Path | None,
    chapters: list[str],
    column: str | None,
    out: Path | None,
    missing_as_zero: bool,
) -> None:
    sheet = read_sheet(path) if path else None
    with open_folder(into) as store:
        results = {name: write_reports(Cohort(store, name)) for name in store.chapters()}
        if not results:
            raise UserError(f"Nothing has been graded in {into}. Run `course grade` first.")
        chosen = list(dict.fromkeys(pick_chapter(results, name) for name in chapters))
        for name in chosen or results:
            for row in results[name]:
                if (row.score or 0) > row.max_score:
                    above = f"{row.score:g} of {row.max_score:g}"
                    say(f"{name}: {row.sender.label} is above the maximum, with {above}", "yellow")
        if path and sheet:
            out = out or into / f"{path.stem}-filled.csv"
            if out.resolve() == path.resolve():
                raise UserError("--out names the sheet itself. Choose a new name, to keep it.")
            everyone = students(results)
            for place, names in _targets(sheet, results, chosen, column):
                part = {name: results[name] for name in names}
                _fill(sheet, place, part, everyone, missing_as_zero)
            # Moodle would import a guarded comment, in its last column, as a changed one.
            keep = -1 if sheet.system == "moodle" else len(sheet.rows[0])
            rows = ([*map(as_text, row[:keep]), *row[keep:]] for row in sheet.rows)
            write_atomically(out, csv_text(rows))
            say(f"Upload {out} to {sheet.system.title()}.", "bold")
        write_atomically(into / "totals.csv", spreadsheet(totals_table(results, missing_as_zero)))
        say(f"Totals across chapters: {into / 'totals.csv'}")
        for name in chosen or results:
            _pack_feedback(into / name, results[name])
            say(f"Feedback to hand back: {into / name / 'feedback.zip'}")
