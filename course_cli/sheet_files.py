"""Open the files that spreadsheets save: text, and Excel's workbooks."""

import io
import warnings
import zipfile
from codecs import BOM_UTF8, BOM_UTF16_LE
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from course_cli.errors import UserError

# A workbook is far slower to read than CSV. This is its size unzipped.
MOST_EXCEL_BYTES = 100_000_000


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def text_of(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    if (content := path.read_bytes()) in (b"", BOM_UTF8, BOM_UTF16_LE):
        return ""  # The library would log that it could not decode it.
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    return (text or "").replace("\0", "")


def _filled_part(values: Iterable[tuple[Any, ...]], most_cells: int) -> list[list[str]] | None:
    """Formatting can reach far past the data, so a sheet ends at its last value."""
    filled, seen, width = {}, 0, 0
    for place, row in enumerate(values):
        if (seen := seen + (len(row) or 1)) > most_cells:
            return None
        if row and (texts := {p: str(v) for p, v in enumerate(row) if v not in (None, "")}):
            filled[place], width = texts, max(width, max(texts) + 1)
    height = max(filled, default=-1) + 1
    if height * width > most_cells:
        return None
    return [
        [filled[place].get(column, "") for column in range(width)] if place in filled else []
        for place in range(height)
    ]


def workbook_sheets(path: Path, most_cells: int) -> dict[str, list[list[str]]]:
    """Return each sheet that has a value in it. A row is empty, or as wide as its sheet."""
    import openpyxl

    content, sheets = io.BytesIO(path.read_bytes()), {}
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_EXCEL_BYTES:
                raise UserError(
                    f"{path.name} is over {MOST_EXCEL_BYTES // 10**6} MB unzipped, which is the "
                    "limit for a workbook. Save the sheet as CSV."
                )
        with warnings.catch_warnings(action="ignore"):  # About styles, which aren't used.
            for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # The recorded size may be far too small, or too large.
                rows = _filled_part(sheet.values, most_cells)
                if rows is None:
                    raise UserError(
                        f"The sheet {sheet.title!r} of {path.name} spans more than {most_cells:,} "
                        "cells. Delete the rows and columns past its data, or save it as CSV."
                    )
                if rows:
                    sheets[sheet.title] = rows
    except UserError:
        raise
    except Exception:  # openpyxl lets through whatever a broken part happens to raise.
        raise UserError(f"{path.name} is damaged or locked. Save it again, or as CSV.") from None
    return sheets
