"""IPython, as Jupyter's kernel drives it, except that it installs nothing and starts no program."""

import ast
import builtins
import linecache
import sys
import tempfile
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_cli.running.figures import GALLERY


@dataclass
class Cell:
    """One run of a cell. With ``statements``, only those run, and an error stops no other."""

    source: str
    statements: Collection[int] | None = None
    announce: Callable[[int], None] | None = None  # Told of each statement after the first.
    is_secret: bool = False  # Then the kernel keeps no trace of its text.
    filename: str = ""
    errors: list[BaseException] = field(default_factory=list)
    value: Any = None


class _LastValue(DisplayHook):
    def quiet(self) -> bool:
        return False  # IPython looks for the semicolon in the history, which has no checks.

    def compute_format_data(self, result: Any) -> Any:
        shell: Any = self.shell
        return shell.display_formatter.format(result, include={"text/plain"})

    def write_output_prompt(self) -> None:
        pass


class Kernel(InteractiveShell):
    _cell: Cell
    _check_names: dict[str, Any] | None = None

    @classmethod
    def start(cls) -> "Kernel":
        config = Config(HistoryManager={"enabled": False})
        kernel: Any = cls.instance(config=config, displayhook_class=_LastValue)
        as_text = kernel.display_formatter.formatters["text/plain"]
        as_text.for_type_by_name("matplotlib.figure", "Figure", GALLERY.keep)
        kernel.user_ns.update(exit=sys.exit, quit=sys.exit)
        return kernel  # type: ignore[no-any-return]

    def run(self, cell: Cell, names: dict[str, Any] | None = None) -> Cell:
        """``names`` are the cell's variables, if those are not the notebook's."""
        self._cell, self._check_names = cell, names
        notebook, asking = self.user_ns, builtins.input
        self.user_ns = notebook if names is None else names
        result = None
        scratch = tempfile.gettempdir()
        # Python may not notice a module that was written within the same tick of the clock.
        for place in [place for place in sys.path_importer_cache if place.startswith(scratch)]:
            del sys.path_importer_cache[place]
        try:
            python = self.transform_cell(cell.source)  # type: ignore[no-untyped-call]
            self._python = python
            running = self.run_cell_async(
                cell.source, store_history=not cell.is_secret, transformed_cell=python
            )
            may_wait = "await" in python or "async" in python
            if may_wait and self.should_run_async(cell.source, transformed_cell=python):
                result = self.loop_runner(running)
            else:
                running.send(None)
        except StopIteration as end:
            result = end.value
        except Exception as error:
            cell.errors.append(error)
        self.user_ns, self._check_names = notebook, None
        builtins.input = asking  # Jupyter's kernel sets it afresh for each cell.
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)
        cell.value = result and result.result
        return cell

    def count_secret_cell(self) -> None:
        """Give a check its place in `In`, where it looks for the cell above, but not its text."""
        history: Any = self.history_manager
        history.store_inputs(self.execution_count, "")
        self.execution_count += 1

    def forget(self, cell: Cell) -> None:
        linecache.cache.pop(cell.filename, None)
        self._cell, self._python, self.last_execution_result = Cell(""), "", None

    @property
    def user_global_ns(self) -> Any:
        return super().user_global_ns if self._check_names is None else self._check_names

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        cell, run = self._cell, super().run_ast_nodes
        if cell.filename:  # A magic is running a cell of its own.
            return bool(await run(nodelist, cell_name, interactivity, compiler, result))
        cell.filename = cell_name
        ends_in_a_value = bool(nodelist) and isinstance(nodelist[-1], ast.Expr)
        if ends_in_a_value and ";" in cell.source:
            is_quiet = DisplayHook.semicolon_at_end_of_expression(self._python)
            interactivity = "none" if is_quiet else interactivity
        if cell.statements is None:
            return bool(await run(nodelist, cell_name, interactivity, compiler))
        chosen = [(n, node) for n, node in enumerate(nodelist) if n in cell.statements]
        for number, node in chosen:
            if cell.announce and number != chosen[0][0]:
                cell.announce(number)
            await run(
                [node], cell_name, interactivity if node is nodelist[-1] else "none", compiler
            )
        return bool(cell.errors)

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Whatever Jupyter would show as an error is one, even if a magic goes on after it."""
        if error := sys.exception():
            self._cell.errors.append(error)

    showsyntaxerror = showindentationerror = showtraceback

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> None:
        raise PermissionError(f"Grading starts no program, so it has no output of: {cmd}")

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "inline"

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def reset(self, new_session: bool = True, aggressive: bool = False) -> None:
        """A student who resets runs their cells again by hand, which the file does not show."""
