import os
import shutil
import subprocess
import tomllib
import zipfile

import pytest
import yaml
from helpers import CHAPTERS, HOMEWORK, KERNEL, ROOT, save
from nbformat.v4 import new_notebook

from course_cli.chapter.model import load_chapter

needs_uv = pytest.mark.skipif(not shutil.which("uv"), reason="uv is not installed")


def test_environment_yml_matches_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {line.replace("matplotlib-base", "matplotlib") for line in conda + pip["pip"]}
    # pip adds what is for one platform only, when it installs the course itself.
    assert listed == {
        "pip",
        "--editable .",
        "python" + project["project"]["requires-python"],
        *(need for need in project["project"]["dependencies"] if ";" not in need),
        *project["dependency-groups"]["dev"],
    }


def assert_works_when_installed(requirement, folder):
    environment = folder / "environment"
    subprocess.run(["uv", "venv", "-q", environment], cwd=folder, check=True)
    subprocess.run(
        ["uv", "pip", "install", "-q", "-p", environment, requirement], cwd=folder, check=True
    )
    command = environment / ("Scripts" if os.name == "nt" else "bin") / "course"
    subprocess.run([command, "start", "--no-lab"], cwd=folder, check=True)
    assert sorted(path.stem for path in (folder / "my-course").iterdir()) == CHAPTERS
    path, chapter = folder / "my-course/04-intervals.ipynb", load_chapter(ROOT, "04")
    assert subprocess.run([command, "check", path], cwd=folder).returncode == 1
    save(chapter.with_answers(chapter.model_answers | {"setup": "print(true_error)"}), path)
    assert subprocess.run([command, "check", path], cwd=folder).returncode == 0
    return command


@needs_uv
@pytest.mark.slow
def test_a_wheel(tmp_path):
    subprocess.run(["uv", "build", "-q", "--out-dir", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        notebooks = [archive.read(name) for name in archive.namelist() if name.endswith(".ipynb")]
        assert not any("solutions" in name for name in archive.namelist())
    assert len(notebooks) == len(CHAPTERS) and not any(b"### BEGIN" in text for text in notebooks)
    command = assert_works_when_installed(wheel, tmp_path)

    own = tmp_path / "own"
    save(new_notebook(cells=HOMEWORK, metadata=KERNEL), own / "source/hw/hw.ipynb")
    subprocess.run([command, "release", "own.zip"], cwd=own, check=True)
    with zipfile.ZipFile(own / "own.zip") as archive:
        names = [name.partition("/")[2] for name in archive.namelist()]
    assert [name for name in names if name.endswith(".ipynb")] == ["course_cli/notebooks/hw.ipynb"]
    pages = [name for name in names if "docs/" in name]
    assert pages == ["docs/students.md", "docs/anywhere.md", "docs/compare.md"]


@needs_uv
@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_git_url(tmp_path):
    assert_works_when_installed(f"git+{ROOT.as_uri()}", tmp_path)
