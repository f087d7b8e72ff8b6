"""`course compare` on several runs of each model, and on a judge's verdicts."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import assert_refused
from sklearn import metrics as sk

from course_utils import judged_interval, seeds_interval

RUNS, JUDGED = "--better higher --runs seed", "--better higher --labels true"


def answer(result):
    assert result.returncode == 0, result.stderr
    return " ".join(result.stdout.partition("\n\n")[0].split())


def numbers(result, model):
    """The model's score and its interval, then any gap and its interval."""
    assert result.returncode == 0, result.stderr
    line = re.search(rf"^{model} +\d.*", result.stdout, re.M)[0].removeprefix(model)
    return [float(number) for number in re.findall(r"[-+]?\d[\d.]*", line)]


def ends(found):
    return pytest.approx([found.estimate, found.low, found.high], abs=5.1e-4)


@pytest.fixture
def runs():
    """The two models are much alike on average, but one run of the net was lucky."""
    rng = np.random.default_rng(0)
    skills = {"net": [0.7, 0.9, 0.72], "tree": [0.74, 0.72, 0.75, 0.73]}
    return pd.DataFrame(
        {
            f"{model}_seed{seed}": 1 * (rng.random(600) < skill)
            for model in skills
            for seed, skill in enumerate(skills[model], 1)
        }
    )


@pytest.fixture
def answers():
    """Terse is right more often, but the judge passes most of wordy's wrong answers."""
    rng, columns = np.random.default_rng(0), {}
    for model, skill, lenient in [("terse", 0.8, 0.05), ("wordy", 0.6, 0.8)]:
        right = rng.random(1000) < skill
        columns |= {model: 1 * (right | (rng.random(1000) < lenient)), f"{model}_true": 1 * right}
    return pd.DataFrame(columns | {"topic": rng.choice(["sums", "dates"], 1000)})


def labelled(answers, rows=None):
    rows = np.random.default_rng(1).random(len(answers)) < 0.2 if rows is None else rows
    return answers.assign(**{c: answers[c].where(rows) for c in ("terse_true", "wordy_true")})


@pytest.fixture
def judged(answers):
    return labelled(answers)


def test_a_lucky_run_does_not_win(compare, runs, tmp_path):
    result = compare(runs, RUNS)
    assert answer(result).startswith("net and tree could each be the best.")
    assert "more runs would help most" in answer(result)
    net, tree = runs.filter(like="net").T, runs.filter(like="tree").T
    assert numbers(result, "net") == ends(seeds_interval(net))
    assert numbers(result, "tree")[3:] == ends(seeds_interval(tree, net))
    page = BeautifulSoup((tmp_path / "p-comparison.html").read_text("utf-8"), "html.parser").text
    assert "crossed random effects" in page and "luck of training is not" not in page
    assert f"{net.mean(axis=1).min():.3f} to {net.mean(axis=1).max():.3f}" in page


@pytest.mark.parametrize(("better", "best"), [("higher", "tree"), ("lower", "rule")])
def test_runs_can_be_compared_with_a_fixed_model(compare, runs, better, best):
    frame = runs.filter(like="tree").assign(rule=runs.index % 2)
    said = answer(compare(frame, f"--better {better} --runs seed"))
    assert said.startswith(f"{best} is shown to be the best") and "only one run: 'rule'" in said


@pytest.mark.parametrize(
    ("data", "options", "oracle"),
    [
        ("tickets", "", sk.zero_one_loss),
        ("tickets", "--metric accuracy", sk.accuracy_score),
        ("prices", "--metric mse", sk.mean_squared_error),
        ("chances", "", sk.brier_score_loss),
        ("chances", "--metric log_loss", sk.log_loss),
    ],
)
def test_a_models_score_is_the_mean_of_its_runs(compare, request, data, options, oracle):
    frame = request.getfixturevalue(data)
    gold, one, two = frame.gold, frame.iloc[:, -2], frame.iloc[:, -1]
    frame = pd.DataFrame({"gold": gold, "x/run=1": one, "x/run=2": two, "y": two})
    result = compare(frame, f"--truth gold --runs run {options}")
    found = float(re.search(r"^x +([\d.,]+) ", result.stdout, re.M)[1].replace(",", ""))
    assert found == pytest.approx((oracle(gold, one) + oracle(gold, two)) / 2, rel=0.005)
    assert "(baseline)" in result.stdout and "Two runs say little" in result.stdout


def test_runs_are_not_taken_for_rivals_in_silence(compare, runs):
    assert_refused(compare(runs, "--better higher"), "look like runs", "--runs seed")
    said = answer(compare(runs, f"--better higher --models {','.join(runs)}"))
    assert said.startswith("net_seed2 is shown") and "a lucky run could pass" in said
    for mark in ("_", "", "-s"):
        bare = runs.rename(columns=lambda name, mark=mark: name.replace("_seed", mark))
        assert "If they are runs of one model" in answer(compare(bare, "--better higher"))
    for names in (["m1", "m2", "m3"], ["depth_2", "depth_4", "linear"]):
        rivals = runs.iloc[:, :3].set_axis(names, axis=1)
        assert "runs" not in answer(compare(rivals, "--better higher"))


def test_a_seed_may_be_written_as_a_float(compare, runs):
    assert answer(compare(runs.add_suffix(".0"), RUNS)) == answer(compare(runs, RUNS))


def test_a_run_that_is_left_out_or_copied_is_pointed_out(compare, runs):
    assert "left out: 'net_seed4'" in answer(compare(runs.assign(net_seed4=None), RUNS))
    best = "net_seed2,net_seed3,tree"
    assert "left out: 'net_seed1'" in answer(compare(runs, f"{RUNS} --models {best}"))
    assert (
        "runs of 'net' score the same"
        in compare(runs.assign(net_seed4=runs.net_seed2), RUNS).stdout
    )


def test_a_long_file_is_stopped_and_the_manuals_pivot_mends_it(compare, runs):
    long = runs.rename_axis("id").reset_index().melt("id", value_name="score")
    long[["model", "seed"]] = long.pop("variable").str.split("_seed", expand=True)
    by_seed = long.pivot(index=["id", "seed"], columns="model", values="score").dropna()
    for frame in (long, by_seed.reset_index(), by_seed.reset_index("seed")):
        for options in (RUNS, "--better higher", "--better higher --group seed"):
            assert_refused(compare(frame, options), "'seed' seems to name a run", "pivot")
    named = compare(by_seed.reset_index(), "--better higher --models net,tree --group id")
    assert "this answer may be wrong" in answer(named)

    wide = long.pivot(index="id", columns=["model", "seed"], values="score")
    wide.columns = [f"{model}_seed{seed}" for model, seed in wide.columns]
    assert answer(compare(wide.to_csv(), RUNS)) == answer(compare(runs, RUNS))


def test_a_row_for_each_seed_is_said_to_leave_out_the_test_set(compare):
    text = "seed,a,b\n1,.81,.71\n2,.82,.73\n3,.8,.72\n4,.83,.72\n"
    assert "luck of that set" in answer(compare(text, "--better higher --models a,b"))


@pytest.mark.parametrize(
    ("change", "options", "says"),
    [
        (lambda f: f.drop(columns=["net_seed1", "net_seed3"]), RUNS, "its model's only run"),
        (lambda f: f.filter(like="net"), RUNS, "All the columns are runs of 'net'"),
        (lambda f: f.assign(net=f.net_seed1), RUNS, "both a column and a model"),
        (lambda f: f.assign(a_run1=f.net_seed1, a_run2=f.net_seed2), RUNS, "look like runs"),
        (lambda f: f.assign(net_seed1=f.net_seed1[5:]), RUNS, "blanks in 'net_seed1'"),
        (lambda f: f.assign(id=f.index // 2), RUNS, "keep one row for each"),
        (lambda f: f.assign(x_seedA=f.net_seed1, x_seedB=f.net_seed2), RUNS, "look like runs"),
        (lambda f: f, "--better higher --runs fold", "a number after 'fold'"),
        (lambda f: f.assign(day=1), f"{RUNS} --group day", "can't be combined"),
        (lambda f: f, "--truth net_seed1 --runs seed --metric f1", "needs a mean"),
    ],
)
def test_runs_that_cannot_be_compared_are_refused(compare, runs, change, options, says):
    assert_refused(compare(change(runs), options), says)


def test_the_labels_overturn_a_judge_that_favours_the_worse_model(compare, judged, tmp_path):
    assert judged.wordy.mean() > judged.terse.mean() + 0.05
    result = compare(judged, JUDGED)
    assert answer(result).startswith("terse is shown to be the best")
    assert "may be wrong" not in result.stdout and "Check these" not in result.stdout
    assert numbers(result, "terse") == ends(judged_interval(judged.terse, judged.terse_true))
    gap = judged_interval(judged.wordy - judged.terse, judged.wordy_true - judged.terse_true)
    assert numbers(result, "wordy")[3:] == ends(gap)
    page = BeautifulSoup((tmp_path / "p-comparison.html").read_text("utf-8"), "html.parser").text
    assert "prediction-powered" in page and f"{judged.wordy.mean():.3f}" in page
    assert answer(compare(judged, "--better lower --labels true")).startswith("wordy is shown")


def test_the_verdicts_may_be_marked_too(compare, judged):
    marked = judged.rename(columns={"terse": "Judge: terse", "wordy": "Judge: wordy"})
    assert_refused(compare(marked, JUDGED), "--judge")
    assert answer(compare(marked, f"{JUDGED} --judge judge")) == answer(compare(judged, JUDGED))
    alone = compare(marked.filter(like="Judge"), "--better higher")
    assert "may favour the worse model" in answer(alone)


def test_a_judges_winner_is_not_named_in_silence(compare, answers, judged):
    assert_refused(compare(answers, "--better higher"), "add --labels true")
    by_hand = judged.rename(columns=lambda name: name.replace("true", "hand"))
    assert_refused(compare(by_hand, "--better higher --blanks wrong"), "add --labels hand")
    for blanks in ("", "--blanks drop", "--blanks wrong"):
        assert_refused(compare(judged, f"--better higher {blanks}"), "add --labels true")
    said = answer(compare(judged, "--better higher --models terse,wordy"))
    assert said.startswith("wordy is shown") and "add --labels true" in said


@pytest.mark.parametrize("picked", ["wordy == 0", "terse != wordy", "wordy != wordy_true"])
def test_labels_picked_for_the_verdicts_are_refused(compare, answers, picked):
    result = compare(labelled(answers, answers.eval(picked)), JUDGED)
    assert_refused(result, "not a random sample", "Pick rows at random")


def test_labels_only_where_two_even_models_differ_are_refused(compare):
    terse, wordy = np.random.default_rng(0).integers(2, size=(2, 400))
    frame = pd.DataFrame({"terse": terse, "wordy": wordy, "terse_true": terse, "wordy_true": wordy})
    assert_refused(compare(labelled(frame, terse != wordy), JUDGED), "'terse' and 'wordy' differ")


def test_labels_from_one_part_of_the_file_put_the_answer_in_doubt(compare, answers, judged):
    assert "from row 2 to 101" in answer(compare(labelled(answers, answers.index < 100), JUDGED))
    one_topic = labelled(answers, (answers.topic == "sums") & (answers.index % 4 == 0))
    assert "unlike the others in 'topic'" in answer(compare(one_topic, JUDGED))
    signed = judged.assign(checked_by=np.where(judged.terse_true.notna(), "marker", ""))
    assert "may be wrong" not in answer(compare(signed, JUDGED))


def test_a_row_needs_labels_for_every_model_or_for_none(compare, judged):
    row = judged.terse_true.first_valid_index()
    judged.loc[row, "terse_true"] = None
    assert_refused(compare(judged, JUDGED), f"row {row + 2}, blank in 'terse_true'")
    said = compare(judged, f"{JUDGED} --blanks drop").stdout
    assert f"1,000 rows, {judged.terse_true.count()} of them with true labels" in said


def test_labels_on_every_row_are_compared_by_themselves(compare, answers):
    assert_refused(compare(answers, JUDGED), "no verdict to correct", "--models")
    said = answer(compare(answers, "--better higher --models terse_true,wordy_true"))
    assert said.startswith("terse_true is shown") and "--labels" not in said


@pytest.mark.parametrize(
    ("change", "options", "says"),
    [
        (lambda f: f.assign(terse_true=None), JUDGED, "no true labels in 'terse_true'"),
        (lambda f: labelled(f, f.index < 1), JUDGED, "Fewer than 2 rows have a true label"),
        (lambda f: f.fillna(-1), JUDGED, "stands for no label"),
        (lambda f: f.fillna(0), JUDGED, "stands for no label"),
        (lambda f: f.assign(wordy_true=f.wordy_true * 100), JUDGED, "on one scale"),
        (
            lambda f: f.assign(**f.filter(like="true").replace(0, np.nan)),
            f"{JUDGED} --blanks drop",
            "Every true label is 1",
        ),
        (
            lambda f: f.rename(columns={"terse": "terse_judge", "wordy": "wordy_judge"}),
            "--better higher --labels judge --judge true",
            "fill more rows than the verdicts",
        ),
        (lambda f: f.assign(terse=1 - f.terse), JUDGED, "run against its true labels"),
        (lambda f: f.assign(terse="pass"), JUDGED, "'pass' where a number is needed"),
        (lambda f: f.drop(columns="wordy"), JUDGED, "no column of verdicts for 'wordy'"),
        (lambda f: f.drop(columns="wordy_true"), JUDGED, "found only 'terse'"),
        (lambda f: f, "--better higher --labels human", "No column is named by a model and"),
        (lambda f: f, "--better higher --judge judge", "--judge needs --labels"),
        (lambda f: f, "--labels true", "Give --better"),
        (lambda f: f, f"{JUDGED} --runs seed", "can't be combined"),
    ],
)
def test_verdicts_that_cannot_be_corrected_are_refused(compare, judged, change, options, says):
    assert_refused(compare(change(judged), options), says)


def test_a_model_with_no_labels_is_not_passed_over_in_silence(compare, judged):
    assert "Not compared, for want of true labels: 'third'" in answer(
        compare(judged.assign(third=judged.index % 2), JUDGED)
    )


def test_a_long_file_of_verdicts_is_stopped(compare, judged):
    parts = [
        pd.DataFrame({"model": model, "judge": judged[model], "true": judged[f"{model}_true"]})
        for model in ("terse", "wordy")
    ]
    for options in (JUDGED, f"{JUDGED} --judge judge", "--better higher"):
        assert_refused(compare(pd.concat(parts), options), "seems to name a model on each row")
