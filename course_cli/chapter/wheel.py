"""A wheel of `course_utils` and `course compare`, for Colab and for Python in the browser."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from course_cli.chapter.colab import EDITION_PREFIX, EDITIONS_FILE, WHEEL_NAME
from course_cli.chapter.handout import Handout
from course_cli.chapter.student_project import FOR_THE_LIBRARY, requirements
from course_cli.files import files_under, zipped

# Colab has the packages that `course compare` imports, and the browser never runs it.
_PARTS = (
    "course_utils",
    "course_cli/*.py",
    "course_cli/compare",
    *(f"course_cli/running/{name}.py" for name in ("__init__", "launch", "protocol")),
)
_INFO = "course_utils-1.dist-info"
_METADATA = "Metadata-Version: 2.1\nName: course_utils\nVersion: 1\n"
_WHEEL = "Wheel-Version: 1.0\nGenerator: course\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class Wheel(NamedTuple):
    name: str
    content: bytes


def _record(files: dict[str, bytes]) -> str:
    lines = []
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        lines.append(f"{name},sha256={digest.decode()},{len(content)}\n")
    return "".join([*lines, f"{_INFO}/RECORD,,\n"])


def library_wheel(handouts: Sequence[Handout]) -> Wheel:
    """Return the wheel that goes with these chapters. The same input gives the same bytes."""
    root = Path(__file__).parents[2]
    paths = [path for part in _PARTS for found in root.glob(part) for path in files_under(found)]
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(paths)}
    # It serves these chapters as they are now, and as they were ever handed out.
    prints = {known for handout in handouts for known in handout.prints | handout.chapter.released}
    editions = sorted(known for known in prints if known.startswith(EDITION_PREFIX))
    files[EDITIONS_FILE] = "\n".join(editions).encode()
    needs = "".join(f"Requires-Dist: {need}\n" for need in requirements(FOR_THE_LIBRARY))
    files[f"{_INFO}/METADATA"] = (_METADATA + needs).encode()
    files[f"{_INFO}/WHEEL"] = _WHEEL.encode()
    return Wheel(WHEEL_NAME, zipped(files | {f"{_INFO}/RECORD": _record(files).encode()}))
