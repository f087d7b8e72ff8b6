"""Signs that the rows with true labels are not a random sample, which would bias the correction."""

from itertools import combinations

import numpy as np

from course_cli.compare.blanks import Rows
from course_cli.compare.cells import Column
from course_cli.compare.predictions import MOST_SLICES
from course_cli.compare.wording import quoted
from course_cli.errors import UserError
from course_utils.inputs import Floats
from course_utils.judges import FALSE_ALARM, quartile_bands, random_sample_pvalue

_CURE = "Pick rows at random, without looking at them, and keep only the labels of those."


def _runs_against(verdicts: Floats, labels: Floats) -> bool:
    if np.ptp(verdicts) == 0 or np.ptp(labels) == 0:
        return False
    return bool(np.corrcoef(verdicts, labels)[0, 1] * np.sqrt(len(labels)) < -4)


def refuse_picked(names: list[str], verdicts: Floats, labels: Floats) -> None:
    """Stop if the labels were given for what the judge said, or for where it was wrong."""
    known, pairs = ~np.isnan(labels[0]), list(combinations(range(len(names)), 2))
    level = FALSE_ALARM / (len(names) + len(pairs))

    def refuse_unlike(values: Floats, what: str) -> None:
        if random_sample_pvalue(quartile_bands(values), known) < level:
            raise UserError(
                f"The labelled rows are not a random sample: they are unlike the others in {what}. "
                f"So they can't correct the judge. {_CURE}"
            )

    for name, judged, true in zip(names, verdicts, labels, strict=True):
        refuse_unlike(judged, f"the verdicts on {quoted(name)}")
        if _runs_against(judged[known], true[known]):
            raise UserError(
                f"The verdicts on {quoted(name)} run against its true labels. Write both the same "
                f"way round. Or were only the judge's mistakes labelled? {_CURE}"
            )
    for a, b in pairs:
        what = f"how the verdicts on {quoted(names[a])} and {quoted(names[b])} differ"
        refuse_unlike(verdicts[a] - verdicts[b], what)


def picked_by_place(others: list[Column], rows: Rows, kept: Rows, known: Rows) -> list[str]:
    """Say so if the labels go with a part of the file or another column. That may be harmless."""
    rows, said = rows[kept], []
    if random_sample_pvalue(quartile_bands(rows), known) < FALSE_ALARM:
        said.append(
            f"The labelled rows, from row {rows[known][0]} to {rows[known][-1]}, are bunched in "
            "the file. Unless its order is random, this answer may be wrong."
        )
    for column in others:
        if len(column.sample.counts) > MOST_SLICES:
            continue
        # One that is blank on the other rows, such as who labelled, says nothing of the choice.
        kinds = column.coded[0][kept]
        is_filled = any(column.coded[1][kind].strip() for kind in np.unique(kinds[~known]))
        if is_filled and random_sample_pvalue(kinds, known) < FALSE_ALARM / len(others):
            said.append(
                f"The labelled rows are unlike the others in {quoted(column.name)}. If they were "
                "picked by that, and not at random, this answer may be wrong."
            )
    return said
