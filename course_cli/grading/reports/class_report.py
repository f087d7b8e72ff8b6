"""How the class did, and what to teach again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import mean, median

from course_cli.chapter.model import Chapter, Exercise
from course_cli.grading.reports.pages import Statement, statement, templates
from course_cli.grading.standing import Row, Score, max_score

_BARS = 10
_MOST_TROUBLES, _MOST_MISTAKES = 8, 3
_ENOUGH_MARKED = 10  # Or half of the answers. Fewer say little about the class.
_OF_AN_ITEM = re.compile(r"(\w+): (.+)", re.S)


class _How(StrEnum):
    FAILED = "failed"
    WRONG_ITEM = "item"
    LACKING = "lacking"
    BLANK = "blank"


@dataclass(frozen=True)
class _Trouble:
    """One thing that students got wrong: an exercise, an item of it, or a line of its rubric."""

    asked: Statement
    how: _How
    students: int
    among: int
    waiting: int = 0  # Answers that are not marked yet.
    quoted: str = ""
    mistakes: Counter[str] = field(default_factory=Counter)

    @property
    def expected(self) -> float:
        """How many it will be, if the unmarked answers are like the others."""
        return self.students * (self.among + self.waiting) / self.among

    @property
    def commonest(self) -> list[tuple[str, int]]:
        """One student's mistake is for that student's feedback."""
        shared = [mistake for mistake in self.mistakes.items() if mistake[1] > 1]
        return sorted(shared, key=lambda mistake: (-mistake[1], mistake[0]))[:_MOST_MISTAKES]


@dataclass(frozen=True)
class _Outcome:
    title: str
    counted: int
    passed: int
    blank: int
    waiting: int


def item_text(item: str, asked: Statement) -> str:
    """Return an item of a choice question as its list or its table has it."""
    name = rf"[*`]*\(?{re.escape(item)}[*`]*"
    if listed := re.search(rf"^(?:[-*+] +)?({name}[.):][*`]* .*(?:\n +\S.*)*)", asked.text, re.M):
        return listed[1]
    if row := re.search(rf"^\| *{name}\.?\** *\|(.*)\|", asked.text, re.M):
        return f"**{item}.** {'; '.join(cell.strip() for cell in row[1].split('|'))}"
    return f"Item {item}"


def _is_blank(score: Score) -> bool:
    return score.points == 0 and not score.answer.attempted


def _advice(exercise: Exercise, row: Row) -> set[str]:
    failed = [v for c in exercise.checks if (v := row.result.verdicts.get(c.id)) and not v.passed]
    # After a visible failure, a hidden check's hint only repeats it more vaguely.
    telling = failed if exercise.options else failed[:1]
    return {text for verdict in telling for text in verdict.misconceptions}


def _checked(exercise: Exercise, asked: Statement, rows: list[Row]) -> Iterator[_Trouble]:
    """Those who went wrong on no item in particular count for the exercise as a whole."""
    students, mistakes = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for row in rows:
        if (row.scores[exercise.id].points or 0) >= exercise.points:
            continue
        items = set()
        for text in _advice(exercise, row):
            match = _OF_AN_ITEM.fullmatch(text) if exercise.options else None
            item, advice = match.groups() if match else ("", text)
            mistakes[item][advice] += 1
            items.add(item)
        students.update(items - {""} or {""})
    for item, count in sorted(students.items()):
        how, quoted = (_How.WRONG_ITEM, item_text(item, asked)) if item else (_How.FAILED, "")
        yield _Trouble(asked, how, count, len(rows), 0, quoted, mistakes[item])


def _marked(exercise: Exercise, asked: Statement, scores: list[Score]) -> Iterator[_Trouble]:
    marked = [score for score in scores if score.points is not None]
    waiting = len(scores) - len(marked)
    if not marked or len(marked) < min(waiting, _ENOUGH_MARKED):
        return
    ticked = [score.ticks for score in marked if score.ticks and None not in score.ticks]
    for place, line in enumerate(exercise.rubric.lines if ticked else ()):
        lacking = sum(not ticks[place] for ticks in ticked)
        yield _Trouble(asked, _How.LACKING, lacking, len(ticked), waiting, line.text)
    if 2 * len(ticked) < len(marked):  # The points were mostly typed.
        lost = sum((score.points or 0) < exercise.points for score in marked)
        yield _Trouble(asked, _How.FAILED, lost, len(marked), waiting)


def _troubles(exercise: Exercise, asked: Statement, rows: list[Row]) -> Iterator[_Trouble]:
    tried = [row for row in rows if not _is_blank(row.scores[exercise.id])]
    if exercise.by_hand:
        yield from _marked(exercise, asked, [row.scores[exercise.id] for row in tried])
    else:
        yield from _checked(exercise, asked, tried)
    yield _Trouble(asked, _How.BLANK, len(rows) - len(tried), len(rows))


def _outcome(exercise: Exercise, asked: Statement, rows: list[Row]) -> _Outcome:
    scores = [row.scores[exercise.id] for row in rows]
    points = [score.points for score in scores if score.points is not None]
    passed = sum(value >= exercise.points for value in points)
    blank = sum(map(_is_blank, scores))
    return _Outcome(asked.title, len(points), passed, blank, len(scores) - len(points))


def _marked_points(row: Row) -> float:
    return row.max_score - sum(s.exercise.points for s in row.scores.values() if s.points is None)


def class_report(chapter: Chapter, rows: list[Row]) -> str:
    scored = [row for row in rows if row.score is not None]
    scores, top = [row.score or 0 for row in scored], max_score(chapter)
    shares = [(row.score or 0) / so_far for row in scored if (so_far := _marked_points(row))]
    bars = Counter(min(int(round(_BARS * share, 6)), _BARS - 1) for share in shares)
    # A score given by hand to an unreadable upload tells nothing about the exercises.
    read = [row for row in scored if row.result.is_readable]
    asked = [(e, statement(chapter, e)) for e in chapter.exercises if e.points]
    troubles = [t for each in asked for t in _troubles(*each, read) if t.students > 1]
    template = templates().get_template("report.html")
    return template.render(
        chapter=chapter.name,
        statuses=Counter(row.status for row in rows),
        to_mark=sum(row.to_mark for row in rows),
        top=top,
        students=len(read),
        centre=(round(mean(scores), 1), median(scores)) if scores else None,
        bars=[bars[place] for place in range(_BARS)],
        exercises=[_outcome(*each, read) for each in asked],
        troubles=sorted(troubles, key=lambda trouble: -trouble.expected)[:_MOST_TROUBLES],
    )
