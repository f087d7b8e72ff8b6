"""Tell the instructor what changed and what needs a person, and nothing else."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from course_cli.console import say
from course_cli.grading.cohort import Cohort
from course_cli.grading.lms.upload import NOBODYS, Reading
from course_cli.grading.reports.write import name_note, roster_note
from course_cli.grading.standing import Row, Status


class Comparison(NamedTuple):
    label: str
    score: float | None
    row: Row  # Theirs today.

    @property
    def has_moved(self) -> bool:
        return self.score != self.row.score


def say_how_it_was_read(reading: Reading, download: Path) -> None:
    senders = {upload.sender for upload in reading.uploads}
    layout = "plain folders and files" if reading.system == "folder" else reading.system.title()
    names = f"{len(senders)} name{'s' * (len(senders) != 1)}"
    say(f"{download.name} is read as {layout}: work under {names}")
    for sender in sorted(senders, key=lambda sender: sender.label):
        if sender.system != reading.system:
            say(
                f"  {'unusual':<11}{sender.label}: not named by {layout}, so taken as a student",
                "yellow",
            )
    for reason, files in reading.ignored.items():
        names = ", ".join(str(file.path) for file in files)
        say(f"  {'ignored':<11}{reason}: {names if reason == NOBODYS else len(files)}")


def compared(before: dict[str, float | None], cohort: Cohort) -> list[Comparison]:
    """Find the row of whoever had each earlier score, though they may go by another name now."""
    rows = cohort.rows()
    by_label, by_person = {r.sender.label: r for r in rows}, {r.person: r for r in rows}
    mentions = sorted(cohort.register.mentions, key=lambda mention: mention.chapter == cohort.name)
    now = {mention.sender.label: by_person.get(mention.identity.key) for mention in mentions}
    return [
        Comparison(label, score, row)
        for label, score in before.items()
        if (row := by_label.get(label) or now.get(label))
    ]


def say_what_moved(comparisons: list[Comparison]) -> None:
    def text(score: float | None) -> str:
        return "no score" if score is None else f"{score:g}"

    moved = [each for each in comparisons if each.has_moved]
    if comparisons:
        say(f"Scores that moved: {len(moved) or 'none'}", "bold" if moved else "")
    for label, score, row in moved:
        who = label if label == row.sender.label else f"{label}, now {row.sender.label}"
        change = f"from {text(score)} to {text(row.score)}"
        say(f"  {who}: {change}{f', with {row.to_mark} to mark' * bool(row.to_mark)}")


def summarise(chapter: str, rows: list[Row], into: Path) -> None:
    counts = Counter(row.status for row in rows)
    say(f"{chapter}: {', '.join(f'{n} {status}' for status, n in counts.most_common())}", "bold")
    for status in (Status.REVIEW, Status.UNREADABLE, Status.MISSING):
        for row in rows:
            if row.status is status:
                why = "; ".join(doubt.text for doubt in row.doubts) or name_note(row)
                say(f"  {status:<11}{row.sender.label}{': ' * bool(why)}{why}", "yellow")
    for row in rows:
        if note := roster_note(row):
            say(f"  {'roster':<11}{row.sender.label}: {note}", "yellow")
    works = {row.work: row for row in rows}.values()  # What a group shares is marked once.
    waiting = sum(row.to_mark for row in works)
    if (doubted := sum(row.status is Status.REVIEW for row in works)) or waiting:
        option = "" if into == Path("grading") else f" --into {into}"
        say(
            f"Written answers to mark: {waiting}. Scores to confirm: {doubted}. "
            f"Next: course review {chapter}{option}"
        )
    say(f"In {into / chapter}: grades.csv, report.html and feedback/")
