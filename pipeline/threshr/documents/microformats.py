"""Extract microformats with mf2py."""

import json
import re
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from threshr.documents.signs import holds_any
from threshr.documents.source import MAX_CHARS, MAX_ITEMS

_VOCABULARY = "adr|card|cite|entry|event|feed|geo|item|listing|org|product|recipe|resume|review|review-aggregate|app"
# Not any h-*, since Tailwind's heights look the same. Not hentry, which wraps whole pages and is slow to read.
_CLASSIC = ("vcard", "vevent", "hreview", "hrecipe", "hproduct")
_ROOT_CLASSES = (*_CLASSIC, *(f"h-{name}" for name in _VOCABULARY.split("|")))
_ROOTS = ", ".join(f".{name}" for name in _ROOT_CLASSES)
_RELATIVE = re.compile(r'\b(?:href|src|data|poster|srcset)="(?!https?:|/)|\bu-\w')  # whether the page's path matters
_MOMENT = re.compile(r'(?<!\\)"(\d{4}-\d\d-\d\d[T ])(\d\d?)(:\d\d(?::\d\d)?)([+-]\d\d:?\d\d)?"')


def may_hold_microformats(markup: str) -> bool:
    """Test the raw markup for their class names, which is far quicker than matching selectors."""
    return holds_any(markup, *_ROOT_CLASSES)


def read_microformats(tree: LexborHTMLParser, base: str) -> list[dict[str, Any]]:
    """Extract the items. mf2py is slow, so it gets only the marked elements, and its results are cached."""
    roots = {node.mem_id: node for node in tree.css(_ROOTS)}
    items, chars_left = [], MAX_CHARS
    for node in islice(roots.values(), MAX_ITEMS * 10):
        parent = node.parent
        while parent is not None and parent.mem_id not in roots:
            parent = parent.parent
        if parent is None and (chars_left := chars_left - len(html := node.html or "")) >= 0:
            html = f"<table>{html}</table>" if node.tag in ("tr", "td", "th", "tbody") else html
            items += json.loads(_parsed_microformats(html, base if _RELATIVE.search(html) else urljoin(base, "/")))
    return items[:MAX_ITEMS]


@lru_cache(maxsize=256)
def _parsed_microformats(html: str, base: str) -> str:
    import mf2py

    def as_written(moment: re.Match[str]) -> str:
        """mf2py leaves an hour unpadded, and takes the colon out of a zone even where the standard keeps it."""
        day, hour, rest, zone = moment.groups("")
        mended = f"{day}{hour:0>2}{rest}{zone}"
        original = next((text for text in written if text.replace(":", "") == mended.replace(":", "")), None)
        if original:
            written.remove(original)
        return f'"{original or mended}"'

    written = [moment[0].strip('"') for moment in _MOMENT.finditer(html) if moment[4]][:MAX_ITEMS]
    return _MOMENT.sub(as_written, json.dumps(mf2py.parse(doc=_with_value_titles(html), url=base)["items"]))


def _with_value_titles(html: str) -> str:
    """For a date, mf2py reads the `title` of a `value-title` element's parent instead of its own."""
    if "value-title" not in html:
        return html
    tree = LexborHTMLParser(html)
    for node in tree.css(".value-title[title]"):
        if node.parent is not None:
            node.parent.attrs["title"] = node.attributes["title"]
    return tree.html or html
