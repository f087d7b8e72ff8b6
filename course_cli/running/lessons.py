"""Run a chapter's lesson once, so that each notebook gets its variables without running it."""

import copy
import pickle
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from course_cli.chapter.code import parse
from course_cli.running.kernel import Cell, Kernel
from course_cli.running.protocol import Step


def _checksum(value: Any) -> int | None:
    """Return a number that changes when the value does, or None for a module and the like."""
    arrays: list[pickle.PickleBuffer] = []
    with suppress(Exception):
        parts: list[Any] = [pickle.dumps(value, protocol=5, buffer_callback=arrays.append)]
        return hash(tuple(zlib.crc32(part) for part in parts + [array.raw() for array in arrays]))
    return None


def record(kernel: Kernel, lessons: Sequence[Step]) -> dict[int, dict[str, Any]]:
    """Return a copy of whatever each cell sets or changes."""
    names = kernel.user_ns
    start, recorded = dict(names), {}
    for step in lessons:
        before, code = dict(names), parse(step.python)
        named = code.uses | code.binds
        checksums = {
            name: _checksum(value)
            for name, value in before.items()
            if name in named or isinstance(value, np.random.Generator)
        }
        kernel.run(Cell(step.python, is_secret=True))
        recorded[step.cell] = {
            name: value if _checksum(value) is None else copy.deepcopy(value)
            for name, value in names.items()
            if name in step.protected
            or value is not before.get(name)
            or (name in checksums and checksums[name] != _checksum(value))
        }
    names.clear()
    names.update(start)
    return recorded
