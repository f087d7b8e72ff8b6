from faults import FAULTS, Fault, answer, hand_in, inside, rewrite
from helpers import ROOT, UNCONFINED, written_cell
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_cli.chapter.model import load_chapter
from course_cli.grading.grade import grade
from course_cli.grading.reports.pages import statement

HTML = "<script>alert(1)</script> <img src=x onerror=alert(1)> $\\text{<script>}\\href{javascript:x}{y}$"
LEAKY = """
seen = []
def squares(n):
    seen.append(n); print(seen); open("note", "a").write(str(n))
    if n > 2:
        raise type(f"E{n}", (Exception,), {})(n)
    return [1, 4]
"""


def test_hidden_inputs_stay_out_of_feedback(classroom):
    root = "raise ValueError(seen, open('note').read())"
    relay = "class Root:\n    def __rmul__(self, _): return self\n    def __sub__(self, _): " + root
    classroom.grade({"a.ipynb": classroom.notebook(squares=LEAKY, root=relay + "\nroot = Root()")})
    page = classroom.feedback("a")
    assert "assert abs(doubled - 2.8284271)" in page and "kept for grading" in page
    assert not any(secret in page for secret in ("731", "130473266", "RUBRIC"))


def test_student_text_is_inert_and_maths_is_drawn(classroom):
    name = "=1+1, <b>Jr."
    rows = classroom.grade(
        {f"{name}.ipynb": classroom.notebook(why=f"{HTML} $x^2$", root=f"# {HTML}\nroot = 1")}
    )
    assert list(rows) == [f"'{name}"]
    (page,) = (path.read_text("utf-8") for path in classroom.into.glob("hw/feedback/*"))
    assert "<msup>" in page and "&lt;script&gt;alert" in page
    assert not any(live in page for live in ("<script", "<img", "<b>", 'href="java'))


def test_explanations_and_the_class_report(tmp_path):
    chapter = load_chapter(ROOT, "04")
    one_tail = Fault(
        rewrite("wald-interval", lambda s: s.replace("(1 + confidence) / 2", "confidence"))
    )
    forged = "if n == 263: raise course_utils.checks.CheckFailed('x', f'The hidden case is {errors} in {n}.')"
    faults = {"a": one_tail, "b": one_tail, "c": FAULTS["clean"], "d": Fault(inside(forged))}
    chooser = Fault(
        rewrite("interval-meaning", lambda s: s.replace('"A": "wrong"', '"A": "right"'))
    )
    faults |= {"f": chooser, "g": chooser}
    faults["e"] = Fault(answer("def wald_interval(*args):\n    print(args)\n    return 1 / 0"))
    grade(chapter, hand_in(chapter, tmp_path / "in", faults), tmp_path / "out", trusted=UNCONFINED)
    pages = {p.stem: p.read_text("utf-8") for p in (tmp_path / "out").glob("*/**/*.html")}
    assert (
        "That is the 90% interval." in pages["a"] and "That is the 90% interval." in pages["report"]
    )
    assert "81 in 263" not in pages["d"] + pages["report"] and "263" not in pages["e"]
    assert "ZeroDivisionError" in pages["e"] and "Rubric" not in pages["c"]
    assert '<td class="number">43%</td>' in pages["report"]
    assert "The true error moves around" in pages["report"] and ">A: " not in pages["report"]
    assert "ZeroDivisionError" not in pages["report"]  # Only one student met that.
    assert (
        "The check in the notebook: 0 of 1" in pages["f"]
        and "kept for grading: 2 of 2" in pages["f"]
    )


def test_a_question_may_span_cells(classroom):
    texts = ["Earlier.", "## Trends\n\nDraw this.", None, "What do you see?"]
    cells = [new_markdown_cell(text) if text else new_code_cell("x = 1") for text in texts]
    chapter = classroom.write("hw", [*cells, written_cell("trend", "KEY", 1)])
    asked = statement(chapter, chapter.exercises[0])
    assert (asked.title, asked.text) == ("Trends", "Draw this.\n\nWhat do you see?")
