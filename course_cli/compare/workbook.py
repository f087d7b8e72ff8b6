"""Find the sheet of an Excel workbook that holds the predictions."""

import csv
import io
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path

from course_cli.compare.cells import folded
from course_cli.compare.delimited import row_naming
from course_cli.compare.table import (
    EMPTY,
)
from course_cli.compare.wording import listed, quoted
from course_cli.errors import UserError

# A workbook is far slower to read than CSV. This is its size unzipped.
MOST_EXCEL_BYTES = 100_000_000


def sheet_as_csv(path: Path, named: Sequence[str], wanted: str | None) -> tuple[bytes, list[str]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_EXCEL_BYTES:
                raise UserError(
                    f"{path.name} is over {MOST_EXCEL_BYTES // 10**6} MB unzipped, which is the "
                    "limit for a workbook. Save the sheet as CSV."
                )
        with warnings.catch_warnings(action="ignore"):  # About styles, which aren't used.
            book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), True, data_only=True)
            sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs record too small a size.
                rows = [["" if v is None else str(v) for v in row] for row in sheet.values]
                if any(map(any, rows)):
                    sheets[sheet.title] = rows
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise UserError(f"{path.name} is damaged or locked. Save it again, or as CSV.") from None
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
