"""Question makers for chapter 12, on judges, wrong labels, training seeds and pass@k."""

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

SUBJECTS = ["history", "tax", "medical", "physics", "legal", "travel", "grammar", "chemistry"]
LANGUAGES = ["Python", "SQL", "Java", "Rust", "JavaScript", "C"]


@maker()
def corrected_accuracy(rng: Generator) -> Number:
    n, others = pick(rng, range(100, 401, 50)), pick(rng, range(2000, 9001, 500))
    right = round(n * rng.uniform(0.45, 0.8))
    failed = round(right * rng.uniform(0.04, 0.25))
    fooled = round((n - right) * rng.uniform(0.08, 0.5))
    passed = right - failed + fooled
    # The labelled rows are a random sample, so they pass about as often as the others.
    passes = round(others * (passed / n + rng.uniform(-0.8, 0.8) / n**0.5))
    rate, correction = passes / others, (failed - fooled) / n
    need(abs(correction) >= 0.03)
    answer = rate + correction
    rows = [["Really right", right - failed, failed], ["Really wrong", fooled, n - right - fooled]]
    return Number(
        text=f"""
            A judge marks a model's answers to {n + others:,} random {pick(rng, SUBJECTS)}
            questions. An expert labels a random {n} of them, which the table counts. Of the other
            {others:,}, the judge passes {passes:,}.
            {table(["", "Judge passed", "Judge failed"], *rows)}
            What is the prediction-powered estimate of the model's true accuracy, with the verdicts
            at their full weight of 1?
        """,
        answer=answer,
        mistakes=[
            (rate, "That is the pass rate, with the judge's bias still in it."),
            (right / n, "That is the labels alone. It is unbiased, but makes no use of the judge."),
            (rate - correction, "That corrects the wrong way. Take label minus verdict."),
            (rate - fooled / n, "That forgets the right answers that the judge failed."),
            (rate + failed / n, "That forgets the wrong answers that the judge passed."),
            (
                rate - (failed + fooled) / n,
                "That takes off all the judge's mistakes, but a failed right answer counts as +1.",
            ),
            (
                rate + (failed + fooled) / n,
                "That adds all the judge's mistakes, but a passed wrong answer counts as −1.",
            ),
            (1 - (failed + fooled) / n, "That is the accuracy of the judge, not of the model."),
            ((right - failed) / n, "That counts only the right answers that the judge passed."),
        ],
        within=(0, 1),
        worked=rf"""
            The pass rate of the unlabelled answers is ${passes}/{others} = {rate:.4f}$. The
            correction, label minus verdict, is +1 on {failed} rows and −1 on {fooled}, so its mean
            is $({failed} - {fooled})/{n} = {correction:.4f}$. The two add up to {answer:.3f}.
        """,
    )


@corrected_accuracy.check
def _(paper: Paper) -> float:
    others, passes = paper.numbers("other #, the judge passes #.")
    (_, failed), (fooled, _) = paper.rows.values()
    return passes / others + (failed - fooled) / paper.number("a random # of")


@maker()
def which_judge_saves_labels(rng: Generator) -> Choice:
    percent = int(rng.integers(84, 91))
    accuracy, blind = percent / 100, int(rng.integers(4, 12))
    # Each is a recall and a false-positive rate in percent. Each poor judge wins some column.
    designs = {
        "best": (int(rng.integers(80, 89)), int(rng.integers(9, 19))),
        "lenient": (int(rng.integers(97, 100)), int(rng.integers(90, 96))),
        "matched": (round(percent + blind * (1 - accuracy)), round(percent - blind * accuracy)),
        "strict": (int(rng.integers(12, 25)), int(rng.integers(2, 8))),
    }
    names = dict(zip(shuffled(rng, designs), [f"Judge {c}" for c in "PQRS"], strict=True))
    rows, rho, agreement = [], {}, {}
    for role, name in names.items():
        recall, fooled = (share / 100 for share in designs[role])
        rate = accuracy * recall + (1 - accuracy) * fooled
        agreement[role] = accuracy * recall + (1 - accuracy) * (1 - fooled)
        rho[role] = (recall - fooled) * (accuracy * (1 - accuracy) / (rate * (1 - rate))) ** 0.5
        rows.append([name, *(f"{share:.0%}" for share in (recall, fooled, rate, agreement[role]))])
    need(agreement["lenient"] > agreement["best"] + 0.015 and rho["best"] > 0.5)
    need(sorted(rho.values())[-2] < 0.2)
    lures = {
        "lenient": "It agrees most often, but only by passing nearly everything.",
        "matched": "Its pass rate is near the accuracy, but it passes right and wrong answers at "
        "much the same rate. The labels would remove a bias anyway.",
        "strict": "It is seldom fooled, but only because it fails most right answers too.",
    }
    head = ["", "Right ones passed", "Wrong ones passed", "Pass rate", "Agrees with label"]
    return Choice(
        text=f"""
            A model gets about {percent}% of {pick(rng, SUBJECTS)} questions right. A pilot
            study tried four judges on its answers. Now one judge will mark
            {pick(rng, range(10_000, 50_001, 5000)):,} fresh answers, and PPI++ will correct it with
            true labels on a random {pick(rng, range(200, 501, 50))} of them.
            {table(head, *rows)}
            Which judge should give the narrowest interval for the model's true accuracy?
        """,
        answer=names["best"],
        options={names["best"]: ""}
        | {
            names[role]: f"{lure} Its correlation with the labels is {rho[role]:.2f}."
            for role, lure in lures.items()
        },
        worked=rf"""
            A judge saves labels only as far as its verdicts tell right answers from wrong ones.
            {names["best"]} alone treats them very differently: it passes {designs["best"][0]}%
            against {designs["best"][1]}%. That makes a correlation of $\rho = {rho["best"]:.2f}$,
            so the variance falls to about $1 - \rho^2 = {1 - rho["best"] ** 2:.2f}$ of that of the
            labels alone. With any other judge it stays above 0.95.
        """,
    )


@which_judge_saves_labels.check
def _(paper: Paper) -> str:
    (name,) = [name for name, (right, wrong, _, _) in paper.rows.items() if right - wrong > 30]
    return name


# For each flaw: the objection, the sound way, the flawed way, and what the flaw does.
FLAWS = {
    "sample": (
        "The answers to label were not chosen by chance",
        "An expert labelled {n} answers, drawn by lot.",
        "An expert labelled {n} answers, those on which the judge was least sure.",
        "The judge errs more on those than on the rest, so their correction does not fit the rest.",
    ),
    "model": (
        "The correction was measured on another model",
        "All of those were answers of the new model.",
        "All of those were answers of the old model.",
        "A judge's bias depends on how often a model is wrong, and how convincingly. Label the new "
        "model's answers.",
    ),
    "tuned": (
        "The same labels tuned and corrected the judge",
        "The judge's prompt was the best of {tried}, by agreement with a separate set of labels.",
        "The judge's prompt was the best of {tried}, by agreement with these labels.",
        "The winning prompt was partly lucky on them, so they understate its mistakes. Label "
        "fresh rows.",
    ),
    "margin": (
        "The margin leaves out a source of luck",
        "The margin comes from the spreads of the unlabelled verdicts and of the corrections.",
        "The margin comes from the number and the spread of the unlabelled verdicts.",
        "That lacks the term $s_c^2/n$, from the few labelled rows, which is usually the larger.",
    ),
}


@maker(kinds=FLAWS)
def flaw_in_the_correction(rng: Generator, kind: str) -> Choice:
    n, tried = pick(rng, range(100, 401, 25)), int(rng.integers(15, 60))
    told = {
        name: (flawed if name == kind else sound).format(n=n, tried=tried)
        for name, (_, sound, flawed, _) in FLAWS.items()
    }
    return Choice(
        text=f"""
            A team wants a 95% interval for its new model's accuracy. A judge marked the old and the
            new model's answers to {pick(rng, range(4000, 20_001, 1000)):,} random
            {pick(rng, SUBJECTS)} questions. {told["sample"]} {told["model"]} {told["tuned"]} The
            team used the expert's labels to correct the pass rate of the new model's unlabelled
            answers. {told["margin"]}

            Which objection should a referee raise?
        """,
        answer=FLAWS[kind][0],
        options={FLAWS[name][0]: f'That part is sound: "{told[name]}"' for name in FLAWS},
        worked=f'The report says: "{told[kind]}" {FLAWS[kind][3]}',
    )


@flaw_in_the_correction.check
def _(paper: Paper) -> str:
    signs = {
        "by chance": "least sure",
        "another model": "answers of the old model",
        "same labels": "with these labels",
        "leaves out": "number and the spread",
    }
    (objection,) = [objection for objection, sign in signs.items() if sign in paper]
    return objection


# For each way to check labels: where its estimate lands, and what the team did.
REPAIRS = {
    "few": (
        "Too high on average",
        "An expert checks a random {checked} of the rows, and mends their labels. The team reports "
        "the error on all {n:,} rows, against the labels as they then stand.",
    ),
    "disputed": (
        "Too low on average",
        "An expert checks every row where model and label disagree, and mends those labels. The "
        "team reports the error on all {n:,} rows, against the labels as they then stand.",
    ),
    "corrected": (
        "Right on average",
        "An expert checks a random {checked} of the rows. The team finds how far that moves the "
        "error on those rows, and moves the error on the other rows as far. It reports the result.",
    ),
}


@maker(kinds=REPAIRS, shown=3)
def mend_the_labels(rng: Generator, kind: str) -> Choice:
    task, percent = pick(rng, TASKS), int(rng.integers(5, 13))
    n, checked = pick(rng, range(4000, 9001, 500)), pick(rng, range(300, 801, 100))
    error, flips = int(rng.integers(10, 26)) / 100, percent / 100
    seen = error * (1 - flips) + (1 - error) * flips
    outcomes = {
        "few": f"The other {n - checked:,} rows keep their wrong labels, so the report would be "
        f"about {seen + (error - seen) * checked / n:.3f}.",
        "disputed": "Where a wrong prediction meets a flipped label, the two agree, and nobody "
        "looks. So the check clears every false charge and finds no hidden mistake, and the report "
        rf"would be about ${error:.2f} \times {1 - flips:.2f} = {error * (1 - flips):.3f}$.",
        "corrected": "The checked rows are a random sample, so they measure that bias fairly for "
        f"all the rows. Taking it off brings the report back to {error:.2f}, on average.",
    }
    why_not = {
        "few": "The flips do raise the error at first, but no such rise is left after this check.",
        "disputed": "The rows were checked at random, so nothing favours the model.",
        "corrected": "The expert's labels are sound, but the rows that nobody checked still hold "
        "flipped ones, and nothing allows for those.",
    }
    return Choice(
        text=f"""
            A {task.model} is tested on {n:,} random {task.rows}. Its true error is near
            {error:.2f}, but {percent}% of the test labels have been flipped between
            "{task.positive}" and "{task.negative}", wholly at random.
            {REPAIRS[kind][1].format(n=n, checked=checked)}

            If the expert is never wrong, how does the reported error compare with the true error?
        """,
        answer=REPAIRS[kind][0],
        options={words: why_not[name] for name, (words, _) in REPAIRS.items()},
        worked=rf"""
            Against the flipped labels, a true error of {error:.2f} looks like
            ${error:.2f} \times {1 - flips:.2f} + {1 - error:.2f} \times {flips:.2f} = {seen:.3f}$.
            {outcomes[kind]}
        """,
    )


@mend_the_labels.check
def _(paper: Paper) -> str:
    if "label disagree" in paper:
        return "low"
    return "Right" if "moves the error on the other rows" in paper else "high"


@maker()
def margin_over_seeds_and_rows(rng: Generator) -> Number:
    task, seeds, n = pick(rng, TASKS), int(rng.integers(4, 11)), pick(rng, range(1000, 4001, 250))
    seed_sd, row_sd = round(rng.uniform(0.007, 0.02), 4), round(rng.uniform(0.18, 0.32), 3)
    t_seeds, t_rows = (float(stats.t.ppf(0.975, count - 1)) for count in (seeds, n))
    seed_se, row_se = seed_sd / seeds**0.5, row_sd / n**0.5
    from_seeds, from_rows = t_seeds * seed_se, t_rows * row_se
    need(0.5 < from_seeds / from_rows < 2)
    margin = math.hypot(from_seeds, from_rows)
    rows = [
        ["One gap per seed", seeds, f"{seed_sd:.4f}", f"{t_seeds:.3f}"],
        ["One gap per row", n, f"{row_sd:.3f}", f"{t_rows:.3f}"],
    ]
    return Number(
        text=f"""
            Two recipes for a {task.model} were each trained with {seeds} seeds, and every run was
            tested on the same {n:,} random {task.rows}. The gaps in error between the recipes were
            averaged in two ways: over the rows for each seed, and over the seeds for each row.
            {table(["List", "Length", "Standard deviation", "95% value of $t$"], *rows)}
            What 95% margin goes with the mean gap, in a claim about the recipes? (A little luck
            shows up in both lists. Don't correct for that overlap.)
        """,
        answer=margin,
        mistakes=[
            (from_seeds, "That leaves out the luck of the rows, which all the seeds share."),
            (from_rows, "That leaves out the luck of the seeds, which all the rows share."),
            (from_seeds + from_rows, "That adds the margins. It is their squares that add."),
            ((from_seeds + from_rows) / 2, "That averages the margins. Add them in squares."),
            (t_rows * math.hypot(seed_se, row_se), "That uses the rows' $t$ for the seeds too."),
            (math.hypot(seed_se, row_se), "That is the standard error. Each part needs its $t$."),
            (
                math.hypot(t_seeds * seed_sd, from_rows),
                rf"That is for one run of each. Divide the seeds' part by $\sqrt{{{seeds}}}$.",
            ),
            (2 * margin, "That is the whole width of the interval, which is twice the margin."),
        ],
        decimals=4,
        worked=rf"""
            The margin from the seeds is
            ${t_seeds:.3f} \times {seed_sd:.4f}/\sqrt{{{seeds}}} = {from_seeds:.5f}$, and that from
            the rows is ${t_rows:.3f} \times {row_sd:.3f}/\sqrt{{{n}}} = {from_rows:.5f}$. Both were
            drawn at random, so add them in squares:
            $\sqrt{{{from_seeds:.5f}^2 + {from_rows:.5f}^2}} = {margin:.4f}$.
        """,
    )


@margin_over_seeds_and_rows.check
def _(paper: Paper) -> float:
    return sum((t * sd) ** 2 / length for length, sd, t in paper.rows.values()) ** 0.5


# By whether the gain stands clear of the luck of the seeds, and of that of the rows.
CONCLUSIONS = {
    (True, True): "It should hold up with both new seeds and new rows",
    (True, False): "It should hold up with new seeds on these rows, but may be luck of the rows",
    (False, True): "It should hold up for these networks on new rows, but may be luck of the seeds",
    (False, False): "Luck of the seeds could explain it, and so could luck of the rows",
}


@maker(kinds=CONCLUSIONS)
def what_the_runs_show(rng: Generator, kind: tuple[bool, bool]) -> Choice:
    task, seeds, n = pick(rng, TASKS), int(rng.integers(4, 11)), pick(rng, range(1000, 4001, 250))
    gain = round(rng.uniform(0.6, 2.2), 2)
    # Two margins under 0.6 of the gain stay well under it when they are added in squares.
    margins = [
        round(gain * (rng.uniform(0.4, 0.6) if is_clear else rng.uniform(1.25, 1.7)), 2)
        for is_clear in kind
    ]
    # The spreads behind these margins must be ones that real runs and rows could have.
    need(margins[0] * seeds**0.5 < 6 and 0.15 < margins[1] / 100 * n**0.5 / 1.96 < 0.4)
    lists = [f"From the {seeds} seeds", f"From the {n:,} rows"]

    def draw(ax) -> None:
        for name, margin in zip(lists, margins, strict=True):
            ax.errorbar([gain], [name], xerr=margin, fmt="o", capsize=4, color="black")
        ax.axvline(0, linestyle="--", color="black", linewidth=1)
        ax.set(xlabel="fall in error, in percentage points", ylim=(1.6, -0.6))

    readings = [
        f"The interval from the {source} "
        + (
            f"stays above 0, so luck of the {source} alone does not explain the gain."
            if is_clear
            else f"holds 0, so luck of the {source} alone could explain the gain."
        )
        for source, is_clear in zip(["seeds", "rows"], kind, strict=True)
    ]
    ends = [
        f"{name}: {gain - margin:.2f} to {gain + margin:.2f}.".replace("-", "−")
        for name, margin in zip(lists, margins, strict=True)
    ]
    return Choice(
        text=f"""
            A new and an old recipe for a {task.model} were each trained with {seeds} seeds. All the
            resulting networks met the same {n:,} random test {task.rows}. The new recipe's mean
            error is {gain:.2f} percentage points lower. The figure shows two 95% $t$ intervals for
            that gain: from the list with one gap per seed, and from that with one gap per row.

            What may be concluded about the gain?
        """,
        figure=Figure(draw, alt=f"Two intervals, in points. {' '.join(ends)}", height=1.5),
        answer=CONCLUSIONS[kind],
        options={
            words: " ".join(
                reading
                for reading, said, is_clear in zip(readings, claim, kind, strict=True)
                if said != is_clear
            )
            for claim, words in CONCLUSIONS.items()
        },
        worked=rf"""
            {" ".join(readings)} A claim about the recipes needs both margins:
            $\sqrt{{{margins[0]:.2f}^2 + {margins[1]:.2f}^2}} = {math.hypot(*margins):.2f}$, which
            is {"less" if all(kind) else "more"} than the gain of {gain:.2f}.
        """,
    )


@what_the_runs_show.check
def _(paper: Paper) -> str:
    gain = paper.number("is # percentage")
    seeds, rows = (paper.numbers(f"{source}: # to #.")[1] - gain for source in ("seeds", "rows"))
    if (seeds**2 + rows**2) ** 0.5 < gain:
        return "both new"
    (words,) = [
        words
        for words, fits in {
            "on these rows": seeds < gain < rows,
            "these networks": rows < gain < seeds,
            "so could": gain < min(seeds, rows),
        }.items()
        if fits
    ]
    return words


@maker(kinds=[2, 3])
def estimate_pass_at_k(rng: Generator, k: int) -> Number:
    n = int(rng.integers(k + 3, 11))
    # One problem is never solved, and one so often that the formula's top is 0.
    middle = rng.choice(np.arange(1, n - k + 1), 2, replace=False).tolist()
    counts = shuffled(rng, [0, *middle, int(rng.integers(n - k + 1, n + 1))])
    shares, picks = np.array(counts) / n, math.comb(n, k)
    each = np.asarray(course_utils.pass_at_k(n, counts, k))
    answer = float(each.mean())
    failing = [math.comb(n - c, k) for c in counts]
    return Number(
        text=f"""
            A model makes {n} independent attempts at each of four {pick(rng, LANGUAGES)} problems,
            and tests show which attempts are right.
            {table(["Problem", *"PQRS"], ["Right attempts", *counts])}
            What is the unbiased estimate of pass@{k} for this small benchmark?
        """,
        answer=answer,
        mistakes=[
            (
                np.mean(1 - (1 - shares) ** k),
                "That plugs in each problem's share, which can pick the same attempt twice.",
            ),
            (
                1 - (1 - shares.mean()) ** k,
                "That plugs in one overall share, as if all problems were equally hard.",
            ),
            (shares.mean(), "That is the share of attempts that are right, which is pass@1."),
            (np.mean(shares > 0), f"That allows all {n} attempts, where only {k} are allowed."),
            (1 - answer, f"That is the chance that all {k} attempts are wrong."),
            (
                np.mean([math.comb(c, k) for c in counts]) / picks,
                f"That asks for all {k} attempts to be right. One is enough.",
            ),
            (
                np.minimum(k * shares, 1).mean(),
                f"That multiplies each share by {k}, up to 1, so it counts a pick again for every "
                "right attempt in it.",
            ),
            (each.sum() / 3, "That drops the problem that was never solved. It counts as 0."),
        ],
        within=(0, 1),
        worked=rf"""
            There are $\binom{{{n}}}{{{k}}} = {picks}$ ways to pick {k} of a problem's attempts.
            Those with only wrong attempts number {", ".join(map(str, failing))}. So the four
            estimates are {", ".join(f"{value:.3f}" for value in each)}, and their mean is
            {answer:.3f}.
        """,
    )


@estimate_pass_at_k.check
def _(paper: Paper) -> float:
    n, k = paper.number("makes # independent"), int(paper.number("pass@# for"))
    counts = paper.rows["Right attempts"]
    all_wrong = [math.prod(max(n - c - i, 0) / (n - i) for i in range(k)) for c in counts]
    return 1 - sum(all_wrong) / len(counts)
