"""Render Markdown with maths as Jupyter would, but so that nothing runs and nothing is fetched."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from course_cli.publishing.mathml import to_mathml

_LONGEST_TEXT = 50_000
_HTML = """
    p br hr a img b i u s em strong del ins mark sub sup small code pre kbd blockquote ul ol li
    h1 h2 h3 h4 h5 h6 table thead tbody tr th td div span center font details summary
"""
_MATHML = """
    math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup mover munder munderover
    mstyle mtable mtr mtd mphantom
"""
_ATTRIBUTES = """
    href src alt start colspan rowspan display displaystyle mathvariant stretchy accent fence
    linethickness lspace rspace columnalign minsize maxsize
"""
# A tag that is not plainly one of these is the writer's text, as in "a <b and c> d".
_KNOWN_TAG = re.compile(
    rf"""</?({"|".join(_HTML.split())})(\s+[\w-]+=("[^"]*"|'[^']*'|[^\s>]+))*\s*/?>""", re.I
)
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_IN_PARAGRAPH = r"(?:\\.|[^$\\\n]|\n(?!\s*\n))"
# As in Jupyter, maths is taken out before Markdown can find lists or emphasis in it.
_APART = re.compile(
    rf"""
    (?P<code>^[ ]*(?P<fence>```+|~~~+)(?s:.*?)(?:^[ ]*(?P=fence)|\Z)
        |(?P<ticks>`+)[^`\n]+(?P=ticks)|\\\$)
    |(?P<times>(?<=[\d)])\*{{1,2}}(?=\d))
    |(?P<picture>{_PICTURE.pattern})
    |\$\$(?P<display>(?s:.){{1,5000}}?)\$\$
    |\\\\\[(?P<bracketed>(?s:.){{1,5000}}?)\\\\\]
    |(?P<environment>\\begin\{{(?P<name>[a-zA-Z*]+)\}}(?s:.){{0,5000}}?\\end\{{(?P=name)\}})
    |\\\\\((?P<parenthesised>.{{1,2000}}?)\\\\\)
    # A dollar is money if a digit follows the closing one, or only one end is next to a space.
    |(?<!\d)\$(?P<inline>(?!\d[\d.,]*\s+[^\W\d]{{2}}[^$\\^_=]*\$){_IN_PARAGRAPH}{{1,2000}}?)\$(?!\d)
    """,
    re.M | re.X,
)
_HELD = re.compile("\ue000(\\d+)\ue001")


def _tag(renderer: Any, tokens: Any, place: int, *rest: Any) -> str:
    text: str = tokens[place].content
    return text if _KNOWN_TAG.fullmatch(text) else html.escape(text)


_MARKDOWN = MarkdownIt("js-default", {"html": True}).disable(["html_block", "reference"])
_MARKDOWN.add_render_rule("html_inline", _tag)


def picture(address: str) -> Markup:
    if not _PICTURE.fullmatch(address):
        return Markup("<p><em>[A picture that can't be shown.]</em></p>")
    return Markup('<img src="{}" alt="A picture in the answer">').format(address)


def render(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """Pictures go where the text names them. Those that it doesn't name follow it."""
    pictures, held, shown = dict(pictures or {}), [], set()

    def hold(match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        if match["times"]:  # Markdown would turn 2*3*4 into 234.
            return match[0].replace("*", "\\*")
        if match["picture"]:
            pictures[name := f"embedded-{len(pictures)}"] = match[0]
            return name
        inline = match["inline"] or match["parenthesised"]
        latex = inline or match["display"] or match["bracketed"] or match["environment"]
        held.append(to_mathml(latex, display=not inline))
        return f"\ue000{len(held) - 1}\ue001"

    def placed(match: re.Match[str]) -> str:
        source = re.search(r' src="([^"]*)"', match[0])
        address = unquote(html.unescape(source[1])) if source else ""
        name = address.removeprefix("attachment:")
        if (name := name if name in pictures else name.rpartition("/")[2]) in pictures:
            shown.add(name)
            return picture(pictures[name])
        return Markup("<em>[A picture that was not handed in: {}]</em>").format(address)

    if len(_PICTURE.sub("", text)) > _LONGEST_TEXT:
        markup = str(Markup("<pre>{}</pre>").format(text))
    else:
        markup = _MARKDOWN.render(_APART.sub(hold, re.sub("[\ue000\ue001]", "", text)))
        markup = nh3.clean(
            _HELD.sub(lambda m: "".join(held[int(m[1]) : int(m[1]) + 1]), markup),
            tags={*_HTML.split(), *_MATHML.split()},
            attributes={"*": set(_ATTRIBUTES.split())},
            attribute_filter=_outside_links_only,
            set_tag_attribute_values={"a": {"target": "_blank"}},
            url_schemes={"http", "https", "mailto", "attachment"},
        )
        markup = re.sub(r'<img(\s+[\w-]+="[^"]*")*>', placed, markup)
    return Markup(markup) + Markup().join(picture(v) for k, v in pictures.items() if k not in shown)


def _outside_links_only(tag: str, attribute: str, value: str) -> str | None:
    """A relative link would lead into the marking page's own server."""
    if attribute == "href":
        return value if tag == "a" and re.match(r"https?://|mailto:", value) else None
    return None if attribute == "src" and tag != "img" else value


@lru_cache(maxsize=512)
def render_ours(text: str) -> Markup:
    """Render the chapter's own text, which every page repeats."""
    return render(text)
