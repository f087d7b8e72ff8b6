"""Results with named fields, which print as a sentence for a report."""

import math
from dataclasses import dataclass


def _decimals(low: float, high: float) -> int:
    """Use enough decimals to show the interval's width, and on which side of zero it ends."""

    def to_show(size: float) -> int:
        return -math.floor(math.log10(size)) if 0 < size < math.inf else 0

    return max(3, to_show((high - low) / 10), *(min(8, to_show(abs(end))) for end in (low, high)))


@dataclass(frozen=True, repr=False)
class Interval:
    """An estimate with its confidence interval.

    Attributes
    ----------
    estimate, low, high : float
        The value seen on the sample, and the two ends of the interval.
    confidence : float
        The share of samples on which the method aims to catch the true value.
    method : str
        The method's name.
    quantity : str
        What was estimated.
    caveat : str
        Why the interval may not keep its promise on these data. It is empty if nothing shows that.

    Examples
    --------
    >>> Interval(0.3, 0.181, 0.454, 0.95, "Wilson")
    The error is estimated at 0.300 (95% Wilson interval 0.181 to 0.454).
    """

    estimate: float
    low: float
    high: float
    confidence: float
    method: str
    quantity: str = "error"
    caveat: str = ""

    def __repr__(self) -> str:
        places = _decimals(self.low, self.high)
        return (
            f"The {self.quantity} is estimated at {self.estimate:.{places}f} "
            f"({100 * self.confidence:g}% {self.method} interval "
            f"{self.low:.{places}f} to {self.high:.{places}f}). {self.caveat}"
        ).rstrip()


@dataclass(frozen=True, repr=False)
class Comparison:
    """A's error or other metric minus B's, with an interval and a two-sided p-value.

    Attributes
    ----------
    estimate, low, high : float
        The difference seen and the ends of its interval. For an error, negative values favour A.
    pvalue : float
        If the true values were equal, the chance of a result at least this extreme.
    confidence : float
        The level of the interval.
    method, test : str
        The names of the interval and of the test.
    quantity : str
        The metric that was compared.
    higher_is_better : bool or None
        None if that is not known. No winner is then named.
    caveat : str
        As for `Interval`.

    Examples
    --------
    >>> result = Comparison(-0.02, -0.05, 0.01, 0.19, 0.95, "Tango", "mid-p McNemar")
    >>> result.significant
    False
    >>> result
    A's error minus B's is estimated at -0.020 (95% Tango interval -0.050 to 0.010;
    mid-p McNemar test, p = 0.19). These data do not show which has the lower error,
    nor that there is no difference.
    """

    estimate: float
    low: float
    high: float
    pvalue: float
    confidence: float
    method: str
    test: str
    quantity: str = "error"
    higher_is_better: bool | None = False
    caveat: str = ""

    @property
    def significant(self) -> bool:
        """Whether the interval and the p-value both point to a difference."""
        return (self.low > 0 or self.high < 0) and self.pvalue < 1 - self.confidence

    @property
    def winner(self) -> str | None:
        """The one that is shown to be better, "A" or "B", or else None."""
        if not self.significant or self.higher_is_better is None:
            return None
        return "A" if (self.low > 0) == self.higher_is_better else "B"

    def _verdict(self) -> str:
        better = f"the {'higher' if self.higher_is_better else 'lower'} {self.quantity}"
        if self.winner:
            return f"This is evidence that {self.winner} has {better}."
        if self.significant:
            return (
                "This is evidence of a difference. To have a winner named, wrap the function in "
                "Metric and say whether higher is better."
            )
        return f"These data do not show which has {better}, nor that there is no difference."

    def __repr__(self) -> str:
        places = _decimals(self.low, self.high)
        pvalue = "p < 0.0001" if self.pvalue < 1e-4 else f"p = {self.pvalue:.3g}"
        return (
            f"A's {self.quantity} minus B's is estimated at {self.estimate:.{places}f} "
            f"({100 * self.confidence:g}% {self.method} interval "
            f"{self.low:.{places}f} to {self.high:.{places}f}; {self.test} test, {pvalue}). "
            f"{self._verdict()} {self.caveat}"
        ).rstrip()
