"""Find a page's style sheets. The rules of those that it links to are stored with its response, as `styles`."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import msgspec
from selectolax.lexbor import LexborHTMLParser

from threshr.documents.signs import holds_any
from threshr.documents.styles.sheets import MAX_SHEET_BYTES, Rule, Sheet, always_applies, parse_sheet

MAX_PAGE_RULES = 2_000  # the last ones count
_MAX_TAG_BYTES = 8_192

# Each opens with a literal, which is found several times faster than either of two.
_VALUE = rb"""\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]++)"""
_CLASSES, _IDS = ([re.compile(one + _VALUE) for one in (name, name.upper())] for name in (b"class", b"id"))
_decode_styles = msgspec.json.Decoder(dict[str, list[Rule]]).decode
_own_sheet = lru_cache(maxsize=32)(parse_sheet)  # most are the same on all of a host's pages


def may_link_to_sheets(body: bytes) -> bool:
    return holds_any(body, "stylesheet", "Stylesheet", "StyleSheet", "STYLESHEET", "@import")


def through_last_sheet(markup: str) -> str:
    """As much of the markup as names its sheets and its base. On most pages, that is little more than the head."""
    encoded = markup.encode(errors="replace")
    lower = encoded.lower()
    last = max(lower.rfind(tag) for tag in (b"<link", b"<base", b"<style", b"</style"))
    is_open = lower.startswith(b"<style", last)
    return markup if is_open else encoded[: last + _MAX_TAG_BYTES].decode(errors="ignore")


def styles_to_store(tree: LexborHTMLParser, markup: bytes, sheets_at: Callable[[str], list[Sheet]]) -> str | None:
    """JSON with the rules that can apply to the page, by the address that it writes.

    `tree` need only reach its last sheet. `sheets_at` gives the sheet at such an address, after its imports.
    """
    linked = {href: sheets_at(href) for href in dict.fromkeys(one for one in _sheets(tree) if isinstance(one, str))}
    classes = _classes(markup, [one for sheets in linked.values() for one in sheets])
    rules = {href: [rule for one in sheets for rule in one.rules_for(classes)] for href, sheets in linked.items()}
    kept = {href: its_rules[-MAX_PAGE_RULES:] for href, its_rules in rules.items() if its_rules}
    return msgspec.json.encode(kept).decode() if kept else None


def page_rules(tree: LexborHTMLParser, styles: str | None) -> list[Rule]:
    """Those of its `<style>` elements and of its stored `styles`, in the page's order."""
    if not (styles or holds_any(tree.raw_html, "<style", "<STYLE")):
        return []
    stored, sheets = _decode_styles(styles or "{}"), list(_sheets(tree))
    classes = _classes(tree.raw_html, [one for one in sheets if isinstance(one, Sheet)])
    rules: list[Rule] = []
    for sheet in sheets:
        rules += stored.get(sheet, []) if isinstance(sheet, str) else sheet.rules_for(classes)
        del rules[:-MAX_PAGE_RULES]
    return rules


def _sheets(tree: LexborHTMLParser) -> Iterator[Sheet | str]:
    """The page's own sheets, and the addresses of the others."""
    room = MAX_SHEET_BYTES
    for node in tree.css("style, link[rel~=stylesheet i][href]"):
        attributes = node.attributes
        # To load it late, a page calls a sheet one for print until it has come.
        if not (always_applies(attributes.get("media") or "") or "media" in (attributes.get("onload") or "")):
            continue
        if node.tag == "style":
            text = node.text()[:room]
            room -= len(text)
            sheet = _own_sheet(text)
            yield from sheet.imports
            yield sheet
        elif "alternate" not in (attributes["rel"] or "").lower() and "disabled" not in attributes:
            yield from filter(None, [(attributes["href"] or "").strip()])


def _classes(markup: bytes, sheets: list[Sheet]) -> set[str]:
    """The page's classes and its `#id`s, as far as the sheets ask for either."""
    classes = _names(markup, _CLASSES) if any(one.rules for one in sheets) else set()
    return classes.union(f"#{name}" for name in _names(markup, _IDS if any(one.has_ids for one in sheets) else []))


def _names(markup: bytes, patterns: list[re.Pattern[bytes]]) -> set[str]:
    """From the markup, which is far quicker than asking each element. A name too many does no harm."""
    found = set().union(*(pattern.findall(markup) for pattern in patterns))
    values = b" ".join(value.strip(b"\"'") for value in found)
    return set(values.decode(errors="replace").split())
