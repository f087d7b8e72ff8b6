"""What the columns' names say about which of them belong to one model."""

import re

from course_cli.compare.cells import folded

_MARKS = " _-.:/=,()[]"
_GAP = f"[{re.escape(_MARKS)}]"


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


def model_of_run(name: str, word: str) -> str | None:
    """Return "net" for "net_seed1" or "seed=1 net", if the word is "seed"."""
    return _without(rf"{re.escape(word)}{_GAP}*\d+(?:\.0)?(?![^\W_])", name)


def run_words(names: list[str]) -> list[str]:
    """Return the usual words for a run that stand before a number in these names."""
    pattern = rf"(seed|(?<![a-z])(?:run|rep|trial)){_GAP}*\d"
    return sorted({word for name in names for word in re.findall(pattern, name.lower())})


def runs_by_model(names: list[str], word: str) -> dict[str, list[str]]:
    """Gather names that differ only in the number after the word, as net_seed1 and net_seed2."""
    spelling: dict[str, str] = {}
    found: dict[str, list[str]] = {}
    for name in sorted(names, key=lambda name: (len(name), name)):
        if (model := model_of_run(name, word)) is not None:
            found.setdefault(spelling.setdefault(folded(model), model), []).append(name)
    return {model: runs for model, runs in found.items() if len(runs) > 1}
