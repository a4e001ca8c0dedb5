"""Read a date as people write it, by the names that Babel has for the months of the page's language."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

from threshr.documents.dates import iso_date
from threshr.records.prices import known_locale

YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
_MONTH = r"(?P<month>[^\W\d][^\s\d.,]{1,14})\.?"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_WORDED = [
    re.compile(rf"{_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:del? )?(?P<year>\d{{4}})(?!\d)"),
    re.compile(rf"(?<!\w){_MONTH} {_DAY},? (?P<year>\d{{4}})(?!\d)"),
    re.compile(rf"(?<!\d)(?P<year>\d{{4}})\.? {_MONTH} {_DAY}(?![\d,]| \d)"),  # as journals and Hungarians write it
]


def date_in(text: str, language: str, site_order: str = "") -> str:
    """A date in a machine's form, or else the first that the text holds."""
    written = (day for *_, day in find_dates(text[:200], language, site_order))
    found = iso_date(text, in_utc=False) or next(written, "")
    return found if found >= "1000" and not found.startswith("1970-01-01") else ""


def orders_shown(text: str) -> list[str]:
    """For each date in figures that can be read in one way only, "dm" if its day comes first, and else "md"."""
    pairs = ((int(match[1]), int(match[3])) for match in _YEAR_LAST.finditer(text))
    return [
        "dm" if first > 12 else "md" for first, second in pairs if min(first, second) <= 12 < max(first, second) <= 31
    ]


def find_dates(text: str, language: str, site_order: str = "") -> list[tuple[int, int, str]]:
    """The start, end and ISO form of each whole date. 01/02/2031 counts only if the site or the language decides."""
    if not YEAR.search(text):
        return []
    found = [(match.span(), int(match[1]), int(match[2]), int(match[3])) for match in _YEAR_FIRST.finditer(text)]
    for match in _YEAR_LAST.finditer(text):
        first, second = int(match[1]), int(match[3])
        order = "dm" if first > 12 or first == second else "md" if second > 12 else site_order or _order(language)
        if order:
            found.append((match.span(), int(match[4]), *((second, first) if order == "dm" else (first, second))))
    for match in (match for pattern in _WORDED for match in pattern.finditer(text)):
        name = match["month"].casefold()
        if month := _months(known_locale(language)).get(name) or _months("en").get(name):
            found.append((match.span(), int(match["year"]), month, int(match["day"])))
    dates = []
    for (start, end), year, month, day in sorted(found):
        with suppress(ValueError):
            dates += [(start, end, date(year, month, day).isoformat())] if 1900 <= year < 2100 else []
    return dates


def is_month(word: str, language: str = "") -> bool:
    name = word.casefold().rstrip(".")
    return name in _months("en") or name in _months(known_locale(language))


def is_weekday(word: str, language: str = "") -> bool:
    return word.casefold() in _weekdays("en") | _weekdays(known_locale(language) or "en")


@lru_cache(maxsize=256)
def _weekdays(locale: str) -> frozenset[str]:
    from babel.dates import get_day_names

    names = (name for width in ("abbreviated", "wide") for name in get_day_names(width, "stand-alone", locale).values())
    return frozenset(name.casefold().rstrip(".") for name in names)


@lru_cache(maxsize=256)
def _months(locale: str) -> dict[str, int]:
    from babel.dates import get_month_names

    names = {"sept": 9}
    for context in ("format", "stand-alone") if locale else ():
        for width in ("abbreviated", "wide"):
            for number, name in get_month_names(width, context, locale).items():
                names[name.casefold().removeprefix("de ").rstrip(".")] = number
    return names


@lru_cache(maxsize=256)
def _order(language: str) -> str:
    from babel.dates import get_date_format

    # Sites everywhere are left at en-US, which is their software's default.
    if (locale := known_locale(language)) in ("", "en", "en_US"):
        return ""
    pattern = get_date_format("short", locale).pattern
    return "" if pattern.startswith("y") else "dm" if pattern.find("d") < pattern.find("M") else "md"
