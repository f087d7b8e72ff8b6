"""Notice and undo changes to the functions that checks rely on."""

import sys
from itertools import repeat
from operator import is_
from types import FunctionType
from typing import Any

_LIBRARIES = ("builtins", "math", "numpy", "numpy.testing", "pandas.testing", "scipy.stats")
# Python's last result, and the seed that the worker sets for each check.
_CHANGING = ("_", "SEED")
_MISSING = object()
# The built-ins themselves may be among the things replaced.
_setattr, _all, _map = setattr, all, map


class Guard:
    """Remembers the libraries as they are now."""

    def __init__(self) -> None:
        self._modules = {
            name: module
            for name, module in sys.modules.items()
            if name in _LIBRARIES or name.partition(".")[0] == "course_utils"
        }
        self._watched: list[tuple[str, Any, dict[str, Any]]] = []
        for name, module in self._modules.items():
            is_ours = name not in _LIBRARIES
            members = {
                key: value
                for key, value in vars(module).items()
                if not key.startswith("__")
                and key not in _CHANGING
                and (is_ours or callable(value))
            }
            self._watched.append((name, module, members))
            for key, value in members.items():
                if is_ours and isinstance(value, type) and value.__module__ == name:
                    methods = {k: v for k, v in vars(value).items() if isinstance(v, FunctionType)}
                    self._watched.append((key, value, methods))
        self._code = [
            (f"{name}.{key}", value, value.__code__)
            for name, _, members in self._watched
            for key, value in members.items()
            if name not in _LIBRARIES and isinstance(value, FunctionType)
        ]

    def restore(self) -> list[str]:
        """Put back whatever was replaced, and return its names."""
        replaced = []
        for name, owner, members in self._watched:
            current = owner.__dict__
            # This runs after every step, so the usual case stays out of Python's own loops.
            if _all(_map(is_, _map(current.get, members, repeat(_MISSING)), members.values())):
                continue
            for key, value in members.items():
                if current.get(key, _MISSING) is not value:
                    _setattr(owner, key, value)
                    replaced.append(f"{name}.{key}")
        for name, function, code in self._code:
            if function.__code__ is not code:
                function.__code__ = code
                replaced.append(name)
        for name, module in self._modules.items():
            if sys.modules.get(name) is not module:
                sys.modules[name] = module
                replaced.append(name)
        return replaced
