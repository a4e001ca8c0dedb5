"""Find the elements whose markup says what they are, by the selectors of software.toml: a price or a control."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.signs import holds_any
from threshr.records import software
from threshr.records.documents import Clue

MAX_CLUES = 500  # of each sort
MAX_CHARS, MAX_NODES = 120, 60  # of one
MAX_COMMAND_WORDS = 4  # a button that says more is a question or a heading

# For each sort, the words of which the markup must hold one. That is far quicker to test than a selector.
_SIGNS = {
    "control": ("dialog", "modal", "dropdown", "respond", "comment-form", "replytocom", "/reviews/add"),
    "author": ("uthor", "yline", "username"),
    "date": ("<time", "datetime", "ublished", 'date"', "-date", "_date", "Date", "posted", ":date"),
    "categories": ('rel="tag', "categor", "catlinks"),
    "price": ("price", "Price"),
    "former-price": ("price", "compare"),
    "sku": ("sku", "product-reference"),
    "media": ("<",),
    "password": ("password",),
    "brand": ("vendor", "brand", "product-manufacturer"),
}
_NAME_WITHIN = "[class*=name], [rel~=author], [itemprop=name], [href*='/author/']"
_MODIFIED = re.compile("modif|updat|edited", re.I)
_SHOWS_MORE = ("aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle")


def find_clues(tree: LexborHTMLParser) -> dict[int, list[Clue]]:
    """By each element's `mem_id`. The chunker gives them their places."""
    clues: dict[int, list[Clue]] = {}
    if tree.body is None:
        return clues
    for sort, signs in _SIGNS.items():
        if holds_any(tree.raw_html, *signs):
            # An element comes once for each selector that matches it.
            nodes = {node.mem_id: node for node in tree.body.css(software.role(sort).selector)[:MAX_CLUES]}
            for key, node in nodes.items():
                if clue := _clue(sort, node):
                    clues.setdefault(key, []).append(clue)
    if holds_any(tree.raw_html, "<button", "<option"):
        for node in _commands(tree.body):
            clues.setdefault(node.mem_id, []).append(Clue("control", _text_of(node), _origin(node)))
    return clues


def _commands(body: LexborNode) -> Iterator[LexborNode]:
    """The options that are not chosen, and the buttons that neither head a folded section nor say much."""
    yield from (option for option in body.css("option:not([selected])") if option.first_child is not None)
    for button in body.css("button")[:MAX_CLUES]:
        text, attributes = _text_of(button), button.attributes
        is_brief = text.count(" ") < MAX_COMMAND_WORDS and not text.endswith(("?", "？"))
        is_link = button.parent is not None and button.parent.tag == "a"
        if text and is_brief and not is_link and attributes.keys().isdisjoint(_SHOWS_MORE):
            yield button


def _clue(sort: str, node: LexborNode) -> Clue | None:
    if sort in ("media", "password"):
        return Clue(sort, "", "")
    if sort == "control":
        if node.tag not in ("a", "span"):
            return Clue(sort, "", _origin(node))  # with no text, it takes all of its blocks
        return Clue(sort, text, _origin(node)) if (text := _text_of(node)) else None
    text, attributes = _text_of(node), node.attributes
    if sort == "date":
        names = f"{attributes.get('class') or ''} {attributes.get('itemprop') or ''}"
        before = node.prev.text()[-30:] if node.prev is not None else ""
        is_modified = _MODIFIED.search(f"{names} {before} {text[:20]}") and "publish" not in names.lower()
        sort = "modified" if is_modified else "published"
        # A date that is shown as an age has its day in a `title`.
        titled = attributes.get("title") if node.tag in ("time", "abbr") else None
        text = attributes.get("datetime") or attributes.get("content") or titled or text
    elif sort == "author":
        inner = next(filter(None, map(_text_of, node.css(_NAME_WITHIN))), "")
        # What is bold right after "By" is the name, and all of it.
        bold = _text_of(first) if not inner and (first := node.css_first("b, strong")) is not None else ""
        sort, text = ("name", bold) if bold and text.lower().startswith(f"by {bold.lower()}") else (sort, inner or text)
    return Clue(sort, text, _origin(node)) if 0 < len(text) <= MAX_CHARS else None


def _text_of(node: LexborNode) -> str:
    """Empty for a wrapper of much else, which is no clue, and which would be read again for each one inside it."""
    if next(islice(node.traverse(), MAX_NODES, None), None) is not None:
        return ""
    return " ".join(node.text(separator=" ")[: 20 * MAX_CHARS].split())


def _origin(node: LexborNode) -> str:
    return "its element " + ".".join([node.tag or "", *(node.attributes.get("class") or "").split()[:1]])[:60]
