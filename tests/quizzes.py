"""A small course with question makers, and a student who solves their questions from the text."""

import re

from helpers import write_course, write_files
from nbformat.v4 import new_markdown_cell

MAKERS = r"""
from course_cli.publishing.quiz.maker import *

@maker(kinds=["under", "at", "over"], shown=3)
def side(rng, kind):
    limit = int(rng.integers(100, 220))
    errors = limit + {"under": -9, "at": 0, "over": 9}[kind]
    options = {f"It is {side}": f"It is not {side}, as $a < b$ & so on." for side in ["under", "at", "over"]}
    return Choice(text=f"{errors} errors, and a limit of {limit}.\n\nIs $e < l$?", answer=f"It is {kind}", options=options, worked=f"Compare {errors}.")

@maker()
def total(rng):
    a, b = (int(n) for n in rng.integers(100, 200, size=2))
    mistakes = [(a + b + off, f"That is {off} off.") for off in (-150, -90, -40, -20, 20, 40, 90, 150)]
    figure = Figure(lambda ax: ax.barh(["a", "b"], [a, b]), alt='Bars "a" & "b"', height=1)
    return Number(text=f"{table(['', 'a', 'b'], ['Rows', a, b])}\nAdd {a} and {b}.", answer=a + b, mistakes=mistakes, worked=f"${a} + {b}$", decimals=0, figure=figure if FIGURES else None)
"""


def write_quiz_course(folder, figures=False):
    for name in ("00-none", "01-a", "02-b"):
        write_course(folder, name, [new_markdown_cell(f"# {name}\n\n## Part one")])
    source = f"FIGURES = {figures}\n{MAKERS}"
    return write_files(folder, {f"solutions/quiz/{name}.py": source for name in ("01-a", "02-b")})


def solve(text):
    """Return the right option."""
    if terms := re.search(r"Add (\d+) and (\d+)", text):
        return str(int(terms[1]) + int(terms[2]))
    errors, limit = map(int, re.search(r"(\d+) errors, and a limit of (\d+)", text).groups())
    return f"It is {'under' if errors < limit else 'over' if errors > limit else 'at'}"
