"""Choose the sentences that go on a slide. They are the author's own, and whole."""

import re
from collections.abc import Iterable, Sequence

MOST_WORDS = 60
BOLD = re.compile(r"\*\*(.+?)\*\*", re.S)

_LITERAL = re.compile(r"\$[^$]+\$|`[^`]+`|\]\([^)]*\)|\b(?:e\.g|i\.e|et al|vs|cf)\.")
_END = re.compile(r"""[.?!]["”)*]*\s+(?=["“(*]*[A-Z0-9\0])""")
# Such a sentence means little without the one before it.
_LEANS_BACK = re.compile(
    r"\(?(This|That|These|Those|Such|So|It|Its|They|Their|Then|But|And|Yet|Nor|Or|Both|Either"
    r"|Neither|Each (of|such)|For (that|it|this)|Otherwise|Instead"
    r"|The (same|other|first|second|rest|result))\b"
    r"|(\S+ ){1,5}(it|they|them|this|these|those|such)\b|[^.]*\b[Cc]all (it|that|this|them|those)\b"
    r"|(\S+ ){1,6}that\.$"
)
# Such a sentence points at something that is not on its slide.
_POINTS_AWAY = re.compile(
    r"`|\b(Here (is|are|it|they)|(next|code|figure) cells?|(cells?|notes) (below|above)"
    r"|printed|folded|slider|(function|figure|table|code) (below|above)|[Oo]n the (left|right)"
    r"|([Tt]his|[Tt]he) (function|figure|loop|code)|panels?|Let us (try|see|look))\b"
)
_NAMES_A_TERM = re.compile(r"\b(called|is an?|is the) \*\*|\*\*,? (is|are|means|or) ")
_DEFINES = (
    r"{0}(?: \(\w+\))? (?:for|is (?:the|our|short|again|their|its)|be the|stands for|means)\b"
    r"|(?:\*\*|\b(?:[Cc]all(?:ed)?|[Ww]rite)(?: \w+){{0,3}}) {0}"
)


def words(*texts: str) -> int:
    """Count the words, with a formula or a piece of code as one."""
    return sum(len(re.findall(r"\S*\w\S*", _LITERAL.sub("x", text))) for text in texts)


def capitalised(text: str) -> str:
    return re.sub(r'^[*"“]*[a-z](?![-\d])', lambda start: start[0].upper(), text)


def sentences(text: str) -> list[str]:
    """Split a text, but never inside a formula, a quotation, brackets or bold type."""
    masked = _LITERAL.sub(lambda literal: "\0" * len(literal[0]), text)
    found, start = [], 0
    for end in _END.finditer(masked):
        count = masked[start : end.end()].count
        is_closed = count("(") <= count(")") and count("“") == count("”")
        if is_closed and count('"') % 2 == 0 and count("**") % 2 == 0:
            found.append(text[start : end.end()].strip())
            start = end.end()
    return [*found, text[start:].strip()] if text[start:].strip() else found


def thoughts(text: str) -> list[str]:
    """Return the sentences, each joined to the one that it leans on."""
    found: list[str] = []
    for sentence in sentences(text):
        if found and _LEANS_BACK.match(sentence) and words(found[-1], sentence) <= MOST_WORDS:
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def lines_of(said: Sequence[str]) -> list[str]:
    """Set a passage out as at most three short paragraphs, which are easier to read from afar."""
    pieces = [" ".join(page) for page in pages(said, 16)]
    while len(pieces) > 3:
        first = min(range(len(pieces) - 1), key=lambda place: words(*pieces[place : place + 2]))
        pieces[first : first + 2] = [" ".join(pieces[first : first + 2])]
    return pieces


def aims(listed: str) -> list[str]:
    """Split "do this, do that, and do the other", but not a list within one of them."""
    found: list[str] = []
    for piece in listed.removesuffix(".").split(", "):
        goes_on = re.match(r"(which|that|with|so|or|as|even)\b|\S+ (and|or) |\S+$", piece)
        if found and goes_on:
            found[-1] += f", {piece}"
        else:
            found.append(piece.removeprefix("and "))
    return found


def pages(pieces: Sequence[str], most: int = MOST_WORDS) -> list[list[str]]:
    """Share the pieces out, in order and evenly, among as few slides as will hold them."""

    def filled(limit: int) -> list[list[str]]:
        found: list[list[str]] = []
        for piece in pieces:
            if not found or words(*found[-1], piece) > limit:
                found.append([])
            found[-1].append(piece)
        return found

    fewest = len(filled(most))
    limits = range(min(most, 0), most + 1)
    return next(found for found in map(filled, limits) if len(found) == fewest)


def opening(said: Iterable[str], most: int) -> list[str]:
    """Return the first sentences, as far as they are few and can be read on a slide."""
    found: list[str] = []
    for sentence in said:
        if _POINTS_AWAY.search(sentence) or sentence[-1] == ":" or words(*found, sentence) > most:
            break
        found.append(sentence)
    return found


def ending(said: Sequence[str], most: int) -> list[str]:
    """Return the last sentence, and those that lead to it, from one that stands alone."""
    first = len(said) - 1
    for place in range(first - 1, -1, -1):
        reads_a_result = re.search(r"\d\.\d|\d%|\bis \d", _LITERAL.sub("", said[place]))
        if _POINTS_AWAY.search(said[place]) or words(*said[place:]) > most:
            break
        if reads_a_result and not BOLD.search(said[place]) and ":" not in said[place]:
            break
        if not _LEANS_BACK.match(said[place]) or _LEANS_BACK.match(said[first]):
            first = place
    return list(said[first:])


def standing_alone(said: Sequence[str], place: int) -> str:
    """Return a sentence with bold type so that it can be read by itself, or else nothing."""
    sentence = capitalised(re.sub(r"^(So|But|And|Yet) ", "", said[place]))
    stressed = max(BOLD.findall(sentence), key=words)
    if place == 0 and re.match(r"\*\*[^*]+(\.\*\*|\*\*,)", sentence):  # It heads its paragraph.
        return " ".join([sentence, *opening(said[1:], 45 - words(sentence))])
    if sentence[-1] == ":" or words(sentence) > MOST_WORDS:
        return ""
    if _POINTS_AWAY.search(sentence.replace("`", "")) or sentence[0] == "`":
        return f"**{capitalised(stressed).rstrip('.')}.**" if words(stressed) >= 4 else ""
    if words(stressed) >= 4:
        points_back = re.search(r"\b(at|of|in|for|with) (that|those) ", stressed)
        before = opening(said[place - 1 : place], 35) if points_back else []
        after = opening(said[place + 1 :], 25) if words(sentence) < 8 else []
        return " ".join([*before, said[place] if before else sentence, *after])
    is_a_point = words(stressed) > 1 or _NAMES_A_TERM.search(sentence)
    leans = _LEANS_BACK.match(sentence) or re.search(r"^(We|Our|Chapter) |\bof them\b", sentence)
    return sentence if is_a_point and not leans else ""


def _defined(sentence: str, latex: str) -> set[str]:
    """Return the symbols of a formula whose meaning a sentence gives."""
    named = (maths.partition("=")[0].strip() for maths in re.findall(r"\$([^$]+)\$", sentence))
    return {
        symbol
        for symbol in named
        if re.search(rf"(?<![A-Za-z\\]){re.escape(symbol)}(?![A-Za-z])", latex)
        and re.search(_DEFINES.format(re.escape(f"${symbol}$")), sentence)
    }


def around_formula(
    latex: str, earlier: Sequence[str], before: Sequence[str], after: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the sentences for above and below a formula.

    ``before`` and ``after`` are the paragraphs beside it, and ``earlier`` the rest of its section.
    """
    below: list[str] = []
    for sentence in after:
        is_about_it = sentence[0].islower() or BOLD.search(sentence) or _defined(sentence, latex)
        if not is_about_it or words(*before[-1:], *below, sentence) > MOST_WORDS:
            break
        below.append(sentence)
    above = ending(before, MOST_WORDS - 10 - words(*below))
    for sentence in reversed([*earlier, *before[: len(before) - len(above)]]):
        known = {symbol for taken in above + below for symbol in _defined(taken, latex)}
        is_clear = not (_POINTS_AWAY.search(sentence) or _LEANS_BACK.match(sentence))
        fits = sentence[-1] == "." and words(*above, *below, sentence) <= MOST_WORDS - 5
        if _defined(sentence, latex) - known and is_clear and fits:
            above.insert(0, sentence)
    return above, below
