"""Fill in the templates of papers, keys, banks and the practice quiz."""

import base64
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from course_cli.publishing.quiz.drawing import LETTERS
from course_cli.publishing.quiz.markup import to_html, to_inline_html
from course_cli.publishing.quiz.pictures import WIDTH_INCHES, png


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("course_cli.publishing.quiz"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(LETTERS=LETTERS, WIDTH_INCHES=WIDTH_INCHES)
    environment.filters.update(
        html=lambda text: Markup(to_html(text)),
        inline=lambda text: Markup(to_inline_html(text)),
        png=png,
        base64=lambda content: base64.b64encode(content).decode(),
        counted=lambda count, noun: f"{count} {noun}{'s' * (count != 1)}",
    )
    return environment


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)
