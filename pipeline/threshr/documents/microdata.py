"""Extract microdata and RDFa, as items in the shape of JSON-LD's."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.source import MAX_DEPTH, MAX_ITEMS, MAX_VALUE

_ADDRESS_IN = {
    **dict.fromkeys(["a", "area", "link"], "href"),
    **dict.fromkeys(["audio", "embed", "iframe", "img", "source", "track", "video"], "src"),
    "object": "data",
}


class Syntax(NamedTuple):
    """The attributes that mark an item and its properties."""

    scope: str
    type: str
    id: str
    property: str


MICRODATA, RDFA = (
    Syntax("itemscope", "itemtype", "itemid", "itemprop"),
    Syntax("typeof", "typeof", "resource", "property"),
)


def read_rdfa(tree: LexborHTMLParser, base: str) -> list[dict[str, Any]]:
    """Only the items of schema.org, whose terms have its prefix or else stand under its `vocab`."""
    has_vocabulary = tree.css_first('[vocab*="schema.org"]') is not None
    types = ((item, item.get("@type", "")) for item in read_microdata(tree, base, RDFA))
    return [item for item, name in types if "schema" in name or (has_vocabulary and ":" not in name)]


def read_microdata(tree: LexborHTMLParser, base: str, syntax: Syntax = MICRODATA) -> list[dict[str, Any]]:
    """Extract items by the HTML standard's algorithm. extruct would parse each page again, at twice the cost."""
    budget = iter(range(MAX_ITEMS * 10))  # itemref can make a small page name one item many times
    return [
        _item(tree, scope, base, budget, 0, syntax)
        for scope in tree.css(f"[{syntax.scope}]:not([{syntax.property}])")[:MAX_ITEMS]
    ]


def _item(
    tree: LexborHTMLParser, scope: LexborNode, base: str, budget: Iterator[int], depth: int, syntax: Syntax
) -> dict[str, Any]:
    """Not a closure: one that calls itself is a cycle, which would keep the whole tree until the next collection."""
    own = scope.attributes
    found: dict[str, Any] = {
        key: own[name] for key, name in (("@type", syntax.type), ("@id", syntax.id)) if own.get(name)
    }
    referred = (tree.css_first(f"[id={json.dumps(name)}]") for name in (own.get("itemref") or "").split()[:20])
    inner = [node for node in scope.css(f"[{syntax.property}]") if _owner(node, syntax) == scope.mem_id]
    for other in filter(None, referred):
        inner += [
            n for n in other.css("[itemprop]") if n.mem_id == other.mem_id or _owner(n, syntax) == _owner(other, syntax)
        ]
    for node, _ in zip(inner, budget, strict=False):
        is_item = syntax.scope in node.attributes and depth < MAX_DEPTH
        value = _item(tree, node, base, budget, depth + 1, syntax) if is_item else _property_value(node, base)
        for name in (node.attributes.get(syntax.property) or "").split():
            if not name.startswith("@"):
                found.setdefault(name.removeprefix("schema:"), []).append(value)
    return {key: value[0] if isinstance(value, list) and len(value) == 1 else value for key, value in found.items()}


def _owner(node: LexborNode, syntax: Syntax) -> int | None:
    parent = node.parent
    while parent is not None and parent.is_element_node and syntax.scope not in parent.attrs:
        parent = parent.parent
    return parent.mem_id if parent is not None else None


def _property_value(node: LexborNode, base: str) -> str:
    attributes = node.attributes
    if "content" not in attributes and node.tag in _ADDRESS_IN:
        with suppress(ValueError):
            return urljoin(base, attributes.get(_ADDRESS_IN[node.tag]) or "")[:MAX_VALUE]
    value = attributes.get("content") or attributes.get("datetime") or attributes.get("value") or node.text()
    return " ".join(value[: 2 * MAX_VALUE].split())[:MAX_VALUE]
