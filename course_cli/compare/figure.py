"""Where each mark of the figure goes. Places are percentages of a panel's width."""

import math
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from course_utils.results import Interval

# A line further off than this many times the intervals' span would squash them.
_FURTHEST_LINE = 2


@dataclass(frozen=True)
class Panel:
    """`marks` has the low end, the estimate and the high end. `line` may be off the panel."""

    marks: dict[str, tuple[float, float, float]]
    ticks: list[tuple[float, str]]
    line: float | None


def panel(intervals: dict[str, Interval], line: float | None) -> Panel:
    points = {
        name: [end if math.isfinite(end) else i.estimate for end in (i.low, i.estimate, i.high)]
        for name, i in intervals.items()
    }
    low, high = min(map(min, points.values())), max(map(max, points.values()))
    reach = _FURTHEST_LINE * (high - low)
    if line is not None and low - reach <= line <= high + reach:
        low, high = min(low, line), max(high, line)
    margin = 0.06 * (high - low) or 0.5
    low, high = low - margin, high + margin

    def place(value: float) -> float:
        return round(100 * (value - low) / (high - low), 2)

    ticks = MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3).tick_values(low, high)
    places = max(0, -math.floor(math.log10(ticks[1] - ticks[0]) + 1e-6))
    return Panel(
        {name: (place(a), place(b), place(c)) for name, (a, b, c) in points.items()},
        [(place(tick), f"{tick:z,.{places}f}") for tick in ticks if low <= tick <= high],
        None if line is None else place(line),
    )
