"""`course quiz`: write an exam and its key, never over another and never where students look."""

import itertools
import secrets
import shlex
import textwrap
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from course_cli.chapter.course_file import read_course_file
from course_cli.console import say
from course_cli.errors import UserError
from course_cli.files import files_under, write_atomically
from course_cli.publishing.formulas import maths_font
from course_cli.publishing.lessons import CACHE
from course_cli.publishing.quiz.banks import canvas_zip, moodle_xml
from course_cli.publishing.quiz.choosing import chosen, example, makers_by_chapter, named
from course_cli.publishing.quiz.drawing import generator
from course_cli.publishing.quiz.exam import draw_exam
from course_cli.publishing.quiz.practice import held_back
from course_cli.publishing.quiz.rendering import render
from course_cli.publishing.site.build import MARKER
from course_cli.quiz_formats import Format

KEY = "key.html"
_EXAMS = Path("exams")
_HANDED_OUT = ("course_cli", "course_utils", "docs", "notebooks", "site", "slides", "solutions")
_SHORTEST_SAFE_SEED = 12
_NEXT_STEP = {
    Format.PAPER: "Open each version in a browser, and print it on A4 or Letter.",
    Format.CANVAS: "Import canvas.zip in Settings > Import Course Content, as a QTI .zip file.",
    Format.MOODLE: "Import moodle.xml in Question bank > Import, in Moodle XML format.",
}


def list_makers(course: Path, names: Sequence[str]) -> None:
    makers, held = makers_by_chapter(course), held_back(course)
    required, others = named(course, makers, names or [name for name in makers if makers[name]])
    if not (topics := [*required, *others]):
        raise UserError(f"There are no question makers in {course / 'solutions' / 'quiz'}.")
    for _, maker in topics:
        question = example(maker)
        kind = "judgement" if question.is_judgement else "calculation"
        say(f"{maker.name} ({kind}{', held back' * (maker.name in held)})", "bold")
        say(textwrap.fill(question.asked, 80, initial_indent="  ", subsequent_indent="  "))


def _require_private(course: Path, out: Path) -> None:
    if out.is_file():
        raise UserError(f"{out} is a file. Name a new folder with --out.")
    public = [(course / name).resolve() for name in _HANDED_OUT]
    for folder in (out.resolve(), *out.resolve().parents):
        if folder in public or (folder / MARKER).exists():
            raise UserError(
                f"Students are given files from {folder}, so a key must not lie there. "
                "Name another folder with --out."
            )


def _created(path: Path, is_folder: bool) -> bool:
    """Of two runs at once, only one is told that it made the path."""
    try:
        if is_folder:
            path.mkdir(parents=True)
        else:
            path.touch(exist_ok=False)
    except FileExistsError:
        return False
    except OSError as error:
        raise UserError(
            f"{path} can't be written ({error.strerror}). Name another folder with --out."
        ) from None
    return True


def _new_folder() -> Path:
    numbered = (_EXAMS / str(number) for number in itertools.count(1))
    return next(path for path in numbered if _created(path, is_folder=True))


def _write(out: Path, files: dict[str, bytes]) -> None:
    def is_ours(path: Path) -> bool:
        return files.get(path.relative_to(out).as_posix()) == path.read_bytes()

    _created(out, is_folder=True)
    is_free = all(map(is_ours, files_under(out)))
    if not (is_free and (_created(out / KEY, is_folder=False) or is_ours(out / KEY))):
        held = "another exam and its key" if (out / KEY).exists() else "other files"
        raise UserError(f"{out} already holds {held}. Name a new folder with --out.")
    if not (out / ".gitignore").exists():
        write_atomically(out / ".gitignore", "*\n")
    for name, content in files.items():
        write_atomically(out / name, content)


def _one_line(title: str) -> str:
    """XML has no place for control characters. Persian is spelt with invisible joiners."""
    kept = (c if c.isprintable() or unicodedata.category(c) == "Cf" else " " for c in title)
    return " ".join("".join(kept).split())


def write_exam(
    course: Path,
    names: Sequence[str],
    *,
    form: Format,
    versions: int,
    questions: int | None,
    points: int,
    title: str,
    seed: str | None,
    out: Path | None,
) -> None:
    if not names:
        raise UserError("Name the chapters, as in `course quiz 01 04`, or see --list.")
    if seed is not None and not seed.strip():
        raise UserError("--seed is empty. Copy it from the key, or leave it out for a new exam.")
    _require_private(course, out or _EXAMS)
    about = read_course_file(course)
    held_back(course)  # If a name is misspelt, the exam would not be as unseen as was meant.
    seed = seed.strip() if seed else secrets.token_hex(8)
    required, others = named(course, makers_by_chapter(course), names)
    topics = chosen(required, others, questions, generator("topics", seed))
    title = _one_line(title)
    exam = draw_exam(title, points, topics, versions, seed, mix=form is Format.PAPER)

    options = {"versions": versions, "questions": questions, "points": points, "title": title}
    options |= {"format": form, "seed": seed}
    given = [f"--{name}={value}" for name, value in options.items() if value is not None]
    again = shlex.join(["course", "quiz", *names, *given])
    page = {"exam": exam, "about": about, "font": maths_font(course / CACHE)}
    # The key comes first, so that no paper exists without it.
    files = {KEY: render("key.html", again=again, form=form, **page).encode()}
    if form is Format.CANVAS:
        files["canvas.zip"] = canvas_zip(exam)
    elif form is Format.MOODLE:
        files["moodle.xml"] = moodle_xml(exam)
    else:
        for version, paper in enumerate(exam.papers, 1):
            name = f"version-{version:0{len(str(versions))}}.html"
            files[name] = render("paper.html", version=version, paper=paper, **page).encode()
    out = out or _new_folder()
    _write(out, files)

    say(f"Exam {exam.code} is in {out}. Versions: {versions}. Questions in each: {len(topics)}.")
    say(_NEXT_STEP[form])
    say(f"Keep {out / KEY} to yourself. It has the answers, and the only record of the seed.")
    if len(seed) < _SHORTEST_SAFE_SEED:
        say(
            "Anyone with the makers could guess so short a seed, and print this key. "
            "For a real exam, leave out --seed.",
            "yellow",
        )
