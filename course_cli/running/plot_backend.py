"""The Matplotlib backend of a worker. Matplotlib loads it by name, when a student first plots."""

from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg

from course_cli.running.figures import GALLERY

FigureCanvas = FigureCanvasAgg


def show(*args: Any, **kwargs: Any) -> None:
    GALLERY.show_all()
