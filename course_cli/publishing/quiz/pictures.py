"""Draw a question's figure in black and white."""

import io
from functools import cache
from typing import Any

from course_cli.errors import UserError
from course_cli.publishing.quiz.loading import describe
from course_cli.publishing.quiz.maker import Figure

WIDTH_INCHES = 4.5
_PIXELS_PER_INCH = 200
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": "cycler(color=['k'] * 4) + cycler(linestyle=['-', '--', ':', '-.'])",
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 11,
    "grid.color": "0.8",
    "legend.frameon": False,
}


@cache
def png(figure: Figure) -> bytes:
    from matplotlib import style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as Sheet
    from PIL import Image

    with style.context(["default", _STYLE]):
        sheet = Sheet((WIDTH_INCHES, figure.height), _PIXELS_PER_INCH, layout="constrained")
        canvas: Any = FigureCanvasAgg(sheet)
        try:
            figure.draw(sheet.subplots())
            canvas.draw()
        except Exception as error:
            raise UserError(f"A maker's figure fails. Mend this: {describe(error)}") from None
    grey = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("L")
    packed = io.BytesIO()
    grey.quantize(16).save(packed, "png")
    return packed.getvalue()
