"""Turn a chapter into the notebook that Sphinx shows as its page."""

import copy
import html
import json
import re
from typing import Any
from urllib.parse import quote

from nbformat.v4 import new_markdown_cell, new_notebook

from course_cli.chapter.colab import WHEEL_NAME, without_form
from course_cli.chapter.course_file import TITLE, CourseFile
from course_cli.chapter.model import Chapter, Exercise, Role
from course_cli.chapter.worked import worked_answer
from course_cli.publishing.site.exercises import on_the_page, question

RELEASE = "course.zip"

_HOW_THE_PAGE_WORKS = """\
**On this site** the lesson's code has been run for you. Type your answer in the box under an
exercise, and choose **Check**. Your answers stay in this browser, and **Download my notebook**
gives you the chapter with them in it, to hand in or to go on with.
"""
_WAYS_TO_GO_ON = f"""\
<details><summary>Go on in a notebook, on your computer or in Colab</summary>

In a notebook you can also run and change the lesson's code.

- **On your computer.** Unpack <a href="../{RELEASE}" download>the whole course</a>, and follow its
  `README.md`. To bring your answers along, put the notebook from this page in `my-course/`.
- **In Colab.** Choose **File ▸ Upload notebook** there, pick the notebook from this page, and run
  its first cell. If that asks for the course's library, give it
  <a href="../{WHEEL_NAME}" download>this file</a>.

</details>
"""


def _download(chapter: Chapter, text: str) -> str:
    address = html.escape(f"../notebooks/{quote(chapter.name)}.ipynb")
    return f'<p class="download"><a href="{address}" download>{text}</a></p>'


def _go_on(chapter: Chapter) -> str:
    link = _download(chapter, "Download this chapter as a notebook")
    name = f'data-chapter="{html.escape(chapter.name)}" data-pagefind-ignore'
    return f'<div class="go-on" {name}>\n\n{link}\n\n{_WAYS_TO_GO_ON}\n</div>'


def _answer(chapter: Chapter, exercise: Exercise, with_solutions: bool) -> str:
    """What is written here is for a reader without scripts. A script puts the question in."""
    parts = [f"````python\n{exercise.cell.given.rstrip()}\n````"] if exercise.cell.is_code else []
    parts.append(_download(chapter, "Answer this in the notebook"))
    if exercise in on_the_page(chapter):
        asked = html.escape(json.dumps(question(exercise)))
        data = f'data-question="{asked}" data-pagefind-ignore'
        parts = [f'<div class="answering" {data}>', *parts, "</div>"]
    if with_solutions:
        model = worked_answer(chapter, exercise)
        parts.append(f"<details><summary>Model answer</summary>\n\n{model}\n\n</details>")
    return "\n\n".join(parts)


def _after_title(text: str, addition: str) -> str:
    return re.sub(r"\A# .*", lambda title: f"{title[0]}\n\n{addition}\n", text)


def page(chapter: Chapter, outputs: dict[int, Any], with_solutions: bool, quiz: str = "") -> Any:
    """Return the lesson with its outputs and exercises. The checks are loaded when needed."""
    exercises = {exercise.cell: exercise for exercise in chapter.exercises}
    cells, is_explained = [], False
    for cell in chapter.cells:
        shown = copy.deepcopy(chapter.release.cells[cell.slot])
        shown.source = without_form(shown.source)
        shown.metadata = {"tags": (tags := shown.metadata.get("tags", []))}
        if cell.role is Role.CHECK or "remove-cell" in tags:
            continue
        if cell.role in (Role.ANSWER, Role.WRITTEN):
            answer = _answer(chapter, exercises[cell], with_solutions)
            shown = new_markdown_cell(answer, id=shown.id)
        elif "notebook-only" in tags:
            if is_explained:
                continue
            shown, is_explained = new_markdown_cell(_HOW_THE_PAGE_WORKS, id=shown.id), True
        elif cell.role is Role.LESSON:
            shown.outputs = outputs[cell.slot]
        cells.append(shown)
    cells[0].source = _after_title(cells[0].source, _go_on(chapter))
    if quiz:
        text = f"## Practice quiz\n\n````{{raw}} html\n{quiz}\n````"
        cells.append(new_markdown_cell(text, id="practice-quiz"))
    cells.append(new_markdown_cell(_go_on(chapter), id="go-on"))
    return new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})


def with_the_release(guide: str) -> str:
    """Return the students' guide, with a link to the zip that it speaks of."""
    link = f'<a href="{RELEASE}" download>Download the whole course</a>'
    return _after_title(guide, f"{link} as a zip, or answer the exercises on the chapters' pages.")


def _as_typed(text: str) -> str:
    """Return Markdown that shows a title or a name just as it was typed."""
    return re.sub(r"([!-/:-@[-`{-~])", r"\\\1", text)


def as_their_own(files: dict[str, bytes], own: CourseFile) -> dict[str, bytes]:
    """Return the first page and Sphinx's settings, with the course's title and instructor."""
    front, settings = files.get("index.md", b"").decode(), files["conf.py"]
    if own.instructor:
        front = _after_title(front, f"Taught by {_as_typed(own.instructor)}")
    if own.title != TITLE:
        front = re.sub(r"\A# .*", lambda _: f"# {_as_typed(own.title)}", front)
        settings += f"\nproject = html_title = {html.escape(own.title)!a}\n".encode()
    return {"conf.py": settings} | ({"index.md": front.encode()} if front else {})


def map_entry(chapter: Chapter) -> str:
    """Return the chapter's line on the first page, from its own title and objectives."""
    opening = chapter.cells[0].given
    title = re.search(r"^# (.*)", opening, re.M)
    aims = re.search(r"you will be able to (.*?\.)(?=\s|$)", opening)
    summary = aims[1][0].upper() + aims[1][1:] if aims else "How the notebooks work."
    return f"[{title[1] if title else chapter.name}](chapters/{chapter.name}.ipynb)\n: {summary}\n"


def front_figure(chapter: Chapter, outputs: dict[int, Any]) -> str:
    """Return the HTML of the figure whose cell is tagged ``front-page``, if there is one."""
    return "".join(
        output.get("data", {}).get("text/html", "")
        for slot, found in outputs.items()
        if "front-page" in chapter.release.cells[slot].metadata.get("tags", [])
        for output in found
    )
