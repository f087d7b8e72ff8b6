"""The grading folder's memory: entries and files that are only ever added, and a cache."""

import hashlib
import json
import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from course_cli.errors import Damaged, UserError
from course_cli.files import writing
from course_cli.grading.results import Result

STORE, BACKUP, CACHE, FILES = "store.db", "store.backup.db", "results.db", "files"
WHOLE_TERM = ""  # In place of a chapter, for an entry that is about all of them.
Entry = TypeVar("Entry", bound=msgspec.Struct)

_STORE_SCHEMA = """
    CREATE TABLE folder (secret TEXT NOT NULL);
    CREATE TABLE entries (number INTEGER PRIMARY KEY, chapter TEXT, kind TEXT, body BLOB);
    CREATE INDEX by_kind ON entries (chapter, kind);
    CREATE TRIGGER never_changed BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'no'); END;
    CREATE TRIGGER never_removed BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'no'); END;
"""
_CACHE_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS results (
        number INTEGER PRIMARY KEY AUTOINCREMENT, chapter, edition, contents, body,
        UNIQUE (chapter, edition, contents)
    );
    CREATE TABLE IF NOT EXISTS memos (chapter, topic, body, PRIMARY KEY (chapter, topic));
"""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def encode(value: Any) -> bytes:
    """Write JSON. A student's output may hold half an emoji, which msgspec would refuse."""
    text = json.dumps(value, ensure_ascii=False, default=msgspec.to_builtins)
    return text.encode(errors="replace")


class _Database:
    """A SQLite file whose every failure is one line, with the file and the cure."""

    def __init__(self, path: Path, cure: str) -> None:
        self._path, self._cure = path, cure
        with self.explained():
            self.connection = sqlite3.connect(path, timeout=60, isolation_level=None)

    def damaged(self, cause: object) -> UserError:
        return UserError(f"{self._path} is damaged ({cause}). {self._cure}")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except msgspec.DecodeError as error:
            raise self.damaged(error) from None
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOT", "SQLITE_ERR")):
                raise self.damaged(error) from None
            raise UserError(
                f"{self._path} can't be written ({error}). Make room on its disk, or check that "
                "you may write there, and try again. What was stored before is safe."
            ) from None

    def run(self, sql: str, *values: object) -> list[Any]:
        with self.explained():
            return self.connection.execute(sql, values).fetchall()


def create_store(folder: Path) -> None:
    for name in (STORE, f"{STORE}-journal", CACHE, f"{CACHE}-journal"):
        (folder / name).unlink(missing_ok=True)
    database = _Database(folder / STORE, "")
    with closing(database.connection), database.explained():
        database.connection.executescript(_STORE_SCHEMA)
        database.run("INSERT INTO folder VALUES (?)", secrets.token_hex(16))


class Store:
    """For one thread. Any number of processes may have the folder open at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        cure = (
            f"Copy {folder / BACKUP} over it: that is the store as the last command left it."
            if (folder / BACKUP).exists()
            else f"Restore it from a copy of {folder}."
        )
        if not (folder / STORE).exists():
            raise UserError(f"{folder / STORE} is missing. {cure}")
        self._entries = _Database(folder / STORE, cure)
        if (found := self._entries.run("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise self._entries.damaged(" ".join(found.split()))
        self.secret: str = self._entries.run("SELECT secret FROM folder")[0][0]
        cure = "Delete it, and run `course grade CHAPTER` for each chapter. No mark is in it."
        self._cache = _Database(folder / CACHE, cure)
        with self._cache.explained():
            self._cache.connection.executescript(_CACHE_SCHEMA)

    def close(self) -> None:
        self._entries.connection.close()
        self._cache.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Add all of some entries or none, while nobody else adds any."""
        self._entries.run("BEGIN IMMEDIATE")
        try:
            yield
            self._entries.run("COMMIT")
        finally:
            self._entries.connection.rollback()

    def add(self, chapter: str, entry: msgspec.Struct) -> int:
        sql = "INSERT INTO entries VALUES (NULL, ?, ?, ?)"
        self._entries.run(sql, chapter, type(entry).__name__, encode(entry))
        return int(self._entries.run("SELECT last_insert_rowid()")[0][0])

    def entries(self, chapter: str, kind: type[Entry], after: int = 0) -> list[Entry]:
        """Return a chapter's entries of one kind in the order of their arrival, each numbered."""
        sql = "SELECT number, body FROM entries WHERE chapter = ? AND kind = ? AND number > ?"
        rows = self._entries.run(f"{sql} ORDER BY number", chapter, kind.__name__, after)
        with self._entries.explained():
            decoded = ((number, msgspec.json.decode(body, type=kind)) for number, body in rows)
            return [msgspec.structs.replace(entry, number=number) for number, entry in decoded]

    def chapters(self) -> list[str]:
        sql = "SELECT DISTINCT chapter FROM entries WHERE chapter != ? ORDER BY 1"
        return [name for (name,) in self._entries.run(sql, WHOLE_TERM)]

    def version(self) -> int:
        """Return a number that changes with any entry but a person's decision or an export."""
        sql = "SELECT max(number) FROM entries WHERE kind NOT IN ('Decision', 'Exported')"
        return int(self._entries.run(sql)[0][0] or 0)

    def results_version(self, chapter: str) -> int:
        sql = "SELECT max(number) FROM results WHERE chapter = ?"
        return int(self._cache.run(sql, chapter)[0][0] or 0)

    def back_up(self) -> None:
        """The caller holds the folder's lock for writing."""
        partial = self.folder / f".{BACKUP}.partial"
        partial.unlink(missing_ok=True)
        copy = _Database(partial, "Delete it.")
        with closing(copy.connection), copy.explained():
            self._entries.connection.backup(copy.connection)
        partial.replace(self.folder / BACKUP)

    def results(self, chapter: str, edition: str) -> dict[str, Result]:
        sql = "SELECT contents, body FROM results WHERE chapter = ? AND edition = ?"
        rows = self._cache.run(sql, chapter, edition)
        with self._cache.explained():
            return {contents: msgspec.json.decode(body, type=Result) for contents, body in rows}

    def save_result(self, chapter: str, edition: str, contents: str, result: Result) -> None:
        sql = "INSERT OR REPLACE INTO results VALUES (NULL, ?, ?, ?, ?)"
        self._cache.run(sql, chapter, edition, contents, encode(result))

    def forget_other_results(self, chapter: str, edition: str) -> None:
        self._cache.run("DELETE FROM results WHERE chapter = ? AND edition != ?", chapter, edition)

    def memo(self, chapter: str, topic: str) -> Any:
        """Return what a command noted for the next one, to spare it work."""
        sql = "SELECT body FROM memos WHERE chapter = ? AND topic = ?"
        rows = self._cache.run(sql, chapter, topic)
        with self._cache.explained():
            return msgspec.json.decode(rows[0][0]) if rows else None

    def save_memo(self, chapter: str, topic: str, value: Any) -> None:
        sql = "INSERT OR REPLACE INTO memos VALUES (?, ?, ?)"
        self._cache.run(sql, chapter, topic, encode(value))

    def keep(self, content: bytes) -> str:
        """Keep a file under the digest of its content, and return that. Any thread may."""
        name = hashlib.sha256(content).hexdigest()
        path = self.folder / FILES / name
        if not (path.exists() and path.read_bytes() == content):
            with writing(path) as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
        return name

    def file(self, name: str) -> bytes:
        path = self.folder / FILES / name
        if path.exists() and hashlib.sha256(content := path.read_bytes()).hexdigest() == name:
            return content
        raise Damaged(
            f"{path} is missing or damaged. Restore it from a copy of {self.folder}, "
            "or grade again the download that it came in."
        )
