"""`course export`: fill in the LMS's sheet with final scores, and pack the feedback."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from course_cli.chapter.layout import pick_chapter
from course_cli.console import say
from course_cli.errors import UserError
from course_cli.files import write_atomically
from course_cli.grading.cohort import Cohort
from course_cli.grading.editions import require_todays_points
from course_cli.grading.enrolment import add_roster
from course_cli.grading.folder import open_folder
from course_cli.grading.lms import canvas, moodle
from course_cli.grading.lms.cells import Column, Exported, Filler, Held
from course_cli.grading.lms.feedback import pack_feedback
from course_cli.grading.lms.sheets import read_sheet
from course_cli.grading.lms.table import Sheet, title_words
from course_cli.grading.people import Roster, letters
from course_cli.grading.register import Register
from course_cli.grading.reports.charges import say_charges
from course_cli.grading.reports.spreadsheet import as_text, csv_text, spreadsheet
from course_cli.grading.reports.totals import students, totals_table
from course_cli.grading.reports.write import write_reports
from course_cli.grading.standing import Row, Status, max_score
from course_cli.grading.store import WHOLE_TERM, Store
from course_cli.grading.term import TERM
from course_cli.grading.works import register_of

_MOST_LISTED = 8
_TOTALS, _CHANGES = "totals.csv", "changes.csv"


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - _MOST_LISTED
    return "; ".join(names[:_MOST_LISTED]) + f"; and {more} more" * (more > 0)


def _named_column(sheet: Sheet, name: str) -> int:
    header = sheet.rows[0]
    found = [place for place, title in enumerate(header) if title.strip() == name.strip()]
    found = found or [
        place for place, title in enumerate(header) if title_words(title) == title_words(name)
    ]
    if len(found) != 1:
        raise UserError(f"The sheet has no one column {name!r}. It has: {', '.join(header)}.")
    return found[0]


def _canvas_column(sheet: Sheet, chapter: str, top: float, earlier: list[Exported]) -> int:
    """Find the column that the chapter went to last, or is named after it. Otherwise add one."""
    header = sheet.rows[0]
    for last in reversed([e for e in earlier if e.chapters == [chapter]]):
        if len(same := [p for p, title in enumerate(header) if last.is_for("canvas", title)]) == 1:
            return same[0]
    if len(found := canvas.columns_named_after(sheet, chapter)) > 1:
        titles = ", ".join(header[place] for place in found)
        raise UserError(f"{chapter} could go in any of: {titles}. Use --chapter with --column.")
    if found:
        return found[0]
    say(
        f"No column is named after {chapter} alone, so one was added. "
        "To fill another, use --column.",
        "yellow",
    )
    return canvas.add_column(sheet, chapter, top)


def _chapter_of_worksheet(
    sheet: Sheet, register: Register, chosen: list[str], is_named: bool
) -> str:
    """Its participants' numbers tell. Groups' names recur from one assignment to the next."""
    people = list(sheet.people.values())
    ids, names = {(p.lms_id, p.name) for p in people}, {letters(p.name) for p in people}
    listed = {
        chapter: {(p.lms_id, p.name) for r in rosters for p in r.people if p.system == "moodle"}
        for chapter, rosters in register.rosters.items()
    }
    by_number, by_roster, possible, foreign = [], [], [], []
    for chapter, mentions in register.senders.items():
        own = [m for m in mentions.values() if m.person.system == "moodle"]
        fit = moodle.fit([m.sender for m in own], people, {m.sender for m in own if m.is_anonymous})
        # A worksheet that was the roster of two chapters may be neither's.
        its_own = listed[chapter].difference(*(listed[c] for c in listed if c != chapter))
        if fit.people and not fit.by_group:
            by_number.append(chapter)
        elif not fit.people and any(m.is_anonymous or letters(m.person.name) in names for m in own):
            foreign.append(chapter)
        elif ids & listed[chapter]:
            by_roster.append(chapter)
        elif own and its_own and not {id for id, _ in ids} & {id for id, _ in its_own}:
            foreign.append(chapter)
        elif fit.people and (chosen == [chapter] or not any(map(register.teams.get, own))):
            possible.append(chapter)
    sure = by_number or by_roster
    found = [chapter for chapter in sure or possible if chapter in chosen or not chosen]
    if sure and not found:
        raise UserError(f"Nothing was written: this worksheet is for {sure[0]}. Check --chapter.")
    wanted, has_uploads = chosen or list(register.senders), any(p.submitted for p in people)
    if set(wanted) <= set(foreign) and len(chosen) < 2 and (has_uploads or not is_named):
        cure = (
            "grade the submissions that belong to this one"
            if has_uploads
            else "add --chapter and --column Grade if the scores do belong in this one"
        )
        raise UserError(
            "Nothing was written: by its participants' numbers, this worksheet is for another "
            f"assignment than {' or '.join(wanted)}. Download the right one, or {cure}."
        )
    return found[0] if len(found) == 1 else WHOLE_TERM


def _columns(
    sheet: Sheet,
    tops: dict[str, float],
    chosen: list[str],
    named: str | None,
    earlier: list[Exported],
) -> list[Column]:
    if named or sheet.system == "moodle":
        if not chosen and len(tops) > 1:
            raise UserError(f"Say which to export with --chapter: {', '.join(tops)}.")
        place = _named_column(sheet, named) if named else moodle.grade_column(sheet)
        targets = [(place, chosen or list(tops))]
    else:
        targets = []
        for chapter in chosen or tops:
            if tops[chapter]:
                targets.append((_canvas_column(sheet, chapter, tops[chapter], earlier), [chapter]))
            else:
                say(
                    f"{chapter} is worth no points, so its grades stay as they are.",
                    "yellow",
                )
    system, columns = moodle if sheet.system == "moodle" else canvas, list[Column]()
    for place, chapters in targets:
        if rival := next((column for column in columns if column.place == place), None):
            raise UserError(
                f"{rival.chapters[0]} and {chapters[0]} would both go in {sheet.rows[0][place]!r}. "
                "Export each with --chapter and --column."
            )
        if not (top := sum(tops[chapter] for chapter in chapters)):
            raise UserError(f"{chapters[0]} is worth no points, so there is no score to export.")
        columns.append(Column(place, chapters, bool(named), top, system.full_marks(sheet, place)))
    return columns


def _report(column: Column, sheet: Sheet, term: Path) -> None:
    title, changes = sheet.rows[0][column.place], column.changes
    scaled = f", scaled from {column.top:g} to {column.full:g} points" * (column.full != column.top)
    say(f"{' + '.join(column.chapters)} → column {title!r}{scaled}", "bold")
    say(f"  {len(column.scores)} of {len(sheet.people)} filled in")
    if new := [f"{c.person.name}: {c.after}" for c in changes if not c.before]:
        say(f"  {len(new)} new: {_listed(new)}")
    for change in (change for change in changes if change.before):
        say(f"  {change.person.name}: from {change.before} to {change.after}")
    for why, people in column.held.items():
        names = (f"{p.name} {p.lms_id}" if p.is_anonymous else p.name for p in people)
        say(f"  {len(people)} left as they were, {why}: {_listed(names)}", "yellow")
    if Held.NOT_OURS in column.held:
        chapters = " ".join(f"--chapter {chapter}" for chapter in column.chapters)
        say(f'  To replace those grades, add {chapters} --column "{title}"', "yellow")
    zero = "Nobody gets a 0 until that is settled. " * (Held.NO_ZERO in column.held)
    partners = f"`partners {column.chapters[0]}: {{0}}; STUDENT` for a group"
    for rows, fact, cure in (
        (column.strays, "handed in, but not in the sheet", "`dropped: {0}` if they left"),
        (column.misnamed, "under another name than their row's", partners),
    ):
        if labels := [row.sender.label for row in rows]:
            say(
                f"  {len(labels)} {fact}: {_listed(labels)}.\n    {zero}In {term}, write "
                f"{cure.replace('{0}', labels[0])}, "
                f"or `same: {labels[0]}; NAME` for a changed name.",
                "yellow",
            )


def _fill_sheet(
    store: Store,
    cohorts: dict[str, Cohort],
    sheet: Sheet,
    chosen: list[str],
    named: str | None,
    missing_as_zero: bool,
) -> list[Column]:
    """The sheet is stored as evidence of who is who, so that the reports agree with it."""
    home = WHOLE_TERM
    if sheet.system == "moodle":
        home = _chapter_of_worksheet(sheet, register_of(store, checked=False), chosen, bool(named))
        chosen = chosen or [home] * bool(home)
    roster = add_roster(store, home, Roster(list(sheet.people.values()), exported=True))
    register, earlier = register_of(store), store.entries(WHOLE_TERM, Exported)
    everyone = students({name: cohort.refresh().rows() for name, cohort in cohorts.items()})
    by_key = {student.key: student for student in everyone}
    owners = register.on(roster)
    if not any(r.history for o in owners if o.key in by_key for r in by_key[o.key].rows.values()):
        raise UserError(
            "None of the graded students is in this sheet. Is it for this assignment? "
            f"For work under a group's name, write `group` lines in {store.folder / TERM}."
        )
    tops = {name: max_score(cohort.chapter) for name, cohort in cohorts.items()}
    columns = _columns(sheet, tops, chosen, named, earlier)
    filler = Filler(sheet, owners, by_key, register, earlier, missing_as_zero)
    for column in columns:
        filler.fill(column)
        title = sheet.rows[0][column.place]
        record = Exported(sheet.system, title, column.chapters, column.scores, column.found)
        store.add(WHOLE_TERM, record)
    return columns


def _write_sheet(sheet: Sheet, columns: list[Column], out: Path, changes: Path) -> None:
    listed = [
        [sheet.rows[0][column.place], c.person.name, c.person.lms_id, c.before, c.after]
        for column in columns
        for c in column.changes
    ]
    write_atomically(changes, spreadsheet([["column", "student", "id", "from", "to"], *listed]))
    if sheet.system == "moodle":
        rows = moodle.rows_to_upload(sheet)
    else:
        rows = canvas.rows_to_upload(sheet, [column.place for column in columns])
    write_atomically(out, csv_text(list(map(as_text, row)) for row in rows))


def _say_doubts(chapter: str, rows: list[Row]) -> None:
    """The sheet itself may have raised them."""
    whose = defaultdict(list)
    for row in (row for row in rows if row.status is Status.REVIEW):
        for doubt in row.doubts:
            whose[doubt.text].append(row.sender.label)
    for text, labels in list(whose.items())[:_MOST_LISTED]:
        say(f"{chapter}: review {_listed(labels)}: {text}", "yellow")
    if whose:
        say(f"  Settle each review with `course review {chapter}`.")


def _checked_out(out: Path, path: Path, into: Path) -> Path:
    for file in (out.resolve(), path.resolve()):
        name = file.name.casefold()  # As Windows and macOS take it.
        is_ours = name in (_TOTALS, _CHANGES) and file.parent == into.resolve()
        if is_ours or (name == "grades.csv" and file.parent.parent == into.resolve()):
            raise UserError(f"`course` writes a {name} of its own there. Choose another name.")
    if out.resolve() == path.resolve():
        raise UserError("--out names the sheet itself. Choose a new name, to keep it.")
    if out.suffix.lower() != ".csv":
        raise UserError(f"Canvas and Moodle take only CSV. Use --out {out.stem or 'grades'}.csv.")
    return out


def export(
    into: Path,
    path: Path | None,
    chapters: list[str],
    column: str | None,
    out: Path | None,
    missing_as_zero: bool,
    course: Path | None = None,
) -> None:
    with open_folder(into) as store:
        if not (graded := store.chapters()):
            raise UserError(f"Nothing has been graded in {into}. Run `course grade` first.")
        if course:
            require_todays_points(store, course)
        chosen = list(dict.fromkeys(pick_chapter(graded, name) for name in chapters))
        cohorts = {name: Cohort(store, name) for name in graded}
        if path:
            out = _checked_out(out or into / f"{path.stem}-filled.csv", path, into)
            sheet, changes = read_sheet(path), into / _CHANGES
            with store.transaction():
                columns = _fill_sheet(store, cohorts, sheet, chosen, column, missing_as_zero)
                _write_sheet(sheet, columns, out, changes)
            for each in columns:
                _report(each, sheet, into / TERM)
            missing_as_zero &= not any(
                {Held.NO_ZERO, Held.BLIND} & each.held.keys() for each in columns
            )
            order = " Do so before you upload the feedback." * (sheet.system == "moodle")
            say(f"Upload {out} to {sheet.system.title()}.{order}", "bold")
            say(f"Every cell that it changes: {changes}")
        results = {name: write_reports(cohort) for name, cohort in cohorts.items()}
        write_atomically(into / _TOTALS, spreadsheet(totals_table(results, missing_as_zero)))
        say(f"Totals across chapters: {into / _TOTALS}")
        for name in chosen or graded:
            say_charges(cohorts[name], results[name])
            _say_doubts(name, results[name])
            for row in results[name]:
                if (row.score or 0) > row.max_score:
                    above = f"{row.score:g} of {row.max_score:g}"
                    say(f"{name}: {row.sender.label} is above the maximum, with {above}", "yellow")
            undelivered = pack_feedback(cohorts[name], results[name])
            say(f"Feedback to hand back: {into / name / 'feedback.zip'}")
            if pages := _listed(f"{row.file_name}.html" for row in undelivered):
                say(
                    f"  The LMS has no upload to return these by, so send them yourself: {pages}",
                    "yellow",
                )
