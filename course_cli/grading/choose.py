"""Pick the notebook that counts from whatever one student handed in."""

from dataclasses import dataclass, field
from typing import Any

from course_cli.chapter.model import Chapter, likeness
from course_cli.errors import Unreadable
from course_cli.files import parse_notebook
from course_cli.grading.lms.download import File, unzipped
from course_cli.running.answers import WorkFinder
from course_cli.running.protocol import MEGABYTE
from course_cli.running.written import written_answers

MOST_NOTEBOOKS = 50
MOST_CELLS = 2000
MOST_TEXT_MB = 2
_MOST_MODULES = 20


@dataclass
class Choice:
    data: bytes
    notebook: Any
    modules: dict[str, bytes] = field(default_factory=dict)  # Their .py files beside it.
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Candidate:
    file: File
    work: frozenset[str]
    answered: int

    @property
    def is_checkpoint(self) -> bool:
        return ".ipynb_checkpoints" in self.file.path.parts


class Chooser:
    def __init__(self, chapter: Chapter, others: dict[str, Any]) -> None:
        self._chapter, self._others = chapter, others
        self._finder = WorkFinder(chapter)

    def choose(self, handed_in: list[File]) -> Choice:
        """Return the notebook with the most answers, or raise with the reason why there is none."""
        files, problems = self._unpacked(handed_in)
        notebooks = [f for f in files if ".ipynb" in f.path.name.lower()]
        notebooks = notebooks or [f for f in files if f.path.suffix in ("", ".json", ".txt")]
        if len(notebooks) > MOST_NOTEBOOKS:
            raise Unreadable(f"There are more than {MOST_NOTEBOOKS} notebooks.")
        candidates, other_chapters = [], []
        for file in notebooks:
            try:
                data = file.read()
                notebook = parse_notebook(data, file.path.name)
                if found := self._candidate(file, notebook):
                    candidates.append(found)
                else:
                    other_chapters.append(self._what_it_is(file, notebook))
            except Unreadable as error:
                if ".ipynb_checkpoints" not in file.path.parts:
                    problems.append(str(error))
        if not candidates:
            names = ", ".join(file.path.name for file in files[:3])
            nothing = f"There is no notebook, only {names}." if files else "No file was handed in."
            raise Unreadable(" ".join((problems + other_chapters)[:3]) or nothing)

        best = max(
            candidates,
            key=lambda c: (bool(c.work), not c.is_checkpoint, c.answered, c.file.modified),
        )
        if len(notebooks) > 1:
            data = best.file.read()
            notebook = parse_notebook(data, best.file.path.name)
        choice = Choice(data, notebook, _modules(files, best.file))
        rivals = [c for c in candidates if not c.is_checkpoint and not c.work <= best.work]
        if rivals:
            choice.doubts.append(f"graded {best.file.path}, but {rivals[0].file.path} differs")
        elif best.is_checkpoint:
            choice.doubts.append(f"the only work is in Jupyter's backup, {best.file.path}")
        elif len(notebooks) > 1 or best.file.path.as_posix() != f"{self._chapter.name}.ipynb":
            choice.notes.append(f"graded {best.file.path}")
        if problems and best.answered < len(self._chapter.exercises):
            choice.doubts.append(f"more work may be in another file: {problems[0]}")
        return choice

    def _unpacked(self, handed_in: list[File]) -> tuple[list[File], list[str]]:
        files = [file for file in handed_in if file.path.suffix.lower() != ".zip"]
        problems = []
        for archive in [file for file in handed_in if file not in files][:3]:
            try:
                files += unzipped(archive)
            except Unreadable as error:
                problems.append(str(error))
        return files, problems

    def _candidate(self, file: File, notebook: Any) -> _Candidate | None:
        text = sum(len(cell.source) for cell in notebook.cells)
        if len(notebook.cells) > MOST_CELLS or text > MOST_TEXT_MB * MEGABYTE:
            raise Unreadable(
                f"{file.path.name} is over the limit of {MOST_CELLS:,} cells "
                f"or {MOST_TEXT_MB} MB of text."
            )
        if self._other_chapter(notebook) or not (work := self._finder.find(notebook)).recognised:
            return None
        defined = frozenset().union(*(own.binds for own in work.cells))
        written = written_answers(self._chapter, work)
        answered = sum(
            bool(exercise.targets & defined or (exercise.by_hand and written[exercise.id].answer))
            for exercise in self._chapter.exercises
        )
        return _Candidate(file, frozenset(own.source.strip() for own in work.cells), answered)

    def _other_chapter(self, notebook: Any) -> str:
        """Go by the text, since chapters may share cell ids such as "q1"."""
        ours = likeness(self._chapter.release, notebook)
        if ours < 0.5:
            shares = {name: likeness(other, notebook) for name, other in self._others.items()}
            if shares and max(shares.values()) > ours + 0.1:
                return max(shares, key=lambda name: shares[name])
        return ""

    def _what_it_is(self, file: File, notebook: Any) -> str:
        if other := self._other_chapter(notebook):
            return f"{file.path.name} is another chapter: {other}."
        return f"{file.path.name} holds none of the exercises of {self._chapter.name}."


def _modules(files: list[File], notebook: File) -> dict[str, bytes]:
    beside = [
        file
        for file in files
        if file.path.parent == notebook.path.parent
        and file.path.suffix == ".py"
        and file.path.stem.isidentifier()
        and len(file.path.stem) < 60
        and file.open
        and file.size < MEGABYTE
    ]
    return {file.path.name: file.read() for file in beside[:_MOST_MODULES]}
