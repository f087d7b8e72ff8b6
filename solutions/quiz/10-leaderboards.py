"""Question makers for chapter 10, on leaderboards."""

import functools
import itertools

import numpy as np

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
from course_utils import plots

NAMES = "PQRSTUV"


@maker(kinds=["its own product", "raised"], shown=3)
def holm_by_hand(rng: Generator, kind: str) -> Number:
    task, m = pick(rng, TASKS), int(rng.integers(5, 7))
    pvalues = rng.choice(np.arange(2, 70), m, replace=False) / 1000
    ordered, before = np.sort(pvalues), int(rng.integers(1, m - 2))
    p, rival = ordered[before], int(np.argsort(pvalues)[before])
    answer, own = course_utils.holm(pvalues)[rival], (m - before) * p
    need(answer > 1.05 * own if kind == "raised" else np.isclose(answer, own))
    products = ", ".join(
        rf"${m - i} \times {ordered[i]:.3f} = {(m - i) * ordered[i]:.3f}$"
        for i in range(before + 1)
    )
    unraised = [(own, "That is its own product, but an earlier product is larger.")]
    return Number(
        text=f"""
            A {task.model} was named before the test, and compared with {m} rivals. These
            comparisons are the whole family.
            {table(["Rival", *NAMES[:m]], ["p-value", *(f"{one:.3f}" for one in pvalues)])}
            What is Holm's adjusted p-value for rival {NAMES[rival]}?
        """,
        answer=answer,
        mistakes=[
            *(unraised if kind == "raised" else []),
            (p, "That is the plain p-value, with no adjustment."),
            (m * p, f"That is Bonferroni's, which multiplies every p-value by {m}."),
            (own - p, "That counts only the larger p-values. Its own test is still in question."),
            (p / (m - before), "That divides. Holm divides the limit, or multiplies the p-value."),
            (
                p * m * (m + 1) / 2,
                f"That multiplies by the number of all pairs. The family has only {m} tests.",
            ),
            (own + p, "That multiplies by one too many. Count only its own and larger p-values."),
        ],
        within=(0, 1),
        worked=f"""
            Sort the p-values, and multiply the smallest by {m}, the next by {m - 1}, and so on up
            to {NAMES[rival]}'s: {products}. Its adjusted p-value is the largest so far,
            {answer:.3f}.
        """,
    )


@holm_by_hand.check
def _(paper: Paper) -> float:
    pvalues = paper.rows["p-value"]
    own = pvalues[NAMES.index(paper.text.partition("for rival ")[2][0])]
    return max(p * sum(other >= p for other in pvalues) for p in pvalues if p <= own)


FAMILIES = {"named": "its own comparisons", "picked": "all the pairs"}


@maker(kinds=itertools.product(FAMILIES, ["Yes", "No"]))
def judge_the_victory(rng: Generator, kind: tuple[str, str]) -> Choice:
    how, verdict = kind
    task, k = pick(rng, TASKS), int(rng.integers(6, 15))
    sizes = {"named": k - 1, "picked": k * (k - 1) // 2}
    # The p-value is always under 0.05, and an adjusted one is never near it.
    target = rng.uniform(0.012, 0.04) if verdict == "Yes" else rng.uniform(0.065, 0.15)
    only_it = int(rng.integers(30, 120))
    candidates = course_utils.mcnemar_pvalue(only_it, only_it + np.arange(1, 100))
    p = round(float(candidates[np.argmin(np.abs(candidates * sizes[how] - target))]), 5)
    adjusted = p * sizes[how]
    need(adjusted < 0.044 if verdict == "Yes" else adjusted > 0.057)
    plan = (
        "Before the test, the authors declared that they would compare only model P with each of "
        "the others. It came top."
        if how == "named"
        else "After the test, the authors decided to compare only model P with each of the "
        "others, since it came top."
    )
    why_family = {
        "named": f"P was named beforehand, so the family is its {sizes['named']} comparisons.",
        "picked": f"The test set picked P, so the family is all {sizes['picked']} pairs.",
    }[how]
    result = (
        rf"The adjusted p-value is ${sizes[how]} \times {p:.5f} = {adjusted:.3f}$, which is "
        f"{'below' if verdict == 'Yes' else 'above'} 0.05."
    )
    return Choice(
        text=f"""
            A paper tests {k} models on the same random {task.rows}. {plan} Against model Q,
            McNemar's test gives $p = {p:.5f}$.

            With Bonferroni's correction at 0.05 for the family that this calls for, is P shown to
            be better than Q?
        """,
        answer=f"{verdict}, and the family is {FAMILIES[how]}",
        options={
            f"{said}, and the family is {family}": result if name == how else why_family
            for said in ["Yes", "No"]
            for name, family in FAMILIES.items()
        },
        worked=f"{why_family} {result}",
    )


@judge_the_victory.check
def _(paper: Paper) -> str:
    k, p = paper.number("tests # models"), paper.number("$p = #$")
    tests, family = (k - 1, "its") if "Before the test" in paper else (k * (k - 1) / 2, "all")
    return f"{'Yes' if p < 0.05 / tests else 'No'}, and the family is {family}"


@maker(kinds=itertools.product([2, 3], [5, 6]))
def rank_range(rng: Generator, kind: tuple[int, int]) -> Choice:
    (best, worst), me = kind, 3
    task, n, k = pick(rng, TASKS), pick(rng, range(2000, 4001, 500)), len(NAMES)
    # The second and the sixth model lie near or far, as the kind asks.
    steps = np.array([-7, -2 if best == 2 else -5, -1, 0, 1, 2 if worst == 6 else 5, 7])
    shares = rng.uniform(0.08, 0.14) + (steps + rng.normal(0, 0.2, k)) * 0.25 / n**0.5
    hardness = rng.normal(size=(n, 1)) + rng.normal(0, 0.5, (n, k))
    wrong = (hardness.argsort(axis=0).argsort(axis=0) < n * shares).astype(float)
    errors, only = wrong.mean(axis=0), wrong.T @ (1 - wrong)
    need(np.diff(errors).min() > 0.001)
    pairs = np.triu_indices(k, 1)
    plain, adjusted = np.zeros((2, k, k))
    plain[pairs] = course_utils.mcnemar_pvalue(only[pairs], only.T[pairs], method="exact")
    adjusted[pairs] = course_utils.holm(plain[pairs])
    plain, adjusted = (plain + plain.T)[me], (adjusted + adjusted.T)[me]
    need(np.all(np.abs(adjusted - 0.05) > 0.005) and np.all(np.abs(plain - 0.05) > 0.002))

    def ends(pvalues: np.ndarray) -> tuple[int, int]:
        return 1 + int(np.sum(pvalues[:me] < 0.05)), k - int(np.sum(pvalues[me + 1 :] < 0.05))

    def printed(p: float) -> str:
        return "under 0.001" if p < 0.001 else f"{p:.3f}"

    need(ends(adjusted) == kind and (kind == (3, 5) or ends(plain) != kind))
    ahead = f"The adjusted p-values put {best - 1} ahead of it, so its rank is at best {best}."
    behind = f"The adjusted p-values put {k - worst} behind it, so its rank is at worst {worst}."
    rows = [
        [NAMES[i], f"{errors[i]:.3f}", printed(plain[i]), printed(adjusted[i])]
        for i in range(k)
        if i != me
    ]
    return Choice(
        text=f"""
            Seven models were tested on the same {n:,} random {task.rows}. Model {NAMES[me]} has a
            sample error of {errors[me]:.3f}. The table tests each rival against it, and adjusts the
            p-values by Holm's method for all 21 pairs.
            {table(["Rival", "Sample error", "Plain p", "Adjusted p"], *rows)}
            What is {NAMES[me]}'s rank range at a family-wise level of 0.05, with 1 for the best?
        """,
        answer=f"From {best} to {worst}",
        options={
            f"From {low} to {high}": " ".join([ahead] * (low != best) + [behind] * (high != worst))
            for low, high in itertools.product([2, 3], [5, 6])
        },
        worked=f"""
            Count the adjusted p-values under 0.05: {best - 1} among the rivals with a lower error,
            and {k - worst} among those with a higher one. So its rank is at best
            $1 + {best - 1} = {best}$, and at worst $7 - {k - worst} = {worst}$.
        """,
    )


@rank_range.check
def _(paper: Paper) -> str:
    own = paper.number("sample error of #.")
    apart = [error for error, _, adjusted in paper.rows.values() if adjusted < 0.05]
    return f"From {1 + sum(e < own for e in apart)} to {7 - sum(e > own for e in apart)}"


@functools.cache
def critical_difference(data_sets: int) -> float:
    """For five learners. It is slow to find, and depends only on the table's shape."""
    return course_utils.friedman(np.eye(data_sets, 5)).critical_difference


@maker(kinds=["tell apart", "fail to tell apart"])
def read_the_diagram(rng: Generator, asked: str) -> Choice:
    n, names = int(rng.integers(14, 31)), NAMES[:5]
    skill = rng.permutation(5) * rng.uniform(0.3, 0.8) + rng.normal(0, 0.15, 5)
    places = (skill + rng.normal(size=(n, 5))).argsort(axis=1).argsort(axis=1) + 1
    ranks, limit = dict(zip(names, places.mean(axis=0), strict=True)), critical_difference(n)
    gaps = {f"{a} and {b}": abs(ranks[a] - ranks[b]) for a, b in itertools.combinations(names, 2)}
    need(all(gap > 0.25 and abs(gap - limit) > 0.12 for gap in gaps.values()))
    apart = [pair for pair, gap in gaps.items() if gap > limit]
    joined = [pair for pair in gaps if pair not in apart]
    right, others = (apart, joined) if asked == "tell apart" else (joined, apart)
    need(right and len(others) >= 3)
    answer = pick(rng, right)
    offered = sorted([answer, *shuffled(rng, others)[:3]])

    def reading(pair: str) -> str:
        bar, side = ("No one bar", "more") if pair in apart else ("One bar", "less")
        return (
            f"{bar} joins {pair}. Their mean ranks are {gaps[pair]:.1f} apart, which is {side} "
            f"than the critical difference of {limit:.2f}."
        )

    def draw(ax) -> None:
        ax.set_prop_cycle(linestyle=["-"])  # A dashed bar would look like several.
        plots.draw_critical_difference(ax, course_utils.friedman(places), list(names))
        ax.set_xlabel(f"mean rank (critical difference {limit:.2f})")

    alt = " ".join(f"{name} at {rank:.2f}." for name, rank in ranks.items())
    return Choice(
        text=f"""
            Five learners were compared on {n} unrelated data sets. This is their
            critical-difference diagram, at 95% confidence. A reader asks about four
            pairs: {"; ".join(offered)}.

            Which of these pairs does Nemenyi's test {asked}?
        """,
        figure=Figure(draw, alt=f"Mean ranks: {alt} The critical difference is {limit:.2f}."),
        answer=answer,
        options={pair: reading(pair) for pair in offered},
        worked=f"{reading(answer)} A bar never shows that learners are equal.",
    )


@read_the_diagram.check
def _(paper: Paper) -> str:
    rank = {name: paper.number(f"{name} at #.") for name in NAMES[:5]}
    limit, wants_apart = paper.number("difference is #."), "fail to" not in paper
    (pair,) = [
        f"{a} and {b}"
        for a, b in itertools.combinations(rank, 2)
        if f"{a} and {b}" in paper and (abs(rank[a] - rank[b]) > limit) == wants_apart
    ]
    return pair


TESTS = {
    "signed-rank": "The signed-rank test, with one gap per data set",
    "sign": "The sign test, with one win or loss per data set",
    "Friedman": "The Friedman test, with the ranks of all the learners",
    "McNemar": "McNemar's test, with the rows of one test set",
}


@maker(kinds=TESTS)
def choose_the_test(rng: Generator, test: str) -> Choice:
    k, n, task = int(rng.integers(4, 9)), int(rng.integers(12, 41)), pick(rng, TASKS)
    a, b = shuffled(rng, NAMES[:k])[:2]
    has_one_scale = test == "signed-rank" or (test != "sign" and rng.random() < 0.5)
    scale = (
        "The tasks are of like difficulty, so a large gap in error means more than a small one."
        if has_one_scale
        else "The tasks are so unlike that the size of a gap can't be compared between them."
    )
    aim = {
        "Friedman": "whether any of the learners tend to do better than others on such tasks",
        "McNemar": f"whether the models that {a} and {b} fitted to one data set, of {task.rows}, "
        "differ in true error",
    }.get(test, f"whether {a} or {b} tends to do better than the other on such tasks")
    pair_only = f"That tests one pair, and the question is about all {k} learners."
    across = "That is about learners across tasks, and the question is about two fixed models."
    why_not = {
        "signed-rank": {
            "sign": "It ranks the gaps by size, and these sizes can't be compared.",
            "Friedman": pair_only,
        }.get(test, across),
        "sign": {
            "signed-rank": "It would be valid, but it throws away sizes that mean something here.",
            "Friedman": pair_only,
        }.get(test, across),
        "Friedman": across
        if test == "McNemar"
        else f"It asks whether any of the {k} differ, and does not say whether {a} and {b} do.",
        "McNemar": "One test set says nothing of other tasks. Here the data sets are the sample.",
    }
    reasons = {
        "signed-rank": "The claim is about one pair across data sets, and the gaps' sizes compare.",
        "sign": "The claim is about one pair across data sets, and only wins can be compared.",
        "Friedman": "The claim is about all the learners at once, across data sets.",
        "McNemar": "The claim is about two fixed models, which share one test set.",
    }
    return Choice(
        text=f"""
            A study runs {k} learners on {n} unrelated data sets, each with its own test set.
            {scale} The question, fixed beforehand, is {aim}.

            Which test answers that question, and makes the best use of the results?
        """,
        answer=TESTS[test],
        options={wording: why_not[name] for name, wording in TESTS.items()},
        worked=reasons[test],
    )


@choose_the_test.check
def _(paper: Paper) -> str:
    if "on such tasks" not in paper:
        return "McNemar"
    if "any of the learners" in paper:
        return "Friedman"
    return "The sign test" if "can't be compared" in paper else "signed-rank"


@maker()
def questions_needed(rng: Generator) -> Number:
    samples, gap = pick(rng, [2, 3, 4, 5, 8, 10]), pick(rng, [0.02, 0.025, 0.03, 0.04, 0.05])
    between, within = int(rng.integers(5, 17)) / 100, int(rng.integers(8, 31)) / 100
    variance = between + within / samples

    def needed(variance: float) -> int:
        return course_utils.required_test_size(gap=gap, variance=variance)

    answer = needed(variance)
    return Number(
        text=f"""
            You are planning a benchmark of independent questions, on which two language models will
            each give {samples} samples per question. For the gap between them, a trial run puts the
            variance between questions at {between:.2f}, and the variance that one answer from each
            adds at {within:.2f}. You want to detect a true gap of {gap} at a level of 0.05
            ($z = 1.960$) with a power of 80% ($z = 0.842$).

            About how many questions do you need?
        """,
        answer=answer,
        mistakes=[
            (
                needed((between + within) / samples),
                "That counts every sample as a new question. Only the answers' variance shrinks.",
            ),
            (needed(between + within), "That is the number for one sample per question."),
            (needed(between), "That leaves out the luck of the answers, which is only reduced."),
            (needed(between / samples + within), "That divides the wrong variance by the samples."),
            (
                needed(between + within / samples**0.5),
                "That divides a variance by the root of the samples, not by their number.",
            ),
            (1.96**2 * variance / gap**2, "That leaves out the power, so it would be only 50%."),
            (2.802 * variance / gap**2, "That does not square the sum of the two values of $z$."),
            (answer * samples, "That is the number of answers from each model, not of questions."),
        ],
        decimals=0,
        worked=rf"""
            One question's average difference has a variance of ${between:.2f} +
            {within:.2f}/{samples} = {variance:.4f}$. So

            $$n = \frac{{(1.960 + 0.842)^2 \times {variance:.4f}}}{{{gap}^2}} \approx {answer}.$$
        """,
    )


@questions_needed.check
def _(paper: Paper) -> float:
    between, within = paper.number("between questions at #,"), paper.number("adds at #.")
    (level,), (power,) = paper.every("$z = #$")
    variance = between + within / paper.number("give # samples")
    return ((level + power) / paper.number("true gap of # at")) ** 2 * variance
