"""What `course compare` decides, what it asks about, and the page that it writes."""

import os
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import ROOT, assert_refused, course
from scipy import stats
from sklearn import metrics as sk


def score(result, model):
    assert result.returncode == 0, result.stderr
    return float(re.search(rf"^{model} +([\d.,]+) ", result.stdout, re.M)[1].replace(",", ""))


def test_it_works_from_the_students_release_without_the_instructors_tools(tmp_path, tickets):
    assert course("release", tmp_path / "course.zip", cwd=ROOT).returncode == 0
    with zipfile.ZipFile(tmp_path / "course.zip") as archive:
        archive.extractall(tmp_path)
    tickets.to_csv(tmp_path / "tickets.csv", index=False)
    released = tmp_path / "model-evaluation-course"
    command = [
        sys.executable,
        "-v",
        "-m",
        "course_cli",
        "compare",
        "tickets.csv",
        "--truth",
        "gold",
    ]
    environment = os.environ | {"PYTHONPATH": str(released)}
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
    )
    assert result.stdout.startswith(
        "net and forest could each be the best.\ntree is shown to be worse."
    )
    assert re.search(r"about [\d,]+ more rows", result.stdout)
    assert str(released / "course_cli" / "compare" / "page.py") in result.stderr
    imported = set(re.findall(r"^import '(\w+)", result.stderr, re.M))
    assert "pandas" in imported and not imported & {"nbgrader", "sqlalchemy", "sphinx"}
    assert "could each be the best" in (tmp_path / "tickets-comparison.html").read_text("utf-8")


def test_it_says_what_it_took_each_column_for(compare, tickets):
    said = compare(tickets.assign(day=tickets.id // 10), "--truth gold --group day").stdout
    assert "The right answers: gold (3 classes, 'café', 'late delivery' and 'refund')." in said
    assert "Models, read as labels: forest, net and tree." in said
    assert "Clusters: day." in said and "more clusters, on top of these 20," in said
    assert "answers): region." in said and "identify things): id." in said


@pytest.mark.parametrize(
    ("data", "options", "oracle"),
    [
        ("tickets", "", sk.zero_one_loss),
        ("tickets", "--metric macro-F1", lambda y, p: sk.f1_score(y, p, average="macro")),
        ("tickets", "--metric recall --positive Refund", lambda y, p: sk.recall_score(y == "refund", p == "refund")),
        ("prices", "", sk.mean_absolute_error),
        ("prices", "--metric mse", sk.mean_squared_error),
        ("chances", "", sk.brier_score_loss),
        ("chances", "--metric log_loss", sk.log_loss),
        ("chances", "--metric auc", sk.roc_auc_score),
        ("chances_of_0", "--metric auc --positive 0", lambda y, p: sk.roc_auc_score(y == 0, p)),
    ],
)  # fmt: skip
def test_scores_are_scikit_learns(compare, request, data, options, oracle):
    frame = request.getfixturevalue(data)
    result, model = compare(frame, f"--truth gold {options}"), frame.columns[-1]
    expected = oracle(frame.gold, frame[model])
    assert score(result, model) == pytest.approx(expected, abs=6e-4, rel=5e-3 * (expected > 1))


def test_a_column_of_probabilities_for_each_class(compare, tickets):
    rng, classes = np.random.default_rng(0), ["refund", "café", "late delivery"]
    frame = tickets[["gold"]].copy()
    for model in ("net", "big_net"):
        frame[[f"{model}_{name}" for name in classes]] = rng.dirichlet([3, 3, 3], 200)
    expected = sk.log_loss(frame.gold, frame[sorted(frame.columns[1:4])])
    for options in ("", "--models net,big_net"):
        result = compare(frame, f"--truth gold --metric log_loss {options}")
        assert score(result, "net") == pytest.approx(expected, abs=6e-4)


def test_models_that_are_only_numbered_are_not_classes(compare, chances):
    said = compare(chances.rename(columns={"a": "net_0", "b": "net_1"})).stdout
    assert said.startswith("net_0 is shown to be")


def test_scores_with_no_truth_need_their_direction(compare, chances):
    scores = chances[["a"]].assign(b=(chances.a + chances.b / 5).clip(0, 1), question="why?")
    assert_refused(compare(scores, ""), "--truth", "--better")
    higher, lower = compare(scores, "--better higher"), compare(scores, "--better lower")
    assert higher.stdout.startswith("b is shown") and lower.stdout.startswith("a is shown")
    low, high = stats.ttest_rel(scores.b, scores.a).confidence_interval()
    assert f"{low:+.3f} to {high:+.3f}" in lower.stdout
    assert_refused(compare(scores.assign(tokens=900), "--better higher"), "'tokens'", "--models")


def test_whole_numbers_are_not_guessed_at(compare):
    ratings = pd.DataFrame(
        {"gold": [1, 2, 3, 4] * 20, "near": [2, 1, 4, 3] * 20, "wild": [4, 2, 3, 1] * 20}
    )
    assert_refused(compare(ratings), "--metric error", "--metric mae")
    as_classes = compare(ratings, "--truth gold --metric error --models near,wild")
    assert as_classes.stdout.startswith("wild is shown")
    assert compare(ratings, "--truth gold --metric mae").stdout.startswith("near is shown")


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda d: d.assign(gold=d.gold.map({0: "no", 1: "yes"})), "", "--positive: 'no' or 'yes'"),
        (lambda d: d.assign(c=d.a.round()), "", "labels in 'c', and perhaps probabilities"),
        (lambda d: d.assign(a=d.a * 9 - 4, b=d.b * 9 - 4), "", "--metric auc"),
        (lambda d: d.assign(a=d.a.replace(d.a[4], 1.5)), "", "1.5, which is not a probability"),
        (lambda d: d.round().assign(b=lambda d: 2 * d.b - 1), "--models a,b", "'b' has '-1.0'"),
        (lambda d: d.round().assign(fold=d.index % 7), "", "'fold' may or may not be a model"),
        (lambda d: d.round().assign(b=0), "--metric precision", "'b' is 0/0"),
        (lambda d: d.assign(gold=d.a + d.index), "--metric f1", "holds amounts"),
        (lambda d: d.assign(day=1), "--group day", "has one value"),
        (lambda d: d.assign(day=["", *"xyz" * 99, "x", "y"]), "--group day", "'day' (row 2)"),
        (lambda d: d.assign(user=d.index), "--by user", "--group"),
        (lambda d: d.round(1), "--metric f1 --models a,b", "'a' holds fractions"),
        (lambda d: d, "--metric best", "--metric error, accuracy"),
        (lambda d: d, "--models a,gold", "out of --models"),
        (lambda d: d, "--better higher", "--better is for scores"),
        (lambda d: d, "--out p.csv", "not an .html file"),
    ],
)
def test_what_has_two_readings_or_none_gets_one_line(compare, chances, change, options, words):
    assert_refused(compare(change(chances), f"--truth gold {options}"), words)


def test_a_slice_in_which_the_leader_loses_comes_first_but_luck_does_not(compare):
    def part(name, only_a, only_b):
        rows = ["0,1"] * only_a + ["1,0"] * only_b + ["1,1"] * 20
        return "".join(f"{name},{row}\n" for row in rows)

    # On its own, 10 against 2 has p = 0.02.
    usual = "topic,a,b\n" + part("law", 0, 80) + part("art", 10, 2)
    assert "worse than b where topic is art" in compare(usual, "--better higher --by topic").stdout
    many = usual + "".join(part(f"other {n}", 3, 3) for n in range(8))
    assert "In no slice is a shown" in compare(many, "--better higher --by topic").stdout


def test_a_class_that_lies_in_one_cluster_names_no_winner(compare, chances):
    flags = chances.round().assign(day=chances.index % 5 * (1 - chances.gold))
    said = compare(flags, "--truth gold --metric f1 --group day").stdout
    assert said.startswith("a and b could each") and "too few to measure the luck" in said


def test_copied_rows_are_no_evidence_once_grouped(compare, tickets):
    copied = pd.concat([tickets] * 30)
    kept = compare(copied.drop(columns="id"), "--truth gold --copies keep")
    assert kept.stdout.startswith("net is shown to be the best")
    assert compare(copied, "--truth gold --group id").stdout.startswith("net and forest could")


def test_text_from_the_file_stays_text(compare, tickets, tmp_path):
    odd = "<script>x</script>[red]{{1+1}}\x1b[2J"
    frame = tickets.rename(columns={"forest": odd}).replace({"north": "<img src=x>", "café": "<i>"})
    said = compare(frame, "--truth gold --by region").stdout
    assert "[red]{{1+1}}" in said and "\x1b" not in said
    page = BeautifulSoup((tmp_path / "p-comparison.html").read_text("utf-8"), "html.parser")
    assert not page.select("script, img, i, link, [src], [href]")
    assert all(text in page.text for text in (odd[:-4], "<img src=x>", "'<i>'"))


def test_only_an_earlier_comparison_is_written_over(compare, prices, tmp_path):
    compare(prices)
    first = (tmp_path / "p-comparison.html").read_bytes()
    assert compare(prices).returncode == 0
    assert (tmp_path / "p-comparison.html").read_bytes() == first
    (tmp_path / "mine.html").write_text("my notes")
    assert_refused(compare(prices, "--truth gold --out mine.html"), "mine.html exists")
    assert (tmp_path / "mine.html").read_text() == "my notes"


@pytest.mark.slow
def test_twenty_models_and_ten_slices_print_on_two_sheets(compare, tickets, tmp_path, browser):
    from axe_playwright_python.sync_playwright import Axe

    rng = np.random.default_rng(0)
    for n in range(17):
        tickets[f"model {n}"] = tickets.gold.where(rng.random(200) > 0.1 + n / 50, "refund")
    compare(tickets.assign(month=tickets.id % 10), "--truth gold --by month")
    page = browser.new_page(bypass_csp=True)
    page.goto((tmp_path / "p-comparison.html").as_uri())
    assert page.locator(".plot circle").count() == 40
    assert Axe().run(page).violations_count == 0
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="Letter"))) == 2
