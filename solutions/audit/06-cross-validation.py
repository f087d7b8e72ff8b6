"""Right and wrong answers to the exercises of chapter 6, for `course audit`."""

import statistics

import numpy as np
from scipy import stats

import course_utils
from course_cli.audit.bank import right, wrong


def error_of(learn, X, y, train, test):
    return np.mean(learn(X[train], y[train])(X[test]) != y[test])


@right("cross_validate")
def rounds_from_row_numbers(learn, X, y, folds):
    errors = []
    for fold in sorted(set(folds)):
        test = [row for row in range(len(y)) if folds[row] == fold]
        h = learn(np.delete(X, test, axis=0), np.delete(y, test))
        errors.append(sum(h(X[[row]])[0] != y[row] for row in test) / len(test))
    return tuple(errors)


@right("cross_validate")
def rounds_from_pooled_predictions(learn, X, y, folds):
    predicted = np.empty_like(y)
    for fold in np.unique(folds)[::-1]:
        predicted[folds == fold] = learn(X[folds != fold], y[folds != fold])(X[folds == fold])
    return np.bincount(folds, predicted != y) / np.bincount(folds)


@wrong("cross_validate", says="rows that it has learnt")
def rounds_trained_once(learn, X, y, folds):
    h = learn(X, y)
    return [np.mean(h(X[folds == i]) != y[folds == i]) for i in np.unique(folds)]


@wrong("cross_validate", says="Swap the two")
def rounds_swapped(learn, X, y, folds):
    return [error_of(learn, X, y, folds == i, folds != i) for i in np.unique(folds)]


@wrong("cross_validate", says="last fold is missing")
def rounds_one_short(learn, X, y, folds):
    return [error_of(learn, X, y, folds != i, folds == i) for i in range(folds.max())]


@wrong("cross_validate", says="counts the rows")
def rounds_for_every_row(learn, X, y, folds):
    return [error_of(learn, X, y, folds != i, folds == i) for i in range(len(folds))]


@wrong("cross_validate", says="That is the average")
def rounds_averaged(learn, X, y, folds):
    return np.mean([error_of(learn, X, y, folds != i, folds == i) for i in np.unique(folds)])


@right("stratified_folds")
def deal_by_sorting(y, k, rng):
    return np.argsort(np.lexsort((rng.random(len(y)), y))) % k


@right("stratified_folds")
def deal_card_by_card(y, k, rng):
    folds, turn = [0] * len(y), int(rng.integers(k))
    for label in set(y):
        rows = [row for row in range(len(y)) if y[row] == label]
        rng.shuffle(rows)
        for row in rows:
            folds[row], turn = turn, (turn + 1) % k
    return folds


@wrong("stratified_folds", says="spread unevenly")
def deal_without_classes(y, k, rng):
    return rng.permutation(len(y)) % k


@wrong("stratified_folds", says="second class start")
def deal_restarting(y, k, rng):
    folds = np.zeros(len(y), dtype=int)
    for label in np.unique(y):
        folds[y == label] = rng.permutation(np.sum(y == label)) % k
    return folds


@wrong("stratified_folds", says="Shuffle the rows")
def deal_unshuffled(y, k, rng):
    return np.argsort(np.argsort(y, kind="stable")) % k


@wrong("stratified_folds", says="from 0 to k - 1")
def deal_from_one(y, k, rng):
    return np.argsort(np.lexsort((rng.random(len(y)), y))) % k + 1


@wrong("stratified_folds", says="write it out")
def deal_with_scikit_learn(y, k, rng):
    from sklearn.model_selection import StratifiedKFold

    folds = np.zeros(len(y), dtype=int)
    for fold, (_, test) in enumerate(StratifiedKFold(k, shuffle=True).split(y, y)):
        folds[test] = fold
    return folds


@wrong("stratified_folds", says="Shuffle")
def deal_after_one_swap(y, k, rng):
    stack = [np.flatnonzero(y == label) for label in np.unique(y)]
    for rows in stack:
        pair = rng.choice(len(rows), 2, replace=False)
        rows[pair] = rows[pair[::-1]]
    return np.argsort(np.concatenate(stack)) % k


@wrong("stratified_folds", says="three classes")
def deal_two_classes_only(y, k, rng):
    stack = np.concatenate([rng.permutation(np.flatnonzero(y == label)) for label in (0, 1)])
    folds = np.zeros(len(y), dtype=int)
    folds[stack] = np.arange(len(stack)) % k
    return folds


@right("hand_over")
def hand_over_as_a_list(learn, X, y, hypotheses, errors):
    return [learn(X, y), float(sum(errors)) / len(hypotheses)]


@right("hand_over")
def hand_over_from_reversed_rows(learn, X, y, hypotheses, errors):
    accuracy = statistics.fmean(1 - errors)
    return learn(X[::-1], y[::-1]), 1 - accuracy


@wrong("hand_over", says="missed some rows")
def hand_over_the_best_round(learn, X, y, hypotheses, errors):
    return hypotheses[np.argmin(errors)], errors.mean()


@wrong("hand_over", says="luckiest fold")
def hand_over_the_best_score(learn, X, y, hypotheses, errors):
    return learn(X, y), errors.min()


@wrong("hand_over", says="training error")
def hand_over_the_training_score(learn, X, y, hypotheses, errors):
    h = learn(X, y)
    return h, np.mean(h(X) != y)


@wrong("hand_over", says="count equally")
def hand_over_the_worst_score(learn, X, y, hypotheses, errors):
    return learn(X, y), errors.max()


@wrong("hand_over", says="a single number")
def hand_over_the_method(learn, X, y, hypotheses, errors):
    return learn(X, y), errors.mean


def t_interval(deltas, overlap, confidence, ddof=1):
    spread = np.sqrt((1 / len(deltas) + overlap) * deltas.var(ddof=ddof))
    return stats.t.interval(confidence, len(deltas) - 1, deltas.mean(), spread)


@right("corrected_interval")
def corrected_from_scipy(errors_a, errors_b, n_train, n_test, confidence):
    return np.array(t_interval(errors_a - errors_b, n_test / n_train, confidence))


@right("corrected_interval")
def corrected_by_widening(errors_a, errors_b, n_train, n_test, confidence):
    low, high = stats.ttest_rel(errors_a, errors_b).confidence_interval(confidence)
    margin = (high - low) / 2 * (1 + len(errors_a) * n_test / n_train) ** 0.5
    return [(low + high) / 2 - margin, (low + high) / 2 + margin]


@wrong("corrected_interval", says="plain t")
def corrected_not_at_all(errors_a, errors_b, n_train, n_test, confidence):
    return t_interval(errors_a - errors_b, 0, confidence)


@wrong("corrected_interval", says="upside down")
def corrected_upside_down(errors_a, errors_b, n_train, n_test, confidence):
    return t_interval(errors_a - errors_b, n_train / n_test, confidence)


@wrong("corrected_interval", says="not by all the rows")
def corrected_by_the_test_share(errors_a, errors_b, n_train, n_test, confidence):
    return t_interval(errors_a - errors_b, n_test / (n_train + n_test), confidence)


@wrong("corrected_interval", says="divides by k")
def corrected_without_ddof(errors_a, errors_b, n_train, n_test, confidence):
    return t_interval(errors_a - errors_b, n_test / n_train, confidence, ddof=0)


@wrong("corrected_interval", says="90% interval")
def corrected_one_tail(errors_a, errors_b, n_train, n_test, confidence):
    return t_interval(errors_a - errors_b, n_test / n_train, 2 * confidence - 1)


@wrong("corrected_interval", says="write it out")
def corrected_from_the_library(errors_a, errors_b, n_train, n_test, confidence):
    deltas = errors_a - errors_b
    result = course_utils.compare_resampled(deltas, n_train, n_test, confidence=confidence)
    return result.low, result.high


@right("f_test_pvalue")
def f_in_a_loop(table):
    squares = variances = 0
    for first, second in table:
        squares += first**2 + second**2
        variances += statistics.variance([first, second])
    return 1 - stats.f.cdf(squares / (2 * variances), 10, 5)


@right("f_test_pvalue")
def f_from_the_gaps(table):
    return float(stats.f(5, 10).cdf(np.sum(np.diff(table) ** 2) / np.sum(table * table)))


@wrong("f_test_pvalue", says="double the tail")
def f_doubled(table):
    return 2 * stats.f.sf(np.mean(table**2) / table.var(axis=1, ddof=1).mean(), 10, 5)


@wrong("f_test_pvalue", says="`ddof=1`")
def f_without_ddof(table):
    return stats.f.sf(np.mean(table**2) / table.var(axis=1).mean(), 10, 5)


@wrong("f_test_pvalue", says="squares the mean")
def f_of_the_mean(table):
    return stats.f.sf(table.mean() ** 2 / table.var(axis=1, ddof=1).mean(), 10, 5)


@wrong("f_test_pvalue", says="along each row")
def f_down_the_columns(table):
    return stats.f.sf(np.mean(table**2) / table.var(axis=0, ddof=1).mean(), 10, 5)


@wrong("f_test_pvalue", says="write it out")
def f_from_the_library(table):
    return course_utils.f_5x2cv_pvalue(table)


def random_splits(n, n_test, splits, rng):
    return [np.split(rng.permutation(n), [n - n_test]) for _ in range(splits)]


def corrected(deltas, n_train, n_test):
    result = course_utils.compare_resampled(deltas, n_train, n_test)
    return result.estimate, result.pvalue


@right("compare_on_splits")
def splits_one_learner_at_a_time(error_a, error_b, n, n_test, splits, rng):
    plan = random_splits(n, n_test, splits, rng)
    b = np.array([error_b(*split) for split in plan])
    a = np.array([error_a(*split) for split in plan])
    return corrected(a - b, n - n_test, n_test)


@right("compare_on_splits")
def splits_with_the_formula(error_a, error_b, n, n_test, splits, rng):
    deltas = np.zeros(splits)
    for split in range(splits):
        test = rng.choice(n, n_test, replace=False)
        train = np.setdiff1d(np.arange(n), test)
        deltas[split] = error_a(train, test) - error_b(train, test)
    t = deltas.mean() / np.sqrt(deltas.var(ddof=1) * (1 / splits + n_test / (n - n_test)))
    return [deltas.mean(), 2 * stats.t.sf(abs(t), splits - 1)]


@wrong("compare_on_splits", says="rows that it was trained on")
def splits_with_b_on_every_row(error_a, error_b, n, n_test, splits, rng):
    plan = random_splits(n, n_test, splits, rng)
    deltas = [error_a(train, test) - error_b(np.arange(n), test) for train, test in plan]
    return corrected(deltas, n - n_test, n_test)


@wrong("compare_on_splits", says="nothing is paired")
def splits_unpaired(error_a, error_b, n, n_test, splits, rng):
    a = np.array([error_a(*split) for split in random_splits(n, n_test, splits, rng)])
    b = np.array([error_b(*split) for split in random_splits(n, n_test, splits, rng)])
    return corrected(a - b, n - n_test, n_test)


@wrong("compare_on_splits", says="plain t")
def splits_with_the_plain_t(error_a, error_b, n, n_test, splits, rng):
    plan = random_splits(n, n_test, splits, rng)
    result = course_utils.compare_folds([error_a(*split) - error_b(*split) for split in plan])
    return result.estimate, result.pvalue


@wrong("compare_on_splits", says="fewer than `n` rows")
def splits_with_n_as_the_training_size(error_a, error_b, n, n_test, splits, rng):
    plan = random_splits(n, n_test, splits, rng)
    return corrected([error_a(*split) - error_b(*split) for split in plan], n, n_test)


@wrong("compare_on_splits", says="split")
def splits_of_a_turned_table(error_a, error_b, n, n_test, splits, rng):
    turned = [np.roll(np.arange(n), turn) for turn in rng.permutation(n)[:splits]]
    pairs = [(rows[n_test:], rows[:n_test]) for rows in turned]
    deltas = [error_a(*pair) - error_b(*pair) for pair in pairs]
    result = course_utils.compare_resampled(deltas, n - n_test, n_test)
    return result.estimate, result.pvalue


@wrong("compare_on_splits", says="new split each time")
def splits_drawn_once(error_a, error_b, n, n_test, splits, rng):
    plan = random_splits(n, n_test, 1, rng) * splits
    return corrected([error_a(*split) - error_b(*split) for split in plan], n - n_test, n_test)
