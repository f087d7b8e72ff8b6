"""Find pairs of students who share more that is rare than chance would give them.

Each exercise's code, comments and prose are compared on their own. Only runs that few students
have are followed up, which keeps the work in proportion to the size of the class.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from math import comb, fsum, log2

from course_cli.chapter.model import Chapter, Exercise
from course_cli.chapter.released import line_print
from course_cli.grading.copying.texts import (
    OTHER_CELLS,
    Kind,
    Run,
    Script,
    run_length,
    runs,
    tokens,
)

_FEW = 5  # The most students that have something rare, in all but a large class.
_MOST_OF_FEW = 25
_SMALLEST_CLASS = 30  # In a smaller one, a run that two have is taken to be as rare as in this.
# These count runs, of which a text has about as many as it has words or tokens.
_SHORTEST_CODE, _LONG_CODE = 8, 100
_SHORTEST_WORDS, _LONG_WORDS = 3, 25
_ALIKE = {Kind.CODE: 0.8, Kind.COMMENTS: 0.6, Kind.PROSE: 0.5}  # The share of weight in common.
# In bits, beyond what the luckiest pair of a class would reach.
_MARGIN, _MARGIN_OF_A_PASSAGE = 3, 10


@dataclass(frozen=True)
class Likeness:
    exercise: str
    kind: Kind
    scripts: tuple[Script, Script]
    shared: frozenset[Run]
    bits: float  # How unusual it is. A long passage has enough by itself.

    @property
    def is_wrong(self) -> bool:
        return all(script.texts[self.exercise].is_wrong for script in self.scripts)


@dataclass(eq=False)
class Pair:
    scripts: tuple[Script, Script]
    likenesses: list[Likeness] = field(default_factory=list)

    @property
    def bits(self) -> float:
        return sum(likeness.bits for likeness in self.likenesses)


@dataclass(eq=False)
class _Version:
    """One form of an answer, with a script of each team that has it."""

    runs: frozenset[Run]
    teams: set[str] = field(default_factory=set)
    telling: dict[str, Script] = field(default_factory=dict)  # Where it would be evidence.


class _Comparer:
    def __init__(self, chapter: Chapter, scripts: Sequence[Script]) -> None:
        self._chapter, self._scripts = chapter, scripts
        # Those who share the author's own words are listed for that, and not as pairs.
        ours = {text for cell in chapter.cells for text in (cell.given, cell.source)}
        self._our_words = {run for t in ours for run in runs(tokens(t, Kind.PROSE), Kind.PROSE)}
        teams = len({script.team for script in scripts})
        self._size, self._crowd = max(teams, _SMALLEST_CLASS), max(_FEW, teams // 10)
        self._few = min(max(_FEW, teams // 40), _MOST_OF_FEW)
        self.luck = log2(comb(max(teams, _SMALLEST_CLASS // 2), 2))

    def _tokens(self, text: str, kind: Kind) -> Run:
        if kind is Kind.PROSE or (kind is Kind.COMMENTS and text):
            released = self._chapter.released
            lines = text.splitlines()
            # A line with a docstring's quotation marks stays, or the rest would turn inside out.
            text = "\n".join(
                line
                for line in lines
                if (kind is Kind.COMMENTS and "#" not in line) or line_print(line) not in released
            )
        return tuple(tokens(text, kind))

    def _versions(self, exercise: Exercise | None, kind: Kind) -> list[_Version]:
        given = self._our_words
        if kind is Kind.CODE:
            cells = [exercise.cell] if exercise else self._chapter.cells
            given = {run for cell in cells for run in runs(tokens(cell.given, kind), kind)}
        shortest = _SHORTEST_CODE if kind is Kind.CODE else _SHORTEST_WORDS
        model = tuple(tokens(exercise.cell.source, kind)) if exercise else ()
        versions: dict[Run, _Version] = {}
        for script in self._scripts:
            text = script.texts.get(exercise.id if exercise else OTHER_CELLS)
            if not (text and text.of(kind)):
                continue
            if (form := self._tokens(text.of(kind), kind)) not in versions:
                versions[form] = _Version(frozenset(runs(form, kind)) - given)
            version = versions[form]
            version.teams.add(script.team)
            is_natural = kind is Kind.CODE and not text.is_wrong and len(version.runs) < _LONG_CODE
            if len(version.runs) >= shortest and not is_natural and form != model:
                version.telling.setdefault(script.team, script)
        return list(versions.values())

    def _matches(
        self, versions: list[_Version], kind: Kind, exactly: bool
    ) -> Iterator[tuple[_Version, _Version, float]]:
        """Yield the versions that are alike, with the weight of the runs that they share."""
        counts: Counter[Run] = Counter()
        for version in versions:
            # Copies of a passage count as two, so that many copies don't make it common.
            copies = len(version.teams)
            copies = min(copies, 2) if self._is_passed_round(version, kind) else copies
            counts.update(version.runs if copies == 1 else dict.fromkeys(version.runs, copies))

        @cache
        def weight(shared: frozenset[Run]) -> float:
            """Runs overlap, so each brings only its last token's share of the surprise."""
            bits = fsum(log2(self._size / max(counts[run], 2)) for run in shared)
            return bits / run_length(kind)

        holders = defaultdict(list)
        rare = {run for run, count in counts.items() if 1 < count <= self._few and not exactly}
        for version in filter(lambda version: version.telling, versions):
            is_rare = len(version.teams) <= self._few or self._is_passed_round(version, kind)
            if len(version.telling) > 1 and is_rare:
                yield version, version, weight(version.runs)
            for run in version.runs & rare:
                holders[run].append(version)
        pairs = Counter(pair for found in holders.values() for pair in combinations(found, 2))
        # Words may be copied into a longer answer. Code must be alike as a whole.
        whole = max if kind is Kind.CODE else min
        for one, other in (pair for pair, count in pairs.items() if count >= _SHORTEST_WORDS):
            shared = one.runs & other.runs
            if 3 * len(shared) >= whole(len(one.runs), len(other.runs)):
                bits = weight(shared)
                if bits >= _ALIKE[kind] * whole(weight(one.runs), weight(other.runs)):
                    yield one, other, bits

    def _is_passed_round(self, version: _Version, kind: Kind) -> bool:
        """What more than a tenth of the class has word for word was probably given to them."""
        is_long = kind is not Kind.CODE and len(version.runs) >= _LONG_WORDS
        return is_long and len(version.teams) <= self._crowd

    def likenesses(self, exercise: Exercise | None, kind: Kind) -> Iterator[Likeness]:
        versions = self._versions(exercise, kind)
        is_choice = bool(exercise and exercise.options) and kind is Kind.CODE
        found = []
        for one, other, weight in self._matches(versions, kind, is_choice):
            # Past a few copies, each is paired with the first alone.
            firsts = list(one.telling.values())[: 1 if len(one.telling) > _FEW else _FEW]
            for first in firsts:
                for second in other.telling.values():
                    is_new = one is not other or first is firsts[0] or first.team < second.team
                    if first.team != second.team and is_new:
                        found.append((weight, first, second, one.runs & other.runs))
        # Counting only those who could share it allows for weak students going wrong alike.
        telling = len({team for version in versions for team in version.telling})
        could = comb(max(telling, self._size // 5), 2)
        sizes = sorted(match[0] for match in found)
        for weight, first, second, shared in found:
            as_alike = len(sizes) - bisect_left(sizes, weight)
            is_passage = kind is not Kind.CODE and weight >= self.luck + _MARGIN_OF_A_PASSAGE
            yield Likeness(
                exercise.id if exercise else OTHER_CELLS,
                kind,
                (first, second) if first.team < second.team else (second, first),
                shared,
                weight if is_passage else max(log2(could / as_alike), 0),
            )


def alike_pairs(chapter: Chapter, scripts: Sequence[Script]) -> list[Pair]:
    """Return the pairs that are worth a look, the most alike first."""
    comparer = _Comparer(chapter, scripts)
    pairs: dict[tuple[str, str], Pair] = {}
    for exercise in (*chapter.exercises, None):
        for kind in Kind:
            strongest = sorted(comparer.likenesses(exercise, kind), key=lambda found: found.bits)
            for teams, found in {
                (f.scripts[0].team, f.scripts[1].team): f for f in strongest
            }.items():
                pairs.setdefault(teams, Pair(found.scripts)).likenesses.append(found)
    luck = comparer.luck + _MARGIN
    listed = [pair for pair in pairs.values() if pair.bits >= luck]
    return sorted(listed, key=lambda p: (-round(p.bits, 6), p.scripts[0].name, p.scripts[1].name))
