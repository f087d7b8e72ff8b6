"""Run a chapter's model answers, to see what they and the checks do with the files beside it.

Reading the code can't tell, since a path may be put together anywhere.
"""

import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from nbformat.v4 import new_code_cell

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


def leftovers(examiner: Examiner, model: Examination, suspects: Collection[str]) -> frozenset[str]:
    """Return the files that the model does as well without, since it makes them afresh."""

    def can_do_without(names: Collection[str]) -> bool:
        removal = f"[__import__('os').remove(_name) for _name in {sorted(names)!a}]"
        verdicts = run_model(examiner, removal).verdicts
        return all(verdicts[id_].passed for id_, was in model.verdicts.items() if was.passed)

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


def _watched(examiner: Examiner) -> tuple[Examination, dict[str, str]]:
    """Return the model's run, and how it opened each file."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (log := Path(folder, "opened")).touch()
        model = run_model(examiner, _WATCH.format(log=str(log)))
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


def rehearse(chapter: Chapter) -> Seen:
    with Examiner(chapter, limits=_PATIENT, shortcut=False) as examiner:
        model, opened = _watched(examiner)
        _require_a_whole_run(chapter, model)
        # A database that is made only "if not exists" does not change.
        databases = {name for name, event in opened.items() if event != "open"}
        suspects = model.changed_files | databases.intersection(chapter.files.for_all)
        made = leftovers(examiner, model, suspects)
    if not any(map(has_hidden_part, chapter.with_role(Role.CHECK))):
        return Seen(frozenset(), made)
    with Examiner(chapter, limits=_PATIENT, shortcut=False, hidden=False) as examiner:
        return Seen(frozenset(opened.keys() - _watched(examiner)[1].keys()), made)
