"""Right and wrong answers to the exercises of chapter 13, for `course audit`."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics

import course_utils
from course_cli.audit.bank import equivalent, right, wrong


def respelt(table, columns):
    table = table.copy()
    for column in columns:
        table[column] = table[column].str.strip().str.lower()
    return table


def filled(table, columns):
    return table.fillna(dict.fromkeys(columns, "no answer"))


def labelled_once(table):
    return table[table["actual"].notna()].drop_duplicates("job")


@right("clean_table")
def clean_row_by_row(table, models):
    rows = {}
    for row in table.to_dict("records"):
        if isinstance(row["actual"], str):
            for column in ["actual", *models]:
                row[column] = "no answer" if pd.isna(row[column]) else row[column].lower().strip()
            rows[row["job"]] = row
    return pd.DataFrame(list(rows.values()))


@right("clean_table")
def clean_in_place_with_whole_copies(table, models):
    for column in ["actual", *models]:
        table[column] = table[column].str.lower().str.strip()
    table.dropna(subset=["actual"], inplace=True)
    table[models] = table[models].fillna("no answer")
    return table.drop_duplicates().sort_values("job").reset_index(drop=True)


@right("clean_table")
def clean_by_grouping_with_other_types(table, models):
    table = labelled_once(filled(respelt(table, ["actual", *models]), models))
    return table.groupby("job", as_index=False).first().convert_dtypes()


@wrong("clean_table", says="Job 3 is gone")
def clean_drops_every_blank(table, models):
    return respelt(table.dropna().drop_duplicates("job"), ["actual", *models])


@wrong("clean_table", says="Job 5 is still there")
def clean_fills_the_truth(table, models):
    return labelled_once(filled(respelt(table, ["actual", *models]), ["actual", *models]))


@wrong("clean_table", says="Job 7 has two rows")
def clean_drops_only_exact_copies(table, models):
    table = table.drop_duplicates().dropna(subset="actual")
    return filled(respelt(table, ["actual", *models]), models)


@wrong("clean_table", says="different jobs")
def clean_drops_look_alikes(table, models):
    table = filled(respelt(labelled_once(table), ["actual", *models]), models)
    return table.drop_duplicates(["actual", *models])


@wrong("clean_table", says="`tree` is 'long '")
def clean_respells_only_the_truth(table, models):
    return filled(respelt(labelled_once(table), ["actual"]), models)


@wrong("clean_table", says="`slot` is 'mon 09h'")
def clean_respells_everything(table, models):
    return filled(respelt(labelled_once(table), table.columns.drop("job")), models)


@wrong("clean_table", says="should be 'no answer'")
def clean_leaves_the_blanks(table, models):
    return respelt(labelled_once(table), ["actual", *models])


@wrong("clean_table", says="has been changed")
def clean_fills_other_columns(table, models):
    return respelt(labelled_once(table), ["actual", *models]).fillna("no answer")


@wrong("clean_table", says="same columns")
def clean_returns_the_shipped_table(table, models):
    return pd.read_csv(course_utils.jobs_file(clean=True))


def averaged(score, table, model, average):
    labels = table["actual"].unique()
    return score(table["actual"], table[model], labels=labels, average=average, zero_division=0)


@right("f1_averages")
def f1_from_scikit_learn(table, model):
    return [averaged(metrics.f1_score, table, model, kind) for kind in ("micro", "macro")]


@right("f1_averages")
def f1_from_the_matrix(table, model):
    labels = sorted(set(table["actual"]))
    matrix = pd.crosstab(table["actual"], table[model])
    square = matrix.reindex(index=labels, columns=labels, fill_value=0).to_numpy()
    totals = matrix.sum(axis=1).to_numpy() + square.sum(axis=0)
    return 2 * square.trace() / totals.sum(), (2 * square.diagonal() / totals).mean()


@wrong("f1_averages", says="fourth class")
def f1_with_no_answer_as_a_class(table, model):
    return [metrics.f1_score(table["actual"], table[model], average=a) for a in ("micro", "macro")]


@wrong("f1_averages", says="is the accuracy")
def f1_micro_as_accuracy(table, model):
    macro = averaged(metrics.f1_score, table, model, "macro")
    return np.mean(table["actual"] == table[model]), macro


@wrong("f1_averages", says="macro average counts")
def f1_macro_from_the_library(table, model):
    micro = averaged(metrics.f1_score, table, model, "micro")
    return micro, metrics.f1_score(table["actual"], table[model], average="macro")


@wrong("f1_averages", says="leaves out the jobs")
def f1_on_the_answered(table, model):
    table = table[table[model] != "no answer"]
    return [averaged(metrics.f1_score, table, model, kind) for kind in ("micro", "macro")]


@wrong("f1_averages", says="by its size")
def f1_weighted(table, model):
    return [averaged(metrics.f1_score, table, model, kind) for kind in ("micro", "weighted")]


@wrong("f1_averages", says="of the recalls")
def f1_recalls_instead(table, model):
    return [averaged(metrics.recall_score, table, model, kind) for kind in ("micro", "macro")]


@wrong("f1_averages", says="mean precision and the mean recall")
def f1_of_the_means(table, model):
    found = []
    for kind in ("micro", "macro"):
        precision = averaged(metrics.precision_score, table, model, kind)
        recall = averaged(metrics.recall_score, table, model, kind)
        found.append(2 * precision * recall / (precision + recall))
    return found


@right("fallback_accuracy")
def fallback_in_a_loop(table, model, fallback):
    hits = 0
    for actual, first, second in zip(table["actual"], table[model], table[fallback], strict=True):
        hits += actual == (second if first == "no answer" else first)
    return hits / len(table)


@right("fallback_accuracy")
def fallback_by_filling(table, model, fallback):
    final = table[model].replace("no answer", np.nan).fillna(table[fallback])
    return final.eq(table["actual"]).mean()


@wrong("fallback_accuracy", says="`model` alone")
def fallback_never_asked(table, model, fallback):
    hits = (table[model] == table["actual"]) | (table[fallback] == "")
    return hits.mean()


@wrong("fallback_accuracy", says="if either model is")
def fallback_on_every_mistake(table, model, fallback):
    return np.mean((table[model] == table["actual"]) | (table[fallback] == table["actual"]))


@wrong("fallback_accuracy", says="neither answers")
def fallback_drops_the_rest(table, model, fallback):
    final = table[model].where(table[model] != "no answer", table[fallback])
    return np.mean((final == table["actual"])[final != "no answer"])


@wrong("fallback_accuracy", says="asked first")
def fallback_asked_first(table, model, fallback):
    final = table[fallback].where(table[fallback] != "no answer", table[model])
    return np.mean(final == table["actual"])


def gain_ends(table, challenger, metric, risk, groups):
    gain = course_utils.bootstrap_interval(
        table["actual"],
        table[challenger],
        metric,
        minus=table["current"],
        groups=groups,
        confidence=1 - risk,
    )
    return gain.low, gain.high


def in_words(low, high, line):
    return "worth it" if low > line else "not worth it" if high < line else "undecided"


def job_gains(table, challenger):
    hits = (table[challenger] == table["actual"]).astype(int)
    return hits - (table["current"] == table["actual"]).astype(int)


def slot_totals(table, challenger):
    """Return the net gain and the jobs, with a row for each slot and a column for each class."""
    cells = job_gains(table, challenger).groupby([table["slot"], table["actual"]])
    return cells.sum().unstack(fill_value=0).to_numpy(), cells.size().unstack(fill_value=0).values


@right("challenger_verdict")
def verdict_by_resampling_slots(table, challenger, smallest_gain, alpha, tried):
    net, size = slot_totals(table, challenger)
    drawn = np.random.default_rng(0).integers(len(net), size=(2000, len(net)))
    gains = (net[drawn].sum(axis=1) / size[drawn].sum(axis=1)).mean(axis=1)
    tail = alpha / tried / 2
    return in_words(*np.quantile(gains, [tail, 1 - tail]), smallest_gain)


@right("challenger_verdict")
def verdict_by_leaving_slots_out(table, challenger, smallest_gain, alpha, tried):
    net, size = slot_totals(table, challenger)
    without = ((net.sum(axis=0) - net) / (size.sum(axis=0) - size)).mean(axis=1)
    margin = stats.norm.isf(alpha / tried / 2) * without.std() * np.sqrt(len(net) - 1)
    gain = np.mean(net.sum(axis=0) / size.sum(axis=0))
    return in_words(gain - margin, gain + margin, smallest_gain).capitalize()


@wrong("challenger_verdict", says="slots and not jobs")
def verdict_counts_jobs(table, challenger, smallest_gain, alpha, tried):
    ends = gain_ends(table, challenger, "balanced_accuracy", alpha / tried, None)
    return in_words(*ends, smallest_gain)


@wrong("challenger_verdict", says="allow for `tried`")
def verdict_uncorrected(table, challenger, smallest_gain, alpha, tried):
    ends = gain_ends(table, challenger, "balanced_accuracy", alpha, table["slot"])
    return in_words(*ends, smallest_gain)


@wrong("challenger_verdict", says="not in accuracy")
def verdict_on_accuracy(table, challenger, smallest_gain, alpha, tried):
    ends = gain_ends(table, challenger, "accuracy", alpha / tried, table["slot"])
    return in_words(*ends, smallest_gain)


@wrong("challenger_verdict", says="not with zero")
def verdict_against_zero(table, challenger, smallest_gain, alpha, tried):
    ends = gain_ends(table, challenger, "balanced_accuracy", alpha / tried, table["slot"])
    return in_words(*ends, 0)


@wrong("challenger_verdict", says="is the whole interval")
def verdict_never_undecided(table, challenger, smallest_gain, alpha, tried):
    low, _ = gain_ends(table, challenger, "balanced_accuracy", alpha / tried, table["slot"])
    return in_words(low, low, smallest_gain)


@wrong("challenger_verdict", says="uses `alpha` and `tried`")
def verdict_with_a_fixed_alpha(table, challenger, smallest_gain, alpha, tried):
    ends = gain_ends(table, challenger, "balanced_accuracy", 0.05 / tried, table["slot"])
    return in_words(*ends, smallest_gain)


equivalent(
    "challenger_verdict",
    "if gain.low >= smallest_gain:",
    because="Sound intervals differ slightly, so no case can sit exactly on an end.",
)
equivalent(
    "challenger_verdict",
    "if gain.high <= smallest_gain:",
    because="Sound intervals differ slightly, so no case can sit exactly on an end.",
)


def large_slices(table, column):
    return {value: rows for value, rows in table.groupby(column) if rows["slot"].nunique() >= 10}


@right("harmed_slices")
def slices_from_the_labels(table, challenger, column, alpha):
    tested = large_slices(table, column)
    return {
        value
        for value, rows in tested.items()
        if gain_ends(rows, challenger, "accuracy", alpha / len(tested), rows["slot"])[1] < 0
    }


@right("harmed_slices")
def slices_by_holm(table, challenger, column, alpha):
    tested, t, pvalues = large_slices(table, column), [], []
    for rows in tested.values():
        gains = job_gains(rows, challenger)
        t.append(gains.mean() / course_utils.clustered_standard_error(gains, groups=rows["slot"]))
        pvalues.append(2 * stats.t.sf(abs(t[-1]), rows["slot"].nunique() - 1))
    return np.array(list(tested))[(course_utils.holm(pvalues) < alpha) & (np.array(t) < 0)]


@right("harmed_slices")
def slices_by_resampling_slots(table, challenger, column, alpha):
    tested, harmed = large_slices(table, column), []
    for value, rows in tested.items():
        net = job_gains(rows, challenger).groupby(rows["slot"]).sum().to_numpy()
        totals = np.random.default_rng(0).choice(net, size=(4000, len(net))).sum(axis=1)
        if np.quantile(totals, 1 - alpha / len(tested) / 2) < 0:
            harmed.append(value)
    return harmed[::-1]


def named(tested, challenger, risk, metric="accuracy", by_slot=True):
    return [
        value
        for value, rows in tested.items()
        if gain_ends(rows, challenger, metric, risk, rows["slot"] if by_slot else None)[1] < 0
    ]


@wrong("harmed_slices", says="one of nine")
def slices_uncorrected(table, challenger, column, alpha):
    return named(large_slices(table, column), challenger, alpha)


@wrong("harmed_slices", says="counts slots, not jobs")
def slices_count_jobs(table, challenger, column, alpha):
    tested = large_slices(table, column)
    return named(tested, challenger, alpha / len(tested), by_slot=False)


@wrong("harmed_slices", says="only 8 slots")
def slices_of_ten_jobs(table, challenger, column, alpha):
    tested = {value: rows for value, rows in table.groupby(column) if len(rows) >= 10}
    return named(tested, challenger, alpha / len(tested))


@wrong("harmed_slices", says="luck could easily do")
def slices_by_the_estimate(table, challenger, column, alpha):
    tested = large_slices(table, column)
    return [value for value, rows in tested.items() if job_gains(rows, challenger).mean() < 0]


@wrong("harmed_slices", says="level or ahead")
def slices_that_differ(table, challenger, column, alpha):
    tested, found = large_slices(table, column), []
    for value, rows in tested.items():
        low, high = gain_ends(rows, challenger, "accuracy", alpha / len(tested), rows["slot"])
        found += [value] * (not low <= 0 <= high)
    return found


@wrong("harmed_slices", says="among only the slices")
def slices_share_with_the_untested(table, challenger, column, alpha):
    return named(large_slices(table, column), challenger, alpha / table[column].nunique())


@wrong("harmed_slices", says="not macro recall")
def slices_by_macro_recall(table, challenger, column, alpha):
    tested = large_slices(table, column)
    return named(tested, challenger, alpha / len(tested), metric="balanced_accuracy")


equivalent(
    "harmed_slices",
    "if gain.high <= 0:",
    because="Sound intervals differ slightly, so no case can sit exactly on an end.",
)
