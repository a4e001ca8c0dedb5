"""Wording that the command line and the web app share."""

import json
from collections.abc import Iterable, Iterator

from threshr.records.printable import printable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """A share as a percentage, never rounded to 0% or 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def shortened(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else text[: max_chars - 1] + "…"


def printable_line(text: str) -> str:
    return " ".join(printable(text).split())


def value_in_words(value: object) -> str:
    """A field's old or new value."""
    return "(none)" if value is None else json.dumps(value, ensure_ascii=False)


def highlighted_runs(snippet: str, highlights: Iterable[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """The whole snippet in runs, each highlighted or not."""
    at = 0
    for start, end in highlights:
        yield from ((snippet[at:start], False), (snippet[start:end], True))
        at = end
    yield snippet[at:], False
