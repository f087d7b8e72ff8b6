"""Run the lessons and their claims under other seeds, so that no conclusion is one seed's luck.

uv run python scripts/other_seeds.py [CHAPTER ...]
"""

import io
import re
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from itertools import chain
from pathlib import Path
from unittest.mock import patch

from threadpoolctl import threadpool_limits

from course_cli.chapter.layout import pick_chapter
from course_cli.chapter.model import nbgrader_field, source_paths
from course_cli.files import read_notebook

SEEDS = range(100, 120)


def failures(path: Path, seed: int) -> list[str]:
    names, found = {"__name__": "__main__"}, []
    for cell in read_notebook(path).cells:
        if cell.cell_type != "code" or nbgrader_field(cell, "grade"):
            continue
        source = cell.source
        if cell.id == "setup":
            source = re.sub(r"default_rng\(\d+\)", f"default_rng({seed})", source)
        try:
            with (
                redirect_stdout(io.StringIO()),
                patch("course_utils.plots.show"),
                patch("course_utils.plots.explore"),
            ):
                exec(source, names)
        except Exception as error:
            line = traceback.extract_tb(error.__traceback__)[1].lineno or 1
            found.append(f"{path.stem}, seed {seed}, {cell.id}: {source.splitlines()[line - 1]}")
    return found


def main() -> None:
    paths = source_paths(Path(__file__).parents[1])
    chosen = [paths[pick_chapter(paths, name)] for name in sys.argv[1:] or paths]
    failed = False
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=[1]) as pool:
        for path in chosen:
            found = list(chain.from_iterable(pool.map(partial(failures, path), SEEDS)))
            total = f"{path.stem}: {len(found)} failures under {len(SEEDS)} seeds"
            print(*found, total, sep="\n", flush=True)
            failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
