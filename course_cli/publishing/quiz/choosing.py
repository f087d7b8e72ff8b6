"""Choose the makers that an exam's questions come from."""

import difflib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from numpy.random import Generator

from course_cli.chapter.layout import find_sources, pick_chapter
from course_cli.errors import UserError
from course_cli.publishing.quiz.drawing import Question, draw, generator, plan_for
from course_cli.publishing.quiz.loading import load_makers, makers_file
from course_cli.publishing.quiz.maker import Maker, shuffled


class Topic(NamedTuple):
    chapter: str
    maker: Maker


def makers_by_chapter(course: Path) -> dict[str, list[Maker]]:
    return {chapter: load_makers(course, chapter) for chapter in find_sources(course)}


def example(maker: Maker) -> Question:
    rng = generator("example", maker.name)
    return draw(maker, plan_for(maker, 0, rng), rng)


def no_such_maker(name: str, makers: dict[str, list[Maker]]) -> str:
    known = [maker.name for found in makers.values() for maker in found]
    near = difflib.get_close_matches(name, known, n=1)
    cure = f"Did you mean {near[0]}?" if near else "`course quiz --list` names them."
    return f"no question maker {name!r}. {cure}"


def named(
    course: Path, makers: dict[str, list[Maker]], names: Sequence[str]
) -> tuple[list[Topic], list[Topic]]:
    """Return the makers that are named themselves, and the others of the chapters that are."""
    topics = [Topic(chapter, maker) for chapter, found in makers.items() for maker in found]
    known, chapters = {topic.maker.name for topic in topics}, set()
    for name in (name for name in names if name not in known):
        try:
            chapters.add(chapter := pick_chapter(makers, name))
        except UserError:
            if not difflib.get_close_matches(name, known):
                raise
            raise UserError(f"There is no chapter and {no_such_maker(name, makers)}") from None
        if not makers[chapter]:
            path = makers_file(course, chapter)
            raise UserError(f"{chapter} has no question makers. They would be in {path}.")
    return (
        [topic for topic in topics if topic.maker.name in names],
        [topic for topic in topics if topic.chapter in chapters and topic.maker.name not in names],
    )


def _in_turn(groups: Iterable[Iterable[Topic]]) -> Iterator[Topic]:
    return (topic for row in itertools.zip_longest(*groups) for topic in row if topic)


def _balanced(topics: Sequence[Topic], rng: Generator) -> Iterator[Topic]:
    """Take from each chapter in turn, and within it a judgement and a calculation in turn."""
    chapters: dict[str, tuple[list[Topic], list[Topic]]] = {}
    for topic in shuffled(rng, topics):
        judgements, calculations = chapters.setdefault(topic.chapter, ([], []))
        (judgements if example(topic.maker).is_judgement else calculations).append(topic)
    return _in_turn(map(_in_turn, chapters.values()))


def chosen(
    required: list[Topic], others: list[Topic], count: int | None, rng: Generator
) -> list[Topic]:
    """Return a topic for each question. A maker is used again only when all have been."""
    if count is not None and count < len(required):
        raise UserError(f"You named {len(required)} makers, so --questions {count} is too few.")
    topics = [*required, *_balanced(others, rng)]
    picked = itertools.islice(itertools.cycle(topics), count or len(topics))
    return sorted(picked, key=lambda topic: (topic.chapter, topic.maker.name))
