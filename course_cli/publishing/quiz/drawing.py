"""Draw a maker's question, and choose its options so that their sizes give nothing away.

Misconceptions tend to err in a fixed direction. So the place of the right number among the options
is settled first, and then cases are drawn until some of their mistakes put it there.
"""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from course_cli.errors import UserError
from course_cli.publishing.quiz.loading import describe
from course_cli.publishing.quiz.maker import Choice, Figure, Maker, Number, Unsuitable, shuffled

LETTERS = "ABCD"
# Any two numbers that are offered differ by this many units of the last digit, and by this share.
LEAST_UNITS_APART, LEAST_SHARE_APART = 3, 0.03
_TRIES = 3000
_MOST_MISTAKES = 16


class Option(NamedTuple):
    text: str
    why_wrong: str = ""  # Empty for the right one.


@dataclass(frozen=True)
class Question:
    """Its texts are Markdown with LaTeX. A figure stands between the case and what is asked."""

    maker: str
    case: str
    figure: Figure | None
    asked: str
    options: Sequence[Option]
    worked: str
    is_judgement: bool

    @property
    def right(self) -> int:
        return [option.why_wrong for option in self.options].index("")

    @property
    def wording(self) -> str:
        """All that a student is told before the options."""
        return "\n\n".join([self.case, self.figure.alt if self.figure else "", self.asked])


class Place(NamedTuple):
    """Where the right number stands among the options."""

    smaller: int
    is_central: bool  # It is the nearest to the middle of their range.


_PLACES = {
    3: [Place(0, False), Place(1, True), Place(2, False)],
    4: [Place(rank, central and rank in (1, 2)) for central in (True, False) for rank in range(4)],
}


class Plan(NamedTuple):
    """What all versions of one question share, so that they are equally hard."""

    kind: tuple[Any, ...]  # The maker's arguments after the generator.
    place: Place
    preference: list[int]  # The order in which the wrong options are considered.


def generator(*purpose: str | int) -> np.random.Generator:
    """Return a stream that no other purpose shares."""
    digest = hashlib.sha256(json.dumps(purpose).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def turns(maker: Maker) -> int:
    """Return the number of turns in which every kind meets every place."""
    return max(len(maker.kinds), 1) * len(_PLACES[maker.shown])


def plan_for(maker: Maker, turn: int, rng: np.random.Generator) -> Plan:
    kinds, places = [(kind,) for kind in maker.kinds] or [()], _PLACES[maker.shown]
    lap, kind = divmod(turn, len(kinds))
    # Adding the kind spreads even a few turns over the places.
    place = places[(lap + kind) % len(places)]
    return Plan(kinds[kind], place, rng.permutation(_MOST_MISTAKES).tolist())


def _unindented(text: str) -> str:
    text = text.lstrip("\n")
    indent = len(text) - len(text.lstrip(" "))
    return re.sub(rf"(?m)^ {{{indent}}}| +$", "", text).strip()


def _preferred(wrong: Iterable[tuple[Any, str]], plan: Plan) -> list[tuple[Any, str]]:
    if len(listed := list(wrong)) > _MOST_MISTAKES:
        raise ValueError(f"it has over {_MOST_MISTAKES} wrong options")
    return [listed[place] for place in plan.preference if place < len(listed)]


def _explained(text: str, why: str) -> Option:
    if not why.strip():
        raise ValueError(f"the wrong option {text!r} has no explanation")
    return Option(text, _unindented(why))


def _place_among(right: int, wrong: Sequence[int]) -> Place | None:
    """Return None if two are too close. The numbers are in units of the last digit."""
    ordered = sorted([right, *wrong])
    for low, high in itertools.pairwise(ordered):
        if high - low < max(LEAST_UNITS_APART, LEAST_SHARE_APART * max(-low, high)):
            return None
    central = min(ordered, key=lambda value: abs(2 * value - ordered[0] - ordered[-1]))
    return Place(ordered.index(right), central == right)


def _number_options(made: Number, shown: int, plan: Plan) -> list[Option]:
    def units(value: float) -> int:
        return round(float(f"{value:.{made.decimals}f}") * 10.0**made.decimals)

    def printed(count: int) -> str:
        number = f"{count / 10**made.decimals:,.{made.decimals}f}".replace("-", "−")
        return f"{number}{'' if made.unit in ('', '%') else ' '}{made.unit}"

    low, high = made.within
    if not low <= made.answer <= high:
        raise ValueError(f"its answer, {made.answer}, is not within {made.within}")
    right = units(made.answer)
    pool = [
        (units(value), why)
        for value, why in _preferred(made.mistakes, plan)
        if math.isfinite(value) and low <= value <= high
    ]
    if any(value == right for value, _ in pool):  # A misconception would earn the mark.
        raise Unsuitable
    for chosen in itertools.combinations(pool, shown - 1):
        values = [value for value, _ in chosen]
        is_ranked = sum(value < right for value in values) == plan.place.smaller
        if is_ranked and _place_among(right, values) == plan.place:
            return [Option(printed(right)), *(_explained(printed(v), why) for v, why in chosen)]
    raise Unsuitable


def _choice_options(made: Choice, shown: int, plan: Plan) -> list[Option]:
    if made.answer not in made.options:
        raise ValueError(f"its answer, {made.answer!r}, is not one of its options")
    if len(made.options) < shown:
        raise ValueError(f"it has {len(made.options)} different options, and needs {shown}")
    wrong = [pair for pair in _preferred(made.options.items(), plan) if pair[0] != made.answer]
    return [Option(made.answer), *(_explained(*pair) for pair in wrong[: shown - 1])]


def _question(maker: Maker, plan: Plan, made: Number | Choice, rng: Any) -> Question:
    if isinstance(made, Number):
        options = _number_options(made, maker.shown, plan)
    else:
        options = _choice_options(made, maker.shown, plan)
    case, _, asked = _unindented(made.text).rpartition("\n\n")
    worked, is_judgement = _unindented(made.worked), isinstance(made, Choice)
    return Question(
        maker.name, case.strip(), made.figure, asked, shuffled(rng, options), worked, is_judgement
    )


def _what_is_lacking(maker: Maker, plan: Plan, made: Number | Choice | None) -> str:
    if not isinstance(made, Number):
        return "Let it draw more cases that meet what it needs."
    smaller, larger = plan.place.smaller, maker.shown - 1 - plan.place.smaller
    middle = f", with the answer {'' if plan.place.is_central else 'not '}nearest to the middle"
    return (
        f"It needs {smaller} mistakes below the answer and {larger} above, well apart"
        f"{middle if smaller and larger else ''}, and none that equals the answer. "
        "Give near and far mistakes on each side, vary the case more, or set shown=3."
    )


def draw(
    maker: Maker,
    plan: Plan,
    rng: np.random.Generator,
    avoid: Callable[[str], bool] = lambda wording: False,
    tries: int = _TRIES,
) -> Question:
    """Return a question that follows the plan, and whose wording is not one to avoid."""
    made, was_used = None, False
    for _ in range(tries):
        try:
            made = maker.make(rng, *plan.kind)
            question = _question(maker, plan, made, rng)
        except Unsuitable:
            continue
        except Exception as error:
            raise UserError(f"The maker {maker.name} fails. Mend this: {describe(error)}") from None
        if not avoid(question.wording):
            return question
        was_used = True
    kind = f" of the kind {plan.kind[0]!r}" if plan.kind else ""
    cure = (
        "It has too few cases for so many questions. Ask for fewer, or let it draw more."
        if was_used
        else _what_is_lacking(maker, plan, made)
    )
    raise UserError(f"The maker {maker.name} found no case{kind} in {tries:,} tries. {cure}")
