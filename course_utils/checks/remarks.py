"""What can be said of a function by reading it. A student sees this if a check fails.

Each remark is true of the code whether or not it is why the check failed, so none claims to be.
"""

import ast
import inspect
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from course_utils.checks.failure import HINT
from course_utils.checks.source import cell_of, names_in, quote

IGNORES = "Your function never uses"
_MOST_REMARKS = 3
_IN_PLACE = {
    "shuffle": "`rng.permutation` returns a shuffled copy.",
    "sort": "`sorted` and `np.sort` return a sorted copy.",
    "reverse": "`[::-1]` gives a reversed copy.",
    "append": "Call it on a line of its own.",
    "extend": "Call it on a line of its own.",
}
_GIVE_A_COPY = {"flatten", "ravel", "reshape", "squeeze", "astype", "permutation", "clip", "copy"}
_NUMPY = ("np", "numpy")


class _Reading(NamedTuple):
    slips: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()  # Names that neither the function nor its cell defines.
    ignored: tuple[str, ...] = ()  # Parameters.
    unused: tuple[str, ...] = ()  # Variables of its own.


def _is_numpy(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id in _NUMPY


def _uses_none(node: ast.AST) -> str:
    """Find the result of a method that has none, where it is assigned, returned or indexed."""
    if isinstance(node, ast.Assign | ast.Return | ast.Subscript):
        match node.value:
            case ast.Call(ast.Attribute(owner, method)) if method in _IN_PLACE:
                if not _is_numpy(owner):
                    cure = _IN_PLACE[method]
                    return f"{quote(node.value)} works in place and returns None. {cure}"
            case ast.Call(ast.Name("print")):
                return "`print` only shows a value, and returns None. Return the value itself."
    return ""


def _slip_in_statement(node: ast.AST) -> str:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(owner, method)) as call) if not call.keywords and (
            method in _GIVE_A_COPY or _is_numpy(owner) and method in ("sort", "append", "where")
        ):
            return f"{quote(call)} returns a new array, which is thrown away. Assign it to a name."
        case ast.Expr(ast.Call(ast.Name("sorted")) | ast.BinOp() | ast.Compare() as value):
            return f"{quote(value)} is worked out, but is neither assigned nor returned."
        case ast.Assign([target], ast.UnaryOp(ast.UAdd())):
            return f"`=+` sets {quote(target)} afresh each time. To add to it, write `+=`."
        case ast.For(body=[*before, ast.Return() as last]) if not any(
            isinstance(inner, ast.Continue) for step in before for inner in ast.walk(step)
        ):
            return (
                f"The `return` on line {last.lineno} is inside the loop, which therefore stops in "
                "its first round. Look at its indentation."
            )
        case ast.For(body=body):
            return _emptied_each_round(body)
    return ""


def _emptied_each_round(body: list[ast.stmt]) -> str:
    lines = [ast.unparse(step) for step in body if isinstance(step, ast.Expr)]
    for step in body:
        match step:
            case ast.Assign([ast.Name(name)], ast.List([])):
                if any(line.startswith(f"{name}.append(") for line in lines):
                    return f"`{name} = []` is inside the loop, so each round empties it again."
    return ""


def _splits_a_comparison(node: ast.Compare) -> bool:
    """Find `a < b & c < d`, and the same with brackets round one side alone."""
    match node.left, node.comparators:
        case _, [ast.BinOp(_, ast.BitAnd() | ast.BitOr()), _]:
            return True
        case (_, [ast.BinOp(near, ast.BitAnd() | ast.BitOr(), ast.Compare())]) | (
            ast.BinOp(ast.Compare(), ast.BitAnd() | ast.BitOr(), near),
            [_],
        ):
            return not isinstance(near, ast.Compare)
    return False


def _slip_in_expression(node: ast.AST) -> str:
    match node:
        case ast.BinOp(_, ast.BitXor(), ast.Constant(2 | 3 | 0.5)):
            return "In Python `^` is not a power. Write `**`."
        case ast.Compare(_, [ast.Eq() | ast.NotEq()], [ast.Attribute(_, "nan")]):
            return f"{quote(node)} finds no NaN, since NaN equals nothing. Use `np.isnan`."
        case ast.Compare() if _splits_a_comparison(node):
            return (
                "`&` and `|` are worked out before a comparison is. "
                "Put each comparison in brackets, as in `(a < b) & (b < c)`."
            )
        case ast.BinOp(ast.Name(top), ast.Div(), ast.Name(bottom)) if top == bottom:
            return f"{quote(node)} is always 1. A denominator of several terms needs brackets."
        case ast.Call(ast.Name("len"), [ast.Compare()]):
            return f"{quote(node)} counts every row, True or False. `np.sum` counts the True ones."
        case ast.Call(ast.Name("len"), [ast.Call(ast.Attribute(_, "where" | "nonzero"), [_])]):
            return f"{quote(node)} is the length of a tuple of arrays, not a count of rows."
        case ast.BoolOp(ast.Or(), [ast.Compare(), *_, ast.Constant(str())]):
            return f"{quote(node)} is always true, since a word by itself is. Compare with each."
        case ast.BinOp(ast.List([ast.List() | ast.BinOp(ast.List())]), ast.Mult()):
            return f"Every row of {quote(node)} is one and the same list. Use `np.zeros`."
        case ast.Call(ast.Attribute(_, "default_rng"), [ast.Constant()]):
            return f"{quote(node)} gives the same random numbers every time that it runs."
    return ""


def _doubt_in_expression(node: ast.AST) -> str:
    """Find what is often a slip, but may be meant."""
    match node:
        case ast.BinOp(ast.BinOp(_, ast.Div(), below), ast.Mult(), after) if not (
            isinstance(below, ast.BinOp) or isinstance(after, ast.BinOp) and not _is_power(after)
        ):
            return (
                f"{HINT}{quote(node)} divides by {quote(below)} and then multiplies by "
                f"{quote(after)}. If both belong below the line, they need brackets."
            )
        case ast.BinOp(
            ast.BinOp(_, ast.Div(), ast.Name() as below)
            | ast.BinOp(_, ast.Add(), ast.BinOp(_, ast.Div(), ast.Name() as below)),
            ast.Add(),
            ast.Name() | ast.Constant(),
        ):
            return f"{HINT}{quote(node)} divides by {quote(below)} alone. Are brackets missing?"
        case ast.BinOp(ast.BinOp(_, ast.Pow(), ast.Constant(1)), ast.Div()):
            return f"{HINT}`** 1 / 2` takes the power 1 and then halves. A root is `** 0.5`."
        case ast.BinOp(
            ast.Constant(1), ast.Add(), ast.BinOp(ast.Name(), ast.Div(), ast.Constant(2))
        ):
            return f"{HINT}{quote(node)} halves only the second term. Are brackets missing?"
    return ""


def _is_power(node: ast.BinOp) -> bool:
    return isinstance(node.op, ast.Pow)


def _left_by_a_loop(function: ast.FunctionDef) -> Iterator[str]:
    """Find a name that every round sets afresh, and that is read once the loop is over."""
    for place, loop in enumerate(function.body):
        if not isinstance(loop, ast.For) or any(isinstance(n, ast.Break) for n in ast.walk(loop)):
            continue
        fresh = names_in(loop.target, ast.Store)
        for step in loop.body:
            match step:
                case ast.Assign([ast.Name(name)], value) if name not in names_in(value):
                    fresh.append(name)
        after = ast.Module(function.body[place + 1 :], [])
        set_again = set(map(_defined_by, ast.walk(after)))
        for name in (n for n in names_in(after) if n in fresh and n not in set_again):
            yield f"After the loop, `{name}` holds only what the last round gave it."


def _lowest_from_zero(nodes: list[ast.AST]) -> Iterator[str]:
    """Find a search for the lowest value that starts from 0."""
    zeros = set()
    for node in nodes:  # A walk meets the start before the deeper test.
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant(0)):
                zeros.add(name)
            case ast.If(ast.Compare(_, [ast.Lt() | ast.LtE()], [ast.Name(name)])) if (
                name in zeros and name in names_in(ast.Module(node.body, []), ast.Store)
            ):
                yield (
                    f"{HINT}`{name}` starts at 0, so {quote(node.test)} holds for nothing above 0. "
                    "A search for the lowest can start at `np.inf`."
                )


def _without_return(nodes: list[ast.AST]) -> Iterator[str]:
    if not any(isinstance(node, ast.Return) and node.value for node in nodes):
        if any(isinstance(node, ast.Name) and node.id == "print" for node in nodes):
            yield "Your function prints, but has no `return`. Only what it returns is checked."
        else:
            yield "Your function has no `return` with a value."


def _defined_by(node: ast.AST) -> str | None:
    match node:
        case (
            ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name)
        ):
            return name
        case ast.alias(name, other):
            return other or name
    return None


@lru_cache(maxsize=64)
def _read(code: CodeType, filename: str) -> _Reading:
    """Equal code may come from another cell, so ``filename`` is part of the cache's key."""
    cell = cell_of(code)
    functions = (step for step in cell.body if isinstance(step, ast.FunctionDef))
    function = next((f for f in functions if f.lineno == code.co_firstlineno), None)
    if function is None:
        return _Reading()
    nodes = list(ast.walk(function))
    finders = [_uses_none, _slip_in_statement, _slip_in_expression, _doubt_in_expression]
    if any(isinstance(node, ast.BitXor) for node in nodes):
        finders = finders[:-1]  # `^` binds last, so the terms are not as the student meant them.
    worth_a_look = [n for n in nodes if not isinstance(n, ast.Name | ast.expr_context)]
    slips = [*_without_return(nodes), *_left_by_a_loop(function), *_lowest_from_zero(nodes)]
    slips += [find(n) for find in finders for n in worth_a_look]
    read = names_in(function)
    defined = set(map(_defined_by, nodes))
    for step in cell.body:
        if not isinstance(step, ast.FunctionDef):
            defined.update(map(_defined_by, ast.walk(step)))
    assigned = [n.targets[0] for n in nodes if isinstance(n, ast.Assign)]
    return _Reading(
        tuple(dict.fromkeys(filter(None, slips))),
        tuple(name for name in read if name not in defined),
        tuple(given.arg for given in function.args.args if given.arg not in read),
        tuple({n.id: 0 for n in assigned if isinstance(n, ast.Name) and n.id not in [*read, "_"]}),
    )


def _listed(names: Iterable[str]) -> str:
    *most, last = (f"`{name}`" for name in names)
    return f"{', '.join(most)} and {last}" if most else last


def remarks_on(function: Any, names: Mapping[str, Any]) -> str:
    """Return a line for each remark. ``names`` are the notebook's variables."""
    if not inspect.isfunction(function):
        return ""
    reading = _read(function.__code__, function.__code__.co_filename)
    facts = [slip for slip in reading.slips if not slip.startswith(HINT)]
    if variables := [
        name
        for name in reading.outside
        if name in names and not (callable(names[name]) or isinstance(names[name], ModuleType))
    ]:
        facts.append(
            f"Your function reads {_listed(variables)} from elsewhere in the notebook. What is "
            "there does not change with the arguments, so work from the parameters alone."
        )
    if reading.ignored:
        plural = "s" * (len(reading.ignored) > 1)
        facts.append(f"{IGNORES} its parameter{plural} {_listed(reading.ignored)}.")
    if reading.unused:
        facts.append(f"Your function sets {_listed(reading.unused)}, but never reads the value.")
    doubts = [slip for slip in reading.slips if slip.startswith(HINT)]
    return "\n".join([*facts, *doubts][:_MOST_REMARKS])
