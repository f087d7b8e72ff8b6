"""Pick the notebook that counts from whatever one student handed in."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from course_cli.chapter.model import Chapter, nbgrader_field
from course_cli.errors import Unreadable
from course_cli.files import parse_notebook
from course_cli.grading.lms.download import File, unzipped
from course_cli.grading.own_files import own_files
from course_cli.running.answers import Work, WorkFinder
from course_cli.running.protocol import MEGABYTE
from course_cli.running.written import written_answers

MOST_NOTEBOOKS = 50
MOST_CELLS = 2000
MOST_TEXT_MB = 2
_MOST_MODULES = 20
_MOST_ZIPS = 3
_TIMESTAMP = "timestamp.txt"  # nbgrader adds it to what it collects.
_CODE_AND_DATA = {".py", ".pyc", ".toml", ".lock", ".csv", ".tsv", ".gz", ".json", ".npy", ".pkl"}


class NotThisChapter(Unreadable):
    """An upload's notebooks can be read, and none is of this chapter."""

    def __init__(self, message: str, chapter: str) -> None:
        super().__init__(message)
        self.chapter = chapter  # The one that it is, if the course has it.


@dataclass
class Chosen:
    notebook: Any
    work: Work
    modules: dict[str, bytes] = field(default_factory=dict)  # Their .py files beside it.
    files: dict[str, bytes] = field(default_factory=dict)  # What their code runs with.
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    other_work: list[Work] = field(default_factory=list)  # What only their other notebooks hold.
    other_files: list[File] = field(default_factory=list)  # Documents and pictures.


@dataclass(frozen=True)
class _Candidate:
    file: File
    work: Work
    chapter: Chapter

    @cached_property
    def answered(self) -> int:
        written = written_answers(self.chapter, self.work)
        defined = frozenset().union(*(own.binds for own in self.work.cells))
        return sum(
            bool(exercise.targets & defined or exercise.by_hand and written[exercise.id].answer)
            for exercise in self.chapter.exercises
        )

    @cached_property
    def sources(self) -> frozenset[str]:
        return frozenset(own.source.strip() for own in self.work.cells)

    @property
    def is_checkpoint(self) -> bool:
        return ".ipynb_checkpoints" in self.file.path.parts

    def rank(self) -> tuple[bool, bool, int, str]:
        return bool(self.sources), not self.is_checkpoint, self.answered, self.file.modified


def _lines(notebook: Any) -> set[str]:
    """Return the lines that tell a notebook's chapter, which its answers don't."""
    cells = (cell for cell in notebook.cells if not nbgrader_field(cell, "solution"))
    return {line.strip() for cell in cells for line in cell.source.splitlines()}


class Chooser:
    def __init__(self, chapter: Chapter, others: dict[str, Any]) -> None:
        self._chapter, self._finder = chapter, WorkFinder(chapter)
        own_name = chapter.path.name
        self._usual_names = (
            own_name,
            f"{chapter.source.assignment}/{own_name}",
            f"{chapter.name}.ipynb",
        )
        ours, theirs = _lines(chapter.notebook), {n: _lines(other) for n, other in others.items()}
        self._differences = {name: (ours - lines, lines - ours) for name, lines in theirs.items()}

    def choose(self, handed_in: list[File]) -> Chosen:
        """Return the notebook with the most answers, or raise with the reason why there is none."""
        files, problems = self._unpacked(handed_in)
        notebooks = [f for f in files if ".ipynb" in f.path.name.lower()]
        notebooks = notebooks or [f for f in files if f.path.suffix in ("", ".json", ".txt")]
        if len(notebooks) > MOST_NOTEBOOKS:
            raise Unreadable(f"There are more than {MOST_NOTEBOOKS} notebooks.")
        read, other_chapters = [], {}
        for file in notebooks:
            try:
                notebook = self._read(file)
                if other := self._other_chapter(notebook):
                    other_chapters[f"{file.path.name} is another chapter: {other}."] = other
                else:
                    read.append(_Candidate(file, self._finder.find(notebook), self._chapter))
            except Unreadable as error:
                if ".ipynb_checkpoints" not in file.path.parts:
                    problems.append(str(error))
        candidates = [candidate for candidate in read if candidate.work.recognised]
        if not candidates:
            lacking = f"holds none of the exercises of {self._chapter.name}."
            foreign = other_chapters | {f"{c.file.path.name} {lacking}": "" for c in read}
            names = ", ".join(file.path.name for file in files[:3])
            nothing = f"There is no notebook, only {names}." if files else "No file was handed in."
            message = " ".join([*problems, *foreign][:3]) or nothing
            if foreign and not problems:
                raise NotThisChapter(message, max(foreign.values()))
            raise Unreadable(message)

        best = candidates[0] if len(candidates) == 1 else max(candidates, key=_Candidate.rank)
        chosen = Chosen(self._read(best.file) if len(notebooks) > 1 else notebook, best.work)
        chosen.modules = _modules(files, best.file)
        rest_of_upload = [f for f in files if f not in notebooks and not _is_hidden(f)]
        own = own_files(self._chapter, best.work, best.file, rest_of_upload)
        chosen.files, chosen.notes, chosen.doubts = own.contents, own.notes, own.doubts
        chosen.other_files = [f for f in files if f not in notebooks and _is_document(f)]
        others = [c for c in read if not c.is_checkpoint and not c.sources <= best.sources]
        for rest in others:
            cells = [cell for cell in rest.work.cells if cell.source.strip() not in best.sources]
            chosen.other_work.append(replace(rest.work, cells=cells))
        if rivals := [other for other in others if other.work.recognised]:
            chosen.doubts.append(f"graded {best.file.path}, but {rivals[0].file.path} differs")
        elif best.is_checkpoint:
            chosen.doubts.append(f"the only work is in Jupyter's backup, {best.file.path}")
        elif len(notebooks) > 1 or best.file.path.as_posix() not in self._usual_names:
            chosen.notes.append(f"graded {best.file.path}")
        unread = [f for f in own.unused if not _is_document(f) and f.path.name != _TIMESTAMP]
        if names := ", ".join(f.path.name for f in unread[:5]):
            chosen.notes.append(f"kept, but not read: {names}")
        if problems and best.answered < len(self._chapter.exercises):
            chosen.doubts.append(f"more work may be in another file: {problems[0]}")
        return chosen

    def _unpacked(self, handed_in: list[File]) -> tuple[list[File], list[str]]:
        archives = [file for file in handed_in if file.path.suffix.lower() == ".zip"]
        files = [file for file in handed_in if file not in archives]
        problems = [f"{file.path.name} is one zip too many." for file in archives[_MOST_ZIPS:]]
        for archive in archives[:_MOST_ZIPS]:
            try:
                files += unzipped(archive)
            except Unreadable as error:
                problems.append(str(error))
        return files, problems

    def _read(self, file: File) -> Any:
        notebook = parse_notebook(file.read(), file.path.name)
        text = sum(len(cell.source) for cell in notebook.cells)
        if len(notebook.cells) > MOST_CELLS or text > MOST_TEXT_MB * MEGABYTE:
            raise Unreadable(
                f"{file.path.name} is over the limit of {MOST_CELLS:,} cells "
                f"or {MOST_TEXT_MB} MB of text."
            )
        return notebook

    def _other_chapter(self, notebook: Any) -> str:
        """Go by the lines in which two chapters differ, since they may share ids such as "q1"."""
        lines, leads = _lines(notebook), {"": 0.1}
        for name, differences in self._differences.items():
            ours, theirs = (len(lines & only) / max(len(only), 1) for only in differences)
            if ours < 0.5:
                leads[name] = theirs - ours
        return max(leads, key=lambda name: leads[name])


def _is_hidden(file: File) -> bool:
    return any(part.startswith(".") for part in file.path.parts)


def _is_document(file: File) -> bool:
    is_data = file.path.suffix.lower() in _CODE_AND_DATA or file.path.name == _TIMESTAMP
    return not (is_data or _is_hidden(file))


def _modules(files: list[File], notebook: File) -> dict[str, bytes]:
    beside = [
        file
        for file in files
        if file.path.parent == notebook.path.parent
        and file.path.suffix == ".py"
        and file.path.stem.isidentifier()
        and len(file.path.stem) < 60
        and file.open
        and not file.problem
        and file.size < MEGABYTE
    ]
    return {file.path.name: file.read() for file in beside[:_MOST_MODULES]}
