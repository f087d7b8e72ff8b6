"""`course check`: run a student's notebooks against the checks, and show where they stand."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from course_cli.chapter.layout import find_sources, pick_chapter
from course_cli.chapter.mentions import Mentions
from course_cli.chapter.model import Chapter
from course_cli.chapter.released import edition_print
from course_cli.chapter.student_copy import is_untouched
from course_cli.console import say
from course_cli.errors import Unreadable, UserError
from course_cli.files import files_under, read_notebook
from course_cli.running.answers import WorkFinder
from course_cli.running.examiner import Examiner
from course_cli.student.folder import course_folder, find_folder, notebooks_of
from course_cli.student.merge import Merge
from course_cli.student.originals import Original, original_of, originals
from course_cli.student.progress import passing, show_progress, show_stop
from course_cli.student.run_all import first_stop
from course_cli.student.solution import course_with_solutions
from course_cli.student.update import NOT_HERE, advice, outdated_files, update_command

Known = Mapping[str, Original]


def _chapter_of(notebook: Any, path: Path, known: Known) -> Original | None:
    by_name = (original for name, original in known.items() if path.stem.startswith(name))
    return original_of(notebook, known) or next(by_name, None)


def _their_folder(known: Known) -> Path:
    """Loose notebooks count where the student stands, as after a download from Colab."""
    is_loose = any(Path().glob("[!.]*.ipynb"))
    if is_loose and Path.cwd() != course_folder() and not Path("my-course").is_dir():
        return Path()
    folder = find_folder(known)
    return folder if folder.is_dir() else Path()


def _copies_of(name: str, known: Known) -> Iterator[Path]:
    for path in notebooks_of(_their_folder(known)):
        with suppress(Unreadable):
            if _chapter_of(read_notebook(path), path, known) is not known[name]:
                continue
            yield path
            continue
        if path.stem.startswith(name):
            yield path


def _notebooks(asked: Path | None, known: Known) -> list[Path]:
    """Return those of a folder, of a chapter such as 04, or one file."""
    if asked is None or asked.is_dir():
        folder = asked or _their_folder(known)
        if found := notebooks_of(folder):
            return found
        raise UserError(
            f"There are no notebooks in {folder.resolve()}. Run `course start` first, "
            "or name a notebook."
        )
    if asked.exists() or asked.parent != Path() or asked.suffix and asked.stem not in known:
        return [asked]
    name = pick_chapter(known, asked.name)
    if found := list(_copies_of(name, known)):
        return found
    raise UserError(f"You have no copy of {name} yet. Run `course start` first.")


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


def _check(original: Original, path: Path, notebook: Any, hidden: bool) -> bool:
    chapter = original.chapter
    if not chapter.exercises:
        say(str(path), "bold")
        say("  has no exercises", "dim")
        return True
    work = WorkFinder(chapter).find(notebook)
    if not work.recognised:
        raise Unreadable(f"{path.name} holds none of the exercises of {chapter.name}.")
    say(str(path), "bold")
    if is_untouched(notebook) or not work.cells:
        total = sum(any(hidden or c.is_visible for c in e.checks) for e in chapter.exercises)
        say(f"  not started: 0 of {total} exercises pass", "dim")
        return total == 0
    files = _beside(chapter, path, notebook)
    with Examiner(chapter, hidden=hidden) as examiner:
        examination = examiner.examine_work(work, files)
    show_progress(chapter, examination)
    passes = passing(chapter, examination)
    passed = [exercise for exercise in passes if passes[exercise]]
    # Another edition's checks may fail for no fault of the student's.
    is_behind = Merge(original, notebook).changes.is_correction
    if passed and not is_behind and (stop := first_stop(chapter, notebook, work, passed, files)):
        show_stop(chapter, stop)
    return all(passes.values())


def _courses(course: Path, hidden: bool) -> tuple[Known, Known]:
    """Return the chapters to check against, and those that `course update` would bring."""
    handed_out, with_solutions = originals(), course_with_solutions(course)
    if not hidden and with_solutions != course:
        return handed_out, handed_out
    sources = find_sources(with_solutions or course)
    return {name: Original(s.path, s) for name, s in sources.items()}, handed_out


def check_notebooks(paths: list[Path], course: Path, hidden: bool) -> bool:
    """Report on each notebook, and return whether every check passed."""
    known, handed_out = _courses(course, hidden)
    wanted: list[Path | None] = [*paths] or [None]
    found = [(path, asked) for asked in wanted for path in _notebooks(asked, known)]
    outcomes, commands = [], {}
    for path, asked in found:
        try:
            notebook = read_notebook(path)
            if not (original := _chapter_of(notebook, path, known)):
                if path == asked:
                    raise Unreadable(f"{path} is not one of the course's notebooks.")
                if edition_print(notebook):
                    say(f"{path} {NOT_HERE}", "yellow")
                continue
            outcomes.append(_check(original, path, notebook, hidden))
        except Unreadable as error:
            if path == asked:
                raise
            say(str(error), "red")
            outcomes.append(False)
            continue
        blank = original_of(notebook, handed_out)
        if blank and blank.is_current(original.chapter.release):
            commands[path.parent] = update_command(
                path.parent if asked and asked.exists() else None
            )
            command = update_command(asked if asked and asked.exists() else None)
            if text := advice(blank, notebook, command):
                say(f"  ! This notebook {text}", "yellow")
    if not outcomes:
        raise UserError("None of these notebooks is the course's. Run `course start` first.")
    for folder, command in commands.items():
        for path in outdated_files(folder, handed_out):
            say(f"! The course has corrected {path}. Run {command}.", "yellow")
    return all(outcomes)
