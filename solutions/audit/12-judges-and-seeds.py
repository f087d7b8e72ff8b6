"""Right and wrong answers to the exercises of chapter 12, for `course audit`."""

import math
import statistics

import numpy as np
from scipy import special, stats

import course_utils
from course_cli.audit.bank import equivalent, right, wrong


def around(centre, margin):
    return centre - margin, centre + margin


def rates(verdicts, labels):
    return verdicts[labels == 1].mean(), verdicts[labels == 0].mean()


@right("expected_pass_rate")
def pass_rate_from_the_library(verdicts, labels, accuracy):
    lenience = course_utils.false_positive_rate(labels, verdicts)
    return lenience + accuracy * (course_utils.recall(labels, verdicts) - lenience)


@right("expected_pass_rate")
def pass_rate_by_weighting(verdicts, labels, accuracy):
    weights = [accuracy / sum(labels) if y else (1 - accuracy) / sum(1 - labels) for y in labels]
    return np.average(verdicts, weights=weights)


@wrong("expected_pass_rate", says="wrong answers that the judge passes")
def pass_rate_of_right_answers(verdicts, labels, accuracy):
    return accuracy * rates(verdicts, labels)[0]


@wrong("expected_pass_rate", says="agrees with")
def pass_rate_as_agreement(verdicts, labels, accuracy):
    recall, lenience = rates(verdicts, labels)
    return accuracy * recall + (1 - accuracy) * (1 - lenience)


@wrong("expected_pass_rate", says="changed places")
def pass_rate_by_precision(verdicts, labels, accuracy):
    precision, missed = rates(labels, verdicts)
    return accuracy * precision + (1 - accuracy) * missed


@wrong("expected_pass_rate", says="the sample's bias")
def pass_rate_with_a_fixed_bias(verdicts, labels, accuracy):
    return accuracy + verdicts.mean() - labels.mean()


@wrong("expected_pass_rate", says="all the rows")
def pass_rate_from_shares_of_all(verdicts, labels, accuracy):
    return accuracy * np.mean(verdicts * labels) + (1 - accuracy) * np.mean(verdicts > labels)


def corrected(labels, verdicts, others):
    return others.mean() + labels.mean() - verdicts.mean()


def z_for(confidence):
    return statistics.NormalDist().inv_cdf(0.5 + confidence / 2)


def normal_ends(labels, verdicts, others, confidence):
    error = np.hypot(stats.sem(labels - verdicts), stats.sem(others))
    return stats.norm.interval(confidence, corrected(labels, verdicts, others), error)


@right("corrected_interval")
def corrected_with_sem(labels, verdicts, other_verdicts, confidence):
    return normal_ends(labels, verdicts, other_verdicts, confidence)


@right("corrected_interval")
def corrected_without_numpy(labels, verdicts, other_verdicts, confidence):
    parts = (labels - verdicts).tolist(), other_verdicts.tolist()
    variance = sum(statistics.variance(part) / len(part) for part in parts)
    return list(around(sum(map(statistics.mean, parts)), z_for(confidence) * variance**0.5))


@wrong("corrected_interval", says="wrong way")
def corrected_backwards(labels, verdicts, other_verdicts, confidence):
    return normal_ends(verdicts, labels, other_verdicts, confidence)


@wrong("corrected_interval", says="luck of the correction")
def corrected_as_if_exactly(labels, verdicts, other_verdicts, confidence):
    margin = z_for(confidence) * stats.sem(other_verdicts)
    return around(corrected(labels, verdicts, other_verdicts), margin)


@wrong("corrected_interval", says="luck of the pass rate")
def corrected_with_an_exact_pass_rate(labels, verdicts, other_verdicts, confidence):
    margin = z_for(confidence) * stats.sem(labels - verdicts)
    return around(corrected(labels, verdicts, other_verdicts), margin)


@wrong("corrected_interval", says="variances that add")
def corrected_adding_errors(labels, verdicts, other_verdicts, confidence):
    error = stats.sem(labels - verdicts) + stats.sem(other_verdicts)
    return around(corrected(labels, verdicts, other_verdicts), z_for(confidence) * error)


@wrong("corrected_interval", says="ddof=1")
def corrected_dividing_by_n(labels, verdicts, other_verdicts, confidence):
    error = np.hypot(stats.sem(labels - verdicts, ddof=0), stats.sem(other_verdicts, ddof=0))
    return around(corrected(labels, verdicts, other_verdicts), z_for(confidence) * error)


@wrong("corrected_interval", says="Work out z")
def corrected_always_at_95(labels, verdicts, other_verdicts, confidence):
    return normal_ends(labels, verdicts, other_verdicts, 0.95)


@wrong("corrected_interval", says="write it out")
def corrected_by_the_library(labels, verdicts, other_verdicts, confidence):
    found = course_utils.judged_interval(
        [*verdicts, *other_verdicts],
        [*labels, *[None] * len(other_verdicts)],
        confidence=confidence,
    )
    return found.low, found.high


@right("audited_accuracy")
def audit_by_the_library(verdicts, ask_expert, budget, rng):
    rows, labels = rng.permutation(len(verdicts))[:budget], np.full(len(verdicts), np.nan)
    labels[rows] = ask_expert(rows)
    return course_utils.judged_interval(verdicts, labels).estimate


@right("audited_accuracy")
def audit_as_in_the_lesson(verdicts, ask_expert, budget, rng):
    order = rng.permutation(len(verdicts))
    return corrected(ask_expert(order[:budget]), verdicts[order[:budget]], verdicts[order[budget:]])


@right("audited_accuracy")
def audit_of_passes_and_fails_apart(verdicts, ask_expert, budget, rng):
    groups = [np.flatnonzero(verdicts == verdict) for verdict in (0, 1)]
    right_in = [len(rows) * ask_expert(rng.choice(rows, budget // 2)).mean() for rows in groups]
    return sum(right_in) / len(verdicts)


@wrong("audited_accuracy", says="never saw an answer that the judge passed")
def audit_of_the_failures(verdicts, ask_expert, budget, rng):
    rows = rng.permutation(np.flatnonzero(verdicts == 0))[:budget]
    return verdicts.mean() + np.mean(ask_expert(rows) - verdicts[rows])


@wrong("audited_accuracy", says="never saw an answer that the judge failed")
def audit_of_the_passes(verdicts, ask_expert, budget, rng):
    rows = rng.permutation(np.flatnonzero(verdicts == 1))[:budget]
    return verdicts.mean() * ask_expert(rows).mean()


@wrong("audited_accuracy", says="tosses a coin")
def audit_that_solves_for_the_accuracy(verdicts, ask_expert, budget, rng):
    rows = rng.choice(len(verdicts), budget, replace=False)
    labels = ask_expert(rows)
    recall, fooled = (verdicts[rows][labels == label].mean() for label in (1, 0))
    return np.clip((verdicts.mean() - fooled) / (recall - fooled + 1e-9), 0, 1)


@wrong("audited_accuracy", says="too high")
def audit_that_only_overwrites(verdicts, ask_expert, budget, rng):
    rows = rng.choice(len(verdicts), budget, replace=False)
    verdicts[rows] = ask_expert(rows)
    return verdicts.mean()


@wrong("audited_accuracy", says="same rows")
def audit_of_the_first_rows(verdicts, ask_expert, budget, rng):
    return verdicts.mean() + np.mean(ask_expert(np.arange(budget)) - verdicts[:budget])


@wrong("audited_accuracy", says="nearly always right")
def audit_without_the_judge(verdicts, ask_expert, budget, rng):
    return ask_expert(rng.choice(len(verdicts), budget, replace=False)).mean()


@wrong("audited_accuracy", says="nearly always right")
def audit_of_evenly_spaced_labels(verdicts, ask_expert, budget, rng):
    step = -(-len(verdicts) // budget)
    return ask_expert(np.arange(rng.integers(step), len(verdicts), step)).mean()


@wrong("audited_accuracy", says="more than `budget`")
def audit_of_everything(verdicts, ask_expert, budget, rng):
    return ask_expert(np.arange(len(verdicts))).mean()


@wrong("audited_accuracy", says="a good one is biased too")
def audit_that_trusts_a_good_judge(verdicts, ask_expert, budget, rng):
    rows = rng.choice(len(verdicts), budget, replace=False)
    labels = ask_expert(rows)
    return verdicts.mean() if np.mean(labels == verdicts[rows]) > 0.93 else labels.mean()


@wrong("audited_accuracy", says="too high")
def audit_with_a_guessed_bias(verdicts, ask_expert, budget, rng):
    ask_expert(rng.choice(len(verdicts), budget, replace=False))
    return verdicts.mean() - 0.1


def t_margin(values, confidence):
    return stats.t.isf((1 - confidence) / 2, len(values) - 1) * stats.sem(values)


def three_margins(a, b, confidence):
    means = a.mean(axis=1), b.mean(axis=1), a.mean(axis=0) - b.mean(axis=0)
    return np.array([t_margin(values, confidence) for values in means])


@right("recipe_gap_interval")
def gap_by_norm(a, b, confidence):
    return around(a.mean() - b.mean(), np.linalg.norm(three_margins(a, b, confidence)))


@right("recipe_gap_interval")
def gap_from_scipy(a, b, confidence):
    means = [np.mean(run) for run in a], [np.mean(run) for run in b], a.mean(0) - b.mean(0)
    ends = [stats.ttest_1samp(values, 0).confidence_interval(confidence) for values in means]
    return around(np.mean(means[2]), math.hypot(*[(high - low) / 2 for low, high in ends]))


@wrong("recipe_gap_interval", says="only for the luck of the rows")
def gap_over_rows(a, b, confidence):
    return around(a.mean() - b.mean(), three_margins(a, b, confidence)[2])


@wrong("recipe_gap_interval", says="only for the luck of the seeds")
def gap_over_seeds(a, b, confidence):
    return around(a.mean() - b.mean(), math.hypot(*three_margins(a, b, confidence)[:2]))


@wrong("recipe_gap_interval", says="Add their squares")
def gap_adding_margins(a, b, confidence):
    return around(a.mean() - b.mean(), three_margins(a, b, confidence).sum())


@wrong("recipe_gap_interval", says="same rows")
def gap_unpaired(a, b, confidence):
    margins = [t_margin(runs.mean(axis), confidence) for runs in (a, b) for axis in (0, 1)]
    return around(a.mean() - b.mean(), math.hypot(*margins))


@wrong("recipe_gap_interval", says="uses z")
def gap_with_z(a, b, confidence):
    means = a.mean(axis=1), b.mean(axis=1), a.mean(axis=0) - b.mean(axis=0)
    return around(a.mean() - b.mean(), z_for(confidence) * math.hypot(*map(stats.sem, means)))


@wrong("recipe_gap_interval", says="from `confidence`")
def gap_always_at_95(a, b, confidence):
    return around(a.mean() - b.mean(), math.hypot(*three_margins(a, b, 0.95)))


@wrong("recipe_gap_interval", says="write it out")
def gap_from_the_library(a, b, confidence):
    found = course_utils.seeds_interval(a, b, confidence=confidence)
    return found.low, found.high


def plans(run_cost, label_cost, budget):
    seeds = np.arange(2, (budget - label_cost) // run_cost + 1)
    return seeds, (budget - seeds * run_cost) // label_cost


def best_of(seeds, rows, margins):
    return seeds[np.argmin(margins)], rows[np.argmin(margins)]


@right("spend_budget")
def plan_with_arrays(seed_sd, row_sd, run_cost, label_cost, budget):
    seeds, rows = plans(run_cost, label_cost, budget)
    squares = stats.f.ppf(0.95, 1, seeds - 1) * seed_sd**2 / seeds + 3.8415 * row_sd**2 / rows
    return best_of(seeds, rows, squares)


@right("spend_budget")
def plan_by_min(seed_sd, row_sd, run_cost, label_cost, budget):
    def margin(plan):
        seeds, rows = plan
        of_seeds = stats.t.interval(0.95, seeds - 1)[1] * seed_sd / seeds**0.5
        return math.hypot(of_seeds, z_for(0.95) * row_sd / rows**0.5)

    return list(min(zip(*plans(run_cost, label_cost, budget), strict=True), key=margin))


@wrong("spend_budget", says="1.96 for the seeds")
def plan_with_z(seed_sd, row_sd, run_cost, label_cost, budget):
    seeds, rows = plans(run_cost, label_cost, budget)
    return best_of(seeds, rows, seed_sd**2 / seeds + row_sd**2 / rows)


@wrong("spend_budget", says="degree of freedom")
def plan_with_a_degree_too_many(seed_sd, row_sd, run_cost, label_cost, budget):
    seeds, rows = plans(run_cost, label_cost, budget)
    of_seeds = stats.t.ppf(0.975, seeds) * seed_sd / seeds**0.5
    return best_of(seeds, rows, np.hypot(of_seeds, 1.96 * row_sd / rows**0.5))


@wrong("spend_budget", says="half of the money")
def plan_by_halves(seed_sd, row_sd, run_cost, label_cost, budget):
    return budget // 2 // run_cost, budget // 2 // label_cost


@wrong("spend_budget", says="in squares")
def plan_adding_margins(seed_sd, row_sd, run_cost, label_cost, budget):
    seeds, rows = plans(run_cost, label_cost, budget)
    of_seeds = stats.t.ppf(0.975, seeds - 1) * seed_sd / seeds**0.5
    return best_of(seeds, rows, of_seeds + 1.96 * row_sd / rows**0.5)


@right("benchmark_pass_at_k")
def pass_by_hypergeometric(right_counts, n, k):
    return stats.hypergeom.sf(0, n, right_counts, k).mean()


@right("benchmark_pass_at_k")
def pass_one_draw_at_a_time(right_counts, n, k):
    all_wrong = [math.prod(max(n - c - i, 0) / (n - i) for i in range(k)) for c in right_counts]
    return 1 - statistics.fmean(all_wrong)


@wrong("benchmark_pass_at_k", says="same attempt twice")
def pass_plugged_in(right_counts, n, k):
    return np.mean(1 - (1 - right_counts / n) ** k)


@wrong("benchmark_pass_at_k", says="equally hard")
def pass_pooled(right_counts, n, k):
    return 1 - (1 - right_counts.mean() / n) ** k


@wrong("benchmark_pass_at_k", says="solved in n attempts")
def pass_with_every_attempt(right_counts, n, k):
    return np.mean(right_counts > 0)


@wrong("benchmark_pass_at_k", says="all k attempts are wrong")
def pass_reversed(right_counts, n, k):
    return np.mean(special.comb(n - right_counts, k) / special.comb(n, k))


@wrong("benchmark_pass_at_k", says="write it out")
def pass_from_the_library(right_counts, n, k):
    return course_utils.pass_at_k(n, right_counts, k).mean()


equivalent(
    "audited_accuracy",
    "rows = rng.choice(len(verdicts), budget, replace=True)",
    because="Rows drawn with replacement are a random sample too, and keep to the budget.",
)
equivalent(
    "recipe_gap_interval",
    "t = stats.t.isf((1 + confidence) / 2, len(values) - 1)",
    because="t is squared.",
)
equivalent(
    "recipe_gap_interval",
    "t = stats.t.ppf((1 - confidence) / 2, len(values) - 1)",
    because="t is squared.",
)
equivalent(
    "spend_budget",
    "while seeds * run_cost - label_cost <= budget:",
    because="The extra plans have no rows, and so no finite margin. None is ever the best.",
)
equivalent(
    "spend_budget",
    "from_seeds = stats.t.isf(0.975, seeds - 1) * seed_sd / np.sqrt(seeds)",
    because="The margin is squared.",
)
equivalent(
    "spend_budget",
    "margins[seeds, rows] = np.abs(from_seeds ** 2 + from_rows ** 2)",
    because="The smallest margin has the smallest square.",
)
