"""The files that let a reader answer on the page, and go on elsewhere."""

import hashlib
import json
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from course_cli.chapter.handout import Handout
from course_cli.chapter.wheel import library_wheel
from course_cli.files import files_under, zipped
from course_cli.publishing.site.exercises import check_print, on_the_page, workbook
from course_cli.publishing.site.pyodide import VERSION, Pyodide

_HERE = Path(__file__).parent
# Joined into one plain script, since a page that is opened from a disk can't load modules.
_SCRIPTS = (
    "site",
    "saved",
    "progress",
    "python",
    "editor",
    "questions",
    "guesses",
    "practice",
    "download",
)
_EDITOR = "nbclassic/static/components/codemirror"
_EDITOR_SCRIPTS = ("lib/codemirror.js", "mode/python/python.js", "addon/edit/matchbrackets.js")
_NOTICE = f"""\
editor.js and editor.css are CodeMirror 5, copyright Marijn Haverbeke and others, under the MIT
licence: https://codemirror.net/5/LICENSE

pyodide-{VERSION}/, where present, is Pyodide, under the Mozilla Public License 2.0. Its source is
at https://github.com/pyodide/pyodide. It contains CPython, under the Python Software Foundation
License. Each wheel beside it holds its own licence.
"""

SETTINGS = b"""
html_js_files = [*globals().get("html_js_files", []), ("answering.js", {"defer": "defer"})]
html_css_files = [*globals().get("html_css_files", []), "answering.css"]
"""


def _editor(*names: str) -> bytes:
    folder = Path(str(metadata.distribution("nbclassic").locate_file(_EDITOR)))
    return b"\n".join((folder / name).read_bytes() for name in names)


def answering_files(handouts: Sequence[Handout], pyodide: Pyodide | None) -> dict[str, bytes]:
    """Return the files by their path in Sphinx's source folder."""
    wheel = library_wheel(handouts)
    checker = {f"in_page/{path.name}": path.read_bytes() for path in files_under(_HERE / "in_page")}
    on_demand = {
        "NOTICE.txt": _NOTICE.encode(),
        "editor.js": _editor(*_EDITOR_SCRIPTS),
        "editor.css": _editor("lib/codemirror.css"),
        "worker.js": (_HERE / "answering" / "worker.js").read_bytes(),
        "checker.zip": zipped(checker),
    }
    for handout in handouts:
        script = f"window.courseWorkbook = {json.dumps(workbook(handout))};"
        on_demand[f"chapters/{handout.chapter.name}.js"] = script.encode()
    site = {
        "edition": hashlib.sha256(b"".join([wheel.content, *on_demand.values()])).hexdigest()[:10],
        "pyodide": pyodide and f"pyodide-{VERSION}/",
        "wheel": wheel.name,
        "checks": {
            handout.chapter.name: {e.id: check_print(e) for e in on_the_page(handout.chapter)}
            for handout in handouts
        },
    }
    parts = [(_HERE / "answering" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS]
    script = "\n".join(['"use strict";\n{', f"const SITE = {json.dumps(site)};", *parts, "}"])
    if pyodide:
        on_demand |= {f"pyodide-{VERSION}/{name}": file for name, file in pyodide.files.items()}
    return {f"_extra/answering/{name}": content for name, content in on_demand.items()} | {
        f"_extra/{wheel.name}": wheel.content,
        "_static/answering.js": script.encode(),
        "_static/answering.css": (_HERE / "answering" / "answering.css").read_bytes(),
    }
