"""Question makers for chapter 5, on comparing two hypotheses."""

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


@maker()
def difference_margin(rng: Generator) -> Number:
    task = pick(rng, TASKS)
    n_a, n_b = shuffled(rng, [pick(rng, range(300, 701, 50)), pick(rng, range(800, 1501, 100))])
    errors_a, errors_b = (round(n * rng.uniform(0.11, 0.28)) for n in (n_a, n_b))
    result = course_utils.compare_independent(errors_a, n_a, errors_b, n_b, method="wald")
    margin, p_a, p_b = result.high - result.estimate, errors_a / n_a, errors_b / n_b
    var_a, var_b = p_a * (1 - p_a) / n_a, p_b * (1 - p_b) / n_b
    pooled = (errors_a + errors_b) / (n_a + n_b)
    return Number(
        text=f"""
            Two versions of a {task.model} were tested on separate sets of fresh random {task.rows}.
            A made {errors_a} errors on {n_a:,}, and B made {errors_b} errors on {n_b:,}.

            What is the margin, the part after the ±, of the 95% Wald interval for A's true error
            minus B's? Use $z_N = 1.96$.
        """,
        answer=margin,
        mistakes=[
            (margin / 1.96, "That is the standard error. The margin is 1.96 times as large."),
            (1.96 * abs(var_a - var_b) ** 0.5, "That subtracts the variances. They add."),
            (1.96 * var_a**0.5, "That is A's own margin. B's test has luck in it too."),
            (1.96 * var_b**0.5, "That is B's own margin. A's test has luck in it too."),
            (margin / 2**0.5, "That averages the two variances. They add."),
            (
                1.96 * (pooled * (1 - pooled) / (n_a + n_b)) ** 0.5,
                "That is the margin of one error, measured on all the rows together.",
            ),
            (1.96 * (var_a**0.5 + var_b**0.5), "That adds the margins. It is variances that add."),
            (1.96 * (p_a / n_a + p_b / n_b) ** 0.5, r"That leaves out the factors $1 - \hat p$."),
            (0.98 * (1 / n_a + 1 / n_b) ** 0.5, "That puts 0.5 in place of each sample error."),
            (2 * margin, "That is the whole width of the interval, which is twice the margin."),
        ],
        decimals=4,
        worked=rf"""
            The test sets are independent, so the variances add:

            $$\frac{{{p_a:.4f} \times {1 - p_a:.4f}}}{{{n_a}}}
            + \frac{{{p_b:.4f} \times {1 - p_b:.4f}}}{{{n_b}}} = {var_a + var_b:.7f}.$$

            The margin is 1.96 times the root of that, or {margin:.4f}.
        """,
    )


@difference_margin.check
def _(paper: Paper) -> float:
    variance = sum(errors / n * (1 - errors / n) / n for errors, n in paper.every("# errors on #"))
    return 1.96 * variance**0.5


@maker(kinds=[2, 3, 4])  # The smaller of the two counts decides how many terms there are to add.
def exact_mcnemar(rng: Generator, fewer: int) -> Number:
    task, n = pick(rng, TASKS), pick(rng, range(150, 601, 50))
    tosses, both = 2 * fewer + int(rng.integers(3, 13)), int(rng.integers(12, 40))
    only_a, only_b = shuffled(rng, [fewer, tosses - fewer])
    p = float(course_utils.mcnemar_pvalue(only_a, only_b, method="exact"))
    ways = [math.comb(tosses, heads) for heads in range(fewer + 1)]
    just_as_uneven = 2 * ways[-1] / 2**tosses
    counts = table(
        ["", "B right", "B wrong"],
        ["A right", n - tosses - both, only_b],
        ["A wrong", only_a, both],
    )
    return Number(
        text=rf"""
            Two versions of a {task.model} were tested on the same {n} fresh random {task.rows}.
            {counts}
            What is the two-sided p-value of the *exact* McNemar test? A fair coin gives $k$ heads
            in $m$ tosses with probability $m! / (k!\,(m-k)!\,2^m)$.
        """,
        answer=p,
        mistakes=[
            (p / 2, "That is one tail. As uneven a split the other way counts too."),
            (just_as_uneven, "That counts splits just as uneven, but not the more uneven ones."),
            (just_as_uneven / 2, "That is the probability of this very split, and of no other."),
            (p - just_as_uneven, "That leaves out the splits that are just as uneven as ours."),
            (p - just_as_uneven / 2, "That is the mid-p value, not the exact one."),
            (
                course_utils.compare_independent(both + only_a, n, both + only_b, n).pvalue,
                "That is the pooled z test, which treats one shared test set as two separate ones.",
            ),
            (2 * p, "That doubles a sum that holds both tails already."),
            (fewer / tosses, "That is the smaller share of the discordant rows, not a p-value."),
            (1 - p, "That is the probability of a split *less* uneven than ours."),
        ],
        decimals=4,
        within=(0, 1),
        worked=rf"""
            Only the {tosses} discordant rows count, and they split {only_a} to {only_b}. Under the
            null each is a toss of a fair coin. Add the chances of {fewer} or fewer heads, and
            double the sum for the other tail:

            $$p = 2 \times \frac{{{" + ".join(map(str, ways))}}}{{2^{{{tosses}}}}} = {p:.4f}.$$
        """,
    )


@exact_mcnemar.check
def _(paper: Paper) -> float:
    only_a, only_b = int(paper.rows["A wrong"][0]), int(paper.rows["A right"][1])
    m = only_a + only_b
    as_uneven = [k for k in range(m + 1) if abs(2 * k - m) >= abs(only_a - only_b)]
    return sum(math.comb(m, k) for k in as_uneven) / 2**m


METHODS = {
    "separate": "The Newcombe interval, for two independent samples",
    "shared": "The Tango interval, from the discordant rows",
    "batches": "The paired t interval",
    "tuned": "None of them, as the test is biased",
}


@maker(kinds=METHODS)
def choose_the_method(rng: Generator, kind: str) -> Choice:
    task, batches, size = pick(rng, TASKS), int(rng.integers(6, 13)), pick(rng, range(300, 801, 50))
    tried = int(rng.integers(20, 90))
    design = pick(rng, ["separate", "shared", "batches"]) if kind == "tuned" else kind
    chosen_on = "the rows that it was then tested on" if kind == "tuned" else "a validation set"
    met = "A and B met different rows" if design == "separate" else "A and B met the same rows"
    by_row = design == "shared" or (design == "separate" and rng.random() < 0.5)
    kept = "result on every row" if by_row else "error on each batch, and nothing else"
    reasons = {
        "separate": "The models met different rows, so nothing pairs one's results with the "
        "other's. These are two independent samples.",
        "shared": "The models met the same rows, and each row's result is known. Pairing them row "
        "by row makes the best use of that.",
        "batches": "The models met the same rows, so the data are paired. But the discordant rows "
        f"can't be counted: all that is left is {batches} independent differences.",
        "tuned": f"B was the best of {tried} on its own test rows, so its score flatters it. No "
        "interval allows for that. It needs fresh rows.",
    }
    objections = {
        "separate": "That ignores the pairing: both models met the same rows.",
        "shared": "That needs both models' results on each of the same rows.",
        "batches": "It would be valid, but it throws away the results of the single rows."
        if kind == "shared"
        else "That pairs batches which have no row in common.",
        "tuned": "B was picked on other rows, which does the test no harm.",
    }
    if kind == "tuned":
        objections = dict.fromkeys(METHODS, "It allows for luck, but not for how B was picked.")
    return Choice(
        text=f"""
            A is last year's {task.model}. B was picked as the best of {tried} on {chosen_on}. Both
            were frozen, and each was tested on {batches} batches of {size} random {task.rows}.
            {met}. The log holds each model's {kept}.

            Which interval for the difference in true error makes the best honest use of the log?
        """,
        answer=METHODS[kind],
        options={METHODS[method]: why for method, why in objections.items()},
        worked=reasons[kind],
    )


@choose_the_method.check
def _(paper: Paper) -> str:
    if "validation set" not in paper:
        return "biased"
    if "different rows" in paper:
        return "Newcombe"
    return "Tango" if "every row" in paper else "paired t"


MISREADINGS = {
    "null": "It takes the p-value for the probability that the null is true",
    "equal": "It takes a result that is not significant for proof of no difference",
    "size": "It takes the p-value for a measure of how large the difference is",
    "looks": "It lets the p-value decide when to stop adding rows",
    "none": "Nothing: the test is sound, and so is the conclusion",
}


@maker(kinds=MISREADINGS)
def referee_the_report(rng: Generator, kind: str) -> Choice:
    task, n = pick(rng, TASKS), pick(rng, range(600, 3001, 100))
    only_new, both = int(rng.integers(15, 45)), round(n * rng.uniform(0.05, 0.12))
    is_significant = kind in ("size", "looks") or (kind != "equal" and rng.random() < 0.5)
    only_old = only_new + round((2.7 if is_significant else 1.1) * (2 * only_new) ** 0.5)
    result = course_utils.compare_discordant(only_old, only_new, n)
    need(0.005 < result.pvalue < 0.04 if is_significant else result.pvalue > 0.15)
    p, interval = result.pvalue, f"{result.low:z.3f} to {result.high:.3f}".replace("-", "−")
    plan = (
        f"We tested after every 100 {task.rows}, and had a significant result by {n:,}, so we "
        "ended there."
        if kind == "looks"
        else f"We settled on {n:,} {task.rows} beforehand, and tested when all were labelled."
    )
    sound = [
        f"Two equally good models would give a split at least this uneven about {p:.0%} of the "
        "time.",
        "This is evidence, at the 5% level, that the new model has the lower true error."
        if is_significant
        else "These rows do not settle which model has the lower true error.",
    ]
    conclusion = {
        "null": f"So the chance that the two models are equally good is about {p:.0%}.",
        "equal": "That is above 0.05, so the two models have the same true error.",
        "size": f"Last year's upgrade reached only $p = {p + 0.009:.3f}$ on its own test set, so "
        "this one lowers the true error by more.",
    }.get(kind, pick(rng, sound))
    reasons = {
        "null": "A p-value is worked out by assuming that the models are equal, so it can't say "
        "how likely that is. It says how often equal models would give so uneven a split.",
        "equal": f"The 95% interval for the gain runs from {interval}. It holds 0, but real gains "
        "too. The test may only have been too small.",
        "size": "A p-value depends on the number of rows and on how often the models disagree, as "
        f"well as on the gain. For size, read the 95% interval: {interval}.",
        "looks": "Every look is another chance of a false alarm, so equal models would pass far "
        "more often than the p-value says. Fix the number of rows first.",
        "none": "The size was fixed first, the test suits shared rows, and the conclusion claims "
        "no more than the p-value shows.",
    }
    objections = {
        "null": "It gives no probability that the models are equal.",
        "equal": "It does not claim to have shown that the models are equal.",
        "size": "It draws no conclusion about the size of the gain from how small the p-value is.",
        "looks": "The number of rows was fixed beforehand, and there was one test.",
        "none": f"There is a flaw. {MISREADINGS[kind]}.",
    }
    return Choice(
        text=f"""
            A report compares two frozen versions of a {task.model} on the same fresh random rows.
            "{plan} The old model made {both + only_old} errors and the new one {both + only_new}.
            McNemar's test gives $p = {p:.3f}$. {conclusion}"

            What is wrong with the report?
        """,
        answer=MISREADINGS[kind],
        options={MISREADINGS[flaw]: why for flaw, why in objections.items()},
        worked=reasons[kind],
    )


@referee_the_report.check
def _(paper: Paper) -> str:
    signs = {
        "the chance that": "null is true",
        "the same true error": "no difference",
        "by more": "how large",
        "after every": "when to stop",
    }
    (flaw,) = [flaw for sign, flaw in signs.items() if sign in paper] or ["Nothing"]
    return flaw


PAIRS = ["Pair P", "Pair Q", "Pair R", "Pair S"]
CLAIMS = {
    "equivalent": "the two models are equivalent",
    "A": "A is better, by enough to matter",
    "B": "B is better, by enough to matter",
}


@maker(kinds=CLAIMS)
def read_the_differences(rng: Generator, claim: str) -> Choice:
    task, tolerance = pick(rng, TASKS), pick(rng, [0.01, 0.015, 0.02])
    # Each is an interval's centre and margin, in tolerances. The first supports the claim.
    if claim == "equivalent":
        shapes = [(rng.uniform(0.2, 0.45), 0.35), (0.05, 1.9), (0.7, 0.9), (-1.7, 0.4)]
    else:
        shapes = [(1.8, 0.5), (2.4, 2), (1.15, 0.55), (-2.1, 0.6)]
    side = {"A": -1, "B": 1}.get(claim, pick(rng, [-1, 1]))
    found = []
    for centre, margin in shapes:
        d, q = side * tolerance * (centre + rng.uniform(-0.15, 0.15)), rng.uniform(0.08, 0.14)
        n = round(q * (1.96 / (margin * tolerance)) ** 2)
        found.append(
            course_utils.compare_discordant(round(n * (q + d) / 2), round(n * (q - d) / 2), n)
        )
    need(all(abs(abs(end) / tolerance - 1) > 0.15 for i in found for end in (i.low, i.high)))
    intervals = dict(zip(PAIRS, shuffled(rng, found), strict=True))
    answer = next(name for name, interval in intervals.items() if interval is found[0])

    def draw(ax) -> None:
        for place, i in enumerate(intervals.values()):
            ax.plot([i.low, i.high], [place, place], "|-", i.estimate, place, "o", color="black")
        ax.axvspan(-tolerance, tolerance, color="0.87", zorder=0)
        ax.axvline(0, color="0.4", linewidth=0.8)
        ax.set_yticks(range(4), PAIRS)
        ax.locator_params(axis="x", nbins=5)
        ax.set(xlabel=f"A's error minus B's (shaded: within ±{tolerance})", ylim=(3.5, -0.5))

    def objection(low: float, high: float) -> str:
        if low > tolerance or high < -tolerance:
            return f"It shows that {CLAIMS['B' if low > 0 else 'A']}."
        return "Its interval holds differences that matter and differences that don't."

    alt = " ".join(f"{name}: from {i.low:z.4f} to {i.high:z.4f}." for name, i in intervals.items())
    where = {
        "equivalent": f"between −{tolerance} and {tolerance}, whether or not it holds 0",
        "A": f"below −{tolerance}, since a negative difference favours A",
        "B": f"above {tolerance}, since a positive difference favours B",
    }
    return Choice(
        text=f"""
            Four teams each compared two versions of a {task.model}, A and B. They agreed beforehand
            that a difference in error matters only if its size is more than {tolerance}. The figure
            shows their estimates and 95% intervals.

            For which pair has it been shown that {CLAIMS[claim]}?
        """,
        figure=Figure(draw, alt=f"Four intervals for A's error minus B's. {alt}", height=2),
        answer=answer,
        options={name: objection(i.low, i.high) for name, i in intervals.items()},
        worked=f"The whole interval must lie {where[claim]}. That is so for {answer} alone.",
    )


@read_the_differences.check
def _(paper: Paper) -> str:
    tolerance = paper.number("more than #.")
    floor, ceiling = -tolerance, tolerance
    if "A is better" in paper:
        floor, ceiling = -1, -tolerance
    if "B is better" in paper:
        floor, ceiling = tolerance, 1
    ends = {name: paper.numbers(f"{name}: from # to #.") for name in PAIRS}
    (name,) = [name for name, (low, high) in ends.items() if floor < low and high < ceiling]
    return name


@maker()
def rows_for_power(rng: Generator) -> Number:
    task, percent = pick(rng, TASKS), int(rng.integers(5, 16))
    points, error = pick(rng, [1, 1.5, 2, 2.5]), int(rng.integers(12, 26))
    power, z_power = pick(rng, [(80, 0.84), (90, 1.28)])
    q, d, p = percent / 100, points / 100, error / 100
    z = round(course_utils.z_value(0.95), 2)
    per_z_squared = (q - d**2) / d**2
    n = (z + z_power) ** 2 * per_z_squared
    return Number(
        text=rf"""
            Two versions of a {task.model} both have errors near {error}%. In a trial run they gave
            different answers, yes against no, on {percent}% of {task.rows}. You will test both on
            the same rows, at $\alpha = 0.05$, and want a power of {power}% to find a true
            difference of {d:g}. Use $z_N = {z}$ and $z_{{\text{{power}}}} = {z_power}$.

            About how many {task.rows} do you need?
        """,
        answer=math.ceil(n),
        mistakes=[
            (z**2 * per_z_squared, r"That leaves out $z_{\text{power}}$, so the power is 50%."),
            ((z + z_power) * per_z_squared, "That does not square the sum of the two $z$."),
            ((z**2 + z_power**2) * per_z_squared, "That squares each $z$ before adding them."),
            (n / 2, "That halves the share of discordant rows. Both kinds count."),
            (2 * n, "That counts the rows once for each model, but the models share them."),
            (4 * n, "That plans for half of the difference."),
            (n * p * (1 - p) / (q - d**2), "That uses the variance of one model's error on a row."),
            (
                n * 2 * p * (1 - p) / (q - d**2),
                "That is what each model would need on a separate test set.",
            ),
        ],
        decimals=0,
        worked=rf"""
            On shared rows, what counts is the share that are discordant, $q = {q}$, and not the
            errors themselves.

            $$n = \frac{{({z} + {z_power})^2\,({q} - {d:g}^2)}}{{{d:g}^2}} \approx {math.ceil(n)}.$$
        """,
    )


@rows_for_power.check
def _(paper: Paper) -> float:
    q, d = paper.number("on #% of") / 100, paper.number("difference of #.")
    standard_error = d / (paper.number("z_N = #$") + paper.number("power}} = #$"))
    return (q - d**2) / standard_error**2
