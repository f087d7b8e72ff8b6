"""What a code cell defines and uses, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

# These magics only wrap their body, whose definitions must stay in sight.
_WRAPPER_MAGIC = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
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
    """A cell as plain Python. If it does not compile, ``error`` says why."""

    python: str
    statements: tuple[Statement, ...] = ()
    error: str = ""

    @property
    def binds(self) -> frozenset[str]:
        return frozenset().union(*(statement.binds for statement in self.statements))

    @property
    def uses(self) -> frozenset[str]:
        return frozenset().union(*(statement.uses for statement in self.statements))


def _symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (symbol for symbol in table.get_symbols() if symbol.is_global())
    for child in table.get_children():
        yield from _symbols(child)


def _statement(node: ast.stmt) -> Statement:
    text = ast.unparse(node)
    symbols = list(_symbols(symtable.symtable(text, "<cell>", "exec")))
    binds = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    uses = {s.get_name() for s in symbols if s.is_referenced()}
    if isinstance(node, ast.AugAssign):
        uses |= binds
    return Statement(node, text, frozenset(binds), frozenset(uses))


@lru_cache(maxsize=512)
def parse(source: str) -> Code:
    try:
        try:
            python, tree = source, ast.parse(source, "<cell>")
        except SyntaxError:
            python = TransformerManager().transform_cell(_WRAPPER_MAGIC.sub("#", source))
            tree = ast.parse(python, "<cell>")
        compile(tree, "<cell>", "exec")
        return Code(python, tuple(map(_statement, tree.body)))
    except SyntaxError as error:
        line = (error.text or "").strip()[:200]
        return Code(source, error=f"{error.msg}, in line {error.lineno}  {line}".strip())
    except (ValueError, RuntimeError, MemoryError) as error:
        return Code(source, error=f"Python can't read it ({type(error).__name__})")
