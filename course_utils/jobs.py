"""The file of predictions that chapter 13 evaluates."""

from pathlib import Path


def jobs_file(*, clean: bool = False) -> Path:
    """Return the path of a CSV file of four models' predictions of how long computing jobs run.

    The jobs are from Kuhn and Johnson (2013), by way of the R package modeldata (MIT licence).

    Parameters
    ----------
    clean : bool, default False
        Whether to give the file as it is after cleaning, with none of the mess that was added.

    Examples
    --------
    >>> jobs_file().read_text().splitlines()[0]
    'job,slot,protocol,actual,current,weighted,forest,voter'
    """
    return Path(__file__).parent / "data" / ("jobs-clean.csv" if clean else "jobs.csv")
