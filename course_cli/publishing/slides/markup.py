"""Render a chapter's Markdown so that it needs no other file."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from course_cli.errors import UserError
from course_cli.publishing.formulas import formula, is_broken

# A browser would start a line with the comma after a formula.
_MATHS_AND_STOP = re.compile(r"<math\b(?:(?!</math>).)*</math>[.,:;?)%]+", re.S)


def _maths(renderer: Any, tokens: Any, place: int, *rest: Any) -> str:
    token = tokens[place]
    markup = formula(token.content.strip(), is_block=token.type != "math_inline")
    if is_broken(markup):
        raise UserError(f"the formula {token.content.strip()!r} can't be drawn. Correct its LaTeX.")
    return markup


MARKDOWN = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, double_inline=True)
for _kind in ("math_inline", "math_inline_double", "math_block", "math_block_label"):
    MARKDOWN.add_render_rule(_kind, _maths)


def data_address(content: bytes, name: str) -> str:
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def render(text: str, files: Mapping[str, bytes], is_inline: bool = False) -> Markup:
    """``files`` are what students get beside the notebook. Any other picture becomes a link."""
    # Parsing also closes any tag that would otherwise swallow the next slide.
    markup = MARKDOWN.renderInline(text) if is_inline else MARKDOWN.render(text)
    page = BeautifulSoup(
        _MATHS_AND_STOP.sub(r'<span class="unbroken">\g<0></span>', markup), "html.parser"
    )
    for picture in page.find_all("img"):
        address = str(picture.get("src", ""))
        if (name := unquote(address).removeprefix("./")) in files:
            picture["src"] = data_address(files[name], name)
        elif not address.startswith("data:"):
            link = page.new_tag("a", href=address)
            link.string = f"Picture: {picture.get('alt') or address}"
            picture.replace_with(link)
    return Markup(str(page))
