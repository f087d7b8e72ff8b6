"""Signs that a file is not what the options say, as when it holds runs or a judge's verdicts.

A clear sign stops the command, unless --models names the models. Otherwise the answer gives it.
"""

import re
from collections import defaultdict

import numpy as np

from course_cli.compare import miscoded
from course_cli.compare.cells import Column, folded
from course_cli.compare.names import model_marked, run_words, runs_by_model
from course_cli.compare.request import Request
from course_cli.compare.roles import Roles, model_names
from course_cli.compare.table import Table
from course_cli.compare.wording import listed, quoted
from course_cli.errors import UserError

_SEED_COLUMN = re.compile(r"(.*[\W_])?seed|random_state|run([\W_]?(id|no|number))?")
_LETTERED_RUN = re.compile(r"(.*(?:seed|(?<![a-z])run))[\W_]*[a-z]\W*")
_TRUTH_WORDS = {"true", "truth", "gold", "human", "label"}
_PIVOT = "Give each run a column, such as net_seed1, as pandas' pivot does, and add --runs seed."


def _stop_or_say(doubt: str, otherwise: str, request: Request) -> list[str]:
    if not request.models:
        raise UserError(f"{doubt} {otherwise}, name the models with --models.")
    return [doubt]


def _numbered_like_runs(models: list[str]) -> list[str]:
    """A bare number may as well be a depth or a version, so it takes a pattern to raise a doubt."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for name in models:
        if found := re.fullmatch(r"(.*\D)(\d{1,9})", name):
            families[folded(found[1])][int(found[2])] = name
    several = [family for family in families.values() if len(family) > 1]
    for family in several:
        counts_up = 2 < len(family) < len(models) and max(family) - min(family) < len(family)
        if counts_up or len(several) > 1:
            return [family[number] for number in sorted(family)]
    return []


def _lettered_runs(models: list[str]) -> list[str]:
    families = defaultdict(list)
    for name in models:
        if found := _LETTERED_RUN.fullmatch(folded(name)):
            families[found[1]].append(name)
    return next((family for family in families.values() if len(family) > 1), [])


def runs_as_rivals(models: list[str], request: Request) -> list[str]:
    cure = "name them as in net_seed1, and add --runs seed"
    if request.labels:
        cure = "the luck of training is not allowed for"
    for word in run_words(models):
        if runs := runs_by_model(models, word):
            cure = f"Add --runs {word} to take them together."
            if request.labels:
                cure = "With --labels, the luck of training can't be allowed for."
            doubt = (
                f"{listed(next(iter(runs.values())), 3)} look like runs of one model, so a lucky "
                f"run could pass for the best model. {cure}"
            )
            return _stop_or_say(doubt, "If they are rivals", request)
    if family := _lettered_runs(models):
        doubt = f"{listed(family, 3)} look like runs of one model. If so, {cure}."
        return _stop_or_say(doubt, "If they are rivals", request)
    if family := _numbered_like_runs(models):
        return [f"{listed(family, 3)} were taken as rivals. If they are runs of one model, {cure}."]
    return []


def runs_as_rows(table: Table, request: Request) -> list[str]:
    """Look for a column of seeds, in a file with a row for each run or for each run's answer."""
    truth, slices = folded(request.truth or ""), list(map(folded, request.by))
    for name, column in table.columns.items():
        is_named = _SEED_COLUMN.fullmatch(folded(name)) and folded(name) != truth
        if not is_named or len(column.counts) < 2:
            continue
        if len(column.counts) > len(column.rows) / 2:
            if request.better:
                return [
                    f"{quoted(name)} seems to make each row a run. If a run's score is its mean on "
                    "a test set, the luck of that set is not allowed for, and --runs would need "
                    "its score on each example."
                ]
            continue
        doubt = (
            f"{quoted(name)} seems to name a run on each row. If so, the luck of training is not "
            f"allowed for, and this answer may be wrong. {_PIVOT}"
        )
        if folded(name) in slices:
            return [doubt]
        return _stop_or_say(doubt, "If no model was trained again", request)
    return []


def unused_labels(table: Table, request: Request) -> list[str]:
    """Look for columns of scores that share a word, and are mostly blank or named as the truth."""
    by_word, named = defaultdict(list), set(map(folded, model_names(request.models)))
    for name, column in table.columns.items():
        if request.better and column.is_numeric:
            is_sparse = np.isnan(column.sample.numbers()).mean() >= 0.5
            for word in dict.fromkeys(re.findall(r"[^\W_]+", folded(name))):
                if is_sparse or word in _TRUTH_WORDS:
                    by_word[word].append(name)
    for word, found in by_word.items():
        if len(found) > 1 and not (named and named <= set(map(folded, found))):
            doubt = (
                f"{listed(found, 3)} look like true labels for a judge's verdicts. A judge may "
                f"favour the worse model: add --labels {word} to correct for that."
            )
            return _stop_or_say(doubt, "If there was no judge", request)
    return []


def labels_on_two_scales(labels: list[Column], request: Request) -> list[str]:
    shares = [column.name for column in labels if column.is_from_0_to_1]
    if not shares or not (others := [c.name for c in labels if c.name not in shares]):
        return []
    doubt = (
        f"The true labels are from 0 to 1 in {listed(shares, 3)}, but not in {listed(others, 3)}. "
        "They must be on one scale."
    )
    return _stop_or_say(doubt, "If they are", request)


def uncorrected_judge(models: list[str], request: Request) -> list[str]:
    judged = [name for name in models if model_marked(name, "judge") is not None]
    if not (request.better and judged):
        return []
    return [
        f"If a judge gave the scores in {listed(judged, 3)}, it may favour the worse model. To "
        "correct for that, give some rows true labels, and add --labels and --judge."
    ]


def miscoded_values(table: Table, roles: Roles, request: Request) -> list[str]:
    models, doubt = [model.columns[0] for model in roles.models], ""
    takes = roles.metric and roles.metric.takes
    if roles.classes and takes == "labels":
        left_out = [] if request.models else [table.columns[name] for name in roles.unused]
        doubt = miscoded.in_another_code(models, left_out, roles.classes)
    elif roles.truth and takes == "amounts":
        doubt = miscoded.mark_among_amounts([roles.truth, *models])
    return _stop_or_say(doubt, "If not", request) if doubt else []
