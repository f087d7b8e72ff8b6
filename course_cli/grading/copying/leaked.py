"""Find what students handed in from solutions/: model answers, rubrics and hidden checks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from course_cli.chapter.model import Chapter, Exercise, Role
from course_cli.chapter.released import line_print
from course_cli.grading.copying.texts import (
    LONGEST_TEXT,
    Kind,
    Run,
    Script,
    runs,
    spelled,
    tokens,
)
from course_cli.grading.results import Result

_MARKER = re.compile(r"^[#= \t]*BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)\b.*", re.M)
_FEWEST_RUNS = 12
_MODEL_CODE = 150  # Tokens in all. Anyone may hit on one short answer, names and all.
_SHORTEST_LINE, _FEWEST_LINES = 25, 2


class Secret(Enum):
    MARKER = "a marker line that only solutions/ has"
    MODEL_CODE = "the model code, down to its names"
    MODEL_ANSWER = "the words of the model answer"
    RUBRIC = "the words of the rubric"
    HIDDEN_CHECK = "lines of a hidden check"


@dataclass(frozen=True)
class Find:
    secret: Secret
    exercise: str
    theirs: str
    ours: str
    kind: Kind
    shared: frozenset[Run]

    @property
    def is_prose(self) -> bool:
        return self.secret in (Secret.MODEL_ANSWER, Secret.RUBRIC)


def _runs(text: str, kind: Kind) -> frozenset[Run]:
    return frozenset(runs(tokens(text, kind), kind))


class Solutions:
    """What a chapter's source has, and no copy for students ever had."""

    def __init__(self, chapter: Chapter) -> None:
        self._chapter = chapter
        public = frozenset().union(*(_runs(cell.given, Kind.PROSE) for cell in chapter.cells))
        self._words: list[tuple[Secret, Exercise, str, frozenset[Run]]] = []
        self._code: dict[str, tuple[Exercise, list[str], int]] = {}
        self._hidden: list[tuple[Exercise, str, set[str]]] = []
        for exercise in chapter.exercises:
            cell = exercise.cell
            if exercise.by_hand and not cell.is_code:
                # "If missing" is left out, since the feedback shows it.
                rubric = "\n".join(line.text for line in exercise.rubric.lines)
                texts = {Secret.MODEL_ANSWER: exercise.rubric.model.strip(), Secret.RUBRIC: rubric}
                for secret, text in texts.items():
                    self._words.append((secret, exercise, text, _runs(text, Kind.PROSE) - public))
            elif cell.role is not Role.CHECK and not exercise.options:
                own = len(spelled("\n".join(self._unreleased(cell.source))))
                self._code[exercise.id] = exercise, spelled(cell.source), own
            for check in exercise.checks:
                # A check's advice is printed for students, who may paste it.
                lines = {x for x in self._unreleased(check.source) if not x.startswith(('"', "'"))}
                long = {line for line in lines if len(line) >= _SHORTEST_LINE}
                self._hidden.append((exercise, check.source, long))
        self._markers = {
            match[1]
            for cell in chapter.cells
            for match in _MARKER.finditer(cell.source)
            if line_print(match[0]) not in chapter.released
        }

    def _unreleased(self, source: str) -> list[str]:
        released = self._chapter.released
        return [line.strip() for line in source.splitlines() if line_print(line) not in released]

    def _model_code(self, script: Script) -> list[Find]:
        """The evidence is all of them together, and the longest tells most."""
        finds = []
        for id, text in script.texts.items():
            if id in self._code and not text.is_wrong:
                exercise, model, _ = self._code[id]
                if all(token in text.code for token in model) and spelled(text.code) == model:
                    shared, ours = _runs(text.code, Kind.CODE), exercise.cell.source
                    finds.append(Find(Secret.MODEL_CODE, id, text.code, ours, Kind.CODE, shared))
        finds.sort(key=lambda find: -self._code[find.exercise][2])
        return finds if sum(self._code[f.exercise][2] for f in finds) >= _MODEL_CODE else []

    def _in_cell(self, text: str, is_code: bool) -> Iterator[Find]:
        if not is_code:
            theirs = _runs(text, Kind.PROSE)
            for secret, exercise, ours, secret_runs in self._words:
                shared = theirs & secret_runs
                if len(shared) >= max(_FEWEST_RUNS, 0.4 * min(len(secret_runs), len(theirs))):
                    yield Find(secret, exercise.id, text, ours, Kind.PROSE, shared)
            return
        lines = set(map(str.strip, text.splitlines()))
        for exercise, ours, hidden in self._hidden:
            if len(common := lines & hidden) >= _FEWEST_LINES:
                shared = frozenset().union(*(_runs(line, Kind.PROSE) for line in common))
                yield Find(Secret.HIDDEN_CHECK, exercise.id, text, ours, Kind.PROSE, shared)

    def found_in(self, script: Script, result: Result) -> list[Find]:
        """Look in every cell of theirs, and in any second notebook that came with it."""
        pieces = [*result.cells, *(piece for doubt in result.doubts for piece in doubt.pieces)]
        cells = dict.fromkeys((piece.text[:LONGEST_TEXT], piece.is_code) for piece in pieces)
        finds = self._model_code(script)
        finds += [find for cell in cells for find in self._in_cell(*cell)]
        for text, _ in () if finds else cells:
            if "BEGIN" in text and self._markers.intersection(_MARKER.findall(text)):
                return [Find(Secret.MARKER, "", text, "", Kind.PROSE, frozenset())]
        return finds
