"""Leave out a chapter's exercises, and change their points, as course.toml says."""

import copy
import re
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

from course_cli.chapter.course_file import mistake
from course_cli.chapter.headings import Headed, headed_exercises
from course_cli.chapter.layout import Source

LATER = re.compile(r"\blater=([\d.]+)")


def _named(source: Source, names: Iterable[str], exercises: list[Headed]) -> dict[str, Headed]:
    known = {exercise.ids[0]: exercise for exercise in exercises if exercise.ids}
    for name in names:
        if not known:
            raise mistake(
                f"{source.name} has no exercise with the course's checks and a heading such as "
                "'### Exercise: a title'. Change the notebook itself."
            )
        if name not in known:
            listed = (f"{key} ({found.heading['title']})" for key, found in known.items())
            raise mistake(
                f"{source.name} has no exercise with the id {name!r}. Numbers can change, so "
                f"name one of: {', '.join(listed)}."
            )
    return {name: known[name] for name in names}


def _reweigh(cells: dict[int, Any], exercise: Headed, total: float) -> None:
    """Keep the shares of the checks, to two decimals that add up to the total."""
    old = exercise.points
    if not sum(old.values()):
        raise mistake(f"{exercise.ids[0]} has no points to share out. Give it some in its cells.")
    factor = total / sum(old.values())
    bounds = [round(points * factor, 2) for points in accumulate(old.values(), initial=0)]

    def later(before: re.Match[str]) -> str:
        return f"later={round(float(before[1]) * factor, 2):g}"

    for slot, (low, high) in zip(old, pairwise(bounds), strict=True):
        cell = cells[slot] = copy.deepcopy(cells[slot])
        cell.metadata.nbgrader.points = round(high - low, 2)
        if not cell.metadata.nbgrader.get("solution"):
            cell.source = LATER.sub(later, cell.source)


def _leave_out(cells: dict[int, Any], exercise: Headed) -> None:
    """The text above the heading, and any code in between, may be the lesson's."""
    opening = cells[exercise.slot] = copy.copy(cells[exercise.slot])
    opening.source = opening.source[: exercise.heading.start()].rstrip()
    first = exercise.slot + bool(opening.source)
    for slot in range(first, max(exercise.graded) + 1):
        if slot in exercise.graded or cells[slot].cell_type != "code":
            del cells[slot]


def tailored(source: Source, cells: list[Any]) -> list[Any]:
    wanted, exercises, kept = source.tailoring, headed_exercises(cells), dict(enumerate(cells))
    for name, exercise in _named(source, wanted.points, exercises).items():
        _reweigh(kept, exercise, wanted.points[name])
    for exercise in _named(source, wanted.leave_out, exercises).values():
        _leave_out(kept, exercise)
    return list(kept.values())
