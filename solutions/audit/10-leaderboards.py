"""Right and wrong answers to the exercises of chapter 10, for `course audit`."""

import math
from collections import Counter
from itertools import combinations, product

import numpy as np
from scipy import stats

import course_utils
from course_cli.audit.bank import equivalent, right, wrong


def sorted_products(pvalues):
    return np.sort(pvalues) * np.arange(len(pvalues), 0, -1)


@right("holm_adjust")
def holm_vectorised(pvalues):
    adjusted = np.maximum.accumulate(sorted_products(pvalues)).clip(max=1)
    return adjusted[pvalues.argsort().argsort()]


@right("holm_adjust")
def holm_without_sorting(pvalues):
    return [min(1, max(q * sum(pvalues >= q) for q in pvalues if q <= p)) for p in pvalues]


@wrong("holm_adjust", says="That is Bonferroni")
def holm_as_bonferroni(pvalues):
    return np.minimum(len(pvalues) * pvalues, 1)


@wrong("holm_adjust", says="Those are sorted")
def holm_left_sorted(pvalues):
    return np.maximum.accumulate(sorted_products(pvalues)).clip(max=1)


@wrong("holm_adjust", says="does not undo a sort")
def holm_sorted_twice(pvalues):
    return np.maximum.accumulate(sorted_products(pvalues)).clip(max=1)[pvalues.argsort()]


@wrong("holm_adjust", says="overtaken")
def holm_without_raising(pvalues):
    return sorted_products(pvalues).clip(max=1)[pvalues.argsort().argsort()]


@wrong("holm_adjust", says="off at 1")
def holm_above_one(pvalues):
    return np.maximum.accumulate(sorted_products(pvalues))[pvalues.argsort().argsort()]


@wrong("holm_adjust", says="write it out")
def holm_from_the_library(pvalues):
    return course_utils.holm(pvalues)


equivalent(
    "holm_adjust",
    "adjusted, largest = (np.empty_like(pvalues), -1)",
    because="No product is negative, so the first one replaces either start.",
)


def champion_of(errors, named):
    return np.argmin(errors) if named is None else named


def significant_rivals(pvalues, champion, alpha, all_pairs):
    models = range(len(pvalues))
    pairs = [pair for pair in combinations(models, 2) if all_pairs or champion in pair]
    adjusted = course_utils.holm([pvalues[pair] for pair in pairs])
    found = [set(pair) for pair, p in zip(pairs, adjusted, strict=True) if p < alpha]
    return np.array([{champion, rival} in found for rival in models])


@right("beaten_rivals")
def rivals_from_pairs(errors, pvalues, named, alpha):
    champion = champion_of(errors, named)
    return significant_rivals(pvalues, champion, alpha, named is None) & (errors > errors[champion])


@right("beaten_rivals")
def rivals_step_by_step(errors, pvalues, named, alpha):
    champion = champion_of(errors, named)
    if named is None:
        family = sorted(pvalues[np.tril_indices(len(errors), -1)])
    else:
        family = sorted(np.delete(pvalues[named], named))
    passed = -1
    while family and family[0] * len(family) < alpha:
        passed = family.pop(0)
    rivals = zip(pvalues[champion], errors, strict=True)
    return [bool(p <= passed and error > errors[champion]) for p, error in rivals]


@wrong("beaten_rivals", says="correct for all pairs")
def rivals_uncorrected(errors, pvalues, named, alpha):
    return pvalues[champion_of(errors, named)] < alpha


@wrong("beaten_rivals", says="correct for all pairs")
def rivals_of_the_winner_only(errors, pvalues, named, alpha):
    champion = champion_of(errors, named)
    return significant_rivals(pvalues, champion, alpha, False) & (errors > errors[champion])


@wrong("beaten_rivals", says="each pair counted once")
def rivals_from_the_whole_table(errors, pvalues, named, alpha):
    adjusted = course_utils.holm(pvalues.ravel()).reshape(pvalues.shape)
    return adjusted[champion_of(errors, named)] < alpha


@wrong("beaten_rivals", says="named beforehand")
def rivals_always_all_pairs(errors, pvalues, named, alpha):
    champion = champion_of(errors, named)
    return significant_rivals(pvalues, champion, alpha, True) & (errors > errors[champion])


@wrong("beaten_rivals", says="also be a defeat")
def rivals_either_way(errors, pvalues, named, alpha):
    return significant_rivals(pvalues, champion_of(errors, named), alpha, named is None)


@wrong("beaten_rivals", says="listed before it")
def rivals_from_the_upper_triangle(errors, pvalues, named, alpha):
    champion = champion_of(errors, named)
    beaten = significant_rivals(pvalues, champion, alpha, named is None)
    if named is None:
        beaten = beaten & (np.arange(len(errors)) > champion)
    return beaten & (errors > errors[champion])


equivalent(
    "beaten_rivals",
    "better, worse = (i, j) if errors[i] <= errors[j] else (j, i)",
    because="The errors are all different.",
)


def every_total(weights):
    return np.array(list(product([-1, 1], repeat=len(weights)))) @ weights


def as_far(weights):
    return np.mean(np.abs(every_total(weights)) >= abs(weights.sum()))


def signed_ranks(values):
    return np.sign(values) * stats.rankdata(np.abs(values))


@right("signed_rank_pvalue")
def signed_rank_by_counting(differences):
    signed = signed_ranks([value for value in differences if value])
    ways = Counter([0])
    for rank in signed:
        up = Counter({total + rank: count for total, count in ways.items()})
        ways = up + Counter({total - rank: count for total, count in ways.items()})
    return sum(ways[total] for total in ways if abs(total) >= abs(sum(signed))) / ways.total()


@right("signed_rank_pvalue")
def signed_rank_from_the_smaller_sum(differences):
    kept = differences[np.nonzero(differences)]
    ranks = stats.rankdata(abs(kept))
    subsets = np.arange(2 ** len(kept))[:, None] >> np.arange(len(kept)) & 1
    smaller = min(ranks[kept > 0].sum(), ranks[kept < 0].sum())
    return min(1, 2 * np.mean(subsets @ ranks <= smaller))


@wrong("signed_rank_pvalue", says="one tail")
def signed_rank_one_tail(differences):
    signed = signed_ranks(differences[differences != 0])
    return np.mean(every_total(signed) >= abs(signed.sum()))


@wrong("signed_rank_pvalue", says="exactly as far")
def signed_rank_strictly_further(differences):
    signed = signed_ranks(differences[differences != 0])
    return np.mean(np.abs(every_total(signed)) > abs(signed.sum()))


@wrong("signed_rank_pvalue", says="wins and losses")
def signed_rank_signs_only(differences):
    return as_far(np.sign(differences))


@wrong("signed_rank_pvalue", says="not of the differences")
def signed_rank_without_ranks(differences):
    return as_far(differences)


@wrong("signed_rank_pvalue", says="Drop the zeros")
def signed_rank_with_zeros(differences):
    return as_far(signed_ranks(differences))


@wrong("signed_rank_pvalue", says="share the average")
def signed_rank_ties_in_order(differences):
    kept = differences[differences != 0]
    return as_far(np.sign(kept) * stats.rankdata(abs(kept), method="ordinal"))


@wrong("signed_rank_pvalue", says="write it out")
def signed_rank_from_scipy(differences):
    return stats.wilcoxon(differences).pvalue


def from_ranks(ranks, middle=None):
    n, k = ranks.shape
    chi2 = 12 * n / k / (k + 1) * np.sum((ranks.mean(axis=0) - (middle or (k + 1) / 2)) ** 2)
    return chi2, (n - 1) * chi2 / (n * (k - 1) - chi2)


@right("friedman_statistics")
def friedman_from_rank_sums(errors):
    n, k = errors.shape
    sums = sum(stats.rankdata(row) for row in errors)
    chi2 = 12 * (sums @ sums) / (n * k * (k + 1)) - 3 * n * (k + 1)
    return [chi2, (n - 1) / (n * (k - 1) / chi2 - 1)]


@right("friedman_statistics")
def friedman_by_counting_rivals(errors):
    ranks = [[sum(row < error) + (sum(row == error) + 1) / 2 for error in row] for row in errors]
    return np.array(from_ranks(np.array(ranks)))


@wrong("friedman_statistics", says="into ranks")
def friedman_unranked(errors):
    return from_ranks(errors)


@wrong("friedman_statistics", says="within each data set")
def friedman_down_the_columns(errors):
    return from_ranks(stats.rankdata(errors, axis=0))


@wrong("friedman_statistics", says="middle rank")
def friedman_for_four_learners(errors):
    return from_ranks(stats.rankdata(errors, axis=1), middle=2.5)


@wrong("friedman_statistics", says="Tied errors")
def friedman_ties_in_order(errors):
    return from_ranks(stats.rankdata(errors, axis=1, method="ordinal"))


@wrong("friedman_statistics", says="write it out")
def friedman_from_the_library(errors):
    ranking = course_utils.friedman(errors)
    return ranking.chi2, ranking.f


equivalent(
    "friedman_statistics",
    "chi2 = 12 * n / (k * (k + 1)) * np.sum(((k + 1) / 2 - mean_ranks) ** 2)",
    because="The difference is squared.",
)


def question_gaps(right_a, right_b):
    return right_a.mean(axis=1) - right_b.mean(axis=1)


def clustered_interval(gaps, passages, confidence, df):
    error = course_utils.clustered_standard_error(gaps, passages)
    return stats.t.interval(confidence, df, gaps.mean(), error)


@right("gap_interval")
def gap_from_the_formula(right_a, right_b, passages, confidence):
    gaps = question_gaps(right_a, right_b)
    sums = [sum(gaps[passages == label] - gaps.mean()) for label in set(passages)]
    error = math.sqrt(len(sums) / (len(sums) - 1) * sum(u * u for u in sums)) / len(gaps)
    margin = stats.t.isf((1 - confidence) / 2, len(sums) - 1) * error
    return [gaps.mean() - margin, gaps.mean() + margin]


@right("gap_interval")
def gap_from_passage_totals(right_a, right_b, passages, confidence):
    _, index, sizes = np.unique(passages, return_inverse=True, return_counts=True)
    gap = right_a.mean() - right_b.mean()
    left_over = np.bincount(index, question_gaps(right_a, right_b)) - gap * sizes
    return stats.t.interval(confidence, len(sizes) - 1, gap, stats.sem(left_over) / sizes.mean())


@wrong("gap_interval", says="colleague's interval")
def gap_unrepaired(right_a, right_b, passages, confidence):
    error = np.sqrt(right_a.var() / right_a.size + right_b.var() / right_b.size)
    return stats.norm.interval(confidence, right_a.mean() - right_b.mean(), error)


@wrong("gap_interval", says="Allow for the passages")
def gap_by_question(right_a, right_b, passages, confidence):
    gaps = question_gaps(right_a, right_b)
    return stats.t.interval(confidence, len(gaps) - 1, gaps.mean(), stats.sem(gaps))


@wrong("gap_interval", says="t in place of z")
def gap_with_z(right_a, right_b, passages, confidence):
    return clustered_interval(question_gaps(right_a, right_b), passages, confidence, np.inf)


@wrong("gap_interval", says="degrees of freedom")
def gap_with_too_much_freedom(right_a, right_b, passages, confidence):
    gaps = question_gaps(right_a, right_b)
    return clustered_interval(gaps, passages, confidence, len(passages) - 1)


@wrong("gap_interval", says="same weight")
def gap_of_passage_averages(right_a, right_b, passages, confidence):
    gaps = question_gaps(right_a, right_b)
    means = [gaps[passages == label].mean() for label in set(passages)]
    return stats.t.interval(confidence, len(means) - 1, np.mean(means), stats.sem(means))


@wrong("gap_interval", says="Pair them")
def gap_unpaired(right_a, right_b, passages, confidence):
    scores = [right_a.mean(axis=1), right_b.mean(axis=1)]
    error = math.hypot(*(course_utils.clustered_standard_error(s, passages) for s in scores))
    gap = right_a.mean() - right_b.mean()
    return stats.t.interval(confidence, len(set(passages)) - 1, gap, error)


def questions_for(gap, variance):
    return (stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) ** 2 * variance / gap**2


def best_of(questions, cost):
    return questions[np.argmin(cost)], np.argmin(cost) + 1


@right("cheapest_plan")
def plan_vectorised(gap, v_question, v_answer, question_cost, sample_cost):
    samples = np.arange(1, 21)
    questions = np.ceil(questions_for(gap, v_question + v_answer / samples))
    return best_of(questions, questions * question_cost + questions * samples * sample_cost)


@right("cheapest_plan")
def plan_counting_down(gap, v_question, v_answer, question_cost, sample_cost):
    lowest = math.inf
    for samples in range(20, 0, -1):
        questions = course_utils.required_test_size(gap, v_question + v_answer / samples)
        if (cost := questions * (question_cost + samples * sample_cost)) <= lowest:
            lowest, plan = cost, [questions, samples]
    return plan


@wrong("cheapest_plan", says="only the variance of the answers")
def plan_pooling_the_samples(gap, v_question, v_answer, question_cost, sample_cost):
    samples = np.arange(1, 21)
    questions = np.ceil(questions_for(gap, (v_question + v_answer) / samples))
    return best_of(questions, questions * (question_cost + samples * sample_cost))


@wrong("cheapest_plan", says="fewest questions")
def plan_paying_once_per_sample(gap, v_question, v_answer, question_cost, sample_cost):
    samples = np.arange(1, 21)
    questions = np.ceil(questions_for(gap, v_question + v_answer / samples))
    return best_of(questions, questions * question_cost + samples * sample_cost)


@wrong("cheapest_plan", says="written only once")
def plan_rewriting_the_questions(gap, v_question, v_answer, question_cost, sample_cost):
    samples = np.arange(1, 21)
    questions = np.ceil(questions_for(gap, v_question + v_answer / samples))
    return best_of(questions, questions * samples * (question_cost + sample_cost))


@wrong("cheapest_plan", says="Round the questions up")
def plan_rounded_down(gap, v_question, v_answer, question_cost, sample_cost):
    samples = np.arange(1, 21)
    questions = np.floor(questions_for(gap, v_question + v_answer / samples))
    return best_of(questions, questions * (question_cost + samples * sample_cost))
