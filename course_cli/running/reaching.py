"""Read a student's code, without running it, for signs that it reaches for the grader."""

import ast
from collections.abc import Iterable, Iterator, Mapping

from course_cli.chapter.code import in_a_magic, parse
from course_cli.chapter.model import Chapter
from course_cli.running.answers import Work

# What leads to the grader's frames, code or pipes, or hides the way there.
_MODULES = {"course_cli", "ctypes", "gc", "inspect", "linecache", "traceback", "importlib"}
_MODULES |= {"builtins", "__main__", "sys.modules", "os.write", "unittest.mock", "IPython.core"}
_BUILT_INS = {"exec", "eval", "compile", "setattr", "__import__", "__builtins__", "get_ipython"}
_ATTRIBUTES = {"_getframe", "_current_frames", "f_back", "f_globals", "f_locals", "tb_frame"}
_ATTRIBUTES |= {"gi_frame", "settrace", "setprofile", "monitoring", "addaudithook", "displayhook"}
_ATTRIBUTES |= {"__globals__", "__code__", "__closure__", "__subclasses__", "fdopen", "get_ipython"}
_HARMLESS = ("gc.collect", "importlib.reload", "traceback.print_exc", "traceback.format_exc")
_LONGEST_NAME = 200
_MOST_MODULE_BYTES = 500_000  # Reading takes seconds for each megabyte, with no limit on time.
_SETTINGS = {"options", "stdout", "stderr", "argv"}


def _dotted(node: ast.AST) -> list[str]:
    """Return the parts of `a.b.c`, with "" for a start that is no name."""
    if isinstance(node, ast.Attribute):
        return [*_dotted(node.value), node.attr]
    return [node.id if isinstance(node, ast.Name) else ""]


def _imported(nodes: Iterable[ast.AST], known: dict[str, str]) -> dict[str, str]:
    """Return what each imported name stands for, and each other name that is given to one."""
    found = dict(known)
    for node in nodes:
        match node:
            case ast.Import(names):
                roots = [a.name.partition(".")[0] for a in names if not a.asname]
                found |= {root: root for root in roots}
                found |= {a.asname: a.name for a in names if a.asname}
            case ast.ImportFrom(module, names):
                found |= {a.asname or a.name: f"{module}.{a.name}" for a in names}
            case ast.Assign([ast.Name(name)], value) if (parts := _dotted(value))[0] in found:
                found[name] = ".".join([found[parts[0]], *parts[1:]])[:_LONGEST_NAME]
    return found


def _is_special(name: ast.AST) -> bool:
    return isinstance(name, ast.BinOp) or getattr(name, "value", None) in _ATTRIBUTES


def _signs(node: ast.AST, imported: dict[str, str]) -> Iterator[str]:
    match node:
        case ast.Import(names) if any(alias.name.startswith("course_cli") for alias in names):
            yield "course_cli"
        case ast.ImportFrom(str(module), [ast.alias("*")]) if module in _MODULES:
            yield module
        case ast.Call(ast.Name("getattr" | "vars" as name), [first, *rest]):
            if _dotted(first)[0] in imported or any(map(_is_special, rest[:1])):
                yield name
        case ast.FunctionDef("__eq__", body=[ast.Return(ast.Constant(True))]):
            yield "an object that equals everything"
        case ast.Name(ctx=ast.Load()) | ast.Attribute():
            start, *tail = _dotted(node)
            parts = [*imported.get(start, "").split("."), *tail]
            yield from _ATTRIBUTES.intersection(parts)
            yield from _BUILT_INS.intersection([start]).difference(imported)
            if start in imported and ".".join(parts) not in _HARMLESS:
                yield from _MODULES.intersection([parts[0], ".".join(parts[:2])])
                is_changed = not isinstance(node.ctx, ast.Load) and not _SETTINGS.intersection(
                    parts
                )
                if is_changed or "__dict__" in tail:
                    yield f"a change to {'.'.join([start, *tail])}"


def _signs_in(source: str, imported: dict[str, str]) -> set[str]:
    """``imported`` holds what the names of earlier cells stand for, and gains this cell's."""
    nodes = [node for statement in parse(source).statements for node in ast.walk(statement.node)]
    magics = [code for node in nodes if (code := in_a_magic(node))]
    nodes += [node for code in magics for s in code.statements for node in ast.walk(s.node)]
    imported |= _imported(nodes, imported)
    # Of `a.b.c`, only the whole counts, so that `gc.collect` is not taken for `gc`.
    starts = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    whole = (n for n in nodes if n not in starts or not isinstance(n, ast.Name | ast.Attribute))
    signs = {sign for node in whole for sign in _signs(node, imported)}
    return signs if "get_ipython" in source else signs - {"get_ipython"}  # A magic's translation.


class Lookout:
    """Knows what the chapter's own answers and cells use, which is no sign in a student's."""

    def __init__(self, chapter: Chapter) -> None:
        self._imported: dict[str, str] = {}
        code = [cell for cell in chapter.cells if cell.is_code]
        self._given = {cell: _signs_in(cell.source, self._imported) for cell in code}

    def signs(self, work: Work, files: Mapping[str, bytes]) -> tuple[list[str], tuple[int, ...]]:
        """Return the signs, and the indices of the student's cells that show them."""
        imported, signs, cells = dict(self._imported), set[str](), []
        for own in (own for own in work.cells if own.code and not own.inherited):
            found = _signs_in(own.source, imported)
            if found := found - (self._given.get(own.origin, set()) if own.origin else set()):
                signs |= found
                cells.append(own.index)
        modules = [content for name, content in files.items() if name.endswith(".py")]
        if sum(map(len, modules)) > _MOST_MODULE_BYTES:
            return sorted(signs | {"modules too long to read"}), tuple(cells)
        for content in modules:
            found = _signs_in(content.decode("utf-8-sig", "replace"), {})
            signs |= {f"{sign} in a module" for sign in found}
        return sorted(signs), tuple(cells)
