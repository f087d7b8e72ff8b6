"""Right and wrong answers to the exercises of chapter 2, for `course audit`."""

import copy

import numpy as np

import course_utils
from course_cli.audit.bank import equivalent, right, wrong


def error(h, X, y):
    return np.mean(h.predict(X) != y)


def runs(learner, population, n_train, n_fresh, trials, rng):
    """Return the training, fresh and true errors of all the runs."""
    found = []
    for _ in range(trials):
        train, fresh = population.sample(n_train, rng), population.sample(n_fresh, rng)
        h = learner.fit(*train)
        found.append((error(h, *train), error(h, *fresh), population.true_error(h)))
    return np.transpose(found)


@right("pooled_bias")
def bias_by_weights(learner, population, n_train, n_fresh, trials, rng):
    train, fresh, true = runs(learner, population, n_train, n_fresh, trials, rng).mean(axis=1)
    return (n_train * train + n_fresh * fresh) / (n_train + n_fresh) - true


@right("pooled_bias")
def bias_from_copies(learner, population, n_train, n_fresh, trials, rng):
    total = 0
    for rows in rng.integers(len(population), size=(trials, n_fresh + n_train)):
        h = copy.deepcopy(learner)
        h.fit(population.X[rows[n_fresh:]], population.y[rows[n_fresh:]])
        mistakes = population.mistakes(h)
        total += mistakes[rows].mean() - mistakes.mean()
    return float(total / trials)


@wrong("pooled_bias", says="Counting the matches")
def bias_of_the_accuracy(learner, population, n_train, n_fresh, trials, rng):
    found = []
    for _ in range(trials):
        X, y = population.sample(n_train + n_fresh, rng)
        h = learner.fit(X[:n_train], y[:n_train])
        found.append(np.mean(h.predict(X) == y) - population.true_error(h))
    return np.mean(found)


@wrong("pooled_bias", says="keeps its sign")
def bias_without_its_sign(learner, population, n_train, n_fresh, trials, rng):
    train, fresh, true = runs(learner, population, n_train, n_fresh, trials, rng)
    return np.mean(abs((n_train * train + n_fresh * fresh) / (n_train + n_fresh) - true))


@wrong("pooled_bias", says="bias of a training error")
def bias_fitting_every_row(learner, population, n_train, n_fresh, trials, rng):
    train, _, true = runs(learner, population, n_train + n_fresh, 1, trials, rng)
    return np.mean(train - true)


@wrong("pooled_bias", says="bias of a test error")
def bias_on_new_rows(learner, population, n_train, n_fresh, trials, rng):
    _, fresh, true = runs(learner, population, n_train, n_train + n_fresh, trials, rng)
    return np.mean(fresh - true)


@wrong("pooled_bias", says="two sets equally")
def bias_of_two_halves(learner, population, n_train, n_fresh, trials, rng):
    train, fresh, true = runs(learner, population, n_train, n_fresh, trials, rng)
    return np.mean((train + fresh) / 2 - true)


@wrong("pooled_bias", says="average estimate")
def bias_without_the_truth(learner, population, n_train, n_fresh, trials, rng):
    train, fresh, _ = runs(learner, population, n_train, n_fresh, trials, rng)
    return np.mean(n_train * train + n_fresh * fresh) / (n_train + n_fresh)


@right("chance_of_upset")
def upset_in_a_loop(better, worse, n, trials, rng):
    upsets = 0
    for _ in range(trials):
        rows = rng.choice(len(worse), n)
        upsets += sum(worse[rows]) < sum(better[rows])
    return upsets / trials


@right("chance_of_upset")
def upset_from_differences(better, worse, n, trials, rng):
    return (rng.choice(better.astype(int) - worse, size=(n, trials)).sum(axis=0) > 0).mean()


@wrong("chance_of_upset", says="ties as upsets")
def upset_with_ties(better, worse, n, trials, rng):
    rows = rng.integers(len(better), size=(trials, n))
    return np.mean(worse[rows].sum(axis=1) <= better[rows].sum(axis=1))


@wrong("chance_of_upset", says="its own test set")
def upset_on_two_test_sets(better, worse, n, trials, rng):
    counts = [rng.choice(model, (trials, n)).sum(axis=1) for model in (worse, better)]
    return np.mean(counts[0] < counts[1])


@wrong("chance_of_upset", says="better model wins")
def upset_reversed(better, worse, n, trials, rng):
    rows = rng.integers(len(better), size=(trials, n))
    return np.mean(worse[rows].sum(axis=1) > better[rows].sum(axis=1))


@wrong("chance_of_upset", says="with replacement")
def upset_without_replacement(better, worse, n, trials, rng):
    rows = rng.random((trials, len(better))).argsort(axis=1)[:, :n]
    return np.mean(worse[rows].sum(axis=1) < better[rows].sum(axis=1))


@right("learning_curve")
def curve_with_new_rows_each_time(learner, X, y, X_held, y_held, sizes, rng):
    errors = np.zeros(len(sizes))
    for place, size in enumerate(sizes):
        rows = np.sort(rng.choice(len(X), size, replace=False))
        learner.fit(X[rows], y[rows])
        errors[place] = course_utils.sample_error(y_held, learner.predict(X_held))
    return errors


@right("learning_curve")
def curve_with_masks(learner, X, y, X_held, y_held, sizes, rng):
    masks = [rng.permutation(len(y)) < size for size in sizes]
    fitted = [copy.deepcopy(learner).fit(X[mask], y[mask]) for mask in masks]
    return tuple(1 - np.mean(h.predict(X_held) == y_held) for h in fitted)


@wrong("learning_curve", says="held-out rows?")
def curve_of_training_errors(learner, X, y, X_held, y_held, sizes, rng):
    samples = [rng.permutation(len(y))[:size] for size in sizes]
    return [error(learner.fit(X[rows], y[rows]), X[rows], y[rows]) for rows in samples]


@wrong("learning_curve", says="order of date")
def curve_from_january(learner, X, y, X_held, y_held, sizes, rng):
    return [error(learner.fit(X[:size], y[:size]), X_held, y_held) for size in sizes]


@wrong("learning_curve", says="its own label")
def curve_with_two_shuffles(learner, X, y, X_held, y_held, sizes, rng):
    X, y = rng.permutation(X), rng.permutation(y)
    return [error(learner.fit(X[:size], y[:size]), X_held, y_held) for size in sizes]


@wrong("learning_curve", says="no repeats")
def curve_with_repeats(learner, X, y, X_held, y_held, sizes, rng):
    samples = [rng.choice(len(y), size) for size in sizes]
    return [error(learner.fit(X[rows], y[rows]), X_held, y_held) for rows in samples]


def contests(true_errors, n, trials, rng):
    return rng.binomial(n, true_errors, size=(trials, len(true_errors))) / n


@right("winners_curse")
def curse_from_counts(true_errors, n, trials, rng):
    scores = contests(true_errors, n, trials, rng)
    return np.array([scores.min(axis=1).mean(), true_errors[scores.argmin(axis=1)].mean()])


@right("winners_curse")
def curse_row_by_row(true_errors, n, trials, rng):
    seen = real = 0
    for _ in range(trials):
        counts = [sum(rng.random() < p for _ in range(n)) for p in true_errors]
        seen += min(counts) / n
        real += true_errors[counts.index(min(counts))]
    return [seen / trials, real / trials]


@wrong("winners_curse", says="does not always win")
def curse_with_the_best_truth(true_errors, n, trials, rng):
    return contests(true_errors, n, trials, rng).min(axis=1).mean(), true_errors.min()


@wrong("winners_curse", says="each contest won")
def curse_averaged_first(true_errors, n, trials, rng):
    scores = contests(true_errors, n, trials, rng).mean(axis=0)
    return scores.min(), true_errors[scores.argmin()]


@wrong("winners_curse", says="lowest score win")
def curse_of_the_loser(true_errors, n, trials, rng):
    scores = contests(true_errors, n, trials, rng)
    return scores.max(axis=1).mean(), true_errors[scores.argmax(axis=1)].mean()


@wrong("winners_curse", says="not a count")
def curse_in_counts(true_errors, n, trials, rng):
    counts = n * contests(true_errors, n, trials, rng)
    return counts.min(axis=1).mean(), true_errors[counts.argmin(axis=1)].mean()


@wrong("winners_curse", says="draws of its own")
def curse_with_shared_luck(true_errors, n, trials, rng):
    scores = np.mean(rng.random((trials, n, 1)) < true_errors, axis=1)
    return scores.min(axis=1).mean(), true_errors[scores.argmin(axis=1)].mean()


equivalent(
    "winners_curse",
    "is_wrong = draws <= true_errors",
    because="A random float is, in effect, never exactly equal to the true error.",
)


@right("split_three_ways")
def split_by_labels(n, n_validation, n_test, rng):
    jobs = np.repeat([0, 1, 2], [n - n_validation - n_test, n_validation, n_test])
    rng.shuffle(jobs)
    return [np.flatnonzero(jobs == job) for job in range(3)]


@right("split_three_ways")
def split_by_drawing(n, n_validation, n_test, rng):
    held = rng.choice(n, n_validation + n_test, replace=False).tolist()
    return [row for row in range(n) if row not in held], held[n_test:], held[:n_test]


@wrong("split_three_ways", says="Shuffle all the rows")
def split_in_order(n, n_validation, n_test, rng):
    return np.split(np.arange(n), [n - n_validation - n_test, n - n_test])


@wrong("split_three_ways", says="overlap")
def split_by_three_draws(n, n_validation, n_test, rng):
    sizes = [n - n_validation - n_test, n_validation, n_test]
    return [rng.choice(n, size, replace=False) for size in sizes]


@wrong("split_three_ways", says="size is zero")
def split_from_the_back(n, n_validation, n_test, rng):
    rows, held = rng.permutation(n), n_validation + n_test
    return rows[:-held], rows[-held:-n_test], rows[-n_test:]


@wrong("split_three_ways", says="Use `rng`")
def split_of_one_shuffle_turned(n, n_validation, n_test, rng):
    rows = np.roll(np.random.default_rng(0).permutation(n), rng.integers(n))
    return np.split(rows, [n - n_validation - n_test, n - n_test])


@wrong("split_three_ways", says="Use `rng`")
def split_with_its_own_seed(n, n_validation, n_test, rng):
    rows = np.random.default_rng(0).permutation(n)
    return np.split(rows, [n - n_validation - n_test, n - n_test])


@right("choose_and_report")
def choose_with_a_running_best(learners, train, validation, test):
    lowest = np.inf
    for place, learner in enumerate(learners):
        h = copy.deepcopy(learner).fit(train[0], train[1])
        score = course_utils.sample_error(validation[1], h.predict(validation[0]))
        if score < lowest:
            lowest, best, winner = score, place, h
    return [best, course_utils.sample_error(test[1], winner.predict(test[0]))]


@right("choose_and_report")
def choose_by_a_key(learners, train, validation, test):
    winner = min(learners, key=lambda learner: error(learner.fit(*train), *validation))
    return learners.index(winner), error(winner, *test)


@wrong("choose_and_report", says="training set alone")
def choose_after_training_on_both(learners, train, validation, test):
    X, y = np.concatenate([train[0], validation[0]]), np.concatenate([train[1], validation[1]])
    best = np.argmin([error(learner.fit(X, y), *validation) for learner in learners])
    return best, error(learners[best], *test)


@wrong("choose_and_report", says="carries the winner's curse")
def choose_and_report_the_same_score(learners, train, validation, test):
    scores = [error(learner.fit(*train), *validation) for learner in learners]
    return np.argmin(scores), min(scores)


@wrong("choose_and_report", says="Choosing on the test set")
def choose_on_the_test_set(learners, train, validation, test):
    scores = [error(learner.fit(*train), *test) for learner in learners]
    return np.argmin(scores), min(scores)


@wrong("choose_and_report", says="only the winner")
def choose_but_test_them_all(learners, train, validation, test):
    best = np.argmin([error(learner.fit(*train), *validation) for learner in learners])
    return best, [error(h, *test) for h in learners][best]
