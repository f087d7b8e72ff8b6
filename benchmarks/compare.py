"""The speed of `compare_models` beside arch's model confidence set, and of `course compare`.

uv run --with arch python benchmarks/compare.py
"""

import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import run

from course_utils import compare_models
from course_utils.best_set import best_set
from course_utils.entrants import entrants
from course_utils.pairs import compare_pairs

_MODELS = 20
_ROWS = 1_000_000


def mistakes(rows: int, rng: np.random.Generator) -> dict[str, Any]:
    """Errors from 10% to 12%, of models that find the same rows hard."""
    hardness = rng.beta(0.3, 2.7, rows)
    rates = enumerate(np.linspace(1, 1.2, _MODELS))
    return {f"m{place}": rng.random(rows) < hardness * rate for place, rate in rates}


def beside_arch(rows: int) -> str:
    from arch.bootstrap import MCS

    losses = pd.DataFrame(mistakes(rows, np.random.default_rng(0))).astype(float)

    def the_set() -> Any:
        return best_set(compare_pairs(entrants(None, losses, None, None, None, False)), 0.95).kept

    def archs() -> Any:
        # Blocks of one row, since the rows are independent. The rest are arch's defaults.
        peer = MCS(losses, size=0.05, block_size=1, bootstrap="circular", seed=0)
        peer.compute()
        return peer.included

    def everything() -> Any:
        return compare_models(None, losses, higher_is_better=False)

    calls = the_set, archs, everything
    ours, peers, whole = (1000 * min(timeit.repeat(call, number=1, repeat=3)) for call in calls)
    times = f"{ours:.1f} ms | {peers:,.0f} ms | {peers / ours:.0f} | {whole:.0f} ms"
    return f"| {rows:,} | {times} | {len(the_set())} and {len(archs())} |"


def the_command(folder: Path) -> None:
    rng = np.random.default_rng(0)
    late, wrong, ids = rng.random(_ROWS) < 0.25, mistakes(_ROWS, rng), np.arange(_ROWS)
    about = {"id": [f"row-{n}" for n in ids], "day": ids % 365, "region": ids % 10}

    def table(truth: Any, models: dict[str, Any]) -> pd.DataFrame:
        return pd.DataFrame(about | {"gold": truth} | models)

    words = np.array(["on time", "late"], dtype=object)
    labels = table(words[1 * late], {m: words[1 * (late ^ w)] for m, w in wrong.items()})
    labels.to_csv(folder / "labels.csv", index=False)
    labels.to_json(folder / "labels.jsonl", orient="records", lines=True)
    chances = {m: (0.5 * (late ^ w) + rng.random(_ROWS) / 2).round(4) for m, w in wrong.items()}
    table(1 * late, chances).drop(columns=["day", "region"]).to_csv(
        folder / "chances.csv", index=False
    )
    print("\n| File | Options | Time | Memory |\n|---|---|--:|--:|")
    for name, options in [
        ("labels.csv", "--metric error"),
        ("labels.csv", "--metric f1 --positive late"),
        ("labels.csv", "--metric f1 --positive late --group day --by region"),
        ("labels.csv", "--metric macro_f1"),
        ("labels.jsonl", "--metric error"),
        ("chances.csv", "--metric log_loss"),
        ("chances.csv", "--metric auc"),
    ]:
        arguments = "compare", name, "--truth", "gold", *options.split()
        seconds, megabytes = run("course_cli", *arguments, cwd=folder)
        file = f"{name}, {(folder / name).stat().st_size / 1e6:.0f} MB"
        print(f"| {file} | `{options}` | {seconds:.1f} s | {megabytes:,.0f} MB |", flush=True)


if __name__ == "__main__":
    print("| Rows | The set | arch | Times faster | With all the intervals | Models kept |")
    print("|--:|--:|--:|--:|--:|--:|")
    for size in (1000, 10_000, 100_000):
        print(beside_arch(size), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        the_command(Path(scratch))
