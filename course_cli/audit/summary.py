"""Print the audit of a course as a table."""

import textwrap
from pathlib import Path

from course_cli.audit.makers import QUICK_SEEDS, SEEDS, MakerReport, audit_maker, chapter_shortfalls
from course_cli.audit.run import LEAST_SHARE_CAUGHT, Report, audit_chapter
from course_cli.chapter.layout import pick_chapter
from course_cli.chapter.model import load_chapter, source_paths
from course_cli.console import say
from course_cli.errors import UserError
from course_cli.publishing.quiz.loading import load_makers, makers_file

_ROW = "{:<32}{:>9}{:>12}{:>8}{:>8}{:>8}{:>7}"
_MAKER_ROW = "{:<36}{:>11}{:>7}{:>11}{:>8}{:>11}"


def _row(report: Report) -> str:
    pairs = (report.mutants, report.wrong, report.cheats, report.right)
    mutants, *others = (f"{good}/{tried}" for good, tried in pairs)
    return _ROW.format(f"  {report.exercise}", mutants, report.equivalent, *others, report.seeds)


def _maker_row(report: MakerReport) -> str:
    asks = "judgement" if report.is_judgement else "a number" if report.seeds else "-"
    solved = "-" if report.solved is None else report.solved
    guessed = f"{report.guessed:.0%}/{report.chance:.0%}"
    cells = (asks, report.seeds, report.different, solved, guessed)
    return _MAKER_ROW.format(f"  {report.maker}", *cells)


def _audit_makers(course: Path, chapter: str, quick: bool) -> int:
    """Report on a chapter's question makers, if it has any, and count the shortfalls."""
    if not (makers := load_makers(course, chapter)):
        return 0
    columns = ("asks for", "seeds", "different", "solved", "guessed")
    say(_MAKER_ROW.format(f"{chapter}: quiz", *columns), "bold")
    reports = []
    for maker in makers:
        reports.append(report := audit_maker(maker, QUICK_SEEDS if quick else SEEDS))
        say(_maker_row(report), "red" if report.shortfalls else "")
        for shortfall in report.shortfalls:
            say(textwrap.indent(shortfall, "      "))
    for shortfall in (overall := list(chapter_shortfalls(reports))):
        say(f"  {shortfall}", "red")
    return len(overall) + sum(len(report.shortfalls) for report in reports)


def audit_quiz(course: Path, chapter: str | None, quick: bool) -> bool:
    """Report on the makers alone, and return whether there is no shortfall."""
    names = list(source_paths(course))
    chosen = [pick_chapter(names, chapter)] if chapter else names
    if not any(makers_file(course, name).is_file() for name in chosen):
        raise UserError(f"There is no {makers_file(course, chosen[0])}. Write makers there first.")
    shortfalls = sum(_audit_makers(course, name, quick) for name in chosen)
    say(f"Shortfalls: {shortfalls}.", "bold")
    return shortfalls == 0


def audit_course(course: Path, chapter: str | None, quick: bool) -> bool:
    """Report on one chapter or all, and return whether there is no shortfall."""
    reports, shortfalls = [], 0
    for name in [chapter] if chapter else source_paths(course):
        loaded = load_chapter(course, name)
        columns = ("mutants", "equivalent", "wrong", "cheats", "right", "seeds")
        say(_ROW.format(loaded.name, *columns), "bold")
        for report in audit_chapter(loaded, quick):
            reports.append(report)
            say(_row(report), "red" if report.shortfalls else "")
            for shortfall in report.shortfalls:
                say(textwrap.indent(shortfall, "      "))
        shortfalls += _audit_makers(course, loaded.name, quick)
    caught = sum(report.mutants[0] for report in reports)
    tried = sum(report.mutants[1] for report in reports)
    shortfalls += sum(len(report.shortfalls) for report in reports)
    share = caught / tried if tried else 1.0
    # In one chapter or a quick sample, a single equivalent mutant can be over 3%.
    if share < LEAST_SHARE_CAUGHT and not quick and not chapter:
        say(f"Fewer than {LEAST_SHARE_CAUGHT:.0%} of the mutants lose points.", "red")
        shortfalls += 1
    say(f"{caught} of {tried} mutants lose points ({share:.1%}). Shortfalls: {shortfalls}.", "bold")
    return shortfalls == 0
