"""What a failed check raises, and how it writes values."""

from typing import Any

import numpy as np

# Marks advice that may not apply. All other advice is true of the answer that it is shown for.
HINT = "Hint: "

_LONGEST_LIST = 12
_LONGEST_TEXT = 160


class CheckFailed(AssertionError):
    """A check did not pass.

    ``advice`` holds the check's own words only, with no input or result in them, so it is the
    part that feedback may show for a hidden check. ``notes`` may quote the result or the
    student's code, and are in the message alone.
    """

    symbol = "✗"

    def __init__(self, finding: str, advice: str = "", printed: str = "", notes: str = "") -> None:
        self.advice = advice
        said = dict.fromkeys(filter(None, [*advice.splitlines(), *notes.splitlines()]))
        lines = [finding, *sorted(said, key=lambda line: line.startswith(HINT))]
        if printed.strip():
            lines += ["Your code printed:", *(f"  {line}" for line in printed.splitlines()[:10])]
        super().__init__(f"{self.symbol} " + "\n  ".join(lines))

    def _render_traceback_(self) -> list[str]:
        """Make Jupyter show the message alone, with no traceback through the checker."""
        return [str(self)]


class NotAnswered(CheckFailed):
    """The exercise has not been attempted."""

    symbol = "○"


class Crashed(CheckFailed):
    """The answer raised an exception, whose nearest built-in class is ``error``."""

    def __init__(self, finding: str, error: str, printed: str, notes: str = "") -> None:
        super().__init__(finding, "", printed, notes)
        self.error, self.advice = error, f"Your code stopped with {error}."


def describe(value: Any, digits: int = 4) -> str:
    """Write a value briefly, as a student would type it."""
    if isinstance(value, np.random.Generator):
        return "rng"
    if isinstance(value, np.ndarray) and value.size > 2 * _LONGEST_LIST:
        return f"<array of shape {value.shape}>"
    if type(value).__name__ == "DataFrame":
        return f"<table of shape {value.shape}>"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return repr(float(f"{value:.{max(digits, len(f'{abs(value):.0f}'))}g}"))
    if isinstance(value, list | tuple):
        items = [describe(item, digits) for item in value[:_LONGEST_LIST]]
        text = ", ".join(items + ["..."] * (len(value) > _LONGEST_LIST))
        return f"[{text}]" if isinstance(value, list) else f"({text})"
    if isinstance(value, dict):
        pairs = list(value.items())[:_LONGEST_LIST]
        return "{" + ", ".join(f"{describe(k)}: {describe(v, digits)}" for k, v in pairs) + "}"
    text = value.__name__ if callable(value) and hasattr(value, "__name__") else repr(value)
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."
