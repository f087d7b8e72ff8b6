"""Decide whose each file beside a notebook is, from what names it and what it holds."""

import re
import shutil
import tempfile
import unicodedata
import weakref
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from functools import cached_property
from pathlib import Path, PurePosixPath

from course_cli.chapter.code import parse
from course_cli.chapter.mentions import Mentions, Naming, files_written, imported
from course_cli.chapter.model import Cell, Chapter, Role
from course_cli.chapter.starters import has_gaps, has_stub, requests_about
from course_cli.chapter.student_copy import without_solutions
from course_cli.chapter.tested import checks_without_answer, relies_on

STARTER = ".starter"
_OURS = ("audit", "released", "autotests.yml", "nbgrader_config.py")
# "Solution" and "answer", in the languages that courses are most often given in.
ANSWER_WORDS = (
    r"solutions?|answers?|(?:muster)?l(?:ö|oe)sung(?:en)?|antwort(?:en)?|soluci[oó]n(?:es)?"
    r"|respuestas?|corrig[eé]s?|r[eé]ponses?|solu[cç][aã]o|soluzion[ei]|oplossing(?:en)?"
    r"|uitwerking(?:en)?|antwoord(?:en)?|решение|ответы?|解答|答案"
)
_SECRET_NAME = re.compile(
    rf"(?<![a-z])({ANSWER_WORDS}|rubrics?|hidden|secrets?)(?![a-z])|(~|\.orig|\.bak|\.old)$", re.I
)


class Use(IntEnum):
    """Where there is evidence for two, the first holds."""

    WRITTEN = auto()  # An answer writes it, so the copy here is the model's.
    EDITED = auto()  # Students edit it and hand it in.
    PUBLIC = auto()  # Released, and given to every run.
    HIDDEN = auto()  # Only hidden tests name it, and only they get it.
    MODEL = auto()  # Only the model answers get it.
    UNNAMED = auto()  # Every run gets it, but nothing shows that students are meant to have it.


class Files:
    """A name here is a path from the notebook's folder. An empty folder's ends in a slash."""

    def __init__(self, chapter: Chapter) -> None:
        self._chapter, self._settings = chapter, chapter.source.settings
        self.folder = chapter.path.parent
        listed = self._settings.students_edit.get(chapter.source.assignment or chapter.name)
        # Once the settings list an assignment's files, every other module is a helper.
        self.is_settled = listed is not None
        names = (PurePosixPath(name).as_posix() for name in listed or ())
        self._listed = {name for name in names if self.written_by_answers.get(name, True)}
        self._texts: dict[str, str] = {}
        self.uses: dict[str, Use] = {}
        self.named_exactly: set[str] = set()  # By the students' copy.
        self._named_by_model: set[str] = set()
        # A module may name more files, so go on until none is new.
        while (found := self._classified()) != self.uses:
            self.uses = found

    def having(self, *uses: Use) -> list[str]:
        return [name for name, use in self.uses.items() if use in uses]

    def how_to_settle(self, name: str) -> str:
        assignment = self._chapter.source.assignment or self._chapter.name
        return (
            f"If {name} is the students' work, put c.Autograde.exclude_overwriting = "
            f"{ {assignment: [name]} } in nbgrader_config.py; if not, give that an empty list"
        )

    def text(self, name: str) -> str:
        """Return a module's code, or nothing for any other file."""
        if name not in self._texts:
            is_module = name.endswith(".py") and (self.folder / name).is_file()
            self._texts[name] = (
                (self.folder / name).read_text("utf-8-sig", "replace") if is_module else ""
            )
        return self._texts[name]

    @cached_property
    def _writes(self) -> list[tuple[Role, str, bool]]:
        cells = [cell for cell in self._chapter.cells if cell.is_code]
        found = files_written(cell.source for cell in cells)
        return [(cells[place].role, name, was_read) for place, name, was_read in found]

    @cached_property
    def written_by_answers(self) -> dict[str, bool]:
        """The files that the model answers write, and whether each is read before that."""
        answers = (Role.ANSWER, Role.WRITTEN)
        return {name: was_read for role, name, was_read in self._writes if role in answers}

    @cached_property
    def written_by_code(self) -> set[str]:
        """The given files that some cell writes, if only when they are missing, as a cache is."""
        return {name for _, name, _ in self._writes}.intersection(self.for_all)

    @cached_property
    def _all_code(self) -> Mentions:
        return Mentions(code=[cell.source for cell in self._chapter.cells if cell.is_code])

    def may_be_an_output(self, name: str) -> bool:
        """Whether a file that a student hands in may be one that their code makes."""
        is_their_work = name.endswith(".py") or self.uses.get(name) is Use.EDITED
        return not is_their_work and self._all_code.naming(name) == Naming.EXACTLY

    def _walk(self, folder: Path, everything: Mentions) -> Iterator[str]:
        is_shared = not self._chapter.source.assignment
        for path in sorted(folder.iterdir()):
            name, is_top = path.relative_to(self.folder).as_posix(), folder == self.folder
            if (
                self._settings.ignores(name)
                or name in _OURS
                or (is_shared and name == "quiz")  # The exams' makers.
                or path.suffix in (".ipynb", ".pyc", STARTER)
            ):
                continue
            if path.is_file() and (path.name[0] != "." or everything.may_name(path.name)):
                yield name
            elif path.is_dir() and not path.name.startswith((".", "__pycache__")):
                if is_shared and is_top and not everything.may_name(path.name):
                    continue
                yield from list(self._walk(path, everything)) or [f"{name}/"]

    def _mentions(self, roles: tuple[Role, ...], *uses: Use) -> Mentions:
        cells = self._chapter.with_role(*roles)
        return Mentions(
            [cell.source for cell in cells if not cell.is_code],
            [*(cell.source for cell in cells if cell.is_code), *map(self.text, self.having(*uses))],
            [cell.given for cell in self._chapter.cells if cell.is_code],
        )

    def _classified(self) -> dict[str, Use]:
        cells = self._chapter.cells
        names = list(self._walk(self.folder, self._mentions(tuple(Role), *Use)))
        if not names:
            return dict.fromkeys(sorted(self._listed), Use.EDITED)
        modules = [self.text(name) for name in self.having(Use.PUBLIC)]
        starters = [self._starter(name) or b"" for name in self.having(Use.EDITED)]
        modules += [starter.decode(errors="replace") for starter in starters]
        in_code = Mentions(code=[*(cell.given for cell in cells if cell.is_code), *modules])
        in_prose = Mentions(prose=[cell.given for cell in cells if not cell.is_code])
        in_checks = self._mentions((Role.CHECK,), Use.HIDDEN)
        secret = (Role.ANSWER, Role.WRITTEN, Role.TASK)
        in_model = self._mentions(secret, Use.MODEL, Use.EDITED, Use.UNNAMED)
        uses = {}
        for name in names:
            code, prose, hidden, model = (
                mentions.naming(name) for mentions in (in_code, in_prose, in_checks, in_model)
            )
            # The text may speak of a file that only hidden tests use, without offering it.
            shown = max(code, prose if model >= prose or hidden < prose else Naming.NOT)
            if shown == Naming.EXACTLY:
                self.named_exactly.add(name)
            if model > Naming.NEIGHBOUR:
                self._named_by_model.add(name)
            if use := self._use(name, shown, hidden, model):
                # More code only adds evidence, so the search ends.
                uses[name] = min(use, self.uses.get(name, use))
        return self.uses | uses | dict.fromkeys(sorted(self._listed), Use.EDITED)

    def _use(self, name: str, shown: int, hidden: int, model: int) -> Use | None:
        has_own_folder = bool(self._chapter.source.assignment)
        if self.written_by_answers.get(name) is False:
            return Use.WRITTEN
        if name in self._listed or (shown and self._is_for_editing(name)):
            return Use.EDITED
        is_suspect, is_module = self.looks_secret(name), name.endswith(".py")
        is_offered = shown >= model or (shown > Naming.FOLDER and not is_module)
        if shown == Naming.EXACTLY or (shown and shown >= hidden and is_offered and not is_suspect):
            return Use.PUBLIC
        if hidden > shown:
            return Use.UNNAMED if model >= hidden and not (is_suspect or is_module) else Use.HIDDEN
        if is_module and (is_suspect or model > shown):
            return Use.MODEL
        # Such as an export of the source, or an editor's backup of the model's module.
        originals = [self._chapter.path.name, *self._listed, *self.written_by_answers]
        is_copy = name.partition(".")[0] in {other.partition(".")[0] for other in originals}
        if shown or (has_own_folder and not (is_suspect or is_copy and not model)):
            return Use.UNNAMED
        return Use.MODEL if model else None

    def looks_secret(self, name: str) -> bool:
        """Whether a file is named as answers are, or defines what an exercise asks for."""
        statements = parse(self.text(name)).statements
        defined = frozenset().union(*(s.binds for s in statements if s.is_definition))
        return bool(
            _SECRET_NAME.search(unicodedata.normalize("NFC", name))
            or defined & self._chapter.targets
            or self._is_marked(name)
        )

    def _is_marked(self, name: str) -> bool:
        return self._settings.begin_solution in self.text(name)

    def _is_for_editing(self, name: str) -> bool:
        if self._is_marked(name) or (self.folder / f"{name}{STARTER}").is_file():
            return True
        if self.is_settled or not (code := self.text(name)):
            return False
        is_tested = any(self.relies_on(c, name) for c, _ in checks_without_answer(self._chapter))
        return requests_about(self._chapter, name) + has_stub(code) + is_tested >= 2

    def relies_on(self, check: Cell, name: str) -> bool:
        """Whether a check names a file, or uses what earlier code made of it."""
        return relies_on(self._chapter, check, name, self.text(name))

    def _starter(self, name: str) -> bytes | None:
        """Return what students begin a file with, or None if the only copy may be the model's."""
        path, code = self.folder / name, self.text(name)
        if (given := self.folder / f"{name}{STARTER}").is_file():
            return given.read_bytes()
        if self._is_marked(name):
            return without_solutions(code, name, self._settings).encode()
        return path.read_bytes() if has_gaps(code) else None

    @cached_property
    def starters(self) -> dict[str, bytes]:
        """What a student has of the files that are theirs, before any work."""
        found = {name: self._starter(name) for name in self.having(Use.EDITED)}
        return {name: content for name, content in found.items() if content is not None}

    @cached_property
    def for_model(self) -> dict[str, bytes]:
        """The model's own copies. What its answers write, they must write again."""
        hidden = self._named_by_model.intersection(self.for_hidden_tests)
        paths = {
            name: self.folder / name
            for name in [*self.having(Use.MODEL, Use.EDITED), *sorted(hidden)]
        }
        return self.starters | {n: path.read_bytes() for n, path in paths.items() if path.is_file()}

    @property
    def without_model(self) -> list[str]:
        """The files that students edit, and whose copy here may be only their starting point."""
        return [
            name
            for name in self.having(Use.EDITED)
            if not self._is_marked(name) and not (self.folder / f"{name}{STARTER}").is_file()
        ]

    @cached_property
    def given(self) -> list[str]:
        return self.having(Use.PUBLIC, Use.HIDDEN, Use.UNNAMED)

    @cached_property
    def for_all(self) -> list[str]:
        return [name for name in self.given if name not in self.for_hidden_tests]

    @cached_property
    def for_hidden_tests(self) -> dict[str, Path]:
        """What a run has only while a hidden test is running."""
        names = (name for name in self.having(Use.HIDDEN) if not name.endswith("/"))
        return {name: self.folder / name for name in names}

    @cached_property
    def for_every_run(self) -> list[Path]:
        """A folder is gathered afresh, since the author's may hold the model's files too."""
        paths = [self.folder / name for name in self.for_all if "/" not in name]
        if inside := [name for name in self.having(*set(Use) - {Use.MODEL}) if "/" in name]:
            gathered = Path(tempfile.mkdtemp(prefix="course-data-"))
            weakref.finalize(self, shutil.rmtree, gathered, ignore_errors=True)
            self.copy(set(inside).intersection(self.for_all), gathered)
            for name in inside:
                (gathered / name).parent.mkdir(parents=True, exist_ok=True)
            paths += gathered.iterdir()
        return sorted(paths, key=lambda path: path.name)

    def copy(self, names: Iterable[str], target: Path) -> None:
        for name in names:
            (target / name.rpartition("/")[0]).mkdir(parents=True, exist_ok=True)
            if not name.endswith("/"):
                shutil.copyfile(self.folder / name, target / name)

    @cached_property
    def modules_in_use(self) -> frozenset[str]:
        """The top-level names that the course's own code imports."""
        cells = self._chapter.with_role(Role.LESSON, Role.CHECK)
        code = "\n".join([*(cell.source for cell in cells), *map(self.text, self.given)])
        return frozenset(name.partition(".")[0] for name in imported(code))
