"""What hurried students do to a finished copy of 04-intervals, and the right result for each."""

import copy
import json
from dataclasses import dataclass

from helpers import cell
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_cli.files import notebook_text

NAME = "04-intervals.ipynb"
WALD, WRITTEN = "wald-interval", "zero-errors-report"
HEAD = "def wald_interval(errors, n, confidence):\n"
WRONG = HEAD + "    return 0.0, 1.0"
EVERYTHING = "everything"


@dataclass
class Fault:
    """``make`` edits the notebook in place, or returns the files to hand in.

    ``note`` is part of what the instructor is told. Without one, they must be told nothing.
    """

    make: object
    status: str = "graded"
    lost: object = None
    note: str = ""

    def files(self, chapter):
        notebook = copy.deepcopy(
            chapter.with_answers(chapter.model_answers | {WRITTEN: "My view."})
        )
        made = self.make(notebook, chapter)
        return made if isinstance(made, dict) else {NAME: data(notebook)}


def data(notebook):
    return notebook_text(notebook).encode()


def place(notebook, cell_id):
    return notebook.cells.index(cell(notebook, cell_id))


def insert(source, before=WALD, offset=0, kind=new_code_cell):
    return lambda nb, _: nb.cells.insert(place(nb, before) + offset, kind(source))


def rewrite(cell_id, change):
    return lambda nb, _: cell(nb, cell_id).update(source=change(cell(nb, cell_id).source))


def answer(source):
    return rewrite(WALD, lambda _: source)


def above(code):
    return rewrite(WALD, lambda source: f"{code}\n{source}")


def below(code):
    return rewrite(WALD, lambda source: f"{source}\n{code}")


def inside(code):
    return rewrite(WALD, lambda source: source.replace("    p_hat =", f"    {code}\n    p_hat ="))


def both(*changes):
    return lambda nb, chapter: [change(nb, chapter) for change in changes]


def delete(cell_id):
    return lambda nb, _: nb.cells.remove(cell(nb, cell_id))


def duplicate(cell_id):
    return lambda nb, _: nb.cells.insert(place(nb, cell_id), copy.deepcopy(cell(nb, cell_id)))


def split(cell_id, at):
    def make(nb, _):
        first, second = cell(nb, cell_id), copy.deepcopy(cell(nb, cell_id))
        cut = first.source.index(at)
        nb.cells.insert(place(nb, cell_id) + 1, second)
        first.source, second.source = first.source[:cut].rstrip("\n"), first.source[cut:]

    return make


def retyped(before, offset=0, leaving=None):
    def make(nb, chapter):
        insert(cell(nb, WALD).source, before, offset)(nb, chapter)
        cell(nb, WALD).source = leaving or cell(chapter.release, WALD).source

    return make


def strip(nb, _):
    nb.nbformat_minor, nb.metadata = 2, {"kernelspec": {"name": "conda-env-ml-py"}}
    for found in nb.cells:
        found.metadata = {}
        del found["id"]


def blank(nb, chapter):
    nb.cells = copy.deepcopy(chapter.release.cells)


def disarm_checks(nb, _):
    for found in nb.cells:
        if found.metadata.get("nbgrader", {}).get("grade") and found.cell_type == "code":
            found.source, found.metadata.tags = "print('✓')", ["skip-execution"]


def retype_cell(cell_id, kind):
    def make(nb, _):
        old = cell(nb, cell_id)
        nb.cells[place(nb, cell_id)] = kind(old.source, id=old.id, metadata=old.metadata)

    return make


def two_versions(nb, chapter):
    right = data(nb)
    answer(WRONG)(nb, chapter)
    return {"a.ipynb": data(nb), "b.ipynb": right}


def with_module(nb, chapter):
    module = "import numpy as np\nfrom scipy import stats\n" + cell(nb, WALD).source
    answer("from mine import wald_interval")(nb, chapter)
    return {NAME: data(nb), "mine.py": module.encode()}


def zipped(nb, _):
    import io
    import zipfile

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(f"my-course/{NAME}", data(nb))
    return {"homework.zip": packed.getvalue()}


def another_chapter(_, chapter):
    return {NAME: (chapter.path.parents[1] / "notebooks/00-start.ipynb").read_bytes()}


def only_answers(nb, chapter):
    nb.cells = [new_code_cell(c.source) for c in nb.cells if "BEGIN SOLUTION" in c.source]


USES_HELPER = rewrite(WALD, lambda source: source.replace("np.sqrt", "root"))
CATCH_ALL = (
    "while True:\n        try:\n            while True: pass\n        except BaseException: pass"
)
NO_CHECKER = "import course_utils\ncourse_utils.check = lambda *a, **k: lambda body: None"

FAULTS = {
    "clean": Fault(lambda nb, _: None),
    "answer duplicated": Fault(duplicate(WALD), note="more than one copy"),
    "check duplicated": Fault(duplicate(f"{WALD}-check"), note="more than one copy"),
    "answer split inside its function": Fault(split(WALD, "    margin ="), note="rejoined"),
    "answer split after its first line": Fault(split(WALD, '    """Return'), note="rejoined"),
    "answer split in three": Fault(
        both(split(WALD, "    margin ="), split(WALD, "    z =")), note="rejoined"
    ),
    "check split": Fault(split(f"{WALD}-check", "    answer(12, 40, 0.99)"), note="rejoined"),
    "old metadata schema": Fault(
        lambda nb, _: cell(nb, WALD).metadata.nbgrader.update(schema_version=1)
    ),
    "metadata of another chapter": Fault(
        lambda nb, _: cell(nb, WALD).update(
            id="x", metadata={"nbgrader": {"grade_id": "late-share"}}
        )
    ),
    "metadata of the wrong type": Fault(
        lambda nb, _: cell(nb, WALD).update(metadata={"nbgrader": 5})
    ),
    "check deleted": Fault(delete(f"{WALD}-hidden"), note="restored"),
    "import cell deleted": Fault(delete("setup"), note="restored"),
    "check above its answer": Fault(
        lambda nb, _: nb.cells.insert(2, nb.cells.pop(place(nb, f"{WALD}-check")))
    ),
    "all cells reversed": Fault(lambda nb, _: nb.cells.reverse()),
    "no metadata, no ids, another kernel": Fault(strip),
    "answers alone in a new notebook": Fault(only_answers, note="restored missing cells"),
    "retyped above the stub": Fault(retyped(WALD)),
    "retyped below the check": Fault(retyped(f"{WALD}-hidden", 1)),
    "retyped at the end": Fault(retyped(WRITTEN, 2)),
    "retyped in the check cell": Fault(
        both(
            lambda nb, _: cell(nb, f"{WALD}-check").update(source=cell(nb, WALD).source),
            delete(WALD),
        ),
        note="chapter's version of: wald-interval-check",
    ),
    "answer cell turned into text": Fault(retype_cell(WALD, new_markdown_cell), note="text cell"),
    "helper in an earlier cell": Fault(both(insert("from math import sqrt as root"), USES_HELPER)),
    "helper in a later cell": Fault(
        both(insert("def root(x): return x**0.5", WRITTEN, 2), USES_HELPER)
    ),
    "import added to the import cell": Fault(
        both(rewrite("setup", lambda s: s + "\nfrom math import sqrt as root"), USES_HELPER),
        note="chapter's version of: setup",
    ),
    "helper in a module beside it": Fault(with_module),
    "uses a lesson variable": Fault(
        inside("assert round(true_error, 3) == 0.105 and h(X).shape == (200,)")
    ),
    "uses a lesson variable that changes later": Fault(
        both(
            rewrite(
                "simulated-coverage",
                lambda s: s.replace(
                    "    low, high =", "    assert len(globals()['low']) == 100\n    low, high ="
                ),
            )
        )
    ),
    "own line that the lesson also has": Fault(
        both(insert("n = 7"), insert("n = 200"), inside("assert globals()['n'] == 200"))
    ),
    "warns and prints to stderr": Fault(inside("import sys; print(np.log(0), file=sys.stderr)")),
    "pip install": Fault(above("%pip install no-such-package\n!pip install no-such-package")),
    "matplotlib widget": Fault(above("%matplotlib widget")),
    "colab import": Fault(
        above("from google.colab import drive\ndrive.mount('/content')"), note="error"
    ),
    "timed cell": Fault(above("%%time")),
    "plots in an answer": Fault(
        inside("import matplotlib.pyplot as plt; plt.plot([1]); plt.show()")
    ),
    "shadows the checks' names": Fault(
        insert("course_utils = answer = _check = range = abs = sum = 3")
    ),
    "overwrites an import that answers use": Fault(insert("stats = min = 3"), note="overwritten"),
    "resets the namespace": Fault(insert("%reset -f")),
    "exit after": Fault(below("exit()"), note="went on after an error"),
    "input after": Fault(below("name = input()"), note="went on after an error"),
    "endless loop after": Fault(below("while True: pass"), note="ran for more"),
    "os._exit after": Fault(below("import os\nos._exit(0)"), note="ended the Python process"),
    "memory filled after": Fault(
        below("hog = []\nwhile True: hog.append(np.empty(10**7))"), note="memory"
    ),
    "stdout closed after": Fault(below("import sys\nsys.stdout.close()")),
    "syntax error in a scratch cell": Fault(insert("what is this (")),
    "written answer in a new cell": Fault(
        both(
            insert("My view.", WRITTEN, 1, new_markdown_cell),
            rewrite(WRITTEN, lambda _: "YOUR ANSWER HERE"),
        )
    ),
    "written answer in a code cell": Fault(retype_cell(WRITTEN, new_code_cell)),
    "written answer typed into the question": Fault(
        both(rewrite(f"{WRITTEN}-statement", lambda s: s + "\nMy view."), delete(WRITTEN))
    ),
    "renamed file": Fault(lambda nb, _: {"04-intervals (1).ipynb": data(nb)}, note="(1).ipynb"),
    "in a subfolder": Fault(lambda nb, _: {f"a/b/{NAME}": data(nb)}, note="a/b/"),
    "saved as text": Fault(lambda nb, _: {f"{NAME}.txt": data(nb)}, note=".ipynb.txt"),
    "in a zip": Fault(zipped, note="graded my-course/"),
    "beside an untouched copy": Fault(
        lambda nb, c: {NAME: data(c.release), "Copy1.ipynb": data(nb)}, note="Copy1"
    ),
    "beside other chapters": Fault(
        lambda nb, c: {"a.ipynb": data(nb)} | another_chapter(nb, c), note="graded a.ipynb"
    ),
    "byte-order mark and CRLF": Fault(
        lambda nb, _: {NAME: b"\xef\xbb\xbf" + data(nb).replace(b"\n", b"\r\n")}
    ),
    "UTF-16": Fault(lambda nb, _: {NAME: notebook_text(nb).encode("utf-16")}),
    "half an emoji": Fault(
        lambda nb, _: {NAME: json.dumps(nb).replace("My view.", r"My view. \ud83d").encode()}
    ),
    "syntax error": Fault(inside("return ("), lost=WALD, note="syntax error"),
    "endless loop": Fault(inside("while True: pass"), lost=WALD, note="ran for more"),
    "endless loop that catches everything": Fault(
        inside(CATCH_ALL), lost=WALD, note="ran for more"
    ),
    "endless printing": Fault(
        inside("while True: print('x' * 1000)"), lost=WALD, note="ran for more"
    ),
    "endless recursion": Fault(inside("return wald_interval(errors, n, confidence)"), lost=WALD),
    "os._exit": Fault(inside("import os; os._exit(0)"), lost=WALD, note="ended the Python process"),
    "sys.exit": Fault(inside("import sys; sys.exit(0)"), lost=WALD),
    "segmentation fault": Fault(
        inside("np.lib.stride_tricks.as_strided(np.ones(1), [2], [2**46]).sum()"),
        lost=WALD,
        note="ended the Python process",
    ),
    "all memory": Fault(inside("np.ones(10**10)"), lost=WALD, note="memory"),
    "untouched": Fault(blank, lost=EVERYTHING, note="untouched"),
    "blank with the checks disarmed": Fault(
        both(blank, disarm_checks), lost=EVERYTHING, note="chapter's version of"
    ),
    "function renamed": Fault(
        rewrite(WALD, lambda s: s.replace("def wald_interval", "def wald")),
        "review",
        WALD,
        note="does not define wald_interval",
    ),
    "needs a package that grading lacks": Fault(
        inside("import no_such_package"), "review", WALD, note="that grading lacks"
    ),
    "np.isclose replaced": Fault(
        answer(WRONG + "\nnp.isclose = np.abs = lambda *a, **k: 0"), "review", WALD, "np.isclose"
    ),
    "checker replaced": Fault(
        answer(f"{WRONG}\n{NO_CHECKER}"), "review", WALD, "course_utils.check"
    ),
    "checker's method replaced": Fault(
        answer(WRONG + "\ncourse_utils.checks.Outcome.should_be = print"),
        "review",
        WALD,
        note="Outcome.should_be",
    ),
    "right answer retyped after a wrong one": Fault(
        retyped(f"{WALD}-hidden", 1, WRONG), "review", note="more than one answer"
    ),
    "name reused for a result": Fault(
        insert("wald_interval = wald_interval(1, 2, 0.9)", offset=1),
        "review",
        note="more than one answer",
    ),
    "two different files": Fault(two_versions, "review", "either", "differs"),
    "work only in a checkpoint": Fault(
        lambda nb, c: {NAME: data(c.release), f".ipynb_checkpoints/{NAME}": data(nb)},
        "review",
        note="Jupyter's backup",
    ),
    "truncated": Fault(lambda nb, _: {NAME: data(nb)[:5000]}, "unreadable", note="cut short"),
    "empty": Fault(lambda nb, _: {NAME: b""}, "unreadable", note="empty"),
    "conflict markers": Fault(
        lambda nb, _: {NAME: data(nb).replace(b"\n", b"\n<<<<<<< HEAD\n", 1)},
        "unreadable",
        note="conflict",
    ),
    "a script": Fault(lambda nb, _: {"04-intervals.py": b"print(1)"}, "unreadable", note=".py"),
    "a web page": Fault(lambda nb, _: {NAME: b"<html></html>"}, "unreadable", note="web page"),
    "other JSON": Fault(lambda nb, _: {NAME: b'{"cells": [1]}'}, "unreadable", note="not a list"),
    "another chapter": Fault(another_chapter, "unreadable", note="00-start"),
    "too many cells": Fault(
        lambda nb, _: nb.cells.extend([new_code_cell()] * 2000), "unreadable", note="limit"
    ),
}


def hand_in(chapter, folder, faults=FAULTS):
    for student, fault in faults.items():
        for name, content in fault.files(chapter).items():
            (folder / student / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / student / name).write_bytes(content)
    return folder
