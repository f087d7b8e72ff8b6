"""Score the ways to answer a question without reading it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from course_cli.publishing.quiz.drawing import LETTERS, Question
from course_cli.publishing.quiz.printed import NUMBER, value_of

# A fair maker's habit passes this in under one audit in 10,000.
_STANDARD_ERRORS = 4
_RANKS = ("", "second ", "third ", "fourth ")


def _by_rank(values: Sequence[float], least: str) -> Iterator[tuple[str, list[bool]]]:
    for rank, value in zip(_RANKS, sorted(values), strict=False):
        yield f"the {rank}{least} option", [other == value for other in values]


def _habits(texts: Sequence[str]) -> Iterator[tuple[str, list[bool]]]:
    """Yield each habit that applies, and the options among which it would choose at random."""
    for place, letter in enumerate(LETTERS[: len(texts)]):
        yield f"option {letter}", [other == place for other in range(len(texts))]
    yield from _by_rank([len(text) for text in texts], "shortest")
    numbers = [re.search(NUMBER, text) for text in texts]
    if len(values := [value_of(found[0]) for found in numbers if found]) == len(texts):
        yield from _by_rank(values, "smallest")
        away = [round(abs(2 * value - min(values) - max(values)), 9) for value in values]
        yield "the option nearest the middle", [distance == min(away) for distance in away]
    masked = [re.sub(NUMBER, "#", text) for text in texts]
    for wording in dict.fromkeys([*texts, *masked]):
        yield f'"{wording}"', [wording in pair for pair in zip(texts, masked, strict=True)]


def best_habit(questions: Sequence[Question]) -> tuple[str, float]:
    """Return the habit that scores most, and its score. Where it does not apply, it guesses."""
    chance, gains = 1 / len(questions[0].options), defaultdict[str, float](float)
    for question in questions:
        for habit, chosen in _habits([option.text for option in question.options]):
            gains[habit] += chosen[question.right] / sum(chosen) - chance
    habit, gain = max(gains.items(), key=lambda pair: pair[1])
    return habit, chance + gain / len(questions)


def most_by_luck(options: int, questions: int) -> float:
    chance = 1 / options
    return chance + _STANDARD_ERRORS * math.sqrt(chance * (1 - chance) / questions)
