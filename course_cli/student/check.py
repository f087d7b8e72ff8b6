"""`course check`: run a student's notebooks against the checks, and show where they stand."""

import textwrap
from pathlib import Path
from typing import Any

from course_cli.chapter.layout import find_sources
from course_cli.chapter.mentions import Mentions
from course_cli.chapter.model import Chapter, Role, likeness
from course_cli.console import say
from course_cli.errors import Unreadable, UserError
from course_cli.files import files_under, read_notebook
from course_cli.running.examination import Examination
from course_cli.running.examiner import Examiner
from course_cli.running.written import written_answers
from course_cli.student.start import student_notebooks


def notebooks_in(paths: list[Path]) -> list[tuple[Path, bool]]:
    """Return each notebook, and whether it was asked for by name."""
    if not paths:
        paths = [Path("my-course") if Path("my-course").is_dir() else Path()]
    found: list[tuple[Path, bool]] = []
    for path in paths:
        if path.is_dir():
            found += [(notebook, False) for notebook in sorted(path.glob("[!.]*.ipynb"))]
        else:
            found.append((path, True))
    if not found:
        raise UserError(
            f"There are no notebooks in {paths[0].resolve()}. Run `course start` first, "
            "or name a notebook."
        )
    return found


def _chapter_of(notebook: Any, path: Path, references: dict[Path, Any]) -> Path | None:
    """Go by content, so that a renamed notebook is still recognised, and failing that by name."""
    best = max(references, key=lambda known: likeness(references[known], notebook))
    if likeness(references[best], notebook) > 0.2:
        return best
    return next((known for known in references if path.stem.startswith(known.stem)), None)


def _beside(chapter: Chapter, path: Path, notebook: Any) -> dict[str, bytes]:
    """Return the student's modules, and the other files that their code names."""
    files = {file.name: file.read_bytes() for file in path.parent.glob("*.py")}
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    named = Mentions(code=[*code, *(text.decode(errors="replace") for text in files.values())])
    for top in path.parent.glob("[!.]*"):
        for file in files_under(top) if top.is_file() or named.may_name(top.name) else []:
            name = file.relative_to(path.parent).as_posix()
            if file.suffix != ".ipynb" and named.naming(name):
                files[name] = file.read_bytes()
    return chapter.files.starters | files


def _report(chapter: Chapter, examination: Examination) -> bool:
    passed = total = 0
    lines, written = [], written_answers(chapter, examination.work)
    for exercise in chapter.exercises:
        verdicts = [
            examination.verdicts[c.id] for c in exercise.checks if c.id in examination.verdicts
        ]
        failure = next((verdict for verdict in verdicts if not verdict.passed), None)
        if exercise.cell.role is Role.WRITTEN:
            state = "written" if written[exercise.id].answer else "not written yet"
            lines.append((f"  · {exercise.id}: {state} (a person marks this one)", "dim"))
        elif failure is None and verdicts:
            lines.append((f"  ✓ {exercise.id}", "green"))
        elif failure and failure.unanswered:
            lines.append((f"  ○ {exercise.id}: not answered yet", "dim"))
        elif failure:
            explanation = textwrap.indent(failure.explanation.removeprefix("✗ "), "      ")
            lines += [(f"  ✗ {exercise.id}", "red"), (explanation, "")]
        total += bool(verdicts)
        passed += bool(verdicts) and failure is None
    if not examination.work.cells:
        say(f"  not started: 0 of {total} exercises pass", "dim")
        return total == 0
    for line, style in lines:
        say(line, style)
    for doubt in dict.fromkeys(doubt.text for doubt in examination.work.doubts):
        say(f"  ! {doubt}", "yellow")
    say(f"  {passed} of {total} exercises pass")
    return passed == total


def check_notebooks(paths: list[Path], course: Path, hidden: bool) -> bool:
    """Report on each notebook, and return whether every check passed."""
    has_sources = hidden or any(
        [*course.glob("solutions/*.ipynb"), *course.glob("source/*/*.ipynb")]
    )
    sources = {s.path: s for s in find_sources(course).values()} if has_sources else {}
    references = {path: read_notebook(path) for path in sources or student_notebooks()}
    outcomes = []
    for path, by_name in notebooks_in(paths):
        try:
            notebook = read_notebook(path)
            source = _chapter_of(notebook, path, references)
            if source is None and by_name:
                raise Unreadable(f"{path} is not one of the course's notebooks.")
            if source is None:
                continue
            chapter = (
                Chapter.of(sources[source]) if sources else Chapter.alone(source, is_source=False)
            )
            with Examiner(chapter, hidden=hidden) as examiner:
                examination = examiner.examine(
                    notebook, path.name, _beside(chapter, path, notebook)
                )
        except Unreadable as error:
            if by_name:
                raise
            say(str(error), "red")
            outcomes.append(False)
            continue
        say(str(path), "bold")
        outcomes.append(_report(chapter, examination))
    if not outcomes:
        raise UserError("None of these notebooks is the course's. Run `course start` first.")
    return all(outcomes)
