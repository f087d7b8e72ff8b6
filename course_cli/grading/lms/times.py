"""Read a time as an LMS writes it for a person, such as "vrijdag, 2 oktober 2026, 23:59"."""

import re
from collections import defaultdict
from datetime import datetime
from functools import cache

_LANGUAGES = "ca cs da de el es et eu fi fr gl hu id it lt nb nl pl pt ro ru sk sl sv tr uk"
_CLOCK = re.compile(
    r"(?<!\d)(?P<hour>\d\d?) ?[:.h]? ?(?P<minute>\d\d)(?::\d\d)? ?(?:(?P<half>[ap])\.? ?m\.?)?\D*$"
)


@cache
def _months(languages: str) -> dict[str, set[int]]:
    from babel import Locale

    found = defaultdict(set)
    for language in languages.split():
        for widths in Locale(language).months.values():
            for month, name in [*widths["wide"].items(), *widths["abbreviated"].items()]:
                found[re.findall(r"\w+", name.casefold())[-1]].add(month)
    return found


def _month(words: list[str]) -> int | None:
    for languages in ("en", _LANGUAGES):
        months = _months(languages)
        if found := {month for word in words for month in months.get(word, ())}:
            return min(found) if len(found) == 1 else None
    return None


def time_in(text: str) -> str:
    """Return it in ISO form, or nothing if it is not sure, as with 3/4/2026."""
    text = " ".join(text.casefold().split())
    year = re.search(r"(?<!\d)20\d\d(?!\d)", text)
    if not year or not (clock := _CLOCK.search(text, year.end())):
        return ""
    date = text[: clock.start()]
    numbers = [int(number) for number in re.findall(r"(?<!\d)\d\d?(?!\d)", date)]
    if len(numbers) == 1 and (month := _month(re.findall(r"[^\W\d]+", date))):
        day = numbers[0]
    elif len(numbers) == 2 and not re.search(r"\d", date[: year.start()]):
        month, day = numbers
    else:
        return ""
    hour = int(clock["hour"])
    half = clock["half"] or ("p" if re.search("下午|午後|오후", text) else "")
    half = half or ("a" if re.search("上午|午前|오전", text) else "")
    try:
        hour = hour % 12 + 12 * (half == "p") if half else hour
        return str(datetime(int(year[0]), month, day, hour, int(clock["minute"])))
    except ValueError:
        return ""


def serial_of(time: str) -> int:
    return int(re.sub(r"\D", "", time[:19]) or 0)
