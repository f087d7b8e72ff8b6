"""Say what the term file did to a chapter's scores, and what it could not do."""

from course_cli.console import say
from course_cli.grading.cohort import Cohort
from course_cli.grading.standing import Row
from course_cli.grading.term import TERM
from course_cli.grading.worksheets import hidden_by_blind_marking


def say_charges(cohort: Cohort, rows: list[Row]) -> None:
    name, handed_in = cohort.name, [row for row in rows if row.history]
    if cohort.register.term.one("late penalty", name):
        costs = [row.lateness.points for row in handed_in if row.lateness.points]
        most = f", at most {max(costs):g} of {rows[0].max_score:g} points" if costs else ""
        say(f"{name}: {len(costs)} of {len(handed_in)} charged for lateness{most}")
    elif late := sum(row.late for row in handed_in):
        say(f"{name}: {late} of {len(handed_in)} late, and {TERM} has no late penalty")
    if lines := hidden_by_blind_marking(cohort.register, name):
        numbers = ", ".join(str(number) for number in sorted(line.number for line in lines))
        say(
            f"{name}: blind marking hides who is meant in {TERM}, line {numbers}. Reveal the names "
            "and export a fresh sheet, or add `same: NAME; ANONYMOUS NAME`.",
            "yellow",
        )
