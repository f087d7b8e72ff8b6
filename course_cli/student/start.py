"""`course start`: give a student their own copy of the notebooks, and open it."""

import os
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from course_cli.errors import UserError
from course_cli.files import files_under


def student_notebooks() -> list[Path]:
    """Return the notebooks that an installed package carries, or those of a checkout."""
    package = Path(__file__).parents[1]
    for folder in (package / "notebooks", package.parent / "notebooks"):
        if paths := sorted(folder.glob("*.ipynb")):
            return paths
    raise UserError("This installation has no notebooks. In a checkout, run `course build`.")


def copy_notebooks(folder: Path) -> tuple[list[str], list[str]]:
    """Copy the notebooks that the folder lacks. Return the names copied, and those kept."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for your notebooks instead.")
    origin = student_notebooks()[0].parent
    copied, kept = [], []
    for source in files_under(origin):
        target = folder / source.relative_to(origin)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("xb") as stream:
                stream.write(source.read_bytes())
            copied.append(source.name)
        except FileExistsError:
            kept.append(source.name)
    return copied, kept


def open_lab(folder: Path, first_visit: bool) -> int:
    """Open the first chapter, or on later visits whatever the student left open."""
    page = f"/lab/tree/{student_notebooks()[0].name}" if first_visit else "/lab"
    options = ["--ServerApp.root_dir=.", "--log-level=ERROR", f"--LabApp.default_url={page}"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    # Another project's "python3" kernel would not have course_utils.
    environment = {**os.environ, "JUPYTER_PREFER_ENV_PATH": "1"}
    # So that `course` is found in JupyterLab's terminal.
    environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        while server.returncode is None:
            # Ctrl-C reaches Jupyter too, which asks before it stops.
            with suppress(KeyboardInterrupt):
                server.wait()
    return server.returncode
