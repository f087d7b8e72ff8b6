"""Question makers for chapter 2, on bias and luck."""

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


@maker(kinds=["bias", "typical miss"])
def measure_the_misses(rng: Generator, measure: str) -> Number:
    task = pick(rng, TASKS)
    true = rng.integers(100, 170, 5) / 10
    estimates = np.round(2 * (true + rng.normal(rng.uniform(-2.5, 2.5), 2.2, 5))) / 2
    misses = estimates - true
    bias, typical = misses.mean(), course_utils.mean_absolute_error(true, estimates)
    need(misses.min() < -0.4 and misses.max() > 0.4 and abs(bias) > 0.4 and estimates.min() > 4)
    if measure == "bias":
        answer, terms = bias, misses
        mistakes = [
            (-bias, "That is the true error minus the estimate. A miss is the other way round."),
            (typical, "That is the typical miss. For the bias, keep the signs."),
            (-typical, "That averages the sizes and adds a minus. Let opposite misses cancel."),
            (misses.sum(), "That is the sum of the misses. It was never divided by 5."),
            (np.median(misses), "That is the middle miss. A bias is an average."),
            (misses.min(), "That is the lowest miss of a single run, not the average."),
            (misses.max(), "That is the highest miss of a single run, not the average."),
            (0, "Misses on both sides do not make the bias 0. These do not cancel."),
        ]
    else:
        answer, terms = typical, np.abs(misses)
        mistakes = [
            (abs(bias), "That is the size of the bias: it lets opposite misses cancel."),
            (np.median(terms), "That is the middle one of the sizes, not their average."),
            (terms.min(), "That is the size of the smallest miss, not the average."),
            (terms.max(), "That is the size of the largest miss, not the average."),
            (terms.sum(), "That is the sum of the sizes. It was never divided by 5."),
            (terms.sum() / 4, "That divides by 4, but there are 5 runs."),
            (np.mean(misses**2), "That averages the squares of the misses, not their sizes."),
            (np.ptp(misses), "That is the distance from the lowest miss to the highest."),
            (
                np.abs(estimates - estimates.mean()).mean(),
                "That measures the estimates from their own average, not from the true errors.",
            ),
        ]
    rows = {"Estimate (%)": estimates, "True error (%)": true}
    shown = [[label, *(f"{value:.1f}" for value in row)] for label, row in rows.items()]
    return Number(
        text=f"""
            A way of estimating the error of a {task.model} is put on trial, in a simulation where
            the truth is known. Each run trains a new model.
            {table(["Run", 1, 2, 3, 4, 5], *shown)}
            What {measure} do these runs suggest for the estimator, in percentage points?
        """,
        answer=answer,
        mistakes=mistakes,
        decimals=2,
        worked=f"""
            The misses, estimate minus true error, are ${", ".join(f"{m:.1f}" for m in misses)}$.
            The {measure} is their average, {"with" if measure == "bias" else "without"} the signs:
            ${terms.sum():.1f}/5 = {answer:.2f}$.
        """,
    )


@measure_the_misses.check
def _(paper: Paper) -> float:
    pairs = list(zip(paper.rows["Estimate (%)"], paper.rows["True error (%)"], strict=True))
    if "What bias" in paper:
        return sum(estimate - true for estimate, true in pairs) / len(pairs)
    return sum(abs(estimate - true) for estimate, true in pairs) / len(pairs)


# How a number was obtained, which way it leans, and why.
REPORTS = {
    "pooled": (
        "trains a very complex {model} on {n} {rows}. For a larger sample, it scores the model on "
        "those and {fresh} unseen ones together, and reports that error.",
        "Optimistic",
        "The model was fitted to {n} of the rows that it is scored on, which pulls the error down.",
    ),
    "winner": (
        "trains {tried} versions of a {model} on {n} {rows}. It scores them on {fresh} unseen "
        "ones, keeps the version with the lowest error there, and reports that error.",
        "Optimistic",
        "The rows that give the score also picked the winner of {tried}, partly for its luck.",
    ),
    "small test": (
        "picks the best of {tried} versions of a {model} on a validation set of {n} {rows}. It "
        "then scores the winner once on only {few} unseen ones, and reports that error.",
        "Unbiased",
        "The {few} rows had no say in the model. So few give a large typical miss, but no bias.",
    ),
    "overfitted": (
        "trains a very complex {model} on {n} {rows}, and it overfits them badly. The team "
        "scores it once on {fresh} unseen ones, and reports that error.",
        "Unbiased",
        "Overfitting raises the true error, and fresh rows measure that higher error fairly.",
    ),
    "retrained": (
        "trains a {model} on {n} {rows}, and scores it on {fresh} unseen ones. Its learning curve "
        "is still falling, so the team retrains it on four times as many {rows}, and reports the "
        "earlier score for the new model.",
        "Pessimistic",
        "The score is fair to the earlier model, which had fewer rows and so tends to be worse.",
    ),
    "worst": (
        "trains a {model} on {n} {rows}. It scores the finished model on {sets} fresh test sets of "
        "{fresh} {rows} each, and reports the highest of those errors.",
        "Pessimistic",
        "Each of the {sets} scores is unbiased, but taking the highest selects for bad luck.",
    ),
}
LEANS = {"Optimistic": "too low", "Unbiased": "right", "Pessimistic": "too high"}


@maker(kinds=REPORTS, shown=3)
def which_way_it_leans(rng: Generator, kind: str) -> Choice:
    story, lean, reason = REPORTS[kind]
    details = pick(rng, TASKS)._asdict() | {
        "n": pick(rng, range(300, 1000, 50)),
        "fresh": pick(rng, range(100, 301, 20)),
        "few": pick(rng, range(15, 41, 5)),
        "tried": pick(rng, range(40, 201, 10)),
        "sets": pick(rng, range(3, 9)),
    }
    reason = reason.format(**details)
    return Choice(
        text=f"""
            A team {story.format(**details)} All the {details["rows"]} are random draws from those
            that the model will meet in use.

            Which word describes this way of estimating the final model's true error?
        """,
        answer=lean,
        options={
            name: f"That would mean {how} on average. {reason}" for name, how in LEANS.items()
        },
        worked=f"{reason} Over many repeats, the reported error is {LEANS[lean]} on average.",
    )


@which_way_it_leans.check
def _(paper: Paper) -> str:
    flatters = "unseen ones together" in paper or "lowest error there" in paper
    wrongs = "reports the highest" in paper or "earlier score for the new model" in paper
    return "Optimistic" if flatters else "Pessimistic" if wrongs else "Unbiased"


@maker(kinds=[2, 4], shown=3)
def a_larger_test_set(rng: Generator, shrink: int) -> Number:
    task, n, error = pick(rng, TASKS), pick(rng, range(50, 301, 10)), rng.uniform(0.08, 0.3)
    # The average size of a normal miss is its standard deviation times the root of 2 / pi.
    usual = 100 * (2 / np.pi * error * (1 - error) / n) ** 0.5
    wanted = round(usual / shrink, 1)
    miss, factor = wanted * shrink, shrink**2
    slips = {
        shrink**0.5: "That takes the root of the ratio of the misses, where its square belongs.",
        shrink: "That lets the miss fall in step with the rows, but it falls more slowly.",
        2 * factor: "That is twice as many as you need.",
        factor**2: "That squares the ratio of the misses twice.",
    }
    return Number(
        text=f"""
            A finished {task.model} is scored on test sets of {n} fresh random {task.rows}. The
            typical miss of its test error is {miss:.1f} percentage points.

            About how many {task.rows} would bring the typical miss down to {wanted} points, and no
            further?
        """,
        answer=n * factor,
        mistakes=[
            (n * times, f"{why} The typical miss would be about {miss / times**0.5:.2f}.")
            for times, why in slips.items()
        ],
        decimals=0,
        worked=rf"""
            The miss has to be halved {"once" if shrink == 2 else "twice"}, and each halving takes
            four times the rows. That makes ${n} \times {factor} = {n * factor}$.
        """,
    )


@a_larger_test_set.check
def _(paper: Paper) -> float:
    rows, miss = paper.number("sets of # fresh"), paper.number("is # percentage")
    while miss > 1.1 * paper.number("down to # points"):
        rows, miss = 4 * rows, miss / 2
    return rows


NEXT_STEPS = {
    "overfits": "Not yet: it overfits, so try more training rows",
    "underfits": "Not yet: it underfits, so try a more complex model",
    "enough": "Yes: it is good enough as it stands",
}


@maker(kinds=NEXT_STEPS, shown=3)
def read_the_learning_curve(rng: Generator, kind: str) -> Choice:
    task, goal = pick(rng, TASKS), int(rng.integers(10, 19))
    sizes = pick(rng, [100, 150, 200, 250]) * 2 ** np.arange(5)
    # In percent: where the two curves are heading, and how far from there each one ends.
    level = goal + {"overfits": -1, "underfits": 4, "enough": -4}[kind] + rng.uniform(-0.5, 0.5)
    has_gap = kind == "overfits" or (kind == "enough" and rng.random() < 0.5)
    last = 4 if kind == "overfits" else 1.5 if has_gap else 0.2
    held_out = level + np.geomspace(rng.uniform(11, 15), last, 5)
    training = level - np.geomspace(level * rng.uniform(0.8, 0.95), last, 5)

    def draw(ax) -> None:
        ax.plot(sizes, held_out, "o-", label="held-out")
        ax.plot(sizes, training, "s--", markerfacecolor="white", label="training")
        ax.axhline(goal, color="black", linestyle=":", label="goal")
        ax.set(xscale="log", xlabel="training rows (log scale)", ylabel="error (%)", ylim=(0, None))
        ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
        ax.minorticks_off()
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1)

    points = zip(sizes, training, held_out, strict=True)
    alt = " ".join(f"At {n:,} rows, training {a:.1f}% and held-out {b:.1f}%." for n, a, b in points)
    held, trained = f"about {held_out[-1]:.0f}%", f"about {training[-1]:.0f}%"
    reasons = {
        "overfits": f"The held-out error, {held}, is above the goal but still falling, and the "
        f"training error is far below it, at {trained}. More rows narrow such a gap.",
        "underfits": f"The curves have met at {held}, above the goal. More rows would hardly move "
        "them, since the model can't reach the goal even on its own training rows.",
        "enough": f"The held-out error, {held}, is already below the goal of {goal}%.",
    }
    return Choice(
        text=f"""
            A {task.model} should have a true error below {goal}%. The figure shows its training
            error, and its error on 20,000 held-out random {task.rows}, for five sizes of training
            set.

            Does the model that was trained on {sizes[-1]:,} rows meet the goal?
        """,
        figure=Figure(draw, alt=f"Two errors against the size of the training set. {alt}"),
        answer=NEXT_STEPS[kind],
        options={
            NEXT_STEPS["overfits"]: "No gap is left for more rows to close."
            if kind == "underfits"
            else reasons["enough"],
            NEXT_STEPS["underfits"]: "It fits its training rows far better than new ones, which is "
            "overfitting. More complexity would widen that gap."
            if kind == "overfits"
            else reasons["enough"],
            NEXT_STEPS["enough"]: f"The held-out error is what counts, and it is {held}.",
        },
        worked=reasons[kind],
    )


@read_the_learning_curve.check
def _(paper: Paper) -> str:
    training, held_out = paper.every("training #% and held-out #%")[-1]
    if held_out < paper.number("below #%"):
        return "good enough"
    return "overfits" if held_out - training > 2 else "underfits"


@maker()
def the_score_to_report(rng: Generator) -> Number:
    task, depths = pick(rng, TASKS), [2, 4, 6, 9, 14]
    true = rng.uniform(16, 24) + np.array([4, 0.5, 0, 0.7, 4.5])
    training = np.round(
        true[0] * np.array([0.95, 0.76, 0.64, 0.48, 0.2]) + rng.normal(0, 0.3, 5), 1
    )
    validation, test = np.round(true + rng.normal(0, 1.1, (2, 5)), 1)
    winner = validation.argmin()
    need(np.sort(validation)[1] > validation[winner] + 0.25)
    need(winner != 4 and test.argmax() != winner)
    # The two likeliest mistakes must not lead to the key as the nearest option.
    need(test[winner] - max(validation[winner], test.min()) > 0.75)
    columns = zip(depths, training, validation, test, strict=True)
    rows = [[f"Depth {depth}", *(f"{e:.1f}%" for e in errors)] for depth, *errors in columns]
    return Number(
        text=f"""
            Five trees are candidates for a {task.model}. A colleague has scored them all on three
            separate sets of random {task.rows}.
            {table(["Error on", "Training", "Validation", "Test"], *rows)}
            If each set is kept to its proper job, which error do you report for the chosen tree?
        """,
        answer=test[winner],
        mistakes=[
            (validation[winner], "That score picked the winner, so it is optimistic."),
            (test.min(), "That is the lowest test error. Choosing by it makes it optimistic."),
            (training[winner], "That is the right tree's training error, which is optimistic."),
            (training[-1], "That is the lowest training error, which favours the deepest tree."),
            (test[-1], "That is the test error of the tree that the *training* error would pick."),
            (test[0], "That is the test error of the simplest tree. It lost on validation."),
            (test.mean(), "That averages the test errors of five trees, and you will use one."),
            (validation[-1], "That chooses on the training set, and reports from validation."),
        ],
        decimals=1,
        unit="%",
        worked=f"""
            The validation set chooses: depth {depths[winner]} is lowest there, at
            {validation[winner]}%. The test set reports: that tree's test error is {test[winner]}%.
            The other test errors must play no part, and need never have been measured.
        """,
    )


@the_score_to_report.check
def _(paper: Paper) -> float:
    return min(paper.rows.values(), key=lambda errors: errors[1])[2]


@maker(kinds=["most", "least"])
def where_the_curse_bites(rng: Generator, extreme: str) -> Choice:
    task = pick(rng, TASKS)
    few, many = pick(rng, range(3, 9)), pick(rng, range(100, 501, 50))
    small, large = pick(rng, range(100, 301, 50)), pick(rng, range(2000, 9001, 1000))
    contests = shuffled(rng, [(tried, rows) for tried in (few, many) for rows in (small, large)])
    teams = dict(zip(["Team P", "Team Q", "Team R", "Team S"], contests, strict=True))
    wanted = (many, small) if extreme == "most" else (few, large)
    answer = next(name for name, contest in teams.items() if contest == wanted)

    def against(tried: int, rows: int) -> str:
        reasons = []
        if tried != wanted[0]:
            chances = "fewer" if tried == few else "more"
            reasons.append(f"Its {tried} candidates had {chances} chances to be lucky.")
        if rows != wanted[1]:
            luck = "less" if rows == large else "more"
            reasons.append(f"Its {rows:,} validation rows leave {luck} room for luck.")
        return " ".join([f"Compare it with {answer}.", *reasons])

    return Choice(
        text=f"""
            Four teams each build a {task.model}, from candidates of the same kind that are about
            equally good. Each keeps the candidate with the lowest error on its own random
            validation set, and reports that error.
            {table(["", "Candidates", "Validation rows"], *([n, *c] for n, c in teams.items()))}
            Whose report do you expect to be the {extreme} optimistic?
        """,
        answer=answer,
        options={name: against(*contest) for name, contest in teams.items()},
        worked=f"""
            Picking the lowest score selects for luck. More candidates give more chances to be
            lucky, and fewer rows make each score stray further. So the winner's curse is
            {"greatest" if extreme == "most" else "least"} for {answer}, with {wanted[0]}
            candidates and {wanted[1]:,} rows.
        """,
    )


@where_the_curse_bites.check
def _(paper: Paper) -> str:
    curses = {name: tried / rows for name, (tried, rows) in paper.rows.items()}
    return (max if "the most" in paper else min)(curses, key=curses.get)
