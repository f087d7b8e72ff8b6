"""Question makers for chapter 3, on the binomial and the central limit theorem."""

import math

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

Z = {level: course_utils.z_value(level / 100) for level in (80, 90, 95, 98, 99)}
Z_TABLE = table(
    ["$N$", *(f"{level}%" for level in Z)], ["$z_N$", *(f"{z:.3f}" for z in Z.values())]
)


@maker(kinds=["exactly", "at least"])
def chance_of_two_errors(rng: Generator, event: str) -> Number:
    task, n, p = pick(rng, TASKS), int(rng.integers(5, 13)), int(rng.integers(8, 31)) / 100
    none, one, two = stats.binom.pmf([0, 1, 2], n, p)
    patterns, q = math.comb(n, 2), f"{1 - p:.2f}"
    mistakes = [
        (1 - none - one - two, "That is the chance of *more* than 2 errors."),
        (none + one + two, "That is the chance of *at most* 2 errors."),
        (p**2, "That is the chance that two given rows are both wrong."),
    ]
    if event == "exactly":
        answer = two
        mistakes += [
            (two / patterns, f"That is one pattern of 2 errors, and there are {patterns}."),
            (two / patterns * n, f"That counts {n} patterns of 2 errors, not {patterns}."),
            (2 * two, "That counts each pair of rows twice, once in each order."),
            (patterns * p**2, f"That leaves out the chance that the other {n - 2} are right."),
            (1 - none - one, "That is the chance of 2 errors *or more*."),
        ]
        worked = rf"""
            There are ${n} \times {n - 1}/2 = {patterns}$ ways to choose the two wrong rows. So the
            chance is ${patterns} \times {p}^2 \times {q}^{{{n - 2}}} = {two:.3f}$.
        """
    else:
        answer = 1 - none - one
        mistakes += [
            (two, "That is the chance of *exactly* 2 errors."),
            (1 - none, "That is the chance of at least 1 error."),
            (1 - one, "That takes away the chance of 1 error, but not that of none."),
            (none + one, "That is the chance of *fewer* than 2 errors."),
            (1 - none - one / n, f"That counts one pattern with 1 error, and there are {n}."),
        ]
        worked = rf"""
            No errors have the chance ${q}^{{{n}}} = {none:.4f}$, and one error has
            ${n} \times {p} \times {q}^{{{n - 1}}} = {one:.4f}$. Take both from 1, and
            {answer:.3f} is left.
        """
    return Number(
        text=f"""
            A {task.model} has a true error of {p}. You try it on {n} independent random
            {task.rows}.

            What is the probability that it makes {event} 2 errors?
        """,
        answer=answer,
        mistakes=mistakes,
        within=(0, 1),
        worked=worked,
    )


@chance_of_two_errors.check
def _(paper: Paper) -> float:
    p, n = paper.number("true error of #."), paper.number("on # independent")
    if "exactly" in paper:
        return n * (n - 1) / 2 * p**2 * (1 - p) ** (n - 2)
    return 1 - (1 - p) ** n - n * p * (1 - p) ** (n - 1)


@maker()
def how_far_it_strays(rng: Generator) -> Number:
    task, n, level = pick(rng, TASKS), pick(rng, range(150, 901, 50)), pick(rng, [90, 95, 99])
    p, z = int(rng.integers(10, 36)) / 100, Z[level]
    sigma, one_tail = (p * (1 - p) / n) ** 0.5, course_utils.z_value(2 * level / 100 - 1)
    distance = z * sigma
    return Number(
        text=f"""
            A {task.model} has a true error of {p}. It will be tested on {n} independent random
            {task.rows}.
            {Z_TABLE}
            With probability about {level}%, its sample error will land within what distance of
            {p}, on either side?
        """,
        answer=distance,
        mistakes=[
            (sigma, r"That is one $\sigma$, which takes in only about 68% of test sets."),
            (one_tail * sigma, f"That uses {one_tail:.3f}, leaving {100 - level}% in *each* tail."),
            (z * sigma**2, "That uses the variance of the sample error. Take its root."),
            (distance / n**0.5, "That divides by $n$ outside the root. It belongs under it."),
            (distance * n**0.5, "That uses the standard deviation of one row, not of an average."),
            (2 * distance, "That is the width of the whole range, from one end to the other."),
            (z * (p / n) ** 0.5, "That leaves out the factor $1 - p$."),
            (distance / p**0.5, "That divides by the expected number of errors, not of rows."),
            (p + distance, "That is the upper end of the range, not its distance from the truth."),
        ],
        decimals=4,
        within=(0, 1),
        worked=rf"""
            The sample error is about normal around the true error, with
            $\sigma = \sqrt{{{p} \times {1 - p:.2f}/{n}}} = {sigma:.5f}$. The middle {level}% lies
            within ${z:.3f}\,\sigma = {distance:.4f}$.
        """,
    )


@how_far_it_strays.check
def _(paper: Paper) -> float:
    p, n = paper.number("true error of #."), paper.number("on # independent")
    levels = paper.numbers("$N$ | #% | #% | #% | #% | #% |")
    return paper.rows["$z_N$"][levels.index(paper.number("about #%"))] * (p * (1 - p) / n) ** 0.5


@maker()
def more_than_bad_luck(rng: Generator) -> Choice:
    # Each is a range of sizes and one of z. The smallest test set often has the widest gap in
    # error, and the largest the most errors too many.
    designs = [
        (range(600, 2501, 100), (3.2, 4)),
        (range(60, 101, 10), (1, 1.6)),
        (range(10_000, 30_001, 1000), (0.9, 1.6)),
        (range(600, 2501, 100), (0.5, 1.6)),
    ]
    tests = []
    for sizes, span in designs:
        n, p = pick(rng, sizes), int(rng.integers(8, 31)) / 100
        need(n * p * (1 - p) >= 10)
        spread = (n * p * (1 - p)) ** 0.5
        errors = round(n * p + rng.uniform(*span) * spread)
        tests.append((p, n, errors, (errors - n * p) / spread))
    named = {
        task.model.capitalize(): test
        for task, test in zip(shuffled(rng, TASKS), shuffled(rng, tests), strict=False)
    }
    answer = next(name for name, test in named.items() if test is tests[0])
    p, n, errors, z = tests[0]
    rows = [[name, f"{p:.2f}", n, errors] for name, (p, n, errors, _) in named.items()]
    return Choice(
        text=f"""
            Four models in service each had a known true error. Today each was tested on
            independent random rows, and did worse than that.
            {table(["Model", "True error", "Test rows", "Errors"], *rows)}
            Whose result is the hardest to put down to luck?
        """,
        answer=answer,
        options={
            name: f"Its {errors:,} errors, against {n * p:,.0f} expected, are only {z:.1f} "
            "standard deviations too many. Luck often does that."
            for name, (p, n, errors, z) in named.items()
        },
        worked=rf"""
            Measure each excess in standard deviations. The {answer.lower()} should make about
            {n * p:.0f} errors, give or take $\sqrt{{{n} \times {p} \times {1 - p:.2f}}} =
            {(n * p * (1 - p)) ** 0.5:.1f}$, so {errors} is {z:.1f} standard deviations too many.
            Each of the others is within 2.
        """,
    )


@more_than_bad_luck.check
def _(paper: Paper) -> str:
    (name,) = [
        name
        for name, (p, n, errors) in paper.rows.items()
        if errors / n > p + 2.5 * (p * (1 - p) / n) ** 0.5
    ]
    return name


TIMES = ["a repair", "a delivery", "a call to a help desk", "a model's training run"]
HISTOGRAMS = {
    (False, False): "The times in one sample",
    (False, True): "The times in one sample, each standardised",
    (True, False): "The means of the samples",
    (True, True): "The standardised means of the samples",
}


@maker(kinds=HISTOGRAMS)
def name_the_histogram(rng: Generator, kind: tuple[bool, bool]) -> Choice:
    of_means, is_standardised = kind
    mean, n = int(rng.integers(20, 61)), pick(rng, range(400, 901, 100))
    sd = round(mean * rng.uniform(0.75, 0.9))
    # The mean of gamma draws is a gamma draw too.
    each = n if of_means else 1
    values = rng.gamma(each * (mean / sd) ** 2, sd**2 / mean / each, n)
    if is_standardised:
        values = (values - mean) / (sd / each**0.5)
    heights, edges = np.histogram(values, 15)
    tallest = heights.argmax()
    need(6 <= tallest <= 8 if of_means else tallest <= 2)

    def draw(ax) -> None:
        ax.stairs(heights, edges, fill=True, color="0.6")
        ax.set(xlabel="value", ylabel="count")

    alt = (
        f"A histogram. Its bars run from {edges[0]:.1f} to {edges[-1]:.1f}, and the tallest stands "
        f"at {edges[tallest : tallest + 2].mean():.1f}."
    )
    looks = {
        (False, False): f"be skewed, with a mean near {mean} and a standard deviation near {sd}",
        (False, True): "have a mean near 0 and still be skewed, as standardising keeps the shape",
        (True, False): f"form a narrow bell around {mean}, with a standard deviation near "
        rf"${sd}/\sqrt{{{n}}} = {sd / n**0.5:.1f}$",
        (True, True): "form a bell around 0, with a standard deviation near 1",
    }
    return Choice(
        text=f"""
            The time that {pick(rng, TIMES)} takes is strongly skewed, with a mean of {mean} minutes
            and a standard deviation of {sd}. Someone draws {n} samples, each of {n} independent
            times, and makes this histogram of {n} numbers.

            What does it show?
        """,
        figure=Figure(draw, alt=alt, height=1.9),
        answer=HISTOGRAMS[kind],
        options={name: f"Those would {looks[key]}." for key, name in HISTOGRAMS.items()},
        worked=f"""
            Averaging makes a bell, and standardising moves the mean to 0. This histogram is
            {"a bell" if of_means else "skewed"}, and lies around {0 if is_standardised else mean}.
            {HISTOGRAMS[kind]}{"," if kind == (False, True) else ""} should {looks[kind]}.
        """,
    )


@name_the_histogram.check
def _(paper: Paper) -> str:
    low, high, peak = paper.numbers("from # to #, and the tallest stands at #.")
    if high - peak > 2 * (peak - low):
        return "each standardised" if low < 0 else "The times in one sample"
    return "standardised means" if low < 0 else "The means"


OBSTACLES = {
    "rare": "No: too few errors are expected",
    "clumped": "No: the rows are not independent",
    "trained": "No: the model depends on these rows",
    "nothing": "Yes: nothing here stands in the way",
}


@maker(kinds=OBSTACLES)
def does_the_curve_apply(rng: Generator, kind: str) -> Choice:
    task, n, weeks = pick(rng, TASKS), pick(rng, range(1000, 5001, 500)), int(rng.integers(3, 7))
    # Every case has a small true error, so only the product with n tells.
    p = round(rng.uniform(*((1, 3) if kind == "rare" else (25, 60))) / n, 4)
    variance = n * p * (1 - p)
    drawn = f"all from {weeks} random weeks" if kind == "clumped" else "each drawn at random"
    trained = "half of these" if kind == "trained" else f"{n // 2:,} other"
    product = rf"$n\,p\,(1-p)$ is about {variance:.0f}"
    reasons = {
        "rare": f"Here {product}, well short of 10. The count piles up against 0, so use the "
        "binomial.",
        "clumped": f"Rows from one week share its luck. With only {weeks} weeks, the sample error "
        "scatters more widely than the formula says.",
        "trained": "The model was fitted to half of these rows, so it errs less on them than $p$ "
        "says. The curve needs a model that was fixed before the rows were drawn.",
        "nothing": f"The rows are independent and played no part in training, and {product}, "
        "which is over 10.",
    }
    return Choice(
        text=rf"""
            A {task.model} has good weeks and bad ones, and a true error of $p = {p:g}$ over the
            year. It is scored on $n$ = {n:,} of the year's {task.rows}, {drawn}. It was trained on
            {trained} {task.rows}.

            Does a normal curve with mean $p$ and $\sigma = \sqrt{{p\,(1-p)/n}}$ describe such a
            sample error well?
        """,
        answer=OBSTACLES[kind],
        options={
            OBSTACLES["rare"]: f"The true error is small, but {product}, which is enough.",
            OBSTACLES["clumped"]: "Each row was drawn at random, so they are independent.",
            OBSTACLES["trained"]: "It was trained on other rows.",
            OBSTACLES["nothing"]: reasons[kind],
        },
        worked=reasons[kind],
    )


@does_the_curve_apply.check
def _(paper: Paper) -> str:
    p, n = paper.number("$p = #$"), paper.number("$n$ = # of")
    fits = {
        "too few": n * p * (1 - p) < 10,
        "not independent": "random weeks" in paper,
        "depends on": "half of these" in paper,
    }
    (obstacle,) = [words for words, holds in fits.items() if holds] or ["Yes"]
    return obstacle


@maker()
def sigma_by_days(rng: Generator) -> Number:
    task, each, centre = (
        pick(rng, TASKS),
        pick(rng, [200, 300, 400, 500]),
        int(rng.integers(12, 25)),
    )
    gaps = rng.integers(-8, 9, 3)
    gaps = np.array(shuffled(rng, [*gaps, -gaps.sum()]))  # A whole mean keeps the sums short.
    scores, squares, s = centre + gaps, np.sum(gaps**2), gaps.std(ddof=1)
    by_rows = (centre * (100 - centre) / (4 * each)) ** 0.5
    need(scores.min() >= 3 and s / 2 > 1.5 * by_rows)
    return Number(
        text=f"""
            A {task.model} has good days and bad ones. It is tested on {each} {task.rows} from each
            of four random days.
            {table(["Day", 1, 2, 3, 4], ["Error", *(f"{score}%" for score in scores)])}
            Its sample error is {centre}%. What is your estimate of that figure's standard
            deviation, in percentage points?
        """,
        answer=s / 2,
        mistakes=[
            (by_rows, f"That takes all {4 * each:,} rows as independent, but they share days."),
            (s / (4 * each) ** 0.5, "That divides $s$ by the root of the rows. Count the days."),
            (s / 4, "That divides $s$ by 4, not by its root."),
            (gaps.std() / 2, "That divides the squares by 4. For $s$, divide by $k - 1 = 3$."),
            (s, "That is $s$, the spread of one day's score. An average of four is steadier."),
            (s / 3**0.5, r"That divides $s$ by $\sqrt{3}$. The $k - 1$ belongs only inside $s$."),
            (squares**0.5 / 2, "That never divides the sum of squares by $k - 1$."),
            (s**2 / 4, "That is the variance of the sample error. Take its root."),
        ],
        decimals=2,
        worked=rf"""
            The days are the independent draws. Their squared distances from {centre} add up to
            {squares}, so $s = \sqrt{{{squares}/3}} = {s:.3f}$. Then
            $\sigma \approx s/\sqrt{{4}} = {s / 2:.2f}$.
        """,
    )


@sigma_by_days.check
def _(paper: Paper) -> float:
    scores = paper.rows["Error"]
    k, mean = len(scores), sum(scores) / len(scores)
    return (sum((score - mean) ** 2 for score in scores) / (k - 1) / k) ** 0.5
