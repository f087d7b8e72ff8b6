"""Students' Markdown reads as they meant it, and none of it is alive."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from course_cli.chapter.rubric import read_rubric
from course_cli.grading.reports.markup import render
from course_cli.grading.reports.spreadsheet import spreadsheet


def page(text):
    return BeautifulSoup(render(text), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$",
        r"\begin{align} a &= b \\[2pt] c &= d \end{align}".replace("align", "align*"),
        r"$\begin{gathered} a = b \\ c = d \end{gathered}$",
        r"\begin{eqnarray} a &=& b \\ c &=& d \end{eqnarray}",
        "$$\na\n=\nb \\\\\nc = d\n$$",
    ],
)
def test_lines_of_maths_stay_apart(text):
    assert [row.text for row in page(text).select("mtr")] == ["a=b", "c=d"]


@pytest.mark.parametrize(
    ("text", "seen", "formulas"),
    [
        ("$$x$$ (one-sided)", "x (one-sided)", 1),
        (r"$\text{error<limit}$ so", "error<limit so", 1),
        (r"$\text{<script>}$ and the rest", "<script> and the rest", 1),
        ("$5 each, so $1500", "$5 each, so $1500", 0),
        ("$5 each, so $1500 for $n$ rows", "$5 each, so $1500 for n rows", 1),
        ("5$ each, or 1500$ in all", "5$ each, or 1500$ in all", 0),
        (r"costs \$5 or \$x", "costs $5 or $x", 0),
        ("$ x $ and $2 n$ and $95% x$", "x and 2n and 95%x", 3),
        ("2*3*4 and 2**3 + 2**4, **5**", "2*3*4 and 2**3 + 2**4, 5", 0),
        ("$a*b$ and $c*d$", "a*b and c*d", 2),
        ("`$x$` and `<b>`", "$x$ and <b>", 0),
        ("if a <b and c> d, <my answer>", "if a <b and c> d, <my answer>", 0),
        ("<!-- hidden --> <style>shown</style>", "<!-- hidden --> <style>shown</style>", 0),
        (r"$\cancel{a} b$", r"\cancel{a} b", 0),
        (
            "![](https://example.org/a.png)",
            "[A picture that was not handed in: https://example.org/a.png]",
            0,
        ),
    ],
)
def test_nothing_is_lost_or_misread(text, seen, formulas):
    assert (page(text).text.strip(), len(page(text).select("math"))) == (seen, formulas)


def test_links_and_plain_tags_are_drawn():
    drawn = page("<b>bold</b><br>[see](https://example.org) [in](/decide)")
    assert drawn.b.text == "bold" and drawn.br
    assert [link.get("href") for link in drawn.select("a")] == ["https://example.org", None]


BITS = """$ $$ \\text{ } < > " ' <img <a src=x href=javascript:x onerror=x <script> </math> <svg ]( ) ![ [ ` & word
    data:image/png;base64,AAAA style="x" \\href{ \\style{ \\begin{aligned} \\end{aligned} \\\\ &#x3C;"""


@given(st.lists(st.sampled_from([*BITS.split(), " ", "\n"]), max_size=25).map("".join))
def test_no_text_comes_alive(text):
    for tag in page(text).find_all():
        assert tag.name not in ("script", "svg", "style", "iframe")
        assert not any(name.startswith("on") or name == "style" for name in tag.attrs)
        assert tag.get("src", "data:image/").startswith("data:image/")
        assert tag.get("href", "http").startswith("http")


@pytest.mark.parametrize("separator", ";\t\n")
def test_no_separator_makes_a_formula(separator):
    text = spreadsheet([["a", f"graded x{separator}=1+1{separator} @b.ipynb"]])
    assert not any(part.strip().startswith(("=", "@")) for part in text.split(separator))


@pytest.mark.parametrize("is_code", [False, True])
def test_a_rubric_shares_its_points(is_code):
    text = "Model.\n\n**Rubric.** Be kind.\n\n1. First,\n   and long. (3 points)\n   - If missing: Look\n     again.\n2. Second.\n\nNothing else counts."
    source = "\n".join(f"# {line}" for line in text.splitlines()) if is_code else text
    rubric = read_rubric(source, 8, is_code)
    assert [(line.text, line.advice, line.points) for line in rubric.lines] == [
        ("First, and long.", "Look again.", 6),
        ("Second.", "", 2),
    ]
    assert rubric.remarks == "Be kind.\nNothing else counts."


def test_the_model_of_a_code_answer_keeps_its_code_and_loses_its_rubric():
    source = "# Why.\nx = 1\n# Rubric.\n# - Draws it.\n#   - If missing: No figure.\nplot(x)"
    assert read_rubric(source, 1, is_code=True).model == "# Why.\nx = 1\nplot(x)"


def test_only_the_students_sentence_of_a_rubric_line_is_for_the_student():
    text = "Rubric:\n- Idea [0,5 pts]\n  - If missing: No idea.\n  - Accept ONE.\n  Or TWO.\n\n    Or THREE.\n- 1.5 marks: Proof"
    idea, proof = read_rubric(text, 2, is_code=False).lines
    assert (idea.advice, idea.points, proof.text, proof.points) == ("No idea.", 0.5, "Proof", 1.5)
    assert all(word in idea.text for word in ("ONE", "TWO", "THREE"))


def test_a_rubric_with_deductions_is_shown_but_not_ticked():
    rubric = read_rubric(
        "Rubric:\n- Idea (4 points)\n- Claims a cause (-1 point)", 4, is_code=False
    )
    assert not rubric.lines and "Claims a cause" in rubric.model
