"""Keep the figures that a student's cell shows, for the person who marks it."""

import base64
import io
import sys
from typing import Any

from course_cli.running.protocol import LONGEST_REPLY

_MOST_FIGURES = 20


class Gallery:
    def __init__(self) -> None:
        self.wanted = False
        self.pictures: list[str] = []

    def keep(self, figure: Any, *args: Any, **kwargs: Any) -> None:
        if self.wanted and len(self.pictures) < _MOST_FIGURES:
            png = io.BytesIO()
            figure.savefig(png, format="png", dpi=80)
            picture = base64.b64encode(png.getvalue()).decode()
            if len(picture) + sum(map(len, self.pictures)) < LONGEST_REPLY // 2:
                self.pictures.append(picture)

    def show_all(self) -> None:
        """Do what Jupyter does at `plt.show()` and at the end of a cell."""
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in pyplot.get_fignums():
                self.keep(pyplot.figure(number))
            pyplot.close("all")


GALLERY = Gallery()
