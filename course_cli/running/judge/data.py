"""A student's values as plain data. Reading them runs nothing of the student's, unlike pickle."""

import re
import sys
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np

from course_cli.running.protocol import MEGABYTE

LARGEST_MESSAGE_MB = 32
LARGEST_MESSAGE = LARGEST_MESSAGE_MB * MEGABYTE
_PLAIN_DTYPE = re.compile(r"[<>|][biufcSUMm]\d+(\[\w+\])?")
_SCALARS = {type(None), bool, int, float, str, bytes}
_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_EXACT: dict[str, Any] = {
    "int": lambda text: int(text, 16),
    "Fraction": Fraction,
    "Decimal": Decimal,
}


def _write_array(array: Any, other: Callable[[Any], Any]) -> list[Any]:
    if _PLAIN_DTYPE.fullmatch(array.dtype.str):
        return ["array", array.dtype.str, array.shape, array.tobytes()]
    return ["objects", array.shape, write(array.ravel().tolist(), other)]


def write(value: Any, other: Callable[[Any], Any]) -> Any:
    """Return a scalar, or a list that starts with a tag. ``other`` writes what is not data."""
    kind = type(value)
    if value is None or kind in (bool, float, bytes) or kind is str and value.isascii():
        return value
    if kind is tuple:  # Every message is one.
        return ["tuple", *[write(item, other) for item in value]]
    if isinstance(value, np.generic):
        return ["scalar", _write_array(np.asarray(value), other)]
    if isinstance(value, np.ndarray):
        return _write_array(np.asarray(value), other)
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if callable(value):
        return other(value)
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) < 2**63 else ["int", hex(value)]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return ["record", kind.__name__, value._fields, write(tuple(value), other)]
    for tag, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return [tag, *(write(item, other) for item in value)]
    if isinstance(value, Mapping):
        return ["dict", write(list(value), other), write(list(value.values()), other)]
    if kind in (Fraction, Decimal):
        return [kind.__name__, str(value)]
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    if isinstance(value, Sequence | Set):
        return write(set(value) if isinstance(value, Set) else list(value), other)
    if pandas := sys.modules.get("pandas"):
        if isinstance(value, pandas.Series):
            return ["Series", write((value.to_numpy(), value.index.to_numpy(), value.name), other)]
        if isinstance(value, pandas.DataFrame):
            columns = [column.to_numpy() for _, column in value.items()]
            return ["DataFrame", write((columns, value.index.to_numpy(), [*value.columns]), other)]
    if hasattr(kind, "__array__"):
        return _write_array(np.asarray(value), other)
    return other(value)


def read(data: Any, other: Callable[[Any], Any]) -> Any:
    """Undo `write`. Anything else raises, whatever the bytes were."""
    if type(data) in _SCALARS:
        return data
    match data:
        case ["list" | "tuple" | "set" | "frozenset" as tag, *items]:
            return _COLLECTIONS[tag]([read(item, other) for item in items])
        case ["array", str(dtype), list(shape), bytes(raw)] if _PLAIN_DTYPE.fullmatch(dtype):
            return np.frombuffer(raw, dtype).reshape(shape).copy()
        case ["scalar", ["array" | "objects", *_] as array]:
            return read(array, other)[()]
        case ["dict", ["list", *_] as keys, ["list", *_] as values]:
            return dict(zip(read(keys, other), read(values, other), strict=True))
        case ["objects", list(shape), ["list", *_] as items]:
            return np.fromiter(read(items, other), object).reshape(shape)
        case ["record", str(name), list(fields), ["tuple", *_] as items]:
            record: Any = namedtuple(name, fields, rename=True)  # type: ignore[misc]
            return record(*read(items, other))
        case [str(tag), str(text)] if tag in _EXACT:
            return _EXACT[tag](text)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["Series" | "DataFrame" as tag, ["tuple", *_] as parts]:
            import pandas as pd

            values, index, names = read(parts, other)
            if tag == "Series":
                return pd.Series(values, index, name=names)
            return pd.DataFrame(dict(enumerate(values)), index).set_axis(names, axis="columns")
    return other(data)
