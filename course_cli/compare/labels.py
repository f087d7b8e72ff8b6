"""Tell which cells name the same class, and say wherever their spelling differed."""

from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from course_cli.compare.cells import MISSING, TRUTH_VALUES, Column, label, spaced
from course_cli.compare.request import Case
from course_cli.compare.wording import listed, quoted, rows_named
from course_cli.errors import UserError
from course_utils.labels import check_same_classes, plain_spelling

BLANK = -1


@dataclass(frozen=True)
class Labelled:
    """Each row's class by its number, or BLANK. Numbers past the known classes are strays."""

    codes: NDArray[Any]
    notes: list[str]


def _plain(text: str) -> str:
    return plain_spelling(normalize("NFKC", text))


def _cells(column: Column, which: Any) -> str:
    """Name some of a column's texts, with their rows."""
    codes, texts = column.coded
    shown = listed([texts[code] for code in np.flatnonzero(which)], 3)
    return f"{shown} ({rows_named(column.rows[np.asarray(which)[codes]])})"


class Classes:
    """The classes of one column: the right answers, the clusters or the slices."""

    def __init__(self, column: Column, case: Case | None) -> None:
        self._column, self._case = column, case
        texts = column.coded[1]
        labels = [label(text, column.decimal) for text in texts]
        # Among numbers "NA" is a blank. Among words it may be North America.
        blanks = MISSING if column.is_numeric else {""}
        zero_one = {"0", "1", *TRUTH_VALUES, *blanks}
        self.is_zero_one = all(text.casefold() in zero_one for text in labels)
        commonest: dict[str, int] = {}
        for code in np.argsort(-column.counts, kind="stable").tolist():
            if labels[code].casefold() in blanks:
                continue
            first = commonest.setdefault(self._key(labels[code]), code)
            if case is None and not self.is_zero_one and labels[first] != labels[code]:
                raise UserError(
                    f"{quoted(column.name)} has both {quoted(texts[first])} and "
                    f"{_cells(column, np.arange(len(texts)) == code)}. Add --case ignore if they "
                    "are the same, or --case match if they differ."
                )
        keys = sorted(commonest, key=(lambda key: (len(key), key)) if column.is_whole else None)
        self.names = [labels[commonest[key]] for key in keys]
        self._numbers = {key: place for place, key in enumerate(keys)}
        self.own = self.read(column)

    def _key(self, text: str) -> str:
        if self.is_zero_one and text.casefold() in TRUTH_VALUES:
            return f"{TRUTH_VALUES[text.casefold()]:g}"
        return text if self._case == Case.match else _plain(text)

    def number_of(self, text: str) -> int | None:
        return self._numbers.get(self._key(label(text, self._column.decimal)))

    def are_not_in(self, column: Column) -> bool:
        """Probabilities and amounts are not labels, even where many of them are 0 or 1."""
        return column.has_fractions and not self._column.has_fractions

    def share_known(self, column: Column) -> float:
        """Return about what share of a column's filled cells name one of the classes."""
        if self.are_not_in(column):
            return 0
        column = column.sample
        texts = column.coded[1]
        known = np.array([self.number_of(text) is not None for text in texts])
        filled = known | [spaced(text).casefold() not in MISSING for text in texts]
        return float(column.counts[known].sum() / max(1, column.counts[filled].sum()))

    def read(self, column: Column) -> Labelled:
        codes, texts = column.coded
        numbers, respelled = np.empty(len(texts), np.int32), np.zeros(len(texts), bool)
        strays: dict[str, int] = {}
        for code, text in enumerate(texts):
            found = self.number_of(text)
            if found is not None:
                numbers[code], name = found, self.names[found]
                respelled[code] = normalize("NFC", text) != name and _plain(text) == _plain(name)
            elif spaced(text).casefold() in MISSING:
                numbers[code] = BLANK
            else:
                numbers[code] = len(self.names) + strays.setdefault(spaced(text), len(strays))
        notes, name = [], quoted(column.name)
        if respelled.any():
            meant = listed([self.names[n] for n in dict.fromkeys(numbers[respelled].tolist())], 3)
            notes.append(
                f"{name} has {_cells(column, respelled)}, read as {meant}: only the case or "
                "spacing differs."
            )
        if strays:
            self._refuse_other_coding(column, numbers, list(strays))
            notes.append(
                f"{name} has {_cells(column, numbers >= len(self.names))}, which is never right: "
                f"{quoted(self._column.name)} has no such label."
            )
        odd = (numbers != BLANK) & [spaced(text).casefold() in MISSING for text in texts]
        if column is self._column and odd.any():
            notes.append(f"{name} has {_cells(column, odd)}, read as a label and not as a blank.")
        return Labelled(numbers[codes], notes)

    def _refuse_other_coding(self, column: Column, numbers: Any, strays: list[str]) -> None:
        def rows_per_class(codes: Any) -> dict[int, int]:
            counts = np.bincount(codes[codes != BLANK])
            return {code: rows for code, rows in enumerate(counts.tolist()) if rows}

        predicted = rows_per_class(numbers[column.coded[0]])
        try:
            check_same_classes(rows_per_class(self.own.codes), predicted)
        except ValueError:
            lacking = [name for code, name in enumerate(self.names) if code not in predicted]
            raise UserError(
                f"{quoted(column.name)} has {listed(strays, 3)}, which {quoted(self._column.name)} "
                f"never has, and lacks {listed(lacking, 3)}. Write the classes alike in both, and "
                "leave blank what is no class. Or leave the column out with --models."
            ) from None
