"""Question makers for chapter 6, on cross-validation and comparing learners."""

import numpy as np
from scipy import stats

import course_utils
from course_cli.publishing.quiz.maker import (
    TASKS,
    Choice,
    Figure,
    Generator,
    Number,
    Paper,
    maker,
    need,
    pick,
    shuffled,
    table,
)

T_95 = {10: 2.262, 15: 2.145, 20: 2.093, 30: 2.045, 50: 2.010, 100: 1.984}  # By number of splits.


def differences_with(mean: float, s: float, k: int) -> np.ndarray:
    """Return k differences that have this mean and standard deviation."""
    steps = np.arange(k) - (k - 1) / 2
    return mean + s * steps / steps.std(ddof=1)


POINTS = ["Point P", "Point Q", "Point R", "Point S"]


@maker()
def what_the_average_estimates(rng: Generator) -> Choice:
    task, k, fold = pick(rng, TASKS), pick(rng, [3, 4, 5]), pick(rng, range(40, 201, 10))
    n, m = k * fold, (k - 1) * fold
    floor, excess = rng.uniform(0.1, 0.2), rng.uniform(0.1, 0.16)

    def true(size):
        return floor + excess * (fold / size) ** 0.8

    def training(size):
        return floor - 0.6 * excess * (fold / size) ** 0.8

    # Both curves are marked at two sizes, so that the layout gives nothing away.
    marked = [m, pick(rng, [fold, n])]
    cases = shuffled(rng, [(curve, size) for curve in (true, training) for size in marked])
    points = dict(zip(POINTS, cases, strict=True))
    answer = POINTS[cases.index((true, m))]

    def draw(ax) -> None:
        sizes = np.linspace(0.8 * fold, 1.1 * n, 80)
        ax.plot(sizes, true(sizes), "-", color="black", label="true error")
        ax.plot(sizes, training(sizes), "--", color="black", label="training error")
        for name, (curve, size) in points.items():
            ax.plot(size, curve(size), "o", color="black")
            ax.annotate(name[-1], (size, curve(size)), xytext=(2, 5), textcoords="offset points")
        ax.set(xlabel="training rows", ylabel="mean error", xticks=range(fold, n + 1, fold))
        ax.legend(loc="upper right")

    objections = {
        n: f"No round trains on all {n:,} rows. The final hypothesis does, but is not tested.",
        fold: f"A round *tests* on {fold} rows. It trains on all the others.",
    }
    alt = " ".join(
        f"{name}: {curve.__name__} error at {size} rows." for name, (curve, size) in points.items()
    )
    return Choice(
        text=f"""
            The figure shows the learning curves of a learner for a {task.model}, averaged over many
            training sets. You have {n:,} random {task.rows}, and run {k}-fold cross-validation.

            The average of the {k} fold errors is an unbiased estimate of the error at which point?
        """,
        figure=Figure(draw, alt=f"Two learning curves, with four points marked. {alt}"),
        answer=answer,
        options={
            name: "That is a training error, but every fold is tested on rows that were held out."
            if curve is training
            else objections.get(size, "")
            for name, (curve, size) in points.items()
        },
        worked=f"""
            Each round trains on {k - 1} folds of {fold}, or {m} rows, and is tested on rows that it
            never saw. So the average estimates the learner's expected true error at {m} rows:
            {answer}.
        """,
    )


@what_the_average_estimates.check
def _(paper: Paper) -> str:
    n, k = paper.number("have # random"), paper.number("run #-fold")
    (name,) = [name for name in POINTS if f"{name}: true error at {n - n / k:.0f} rows" in paper]
    return name


FLAWS = {
    "blocks": "The folds are not random samples of the rows",
    "best fold": "The error that is quoted was picked for being low",
    "plain t": "The test takes the differences to be independent",
    "stopping": "The result decided how many splits were run",
    "none": "Nothing: the study follows good practice",
}


@maker(kinds=FLAWS)
def referee_the_study(rng: Generator, kind: str) -> Choice:
    task, n, k = pick(rng, TASKS), pick(rng, range(300, 901, 20)), pick(rng, [5, 10])
    splits = pick(rng, [20, 30, 40, 50])
    dealt = (
        f"cut the table into {k} consecutive blocks"
        if kind == "blocks"
        else f"dealt each class at random into {k} folds"
    )
    quoted = "lowest" if kind == "best fold" else "mean"
    run = (
        f"We added random half-and-half splits until, at {splits}, the difference was significant"
        if kind == "stopping"
        else f"We ran the {splits} random half-and-half splits that we had planned, and the "
        "difference was significant"
    )
    test = (
        "paired t test, with standard error $s/\\sqrt{k}$"
        if kind == "plain t"
        else "corrected t test"
    )
    reasons = {
        "blocks": "The table is sorted by label, so blocks of it hold quite different mixes of the "
        "classes from their training sets. Shuffle, and stratify.",
        "best fold": f"The lowest of {k} errors mostly marks the easiest fold, so it flatters the "
        "model. Quote the mean.",
        "plain t": "Splits of one data set share its luck, so $s/\\sqrt{k}$ is far too small, and "
        "false alarms are common. Use the corrected t.",
        "stopping": "Each look is another chance of a false alarm, and more splits are not more "
        "data. Fix the number beforehand.",
        "none": "The folds are stratified, the mean is quoted, and the corrected t is used on a "
        "number of splits that was fixed beforehand.",
    }
    objections = {
        "blocks": "The rows were dealt at random, so the order of the table does no harm.",
        "best fold": "The mean of all the folds is quoted.",
        "plain t": "The corrected t allows for the rows that the splits share.",
        "stopping": "The number of splits was planned.",
        "none": f"There is a flaw. {FLAWS[kind]}.",
    }
    return Choice(
        text=f"""
            A study of a {task.model} says: "Our {n} random {task.rows} are listed with the
            {task.positive} ones first. To cross-validate our learner we {dealt}. We retrained it on
            all the rows, and quote the {quoted} of the {k} test errors. We also compared it with
            the usual learner, retraining both on each split. {run} by the {test}."

            What is wrong with the study?
        """,
        answer=FLAWS[kind],
        options={FLAWS[flaw]: why for flaw, why in objections.items()},
        worked=reasons[kind],
    )


@referee_the_study.check
def _(paper: Paper) -> str:
    safeguards = {
        "at random into": "not random samples",
        "the mean of": "being low",
        "corrected t": "independent",
        "had planned": "how many splits",
    }
    (flaw,) = [flaw for words, flaw in safeguards.items() if words not in paper] or ["Nothing"]
    return flaw


@maker()
def corrected_margin(rng: Generator) -> Number:
    task, k = pick(rng, TASKS), pick(rng, [10, 15, 20, 30])
    n_test = pick(rng, range(80, 251, 10))
    n_train = n_test * pick(rng, [2, 3, 4])
    mean, s = int(rng.integers(8, 45)) / 1000, int(rng.integers(18, 50)) / 1000
    result = course_utils.compare_resampled(differences_with(mean, s, k), n_train, n_test)
    margin, t, ratio = result.high - result.estimate, T_95[k], n_test / n_train
    return Number(
        text=rf"""
            Two learners for a {task.model} were retrained on each of {k} random splits of one data
            set, with {n_train:,} rows for training and {n_test} for testing. The differences in
            error have a mean of {mean:.3f} and a standard deviation of $s = {s:.3f}$.

            What is the margin, the part after the ±, of the 95% corrected t interval? Use
            $t = {t:.3f}$.
        """,
        answer=margin,
        mistakes=[
            (t * s / k**0.5, "That is the plain t, which takes the splits to be independent."),
            (margin / k**0.5, r"That divides by $\sqrt{k}$ again. The $1/k$ has done so already."),
            (margin / t, "That is the standard error. The margin is $t$ times as large."),
            (t * s * ratio**0.5, "That leaves out the $1/k$."),
            (t * s * (1 / k + ratio), "That leaves out the square root."),
            (
                t * s * (1 / k + n_test / (n_train + n_test)) ** 0.5,
                "That divides the test rows by all the rows, not by the training rows.",
            ),
            (t * s * (1 / k + 1 / ratio) ** 0.5, "That has the ratio of the rows upside down."),
            (t * s * (k**-0.5 + ratio**0.5), "That adds standard deviations. Add the variances."),
            (t * s * (1 + ratio) ** 0.5, "That has 1 where $1/k$ belongs."),
            (2 * margin, "That is the whole width of the interval, which is twice the margin."),
        ],
        decimals=4,
        worked=rf"""
            The correction adds $n_\text{{test}} / n_\text{{train}}$ to the plain $1/k$:

            $${t:.3f} \times {s:.3f} \times \sqrt{{\frac{{1}}{{{k}}}
            + \frac{{{n_test}}}{{{n_train}}}}} = {margin:.4f}.$$
        """,
    )


@corrected_margin.check
def _(paper: Paper) -> float:
    n_train, n_test = paper.numbers("with # rows for training and # for")
    s, k = paper.number("$s = #$"), paper.number("each of # random")
    return paper.number("$t = #$") * (s**2 / k + s**2 * n_test / n_train) ** 0.5


STUDIES = ["Study P", "Study Q", "Study R", "Study S"]


@maker()
def which_study_holds(rng: Generator) -> Choice:
    task = pick(rng, TASKS)
    # Each is a number of splits, a corrected t and a standard deviation. Only the first holds up,
    # and another has more splits and a larger plain t. A third often has a larger mean.
    designs = [
        (pick(rng, [15, 20, 30]), rng.uniform(2.6, 3.1), rng.uniform(0.01, 0.022)),
        (100, rng.uniform(1.5, 1.7), rng.uniform(0.01, 0.025)),
        (pick(rng, [20, 30, 50]), rng.uniform(1.2, 1.7), rng.uniform(0.03, 0.045)),
        (pick(rng, [10, 15, 50]), rng.uniform(0.9, 1.5), rng.uniform(0.008, 0.02)),
    ]
    rows, corrected = [], {}
    for name, (k, t, s) in zip(STUDIES, shuffled(rng, designs), strict=True):
        n_test, times = pick(rng, range(200, 601, 50)), pick(rng, [1, 2])
        s, root = round(s, 3), (1 / k + 1 / times) ** 0.5
        mean = round(t * s * root, 3)
        result = course_utils.compare_resampled(
            differences_with(mean, s, k), times * n_test, n_test
        )
        corrected[name] = (mean / (s * root), result.significant)
        plain = f"{mean / s * k**0.5:.1f}"
        rows.append([name, k, times * n_test, n_test, f"{mean:.3f}", f"{s:.3f}", plain])
    (answer,) = [name for name, (_, is_significant) in corrected.items() if is_significant]
    head = ["", "Splits", "Training rows", "Test rows", "Mean", "$s$", "Plain $t$"]
    return Choice(
        text=f"""
            Four studies each compare two learners for a {task.model}, on random splits of one data
            set. The table gives the mean and standard deviation of the differences in error. All
            four claim a significant difference.
            {table(head, *rows)}
            Which claim survives the corrected t test? Take $t$ above 2.2 as significant.
        """,
        answer=answer,
        options={
            name: f"Its corrected $t$ is only {t:.1f}. The plain $t$ counts splits as new data."
            for name, (t, _) in corrected.items()
        },
        worked=rf"""
            Divide each mean by $s\,\sqrt{{1/k + n_\text{{test}} / n_\text{{train}}}}$. From P to S
            that gives {", ".join(f"{t:.1f}" for t, _ in corrected.values())}. Only {answer} is
            above 2.2.
        """,
    )


@which_study_holds.check
def _(paper: Paper) -> str:
    (name,) = [
        name
        for name, (k, n_train, n_test, mean, s, _) in paper.rows.items()
        if mean > 2.2 * s * (1 / k + n_test / n_train) ** 0.5
    ]
    return name


@maker(shown=3)
def five_by_two(rng: Generator) -> Number:
    task = pick(rng, TASKS)
    deltas = np.round(rng.normal(rng.uniform(0.01, 0.04), 0.02, (5, 2)), 2) + 0.0  # No −0.00.
    first, variances = deltas[0, 0], (deltas[:, 0] - deltas[:, 1]) ** 2 / 2
    need(first > 0 and deltas.mean() > 0 and np.count_nonzero(variances) >= 4)
    t = stats.t.isf(course_utils.compare_5x2cv(deltas).pvalue / 2, df=5)
    spread = first / t
    rows = [
        [f"Fold {i + 1}", *(f"{d:.2f}".replace("-", "−") for d in deltas[:, i])] for i in (0, 1)
    ]
    return Number(
        text=rf"""
            Two learners for a {task.model} were compared by 5x2cv. These are the differences in
            error.
            {table(["Repeat", 1, 2, 3, 4, 5], *rows)}
            What is Dietterich's $t$? The variance of repeat $j$ is
            $s_j^2 = (\delta_{{j1}} - \delta_{{j2}})^2 / 2$.
        """,
        answer=t,
        mistakes=[
            (deltas.mean() / spread, "That puts the mean of all ten on top, not the very first."),
            (deltas[0].mean() / spread, "That puts the first repeat's mean on top."),
            (t / 5**0.5, "That adds the five variances, and does not average them."),
            (t / 2**0.5, "That does not halve the squares."),
            (t * 2**0.5, "That divides the sum of the five variances by 10, not by 5."),
            (t * 5**0.5, r"That divides the standard deviation by $\sqrt{5}$, as if for a mean."),
            (
                deltas.mean() / deltas.std(ddof=1) * 10**0.5,
                "That is the plain t, which takes the ten differences to be independent.",
            ),
        ],
        decimals=2,
        worked=rf"""
            The five variances add up to {variances.sum():.5f}, so their mean is
            {variances.mean():.5f}. The test measures only the very first difference against that:
            $t = {first:.2f} / \sqrt{{{variances.mean():.5f}}} = {t:.2f}$.
        """,
    )


@five_by_two.check
def _(paper: Paper) -> float:
    first, second = paper.rows["Fold 1"], paper.rows["Fold 2"]
    squares = sum((a - b) ** 2 for a, b in zip(first, second, strict=True))
    return first[0] / (squares / 10) ** 0.5


TESTS = {
    "retrained": "The corrected t test",
    "frozen, by fold": "The paired t test, with no correction",
    "frozen, by row": "McNemar's test",
}


@maker(kinds=TESTS, shown=3)
def hypothesis_or_learner(rng: Generator, kind: str) -> Choice:
    task, k, size = pick(rng, TASKS), pick(rng, [5, 8, 10]), pick(rng, range(200, 601, 20))
    by_row = kind == "frozen, by row" or (kind == "retrained" and rng.random() < 0.5)
    kept = "every prediction" if by_row else "only the two errors on each fold"
    if kind == "retrained":
        models = "For each fold, you train a tree and a network on the other folds"
        aim = "which method to train on such data in future"
        reason = (
            "The claim is about learners, which were retrained on overlapping rows. The "
            "differences share the luck of one data set, and only the corrected t allows for that."
        )
        objections = {
            "frozen, by fold": "The test folds are disjoint, but the training sets overlap.",
            "frozen, by row": "It compares two fixed hypotheses, and ignores the luck of training.",
        }
    else:
        models = "You have a tree and a network, each tuned by cross-validation on other rows"
        aim = "which of the two to put into service as it is"
        reason = "The claim is about two fixed hypotheses, however they were made. " + (
            "Their results can be paired row by row."
            if by_row
            else f"All that is left is {k} differences, and these are independent."
        )
        objections = {
            "retrained": "Nothing was retrained between folds, so no correction is needed.",
            "frozen, by fold": "It would be valid, but it throws away the results of single rows.",
            "frozen, by row": "It needs the discordant rows, which were not kept.",
        }
    return Choice(
        text=f"""
            You need a {task.model}, and deal {k * size:,} random {task.rows} into {k} folds.
            {models}. You test both on each fold, and keep {kept}. You want to know {aim}.

            Which test makes the best honest use of your results?
        """,
        answer=TESTS[kind],
        options={words: objections.get(test, "") for test, words in TESTS.items()},
        worked=reason,
    )


@hypothesis_or_learner.check
def _(paper: Paper) -> str:
    if "on the other folds" in paper:
        return "corrected t"
    return "McNemar" if "every prediction" in paper else "no correction"
