"""Right and wrong answers to the exercises of chapter 1, for `course audit`."""

import statistics
from collections import Counter

import numpy as np

import course_utils
from course_cli.audit.bank import equivalent, right, wrong


@right("learn_threshold")
def threshold_in_plain_python(delays, labels, thresholds):
    best = None
    for threshold in thresholds:
        count = sum(int(d >= threshold) != y for d, y in zip(delays, labels, strict=True))
        if best is None or count < best[1]:
            best = threshold, count
    return [best[0], best[1] / len(labels)]


@right("learn_threshold")
def threshold_by_broadcasting(delays, labels, thresholds):
    accuracy = ((delays[:, None] >= thresholds) == labels[:, None]).mean(axis=0)
    return np.array([thresholds[accuracy.argmax()], 1 - accuracy.max()])


@right("learn_threshold")
def threshold_with_the_library(delays, labels, thresholds):
    return min((course_utils.sample_error(labels, delays >= t), t) for t in thresholds)[::-1]


@wrong("learn_threshold", says="equals the threshold")
def threshold_strictly_above(delays, labels, thresholds):
    return min((np.mean((delays > t) != labels), t) for t in thresholds)[::-1]


@wrong("learn_threshold", says="number of mistakes")
def threshold_with_a_count(delays, labels, thresholds):
    return min((np.sum((delays >= t) != labels), t) for t in thresholds)[::-1]


@wrong("learn_threshold", says="wrong way round")
def threshold_with_delta_backwards(delays, labels, thresholds):
    return min((np.mean((delays >= t) == labels), t) for t in thresholds)[::-1]


@wrong("learn_threshold", says="position")
def threshold_as_a_position(delays, labels, thresholds):
    errors = [np.mean((delays >= t) != labels) for t in thresholds]
    return np.argmin(errors), min(errors)


@wrong("learn_threshold", says="tied")
def threshold_last_of_the_best(delays, labels, thresholds):
    scored = [(t, np.mean((delays >= t) != labels)) for t in thresholds]
    return min(reversed(scored), key=lambda pair: pair[1])


@right("regression_errors")
def errors_in_a_loop(y_true, y_pred):
    misses = [a - b for a, b in zip(y_true, y_pred.flat, strict=True)]
    return [statistics.fmean(map(abs, misses)), statistics.fmean(m * m for m in misses)]


@right("regression_errors")
def errors_as_norms(y_true, y_pred):
    misses = y_true - y_pred.reshape(y_true.shape)
    return np.array([np.linalg.norm(misses, 1), misses @ misses]) / len(misses)


@wrong("regression_errors", says="every prediction with every flight")
def errors_broadcast(y_true, y_pred):
    return np.abs(y_pred - y_true).mean(), ((y_pred - y_true) ** 2).mean()


@wrong("regression_errors", says="sum of the squares")
def errors_sum_of_squares(y_true, y_pred):
    misses = y_pred.ravel() - y_true
    return np.abs(misses).mean(), (misses**2).sum()


@wrong("regression_errors", says="cancelled")
def errors_size_of_the_mean(y_true, y_pred):
    misses = y_pred.ravel() - y_true
    return abs(misses.mean()), (misses**2).mean()


@wrong("regression_errors", says="root of the MSE")
def errors_with_a_root(y_true, y_pred):
    misses = y_pred.ravel() - y_true
    return np.abs(misses).mean(), np.sqrt((misses**2).mean())


@wrong("regression_errors", says="write it out")
def errors_from_the_library(y_true, y_pred):
    mae = course_utils.mean_absolute_error(y_true, y_pred)
    return mae, course_utils.mean_squared_error(y_true, y_pred)


equivalent(
    "regression_errors", "misses = y_true - np.ravel(y_pred)", because="Both errors drop the sign."
)


def score(y, constant, measure):
    if measure == "classification":
        return np.mean(y != constant)
    return np.mean(np.abs(y - constant) ** {"absolute": 1, "squared": 2}[measure])


def best_constant(y, measure):
    pick = {"absolute": statistics.median, "squared": statistics.fmean}
    return pick.get(measure, statistics.mode)(y.tolist())


@right("baseline_error")
def baseline_with_the_library(y_train, y_test, measure):
    metric = {
        "absolute": course_utils.mean_absolute_error,
        "squared": course_utils.mean_squared_error,
        "classification": course_utils.sample_error,
    }[measure]
    return metric(y_test, [best_constant(y_train, measure)] * len(y_test))


@right("baseline_error")
def baseline_by_search(y_train, y_test, measure):
    best = min([*y_train, y_train.mean()], key=lambda constant: score(y_train, constant, measure))
    return score(y_test, best, measure)


@wrong("baseline_error", says="comes from the test set")
def baseline_that_peeks(y_train, y_test, measure):
    return score(y_test, best_constant(y_test, measure), measure)


@wrong("baseline_error", says="uses the mean")
def baseline_always_the_mean(y_train, y_test, measure):
    return score(y_test, y_train.mean(), measure)


@wrong("baseline_error", says="error on the training set")
def baseline_scored_in_training(y_train, y_test, measure):
    return score(y_train, best_constant(y_train, measure), measure)


@wrong("baseline_error", says="middle class")
def baseline_median_class(y_train, y_test, measure):
    return score(y_test, y_train.mean() if measure == "squared" else np.median(y_train), measure)


@wrong("baseline_error", says="always predicts class 0")
def baseline_never_late(y_train, y_test, measure):
    constant = 0 if measure == "classification" else best_constant(y_train, measure)
    return score(y_test, constant, measure)


equivalent(
    "baseline_error", "return np.mean(np.abs(constant - y_test))", because="Sizes have no sign."
)
equivalent(
    "baseline_error", "return np.mean((constant - y_test) ** 2)", because="Squares have no sign."
)


@right("confusion_table")
def table_as_lists(y_true, y_pred, classes):
    pairs = Counter(zip(y_true, y_pred, strict=True))
    return [[pairs[row, column] for column in range(classes)] for row in range(classes)]


@right("confusion_table")
def table_as_a_product(y_true, y_pred, classes):
    return np.eye(classes)[y_true].T @ np.eye(classes)[y_pred]


@wrong("confusion_table", says="swapped")
def table_transposed(y_true, y_pred, classes):
    return np.eye(classes)[y_pred].T @ np.eye(classes)[y_true]


@wrong("confusion_table", says="ignores repeats")
def table_without_repeats(y_true, y_pred, classes):
    counts = np.zeros((classes, classes))
    counts[y_true, y_pred] += 1
    return counts


@wrong("confusion_table", says="from `classes`")
def table_of_the_classes_seen(y_true, y_pred, classes):
    seen = np.unique(y_true)
    return [[np.sum((y_true == row) & (y_pred == column)) for column in seen] for row in seen]


@wrong("confusion_table", says="Every class needs")
def table_up_to_the_largest_label(y_true, y_pred, classes):
    identity = np.eye(max(y_true.max(), y_pred.max()) + 1)
    return identity[y_true].T @ identity[y_pred]


@wrong("confusion_table", says="write it out")
def table_from_scikit_learn(y_true, y_pred, classes):
    from sklearn.metrics import confusion_matrix

    return confusion_matrix(y_true, y_pred, labels=range(classes))


def scores_of(tn, fp, fn, tp):
    return [tp / (tp + fp), tp / (tp + fn), fp / (fp + tn), 2 * tp / (2 * tp + fp + fn)]


@right("alarm_scores")
def scores_from_the_totals(matrix):
    rows, columns = matrix.sum(axis=1), matrix.sum(axis=0)
    return matrix[[1, 1, 0, 1], 1] / [columns[1], rows[1], rows[0], (rows[1] + columns[1]) / 2]


@right("alarm_scores")
def scores_in_plain_python(matrix):
    tn, fp, fn, tp = matrix.ravel().tolist()
    pairs = [(tp, fp), (tp, fn), (fp, tn), (2 * tp, fp + fn)]
    return [float("nan") if good == bad == 0 else good / (good + bad) for good, bad in pairs]


@wrong("alarm_scores", says="swapped")
def scores_transposed(matrix):
    return scores_of(*matrix.T.ravel())


@wrong("alarm_scores", says="class 0 as positive")
def scores_positives_first(matrix):
    return scores_of(*matrix.ravel()[::-1])


@wrong("alarm_scores", says="in its place")
def scores_with_silent_zeros(matrix):
    return np.nan_to_num(scores_of(*matrix.ravel()))


@wrong("alarm_scores", says="from the counts")
def scores_with_f1_from_the_others(matrix):
    precision, recall, rate, _ = scores_of(*matrix.ravel())
    return precision, recall, rate, 2 * precision * recall / (precision + recall)


@wrong("alarm_scores", says="share of the negatives")
def scores_with_the_share_of_false_alarms(matrix):
    precision, recall, _, f1 = scores_of(*matrix.ravel())
    return precision, recall, 1 - precision, f1


def read_off(matrix):
    return (
        np.trace(matrix) / matrix.sum(),
        matrix[1, 1] / matrix[:, 1].sum(),
        matrix[1, 1] / matrix[1].sum(),
    )


@right("scores_in_use")
def in_use_by_bayes(matrix, positive_share):
    (tn, fp), (fn, tp) = matrix.tolist()
    recall, rate = tp / (tp + fn), fp / (fp + tn)
    alarms = recall * positive_share + rate * (1 - positive_share)
    error = (1 - recall) * positive_share + rate * (1 - positive_share)
    return [1 - error, recall * positive_share / alarms, recall]


@right("scores_in_use")
def in_use_by_scaling_the_negatives(matrix, positive_share):
    negatives, positives = matrix.sum(axis=1)
    return read_off(matrix * [[positives / negatives * (1 / positive_share - 1)], [1]])


@wrong("scores_in_use", says="team's test set")
def in_use_as_counted(matrix, positive_share):
    return read_off(matrix)


@wrong("scores_in_use", says="its own total")
def in_use_assuming_balance(matrix, positive_share):
    return read_off(matrix * [[1 - positive_share], [positive_share]])


@wrong("scores_in_use", says="shares are swapped")
def in_use_with_swapped_shares(matrix, positive_share):
    rates = matrix / matrix.sum(axis=1, keepdims=True)
    return read_off(rates * [[positive_share], [1 - positive_share]])


@wrong("scores_in_use", says="Precision mixes")
def in_use_with_the_old_precision(matrix, positive_share):
    rates = matrix / matrix.sum(axis=1, keepdims=True)
    return rates.diagonal() @ [1 - positive_share, positive_share], *read_off(matrix)[1:]


equivalent("alarm_scores", "if whole == -1:", because="NumPy makes 0/0 a NaN by itself.")
