"""Run steps in one namespace, as a notebook's kernel would, but without a kernel."""

import ast
import builtins
import copy
import linecache
import pickle
import sys
import traceback
import zlib
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import course_utils
from course_cli.running.figures import GALLERY
from course_cli.running.guard import Guard
from course_cli.running.protocol import LONGEST_OUTPUT, Result, Step
from course_utils.checks import CheckFailed, NotAnswered
from course_utils.checks.answer import FirstPrints

_IGNORED_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "reset")


def _ignore(*args: Any, **kwargs: Any) -> None:
    return None


@lru_cache(maxsize=8)
def _statements(python: str) -> list[ast.stmt]:
    return ast.parse(python).body


def _checksum(value: Any) -> int | None:
    """Return a number that changes when the value does, or None for a module and the like."""
    arrays: list[pickle.PickleBuffer] = []
    with suppress(Exception):
        parts: list[Any] = [pickle.dumps(value, protocol=5, buffer_callback=arrays.append)]
        return hash(tuple(zlib.crc32(part) for part in parts + [array.raw() for array in arrays]))
    return None


class Shell:
    """A notebook's namespace, in which magics work but install and launch nothing."""

    def __init__(self, imports: list[str], lessons: list[Step]) -> None:
        ipython: Any = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        ipython.system = ipython.getoutput = _ignore
        for magic in _IGNORED_MAGICS:
            ipython.register_magic_function(_ignore, magic_name=magic)
        # Nobody sees the lesson's figures, and drawing them is most of its time.
        course_utils.plots.explore = _ignore
        course_utils.plots.show = GALLERY.keep  # type: ignore[assignment]
        as_text = ipython.display_formatter.formatters["text/plain"]
        as_text.for_type_by_name("matplotlib.figure", "Figure", GALLERY.keep)
        self._names: dict[str, Any] = ipython.user_ns
        self._names.update(exit=sys.exit, quit=sys.exit)
        self._taught: dict[str, Any] = {}
        for statement in imports:
            with suppress(Exception):
                exec(statement, {})
        self._recorded = self._record(lessons)
        self._guard = Guard()

    def _record(self, lessons: list[Step]) -> dict[int, dict[str, Any]]:
        """Run the lesson once, and keep a copy of whatever each cell sets or changes."""
        start, recorded = dict(self._names), {}
        for step in lessons:
            before = dict(self._names)
            nodes = ast.walk(ast.parse(step.python))
            named = {node.id for node in nodes if isinstance(node, ast.Name)}
            checksums = {
                name: _checksum(value)
                for name, value in before.items()
                if name in named or isinstance(value, np.random.Generator)
            }
            with suppress(Exception):
                self._execute(step, self._names)
            recorded[step.cell] = {
                name: value if _checksum(value) is None else copy.deepcopy(value)
                for name, value in self._names.items()
                if name in step.protected
                or value is not before.get(name)
                or (name in checksums and checksums[name] != _checksum(value))
            }
        self._names.clear()
        self._names.update(start)
        return recorded

    def _execute(self, step: Step, names: dict[str, Any]) -> None:
        filename = f"<{step.kind} cell {step.cell}>"
        linecache.cache[filename] = (0, None, step.python.splitlines(keepends=True), filename)
        body = _statements(step.python)
        if step.statement is None:
            exec(compile(ast.Module(body, []), filename, "exec"), names)
        elif isinstance(node := body[step.statement], ast.Expr) and node is body[-1]:
            value = eval(compile(ast.Expression(node.value), filename, "eval"), names)
            if type(value).__module__ == "matplotlib.figure":
                GALLERY.keep(value)
            elif value is not None:
                print(repr(value))
        else:
            exec(compile(ast.Module([node], []), filename, "exec"), names)

    def _teach(self, step: Step) -> None:
        if step.kind == "lesson" and step.cell in self._recorded:
            self._names.update(self._recorded[step.cell])
        else:
            self._execute(step, self._names)
        self._taught.update({n: self._names[n] for n in step.protected if n in self._names})

    def _check(self, step: Step) -> None:
        sys.settrace(None)
        sys.setprofile(None)
        taught = vars(builtins) | self._taught
        shadowed = {
            name: taught[name]
            for name in step.protected
            if name in taught and self._names.get(name, taught[name]) is not taught[name]
        }
        # The check gets the lesson's values; the student's functions keep the student's.
        names = self._names | shadowed if shadowed else self._names
        before = {name: names.get(name) for name in step.protected}
        try:
            self._execute(step, names)
        finally:
            # What one check defines, such as a helper, later checks may rely on.
            self._taught.update(
                {k: names[k] for k, v in before.items() if names.get(k, v) is not v}
            )
            self._names.update({k: v for k, v in names.items() if k not in shadowed})

    def run(self, step: Step) -> Result:
        result = Result()
        GALLERY.wanted, GALLERY.pictures = step.keep_figures, []
        sys.stdout = sys.stderr = output = FirstPrints(LONGEST_OUTPUT)
        try:
            if step.kind == "own":
                self._execute(step, self._names)
            elif step.kind == "check":
                self._check(step)
            else:
                self._teach(step)
            result.finished = True
        except BaseException as error:
            failure = error
        if step.kind in ("own", "check"):
            result.replaced = self._guard.restore()
        if not result.finished:
            _describe(failure, result)
        with suppress(Exception):
            result.output = output.getvalue()
            if step.ends_cell:
                GALLERY.show_all()
        result.figures = GALLERY.pictures
        return result


def _describe(error: BaseException, result: Result) -> None:
    result.error = next(c for c in type(error).__mro__ if c.__module__ == "builtins").__name__
    result.unanswered = isinstance(error, NotAnswered | NotImplementedError)
    if isinstance(error, CheckFailed):
        result.message, result.advice = str(error), str(error.advice)
        if error.__context__:
            result.error = type(error.__context__).__name__
    else:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"  in:  {frame.line}" for frame in frames if " cell " in frame.filename][-2:]
        result.message = "\n".join([traceback.format_exception_only(error)[-1].strip(), *lines])
    result.message, result.advice = result.message[:LONGEST_OUTPUT], result.advice[:LONGEST_OUTPUT]
