"""What a page shows of its own, as far as its markup tells: without its menus, its footer and its dialogs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.rendering.markup import strip_code
from threshr.rendering.notices import MAX_NOTICE_CHARS

SHORT_PAGE_CHARS = 400  # of prose

Role = Literal["prose", "heading", "link", "control"]
_ROLES: dict[str | None, Role] = {"a": "link", "h1": "heading", "h2": "heading", "h3": "heading"}
_ROLES |= dict.fromkeys(("button", "select", "iframe", "video", "audio", "canvas"), "control")
_CHROME_TAGS = frozenset(("nav", "header", "footer", "aside", "dialog"))
_CHROME_ROLES = frozenset(("navigation", "banner", "contentinfo", "dialog", "alertdialog"))
_CONSENT = re.compile("cookie|consent|gdpr", re.I)
BINDING = re.compile(r"\{\{[^{}]{0,200}\}\}")  # of a template that is filled in the browser


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    role: Role
    element: LexborNode


class Gist:
    def __init__(self, tree: LexborHTMLParser) -> None:
        """It takes the scripts and styles out of the tree."""
        strip_code(tree)
        self.body, base = tree.body, tree.css_first("base[href]")
        self.base = (base.attributes["href"] or "") if base else ""
        self.link_count = len(tree.css("a[href]"))  # its menus' included
        mains = tree.css("main, [role=main]")[:10]
        self.main = max(mains, key=lambda node: len(node.text()), default=self.body)

    def walk(self) -> Iterator[tuple[LexborNode, Role]]:
        """Its own elements and text nodes, in order."""
        pending: list[tuple[LexborNode, Role]] = [(self.main, "prose")] if self.main else []
        while pending:
            node, role = pending.pop()
            if node.is_text_node:
                yield node, role
            elif node.is_element_node and (node is self.main or not is_chrome(node)):
                yield node, role
                inner = _ROLES.get(node.tag, role) if role == "prose" else role
                pending += ((child, inner) for child in reversed(list(node.iter(include_text=True))))

    def lines(self) -> Iterator[Line]:
        for node, role in self.walk():
            text = BINDING.sub("", " ".join((node.text_content or "").split())).strip() if node.is_text_node else ""
            if text and role != "control" and node.parent:
                yield Line(text, role, node.parent)

    @cached_property
    def opening(self) -> list[Line]:
        """All its lines if it is short, or else the first few."""
        lines, size = [], 0
        for line in self.lines():
            lines.append(line)
            if (size := size + len(line.text) * (line.role == "prose")) > SHORT_PAGE_CHARS:
                break
        return lines

    @property
    def is_short(self) -> bool:
        return _prose_chars(self.opening) <= SHORT_PAGE_CHARS

    @property
    def is_thin(self) -> bool:
        """Whether it says no more than an error message would."""
        return sum(len(line.text) for line in self.opening if line.role != "link") < MAX_NOTICE_CHARS

    def links(self) -> Iterator[str]:
        """Its links and frames, as they are written."""
        for node, _ in self.walk():
            if node.tag in ("a", "iframe") and (href := node.attributes.get("href") or node.attributes.get("src")):
                yield href


def is_chrome(element: LexborNode) -> bool:
    attributes = element.attributes
    if element.tag in _CHROME_TAGS or attributes.get("role") in _CHROME_ROLES or "aria-modal" in attributes:
        return True
    # A wrapper of the whole page may be named after the state of its consent, and a recipe after its cookies.
    is_named = _CONSENT.search(f"{attributes.get('id')} {attributes.get('class')}")
    return bool(is_named) and not element.css_first("h1, main, article") and bool(element.css_first("button, a, input"))


def _prose_chars(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines if line.role == "prose")
