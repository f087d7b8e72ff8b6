"""Turn LaTeX into MathML, which browsers draw with no script and no request."""

import html
import re

from latex2mathml.converter import convert

# Where the converter differs from TeX: the space around ±, /, | and "log", and a bar's width.
_TOUCH_UPS = {
    r"<mi>(&#x000B1;)</mi>": r"<mo>\1</mo>",
    r"<mo([^>]*)>(&#x0002F;|&#x0007C;|\||Pr)</mo>": r'<mo\1 lspace="0" rspace="0">\2</mo>',
    r"<mo[^>]*>&#x000AF;</mo>": '<mo stretchy="true" mathsize="140%">&#x0203E;</mo>',
    r"<mi>(ln|log|exp)</mi>": r'<mo lspace="0.17em" rspace="0.17em">\1</mo>',
}


def to_mathml(latex: str, display: bool) -> str:
    """Return MathML, or the LaTeX itself as text if it can't be read."""
    try:
        markup = convert(latex, display="block" if display else "inline")
    except Exception:  # The converter's errors share no base class.
        return f"<code>{html.escape(latex)}</code>"
    for pattern, replacement in _TOUCH_UPS.items():
        markup = re.sub(pattern, replacement, markup)
    return markup
