"""A number that is worked with as a student would: written down to three figures at each step."""

from collections.abc import Callable
from typing import Any


def _step(name: str, is_rounded: bool) -> Callable[..., Any]:
    def operate(*numbers: float) -> Any:
        result = getattr(float, name)(*numbers)
        if not isinstance(result, float):
            return result
        # Nobody rounds a count.
        return Hurried(f"{result:.3g}" if is_rounded and not result.is_integer() else result)

    return operate


class Hurried(float):
    """Products, quotients and powers are rounded. Sums and differences are exact."""


for _name in ("mul", "rmul", "truediv", "rtruediv", "pow", "rpow"):
    setattr(Hurried, f"__{_name}__", _step(f"__{_name}__", is_rounded=True))
for _name in ("add", "radd", "sub", "rsub", "neg", "abs"):
    setattr(Hurried, f"__{_name}__", _step(f"__{_name}__", is_rounded=False))
