import sys
from subprocess import CompletedProcess

import numpy as np
import pandas as pd
import pytest

from course_cli.main import main


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    """Run `course compare` in this process, on a DataFrame, some text, some bytes or a file."""
    monkeypatch.chdir(tmp_path)

    def run(content, options="--truth gold", name="p.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        monkeypatch.setattr(sys, "argv", ["course", "compare", name, *options.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return CompletedProcess(sys.argv, stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def tickets():
    """Three classes. The forest and the net are close, and the tree is far behind."""
    rng = np.random.default_rng(0)
    gold = rng.choice(["refund", "café", "late delivery"], 200)
    noise = {"forest": 0.15, "net": 0.2, "tree": 0.6}
    models = {
        m: np.where(rng.random(200) < p, rng.choice(gold, 200), gold) for m, p in noise.items()
    }
    region = rng.choice(["north", "south"], 200)
    return pd.DataFrame({"id": range(200), "region": region, "gold": gold} | models)


@pytest.fixture
def prices():
    rng = np.random.default_rng(1)
    gold = rng.uniform(500, 3000, 60)
    return pd.DataFrame(
        {"gold": gold, "a": rng.normal(gold, 50), "b": rng.normal(gold, 150)}
    ).round(2)


@pytest.fixture
def chances():
    rng = np.random.default_rng(2)
    gold = rng.integers(2, size=300)
    models = {
        m: rng.normal(0.3 + 0.4 * gold, sd).clip(0.01, 0.99) for m, sd in [("a", 0.15), ("b", 0.4)]
    }
    return pd.DataFrame({"gold": gold} | models).round(3)


@pytest.fixture
def chances_of_0(chances):
    return chances.assign(a=1 - chances.a, b=1 - chances.b).round(3)
