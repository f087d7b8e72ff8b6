"""Compare models that were each trained several times, over both their seeds and the rows."""

from dataclasses import dataclass, replace

import numpy as np

from course_cli.compare.cells import folded
from course_cli.compare.doubts import runs_as_rivals
from course_cli.compare.gaps import GapComparison, compare_gaps, how_chosen
from course_cli.compare.names import model_of_run, runs_by_model
from course_cli.compare.predictions import read_predictions
from course_cli.compare.report import Details, Report
from course_cli.compare.request import Request
from course_cli.compare.roles import Roles
from course_cli.compare.table import Table
from course_cli.compare.wording import joined, listed, quoted
from course_cli.errors import UserError
from course_utils.best_set import doubtful
from course_utils.entrants import Entrants
from course_utils.inputs import Floats
from course_utils.results import Interval
from course_utils.seeds import seeds_estimate

_MEANS = ["error", "accuracy", "brier", "log_loss", "mae", "mse"]


@dataclass(frozen=True)
class RunsReport(Report):
    """`runs` has the score of each run of each model, by the run's name."""

    runs: dict[str, dict[str, float]]

    @property
    def size(self) -> str:
        return f"{super().size}, over {sum(map(len, self.runs.values()))} runs in all"

    @property
    def answer(self) -> list[str]:
        done = "Each score is that of an average run, and allows for the luck of seeds and rows."
        return [*self.result.sentences(), done, *self.doubts]

    @property
    def details(self) -> Details:
        rows = []
        for name in self.result.scores:
            scores = self.runs[name].values()
            ends = f"{self.number(min(scores))} to {self.number(max(scores))}"
            rows.append([name, str(len(scores)), ends if len(scores) > 1 else "taken as fixed"])
        return Details(
            "The runs",
            ["Model", "Runs", f"{self.heading} of single runs"],
            rows,
            "The verdicts are about what a new run would score on average, not about the best run.",
        )

    @property
    def advice(self) -> str:
        return "The rows must be independent, and no run may have been left out for its score."

    def _sources(self) -> list[str]:
        return [
            name + f" (from {joined(list(runs), len(runs))})" * (len(runs) > 1)
            for name, runs in self.runs.items()
        ]

    @property
    def methods(self) -> str:
        return (
            f"We compared {len(self.runs)} models by mean {self.metric.removeprefix('mean ')} on "
            f"one test set of {self.size}. Seeds and rows were taken as crossed random effects "
            "(Obuchowski and Rockette, 1995), with independent rows, and independent seeds for "
            "each model. The 95% interval of each score, and that of each gap, gives the seeds' "
            "part of the variance and the rows' part a quantile each (Banerjee, 1960). "
            f"{how_chosen(self.level)} The training set was held fixed, so its luck is not "
            "allowed for."
        )


def _models(roles: Roles, word: str) -> dict[str, list[str]]:
    names = [model.name for model in roles.models]
    found = runs_by_model(names, word)
    if not found:
        raise UserError(
            f"No two of {listed(names, 4)} differ only in a number after {quoted(word)}. Give "
            "--runs what stands before a run's number, such as seed for net_seed1."
        )
    if "" in found:
        raise UserError(
            f"{listed(found[''], 3)} don't say which model they are runs of. Start each with its "
            "model's name, as in net_seed1."
        )
    taken = {run for runs in found.values() for run in runs}
    for name in (name for name in names if name not in taken):
        if folded(name) in map(folded, found):
            raise UserError(
                f"{quoted(name)} is both a column and a model with runs. Rename the column, or "
                "leave it out with --models."
            )
        if model_of_run(name, word) is not None:
            raise UserError(
                f"{quoted(name)} is its model's only run, so its luck can't be measured. Add "
                "another, or take the number out of its name to compare that run as it is."
            )
        found[name] = [name]
    if len(found) < 2:
        raise UserError(
            f"All the columns are runs of {listed(list(found))}. Add another model, or for the "
            "interval of this one, use course_utils.seeds_interval."
        )
    return dict(sorted(found.items(), key=lambda item: folded(item[0])))


def _by_row(field: Entrants, column: Floats) -> Floats:
    if field.metric.key in ("error", "accuracy"):
        column = (column == field.truth) == (field.metric.key == "accuracy")
    return np.asarray(column, float)


def _next_step(leader: Floats, rival: Floats, level: float) -> str:
    tail = (1 - level) / 2
    both = seeds_estimate(leader, rival).ends(tail)
    rows = seeds_estimate(*(runs.mean(axis=0, keepdims=True) for runs in (leader, rival)))
    if not np.isfinite(both).all():
        return ""
    if np.ptp(both) ** 2 > 2 * np.ptp(rows.ends(tail)) ** 2:
        return "Most of the doubt comes from the seeds, so more runs would help most."
    return "Most of the doubt comes from the rows, so more test rows would help most."


def compare_runs(field: Entrants, tables: dict[str, Floats], confidence: float) -> GapComparison:
    """Each table has a line for each run, with its score on each row."""
    metric, runs, names, scores = field.metric, list(tables.values()), list(tables), {}
    for name, table in tables.items():
        one = seeds_estimate(table)
        low, high = np.clip(one.ends((1 - confidence) / 2), *metric.bounds).tolist()
        scores[name] = Interval(
            one.value, low, high, confidence, one.method, metric.name, one.caveat
        )
    higher = bool(metric.higher_is_better)
    result, found = compare_gaps(
        scores, lambda a, b: seeds_estimate(runs[a], runs[b]), higher, len(field.truth)
    )
    leader, *rivals = (runs[model] for model in found.kept)
    if rivals:
        result = replace(result, next_step=_next_step(leader, rivals[0], found.level))
    if field.baseline is not None:
        constant = _by_row(field, field.baseline)
        gap = seeds_estimate(leader, constant[None, :])
        # Any of the models might have been the leader.
        beats = gap.pvalue() * len(runs) < 1 - confidence and (gap.value > 0) == higher
        result = replace(result, baseline=float(constant.mean()), beats_baseline=beats)
    averaged = replace(field, names=names, columns=[table.mean(axis=0) for table in runs])
    if doubted := [names[model] for model in doubtful(averaged, found)]:
        caveat = (
            f"The verdict on {joined(doubted, len(doubted))} is in some doubt: the values have a "
            "long tail, and a few rare rows that the test set lacks could change the order."
        )
        result = replace(result, caveat=caveat)
    return result


def runs_report(table: Table, roles: Roles, request: Request, confidence: float) -> RunsReport:
    assert request.runs
    if roles.metric and roles.metric.key not in _MEANS:
        raise UserError(
            f"--runs needs a mean over all the rows, which {roles.metric.name} is not. "
            f"Give --metric {joined(_MEANS, last='or')}."
        )
    models, predictions = _models(roles, request.runs), read_predictions(roles, request)
    field, notes = predictions.field, table.notes + predictions.notes
    columns = dict(zip(field.names, field.columns, strict=True))
    tables = {
        name: np.array([_by_row(field, columns[run]) for run in runs])
        for name, runs in models.items()
    }
    in_doubt = []
    if lone := [name for name, runs in models.items() if len(runs) == 1]:
        in_doubt = runs_as_rivals(lone, request)
        in_doubt.append(
            f"Taken as fixed, having only one run: {listed(lone, len(lone))}. If another seed "
            "would change such a model, the verdicts hold only for this run of it."
        )
    owners = {name: folded(model_of_run(name, request.runs) or "") for name in roles.unused}
    if left_out := [name for name, model in owners.items() if model in map(folded, models)]:
        in_doubt.append(
            f"Runs that were left out: {listed(left_out, len(left_out))}. If they went badly, "
            "that flatters their model."
        )
    if same := [name for name, t in tables.items() if len({run.tobytes() for run in t}) < len(t)]:
        notes.append(
            f"Some runs of {listed(same, len(same))} score the same on every row. If they are "
            "copies, delete them: they make the intervals too narrow."
        )
    if few := [name for name, runs in models.items() if len(runs) == 2]:
        notes.append(
            f"Two runs say little about the luck of training, so the intervals of "
            f"{listed(few, len(few))} are wide. A third would narrow them a lot."
        )
    scores = {
        name: dict(zip(runs, tables[name].mean(axis=1).tolist(), strict=True))
        for name, runs in models.items()
    }
    result = compare_runs(field, tables, confidence)
    return RunsReport(request.file.name, roles, predictions, result, [], notes, in_doubt, scores)
