"""Find a chapter's makers, in solutions/quiz/CHAPTER.py."""

import runpy
import traceback
from pathlib import Path

from course_cli.errors import UserError
from course_cli.publishing.quiz.maker import Maker


def makers_file(course: Path, chapter: str) -> Path:
    return course / "solutions" / "quiz" / f"{chapter}.py"


def describe(error: Exception) -> str:
    """Name an error in a file of makers, with the last line of that file that it passed."""
    lines = [
        frame.lineno
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).parent.parts[-2:] == ("solutions", "quiz")
    ]
    return f"{type(error).__name__}{f' at line {lines[-1]}' if lines else ''}: {error}"


def load_makers(course: Path, chapter: str) -> list[Maker]:
    """Return the makers in the order of their file, or none if there is no file."""
    if not (path := makers_file(course, chapter)).is_file():
        return []
    try:
        defined = runpy.run_path(str(path))
    except Exception as error:
        raise UserError(f"{path} can't be run. Mend this: {describe(error)}") from None
    makers = {name: value for name, value in defined.items() if isinstance(value, Maker)}
    number = chapter.partition("-")[0]
    for name, maker in makers.items():
        maker.name = f"{number if number.isdigit() else chapter}-{name.replace('_', '-')}"
    return list(makers.values())
