"""Signs that a module is there for students to finish."""

import ast
import re
from pathlib import PurePosixPath

from course_cli.chapter.code import parse
from course_cli.chapter.model import Chapter

_ASKS = (r"\b(edit|implement|complete|fill in|fix)\b", r"\b(hand (it |them )?in|submit|upload)\b")
_FORBIDS = re.compile(r"\b(not|never|no need)\b|n['’]t\b", re.I)


def _is_unfinished(function: ast.AST) -> bool:
    if not isinstance(function, ast.FunctionDef) or function.name.startswith("_"):
        return False
    body = function.body[bool(ast.get_docstring(function)) :]
    last = ast.unparse(body[-1]) if body else "pass"
    is_empty = len(body) <= 1 and last in ("pass", "...", "return None")
    return is_empty or last.startswith("raise NotImplementedError")


def has_gaps(code: str) -> bool:
    """Whether a module has a function to finish. A base class's empty methods don't count."""
    nodes = [statement.node for statement in parse(code).statements]
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    bases = {ast.unparse(base) for node in classes for base in node.bases}
    methods = [method for node in classes if node.name not in bases for method in node.body]
    return any(map(_is_unfinished, nodes + methods))


def has_stub(code: str) -> bool:
    """An empty function alone is no stub: a helper may have one."""
    return "YOUR CODE HERE" in code or (has_gaps(code) and "NotImplementedError" in code)


def requests_about(chapter: Chapter, name: str) -> int:
    """Count what the text asks of a file: to edit it, and to hand it in."""
    prose = "\n\n".join(cell.given for cell in chapter.cells if not cell.is_code)
    sentences = (" ".join(s.split()) for s in re.split(r"[.!?]\s|\n\n", prose))
    asking = rf"({'|'.join(_ASKS)}).*{re.escape(PurePosixPath(name).name)}"
    about = [s for s in sentences if re.search(asking, s, re.I) and not _FORBIDS.search(s)]
    return sum(any(re.search(request, s, re.I) for s in about) for request in _ASKS)
