"""Tell the hash routes that only unfold a section of their page from those that are pages, by opening a few."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Protocol

from selectolax.lexbor import LexborNode

from threshr.rendering.markup import strip_code, tree_of

MAX_TRIED_GROUPS = 10  # on one page
MAX_LEVELS = 3  # of sections within sections
MAX_SECTIONS = 100  # that are unfolded on one page
_MAX_STRAY_CHARS = 20  # that may change elsewhere on the page, as a counter does


@dataclass(frozen=True, slots=True)
class Route:
    url: str
    group: str  # the tags around its link


class RouteBrowser(Protocol):
    """Both ways of showing the page return its HTML, or None if a fault leaves that in doubt."""

    def may_open(self, url: str, html: bytes) -> bool:
        """Whether the crawl would follow this link of the page."""

    def at_route(self, url: str) -> bytes | None: ...

    def unfolded(self, groups: list[list[str]]) -> bytes | None: ...


class View:
    """A rendered page as its lines of text and its links to its own routes, in order."""

    def __init__(self, html: bytes, url: str) -> None:
        self.html, tree, base = html, tree_of(html), url.partition("#")[0]
        strip_code(tree)
        self.parts: list[str | Route] = []
        for node in tree.body.traverse(include_text=True) if tree.body else ():
            if node.is_text_node and (line := " ".join((node.text_content or "").split())):
                self.parts.append(line)
            elif node.tag == "a" and (href := node.attributes.get("href") or "").startswith((f"{base}#/", f"{base}#!")):
                self.parts.append(Route(href, " ".join(_tags_around(node))))
        self.lines = {part for part in self.parts if isinstance(part, str)}
        self.routes = list(dict.fromkeys(part for part in self.parts if isinstance(part, Route)))

    def chars_outside(self, start: int, end: int, known: set[str]) -> int:
        """Of the lines that are not `known`."""
        outside = (*self.parts[:start], *self.parts[end:])
        return sum(len(part) for part in outside if isinstance(part, str) and part not in known)


class Sections:
    """Of one page. Links in like elements are judged together, by the first, the middle and the last."""

    def __init__(self, html: bytes, url: str, browser: RouteBrowser, page_groups: set[str]) -> None:
        """`page_groups` are those that are known to lead to pages. It adds to them."""
        self._url, self._browser, self._page_groups = url, browser, page_groups
        self._first = self._view = View(html, url)
        self._anchors: set[Route] = set()
        self._tried: set[str] = set()
        self._hidden_lines: set[str] = set()  # that the routes have shown, and the page should come to show
        self._is_cut = False

    def unfold(self) -> tuple[bytes, str]:
        """Returns the page with its sections unfolded and their links as anchors, and why it may not be whole."""
        pressed: list[list[str]] = []
        for level in range(MAX_LEVELS):
            count = len(pressed)
            for urls in self._folded_groups():
                room = MAX_SECTIONS - sum(map(len, pressed))
                self._is_cut |= len(urls) > room
                # Hundreds of inner sections are a reference's details, of which a part is not worth the time.
                if room and (level == 0 or len(urls) <= room):
                    pressed.append(urls[:room])
            html = self._browser.unfolded(pressed) if len(pressed) > count else None
            if html is None or _chars(self._view.lines - (view := View(html, self._url)).lines) > _MAX_STRAY_CHARS:
                break
            self._view = view
        is_whole = not self._is_cut and _chars(self._hidden_lines - self._view.lines) <= _MAX_STRAY_CHARS
        return self._with_anchors(), "" if is_whole else "some of its sections stay folded"

    def _folded_groups(self) -> Iterator[list[str]]:
        """Judge the groups that are new. Yields the links to press of each that hides text."""
        groups: dict[str, list[Route]] = {}
        for route in self._view.routes:
            if route.url != self._url and route.url.partition("#")[2].strip("!/"):
                groups.setdefault(route.group, []).append(route)
        for name, routes in groups.items():
            key = "".join((*self._url.partition("#")[:2], name))  # a base is judged apart from its routes
            if len(routes) < 2 or name in self._tried or key in self._page_groups:
                continue
            if len(self._tried) >= MAX_TRIED_GROUPS:
                return
            self._tried.add(name)
            safe = [route for route in routes if self._browser.may_open(route.url, self._view.html)]
            if (added := self._added_in_place(safe, routes)) is None:
                self._page_groups.add(key)
                continue
            self._anchors.update(routes)
            self._hidden_lines |= added
            if added:
                yield [route.url for route in safe]

    def _added_in_place(self, safe: list[Route], group: list[Route]) -> set[str] | None:
        """The lines that the routes unfold, or None if they may be pages."""
        if len(safe) < 2:
            return None
        additions = []
        for route in dict.fromkeys((safe[0], safe[len(safe) // 2], safe[-1])):
            html = self._browser.at_route(route.url)
            if html is None or not self._is_same_page(view := View(html, self._url), route, group):
                return None
            additions.append(view.lines - self._view.lines)
        # One route's text may follow its link because that is the menu's last. Two cannot.
        return None if sum(map(bool, additions)) == 1 else set[str]().union(*additions)

    def _is_same_page(self, view: View, route: Route, group: list[Route]) -> bool:
        """Whether what is new stands between the route's link and the next, and only other sections have folded."""
        known = set(self._view.routes)
        if route not in view.routes or not known.intersection(view.routes) - {route}:
            return False
        start = view.parts.index(route)
        following = (at for at, part in enumerate(view.parts) if at > start and part in known and part != route)
        strays = view.chars_outside(start, next(following, len(view.parts)), self._view.lines)
        sections = self._anchors.union(group)
        places = [at for at, part in enumerate(self._first.parts) if part in sections] or [0]
        return strays + self._first.chars_outside(places[0], places[-1], view.lines) <= _MAX_STRAY_CHARS

    def _with_anchors(self) -> bytes:
        """A fragment without its slash names no page."""
        html = self._view.html
        for url in sorted({route.url for route in self._anchors}):
            written, anchor = (escape(href, quote=False) for href in (url, f"#{url.partition('#')[2].lstrip('!/')}"))
            html = html.replace(f'href="{written}"'.encode(), f'href="{anchor}"'.encode())
        return html


def _tags_around(node: LexborNode) -> Iterator[str]:
    while (parent := node.parent) is not None and parent.is_element_node:
        yield (node := parent).tag or ""


def _chars(lines: set[str]) -> int:
    return sum(map(len, lines))
