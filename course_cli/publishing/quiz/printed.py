"""Read a question as it is printed, so that a check knows no more than a student does."""

import re
from collections.abc import Callable

NUMBER = r"(?<![\w.])[-−+]?\d+(?:(?:,|\{,\})\d{3})*(?:\.\d+)?"


def value_of(printed: str) -> float:
    return float(re.sub(r"[{,}]", "", printed).replace("−", "-"))


class Paper:
    """A question's text, with its figure's alt text. In a pattern, # stands for a number."""

    def __init__(self, text: str, as_number: Callable[[float], float] = float) -> None:
        self.text, self._lines, self._as_number = " ".join(text.split()), text, as_number

    def __contains__(self, words: str) -> bool:
        return words in self.text

    def every(self, pattern: str) -> list[list[float]]:
        """Return the numbers of each place where the pattern stands."""
        expression = f"({NUMBER})".join(map(re.escape, pattern.split("#")))
        return [
            [self._as_number(value_of(number)) for number in match.groups()]
            for match in re.finditer(expression, self.text)
        ]

    def numbers(self, pattern: str) -> list[float]:
        """Return the numbers in a pattern such as "# errors on # test", which must stand once."""
        if len(found := self.every(pattern)) != 1:
            raise ValueError(f"{pattern!r} stands {len(found)} times in the question, not once")
        return found[0]

    def number(self, pattern: str) -> float:
        (found,) = self.numbers(pattern)
        return found

    @property
    def rows(self) -> dict[str, list[float]]:
        """The numbers in each row of the table, by the row's label. 12% is read as 12."""
        lines = [line for line in self._lines.splitlines() if line.startswith("|")]
        cells = [line.strip("| ").partition(" | ") for line in lines[2:]]
        return {
            label: [self._as_number(value_of(number)) for number in re.findall(NUMBER, rest)]
            for label, _, rest in cells
        }
