"""Question makers for chapter 8, on scores and probabilities."""

import numpy as np
from scipy.special import expit, logit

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

MODELS = ["Model P", "Model Q", "Model R", "Model S"]


@maker(shown=3)
def threshold_from_costs(rng: Generator) -> Number:
    task, percent = pick(rng, TASKS), int(rng.integers(4, 36))
    false_alarm, miss = int(rng.integers(2, 31)), int(rng.integers(2, 61))
    need(max(false_alarm, miss) > 1.4 * min(false_alarm, miss))
    answer, share = false_alarm / (false_alarm + miss), percent / 100
    return Number(
        text=f"""
            A {task.model} gives well-calibrated probabilities that {task.rows} are {task.positive},
            as {percent}% of them are. A false alarm costs £{false_alarm}, a miss costs £{miss}, and
            right decisions cost nothing.

            From which probability upwards should it raise the alarm, for the lowest expected cost?
        """,
        answer=answer,
        mistakes=[
            (1 - answer, "That swaps the costs. The dearer a miss, the *lower* the threshold."),
            (0.5, "That is the default of `predict`, which is best only if the costs are equal."),
            (false_alarm / miss, "That divides by the cost of a miss, not by the sum of both."),
            (share, "That is the share of positives, which ignores the costs."),
            (
                answer * share,
                "That multiplies by the share of positives, which the probabilities already hold.",
            ),
        ],
        within=(0, 1),
        worked=rf"""
            At a probability $q$, an alarm is expected to cost ${false_alarm}\,(1 - q)$ and silence
            ${miss}\,q$. They are equal at $q = {false_alarm}/({false_alarm} + {miss}) =
            {answer:.3f}$. The share of positives is not needed.
        """,
    )


@threshold_from_costs.check
def _(paper: Paper) -> float:
    false_alarm, miss = paper.numbers("alarm costs £#, a miss costs £#,")
    return 1 / (1 + miss / false_alarm)


@maker(shown=3)
def auc_by_hand(rng: Generator) -> Number:
    task = pick(rng, TASKS)
    sizes = pick(rng, [(3, 6), (3, 7), (4, 5), (4, 6), (4, 7), (5, 5)])
    positives, negatives = rng.integers(3, 10, size=sizes[0]), rng.integers(1, 8, size=sizes[1])
    leads = positives[:, None] - negatives
    wins, ties, losses = int(np.sum(leads > 0)), int(np.sum(leads == 0)), int(np.sum(leads < 0))
    # An odd number of ties would give the answer last digits that no mistake has.
    need(ties in (2, 4) and wins > losses >= 2)
    pairs = leads.size
    labels, scores = np.repeat([1, 0], sizes), np.concatenate([positives, negatives])
    answer = course_utils.auc(labels, scores)
    rows = [
        [name.capitalize(), ", ".join(map(str, heap))]
        for name, heap in [(task.positive, positives), (task.negative, negatives)]
    ]
    return Number(
        text=f"""
            A {task.model} gives {task.rows} a score from 1 to 9, which is meant to be higher for
            the {task.positive} ones. It raises the alarm from 5 upwards. Here is a small test set.
            {table(["Truly", "Scores"], *rows)}
            What is the AUC of its scores on this test set?
        """,
        answer=answer,
        mistakes=[
            (wins / pairs, "That counts a tie as a loss. It is worth half a win."),
            ((wins + ties) / pairs, "That counts a tie as a whole win. It is worth half."),
            (wins / (wins + losses), "That leaves out the tied pairs. Each counts as half a win."),
            (1 - answer, "That is the share of pairs that the *negative* wins."),
            (
                course_utils.auc(labels, (scores >= 5).astype(int)),
                "That is the AUC of the yes-or-no alarms, which have lost most of the order.",
            ),
            (
                course_utils.accuracy(labels, (scores >= 5).astype(int)),
                "That is the accuracy at the threshold of 5. The AUC needs no threshold.",
            ),
        ],
        worked=rf"""
            There are ${sizes[0]} \times {sizes[1]} = {pairs}$ pairs of a positive and a negative.
            The positive scores higher in {wins}, and {ties} are tied. So the AUC is
            $({wins} + {ties}/2)/{pairs} = {answer:.3f}$. The threshold plays no part.
        """,
    )


@auc_by_hand.check
def _(paper: Paper) -> float:
    positives, negatives = paper.rows.values()
    won = [(high > low) + (high == low) / 2 for high in positives for low in negatives]
    return sum(won) / len(won)


@maker()
def precision_in_use(rng: Generator) -> Number:
    task, percent = pick(rng, TASKS), int(rng.integers(1, 13))
    recall, disturbed = int(rng.integers(60, 96)), int(rng.integers(3, 21))
    real, false = percent * recall, (100 - percent) * disturbed  # Among 10,000 rows.
    answer = course_utils.precision(np.repeat([1, 0], [real, false]), np.ones(real + false, int))
    return Number(
        text=f"""
            A {task.model} was tested on equal numbers of {task.positive} and {task.negative}
            {task.rows}. Its recall was {recall}% and its false-positive rate {disturbed}%. In use
            it will score each class just as before, but only {percent}% of {task.rows} will be
            {task.positive}.

            What share of its alarms will be real, in use?
        """,
        answer=answer,
        mistakes=[
            (recall / (recall + disturbed), "That is the precision on the balanced test set."),
            (recall / 100, "That is the recall: a share of the positives, not of the alarms."),
            (1 - disturbed / 100, "That is the share of the negatives that set off no alarm."),
            (1 - answer, "That is the share of the alarms that will be false."),
            (real / false, "That divides the real alarms by the false ones, not by all alarms."),
            (real / 10_000, "That is the share of all rows that set off a real alarm."),
            ((real + false) / 10_000, "That is the share of all rows that set off any alarm."),
            (percent / 100, "That is the share of positives, which is the precision of guessing."),
        ],
        within=(0, 1),
        worked=f"""
            Of 10,000 {task.rows}, {100 * percent:,} are {task.positive}, and {real:,} of those set
            off the alarm. So do {false:,} of the other {10_000 - 100 * percent:,}. The precision
            is ${real}/({real} + {false}) = {answer:.3f}$.
        """,
    )


@precision_in_use.check
def _(paper: Paper) -> float:
    recall, disturbed = paper.numbers("recall was #% and its false-positive rate #%")
    share = paper.number("only #% of") / 100
    return share * recall / (share * recall + (1 - share) * disturbed)


# Each fault, with where it puts the dots at the left and at the right of the diagram.
FAULTS = {
    "They are too high throughout": ("below", "below"),
    "They are too low throughout": ("above", "above"),
    "They are too near to 0 and to 1": ("above", "below"),
    "They are too near to one half": ("below", "above"),
}


@maker(kinds=FAULTS)
def read_the_diagram(rng: Generator, fault: str) -> Choice:
    task, size = pick(rng, TASKS), pick(rng, range(2000, 5001, 500))
    left, right = FAULTS[fault]
    said = np.arange(0.1, 1, 0.2) + rng.uniform(-0.02, 0.02, 5)
    strength = rng.uniform(0.8, 1.2) * (1 if right == "above" else -1)
    odds = logit(said) + strength if left == right else logit(said) * 2.4**strength
    happened = rng.binomial(size, expit(odds)) / size
    need(np.all(np.abs(happened - said)[[0, 1, 3, 4]] > 0.045))

    def draw(ax) -> None:
        ax.plot([0, 1], [0, 1], "--", linewidth=1)
        ax.plot(said, happened, "o-")
        ax.set(xlabel="probability given", ylabel=f"share {task.positive}")
        ax.set(xlim=(0, 1), ylim=(-0.03, 1.03))
        ax.grid()

    def places(left: str, right: str) -> str:
        if left == right:
            return f"{left} the diagonal at both ends"
        return f"{left} the diagonal on the left, and {right} it on the right"

    alt = " ".join(f"Given {q:.2f}, share {p:.2f}." for q, p in zip(said, happened, strict=True))
    return Choice(
        text=f"""
            A {task.model} gives the probability that {task.rows} are {task.positive}. This is its
            reliability diagram on fresh random {task.rows}, with at least {size:,} in each bin.

            What is wrong with its probabilities?
        """,
        figure=Figure(draw, alt=f"Five dots, and a dashed diagonal. {alt}"),
        answer=fault,
        options={name: f"Then the dots would lie {places(*at)}." for name, at in FAULTS.items()},
        worked=f"""
            The dots lie {places(left, right)}. Where it says {said[1]:.2f}, the share is
            {happened[1]:.2f}, and where it says {said[3]:.2f}, the share is {happened[3]:.2f}. The
            bins are far too large for that to be luck.
        """,
    )


@read_the_diagram.check
def _(paper: Paper) -> str:
    first, *_, last = [given > share for given, share in paper.every("Given #, share #.")]
    if first == last:
        return "too high" if first else "too low"
    return "to 0 and to 1" if last else "one half"


USES = {
    "order": "Staff will work down a list that is sorted by score, and never see the numbers. The "
    "positives should come as early as possible.",
    "as they are": "Its numbers will be shown to staff as they are. They should be believable, and "
    "also tell risky cases from safe ones.",
    "repaired": "Its numbers will be recalibrated on plenty of held-out rows, and then shown to "
    "staff. They should be believable, and also tell risky cases from safe ones.",
}


@maker(kinds=USES)
def choose_the_model(rng: Generator, use: str) -> Choice:
    task, n = pick(rng, TASKS), pick(rng, range(6000, 9001, 500))
    share, weak = rng.uniform(0.2, 0.35), rng.uniform(0.9, 1.3)
    labels = (rng.random(n) < share).astype(int)

    def log_odds(separation: float) -> np.ndarray:
        """Those of a calibrated model, for which each class's scores follow a normal curve."""
        return logit(share) + separation * rng.normal(separation * (labels - 0.5))

    honest = expit(log_odds(weak))
    entries = {
        "sharp": expit(log_odds(weak + 0.4) + rng.uniform(1.5, 2)),
        "honest": honest,
        "constant": np.full(n, share),
        "rounded": honest.round(),
    }
    names = dict(zip(shuffled(rng, entries), MODELS, strict=True))
    auc = {kind: course_utils.auc(labels, q) for kind, q in entries.items()}
    brier = {kind: course_utils.brier_score(labels, q) for kind, q in entries.items()}
    need(auc["sharp"] > auc["honest"] + 0.04 and brier["sharp"] > brier["honest"] + 0.02)
    absolute = {kind: course_utils.mean_absolute_error(labels, q) for kind, q in entries.items()}
    need(min(absolute, key=absolute.get) == "rounded")

    def row(kind: str) -> list[str]:
        q = entries[kind]
        gap = np.abs(np.bincount(np.minimum(10 * q, 9).astype(int), q - labels)).sum() / n
        values = auc[kind], gap, brier[kind], absolute[kind]
        return [names[kind], *(f"{value:.3f}" for value in values)]

    best = "honest" if use == "as they are" else "sharp"
    reasons = {
        "order": "Only the order is used, and the AUC measures the order.",
        "as they are": "The Brier score rewards both a good order and believable numbers.",
        "repaired": "Recalibration mends the numbers but can't improve the order, so go by AUC.",
    }
    why_not = {
        "sharp": "It has the best order, but its calibration gap shows that its numbers are off.",
        "honest": "Its Brier score is lowest thanks to its calibration, which is no advantage "
        "here. Another model has a better order.",
        "constant": "It is calibrated, but with an AUC of 0.5 it tells no case from another.",
        "rounded": "It has the lowest absolute error, but that metric rewards false certainty.",
    }
    head = ["", "AUC", "Calibration gap", "Brier score", "Mean absolute error"]
    return Choice(
        text=f"""
            Four models give the probability that {task.rows} are {task.positive}. They were tested
            on the same {n:,} random {task.rows}.
            {table(head, *map(row, names))}
            One is to be put to use. {USES[use]} Which should it be?
        """,
        answer=names[best],
        options={name: why_not[kind] for kind, name in names.items()},
        worked=f"{reasons[use]} By that metric, {names[best]} is clearly the best.",
    )


@choose_the_model.check
def _(paper: Paper) -> str:
    if "as they are" in paper:
        return min(paper.rows, key=lambda name: paper.rows[name][2])
    return max(paper.rows, key=lambda name: paper.rows[name][0])


STEPS = {
    "repair": "How the probabilities were recalibrated",
    "threshold": "How the threshold was chosen",
    "auc": "How the AUC was worked out",
    "precision": "How the precision was worked out",
}


@maker(kinds=STEPS)
def find_the_flaw(rng: Generator, flaw: str) -> Choice:
    task, percent = pick(rng, TASKS), int(rng.integers(3, 13))
    n, depth = pick(rng, range(2000, 6001, 500)), int(rng.integers(14, 25))
    repaired_on = "training" if flaw == "repair" else "calibration"
    chosen_on = "test" if flaw == "threshold" else "validation"
    scored = "yes-or-no alarms" if flaw == "auc" else "probabilities"
    counted = (
        f"the {task.positive} test rows and an equal number of the others"
        if flaw == "precision"
        else f"all the test rows, {task.positive} or not"
    )
    sound = {
        "repair": "The repair had held-out rows of its own, as it should.",
        "threshold": "A validation set is the right place to search for a threshold.",
        "auc": "It was worked out from scores on the test set, as it should be.",
        "precision": "The test rows have the real share of positives, so the precision is fair.",
    }
    harm = {
        "repair": "A deep tree is perfectly calibrated on its training rows, so a repair that "
        "learns there sees nothing to mend. Use the calibration set.",
        "threshold": "A threshold is a choice like any other. The test set chose it, so its cost "
        "there is optimistic. Search on the validation set.",
        "auc": "With yes-or-no alarms a great many pairs are tied, so this is not the AUC of the "
        "model's scores. Pass the probabilities.",
        "precision": f"Half of those rows are positive, against {percent}% in use, so the "
        "precision is far too high. Use all the test rows.",
    }
    return Choice(
        text=f"""
            About {percent}% of {task.rows} are {task.positive}. A team draws training, calibration,
            validation and test sets, each of {n:,} random {task.rows}. It fits a tree of depth
            {depth} to the first, and recalibrates its probabilities on the {repaired_on} set. It
            takes the threshold that costs least on the {chosen_on} set. It reports the cost on the
            test set, the AUC of the {scored} there, and the precision on {counted}.

            Which step is wrong?
        """,
        answer=STEPS[flaw],
        options={wording: sound[step] for step, wording in STEPS.items()},
        worked=harm[flaw],
    )


@find_the_flaw.check
def _(paper: Paper) -> str:
    is_sound = {
        "recalibrated": "probabilities on the calibration set" in paper,
        "threshold": "least on the validation set" in paper,
        "AUC": "AUC of the probabilities" in paper,
        "precision": "precision on all the test rows" in paper,
    }
    (step,) = [step for step, holds in is_sound.items() if not holds]
    return step
