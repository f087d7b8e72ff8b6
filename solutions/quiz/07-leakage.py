"""Question makers for chapter 7, on leakage."""

from statistics import mean
from typing import NamedTuple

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


class Setting(NamedTuple):
    """Rows that come in groups, with one column that is known in time and one that is not."""

    rows: str
    group: str
    target: str
    moment: str
    known: str
    unknown: str


SETTINGS = (
    Setting(
        "admissions",
        "hospital",
        "whether a patient will need intensive care",
        "on admission",
        "the number of the patient's earlier stays",
        "the length of the stay",
    ),
    Setting(
        "loans",
        "branch",
        "whether a loan will be repaid",
        "at the time of application",
        "the number of reminders sent for earlier loans",
        "the number of reminders sent for the loan",
    ),
    Setting(
        "parcels",
        "depot",
        "whether a parcel will be late",
        "at the time of posting",
        "the number of stops on its planned route",
        "the number of attempts made to deliver it",
    ),
    Setting(
        "orders",
        "shop",
        "whether an order will be returned",
        "at the checkout",
        "the rating that the buyer gave their previous order",
        "the rating that the buyer gave the order",
    ),
)


def plural(group: str) -> str:
    return group + ("es" if group.endswith("ch") else "s")


LEAKS = {
    "steps": "The test rows helped to select the 20 columns",
    "columns": "A column is not known at prediction time",
    "rows": "What will be new in use is not new in the test rows",
    "choices": "The reported score chose the settings",
    "none": "None of these leaks is there",
}


@maker(kinds=LEAKS)
def find_the_leak(rng: Generator, kind: str) -> Choice:
    case, groups, each = pick(rng, SETTINGS), pick(rng, range(20, 61, 5)), int(rng.integers(15, 40))
    columns, tried = pick(rng, range(400, 2001, 100)), pick(rng, range(40, 201, 20))
    selected = "Using the whole table" if kind == "steps" else "Using each training set alone"
    column = case.unknown if kind == "columns" else case.known
    dealt = f"single {case.rows}" if kind == "rows" else f"whole {plural(case.group)}"
    tuned = (
        f"We cross-validated {tried} settings, and report the lowest error."
        if kind == "choices"
        else f"An inner loop chose among {tried} settings, and we report the outer loop's error."
    )
    reasons = {
        "steps": "The columns were picked to fit every label, those of the test folds included. "
        "Each round must select from its own training rows.",
        "columns": f"The model must answer {case.moment}, and {case.unknown} is known only later. "
        "No way of splitting repairs that. Drop the column.",
        "rows": f"The claim is about new {plural(case.group)}, but every test row has rows of its "
        f"own {case.group} in training. Keep each {case.group} within one fold.",
        "choices": f"The lowest of {tried} errors is partly luck, so it flatters the winner. Use "
        "nested cross-validation, or an untouched test set.",
        "none": "Selection and tuning see only training rows, the added column is known in time, "
        f"and the test rows come from new {plural(case.group)}, as they will in use.",
    }
    objections = {
        "steps": "The columns were selected from the training rows alone.",
        "columns": f"The added column is known {case.moment}, like the others.",
        "rows": f"Each {case.group} stays within one fold, so it is new when it is tested.",
        "choices": "The settings were chosen by the inner loop, and the outer error is reported.",
        "none": f"There is a leak. {LEAKS[kind]}.",
    }
    return Choice(
        text=f"""
            A model is to predict, {case.moment}, {case.target}. It will be used at other
            {plural(case.group)} than those studied. The report says: "We have {each} {case.rows}
            from each of {groups} {plural(case.group)}, and dealt {dealt} into five folds. Our
            {columns:,} columns are recorded in time for the prediction. {selected}, we kept the 20
            that best match the label. We then added {column}. {tuned}"

            Which leak does the study have?
        """,
        answer=LEAKS[kind],
        options={LEAKS[leak]: why for leak, why in objections.items()},
        worked=reasons[kind],
    )


@find_the_leak.check
def _(paper: Paper) -> str:
    is_safe = {
        "20 columns": "training set alone" in paper,
        "A column": any(word in paper for word in ("earlier", "planned", "previous")),
        "new in use": "dealt whole" in paper,
        "reported score": "outer loop" in paper,
    }
    (leak,) = [leak for leak, safe in is_safe.items() if not safe] or ["None"]
    return leak


SPLITS = {"shuffled": "Shuffled folds", "grouped": "Grouped folds", "forward": "Forward splits"}


@maker(kinds=SPLITS, shown=3)
def which_error_to_quote(rng: Generator, kind: str) -> Choice:
    case, groups, years = pick(rng, SETTINGS), int(rng.integers(20, 80)), int(rng.integers(2, 6))
    places, lowest = plural(case.group), rng.uniform(0.06, 0.14)
    errors = [
        lowest,
        *shuffled(rng, [lowest * rng.uniform(1.3, 1.6), lowest * rng.uniform(1.7, 2)]),
    ]
    how = ["rows at random", f"whole {places}", "the month after the training rows"]
    rows = [
        [name, held, f"{error:.3f}"]
        for name, held, error in zip(SPLITS.values(), how, errors, strict=True)
    ]
    uses = {
        "shuffled": f"{case.rows} of the same {places} and years, whose labels were lost at random",
        "grouped": f"{case.rows} from the same years, at similar {places} that kept no labels",
        "forward": f"next month's {case.rows}, at the same {places}",
    }
    answers = {
        "shuffled": f"more rows from the same {places} and the same period",
        "grouped": f"new {places} in the same period",
        "forward": f"a later period at the same {places}",
    }
    return Choice(
        text=f"""
            A model predicts {case.target}. It was evaluated in three ways, on {years} years of
            {case.rows} from {groups} {places}. It will be used on {uses[kind]}.
            {table(["Split", "Held out", "Error"], *rows)}
            Which split's error should you quote for that use?
        """,
        answer=SPLITS[kind],
        options={
            SPLITS[split]: f"That estimates the error on {question}, which is not the use."
            for split, question in answers.items()
        },
        worked=f"""
            The test should rehearse the use, whether that gives the highest error or the lowest.
            Here the model will meet {answers[kind]}, and {SPLITS[kind].lower()} test just that.
        """,
    )


@which_error_to_quote.check
def _(paper: Paper) -> str:
    if "same years" in paper or "and years" in paper:
        return "Grouped" if "at similar" in paper else "Shuffled"
    return "Forward"


PLANS = ["Plan P", "Plan Q", "Plan R", "Plan S"]


@maker()
def copy_the_timetable(rng: Generator) -> Choice:
    task, gap, length = pick(rng, TASKS), int(rng.integers(2, 5)), int(rng.integers(3, 7))
    start = int(rng.integers(11, 15))
    # Two flaws are crossed, so that the right plan is not the one most like the others.
    wrong_gap = pick(rng, [0, gap + 3])
    wrong_length, sees_future = pick(rng, [(1, False), (length + 4, False), (length, True)])

    def plan(skipped: int, tested: int, has_future: bool) -> tuple[list, tuple[int, int], str]:
        """Return the stretches of training weeks, the test weeks, and what is wrong."""
        future = [(start + tested + gap, 26)] if has_future else []
        flaws = {
            "It has no gap, so it trains on labels that would not have arrived.": skipped < gap,
            f"Its gap is {skipped} weeks, so it leaves out labels that are to hand.": skipped > gap,
            f"Its test does not last the {length} weeks of use.": tested < length,
            f"It tests further ahead than the {length} weeks of use.": tested > length,
            "It trains on the future.": has_future,
        }
        why = " ".join(flaw for flaw, holds in flaws.items() if holds)
        return [(1, start - skipped - 1), *future], (start, start + tested - 1), why

    tests = [(length, False), (wrong_length, sees_future)]
    cases = shuffled(rng, [plan(skipped, *test) for skipped in (gap, wrong_gap) for test in tests])
    plans = dict(zip(PLANS, cases, strict=True))
    answer = PLANS[cases.index(plan(gap, length, False))]

    def draw(ax) -> None:
        for place, (trains, (first, final), _) in enumerate(cases):
            weeks = [week for a, b in trains for week in range(a, b + 1)]
            train = ax.bar(weeks, 0.5, 0.8, place - 0.25, color="white", edgecolor="black")
            test = ax.bar(range(first, final + 1), 0.5, 0.8, place - 0.25, color="black")
        ax.set_yticks(range(4), PLANS)
        ax.set(xlabel="week (one box each)", xticks=range(2, 27, 2), xlim=(0, 27), ylim=(3.5, -1.6))
        ax.legend([train, test], ["train", "test"], loc="upper center", ncols=2, frameon=False)

    alt = " ".join(
        f"{name} tests on weeks {first} to {final}, and trains on "
        f"{' and '.join(f'{a} to {b}' for a, b in trains)}."
        for name, (trains, (first, final), _) in plans.items()
    )
    return Choice(
        text=f"""
            A {task.model} will be trained on all the labelled {task.rows} to hand, and then used
            unchanged for {length} weeks. Labelling is done by hand, and takes {gap} weeks. The
            figure shows one round of each of four plans to evaluate it.

            Which plan is a true rehearsal of that use?
        """,
        figure=Figure(draw, alt=f"Four time lines. {alt}", height=2.1),
        answer=answer,
        options={name: why for name, (_, _, why) in plans.items()},
        worked=f"""
            The test must last {length} weeks, and all the training rows must come before it, with
            a gap of {gap} weeks for the labels that are still on their way. That is {answer}.
        """,
    )


@copy_the_timetable.check
def _(paper: Paper) -> str:
    length, gap = paper.number("for # weeks"), paper.number("takes # weeks")
    (name,) = [
        name
        for name in PLANS
        for first, final, last in paper.every(
            f"{name} tests on weeks # to #, and trains on 1 to #."
        )
        if final - first + 1 == length and first - last - 1 == gap
    ]
    return name


@maker(shown=3)
def doubled_table(rng: Generator) -> Number:
    task, n = pick(rng, TASKS), pick(rng, range(1000, 5001, 500))
    k, error = pick(rng, [4, 5, 8, 10]), int(rng.integers(18, 41)) / 100
    return Number(
        text=f"""
            By mistake, a table lists each of {n:,} different {task.rows} twice. The learner copies
            the label of the nearest training row, and has a true error of about {error:.2f} at any
            of the sizes involved.

            About what error will shuffled {k}-fold cross-validation report on this table?
        """,
        answer=error / k,
        mistakes=[
            (
                0,
                "That is the training error. Some twins share a fold, and those are really tested.",
            ),
            (error / k**2, f"Twins share *some* fold one time in {k}, not one time in {k**2}."),
            (error / (2 * k), "That counts one error for a pair, but both twins are tested."),
            (error, "That is the true error. Most test rows have a twin to copy from."),
            (error / 2, "That takes half of the test rows to have a twin in training. More do."),
            (error * (k - 1) / k, "That swaps the rows that are copied and those that are not."),
            (1 / k, "That is the share of rows that are really tested. Most of them are right."),
        ],
        worked=f"""
            A test row's twin is in the same fold about one time in {k}. Otherwise it is among the
            training rows, and its label is copied without error. So the report is about
            {error:.2f} divided by {k}, or {error / k:.3f}.
        """,
    )


@doubled_table.check
def _(paper: Paper) -> float:
    rows, k = 2 * paper.number("each of # different"), paper.number("shuffled #-fold")
    return paper.number("of about # at") / k * (rows - k) / (rows - 1)


@maker(shown=3)
def known_in_time(rng: Generator) -> Number:
    now = int(rng.integers(13, 17))
    # Three flights have landed by now, two are in the air, and one has yet to leave.
    spans = [(now - int(rng.integers(5, 8)), now - int(rng.integers(1, 4))) for _ in range(3)]
    spans += [(now - int(rng.integers(1, 4)), now + int(rng.integers(1, 3))) for _ in range(2)]
    spans.append((now + 1, now + int(rng.integers(3, 6))))
    delays = [int(delay) for delay in rng.integers(-10, 56, size=6)]
    flights = sorted(zip(spans, delays, strict=True))
    rows = [
        [f"Flight {place}", f"{leaves}:00", f"{lands}:00", delay]
        for place, ((leaves, lands), delay) in enumerate(flights, start=1)
    ]
    answer = mean(delays[:3])
    need(answer > 0)
    return Number(
        text=f"""
            A model predicts a flight's arrival delay at its scheduled departure. One feature is to
            be the mean arrival delay of the airline's other flights that day. This is their record,
            as it stands at midnight.
            {table(["", "Left", "Landed", "Arrival delay (minutes)"], *rows)}
            With no leak, what is that feature for a flight that is scheduled to leave at {now}:00?
        """,
        answer=answer,
        mistakes=[
            (mean(delays), f"That uses the whole day, although three flights land after {now}:00."),
            (mean(delays[:5]), "That counts two flights that had left, but were still in the air."),
            (sum(delays[:3]) / 6, "That counts the three unknown delays as 0. Leave them out."),
            (sum(delays[:3]) / 5, "That counts the two flights in the air as 0. Leave them out."),
            (mean(delays[3:]), f"That uses just the flights that land *after* {now}:00."),
        ],
        decimals=1,
        unit="minutes",
        worked=f"""
            An arrival delay is known only once the flight has landed. Three flights landed before
            {now}:00. Their delays add up to {sum(delays[:3])}, so the mean is {answer:.1f}.
        """,
    )


@known_in_time.check
def _(paper: Paper) -> float:
    now = paper.number("leave at #:00")
    known = [delay for _, _, lands, _, delay in paper.rows.values() if lands < now]
    return sum(known) / len(known)


@maker(shown=3)
def nested_estimate(rng: Generator) -> Number:
    task, level = pick(rng, TASKS), int(rng.integers(12, 26))
    inner = [[level + int(step) for step in rng.choice(9, 3, replace=False) - 4] for _ in range(3)]
    outer = [[level + int(step) for step in rng.integers(-5, 7, size=3)] for _ in range(3)]
    winners = [scores.index(min(scores)) for scores in inner]
    tested = [errors[winner] for errors, winner in zip(outer, winners, strict=True)]
    need(len(set(winners)) > 1)
    depths = ["Depth 2", "Depth 4", "Depth 8"]
    rows = [
        [f"Round {turn + 1}, {loop}", *(f"{error}%" for error in errors[turn])]
        for turn in range(3)
        for loop, errors in (("inner", inner), ("outer", outer))
    ]
    return Number(
        text=f"""
            You tune the depth of a tree for a {task.model}, with three outer folds of equal size.
            For each round, the table gives every depth's inner cross-validated error, and its error
            on the outer fold after retraining.
            {table(["", *depths], *rows)}
            What is the nested estimate of the tuned learner's error?
        """,
        answer=mean(tested),
        mistakes=[
            (mean(map(min, inner)), "That averages the winners' inner scores, which chose them."),
            (mean(map(min, outer)), "That lets each outer fold choose its own winner."),
            (
                min(map(mean, zip(*outer, strict=True))),
                "That is the best depth's outer average, so the outer folds made the choice.",
            ),
            (min(tested), "That is the best round alone. Average all three."),
            (max(tested), "That is the worst round alone. Average all three."),
            (mean(map(mean, outer)), "That averages all the depths, chosen or not."),
            (
                mean(errors[s.index(max(s))] for errors, s in zip(outer, inner, strict=True)),
                "That picks the depth with the *highest* inner error in each round.",
            ),
        ],
        decimals=1,
        unit="%",
        worked=f"""
            In each round the lowest inner error picks the depth: in turn,
            {", ".join(depths[winner].split()[1] for winner in winners)}. Those winners' outer
            errors are {", ".join(f"{error}%" for error in tested)}, and their mean is
            {mean(tested):.1f}%.
        """,
    )


@nested_estimate.check
def _(paper: Paper) -> float:
    lines = list(paper.rows.values())
    rounds = zip(lines[::2], lines[1::2], strict=True)
    return sum(min(zip(inner, outer, strict=True))[1] for inner, outer in rounds) / 3
