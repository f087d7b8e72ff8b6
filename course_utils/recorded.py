"""What real models did, recorded once so that nobody has to run them (chapter 12)."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from course_utils import inputs

if TYPE_CHECKING:
    import pandas as pd

_DATA = Path(__file__).parent / "data"


def _read(name: str) -> "pd.DataFrame":
    import pandas as pd

    # An answer such as "None" is text, and no missing value.
    return pd.read_csv(_DATA / name, keep_default_na=False)


def load_verdicts() -> "pd.DataFrame":
    """Return FLAN-T5 small's answers to 2,000 questions, with FLAN-T5 base's verdicts on them.

    Returns
    -------
    DataFrame
        The ``question``, its ``key`` and the model's ``answer`` are text. ``right`` is 1 if the
        answer matches the key. ``unaided`` and ``with_key`` are 1 if the judge passed the answer,
        when it was shown the question and when it was shown the key.

    Examples
    --------
    >>> load_verdicts().shape
    (2000, 6)
    """
    return _read("verdicts.csv.gz")


def load_attempts() -> "pd.DataFrame":
    """Return how many of FLAN-T5 small's 50 random attempts at each of 200 questions were right.

    Returns
    -------
    DataFrame
        The ``question``, its ``key``, the number of ``attempts`` and the number ``right``.

    Examples
    --------
    >>> load_attempts().shape
    (200, 4)
    """
    return _read("attempts.csv.gz")


def load_runs(recipe: str) -> NDArray[np.int64]:
    """Return the mistakes of 100 small neural networks that differ only in their seed.

    Parameters
    ----------
    recipe : {"gentle", "fierce"}
        How they were trained: briefly in small steps, or for longer in large ones. Both recipes
        are tested on the same 10,000 flights, and were tuned to be equally good on them.

    Returns
    -------
    ndarray of shape (runs, flights)
        1 where a run gets a flight wrong, and 0 where it gets it right.

    Examples
    --------
    >>> load_runs("gentle").shape
    (100, 10000)
    """
    with np.load(_DATA / "runs.npz") as runs:
        mistakes = runs[inputs.one_of(recipe, runs.files, "recipe")]
    return np.ascontiguousarray(mistakes, dtype=np.int64)
