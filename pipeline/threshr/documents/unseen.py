"""Find what markup holds but a reader does not read: sort keys, line numbers and a formula's second copy.

Only attributes are looked at here: styles/ reads the sheets. A hidden block is a tab, a folded section or a streamed
article, and so it stays.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.signs import holds_any
from threshr.records import software

MAX_HIDDEN_CHARS = 80  # a longer hidden span is the rest of a "read more"
MAX_FORMULA_WRAPPERS = 3

_INLINE = ("span", "a", "i", "b", "em", "strong", "small", "abbr", "data", "time", "sup", "sub", "font", "code", "img")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_NUMBERS = re.compile(r"[\d\s]*\d[\d\s.:|]*")
# A selector costs a pass over the tree, so it runs only if the markup holds one of its words.
_HIDDEN = {
    "[hidden]": (" hidden ", " hidden>", " hidden="),
    "[style*=none]": ("display:none", "display: none"),
    "[style*=hidden]": ("visibility:hidden", "visibility: hidden"),
}
_GUTTER, _STRUCK, _TYPESET = map(software.role, ("line-numbers", "struck", "typeset-formula"))


def unseen_elements(tree: LexborHTMLParser) -> set[int]:
    """Their `mem_id`s."""
    markup, found = tree.raw_html, list[LexborNode]()
    if selectors := [css for css, words in _HIDDEN.items() if holds_any(markup, *words)]:
        found += filter(is_hidden_aside, tree.css(", ".join(selectors)))
    if holds_any(markup, *_GUTTER.signs, "-select:"):
        found += filter(_is_line_number, tree.css(f"{_GUTTER.selector}, [style*=user-select]"))
    if holds_any(markup, "<math"):
        found += (copy for formula in tree.css("math") for copy in _drawn_copies(formula))
    if holds_any(markup, "math/tex"):
        found += (copy for script in tree.css("script[type^='math/tex']") for copy in _typeset_copies(script))
    return {node.mem_id for node in found}


def struck_elements(tree: LexborHTMLParser) -> set[int]:
    """The `mem_id`s of those that are struck out by their own style, or by the class that is named for it."""
    if not holds_any(tree.raw_html, "line-through", *_STRUCK.signs):
        return set()
    return {node.mem_id for node in tree.css(f"[style*=line-through], {_STRUCK.selector}")}


def is_hidden_aside(node: LexborNode) -> bool:
    attributes, parent = node.attributes, node.parent
    is_hidden = attributes.get("hidden", "until-found") != "until-found" or _HIDING.search(
        attributes.get("style") or ""
    )
    if not is_hidden or parent is None or attributes.get("role") == "tabpanel":
        return False
    if node.tag not in _INLINE and parent.tag not in ("td", "th"):
        return False
    text = node.text(strip=True)
    if len(text) > MAX_HIDDEN_CHARS or node.css_first("math, p, li, table, pre") is not None:
        return False
    return node.tag in _INLINE or len(parent.text(strip=True)) > len(text)


def _is_line_number(node: LexborNode) -> bool:
    """Figures alone, which stand in code or beside it."""
    if not _NUMBERS.fullmatch(node.text()):
        return False
    outer = node.parent
    for _ in range(4):
        if outer is None or not outer.is_element_node:
            break
        names = f"{outer.tag} {outer.attributes.get('class')}"
        if outer.tag == "pre" or any(word in names for word in ("code", "highlight", "line", "hljs", "source")):
            return True
        outer = outer.parent
    return False


def _drawn_copies(formula: LexborNode) -> Iterator[LexborNode]:
    """KaTeX, MathJax and MediaWiki put the drawn formula beside the MathML, and hide it from screen readers."""
    node = formula
    for _ in range(MAX_FORMULA_WRAPPERS):
        others = [one for one in (beside(node, "prev"), beside(node, "next")) if one is not None]
        yield from (one for one in others if one.is_element_node and one.attributes.get("aria-hidden") == "true")
        if others or node.parent is None:
            return
        node = node.parent


def _typeset_copies(script: LexborNode) -> Iterator[LexborNode]:
    """MathJax 2 puts its preview and its output before the source."""
    node = beside(script, "prev")
    while node is not None and node.is_element_node and _TYPESET.is_in(node.attributes.get("class")):
        yield node
        node = beside(node, "prev")


def beside(node: LexborNode, side: str) -> LexborNode | None:
    """Its `prev` or `next` sibling, past any white space."""
    other: LexborNode | None = getattr(node, side)
    while other is not None and not other.is_element_node and not (other.text_content or "").strip():
        other = getattr(other, side)
    return other
