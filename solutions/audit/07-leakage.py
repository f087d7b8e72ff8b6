"""Right and wrong answers to the exercises of chapter 7, for `course audit`."""

import statistics

import numpy as np
from sklearn.model_selection import GroupKFold

from course_cli.audit.bank import equivalent, right, wrong


def fitted_steps(steps, X, y):
    transforms = []
    for step in steps:
        transforms.append(step(X, y))
        X = transforms[-1](X)
    return transforms, X


def through(transforms, rows):
    for transform in transforms:
        rows = transform(rows)
    return rows


@right("pipeline_predict")
def pipeline_fitted_first(steps, learn, X, y, X_new):
    transforms, X = fitted_steps(steps, X, y)
    return list(learn(X, y)(through(transforms, X_new)))


@right("pipeline_predict")
def pipeline_by_recursion(steps, learn, X, y, X_new):
    def train(steps, X):
        if not steps:
            return learn(X, y)
        transform = steps[0](X, y)
        rest = train(steps[1:], transform(X))
        return lambda rows: rest(transform(rows))

    return train(steps, X)(X_new)


@wrong("pipeline_predict", says="learnt again")
def pipeline_refitted(steps, learn, X, y, X_new):
    return learn(fitted_steps(steps, X, y)[1], y)(fitted_steps(steps, X_new, y)[1])


@wrong("pipeline_predict", says="Transform them too")
def pipeline_with_raw_new_rows(steps, learn, X, y, X_new):
    return learn(fitted_steps(steps, X, y)[1], y)(X_new)


@wrong("pipeline_predict", says="trained on the raw rows")
def pipeline_with_raw_training_rows(steps, learn, X, y, X_new):
    return learn(X, y)(through(fitted_steps(steps, X, y)[0], X_new))


@wrong("pipeline_predict", says="first step was lost")
def pipeline_of_the_last_step(steps, learn, X, y, X_new):
    for step in steps:
        transform = step(X, y)
    return learn(transform(X), y)(transform(X_new))


@wrong("pipeline_predict", says="as the step before left them")
def pipeline_fitted_side_by_side(steps, learn, X, y, X_new):
    transforms = [step(X, y) for step in steps]
    return learn(through(transforms, X), y)(through(transforms, X_new))


def filled(rows, source):
    return np.where(np.isnan(rows), np.nanmedian(source, axis=0), rows)


def rescaled(rows, source):
    low, high = np.nanmin(source, axis=0), np.nanmax(source, axis=0)
    return (rows - low) / (high - low)


@right("prepare")
def prepare_scaling_first(train, test):
    return [filled(rescaled(rows, train), rescaled(train, train)) for rows in (train, test)]


@right("prepare")
def prepare_in_place(train, test):
    for column in range(train.shape[1]):
        seen = [value for value in train[:, column] if not np.isnan(value)]
        for rows in (train, test):
            rows[np.isnan(rows[:, column]), column] = statistics.median(seen)
            rows[:, column] = (rows[:, column] - min(seen)) / (max(seen) - min(seen))
    return train.tolist(), test.tolist()


@wrong("prepare", says="all need `axis`")
def prepare_with_one_range(train, test):
    median = np.nanmedian(train, axis=0)
    train, test = (np.where(np.isnan(rows), median, rows) for rows in (train, test))
    low, high = train.min(), train.max()
    return (train - low) / (high - low), (test - low) / (high - low)


@wrong("prepare", says="changed the scale")
def prepare_on_a_shared_scale(train, test):
    return [rescaled(filled(rows, train), np.vstack([train, test])) for rows in (train, test)]


@wrong("prepare", says="their own median")
def prepare_with_own_medians(train, test):
    return [rescaled(filled(rows, rows), train) for rows in (train, test)]


@wrong("prepare", says="scale of their own")
def prepare_separately(train, test):
    return [rescaled(filled(rows, rows), rows) for rows in (train, test)]


@wrong("prepare", says="Leave it there")
def prepare_and_clip(train, test):
    return [rescaled(filled(rows, train), train).clip(0, 1) for rows in (train, test)]


@wrong("prepare", says="each column separately")
def prepare_with_one_median(train, test):
    return [rescaled(np.nan_to_num(rows, nan=np.nanmedian(train)), train) for rows in (train, test)]


def mean_of(usable, delays):
    return usable @ delays / np.maximum(usable.sum(axis=1), 1)


@right("track_record")
def record_all_at_once(airlines, leaves, lands, delays):
    return mean_of((airlines[:, None] == airlines) & (lands < leaves[:, None]), delays)


@right("track_record")
def record_as_time_passes(airlines, leaves, lands, delays):
    events = [(time, False, i) for i, time in enumerate(leaves)]
    events += [(time, True, i) for i, time in enumerate(lands)]
    known, record = {airline: [] for airline in airlines}, [0] * len(delays)
    for _, landing, i in sorted(events):
        if landing:
            known[airlines[i]].append(delays[i])
        else:
            record[i] = statistics.fmean(known[airlines[i]] or [0])
    return record


@wrong("track_record", says="own delay")
def record_unrepaired(airlines, leaves, lands, delays):
    return [delays[airlines == airline].mean() for airline in airlines]


@wrong("track_record", says="own row is not enough")
def record_of_all_the_others(airlines, leaves, lands, delays):
    return mean_of((airlines[:, None] == airlines) & ~np.eye(len(delays), dtype=bool), delays)


@wrong("track_record", says="still in the air")
def record_by_departure(airlines, leaves, lands, delays):
    return mean_of((airlines[:, None] == airlines) & (leaves < leaves[:, None]), delays)


@wrong("track_record", says="strictly before")
def record_including_ties(airlines, leaves, lands, delays):
    return mean_of((airlines[:, None] == airlines) & (lands <= leaves[:, None]), delays)


@wrong("track_record", says="mixes the airlines")
def record_of_every_airline(airlines, leaves, lands, delays):
    return mean_of(lands < leaves[:, None], delays)


@wrong("track_record", says="order of the rows")
def record_of_the_rows_above(airlines, leaves, lands, delays):
    return mean_of(np.tril((airlines[:, None] == airlines) & (lands < leaves[:, None])), delays)


@right("group_folds")
def folds_from_a_dictionary(groups, k, rng):
    names = sorted(set(groups))
    rng.shuffle(names)
    fold_of = {name: place % k for place, name in enumerate(names)}
    return [fold_of[group] for group in groups]


@right("group_folds")
def folds_by_cutting(groups, k, rng):
    folds = np.zeros(len(groups))
    for fold, names in enumerate(np.array_split(rng.permutation(np.unique(groups)), k)):
        folds[np.isin(groups, names)] = fold
    return folds


@wrong("group_folds", says="not the rows")
def folds_of_rows(groups, k, rng):
    return rng.permutation(len(groups)) % k


@wrong("group_folds", says="like cards")
def folds_drawn_freely(groups, k, rng):
    names, place = np.unique(groups, return_inverse=True)
    return rng.integers(k, size=len(names))[place]


@wrong("group_folds", says="Shuffle them")
def folds_in_sorted_order(groups, k, rng):
    return np.unique(groups, return_inverse=True)[1] % k


@wrong("group_folds", says="spare groups")
def folds_with_a_large_last_one(groups, k, rng):
    names, place = np.unique(groups, return_inverse=True)
    return np.minimum(rng.permutation(len(names)) // (len(names) // k), k - 1)[place]


@wrong("group_folds", says="share a fold")
def groups_only_turned(groups, k, rng):
    names, number = np.unique(groups, return_inverse=True)
    return (number + rng.integers(len(names))) % len(names) % k


@wrong("group_folds", says="write it out")
def folds_from_scikit_learn(groups, k, rng):
    folds = np.zeros(len(groups))
    for fold, (_, test) in enumerate(GroupKFold(k).split(groups, groups=groups)):
        folds[test] = fold
    return folds


@right("forward_splits")
def splits_in_plain_python(times, starts, length, gap):
    return [
        [
            [row for row, time in enumerate(times) if start - time > gap],
            [row for row, time in enumerate(times) if 0 <= time - start < length],
        ]
        for start in starts
    ]


@right("forward_splits")
def splits_by_sorting(times, starts, length, gap):
    order = np.argsort(times)
    cuts = [np.searchsorted(times[order], [s - gap, s, s + length]) for s in starts]
    return [(order[:known], order[first:last]) for known, first, last in cuts]


def between(times, low, high):
    return np.flatnonzero((low <= times) & (times < high))


@wrong("forward_splits", says="Leave the gap")
def splits_without_a_gap(times, starts, length, gap):
    return [(np.flatnonzero(times < s), between(times, s, s + length)) for s in starts]


@wrong("forward_splits", says="not before")
def splits_with_a_label_too_late(times, starts, length, gap):
    return [(np.flatnonzero(times <= s - gap), between(times, s, s + length)) for s in starts]


@wrong("forward_splits", says="include its end")
def splits_to_the_end(times, starts, length, gap):
    return [(np.flatnonzero(times < s - gap), np.flatnonzero(times >= s)) for s in starts]


@wrong("forward_splits", says="row numbers")
def splits_as_masks(times, starts, length, gap):
    return [(times < s - gap, (s <= times) & (times < s + length)) for s in starts]


def error_of(learn, X, y, train, test):
    return np.mean(learn(X[train], y[train])(X[test]) != y[test])


def errors_by_fold(learn, X, y, folds):
    return [error_of(learn, X, y, folds != fold, folds == fold) for fold in np.unique(folds)]


def inner_scores(learners, X, y, folds, outer):
    rest = folds != outer
    return [np.mean(errors_by_fold(learn, X[rest], y[rest], folds[rest])) for learn in learners]


@right("nested_errors")
def nested_on_smaller_tables(learners, X, y, folds):
    winners = [np.argmin(inner_scores(learners, X, y, folds, i)) for i in np.unique(folds)]
    return np.array([errors_by_fold(learners[w], X, y, folds)[i] for i, w in enumerate(winners)])


@right("nested_errors")
def nested_in_plain_loops(learners, X, y, folds):
    k, errors = max(folds) + 1, []
    for outer in range(k):
        best, lowest = None, float("inf")
        for learn in learners:
            total = 0
            for inner in set(range(k)) - {outer}:
                total += error_of(learn, X, y, ~np.isin(folds, [outer, inner]), folds == inner)
            if total < lowest:
                best, lowest = learn, total
        errors.append(error_of(best, X, y, folds != outer, folds == outer))
    return errors


@wrong("nested_errors", says="choose its own winner")
def nested_not_at_all(learners, X, y, folds):
    return min((errors_by_fold(learn, X, y, folds) for learn in learners), key=sum)


@wrong("nested_errors", says="chose its own winner")
def nested_best_of_each_fold(learners, X, y, folds):
    return np.min([errors_by_fold(learn, X, y, folds) for learn in learners], axis=0)


@wrong("nested_errors", says="scores on the inner folds")
def nested_reporting_the_inner_score(learners, X, y, folds):
    return [min(inner_scores(learners, X, y, folds, outer)) for outer in np.unique(folds)]


@wrong("nested_errors", says="only memorises")
def nested_by_training_error(learners, X, y, folds):
    errors = []
    for outer in np.unique(folds):
        rest = folds != outer
        best = learners[np.argmin([error_of(learn, X, y, rest, rest) for learn in learners])]
        errors.append(error_of(best, X, y, rest, ~rest))
    return errors


@wrong("nested_errors", says="train on the outer fold")
def nested_training_on_the_outer_fold(learners, X, y, folds):
    table = np.array([errors_by_fold(learn, X, y, folds) for learn in learners])
    return [table[np.delete(table, i, axis=1).mean(axis=1).argmin(), i] for i in np.unique(folds)]


@wrong("nested_errors", says="the outer fold included")
def nested_retraining_on_every_row(learners, X, y, folds):
    errors = []
    for outer in np.unique(folds):
        best = learners[np.argmin(inner_scores(learners, X, y, folds, outer))]
        errors.append(error_of(best, X, y, folds >= 0, folds == outer))
    return errors


equivalent(
    "nested_errors",
    "scores.append(np.sum(inner_errors))",
    because="Every candidate has the same number of inner folds, so sums rank them as means do.",
)
