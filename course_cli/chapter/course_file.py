"""Read course.toml, in which an instructor makes the course their own."""

import difflib
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from course_cli.errors import UserError
from course_cli.sheet_files import text_of

COURSE_FILE = "course.toml"
TITLE = "Is this model really better, or was it lucky?"
_KEYS = ("title", "instructor", "site_address", "chapters", "quiz")
_OF_A_CHAPTER = ("leave_out", "points")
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


def read_course_file(course: Path) -> CourseFile:
    """Return what the course's file sets, and the defaults where it is silent or absent."""
    path = course / COURSE_FILE
    if not path.is_file():
        return CourseFile()
    if path.stat().st_size > _LARGEST_KB * 1000:
        raise mistake(f"it is over {_LARGEST_KB} KB, too large for what it should hold.")
    try:
        table = _only(_KEYS, tomllib.loads(text_of(path)))
    except tomllib.TOMLDecodeError as error:
        raise mistake(f'{error}. Write each setting once, with text in plain "quotes".') from None
    chapters = _table(table.get("chapters", {}), "chapters.04")
    return CourseFile(
        title=_text(table, "title") or TITLE,
        instructor=_text(table, "instructor"),
        site_address=_address(_text(table, "site_address")),
        chapters={name: _tailoring(name, chapter) for name, chapter in chapters.items()},
        held_back=_names(_only(["held_back"], table.get("quiz", {}), "quiz"), "held_back"),
    )
