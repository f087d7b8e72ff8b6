"""What the text of a cell means: a number, a label or nothing."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# What pandas, R, SQL and spreadsheets write for a missing value, in lower case.
MISSING = {
    "",
    "na",
    "n/a",
    "nan",
    "null",
    "none",
    "<na>",
    "-",
    "#n/a",
    "#div/0!",
    "#value!",
    "#ref!",
}
TRUTH_VALUES = {"true": 1.0, "false": 0.0}
_SAMPLE_ROWS = 10_000
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
# Numbers as written with each decimal mark, with or without marks between the thousands.
_WRITTEN = {
    ".": re.compile(r"[+-]?([1-9]\d{0,2}([, ']\d{3})+|\d+)(\.\d+)?(e[+-]?\d+)?"),
    ",": re.compile(r"[+-]?([1-9]\d{0,2}([. ']\d{3})+|\d+)(,\d+)?(e[+-]?\d+)?"),
}


def spaced(text: str) -> str:
    """Return text with its accents composed and its spacing regular."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def decimal_mark(texts: Iterable[str]) -> str | None:
    """Return the decimal mark, if some cells can be read only with it and none only without."""
    marks = set()
    for text in set(texts):
        fitting = [
            mark for mark, form in _WRITTEN.items() if form.fullmatch(folded(text).rstrip("% "))
        ]
        if len(fitting) == 1:
            marks.add(fitting[0])
    return marks.pop() if len(marks) == 1 else None


def number(text: str, decimal: str | None) -> float:
    """Return NaN for what is not a number. So is "1,234" unless the decimal mark is known."""
    text = folded(text).replace("\N{MINUS SIGN}", "-")
    if text.endswith("%"):
        return number(text.rstrip("%"), decimal) / 100
    if decimal and _WRITTEN[decimal].fullmatch(text):
        return float(re.sub(rf"[^\de+\-{decimal}]", "", text).replace(",", "."))
    return float(text) if _PLAIN.fullmatch(text) else TRUTH_VALUES.get(text, np.nan)


def label(text: str, decimal: str | None) -> str:
    """Return a cell as a label: 1.0 is 1, but 007 is not 7, and 1.10 is not 1.1."""
    text = spaced(text)
    if text[-1:].isdigit() and not text.isdigit() and number(text, decimal).is_integer():
        return str(int(number(text, decimal)))
    return text


@dataclass(eq=False)
class Column:
    """One column of a table, seen as text or as numbers."""

    name: str
    cells: pd.Series
    decimal: str | None

    @property
    def rows(self) -> NDArray[Any]:
        return np.asarray(self.cells.index)

    @cached_property
    def sample(self) -> "Column":
        """Rows from all through the column, to judge it without parsing a million cells."""
        step = len(self.cells) // _SAMPLE_ROWS
        return Column(self.name, self.cells[::step], self.decimal) if step > 1 else self

    @cached_property
    def coded(self) -> tuple[NDArray[Any], list[str]]:
        """A code for each row, and the text that each code stands for."""
        if self.cells.dtype != "category":
            codes, values = pd.factorize(self.cells, use_na_sentinel=False)
            return codes, ["" if v != v else repr(v).removesuffix(".0") for v in values.tolist()]
        codes, texts = self.cells.cat.codes.to_numpy(), self.cells.cat.categories.tolist()
        used = np.bincount(codes, minlength=len(texts)) > 0
        renumbered = (np.cumsum(used) - 1).astype(codes.dtype)
        return renumbered[codes], list(compress(texts, used))

    @cached_property
    def counts(self) -> NDArray[Any]:
        """How many rows have each text."""
        return np.bincount(self.coded[0])

    @cached_property
    def _distinct_numbers(self) -> NDArray[Any]:
        if self.cells.dtype != "category":
            return np.asarray(self.cells)
        texts = self.coded[1]
        found = np.array([number(text, self.decimal) for text in texts])
        is_missing = [folded(text) in MISSING for text in texts]
        return np.where(np.isnan(found) & ~np.array(is_missing), np.inf, found)

    def numbers(self) -> NDArray[Any]:
        """Return each row's number: NaN for a blank, and infinity for any other cell."""
        found = self._distinct_numbers
        return found[self.coded[0]] if self.cells.dtype == "category" else found

    @cached_property
    def values(self) -> NDArray[Any]:
        """The numbers that occur, or none if most of the filled cells are not numbers."""
        if self.sample is not self and not (self.sample.is_numeric or self.sample.is_empty):
            return np.empty(0)
        found = self._distinct_numbers
        weights = self.counts if self.cells.dtype == "category" else np.ones(len(found))
        if weights[np.isinf(found)].sum() > weights[np.isfinite(found)].sum():
            return found[:0]
        return found if np.isfinite(found).all() else found[np.isfinite(found)]

    @property
    def is_numeric(self) -> bool:
        return len(self.values) > 0

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and bool(np.all(self.values == np.rint(self.values)))

    @property
    def has_fractions(self) -> bool:
        return self.is_numeric and not self.is_whole

    @property
    def is_from_0_to_1(self) -> bool:
        return self.is_numeric and bool(0 <= self.values.min() and self.values.max() <= 1)

    @property
    def is_empty(self) -> bool:
        return all(np.isnan(column._distinct_numbers).all() for column in (self.sample, self))

    def text_at(self, place: int) -> str:
        return str(self.cells.iloc[place])
