"""Grade one simulated class with `course grade` and with `nbgrader autograde`, and compare.

uv run python benchmarks/grading.py 04 [--students 100] [--peer 100] [--marking]
"""

import argparse
import csv
import random
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from marking_page import time_marking
from measure import ROOT, run
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from course_cli.audit.bank import load_banks
from course_cli.audit.mutants import mutants
from course_cli.chapter.model import Chapter, load_chapter
from course_cli.files import notebook_text, write_atomically
from course_cli.publishing.lessons import lesson_outputs


def simulated_class(chapter: Chapter, size: int) -> Iterator[str]:
    """Yield distinct notebooks, saved with their figures as a student's would be.

    Of the answers, 65% are right, 30% wrong and 5% blank. One student in ten also has a cell of
    their own that uses a variable from the lesson.
    """
    banks, outputs = load_banks(chapter), lesson_outputs(chapter, ROOT / ".site-cache/outputs")
    for output in (output for found in outputs.values() for output in found):
        output.get("metadata", {}).pop("slide", None)  # No student has the slides' pictures.
    chance = random.Random(0)
    for student in range(size):
        answers = {}
        for exercise in chapter.exercises:
            model = exercise.cell.source
            if exercise.by_hand:
                answers[exercise.id] = f"Written answer {student}, with $\\sigma = {student}$."
                continue
            bank, options = banks[min(exercise.targets)], exercise.options
            right = [model, *(sample.source for sample in bank.right)]
            wrong = [s.source for s in bank.wrong] or list(mutants(model, options).values())
            (kind,) = chance.choices([right, wrong, [exercise.cell.given]], [65, 30, 5])
            answers[exercise.id] = f"student = {student}\n{chance.choice(kind)}"
        notebook = chapter.with_answers(answers)
        for slot, found in outputs.items():
            notebook.cells[slot].outputs = found
        if student % 10 == 9:
            notebook.cells.append(new_code_cell("print(len(flights))"))
        yield notebook_text(notebook)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapter")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--peer", type=int, default=100, help="how many of them nbgrader grades")
    parser.add_argument("--marking", action="store_true", help="time the marking page too")
    options = parser.parse_args()
    chapter = load_chapter(ROOT, options.chapter)
    name, file = chapter.name, f"{chapter.name}/{chapter.name}.ipynb"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with zipfile.ZipFile(folder / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for student, text in enumerate(simulated_class(chapter, options.students)):
                archive.writestr(f"s{student}/{name}.ipynb", text)
                if student < options.peer:
                    write_atomically(folder / f"peer/submitted/s{student}" / file, text)
        ours, memory = run("course_cli", "grade", name, "class.zip", "--course", ROOT, cwd=folder)
        print(f"{name}: course grade, {options.students} notebooks: {ours:.1f} s, {memory:.0f} MB")
        again, _ = run("course_cli", "grade", name, "class.zip", "--course", ROOT, cwd=folder)
        print(f"{name}: the same again, with nothing new: {again:.1f} s")
        if options.marking:
            time_marking(folder)
        if not options.peer:
            return

        write_atomically(folder / "peer/source" / file, chapter.path.read_bytes())
        run("nbgrader", "generate_assignment", name, "--log-level=ERROR", cwd=folder / "peer")
        theirs, _ = run("nbgrader", "autograde", name, "--log-level=ERROR", cwd=folder / "peer")
        # With nothing left to grade, this is its start-up, which any class pays only once.
        start_up, _ = run("nbgrader", "autograde", name, "--log-level=ERROR", cwd=folder / "peer")
        with (folder / "grading" / name / "grades.csv").open(encoding="utf-8-sig") as table:
            scores = {row["student"]: float(row["score"]) for row in csv.DictReader(table)}
        with Gradebook(f"sqlite:///{folder}/peer/gradebook.db") as gradebook:
            submissions = gradebook.assignment_submissions(name)
            equal = sum(scores[found.student_id] == found.score for found in submissions)
        ratio = (start_up + (theirs - start_up) * options.students / options.peer) / ours
        print(f"{name}: nbgrader, {options.peer} notebooks: {theirs:.1f} s; {equal} scores equal")
        print(f"{name}: {ratio:.0f} times faster on {options.students}")


if __name__ == "__main__":
    main()
