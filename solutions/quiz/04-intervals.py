"""Question makers for chapter 4, on confidence intervals."""

import math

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
    ["Confidence $N$", *(f"{level}%" for level in Z)], ["$z_N$", *(f"{z:.3f}" for z in Z.values())]
)
MODELS = ["Model P", "Model Q", "Model R", "Model S"]


def z_on(paper: Paper) -> float:
    """Look up the question's confidence level in its table."""
    levels = paper.numbers("$N$ | #% | #% | #% | #% | #% |")
    return paper.rows["$z_N$"][levels.index(paper.number("#% confidence"))]


@maker()
def wald_margin(rng: Generator) -> Number:
    task, n, level = pick(rng, TASKS), pick(rng, range(250, 1501, 50)), pick(rng, [90, 95, 99])
    errors = round(n * rng.uniform(0.1, 0.3))
    need(errors >= 30)
    interval = course_utils.error_interval(errors, n, confidence=level / 100, method="wald")
    p, z, margin = interval.estimate, Z[level], interval.high - interval.estimate
    one_tail = course_utils.z_value(2 * level / 100 - 1)
    se = margin / z
    return Number(
        text=f"""
            A {task.model} makes {errors} errors on {n:,} fresh random {task.rows}.
            {Z_TABLE}
            What is the margin, the part after the ±, of the Wald interval for its true error at
            {level}% confidence?
        """,
        answer=margin,
        mistakes=[
            (se, "That is the standard error. The margin is $z_N$ times as large."),
            (
                one_tail * se,
                f"That uses {one_tail:.3f}, which leaves {100 - level}% in *each* tail.",
            ),
            (level / 100 * se, f"That multiplies by {level / 100}, where $z_N$ belongs."),
            (margin / n**0.5, "That divides by $n$ outside the root. It belongs under it."),
            (2 * margin, "That is the whole width of the interval, which is twice the margin."),
            (z * (p / n) ** 0.5, r"That leaves out the factor $1 - \hat p$."),
            (z * (0.25 / n) ** 0.5, "That puts 0.5 in place of the sample error."),
            (margin * (n / errors) ** 0.5, "That divides by the number of errors, not of rows."),
            (p + margin, "That is the upper end of the interval, not its margin."),
        ],
        decimals=4,
        worked=rf"""
            The sample error is $\hat p = {errors}/{n} = {p:.4f}$, so the standard error is
            $\sqrt{{{p:.4f} \times {1 - p:.4f}/{n}}} = {se:.5f}$. The margin is {z:.3f} times that,
            or {margin:.4f}.
        """,
    )


@wald_margin.check
def _(paper: Paper) -> float:
    errors, n = paper.numbers("# errors on # fresh")
    p = errors / n
    return z_on(paper) * (p * (1 - p) / n) ** 0.5


@maker()
def where_wald_fails(rng: Generator) -> Choice:
    # The test set with few errors is never the smallest, and seldom has the lowest error.
    sizes = [pick(rng, range(100, 161, 10)), pick(rng, range(200, 2001, 100))]
    sound = [(round(n * rng.uniform(max(0.05, 32 / n), 0.4)), n) for n in sizes]
    sound.append((4 * int(rng.integers(9, 25)), 40_000))
    few = (int(rng.integers(1, 4)), pick(rng, range(200, 1001, 100)))
    tests = dict(zip(MODELS, shuffled(rng, [few, *sound]), strict=True))
    answer = next(name for name, test in tests.items() if test == few)
    wald = course_utils.error_interval(*few, method="wald")
    wilson = course_utils.error_interval(*few)
    rows = [[name, n, f"{errors / n:.2%}"] for name, (errors, n) in tests.items()]
    return Choice(
        text=f"""
            Four models were each tested on fresh random {pick(rng, TASKS).rows}. A report gives a
            95% Wald interval for the true error of each.
            {table(["", "Test rows", "Sample error"], *rows)}
            Whose interval deserves the least trust that it keeps its promise of 95%?
        """,
        answer=answer,
        options={
            name: f"Its {n:,} rows hold {errors} errors, which is plenty for the Wald interval."
            for name, (errors, n) in tests.items()
        },
        worked=f"""
            Count the errors, not the rows. {answer} made only {few[0]} in {few[1]:,} rows, and
            each of the others made over 30. With so few, Wald's interval stops too low: here at
            {wald.high:.2%}, where Wilson's reaches {wilson.high:.2%}.
        """,
    )


@where_wald_fails.check
def _(paper: Paper) -> str:
    spreads = {name: n * p / 100 * (1 - p / 100) for name, (n, p) in paper.rows.items()}
    (name,) = [name for name, spread in spreads.items() if spread < 10]
    return name


INTERVALS = {
    "routine": "The Wilson interval",
    "guarantee": "The Clopper-Pearson interval",
    "picked": "Neither, as these rows shaped the model",
    "clumped": "Neither, as these rows are not independent",
}


@maker(kinds=INTERVALS)
def choose_the_interval(rng: Generator, kind: str) -> Choice:
    task, n, errors = pick(rng, TASKS), pick(rng, range(150, 901, 50)), int(rng.integers(2, 13))
    tried, days = int(rng.integers(20, 200)), int(rng.integers(2, 5))
    # Every case tells of a choice among models, of a sample and of a purpose. One detail decides.
    chosen_on = "its test set" if kind == "picked" else "a separate validation set"
    drawn = f"all from {days} randomly chosen days" if kind == "clumped" else "each drawn at random"
    is_strict = kind == "guarantee" or (kind != "routine" and rng.random() < 0.5)
    purpose = (
        "An auditor demands a coverage of at least 95%, whatever the true error is."
        if is_strict
        else "A coverage near 95% on average will do, and narrower is better."
    )
    method = "clopper-pearson" if is_strict else "wilson"
    interval = course_utils.error_interval(errors, n, method=method)
    ends = f"{interval.low:.3f} to {interval.high:.3f}"
    fair = "The rows are independent, and played no part in choosing the model."
    reasons = {
        "routine": f"{fair} Nobody needs a guarantee, so take the narrower Wilson: {ends}.",
        "guarantee": f"{fair} Only Clopper-Pearson never covers less than it says: {ends}.",
        "picked": f"The model was the best of {tried} on these very rows, so {errors} errors "
        "flatter it. An interval allows for luck, not for bias. Test it on fresh rows.",
        "clumped": f"Rows from one day are alike, so these {n} tell us little more than {days} "
        "days do. Both recipes take them as independent, and would be too narrow.",
    }
    flaw = {"picked": "the test set chose the model", "clumped": "the rows come in clumps"}.get(
        kind
    )
    return Choice(
        text=f"""
            A {task.model} was picked as the best of {tried} on {chosen_on}. Conditions change from
            day to day, and you want its true error over the whole year. The test set holds {n} of
            the year's {task.rows}, {drawn}, and it makes {errors} errors on them. {purpose}

            Which interval should you report?
        """,
        answer=INTERVALS[kind],
        options={
            INTERVALS["routine"]: f"No recipe is honest here, since {flaw}."
            if flaw
            else "Its coverage dips below 95% for some true errors, which the auditor forbids.",
            INTERVALS["guarantee"]: f"Its guarantee does not hold here, since {flaw}."
            if flaw
            else "It would be honest, but it is wider, for a guarantee that nobody asked for.",
            INTERVALS["picked"]: "The model was picked on other rows, which does the test no harm.",
            INTERVALS["clumped"]: "Each row was drawn at random, so the rows are independent.",
        },
        worked=reasons[kind],
    )


@choose_the_interval.check
def _(paper: Paper) -> str:
    fits = {
        "shaped the model": "on its test set" in paper,
        "not independent": "chosen days" in paper,
    }
    (flaw,) = [flaw for flaw, holds in fits.items() if holds] or [None]
    return flaw or ("Clopper-Pearson" if "at least 95%" in paper else "Wilson")


@maker(kinds=["below", "above"])
def read_the_intervals(rng: Generator, side: str) -> Choice:
    task, percent = pick(rng, TASKS), int(rng.integers(8, 21))
    limit, towards = percent / 100, -1 if side == "below" else 1
    # Each is a test set's size, and how far its error lies towards the side that is asked about.
    designs = [
        (rng.integers(1500, 3000), rng.uniform(0.18, 0.28)),  # It is shown to be there.
        (rng.integers(40, 80), rng.uniform(0.3, 0.45)),  # It looks further, but on few rows.
        (rng.integers(1000, 3000), rng.uniform(-0.05, 0.07)),
        (rng.integers(1000, 3000), rng.uniform(-0.35, -0.25)),
    ]
    found = [
        course_utils.error_interval(round(n * limit * (1 + towards * shift)), n)
        for n, shift in designs
    ]
    need(all(min(abs(i.low - limit), abs(i.high - limit)) > 0.05 * limit for i in found))
    need([i.low < limit < i.high for i in found] == [False, True, True, False])
    intervals = dict(zip(MODELS, shuffled(rng, found), strict=True))
    answer = next(name for name, interval in intervals.items() if interval is found[0])

    def draw(ax) -> None:
        for name, i in intervals.items():
            reach = [[i.estimate - i.low], [i.high - i.estimate]]
            ax.errorbar([i.estimate], [name], xerr=reach, fmt="o", capsize=4)
        ax.axvline(limit, linestyle="--", color="black", linewidth=1)
        ax.set(xlabel=f"error (the dashed line is at {limit:.2f})", ylim=(3.5, -0.5))

    alt = " ".join(
        f"{name}: {i.estimate:.3f}, from {i.low:.3f} to {i.high:.3f}."
        for name, i in intervals.items()
    )
    return Choice(
        text=f"""
            Four teams each built a {task.model}, and tested it on fresh random {task.rows} of their
            own. The figure shows each sample error with its 95% Wilson interval.

            Which team can claim, from its own interval, that its model's true error is {side}
            {limit:.2f}?
        """,
        figure=Figure(draw, alt=f"Four sample errors with their intervals. {alt}", height=2),
        answer=answer,
        options={
            name: f"Its interval holds {limit:.2f}, so its true error could be on either side, "
            "wherever the dot lies."
            if i.low < limit < i.high
            else f"Its whole interval lies on the other side of {limit:.2f}."
            for name, i in intervals.items()
        },
        worked=f"""
            The whole interval has to lie {side} {limit:.2f}, not only the dot. That is so for
            {answer} alone, whose interval runs from {found[0].low:.3f} to {found[0].high:.3f}.
        """,
    )


@read_the_intervals.check
def _(paper: Paper) -> str:
    is_below = "error is below" in paper
    limit = paper.number("is below #?" if is_below else "is above #?")
    ends = {name: paper.numbers(f"{name}: #, from # to #.")[1:] for name in MODELS}
    (name,) = [n for n, (low, high) in ends.items() if (high < limit if is_below else low > limit)]
    return name


@maker(shown=3)
def no_errors_seen(rng: Generator) -> Number:
    task, n = pick(rng, TASKS), int(rng.integers(400, 1201))
    # The upper end of a two-sided 90% interval leaves 5% above it.
    exact = 100 * course_utils.error_interval(0, n, confidence=0.9, method="clopper-pearson").high
    return Number(
        text=f"""
            A {task.model} makes no errors at all on {n} fresh random {task.rows}. Your manager asks
            only how *high* its true error might be.

            What one-sided upper bound can you give, with 95% confidence?
        """,
        answer=exact,
        mistakes=[
            (0, "That is Wald's 0 ± 0. A model that sometimes errs can pass a test by luck."),
            (
                100 / n,
                f"A model that errs once in {n} rows passes this test over a third of the time.",
            ),
            (196 / n, "That is $1.96/n$, but no normal curve applies to a count of 0."),
            (
                5 / n,
                "That is $0.05/n$. The 5% is the chance of a clean test, not a count of errors.",
            ),
            (5, "That is 1 minus the confidence. The bound must shrink as the test set grows."),
            (300 / n**0.5, r"That is $3/\sqrt{n}$. With no errors, the bound falls as $1/n$."),
            (98 / n**0.5, "That is Wald's margin for an error of 0.5, which the test rules out."),
            (600 / n, "That doubles $3/n$, as if it were the margin on one side of an estimate."),
        ],
        decimals=2,
        unit="%",
        worked=rf"""
            By the rule of three, the bound is about $3/{n} = {3 / n:.4f}$. Exactly, it is the $p$
            for which $(1 - p)^{{{n}}} = 0.05$, and that is {exact:.2f}%.
        """,
    )


@no_errors_seen.check
def _(paper: Paper) -> float:
    return 100 * 3 / paper.number("on # fresh")


@maker()
def rows_needed(rng: Generator) -> Number:
    task, level = pick(rng, TASKS), pick(rng, [90, 95, 99])
    percent, points = int(rng.integers(8, 31)), pick(rng, [1.5, 2, 2.5, 3, 4])
    p, m, z = percent / 100, points / 100, Z[level]
    n = z**2 * p * (1 - p) / m**2
    need(n * p >= 30)
    rows = math.ceil(n)
    one_tail = course_utils.z_value(2 * level / 100 - 1)
    return Number(
        text=f"""
            You expect a {task.model} to have a true error near {percent}%. You want to know it to
            within {points} percentage points either way, at {level}% confidence.
            {Z_TABLE}
            By Wald's margin, about how many random {task.rows} must you test it on?
        """,
        answer=rows,
        mistakes=[
            (n / z, "That does not square $z_N$."),
            (n / z**2, "That leaves out $z_N$, so it makes the *standard error* that small."),
            (
                n * (one_tail / z) ** 2,
                f"That uses {one_tail:.3f}, the value for a one-sided bound.",
            ),
            (n / 4, f"That takes the margin as {2 * m:g}, which is the interval's whole width."),
            (n * 4, f"That takes the margin as {m / 2:g}, but it is {m:g} on *each* side."),
            (n / (1 - p), "That leaves out the factor $1 - p$."),
            (n / p, "That leaves out the factor $p$."),
            (z**2 / 4 / m**2, "That plans for an error of 0.5, and ignores what you expect."),
        ],
        decimals=0,
        worked=rf"""
            Set the margin equal to {m:g}, and solve for $n$:

            $$n = \frac{{{z:.3f}^2 \times {p} \times {1 - p:.2f}}}{{{m:g}^2}} \approx {rows}.$$
        """,
    )


@rows_needed.check
def _(paper: Paper) -> float:
    p, margin = paper.number("near #%") / 100, paper.number("within # percentage") / 100
    return (z_on(paper) / margin) ** 2 * p * (1 - p)
