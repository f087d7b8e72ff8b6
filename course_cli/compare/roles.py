"""Give each column its role, from the options or else from the evidence."""

import csv
from dataclasses import dataclass

from course_cli.compare import evidence, names
from course_cli.compare.cells import Column, folded
from course_cli.compare.labels import Classes
from course_cli.compare.repeats import check_repeats
from course_cli.compare.request import Request
from course_cli.compare.table import Table
from course_cli.compare.wording import joined, listed, quoted
from course_cli.errors import UserError
from course_utils.named_metrics import NAMED, Metric, as_metric

MOST_MODELS = 100


@dataclass(frozen=True)
class Model:
    """One column of predictions, or a column of probabilities for each class."""

    name: str
    columns: list[Column]


@dataclass(frozen=True)
class Roles:
    """`metric` and `truth` are None if the columns are already scores. `unused` has the reasons."""

    metric: Metric | None
    truth: Column | None
    classes: Classes | None
    models: list[Model]
    group: Column | None
    slices: list[Column]
    unused: dict[str, str]


def model_names(option: str | None) -> list[str]:
    given = next(csv.reader([" ".join((option or "").split())], skipinitialspace=True), [])
    return [name.strip() for name in given if name.strip()]


def _refuse_mixed_designs(request: Request) -> None:
    words = {"--runs": request.runs, "--labels": request.labels, "--judge": request.judge}
    for option, word in words.items():
        if word is not None and not word.strip():
            raise UserError(f"{option} is empty. Give it the word that marks those columns.")
    if request.judge and not request.labels:
        raise UserError(
            "--judge needs --labels: only true labels on some rows can show the judge's bias."
        )
    if request.labels and (request.truth or request.better is None):
        raise UserError(
            "With --labels, the columns are scores such as 1 for right and 0 for wrong. "
            "Give --better higher or --better lower, and no --truth."
        )
    given = words | {"--group": request.group, "--by": request.by}
    used = [option for option in ("--runs", "--labels", "--group", "--by") if given[option]]
    if len(used) > 1 and (request.runs or request.labels):
        cure = {
            "--labels": "Compare one run of each model, or use only the true labels.",
            "--group": "Make one row of each cluster, with its mean scores, and use --better.",
            "--by": "Save the slice as a file of its own.",
        }
        raise UserError(f"{used[0]} can't be combined with {used[1]}. {cure[used[1]]}")


def named_metric(request: Request) -> Metric | None:
    """Return the metric that was asked for, and refuse options that don't go together."""
    _refuse_mixed_designs(request)
    if request.truth is None:
        if request.better is None or request.metric or request.positive:
            raise UserError(
                "Name the column of right answers with --truth. Or, if the columns are already "
                "scores, give only their direction: --better higher or --better lower."
            )
        return None
    if request.better:
        raise UserError("--better is for scores with no --truth. Leave one of them out.")
    if request.metric is None:
        return None
    try:
        if (metric := as_metric(request.metric)) in NAMED.values():
            return metric
    except ValueError:
        pass
    known = joined(list(NAMED), len(NAMED), "or")
    raise UserError(f"There is no metric {quoted(request.metric)}. Give --metric {known}.")


def _classes(truth: Column | None, metric: Metric | None, request: Request) -> Classes | None:
    """Return the classes of the right answers, unless those are amounts."""
    if truth is None or (metric and metric.takes == "amounts"):
        return None
    if truth.is_empty:
        raise UserError(f"{quoted(truth.name)} is empty. Give --truth the right answers' column.")
    # Classes recur, even codes such as 250.1. A few rows can't show that of whole numbers.
    distinct = len(truth.sample.counts)
    recur = 2 * distinct <= len(truth.sample.rows) or (truth.is_whole and distinct < 1000)
    if truth.is_numeric and not recur:
        if metric is None:
            return None
        if not truth.is_whole:
            raise UserError(
                f"{metric.name} needs classes, but {quoted(truth.name)} holds amounts. "
                "Use --metric mae or mse."
            )
    return Classes(truth, request.case)


def refuse_count(models: list[Model], unused: dict[str, str], what: str = "models") -> None:
    if len(models) < 2:
        found = f"only {listed([models[0].name])}" if models else "none"
        others = joined([f"{quoted(name)} ({why})" for name, why in unused.items()], 5)
        cure = f"Left out: {others}. Name the models with --models." if others else "Add them."
        raise UserError(
            f"A comparison needs a column for each of two models, and found {found}. {cure}"
        )
    if len(models) > MOST_MODELS:
        raise UserError(
            f"There are {len(models):,} {what}, and the limit is {MOST_MODELS}. "
            "Choose among them with --models."
        )


def assign_roles(table: Table, metric: Metric | None, request: Request) -> Roles:
    truth = table.find(request.truth, "--truth") if request.truth is not None else None
    group = table.find(request.group, "--group") if request.group is not None else None
    slices = list(dict.fromkeys(table.find(name, "--by") for name in request.by))
    classes = _classes(truth, metric, request)
    others = [column for column in table.columns.values() if column not in (truth, group, *slices)]
    tables = {}
    if classes and not (metric and metric.takes == "labels"):
        tables = evidence.probability_tables(others, classes)
    if not request.models:
        evidence.refuse_long_form(others, classes)
    check_repeats(table, others, group, request)

    unused: dict[str, str] = {}
    if named := model_names(request.models):
        if request.runs:
            runs = names.runs_by_model([*tables, *(c.name for c in others)], request.runs)
            of_model = {folded(model): columns for model, columns in runs.items()}
            named = [run for name in named for run in of_model.get(folded(name), [name])]
        tables = {
            name: parts for name, parts in tables.items() if folded(name) in map(folded, named)
        }
        named = [name for name in named if folded(name) not in map(folded, tables)]
        single = list(dict.fromkeys(table.find(name, "--models") for name in named))
        if truth in single:
            raise UserError("The right answers can't be a model too. Take them out of --models.")
        in_tables = [part for parts in tables.values() for part in parts]
        unused = {c.name: "not in --models" for c in others if c not in single + in_tables}
    else:
        in_tables = [part for parts in tables.values() for part in parts]
        unused = {column.name: "empty" for column in others if column.is_empty}
        unused |= {c.name: "numbers that identify things" for c in others if evidence.is_row_id(c)}
        single = [c for c in others if c.name not in unused and c not in in_tables]

    if truth and metric is None:
        metric = NAMED["mae"]
        if classes:
            metric = evidence.evident_metric(truth, classes, single + in_tables, bool(tables))
        classes = None if metric.takes == "amounts" else classes
    if not request.models:
        whys = {column.name: evidence.why_not_a_model(column, metric, classes) for column in single}
        unused |= {name: why for name, why in whys.items() if why}
        single = [column for column in single if column.name not in unused]
        evidence.refuse_odd_ones(single + in_tables[:1], metric, truth)
    models = [Model(column.name, [column]) for column in single]
    models += [
        Model(name + "_*" * (name in table.columns), parts) for name, parts in tables.items()
    ]
    if not models and classes and metric and evidence.probability_tables(others, classes):
        raise UserError(
            f"The columns hold a probability for each class, but {metric.name} takes labels. "
            "Use --metric log_loss or brier, or add a column of labels for each model."
        )
    refuse_count(models, unused, "runs" if request.runs else "models")
    # So that ties are listed alike, in whatever order the columns come.
    models.sort(key=lambda model: folded(model.name))
    return Roles(metric, truth, classes, models, group, slices, unused)
