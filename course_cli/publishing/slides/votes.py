"""Find a vote's options in the words of its question."""

import re

from course_cli.publishing.slides.excerpts import sentences

_BETWEEN = re.compile(r",? or |, (?![^$]*\$(?:[^$]*\$[^$]*\$)*[^$]*$)")
_NUMBER = r"[-−+]?\d(?:[\d.,]*\d)?%?"
_NUMBERS = re.compile(rf"(?<!\S)({_NUMBER}(?:, {_NUMBER})*,? or {_NUMBER})(?: of the \w+)?\?$")
_OPPOSITES = re.compile(
    r"(?<!, )\b(above or below|up or down|more or less|\w+er or \w+er|rise or fall)\b"
)
_YES_OR_NO = re.compile(r"(Is|Are|Was|Were|Do|Does|Did|Will|Would|Can|Could|Should|Has|Have)\b")


def _begun_alike(question: str) -> list[str]:
    """Read "... by the MAE, by the MSE, or by both?", where one word starts every option."""
    head, *others = _BETWEEN.split(question.removesuffix("?"))
    starts = {option.split()[0] for option in others}
    if len(others) < 2 or len(starts) > 1 or (start := f" {starts.pop()} ") not in head:
        return []
    return [head[head.rindex(start) + 1 :], *others]


def _worded_alike(options: list[str]) -> list[str]:
    """Read "about 90%, 50% or 10% of the time", whose first and last words go with each number."""
    starts = {option.split()[0] for option in options[1:]}
    if (
        len(options) > 2 and len(starts) == 1 and (start := f" {starts.pop()} ") in options[0]
    ):  # "once in 100, in 20"
        return [options[0], *(f"{options[0].partition(start)[0]} {rest}" for rest in options[1:])]
    found = re.fullmatch(rf"([a-z ]+ )?((?:{_NUMBER}\n)+{_NUMBER})( [a-z ]+)?", "\n".join(options))
    if not found:
        return options
    unit = (found[3] or "").removesuffix(" of the time")
    return [f"{found[1] or ''}{number}{unit}" for number in found[2].split("\n")]


def with_options(text: str, mark: str | None) -> tuple[list[str], list[str]]:
    """Return a question's sentences and its options, or no options if they are in any doubt."""
    *setting, question = sentences(text) or [""]
    options = []
    stem, colon, listed = question.removesuffix("?").rpartition(": ")
    if mark:
        options = [option.strip() for option in mark.split(" | ")]
    elif not question.endswith("?") or any(sentence.endswith("?") for sentence in setting):
        pass
    elif " or " not in question:
        options = ["Yes", "No"] if _YES_OR_NO.match(question) else []
    elif colon and " or " in listed and stem.count("$") % 2 == 0:
        question, options = f"{stem}?", _worded_alike(_BETWEEN.split(listed))
    elif numbers := _NUMBERS.search(question):
        options = _BETWEEN.split(numbers[1])
    elif (opposites := _OPPOSITES.search(question)) and question.count(" or ") == 1:
        options = opposites[1].split(" or ")
    else:
        options = _begun_alike(question)
    return [*setting, question], options
