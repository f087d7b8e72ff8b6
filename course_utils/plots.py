"""One look for every figure, with alt text, and sliders that need no running kernel."""

from __future__ import annotations

import base64
import html
import io
import json
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_utils.leaderboards import Ranking

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colour-blind-safe palette, but with a red and a purple that the text can call so.
# Black is kept for the truth.
TRUTH = "#000000"
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#C00000"
PURPLE = "#5D1A8B"
SKY = "#56B4E9"
GREY = "#666666"

_WIDTH_INCHES = 7.0
_PIXELS_PER_INCH = 140
_SLIDE_PIXELS = 1920
_SLIDE_SHAPE = 1.85  # Width over height.
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler('color', {[BLUE, ORANGE, GREEN, PURPLE, SKY, RED]})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "font.size": 11,
    "legend.fontsize": 10,
    "legend.frameon": False,
    "lines.linewidth": 2,
}
_SHOW_FRAME = (
    "const frame = JSON.parse(this.dataset.frames)[this.value], box = this.closest('figure');"
    "Object.assign(box.querySelector('img'), {src: frame.src, alt: frame.alt});"
    "box.querySelector('source')?.setAttribute('srcset', frame.narrow);"
    "box.querySelector('label b').textContent = frame.value;"
    "box.querySelector('figcaption').textContent = frame.alt;"
    "this.setAttribute('aria-valuetext', frame.value);"
)


def figure(
    title: str, *, columns: int = 1, rows: int = 1, height: float = 3.7, **options: Any
) -> tuple[Figure, Any]:
    """Start a figure whose title states its point.

    Parameters
    ----------
    title : str
    columns, rows : int, default 1
        The grid of panels.
    height : float, default 3.7
        In inches.
    **options
        Passed to `matplotlib.figure.Figure.subplots`, such as ``sharey=True``.

    Returns
    -------
    fig : Figure
    axes : Axes, or an array of them

    Examples
    --------
    >>> fig, (left, right) = figure("Larger samples vary less", columns=2)
    >>> fig.get_suptitle()
    'Larger samples vary less'
    """
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update(_STYLE)
    fig = Figure(figsize=(_WIDTH_INCHES, height), dpi=_PIXELS_PER_INCH, layout="constrained")
    fig.suptitle(title, fontsize=12, fontweight="bold", wrap=True)
    return fig, fig.subplots(rows, columns, **options)


def truth_line(ax: Axes, value: float, label: str = "true error", *, axis: str = "x") -> None:
    """Mark the truth with a dashed black line, at a value on the "x" or the "y" axis."""
    draw = {"x": ax.axvline, "y": ax.axhline}[axis]
    draw(value, color=TRUTH, linestyle="--", linewidth=1.5, label=label, zorder=5)


def draw_intervals(ax: Axes, low: ArrayLike, high: ArrayLike, truth: float) -> int:
    """Draw intervals side by side, with those that miss the truth thick and red.

    Returns
    -------
    int
        How many of them miss.

    Examples
    --------
    >>> fig, ax = figure("One of three misses")
    >>> draw_intervals(ax, [0.1, 0.2, 0.4], [0.3, 0.4, 0.6], truth=0.25)
    1
    """
    low, high = np.asarray(low), np.asarray(high)
    place = np.arange(1, len(low) + 1)
    missed = (low > truth) | (high < truth)
    for rows, colour, width, label in [(~missed, SKY, 1.5, "catches"), (missed, RED, 3, "misses")]:
        ax.vlines(place[rows], low[rows], high[rows], colour, linewidth=width, label=label)
    # An interval of zero width would otherwise be invisible.
    point = missed & (low == high)
    ax.plot(place[point], low[point], "o", color=RED, markersize=4, clip_on=False, in_layout=False)
    truth_line(ax, truth, axis="y")
    return int(missed.sum())


def draw_critical_difference(ax: Axes, ranking: Ranking, names: Sequence[str]) -> None:
    """Draw Demšar's diagram: a bar joins learners that the data do not tell apart.

    Examples
    --------
    >>> from course_utils import friedman
    >>> fig, ax = figure("Only the tree and the baseline are told apart")
    >>> draw_critical_difference(ax, friedman([[1, 2, 3]] * 5), ["tree", "line", "baseline"])
    """
    ranked = sorted(zip(ranking.mean_ranks, names, strict=True))
    ranks, k = np.array([rank for rank, _ in ranked]), len(ranked)
    reach = ranking.critical_difference if ranking.pvalue < 1 - ranking.confidence else k
    ends = np.searchsorted(ranks, ranks + reach, side="right") - 1
    bars = [(i, end) for i, end in enumerate(ends) if end > max(i, ends[i - 1] if i else 0)]
    for level, (first, last) in enumerate(bars, 1):
        ax.plot(ranks[[first, last]], [-level / 2] * 2, color=BLUE, linewidth=5, zorder=3)
    for place, (rank, name) in enumerate(ranked):
        is_left = place < k / 2
        depth = -len(bars) / 2 - 1 - (place if is_left else k - 1 - place)
        edge = 0.9 if is_left else k + 0.1
        ax.plot([rank, rank, edge], [0, depth, depth], color=GREY, linewidth=1)
        ax.text(
            edge, depth, f" {name} ({rank:.1f}) ", ha="right" if is_left else "left", va="center"
        )
    floor = -len(bars) / 2 - (k + 1) // 2 - 0.5
    ax.set(xlim=(0.9, k + 0.1), ylim=(floor, 0), xticks=range(1, k + 1), yticks=[])
    ax.set_xlabel(f"mean rank; 1 is best (critical difference {ranking.critical_difference:.2f})")
    ax.xaxis.set(ticks_position="top", label_position="top")
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set_visible(True)


def _png(fig: Figure) -> str:
    """Return the figure as a base-64 PNG, a third of the usual size thanks to a palette."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    canvas: Any = FigureCanvasAgg(fig)
    canvas.draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    encoded = io.BytesIO()
    picture.quantize(128, Image.Quantize.MAXCOVERAGE).save(encoded, "png")
    return base64.b64encode(encoded.getvalue()).decode()


class _Picture(NamedTuple):
    png: str
    size: tuple[int, int]

    @classmethod
    def of(cls, fig: Figure) -> _Picture:
        return cls(_png(fig), fig.canvas.get_width_height())

    @property
    def url(self) -> str:
        return f"data:image/png;base64,{self.png}"

    @property
    def attributes(self) -> str:
        return 'width="{}" height="{}"'.format(*self.size)


def _is_for_publishing() -> bool:
    """Say whether the lesson is being run for the website and the slides."""
    return bool(os.environ.get("COURSE_PUBLISHING"))


def _for_slides(fig: Figure) -> str | None:
    """Return a picture that fills a projector's screen, if the lesson is being published."""
    if not _is_for_publishing():
        return None
    (width, height), dpi = fig.get_size_inches(), fig.dpi
    fig.set_figwidth(max(width, height * _SLIDE_SHAPE))
    fig.set_dpi(_SLIDE_PIXELS / fig.get_figwidth())
    picture = _Picture.of(fig)
    fig.set_figwidth(width)
    fig.set_dpi(dpi)
    return picture.url


def _for_phones(figures: Sequence[Figure]) -> list[_Picture]:
    """Return a second picture of each figure if the lesson is being run for the website."""
    # A figure that was reused for several frames now holds only the last.
    if not _is_for_publishing() or len(set(figures)) < len(figures):
        return []
    from course_utils.narrow import make_narrow

    make_narrow(figures)
    return [_Picture.of(fig) for fig in figures]


def _image_tag(alt: str, wide: _Picture, narrow: _Picture | None = None) -> str:
    image = (
        f'<img src="{wide.url}" alt="{html.escape(alt)}" {wide.attributes} '
        'style="width:700px;max-width:100%;height:auto">'
    )
    if narrow is None:
        return image
    # At a pixel to the point, no text is under 10 pixels high.
    points = round(narrow.size[0] * 72 / _PIXELS_PER_INCH)
    return (
        f'<picture style="--least-width:{points}px"><source media="screen and (max-width: 38em)" '
        f'srcset="{narrow.url}" {narrow.attributes}>{image}</picture>'
    )


def _display(markup: str, png: str, alt: str, slide: dict[str, Any]) -> None:
    from IPython.display import publish_display_data

    data = {"text/html": markup, "image/png": png, "text/plain": alt}
    publish_display_data(data, metadata={"slide": slide} if _is_for_publishing() else None)


def show(fig: Figure, alt: str) -> None:
    """Display a figure, with alt text that states its finding for readers who can't see it."""
    wide = _Picture.of(fig)
    slide = {"frames": [{"src": _for_slides(fig), "alt": alt}]}
    _display(_image_tag(alt, wide, *_for_phones([fig])), wide.png, alt, slide)


def explore(
    draw: Callable[[Any], tuple[Figure, str]],
    values: Iterable[Any],
    *,
    label: str,
    start: Any = None,
) -> None:
    """Display a slider over figures that are all drawn now, so it works on a static page too.

    Parameters
    ----------
    draw : callable
        Takes one value. Returns a figure and a sentence that states what it shows, which becomes
        the caption and the alt text.
    values : iterable
        The slider's stops.
    label : str
        What the slider sets.
    start : optional
        The value shown first, and alone in print. By default, the first.
    """
    stops = list(values)
    first = 0 if start is None else stops.index(start)
    figures, wide, frames, projected = [], [], [], []
    for value in stops:
        fig, alt = draw(value)
        figures.append(fig)
        wide.append(_Picture.of(fig))
        text = f"{value:g}" if isinstance(value, float) else str(value)
        frames.append({"src": wide[-1].url, "alt": alt, "value": text})
        projected.append({"src": _for_slides(fig), "alt": alt, "value": text})
    narrow = _for_phones(figures)
    for frame, picture in zip(frames, narrow, strict=False):
        frame["narrow"] = picture.url
    alt, text = frames[first]["alt"], html.escape(frames[first]["value"])
    markup = (
        '<figure class="explorable" style="margin:0;max-width:700px">'
        f'<label style="display:block">{html.escape(label)}: <b>{text}</b>'
        f'<input type="range" min="0" max="{len(stops) - 1}" value="{first}" autocomplete="off" '
        f'aria-label="{html.escape(label)}" aria-valuetext="{text}" '
        'style="display:block;width:100%;height:2em;margin:0" '
        # Without this attribute, JupyterLab takes the arrow keys for itself.
        'data-lm-suppress-shortcuts="true" '
        f'data-frames="{html.escape(json.dumps(frames))}" oninput="{_SHOW_FRAME}"></label>'
        f"{_image_tag(alt, wide[first], *narrow[first : first + 1])}"
        f'<figcaption aria-live="polite">{html.escape(alt)}</figcaption></figure>'
    )
    _display(markup, wide[first].png, alt, {"frames": projected, "label": label, "start": first})
