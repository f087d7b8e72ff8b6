"""Lists of names and rows, short enough for a sentence."""

from collections.abc import Sequence
from typing import Any


def joined(items: Sequence[str], most: int = 6, last: str = "and") -> str:
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(text: str) -> str:
    """Show a cell on one line, with its spaces and control characters visible."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Sequence[str], most: int = 6, last: str = "and") -> str:
    return joined([quoted(text) for text in texts], most, last)


def rows_named(numbers: Any, most: int = 6) -> str:
    shown = [str(number) for number in numbers[:most]]
    shown += [f"{len(numbers) - most:,} more"] * (len(numbers) > most)
    return f"row{'s' * (len(numbers) > 1)} {joined(shown, most + 1)}"
