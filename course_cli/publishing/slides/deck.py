"""Decide what goes on each slide, and what in the speaker's notes."""

import re
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Any

from course_cli.publishing.slides.blocks import Block, Kind
from course_cli.publishing.slides.excerpts import (
    BOLD,
    MOST_WORDS,
    aims,
    around_formula,
    capitalised,
    ending,
    lines_of,
    opening,
    pages,
    sentences,
    standing_alone,
    thoughts,
    words,
)
from course_cli.publishing.slides.terms import Terms
from course_cli.publishing.slides.votes import with_options

_EXERCISE = re.compile(r"Exercise\b\s*([\w.]*\w)?[:.]?\s*(.*?)(?:\s*\([^()]*\bpoints?\b[^()]*\))?")
_LABEL = re.compile(r"\*\*([^*]+?)[.:]?\*\*[.:]?\s*(.*)", re.S)
_AIMS = re.compile(r"(.*\byou will be able to) (.*)", re.S)
_ABOUT_THE_FIGURE = re.compile(r"\b(figure|panels?|slider)\b")
_NEEDS_THE_NOTEBOOK = re.compile(r"`|\bcell\b")
_NEEDS_NUMBERS = re.compile(r"^(\S+ )?([Tt]hese|[Tt]hose|[Bb]oth)\b")
_OPTIONAL = " (optional)"
_SUMMARY = "What to remember"
_READING = "Further reading"
_VOTE = "Guess first"
_PAUSE = "Stop here"
_NOTHING = Block(Kind.OTHER)
_MOST_ROWS = 6
_FEWEST_WORDS = 15  # A shorter start of a section only leads to what the slide lacks.


@dataclass
class Slide:
    """Every text is Markdown. ``kind`` chooses the layout."""

    kind: str
    heading: str = ""
    body: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    figure: dict[str, Any] | None = None
    notes: list[str] = field(default_factory=list)
    section: str = ""
    is_optional: bool = False


def _is_pause(block: Block) -> bool:
    return block.kind is Kind.QUOTE and block.text.startswith(f"**{_PAUSE}")


def _as_markdown(block: Block) -> str:
    return f"`````\n{block.text}\n`````" if block.kind is Kind.PRINTED else block.text


def _bullets(points: list[str]) -> str:
    return "\n".join(f"- {' '.join(point.split())}" for point in points)


def _is_result(printed: str, fewest_lines: int) -> bool:
    """Say whether a cell printed a small table of results, and not a look at some data."""
    first, *rest = lines = printed.split("\n")
    return (
        fewest_lines <= len(lines) <= 8
        and max(map(len, lines)) <= 70
        and words(printed) <= MOST_WORDS - 15
        and bool(re.search(r"[A-Za-z]{2}", first))
        and all(re.search(r"\d", line) for line in rest)
        and not re.search(r"[\[\]]", printed)
    )


def _table_pages(lines: list[str], most: int) -> list[str]:
    """A table that is too wide or too long for a few slides loses its last columns."""
    rows = [re.split(r"(?<!\\)\|", line.strip().strip("|")) for line in lines]
    for columns in range(len(rows[0]), min(len(rows[0]), 3) - 1, -1):
        header, rule, *rest = (f"|{'|'.join(row[:columns])}|" for row in rows)
        found = pages(rest, most - words(header))
        if max(map(len, found), default=0) > _MOST_ROWS:
            found = pages(rest, words(*rest) * _MOST_ROWS // len(rest))
        if len(found) <= (3 if columns <= 4 else 1):
            break
    return ["\n".join([header, rule, *page]) for page in found]


class _Deck:
    """Goes through the blocks once. Prose becomes the notes of the slide that is then showing."""

    def __init__(self, title: str, blocks: list[Block], terms: Terms, is_sequel: bool) -> None:
        self.blocks, self.terms = blocks, terms
        self.is_unfolding = is_sequel  # Until the first exercise.
        self.slides = [Slide("title", title)]
        self.heading = ""
        self.introduction: Slide | None = None  # That of this section.
        self.optional_level = 0  # That of the heading which made this stretch optional.
        self.said: list[str] = []  # The sentences of this section so far.
        self.shown: set[str] = set()  # Sentences and definitions that are on a slide.
        self.waiting: list[str] | None = None  # Notes for the next slide, once this one is over.
        self.in_exercise = False
        for place, block in enumerate(blocks):
            self._take(block, place)
        self.slides[-1].notes += self.waiting or []

    def _at(self, place: int) -> Block:
        return self.blocks[place] if 0 <= place < len(self.blocks) else _NOTHING

    def _prose(self, place: int) -> list[str]:
        block = self._at(place)
        return sentences(block.text) if block.kind is Kind.PARAGRAPH and block.mark is None else []

    def _add(self, kind: str, *body: str, heading: str | None = None, **rest: Any) -> None:
        heading = self.heading if heading is None else heading
        slide = Slide(kind, heading, list(filter(None, body)), notes=self.waiting or [], **rest)
        slide.section, slide.is_optional = self.heading, bool(self.optional_level)
        self.slides.append(slide)
        self.waiting = None

    def _add_to_last(self, kind: str, text: str, heading: str | None = None) -> None:
        """Short things of one kind share a slide."""
        last = self.slides[-1]
        has_room = len(last.body) < 4 and words(*last.body, text) <= MOST_WORDS
        if last.kind == kind and last.section == self.heading and has_room and not self.waiting:
            last.body.append(text)
            self.waiting = None
        else:
            self._add(kind, text, heading=heading)

    def _note(self, text: str) -> None:
        (self.slides[-1].notes if self.waiting is None else self.waiting).append(text)

    def _count_as_shown(self, said: list[str]) -> None:
        self.shown.update(said, map(self.terms.definition, BOLD.findall(" ".join(said))))

    def _take(self, block: Block, place: int) -> None:
        if block.kind is Kind.ANSWER_CELL:
            if not self.in_exercise:
                self._add_to_last("exercise", self.heading or f"`{block.text}`", "Your turn")
            self.in_exercise, self.is_unfolding, self.waiting = False, False, []
        elif block.kind is Kind.HEADING:
            self._heading(block, place)
        elif block.kind is Kind.FOLDED:
            # It may be a hint or an answer. Only the notes that a "Stop here" guards are shown.
            if self.is_unfolding and not self.in_exercise and block.mark != "":
                self._quotation(block.text, "quote")
        elif self.in_exercise:
            self._note(_as_markdown(block))
        elif block.is_question:
            self._question(block, place)
        else:
            if block.mark != "":
                self._show(block, place)
            self._note(_as_markdown(block))
            self.said += sentences(block.text) if block.kind is Kind.PARAGRAPH else []

    def _show(self, block: Block, place: int) -> None:
        match block.kind:
            case Kind.FIGURE:
                self._add("figure", block.mark or "", figure=block.figure)
            case Kind.PICTURE:
                self._add("picture", block.text, block.mark or "")
            case Kind.FORMULA:
                self._formula(block, place)
            case Kind.TABLE:
                for table in _table_pages(block.parts, MOST_WORDS + 15 - words(block.mark or "")):
                    self._add("table", block.mark or "", table)
                self._count_as_shown([block.text])
            case Kind.LIST:
                lead = block.mark or " ".join(self._lead(place))
                for page in pages(block.parts, MOST_WORDS + 10 - words(lead)):
                    self._add("points", lead, "\n".join(page))
                self._count_as_shown([lead, block.text])
            case Kind.PRINTED if block.mark:
                self._add("result", _as_markdown(block), block.mark)
            case Kind.PRINTED:
                self._result(block, place)
            case _ if block.mark:
                self._add("idea", block.mark)
            case Kind.QUOTE:
                self._quotation(block.text, "pause" if _is_pause(block) else "quote")
            case Kind.PARAGRAPH:
                self._paragraph(block, place)

    def _result(self, block: Block, place: int) -> None:
        """Show printed results with the prose that reads them, if they are worth a slide."""
        rest = takewhile(lambda later: later.kind is not Kind.HEADING, self.blocks[place + 1 :])
        # Otherwise the section would set up an experiment, and never say what came of it.
        is_the_outcome = self.slides[-1] is self.introduction and all(
            later.kind is Kind.PARAGRAPH for later in rest
        )
        fits = _is_result(block.text, fewest_lines=1 if is_the_outcome else 3)
        room = min(MOST_WORDS + 10 - words(block.text) * fits, 45 if is_the_outcome else 40)
        reading = opening(self._prose(place + 1), room)
        if words(*reading) >= (1 if is_the_outcome and fits else _FEWEST_WORDS):
            if fits:
                self._add("result", _as_markdown(block), " ".join(reading))
            elif is_the_outcome:
                self._add("idea", *lines_of(reading))
            self._count_as_shown(reading if fits or is_the_outcome else [])

    def _heading(self, block: Block, place: int) -> None:
        text = block.text.replace(_OPTIONAL, "")
        self.in_exercise = bool(exercise := _EXERCISE.fullmatch(text))
        if exercise:
            number, name = exercise[1], capitalised(exercise[2]) + _OPTIONAL * (text != block.text)
            line = f"**Exercise {number}** {name}" if number else name or text
            self._add_to_last("exercise", line, "Your turn")
            self._note(f"**{block.text}**")
        elif place or block.level > 1:
            if block.level <= self.optional_level or not self.optional_level:
                self.optional_level = block.level if text != block.text else 0
            self.heading, self.said, self.waiting = text, [], self.waiting or []
            self.introduction = None
            if text not in (_SUMMARY, _READING) and block.mark != "":
                self._introduce(block, place)

    def _introduce(self, block: Block, place: int) -> None:
        said = self._prose(place + 1)
        taken = self._lead(place + 2)
        if words(*said[:1]) <= 2 and not self.heading.endswith("?"):
            said = said[1:]  # It replies to the end of the last section.
        intro = opening((s for s in said if s not in taken), MOST_WORDS - 10)
        if block.mark or words(*intro) >= _FEWEST_WORDS:
            lines = [block.mark] if block.mark else lines_of(intro)
            self._add("section" if block.level <= 2 else "idea", *lines)
            self.introduction = self.slides[-1]
            self._count_as_shown([] if block.mark else intro)

    def _lead(self, place: int) -> list[str]:
        """Return the sentences that belong on the slide of the block here, if it takes any."""
        block, before = self._at(place), self._prose(place - 1)
        if block.mark is None and block.kind is Kind.FORMULA:
            return self._beside(place)[0]
        lead = ending(before, 20) if block.mark is None and block.kind is Kind.LIST else []
        return [] if words(*lead) < 8 and "".join(lead).endswith(".") else lead

    def _paragraph(self, block: Block, place: int) -> None:
        said = sentences(block.text)
        if self.heading == _SUMMARY:
            for page in pages(thoughts(block.text)):
                self._add("points", _bullets(page))
        elif self.heading and self.heading != _READING:
            self._count_as_shown(self._lead(place + 1))
            self._key_points(said)
        elif promise := next(filter(None, map(_AIMS.fullmatch, said)), None):
            self._add("points", _bullets(aims(promise[2])), heading=promise[1])
        elif place == 1 and self._at(0).level == 1:
            asked = max((n for n, s in enumerate(said, 1) if "?" in s), default=len(said))
            for page in pages(said[:asked], MOST_WORDS + 10):
                self._add("opening", *lines_of(page[:-1]), page[-1])

    def _key_points(self, said: list[str]) -> None:
        """Show what is in bold: a term with its definition, or else the sentence that holds it."""
        for place, sentence in enumerate(said):
            if sentence in self.shown or not (bold := BOLD.findall(sentence)):
                continue
            points = [self.terms.definition(term) for term in bold]
            if not any(points):
                points = [standing_alone(said, place)]
            for point in filter(None, points):
                if point not in self.shown:
                    self._add_to_last("idea", point)
                    self.shown.update([point], sentences(point))

    def _beside(self, place: int) -> tuple[list[str], list[str]]:
        before, after = self._prose(place - 1), self._prose(place + 1)
        if self._at(place - 2).kind is Kind.FORMULA and len(before) > 1:
            before = [s for s in before if not s[0].islower()]  # That ends the last formula.
        if self._at(place + 2).kind in (Kind.FORMULA, Kind.LIST):
            after = [s for s in after if s[0].islower() or s not in ending(after, 25)]
        earlier = [sentence for sentence in self.said if sentence not in before]
        return around_formula(self._at(place).text, earlier, before, after)

    def _formula(self, block: Block, place: int) -> None:
        above, below = ([], [block.mark]) if block.mark else self._beside(place)
        last = self.slides[-1]
        if not above and not self.waiting and last.kind in ("quote", "points"):
            last.body.append(block.text)  # It ends the theorem, or the recipe.
            return
        self._add("formula", " ".join(above), block.text, " ".join(below))
        self._count_as_shown(above + below)

    def _quotation(self, quoted: str, kind: str) -> None:
        label = _LABEL.fullmatch(quoted)
        heading, text = label.groups() if label else (self.heading, quoted)
        said = [sentence for part in text.split("\n\n") for sentence in sentences(part)]
        said = opening(said, MOST_WORDS) if kind == "pause" else said
        for page in pages(said, MOST_WORDS + 5) or [[]]:
            self._add(kind, "\n\n".join(lines_of(page)), heading=heading)
        self._count_as_shown([quoted])

    def _question(self, block: Block, place: int) -> None:
        """The question has a slide to itself, so that nothing of its answer is on the screen."""
        label = _LABEL.fullmatch(block.text)
        heading, text = label.groups() if label else ("Question", block.text)
        if block.mark == "" or (heading != _VOTE and _NEEDS_THE_NOTEBOOK.search(text)):
            return self._note(block.text)
        (*setting, question), options = with_options(text, block.mark)
        while setting and setting[-1].endswith("?"):
            question = f"{setting.pop()} {question}"
        if _NEEDS_NUMBERS.search([*setting, question][0]):
            given = [sentence for sentence in self._prose(place - 1) if re.search(r"\d", sentence)]
            setting = given + setting if words(*given, text) <= MOST_WORDS + 5 else setting
        figure = None
        if heading != _VOTE and _ABOUT_THE_FIGURE.search(text):
            figure = next((b.figure for b in self.blocks[place::-1] if b.figure), None)
        asked = (" ".join(setting), question)
        self._add("vote", *asked, heading=heading, options=options, figure=figure)
        if block.answer:
            self._note(f"**Answer, on the next slide:** {block.answer}")
            reminder = " ".join([*setting[-1:], question]) if words(question) < 10 else question
            first, *rest = sentences(block.answer.partition("\n\n")[0])
            why = opening(rest, MOST_WORDS + 5 - words(reminder, first))
            self._add("answer", reminder, first, " ".join(why), heading="The answer")
            self._note(block.answer)


def _room(slide: Slide) -> int:
    """Return how many more words of an idea can go at the foot of a slide."""
    if slide.figure and slide.kind == "figure":
        return (14 if "label" in slide.figure else 26) - words(*slide.body)
    most = {"section": MOST_WORDS - 10, "table": MOST_WORDS - 15, "formula": MOST_WORDS - 15}
    return most.get(slide.kind, 0) - words(*slide.body)


def _gathered(slides: list[Slide]) -> list[Slide]:
    """A short idea makes more sense under whatever led to it."""
    kept = slides[:1]
    for slide in slides[1:]:
        last = kept[-1]
        follows = slide.kind == "idea" and slide.section == last.section
        if follows and words(*slide.body) <= _room(last):
            last.body += slide.body
            last.notes += slide.notes
        else:
            kept.append(slide)
    return kept


def decks(name: str, blocks: list[Block], terms: Terms) -> list[list[Slide]]:
    """Return the chapter's slides. What follows a "Stop here" is a deck of its own."""
    title = blocks[0].text if blocks and blocks[0].level == 1 else name
    pauses = [place for place, block in enumerate(blocks[:-1], 1) if _is_pause(block)]
    parts = pairwise([0, *pauses, len(blocks)])
    return [_gathered(_Deck(title, blocks[a:b], terms, a > 0).slides) for a, b in parts]
