"""Recognise controls: the edit links, permalinks and copy buttons inside headings and code, and links that act."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from threshr.records import software
from threshr.records.fetching import WITHHELD

_CONTROL, _UNWRITTEN = software.role("heading-control"), software.role("unwritten-page")
_SCREEN_READER = software.role("screen-reader")
_EDITS = re.compile(r"[?&;](?:ve)?(?:action|do)=edit\b")
_COPY = re.compile(r"(?<![a-z])copy(?![a-z])|clipboard", re.I)
_MAX_CHARS = 60
_NO_HINTS = frozenset(["href", "rel", "target", "style", "hreflang", "lang", "tabindex"])
_ICON_ATTRIBUTES = ("class", "src", "href", "xlink:href", "data-icon", "data-feather", "name")
_MAX_HINT_CHARS, _MAX_ICON_NODES = 300, 5


def remove_heading_controls(heading: LexborNode) -> None:
    """Take them out of the tree, along with an edit link that stands right after the heading."""
    controls = [node for node in heading.iter() if _is_control(node)]
    if (after := heading.next) is not None and after.tag == "span" and _is_control(after):
        controls.append(after)
    for node in controls:
        node.decompose()


def is_copy_button(button: LexborNode, in_code: bool) -> bool:
    return in_code or any(_COPY.search(button.attributes.get(name) or "") for name in ("class", "aria-label", "title"))


def link_hints(link: LexborNode, attributes: dict[str, str | None], text: str) -> str:
    """Its attributes, as `name=value`. `icon=` has those of what it shows instead of words, and `button=` marks one."""
    hints = [f"{name}={(value or '')[:_MAX_HINT_CHARS]}" for name, value in attributes.items() if name not in _NO_HINTS]
    if WITHHELD in (href := attributes["href"] or ""):  # its address loses that parameter, which may be a token
        hints.append(f"query={href.partition('?')[2][:_MAX_HINT_CHARS]}")
    first = link.first_child
    if first is None or (first.tag == "-text" and first.next is None):
        return " ".join(hints)
    inside = list(islice(link.traverse(), 1, 1 + _MAX_ICON_NODES))
    if any(node.tag in ("button", "input") for node in inside):
        hints.append("button=")
    if len(text) <= 2:
        said = [node.attributes for node in inside]
        icon = " ".join(filter(None, (one.get(name) for one in said for name in _ICON_ATTRIBUTES)))
        hints.append(f"icon={icon[-_MAX_HINT_CHARS:]}")
        hints += [f"data-tooltip={tip}" for one in said if (tip := one.get("aria-label") or one.get("title"))][:1]
    return " ".join(hints)


def _is_control(node: LexborNode) -> bool:
    if node.tag not in ("a", "span", "small", "button", "div"):
        return False
    attributes = node.attributes
    href = attributes.get("href") or ""
    if _CONTROL.is_in(attributes.get("class")) or _EDITS.search(href):
        # A wiki's link to a page that is not written yet leads to the editor too, and its words are the heading's.
        return len(node.text()) <= _MAX_CHARS and not _UNWRITTEN.has_word_in(href)
    if href[:1] == "#" and (first := node.first_child) is not None and (first.next or first.is_element_node):
        seen = (part for part in node.iter(include_text=True) if not _SCREEN_READER.is_in(_classes(part)))
        return not any(char.isalnum() for part in seen for char in part.text())
    return False


def _classes(node: LexborNode) -> str:
    return node.attributes.get("class") or "" if node.is_element_node else ""
