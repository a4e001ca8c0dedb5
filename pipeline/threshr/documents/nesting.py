"""Refuse markup on which an HTML parser would take quadratic time or memory. The parser cannot be interrupted."""

# ruff: noqa: SIM905 (tag names read better as words than one to a line)
import re
from collections import Counter

from threshr.documents.source import Refused

MAX_TAGS = 1_000_000
MAX_DEPTH = 5_000
MAX_ATTRIBUTES = 5_000  # of one tag
MAX_STEPS = 200_000_000  # the parser may search all open elements at each tag
MAX_REOPENED = 2_000_000  # it copies each unclosed formatting element into every later paragraph

_FORMATTING = "b big code em font i nobr s small strike strong tt u".split()
_INLINE = {*_FORMATTING, "a", "span", "label", "sub", "sup", "abbr", "cite", "q"}
_NEVER_NESTED = set(
    "a area base body br col colgroup dd dt embed frame head hr html img input li link meta option p param "
    "source tbody td tfoot th thead tr track wbr".split()
)
_SELF_CLOSING = set("circle ellipse line path polygon polyline rect stop use g mspace".split())
_CLOSING_INLINES = {"p", "li", "dd", "dt", "td", "th"}
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)")
_STYLED = re.compile(rf"<(?:{'|'.join(_FORMATTING)})\s[^<>]*+", re.I)
_LONG_TAG = re.compile(rf"<[a-zA-Z][^<>]{{{MAX_ATTRIBUTES * 2},}}+")
_QUOTED = re.compile(r"""=\s*+(?:"[^"]*+"|'[^']*+')""")


def check_nesting(markup: str) -> None:
    """Raise `Refused` if the markup is past a limit. Pages too small to do harm are not scanned."""
    tags = markup.count("<")
    if tags > MAX_TAGS:
        raise Refused("too_large")
    if len(markup) > 200_000:
        for tag in _LONG_TAG.findall(markup):
            if len(_QUOTED.sub("", tag).split()) > MAX_ATTRIBUTES:
                raise Refused("too_large")
    if tags > 20_000 or (tags > 2_500 and 3 * len(set(_STYLED.findall(markup))) * tags > MAX_REOPENED):
        _scan(markup)


def _scan(markup: str) -> None:
    stack: list[str] = []
    open_count: Counter[str] = Counter()
    unclosed: dict[str, list[str]] = {name: [] for name in _FORMATTING}
    styles: Counter[str] = Counter()  # the parser reopens only three of those that are alike
    steps = reopened = 0
    for closing, name, attributes in _TAG.findall(markup):
        name = name.lower()
        if name in unclosed:
            if not closing:
                unclosed[name].append(attributes)
                styles[attributes] += 1
            elif unclosed[name]:
                style = unclosed[name].pop()
                styles[style] -= 1
                if not styles[style]:
                    del styles[style]
        elif not closing:
            reopened += len(styles)
        if name in _NEVER_NESTED:
            while name in _CLOSING_INLINES and stack and stack[-1] in _INLINE:
                open_count[stack.pop()] -= 1
        elif not closing:
            if not (name in _SELF_CLOSING and attributes.endswith("/") and open_count["svg"] + open_count["math"]):
                stack.append(name)
                open_count[name] += 1
        elif open_count[name] and (name not in _INLINE or stack[-1] == name):
            while (closed := stack.pop()) != name:
                open_count[closed] -= 1
            open_count[name] -= 1
        steps += len(stack)
        if len(stack) > MAX_DEPTH or steps > MAX_STEPS or reopened > MAX_REOPENED:
            raise Refused("too_deep")
