"""Where a student stands: a pure function of their attempts, the results and people's decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from course_cli.chapter.model import Chapter, Exercise
from course_cli.grading import marks
from course_cli.grading.attempts import Attempt, History, history
from course_cli.grading.lateness import Lateness, Rules, lateness
from course_cli.grading.marks import Adjustment, Choice, Decision, Mark
from course_cli.grading.people import Sender
from course_cli.grading.results import Answer, Doubt, Result, digest


class Status(StrEnum):
    GRADED = "graded"
    REVIEW = "review"
    UNREADABLE = "unreadable"
    MISSING = "missing"


@dataclass
class Score:
    """One exercise of one student. ``points`` is None while it waits for a person."""

    exercise: Exercise
    answer: Answer
    about: str  # What a mark on it is stored under.
    points: float | None
    auto: float | None  # None for an exercise that only a person marks.
    mark: Mark | None = None
    ticks: list[bool | None] = field(default_factory=list)
    outdated: str = ""  # Why its mark no longer settles it.

    @property
    def needs_a_marker(self) -> bool:
        is_worth_it = self.exercise.by_hand and self.exercise.points > 0
        return is_worth_it and bool(self.answer.pieces or self.answer.elsewhere or self.mark)


@dataclass
class Row:
    sender: Sender
    status: Status
    max_score: float
    history: History | None = None
    result: Result = field(default_factory=Result)
    score: float | None = None
    scores: dict[str, Score] = field(default_factory=dict)
    adjustment: Adjustment | None = None
    doubts: list[Doubt] = field(default_factory=list)  # What needs a person.
    settled: list[Doubt] = field(default_factory=list)
    second_opinions: dict[str, Mark] = field(default_factory=dict)  # By the key of their doubt.
    lateness: Lateness = Lateness()
    work: str = ""  # The label under which it is marked.
    person: str = ""  # The same in each chapter's row of one student.
    is_anonymous: bool = False  # Marked blind, and not yet revealed.
    file_name: str = ""
    name: str = ""  # The roster's, if it has them.
    email: str = ""
    on_roster: int | None = None  # How many people on the roster it fits, if there is one.
    group: str = ""  # The same for partners and a group's members, who share one piece of work.
    partners: list[str] = field(default_factory=list)
    has_more_time: bool = False  # Missing, but with an extension that still runs.

    @property
    def late(self) -> bool:
        return self.lateness.is_late

    @property
    def to_mark(self) -> int:
        return sum(score.points is None for score in self.scores.values()) * (
            self.score is not None
        )

    @property
    def why_not_final(self) -> str:
        if self.status is not Status.GRADED:
            return "has an extension" if self.has_more_time else self.status
        return "not marked yet" if self.to_mark else ""


def max_score(chapter: Chapter) -> float:
    return sum(exercise.points for exercise in chapter.exercises)


def worth(mark: Mark, exercise: Exercise) -> float | None:
    """Return the points of a mark today, or None if it gives none or its terms have changed."""
    if mark.points is not None:
        return mark.points if mark.out_of == exercise.points or not exercise.by_hand else None
    lines = exercise.rubric.lines if exercise.by_hand else ()
    ticks = mark.ticks(lines)
    if not lines or None in ticks:
        return None
    if all(ticks):
        return exercise.points
    return round(sum(line.points for line, tick in zip(lines, ticks, strict=True) if tick), 2)


def _score(
    exercise: Exercise, result: Result, blank: Answer, decided: Mapping[str, Decision]
) -> Score:
    answer = result.answers.get(exercise.id, blank)
    about = marks.mark_on(exercise.id, answer.subject)
    if exercise.by_hand:
        waits = exercise.points and (answer.pieces or answer.elsewhere)
        score = Score(exercise, answer, about, None if waits else 0, None)
    else:
        verdicts = result.verdicts
        auto = sum(verdicts[c.id].earned(c) for c in exercise.checks if c.id in verdicts)
        score = Score(exercise, answer, about, auto, auto)
    # Format 1 knew code by its words, and kept no more than that of answers since replaced.
    decision = decided.get(about)
    if not decision and answer.pieces and exercise.cell.is_code:
        decision = decided.get(marks.mark_on(exercise.id, digest(answer.text)))
    if decision and isinstance(mark := decision.value, Mark):
        score.mark = mark
        if mark.lines:
            score.ticks = mark.ticks(exercise.rubric.lines)
        if mark.gives_points:
            score.points = worth(mark, exercise)
        if mark.gives_points and score.points is None:
            score.outdated = (
                "The rubric has changed since this was marked."
                if mark.points is None
                else f"It was given {mark.points:g} when the question was worth {mark.out_of:g}."
            )
    return score


def _doubts_of_a_mark(score: Score) -> list[Doubt]:
    mark, exercise, texts = score.mark, score.exercise, []
    if mark is None or mark.points is None or score.points is None:
        return []
    terms_changed = (mark.auto, mark.out_of) != (score.auto, exercise.points)
    if not exercise.by_hand and terms_changed and mark.points != score.auto:
        texts.append(
            f"{exercise.id} was given {mark.points:g} of {mark.out_of:g} by hand, "
            f"and its checks now give {score.auto:g} of {exercise.points:g}"
        )
    elif not 0 <= mark.points <= exercise.points:
        texts.append(
            f"the mark for {exercise.id}, {mark.points:g}, is not between 0 and {exercise.points:g}"
        )
    return [Doubt(text, digest(text, score.about), exercise.id) for text in texts]


def _unread_additions(score: Score) -> list[Doubt]:
    """The answer is as it was marked, but "see my PDF" may now come with another PDF."""
    if score.mark is None or not score.mark.gives_points or score.points is None:
        return []
    unread = [key for key in score.answer.beside if key not in score.mark.saw]
    text = f"since {score.exercise.id} was marked, they have added words or files elsewhere"
    key = digest(text, *unread)
    return [Doubt(text, key, score.exercise.id)] if unread else []


def _second_opinions(row: Row, decided: Mapping[str, Decision]) -> list[Doubt]:
    doubts = []
    scores = {score.about: score for score in row.scores.values()}
    for about, decision in decided.items():
        first, _, marker = about.partition("\n")
        score, theirs = scores.get(first), decision.value
        if marker and score and isinstance(theirs, Mark) and theirs != score.mark:
            text = f"{marker} marked {score.exercise.id} otherwise than the mark that stands"
            doubts.append(Doubt(text, digest(about, decision.when), score.exercise.id))
            row.second_opinions[doubts[-1].key] = theirs
    return doubts


def _doubts_of_the_total(row: Row, has_rival_adjustments: bool) -> list[Doubt]:
    late, adjusted = row.lateness, row.adjustment.points if row.adjustment else 0
    texts = [late.doubt] if late.doubt and row.result.is_readable else []
    if late.points and adjusted < 0:
        texts.append(
            f"the late penalty of {late.points:g} comes on top of an adjustment of {adjusted:g}: "
            "is lateness charged twice?"
        )
    if has_rival_adjustments:
        texts.append(
            f"their names had different adjustments, and only the last, {adjusted:+g}, counts"
        )
    return [Doubt(text, digest(text)) for text in texts]


def standing(
    chapter: Chapter,
    arrived: Sequence[Attempt],
    results: Mapping[str, Result],
    decided: Mapping[str, Decision],
    rules: Rules = Rules(),  # noqa: B008
    *,
    people: int = 1,
    of_whose_it_is: Sequence[Doubt] = (),
    has_rival_adjustments: bool = False,
) -> Row:
    """``decided`` holds the latest decision about each thing. ``people`` handed something in."""
    values = {about: decision.value for about, decision in decided.items()}
    choice, adjustment = values.get(marks.CHOICE), values.get(marks.ADJUSTMENT)
    found = history(arrived, results, choice if isinstance(choice, Choice) else None, people)
    counted, result = found.counted, results[found.counted.contents]
    row = Row(counted.sender, Status.GRADED, max_score(chapter), found, result)
    row.lateness = lateness(rules, found, results, row.max_score)
    row.adjustment = adjustment if isinstance(adjustment, Adjustment) else None
    blank = Answer(counted.contents)
    row.scores = {e.id: _score(e, result, blank, decided) for e in chapter.exercises}
    total = sum(score.points or 0 for score in row.scores.values()) - row.lateness.points
    row.score = max(round(total + (row.adjustment.points if row.adjustment else 0), 6), 0)

    doubts = [*of_whose_it_is, *found.doubts, *result.doubts]
    unreadable = digest("unreadable", counted.contents)
    if not result.is_readable:
        text = result.unreadable or f"this is not graded yet: {result.fault}"
        doubts.append(Doubt(text, unreadable))
        waiting = (results[a.contents].fault for a in found.attempts if a is not counted)
        if fault := next(filter(None, waiting), ""):
            text = f"an earlier upload is not graded yet: {fault}"
            doubts.append(Doubt(text, digest(text, counted.contents)))
    for score in row.scores.values():
        doubts += _doubts_of_a_mark(score) + _unread_additions(score)
    doubts += _second_opinions(row, decided) + _doubts_of_the_total(row, has_rival_adjustments)
    if row.score > row.max_score:
        text = f"the total, {row.score:g}, is above the maximum of {row.max_score:g}"
        doubts.append(Doubt(text, digest(text)))
    for doubt in doubts:
        is_settled = values.get(marks.settling(doubt.key))
        (row.settled if is_settled else row.doubts).append(doubt)
    if row.doubts:
        row.status = Status.REVIEW
    if not result.is_readable and not values.get(marks.settling(unreadable)):
        row.score, row.status = None, Status.UNREADABLE if result.unreadable else Status.REVIEW
    return row
