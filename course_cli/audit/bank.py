"""The right and wrong answers kept for each chapter, in solutions/audit/CHAPTER.py.

A bank is read, never imported. The three markers below are there for the editor and the linter.
"""

import ast
import copy
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from course_cli.chapter.code import Statement, parse
from course_cli.chapter.model import Chapter
from course_cli.errors import UserError

Marker = Callable[[Any], Any]


def right(function: str) -> Marker:
    """Mark another way to write this function, which must get full marks."""
    return lambda answer: answer


def wrong(function: str, *, says: str) -> Marker:
    """Mark a realistic mistake, whose first failed check must have ``says`` in its advice."""
    return lambda answer: answer


def equivalent(function: str, mutant: str, *, because: str) -> None:
    """Record that a mutant, as the audit prints it, is as right as the model answer."""


@dataclass(frozen=True)
class Sample:
    name: str
    source: str
    says: str = ""


@dataclass
class Bank:
    right: list[Sample] = field(default_factory=list)
    wrong: list[Sample] = field(default_factory=list)
    equivalent: dict[str, str] = field(default_factory=dict)


def _as_answer(statement: Statement, function: str, helpers: list[Statement]) -> str:
    """Return the function as a student would write it, with the imports and helpers it uses."""
    node: Any = copy.copy(statement.node)
    node.name, node.decorator_list = function, []
    needed = set(parse(ast.unparse(node)).uses)
    lines = [ast.unparse(node)]
    for helper in reversed(helpers):
        if helper.binds & needed:
            needed |= helper.uses
            lines.insert(0, helper.text)
    return "\n".join(lines)


def load_banks(chapter: Chapter) -> dict[str, Bank]:
    """Return the chapter's bank for each function."""
    path = chapter.path.parent / "audit" / f"{chapter.name}.py"
    code = parse(path.read_text(encoding="utf-8") if path.exists() else "")
    if code.error:
        raise UserError(f"{path} is not valid Python: {code.error}")
    banks: dict[str, Bank] = defaultdict(Bank)
    helpers: list[Statement] = []
    for statement in code.statements:
        match statement.node:
            case ast.FunctionDef(
                name, decorator_list=[ast.Call(ast.Name("right" | "wrong")) as call]
            ):
                function, *says = _arguments(call)
                sample = Sample(name, _as_answer(statement, function, helpers), *says)
                (banks[function].wrong if says else banks[function].right).append(sample)
            case ast.Expr(ast.Call(ast.Name("equivalent")) as call):
                function, mutant, because = _arguments(call)
                banks[function].equivalent[mutant] = because
            case _:
                helpers.append(statement)
    functions = frozenset().union(*(exercise.targets for exercise in chapter.exercises))
    if unknown := set(banks) - functions:
        raise UserError(f"{path} names {min(unknown)!r}, which no exercise of the chapter defines.")
    return banks


def _arguments(call: ast.Call) -> list[str]:
    return [ast.literal_eval(node) for node in [*call.args, *(k.value for k in call.keywords)]]
