"""The reference library of the course: statistics, data, plots and exercise checks.

Differences are always A minus B, in error. P-values are two-sided.
"""

from course_utils import plots
from course_utils.attempts import pass_at_k
from course_utils.bootstrap import bootstrap_interval
from course_utils.checks import check
from course_utils.command import course_compare
from course_utils.folds import compare_5x2cv, compare_folds, compare_resampled, f_5x2cv_pvalue
from course_utils.hypotheses import (
    compare_discordant,
    compare_independent,
    compare_paired,
    mcnemar_pvalue,
)
from course_utils.intervals import coverage, error_interval, interval_bounds, z_value
from course_utils.jobs import jobs_file
from course_utils.judges import JudgedInterval, judged_interval
from course_utils.leaderboards import (
    Ranking,
    clustered_standard_error,
    friedman,
    holm,
    required_test_size,
)
from course_utils.learners import compare_learners, kfold_errors
from course_utils.metrics import (
    Confusion,
    UndefinedMetricWarning,
    accuracy,
    balanced_accuracy,
    confusion_counts,
    f1,
    false_positive_rate,
    macro_f1,
    mean_absolute_error,
    mean_squared_error,
    precision,
    recall,
    sample_error,
)
from course_utils.models import ModelComparison, compare_models
from course_utils.named_metrics import Metric
from course_utils.permutation import permutation_pvalue
from course_utils.population import Population, flights_table, load_delays, load_flights
from course_utils.recorded import load_attempts, load_runs, load_verdicts
from course_utils.results import Comparison, Interval
from course_utils.scores import auc, brier_score, log_loss
from course_utils.seeds import seeds_interval
from course_utils.worked import solution

__all__ = [
    "Comparison",
    "Confusion",
    "Interval",
    "JudgedInterval",
    "Metric",
    "ModelComparison",
    "Population",
    "Ranking",
    "UndefinedMetricWarning",
    "accuracy",
    "auc",
    "balanced_accuracy",
    "bootstrap_interval",
    "brier_score",
    "check",
    "clustered_standard_error",
    "compare_5x2cv",
    "compare_discordant",
    "compare_folds",
    "compare_independent",
    "compare_learners",
    "compare_models",
    "compare_paired",
    "compare_resampled",
    "confusion_counts",
    "course_compare",
    "coverage",
    "error_interval",
    "f1",
    "f_5x2cv_pvalue",
    "false_positive_rate",
    "flights_table",
    "friedman",
    "holm",
    "interval_bounds",
    "judged_interval",
    "jobs_file",
    "kfold_errors",
    "load_attempts",
    "load_delays",
    "load_flights",
    "load_runs",
    "load_verdicts",
    "log_loss",
    "macro_f1",
    "mcnemar_pvalue",
    "mean_absolute_error",
    "mean_squared_error",
    "pass_at_k",
    "permutation_pvalue",
    "plots",
    "precision",
    "recall",
    "required_test_size",
    "sample_error",
    "seeds_interval",
    "solution",
    "z_value",
]
