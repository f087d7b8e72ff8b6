"""What chapter 13's model answers find in the jobs. A `claim` cell may hold no answer."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from sklearn.metrics import f1_score, recall_score

import course_utils
from course_cli.chapter.model import load_chapter

CHAPTER = load_chapter(ROOT, "13")
JOBS = pd.read_csv(course_utils.jobs_file(clean=True))
MODELS = ["current", "weighted", "forest", "voter"]


def answer(exercise):
    names = {"np": np, "plt": plt, "course_utils": course_utils, "jobs": JOBS}
    exec(CHAPTER.model_answers[exercise], names)
    return names.get(exercise.replace("-", "_"))


def test_cleaning_the_messy_file_gives_the_clean_one():
    cleaned = answer("clean-table")(pd.read_csv(course_utils.jobs_file()), MODELS)
    pd.testing.assert_frame_equal(cleaned.sort_values("job", ignore_index=True), JOBS)


@pytest.mark.parametrize("model", MODELS)
def test_the_averages_are_scikit_learns(model):
    wanted = [
        f1_score(JOBS["actual"], JOBS[model], labels=JOBS["actual"].unique(), average=average)
        for average in ("micro", "macro")
    ]
    assert answer("f1-averages")(JOBS, model) == pytest.approx(wanted)


def test_what_the_reasons_say():
    assert round(answer("fallback-accuracy")(JOBS, "voter", "current"), 2) == 0.77
    verdicts = [answer("challenger-verdict")(JOBS, model, 0.03, 0.05, 3) for model in MODELS[1:]]
    assert verdicts == ["undecided", "worth it", "not worth it"]
    harmed = answer("harmed-slices")
    assert harmed(JOBS, "forest", "protocol", 0.05) == []
    assert harmed(JOBS, "weighted", "protocol", 0.05) == ["M"]
    assert harmed(JOBS, "weighted", "protocol", 13 * 0.05) == ["L", "M", "N"]
    assert "M" in harmed(JOBS, "voter", "protocol", 0.05)


def test_the_figure_draws_the_gains_that_the_report_quotes(monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: None)
    answer("decision-figure")
    drawn = [list(np.round(line.get_xdata(), 2)) for line in plt.gca().lines]
    plt.close()
    assert drawn[:6] == [[-0.15, -0.03], [-0.09], [0.02, 0.1], [0.06], [0.05, 0.16], [0.11]]


def test_what_else_the_report_quotes():
    recalls = recall_score(JOBS["actual"], JOBS["forest"], average=None)
    assert round(recalls.mean(), 2) == 0.7 and round(recalls[2], 2) == 0.54  # That of `moderate`.
    lows = [
        course_utils.bootstrap_interval(
            rows["actual"],
            rows["forest"],
            "accuracy",
            minus=rows["current"],
            groups=rows["slot"],
            confidence=1 - 0.05 / 13,
        ).low
        for _, rows in JOBS[JOBS["protocol"] != "K"].groupby("protocol")
    ]
    assert len(lows) == 13 and sum(low < -0.1 for low in lows) == 3
    report = CHAPTER.model_answers["decision-report"].split("**Rubric.**")[0]
    assert 200 < len(report.split()) <= 400
