"""Decide which system a download is from, and group its files by student and attempt."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from course_cli.errors import UserError
from course_cli.grading.lms import blackboard, brightspace, canvas, folders, gradescope, moodle
from course_cli.grading.lms.download import File
from course_cli.grading.lms.upload import NOBODYS, Context, Reading, Upload, is_notebook, renamed
from course_cli.grading.people import Sender

_SYSTEMS = {
    "gradescope": gradescope,
    "moodle": moodle,
    "brightspace": brightspace,
    "blackboard": blackboard,
    "canvas": canvas,
}
_FEEDBACK_FORMS = (".zip", ".html", ".ipynb")  # The best last.


def _is_regular(sender: Sender) -> bool:
    """Moodle leaves no underscore in a name, and Canvas no capital."""
    if sender.system == "canvas":
        return sender.name == sender.name.lower() or sender.lms_id.startswith("anon_")
    return sender.system != "moodle" or "_" not in sender.name


def _likeliest(tied: list[str], files: list[File], context: Context) -> str:
    """A student's own name for their file may be in another system's style."""
    evidence, known = {}, context.known
    for name in tied:
        with suppress(UserError):
            own = [file for file in files if _SYSTEMS[name].claims(file)]
            reading = _SYSTEMS[name].read(own, replace(context, system=name))
            senders = {upload.sender for upload in reading.uploads}
            met = sum(
                bool(known.names_of(name, s.lms_id)) if s.lms_id else known.has_name(s.name)
                for s in senders
            )
            evidence[name] = met, all(map(_is_regular, senders)), len(senders)
    best = [name for name in evidence if evidence[name] == max(evidence.values())]
    if len(best) != 1:
        raise UserError(
            f"Nothing was changed: the names in {context.download} fit "
            f"{' and '.join(name.title() for name in tied)}. Say which with --lms."
        )
    return best[0]


def _system(files: list[File], context: Context) -> str:
    if context.system:
        return context.system
    claimed = {
        name: {file.path.parts[0] for file in files if system.claims(file)}
        for name, system in _SYSTEMS.items()
    }
    if not (most := max(map(len, claimed.values()))):
        return "folder"
    tied = [name for name in claimed if len(claimed[name]) == most]
    best = tied[0] if len(tied) == 1 else _likeliest(tied, files, context)
    # Canvas's names ask so little that a few can fit by chance.
    others = {file.path.parts[0] for file in files if is_notebook(file)} - claimed[best]
    is_sure = best != "canvas" or any(canvas.is_known(file, context.known) for file in files)
    return best if is_sure or most >= len(others) else "folder"


def _is_claimed(file: File) -> bool:
    return any(system.claims(file) for system in _SYSTEMS.values())


def _is_wrapper(top: str, inside: list[File], context: Context, is_alone: bool) -> bool:
    if top.startswith(".") or folders.is_known(top, context):
        return False
    work = [file for file in inside if not folders.is_aside(file)]
    for name, system in _SYSTEMS.items():
        tops = {file.path.parts[0] for file in work if system.claims(file)}
        is_most = 2 * len(tops) > len({file.path.parts[0] for file in work})
        if is_most and (is_alone or len(tops) > 1) and context.system in ("", name):
            return True
    if folders.holds_students(top, inside, context, is_alone):
        return True
    inner = {file.path.parts[0] if len(file.path.parts) > 1 else "" for file in work}
    if not is_alone or len(inner) != 1 or not min(inner):
        return False
    deeper = [renamed(file, None) for file in work]
    if not _is_wrapper(min(inner), deeper, context, is_alone):
        return False
    return any(map(_is_claimed, deeper)) or not folders.is_one_students(top, deeper, context)


def _unwrapped(files: list[File], context: Context) -> list[File]:
    """Take away the folders around a class, or around each of its sections."""
    loose, tops = [], defaultdict(list)
    for file in files:
        if len(file.path.parts) == 1 or (context.system != "folder" and _is_claimed(file)):
            loose.append(file)
        else:
            tops[file.path.parts[0]].append(file)
    is_alone = sum(not top.startswith(".") for top in tops) == 1 and not any(
        is_notebook(file) or len(file.path.parts) > 1 or file.path.suffix == ".zip"
        for file in loose
    )
    found, places, students = [], dict[str, str](), {}
    for top, own in tops.items():
        inside = [renamed(file, None) for file in own]
        if _is_wrapper(top, inside, context, is_alone):
            own = _unwrapped(inside, context) if is_alone else inside
        elif not (is_alone or top.startswith(".")):
            students[top] = inside
        for file in own:
            if places.setdefault(file.path.parts[0], top) != top and is_notebook(file):
                raise UserError(
                    f"Nothing was changed: {context.download} has {file.path.parts[0]} in both "
                    f"{places[file.path.parts[0]]} and {top}. Grade one folder at a time."
                )
        found += own
    folders.require_no_sections(students, sum(map(is_notebook, loose)), context)
    return loose + found


def _feedback_rank(upload: Upload) -> tuple[int, int]:
    forms = (n for n, form in enumerate(_FEEDBACK_FORMS) if upload.feedback_name.endswith(form))
    return next(forms, -1), upload.serial


def _gathered(uploads: list[Upload]) -> list[Upload]:
    found: dict[tuple[str, str], list[Upload]] = {}
    for upload in uploads:
        found.setdefault((upload.sender.label, upload.time), []).append(upload)
    return [
        replace(
            max(parts, key=lambda part: part.serial),
            files=[file for part in parts for file in part.files],
            feedback_name=max(parts, key=_feedback_rank).feedback_name,
        )
        for parts in found.values()
    ]


def read_download(files: list[File], context: Context) -> Reading:
    """Return an upload for each student, or for each of their attempts if those have times."""
    if context.system not in ("", "folder", *_SYSTEMS):
        raise UserError(f"--lms takes one of: {', '.join(sorted(_SYSTEMS))}, folder.")
    files = _unwrapped(files, context)
    name = _system(files, context)
    if name == "folder":
        reading = folders.read(files, context)
    else:
        system = _SYSTEMS[name]
        if not (own := [file for file in files if system.claims(file)]):
            raise UserError(
                f"Nothing was changed: no file in {context.download} is named as {name.title()} "
                "names them. Leave out --lms."
            )
        reading = system.read(own, context)
        # What was put beside the download, such as a notebook that came by email.
        rest = folders.read([file for file in files if not system.claims(file)], context)
        reading.ignored |= rest.ignored
        for upload in _gathered(rest.uploads):
            has_work = any(is_notebook(f) or f.path.suffix == ".zip" for f in upload.files)
            if has_work or folders.is_known(upload.sender.label, context):
                reading.uploads.append(upload)
            else:
                reading.ignored.setdefault(NOBODYS, []).extend(upload.files)
    reading.uploads = _gathered(reading.uploads)
    return reading
