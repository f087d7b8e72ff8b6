"""What the columns' names say about which of them belong to one model."""

import re

from course_cli.compare.cells import folded
from course_cli.compare.request import Request
from course_cli.compare.table import Table
from course_cli.compare.wording import listed, quoted
from course_cli.errors import UserError

_MARKS = " _-.:/=,()[]"
_GAP = f"[{re.escape(_MARKS)}]"
_RUN_WORD = re.compile(rf"(seed|(?<![a-z])(?:run|rep|trial)){_GAP}*\d", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"([_.-]s?)\d+$")


def _without(pattern: str, name: str) -> str | None:
    """Return the name without the last match, or None if there is no match."""
    found = list(re.finditer(pattern, name, re.IGNORECASE))
    if not found:
        return None
    before, after = name[: found[-1].start()].rstrip(" _-.:/=,(["), name[found[-1].end() :]
    return "_".join(filter(None, [before, after.lstrip(" _-.:/=,)]")]))


def model_marked(name: str, word: str) -> str | None:
    """Return "net" for "net_true" or "true net", if the word is "true"."""
    return _without(rf"(?<![^\W_]){re.escape(word.strip(_MARKS) or word)}(?![^\W_])", name)


def runs_by_model(names: list[str], word: str) -> dict[str, list[str]]:
    """Gather names that differ only in the number after the word, as net_seed1 and net_seed2."""
    spelling: dict[str, str] = {}
    found: dict[str, list[str]] = {}
    for name in sorted(names, key=lambda name: (len(name), name)):
        model = _without(rf"{re.escape(word)}{_GAP}*\d+(?![^\W_])", name)
        if model is not None:
            found.setdefault(spelling.setdefault(folded(model), model), []).append(name)
    return {model: runs for model, runs in found.items() if len(runs) > 1}


def named_as_runs(models: list[str], request: Request) -> list[str]:
    """Stop if the names call some models runs. With --models, or on a weaker sign, only say so."""
    for word in sorted({found.lower() for name in models for found in _RUN_WORD.findall(name)}):
        if runs := runs_by_model(models, word):
            cure = f"Add --runs {word} to take them together."
            if request.labels:
                cure = "A judge's verdicts can be compared only run by run."
            doubt = (
                f"{listed(next(iter(runs.values())), 3)} look like runs of one model, so a lucky "
                f"run could pass for the best model. {cure}"
            )
            if request.models:
                return [doubt]
            raise UserError(f"{doubt} If they are rivals, name them with --models.")
    # A bare number may as well be a depth or a version, unless several models have several.
    for word in sorted({found for name in models for found in _LAST_NUMBER.findall(name)}):
        many = [runs for runs in runs_by_model(models, word).values() if len(runs) > 2]
        if len(many) > 1 and not request.labels:
            return [
                f"{listed(many[0], 3)} were compared as rivals. If they are runs of one model, "
                f"add --runs={word} to take them together."
            ]
    return []


def doubts(table: Table, models: list[str], request: Request) -> list[str]:
    """Say so, or stop, if a file that is read as fixed models seems to hold runs or verdicts."""
    said = named_as_runs(models, request)
    for name, column in table.columns.items():
        if folded(name) == "seed" and 1 < len(column.counts) <= len(column.rows) / 2:
            said.append(
                f"{quoted(name)} seems to name a run on each row, and the luck of training is not "
                "allowed for. Give each run a column, such as net_seed1, and add --runs seed."
            )
    if request.better and (judged := [m for m in models if model_marked(m, "judge") is not None]):
        said.append(
            f"If a judge gave the scores in {listed(judged, 3)}, this result has its bias. "
            "To correct it, label some rows and add --judge judge with --labels."
        )
    return said
