"""Question makers for chapter 11, on refereeing a study."""

from scipy import stats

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
    shuffled,
    table,
)

# For each flaw: the objection, the sound way, the flawed way, and what the flaw does.
FLAWS = {
    "column": (
        "A column is not known in time",
        "Its inputs were all recorded before the moment of prediction.",
        "One of its inputs was recorded after the moment of prediction.",
        "The model won't have that input in use, so the test can flatter it. Drop the column.",
    ),
    "choice": (
        "The test days chose the model",
        "It is the best of {tried} variants, by their errors on {days} validation days.",
        "It is the best of {tried} variants, by their errors on the {days} test days.",
        "The winner was partly lucky on those days, so its gain is optimistic. Choose on others.",
    ),
    "unit": (
        "The interval counts the wrong unit",
        "Its standard error is that of the mean of {days} daily differences.",
        "Its standard error is that of the mean of {n:,} single differences.",
        "Rows from one day are alike, so the interval is too narrow. Count the days.",
    ),
    "baseline": (
        "The comparison is not like for like",
        "The old system's errors were counted on the same days.",
        "The old system's errors were counted on the winter's days.",
        "The gap then mixes the seasons with the systems. Score both on the same rows.",
    ),
}


@maker(kinds=FLAWS)
def name_the_flaw(rng: Generator, kind: str) -> Choice:
    task, days, tried = pick(rng, TASKS), pick(rng, range(30, 91, 5)), int(rng.integers(12, 60))
    n = days * pick(rng, range(20, 81, 10))
    told = {
        name: (flawed if name == kind else sound).format(tried=tried, days=days, n=n)
        for name, (_, sound, flawed, _) in FLAWS.items()
    }
    return Choice(
        text=f"""
            A manuscript claims that a new {task.model} beats the old system all year round. Some
            days are much harder than others, and not always for both. The test set holds {n:,}
            {task.rows} from {days} random days, on which the new model was not trained.
            {told["column"]} {told["choice"]} {told["baseline"]} The gain comes with a 95% interval.
            {told["unit"]}

            Which objection should the referee raise?
        """,
        answer=FLAWS[kind][0],
        options={FLAWS[name][0]: f'That part is sound: "{told[name]}"' for name in FLAWS},
        worked=f'The manuscript says: "{told[kind]}" {FLAWS[kind][3]}',
    )


@name_the_flaw.check
def _(paper: Paper) -> str:
    signs = {
        "not known": "recorded after",
        "chose the model": "errors on the ",
        "wrong unit": "single differences",
        "like for like": "winter",
    }
    (objection,) = [objection for objection, sign in signs.items() if sign in paper]
    return objection


DIAGNOSES = {
    (False, False): "Neither biased nor too narrow",
    (True, False): "Biased, but of the right width",
    (False, True): "Unbiased, but too narrow",
    (True, True): "Both biased and too narrow",
}


@maker(kinds=DIAGNOSES)
def bias_or_too_narrow(rng: Generator, kind: tuple[bool, bool]) -> Choice:
    is_biased, is_narrow = kind
    spread, studies = round(rng.uniform(0.012, 0.04), 4), pick(rng, range(1000, 3001, 500))
    miss = round(-spread * (rng.uniform(0.9, 2) if is_biased else rng.uniform(-0.03, 0.03)), 4) + 0
    ratio = rng.uniform(1.8, 2.6) if is_narrow else rng.uniform(0.98, 1.02)
    margin = round(course_utils.z_value(0.95) * spread / ratio, 4)
    centre = f"The average miss is {abs(miss) / spread:.2f} of the misses' standard deviation, so "
    centre += "the recipe is biased." if is_biased else "there is no bias to speak of."
    width = (
        f"The intervals admit to a standard error of {margin:.4f}/1.96 = {margin / 1.96:.4f}. The "
        f"real luck is {spread * 1.96 / margin:.1f} times that, so "
        + ("they are too narrow." if is_narrow else "their width is right.")
    )
    rows = [
        ["Average miss", f"{miss:.4f}".replace("-", "−")],
        ["Standard deviation of the misses", f"{spread:.4f}"],
        ["Average margin", f"{margin:.4f}"],
    ]
    return Choice(
        text=f"""
            A recipe for a 95% interval was tried in {studies:,} simulated studies. A study's miss
            is its interval's midpoint minus the true value. A margin is 1.96 standard errors.
            {table(["", "Value"], *rows)}
            Which describes the recipe?
        """,
        answer=DIAGNOSES[kind],
        options={
            words: " ".join([centre] * (biased != is_biased) + [width] * (narrow != is_narrow))
            for (biased, narrow), words in DIAGNOSES.items()
        },
        worked=f"{centre} {width}",
    )


@bias_or_too_narrow.check
def _(paper: Paper) -> str:
    (miss,), (spread,), (margin,) = paper.rows.values()
    if abs(miss) > spread / 4:
        return "Both" if spread > 1.3 * margin / 1.96 else "right width"
    return "Unbiased" if spread > 1.3 * margin / 1.96 else "Neither"


@maker()
def the_column_that_flatters(rng: Generator) -> Choice:
    task, error = pick(rng, TASKS), round(rng.uniform(0.04, 0.12), 3)
    leak = rng.uniform(0.05, 0.1)
    # The leak is never the column that the model leans on most, nor the one that comes latest.
    columns = [
        (int(rng.integers(5, 30)), leak),
        (int(rng.integers(35, 90)), 0.0),
        (-int(rng.integers(5, 90)), leak + rng.uniform(0.02, 0.08)),
        (-int(rng.integers(5, 90)), rng.uniform(0.005, 0.04)),
    ]
    named = dict(zip([f"Column {c}" for c in "PQRS"], shuffled(rng, columns), strict=True))
    answer = next(name for name, column in named.items() if column == columns[0])
    rows = [[name, minute, f"{error + rise:.3f}"] for name, (minute, rise) in named.items()]
    return Choice(
        text=f"""
            A {task.model} must answer at minute 0. Its error on a table of past {task.rows} is
            {error:.3f}. You look up when each column gets its value, and score the model again
            with that column shuffled among the rows.
            {table(["", "Recorded at minute", "Error when shuffled"], *rows)}
            Which column is the best reason to expect a higher error in use?
        """,
        answer=answer,
        options={
            name: "It comes too late, but shuffling it changes nothing: the model ignores it."
            if minute > 0
            else "The model leans on it, but it is known in time, so that is no fault."
            for name, (minute, _) in named.items()
        },
        worked=f"""
            Two columns come too late. The model ignores one, but shuffling {answer} raises the
            error by {round(error + leak, 3) - error:.3f}. So the score rests on a value that the
            model won't have in use.
        """,
    )


@the_column_that_flatters.check
def _(paper: Paper) -> str:
    error = paper.number("is #. You look")
    (name,) = [name for name, (minute, worse) in paper.rows.items() if minute > 0 and worse > error]
    return name


@maker()
def planned_margin(rng: Generator) -> Number:
    task, days, per_day = (
        pick(rng, TASKS),
        pick(rng, range(20, 121, 10)),
        pick(rng, range(10, 61, 5)),
    )
    between, within = round(rng.uniform(0.002, 0.012), 4), round(rng.uniform(0.08, 0.25), 3)
    t, daily = float(stats.t.ppf(0.975, days - 1)), between + within / per_day
    margin = t * (daily / days) ** 0.5
    return Number(
        text=f"""
            A test of a {task.model} against a baseline will take {per_day} {task.rows} from each of
            {days} random days. The true daily differences have a variance of {between:.4f} between
            days. Within a day, single differences have a variance of {within:.3f}. For {days - 1}
            degrees of freedom, the 95% value of $t$ is {t:.3f}.

            What margin should the 95% interval for the difference be expected to have?
        """,
        answer=margin,
        mistakes=[
            (t * (between / days) ** 0.5, "That leaves out the luck of the rows within a day."),
            (t * (within / per_day / days) ** 0.5, "That leaves out the luck of the days."),
            (
                t * ((between + within) / per_day / days) ** 0.5,
                "That takes all the rows as independent. More rows don't shrink the days' luck.",
            ),
            (margin / t, "That is the standard error. The margin is $t$ times as large."),
            (
                t * ((between + within) / days) ** 0.5,
                "That is for one row a day. Divide the variance within a day by its rows.",
            ),
            (
                t * (between**0.5 + (within / per_day) ** 0.5) / days**0.5,
                "That adds the standard deviations. It is the variances that add.",
            ),
            (2 * margin, "That is the whole width of the interval, which is twice the margin."),
            (t * daily**0.5, "That is for a single day. Divide the variance by the days."),
        ],
        decimals=4,
        worked=rf"""
            A day's mean has a variance of ${between:.4f} + {within:.3f}/{per_day} = {daily:.5f}$.
            The margin is ${t:.3f} \times \sqrt{{{daily:.5f}/{days}}} = {margin:.4f}$.
        """,
    )


@planned_margin.check
def _(paper: Paper) -> float:
    per_day, days = paper.number("will take #"), paper.number("each of # random")
    daily = paper.number("of # between") + paper.number("of #. For") / per_day
    return paper.number("$t$ is #") * (daily / days) ** 0.5


COUNTS = ["In no slice", "In one slice", "In two slices", "In three slices"]


@maker(kinds=range(4))
def surviving_slices(rng: Generator, gains: int) -> Choice:
    task = pick(rng, TASKS)
    # One slice is clearly worse, and one passes 0.05 only if the others are not counted.
    pvalues = [*rng.uniform(0.001, 0.008, gains + 1), rng.uniform(0.029, 0.047)]
    pvalues = [round(p, 3) for p in [*pvalues, *rng.uniform(0.1, 0.8, 4 - gains)]]
    signs = [1, *[-1] * (gains + 1), *(pick(rng, [-1, 1]) for _ in range(4 - gains))]
    error = rng.uniform(0.008, 0.02)
    gaps = [s * stats.norm.isf(p / 2) * error for s, p in zip(signs, pvalues, strict=True)]
    adjusted = course_utils.holm(pvalues)
    need(len(set(pvalues)) == 6)
    slices = dict(
        zip("PQRSTU", shuffled(rng, zip(gaps, pvalues, adjusted, strict=True)), strict=True)
    )
    shown = [name for name, (gap, _, held) in slices.items() if held < 0.05 and gap < 0]
    worse, lucky = (next(n for n in slices if slices[n][1] == pvalues[i]) for i in (0, gains + 1))
    traps = (
        f"Slice {worse} survives, but the model is worse there. Slice {lucky}'s p-value becomes "
        f"{slices[lucky][2]:.3f}, so it does not survive."
    )
    rows = [
        [f"Slice {name}", f"{gap:.3f}".replace("-", "−"), f"{p:.3f}"]
        for name, (gap, p, _) in slices.items()
    ]
    in_order = sorted(slices.items(), key=lambda item: item[1][1])
    return Choice(
        text=f"""
            A {task.model} was compared with a baseline in six slices of the test set. A difference
            is the model's error minus the baseline's, and the p-values are two-sided.
            {table(["", "Difference", "p-value"], *rows)}
            With Holm's method at a risk of 0.05, where is the model shown to be better?
        """,
        answer=COUNTS[len(shown)],
        options={
            words: f"That is too many. {traps}"
            if count > gains
            else "That is too few. A p-value below 0.05/6 survives, whatever the others are."
            for count, words in enumerate(COUNTS)
        },
        worked=f"""
            Multiply the smallest p-value by 6, the next by 5, and so on, and let none fall below
            the one before: {", ".join(f"{name} {held:.3f}" for name, (_, _, held) in in_order)}.
            {traps} That leaves {" and ".join(shown) or "no slice"}.
        """,
    )


@surviving_slices.check
def _(paper: Paper) -> str:
    gains = 0
    for place, (gap, p) in enumerate(sorted(paper.rows.values(), key=lambda row: row[1])):
        if p > 0.05 / (6 - place):
            break
        gains += gap < 0
    return ["no slice", "one", "two", "three"][gains]
