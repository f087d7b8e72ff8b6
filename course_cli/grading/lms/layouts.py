"""Decide which system a download is from, and group its files by student and attempt."""

from collections import defaultdict
from dataclasses import replace

from course_cli.errors import UserError
from course_cli.grading.lms import blackboard, brightspace, canvas, folders, gradescope, moodle
from course_cli.grading.lms.download import File
from course_cli.grading.lms.upload import NOBODYS, Context, Reading, Upload, is_notebook, renamed

# A name that fits two is likelier to be the earlier one's, since Canvas's ask the least.
_SYSTEMS = {
    "gradescope": gradescope,
    "moodle": moodle,
    "brightspace": brightspace,
    "blackboard": blackboard,
    "canvas": canvas,
}
_FEEDBACK_FORMS = (".zip", ".html", ".ipynb")  # The best last.


def _system(files: list[File], context: Context) -> str:
    if context.system:
        return context.system
    claimed = {
        name: {file.path.parts[0] for file in files if system.claims(file)}
        for name, system in _SYSTEMS.items()
    }
    best = max(claimed, key=lambda name: len(claimed[name]))
    others = {f.path.parts[0] for f in files if is_notebook(f)} - claimed[best]
    is_sure = best != "canvas" or any(canvas.is_known(file, context.known) for file in files)
    return best if claimed[best] and (is_sure or len(claimed[best]) >= len(others)) else "folder"


def _is_wrapper(top: str, inside: list[File], context: Context, is_alone: bool) -> bool:
    if top.startswith(".") or folders.is_known(top, context):
        return False
    work = [file for file in inside if not folders.is_aside(file)]
    for name, system in _SYSTEMS.items():
        tops = {file.path.parts[0] for file in work if system.claims(file)}
        is_most = 2 * len(tops) > len({file.path.parts[0] for file in work})
        if is_most and (is_alone or len(tops) > 1) and context.system in ("", name):
            return True
    return folders.holds_students(top, inside, context, is_alone)


def _unwrapped(files: list[File], context: Context) -> list[File]:
    """Take away the folders around a class, or around each of its sections."""
    loose, tops = [], defaultdict(list)
    for file in files:
        is_claimed = context.system != "folder" and any(s.claims(file) for s in _SYSTEMS.values())
        if len(file.path.parts) == 1 or is_claimed:
            loose.append(file)
        else:
            tops[file.path.parts[0]].append(file)
    is_alone = sum(not top.startswith(".") for top in tops) == 1 and not any(
        is_notebook(file) or len(file.path.parts) > 1 or file.path.suffix == ".zip"
        for file in loose
    )
    found, places = [], dict[str, str]()
    for top, own in tops.items():
        inside = [renamed(file, None) for file in own]
        if _is_wrapper(top, inside, context, is_alone):
            own = _unwrapped(inside, context) if is_alone else inside
        for file in own:
            if places.setdefault(file.path.parts[0], top) != top and is_notebook(file):
                raise UserError(
                    f"Nothing was changed: {context.download} has {file.path.parts[0]} in both "
                    f"{places[file.path.parts[0]]} and {top}. Grade one folder at a time."
                )
        found += own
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
