"""Compare models by a judge's verdicts, corrected with the true labels of some rows."""

from dataclasses import dataclass, replace

import numpy as np

from course_cli.compare.blanks import Rows
from course_cli.compare.cells import Column, folded
from course_cli.compare.doubts import labels_on_two_scales, runs_as_rivals
from course_cli.compare.evidence import is_row_id, refuse_long_form
from course_cli.compare.gaps import GapComparison, compare_gaps, how_chosen
from course_cli.compare.names import model_marked
from course_cli.compare.picked import picked_by_place, refuse_picked
from course_cli.compare.predictions import read_numbers, read_predictions
from course_cli.compare.repeats import check_repeats
from course_cli.compare.report import Details, Report
from course_cli.compare.request import Blanks, Direction, Request
from course_cli.compare.roles import Model, Roles, model_names, refuse_count
from course_cli.compare.table import Table
from course_cli.compare.wording import listed, quoted, rows_named
from course_cli.errors import UserError
from course_utils.estimates import UNBOUNDED, Estimate
from course_utils.inputs import Floats
from course_utils.judges import (
    FEWEST_LABELS,
    SHARE,
    SHARE_GAP,
    JudgedInterval,
    judged_estimate,
    judged_result,
)
from course_utils.results import Interval


@dataclass(frozen=True)
class JudgedReport(Report):
    """`alone` has each model's mean verdict and mean label, and `sources` names their columns."""

    labelled: int
    alone: dict[str, tuple[float, float]]
    sources: dict[str, tuple[str, str]]

    @property
    def size(self) -> str:
        return f"{super().size}, {self.labelled:,} of them with true labels"

    @property
    def answer(self) -> list[str]:
        done = (
            f"The judge's verdicts were corrected with the true labels of {self.labelled:,} rows, "
            "which must have been picked at random."
        )
        return [*self.result.sentences(), done, *self.doubts]

    @property
    def details(self) -> Details:
        rows = []
        for name, score in self.result.scores.items():
            assert isinstance(score, JudgedInterval)
            worth = f"about {score.effective_labels:,} labels"
            if score.effective_labels <= self.labelled:
                worth = "no more than the labels alone"
            rows.append([name, *map(self.number, (*self.alone[name], score.estimate)), worth])
        return Details(
            "What the judge added",
            ["Model", "Judge alone", "Labels alone", "Corrected", "As precise as"],
            rows,
            "Each gap has a correction of its own, so it need not equal the difference between "
            "the two scores. The ranking follows the gaps.",
        )

    @property
    def advice(self) -> str:
        return "The rows must be independent, and the judge must not have been tuned on the labels."

    def _sources(self) -> list[str]:
        return [
            f"{name} (verdicts in {verdicts}, true labels in {labels})"
            for name, (verdicts, labels) in self.sources.items()
        ]

    @property
    def methods(self) -> str:
        return (
            f"We compared {len(self.alone)} models by mean true score on one test set of "
            f"{self.size}, taking the rows as independent and the labelled ones as a random "
            "sample. A judge scored every row. Each score, and each gap on the same rows, was "
            "estimated by prediction-powered inference with power tuning (PPI++; Angelopoulos and "
            "others, 2023). Its 95% interval joins score intervals (Lang, 2008) for the judge's "
            "mean and for the correction, by MOVER (Zou and Donner, 2008). "
            f"{how_chosen(self.level)} The models were held fixed, so the luck of training is not "
            "allowed for."
        )


def _marked(columns: list[Column], word: str, option: str) -> dict[str, tuple[str, Column]]:
    """Return the columns that carry the word, each with its model's name, by that name folded."""
    found: dict[str, tuple[str, Column]] = {}
    for column in columns:
        if model := model_marked(column.name, word):
            if folded(model) in found:
                both = listed([found[folded(model)][1].name, column.name])
                raise UserError(f"{both} are both for {quoted(model)}. Rename or delete one.")
            found[folded(model)] = model, column
    if not found:
        raise UserError(
            f"No column is named by a model and {quoted(word)}, as in net_{word.strip('_')}. Give "
            f"{option} the word that marks them among {listed([c.name for c in columns], 8)}."
        )
    return found


def _pairs(table: Table, request: Request) -> dict[str, tuple[Column, Column]]:
    """Return each model's column of verdicts and its column of true labels."""
    assert request.labels
    labels = _marked(list(table.columns.values()), request.labels, "--labels")
    of_labels = [column for _, column in labels.values()]
    others = [column for column in table.columns.values() if column not in of_labels]
    verdicts = {folded(column.name): (column.name, column) for column in others}
    wanted = set(labels)
    if request.judge:
        verdicts = _marked(others, request.judge, "--judge")
        wanted |= set(verdicts)
    if named := model_names(request.models):
        if unknown := [name for name in named if folded(name) not in wanted]:
            known = listed([name for name, _ in labels.values()], 12, "or")
            raise UserError(f"There is no model {quoted(unknown[0])}. Give --models {known}.")
        wanted = set(map(folded, named))
    for key in sorted(wanted):
        if key not in labels:
            raise UserError(
                f"{quoted(verdicts[key][1].name)} has no column of true labels. Add one, or leave "
                "the model out with --models."
            )
        if key not in verdicts:
            cure = "Add one" if request.judge else "Give --judge the word that marks the verdicts"
            raise UserError(
                f"{quoted(labels[key][1].name)} has no column of verdicts for "
                f"{quoted(labels[key][0])}. {cure}, or leave the model out with --models."
            )
    return {verdicts[key][0]: (verdicts[key][1], labels[key][1]) for key in sorted(wanted)}


def _nothing_to_correct(columns: list[Column], kept: Rows) -> UserError:
    if any(np.isfinite(column.numbers()[~kept]).any() for column in columns):
        return UserError(
            f"{listed([c.name for c in columns], 3)} fill more rows than the verdicts do. Give "
            "--labels the word for the true labels, which only some rows have, and not the judge's."
        )
    return UserError(
        "Every row has true labels, so there is no verdict to correct. If a number such as 0 or -1 "
        "stands for no label, make those cells blank. If they are all real, leave out --labels, "
        "and name their columns with --models."
    )


def _shared_labels(columns: list[Column], kept: Rows, request: Request, notes: list[str]) -> Floats:
    """Return a line of labels for each model, on the rows where every model has one."""
    labels, rows = np.array([read_numbers(c)[kept] for c in columns]), columns[0].rows[kept]
    blank = np.isnan(labels)
    known, partly = ~blank.any(axis=0), blank.any(axis=0) & ~blank.all(axis=0)
    if 0 < len(empty := [column.name for column in columns if column.is_empty]) < len(columns):
        raise UserError(
            f"There are no true labels in {listed(empty)}. Label the same rows as for the other "
            "models, or choose the models with --models."
        )
    if known.sum() < FEWEST_LABELS:
        raise UserError(
            f"Fewer than {FEWEST_LABELS} rows have a true label for every model. Pick 30 rows or "
            "more at random, and label each model's answer on those same rows."
        )
    if partly.any():
        lacking = [c.name for c, gaps in zip(columns, blank, strict=True) if gaps[partly].any()]
        where = f"{rows_named(rows[partly])}, blank in {listed(lacking)}"
        if np.ptp(labels[~blank]) == 0:
            raise UserError(
                f"Every true label is {labels[~blank][0]:g}, and some rows have one for only some "
                f"models ({where}). A blank means no label, so write one for every answer that "
                "you checked, right or wrong."
            )
        if request.blanks != Blanks.drop:
            raise UserError(
                f"Some rows have true labels for only some models ({where}). Fill them in, or add "
                "--blanks drop to use only the verdicts on those rows."
            )
        notes.append(f"Taken as unlabelled for every model: {where}.")
    if known.all():
        raise _nothing_to_correct(columns, kept)
    return np.where(known, labels, np.nan)


def _could_be_verdicts(column: Column, verdicts: Floats) -> bool:
    if not column.is_numeric or is_row_id(column):
        return False
    return bool(verdicts.min() <= np.median(column.values) <= verdicts.max())


def compare_judged(
    names: list[str], verdicts: Floats, labels: Floats, higher_is_better: bool, confidence: float
) -> GapComparison:
    """`verdicts` and `labels` have a line for each model. The same rows are labelled in each."""
    known = ~np.isnan(labels[0])
    are_shares = np.isin(labels[:, known], (0, 1)).all()
    bounds, gap_bounds = (SHARE, SHARE_GAP) if are_shares else (UNBOUNDED, UNBOUNDED)
    scores: dict[str, Interval] = {
        name: replace(judged_result(judged, true, bounds, confidence), quantity="mean score")
        for name, judged, true in zip(names, verdicts, labels, strict=True)
    }

    def gap(a: int, b: int) -> Estimate:
        return judged_estimate(verdicts[a] - verdicts[b], labels[a] - labels[b], gap_bounds)

    result, _ = compare_gaps(scores, gap, higher_is_better, len(known))
    return replace(result, next_step="To narrow the gaps, label more rows, picked at random.")


def judged_report(table: Table, request: Request, confidence: float) -> JudgedReport:
    if not request.models:
        refuse_long_form(list(table.columns.values()), None)
    pairs = _pairs(table, request)
    names, used = list(pairs), [column for pair in pairs.values() for column in pair]
    others = [column for column in table.columns.values() if column not in used]
    why = "not in --models" if request.models else "not a model with verdicts and true labels"
    unused = {column.name: why for column in others}
    models = [Model(name, [verdicts]) for name, (verdicts, _) in pairs.items()]
    refuse_count(models, unused)
    check_repeats(table, others, None, request)
    roles = Roles(None, None, None, models, None, [], unused)
    predictions = read_predictions(roles, request)
    in_doubt, notes = runs_as_rivals(names, request), table.notes + predictions.notes
    verdicts = np.array(predictions.field.columns, float)
    of_labels = [true for _, true in pairs.values()]
    labels = _shared_labels(of_labels, predictions.kept, request, notes)
    in_doubt += labels_on_two_scales(of_labels, request)
    known = ~np.isnan(labels[0])
    refuse_picked(names, verdicts, labels)
    in_doubt += picked_by_place(others, models[0].columns[0].rows, predictions.kept, known)
    alike = [c.name for c in others if _could_be_verdicts(c, verdicts)]
    if alike and not (request.models or request.judge):
        in_doubt.append(f"Not compared, for want of true labels: {listed(alike, len(alike))}.")
    means = zip(verdicts.mean(axis=1).tolist(), labels[:, known].mean(axis=1).tolist(), strict=True)
    return JudgedReport(
        request.file.name,
        roles,
        predictions,
        compare_judged(names, verdicts, labels, request.better == Direction.up, confidence),
        [],
        notes,
        in_doubt,
        labelled=int(known.sum()),
        alone=dict(zip(names, means, strict=True)),
        sources={name: (judged.name, true.name) for name, (judged, true) in pairs.items()},
    )
