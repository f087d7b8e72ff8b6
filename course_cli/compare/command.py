"""Read the file, compare the models, and say what was found."""

from dataclasses import replace
from pathlib import Path

from rich.cells import cell_len

from course_cli.compare import doubts
from course_cli.compare.judged import judged_report
from course_cli.compare.page import check_target, write_page
from course_cli.compare.predictions import read_predictions
from course_cli.compare.reading import read_table
from course_cli.compare.repeats import settle_copies
from course_cli.compare.report import Report
from course_cli.compare.request import Request
from course_cli.compare.roles import Roles, assign_roles, model_names, named_metric
from course_cli.compare.runs import runs_report
from course_cli.compare.slices import compare_slices
from course_cli.compare.table import Table
from course_cli.console import say
from course_cli.errors import UserError
from course_utils.models import compare_entrants

_CONFIDENCE = 0.95
# So that a file always gives the same page.
_SEED = 0


def _fixed_report(table: Table, roles: Roles, request: Request, confidence: float) -> Report:
    in_doubt = doubts.runs_as_rivals([model.name for model in roles.models], request)
    predictions = read_predictions(roles, request)
    result = compare_entrants(predictions.field, confidence, _SEED)
    slices, notes = compare_slices(predictions, confidence), table.notes + predictions.notes
    return Report(request.file.name, roles, predictions, result, slices, notes, in_doubt)


def _report(request: Request) -> Report:
    metric = named_metric(request)
    as_text = [name for name in (request.group, *request.by) if name]
    named = [request.truth] if request.truth else model_names(request.models) or as_text
    table = read_table(request.file, named, as_text, request.sheet, request.decimal)
    in_doubt = doubts.runs_as_rows(table, request)
    table = settle_copies(table, request)
    try:
        if request.labels:
            report: Report = judged_report(table, request, _CONFIDENCE)
        else:
            unused_labels = doubts.unused_labels(table, request)
            roles = assign_roles(table, metric, request)
            models = [model.name for model in roles.models]
            in_doubt += unused_labels or doubts.uncorrected_judge(models, request)
            in_doubt += doubts.miscoded_values(table, roles, request)
            build = runs_report if request.runs else _fixed_report
            report = build(table, roles, request, _CONFIDENCE)
    except ValueError as refusal:
        raise UserError(str(refusal)) from None
    return replace(report, doubts=in_doubt + report.doubts)


def _say_table(headings: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]
    say("")
    for row in [headings, *rows]:
        room = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        numbers = [space + cell for space, cell in zip(room[1:-1], row[1:-1], strict=True)]
        say("  ".join([row[0] + room[0], *numbers, row[-1]]), "bold" if row is headings else "")


def compare(request: Request) -> None:
    out = request.out or Path(f"{request.file.stem}-comparison.html")
    check_target(out)
    report = _report(request)
    write_page(report, out)
    first, *rest = report.answer
    say(first, "bold")
    say("\n".join(rest))
    if report.checks:
        say("\nCheck these:\n" + "\n".join(f"- {note}" for note in report.checks), "yellow")
    say(f"\n{report.heading} on {report.size}; {report.better} is better.")
    _say_table(report.score_headings, report.score_rows())
    if details := report.details:
        _say_table(details.headings, details.rows)
        say(f"\n{details.aside}")
    if report.slices:
        _say_table(report.slice_headings, report.slice_rows())
    say("\n" + "\n".join(report.columns()))
    say(f"\nThe figure and the methods are in {out}.")
