"""Draw many questions from each maker, and list what would make an exam unfair."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import FrameType

from course_cli.audit.guessing import best_habit, most_by_luck
from course_cli.audit.hurried import Hurried
from course_cli.errors import UserError
from course_cli.publishing.mathml import to_mathml
from course_cli.publishing.quiz.drawing import Question, draw, generator, plan_for
from course_cli.publishing.quiz.loading import describe
from course_cli.publishing.quiz.maker import Maker, Solver
from course_cli.publishing.quiz.markup import parser
from course_cli.publishing.quiz.printed import NUMBER, Paper, value_of

FEWEST_MAKERS = 5
SEEDS, QUICK_SEEDS = 1000, 100
_TRIES = 200  # Far fewer than an exam allows, so that no exam runs out.
_LEAST_SHARE_DIFFERENT = 0.5
_CLOSELY_READ = 12
# A printed z or t is rounded, so a result from the paper may be this share off the library's.
_TABLE_ERROR = 0.005
_SLIP = re.compile(r"\b(nan\b|inf\b|np\.\w+\(|\d\.\d{9})|[\a\b\t\v\f\r]")


@dataclass
class MakerReport:
    maker: str
    is_judgement: bool = False
    seeds: int = 0
    different: int = 0
    solved: int | None = None  # None if the maker has no check.
    guessed: float = 0.0
    chance: float = 0.0
    shortfalls: list[str] = field(default_factory=list)


def _chosen(question: Question, found: float | str, is_exact: bool) -> list[int]:
    """Return the places of the options that a result leads to."""
    texts = [option.text for option in question.options]
    if isinstance(found, str):
        equal = [place for place, text in enumerate(texts) if text == found]
        return equal or [place for place, text in enumerate(texts) if found in text]
    printed = [re.findall(NUMBER, text)[0] for text in texts]
    away = [abs(value_of(number) - found) for number in printed]
    last_digit = 10.0 ** -len(printed[0].partition(".")[2])
    exactly = last_digit / 2 + max(last_digit / 2, _TABLE_ERROR * abs(found))
    # A rounded result must be twice as near to one option as to any other.
    reach = exactly if is_exact else 2 * min(away)
    return [place for place, distance in enumerate(away) if distance <= reach]


def _unsolved(solve: Solver, question: Question) -> str:
    for as_number, how in ((float, ""), (Hurried, ", with each step rounded to three figures,")):
        try:
            found = solve(Paper(question.wording, as_number))
            chosen = _chosen(question, found, is_exact=not how)
        except Exception as error:
            return f"its check fails with {describe(error)}"
        if chosen != [question.right]:
            return (
                f"its check{how} finds {found!r}, which fits {len(chosen)} of the options "
                f"{[option.text for option in question.options]}, and the key says "
                f"{question.options[question.right].text!r}. The question: "
                f"{Paper(question.wording).text}"
            )
    return ""


def _uses_the_library(solve: Solver, question: Question) -> bool:
    modules, before = set(), sys.getprofile()

    def note(frame: FrameType, *_: object) -> None:
        modules.add(frame.f_globals.get("__name__", "").partition(".")[0])

    sys.setprofile(note)
    try:
        _unsolved(solve, question)
    finally:
        sys.setprofile(before)
    return "course_utils" in modules


def _texts(question: Question) -> list[str]:
    options = [text for option in question.options for text in option]
    return [question.case, question.asked, question.worked, *options]


def _misprints(question: Question) -> Iterator[str]:
    for block in parser().parse("\n\n".join(_texts(question))):
        for token in block.children or [block]:
            if token.type.startswith("math"):
                if re.search(r"<code>|\\", to_mathml(token.content, token.block)):
                    yield f"this formula can't be drawn: {token.content}"
            elif token.type == "text" and re.search(r"[$\\{}]|\| ", token.content):
                yield f"this is printed as it stands: {token.content}"


def _faults_of_text(questions: Sequence[Question]) -> Iterator[str]:
    for question in questions:
        if slip := _SLIP.search("\n".join([question.wording, *_texts(question)])):
            yield f"it prints {slip.string[max(slip.start() - 30, 0) : slip.end() + 10]!r}"
        if not question.worked or (question.figure and not question.figure.alt.strip()):
            yield "it needs a worked answer, and alt text for a figure"
    for question in questions[:_CLOSELY_READ]:
        yield from _misprints(question)


def audit_maker(maker: Maker, seeds: int) -> MakerReport:
    report = MakerReport(maker.name, chance=1 / maker.shown)
    questions = []
    try:
        for seed in range(seeds):
            rng = generator("audit", maker.name, seed)
            questions.append(draw(maker, plan_for(maker, seed, rng), rng, tries=_TRIES))
    except UserError as error:
        report.shortfalls.append(str(error))
        return report
    report.seeds, report.is_judgement = seeds, all(q.is_judgement for q in questions)
    problems = [next(_faults_of_text(questions), "")]

    if solve := maker.solve:
        unsolved = [why for question in questions if (why := _unsolved(solve, question))]
        report.solved = seeds - len(unsolved)
        problems += unsolved[:1]
        if any(_uses_the_library(solve, question) for question in questions[:_CLOSELY_READ]):
            problems.append("its check calls course_utils, so it is not independent")
    elif not report.is_judgement:
        problems.append("a calculation needs a check that solves it from the paper")

    report.different = len({question.wording for question in questions})
    if report.different < _LEAST_SHARE_DIFFERENT * seeds:
        problems.append(f"only {report.different} of {seeds} cases differ")
    habit, report.guessed = best_habit(questions)
    if report.guessed > most_by_luck(maker.shown, seeds):
        problems.append(f"always choosing {habit} scores {report.guessed:.0%}")
    report.shortfalls += filter(None, problems)
    return report


def chapter_shortfalls(reports: Sequence[MakerReport]) -> Iterator[str]:
    if len(reports) < FEWEST_MAKERS:
        yield f"the chapter needs at least {FEWEST_MAKERS} makers"
    drawn = [report for report in reports if report.seeds]
    if 2 * sum(report.is_judgement for report in drawn) < len(drawn):
        yield "at least half of the makers must ask for judgement, with a Choice"
