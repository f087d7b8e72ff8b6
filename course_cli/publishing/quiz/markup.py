"""Turn a question's Markdown into HTML, with its maths in the form that the reader shows."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from course_cli.publishing.mathml import to_mathml

Maths = Callable[[str, bool], str]  # From LaTeX, and whether it stands on a line of its own.


@cache
def parser(maths: Maths = to_mathml) -> MarkdownIt:
    def formula(_: Any, tokens: Any, place: int, *rest: Any) -> str:
        is_block = tokens[place].block
        markup = maths(" ".join(tokens[place].content.split()), is_block)
        return f'<div class="formula">{markup}</div>' if is_block else markup

    made = MarkdownIt("js-default", {"typographer": True}).disable("replacements")
    made.use(dollarmath_plugin, allow_labels=False)
    made.add_render_rule("math_inline", formula)
    made.add_render_rule("math_block", formula)
    made.add_render_rule("table_open", lambda *_: '<div class="table-wrapper"><table>')
    made.add_render_rule("table_close", lambda *_: "</table></div>")
    return made


def to_html(text: str, maths: Maths = to_mathml) -> str:
    # A screen reader would announce a table's empty corner as a heading.
    return re.sub(r"<th [^>]*></th>", "<td></td>", parser(maths).render(text)).strip()


def to_inline_html(text: str, maths: Maths = to_mathml) -> str:
    """Leave out the tags around a lone paragraph."""
    markup = to_html(text, maths)
    is_lone = markup.rfind("<p>") == 0 and markup.endswith("</p>")
    return markup[len("<p>") : -len("</p>")] if is_lone else markup
