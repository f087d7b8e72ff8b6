"""Find the answers that a person marks, and whatever else of the student's could be one."""

import ast
import builtins
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from course_cli.chapter.code import parse
from course_cli.chapter.model import Cell, Chapter, Role
from course_cli.chapter.released import PLACEHOLDER, line_print
from course_cli.running.answers import OwnCell, Work

# Amid the code of an autograded answer, fewer bytes than this are a remark on that code.
_SHORTEST_PROSE = 60
_HEADER_FIELD = re.compile(r"(NAME|COLLABORATORS)\s*=")  # From nbgrader's header.


@dataclass(frozen=True)
class Passage:
    """What the student added to one cell."""

    cell: OwnCell
    text: str
    is_code: bool


@dataclass
class Written:
    answer: list[Passage] = field(default_factory=list)
    elsewhere: list[Passage] = field(default_factory=list)


def remarks(python: str) -> Iterator[tuple[int, str]]:
    """Yield each line of a comment, and of a string that reads as words, with its number."""
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(python).readline):
            text = token.string
            if token.type == tokenize.COMMENT:
                code = parse(text.lstrip("# "))
                is_words = not any(s.binds or "(" in s.text for s in code.statements)
            else:
                is_string = tokenize.tok_name[token.type] in ("STRING", "FSTRING_MIDDLE")
                stands_alone = token.line.strip() == text
                is_words = is_string and (stands_alone or bool(re.search(r"\s|[^ -~]", text)))
            if is_words and re.search(r"\w", text) and not _HEADER_FIELD.match(token.line):
                yield from enumerate(text.splitlines(), token.start[0])


class _Reader:
    def __init__(self, chapter: Chapter, work: Work) -> None:
        self._chapter, self._work = chapter, work
        self._cells = [own for own in work.cells if not own.inherited]
        self._authors = {x for model in chapter.model_answers.values() for x in model.splitlines()}

    def _is_new(self, line: str) -> bool:
        return line_print(line) not in self._work.given

    def _is_autograded(self, own: OwnCell) -> bool:
        return bool(
            own.binds & self._chapter.targets or own.origin and own.origin.role is Role.ANSWER
        )

    def _is_prose_that_parses(self, own: OwnCell) -> bool:
        """Python reads "It is wrong" as a comparison, and a sentence in Chinese as a name."""
        bare = [s for s in own.statements if isinstance(s.node, ast.Expr) and "(" not in s.text]
        unknown = frozenset().union(*(s.uses for s in bare)).difference(dir(builtins))
        if unknown:
            unknown = unknown.difference(*(own.binds for own in self._work.cells))
            unknown = unknown.difference(*(parse(cell.given).binds for cell in self._chapter.cells))
        return bool(unknown)

    def _code_holds_words(self, own: OwnCell) -> bool:
        assert own.code
        lines = own.code.python.splitlines()
        theirs = {
            number: text
            for number, text in remarks(own.code.python)
            if self._is_new(lines[number - 1]) and lines[number - 1] not in self._authors
        }
        if not self._is_autograded(own):
            return bool(theirs or own.code.error or self._is_prose_that_parses(own))
        code = [s.node for s in own.code.statements if s.binds or s.uses]
        last_of_code = max((node.end_lineno or 0 for node in code), default=len(lines))
        run = 0
        for number, text in theirs.items():
            run = run * (number - 1 in theirs) + len(text.encode())
            if run >= _SHORTEST_PROSE or number > last_of_code:
                return True
        return False

    def _passage(self, own: OwnCell, as_code: bool) -> Passage:
        text = own.source
        if not own.code and not (own.origin and own.origin.role is Role.WRITTEN):
            text = "\n".join(x for x in text.splitlines() if self._is_new(x) or not x.strip())
        return Passage(own, text.replace(PLACEHOLDER, "").strip("\n").rstrip(), as_code)

    def _is_in_place(self, own: OwnCell, written: Cell) -> bool:
        """Whether this is the answer's cell, a new one of its kind beside it, or the question."""
        if own.origin is written:
            return True
        if not written.slot - 1 <= own.after <= written.slot or self._is_autograded(own):
            return False
        if own.origin:
            return own.origin.role is Role.TEXT
        return written.is_code == bool(own.code and not own.code.error)

    def _could_answer(self, own: OwnCell, written: Cell) -> bool:
        if own.origin and own.origin.role is Role.WRITTEN:
            is_a_copy = sum(other.origin is own.origin for other in self._cells) > 1
            return is_a_copy or own.origin.is_code == written.is_code
        if not own.code or own.pictures:
            return True
        is_other_code = any(not _HEADER_FIELD.match(s.text) for s in own.statements)
        if written.is_code and is_other_code and not self._is_autograded(own):
            return True
        return self._code_holds_words(own)

    def read(self, written: Cell) -> Written:
        def passages(cells: list[OwnCell], as_code: bool) -> list[Passage]:
            found = (self._passage(own, as_code and bool(own.code)) for own in cells)
            distinct = {(p.text, *p.cell.pictures.values()): p for p in found}
            return [p for p in distinct.values() if p.text or p.cell.pictures]

        if written.role is Role.TASK:
            return Written(passages(self._cells, as_code=True))
        placed = [own for own in self._cells if self._is_in_place(own, written)]
        answer = passages(placed, written.is_code)
        others = [own for own in self._cells if own not in placed]
        if answer:  # Only a blank one may have been answered together with another question.
            others = [o for o in others if not (o.origin and o.origin.role is Role.WRITTEN)]
        return Written(
            answer, passages([o for o in others if self._could_answer(o, written)], True)
        )


def written_answers(chapter: Chapter, work: Work) -> dict[str, Written]:
    """Return what stands for each hand-marked cell. A task is about all of the student's cells."""
    reader = _Reader(chapter, work)
    return {cell.id: reader.read(cell) for cell in chapter.with_role(Role.WRITTEN, Role.TASK)}
