"""Print the audit of a course as a table."""

import textwrap
from pathlib import Path

from course_cli.audit.run import LEAST_SHARE_CAUGHT, Report, audit_chapter
from course_cli.chapter.model import load_chapter, source_paths
from course_cli.console import say

_ROW = "{:<32}{:>9}{:>12}{:>8}{:>8}{:>8}{:>7}"


def _row(report: Report) -> str:
    pairs = (report.mutants, report.wrong, report.cheats, report.right)
    mutants, *others = (f"{good}/{tried}" for good, tried in pairs)
    return _ROW.format(f"  {report.exercise}", mutants, report.equivalent, *others, report.seeds)


def audit_course(course: Path, chapter: str | None, quick: bool) -> bool:
    """Report on one chapter or all, and return whether there is no shortfall."""
    reports = []
    for name in [chapter] if chapter else source_paths(course):
        loaded = load_chapter(course, name)
        columns = ("mutants", "equivalent", "wrong", "cheats", "right", "seeds")
        say(_ROW.format(loaded.name, *columns), "bold")
        for report in audit_chapter(loaded, quick):
            reports.append(report)
            say(_row(report), "red" if report.shortfalls else "")
            for shortfall in report.shortfalls:
                say(textwrap.indent(shortfall, "      "))
    caught = sum(report.mutants[0] for report in reports)
    tried = sum(report.mutants[1] for report in reports)
    shortfalls = sum(len(report.shortfalls) for report in reports)
    share = caught / tried if tried else 1.0
    # In one chapter or a quick sample, a single equivalent mutant can be over 3%.
    if share < LEAST_SHARE_CAUGHT and not quick and not chapter:
        say(f"Fewer than {LEAST_SHARE_CAUGHT:.0%} of the mutants lose points.", "red")
        shortfalls += 1
    say(f"{caught} of {tried} mutants lose points ({share:.1%}). Shortfalls: {shortfalls}.", "bold")
    return shortfalls == 0
