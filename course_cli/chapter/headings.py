"""An exercise's heading, whose number and points follow from the cells."""

import copy
import re
from dataclasses import dataclass
from typing import Any

_HEADING = re.compile(
    r"^(?P<marks>#+) +Exercise(?: +[\d.]+)?: *(?P<title>.*?)"
    r"(?: *\([\d.]+ points?(?:, marked by hand)?\))? *$",
    re.M,
)
_FENCED = re.compile(r"^ *(`{3,}|~{3,}).*?^ *\1", re.M | re.S)
_OUR_CHECK = re.compile(r"^@(course_utils\.)?check\(", re.M)


@dataclass(frozen=True)
class Headed:
    """A heading in the cell at ``slot``, and the answers, checks and tasks under it."""

    slot: int
    heading: re.Match[str]
    graded: dict[int, Any]  # Each cell's nbgrader fields, by slot.

    @property
    def ids(self) -> list[str]:
        return [f.get("grade_id", "") for f in self.graded.values() if not _is_check(f)]

    @property
    def points(self) -> dict[int, float]:
        scored = ((slot, f) for slot, f in self.graded.items() if f.get("grade") or f.get("task"))
        found = ((slot, fields.get("points")) for slot, fields in scored)
        return {slot: points for slot, points in found if isinstance(points, int | float)}

    def written_out(self, number: str) -> str:
        total = round(sum(self.points.values()), 9)
        worth = f"{total:g} {'point' if total == 1 else 'points'}"
        if not any(map(_is_check, self.graded.values())):
            worth += ", marked by hand"
        return f"{self.heading['marks']} Exercise {number}: {self.heading['title']} ({worth})"


def _is_check(fields: Any) -> bool:
    return not (fields.get("solution") or fields.get("task"))


def _graded(cell: Any) -> Any:
    fields = cell.metadata.get("nbgrader")
    is_graded = isinstance(fields, dict) and any(map(fields.get, ("grade", "solution", "task")))
    return fields if is_graded else None


def _ends(exercise: Headed, text: str) -> bool:
    """Whether a text holds a heading that is not part of the exercise."""
    level = len(exercise.heading["marks"])
    return bool(re.search(rf"^#{{1,{level}}} ", _FENCED.sub("", text), re.M))


def headed_exercises(cells: list[Any]) -> list[Headed]:
    """Return none for a plain nbgrader notebook, whose headings may mean anything."""
    if not any(_OUR_CHECK.search(cell.source) for cell in cells if _graded(cell)):
        return []
    found: list[Headed] = []
    current = None
    for slot, cell in enumerate(cells):
        if fields := _graded(cell):
            if current:
                current.graded[slot] = fields
        elif cell.cell_type == "markdown":
            if headings := list(_HEADING.finditer(cell.source)):
                found.append(current := Headed(slot, headings[-1], {}))
            elif current and _ends(current, cell.source):
                current = None
    return [exercise for exercise in found if exercise.points]


def with_headings(chapter_name: str, cells: list[Any]) -> list[Any]:
    """Return the cells with each exercise numbered in order, and its points added up."""
    cells, chapter = list(cells), re.match(r"\d+", chapter_name)
    for count, exercise in enumerate(headed_exercises(cells), 1):
        number = f"{int(chapter[0])}.{count}" if chapter else str(count)
        cell = cells[exercise.slot] = copy.copy(cells[exercise.slot])
        start, end = exercise.heading.span()
        cell.source = cell.source[:start] + exercise.written_out(number) + cell.source[end:]
    return cells
