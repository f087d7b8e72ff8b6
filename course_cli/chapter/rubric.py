"""Read the rubric in a hand-marked cell: a list after "**Rubric.**", whose lines are ticked."""

import re
from dataclasses import dataclass

_HEADING = re.compile(r"^[#*_ ]*Rubric\b[.:*_ ]*", re.M | re.I)
_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) +(.*)")
_ADVICE = re.compile(r"(?:[-*+] +)?If missing: *(.*)", re.I)
_POINTS = r"([-−–+]?) ?(\d*[.,]?\d+) ?(?:points?|marks?|pts?)\b\.?"
_WEIGHT = re.compile(rf"[(\[]{_POINTS}[)\]]|^\**{_POINTS}\**:\**", re.I)
_MARKER = re.compile(r"^[^\w\n]*(BEGIN|END) (MARK SCHEME|SOLUTION).*\n?", re.M)


@dataclass(frozen=True)
class RubricLine:
    text: str  # For the marker alone: it may give the answer away.
    advice: str  # For a student whose answer lacks it.
    points: float


@dataclass(frozen=True)
class Rubric:
    model: str
    lines: tuple[RubricLine, ...] = ()
    remarks: str = ""  # Whatever else the rubric says.


def without_markers(source: str) -> str:
    return _MARKER.sub("", source)


def _uncommented(code: str) -> str:
    return "\n".join(re.findall(r"^\s*# ?(.*)", code, re.M))


def _without_rubric(code: str) -> str:
    """Every comment from the rubric's heading on is a part of it."""
    kept, in_rubric = [], False
    for line in code.splitlines():
        in_rubric = in_rubric or bool(_HEADING.match(_uncommented(line)))
        if not (in_rubric and line.lstrip().startswith("#")):
            kept.append(line)
    return "\n".join(kept)


def _text_and_advice(lines: list[str]) -> tuple[str, str]:
    """Only the "If missing:" line and its own continuation are for the student."""
    text, advice, depth = [lines[0]], [], None
    for line in lines[1:]:
        words, indent = line.strip(), len(line) - len(line.lstrip())
        if found := _ADVICE.fullmatch(words):
            advice.append(found[1])
            depth = indent
        elif depth is not None and words and indent > depth and not _ITEM.fullmatch(words):
            advice.append(words)
        else:
            text.append(f"\n{words}" if _ITEM.fullmatch(words) else f" {words}")
            depth = None
    return "".join(text).strip(), " ".join(advice)


def _weight(text: str) -> float:
    found = _WEIGHT.search(text)
    if not found:
        return 1
    sign, size = found.group(1, 2) if found[2] else found.group(3, 4)
    return float(size.replace(",", ".")) * (1 if sign in ("", "+") else -1)


def read_rubric(source: str, points: float, is_code: bool) -> Rubric:
    """The lines share the points: equally, or in proportion to a "(2 points)" in them."""
    source = without_markers(source)
    text = _uncommented(source) if is_code else source
    heading = _HEADING.search(text)
    if not heading:
        return Rubric(source)
    items: list[list[str]] = []
    remarks: list[str] = []
    in_item = False
    for line in text[heading.end() :].splitlines():
        if item := _ITEM.fullmatch(line):
            items.append([item[1]])
        elif in_item and not line[:1].strip():
            items[-1].append(line)
        elif line.strip():
            remarks.append(line)
        in_item = bool(item) or (in_item and not line[:1].strip())
    parts = [_text_and_advice(item) for item in items]
    weights = [_weight(said) for said, _ in parts]
    if sum(weights) <= 0 or min(weights) < 0:  # Ticks only add, so deductions are made by hand.
        return Rubric(source)
    lines = (
        RubricLine(_WEIGHT.sub("", said, 1).strip(), advice, points * weight / sum(weights))
        for (said, advice), weight in zip(parts, weights, strict=True)
    )
    model = text[: heading.start()].removeprefix("**Model answer.**")
    return Rubric(_without_rubric(source) if is_code else model, tuple(lines), "\n".join(remarks))
