"""Right and wrong answers to the exercises of chapter 5, for `course audit`."""

import math
from statistics import NormalDist, mean, stdev

import numpy as np
from scipy import stats

import course_utils
from course_cli.audit.bank import equivalent, right, wrong


def z_for(confidence):
    return NormalDist().inv_cdf(0.5 + confidence / 2)


def around(centre, margin):
    return centre - margin, centre + margin


def variance(errors, n):
    return errors * (n - errors) / n**3


@right("difference_interval")
def difference_without_numpy(errors_a, n_a, errors_b, n_b, confidence):
    sigma = math.sqrt(variance(errors_a, n_a) + variance(errors_b, n_b))
    return list(around(errors_a / n_a - errors_b / n_b, z_for(confidence) * sigma))


@right("difference_interval")
def difference_from_the_rows(errors_a, n_a, errors_b, n_b, confidence):
    a, b = np.arange(n_a) < errors_a, np.arange(n_b) < errors_b
    sigma = np.hypot(stats.sem(a, ddof=0), stats.sem(b, ddof=0))
    return a.mean() - b.mean() + sigma * np.array(stats.norm.interval(confidence))


@wrong("difference_interval", says="adds the standard errors")
def difference_adding_sigmas(errors_a, n_a, errors_b, n_b, confidence):
    sigma = variance(errors_a, n_a) ** 0.5 + variance(errors_b, n_b) ** 0.5
    return around(errors_a / n_a - errors_b / n_b, z_for(confidence) * sigma)


@wrong("difference_interval", says="subtracts the variances")
def difference_subtracting_variances(errors_a, n_a, errors_b, n_b, confidence):
    sigma = np.sqrt(variance(errors_a, n_a) - variance(errors_b, n_b))
    return around(errors_a / n_a - errors_b / n_b, z_for(confidence) * sigma)


@wrong("difference_interval", says="B minus A")
def difference_backwards(errors_a, n_a, errors_b, n_b, confidence):
    sigma = np.sqrt(variance(errors_a, n_a) + variance(errors_b, n_b))
    return around(errors_b / n_b - errors_a / n_a, z_for(confidence) * sigma)


@wrong("difference_interval", says="Work out z")
def difference_fixed_z(errors_a, n_a, errors_b, n_b, confidence):
    sigma = np.sqrt(variance(errors_a, n_a) + variance(errors_b, n_b))
    return around(errors_a / n_a - errors_b / n_b, 1.96 * sigma)


@wrong("difference_interval", says="write it out")
def difference_from_the_library(errors_a, n_a, errors_b, n_b, confidence):
    result = course_utils.compare_independent(
        errors_a, n_a, errors_b, n_b, confidence=confidence, method="wald"
    )
    return result.low, result.high


@wrong("difference_interval", says="loses the sign")
def difference_without_its_sign(errors_a, n_a, errors_b, n_b, confidence):
    sigma = np.sqrt(variance(errors_a, n_a) + variance(errors_b, n_b))
    return around(abs(errors_a / n_a - errors_b / n_b), z_for(confidence) * sigma)


def null_gaps(error, n, trials, rng):
    return rng.binomial(n, error, trials) - rng.binomial(n, error, trials)


@right("simulated_pvalue")
def pvalue_in_a_loop(errors_a, errors_b, n, trials, rng):
    extreme = 0
    for _ in range(trials):
        a, b = rng.binomial(n, (errors_a + errors_b) / n / 2, size=2)
        extreme += abs(a - b) >= abs(errors_a - errors_b)
    return extreme / trials


@right("simulated_pvalue")
def pvalue_from_the_rows(errors_a, errors_b, n, trials, rng):
    counts = (rng.random((2, trials, n)) < np.mean([errors_a, errors_b]) / n).sum(axis=2)
    return 1 - np.mean(np.ptp(counts, axis=0) < abs(errors_b - errors_a))


@wrong("simulated_pvalue", says="both directions?")
def pvalue_one_sided(errors_a, errors_b, n, trials, rng):
    gaps = null_gaps((errors_a + errors_b) / (2 * n), n, trials, rng)
    return np.mean(gaps >= errors_a - errors_b)


@wrong("simulated_pvalue", says="exactly as large")
def pvalue_without_ties(errors_a, errors_b, n, trials, rng):
    gaps = null_gaps((errors_a + errors_b) / (2 * n), n, trials, rng)
    return np.mean(np.abs(gaps) > abs(errors_a - errors_b))


@wrong("simulated_pvalue", says="same true error")
def pvalue_without_a_null(errors_a, errors_b, n, trials, rng):
    gaps = rng.binomial(n, errors_a / n, trials) - rng.binomial(n, errors_b / n, trials)
    return np.mean(np.abs(gaps) >= abs(errors_a - errors_b))


@wrong("simulated_pvalue", says="Swapping A and B")
def pvalue_with_a_signed_gap(errors_a, errors_b, n, trials, rng):
    gaps = null_gaps((errors_a + errors_b) / (2 * n), n, trials, rng)
    return np.mean(np.abs(gaps) >= errors_a - errors_b)


@wrong("simulated_pvalue", says="write it out")
def pvalue_from_the_library(errors_a, errors_b, n, trials, rng):
    return course_utils.compare_independent(errors_a, n, errors_b, n).pvalue


equivalent(
    "simulated_pvalue",
    "return np.mean(np.abs(gaps) >= abs(errors_b - errors_a))",
    because="Only the size of the gap is used.",
)


def discordant(wrong_a, wrong_b):
    return int(np.sum(wrong_a > wrong_b)), int(np.sum(wrong_b > wrong_a))


@right("mcnemar_exact")
def mcnemar_by_counting(y_true, pred_a, pred_b):
    rows = [a == y for y, a, b in zip(y_true, pred_a, pred_b, strict=True) if (a == y) != (b == y)]
    m, heads = len(rows), int(sum(rows))
    splits = [k for k in range(m + 1) if abs(2 * k - m) >= abs(2 * heads - m)]
    return sum(math.comb(m, k) for k in splits) / 2**m


@right("mcnemar_exact")
def mcnemar_by_the_upper_tail(y_true, pred_a, pred_b):
    counts = discordant(pred_a != y_true, pred_b != y_true)
    return np.clip(2 * stats.binom.sf(max(counts) - 1, sum(counts), 0.5), 0, 1)


@wrong("mcnemar_exact", says="one tail")
def mcnemar_one_sided(y_true, pred_a, pred_b):
    counts = discordant(pred_a != y_true, pred_b != y_true)
    return stats.binom.cdf(min(counts), sum(counts), 0.5)


@wrong("mcnemar_exact", says="both get wrong")
def mcnemar_on_all_errors(y_true, pred_a, pred_b):
    counts = np.sum(pred_a != y_true), np.sum(pred_b != y_true)
    return min(1, 2 * stats.binom.cdf(min(counts), sum(counts), 0.5))


@wrong("mcnemar_exact", says="above 1")
def mcnemar_uncapped(y_true, pred_a, pred_b):
    counts = discordant(pred_a != y_true, pred_b != y_true)
    return 2 * stats.binom.cdf(min(counts), sum(counts), 0.5)


@wrong("mcnemar_exact", says="Swapping A and B")
def mcnemar_always_b(y_true, pred_a, pred_b):
    only_a, only_b = discordant(pred_a != y_true, pred_b != y_true)
    return min(1, 2 * stats.binom.cdf(only_b, only_a + only_b, 0.5))


@wrong("mcnemar_exact", says="different wrong labels")
def mcnemar_on_differing_predictions(y_true, pred_a, pred_b):
    differ = pred_a != pred_b
    counts = np.sum(differ & (pred_a != y_true)), np.sum(differ & (pred_b != y_true))
    return min(1, 2 * stats.binom.cdf(min(counts), sum(counts), 0.5))


@wrong("mcnemar_exact", says="write it out")
def mcnemar_from_the_library(y_true, pred_a, pred_b):
    counts = discordant(pred_a != y_true, pred_b != y_true)
    return course_utils.mcnemar_pvalue(*counts, method="exact")


def paired_ends(wrong_a, wrong_b):
    result = course_utils.compare_discordant(*discordant(wrong_a, wrong_b), len(wrong_a))
    return result.low, result.high


def independent_ends(wrong_a, wrong_b):
    counts = wrong_a.sum(), len(wrong_a), wrong_b.sum(), len(wrong_b)
    result = course_utils.compare_independent(*counts)
    return result.low, result.high


@right("compare_logs")
def logs_by_dictionary(ids_a, wrong_a, ids_b, wrong_b):
    log_b = dict(zip(ids_b, wrong_b, strict=True))
    if ids_a[0] not in log_b:
        return independent_ends(wrong_a, wrong_b)
    return paired_ends(wrong_a, np.array([log_b[flight] for flight in ids_a]))


@right("compare_logs")
def logs_by_intersection(ids_a, wrong_a, ids_b, wrong_b):
    shared, in_a, in_b = np.intersect1d(ids_a, ids_b, return_indices=True)
    if not shared.size:
        return independent_ends(wrong_a, wrong_b)
    result = course_utils.compare_paired(np.zeros(shared.size), wrong_a[in_a], wrong_b[in_b])
    return [result.low, result.high]


@wrong("compare_logs", says="throws the pairing away")
def logs_never_paired(ids_a, wrong_a, ids_b, wrong_b):
    return independent_ends(wrong_a, wrong_b)


@wrong("compare_logs", says="by their position")
def logs_unaligned(ids_a, wrong_a, ids_b, wrong_b):
    return (paired_ends if set(ids_a) == set(ids_b) else independent_ends)(wrong_a, wrong_b)


@wrong("compare_logs", says="Equal length")
def logs_paired_by_length(ids_a, wrong_a, ids_b, wrong_b):
    ends = paired_ends if len(ids_a) == len(ids_b) else independent_ends
    return ends(wrong_a[np.argsort(ids_a)], wrong_b[np.argsort(ids_b)])


@wrong("compare_logs", says="all the shared flights")
def logs_of_the_discordant_alone(ids_a, wrong_a, ids_b, wrong_b):
    a, b = wrong_a[np.argsort(ids_a)], wrong_b[np.argsort(ids_b)]
    return paired_ends(a[a != b], b[a != b])


@wrong("compare_logs", says="either log")
def logs_with_only_b_sorted(ids_a, wrong_a, ids_b, wrong_b):
    ends = paired_ends if set(ids_a) == set(ids_b) else independent_ends
    return ends(wrong_a, wrong_b[np.argsort(ids_b)])


@right("paired_t_interval")
def t_without_numpy(fold_errors_a, fold_errors_b, confidence):
    deltas = [float(a - b) for a, b in zip(fold_errors_a, fold_errors_b, strict=True)]
    t = stats.t.isf((1 - confidence) / 2, len(deltas) - 1)
    return around(mean(deltas), t * stdev(deltas) / math.sqrt(len(deltas)))


@right("paired_t_interval")
def t_from_the_distribution(fold_errors_a, fold_errors_b, confidence):
    deltas = fold_errors_a - fold_errors_b
    return stats.t.interval(confidence, deltas.size - 1, deltas.mean(), stats.sem(deltas))


def t_for(confidence, df):
    return stats.t.ppf((1 + confidence) / 2, df)


@wrong("paired_t_interval", says="uses z")
def t_with_z(fold_errors_a, fold_errors_b, confidence):
    deltas = fold_errors_a - fold_errors_b
    return around(deltas.mean(), z_for(confidence) * stats.sem(deltas))


@wrong("paired_t_interval", says="degrees of freedom")
def t_with_k_degrees(fold_errors_a, fold_errors_b, confidence):
    deltas = fold_errors_a - fold_errors_b
    return around(deltas.mean(), t_for(confidence, len(deltas)) * stats.sem(deltas))


@wrong("paired_t_interval", says="np.std")
def t_with_plain_std(fold_errors_a, fold_errors_b, confidence):
    deltas = fold_errors_a - fold_errors_b
    return around(deltas.mean(), t_for(confidence, len(deltas) - 1) * stats.sem(deltas, ddof=0))


@wrong("paired_t_interval", says="single fold")
def t_with_the_spread_of_one_fold(fold_errors_a, fold_errors_b, confidence):
    deltas = fold_errors_a - fold_errors_b
    return around(deltas.mean(), t_for(confidence, len(deltas) - 1) * deltas.std(ddof=1))


@wrong("paired_t_interval", says="Subtract fold by fold")
def t_unpaired(fold_errors_a, fold_errors_b, confidence):
    s = np.hypot(stats.sem(fold_errors_a), stats.sem(fold_errors_b))
    t = t_for(confidence, len(fold_errors_a) - 1)
    return around(fold_errors_a.mean() - fold_errors_b.mean(), t * s)


@wrong("paired_t_interval", says="write it out")
def t_from_the_library(fold_errors_a, fold_errors_b, confidence):
    result = course_utils.compare_folds(fold_errors_a - fold_errors_b, confidence=confidence)
    return result.low, result.high


equivalent(
    "paired_t_interval",
    "s = np.sqrt(np.sum((deltas.mean() - deltas) ** 2) / (k * (k - 1)))",
    because="The distances are squared.",
)


def rows_for(d, row_variance, alpha, power):
    return (z_for(1 - alpha) + NormalDist().inv_cdf(power)) ** 2 * row_variance / d**2


@right("rows_to_detect")
def rows_from_the_covariance(error_a, error_b, both_wrong, alpha, power):
    apart = error_a * (1 - error_a) + error_b * (1 - error_b)
    row_variance = apart - 2 * (both_wrong - error_a * error_b)
    return math.ceil(rows_for(error_a - error_b, row_variance, alpha, power))


@right("rows_to_detect")
def rows_by_search(error_a, error_b, both_wrong, alpha, power):
    only_a, only_b = error_a - both_wrong, error_b - both_wrong
    sizes = np.arange(1, 50_000)
    sigma = np.sqrt((only_a + only_b - (only_a - only_b) ** 2) / sizes)
    return sizes[abs(only_a - only_b) / sigma - z_for(1 - alpha) >= stats.norm.ppf(power)][0]


@wrong("rows_to_detect", says="separate test sets")
def rows_unpaired(error_a, error_b, both_wrong, alpha, power):
    apart = error_a * (1 - error_a) + error_b * (1 - error_b)
    return math.ceil(rows_for(error_a - error_b, apart, alpha, power))


@wrong("rows_to_detect", says="half of the time")
def rows_without_power(error_a, error_b, both_wrong, alpha, power):
    d, q = error_a - error_b, error_a + error_b - 2 * both_wrong
    return math.ceil(rows_for(d, q - d**2, alpha, 0.5))


@wrong("rows_to_detect", says="at least one")
def rows_counting_shared_errors(error_a, error_b, both_wrong, alpha, power):
    d, q = error_a - error_b, error_a + error_b - both_wrong
    return math.ceil(rows_for(d, q - d**2, alpha, power))


@wrong("rows_to_detect", says="two-sided")
def rows_one_sided(error_a, error_b, both_wrong, alpha, power):
    d, q = error_a - error_b, error_a + error_b - 2 * both_wrong
    return math.ceil(rows_for(d, q - d**2, 2 * alpha, power))


equivalent("rows_to_detect", "d = error_b - error_a", because="d is only ever squared.")


@right("verdict")
def verdict_by_zones(low, high, tolerance):
    zones = {int(end > tolerance) - int(end < -tolerance) for end in (low, high)}
    return "undecided" if len(zones) > 1 else ["A", "equivalent", "B"][zones.pop() + 1]


@right("verdict")
def verdict_by_size(low, high, tolerance):
    if max(abs(low), abs(high)) <= tolerance:
        return "equivalent"
    if low * high > 0 and min(abs(low), abs(high)) > tolerance:
        return "B" if low > 0 else "A"
    return "undecided"


@wrong("verdict", says="not the same as")
def verdict_of_the_colleague(low, high, tolerance):
    if low <= 0 <= high:
        return "equivalent"
    return "A" if high < 0 else "B"


@wrong("verdict", says="too small to matter")
def verdict_by_significance(low, high, tolerance):
    if low > 0 or high < 0:
        return "A" if high < 0 else "B"
    return "equivalent" if max(-low, high) <= tolerance else "undecided"


@wrong("verdict", says="A's error minus B's")
def verdict_backwards(low, high, tolerance):
    if low > tolerance or high < -tolerance:
        return "B" if high < 0 else "A"
    return "equivalent" if max(-low, high) <= tolerance else "undecided"


@wrong("verdict", says="might not matter")
def verdict_too_eager(low, high, tolerance):
    if max(-low, high) <= tolerance:
        return "equivalent"
    return "A" if high < 0 else "B" if low > 0 else "undecided"
