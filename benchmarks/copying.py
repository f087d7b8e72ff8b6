"""Plant copied work in simulated classes, and count the pairs that are found and the false ones.

uv run python benchmarks/copying.py [--classes 50] [--first-seed 100] [--graded DIR]
"""

import argparse
import re
import sys
import time
import zipfile
from collections import Counter
from pathlib import Path

from measure import ROOT, run

from course_cli.chapter.model import load_chapter
from course_cli.files import notebook_text
from course_cli.grading.copying.pairs import alike_pairs

sys.path.append(str(ROOT / "tests"))
from simulated_copying import HARDEST, WAYS, Simulation


def compare(simulation: Simulation, seeds: range, size: int, ways: tuple[str, ...]) -> None:
    found, false, seconds, missed = [], [], [], Counter[str]()
    for seed in seeds:
        works, planted = simulation.a_class(seed, size, ways)
        scripts, start = simulation.scripts(works), time.process_time()
        pairs = alike_pairs(simulation.chapter, scripts)
        seconds.append(time.process_time() - start)
        listed = {frozenset(script.name for script in pair.scripts) for pair in pairs}
        found.append(len(listed & planted.keys()))
        false.append(len(listed - planted.keys()))
        missed.update(way for pair, way in planted.items() if pair not in listed)
    good = sum(hits >= 0.9 * len(ways) and n <= 2 for hits, n in zip(found, false, strict=True))
    print(
        f"{len(seeds)} classes of {size}, {len(ways)} planted: found {sum(found) / len(seeds):.1f} "
        f"(fewest {min(found)}), false {sum(false) / len(seeds):.2f} (most {max(false)}); nine in "
        f"ten with at most two false in {good}; {min(seconds):.2f} s; missed {dict(missed)}"
    )


def through_the_command(simulation: Simulation, seed: int, folder: Path) -> None:
    works, planted = simulation.a_class(seed, 200)
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "class.zip", "w") as archive:
        for name, work in works.items():
            archive.writestr(f"{name}.ipynb", notebook_text(simulation.notebook(work)))
    run("course_cli", "grade", "04", "class.zip", "--course", ROOT, "--timeout", 3, cwd=folder)
    page = (folder / "grading" / simulation.chapter.name / "copied.html").read_text("utf-8")
    listed = set(map(frozenset, re.findall(r"(s\d{4}) and (s\d{4})", page)))
    print(
        f"course grade, 200 students, 10 planted: found {len(listed & planted.keys())}, false "
        f"{len(listed - planted.keys())}; said to have solutions/: {page.count('and solutions/')}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=100, help="0 to 19 served for tuning")
    parser.add_argument("--graded", type=Path, help="grade one class for real, in this new folder")
    options = parser.parse_args()
    simulation = Simulation(load_chapter(ROOT, "04"))
    if options.graded:
        through_the_command(simulation, options.first_seed, options.graded)
        return
    seeds = range(options.first_seed, options.first_seed + options.classes)
    compare(simulation, seeds, 200, WAYS * 2)
    compare(simulation, seeds, 30, ())
    compare(simulation, seeds, 8, ())
    compare(simulation, seeds[:10], 200, (HARDEST,) * 10)
    compare(simulation, seeds[:5], 1000, WAYS * 2)


if __name__ == "__main__":
    main()
