"""An exercise's worked answer, for someone who studies alone."""

import re
from collections.abc import Iterator, Sequence

from course_cli.chapter.beside import STARTER, Use
from course_cli.chapter.handout import Handout
from course_cli.chapter.model import Chapter, Exercise
from course_cli.chapter.student_copy import solution_copy
from course_cli.errors import UserError
from course_cli.files import notebook_text


def reasons(chapter: Chapter) -> dict[str, str]:
    """Return the author's sentences on why each answer is so, by exercise id."""
    path = chapter.source.course / "solutions" / "why" / f"{chapter.name}.md"
    parts = re.split(r"^## +(\S+) *$", path.read_text("utf-8") if path.exists() else "", flags=re.M)
    return dict(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True))


def worked_answer(chapter: Chapter, exercise: Exercise) -> str:
    """Return Markdown: the model answer, why it is so, and the rubric if it has one."""
    rubric = exercise.rubric
    model = rubric.model.strip()
    parts = [f"````python\n{model}\n````" if exercise.cell.is_code else model]
    parts.append(reasons(chapter).get(exercise.id, ""))
    if rubric.lines:
        ticks = [
            f"- {line.text} ({line.points:.3g} of {exercise.cell.points:g})"
            for line in rubric.lines
        ]
        parts += ["**Mark yourself.** Your words may differ. Take the points if your answer:"]
        parts += ["\n".join(ticks), rubric.remarks]
    return "\n\n".join(filter(None, parts))


def _files_of(chapter: Chapter) -> Iterator[tuple[str, bytes]]:
    source = solution_copy(chapter.notebook, chapter.release)
    yield f"{chapter.name}.ipynb", notebook_text(source).encode()
    why = reasons(chapter)
    if parts := [f"## {e.id}\n\n{why[e.id]}\n" for e in chapter.exercises if e.id in why]:
        yield f"why/{chapter.name}.md", "\n".join(parts).encode()
    # An unnamed file may be anything, such as a list of grades.
    for name in chapter.files.having(*set(Use) - {Use.UNNAMED}):
        for path in (chapter.files.folder / name, chapter.files.folder / f"{name}{STARTER}"):
            if path.is_file():
                yield path.relative_to(chapter.files.folder).as_posix(), path.read_bytes()


def self_study_files(handouts: Sequence[Handout]) -> dict[str, bytes]:
    """Return the solutions/ folder that `course solution` and `course check --all` need."""
    files: dict[str, bytes] = {}
    for handout in handouts:
        for name, content in _files_of(handout.chapter):
            if files.setdefault(f"solutions/{name}", content) != content:
                raise UserError(
                    f"Nothing was published: two chapters have different files called {name}, "
                    "and the solutions go in one folder. Rename one."
                )
    return files
