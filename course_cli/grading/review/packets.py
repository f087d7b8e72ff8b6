"""`course review --split`: share the unmarked answers out, as pages that need only a browser."""

import re
from pathlib import Path

from course_cli.chapter.layout import pick_chapter
from course_cli.console import say
from course_cli.errors import UserError
from course_cli.files import write_atomically
from course_cli.grading.cohort import Cohort
from course_cli.grading.folder import open_folder
from course_cli.grading.review.views import View, Views, page, pseudonym
from course_cli.grading.store import Store


def folder_mark(store: Store) -> str:
    """Tell this grading folder's packets from another's, without giving its secret away."""
    return pseudonym(store, "", "")


def _markers(listed: str) -> list[str]:
    names = [name.strip() for name in listed.split(",") if name.strip()]
    if not names or not all(re.fullmatch(r"\w[\w .'-]{0,40}", name) for name in names):
        raise UserError("--split takes plain names with commas between them, such as ann,bo,cy.")
    if len({name.casefold() for name in names}) < len(names):
        raise UserError("--split has one name twice. Give each marker a name of their own.")
    return names


def _packet(cohort: Cohort, marker: str, answers: list[View], overview: View) -> str:
    waiting: dict[str, dict[str, bool]] = {}
    for answer in answers:
        waiting.setdefault(answer["student"], {})[answer["exercise"]] = True
    asked = {answer["exercise"] for answer in answers}
    shared = {
        "chapter": cohort.name,
        "questions": [question for question in overview["questions"] if question["id"] in asked],
        "students": [{"id": id, "waiting": found} for id, found in waiting.items()],
    }
    sender = {"folder": folder_mark(cohort.store), "marker": marker}
    return page("packet.js", sender | {"overview": shared, "answers": answers})


def write_packets(into: Path, chapter: str | None, listed: str) -> None:
    markers = _markers(listed)
    with open_folder(into) as store:
        name = pick_chapter(store.chapters(), chapter or "")
        cohort = Cohort(store, name).refresh()
        views = Views(cohort)
        rows = [row for row in cohort.work_rows() if row.to_mark]
        rows.sort(key=lambda row: pseudonym(store, name, row.sender.label))
        # Question by question, so that each marker meets as few rubrics as can be.
        waiting = [
            (row, row.scores[exercise.id])
            for exercise in cohort.chapter.exercises
            for row in rows
            if row.scores[exercise.id].points is None
        ]
        if not waiting:
            raise UserError(f"No answer of {name} is waiting to be marked.")
        overview = views.overview(names=False)
        for place, marker in enumerate(markers):
            first, last = (len(waiting) * end // len(markers) for end in (place, place + 1))
            if answers := [views.answer(*answer) for answer in waiting[first:last]]:
                path = into / name / "packets" / f"{name}-{marker}.html"
                write_atomically(path, _packet(cohort, marker, answers, overview))
                say(f"{path}: {len(answers)} to mark")
            else:
                say(f"There is no answer left for {marker}.")
    option = "" if into == Path("grading") else f" --into {into}"
    say("Send each marker their page. It holds the rubric, so keep it from students.")
    say(f"When their files come back: course review {name} --merge FILE...{option}")
