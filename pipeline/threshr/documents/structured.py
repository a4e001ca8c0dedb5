"""Extract a page's JSON-LD, microdata, RDFa, microformats and OpenGraph, and derive plain fields from them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec.structs import astuple
from selectolax.lexbor import LexborHTMLParser

from threshr.documents.declared import read_declared
from threshr.documents.microdata import read_microdata, read_rdfa
from threshr.documents.microformats import may_hold_microformats, read_microformats
from threshr.documents.signs import holds_any
from threshr.documents.source import MAX_CHARS, MAX_DEPTH, MAX_ITEMS, MAX_VALUE, Source, logged_error
from threshr.records.documents import Document


class StructuredData:
    def process(self, source: Source, document: Document) -> Document:
        if (tree := source.tree) is None:
            return document
        markup, metas = document.markup, _metas(tree)
        found = {
            "json_ld": list(islice(_json_ld(tree), MAX_ITEMS)) if holds_any(markup, "ld+json") else [],
            "microdata": read_microdata(tree, source.base) if holds_any(markup, "itemscope") else [],
            "rdfa": read_rdfa(tree, source.base) if holds_any(markup, "typeof=") else [],
            "microformats": _microformats(tree, source, document) if may_hold_microformats(markup) else [],
            "opengraph": {name: values[0] for name, values in metas.items() if name.startswith(("og:", "article:"))},
        }
        if structured := {syntax: items for syntax, items in found.items() if items}:
            document.fields["structured"] = structured
        document.declared = read_declared(document, structured, metas)
        # For rules and later processors to read. pages/fields.py chooses among all that the page declares and shows.
        for name, value, origin in map(astuple, document.declared.candidates()):
            if name not in document.fields:
                document.fields[name], document.origins[name] = value, origin
        return document


def _microformats(tree: LexborHTMLParser, source: Source, document: Document) -> list[dict[str, Any]]:
    try:
        return read_microformats(tree, source.base)
    except Exception as error:  # mf2py fails on some odd markup, which must not cost the page
        document.error = logged_error("structured-data", source.url, error)
        return []


def _metas(tree: LexborHTMLParser) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for node in tree.css("meta[content]")[:MAX_ITEMS]:
        attributes = node.attributes
        if name := attributes.get("property") or attributes.get("name"):
            metas.setdefault(name.strip().lower(), []).append((attributes["content"] or "").strip()[:MAX_VALUE])
    return metas


def _json_ld(tree: LexborHTMLParser) -> Iterator[dict[str, Any]]:
    for script in tree.css('script[type*="ld+json" i]'):
        text = re.sub(
            r"^\W*<!(?:--|\[CDATA\[)(?:\s*\*/)?|(?://|/\*)?\s*(?:--|\]\])>\W*$|;\s*$", "", script.text()[:MAX_CHARS]
        )
        with suppress(ValueError, RecursionError):
            data = _storable(json.loads(text, strict=False, parse_constant=lambda name: None), 0)
            for item in data if isinstance(data, list) else [data]:
                graph = item.get("@graph", [item]) if isinstance(item, dict) else []
                yield from (node for node in (graph if isinstance(graph, list) else [graph]) if isinstance(node, dict))


def _storable(value: Any, depth: int) -> Any:
    """Replace JSON values that cannot be stored: lone surrogates, huge numbers and very deep nesting."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, dict):
        return {_storable(key, 0): _storable(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_storable(inner, depth + 1) for inner in value]
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    return str(value) if isinstance(value, int | float) and abs(value) >= 2**63 else value
