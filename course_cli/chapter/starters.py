"""Signs that a module is there for students to finish."""

import ast
import re
from pathlib import PurePosixPath

from course_cli.chapter.code import parse
from course_cli.chapter.model import Chapter

_ASKS = r"\b(edit|implement|complete|fill in|fix|hand in|submit|upload)\b"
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


def asks_to_edit(chapter: Chapter, name: str) -> bool:
    prose = "\n\n".join(cell.given for cell in chapter.cells if not cell.is_code)
    asking = rf"{_ASKS}.*{re.escape(PurePosixPath(name).name)}"
    sentences = (" ".join(s.split()) for s in re.split(r"[.!?]\s|\n\n", prose))
    return any(re.search(asking, s, re.I) and not _FORBIDS.search(s) for s in sentences)
