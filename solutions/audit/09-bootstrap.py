"""Right and wrong answers to the exercises of chapter 9, for `course audit`."""

import math

import numpy as np
from scipy import stats

import course_utils
from course_cli.audit.bank import equivalent, right, wrong


def middle(scores, confidence):
    return np.nanquantile(scores, [(1 - confidence) / 2, (1 + confidence) / 2])


def draws(n, resamples, rng):
    return rng.choice(n, size=(resamples, n))


@right("percentile_interval")
def percentile_by_sorting(y_true, y_pred, metric, confidence, resamples, rng):
    scores = [metric(y_true[rows], y_pred[rows]) for rows in draws(len(y_true), resamples, rng)]
    scores = sorted(score for score in scores if not math.isnan(score))
    cut = int(len(scores) * (1 - confidence) / 2)
    return [scores[cut], scores[-cut - 1]]


@right("percentile_interval")
def percentile_by_repeats(y_true, y_pred, metric, confidence, resamples, rng):
    n, scores = len(y_true), []
    metric(y_true, y_pred)
    for times in rng.multinomial(n, np.full(n, 1 / n), resamples):
        resample = np.repeat(y_true, times), np.repeat(y_pred, times)
        if not np.isnan(metric(*resample)):
            scores.append(metric(*resample))
    return np.percentile(scores, [50 - 50 * confidence, 50 + 50 * confidence])


@wrong("percentile_interval", says="with replacement")
def percentile_by_shuffling(y_true, y_pred, metric, confidence, resamples, rng):
    orders = [rng.permutation(len(y_true)) for _ in range(resamples)]
    return middle([metric(y_true[rows], y_pred[rows]) for rows in orders], confidence)


@wrong("percentile_interval", says="its own target")
def percentile_torn_apart(y_true, y_pred, metric, confidence, resamples, rng):
    n = len(y_true)
    scores = [metric(rng.choice(y_true, n), rng.choice(y_pred, n)) for _ in range(resamples)]
    return middle(scores, confidence)


@wrong("percentile_interval", says="as many rows")
def percentile_of_halves(y_true, y_pred, metric, confidence, resamples, rng):
    halves = draws(len(y_true), resamples, rng)[:, ::2]
    return middle([metric(y_true[rows], y_pred[rows]) for rows in halves], confidence)


@wrong("percentile_interval", says="5% of the scores")
def percentile_one_tail(y_true, y_pred, metric, confidence, resamples, rng):
    scores = [metric(y_true[rows], y_pred[rows]) for rows in draws(len(y_true), resamples, rng)]
    return np.nanquantile(scores, [1 - confidence, confidence])


@wrong("percentile_interval", says="NaN")
def percentile_with_nan_as_zero(y_true, y_pred, metric, confidence, resamples, rng):
    scores = [metric(y_true[rows], y_pred[rows]) for rows in draws(len(y_true), resamples, rng)]
    return middle(np.nan_to_num(scores), confidence)


@wrong("percentile_interval", says="write it out")
def percentile_from_the_library(y_true, y_pred, metric, confidence, resamples, rng):
    interval = course_utils.bootstrap_interval(y_true, y_pred, metric, resamples=resamples, rng=rng)
    return interval.low, interval.high


@wrong("percentile_interval", says="afresh")
def percentile_of_a_subset_repeated(y_true, y_pred, metric, confidence, resamples, rng):
    n = len(y_true)
    drawn = (np.resize(rng.permutation(n)[: 2 * n // 3], n) for _ in range(resamples))
    scores = np.array([metric(y_true[rows], y_pred[rows]) for rows in drawn])
    return middle(scores[~np.isnan(scores)], confidence)


@wrong("percentile_interval", says="write it out")
def percentile_from_scipy(y_true, y_pred, metric, confidence, resamples, rng):
    options = {"paired": True, "method": "percentile", "n_resamples": resamples, "rng": rng}
    return stats.bootstrap((y_true, y_pred), metric, **options).confidence_interval


def cell_counts(matrix, n, resamples, rng):
    return rng.multinomial(n, matrix.ravel() / matrix.sum(), resamples).T


@right("balanced_resamples")
def balanced_from_rows(matrix, resamples, rng):
    rows, scores = np.repeat(np.arange(4), matrix.ravel()), []
    for _ in range(resamples):
        table = np.bincount(rng.choice(rows, len(rows)), minlength=4).reshape(2, 2)
        scores.append(np.mean(table.diagonal() / table.sum(axis=1)))
    return scores


@right("balanced_resamples")
def balanced_from_binomials(matrix, resamples, rng):
    (tn, fp), (fn, tp) = matrix
    positives = rng.binomial(matrix.sum(), (fn + tp) / matrix.sum(), resamples)
    negatives = matrix.sum() - positives
    recall = rng.binomial(positives, tp / (tp + fn)) / positives
    return (recall + rng.binomial(negatives, tn / (tn + fp)) / negatives) / 2


@wrong("balanced_resamples", says="not spread as")
def balanced_from_a_normal_curve(matrix, resamples, rng):
    sizes = matrix.sum(axis=1)
    shares = matrix.diagonal() / sizes
    spread = np.sqrt(np.sum(shares * (1 - shares) / sizes)) / 2
    return rng.normal(shares.mean(), spread, resamples).clip(0, 1)


@wrong("balanced_resamples", says="plain accuracy")
def balanced_is_plain(matrix, resamples, rng):
    tn, _, _, tp = cell_counts(matrix, matrix.sum(), resamples, rng)
    return (tn + tp) / matrix.sum()


@wrong("balanced_resamples", says="one true class")
def balanced_by_columns(matrix, resamples, rng):
    tn, fp, fn, tp = cell_counts(matrix, matrix.sum(), resamples, rng)
    return (tn / (tn + fn) + tp / (tp + fp)) / 2


@wrong("balanced_resamples", says="as many rows")
def balanced_of_the_wrong_size(matrix, resamples, rng):
    tn, fp, fn, tp = cell_counts(matrix, resamples, resamples, rng)
    return (tn / (tn + fp) + tp / (tp + fn)) / 2


@wrong("balanced_resamples", says="its own counts")
def balanced_with_old_totals(matrix, resamples, rng):
    tn, _, _, tp = cell_counts(matrix, matrix.sum(), resamples, rng)
    return (tn / matrix[0].sum() + tp / matrix[1].sum()) / 2


def scores_on(resampled, y_true, y_pred, metric):
    return np.array([metric(y_true[rows], y_pred[rows]) for rows in resampled])


@right("gap_interval")
def gap_one_model_at_a_time(y_true, pred_a, pred_b, metric, resamples, rng):
    resampled = draws(len(y_true), resamples, rng)
    a, b = (scores_on(resampled, y_true, pred, metric) for pred in (pred_a, pred_b))
    return tuple(middle(a - b, 0.95))


@right("gap_interval")
def gap_from_one_table(y_true, pred_a, pred_b, metric, resamples, rng):
    table, gaps = np.column_stack([y_true, pred_a, pred_b]), []
    while len(gaps) < resamples:
        y, a, b = rng.choice(table, len(table)).T
        gaps.append(metric(y, a) - metric(y, b))
    gaps.sort()
    return gaps[int(0.025 * resamples)], gaps[int(0.975 * resamples)]


@wrong("gap_interval", says="the targets are not")
def gaps_with_the_targets_in_place(y_true, pred_a, pred_b, metric, resamples, rng):
    draws = rng.integers(len(y_true), size=(resamples, len(y_true)))
    gaps = [metric(y_true, pred_a[rows]) - metric(y_true, pred_b[rows]) for rows in draws]
    return np.quantile(gaps, [0.025, 0.975])


@wrong("gap_interval", says="same rows")
def gap_unpaired(y_true, pred_a, pred_b, metric, resamples, rng):
    a = scores_on(draws(len(y_true), resamples, rng), y_true, pred_a, metric)
    b = scores_on(draws(len(y_true), resamples, rng), y_true, pred_b, metric)
    return middle(a - b, 0.95)


@wrong("gap_interval", says="keeps its sign")
def gap_without_its_sign(y_true, pred_a, pred_b, metric, resamples, rng):
    resampled = draws(len(y_true), resamples, rng)
    a, b = (scores_on(resampled, y_true, pred, metric) for pred in (pred_a, pred_b))
    return middle(np.abs(a - b), 0.95)


@wrong("gap_interval", says="2.5%")
def gap_at_ninety(y_true, pred_a, pred_b, metric, resamples, rng):
    resampled = draws(len(y_true), resamples, rng)
    a, b = (scores_on(resampled, y_true, pred, metric) for pred in (pred_a, pred_b))
    return middle(a - b, 0.9)


@wrong("gap_interval", says="write it out")
def gap_from_the_library(y_true, pred_a, pred_b, metric, resamples, rng):
    interval = course_utils.bootstrap_interval(
        y_true, pred_a, metric, minus=pred_b, method="percentile", resamples=100, rng=rng
    )
    return interval.low, interval.high


def swapped_gaps(y_true, a, b, metric, tosses):
    """Return the real gap, and the gap after each round of tosses."""
    gaps = [metric(y_true, np.where(t, b, a)) - metric(y_true, np.where(t, a, b)) for t in tosses]
    return metric(y_true, a) - metric(y_true, b), np.array(gaps)


def coins(rounds, n, rng):
    return rng.random((rounds, n)) < 0.5


@right("swap_pvalue")
def swaps_with_the_real_table_first(y_true, pred_a, pred_b, metric, rounds, rng):
    tosses = coins(rounds + 1, len(y_true), rng)
    tosses[0] = False
    seen, gaps = swapped_gaps(y_true, pred_a, pred_b, metric, tosses)
    return np.mean(gaps**2 >= seen**2)


@right("swap_pvalue")
def swaps_row_by_row(y_true, pred_a, pred_b, metric, rounds, rng):
    seen, count = abs(metric(y_true, pred_a) - metric(y_true, pred_b)), 1
    for _ in range(rounds):
        a, b = pred_a.copy(), pred_b.copy()
        for row in range(len(a)):
            if rng.random() < 0.5:
                a[row], b[row] = b[row], a[row]
        count += abs(metric(y_true, a) - metric(y_true, b)) >= seen
    return count / (rounds + 1)


@wrong("swap_pvalue", says="never 0")
def swaps_without_the_real_table(y_true, pred_a, pred_b, metric, rounds, rng):
    seen, gaps = swapped_gaps(y_true, pred_a, pred_b, metric, coins(rounds, len(y_true), rng))
    return np.mean(np.abs(gaps) >= abs(seen))


@wrong("swap_pvalue", says="ties with the real gap")
def swaps_without_ties(y_true, pred_a, pred_b, metric, rounds, rng):
    seen, gaps = swapped_gaps(y_true, pred_a, pred_b, metric, coins(rounds, len(y_true), rng))
    return (np.sum(np.abs(gaps) > abs(seen)) + 1) / (rounds + 1)


@wrong("swap_pvalue", says="both directions")
def swaps_one_sided(y_true, pred_a, pred_b, metric, rounds, rng):
    seen, gaps = swapped_gaps(y_true, pred_a, pred_b, metric, coins(rounds, len(y_true), rng))
    return (np.sum(gaps >= abs(seen)) + 1) / (rounds + 1)


@wrong("swap_pvalue", says="for each row")
def swaps_of_whole_models(y_true, pred_a, pred_b, metric, rounds, rng):
    seen, gaps = swapped_gaps(y_true, pred_a, pred_b, metric, coins(rounds, 1, rng))
    return (np.sum(np.abs(gaps) >= abs(seen)) + 1) / (rounds + 1)


@wrong("swap_pvalue", says="write it out")
def swaps_from_the_library(y_true, pred_a, pred_b, metric, rounds, rng):
    return course_utils.permutation_pvalue(y_true, pred_a, pred_b, metric, resamples=100, rng=rng)


equivalent(
    "swap_pvalue",
    "seen = metric(y_true, pred_b) - metric(y_true, pred_a)",
    because="Only the size of the gap is used.",
)
equivalent(
    "swap_pvalue",
    "as_large += abs(metric(y_true, b) - metric(y_true, a)) >= abs(seen)",
    because="Only the size of the gap is used.",
)


def rows_of(picked, groups):
    return [row for cluster in picked for row in np.flatnonzero(groups == cluster)]


@right("cluster_rows")
def clusters_by_weights(groups, rng):
    names, number = np.unique(groups, return_inverse=True)
    times = rng.multinomial(len(names), np.full(len(names), 1 / len(names)))
    return np.repeat(np.arange(len(groups)), times[number])


@right("cluster_rows")
def clusters_from_a_dictionary(groups, rng):
    members = {}
    for row, name in enumerate(groups):
        members.setdefault(name, []).append(row)
    lists = list(members.values())
    return [row for _ in lists for row in lists[rng.integers(len(lists))]]


@wrong("cluster_rows", says="No row appears twice")
def every_row_once(groups, rng):
    return np.arange(len(groups))


@wrong("cluster_rows", says="count twice")
def clusters_at_most_once(groups, rng):
    names = np.unique(groups)
    return np.flatnonzero(np.isin(groups, rng.choice(names, len(names))))


@wrong("cluster_rows", says="same chance")
def clusters_by_size(groups, rng):
    return rows_of(rng.choice(groups, len(np.unique(groups))), groups)


@wrong("cluster_rows", says="all of a cluster's rows")
def clusters_ignored(groups, rng):
    return rng.integers(len(groups), size=len(groups))


@wrong("cluster_rows", says="afresh")
def clusters_with_one_doubled(groups, rng):
    picked = rng.permutation(np.unique(groups))
    picked[0] = picked[1]
    return rows_of(picked, groups)


@wrong("cluster_rows", says="as many clusters")
def clusters_one_per_row(groups, rng):
    return rows_of(rng.choice(np.unique(groups), len(groups)), groups)
