"""Tell the instructor what went wrong in a run, and doubt what may not be the student's fault."""

import re
from collections.abc import Callable, Mapping

from course_cli.chapter.code import parse
from course_cli.chapter.mentions import files_written
from course_cli.chapter.model import Cell, Chapter, Exercise
from course_cli.running.answers import Doubt, OwnCell, Work
from course_cli.running.protocol import KEPT_WAITING, OUT_OF_TIME, WAITED, Result, Step

# What an answer raises when it needs something that the grading machine lacks or forbids.
_MACHINE_ERRORS = {"PermissionError", "ModuleNotFoundError", "FileNotFoundError"}
_CLOCK = re.compile(r"\b(time|perf_counter|monotonic|default_timer|now)(_ns)?\(\)|\btimeit\b")


def _rests_on_given_code(exercise: Exercise, answer: OwnCell) -> bool:
    """Jupyter would have stopped at the error, before the given lines that set what is checked."""
    given = parse(exercise.cell.given).texts
    return any(s.text in given and s.binds & exercise.targets for s in answer.statements)


def _reads_the_clock(check: Cell) -> bool:
    return bool(_CLOCK.search(parse(check.source).python))


def note_mishaps(
    chapter: Chapter,
    work: Work,
    run: Mapping[Step, Result],
    checked: Mapping[Cell, Result],
    answers: Mapping[str, OwnCell],
) -> None:
    own = {step.cell: result for step, result in run.items() if step.kind == "own"}

    def cells(matches: Callable[[Result], bool]) -> tuple[int, ...]:
        return tuple(sorted(index for index, result in own.items() if matches(result)))

    is_lost = not all(result.finished for result in checked.values())
    for step, result in run.items():
        is_own = step.kind == "own"
        where = f"their cell {step.cell + 1}" if is_own else chapter.cells[step.cell].id
        if result.stopped == OUT_OF_TIME:
            text = "the notebook used up its time before all checks had run"
            work.doubts.append(
                Doubt(text, cells=cells(lambda r: r.stopped not in ("", OUT_OF_TIME)))
            )
        elif result.stopped in (WAITED, KEPT_WAITING) and is_lost:
            about = step.exercise
            shown = (answers[about].index,) if about in answers else (step.cell,) * is_own
            work.doubts.append(Doubt(f"{about or where} {result.stopped}", about, shown))
        elif result.stopped:
            work.notes.append(f"{where} {result.stopped}")
        elif (
            is_own
            and not result.finished
            and result.error not in ("SyntaxError", "IndentationError")
        ):
            work.notes.append(f"went on after an error in {where}")

    hindered = cells(lambda result: result.error in _MACHINE_ERRORS)
    symptoms = _MACHINE_ERRORS | ({"NameError"} if hindered else set())  # As of a missing package.
    for exercise in chapter.exercises:
        results = {cell: checked[cell] for cell in exercise.checks if cell in checked}
        failed = [result for result in results.values() if not result.finished]
        is_hindered = exercise.id in answers and answers[exercise.id].index in hindered
        texts = []
        # With no answer, the file that it was to write is bound to be missing.
        is_blank = exercise.id not in answers and any(files_written([exercise.cell.source]))
        if not is_blank and any(is_hindered or result.error in symptoms for result in failed):
            texts.append(f"{exercise.id} needs a file, package or right that grading lacks")
        answer = answers.get(exercise.id)
        shown = (answer.index,) if answer else ()
        has_error = answer and answer.index in own and not own[answer.index].finished
        if (
            answer
            and has_error
            and len(failed) < len(results)
            and _rests_on_given_code(exercise, answer)
        ):
            texts.append(
                f"{exercise.id} raises an error, and may pass only by the code that was given"
            )
        for cell, result in results.items():
            if not (result.finished or result.stopped) and answer and _reads_the_clock(cell):
                texts.append(f"{cell.id} fails, but measures time, which depends on the machine")
            if result.value is not None and not 0 <= result.value <= cell.points + 1e-9:
                texts.append(f"{cell.id} gives {result.value:g} points out of {cell.points:g}")
        work.doubts += [Doubt(text, exercise.id, hindered or shown) for text in texts]
