"""Run each chapter in a real kernel, with the model answers, and time it.

uv run python benchmarks/chapters.py
"""

import time
from datetime import datetime
from typing import Any

from measure import ROOT
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from course_cli.chapter.model import Role, load_chapter, source_paths

_PEAK_KB = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def seconds(cell: Any) -> float:
    times = cell.metadata.get("execution")
    if not times:
        return 0
    start, end = (datetime.fromisoformat(times[f"iopub.status.{s}"]) for s in ("busy", "idle"))
    return (end - start).total_seconds()


def main() -> None:
    print("| Chapter | Top to bottom | Slowest cell | Slowest visible check | Memory |")
    print("|---|--:|--:|--:|--:|")
    for name in source_paths(ROOT):
        chapter = load_chapter(ROOT, name)
        notebook = chapter.with_answers(chapter.model_answers)
        notebook.cells.append(new_code_cell(_PEAK_KB))
        start = time.perf_counter()
        cells = NotebookClient(notebook, force_raise_errors=True).execute().cells
        total = time.perf_counter() - start
        check = max(seconds(cells[cell.slot]) for cell in chapter.with_role(Role.CHECK))
        memory = int(cells[-1].outputs[0].text) / 1024
        slowest = max(map(seconds, cells))
        row = f"{total:.1f} s | {slowest:.1f} s | {check:.2f} s | {memory:.0f} MB"
        print(f"| {chapter.name} | {row} |")


if __name__ == "__main__":
    main()
