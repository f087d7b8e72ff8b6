"""Turn LaTeX into MathML, which browsers draw with no script and no request."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

# Where the converter differs from TeX: the space around ±, /, | and "log", and a bar's width.
_TOUCH_UPS = {
    r"<mi>(&#x000B1;)</mi>": r"<mo>\1</mo>",
    r"<mo([^>]*)>(&#x0002F;|&#x0007C;|\||Pr)</mo>": r'<mo\1 lspace="0" rspace="0">\2</mo>',
    r"<mo[^>]*>&#x000AF;</mo>": '<mo stretchy="true" mathsize="140%">&#x0203E;</mo>',
    r"<mi>(ln|log|exp)</mi>": r'<mo lspace="0.17em" rspace="0.17em">\1</mo>',
}
# The converter knows only some of TeX's ways to stack lines, and would run the rest together.
_ENVIRONMENTS = {
    r"(aligned|alignat|alignedat|eqnarray|flalign)\*?": "align*",
    r"(gathered|gather|multline)\*?": "matrix",
    r"[dr]cases": "cases",
}
_WRAPPER = re.compile(r"\\(begin|end)\{(equation|displaymath|math)\*?\}|\\nonumber\b|\\notag\b")
_LINE_BREAK = '<mspace linebreak="newline"'


def _prepared(latex: str) -> str:
    for names, known in _ENVIRONMENTS.items():
        latex = re.sub(rf"\\(begin|end)\{{{names}\}}(\{{\d+\}})?", rf"\\\1{{{known}}}", latex)
    latex = re.sub(r"\\\\\[[\d.]+[a-z]{2}\]", r"\\\\", latex)
    # People write "95%" far more often than they write a comment.
    return re.sub(r"(?<!\\)%", r"\\%", _WRAPPER.sub("", latex))


def _converted(latex: str, display: bool) -> str:
    tree = convert_to_element(latex, display="block" if display else "inline")
    for text in tree.iter("mtext"):
        text.text = re.sub(r"\\([%$&#_])", r"\1", text.text or "")
    # The tree holds its symbols as character references. Any other "&" or "<" is the writer's.
    markup = tostring(tree, encoding="unicode", short_empty_elements=False)
    return re.sub(r"&amp;(#x[0-9A-Fa-f]+;)", r"&\1", markup)


def to_mathml(latex: str, display: bool) -> str:
    """Return MathML, or the LaTeX itself as text if it can't be drawn faithfully."""
    try:
        markup = _converted(_prepared(latex), display)
        if _LINE_BREAK in markup:  # Browsers ignore it outside a table.
            markup = _converted(rf"\begin{{align*}}{_prepared(latex)}\end{{align*}}", display)
    except Exception:  # The converter's errors share no base class.
        markup = _LINE_BREAK
    # Browsers don't draw what is struck out, and that would change its meaning.
    if _LINE_BREAK in markup or "strike" in markup.partition("<menclose")[2]:
        return f"<code>{html.escape(latex)}</code>"
    for pattern, replacement in _TOUCH_UPS.items():
        markup = re.sub(pattern, replacement, markup)
    return markup
