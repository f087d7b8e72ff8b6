"""A file's cells, with the rows numbered as its owner sees them.

A column holds either floats or, as categories, the text of its cells.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from course_cli.compare.cells import Column, folded
from course_cli.compare.wording import listed
from course_cli.errors import UserError

MOST_BYTES = 500_000_000
MOST_CELLS = 50_000_000
EMPTY = "The file is empty. It needs a row for each example."


@dataclass
class Table:
    """`cells` is indexed by row number. `decimal` is None if the file does not show its mark."""

    cells: pd.DataFrame
    decimal: str | None
    notes: list[str] = field(default_factory=list)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {name: Column(name, self.cells[name], self.decimal) for name in self.cells}

    def find(self, name: str, option: str) -> Column:
        """Return the column that the user means, whatever its case and spacing."""
        names: list[str] = list(self.cells.columns)
        found = [name] if name in names else [n for n in names if folded(n) == folded(name)]
        if len(found) != 1:
            raise UserError(
                f"There is no column {name!r}. Give {option} one of {listed(names, 12, 'or')}."
            )
        return self.columns[found[0]]


def refuse_over(most: int, size: int, unit: str) -> None:
    if size > most:
        raise UserError(
            f"The file has {size:,} {unit}, and the limit is {most:,}. "
            "Remove the columns that you don't need, or compare a random sample of its rows."
        )


def _blank(column: pd.Series) -> Any:
    if column.dtype != "category":
        return column.isna().to_numpy()
    texts = column.cat.categories.tolist()
    return np.array([not text.strip() for text in texts], dtype=bool)[column.cat.codes]


def with_names(cells: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Give the columns their names, and drop those that have neither a name nor a value."""
    kept = [c for c in cells if header[c] or not _blank(cells[c]).all()]
    names = [header[column] or f"column {column + 1}" for column in kept]
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise UserError(
            f"Two columns are called {twice[0]!r}. Give each a name of its own, in a header."
        )
    return cells[kept].set_axis(names, axis=1)


def _text_or_floats(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "if" and not (column.abs() > 2**53).any():
        return column.astype(float)
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # JSON's lists and objects can't be hashed.
        codes, values = pd.factorize(column.map(str, na_action="ignore"))
    # The code of a missing cell is -1, which picks the last text.
    merged, texts = pd.factorize(np.array([*map(str, values), ""], dtype=object))
    return pd.Series(pd.Categorical.from_codes(merged[codes], texts), column.index)


def tidied(cells: pd.DataFrame) -> pd.DataFrame:
    """Return columns of one type each, without the rows that are wholly empty."""
    cells = pd.DataFrame({name: _text_or_floats(cells.pop(name)) for name in list(cells)})
    empty = np.logical_and.reduce([_blank(cells[name]) for name in cells])
    return cells[~empty] if np.any(empty) else cells
