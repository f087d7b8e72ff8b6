"""What the values in a file show: which metric fits, and which columns can be models.

Where two readings fit, stop and name the option that settles it.
"""

import re
from collections import defaultdict

import numpy as np

from course_cli.compare.cells import Column, folded
from course_cli.compare.labels import Classes
from course_cli.compare.wording import listed, quoted
from course_cli.errors import UserError
from course_utils.named_metrics import NAMED, Metric

_ID_NAME = re.compile(r"(.*[\W_])?(id|idx|index|row)|column 1|unnamed: 0", re.IGNORECASE)
_BEFORE_A_CLASS = re.compile(r"[_.:/ -]+(?:(?:p|pr|prob|proba|class)(?=\d))?", re.IGNORECASE)


def is_row_id(column: Column) -> bool:
    if not column.is_whole:
        return False
    numbers = column.numbers()
    counts_up = (
        len(numbers) >= 8 and np.isfinite(numbers).all() and bool(np.all(np.diff(numbers) == 1))
    )
    return counts_up or bool(_ID_NAME.fullmatch(column.name))


def refuse_long_form(columns: list[Column], classes: Classes | None) -> None:
    for column in columns:
        is_named = folded(column.name) in ("model", "model_name", "system")
        if not is_named or column.is_numeric or (classes and classes.share_known(column)):
            continue
        if len(column.sample.counts) > 1:
            raise UserError(
                f"{quoted(column.name)} seems to name a model on each row. Give each model a "
                "column, as pandas' pivot does. If they have one, name them with --models."
            )


def probability_tables(columns: list[Column], classes: Classes) -> dict[str, list[Column]]:
    """Find the models with a column for each class, such as tree_cat and tree_dog."""
    found: dict[str, dict[int, Column]] = defaultdict(dict)
    for column in columns:
        for mark in re.finditer(_BEFORE_A_CLASS, column.name):
            if (number := classes.number_of(column.name[mark.end() :])) is not None:
                found[column.name[: mark.start()]][number] = column
    tables = {}
    for name, parts in found.items():
        if len(parts) == len(classes.names) > 1 and all(p.is_numeric for p in parts.values()):
            # Two models called net_0 and net_1 would not add up to 1.
            misses = np.abs(np.sum([part.numbers() for part in parts.values()], axis=0) - 1)
            if np.mean(misses < 0.051) > np.mean(misses >= 0.051) * 9:
                tables[name] = [parts[number] for number in sorted(parts)]
    return tables


def _names(columns: list[Column]) -> str:
    return listed([column.name for column in columns], 3)


def evident_metric(truth: Column, classes: Classes, columns: list[Column], tables: bool) -> Metric:
    """`tables` says whether some models have a column per class."""
    labels = [column for column in columns if classes.share_known(column) >= 0.5]
    numeric = [column for column in columns if column.is_numeric and column not in labels]
    chances = [column for column in numeric if column.is_from_0_to_1 and not column.is_whole]
    if tables or len(classes.names) <= 2:
        if labels and chances:
            raise UserError(
                f"There are labels in {_names(labels)}, and perhaps probabilities in "
                f"{_names(chances)}. Add --metric error to compare the labels, or --metric brier "
                "(or log_loss, or auc) to compare the probabilities."
            )
        if chances:
            return NAMED["brier"]
        if not labels and not all(column.is_whole for column in numeric):
            raise UserError(
                f"The numbers in {_names(numeric)} are neither labels nor probabilities. Add "
                "--metric auc if they are scores that rank the rows, or --metric mae for amounts."
            )
    elif truth.is_numeric:
        could_be_amounts = [c for c in numeric if not (c.is_whole or c in chances)]
        if labels or (truth.is_whole and not could_be_amounts):
            raise UserError(
                f"The numbers in {quoted(truth.name)} could be classes or amounts. Add "
                "--metric error (or macro_f1) for classes, or --metric mae (or mse) for amounts."
            )
        return NAMED["mae"]
    return NAMED["error"]


def _unsure(column: Column, why: str) -> UserError:
    return UserError(
        f"{quoted(column.name)} may or may not be a model: {why}. Name the models, as in "
        "--models a,b."
    )


def why_not_a_model(column: Column, metric: Metric | None, classes: Classes | None) -> str | None:
    takes = metric.takes if metric else None
    if classes and takes == "labels":
        share = classes.share_known(column)
        distinct = len(column.sample.counts)
        if column.is_whole and distinct > max(10 * len(classes.names), len(column.sample.rows) / 2):
            return "far more values than there are classes"
        if 0 < share < 0.5:
            raise _unsure(column, "only some of its values are among the right answers")
        return None if share else "not labels like the right answers"
    if not column.is_numeric:
        return "not numbers"
    if takes == "probabilities" and np.mean((column.values >= 0) & (column.values <= 1)) <= 0.5:
        return "not from 0 to 1"
    return None


def _kind(column: Column, takes: str | None) -> tuple[bool, bool]:
    return takes == "probabilities" or column.is_from_0_to_1, column.is_whole


def refuse_odd_ones(columns: list[Column], metric: Metric | None, truth: Column | None) -> None:
    """A count of tokens among scores, or a year among prices, may well not be a model."""
    takes = metric.takes if metric else None
    if (
        takes == "labels"
        or len(columns) < 2
        or all(c.is_whole and c.is_from_0_to_1 for c in columns)
    ):
        return
    if takes != "amounts":
        kinds = [_kind(column, takes) for column in columns]
        if len(set(kinds)) > 1:
            rarest = columns[kinds.index(min(reversed(kinds), key=kinds.count))]
            raise _unsure(rarest, "its numbers are of another kind than those of the others")
    ranges = np.array([(column.values.min(), column.values.max()) for column in columns])
    for place, column in enumerate(columns):
        low, high = np.median(ranges, axis=0) if len(columns) > 2 else ranges[1 - place]
        if takes == "amounts" and truth and truth.is_numeric:
            low, high = truth.values.min(), truth.values.max()
        numbers = column.numbers()
        if takes != "probabilities" and not low <= np.median(numbers[np.isfinite(numbers)]) <= high:
            raise _unsure(column, "its numbers are on another scale")
