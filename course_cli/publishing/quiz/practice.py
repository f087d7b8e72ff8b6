"""The practice quiz that ends a chapter on the site."""

import hashlib
from collections.abc import Collection
from pathlib import Path

from course_cli.chapter.course_file import COURSE_FILE, read_course_file
from course_cli.errors import UserError
from course_cli.files import files_under, write_atomically
from course_cli.publishing.lessons import CACHE, library_version
from course_cli.publishing.quiz.choosing import makers_by_chapter, no_such_maker
from course_cli.publishing.quiz.drawing import Question, generator, plan_for, turns
from course_cli.publishing.quiz.loading import load_makers, makers_file
from course_cli.publishing.quiz.maker import Maker, shuffled
from course_cli.publishing.quiz.pools import Pool
from course_cli.publishing.quiz.rendering import render

CASES = 5
_HERE = Path(__file__).parent


def held_back(course: Path) -> tuple[str, ...]:
    """A misspelt name would publish the maker that it was to keep off the site."""
    if names := read_course_file(course).held_back:
        makers = makers_by_chapter(course)
        known = {maker.name for found in makers.values() for maker in found}
        if unknown := [name for name in names if name not in known]:
            raise UserError(
                f"{COURSE_FILE}, held_back: there is {no_such_maker(unknown[0], makers)}"
            )
    return names


def _cases(maker: Maker, pool: Pool) -> list[Question]:
    rng = generator("practice", maker.name)
    first = int(rng.integers(turns(maker)))
    order = shuffled(rng, range(first, first + CASES))
    return [pool.draw(maker, plan_for(maker, turn, rng), rng) for turn in order]


def practice_quiz(course: Path, chapter: str, left_out: Collection[str]) -> str:
    """Return its HTML, or "" if no maker is left. Figures are slow to draw, so it is cached."""
    if not (path := makers_file(course, chapter)).is_file():
        return ""
    sources = [path, *files_under(_HERE), _HERE.parent / "mathml.py"]
    parts = [library_version(), ascii(sorted(left_out)).encode(), *map(Path.read_bytes, sources)]
    key = hashlib.sha256(b"".join(parts)).hexdigest()[:16]
    if not (stored := course / CACHE / "practice" / f"{chapter}.{key}.html").exists():
        pool = Pool(for_practice=True)
        makers = [maker for maker in load_makers(course, chapter) if maker.name not in left_out]
        questions = [_cases(maker, pool) for maker in makers]
        for old in stored.parent.glob(f"{chapter}.*.html"):
            old.unlink()
        write_atomically(stored, render("practice.html", questions=questions) if makers else "")
    return stored.read_text("utf-8")
