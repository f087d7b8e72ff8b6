"""Find the sheet of an Excel workbook that holds the predictions."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from course_cli.compare.cells import folded
from course_cli.compare.delimited import row_naming
from course_cli.compare.table import EMPTY, MOST_CELLS
from course_cli.compare.wording import listed, quoted
from course_cli.errors import UserError
from course_cli.sheet_files import workbook_sheets


def sheet_as_csv(path: Path, named: Sequence[str], wanted: str | None) -> tuple[bytes, list[str]]:
    sheets = workbook_sheets(path, MOST_CELLS)
    if not sheets:
        raise UserError(EMPTY)
    if wanted is not None:
        fitting = [title for title in sheets if folded(title) == folded(wanted)]
    else:
        fitting = [t for t, rows in sheets.items() if row_naming(rows, named) is not None]
        fitting = fitting or list(sheets)
    if len(fitting) != 1:
        raise UserError(f"Say which sheet to read, with --sheet: {listed(list(sheets), 12, 'or')}.")
    rows, out = sheets[fitting[0]], io.StringIO()
    width = max(map(len, rows))
    csv.writer(out).writerows(row + [""] * (width - len(row)) for row in rows)
    note = f"Of the {len(sheets)} sheets, only {quoted(fitting[0])} was read."
    return out.getvalue().encode(), [note] * (len(sheets) > 1)
