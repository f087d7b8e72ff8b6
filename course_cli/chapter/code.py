"""What a code cell defines and uses, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

_CELL_MAGIC = re.compile(r"\A\s*%%\w.*")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

# A student's stray backslash is no news to the instructor.
warnings.filterwarnings("ignore", message=".*", module="<cell>")


@dataclass(frozen=True)
class Statement:
    """One top-level statement. ``text`` is normalised, so layout and comments don't count."""

    node: ast.stmt
    text: str
    binds: frozenset[str]
    uses: frozenset[str]

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, _DEFINITIONS)

    @property
    def is_stub(self) -> bool:
        """Whether this is nbgrader's placeholder, or a function that holds nothing else."""
        body = self.node.body if isinstance(self.node, ast.FunctionDef) else [self.node]
        rest = body[1:] if isinstance(body[0], ast.Expr) else body
        is_one_raise = len(rest) == 1 and isinstance(rest[0], ast.Raise)
        return is_one_raise and ast.unparse(rest[0]) == "raise NotImplementedError()"

    @property
    def checked_function(self) -> str | None:
        """The function under test, if this is a `course_utils.check`."""
        match getattr(self.node, "decorator_list", None):
            case [ast.Call(func=ast.Attribute(attr="check"), args=[ast.Constant(value=str(name))])]:
                return name
        return None


@dataclass(frozen=True)
class Code:
    """A cell as plain Python. If it does not compile, ``error`` says why.

    Where a cell magic is ``wrapped`` around Python, this describes that Python, so that its
    definitions stay in sight. IPython runs such a cell as one statement.
    """

    python: str
    statements: tuple[Statement, ...] = ()
    error: str = ""
    wrapped: bool = False

    @property
    def binds(self) -> frozenset[str]:
        return frozenset().union(*(statement.binds for statement in self.statements))

    @property
    def uses(self) -> frozenset[str]:
        return frozenset().union(*(statement.uses for statement in self.statements))

    @property
    def texts(self) -> list[str]:
        return [statement.text for statement in self.statements]

    @property
    def is_course_check(self) -> bool:
        """Whether the cell touches the student's work only through `course_utils.check`."""
        checks = [s for s in self.statements if not s.is_import]
        return bool(checks) and all(s.checked_function for s in checks) and not self.wrapped


def _symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (symbol for symbol in table.get_symbols() if symbol.is_global())
    for child in table.get_children():
        yield from _symbols(child)


def in_a_magic(node: ast.AST) -> Code | None:
    """Return the rest of a line magic read as Python, as in `%time x = f()`."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic"), [_, ast.Constant(str(line))])):
            return parse(line)
    return None


def _statement(node: ast.stmt) -> Statement:
    text = ast.unparse(node)
    # Newer Pythons have no symbol table for an `await` outside a function.
    plain = re.sub(r"\b(await|async) ", "", text)
    symbols = list(_symbols(symtable.symtable(plain, "<cell>", "exec")))
    binds = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    uses = {s.get_name() for s in symbols if s.is_referenced()}
    if isinstance(node, ast.AugAssign):
        uses |= binds
    if inner := in_a_magic(node):
        binds, uses = binds | inner.binds, uses | inner.uses
    return Statement(node, text, frozenset(binds), frozenset(uses))


@lru_cache(maxsize=512)
def parse(source: str) -> Code:
    if _CELL_MAGIC.match(source) and (body := parse(_CELL_MAGIC.sub("#", source))).statements:
        return replace(body, wrapped=True)
    try:
        try:
            python, tree = source, ast.parse(source, "<cell>")
        except SyntaxError:
            python = TransformerManager().transform_cell(source)
            tree = ast.parse(python, "<cell>")
        compile(tree, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        return Code(python, tuple(map(_statement, tree.body)))
    except SyntaxError as error:
        line = (error.text or "").strip()[:200]
        return Code(source, error=f"{error.msg}, in line {error.lineno}  {line}".strip())
    except (ValueError, RuntimeError, MemoryError) as error:
        return Code(source, error=f"Python can't read it ({type(error).__name__})")
