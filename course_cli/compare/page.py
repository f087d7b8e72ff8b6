"""Write the report as one page, with no script and nothing to fetch."""

import re
from dataclasses import replace
from pathlib import Path

import jinja2

from course_cli.compare.figure import panel
from course_cli.compare.report import Report
from course_cli.errors import UserError
from course_cli.files import write_atomically

_MARK = b'<meta name="generator" content="course compare">'
# Control characters, and those that would turn the text after them backwards.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def check_target(out: Path) -> None:
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise UserError(f"{out} is not an .html file. Name one, as in --out page.html.")
    if out.exists() and _MARK not in out.read_bytes():
        raise UserError(f"{out} exists and is not an earlier comparison. Name another with --out.")


def write_page(report: Report, out: Path) -> None:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("course_cli.compare"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: _UNSEEN.sub(" ", value) if type(value) is str else value,
    )
    result = report.result
    level = replace(result.scores[report.leader], estimate=0, low=0, high=0)
    page = pages.get_template("page.html").render(
        report=report,
        result=result,
        scores=panel(result.scores, result.baseline),
        differences=panel({report.leader: level} | result.differences, 0),
    )
    write_atomically(out, page)
