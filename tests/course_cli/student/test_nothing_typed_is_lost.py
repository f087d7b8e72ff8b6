"""Whatever a student has done to a notebook, an update keeps what they typed."""

import copy
import json
import zipfile
from functools import cache

import nbformat
import pytest
from helpers import CHAPTERS, ROOT, save
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from course_cli.chapter.model import load_chapter, nbgrader_field
from course_cli.chapter.student_copy import _digest, is_untouched
from course_cli.files import notebook_text, parse_notebook, read_notebook
from course_cli.running.answers import WorkFinder
from course_cli.running.examiner import Examiner
from course_cli.running.written import written_answers
from course_cli.student.merge import Merge
from course_cli.student.originals import Original

ACTS = "answer append prepend rewrite insert paste delete split join duplicate move retype"


@cache
def first_release(name):
    with zipfile.ZipFile(ROOT / "tests/stored/notebooks-1.zip") as archive:
        if f"{name}.ipynb" not in archive.namelist():
            return todays(name).saved
        return parse_notebook(archive.read(f"{name}.ipynb"), name)


@cache
def todays(name):
    return Original(ROOT / "notebooks" / f"{name}.ipynb")


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    """Chapter 4, with a third of its cells changed, one cell taken out and one put in."""
    notebook = read_notebook(ROOT / "notebooks/04-intervals.ipynb")
    for number, cell in list(enumerate(notebook.cells))[::3]:
        first, *rest = cell.source.split("\n")
        if nbgrader_field(cell, "solution") and cell.cell_type == "markdown":
            continue
        cell.source = "\n".join([f"{first}  # corrected {number}", *rest])
    del notebook.cells[-1]
    notebook.cells.insert(4, new_markdown_cell("A new paragraph.", id="new-paragraph"))
    notebook.metadata.released_text = _digest(cell.source for cell in notebook.cells)
    return Original(save(notebook, tmp_path_factory.mktemp("later") / "04-intervals.ipynb"))


def act(cells, what, place, word):
    """Do one thing to the cells. What is typed holds ``word``."""
    answers = [n for n, cell in enumerate(cells) if nbgrader_field(cell, "solution")]
    n = answers[place % len(answers)] if what == "answer" and answers else place % len(cells)
    cell = cells[n]
    is_code, lines = cell.cell_type == "code", cell.source.split("\n")
    line = f"{word} = 1" if is_code else f"I think {word}."
    make = new_code_cell if is_code else new_markdown_cell
    if what == "answer":
        cell.source = f"{lines[0]}\n    return '{word}'" if lines[0].startswith("def ") else line
        if is_code:
            cell.outputs = [new_output("stream", text=f"{word}out")]
    elif what == "append":
        cell.source += f"\n{line}"
    elif what == "prepend":
        cell.source = f"{line}\n{cell.source}"
    elif what == "rewrite":
        lines[place % len(lines)] += f"  # {word}"
        cell.source = "\n".join(lines)
    elif what == "insert":
        cells.insert(n, make(line, id=word))
    elif what == "paste" and not is_code:
        cell.source += f"\n\n![](attachment:{word}.png)"
        cell.setdefault("attachments", {})[f"{word}.png"] = {"image/png": f"{word}AAAA"}
    elif what == "delete" and len(cells) > 1:
        del cells[n]
    elif what == "split" and len(lines) > 1:
        cut = 1 + place % (len(lines) - 1)
        halves = ["\n".join(lines[:cut]), "\n".join(lines[cut:])]
        cell.source = halves.pop(place % 2)
        cells.insert(n + 1 - place % 2, make(halves[0], id=word))
    elif what == "join" and n + 1 < len(cells) and cells[n + 1].cell_type == cell.cell_type:
        cell.source += "\n\n" + cells.pop(n + 1).source
    elif what == "duplicate":
        cells.insert(n + 1, nbformat.from_dict({**copy.deepcopy(cell), "id": word}))
    elif what == "move":
        cells.insert(max(n - 2, 0), cells.pop(n))
    elif what == "retype":
        other = new_markdown_cell if is_code else new_code_cell
        cells[n] = other(cell.source, id=cell.id, metadata=cell.metadata)


def saved_by(editor, notebook):
    raw = json.loads(notebook_text(notebook))
    for cell in raw["cells"] if editor != "jupyter" else []:
        cell_id = cell.pop("id")
        cell["metadata"] = {**cell["metadata"], "id": cell_id} if editor == "colab" else {}
    if editor != "jupyter":
        raw["nbformat_minor"] = 0
    if editor == "no metadata":
        raw["metadata"] = {}
    return parse_notebook(json.dumps(raw).encode(), "mine")


def updated(original, notebook):
    return parse_notebook(notebook_text(Merge(original, notebook).merged()).encode(), "updated")


def written(chapter, notebook):
    found = written_answers(chapter, WorkFinder(chapter).find(notebook))
    return {
        name: {word for passage in text.answer for word in passage.text.split() if "typed" in word}
        for name, text in found.items()
    }


@example(  # The check's last line is a comment, which swallows whatever is joined to it.
    name="00-start", begun="in the first release", acts=[("rewrite", 8)], editor="jupyter"
)
@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(
    name=st.sampled_from(CHAPTERS),
    begun=st.sampled_from(["in the first release", "today", "before a correction"]),
    acts=st.lists(st.tuples(st.sampled_from(ACTS.split()), st.integers(0, 200)), max_size=25),
    editor=st.sampled_from(["jupyter", "jupyter", "colab", "no metadata"]),
)
def test_nothing_typed_is_lost(corrected, name, begun, acts, editor):
    name = corrected.name if begun == "before a correction" else name
    original = corrected if begun == "before a correction" else todays(name)
    start = first_release(name) if begun == "in the first release" else todays(name).saved
    notebook = copy.deepcopy(start)
    for number, (what, place) in enumerate(acts):
        act(notebook.cells, what, place, f"typed{number:03}")
    before = saved_by(editor, notebook)
    text = notebook_text(before)
    after = updated(original, before)
    assert notebook_text(before) == text

    def theirs(notebook):
        cells = notebook.cells
        lines = [line for cell in cells for line in cell.source.split("\n")]
        lines += [str(output.text) for cell in cells for output in cell.get("outputs", [])]
        lines += [str(picture) for cell in cells for picture in cell.get("attachments", {}).items()]
        return sorted(line for line in lines if "typed0" in line)

    assert theirs(after) == theirs(before)
    nbformat.validate(after)
    assert len({cell.id for cell in after.cells}) == len(after.cells)
    assert not Merge(original, after).changes
    if editor != "no metadata" and not {"move", "delete", "join"} & {what for what, _ in acts}:
        assert written(original.chapter, after) == written(original.chapter, before)


@pytest.mark.parametrize("editor", ["jupyter", "colab"])
def test_an_untouched_notebook_becomes_todays(corrected, editor):
    pairs = [(todays(name), first_release(name)) for name in CHAPTERS]
    for original, notebook in [*pairs, (corrected, todays(corrected.name).saved)]:
        after = updated(original, saved_by(editor, notebook))
        wanted = [(cell.id, cell.source) for cell in original.saved.cells]
        assert [(cell.id, cell.source) for cell in after.cells] == wanted and is_untouched(after)


def test_grading_gives_the_same_score_and_written_answers():
    chapter = load_chapter(ROOT, "06-cross-validation")
    notebook = copy.deepcopy(first_release(chapter.name))
    wrong = chapter.exercises[1].id
    for cell in notebook.cells:
        if cell.id in chapter.model_answers and cell.id != wrong:
            cell.source = chapter.model_answers[cell.id] + "\n# typed000"
    for number, what in enumerate(["split", "append", "insert", "duplicate", "rewrite"] * 4):
        act(notebook.cells, what, 5 * number, f"typed{number:03}")
    notebook = saved_by("colab", notebook)
    after = updated(todays(chapter.name), notebook)
    with Examiner(chapter) as examiner:
        old, new = (
            {
                name: verdict.passed
                for name, verdict in examiner.examine(nb, "mine").verdicts.items()
            }
            for nb in (notebook, after)
        )
    assert old == new and list(new.values()).count(False) == 2
    assert written(chapter, after) == written(chapter, notebook)
    assert all(written(chapter, after).values())
