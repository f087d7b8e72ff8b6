"""How the class did, and what to teach again."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import mean, median

from course_cli.chapter.model import Chapter, Exercise
from course_cli.grading.reports.pages import Statement, statement, templates
from course_cli.grading.standing import Row, max_score

_BARS = 10
_MOST_EXERCISES, _MOST_MISTAKES = 4, 4


@dataclass(frozen=True)
class _Mistake:
    students: int
    about: str  # The item of a choice question, or the line of a rubric.
    advice: str


@dataclass(frozen=True)
class _Outcome:
    title: str
    counted: int
    passed: int
    lost: float  # The share of its points, among those counted.
    blank: int
    waiting: int
    mistakes: list[_Mistake]


def _with_its_item(advice: str, asked: Statement) -> tuple[str, str]:
    """Turn "E: ..." into item E, as the question has it, and the advice."""
    letter, _, rest = advice.partition(": ")
    item = re.search(rf"^[-*] +\**{re.escape(letter)}[.):]\**(?: .*)", asked.text, re.M)
    return (item[0][2:], rest) if item and rest else ("", advice)


def _mistakes(exercise: Exercise, asked: Statement, row: Row) -> set[tuple[str, str]]:
    if exercise.by_hand:
        ticked = zip(exercise.rubric.lines, row.scores[exercise.id].ticks, strict=False)
        return {(f"Lacking: {line.text}", "") for line, tick in ticked if tick is False}
    failed = [v for c in exercise.checks if (v := row.result.verdicts.get(c.id)) and not v.passed]
    # After a visible failure, a hidden check's hint only repeats it more vaguely.
    telling = failed if exercise.options else failed[:1]
    return {_with_its_item(text, asked) for verdict in telling for text in verdict.misconceptions}


def _outcome(chapter: Chapter, exercise: Exercise, rows: list[Row]) -> _Outcome:
    asked, scores = statement(chapter, exercise), [row.scores[exercise.id] for row in rows]
    points = [score.points for score in scores if score.points is not None]
    made = Counter(mistake for row in rows for mistake in _mistakes(exercise, asked, row))
    commonest = sorted(made.items(), key=lambda item: (-item[1], item[0]))[:_MOST_MISTAKES]
    return _Outcome(
        asked.title,
        counted=len(points),
        passed=sum(value >= exercise.points for value in points),
        lost=1 - mean(points) / exercise.points if points else 0,
        blank=sum(score.points == 0 and not score.answer.attempted for score in scores),
        waiting=len(scores) - len(points),
        # One student's mistake is for that student's feedback.
        mistakes=[_Mistake(count, *mistake) for mistake, count in commonest if count > 1],
    )


def class_report(chapter: Chapter, rows: list[Row]) -> str:
    scored = [row for row in rows if row.score is not None]
    scores, top = [row.score or 0 for row in scored], max_score(chapter)
    bars = Counter(min(int(_BARS * score / (top or 1)), _BARS - 1) for score in scores)
    outcomes = [_outcome(chapter, e, scored) for e in chapter.exercises if e.points]
    # Until half of a question's answers are marked, its blanks would outweigh them.
    known = [o for o in outcomes if o.lost > 0 and o.counted - o.blank >= o.waiting]
    template = templates().get_template("report.html")
    return template.render(
        chapter=chapter.name,
        statuses=Counter(row.status for row in rows),
        to_mark=sum(row.to_mark for row in rows),
        top=top,
        centre=(round(mean(scores), 1), median(scores)) if scores else None,
        bars=[bars[place] for place in range(_BARS)],
        exercises=outcomes,
        worst=sorted(known, key=lambda outcome: -outcome.lost)[:_MOST_EXERCISES],
    )
