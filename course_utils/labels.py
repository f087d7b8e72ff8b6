"""Class labels: whether targets and predictions use the same ones, and which is positive."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils import inputs

Label = int | str


def count_labels(labels: NDArray[Any]) -> dict[Any, int]:
    """Return how many rows hold each label, in sorted order."""
    if labels.dtype.kind in "biu" and labels.min() >= 0 and labels.max() <= 1:
        ones = int(np.count_nonzero(labels))  # Far faster than sorting.
        return {label: rows for label, rows in [(0, len(labels) - ones), (1, ones)] if rows}
    found, rows = np.unique(labels, return_counts=True)
    return dict(zip(found.tolist(), rows.tolist(), strict=True))


def plain_spelling(label: str) -> str:
    """Return a label without its case and spacing."""
    return "".join(label.casefold().split())


def check_same_classes(
    truth: Mapping[Any, int], predicted: Mapping[Any, int], name: str = "y_pred"
) -> None:
    """Refuse predictions that spell or code the classes differently from the targets.

    A predicted label that no target has is an ordinary mistake, unless it is a target's label in
    another case or spacing, or it seems to stand in for a class that is never predicted.

    Parameters
    ----------
    truth, predicted : mapping
        How many rows hold each label, as `count_labels` gives.
    name : str
        What to call the predictions in the message.
    """
    strays = {label: rows for label, rows in predicted.items() if label not in truth}
    spellings = {plain_spelling(label): label for label in truth if isinstance(label, str)}
    for stray in strays:
        if isinstance(stray, str) and (twin := spellings.get(plain_spelling(stray))) is not None:
            raise ValueError(
                f"{name} has {stray!r} where y_true has {twin!r}. They differ only in case or "
                "spacing, so spell them alike."
            )
    missed = {label: rows for label, rows in truth.items() if label not in predicted}
    # With two labels in all, the model may just be wrong on every row.
    if not strays or not missed or len(truth) + len(strays) <= 2:
        return
    fewer, more = sorted([max(strays.values()), max(missed.values())])
    if (
        (len(missed) == len(truth) > 1)
        or ({*strays, *missed} == {-1, 0} and len(truth) == 2)
        or fewer >= max(5, more / 4)
        or fewer >= max(3, sum(truth.values()) / 20)
    ):
        raise ValueError(
            f"{name} has {max(strays, key=strays.__getitem__)!r}, which y_true never has, and "
            f"lacks {max(missed, key=missed.__getitem__)!r}. Code the classes alike: y_true has "
            f"{list(truth)[:6]} and {name} has {list(predicted)[:6]}."
        )


def label_pair(
    y_true: ArrayLike, y_pred: ArrayLike, name: str = "y_pred"
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return labels and predictions that can be compared row by row, or refuse them."""
    truth, predicted = inputs.labels(y_true, "y_true"), inputs.labels(y_pred, name)
    inputs.same_length(truth, predicted, name)
    if (truth.dtype.kind == "U") != (predicted.dtype.kind == "U"):
        raise ValueError(
            f"y_true holds labels like {truth[0].item()!r} but {name} holds labels like "
            f"{predicted[0].item()!r}; text never equals a number."
        )
    check_same_classes(count_labels(truth), count_labels(predicted), name)
    return truth, predicted


def classes_of_columns(truth: NDArray[Any], table: Any) -> list[Any]:
    """Return the class of each column: by its heading if it has one, or else in sorted order."""
    classes, headings = list(count_labels(truth)), list(getattr(table, "columns", []))
    by_spelling = {plain_spelling(str(label)): label for label in classes}
    named = [h if h in classes else by_spelling.get(plain_spelling(str(h)), h) for h in headings]
    if set(classes) <= set(named) and len(set(named)) == len(named):
        return named
    if headings != list(range(len(headings))):
        raise ValueError(
            f"The columns {headings[:6]} are not named after the classes {classes[:6]}. Rename "
            "them, or pass .to_numpy() if they are in that order."
        )
    return classes


def positive_class(positive: Label | None, truth: NDArray[Any], *predicted: NDArray[Any]) -> Label:
    """Return the class to detect: the one named, or else 1 if the targets have two classes."""
    classes = count_labels(truth)
    if positive is None and len(classes) > 2:
        raise ValueError(
            f"y_true has {len(classes)} classes, {list(classes)[:6]}. Name the one to detect with "
            "positive=..., or use a metric of all classes, such as 'macro_f1'."
        )
    positive = 1 if positive is None else positive
    if positive not in classes:
        # A sample may hold negatives only, but two other classes mean a mistaken label.
        seen = sorted({*classes}.union(*map(count_labels, predicted)))
        is_other_kind = isinstance(seen[0], str) != isinstance(positive, str)
        if positive not in seen and (len(seen) > 1 or is_other_kind):
            raise ValueError(
                f"positive={positive!r} is not among the labels {seen[:6]}; "
                "name the class to detect with positive=..."
            )
    return positive


def scored_class(positive: Label | None, truth: NDArray[Any]) -> Label:
    """Return the class that one column of scores or probabilities speaks for."""
    classes = count_labels(truth)
    if positive is None and not (classes.keys() <= {0, 1} or classes.keys() <= {-1, 1}):
        raise ValueError(
            f"y_true has the classes {list(classes)[:6]}. Say which of them a high score stands "
            "for, with positive=..."
        )
    return positive_class(positive, truth)
