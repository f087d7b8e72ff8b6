"""A study that keeps one planted flaw loses the points of that flaw's trials, and no others."""

import pytest
from helpers import ROOT

from course_cli.audit.bank import load_banks
from course_cli.chapter.model import load_chapter
from course_cli.running.examiner import Examiner

LOSES = {
    "study_with_the_leak": ["check", "hidden-flights"],
    "study_choosing_on_the_test_days": ["hidden-choice"],
    "study_counting_rows": ["check-days", "hidden-flights"],
    "study_split_by_rows": ["hidden-split"],
    "study_with_the_training_baseline": ["hidden-baseline"],
}


@pytest.mark.slow
def test_each_flaw_costs_only_its_own_trials():
    chapter = load_chapter(ROOT, "11")
    exercise = next(each for each in chapter.exercises if each.id == "repaired-study")
    trials = [check.id.removeprefix("repaired-study-") for check in exercise.checks]
    studies = {study.name: study.source for study in load_banks(chapter)["repaired_study"].wrong}
    with Examiner(chapter) as examiner:
        for name, expected in LOSES.items():
            (results,) = examiner.try_answer(exercise, studies[name], range(1))
            passed = dict(zip(trials, (result.finished for result in results), strict=True))
            assert [trial for trial in trials if not passed[trial]] == expected, name
