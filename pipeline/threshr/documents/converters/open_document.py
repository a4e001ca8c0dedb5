"""Convert OpenDocument texts and presentations to HTML."""

import posixpath
from collections.abc import Mapping
from html import escape
from typing import Any
from zipfile import ZipFile

from threshr.documents.converters import Converted, marked, xml_member
from threshr.documents.converters.numbering import MAX_LEVELS, Counter, Level, marker, with_numbers

Look = tuple[str, bool]  # as `marked` takes them: how far it is raised, and whether it is struck

MAX_SPACES = 200  # in a row
_TAGS = {"p": "p", "list": "ul", "list-item": "li", "table": "table", "table-row": "tr"}
_SPACES = {"s": " ", "tab": "\t", "line-break": "<br>"}
_SKIPPED = ("tracked-changes", "annotation", "binary-data", "note-citation", "number")
_RISES = {"super": "1", "sub": "-1"}
_SPANS = {"colspan": "number-columns-spanned", "rowspan": "number-rows-spanned"}
_LISTING_STYLE = "Preformatted_20_Text"


def read_open_document(archive: ZipFile, type_name: str) -> Converted:
    html = with_numbers(_Writer(archive, "").body())
    return Converted(type_name, html.replace("</pre><pre>", "\n"))


def look_of(style: Mapping[str, str]) -> Look:
    rise, _, size = style.get("text-position", "").partition(" ")
    rise = "" if size == "100%" or not rise.strip("+-0.%") else rise  # at full size, it was only nudged into line
    return _RISES.get(rise, rise), style.get("text-line-through-style", "none") != "none"


class _Writer:
    """`folder` is that of an embedded chart, or empty."""

    def __init__(self, archive: ZipFile, folder: str) -> None:
        self._archive, self._folder = archive, folder
        self._content = xml_member(archive, f"{folder}content.xml")
        shared = [xml_member(archive, "styles.xml")] if "styles.xml" in archive.NameToInfo and not folder else []
        own = self._content.findall("automatic-styles/style")
        self._looks = {one.get("name"): look_of(look.attrib) for one in own for look in one.findall("text-properties")}
        self._listings = {
            _LISTING_STYLE,
            *(one.get("name") for one in own if one.get("parent-style-name") == _LISTING_STYLE),
        }
        schemes = (one for root in (*shared, self._content) for one in root.iter("list-style", "outline-style"))
        self._schemes = {one.get("name", "") if one.tag == "list-style" else None: _levels(one) for one in schemes}
        self._outline = Counter()
        self._counters: dict[str, Counter] = {}  # by a list's id, and by its style for the last list of that
        self._lists: list[tuple[list[Level], Counter]] = []  # those that are open
        self._label = ""  # of the item whose first paragraph comes next

    def body(self) -> str:
        body = self._content.find("body")
        return "" if body is None else self._html(body)

    def _html(self, element: Any) -> str:
        if element.tag in _SKIPPED or element.tag in _SPACES:
            return _SPACES.get(element.tag, "") * min(_integer(element.get("c"), 1), MAX_SPACES)
        if element.tag == "object" and not self._folder:
            folder = posixpath.normpath(element.get("href", "")) + "/"
            is_there = f"{folder}content.xml" in self._archive.NameToInfo
            return _Writer(self._archive, folder).body() if is_there else ""
        label = self._count(element)
        inner = escape(element.text or "") + "".join(self._html(child) + escape(child.tail or "") for child in element)
        if element.tag == "list":
            self._lists.pop()
        if element.tag == "a":
            return f'<a href="{escape(element.get("href", ""))}">{inner}</a>'
        if element.tag in ("span", "p") and inner and (look := self._looks.get(element.get("style-name"))):
            inner = marked(inner, look[0] * (element.tag == "span"), is_struck=look[1])
        if element.tag == "table-cell":
            spans = "".join(f' {name}="{escape(element.get(own, "1"))}"' for name, own in _SPANS.items())
            return f"<td{spans}>{inner}</td>"
        level = element.get("outline-level", "1")
        tag = f"h{level if level in set('123456') else 6}" if element.tag == "h" else _TAGS.get(element.tag)
        tag = "pre" if tag == "p" and element.get("style-name") in self._listings else tag
        return f"<{tag}>{escape(marker(label)) * bool(inner)}{inner}</{tag}>" if tag else inner

    def _count(self, element: Any) -> str:
        """Follow the lists, and return the label of a paragraph or a heading."""
        if element.tag == "list":
            self._lists.append(self._lists[-1] if self._lists else self._opened(element))
        elif element.tag == "list-item" and self._lists and len(element) and element[0].tag != "list":
            (levels, counter), depth = self._lists[-1], min(len(self._lists), MAX_LEVELS) - 1
            if element.get("start-value"):
                counter.restart(depth, _integer(element.get("start-value"), 1))
            self._label = counter.label(levels, depth)
        elif (
            element.tag == "h" and not self._lists and None in self._schemes and element.get("is-list-header") != "true"
        ):
            depth = min(max(_integer(element.get("outline-level"), 1), 1), MAX_LEVELS) - 1
            return self._outline.label(self._schemes[None], depth)
        elif element.tag in ("p", "h"):
            label, self._label = self._label, ""
            return label
        return ""

    def _opened(self, element: Any) -> tuple[list[Level], Counter]:
        style = element.get("style-name", "")
        earlier = f"#{element.get('continue-list')}" if element.get("continue-numbering") != "true" else style
        counter = self._counters.get(earlier) or Counter()
        self._counters[style] = self._counters[f"#{element.get('id', '')}"] = counter
        return self._schemes.get(style, [Level()] * MAX_LEVELS), counter


def _levels(scheme: Any) -> list[Level]:
    levels = [Level()] * MAX_LEVELS
    for one in scheme:
        if one.get("num-format") and 0 < (level := _integer(one.get("level"), 0)) < MAX_LEVELS:
            shown = range(max(level - _integer(one.get("display-levels"), 1), 0) + 1, level + 1)
            template = one.get("num-prefix", "") + ".".join(f"%{at}" for at in shown) + one.get("num-suffix", "")
            levels[level - 1] = Level(template, one.get("num-format"), _integer(one.get("start-value"), 1))
    return levels


def _integer(text: str | None, usual: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 9 else usual
