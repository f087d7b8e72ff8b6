"""The page of work that is unusually alike, or that came from solutions/."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from course_cli.files import write_atomically
from course_cli.grading.cohort import Cohort
from course_cli.grading.copying.leaked import Solutions
from course_cli.grading.copying.pairs import Pair, alike_pairs
from course_cli.grading.copying.texts import OTHER_CELLS, Kind, Run, script_of, stretches
from course_cli.grading.editions import software
from course_cli.grading.reports.pages import statement, templates
from course_cli.grading.results import digest
from course_cli.grading.standing import Row

PAGE = "copied.html"
_MEMO = "copied work"
_MOST_SHOWN = 50  # Side by side. Any more are only named.


@dataclass(frozen=True)
class Alike:
    """How much the page has on it."""

    path: Path
    pairs: int
    with_solutions: int


def highlighted(text: str, kind: Kind, shared: frozenset[Run]) -> Markup:
    merged: list[list[int]] = []
    for start, end in stretches(text, kind, shared):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = end
        else:
            merged.append([start, end])
    parts, done = [], 0
    for start, end in merged:
        parts.append(Markup("{}<mark>{}</mark>").format(text[done:start], text[start:end]))
        done = end
    return Markup().join([*parts, text[done:]])


def _worth_showing(pairs: Sequence[Pair]) -> Iterator[Pair]:
    """If A is shown beside B and B beside C, then A beside C adds little."""
    circles: dict[str, set[str]] = {}
    for pair in pairs:
        one, other = (circles.setdefault(s.team, {s.team}) for s in pair.scripts)
        if one is not other:
            one |= other
            circles.update(dict.fromkeys(other, one))
            yield pair


def _page(cohort: Cohort, rows: list[Row]) -> tuple[str, int, int]:
    chapter = cohort.chapter
    scripts = [script_of(row) for row in rows]
    pairs, solutions = alike_pairs(chapter, scripts), Solutions(chapter)
    finds = (solutions.found_in(s, row.result) for s, row in zip(scripts, rows, strict=True))
    takers = [(script, found) for script, found in zip(scripts, finds, strict=True) if found]
    shown = list(_worth_showing(pairs))[:_MOST_SHOWN]
    titles = {OTHER_CELLS: "Cells outside the exercises"}
    if pairs or takers:
        titles |= {e.id: statement(chapter, e).title for e in chapter.exercises}
    template = templates().get_template(PAGE)
    page = template.render(
        chapter=chapter.name,
        compared=len(rows),
        pairs=pairs,
        shown=shown,
        takers=takers,
        most_shown=_MOST_SHOWN,
        titles=titles,
        highlighted=highlighted,
    )
    return page, len(pairs), len(takers)


def write_copied(cohort: Cohort, rows: list[Row]) -> None:
    """Compare the class afresh only when its work has changed, which marking does not do."""
    store, path = cohort.store, cohort.store.folder / cohort.name / PAGE
    read = [row for row in rows if row.history and row.result.is_readable]
    works = [(r.sender.label, r.group, r.history and r.history.counted.contents) for r in read]
    makings = digest(software(), cohort.edition.key, repr(works))
    if (store.memo(cohort.name, _MEMO) or [""])[0] != makings or not path.exists():
        store.save_memo(cohort.name, _MEMO, None)
        page, *counts = _page(cohort, read)
        write_atomically(path, page)
        store.save_memo(cohort.name, _MEMO, [makings, *counts])


def what_is_alike(cohort: Cohort) -> Alike:
    _, pairs, with_solutions = cohort.store.memo(cohort.name, _MEMO) or ["", 0, 0]
    return Alike(cohort.store.folder / cohort.name / PAGE, pairs, with_solutions)
