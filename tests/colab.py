"""A stand-in for Colab: its pinned versions, its upload dialogue, and its way of saving."""

import copy
import json
import subprocess
import sys

from helpers import write_files
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

# From pip-freeze.txt in googlecolab/backend-info.
PINS = [
    "beautifulsoup4==4.13.5",
    "ipykernel==6.17.1",
    "ipython==7.34.0",
    "jinja2==3.1.6",
    "jiter==0.18.0",
    "matplotlib==3.10.0",
    "nbformat==5.11.1",
    "numpy==2.1.3",
    "openpyxl==3.1.5",
    "pandas==2.2.3",
    "psutil==5.9.5",
    "rich==13.9.4",
    "scikit-learn==1.6.1",
    "scipy==1.16.3",
    "typer==0.27.3",
]
# Like google/colab/files.py in googlecolab/colabtools, it saves each file under a name not yet taken.
UPLOAD = """
import itertools
import pathlib

def upload():
    chosen = {}
    for path in pathlib.Path("../chosen").glob("*"):
        names = (f"{path.stem} ({n}){path.suffix}" if n else path.name for n in itertools.count())
        name = next(name for name in names if not pathlib.Path(name).exists())
        pathlib.Path(name).write_bytes(chosen.setdefault(name, path.read_bytes()))
    return chosen
"""


def pinned_python(folder, version=sys.executable):
    subprocess.run(["uv", "venv", "-q", "--no-project", "-p", version, folder], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "-p", folder, *PINS], cwd=folder, check=True)
    return folder / "bin" / "python"


class Colab:
    """One machine. Its files stay from one run to the next, as when a session restarts."""

    def __init__(self, python, folder):
        self.folder, self.content = folder, folder / "content"
        self.content.mkdir(parents=True)
        start = [str(python), "-m", "ipykernel", "-f", "{connection_file}"]
        kernel = {
            "argv": [*start, "--IPKernelApp.exec_lines=import google.colab"],
            "display_name": "Colab",
            "language": "python",
            "env": {"PYTHONPATH": str(folder / "mock"), "IPYTHONDIR": str(folder / "ipython")},
        }
        files = {
            "mock/google/colab/files.py": UPLOAD,
            "kernels/colab/kernel.json": json.dumps(kernel),
        }
        write_files(folder, files)

    def run(self, notebook, chosen=None):
        """Return the notebook, run. ``chosen`` is what the student picks if asked for a file."""
        for path in self.folder.glob("chosen/*"):
            path.unlink()
        write_files(self.folder / "chosen", chosen or {})
        specs = KernelSpecManager(kernel_dirs=[str(self.folder / "kernels")])
        manager = KernelManager(kernel_name="colab", kernel_spec_manager=specs)
        client = NotebookClient(copy.deepcopy(notebook), km=manager, allow_errors=True, timeout=900)
        return client.execute(cwd=self.content, cleanup_kc=True)


def shown(cell):
    """Return what a cell printed, with any error as the student sees it."""
    parts = (
        output.get("text") or "\n".join(output.get("traceback", [])) for output in cell.outputs
    )
    return "".join(parts)


def downloaded(notebook, keeps_metadata):
    """Colab writes format 4.0, with an id of its own in each cell's metadata."""
    saved = copy.deepcopy(notebook)
    saved.nbformat_minor = 0
    saved.metadata = {
        "colab": {"provenance": []},
        "kernelspec": {"name": "python3", "display_name": "Python 3"},
    }
    for number, cell in enumerate(saved.cells):
        del cell["id"]
        cell.metadata = (cell.metadata if keeps_metadata else {}) | {"id": f"aB3_x{number:07}"}
    return saved
