"""A Sphinx extension that lets one link to a chapter's section work in JupyterLab and on the site.

The manual names the section as JupyterLab does: its heading, with a hyphen for each space.
"""

import re
from pathlib import Path
from urllib.parse import unquote

from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.application import Sphinx

_EXERCISE = re.compile(r"#* ?Exercise[ -][\d.]+:[ -](.*?)[ -]\([\d.]+[ -]point.*?\)")
_LINK = re.compile(r"\[([^]]*)\]\((chapters/[^)\s]+)\.ipynb(?:#([^)\s]+))?\)")


def _slug(heading: str, chapter: Path) -> str:
    """An exercise goes by its title, since course.toml can renumber it, or leave it out."""
    if not (wanted := _EXERCISE.fullmatch(heading)):
        return default_slugify(heading)
    present = _EXERCISE.finditer(chapter.read_text("utf-8"))
    same = (found[0] for found in present if found[1].replace(" ", "-") == wanted[1])
    return default_slugify(next(same, "").lstrip("# "))


def _rename_anchors(app: Sphinx, name: str, source: list[str]) -> None:
    def renamed(link: re.Match[str]) -> str:
        text, chapter, anchor = link.groups()
        if chapter not in app.env.found_docs:  # An instructor may leave a chapter out.
            return text
        if not anchor:
            return link[0]
        slug = _slug(unquote(anchor), Path(app.srcdir, f"{chapter}.ipynb"))
        return f"[{text}]({chapter}.ipynb{slug and f'#{slug}'})"

    source[0] = _LINK.sub(renamed, source[0])


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _rename_anchors)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
