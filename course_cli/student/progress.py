"""Put into words how a student's notebook did."""

import sys
import textwrap
from collections.abc import Iterator

from course_cli.chapter.model import Chapter, Exercise, Role
from course_cli.chapter.naming import exercise_name
from course_cli.console import say
from course_cli.running.examination import Examination
from course_cli.running.written import written_answers
from course_cli.student.run_all import Stop


def _state(mark: str, name: str, state: str, style: str) -> None:
    """The words say it all. A pipe on Windows has no such marks."""
    has_marks = (sys.stdout.encoding or "").lower().startswith("utf")
    say(f"  {f'{mark} ' * has_marks}{name}: {state}", style)


def _points(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"


def _start_of(source: str) -> str:
    return f"`{source.strip().splitlines()[0][:60]}`"


def passing(chapter: Chapter, examination: Examination) -> dict[Exercise, bool]:
    """Return whether each exercise passes, of those that had a check run."""
    verdicts = examination.verdicts
    run = {e: [verdicts[c.id] for c in e.checks if c.id in verdicts] for e in chapter.exercises}
    return {e: all(verdict.passed for verdict in found) for e, found in run.items() if found}


def _still_to_come(chapter: Chapter, examination: Examination) -> Iterator[str]:
    unrun = [c for c in chapter.with_role(Role.CHECK) if c.id not in examination.verdicts]
    if points := sum(check.points for check in unrun):
        yield f"{_points(points)} by checks on other cases"
    if points := sum(exercise.cell.points for exercise in chapter.exercises if exercise.by_hand):
        yield f"{_points(points)} marked by a person"


def show_progress(chapter: Chapter, examination: Examination) -> None:
    written, passes = written_answers(chapter, examination.work), passing(chapter, examination)
    for exercise in chapter.exercises:
        name = exercise_name(chapter, exercise)
        verdicts = [examination.verdicts.get(check.id) for check in exercise.checks]
        failure = next((verdict for verdict in verdicts if verdict and not verdict.passed), None)
        if exercise.cell.role is Role.WRITTEN:
            state = "written" if written[exercise.id].answer else "not written yet"
            _state("·", name, f"{state} (a person marks this one)", "dim")
        elif passes.get(exercise):
            _state("✓", name, "passes", "green")
            for hint in {verdict.explanation for verdict in verdicts if verdict} - {""}:
                say(textwrap.indent(hint, "      "), "yellow")
        elif failure and failure.unanswered:
            _state("○", name, "not answered yet", "dim")
        elif failure:
            _state("✗", name, "fails", "red")
            say(textwrap.indent(failure.explanation.removeprefix("✗ "), "      "))
        elif exercise.checks:
            _state("·", name, "checked only at grading", "dim")
    names = {exercise.id: exercise_name(chapter, exercise) for exercise in chapter.exercises}
    for about, text in dict.fromkeys((d.exercise, d.text) for d in examination.work.doubts):
        say(f"  ! {text.replace(about, names[about], 1) if about in names else text}", "yellow")
    say(f"  {sum(passes.values())} of {len(passes)} exercises pass")
    if later := list(_still_to_come(chapter, examination)):
        say(f"  Still decided at grading: {', and '.join(later)}.", "dim")


def show_stop(chapter: Chapter, stop: Stop) -> None:
    say("  ! Those answers count, but the notebook does not run from top to bottom.", "yellow")
    where = f"The cell that begins {_start_of(stop.source)}"
    if stop.exercise:
        where = f"The check of {exercise_name(chapter, stop.exercise)}"
    say(f"    {where} {stop.result.stopped or 'fails there'}{'.' if stop.result.stopped else ':'}")
    if stop.result.message and not stop.result.stopped:
        say(textwrap.indent(stop.result.message.removeprefix("✗ "), "      "))
    if stop.undefined:
        say(
            f"    It needs `{stop.undefined}` from a lesson cell, which is gone, changed or "
            "further down. `course update` restores a deleted cell."
        )
    elif stop.overwritten:
        name, own = stop.overwritten
        say(
            f"    It needs `{name}`, to which your cell {_start_of(own.source)} gives another "
            "value. Choose a name of your own there, and restart the kernel."
        )
