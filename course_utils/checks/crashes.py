"""Explain an exception by its text, the expression that raised it and the values there."""

import ast
import builtins
import difflib
import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from course_utils.checks.failure import HINT, describe
from course_utils.checks.source import cell_of, names_in, quote, with_its_sources

# An attribute of an exception that a check's function raised in another process.
FROM_AFAR = "from_afar"

_MOST_VALUES = 4
_IMPORTS = {
    "np": "import numpy as np",
    "numpy": "import numpy",
    "stats": "from scipy import stats",
    "scipy": "import scipy",
    "math": "import math",
    "itertools": "import itertools",
    "pd": "import pandas as pd",
    "course_utils": "import course_utils",
}
_RENAMED_IN_RNG = {"randint": "integers", "rand": "random", "randn": "normal", "sample": "choice"}


@dataclass
class _Scene:
    """The last place in the student's own code that the exception passed through."""

    error: BaseException
    node: ast.AST
    statement: ast.AST
    cell: ast.AST
    own: Mapping[str, Any]
    notebook: Mapping[str, Any]

    def value(self, name: str) -> Any:
        return self.own.get(name, self.notebook.get(name))

    def values(self) -> dict[str, Any]:
        known = (n for n in names_in(self.node) if n in self.own or n in self.notebook)
        return {name: self.value(name) for name in known}


def _nearest(name: str, options: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, [o for o in options if o[0] != "_"], 1, 0.75)
    return f"{HINT}Did you mean `{close[0]}`?" if close else ""


def _is_run_by_hand(notebook: Mapping[str, Any]) -> bool:
    """Whether cells may have been skipped. `course check` and grading run all that is needed."""
    shell = notebook.get("get_ipython")
    return callable(shell) and hasattr(shell(), "kernel")


def _undefined(scene: _Scene) -> str:
    name, by_hand = str(getattr(scene.error, "name", "")), _is_run_by_hand(scene.notebook)
    if by_hand and "np" not in scene.notebook:  # Every chapter imports it first of all.
        return (
            f"No cell that defines `{name}` has run since this notebook was opened or restarted. "
            "Run the first cells, down to the one with `import numpy as np`, and any other above "
            "that your answer needs. Then run this check again."
        )
    if name in _IMPORTS:
        first = "Run the first cells. If they do not import it, add" if by_hand else "Add"
        return f"`{name}` is not imported. {first} `{_IMPORTS[name]}` to your answer's cell."
    lines = [f"Nothing called `{name}` is defined here."]
    homes = (m for m in ("np", "stats", "course_utils") if hasattr(scene.notebook.get(m), name))
    if name not in names_in(scene.cell, ast.Store) and (home := next(homes, "")):
        lines.append(f"{HINT}Did you mean `{home}.{name}`?")
    elif guess := _nearest(name, [*scene.own, "True", "False", "None"]):
        lines.append(guess)
    else:
        lines.append(f"{HINT}Is it one of your parameters or variables under another name?")
    if by_hand:
        lines[-1] += " If a cell above defines it, run the cells above first."
    return "\n".join(lines)


def _array_as_truth(scene: _Scene) -> str:
    match scene.node:
        case ast.Call(ast.Name("min" | "max" as name), [_, _, *_]):
            return f"Python's `{name}` compares single numbers. For arrays, use `np.{name}imum`."
        case ast.Call():
            return ""  # It was asked somewhere inside.
    tested = getattr(scene.statement, "test", scene.statement)
    for node in [*ast.walk(scene.node), *ast.walk(tested)]:
        match node:
            case ast.BoolOp():
                return (
                    "`and` and `or` need one True or False, not an array. Combine arrays with `&` "
                    "and `|`, with each comparison in brackets."
                )
            case ast.Compare(ops=[_, _, *_]):
                return "A chain like `a <= x <= b` fails on arrays. Write `(a <= x) & (x <= b)`."
            case ast.UnaryOp(ast.Not()):
                return "`not` needs one True or False. To flip each one in an array, use `~`."
    return (
        "`if` needs one True or False, and was given an array of them. Use `np.where` to choose "
        "row by row, or `.all()`, `.any()` or `np.array_equal` to get one answer."
    )


def _not_whole(scene: _Scene) -> str:
    for node in with_its_sources(scene.node, scene.cell):
        match node:
            case ast.BinOp(op=ast.Div()) if "tuple" not in str(scene.error):
                return (
                    f"An index or a size must be a whole number, and {quote(node)} is a float even "
                    "when it comes out even. `//` divides to a whole number, and `int` makes one."
                )
    return (
        "An index or a size must be a whole number, and a float such as 2.0 is not one. "
        "Convert a number with `int`, or an array with `.astype(int)`."
    )


def _not_callable(scene: _Scene) -> str:
    match scene.node:
        case ast.Call(ast.Name(name)) if hasattr(builtins, name):
            return f"A variable called `{name}` hides Python's own `{name}`. Rename the variable."
        case ast.Call(ast.Attribute(_, name)) if name in ("shape", "size", "T", "ndim"):
            return f"`.{name}` is a value, not a method. Leave out the brackets after it."
        case ast.Call(ast.Name(name)) if hasattr(scene.value(name), "predict"):
            return f"`{name}` is not a function. Call its methods, `.fit` and `.predict`."
        case ast.Call(called) if re.search(r"int|float", str(scene.error)):
            return f"{quote(called)} is a number, not a function. To multiply, write `*`."
        case ast.Call(called):
            return (
                f"{quote(called)} is not a function, but round brackets call it. Indexing takes "
                "square brackets, and multiplying takes `*`."
            )
    return ""


def _not_called(scene: _Scene) -> str:
    if "subscriptable" in str(scene.error) and isinstance(scene.node, ast.Subscript):
        return f"{quote(scene.node.value)} is a function. Call it with round brackets."
    nodes = list(with_its_sources(scene.node, scene.cell))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    for node in nodes:
        name = node.attr if isinstance(node, ast.Attribute) and node not in called else ""
        if callable(getattr(np.ndarray, name, None)):
            return f"{quote(node)} is never called. Add its brackets: `.{name}()`."
    return "A function is used here in place of its result. Call it, with round brackets."


def _unpacking(scene: _Scene) -> str:
    match scene.statement:
        case ast.For(ast.Tuple(), ast.Tuple()):
            return "To step through several arrays side by side, loop over `zip(...)` of them."
        case ast.Assign([ast.Tuple(targets)], ast.Name(name)) if (
            getattr(scene.value(name), "ndim", 0) > 1
        ):
            return (
                f"Unpacking `{name}` gives its {len(scene.value(name))} rows, but there are "
                f"{len(targets)} names on the left. `.ravel()` gives its cells one by one."
            )
        case ast.Assign([ast.Tuple(targets)], value):
            return f"{quote(value)} does not give {len(targets)} values, one for each name."
    return "There must be as many names before `in` or `=` as there are values to unpack."


def _no_attribute(scene: _Scene) -> str:
    owner, name = getattr(scene.error, "obj", None), str(getattr(scene.error, "name", ""))
    holder = quote(scene.node.value) if isinstance(scene.node, ast.Attribute) else ""
    if not holder or getattr(scene.node, "attr", "") != name:
        return ""
    if isinstance(owner, np.random.Generator) and name in _RENAMED_IN_RNG:
        return f"A generator has no `{name}`. Its method for that is `{_RENAMED_IN_RNG[name]}`."
    if callable(owner) and name in ("fit", "predict"):
        return f"{holder} is a plain function, with no `.{name}`. Call it directly."
    if isinstance(owner, list | tuple) and hasattr(np.ndarray, name):
        kind = type(owner).__name__
        return f"{holder} is a {kind}, and `.{name}` is for arrays. Convert it with `np.array`."
    if isinstance(owner, np.ndarray) and hasattr(list, name):
        return f"{holder} is an array, and `.{name}` belongs to lists."
    if isinstance(owner, np.ndarray) and hasattr(np, name):
        return f"An array has no method `.{name}`. Use the function `np.{name}`."
    if type(owner).__name__ == "Series" and hasattr(str, name):
        return f"{holder} is a column, and each string method needs its own `.str`: `.str.{name}`."
    offered = [option for option in dir(owner) if option[0] != "_"]
    if not (guess := _nearest(name, offered)) and 0 < len(offered) <= 12:
        guess = f"It has {', '.join(f'`{option}`' for option in offered)}."
    return f"{holder} has no `{name}`.\n{guess}"


def _bitwise(scene: _Scene) -> str:
    if any(isinstance(n, ast.Compare) and len(n.ops) > 1 for n in ast.walk(scene.statement)):
        return ""  # A remark on the missing brackets says it.
    return "`&`, `|` and `~` are for True and False, not for floats. Compare first, in brackets."


def _one_number_wanted(scene: _Scene) -> str:
    match scene.node:
        case ast.Call(ast.Attribute(ast.Name("math"), name)):
            cure = f"`np.{name}` takes both." if hasattr(np, name) else "Loop over the array."
            return f"`math.{name}` takes single numbers, not arrays. {cure}"
        case ast.Call(ast.Attribute(_, "concatenate" | "vstack" | "hstack" as name), [_, _, *_]):
            return f"`np.{name}` takes its arrays in one list: `np.{name}([a, b])`."
        case ast.Subscript(ast.Name(name)) if isinstance(scene.value(name), list):
            return f"`{name}` is a list, which takes only one index. Convert it with `np.array`."
    return "An array is given here where a single number is needed."


def _unequal_shapes(scene: _Scene) -> str:
    fact = "Arrays that are combined row by row must match in shape, and these don't."
    if re.search(r"\((\d+),\d+\) \(\1,\d+\)", str(scene.error)):
        return f"{fact} They have the same number of rows, but not of columns."
    return f"{fact}\n{HINT}Are both taken from the same rows, and along the same axis?"


def _no_such_position(scene: _Scene) -> str:
    fact = "That position does not exist. Positions run from 0 to the length minus 1."
    found = re.search(r"index (\d+) is out of bounds .* size (\d+)", str(scene.error))
    if found and int(found[1]) > int(found[2]) and isinstance(scene.node, ast.Subscript):
        return (
            f"{fact}\n{HINT}{quote(scene.node.slice)} is used as positions in "
            f"{quote(scene.node.value)}. Does it hold labels or values instead, or positions in "
            "a longer array?"
        )
    return fact


_FUNCTION = r"'(builtin_function_or_method|method|function|numpy\.(ufunc|_Array\w+))'"

# The first pattern that is found in "ErrorName: its text" explains it.
_EXPLANATIONS: dict[str, str | Callable[[_Scene], str]] = {
    r"^NameError": _undefined,
    r"^UnboundLocalError": "That variable is read before your function has given it a value. "
    "Set it before the loop, or in every branch.",
    r"bitwise_xor|for \^": "In Python `^` is not a power. Write `**`.",
    r"truth value of": _array_as_truth,
    r"bitwise_(and|or)|for [&|]|'invert'": _bitwise,
    r"boolean (subtract|negative)": "NumPy does not subtract True and False. Convert them with "
    "`.astype(int)` first, or flip them with `~`.",
    r"'NoneType'": "A value on this line is None. That is what a function gives if it has no "
    "`return`, or if it works in place.",
    r"^AttributeError": _no_attribute,
    r"object is not callable": _not_callable,
    _FUNCTION: _not_called,
    r"values to unpack|cannot unpack": _unpacking,
    r"Cannot interpret '\d+' as a data type": "A shape is one argument, so it needs brackets of "
    "its own, as in `np.zeros((2, 3))`.",
    r"slice indices must|only integers, slices|as indices must be|indices must be .*float"
    r"|float\d*' object cannot be interpreted|sequence of integers"
    r"|cast .*float.* to .*int": _not_whole,
    r"(list|tuple|range|ndarray)' object cannot be interpreted": "A whole number is needed here, "
    "and this is a sequence. `len` gives its length.",
    r"can be converted to (a scalar index|Python scalars)": _one_number_wanted,
    r"(operand|not supported|concatenate).*\blist\b|multiply sequence|list indices": "A list "
    "does not do arithmetic, compare or index as an array does. Convert it with `np.array`.",
    r"(operand|not supported).*'tuple'": "One side of this is a tuple, not a number or an array. "
    "Unpack it first. A stray comma makes a tuple too, and so does `np.where(mask)`.",
    r"'generator'": "That is a generator, which NumPy can't use. Put square brackets round it.",
    r"'(numpy\.)?int\d*' object is not iterable": "A single number can't be looped over. "
    "To repeat something that many times, loop over `range(...)` of it.",
    r"(int|float)\d*' (has no len|object is not (subscriptable|iterable))|index to scalar"
    r"|0-d(imensional)? array|unsized": "A single number is treated as an array here.",
    r"could not be broadcast|could not broadcast|shape mismatch": _unequal_shapes,
    r"boolean index did not match": "A mask needs one True or False for each row of the array that "
    f"it selects from.\n{HINT}Was one of the two already cut down to fewer rows?",
    r"^AxisError|too many indices": "The array has fewer dimensions than this needs. "
    "Axes are counted from 0, so a flat array has only axis 0.",
    r"out of bounds|index out of range": _no_such_position,
    r"inhomogeneous": "Arrays of different lengths can't be the rows of one array. "
    "`np.concatenate` joins them end to end.",
    r"convert float (NaN|infinity)": "What is rounded here is already NaN or infinite."
    f"\n{HINT}SciPy gives NaN for arguments in the wrong order, or a probability outside 0 to 1.",
    r"^ZeroDivisionError": "The denominator is 0 for these arguments.",
    r"_parse_args\(\) missing": "This distribution needs its own parameters too: the degrees of "
    "freedom for `stats.t`, and `n` and `p` for `stats.binom`.",
    r"p < 0, p > 1|pvals|[Pp]robabilities do not sum": "What is given here as a probability is not "
    "one. Each must lie between 0 and 1, and those of all the outcomes must add up to 1.",
    r"pvalues must lie": "What is given here as a p-value is not one."
    f"\n{HINT}Twice a tail is above 1 if it is the larger tail. Can the statistic be negative?",
    r"Quantiles must be": "`np.quantile` counts from 0 to 1, and `np.percentile` from 0 to 100.",
    r"larger sample than": "Without replacement, you can't draw more items than there are.",
    r"math domain error|expected a (nonnegative|positive) input": "This takes the root of a "
    "negative number, or the logarithm of one that is not above 0.",
    r"required positional|positional arguments? but|unexpected keyword|multiple values for": "The "
    "arguments of this call do not fit the function. Compare them with how the exercise calls it.",
}


def _in_words(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if callable(value):
        return "a function"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of length {len(value)}"
    return describe(value) if value is None or isinstance(value, Number | np.generic) else ""


def _smallest_around(place: traceback.FrameSummary, nodes: Iterable[Any]) -> ast.AST | None:
    start, end = (place.lineno, place.colno or 0), (place.end_lineno, place.end_colno or 0)
    around = [
        node
        for node in nodes
        if (node.lineno, node.col_offset) <= start and end <= (node.end_lineno, node.end_col_offset)
    ]
    return around[-1] if around else None  # A walk meets the innermost last.


def explain(error: BaseException, notebook: Mapping[str, Any]) -> str:
    """Return what the exception means at the student's line, or nothing if that is not known."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    own = [number for number, frame in enumerate(frames) if frame.f_globals is notebook]
    if not own:
        if isinstance(error, TypeError) and "argument" in str(error):
            return "Keep the parameters of the `def` line just as they were given."
        return ""
    frame, place = frames[own[-1]], traceback.extract_tb(error.__traceback__)[own[-1]]
    cell, nothing = cell_of(frame.f_code), ast.Pass()
    code = [node for node in ast.walk(cell) if isinstance(node, ast.expr | ast.stmt)]
    statement = _smallest_around(place, (n for n in code if isinstance(n, ast.stmt))) or nothing
    node = _smallest_around(place, code) or nothing
    # An error in a loop's or a branch's own line is placed at the whole of it.
    node = getattr(node, "test", None) or getattr(node, "iter", None) or node
    scene = _Scene(error, node, statement, cell, frame.f_locals, notebook)

    text = f"{type(error).__name__}: {error}"
    found = next((how for pattern, how in _EXPLANATIONS.items() if re.search(pattern, text)), "")
    lines = [found if isinstance(found, str) else found(scene)]
    # What it means on a line of the check's, which the student can't see, would only mislead.
    in_the_check = any(other.f_globals.get("__name__") == "check" for other in frames[own[-1] :])
    if isinstance(node, ast.Call) and (in_the_check or hasattr(error, FROM_AFAR)):
        lines = [f"The error arose in {quote(node.func)}. Look at what this line gives it."]
    called = {ast.unparse(n.func) for n in ast.walk(node) if isinstance(n, ast.Call)}
    held = {name: _in_words(value) for name, value in scene.values().items() if name not in called}
    if shown := [f"`{name}` is {words}" for name, words in held.items() if words][:_MOST_VALUES]:
        lines.append(f"At that point, {', '.join(shown)}.")
    return "\n".join(filter(None, lines))
