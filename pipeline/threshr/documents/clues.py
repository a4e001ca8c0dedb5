"""Note the elements whose markup names a date, an author, a category or a former price, outside comments and menus."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.signs import holds_any
from threshr.records.documents import Clue

MAX_ELEMENTS = 40  # that are looked at, of each sort
MAX_CLUES = 6
MAX_ANCESTORS = 40
MAX_CHARS = 120

# For each sort: the words of which the markup must hold one, since that is far quicker to test, and its selector.
_SORTS = {
    "former_price": (("<del", "<s>", "<s ", "<strike"), "del, s, strike"),
    "date": (
        ("<time", "ublished", 'date"', "-date", "posted"),
        "time, [itemprop=datePublished], [itemprop=dateModified], .published, .date, .posted-on, "
        "[class*=-date], [class*=_date], [class*=Date], [class*=pubdate]",
    ),
    "author": (
        ("uthor", "yline"),
        "[rel~=author], [itemprop=author], [class*=uthor], [class*=yline], [href*='/author/']",
    ),
    "categories": (
        ('rel="tag', "categor", "Categor"),
        "a[rel~=tag], a[rel~=category], [class*=categor] > a, [id*=catlinks] li > a",
    ),
}
_ELSEWHERE = re.compile(
    r"(?:^|[\s_-])(?:comments?|commentlist|reviews?|related|recommended|sidebar|widget|teaser|menu|popular|recent"
    r"|testimonials?|hidden-catlinks|pagination|previous|next)(?:$|[\s_-])",
    re.I,
)
_NAME_WITHIN = "[class*=name], [rel~=author], [href*='/author/']"
_MODIFIED = re.compile("modif|updat|edited", re.I)


def read_clues(tree: LexborHTMLParser, markup: str, wanted: list[str]) -> list[Clue]:
    sorts = [sort for sort in wanted if any(_is_in_tag(word, markup) for word in _SORTS[sort][0])]
    if not sorts or tree.body is None:
        return []
    around = {node.mem_id for node in ancestors(heading)} if (heading := main_heading(tree)) else set()
    clues = []
    for sort in sorts:
        nodes = {node.mem_id: node for node in tree.body.css(_SORTS[sort][1])[:MAX_ELEMENTS]}
        own = (node for node in nodes.values() if node.mem_id not in around and not is_elsewhere(node, around))
        found = [clue for node in own if (clue := _clue(sort, node))]
        clues += found[: MAX_ELEMENTS if sort == "categories" else MAX_CLUES]
    return clues


def _is_in_tag(word: str, markup: str) -> bool:
    at = markup.find(word) if holds_any(markup, word) else -1
    for _ in range(MAX_ELEMENTS):
        if at < 0:
            return False
        if markup.rfind("<", 0, at + 1) > markup.rfind(">", 0, at):
            return True
        at = markup.find(word, at + 1)
    return True


def main_heading(tree: LexborHTMLParser) -> LexborNode | None:
    headings = tree.css("h1")[:MAX_CLUES] or tree.css("h2")[:1]
    return next((node for node in headings if node.css_first("a[href]") is None), next(reversed(headings), None))


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The node, and those around it."""
    outer: LexborNode | None = node
    for _ in range(MAX_ANCESTORS):
        if outer is None or outer.tag in ("body", "html") or not outer.is_element_node:
            return
        yield outer
        outer = outer.parent


def is_elsewhere(node: LexborNode, around_heading: set[int]) -> bool:
    """Whether it stands in something that is not the page's subject. What holds the page's heading is its subject."""
    for outer in ancestors(node):
        if outer.mem_id in around_heading:
            return False
        attributes = outer.attributes
        if outer.tag in ("nav", "aside") or _names_elsewhere(f"{attributes.get('class')} {attributes.get('id')}"):
            return True
        if outer.tag == "footer" and not any(one.tag in ("article", "main") for one in ancestors(outer)):
            return True
        if outer.tag in ("article", "li") and outer.css_first(":is(h2, h3, h4) > a[href]:not([href^='#'])"):
            return bool(around_heading)
    return False


@lru_cache(maxsize=4096)
def _names_elsewhere(names: str) -> bool:
    return bool(_ELSEWHERE.search(names))


def _clue(sort: str, node: LexborNode) -> Clue | None:
    attributes = node.attributes
    text = " ".join(node.text(separator=" ")[: 20 * MAX_CHARS].split())
    names = f"{attributes.get('class') or ''} {attributes.get('itemprop') or ''}"
    origin = "its element " + ".".join([node.tag or "", *(attributes.get("class") or "").split()[:1]])[:60]
    if sort == "date":
        before = node.prev.text()[-30:] if node.prev is not None else ""
        is_modified = _MODIFIED.search(f"{names} {before} {text[:20]}") and "publish" not in names.lower()
        text = (
            attributes.get("datetime")
            or attributes.get("content")
            or (node.tag == "time" and attributes.get("title"))
            or text
        )
        return Clue("modified" if is_modified else "published", text, origin) if 0 < len(text) <= MAX_CHARS else None
    if sort == "author":
        inner = (" ".join(one.text(separator=" ").split()) for one in node.css(_NAME_WITHIN))
        text = next(filter(None, inner), text)
    return Clue(sort, text, origin) if 0 < len(text) <= MAX_CHARS else None
