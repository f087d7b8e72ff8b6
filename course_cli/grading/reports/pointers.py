"""Point to the pages that have something on them to see."""

from course_cli.console import say
from course_cli.grading.cohort import Cohort
from course_cli.grading.reports import term_report
from course_cli.grading.reports.copied import what_is_alike


def point_to_pages(cohort: Cohort) -> None:
    alike = what_is_alike(cohort)
    found = [f"{alike.pairs} pair{'s' * (alike.pairs > 1)} unusually alike"] * bool(alike.pairs)
    found += [f"{alike.with_solutions} with something from solutions/"] * bool(alike.with_solutions)
    if found:
        say(f"Worth a look: {', and '.join(found)}. See {alike.path}")
    if behind := term_report.falling_behind(cohort.store):
        say(f"Students falling behind: {behind}. See {cohort.store.folder / term_report.PAGE}")
