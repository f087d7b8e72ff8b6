"""Turn what was found in a notebook into the answers that people see, and marks belong to."""

import ast
import base64
import mimetypes
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import nh3

from course_cli.chapter.beside import Use
from course_cli.chapter.code import parse
from course_cli.chapter.model import Chapter, Exercise, Role
from course_cli.errors import Unreadable
from course_cli.grading.choose import Chosen
from course_cli.grading.lms.download import File
from course_cli.grading.results import Answer, Doubt, Piece, Result, digest
from course_cli.running import protocol
from course_cli.running.answers import OwnCell
from course_cli.running.examination import Examination
from course_cli.running.written import Passage, remarks, written_answers

_MOST_FILES = 20
_PICTURES = {"image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml"}


def _tree(source: str) -> str:
    """Write code so that only its syntax tree counts, or its every line if it has none."""
    code = parse(source)
    if code.error:
        return ascii([line.rstrip() for line in source.splitlines() if line.strip()])
    # Each version of Python adds empty fields to the tree, and writes its own dump another way.
    parts: list[object] = []
    for node in ast.walk(ast.parse(code.python)):
        parts.append(type(node).__name__)
        for name, value in ast.iter_fields(node):
            items = value if isinstance(value, list) else [] if value is None else [value]
            if items:
                parts += [name, [() if isinstance(item, ast.AST) else item for item in items]]
    return ascii(parts).replace(" ", "_")


def _identity(piece: Piece) -> list[str]:
    """In what a person marks, comments may be the answer. What code draws follows from it."""
    if piece.is_code:
        return [_tree(piece.text), *(text for _, text in remarks(piece.text))]
    return [piece.text, piece.file, *piece.pictures.values()]


def _printed(ran: protocol.Result) -> str:
    return ran.output + ("" if ran.finished else f"{ran.stopped or ran.message}\n")


def _saved_outputs(outputs: Sequence[Mapping[str, str]], ran_well: bool) -> str:
    """Return tables, maths and Markdown, and also plain text if our run failed to make it."""
    parts = []
    for output in outputs:
        if rich := output.get("text/markdown") or output.get("text/latex"):
            parts.append(rich)
        elif "text/html" in output:
            parts.append(" ".join(nh3.clean(output["text/html"]).split()))
        elif not ran_well:
            parts.append(textwrap.indent(output.get("text/plain", ""), "    "))
    return "\n\n".join(parts).strip("\n")[: 4 * protocol.LONGEST_OUTPUT]


class _Exhibits:
    def __init__(
        self, chapter: Chapter, chosen: Chosen, found: Examination, keep: Callable[[bytes], str]
    ) -> None:
        self._chapter, self._chosen, self._found, self._keep = chapter, chosen, found, keep
        self._written = written_answers(chapter, found.work)

    @cached_property
    def whole(self) -> str:
        """The digest of everything that is graded, whichever release the chapter is at."""
        cells = self._chosen.notebook.cells
        texts = (ascii([line.rstrip() for line in cell.source.splitlines()]) for cell in cells)
        pasted = (ascii(cell.get("attachments") or "") for cell in cells)
        modules = map(ascii, sorted(self._chosen.modules.items()))
        return digest(*(text.replace(" ", "_") for text in [*texts, *pasted, *modules]))

    def _kept(self, pictures: Mapping[str, str]) -> dict[str, str]:
        return {name: self._keep(data.encode(errors="replace")) for name, data in pictures.items()}

    def _file(self, file: File) -> Piece:
        kind, suffix = mimetypes.guess_type(file.path.name)[0], file.path.suffix.lower()[:10]
        piece = Piece(place="a file that came with the notebook")
        try:
            content = file.read()
        except Unreadable:
            return Piece(
                f"A {suffix} file that was too large or damaged to keep.", False, piece.place
            )
        if kind in _PICTURES:
            address = f"data:{kind};base64,{base64.b64encode(content).decode()}"
            piece.pictures = self._kept({"picture": address})
        else:
            piece.text, piece.file = suffix, self._keep(content)
        return piece

    @cached_property
    def _files(self) -> dict[str, Piece]:
        ours = {path.name for path in self._chapter.data_files} if self._chosen.other_files else ()
        files = [f for f in self._chosen.other_files if not set(f.path.parts).intersection(ours)]
        files.sort(key=lambda file: len(file.path.parts))
        pieces = {file.path.as_posix(): self._file(file) for file in files[:_MOST_FILES]}
        if more := len(files[_MOST_FILES:]):
            pieces[""] = Piece(f"There are {more} more files in the upload.", place="other files")
        return pieces

    @cached_property
    def cells(self) -> dict[OwnCell, Piece]:
        return {own: self.piece(own) for own in self._found.work.cells if not own.inherited}

    def piece(self, own: OwnCell, text: str | None = None, is_code: bool | None = None) -> Piece:
        is_code = bool(own.code) if is_code is None else is_code
        ran = is_code and self._found.outputs.get(own.index) or protocol.Result(finished=True)
        drawn = dict.fromkeys(ran.figures)
        figures = {f"figure {n}": f"data:image/png;base64,{png}" for n, png in enumerate(drawn)}
        piece = Piece(
            own.source if text is None else text,
            is_code,
            f"cell {own.index + 1}",
            # What the student saw is kept too, if our run drew less.
            self._kept(figures if len(figures) >= len(own.pictures) else figures | own.pictures),
        )
        piece.output = _printed(ran)
        if is_code:
            piece.saved = _saved_outputs(own.saved_outputs, ran.finished)
        for path, file in self._files.items():
            name = path.rpartition("/")[2]
            if file.pictures and re.search(rf"""[(/"']{re.escape(name)}""", piece.text):
                piece.pictures.setdefault(name, file.pictures["picture"])
        return piece

    def from_another_notebook(self, own: OwnCell) -> Piece:
        return Piece(own.source, bool(own.code), "another notebook", self._kept(own.pictures))

    def _pieces(self, passages: Sequence[Passage]) -> list[Piece]:
        return [self.piece(passage.cell, passage.text, passage.is_code) for passage in passages]

    def _marked_by_hand(self, exercise: Exercise) -> Answer:
        written = self._written[exercise.id]
        answer = Answer("", self._pieces(written.answer), self._pieces(written.elsewhere))
        answer.attempted = bool(answer.pieces)
        shown = {picture for piece in answer.pieces for picture in piece.pictures.values()}
        files = [f for f in self._files.values() if not shown.intersection(f.pictures.values())]
        if exercise.cell.is_code:
            theirs = "\n".join(own.source for own in self._found.work.cells)
            imported = re.findall(r"^\s*(?:from|import)\s+(\w+)", theirs, re.M)
            files += [
                Piece(code.decode(errors="replace"), True, "a module")
                for name, code in sorted(self._chosen.modules.items())
                # One that serves their other answers is not the answer to a blank.
                if answer.pieces or name.removesuffix(".py") not in imported
            ]
        for work in self._chosen.other_work:
            other = written_answers(self._chapter, work)[exercise.id]
            answer.elsewhere += [
                self.from_another_notebook(p.cell) for p in other.answer + other.elsewhere
            ]
        answer.elsewhere += files
        if exercise.cell.role is Role.TASK:
            # A name at the top is a task's material too, but is no sign of work on the exercises.
            answer.attempted &= all(e.cell.role is Role.TASK for e in self._chapter.exercises)
            answer.subject = self.whole
            return answer
        parts = [part for piece in answer.pieces or answer.elsewhere for part in _identity(piece)]
        answer.subject = digest(*parts) if parts else self.whole
        if exercise.cell.is_code:
            answer.subject = digest("code", answer.subject)
        return answer

    @cached_property
    def edited_files(self) -> dict[str, Piece]:
        """The files that students are to edit, and that this one has."""
        ours, theirs = self._chapter.files, self._chosen.files
        return {
            name: Piece(theirs[name].decode("utf-8-sig", "replace"), True, "a module")
            for name in ours.having(Use.EDITED)
            if name in theirs and theirs[name].split() != ours.starters.get(name, b"").split()
        }

    def answer(self, exercise: Exercise) -> Answer:
        if exercise.by_hand:
            return self._marked_by_hand(exercise)
        answer = Answer(self.whole)
        if own := self._found.counted.get(exercise.id):
            answer = Answer(
                digest("code", _tree(own.source)), [self.cells.get(own) or self.piece(own)]
            )
        verdicts = [self._found.verdicts.get(check.id) for check in exercise.checks]
        has_code = self._found.work.cells if exercise.cell.role is Role.CHECK else own
        answer.attempted = bool(has_code) and not (
            verdicts and all(v and v.unanswered for v in verdicts)
        )
        for name, piece in self.edited_files.items():
            if any(self._chapter.files.relies_on(check, name) for check in exercise.checks):
                subject = digest(answer.subject, _tree(piece.text))
                answer = Answer(subject, [*answer.pieces, piece], attempted=True)
        return answer


def result_of(
    chapter: Chapter, chosen: Chosen, found: Examination, keep: Callable[[bytes], str]
) -> Result:
    """``keep`` stores a file and returns its name. Nothing is run here."""
    exhibits, work = _Exhibits(chapter, chosen, found, keep), found.work
    cells = {own.index: piece for own, piece in exhibits.cells.items()}
    result = Result(verdicts=found.verdicts, cells=list(cells.values()))
    result.wording = digest(*(cell.source for cell in chosen.notebook.cells))
    result.answers = {exercise.id: exhibits.answer(exercise) for exercise in chapter.exercises}
    result.notes = list(dict.fromkeys(chosen.notes + work.notes))
    if not (cells or exhibits.edited_files):
        result.notes.append("the notebook is untouched")
    rivals = [
        exhibits.from_another_notebook(own) for other in chosen.other_work for own in other.cells
    ]
    doubts = [Doubt(text, digest(text, exhibits.whole), "", rivals) for text in chosen.doubts]
    passed = sorted(check for check, verdict in found.verdicts.items() if verdict.passed)
    for guess in work.doubts:
        key = digest(*(["forgery", *passed] if guess.of_forgery else [guess.text]), exhibits.whole)
        pieces = [cells[index] for index in guess.cells if index in cells]
        doubts.append(Doubt(guess.text, key, guess.exercise, pieces))
    result.doubts = list({doubt.key: doubt for doubt in doubts}.values())
    return result
