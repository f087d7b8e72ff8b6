"""The findings in words and rounded numbers, for the terminal and the page alike."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from course_cli.compare.predictions import Predictions
from course_cli.compare.roles import Roles
from course_cli.compare.slices import Slice
from course_cli.compare.wording import joined, listed, quoted
from course_utils.models import ModelComparison
from course_utils.results import Interval

_MOST_MODELS_BY_SLICE = 6
_MOST_LETTERS = 70


@dataclass(frozen=True)
class Details:
    """A further table, about where the scores came from."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    aside: str


@dataclass(frozen=True)
class Report:
    """`notes` say what was amiss in the file. `doubts` could undo the answer, so stand in it."""

    file: str
    roles: Roles
    predictions: Predictions
    result: ModelComparison
    slices: list[Slice]
    notes: list[str]
    doubts: list[str]

    @property
    def leader(self) -> str:
        return self.result.could_be_best[0]

    @property
    def metric(self) -> str:
        return self.predictions.field.metric.name

    @property
    def heading(self) -> str:
        """The metric's name, to start a line."""
        return self.metric[0].upper() + self.metric[1:]

    @property
    def better(self) -> str:
        return "higher" if self.result.higher_is_better else "lower"

    @property
    def size(self) -> str:
        rows, group = f"{len(self.predictions.field.truth):,} rows", self.roles.group
        return f"{rows} in {self.result.units:,} clusters by {group.name}" if group else rows

    @property
    def level(self) -> str:
        """The confidence of the differences, with enough decimals not to pass for 100%."""
        level = next(iter(self.result.differences.values())).confidence
        return f"{round(100 * level, max(1, -math.floor(math.log10(100 - 100 * level)))):g}%"

    @cached_property
    def _places(self) -> int:
        widths = [score.high - score.low for score in self.result.scores.values()]
        width = min((width for width in widths if 0 < width < math.inf), default=0.1)
        is_small = abs(self.result.scores[self.leader].estimate) <= 1
        return max(3 * is_small, 1 - math.floor(math.log10(width)))

    def number(self, value: float, sign: str = "") -> str:
        """Round to what the intervals can bear, but never so far that a value passes for zero."""
        places = self._places
        if 0 < abs(value) < 10.0**-places:
            places = min(places + 3, -math.floor(math.log10(abs(value))))
        return f"{value:{sign if value else ''}z,.{places}f}"

    def ends(self, interval: Interval, sign: str = "") -> str:
        if not math.isfinite(interval.high - interval.low):
            return "can't be estimated"
        return f"{self.number(interval.low, sign)} to {self.number(interval.high, sign)}"

    @property
    def answer(self) -> list[str]:
        said = self.result.sentences()
        upsets = [
            f"{one.shown_worse[self.leader]} where {one.column} is {one.value}"
            for one in self.slices
            if self.leader in one.shown_worse
        ]
        if upsets:
            said.insert(2, f"But {self.leader} is shown to be worse than {joined(upsets, 3)}.")
        elif self.slices:
            said.append(f"In no slice is {self.leader} shown to be worse than another model.")
        return said + self.doubts

    @property
    def checks(self) -> list[str]:
        """What was amiss in the file, and which scores' intervals are in doubt."""
        doubted = defaultdict(list)
        for name, score in self.result.scores.items():
            if score.caveat:
                doubted[score.caveat].append(name)
        return self.notes + [
            f"On the 95% interval of {joined(names, len(names))}: {caveat[0].lower()}{caveat[1:]}"
            for caveat, names in doubted.items()
        ]

    @property
    def baseline(self) -> str:
        """What the baseline predicts."""
        says, classes = self.predictions.field.baseline_says, self.roles.classes
        takes = self.roles.metric and self.roles.metric.takes
        if takes == "labels" and classes:
            return f"always says {quoted(self.predictions.positive or classes.names[says])}"
        if takes == "amounts":
            return f"always says {self.number(says)}"
        if takes == "scores":
            return "gives all rows one score"
        return (
            f"always says {says:.3g}"
            if isinstance(says, float)
            else "always says the classes' shares"
        )

    @property
    def is_numbered(self) -> bool:
        """Whether the names are too long together for the tables, which then use their ranks."""
        return sum(map(len, self.result.scores)) > _MOST_LETTERS

    def _short(self, name: str) -> str:
        return f"#{list(self.result.scores).index(name) + 1}" if self.is_numbered else name

    def score_rows(self) -> list[list[str]]:
        result, rows = self.result, []
        for name, score in result.scores.items():
            gap, verdict = ["", ""], "could be best" if result.could_be_best[1:] else "best"
            if difference := result.differences.get(name):
                gap = [self.number(difference.estimate, "+"), self.ends(difference, "+")]
            if name in result.shown_worse:
                rival = result.shown_worse[name]
                verdict = (
                    "shown worse" if rival == self.leader else f"worse than {self._short(rival)}"
                )
            title = f"{self._short(name)} {name}" if self.is_numbered else name
            rows.append([title, self.number(score.estimate), self.ends(score), *gap, verdict])
        if result.baseline is not None:
            rows.append(["(baseline)", self.number(result.baseline), "", "", "", self.baseline])
        return rows

    @property
    def score_headings(self) -> list[str]:
        gap = [f"Minus {self._short(self.leader)}", f"{self.level} interval"]
        return ["Model", self.heading, "95% interval", *gap, "Verdict"]

    @property
    def slice_models(self) -> list[str]:
        return list(self.result.scores)[:_MOST_MODELS_BY_SLICE]

    @property
    def slice_headings(self) -> list[str]:
        return ["Slice", "Rows", *map(self._short, self.slice_models), "Could be best there"]

    def slice_rows(self) -> list[list[str]]:
        rows = []
        for one in self.slices:
            kept, worse = (list(map(self._short, n)) for n in (one.could_be_best, one.shown_worse))
            verdict = joined(kept, len(kept)) if kept else f"no {self.metric} here: it is 0/0"
            if len(kept) > 2 * len(worse) + 1:
                verdict = f"any but {joined(worse, len(worse))}" if worse else "any"
            scores = [self.number(one.scores[name]) if kept else "" for name in self.slice_models]
            rows.append([f"{one.column}: {one.value}", f"{one.rows:,}", *scores, verdict])
        return rows

    @property
    def details(self) -> Details | None:
        return None

    @property
    def advice(self) -> str:
        """What else the reader must see to, or nothing if --group is what they need to hear of."""
        return ""

    def _sources(self) -> list[str]:
        """Each model, with its columns if they are several."""
        return [
            model.name
            + f" (from {joined([c.name for c in model.columns], 2)})" * (len(model.columns) > 1)
            for model in self.roles.models
        ]

    def columns(self) -> list[str]:
        """Say what each column was taken for."""
        roles, said = self.roles, []
        if roles.truth:
            if roles.classes:
                kind = f"{len(roles.classes.names):,} classes, {listed(roles.classes.names, 10)}"
            else:
                kind = f"amounts from {roles.truth.values.min():g} to {roles.truth.values.max():g}"
            said.append(f"The right answers: {roles.truth.name} ({kind}).")
        holds = str(roles.metric.takes) if roles.metric else "a score for each row"
        if self.predictions.positive is not None:
            link = "with the positive class" if holds == "labels" else "for the class"
            holds += f" {link} {quoted(self.predictions.positive)}"
        names = self._sources()
        said.append(f"Models, read as {holds}: {joined(names, len(names))}.")
        if roles.group:
            said.append(f"Clusters: {roles.group.name}.")
        if roles.slices:
            said.append(f"Slices: {joined([column.name for column in roles.slices], 99)}.")
        unused = defaultdict(list)
        for name, why in roles.unused.items():
            unused[why].append(name)
        for why, left_out in sorted(unused.items()):
            said.append(f"Not used ({why}): {joined(sorted(left_out), len(left_out))}.")
        return said

    @property
    def methods(self) -> str:
        result = self.result
        intervals = sorted({score.method for score in result.scores.values()})
        difference = next(iter(result.differences.values()))
        of_class = f" for the class {quoted(p)}" if (p := self.predictions.positive) else ""
        said = [
            f"We compared {len(result.scores)} models by {self.metric}{of_class} on one test set "
            f"of {self.size}, taking the {result.unit} as independent.",
            f"Each score has a 95% {joined(intervals, last='or')} interval.",
            "The models that could be the best are a 95% model confidence set (Hansen, Lunde and "
            f"Nason, 2011), built from two-sided {result.test} tests, with "
            "Bonferroni's bound at each step.",
        ]
        if self.roles.group:
            said.append("Those tests have Bell and McCaffrey's (2002) degrees of freedom.")
        elif "jackknife" in result.test:
            said.append("Their degrees of freedom count only the rows on which the score rests.")
        said.append(
            f"Differences from the leading model have {difference.method} intervals at "
            f"{self.level}, the level of the last step."
        )
        if self.slices:
            said.append(
                f"The set was found again in each of {len(self.slices)} slices, with the 5% "
                "divided equally among them."
            )
        if result.more_needed:
            said.append(f"The number of further {result.unit} is for 80% power at the gaps seen.")
        said.append("The models were held fixed, so the luck of training is not allowed for.")
        return " ".join(said)
