"""What grading made of one attempt. It is a cache: `course grade` can make it again."""

import hashlib

from msgspec import Struct

from course_cli.running.verdict import Verdict


def digest(*texts: str) -> str:
    """Identify some words, whatever their spacing. Stored marks depend on this staying as it is."""
    words = " ".join(texts).split()
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:16]


class Piece(Struct, omit_defaults=True):
    """A cell or a file of the student's, ready to be shown."""

    text: str = ""
    is_code: bool = False
    place: str = ""  # Such as "cell 12". It never holds a file's name, which may be the student's.
    pictures: dict[str, str] = {}  # By the name that the text uses, the stored data address.
    output: str = ""
    file: str = ""  # A stored file that can't be shown, such as a PDF, with its suffix in ``text``.
    saved: str = ""  # Markdown of the outputs in their notebook that our run can't show.


class Answer(Struct, omit_defaults=True):
    subject: str  # What a mark on it is about. It changes when the answer does, and only then.
    pieces: list[Piece] = []
    elsewhere: list[Piece] = []  # Other work of the student's, which may be the answer.
    attempted: bool = False  # A stub is not, even with a comment or a line added.

    @property
    def beside(self) -> list[str]:
        """The digests of the prose, pictures and files elsewhere."""
        pieces = (piece for piece in self.elsewhere if not piece.is_code)
        return list(dict.fromkeys(digest(p.text, p.file, *p.pictures.values()) for p in pieces))

    @property
    def text(self) -> str:
        return "\n\n".join(piece.text for piece in self.pieces)


class Doubt(Struct, omit_defaults=True):
    """Something for a person to settle. Once settled, it stays so while its key is the same."""

    text: str
    key: str
    exercise: str = ""
    pieces: list[Piece] = []


class Result(Struct, omit_defaults=True):
    unreadable: str = ""  # The cause, if it is.
    fault: str = ""  # What went wrong on our side. The next run tries again.
    wording: str = ""  # The digest of all the notebook's words.
    answers: dict[str, Answer] = {}
    verdicts: dict[str, Verdict] = {}
    notes: list[str] = []
    doubts: list[Doubt] = []
    cells: list[Piece] = []  # All of the student's own.

    @property
    def has_work(self) -> bool:
        return any(answer.attempted for answer in self.answers.values())

    @property
    def is_readable(self) -> bool:
        return not (self.unreadable or self.fault)
