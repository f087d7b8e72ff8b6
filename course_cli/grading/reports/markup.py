"""Render Markdown with maths as HTML in which nothing runs and nothing is fetched."""

import re
from functools import lru_cache

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from course_cli.chapter.model import Chapter, Exercise, Role
from course_cli.publishing.mathml import to_mathml

_LONGEST_TEXT = 50_000
_TAGS = """
    p br hr em strong s code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td
    math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup mover munder munderover
    mstyle mtable mtr mtd mpadded mphantom
"""
_ATTRIBUTES = "display displaystyle mathvariant stretchy accent fence linethickness lspace rspace"
_MARKDOWN = (
    MarkdownIt("js-default", {"html": False})
    .disable(["link", "image", "autolink", "reference"])
    .use(
        dollarmath_plugin,
        double_inline=True,
        renderer=lambda latex, options: to_mathml(latex, options["display_mode"]),
    )
)


@lru_cache(maxsize=64)
def render(text: str) -> Markup:
    if len(text) > _LONGEST_TEXT:
        return Markup("<pre>{}</pre>").format(text)
    markup = _MARKDOWN.render(text.encode(errors="replace").decode())
    return Markup(
        nh3.clean(markup, tags=set(_TAGS.split()), attributes={"*": set(_ATTRIBUTES.split())})
    )


def question(chapter: Chapter, exercise: Exercise) -> tuple[str, str]:
    """Return an exercise's title, and its statement without the hints."""
    before = chapter.cells[max(exercise.cell.slot - 1, 0)]
    text = before.given if before.role is Role.TEXT else ""
    if exercise.cell.role is Role.TASK:
        text = exercise.cell.given
    text = re.sub(r"<details>.*?</details>", "", text, flags=re.S)
    if headings := list(re.finditer(r"^#+ (.*?)( \(\d.*\))?$", text, re.M)):
        return headings[-1][1], text[headings[-1].end() :].strip()
    return exercise.id, text.strip()
