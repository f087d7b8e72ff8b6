"""Keep the cases of the practice quiz apart from those of exams.

A case belongs to one pool by its wording alone. So no seed, and no site that was built earlier or
on another machine, can put a published case in an exam.
"""

import zlib
from dataclasses import dataclass, field

import numpy as np

from course_cli.publishing.quiz.drawing import Plan, Question, draw
from course_cli.publishing.quiz.maker import Maker

_ONE_FOR_PRACTICE_IN = 3


@dataclass
class Pool:
    """Gives out each case once."""

    for_practice: bool
    _used: set[str] = field(default_factory=set)

    def _refuses(self, wording: str) -> bool:
        is_practice = zlib.crc32(wording.encode()) % _ONE_FOR_PRACTICE_IN == 0
        return is_practice != self.for_practice or wording in self._used

    def draw(self, maker: Maker, plan: Plan, rng: np.random.Generator) -> Question:
        question = draw(maker, plan, rng, avoid=self._refuses)
        self._used.add(question.wording)
        return question
