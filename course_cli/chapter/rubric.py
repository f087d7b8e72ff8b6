"""Read the rubric in a hand-marked cell: a list after "**Rubric.**", whose lines are ticked."""

import re
from dataclasses import dataclass

_HEADING = re.compile(r"^[#*_ ]*Rubric\b[.:*_ ]*", re.M | re.I)
_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) +(.*)")
_ADVICE = re.compile(r"\s+(?:[-*+] +)?If missing: *(.*)", re.I)
_WEIGHT = re.compile(r"\((\d+(?:\.\d+)?) (?:points?|marks?|pts?)\)", re.I)
_MARKER = re.compile(r"^\W*(BEGIN|END) (MARK SCHEME|SOLUTION).*\n?", re.M)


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


def _uncommented(code: str) -> str:
    return "\n".join(re.findall(r"^\s*# ?(.*)", code, re.M))


def read_rubric(source: str, points: float, is_code: bool) -> Rubric:
    """The lines share the points: equally, or in proportion to a "(2 points)" in them."""
    source = _MARKER.sub("", source)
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
        elif in_item and (advice := _ADVICE.fullmatch(line)):
            items[-1].append(advice[1])
        elif in_item and line[:1].isspace():
            items[-1][-1] += f" {line.strip()}"
        elif line.strip():
            remarks.append(line)
        in_item = bool(item) or (in_item and not line[:1].strip())
    if not items:
        return Rubric(source)
    weights = [float(found[1]) if (found := _WEIGHT.search(i[0])) else 1 for i in items]
    lines = (
        RubricLine(
            _WEIGHT.sub("", said).strip(), " ".join(advice), points * weight / (sum(weights) or 1)
        )
        for (said, *advice), weight in zip(items, weights, strict=True)
    )
    model = text[: heading.start()].removeprefix("**Model answer.**")
    return Rubric(source if is_code else model, tuple(lines), "\n".join(remarks))
