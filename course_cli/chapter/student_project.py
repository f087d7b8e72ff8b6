"""The Python project in the release zip: the code, what it needs, and the help pages."""

import json
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from course_cli.files import files_under
from course_cli.installation import STUDENT_MARKER

PROJECT = "model-evaluation-course"
# Only names: the versions are those that pyproject.toml gives.
FOR_THE_LIBRARY = ("matplotlib", "numpy", "pandas", "pillow", "scikit-learn", "scipy")
FOR_STUDENTS = (
    *FOR_THE_LIBRARY,
    *("ipykernel", "ipython", "jupyterlab", "msgspec", "nbformat", "psutil", "rich", "typer"),
    "pyzmq",  # For `course start`.
    *("beautifulsoup4", "jinja2", "jiter", "openpyxl"),  # For `course compare`.
)
PLATFORMS = {"win32": ["AMD64"], "darwin": ["x86_64", "arm64"], "linux": ["x86_64", "aarch64"]}
HELP_PAGES = ("students.md", "anywhere.md", "compare.md")

_ROOT = Path(__file__).parents[2]
# A wheel carries these inside the package.
_CARRIED = [_ROOT / "course_cli" / name for name in ("docs", "notebooks", "released")]
_LINK = re.compile(r"\[([^\]]+)\]\((?!\w+:|#)([^)#]+)[^)]*\)")
_PYPROJECT = """\
[project]
name = "{name}"
version = "{version}"
requires-python = "{python}"
dependencies = {dependencies}

[project.scripts]
course = "course_cli.main:main"

[build-system]
requires = ["hatchling>=1.25"]
build-backend = "hatchling.build"

[tool.hatch.build.targets.wheel]
packages = ["course_utils", "course_cli"]

[tool.uv]
# Take only versions that come ready built for each system, so that nobody needs a compiler.
no-build = true
no-binary-package = ["{name}"]
required-environments = {environments}
# OneDrive refuses the hard links that uv would make.
link-mode = "copy"
"""


def requirements(names: tuple[str, ...]) -> list[str]:
    declared = metadata.requires(PROJECT) or []
    return [need for need in declared if re.split(r"[^\w.-]", need)[0] in names]


def _pyproject() -> str:
    about = metadata.metadata(PROJECT)
    environments = [
        f"sys_platform == '{system}' and platform_machine == '{machine}'"
        for system, machines in PLATFORMS.items()
        for machine in machines
    ]
    return _PYPROJECT.format(
        name=PROJECT,
        version=about["Version"],
        python=about["Requires-Python"],
        dependencies=json.dumps(requirements(FOR_STUDENTS), indent=4),
        environments=json.dumps(environments, indent=4),
    )


def _help_page(name: str) -> str:
    """A link to a page that students don't get becomes plain text."""
    folder = _CARRIED[0] if _CARRIED[0].is_dir() else _ROOT / "docs"
    text = (folder / name).read_text("utf-8")
    return _LINK.sub(lambda link: link[0] if link[2] in HELP_PAGES else link[1], text)


def project_files() -> Iterator[tuple[str, bytes]]:
    yield "pyproject.toml", _pyproject().encode()
    yield STUDENT_MARKER, b"This copy installs only what the students' commands need.\n"
    for name in HELP_PAGES:
        yield f"docs/{name}", _help_page(name).encode()
    for path in [*files_under(_ROOT / "course_utils"), *files_under(_ROOT / "course_cli")]:
        if not any(map(path.is_relative_to, _CARRIED)):
            yield path.relative_to(_ROOT).as_posix(), path.read_bytes()
