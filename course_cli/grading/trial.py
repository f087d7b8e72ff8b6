"""Try a chapter's checks on the model answers and on a blank copy, before any student's."""

from course_cli.chapter.beside import STARTER
from course_cli.chapter.course_file import mistake
from course_cli.chapter.mentions import Mentions, Naming
from course_cli.chapter.model import Role
from course_cli.chapter.tested import checks_without_answer
from course_cli.console import say
from course_cli.errors import Unreadable, UserError
from course_cli.running.examination import Examination
from course_cli.running.examiner import Examiner
from course_cli.running.rehearsal import failed_checks, leftovers, run_model


def _require_model_passes(examiner: Examiner) -> Examination:
    """A check that fails the model answer here would fail every student."""
    chapter, files = examiner.chapter, examiner.chapter.files
    try:
        model = run_model(examiner)
    except Unreadable:
        if chapter.source.tailoring.leave_out:
            raise mistake(
                f"it leaves out every exercise of {chapter.name}, so there is nothing to grade. "
                "To take away a grade that is already given, set each exercise's points to 0."
            ) from None
        raise UserError(f"{chapter.name} has no nbgrader answer or check cells to grade.") from None
    for check, lacking in failed_checks(chapter, model):
        verdict = model.verdicts[check.id]
        if lacking:
            say(f"{check.id} is untried, as there is no model answer for {', '.join(lacking)}.")
            continue
        why = " ".join([*verdict.explanation.split(), *(f"({n})" for n in model.work.notes)])
        modules = [n for n in files.given if n.endswith(".py") and files.relies_on(check, n)]
        cure = f"Mend {chapter.path}"
        if "FileNotFoundError" in why or "ModuleNotFoundError" in why:
            cure = f"Install the package, or put the file in {files.folder} and name it in the code"
        elif modules and not files.is_settled:
            cure += f". {files.how_to_settle(modules[0])}"
        elif any(word in why for word in ("PermissionError", "OSError", "URLError", "Connection")):
            cure += "; its code can't use the network or start programs"
        raise UserError(
            f"Nothing was graded, because the model answer fails {check.id}: {why} {cure}."
        )
    return model


def _require_blank_fails(examiner: Examiner, rewritten: frozenset[str]) -> None:
    """``rewritten`` are the files that were changed as the model answers ran."""
    chapter, files = examiner.chapter, examiner.chapter.files
    blank = examiner.examine(chapter.release, chapter.name, files.starters)
    checks = [check for check in chapter.with_role(Role.CHECK) if check.points]
    free = [check for check in checks if blank.verdicts[check.id].passed]
    unanswered = [check for check, _ in checks_without_answer(chapter)]
    rewritten -= blank.changed_files
    in_model = Mentions(code=chapter.model_answers.values())
    for check in free if not files.is_settled else []:
        in_check = Mentions(code=[check.source])
        for name in files.given:
            is_output = in_check.naming(name) == Naming.EXACTLY and (
                in_model.naming(name) == Naming.EXACTLY or name in rewritten
            )
            is_work = name.endswith(".py") and check in unanswered and files.relies_on(check, name)
            if is_output or is_work:
                raise UserError(
                    f"Nothing was graded, because a blank copy passes {check.id} with your {name}, "
                    f"which may be the model answer. {files.how_to_settle(name)}."
                )
    for name in files.without_model if free else []:
        its_own = {check for check in checks if files.relies_on(check, name)}
        if name in files.starters and its_own and its_own.issubset(free):
            raise UserError(
                f"Nothing was graded, because your {name} passes all its checks, so it is no "
                f"starter. Put what students begin with in {name}{STARTER}."
            )
    if free and len(free) == len(checks):
        names = ", ".join(check.id for check in free)
        raise UserError(
            f"Nothing was graded, because a blank copy of {chapter.name} passes every check "
            f"({names}). Mark the answers as solutions, and have the checks fail without them."
        )
    if earning := [check.id for check in checks if blank.verdicts[check.id].earned(check)]:
        say(f"A blank copy earns points in {', '.join(earning)}, so everyone gets those.")


def require_sound_checks(examiner: Examiner) -> None:
    model = _require_model_passes(examiner)
    examiner.learn_from(model, leftovers(examiner, model, model.changed_files))
    _require_blank_fails(examiner, model.changed_files)
