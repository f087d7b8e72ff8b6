"""Run the `course` command from a notebook, where it may not be on the PATH."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def is_grading() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def run_course(words: list[str], folder: str | Path = ".") -> subprocess.CompletedProcess[str]:
    # In Colab the course is only unpacked, in a folder that a new Python would not search.
    start = "import sys; sys.path.append(sys.argv.pop(1)); import course_cli.__main__"
    # A kernel sets FORCE_COLOR, and a terminal's yellow is hard to read on a page.
    environment = {name: value for name, value in os.environ.items() if name != "FORCE_COLOR"}
    return subprocess.run(
        [sys.executable, "-c", start, Path(__file__).parents[1], *words],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        env=environment | {"PYTHONIOENCODING": "utf-8"},
    )


def course_compare(file: str | Path, options: str = "", *, keep_page: bool = True) -> None:
    """Run ``course compare`` from a notebook, and print its answer, or why it stopped.

    Parameters
    ----------
    file : str or Path
        The predictions.
    options : str
        What would follow the file's name in a terminal, such as ``"--truth gold --group day"``.
        Put quotes around a value that holds a space or a backslash.
    keep_page : bool, default True
        Whether to keep the page that it writes, which goes in the notebook's folder.
    """
    if is_grading():  # Confined code can't start a program.
        return print("`course compare` is not run at grading.")
    words = ["compare", str(Path(file).absolute()), *shlex.split(options)]
    with tempfile.TemporaryDirectory() as scratch:
        done = run_course(words, "." if keep_page else scratch)
        lost = [page.name for page in Path(scratch).iterdir()]
    for line in (done.stdout + done.stderr).splitlines():
        if not any(name in line for name in lost):
            print(line)
