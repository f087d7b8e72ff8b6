"""The page of each student across chapters."""

from collections import Counter
from dataclasses import fields

import msgspec

from course_cli.errors import NotGradedYet
from course_cli.files import write_atomically
from course_cli.grading.cohort import Cohort
from course_cli.grading.editions import software
from course_cli.grading.reports import progress
from course_cli.grading.reports.pages import templates
from course_cli.grading.reports.totals import is_blind
from course_cli.grading.standing import Row
from course_cli.grading.store import Store
from course_cli.grading.works import register_of

PAGE = "term.html"
_ROWS, _BEHIND = "rows for the term", "falling behind"
_DETAIL = {"history", "result", "scores", "adjustment", "doubts", "settled", "second_opinions"}
_KEPT = [field.name for field in fields(Row) if field.name not in _DETAIL]


class _Outline(msgspec.Struct):
    """A chapter's rows without their answers. Reading every chapter whole would be slow."""

    rows: list[Row]
    provisional: set[str]  # The labels of those whose score may yet change.


def _noted(store: Store, chapter: str, rows: list[Row]) -> _Outline:
    def slim(row: Row) -> dict[str, object]:
        unmarked = sum(s.exercise.points for s in row.scores.values() if s.points is None)
        return {name: getattr(row, name) for name in _KEPT} | {
            "max_score": row.max_score - unmarked
        }

    provisional = [row.sender.label for row in rows if row.why_not_final]
    outline = msgspec.to_builtins({"rows": list(map(slim, rows)), "provisional": provisional})
    store.save_memo(chapter, _ROWS, [software(), outline])
    return msgspec.convert(outline, _Outline)


def _recalled(store: Store, chapter: str) -> _Outline | None:
    makings, outline = store.memo(chapter, _ROWS) or ("", None)
    if makings == software():
        recalled, register = msgspec.convert(outline, _Outline), register_of(store)
        for row in recalled.rows:
            row.person = register.key_now(chapter, row.sender.label, row.person)
            if row.is_anonymous and row.person in register.identities:
                row.is_anonymous = register.identities[row.person].is_anonymous
        return recalled
    try:
        return _noted(store, chapter, Cohort(store, chapter).refresh().rows())
    except NotGradedYet:
        return None


def write_term(cohort: Cohort, rows: list[Row]) -> None:
    store = cohort.store
    found = {
        name: _noted(store, name, rows) if name == cohort.name else _recalled(store, name)
        for name in store.chapters()
    }
    outlines = {name: outline for name, outline in found.items() if outline}
    blind = [name for name, outline in outlines.items() if is_blind(outline.rows)]
    term = progress.term_of(
        {
            name: [row for row in outline.rows if not row.is_anonymous]
            for name, outline in outlines.items()
            if name not in blind
        }
    )
    names = Counter(each.name for each in term.behind + term.others)
    template = templates().get_template(PAGE)
    page = template.render(
        term=term,
        rule=progress,
        provisional={name: outline.provisional for name, outline in outlines.items()},
        left_out=[name for name in found if name not in outlines],
        blind=blind,
        namesakes={name for name, count in names.items() if count > 1},
    )
    write_atomically(store.folder / PAGE, page)
    # With one chapter, grades.csv tells as much.
    store.save_memo("", _BEHIND, len(term.behind) * (len(term.due) > 1))


def falling_behind(store: Store) -> int:
    return int(store.memo("", _BEHIND) or 0)
