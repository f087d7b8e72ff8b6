"""What the user asked for."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Direction(StrEnum):
    up = "higher"
    down = "lower"


class Blanks(StrEnum):
    drop = "drop"
    wrong = "wrong"


class Copies(StrEnum):
    drop = "drop"
    keep = "keep"


class Case(StrEnum):
    ignore = "ignore"
    match = "match"


class Decimal(StrEnum):
    point = "point"
    comma = "comma"


@dataclass(frozen=True)
class Request:
    """The options of `course compare`. None stands for one that was not given."""

    file: Path
    truth: str | None
    models: str | None
    by: list[str]
    group: str | None
    metric: str | None
    positive: str | None
    better: Direction | None
    blanks: Blanks | None
    copies: Copies | None
    case: Case | None
    decimal: Decimal | None
    sheet: str | None
    out: Path | None
    runs: str | None
    labels: str | None
    judge: str | None
