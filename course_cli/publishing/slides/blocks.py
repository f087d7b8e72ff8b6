"""Read the students' copy of a chapter as a flat list of blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from course_cli.chapter.model import Chapter, Role
from course_cli.publishing.slides.markup import MARKDOWN


class Kind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    FORMULA = auto()
    LIST = auto()
    TABLE = auto()
    QUOTE = auto()
    PICTURE = auto()  # One that the author put in the text.
    FOLDED = auto()
    MARK = auto()
    FIGURE = auto()  # One that a cell drew.
    PRINTED = auto()
    ANSWER_CELL = auto()  # Only its id is kept.
    OTHER = auto()


@dataclass
class Block:
    kind: Kind
    text: str = ""  # As Markdown, but for what a cell printed.
    level: int = 0
    parts: list[str] = field(default_factory=list)  # A list's items, or a table's lines.
    figure: dict[str, Any] | None = None  # Its frames and, for a slider, its label and start.
    answer: str = ""  # What is folded under a question.
    mark: str | None = None  # The words of the <!-- slide: ... --> before it.

    @property
    def is_question(self) -> bool:
        return self.kind is Kind.QUOTE and self.text.startswith(("**Guess first", "**Try it"))


_KINDS = {
    "heading_open": Kind.HEADING,
    "paragraph_open": Kind.PARAGRAPH,
    "math_block": Kind.FORMULA,
    "math_block_label": Kind.FORMULA,
    "bullet_list_open": Kind.LIST,
    "ordered_list_open": Kind.LIST,
    "table_open": Kind.TABLE,
    "blockquote_open": Kind.QUOTE,
}
_MARK = re.compile(r"\s*<!--\s*slide:(.*?)-->\s*", re.S)
_PICTURE = re.compile(r"\s*(!\[[^]]*\]\([^)]*\)|(<\w+[^>]*>\s*)*<img\b[^>]*>(\s*</\w+>)*)\s*")
_STOP = re.compile(r"<!--\s*no more slides", re.I)
_FOLDING = re.compile(r"</?details[^>]*>|<summary>.*?</summary>", re.S)


def _text_blocks(source: str) -> Iterator[Block]:
    lines, tokens, done = source.split("\n"), MARKDOWN.parse(source), 0
    for place, token in enumerate(tokens):
        if token.level or not token.map or token.map[0] < done:
            continue
        first, done = token.map
        text, kind = "\n".join(lines[first:done]).strip(), _KINDS.get(token.type, Kind.OTHER)
        if text.startswith("<details"):
            while (text.count("<details") > text.count("</details")) and done < len(lines):
                text, done = "\n".join(lines[first : done + 1]), done + 1
            yield Block(Kind.FOLDED, _FOLDING.sub("", text).strip())
        elif mark := _MARK.fullmatch(text):
            yield Block(Kind.MARK, mark[1].strip())
        elif _PICTURE.fullmatch(text):
            yield Block(Kind.PICTURE, text)
        elif kind is Kind.HEADING:
            yield Block(kind, tokens[place + 1].content, level=int(token.tag[1]))
        elif kind is Kind.PARAGRAPH:  # A formula need not have blank lines around it.
            for piece in filter(str.strip, re.split(r"(\$\$.+?\$\$)", text, flags=re.S)):
                yield Block(Kind.FORMULA if piece[:2] == "$$" else kind, piece.strip())
        elif kind is Kind.LIST:
            items = (t.map for t in tokens if t.type == "list_item_open" and t.level == 1 and t.map)
            parts = ["\n".join(lines[a:b]).rstrip() for a, b in items if first <= a < done]
            yield Block(kind, text, parts=parts)
        elif kind is Kind.QUOTE:
            yield Block(kind, re.sub(r"(?m)^ *> ?", "", text))
        else:
            yield Block(kind, text, parts=text.split("\n"))


def _output_blocks(outputs: list[Any]) -> Iterator[Block]:
    for output in outputs:
        data = output.get("data", {})
        text = output.get("text") or data.get("text/plain", "")
        if figure := output.get("metadata", {}).get("slide"):
            yield Block(Kind.FIGURE, figure=figure)
        elif png := data.get("image/png"):
            frame = {"src": f"data:image/png;base64,{png}", "alt": text}
            yield Block(Kind.FIGURE, figure={"frames": [frame]})
        elif text.strip():
            yield Block(Kind.PRINTED, text.rstrip())


def _with_attachments(cell: Any) -> str:
    text: str = cell.source
    for name, picture in cell.get("attachments", {}).items():
        for kind, content in picture.items():
            address = f"data:{kind};base64,{''.join(content.split())}"
            text = text.replace(f"attachment:{name}", address)
    return text


def _in_order(chapter: Chapter, outputs: dict[int, Any]) -> Iterator[Block]:
    exercises = {exercise.cell for exercise in chapter.exercises}
    for cell in chapter.cells:
        given = chapter.release.cells[cell.slot]
        if {"notebook-only", "remove-cell"} & set(given.metadata.get("tags", [])):
            continue
        if cell in exercises:
            yield Block(Kind.ANSWER_CELL, cell.id)
        elif cell.role is Role.LESSON:
            yield from _output_blocks(outputs[cell.slot])
        elif cell.role is Role.TEXT and given.cell_type == "markdown":
            yield from _text_blocks(_with_attachments(given))


def _without_spoilers(blocks: Iterator[Block]) -> Iterator[Block]:
    """Leave out the rest of a section that gives an exercise away."""
    level, spoiled = 0, 0
    for block in blocks:
        if block.kind is Kind.HEADING:
            level = block.level
            spoiled = spoiled if level > spoiled else 0
        elif block.kind is not Kind.PRINTED and _STOP.search(block.text):
            spoiled = spoiled or max(level, 2)
        if not spoiled:
            yield block


def read_blocks(chapter: Chapter, outputs: dict[int, Any]) -> list[Block]:
    """Return the blocks, each with the mark before it, and a question with its folded answer."""
    blocks: list[Block] = []
    mark = None
    for block in _without_spoilers(_in_order(chapter, outputs)):
        last = blocks[-1] if blocks else Block(Kind.OTHER)
        if block.kind is Kind.MARK:
            mark = block.text
        elif block.kind is Kind.FOLDED and last.is_question and not last.answer:
            last.answer = block.text
        elif block.kind is Kind.PRINTED and last.kind is Kind.PRINTED and mark is None:
            last.text += f"\n{block.text}"
        else:
            block.mark, mark = mark, None
            blocks.append(block)
    return blocks
