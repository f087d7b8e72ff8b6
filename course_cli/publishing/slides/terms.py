"""The glossary's definitions, which can be read without the prose that leads up to a term."""

import re
from pathlib import Path

from course_cli.publishing.slides.excerpts import sentences
from course_cli.sheet_files import text_of

_ENTRY = re.compile(r"^(.+)\n: (.+?) (\[[^]]*\]\(.*)$", re.M)


def _key(term: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"['’]s\b", "", term.lower()))
    return re.sub(r"( (test|set|method|row))*$", "", " ".join(word.rstrip("s") for word in words))


class Terms:
    """Those whose entry links to one chapter. A course with no glossary has none."""

    def __init__(self, course: Path, chapter: str) -> None:
        path = course / "docs" / "glossary.md"
        glossary = "\n".join(text_of(path).splitlines()) if path.is_file() else ""
        self._definitions: dict[str, str] = {}
        for title, definition, links in _ENTRY.findall(glossary):
            names, (first, *rest) = re.split(r", (?:or )?", title), sentences(definition)
            # A second sentence is a second meaning, or a verdict that would spoil a vote.
            has_one_meaning = not rest or len(names) == links.count("](") == 1
            if f"/{chapter}.ipynb" in links and has_one_meaning:
                self._definitions |= dict.fromkeys(map(_key, names), f"**{title}.** {first}")

    def definition(self, term: str) -> str:
        return self._definitions.get(_key(term), "")
