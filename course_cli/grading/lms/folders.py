"""A download from no system: a folder or a file for each student, named after them."""

import re
from pathlib import PurePosixPath

from course_cli.errors import UserError
from course_cli.grading.lms.download import File
from course_cli.grading.lms.upload import NOBODYS, Context, Reading, Upload, is_notebook, renamed
from course_cli.grading.people import Sender

_NOT_A_SUBMISSION = {".csv", ".tsv", ".xlsx", ".md", ".ini", ".yml"}
_VERSION = re.compile(r"copy|final|old|new|draft|backup|untitled|v?\d{1,2}|copy\d+|untitled\d+|of")
_OF_AN_ASSIGNMENT = re.compile(
    r"(week|hw|homework|lab|assignment|chapter|class|section|submission|export)s?\d*|\d{1,4}|\w"
)
_MOST_DRAFTS = 4


def _label(file: File) -> str:
    top = PurePosixPath(file.path.parts[0])
    return top.name if len(file.path.parts) > 1 else top.stem.removesuffix(".ipynb")


def _name(label: str, chapter: str) -> str:
    """ "hw_ann" and "ann-hw2" are both ann, in the chapters hw and hw2."""
    ours = re.escape(chapter)
    return re.sub(rf"^{ours}[ _-]+(?=.)|(?<=.)[ _-]+{ours}$", "", label, flags=re.I)


def is_known(label: str, context: Context) -> bool:
    return any(map(context.known.has_name, (label, _name(label, context.chapter))))


def is_aside(file: File) -> bool:
    """Whether it is what an instructor or a system leaves beside the submissions."""
    is_loose = len(file.path.parts) == 1
    is_list = file.path.suffix.lower() in _NOT_A_SUBMISSION or file.path.name == "index.html"
    return file.path.parts[0].startswith(".") or (is_loose and is_list)


def read(files: list[File], context: Context) -> Reading:
    reading = Reading("folder")
    students = {_label(file) for file in files if not is_aside(file)}
    for file in files:
        if (label := _label(file)) in students and not label.startswith("."):
            own = renamed(file, None) if len(file.path.parts) > 1 else file
            reading.uploads.append(Upload(Sender(label, _name(label, context.chapter)), [own]))
        else:
            reading.ignore(file, NOBODYS)
    return reading


def _whose(label: str, context: Context) -> str:
    """Return what is left of a name without any chapter's, and without "(1)" or "final"."""
    ours = {context.chapter, *context.chapters, *context.notebooks}
    for chapter in sorted(ours, key=len, reverse=True):
        label = re.sub(rf"(?<![^\W_]){re.escape(chapter)}(?![^\W_])", " ", label, flags=re.I)
    words = re.findall(r"[^\W_]+", label.casefold())
    return " ".join(word for word in words if not _VERSION.fullmatch(word))


def _labels_of_work(files: list[File]) -> set[str]:
    return {_label(file) for file in files if is_notebook(file) or file.path.suffix == ".zip"}


def require_no_sections(tops: dict[str, list[File]], others: int, context: Context) -> None:
    """Refuse folders that are about to be taken for students, if half look like sections."""
    owners = {
        top: {_whose(label, context) for label in _labels_of_work(inside)}
        for top, inside in tops.items()
    }
    # Students' own files are named after the chapter, after themselves, or like each other's.
    common = set.intersection(*owners.values()) if len(owners) > 1 else set()
    sections = [
        top
        for top, own in owners.items()
        if len(own - common) > 1
        and not is_known(top, context)
        and all(name and name != _whose(top, context) for name in own)
    ]
    if sections and not context.system and 2 * len(sections) >= len(tops) + others:
        first, second = sorted(_labels_of_work(tops[sections[0]]))[:2]
        raise UserError(
            f"Nothing was changed: in {context.download}, {sections[0]} could be one student, or a "
            f"section with {first} and {second}. Give a --roster. Or grade one section's folder at "
            "a time, or add --lms folder if each folder is one student's."
        )


def is_one_students(top: str, inside: list[File], context: Context) -> bool:
    """In ann/hw/x.ipynb, alone in a download, the student may be ann or x."""
    labels = _labels_of_work(inside)
    is_flat = all(len(file.path.parts) == 1 for file in inside)
    if not is_flat or len(labels) != 1 or is_known(min(labels), context):
        return False
    if not context.system:
        raise UserError(
            f"Nothing was changed: the one student in {context.download} could be {top} or "
            f"{min(labels)}. Give a --roster. Or add --lms folder for {top}, and for "
            f"{min(labels)} name the folder that holds that file."
        )
    return context.system == "folder"


def holds_students(top: str, inside: list[File], context: Context, is_alone: bool) -> bool:
    """Whether a folder holds a class, and is not one student's."""
    labels = _labels_of_work(inside)
    if sum(is_known(label, context) for label in labels) > (0 if is_alone else 1):
        return True
    owners = {_whose(label, context) for label in labels}
    words = _whose(top, context).split()
    is_assignment = all(map(_OF_AN_ASSIGNMENT.fullmatch, words)) and (
        top in context.chapters or any(len(word) > 1 and word[0].isalpha() for word in words)
    )
    if not is_alone:
        return is_assignment and len(owners) > 1 and "" not in owners
    download = PurePosixPath(context.download).stem.removesuffix(".tar")
    is_download = "submi" in top.lower() or top == download
    if (is_assignment or is_download) and owners != {""}:
        return True
    if len(owners - {""}) < 2:
        return False
    is_plain = not any(label.startswith(context.chapter) for label in labels)
    if is_plain or len(owners) > _MOST_DRAFTS:
        return True
    if not context.system:
        first, second = sorted(labels)[:2]
        raise UserError(
            f"Nothing was changed: in {context.download}, {first} and {second} could be two "
            f"students, or two files of one called {top}. Give a --roster. Or add --lms folder "
            "for one student, and for a class name that folder itself."
        )
    return False
