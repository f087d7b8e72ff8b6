"""The commands and their options. Each imports its module late, so that the others start fast."""

import gc
import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from course_cli.compare.request import Blanks, Case, Copies, Decimal, Direction, Request
from course_cli.console import say
from course_cli.errors import UserError
from course_cli.installation import IS_FOR_STUDENTS, only_in_full
from course_cli.quiz_formats import Format
from course_cli.running.launch import head_start
from course_cli.running.protocol import Limits

app = typer.Typer(
    help="Is this model really better, or was it lucky? A course in notebooks.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

Course = Annotated[
    Path, typer.Option(metavar="DIR", help="The folder that holds solutions/ or source/.")
]
Into = Annotated[Path, typer.Option(metavar="DIR", help="The grading folder.")]
STUDENTS, INSTRUCTORS, AUTHORS = "For students", "For instructors", "For authors"


@app.command(rich_help_panel=STUDENTS)
def start(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Default: your work, or my-course/.")
    ] = None,
    lab: Annotated[bool, typer.Option(help="Open JupyterLab afterwards.")] = True,
) -> None:
    """Copy the notebooks to DIR, never over your work, and open JupyterLab."""
    from course_cli.student.lab import open_lab
    from course_cli.student.start import prepare_folder

    folder, is_new = prepare_folder(folder)
    if lab:
        say("Opening JupyterLab. Keep this window open; press Ctrl-C twice in it to stop.")
        raise typer.Exit(open_lab(folder, first_visit=is_new))


@app.command(rich_help_panel=STUDENTS)
def update(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A folder or one notebook. Default: your work."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Even a notebook that seems newer than this course.")
    ] = False,
) -> None:
    """Take corrections and new chapters into your notebooks, and keep your work."""
    from course_cli.student.update import update

    problems = update(folder, force)
    for problem in problems:
        print(f"course: {problem}", file=sys.stderr)
    raise typer.Exit(2 if problems else 0)


@app.command(rich_help_panel=STUDENTS)
def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Chapters such as 04, notebooks or folders. Default: your work."),
    ] = None,
    hidden: Annotated[
        bool, typer.Option("--all", help="Run the hidden checks too; needs solutions/.")
    ] = False,
    course: Course = Path(),
) -> None:
    """Run the checks on your saved notebooks, and show which exercises pass."""
    from course_cli.student.check import check_notebooks

    raise typer.Exit(0 if check_notebooks(paths or [], course, hidden) else 1)


@app.command(rich_help_panel=STUDENTS)
def solution(
    exercise: Annotated[str, typer.Argument(help="Such as 4.1, or its function's name.")],
    markdown: Annotated[bool, typer.Option("--markdown", hidden=True)] = False,
    course: Course = Path(),
) -> None:
    """Show a worked answer and why it is so, where the course came with them."""
    from course_cli.student.solution import show_solution

    show_solution(course, exercise, markdown)


@app.command(rich_help_panel="For your own models")
def compare(
    file: Annotated[Path, typer.Argument(help="CSV, Excel or JSON Lines: a column per model.")],
    truth: Annotated[str | None, typer.Option(metavar="COL", help="The right answers.")] = None,
    models: Annotated[
        str | None, typer.Option(metavar="A,B", help="Default: every column that fits.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Compare within each of its values too.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COL", help="Clusters of like rows, such as days.")
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as error, f1, macro_f1, auc, log_loss or mae."),
    ] = None,
    positive: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="The class to detect, or that probabilities are of."),
    ] = None,
    better: Annotated[
        Direction | None, typer.Option(help="With no --truth: which scores are good.")
    ] = None,
    runs: Annotated[
        str | None,
        typer.Option(metavar="WORD", help="Marks runs of one model: seed, for net_seed1."),
    ] = None,
    labels: Annotated[
        str | None,
        typer.Option(
            metavar="WORD", help="Give true if net has a judge's verdicts, and net_true has labels."
        ),
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(metavar="WORD", help="With --labels, marks verdicts: judge, for net_judge."),
    ] = None,
    blanks: Annotated[
        Blanks | None, typer.Option(help="Drop rows with a blank prediction, or count it wrong.")
    ] = None,
    copies: Annotated[
        Copies | None,
        typer.Option(help="Drop or keep rows that repeat another, id and all."),
    ] = None,
    case: Annotated[
        Case | None, typer.Option(help="Whether labels that differ in case are different.")
    ] = None,
    decimal: Annotated[
        Decimal | None, typer.Option(help="The decimal mark, if a CSV file does not show it.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="PAGE", help="Default: FILE-comparison.html, here.")
    ] = None,
) -> None:
    """Say which models in a file of predictions could be the best, and write a page about it."""
    from course_cli.compare.command import compare

    compare(
        Request(
            file,
            truth,
            models,
            by or [],
            group,
            metric,
            positive,
            better,
            blanks,
            copies,
            case,
            decimal,
            sheet,
            out,
            runs,
            labels,
            judge,
        )
    )


@app.command(rich_help_panel=INSTRUCTORS)
def release(
    out: Annotated[Path, typer.Argument(metavar="OUT.zip")],
    through: Annotated[
        str | None, typer.Option(metavar="CHAPTER", help="Stop after this one, such as 04.")
    ] = None,
    with_solutions: Annotated[
        bool, typer.Option("--with-solutions", help="For self-study: add answers and all checks.")
    ] = False,
    course: Course = Path(),
) -> None:
    """Pack everything a student needs, with no answer or hidden check."""
    from course_cli.chapter.release import release

    release(course, out, through, with_solutions)
    say(f"Wrote {out}. Its README tells students how to start.")
    if with_solutions:
        say("It holds the answers and the hidden checks, so it is not for a class that you grade.")


@app.command(rich_help_panel=INSTRUCTORS)
def grade(
    chapter: Annotated[str, typer.Argument(help="Such as 04-intervals, or just 04.")],
    submissions: Annotated[
        Path | None,
        typer.Argument(help="The zip from your LMS, or a folder. Without it, only regrade."),
    ] = None,
    into: Into = Path("grading"),
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A class list, to find who is missing.")
    ] = None,
    lms: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="canvas, moodle, blackboard, brightspace, gradescope or folder.",
        ),
    ] = "",
    timeout: Annotated[
        float | None,
        typer.Option(
            min=0.1, help="CPU seconds for one statement or one check. Default: 30, or nbgrader's."
        ),
    ] = None,
    memory: Annotated[int, typer.Option(min=1, help="MB for one submission.")] = Limits.memory_mb,
    trust_submissions: Annotated[
        bool, typer.Option("--trust-submissions", help="Run students' code unconfined.")
    ] = False,
    course: Course = Path(),
) -> None:
    """Grade a class's submissions, and write grades, feedback and a report."""
    with head_start(confined=not trust_submissions):
        from course_cli.chapter.model import load_chapter
        from course_cli.grading.grade import grade

        loaded = load_chapter(course, chapter)
        if not (seconds := timeout or loaded.source.settings.timeout):
            raise UserError("nbgrader_config.py lifts Execute.timeout. Give one with --timeout.")
        limits = Limits(seconds=seconds, memory_mb=memory)
        gc.freeze()  # Otherwise every collection, and the exit, would go through all the imports.
        gc.set_threshold(20_000)  # Reading a notebook makes many objects, and little garbage.
        grade(
            loaded,
            submissions,
            into,
            roster=roster,
            lms=lms,
            limits=limits,
            trusted=trust_submissions,
        )


@app.command(rich_help_panel=INSTRUCTORS)
def review(
    chapter: Annotated[str | None, typer.Argument(help="The chapter to open first.")] = None,
    files: Annotated[
        list[Path] | None, typer.Argument(help="With --merge, the files that assistants saved.")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="ann,bo", help="Share the unmarked answers out, as offline pages."),
    ] = None,
    merge: Annotated[bool, typer.Option("--merge", help="Take assistants' marks back.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    into: Into = Path("grading"),
) -> None:
    """Mark the written answers and settle what needs a person, in your browser."""
    if merge and split is not None:
        raise UserError("Give --split or --merge, one at a time.")
    if merge:
        from course_cli.grading.review.merge import merge_marks

        if chapter and Path(chapter).suffix.lower() == ".json":  # The files name their own chapter.
            files, chapter = [Path(chapter), *(files or [])], None
        merge_marks(into, chapter, files or [])
    elif files:
        raise UserError(f"To take marks back from {files[0]}, add --merge.")
    elif split is not None:
        from course_cli.grading.review.packets import write_packets

        write_packets(into, chapter, split)
    else:
        from course_cli.grading.review.server import serve

        serve(into, chapter, port, browser)


@app.command(rich_help_panel=INSTRUCTORS)
def export(
    sheet: Annotated[
        Path | None, typer.Argument(help="A Canvas gradebook or a Moodle grading worksheet.")
    ] = None,
    chapter: Annotated[
        list[str] | None, typer.Option(help="Only this chapter. Repeat it for several.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="Put the chapters' total in this column.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Where to write the filled-in sheet.")] = None,
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Count work that was never handed in as 0.")
    ] = False,
    into: Into = Path("grading"),
    course: Course = Path(),
) -> None:
    """Fill in your LMS's sheet with the final scores, total them, and pack the feedback."""
    from course_cli.grading.lms.export import export

    export(into, sheet, chapter or [], column, out, missing_as_zero, course)


@app.command(rich_help_panel=INSTRUCTORS)
def quiz(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="CHAPTER...", help="Such as 01 04, or makers from --list."),
    ] = None,
    versions: Annotated[int, typer.Option(min=1, max=100, help="Each has its own cases.")] = 4,
    questions: Annotated[
        int | None, typer.Option(min=1, max=200, help="Default: one from each maker.")
    ] = None,
    points: Annotated[int, typer.Option(min=1, help="For each question.")] = 1,
    title: Annotated[str, typer.Option(help="Such as Midterm.")] = "Exam",
    form: Annotated[
        Format, typer.Option("--format", help="To print, or a question bank for an LMS.")
    ] = Format.PAPER,
    seed: Annotated[
        str | None, typer.Option(help="From a key, to write that exam again. Default: a secret.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a new folder in exams/.")
    ] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Name the question makers.")] = False,
    course: Course = Path(),
) -> None:
    """Write versions of an exam with fresh numbers, and a key with worked answers."""
    from course_cli.publishing.quiz.command import list_makers, write_exam

    if only_list:
        return list_makers(course, names or [])
    write_exam(
        course,
        names or [],
        form=form,
        versions=versions,
        questions=questions,
        points=points,
        title=title,
        seed=seed,
        out=out,
    )


@app.command(rich_help_panel=INSTRUCTORS)
def site(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write it.")] = Path("site"),
    with_solutions: Annotated[
        bool, typer.Option("--with-solutions", help="Show the model answers and rubrics.")
    ] = False,
    pyodide: Annotated[
        str | None,
        typer.Option(
            metavar="WHERE",
            envvar="COURSE_PYODIDE",
            help="A folder or an address with Pyodide, or `none`. By default it is fetched once.",
        ),
    ] = None,
    course: Course = Path(),
) -> None:
    """Run the lessons and write the course as a static website."""
    from course_cli.publishing.site.build import build_site
    from course_cli.publishing.site.pyodide import DISTRIBUTION

    build_site(course, out, with_solutions, None if pyodide == "none" else pyodide or DISTRIBUTION)
    say(f"The site is in {out}. To try it, run this there, and open http://localhost:8000:")
    say("  python -m http.server --bind localhost")


@app.command(rich_help_panel=INSTRUCTORS)
def slides(
    chapters: Annotated[
        list[str] | None, typer.Argument(help="Such as 04. Default: every chapter.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write them.")] = Path("slides"),
    course: Course = Path(),
) -> None:
    """Write a deck of slides for each chapter, with speaker's notes. It prints as a handout."""
    from course_cli.publishing.slides.build import build_slides

    for path in build_slides(course, out, chapters or []):
        say(f"Wrote {path}")
    say("Open a deck in a browser. Press S there for the speaker's view, or print it as a handout.")


@app.command(rich_help_panel=AUTHORS)
def build(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if a file is out of date.")
    ] = False,
    course: Course = Path(),
) -> None:
    """Write notebooks/ from solutions/."""
    from course_cli.chapter.build import build, pending_changes

    paths = list(pending_changes(course)) if check else build(course)
    for path in paths:
        say(f"{path} is out of date. Run `course build`." if check else f"Updated {path}")
    if not paths:
        say("notebooks/ is up to date.")
    raise typer.Exit(1 if check and paths else 0)


@app.command(rich_help_panel=AUTHORS)
def audit(
    chapter: Annotated[str | None, typer.Argument(help="Default: every chapter.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Try fewer mutants and seeds.")] = False,
    quiz: Annotated[bool, typer.Option("--quiz", help="Only the question makers.")] = False,
    course: Course = Path(),
) -> None:
    """Measure how well the checks tell wrong answers from right ones, and test the quiz."""
    from course_cli.audit.summary import audit_course, audit_quiz

    run = audit_quiz if quiz else audit_course
    raise typer.Exit(0 if run(course, chapter, quick) else 1)


def _keep_to_students_commands() -> None:
    for command in app.registered_commands:
        if command.callback and command.rich_help_panel in (INSTRUCTORS, AUTHORS):
            command.hidden = True
            if sys.argv[1:2] == [command.callback.__name__]:
                raise only_in_full(f"`course {sys.argv[1]}`")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A Windows pipe may have no "✓".
    # jsonschema would spend over a second on this optional parser, for a format no notebook has.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        if IS_FOR_STUDENTS:
            _keep_to_students_commands()
        app(prog_name="course")
    except (UserError, OSError) as error:
        print(f"course: {error}", file=sys.stderr)
        sys.exit(2)
