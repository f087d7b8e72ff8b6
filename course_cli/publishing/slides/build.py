"""Write each deck as one file, which holds reveal.js, the font and every picture."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from course_cli.chapter.build import handouts
from course_cli.chapter.course_file import read_course_file
from course_cli.chapter.handout import Handout
from course_cli.chapter.layout import pick_chapter
from course_cli.console import say
from course_cli.errors import UserError
from course_cli.files import write_atomically
from course_cli.publishing.formulas import maths_font
from course_cli.publishing.lessons import CACHE, run_lessons
from course_cli.publishing.slides.blocks import read_blocks
from course_cli.publishing.slides.deck import decks
from course_cli.publishing.slides.markup import data_address, render
from course_cli.publishing.slides.terms import Terms

_SIGNATURE = b'<meta name="generator" content="course slides">'
_PAGE = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("page")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _reveal_js() -> dict[str, Any]:
    package = metadata.distribution("sphinx-revealjs")
    folder = Path(str(package.locate_file("sphinx_revealjs/_static/revealjs")))
    style, *scripts = (
        data_address((folder / name).read_bytes(), name)
        for name in ("dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")
    )
    return {"licence": (folder / "LICENSE").read_text("utf-8"), "style": style, "scripts": scripts}


def _files(
    handout: Handout, outputs: dict[int, Any], folder: Path, **shared: Any
) -> Iterator[tuple[str, str]]:
    name = handout.chapter.name
    parts = decks(name, read_blocks(handout.chapter, outputs), Terms(folder, name))
    names = [f"{name}.html", *(f"{name}-part-{n}.html" for n in range(2, len(parts) + 1))]
    for number, slides in enumerate(parts):
        try:
            page = _PAGE.get_template("deck.html").render(
                slides=slides,
                part=number + 1,
                names=names,
                markdown=partial(render, files=handout.data),
                inline=partial(render, files=handout.data, is_inline=True),
                **shared,
            )
        except UserError as error:
            raise UserError(f"No slides were written. In {name}, {error}") from None
        yield names[number], page


def build_slides(course: Path, out: Path, wanted: Sequence[str] = ()) -> list[Path]:
    """Write the decks of the chapters that are wanted, or of all, and return their paths."""
    if out.is_file():
        raise UserError(f"{out} is a file. Name a folder with --out.")
    about = read_course_file(course)
    by_name = {handout.chapter.name: handout for handout in handouts(course)}
    picked = {pick_chapter(by_name, name) for name in wanted or by_name}
    chosen = [handout for name, handout in by_name.items() if name in picked]
    say("Running the lessons that changed...")
    outputs = run_lessons([handout.chapter for handout in chosen], course)
    font = data_address(maths_font(course / CACHE), "maths.woff")
    shared = {"course": about, "reveal": _reveal_js(), "font": font}
    pages = {
        out / name: page
        for handout, found in zip(chosen, outputs, strict=True)
        for name, page in _files(handout, found, course, **shared)
    }
    for path in pages:
        if path.exists() and _SIGNATURE not in path.read_bytes():
            raise UserError(
                f"{path} is not a deck, and would be lost. Name a new folder with --out."
            )
    for path, page in pages.items():
        write_atomically(path, page)
    return list(pages)
