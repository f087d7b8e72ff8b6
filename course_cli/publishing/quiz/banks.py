"""Write an exam for Canvas or Moodle, which then picks one version of each question."""

import html
from collections.abc import Callable
from functools import partial

from course_cli.files import zipped
from course_cli.publishing.mathml import to_mathml
from course_cli.publishing.quiz.drawing import Question
from course_cli.publishing.quiz.exam import Exam
from course_cli.publishing.quiz.markup import Maths, to_html, to_inline_html
from course_cli.publishing.quiz.pictures import WIDTH_INCHES, png
from course_cli.publishing.quiz.rendering import render


def _for_mathjax(latex: str, is_block: bool) -> str:
    """Moodle's MathJax filter finds these brackets."""
    return html.escape(rf"\[{latex}\]" if is_block else rf"\({latex}\)", quote=False)


def _asked(maths: Maths, question: Question, picture: str) -> str:
    # Neither LMS keeps a style sheet.
    case = to_html(question.case, maths).replace("<table>", '<table border="1" cellpadding="6">')
    if figure := question.figure:
        size = f'width="{96 * WIDTH_INCHES:.0f}"'
        case += f'<p><img src="{picture}" alt="{html.escape(figure.alt)}" {size}></p>'
    return f"<div>{case}{to_html(question.asked, maths)}</div>"


def _markup(maths: Maths) -> dict[str, Callable[..., str]]:
    """These return plain strings, so that a template escapes their HTML for XML."""
    return {
        "asked": partial(_asked, maths),
        "block": partial(to_html, maths=maths),
        "inline": partial(to_inline_html, maths=maths),
    }


def moodle_xml(exam: Exam) -> bytes:
    return render("moodle.xml", exam=exam, **_markup(_for_mathjax)).encode()


def canvas_zip(exam: Exam) -> bytes:
    """Return a QTI 1.2 package, laid out as Canvas exports a quiz."""
    # Canvas updates whatever it has imported before under the same name.
    name = f"exam_{exam.code}"
    pictures = {
        f"images/{name}_{number}_{version}.png": png(question.figure)
        for number, cases in enumerate(exam.cases, 1)
        for version, question in enumerate(cases, 1)
        if question.figure
    }
    templates = {
        "imsmanifest.xml": "canvas-manifest.xml",
        f"{name}/{name}.xml": "canvas-questions.xml",
        f"{name}/assessment_meta.xml": "canvas-settings.xml",
    }
    values = {"exam": exam, "name": name, "pictures": pictures, **_markup(to_mathml)}
    files = {path: render(template, **values).encode() for path, template in templates.items()}
    return zipped(files | pictures)
