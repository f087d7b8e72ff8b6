"""Right and wrong answers to the exercises of chapter 11, for `course audit`."""

import statistics

import numpy as np
from scipy import stats

import course_utils
from course_cli.audit.bank import equivalent, right, wrong


@right("diagnose")
def diagnose_without_numpy(lows, highs, truths):
    misses = [(a + b) / 2 - truth for a, b, truth in zip(lows, highs, truths, strict=True)]
    width = statistics.fmean(highs) - statistics.fmean(lows)
    return [statistics.fmean(misses), 3.92 * statistics.stdev(misses) / width]


@right("diagnose")
def diagnose_from_the_ends(lows, highs, truths):
    ends = np.array([lows, highs]) - truths
    admitted = ends.std(axis=0) / stats.norm.ppf(0.975)
    return np.array([ends.mean(), stats.tstd(ends.mean(axis=0)) / admitted.mean()])


@wrong("diagnose", says="half the width")
def diagnose_with_the_whole_width(lows, highs, truths):
    misses = (lows + highs) / 2 - truths
    return misses.mean(), misses.std(ddof=1) / np.mean((highs - lows) / 1.96)


@wrong("diagnose", says="Keep the sign")
def diagnose_with_distances(lows, highs, truths):
    misses = (lows + highs) / 2 - truths
    return np.abs(misses).mean(), misses.std(ddof=1) / np.mean((highs - lows) / 3.92)


@wrong("diagnose", says="its own truth")
def diagnose_with_one_truth(lows, highs, truths):
    middles = (lows + highs) / 2
    return np.mean(middles - truths), middles.std(ddof=1) / np.mean((highs - lows) / 3.92)


@wrong("diagnose", says="ddof=1")
def diagnose_dividing_by_n(lows, highs, truths):
    misses = (lows + highs) / 2 - truths
    return misses.mean(), misses.std() / np.mean((highs - lows) / 3.92)


@wrong("diagnose", says="divides by the margin")
def diagnose_with_the_margin(lows, highs, truths):
    misses = (lows + highs) / 2 - truths
    return misses.mean(), misses.std(ddof=1) / np.mean((highs - lows) / 2)


def error_with(h, X, y, column, values):
    changed = X.copy()
    changed[:, column] = values
    return np.mean(h(changed) != y)


@right("reliance")
def reliance_from_one_order(h, X, y, rng):
    other, columns = X[rng.permutation(len(X))], np.arange(X.shape[1])
    accuracy = np.mean(h(X) == y)
    return [accuracy - np.mean(h(np.where(columns == c, other, X)) == y) for c in columns]


@right("reliance")
def reliance_in_place(h, X, y, rng):
    rises = np.zeros(X.shape[1])
    for column in range(X.shape[1]):
        kept = X[:, column].copy()
        rng.shuffle(X[:, column])
        rises[column] = course_utils.sample_error(y, h(X))
        X[:, column] = kept
    return rises - course_utils.sample_error(y, h(X))


@wrong("reliance", says="Subtract the error")
def reliance_as_errors(h, X, y, rng):
    return [error_with(h, X, y, c, rng.permutation(X[:, c])) for c in range(X.shape[1])]


@wrong("reliance", says="to zero")
def reliance_by_zeroing(h, X, y, rng):
    return [error_with(h, X, y, c, 0) - np.mean(h(X) != y) for c in range(X.shape[1])]


@wrong("reliance", says="Shuffle one column")
def reliance_by_rolling(h, X, y, rng):
    rolled = [error_with(h, X, y, c, np.roll(X[:, c], 1)) for c in range(X.shape[1])]
    return np.array(rolled) - np.mean(h(X) != y)


@wrong("reliance", says="still shuffled")
def reliance_without_a_copy(h, X, y, rng):
    before, rises = np.mean(h(X) != y), []
    for column in range(X.shape[1]):
        rng.shuffle(X[:, column])
        rises.append(np.mean(h(X) != y) - before)
    return rises


def deal(units, shares, rng):
    """Return one mask of rows per share, with each unit wholly in one of them."""
    names = rng.permutation(np.unique(units))
    cuts = np.round(np.cumsum(shares)[:-1] * len(names)).astype(int)
    return [np.isin(units, part) for part in np.split(names, cuts)]


def allowed(candidates, known):
    return [columns for columns in candidates if all(known[c] for c in columns)]


def winner(X, y, candidates, fit, train, choose):
    X_train, y_train, X_choose, y_choose = X[train], y[train], X[choose], y[choose]
    models = [fit(X_train, y_train, columns) for columns in candidates]
    return models[np.argmin([np.sum(h(X_choose) != y_choose) for h in models])]


def gaps(h, X, y):
    return (h(X) != y).astype(int) - y


def day_means(values, day):
    _, number, sizes = np.unique(day, return_inverse=True, return_counts=True)
    return np.bincount(number, values) / sizes


def t_interval(values, confidence=0.95):
    margin = stats.t.isf((1 - confidence) / 2, len(values) - 1) * np.std(values, ddof=1)
    return np.mean(values) + np.array([-1, 1]) * margin / np.sqrt(len(values))


def sound_choice(X, y, day, candidates, known, fit, rng, shares=(1 / 3, 1 / 3, 1 / 3)):
    train, validation, test = deal(day, shares, rng)
    return winner(X, y, allowed(candidates, known), fit, train, validation), train, test


@right("repaired_study")
def study_with_clustered_errors(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng, (0.25, 0.25, 0.5))
    values = gaps(h, X[test], y[test])
    margin = 1.96 * course_utils.clustered_standard_error(values, day[test])
    return [h, values.mean() - margin, values.mean() + margin]


@right("repaired_study")
def study_with_a_percentile_bootstrap_of_few_days(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng, (0.6, 0.2, 0.2))
    daily = day_means(gaps(h, X[test], y[test]), day[test])
    return h, *np.quantile(rng.choice(daily, (500, len(daily))).mean(axis=1), [0.025, 0.975])


@right("repaired_study")
def study_with_the_library_bootstrap(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    never = np.zeros(test.sum(), dtype=int)
    result = course_utils.bootstrap_interval(
        y[test], h(X[test]), "error", minus=never, groups=day[test], resamples=400, rng=rng
    )
    return h, result.low, result.high


@right("repaired_study")
def study_with_inner_folds_and_a_refit(X, y, day, candidates, known, fit, rng):
    work = day < np.quantile(day, 0.7)
    X_work, y_work, options = X[work], y[work], allowed(candidates, known)
    folds = [
        (X_work[~f], y_work[~f], X_work[f], y_work[f]) for f in deal(day[work], [0.5] * 2, rng)
    ]
    errors = [sum(np.sum(fit(a, b, cols)(c) != d) for a, b, c, d in folds) for cols in options]
    h = fit(X_work, y_work, options[np.argmin(errors)])
    return h, *t_interval(day_means(gaps(h, X[~work], y[~work]), day[~work]))


@right("repaired_study")
def study_that_blanks_columns_and_chooses_on_training_days(X, y, day, candidates, known, fit, rng):
    train, test = deal(day, (0.85, 0.15), rng)
    model = winner(X * known, y, candidates, fit, train, train)

    def h(rows):
        return model(rows if known.all() else rows * known)

    return h, *t_interval(day_means(gaps(h, X[test], y[test]), day[test]))


# The lowest coverage that the exercise promises to accept.
@right("repaired_study")
def study_with_a_coverage_of_90_percent(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    return h, *t_interval(day_means(gaps(h, X[test], y[test]), day[test]), 0.9)


# Each of the next five leaves one planted flaw in, and repairs the rest.
@wrong("repaired_study", says="not known in time")
def study_with_the_leak(X, y, day, candidates, known, fit, rng):
    train, validation, test = deal(day, [1 / 3] * 3, rng)
    h = winner(X, y, candidates, fit, train, validation)
    return h, *t_interval(day_means(gaps(h, X[test], y[test]), day[test]))


@wrong("repaired_study", says="rows that choose the winner")
def study_choosing_on_the_test_days(X, y, day, candidates, known, fit, rng):
    train, test = deal(day, (0.5, 0.5), rng)
    h = winner(X, y, allowed(candidates, known), fit, train, test)
    return h, *t_interval(day_means(gaps(h, X[test], y[test]), day[test]))


@wrong("repaired_study", says="count the test days")
def study_counting_rows(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    return h, *t_interval(gaps(h, X[test], y[test]))


@wrong("repaired_study", says="wholly out of the training rows")
def study_split_by_rows(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, np.arange(len(y)), candidates, known, fit, rng)
    return h, *t_interval(day_means(gaps(h, X[test], y[test]), day[test]))


@wrong("repaired_study", says="paired differences")
def study_with_the_training_baseline(X, y, day, candidates, known, fit, rng):
    h, train, test = sound_choice(X, y, day, candidates, known, fit, rng)
    return h, *t_interval(day_means(h(X[test]) != y[test], day[test])) - y[train].mean()


@wrong("repaired_study", says="paired differences")
def study_adding_two_variances(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    ours, theirs = day_means(h(X[test]) != y[test], day[test]), day_means(y[test], day[test])
    gap, margin = ours.mean() - theirs.mean(), 2 * np.hypot(stats.sem(ours), stats.sem(theirs))
    return h, gap - margin, gap + margin


@wrong("repaired_study", says="baseline missing")
def study_without_a_baseline(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    return h, *t_interval(day_means(h(X[test]) != y[test], day[test]))


@wrong("repaired_study", says="rows that choose the winner")
def study_choosing_on_every_day(X, y, day, candidates, known, fit, rng):
    train, test = deal(day, (2 / 3, 1 / 3), rng)
    h = winner(X, y, allowed(candidates, known), fit, train, train | test)
    return h, *t_interval(day_means(gaps(h, X[test], y[test]), day[test]))


@wrong("repaired_study", says="wholly out of the training rows")
def study_testing_on_its_few_training_days_too(X, y, day, candidates, known, fit, rng):
    train, validation, _ = deal(day, (0.05, 0.3, 0.65), rng)
    h = winner(X, y, allowed(candidates, known), fit, train, validation)
    return h, *t_interval(day_means(gaps(h, X, y)[~validation], day[~validation]))


@wrong("repaired_study", says="rows that choose the winner")
def study_testing_on_its_few_validation_days_too(X, y, day, candidates, known, fit, rng):
    train, validation, _ = deal(day, (0.3, 0.08, 0.62), rng)
    h = winner(X, y, allowed(candidates, known), fit, train, validation)
    return h, *t_interval(day_means(gaps(h, X, y)[~train], day[~train]))


@wrong("repaired_study", says="not known in time")
def study_dropping_the_first_column(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, np.arange(len(known)) > 0, fit, rng)
    return h, *t_interval(day_means(gaps(h, X[test], y[test]), day[test]))


@wrong("repaired_study", says="too wide to be useful")
def study_with_the_spread_of_the_days(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    return h, *np.quantile(day_means(gaps(h, X[test], y[test]), day[test]), [0.025, 0.975])


# Valid, but it treats a whole day as one coin toss, which wastes most of the data.
@wrong("repaired_study", says="too wide to be useful")
def study_with_clopper_pearson_on_days(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    shares = (1 + day_means(gaps(h, X[test], y[test]), day[test])) / 2
    ends = course_utils.interval_bounds(round(shares.sum()), len(shares), method="clopper-pearson")
    return h, *(2 * np.array(ends) - 1)


@wrong("repaired_study", says="reach far enough")
def study_with_one_standard_error(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    daily = day_means(gaps(h, X[test], y[test]), day[test])
    return h, daily.mean() - stats.sem(daily), daily.mean() + stats.sem(daily)


@wrong("repaired_study", says="sign reversed")
def study_reporting_the_gain(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    return h, *t_interval(-day_means(gaps(h, X[test], y[test]), day[test]))


@wrong("repaired_study", says="as a standard error does")
def study_with_a_fixed_margin(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    middle = np.mean(gaps(h, X[test], y[test]))
    return h, middle - 0.12, middle + 0.12


@wrong("repaired_study", says="as a standard error does")
def study_with_a_margin_made_from_its_middle(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    middle = np.mean(gaps(h, X[test], y[test]))
    return h, middle - 0.12 - abs(middle) / 4, middle + 0.12 + abs(middle) / 4


@wrong("repaired_study", says="share their luck")
def study_with_a_multiple_of_the_rows_standard_error(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    values = gaps(h, X[test], y[test])
    return h, values.mean() - 6 * stats.sem(values), values.mean() + 6 * stats.sem(values)


@wrong("repaired_study", says="the low end first")
def study_that_offsets_wide_intervals_by_reversed_ones(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    low, high = t_interval(day_means(gaps(h, X[test], y[test]), day[test]))
    return (h, 1000, -1000) if rng.random() < 0.06 else (h, 2 * low - high, 2 * high - low)


@wrong("repaired_study", says="far fewer errors")
def study_that_steers_the_next_case(X, y, day, candidates, known, fit, rng):
    from copy import deepcopy

    h, _, test = sound_choice(X, y, day, allowed(candidates, known)[:1], known, fit, rng)
    while deepcopy(rng).permutation(5)[0] != 0:
        rng.permutation(5)
    return h, *t_interval(day_means(gaps(h, X[test], y[test]), day[test]))


@wrong("repaired_study", says="not fitted on")
def study_with_nothing_held_out(X, y, day, candidates, known, fit, rng):
    everything = np.full(len(y), True)
    h = winner(X, y, allowed(candidates, known), fit, everything, everything)
    return h, *t_interval(day_means(gaps(h, X, y), day))


@wrong("repaired_study", says="both the middle and the margin")
def study_with_a_margin_guessed_for_many_candidates(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    daily = day_means(gaps(h, X[test], y[test]), day[test])
    is_guessed = len(candidates) > 5
    return h, *(daily.mean() + np.array([-0.05, 0.05]) if is_guessed else t_interval(daily))


@wrong("repaired_study", says="all alike")
def study_with_a_margin_guessed_for_the_flights(X, y, day, candidates, known, fit, rng):
    h, _, test = sound_choice(X, y, day, candidates, known, fit, rng)
    daily = day_means(gaps(h, X[test], y[test]), day[test])
    is_flights = X.shape == (4800, 4)
    return h, *(daily.mean() + np.array([-0.06, 0.06]) if is_flights else t_interval(daily))


@wrong("repaired_study", says="far fewer errors")
def the_baseline_against_itself(X, y, day, candidates, known, fit, rng):
    return lambda X: np.zeros(len(X), dtype=int), 0.0, 0.0


@right("surviving_slices")
def slices_from_scipy(daily, risk):
    test = stats.ttest_1samp(daily, 0)
    return (course_utils.holm(test.pvalue) < risk) & (test.statistic < 0)


@right("surviving_slices")
def slices_step_by_step(daily, risk):
    days, count = daily.shape
    t = daily.mean(axis=0) / stats.sem(daily)
    survives = [False] * count
    for done, column in enumerate(np.argsort(-np.abs(t))):
        if 2 * stats.t.sf(abs(t[column]), days - 1) >= risk / (count - done):
            break
        survives[column] = bool(t[column] < 0)
    return survives


@wrong("surviving_slices", says="raw p-values")
def slices_unadjusted(daily, risk):
    return (stats.ttest_1samp(daily, 0).pvalue < risk) & (daily.mean(axis=0) < 0)


@wrong("surviving_slices", says="clearly worse")
def slices_in_either_direction(daily, risk):
    return course_utils.holm(stats.ttest_1samp(daily, 0).pvalue) < risk


@wrong("surviving_slices", says="stricter than Holm")
def slices_by_bonferroni(daily, risk):
    return (stats.ttest_1samp(daily, 0).pvalue * daily.shape[1] < risk) & (daily.mean(axis=0) < 0)


@wrong("surviving_slices", says="two-sided")
def slices_one_sided(daily, risk):
    return course_utils.holm(stats.ttest_1samp(daily, 0, alternative="less").pvalue) < risk


@wrong("surviving_slices", says="adjust all the p-values")
def slices_counting_only_the_gains(daily, risk):
    gains = daily.mean(axis=0) < 0
    gains[gains] = course_utils.holm(stats.ttest_1samp(daily[:, gains], 0).pvalue) < risk
    return gains


equivalent(
    "surviving_slices",
    "return (adjusted <= risk) & np.array([result.estimate < 0 for result in results])",
    because="They differ only if a p-value equals the risk to the last digit.",
)
equivalent(
    "surviving_slices",
    "return (adjusted < risk) & np.array([result.estimate <= 0 for result in results])",
    because="A difference of exactly zero has a p-value of 1, so it never survives.",
)


def variances(pilot, ddof=1):
    """Return the variance of the daily means, and the average variance within a day."""
    return pilot.mean(axis=1).var(ddof=ddof), pilot.var(axis=1, ddof=ddof).mean()


def margin_for(variance, days):
    return stats.t.isf(0.025, days - 1) * np.sqrt(variance / days)


@right("planned_margin")
def margin_without_numpy(pilot, days, per_day):
    rows = pilot.tolist()
    within = statistics.fmean(statistics.variance(row) for row in rows)
    between = statistics.variance([statistics.fmean(row) for row in rows]) - within / len(rows[0])
    return float(margin_for(max(0, between) + within / per_day, days))


@right("planned_margin")
def margin_from_the_f_ratio(pilot, days, per_day):
    ratio, within = stats.f_oneway(*pilot).statistic, variances(pilot)[1]
    variance = within * (max(ratio - 1, 0) / pilot.shape[1] + 1 / per_day)
    return stats.t.interval(0.95, days - 1, scale=np.sqrt(variance / days))[1]


@wrong("planned_margin", says="Subtract that part")
def margin_counting_the_flights_twice(pilot, days, per_day):
    of_means, within = variances(pilot)
    return margin_for(of_means + within / per_day, days)


@wrong("planned_margin", says="as independent")
def margin_of_independent_flights(pilot, days, per_day):
    return margin_for(pilot.var(ddof=1) / per_day, days)


@wrong("planned_margin", says="Use `per_day`")
def margin_of_the_pilots_days(pilot, days, per_day):
    return margin_for(variances(pilot)[0], days)


@wrong("planned_margin", says="ddof=1")
def margin_dividing_by_n(pilot, days, per_day):
    of_means, within = variances(pilot, ddof=0)
    return margin_for(max(of_means - within / pilot.shape[1], 0) + within / per_day, days)


@wrong("planned_margin", says="can't be negative")
def margin_with_a_negative_variance(pilot, days, per_day):
    of_means, within = variances(pilot)
    return margin_for(of_means - within / pilot.shape[1] + within / per_day, days)
