"""Decide which of the files that came with a notebook its code runs with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from course_cli.chapter.beside import Use
from course_cli.chapter.mentions import Mentions, Naming
from course_cli.chapter.model import Chapter
from course_cli.chapter.released import file_print
from course_cli.errors import Unreadable
from course_cli.grading.lms.download import File
from course_cli.running.answers import Work
from course_cli.running.protocol import MEGABYTE, Limits

# Half of the scratch folder's room, so that their code has the rest.
_MOST_BYTES, _MOST_FILES = Limits.scratch_mb * MEGABYTE // 2, Limits.scratch_files // 2
_LONGEST_NAME = 200
_MODULE_SUFFIXES = (".py", ".pyc", ".so", ".pyd")
# An LMS or a browser numbers a file that it has seen before.
_NUMBERED = re.compile(r"(?:-\d+| ?\(\d+\))(?=\.\w+$)")


@dataclass
class OwnFiles:
    contents: dict[str, bytes]  # By path from the notebook's folder.
    unused: list[File]
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def _content(file: File) -> bytes | None:
    try:
        return file.read()
    except Unreadable:
        return None


class _Sorter:
    def __init__(self, chapter: Chapter, work: Work, notebook: File, files: Sequence[File]) -> None:
        self._chapter, self._ours = chapter, chapter.files
        self._found = OwnFiles(dict(self._ours.starters), list(files))
        folder = notebook.path.parent
        if folder.name == ".ipynb_checkpoints":
            folder = folder.parent
        inside = (file for file in files if file.path.is_relative_to(folder))
        self._beside = {file.path.relative_to(folder).as_posix(): file for file in inside}
        self._code = [own.source for own in work.cells if own.code]
        self._room = _MOST_BYTES
        written = [name for name, read in self._ours.written_by_answers.items() if not read]
        self._theirs = {*self._ours.having(Use.EDITED), *written}

    def _give(self, name: str, file: File) -> bool:
        has_room = file.size <= self._room and len(self._found.contents) < _MOST_FILES
        if not has_room or (content := _content(file)) is None:
            return False
        self._found.contents[name] = content
        self._found.unused.remove(file)
        self._room -= len(content)
        if name.endswith(".py"):
            self._code.append(content.decode(errors="replace"))
        return True

    def _take_their_work(self, name: str) -> None:
        """Find a file that the exercise asks for, even if the upload renamed or moved it."""
        base = PurePosixPath(name).name
        like = [file for file in self._found.unused if _NUMBERED.sub("", file.path.name) == base]
        found = [self._beside[name]] if name in self._beside else like
        found.sort(key=lambda file: file.modified)
        is_given = bool(found) and self._give(name, found[-1])
        if len(found) > 1 or (found and found[0] not in self._beside.values()):
            self._found.doubts.append(f"took {found[-1].path} for their {name}")
        elif not is_given and self._ours.uses.get(name) is Use.EDITED:
            self._found.doubts.append(f"{name} was not handed in, or can't be read")

    def _set_aside(self, name: str, file: File) -> None:
        """The checks may rely on the chapter's copy, so that is the one that counts."""
        self._found.unused.remove(file)
        theirs = file_print(_content(file) or b"")
        if theirs in self._chapter.released:
            return
        if theirs != file_print((self._ours.folder / name).read_bytes()):
            if name.endswith(".py") and not self._ours.is_settled:
                self._found.doubts.append(
                    f"their {name} differs from the chapter's, which was used. "
                    f"{self._ours.how_to_settle(name)}"
                )
            else:
                self._found.notes.append(f"used the chapter's version of: {name}")

    def _would_displace(self, name: str) -> bool:
        """Whether a file would be imported or opened in place of something that the checks use."""
        path, taken = PurePosixPath(name), {*self._ours.given, *self._found.contents}
        if name in taken or any(folder.as_posix() in taken for folder in path.parents):
            return True
        if any(other.startswith(f"{name}/") for other in taken):
            return True
        module = path.parts[0].partition(".")[0]
        is_their_package = any(other.startswith(f"{module}/") for other in self._theirs)
        is_in_use = module in self._ours.modules_in_use and not is_their_package
        return path.suffix in _MODULE_SUFFIXES and (is_in_use or module.startswith("course_"))

    def _may_give(self, name: str) -> bool:
        is_short = len(name.encode(errors="replace")) < _LONGEST_NAME and name.isprintable()
        ignored = self._chapter.source.settings.ignores(name)
        return is_short and not ignored and not self._would_displace(name)

    def _take_the_rest(self) -> None:
        rest = {name: file for name, file in self._beside.items() if file in self._found.unused}
        for name in [name for name in rest if name in self._ours.given]:
            self._set_aside(name, rest.pop(name))
        for name in [name for name in rest if name.endswith(".py") and "/" not in name]:
            if not _NUMBERED.search(name) and self._may_give(name):
                self._give(name, rest.pop(name))
        # What is given may name more. The rest is left out, so that no check comes upon it.
        for _ in range(3 * bool(rest)):
            named = Mentions(code=self._code)
            for name in list(rest):
                plain = _NUMBERED.sub("", name)
                is_renamed = plain not in self._beside and named.naming(plain) == Naming.EXACTLY
                wanted = name if named.naming(name) else plain if is_renamed else ""
                if wanted and self._may_give(wanted):
                    self._give(wanted, rest.pop(name))

    def _note_reaching(self) -> None:
        named, doubts = Mentions(code=self._code), self._found.doubts
        for name in self._ours.having(Use.HIDDEN, Use.MODEL):
            if named.naming(name) == Naming.EXACTLY and name not in self._found.contents:
                if self._ours.uses[name] is Use.HIDDEN:
                    doubts.append(f"their code names {name}, which is for the hidden tests")
                else:
                    doubts.append(
                        f"their code names {name}, which only the model answer gets. If students "
                        "have it, name it in the notebook's text"
                    )

    def sorted(self) -> OwnFiles:
        for name in sorted(self._theirs):
            self._take_their_work(name)
        self._take_the_rest()
        if self._ours.uses:
            self._note_reaching()
        return self._found


def own_files(chapter: Chapter, work: Work, notebook: File, files: Sequence[File]) -> OwnFiles:
    """``files`` are the rest of the upload that ``notebook`` came in."""
    return _Sorter(chapter, work, notebook, files).sorted()
