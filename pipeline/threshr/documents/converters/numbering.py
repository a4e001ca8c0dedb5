"""Count numbered paragraphs as a word processor does. A file stores the rule for a number, and not the number."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import lxml.html

MAX_LEVELS = 10
MAX_LABEL = 100  # characters
MAX_LETTERED = 4000  # a higher number is written in digits
_OPENS, _CLOSES = "\ufdd2", "\ufdd3"  # Unicode keeps these two for a program's own use
_MARKER = re.compile(f"{_OPENS}([^{_CLOSES}]*){_CLOSES}")
_PLAIN = re.compile(r"(\d{1,8})[.)]?")  # which an HTML list can show
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Level(NamedTuple):
    template: str = ""  # such as "%1.%2", with the numbers of the first two levels; empty for a bullet
    one: str = "1"  # how it writes one: 1, 01, a, A, i or I
    start: int = 1
    restarts: bool = True  # after each paragraph of a higher level


class Counter:
    """The numbers that one list has reached."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def restart(self, depth: int, number: int) -> None:
        self._numbers[depth] = number - 1

    def label(self, levels: Sequence[Level], depth: int) -> str:
        """Count one more paragraph at `depth`, which is from 0."""
        numbers = {at: level.start - (at == depth) for at, level in enumerate(levels[: depth + 1])}
        numbers |= {at: number for at, number in self._numbers.items() if at <= depth or not levels[at].restarts}
        numbers[depth] += 1
        self._numbers = numbers

        def number(found: re.Match[str]) -> str:
            return written(numbers[at], levels[at].one) if (at := int(found[1]) - 1) <= depth else ""

        return re.sub("%([1-9])", number, levels[depth].template[:MAX_LABEL]).strip()


def written(number: int, one: str) -> str:
    if one.lower() not in ("a", "i") or not 0 < number < MAX_LETTERED:
        return str(number).zfill(2 if one == "01" else 1)
    if one in "aA":  # z is followed by aa, then bb
        return chr(ord(one) + (number - 1) % 26) * ((number + 25) // 26)
    text = ""
    for letters, value in _ROMAN.items():
        text, number = text + letters * (number // value), number % value
    return text.upper() if one == "I" else text


def marker(label: str) -> str:
    """What to put at the start of a paragraph, for `with_numbers` to find."""
    return f"{_OPENS}{label}{_CLOSES}" if label else ""


def with_numbers(html: str) -> str:
    """Give each list the numbers of its markers. A label that a list cannot show, as (a) or 2.1, becomes text."""
    if _OPENS not in html:
        return html
    root = lxml.html.fragment_fromstring(html, "div", parser=lxml.html.HTMLParser(huge_tree=True))
    for outer in list(root.iter("ol", "ul")):
        items = [(item, _taken_number(item)) for item in outer]
        if outer.tag == "ul" and all(number is None for _, number in items):
            continue
        # A list that starts again, or skips, is another list.
        for _, run in groupby(enumerate(items), lambda one: None if one[1][1] is None else one[1][1] - one[0]):
            own = [pair for _, pair in run]
            start = own[0][1]
            part = root.makeelement("ul") if start is None else root.makeelement("ol", start=str(start))
            outer.addprevious(part)
            part.extend(item for item, _ in own)
        outer.drop_tag()
    return _MARKER.sub(r"\1 ", lxml.html.tostring(root, encoding="unicode"))[len("<div>") : -len("</div>")]


def _taken_number(item: Any) -> int | None:
    opening = item[0] if len(item) and item[0].tag == "p" and not item.text else item
    if (found := _MARKER.match(opening.text or "")) and (plain := _PLAIN.fullmatch(found[1])):
        opening.text = opening.text[found.end() :]
        return int(plain[1])
    return None
