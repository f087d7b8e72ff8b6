"""Read course.toml, in which an instructor makes the course their own."""

import difflib
import re
import tomllib
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from course_cli.errors import UserError

COURSE_FILE = "course.toml"
TITLE = "Is this model really better, or was it lucky?"
_KEYS = ("title", "instructor", "site_address", "chapters", "quiz")
_OF_A_CHAPTER = ("leave_out", "points")
_MISNAMED = re.compile(r"course\.(toml(\.(txt|rtf|toml))?|tml)", re.I)
_LARGEST_KB = 100
_MOST_POINTS = 1000


@dataclass(frozen=True)
class Tailoring:
    """What an instructor changes in one chapter, by the ids of its exercises."""

    leave_out: tuple[str, ...] = ()
    points: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class CourseFile:
    title: str = TITLE
    instructor: str = ""
    site_address: str = ""  # It ends in a slash.
    chapters: Mapping[str, Tailoring] = field(default_factory=dict)  # By the name as typed.
    held_back: tuple[str, ...] = ()  # Question makers that the site's practice quiz leaves out.


def mistake(text: str) -> UserError:
    return UserError(f"{COURSE_FILE}: {text}")


def _table(table: Any, where: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise mistake(f"write [{where}] on a line of its own, with its settings below it.")
    return table


def _only(keys: Collection[str], table: Any, where: str = "") -> dict[str, Any]:
    for key in _table(table, where):
        if key in keys:
            continue
        if key in _KEYS:
            raise mistake(f"{key} stands under [{where}]. Move it above the first [heading].")
        if key in _OF_A_CHAPTER:
            raise mistake(f"put {key} under its chapter's heading, such as [chapters.04].")
        near = difflib.get_close_matches(key, keys, n=1)
        cure = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(keys)}."
        raise mistake(f"there is no setting {key!r}{where and f' under [{where}]'}. {cure}")
    return dict(table)


def _text(table: dict[str, Any], key: str) -> str:
    if not isinstance(value := table.get(key, ""), str):
        raise mistake(f'write {key} as text in quotes: {key} = "...".')
    return " ".join(value.split())


def _isolated(text: str) -> str:
    """Without these marks, our pages would set a Hebrew or Arabic line's parts from the left."""
    is_from_right = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}" if is_from_right else text


def _names(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise mistake(f'write {key} as a list of names in quotes: {key} = ["...", "..."].')
    return tuple(name.strip() for name in value)


def _address(text: str) -> str:
    if text and not re.fullmatch(r"https?://[!$-;=@-Z_a-z~]+", text):
        raise mistake("site_address must be an address, such as https://example.org/ml/")
    return text and text.removesuffix("index.html").rstrip("/") + "/"


def _tailoring(chapter: str, table: Any) -> Tailoring:
    table = _only(_OF_A_CHAPTER, table, f"chapters.{chapter}")
    points = _table(table.get("points", {}), f"chapters.{chapter}.points")
    for name, value in points.items():
        is_number = type(value) in (int, float) and 0 <= value <= _MOST_POINTS
        if not is_number or round(value, 2) != value:
            raise mistake(
                f"the points of {name!r} in chapter {chapter} must be a number from 0 to "
                f"{_MOST_POINTS}, with at most two decimals: points.wald-interval = 4.5."
            )
    return Tailoring(_names(table, "leave_out"), points)


def _require_no_stray(course: Path) -> None:
    """Notepad adds .txt, and Windows hides it. The settings would be passed over in silence."""
    path = course / COURSE_FILE
    for found in (*course.glob("[cC]*"), *course.glob("solutions/[cC]*")):
        is_named_alike = _MISNAMED.fullmatch(found.name) and found.is_file()
        if is_named_alike and not (path.is_file() and found.samefile(path)):
            raise UserError(
                f"{found} would not be read. Your settings belong in one file beside solutions/, "
                f"named exactly {COURSE_FILE}. Rename it, move it or remove it."
            )


def _decoded(content: bytes) -> str:
    """A guess at an older encoding would garble a title in most languages."""
    is_wide = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise mistake("it is not in UTF-8. Save it again, and choose that encoding.") from None


def read_course_file(course: Path) -> CourseFile:
    """Return what the course's file sets, and the defaults where it is silent or absent."""
    _require_no_stray(course)
    path = course / COURSE_FILE
    if not path.is_file():
        return CourseFile()
    if path.stat().st_size > _LARGEST_KB * 1000:
        raise mistake(f"it is over {_LARGEST_KB} KB, too large for what it should hold.")
    try:
        table = _only(_KEYS, tomllib.loads(_decoded(path.read_bytes())))
    except tomllib.TOMLDecodeError as error:
        raise mistake(f'{error}. Write each setting once, with text in plain "quotes".') from None
    chapters = _table(table.get("chapters", {}), "chapters.04")
    return CourseFile(
        title=_isolated(_text(table, "title")) or TITLE,
        instructor=_isolated(_text(table, "instructor")),
        site_address=_address(_text(table, "site_address")),
        chapters={name: _tailoring(name, chapter) for name, chapter in chapters.items()},
        held_back=_names(_only(["held_back"], table.get("quiz", {}), "quiz"), "held_back"),
    )
