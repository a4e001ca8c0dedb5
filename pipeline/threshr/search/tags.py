"""The tags of fields. Each value of a page becomes sortable strings, so one keyword field serves every type.

`name=Value` is counted by facets, `name~value` is matched whatever its case, `name#...` orders numbers, and
`name@2020` is a date's year. `name^...` is the one number or moment that a page is sorted by.
"""

import math
import re
import struct
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from hashlib import blake2b
from typing import Any
from urllib.parse import unquote

from threshr.records.documents import USUAL_FIELDS
from threshr.records.search import IndexDocument
from threshr.search.backend import Clause, TagRange

BUILT_IN = ("host", "site", "lang", "type")
# Filled in with no rules. A query's filter on one that no page has must match nothing, and not turn into words.
AUTOMATIC = USUAL_FIELDS
FIELD_NAMES = "#"  # the prefix of the tags that say which fields a page has
SORT_MARK, YEAR_MARK = "^", "@"
MAX_VALUE_CHARS = 256
MAX_FIELDS = MAX_VALUES = 100
LAST = "\U0010ffff"
_FIELD_NAME = re.compile(r"\w[\w-]{0,63}")
_DATE = re.compile(r"\d{4}-\d\d")
_PERIOD = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,15})?")
COMPARISON = re.compile(r"([<>])(=?)\s*(.+)")
Value = str | int | float | bool


def simple_fields(fields: Mapping[str, Any]) -> dict[str, Value | list[Value]]:
    """The fields that an index can hold: strings, numbers, booleans and dates, or lists of them."""
    kept: dict[str, Value | list[Value]] = {}
    for name, field in fields.items():
        values = simple_values(field)
        if values and _FIELD_NAME.fullmatch(name) and len(kept) < MAX_FIELDS:
            kept[name] = values if isinstance(field, list | tuple) else values[0]
    return kept


def simple_values(field: Any) -> list[Value]:
    values = [value.isoformat() if isinstance(value, date) else value for value in values_of(field)[:MAX_VALUES]]
    return [v for v in values if isinstance(v, str) or (isinstance(v, int | float) and abs(v) < 1e308)]


def values_of(field: Any) -> list[Any]:
    return list(field) if isinstance(field, list | tuple) else [field]


def page_tags(page: IndexDocument) -> list[str]:
    labels = re.sub(r":\d+$", "", page.host).split(".")
    sites = {page.host, *(".".join(labels[at:]) for at in range(len(labels)))}
    tags = [f"site~{site}" for site in sorted(sites)] + [f"site/{_address(page.url)}", url_tag(page.url)]
    fields = {name: field for name, field in simple_fields(page.fields).items() if name not in BUILT_IN}
    fields.setdefault("kind", page.kind)  # unless the page has a field of that name
    tags += [FIELD_NAMES + name for name in fields]
    tags += filter(None, (sort_tag(name, field) for name, field in fields.items()))
    if isinstance(topic := fields.get("topic"), str):  # a topic's filter takes in those below it
        tags += [f"topic~{topic[: slash.start()].lower()}" for slash in re.finditer("/", topic[:MAX_VALUE_CHARS])]
    for name, field in {"host": page.host, "lang": page.language, "type": page.type, **fields}.items():
        for value in values_of(field):
            tags += [f"{name}={as_text(value)}", f"{name}~{as_text(value).lower()}"]
            if (number := _number_of(value)) is not None:
                tags.append(f"{name}#{sortable(number)}")
            elif isinstance(value, str) and _DATE.match(value):
                tags.append(name + YEAR_MARK + value[:4])
    return tags


def sort_tag(name: str, field: Any) -> str | None:
    """Of a field's first value, if that is a number or a date. A date without a zone is UTC."""
    value = next(iter(values_of(field)), None)
    if isinstance(value, str) and _DATE.match(value):
        try:
            moment = datetime.fromisoformat(value if len(value) > 7 else f"{value}-01")
        except ValueError:
            return None
        value = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    number = float(value) if isinstance(value, bool) else _number_of(value)
    return None if number is None else f"{name}{SORT_MARK}{sortable(number)}"


def _number_of(value: object) -> float | None:
    """A number that was given as text, as all are in a seed's metadata or a spreadsheet, is compared as a number."""
    if isinstance(value, str):
        return float(value) if _PLAIN_NUMBER.fullmatch(value) else None
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def url_clause(urls: Iterable[str]) -> Clause:
    """Match just these pages."""
    return tuple(TagRange(tag, tag) for tag in sorted(map(url_tag, urls)))


def single_tags(clause: Clause) -> list[str]:
    """The tags of a clause that has nothing else, which an engine matches faster as a set."""
    tags = [part.low for part in clause if isinstance(part, TagRange) and part.low == part.high]
    return tags if len(tags) == len(clause) else []


def tags_starting(prefix: str) -> TagRange:
    return TagRange(prefix, prefix + LAST)


def shared_start(low: str, high: str) -> str:
    return next(low[:size] for size in range(len(low), -1, -1) if high.startswith(low[:size]))


def url_tag(url: str) -> str:
    return ">" + blake2b(url.encode(errors="replace"), digest_size=8).hexdigest()


def filter_clause(name: str, wanted: Value | date) -> Clause:
    """Match one value, a range `low..high` of which either end may be left out, or a comparison such as `<20`.

    A year, a month or a day matches every date within it.
    """
    text = as_text(wanted).lower()
    if name == "site":
        address = _address(text).rstrip("/")
        if "/" in address:
            return (tags_starting(f"site/{address}"),)
        text = address.removeprefix("*").removeprefix(".")
    low, is_range, high = text.partition("..")
    exact = TagRange(f"{name}~{text}", f"{name}~{text}")
    if compared := COMPARISON.fullmatch(text):
        return (exact, *_beyond(name, compared[3], is_below=compared[1] == "<", or_equal=bool(compared[2])))
    if _PERIOD.fullmatch(text):  # a month's days, or a day's time, follow
        return (exact, *(tags_starting(f"{name}~{text}{mark}") for mark in "-t "))
    low_number, high_number = as_number(low or "-inf"), as_number((high if is_range else low) or "inf")
    if text and low_number is not None and high_number is not None:
        numbers = TagRange(f"{name}#{sortable(low_number)}", f"{name}#{sortable(high_number)}")
        # 2020..2021 may also mean dates, but 1..5 must not match the text "10".
        if is_range and re.fullmatch(r"(\d{4})?\.\.(\d{4})?", text):
            return (numbers, TagRange(name + YEAR_MARK + low, name + YEAR_MARK + high + LAST))
        return (numbers, exact, TagRange(name + YEAR_MARK + text, name + YEAR_MARK + text))
    return (exact, TagRange(f"{name}~{low}", f"{name}~{high}{LAST}")) if is_range else (exact,)


def is_comparison(text: str) -> bool:
    """Whether a filter's value is a comparison or a range."""
    return bool(COMPARISON.fullmatch(text)) or (".." in text and bool(text.strip(".")))


def before(text: str) -> str:
    """With `LAST` after it, the highest string that is below all that start with `text`."""
    return text[:-1] + chr(ord(text[-1]) - 1)


def _beyond(name: str, bound: str, *, is_below: bool, or_equal: bool) -> list[TagRange]:
    """A date stands for all of its year, month or day: `>2024` starts in 2025."""

    def texts(mark: str) -> TagRange:
        if is_below:
            highest = bound if or_equal else before(bound)
            return TagRange(name + mark, f"{name}{mark}{highest}{LAST}")
        return TagRange(f"{name}{mark}{bound}{'' if or_equal else LAST}", f"{name}{mark}{LAST}")

    if (number := as_number(bound)) is None:
        return [texts("~")] if re.fullmatch(r"\d{4}-\d\d[!-~]*", bound) else []
    end = -math.inf if is_below else math.inf
    low, high = sorted([end, number if or_equal else math.nextafter(number, end)])
    numbers = TagRange(f"{name}#{sortable(low)}", f"{name}#{sortable(high)}")
    return [numbers, texts(YEAR_MARK)] if re.fullmatch(r"\d{4}", bound) else [numbers]


def _address(url: str) -> str:
    return unquote(url.split("://", 1)[-1]).lower()[:MAX_VALUE_CHARS]


def as_text(value: Value | date) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    text = value.isoformat() if isinstance(value, date) else str(value)
    return text[:MAX_VALUE_CHARS].encode(errors="replace").decode()


def as_number(text: str) -> float | None:
    try:
        return None if math.isnan(number := float(text)) else number
    except ValueError:
        return None


def sortable(number: float) -> str:
    """Hex digits that sort as the numbers do."""
    [bits] = struct.unpack(">Q", struct.pack(">d", number + 0.0))
    return f"{bits ^ (2**64 - 1 if bits >> 63 else 2**63):016x}"
