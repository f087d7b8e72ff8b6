"""Question makers for chapter 9, on the bootstrap."""

import itertools

import numpy as np

import course_utils
from course_cli.publishing.quiz.maker import (
    TASKS,
    Choice,
    Generator,
    Number,
    Paper,
    maker,
    need,
    pick,
    table,
)

PLACES = [1, 25, 50, 100, 200, 400]


@maker()
def percentile_width(rng: Generator) -> Number:
    task, n, level = pick(rng, TASKS), pick(rng, range(300, 901, 50)), pick(rng, [80, 90, 95])
    counts = rng.multinomial(n, [0.66, 0.06, 0.08, 0.2])
    seen = course_utils.f1(np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts))
    _, fp, fn, tp = rng.multinomial(n, counts / n, size=2000).T
    scores = np.sort(2 * tp / (2 * tp + fp + fn)).round(3)
    place = 10 * (100 - level)

    def width(place: int) -> float:
        return scores[-place] - scores[place - 1]

    rows = [
        ["From the lowest", *(f"{scores[k - 1]:.3f}" for k in PLACES)],
        ["From the highest", *(f"{scores[-k]:.3f}" for k in PLACES)],
    ]
    return Number(
        text=f"""
            A {task.model} has an F1 of {seen:.3f} on {n} random {task.rows}. You score 2,000
            resamples of them, and sort the scores. Here are some, counted from each end.
            {table(["Place", *PLACES], *rows)}
            How wide is the {level}% percentile interval, from one end to the other?
        """,
        answer=width(place),
        mistakes=[
            *(
                (width(k), f"That cuts off {k / 20:g}% at *each* end, and keeps {100 - k / 10:g}%.")
                for k in PLACES[1:]
                if k != place
            ),
            (width(1), "That is the range of all the scores, with nothing cut off."),
            (width(place) / 2, "That is half of the width."),
            (
                width(place) / 2000**0.5,
                "That divides by the root of the number of resamples, but resamples add no data.",
            ),
            (2 * width(place), "That takes the distance between the ends as a margin each way."),
        ],
        worked=f"""
            Cut off {(100 - level) / 2:g}% at each end, which is {place} of the 2,000 scores. The
            interval runs from {scores[place - 1]:.3f} to {scores[-place]:.3f}, so it is
            {width(place):.3f} wide.
        """,
    )


@percentile_width.check
def _(paper: Paper) -> float:
    places = paper.numbers("Place | # | # | # | # | # | # |")
    column = places.index(round(2000 * (100 - paper.number("the #% percentile")) / 200))
    return paper.rows["From the highest"][column] - paper.rows["From the lowest"][column]


@maker()
def pvalue_from_swaps(rng: Generator) -> Number:
    task, rounds = pick(rng, TASKS), pick(rng, [99, 149, 199])
    gap, ties = int(rng.integers(15, 60)) / 1000, int(rng.integers(1, 4))
    below, above = (int(count) for count in rng.integers(1, 9, size=2))
    as_large = below + above + ties
    answer = (as_large + 1) / (rounds + 1)
    rows = [
        [f"Below −{gap:.3f}", below],
        ["Nearer to zero than the real gap", rounds - as_large],
        [f"Exactly {gap:.3f}", ties],
        [f"Above {gap:.3f}", above],
    ]
    return Number(
        text=f"""
            On the same random {task.rows}, model A's F1 is {gap:.3f} above model B's. You run
            {rounds} rounds of a paired permutation test, swapping their predictions at random.
            {table(["Gap after swapping", "Rounds"], *rows)}
            What p-value should you report for the size of the gap, whichever its sign, by the
            formula that can never give 0?
        """,
        answer=answer,
        mistakes=[
            (as_large / rounds, "That leaves out the real table, which is an arrangement too."),
            ((above + ties + 1) / (rounds + 1), "That counts only the gaps in A's favour."),
            (
                (above + below + 1) / (rounds + 1),
                "That leaves out the gaps of exactly our size, which are at least as large.",
            ),
            (1 / (rounds + 1), "That is the smallest p-value that so many rounds could give."),
            (2 * answer, "That doubles a count that already holds both sides."),
            (answer + 1 / (rounds + 1), "That adds 1 for each side. There is one real table."),
            (
                (as_large + 1) / (rounds - as_large),
                "That divides by the rounds with a smaller gap, not by all the arrangements.",
            ),
            (1 - answer, "That is the share of arrangements with a *smaller* gap."),
        ],
        worked=f"""
            The gap is at least as large as ours in ${below} + {ties} + {above} = {as_large}$
            rounds. With the real table, $p = ({as_large} + 1)/({rounds} + 1) = {answer:.3f}$.
        """,
    )


@pvalue_from_swaps.check
def _(paper: Paper) -> float:
    (nearer,) = paper.rows["Nearer to zero than the real gap"]
    arrangements = paper.number("run # rounds") + 1
    return (arrangements - nearer) / arrangements


VERDICTS = {
    "A": "A is shown to be better than B",
    "B": "B is shown to be better than A",
    "close": "Neither is shown better, and a gap that matters is ruled out",
    "open": "Neither is shown better, and a gap that matters is possible",
}


@maker(kinds=VERDICTS)
def read_the_gap(rng: Generator, verdict: str) -> Choice:
    task, matters = pick(rng, TASKS), pick(rng, [0.025, 0.03, 0.035])
    n = pick(rng, range(400, 701, 50) if verdict == "open" else range(900, 1501, 50))
    # How often each model departs from a prediction that they share.
    slips = {"A": (0, 0.025), "B": (0.025, 0), "close": (0.004, 0.004), "open": (0.025, 0.025)}
    labels = rng.random(n) < 0.3
    shared = labels ^ (rng.random(n) < 0.13)
    a, b = (shared ^ (rng.random(n) < slip) for slip in slips[verdict])
    gap = course_utils.bootstrap_interval(labels, a, "f1", minus=b, rng=rng)
    reach = max(-gap.low, gap.high)
    need(
        {
            "A": gap.low > 0.004 and reach > matters + 0.004,
            "B": gap.high < -0.004 and reach > matters + 0.004,
            "close": min(-gap.low, gap.high) > 0.004 and reach < matters - 0.004,
            "open": min(-gap.low, gap.high) > 0.004 and reach > matters + 0.004,
        }[verdict]
    )
    own = [course_utils.bootstrap_interval(labels, one, "f1", rng=rng) for one in (a, b)]
    need(max(one.low for one in own) < min(one.high for one in own))
    rows = [
        [name, *(f"{value:.3f}".replace("-", "−") for value in (one.estimate, one.low, one.high))]
        for name, one in zip(["A", "B", "A minus B, paired"], [*own, gap], strict=True)
    ]
    facts = {
        "A": "The paired interval lies wholly above zero",
        "B": "The paired interval lies wholly below zero",
        "close": f"The paired interval holds zero, and lies wholly within ±{matters}",
        "open": f"The paired interval holds zero, but it also reaches beyond ±{matters}",
    }
    overlap = "The overlap of the models' own intervals does not decide."
    return Choice(
        text=f"""
            Two frozen models were tested on the same {n:,} random {task.rows}. Beforehand, you
            decided that a gap in F1 of {matters} or more would matter. These are 95% intervals.
            {table(["F1", "Estimate", "Low end", "High end"], *rows)}
            What may you conclude?
        """,
        answer=VERDICTS[verdict],
        options={
            wording: f"{facts[verdict]}. This needs it to {needs}."
            for wording, needs in zip(
                VERDICTS.values(),
                [
                    "lie wholly above zero",
                    "lie wholly below zero",
                    f"hold zero, and stay within ±{matters}",
                    f"hold zero, and reach beyond ±{matters}",
                ],
                strict=True,
            )
        },
        worked=f"{facts[verdict]}. A positive gap favours A. {overlap}",
    )


@read_the_gap.check
def _(paper: Paper) -> str:
    _, low, high = paper.rows["A minus B, paired"]
    if low > 0 or high < 0:
        return "better than B" if low > 0 else "better than A"
    return "ruled out" if max(-low, high) < paper.number("F1 of # or more") else "possible"


@maker(kinds=itertools.product(["rows", "days"], ["shared", "own"]))
def what_to_resample(rng: Generator, kind: tuple[str, str]) -> Choice:
    unit, sets = kind
    task, days, n = pick(rng, TASKS), int(rng.integers(40, 90)), int(rng.integers(1200, 4000))
    drawn = (
        f"all {n:,} {task.rows} of {days} days that were picked at random from the year"
        if unit == "days"
        else f"{n:,} {task.rows} that were picked one by one at random from the year"
    )
    other = (
        "Model B was tested on those too."
        if sets == "shared"
        else "Model B was tested on another set, drawn independently in the same way."
    )
    units = {"rows": f"Single {task.rows}", "days": "Whole days"}
    ways = {"shared": "one resample for both models", "own": "a separate resample for each model"}
    wrong_unit = {
        "days": "Days were drawn, so resampling single rows would make the interval too narrow.",
        "rows": "Rows were drawn one by one. Sharing a date does not make them a cluster.",
    }
    wrong_way = {
        "shared": "The models share a test set, and separate resamples would break the pairing.",
        "own": "The models have different test sets, so there is nothing to pair.",
    }
    return Choice(
        text=f"""
            Model A was tested on {drawn}. {other} Both models are frozen. Each row has a
            date, and some days are much harder than others. You want a bootstrap interval for
            the gap in F1 over the year.

            What should each round draw, to mimic the test?
        """,
        answer=f"{units[unit]}, with {ways[sets]}",
        options={
            f"{units[u]}, with {ways[s]}": " ".join(
                [wrong_unit[unit]] * (u != unit) + [wrong_way[sets]] * (s != sets)
            )
            for u, s in itertools.product(units, ways)
        },
        worked=f"""
            Resample what was sampled. The things that were drawn at random are the
            {task.rows if unit == "rows" else "days"}, and
            {"one draw served both models" if sets == "shared" else "each model had its own draw"}.
        """,
    )


@what_to_resample.check
def _(paper: Paper) -> str:
    unit = "days" if paper.every("of # days") else paper.text.split(" that were")[0].split()[-1]
    return f"{unit}, with {'a separate' if 'another set' in paper else 'one'} resample"


EFFECTS = {
    "sound": "It is about right",
    "narrow": "It is much too narrow",
    "wide": "It is much too wide",
    "biased": "It is centred too high",
}
# Each recipe, with its effect and the reason.
RECIPES = {
    "plain": ("sound", "Each resample is drawn as the test set was, and nothing was tuned on it."),
    "many": ("sound", "So many resamples only steady the ends. They do not narrow the interval."),
    "large": ("narrow", "Resamples ten times too large scatter only about a third as much."),
    "divided": (
        "narrow",
        "The standard deviation of the resampled scores already is the standard error, and must "
        "not be divided again.",
    ),
    "small": ("wide", "Resamples a tenth of the size scatter about three times as much."),
    "fifth": ("wide", "Resamples a fifth of the size scatter over twice as much."),
    "tuned": (
        "biased",
        "These rows picked the winner, so its score is optimistic, and every resample inherits "
        "that. The bootstrap measures luck, not bias.",
    ),
    "trained": (
        "biased",
        "The model learned from these rows, so its score is optimistic, and every resample "
        "inherits that. The bootstrap measures luck, not bias.",
    ),
}


@maker(kinds=RECIPES)
def judge_the_recipe(rng: Generator, recipe: str) -> Choice:
    task, n, tried = pick(rng, TASKS), pick(rng, range(600, 1501, 50)), int(rng.integers(60, 300))
    effect, reason = RECIPES[recipe]
    size = {"large": 10 * n, "small": n // 10, "fifth": n // 5}.get(recipe, n)
    resamples = pick(rng, [100_000, 500_000] if recipe == "many" else [2000, 5000, 10_000])
    source = {"tuned": "validation", "trained": "training"}.get(recipe, "test")
    by_spread = "the F1 with a margin of 1.96 standard deviations of the resampled scores"
    ends = pick(rng, [by_spread, "the middle 95% of the resampled scores"])
    if recipe == "divided":
        ends = f"{by_spread}, divided by the root of {resamples:,}"
    why_not = {
        "sound": f"One step is wrong. {reason}",
        "narrow": "Nothing here makes the margin smaller than the luck of a test of this size.",
        "wide": "Nothing here makes the resamples scatter more than tests of this size would.",
        "biased": "These rows had no part in training or choosing the model.",
    }
    if effect == "biased":
        why_not["narrow"] = why_not["wide"] = "The resamples are right. The fault is in the centre."
    return Choice(
        text=f"""
            A team fits {tried} flexible models of much the same quality on a training set, and
            keeps the best on a validation set. It then scores that model on the {source} set:
            {n:,} random {task.rows}, about a third of them {task.positive}. From those it draws
            {resamples:,} resamples of {size:,} rows each, with replacement. As a 95% interval for
            the model's true F1, it reports {ends}.

            Which is the best verdict on this interval?
        """,
        answer=EFFECTS[effect],
        options={wording: why_not[name] for name, wording in EFFECTS.items()},
        worked=reason,
    )


@judge_the_recipe.check
def _(paper: Paper) -> str:
    if "on the test set" not in paper:
        return "too high"
    n, size = paper.number("set: # random"), paper.number("resamples of # rows")
    if size > n or "divided by" in paper:
        return "narrow"
    return "wide" if size < n else "about right"
