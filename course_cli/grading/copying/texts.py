"""Cut answers into short runs of words or of code, which is what gets compared."""

import builtins
import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

from course_cli.grading.results import Piece
from course_cli.grading.standing import Row

Run = tuple[str, ...]
Span = tuple[int, int]

OTHER_CELLS = ""  # In place of an exercise's id.
LONGEST_TEXT = 20_000
_UNRENAMED = frozenset([*keyword.kwlist, *dir(builtins)])
_REMARK = r"""\#.*|\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z)"""
_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_CODE = re.compile(rf"([^\W\d]\w*)|{_REMARK}|({_STRING}|\.?\w+|\S)")
_REMARKS = re.compile(rf"({_REMARK})|{_STRING}")
# Formulas and addresses are alike by nature. Chinese and Japanese have no spaces between words.
_WORDS = re.compile(
    r"\$\$[^$]{1,500}\$\$|\$[^$\n]{1,200}\$|(?:https?|data|attachment):\S+"
    r"|([^\W\u3040-\u9fff]+|\w)"
)


class Kind(Enum):
    CODE = "code"
    COMMENTS = "comments"
    PROSE = "prose"


@dataclass(frozen=True)
class Text:
    code: str = ""
    prose: str = ""
    is_wrong: bool = False  # By the checks, so that marking changes nothing here.

    def of(self, kind: Kind) -> str:
        return self.prose if kind is Kind.PROSE else self.code


@dataclass(eq=False)
class Script:
    """One student's own work, by exercise. Those of one ``team`` share work by design."""

    name: str
    team: str
    texts: dict[str, Text] = field(default_factory=dict)


def _text(pieces: Sequence[Piece], is_wrong: bool = False) -> Text:
    code = "\n\n".join(piece.text for piece in pieces if piece.is_code)
    prose = "\n\n".join(piece.text for piece in pieces if not (piece.is_code or piece.file))
    return Text(code[:LONGEST_TEXT], prose[:LONGEST_TEXT], is_wrong)


def script_of(row: Row) -> Script:
    script, placed = Script(row.sender.label, row.group or row.sender.label), set()
    for id, score in row.scores.items():
        pieces = score.answer.pieces or [p for p in score.answer.elsewhere if not p.is_code]
        # A task, and a blank that several questions share, would count one cell many times.
        pieces = [piece for piece in pieces if (piece.place, piece.text[:50]) not in placed]
        placed |= {(piece.place, piece.text[:50]) for piece in pieces}
        if pieces and (score.answer.attempted or score.exercise.by_hand):
            is_wrong = score.auto is not None and score.auto < score.exercise.points
            script.texts[id] = _text(pieces, is_wrong)
    places = {place for place, _ in placed}
    if others := [piece for piece in row.result.cells if piece.place not in places]:
        script.texts[OTHER_CELLS] = _text(others)
    return script


def spelled(code: str) -> list[str]:
    """Return code's tokens as they were typed, without its comments and docstrings."""
    return [name or other for name, other in _CODE.findall(code) if name or other]


def tokens(text: str, kind: Kind) -> list[str]:
    """In code, all variables are one token, so that renaming them hides nothing."""
    if kind is Kind.CODE:
        return [
            other or (name if name in _UNRENAMED else "x")
            for name, other in _CODE.findall(text.replace("'", '"'))
            if name or other
        ]
    if kind is Kind.COMMENTS:
        text = "\n".join(_REMARKS.findall(text))
    return list(filter(None, _WORDS.findall(text.lower())))


def _spans(text: str, kind: Kind) -> Iterator[Span]:
    """Yield where each of the tokens stands."""
    if kind is Kind.CODE:
        yield from (m.span() for m in _CODE.finditer(text.replace("'", '"')) if m.lastindex)
        return
    parts = [(0, len(text))]
    if kind is Kind.COMMENTS:
        parts = [match.span() for match in _REMARKS.finditer(text) if match[1]]
    yield from (m.span() for part in parts for m in _WORDS.finditer(text, *part) if m[1])


def run_length(kind: Kind) -> int:
    return 6 if kind is Kind.CODE else 4


def runs(found: Sequence[str], kind: Kind) -> Iterator[Run]:
    return zip(*(found[start:] for start in range(run_length(kind))), strict=False)


def stretches(text: str, kind: Kind, shared: frozenset[Run]) -> list[Span]:
    """Return the parts of a text that some runs cover."""
    spans, covered = list(_spans(text, kind)), []
    for start, run in enumerate(runs(tokens(text, kind)[: len(spans)], kind)):
        if run in shared:
            covered.append((spans[start][0], spans[start + len(run) - 1][1]))
    return covered
