"""Run a chapter's model answers, to see what they and the checks do with the files beside it.

Reading the code can't tell, since a path may be put together anywhere.
"""

import filecmp
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from nbformat.v4 import new_code_cell

from course_cli.chapter.beside import Files, Use
from course_cli.chapter.leaks import PUBLIC_TAG, is_vouched_for
from course_cli.chapter.model import Cell, Chapter, Role
from course_cli.errors import UserError
from course_cli.running.examination import Examination
from course_cli.running.examiner import Examiner
from course_cli.running.order import has_hidden_part
from course_cli.running.protocol import Limits

_PATIENT = Limits(seconds=600, memory_mb=64_000, file_mb=10_000, scratch_mb=10_000)
_WATCH = """\
def _watch(log, home=__import__("os").getcwd()):
    import os, sys
    def note(event, arguments):
        if event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            if path.startswith(home):
                name = os.path.relpath(path, home).replace(os.sep, "/")
                print(event, name, file=log, flush=True)
    sys.addaudithook(note)
_watch(open({log!r}, "a", encoding="utf-8", errors="replace"))
"""


@dataclass(frozen=True)
class Seen:
    only_by_hidden_tests: frozenset[str]
    leftovers: frozenset[str]


def run_model(examiner: Examiner, first_cell: str = "") -> Examination:
    chapter = examiner.chapter
    answered = chapter.with_answers(chapter.model_answers)
    answered.cells[:0] = [new_code_cell(first_cell)] if first_cell else []
    return examiner.examine(answered, chapter.name, chapter.files.for_model)


def _removing(names: Collection[str]) -> str:
    return f"[__import__('os').remove(_name) for _name in {sorted(names)!a}]"


def leftovers(examiner: Examiner, model: Examination, suspects: Collection[str]) -> frozenset[str]:
    """Return the files that the model does as well without, since it makes them afresh."""

    def can_do_without(names: Collection[str]) -> bool:
        verdicts = run_model(examiner, _removing(names)).verdicts
        return all(verdicts[id_].passed for id_, was in model.verdicts.items() if was.passed)

    suspects = {*suspects, *examiner.chapter.files.written_by_code}
    if not suspects or can_do_without(suspects):
        return frozenset(suspects)
    spare: list[str] = []
    for name in sorted(suspects) if len(suspects) > 1 else []:
        if can_do_without([*spare, name]):  # Together, as two may stand in for each other.
            spare.append(name)
    return frozenset(spare)


def failed_checks(chapter: Chapter, model: Examination) -> Iterator[tuple[Cell, list[str]]]:
    """Yield each check that the model fails, with any files it needs that have no model answer."""
    files = chapter.files
    for check in chapter.with_role(Role.CHECK):
        if not model.verdicts[check.id].passed:
            yield check, [name for name in files.without_model if files.relies_on(check, name)]


def _watched(examiner: Examiner, first: str = "") -> tuple[Examination, dict[str, str]]:
    """Return the model's run, and how it opened each file."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (log := Path(folder, "opened")).touch()
        model = run_model(examiner, _WATCH.format(log=str(log)) + first)
        lines = (line.partition(" ") for line in log.read_text("utf-8").splitlines())
        return model, {name: event for event, _, name in lines}


def _require_a_whole_run(chapter: Chapter, model: Examination) -> None:
    for check, lacking in failed_checks(chapter, model):
        if not lacking:
            why = " ".join(model.verdicts[check.id].explanation.split())
            raise UserError(
                f"Nothing was published: the model answer fails {check.id}, so it is not known "
                f"which files are for students. {why} Mend {chapter.path}."
            )


def _require_untouched_inputs(examiner: Examiner, worked_on: Collection[str]) -> None:
    """An input that the model changes may be the author's copy, with the work already in it."""
    chapter = examiner.chapter
    unsure = sorted(name for name in worked_on if not is_vouched_for(chapter, name))
    if not unsure:
        return
    blank = examiner.examine(chapter.release, chapter.name, chapter.files.starters)
    for check, name in product(chapter.with_role(Role.CHECK), unsure):
        is_free = blank.verdicts[check.id].earned(check) and name not in blank.changed_files
        if is_free and chapter.files.relies_on(check, name):
            raise UserError(
                f"Nothing was published: a blank copy passes {check.id} with your {name}, which "
                "the model answers change. Put back the file as students should get it, or, if "
                f"this is that file, tag a cell that names it {PUBLIC_TAG}."
            )


def _opened_afresh(examiner: Examiner, outputs: Collection[str]) -> set[str]:
    """With its cache there, the model does not open the inputs."""
    return set(_watched(examiner, _removing(outputs))[1]) if outputs else set()


def _spare_copies(files: Files, outputs: Collection[str], opened: Collection[str]) -> set[str]:
    """Return the files that nothing uses, and that equal one of the model's outputs."""
    originals = [files.folder / name for name in [*outputs, *files.having(Use.WRITTEN)]]
    originals = [path for path in originals if path.is_file() and path.stat().st_size]
    return {
        name
        for name in set(files.for_all).difference(opened, files.named_exactly)
        if any(filecmp.cmp(path, files.folder / name, shallow=False) for path in originals)
    }


def rehearse(chapter: Chapter) -> Seen:
    with Examiner(chapter, limits=_PATIENT, shortcut=False) as examiner:
        model, opened = _watched(examiner)
        _require_a_whole_run(chapter, model)
        # A database that is made only "if not exists" does not change.
        databases = {name for name, event in opened.items() if event != "open"}
        suspects = model.changed_files | databases.intersection(chapter.files.for_all)
        made = leftovers(examiner, model, suspects)
        _require_untouched_inputs(examiner, (suspects | chapter.files.written_by_code) - made)
        made |= _spare_copies(chapter.files, made, opened.keys() | _opened_afresh(examiner, made))
    if not any(map(has_hidden_part, chapter.with_role(Role.CHECK))):
        return Seen(frozenset(), made)
    with Examiner(chapter, limits=_PATIENT, shortcut=False, hidden=False) as examiner:
        return Seen(frozenset(opened.keys() - _watched(examiner)[1].keys()), made)
