"""Right and wrong answers to the exercises of chapter 3, for `course audit`."""

import math
import statistics

import numpy as np
from scipy import stats

from course_cli.audit.bank import equivalent, right, wrong


@right("mean_and_sd")
def moments_in_a_loop(values, probabilities):
    first = second = 0
    for value, probability in zip(values, probabilities, strict=True):
        first += probability * value
        second += probability * value * value
    return [first, math.sqrt(second - first * first)]


@right("mean_and_sd")
def moments_by_weighted_average(values, probabilities):
    mean = np.average(values, weights=probabilities)
    return np.array([mean, np.linalg.norm((values - mean) * np.sqrt(probabilities))])


@wrong("mean_and_sd", says="equally likely")
def moments_unweighted(values, probabilities):
    return values.mean(), values.std()


@wrong("mean_and_sd", says="is the variance")
def moments_without_the_root(values, probabilities):
    mean = values @ probabilities
    return mean, (values - mean) ** 2 @ probabilities


@wrong("mean_and_sd", says="need weighting")
def moments_with_an_unweighted_spread(values, probabilities):
    mean = values @ probabilities
    return mean, np.sqrt(np.mean((values - mean) ** 2))


@wrong("mean_and_sd", says="not from zero")
def moments_about_zero(values, probabilities):
    return values @ probabilities, np.sqrt(values**2 @ probabilities)


@wrong("mean_and_sd", says="average distance")
def moments_with_absolute_distances(values, probabilities):
    mean = values @ probabilities
    return mean, np.abs(values - mean) @ probabilities


equivalent(
    "mean_and_sd",
    "variance = np.sum((mean - values) ** 2 * probabilities)",
    because="The distance is squared.",
)


def chance_of(r, n, p):
    return math.comb(n, r) * p**r * (1 - p) ** (n - r)


@right("chance_of_at_least")
def tail_from_the_other_side(errors, n, true_error):
    return 1 - sum(chance_of(r, n, true_error) for r in range(errors))


@right("chance_of_at_least")
def tail_row_by_row(errors, n, true_error):
    chances = np.ones(1)
    for _ in range(n):
        chances = np.convolve(chances, [1 - true_error, true_error])
    return chances[errors:].sum()


@wrong("chance_of_at_least", says="exactly this many")
def tail_of_one_count(errors, n, true_error):
    return chance_of(errors, n, true_error)


@wrong("chance_of_at_least", says="leaves out the count")
def tail_starting_late(errors, n, true_error):
    return sum(chance_of(r, n, true_error) for r in range(errors + 1, n + 1))


@wrong("chance_of_at_least", says="stops one short")
def tail_ending_early(errors, n, true_error):
    return sum(chance_of(r, n, true_error) for r in range(errors, n))


@wrong("chance_of_at_least", says="one pattern")
def tail_without_the_patterns(errors, n, true_error):
    return sum(true_error**r * (1 - true_error) ** (n - r) for r in range(errors, n + 1))


@wrong("chance_of_at_least", says="write it out")
def tail_from_scipy(errors, n, true_error):
    return stats.binom.sf(errors - 1, n, true_error)


def sample_means(population, n, trials, rng):
    return rng.choice(population, (trials, n)).mean(axis=1)


@right("standardised_means")
def means_in_a_loop(population, n, trials, rng):
    mu, sigma = np.mean(population), np.std(population)
    return [(rng.choice(population, n).mean() - mu) * math.sqrt(n) / sigma for _ in range(trials)]


@right("standardised_means")
def means_as_sums_of_standard_draws(population, n, trials, rng):
    rows = rng.integers(len(population), size=(n, trials))
    return stats.zscore(population)[rows].sum(axis=0) / n**0.5


@wrong("standardised_means", says="`a / b / c` is not")
def means_divided_twice(population, n, trials, rng):
    means = rng.choice(population, size=(trials, n)).mean(axis=1)
    return (means - population.mean()) / population.std() / np.sqrt(n)


@wrong("standardised_means", says="varies less than one draw")
def means_without_n(population, n, trials, rng):
    return (sample_means(population, n, trials, rng) - population.mean()) / population.std()


@wrong("standardised_means", says="root of n")
def means_without_the_root(population, n, trials, rng):
    return (sample_means(population, n, trials, rng) - population.mean()) / (population.std() / n)


@wrong("standardised_means", says="not centred")
def means_uncentred(population, n, trials, rng):
    return sample_means(population, n, trials, rng) / (population.std() / n**0.5)


@wrong("standardised_means", says="not estimates")
def means_standardised_by_themselves(population, n, trials, rng):
    return stats.zscore(sample_means(population, n, trials, rng))


@wrong("standardised_means", says="own spread can be zero")
def means_by_each_samples_spread(population, n, trials, rng):
    samples = rng.choice(population, (trials, n))
    return (samples.mean(axis=1) - population.mean()) / (samples.std(axis=1) / n**0.5)


@wrong("standardised_means", says="`rng`")
def means_from_a_seed_of_their_own(population, n, trials, rng):
    means = np.random.default_rng(0).choice(population, (trials, n)).mean(axis=1)
    return (means - population.mean()) * np.sqrt(n) / population.std()


@wrong("standardised_means", says="one number for each")
def means_along_the_wrong_axis(population, n, trials, rng):
    return (sample_means(population, trials, n, rng) - population.mean()) / population.std()


def sigma_of(p, n):
    return math.sqrt(p * (1 - p) / n)


@right("chance_within")
def within_by_the_error_function(distance, true_error, n):
    return math.erf(distance / sigma_of(true_error, n) / math.sqrt(2))


@right("chance_within")
def within_in_counts(distance, true_error, n):
    count = statistics.NormalDist(n * true_error, n * sigma_of(true_error, n))
    return count.cdf(n * (true_error + distance)) - count.cdf(n * (true_error - distance))


@wrong("chance_within", says="far left tail")
def within_one_end(distance, true_error, n):
    return stats.norm.cdf(distance / sigma_of(true_error, n))


@wrong("chance_within", says="root of the whole variance")
def within_by_the_variance(distance, true_error, n):
    return 1 - 2 * stats.norm.sf(distance, 0, true_error * (1 - true_error) / n)


@wrong("chance_within", says="of the count")
def within_by_the_counts_spread(distance, true_error, n):
    return 1 - 2 * stats.norm.sf(distance / stats.binom.std(n, true_error))


@wrong("chance_within", says="of one row")
def within_without_n(distance, true_error, n):
    return 1 - 2 * stats.norm.sf(distance / sigma_of(true_error, 1))


@right("alarm_level")
def alarm_by_search(true_error, n, risk):
    level = 0
    while stats.binom.sf(level - 1, n, true_error) > risk:
        level += 1
    return level


@right("alarm_level")
def alarm_by_adding_from_the_top(true_error, n, risk):
    tails = np.cumsum(stats.binom.pmf(np.arange(n, -1, -1), n, true_error))
    return np.sum(tails > risk)


@wrong("alarm_level", says="exact distribution")
def alarm_by_the_normal_curve(true_error, n, risk):
    return math.ceil(n * true_error + stats.norm.ppf(1 - risk) * n * sigma_of(true_error, n))


@wrong("alarm_level", says="level itself count")
def alarm_one_too_low(true_error, n, risk):
    return stats.binom.ppf(1 - risk, n, true_error)


@wrong("alarm_level", says="all of the risk")
def alarm_two_sided(true_error, n, risk):
    return stats.binom.interval(1 - risk, n, true_error)[1] + 1


@wrong("alarm_level", says="upper tail")
def alarm_in_the_low_tail(true_error, n, risk):
    return stats.binom.ppf(risk, n, true_error) + 1


@wrong("alarm_level", says="gave back nothing")
def alarm_stopping_short_of_n(true_error, n, risk):
    for level in range(1, n):
        if stats.binom.sf(level - 1, n, true_error) <= risk:
            return level


def patient_scores(wrong, patients):
    return np.array([wrong[patients == label].mean() for label in set(patients)])


@right("clumped_sigma")
def sigma_from_a_dictionary(wrong, patients):
    scans = {}
    for mistake, patient in zip(wrong, patients, strict=True):
        scans.setdefault(patient, []).append(int(mistake))
    scores = [statistics.fmean(own) for own in scans.values()]
    return math.sqrt(statistics.variance(scores) / len(scores))


@right("clumped_sigma")
def sigma_by_sorting(wrong, patients):
    return stats.sem(wrong[np.argsort(patients)].reshape(len(set(patients)), -1).mean(axis=1))


@wrong("clumped_sigma", says="every scan as an independent")
def sigma_by_rows(wrong, patients):
    return sigma_of(wrong.mean(), len(wrong))


@wrong("clumped_sigma", says="k - 1")
def sigma_dividing_by_k(wrong, patients):
    scores = patient_scores(wrong, patients)
    return scores.std() / np.sqrt(len(scores))


@wrong("clumped_sigma", says="number of scans")
def sigma_over_the_root_of_the_rows(wrong, patients):
    return patient_scores(wrong, patients).std(ddof=1) / np.sqrt(len(wrong))


@wrong("clumped_sigma", says="scores of 0 or 1")
def sigma_with_k_in_the_old_formula(wrong, patients):
    return sigma_of(wrong.mean(), len(set(patients)))


@wrong("clumped_sigma", says="by their label")
def sigma_of_neighbouring_rows(wrong, patients):
    return stats.sem(wrong.reshape(len(set(patients)), -1).mean(axis=1))


equivalent("alarm_level", "levels = np.arange(0, n + 1)", because="A level of 0 is never safe.")
equivalent("alarm_level", "levels = np.arange(1, n + 2)", because="A lower level is always safe.")
equivalent(
    "alarm_level",
    "safe_levels = levels[chances < risk]",
    because="It differs only where a chance is exactly the risk, which rounding decides.",
)
