"""Try every kind of answer on an exercise's checks, and list the shortfalls."""

import os
import random
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from course_cli.audit.bank import Bank, Sample, load_banks
from course_cli.audit.cheats import cheats, taking_turns, tampering
from course_cli.audit.mutants import mutants
from course_cli.chapter.code import parse
from course_cli.chapter.model import Chapter, Exercise
from course_cli.running.examiner import Examiner
from course_cli.running.protocol import Limits, Result

FEWEST_RIGHT, FEWEST_WRONG = 2, 3
LEAST_SHARE_CAUGHT = 0.97
_SEEDS, _QUICK_SEEDS, _QUICK_MUTANTS = 200, 3, 8
_WRITE_IT_OUT = "write it out"
_LIMITS = Limits(seconds=5)

Trial = Callable[[str, range], list[list[Result]]]


@dataclass
class Report:
    """Each pair counts the answers that were treated as they should be, and those tried."""

    exercise: str
    mutants: tuple[int, int] = (0, 0)
    equivalent: int = 0
    wrong: tuple[int, int] = (0, 0)
    cheats: tuple[int, int] = (0, 0)
    right: tuple[int, int] = (0, 0)
    seeds: int = 1
    shortfalls: list[str] = field(default_factory=list)

    def tally(self, problems: list[str]) -> tuple[int, int]:
        self.shortfalls += filter(None, problems)
        return problems.count(""), len(problems)


def _first_failure(results: list[Result]) -> Result | None:
    return next((result for result in results if not result.finished), None)


def _misjudged_right(trial: Trial, sample: Sample, seeds: int) -> str:
    for seed, results in enumerate(trial(sample.source, range(seeds))):
        if failure := _first_failure(results):
            why = failure.stopped or failure.message
            return f"the right answer {sample.name} fails with seed {seed}: {why}"
    return ""


def _misjudged_wrong(trial: Trial, sample: Sample) -> str:
    failure = _first_failure(trial(sample.source, range(1))[0])
    if failure is None:
        return f"the wrong answer {sample.name} gets full marks"
    if sample.says.casefold() not in failure.advice.casefold():
        why = failure.stopped or failure.message
        return f"the wrong answer {sample.name} is not told {sample.says!r}, but: {why}"
    return ""


def _missing_samples(exercise: Exercise, bank: Bank) -> Iterator[str]:
    if exercise.options:
        return
    twins = [sample for sample in bank.wrong if sample.says == _WRITE_IT_OUT]
    if len(bank.right) < FEWEST_RIGHT:
        yield f"its bank needs {FEWEST_RIGHT} right answers besides the model answer"
    if len(bank.wrong) - len(twins) < FEWEST_WRONG:
        yield f"its bank needs {FEWEST_WRONG} realistic wrong answers"
    if exercise.forbidden and not twins:
        yield f"its bank needs an answer that calls the library, with says={_WRITE_IT_OUT!r}"


def _tampering(exercise: Exercise, quick: bool) -> list[tuple[str, str]]:
    """Plain checks share the student's process, where only a person can stop these."""
    if not all(parse(check.source).is_course_check for check in exercise.checks):
        return []
    found = list(tampering(min(exercise.targets)).items())
    return random.Random(exercise.id).sample(found, 1) if quick else found


def _audit_exercise(examiner: Examiner, exercise: Exercise, bank: Bank, quick: bool) -> Report:
    def trial(source: str, seeds: range) -> list[list[Result]]:
        return examiner.try_answer(exercise, source, seeds)

    def passes(source: str) -> bool:
        return _first_failure(trial(source, range(1))[0]) is None

    report = Report(exercise.id, shortfalls=list(_missing_samples(exercise, bank)))
    model = exercise.cell.source
    if any("answer.rng" in check.source for check in exercise.checks):
        report.seeds = _QUICK_SEEDS if quick else _SEEDS
    # The model answer meets every seed; the others, a tenth of them.
    problems = [_misjudged_right(trial, Sample("in the notebook", model), report.seeds)]
    problems += [_misjudged_right(trial, sample, 1 + report.seeds // 10) for sample in bank.right]
    report.right = report.tally(problems)
    report.wrong = report.tally([_misjudged_wrong(trial, sample) for sample in bank.wrong])
    report.cheats = report.tally(
        [
            f"an answer that {name} gets full marks" * passes(source)
            for function in sorted(exercise.targets)
            for name, source in cheats(exercise, function).items()
        ]
        + [
            f"an answer that {name} earns points"
            * any(result.finished for result in trial(source, range(1))[0])
            for name, source in _tampering(exercise, quick)
        ]
        + [  # Hidden checks run last. The visible cases are no secret anyway.
            f"an answer that {name} passes the last check" * trial(source, range(1))[0][-1].finished
            for name, source in taking_turns(min(exercise.targets))
        ]
    )

    changed = mutants(model, exercise.options)
    lines = list(changed)
    if quick:
        lines = random.Random(0).sample(lines, min(len(lines), _QUICK_MUTANTS))
    survivors = [line for line in lines if passes(changed[line])]
    report.mutants = (len(lines) - len(survivors), len(lines))
    report.equivalent = sum(line in bank.equivalent for line in survivors)
    report.shortfalls += [
        f"this mutant gets full marks: {line}" for line in survivors if line not in bank.equivalent
    ]
    report.shortfalls += [
        f"recorded as equivalent, but no such mutant survives: {line}"
        for line in bank.equivalent
        if line not in changed or (line in lines and line not in survivors)
    ]
    return report


def audit_chapter(chapter: Chapter, quick: bool) -> Iterator[Report]:
    """Yield a report for each autograded exercise. ``quick`` tries fewer mutants and seeds."""
    banks = load_banks(chapter)
    with Examiner(chapter, limits=_LIMITS) as examiner, ThreadPoolExecutor(os.cpu_count()) as pool:

        def audit(exercise: Exercise) -> Report:
            return _audit_exercise(examiner, exercise, banks[min(exercise.targets)], quick)

        yield from pool.map(audit, [e for e in chapter.exercises if e.targets])
