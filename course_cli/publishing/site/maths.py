"""A Sphinx extension that renders maths while building."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from course_cli.publishing.formulas import formula, is_broken


def _visit(translator: Any, node: Any) -> None:
    markup = formula(node.astext(), isinstance(node, nodes.math_block))
    if is_broken(markup):
        logging.getLogger(__name__).warning("can't render %r", node.astext(), location=node)
    translator.body.append(markup)
    raise nodes.SkipNode


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("mathml", (_visit, None), (_visit, None))
    return {"parallel_read_safe": True, "parallel_write_safe": True}
