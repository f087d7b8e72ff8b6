"""Give code that forgot its seed the same numbers on every run."""

import os
import random
from typing import Any

import numpy as np

# Not a seed that an exercise would ask for, so that forgetting to set one is still a mistake.
_SEED = 0x5EED_F00D
_entropy = random.Random()
_seed_python = random.Random.seed


def _seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed_python(self, _entropy.getrandbits(128) if a is None else a, version)


def fix_chance() -> None:
    """Seed the global generators, and replace the system's entropy, which seeds all others."""
    restart_entropy(0)
    os.urandom = vars(random)["_urandom"] = _entropy.randbytes
    random.Random.seed = _seed  # type: ignore[method-assign]
    random.seed = vars(random)["_inst"].seed
    random.seed(_SEED)
    np.random.seed(_SEED)


def restart_entropy(check_seed: int) -> None:
    """What one answer draws then changes nothing for the next."""
    _entropy.seed(_SEED + 1 + check_seed)
