"""Write CSV in which no text can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from course_cli.grading.lms.table import number

# Where a spreadsheet that splits on another separator would start a cell with a formula.
_INNER_FORMULA = re.compile(r"""([;\t\r\n][\s"]*)(?=[=+@-])""")


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and len(cell.strip()) > 1
    cell = _INNER_FORMULA.sub(r"\1'", cell)
    return f"'{cell}" if is_formula and number(cell) is None else cell


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def spreadsheet(rows: Iterable[Sequence[str | float | None]]) -> str:
    """Return CSV for a person to open. Excel reads accents only after a byte-order mark."""

    def written(cell: str | float | None) -> str:
        return as_text(cell) if isinstance(cell, str) else "" if cell is None else f"{cell:g}"

    text = csv_text([written(cell) for cell in row] for row in rows)
    return text if text.isascii() else f"\ufeff{text}"
