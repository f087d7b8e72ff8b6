"""Read JSON Lines, or a JSON list of objects."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import jiter
import pandas as pd
from pandas.api.types import infer_dtype

from course_cli.compare.table import EMPTY, MOST_CELLS, Table, refuse_over, tidied, with_names
from course_cli.errors import UserError

_LINES_PER_BATCH = 5000


def _parsed(text: bytes, line: int | None) -> Any:
    try:
        # Three times faster than the standard parser, and it too takes the NaN that Python writes.
        return jiter.from_json(text)
    except ValueError as error:
        where = f"Line {line} is not JSON" if line else f"The file is not JSON ({error})"
        cure = 'Each line must be one whole object, such as {"gold": 1, "tree": 0}.'
        raise UserError(f"{where}. {cure}") from None


def read_json_lines(data: bytes) -> Table:
    records: Iterator[tuple[int, Any]]
    if re.match(rb"\s*\[", data):
        rows = _parsed(data, None)
        size, records = len(rows), enumerate(rows, 1)
    else:
        data = data if b"\n" in data else data.replace(b"\r", b"\n")
        size, lines = data.count(b"\n"), enumerate(io.BytesIO(data), 1)
        records = ((row, _parsed(line, row)) for row, line in lines if not line.isspace())
    batches = []
    while batch := dict(islice(records, _LINES_PER_BATCH)):
        for row, record in batch.items():
            if not isinstance(record, dict):
                raise UserError(f"Row {row} is not a JSON object. Give each value a name.")
        rows = list(batch.values())
        nested = any(isinstance(value, dict) for one in rows[:50] for value in one.values())
        frame = pd.json_normalize(rows) if nested else pd.DataFrame(rows, dtype=object)
        refuse_over(MOST_CELLS, size * frame.shape[1], "cells")
        floats = {name: float for name in frame if infer_dtype(frame[name]) == "floating"}
        batches.append(frame.astype(floats).set_axis(list(batch)))
    if not any(frame.size for frame in batches):
        raise UserError(EMPTY)
    cells = tidied(pd.concat(batches))
    names = [" ".join(name.split()) for name in cells]
    return Table(with_names(cells.set_axis(range(len(names)), axis=1), names), ".")
