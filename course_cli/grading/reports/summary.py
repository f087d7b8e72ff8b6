"""Tell the instructor what needs a person, and nothing else."""

from collections import Counter
from pathlib import Path

from course_cli.console import say
from course_cli.grading.results import Row


def summarise(chapter: str, rows: list[Row], into: Path) -> None:
    counts = Counter(row.status for row in rows)
    say(f"{chapter}: {', '.join(f'{n} {status}' for status, n in counts.most_common())}", "bold")
    for status in ("review", "unreadable", "missing"):
        for row in rows:
            if row.status == status:
                why = ": " * bool(row.doubts) + "; ".join(row.doubts)
                say(f"  {status:<11}{row.sender.label}{why}", "yellow")
    for row in rows:
        for note in row.notes:
            if note.endswith("on the roster"):
                say(f"  {'roster':<11}{row.sender.label}: {note}", "yellow")
    waiting = sum(row.to_mark for row in rows)
    if waiting or counts["review"]:
        option = "" if into == Path("grading") else f" --into {into}"
        say(
            f"Written answers to mark: {waiting}. Scores to confirm: {counts['review']}. "
            f"Next: course review{option}"
        )
    say(f"In {into / chapter}: grades.csv, report.html and feedback/")
