"""Draw the versions of an exam."""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from course_cli.publishing.quiz.choosing import Topic
from course_cli.publishing.quiz.drawing import Plan, Question, generator, plan_for, turns
from course_cli.publishing.quiz.maker import shuffled
from course_cli.publishing.quiz.pools import Pool


@dataclass(frozen=True)
class Exam:
    title: str
    points: int  # For each question.
    cases: list[list[Question]]  # For each question, its case in each version.
    orders: list[list[int]]  # For each version, the questions as its paper has them.
    is_mixed: bool  # A paper's order is, and a bank's is not.

    @property
    def papers(self) -> list[list[Question]]:
        return [
            [self.cases[place][version] for place in order]
            for version, order in enumerate(self.orders)
        ]

    @property
    def code(self) -> str:
        """Ties a paper to its key. It comes from what is printed, and so tells nothing more."""
        printed = [[q.wording, *(option.text for option in q.options)] for q, *_ in self.cases]
        if not self.is_mixed:  # A bank's key does not fit the papers of the same seed.
            printed.append(["in order"])
        return hashlib.sha256(repr(printed).encode()).hexdigest()[:6].upper()


def _plans(topics: Sequence[Topic], seed: str) -> Iterator[Plan]:
    """A maker that is used again goes on to its next kind of case."""
    for name, same in itertools.groupby(topics, lambda topic: topic.maker.name):
        rng, makers = generator("plan", seed, name), [topic.maker for topic in same]
        for turn, maker in enumerate(makers, int(rng.integers(turns(makers[0])))):
            yield plan_for(maker, turn, rng)


def draw_exam(
    title: str, points: int, topics: Sequence[Topic], versions: int, seed: str, mix: bool
) -> Exam:
    """Asking for more versions leaves the earlier ones as they were."""
    pool, plans = Pool(for_practice=False), list(_plans(topics, seed))
    cases: list[list[Question]] = [[] for _ in topics]
    orders = []
    for version in range(versions):
        for place, (topic, plan) in enumerate(zip(topics, plans, strict=True)):
            rng = generator("exam", seed, version, place)
            cases[place].append(pool.draw(topic.maker, plan, rng))
        # Neighbours get the same kinds of case, so they must not meet them at the same time.
        places = range(len(topics))
        order = shuffled(generator("order", seed, version), places) if mix else places
        orders.append(sorted(order, key=lambda place: topics[place].chapter))
    return Exam(title, points, cases, orders, mix)
