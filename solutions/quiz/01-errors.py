"""Question makers for chapter 1, on measuring error."""

import numpy as np

import course_utils
from course_cli.publishing.quiz.maker import (
    TASKS,
    Choice,
    Figure,
    Generator,
    Number,
    Paper,
    Task,
    maker,
    need,
    pick,
    shuffled,
    table,
)


def as_rows(tn: int, fp: int, fn: int, tp: int) -> tuple[np.ndarray, np.ndarray]:
    """Return labels and predictions that have this confusion matrix."""
    counts = [tn, fp, fn, tp]
    return np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts)


def matrix(task: Task, tn: int, fp: int, fn: int, tp: int) -> str:
    return table(
        ["", "Not flagged", "Flagged"],
        [f"Truly {task.negative}", tn, fp],
        [f"Truly {task.positive}", fn, tp],
    )


SCORES = {
    "precision": course_utils.precision,
    "recall": course_utils.recall,
    "false-positive rate": course_utils.false_positive_rate,
}


@maker(kinds=SCORES)
def score_from_matrix(rng: Generator, score: str) -> Number:
    task, n = pick(rng, TASKS), pick(rng, range(300, 1001, 50))
    positives = round(n * rng.uniform(0.1, 0.4))
    tp = round(positives * rng.uniform(0.5, 0.9))
    fp = round((n - positives) * rng.uniform(0.05, 0.25))
    fn, tn = positives - tp, n - positives - fp
    flagged, positive, negative = f"flagged {task.rows}", task.positive, task.negative
    # Each share that the matrix offers: its part, its whole, and the question that it answers.
    shares = {
        "precision": (tp, tp + fp, f"of the {flagged}, the share that are {positive}"),
        "recall": (tp, tp + fn, f"of the {positive} {task.rows}, the share flagged"),
        "false-positive rate": (
            fp,
            fp + tn,
            f"of the {task.rows} that are {negative}, the share flagged",
        ),
        "accuracy": (tp + tn, n, f"of all the {task.rows}, the share judged rightly"),
        "error": (fp + fn, n, f"of all the {task.rows}, the share judged wrongly"),
        "share of alarms that are false": (fp, tp + fp, "1 minus the precision"),
        "share of positives that are missed": (fn, tp + fn, "1 minus the recall"),
        "share of negatives left alone": (tn, fp + tn, "1 minus the false-positive rate"),
        "share of all rows that are true positives": (tp, n, "its whole is the entire table"),
        "share of all rows that are false positives": (fp, n, "its whole is the entire table"),
        "share of unflagged rows that are positive": (fn, fn + tn, "it reads the wrong column"),
        "share of unflagged rows that are negative": (tn, fn + tn, "it reads the wrong column"),
    }
    part, whole, meaning = shares.pop(score)
    answer = SCORES[score](*as_rows(tn, fp, fn, tp))
    return Number(
        text=f"""
            A {task.model} flags the {task.rows} that it takes to be {positive}, the positive
            class. Here is how it did on {n:,} random {task.rows}.
            {matrix(task, tn, fp, fn, tp)}
            What is its {score}?
        """,
        answer=answer,
        mistakes=[
            (top / bottom, f"That is {top}/{bottom}, the {name}: {what}.")
            for name, (top, bottom, what) in shares.items()
        ],
        worked=f"The {score} is, {meaning}: ${part}/{whole} = {answer:.3f}$.",
    )


@score_from_matrix.check
def _(paper: Paper) -> float:
    (tn, fp), (fn, tp) = paper.rows.values()
    if "its precision" in paper:
        return tp / (tp + fp)
    return tp / (tp + fn) if "its recall" in paper else fp / (fp + tn)


QUESTIONS_OF_USERS = {
    "Precision": [
        "When one of the {rows} is flagged, how often is it really {positive}?",
        "We follow up every flag. What share of that work will be wasted?",
    ],
    "Recall": [
        "What share of the {rows} that are {positive} will slip through?",
        "If one of the {rows} is {positive}, how likely is it to be flagged?",
    ],
    "False-positive rate": [
        "What share of the {rows} that are {negative} will be left in peace?",
        "If one of the {rows} is {negative}, how likely is it to be flagged all the same?",
    ],
    "Accuracy": [
        "What share of the {rows} will end up in the wrong group, whichever group that is?",
        "If I take one of the {rows} at random, how likely is the verdict on it to be right?",
    ],
}
WHOLES = {
    "Precision": "the {rows} that are flagged",
    "Recall": "the {rows} that are truly {positive}",
    "False-positive rate": "the {rows} that are truly {negative}",
    "Accuracy": "all the {rows}",
}


# To see that a question asks for 1 minus a metric is a step more, so each question is a kind.
@maker(kinds=[(metric, which) for which in (0, 1) for metric in QUESTIONS_OF_USERS])
def choose_the_metric(rng: Generator, kind: tuple[str, int]) -> Choice:
    metric, which = kind
    task = pick(rng, TASKS)
    whole = {name: text.format(**task._asdict()) for name, text in WHOLES.items()}
    return Choice(
        text=f"""
            A {task.model} will see about {pick(rng, range(2000, 20001, 1000)):,} {task.rows} a
            week, of which {rng.integers(2, 16)}% are {task.positive}, the positive class. It flags
            those that it takes to be {task.positive}. Someone who will rely on it asks:
            "{QUESTIONS_OF_USERS[metric][which].format(**task._asdict())}"

            Which metric, or 1 minus which metric, answers that?
        """,
        answer=metric,
        options={
            name: f"That is a share of {whole[name]}. The question is about {whole[metric]}."
            for name in whole
        },
        worked=f"""
            Reword the question so that it begins "Of ...". It is about {whole[metric]}, and the
            metric with that denominator is the {metric.lower()}.
        """,
    )


FORECASTS = [
    ("the delay of a flight", "Flight", "minutes"),
    ("how long a delivery takes", "Delivery", "minutes"),
    ("how long a repair takes", "Repair", "hours"),
    ("how long a house takes to sell", "House", "days"),
]


@maker(kinds=["mean absolute error", "root mean squared error"])
def regression_error(rng: Generator, measure: str) -> Number:
    what, row, unit = pick(rng, FORECASTS)
    actual, misses = rng.integers(25, 90, 5), rng.integers(-18, 19, 5)
    need(misses.min() < 0 < misses.max())
    predicted, sizes = actual + misses, np.abs(misses)
    mae = course_utils.mean_absolute_error(actual, predicted)
    mse = course_utils.mean_squared_error(actual, predicted)
    mistakes = [
        (abs(misses.mean()), "That lets misses of opposite signs cancel before it averages."),
        (np.median(sizes), "That is the middle one of the misses' sizes, not a mean."),
        (mae**0.5, "That is the root of the mean absolute error. Only squares need a root."),
        ((5 * mse) ** 0.5 / 5, "That takes the root of the sum of squares, and then divides by 5."),
        ((5 * mse) ** 0.5, "That is the root of the *sum* of squares. It was never divided by 5."),
        (sizes.sum(), "That is the sum of the misses' sizes. It was never divided by 5."),
        (mse, "That is the mean squared error, which is in squared units."),
    ]
    if measure == "mean absolute error":
        answer, terms = mae, " + ".join(map(str, sizes))
        mistakes.append((mse**0.5, "That is the root mean squared error."))
        mistakes.append((sizes.sum() / 4, "That divides by 4. A mean error divides by all 5 rows."))
        steps = f"The mean of their sizes is $({terms})/5 = {mae:.1f}$ {unit}."
    else:
        answer, terms = mse**0.5, " + ".join(map(str, sizes**2))
        mistakes.append((mae, "That is the mean absolute error, in which nothing is squared."))
        mistakes.append(((5 * mse / 4) ** 0.5, "That divides by 4, not by all 5 rows."))
        steps = f"""The mean of their squares is $({terms})/5 = {mse:.1f}$, and its root is
            {answer:.1f} {unit}."""
    return Number(
        text=f"""
            A model predicts {what}, in {unit}. Here is a small test set.
            {table([row, 1, 2, 3, 4, 5], ["Actual", *actual], ["Predicted", *predicted])}
            What is its {measure}?
        """,
        answer=answer,
        mistakes=mistakes,
        decimals=1,
        unit=unit,
        worked=f"""
            The misses, predicted minus actual, are ${", ".join(map(str, misses))}$. {steps}
        """,
    )


@regression_error.check
def _(paper: Paper) -> float:
    misses = [a - b for a, b in zip(paper.rows["Actual"], paper.rows["Predicted"], strict=True)]
    if "absolute" in paper:
        return sum(abs(miss) for miss in misses) / len(misses)
    return (sum(miss**2 for miss in misses) / len(misses)) ** 0.5


@maker()
def beat_the_baseline(rng: Generator) -> Choice:
    tasks = shuffled(rng, TASKS)[:4]
    shares = [pick(rng, range(*span)) for span in [(2, 8), (8, 16), (16, 30), (30, 45)]]
    shares, winner = shuffled(rng, shares), rng.integers(4)
    rows, options = [], {}
    for place, (task, share) in enumerate(zip(tasks, shares, strict=True)):
        labels, _ = as_rows(100 - share, 0, share, 0)
        baseline = 100 * course_utils.accuracy(labels, np.zeros(100, int))
        gain = share * rng.uniform(0.3, 0.6) if place == winner else -rng.uniform(0.3, 2.5)
        name, accuracy = task.model.capitalize(), baseline + gain
        rows.append([name, f"{share}%", f"{accuracy:.1f}%"])
        options[name] = f"Its {accuracy:.1f}% is below the {baseline:.0f}% of never flagging."
    name, share, accuracy = rows[winner]
    return Choice(
        text=f"""
            Four models do four different jobs. Each was tested on 50,000 random rows from its job.
            {table(["Model", "Share of positives", "Accuracy"], *rows)}
            Which is the only one that is more accurate than the best constant prediction?
        """,
        answer=name,
        options=options,
        worked=f"""
            The best constant is the most common class, here always "negative", and its accuracy is
            100% minus the share of positives. For the {name.lower()} that is
            {100 - shares[winner]}%, which {accuracy} beats. Each of the others is below its own
            baseline, however high its accuracy looks.
        """,
    )


@beat_the_baseline.check
def _(paper: Paper) -> str:
    (name,) = [name for name, (p, right) in paper.rows.items() if right > max(p, 100 - p)]
    return name


@maker(kinds=["recall", "precision"])
def choose_the_threshold(rng: Generator, required: str) -> Choice:
    task, thresholds = pick(rng, TASKS), [0.2, 0.4, 0.6, 0.8]
    curves: dict[str, list[float]] = {"precision": [], "recall": []}
    caught = rng.integers(186, 197) - np.cumsum([0, *rng.integers(26, 44, 3)])
    real = rng.uniform(0.25, 0.4) + np.cumsum([0, *rng.uniform(0.13, 0.19, 3)])
    for tp, share in zip(caught, real, strict=True):
        rows = as_rows(0, round(tp / share) - tp, 200 - tp, tp)
        curves["precision"].append(course_utils.precision(*rows))
        curves["recall"].append(course_utils.recall(*rows))
    other = "precision" if required == "recall" else "recall"
    # The requirement lies well clear of every point, so that the figure is easy to read.
    best = rng.integers(4)
    least = round((curves[required][best] - 0.065) * 20) / 20
    rows_text, positive = task.rows, task.positive
    wishes = {
        "recall": f"At least {least:.0%} of the {rows_text} that are {positive} must be flagged. "
        "Given that, as large a share of the flags as possible should be right.",
        "precision": f"At least {least:.0%} of the flags must be right. Given that, as many as "
        f"possible of the {rows_text} that are {positive} should be flagged.",
    }

    def draw(ax) -> None:
        ax.plot(thresholds, curves["precision"], marker="o", label="precision")
        ax.plot(thresholds, curves["recall"], marker="s", label="recall")
        ax.set(xlabel="threshold", xticks=thresholds, ylim=(0.1, 1), yticks=np.arange(2, 11) / 10)
        ax.grid(axis="y")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)

    points = zip(thresholds, curves["precision"], curves["recall"], strict=True)
    alt = " ".join(f"At {t}, precision is {p:.2f} and recall is {r:.2f}." for t, p, r in points)
    return Choice(
        text=f"""
            A {task.model} gives {task.rows} a score, and flags them as {positive} if it reaches a
            threshold. The figure shows four thresholds, tried on a large random test set.

            {wishes[required]} Which threshold do you choose?
        """,
        figure=Figure(draw, alt=f"Precision and recall against the threshold. {alt}"),
        answer=str(thresholds[best]),
        options={
            str(threshold): f"Its {required} is about {value:.2f}, short of {least:.2f}."
            if value < least
            else f"Its {required} is enough, but so is that at {thresholds[best]}, where the "
            f"{other} is higher."
            for threshold, value in zip(thresholds, curves[required], strict=True)
        },
        worked=f"""
            The requirement is a {required} of at least {least:.2f}, and the wish is for {other}. At
            {thresholds[best]} the {required} is about {curves[required][best]:.2f}, and no
            threshold that meets the requirement has a higher {other} than its
            {curves[other][best]:.2f}.
        """,
    )


@choose_the_threshold.check
def _(paper: Paper) -> str:
    points = paper.every("At #, precision is # and recall is #.")
    least = paper.number("At least #%") / 100
    if "must be flagged" in paper:
        return str(max((precision, at) for at, precision, recall in points if recall >= least)[1])
    return str(max((recall, at) for at, precision, recall in points if precision >= least)[1])


@maker()
def precision_in_use(rng: Generator) -> Number:
    task, each, percent = pick(rng, TASKS), pick(rng, [200, 400, 500]), int(rng.integers(3, 16))
    tp, fp = round(each * rng.uniform(0.65, 0.95)), round(each * rng.uniform(0.04, 0.2))
    fn, tn, share = each - tp, each - fp, percent / 100
    tested = as_rows(tn, fp, fn, tp)
    recall, rate = course_utils.recall(*tested), course_utils.false_positive_rate(*tested)
    on_test = course_utils.precision(*tested)
    real, false = share * recall, (1 - share) * rate
    answer = real / (real + false)
    return Number(
        text=f"""
            A {task.model} was tested on {each} random {task.rows} of each class.
            {matrix(task, tn, fp, fn, tp)}
            Where it will be used, {percent}% of the {task.rows} are {task.positive}. If it treats
            each class as it did in the test, what share of its flags will be right there?
        """,
        answer=answer,
        mistakes=[
            (on_test, "That is the precision on the test set, where half the rows are positive."),
            (recall, "That is the recall: a share of the positives, not of the flags."),
            (1 - rate, "That is 1 minus the false-positive rate: a share of the negatives."),
            (1 - answer, "That is the share of its flags that will be *wrong*."),
            (real, "That is the right flags as a share of all rows, not of the flags."),
            (real + false, "That is the share of all rows that will be flagged."),
            (real / false, "That divides the right flags by the wrong ones, not by all flags."),
            (share * on_test, "That scales the test's precision. Weight each class, then divide."),
            (real / (real + rate), f"That leaves out the negatives' weight of {1 - share:.2f}."),
        ],
        within=(0, 1),
        worked=rf"""
            The test still tells us how each class is treated: the recall is
            ${tp}/{each} = {recall:.4g}$ and the false-positive rate is ${fp}/{each} = {rate:.4g}$.
            Of all rows in use, ${share} \times {recall:.4g} = {real:.4f}$ are flagged rightly, and
            ${1 - share:.2f} \times {rate:.4g} = {false:.4f}$ wrongly. So the precision is
            ${real:.4f}/{real + false:.4f} \approx {answer:.3f}$.
        """,
    )


@precision_in_use.check
def _(paper: Paper) -> float:
    (tn, fp), (fn, tp) = paper.rows.values()
    positives = paper.number("used, #% of")  # Among 100 rows.
    right, wrong = positives * tp / (tp + fn), (100 - positives) * fp / (fp + tn)
    return right / (right + wrong)
