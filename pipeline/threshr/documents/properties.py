"""Flatten a page's main schema.org item into properties that can be columns."""

import html
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from threshr.documents.items import Item, term

MAX_PROPERTIES, MAX_ITEMS, MAX_CHARS, MAX_DEPTH = 100, 50, 300, 2

# Prose, other pages' or readers' things, what the usual fields give, and what only serves a search engine.
_NO_COLUMN = {
    "abstract", "acceptedAnswer", "articleBody", "articleSection", "author", "bestRating", "brand", "breadcrumb",
    "caption", "category", "comment", "content", "copyrightHolder", "creator", "dateCreated", "dateModified",
    "datePosted", "datePublished", "description", "hasPart", "hasVariant", "headline", "inLanguage", "instructions",
    "interactionStatistic", "isPartOf", "isRelatedTo", "isSimilarTo", "itemListElement", "logo", "mainEntity",
    "mainEntityOfPage", "name", "offers", "position", "potentialAction", "primaryImageOfPage", "publisher",
    "recipeCategory", "recipeInstructions", "review", "reviews", "sku", "speakable", "step", "suggestedAnswer", "text",
    "thumbnail", "thumbnailUrl", "unitCode", "unitText", "uploadDate", "url", "wordCount", "worstRating",
}  # fmt: skip
# The usual ones of UN/CEFACT's.
_UNIT_CODES = {"KGM": "kg", "GRM": "g", "LBR": "lb", "ONZ": "oz", "MTR": "m", "CMT": "cm", "MMT": "mm", "INH": "in"}
_UNIT_CODES |= {"MTK": "m²", "FTK": "sq ft", "LTR": "l", "MLT": "ml", "KMT": "km"}
_PARTS = ("address", "geo")  # of an item that has a name, and is otherwise only that


def properties_of(item: Item, by_id: Mapping[str, Item]) -> dict[str, list[str]]:
    """`hiringOrganization` is `hiring_organization`. An inner item gives its name, or else its own properties."""
    found: dict[str, list[str]] = {}
    for name, text in islice(_properties(item, by_id, "", 0), MAX_PROPERTIES * MAX_ITEMS):
        values = found.setdefault(name, []) if name in found or len(found) < MAX_PROPERTIES else []
        if text not in values and len(values) < MAX_ITEMS:
            values.append(text)
    return found


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|-", "_", name).lower()


def _properties(item: Item, by_id: Mapping[str, Item], outer: str, depth: int) -> Iterator[tuple[str, str]]:
    for key, held in item.items():
        if key.startswith("@") or (key := term(key)) in _NO_COLUMN:
            continue
        name = outer if key == "value" and outer else snake_case(key)
        name = f"{outer}_{name}" if key in ("minValue", "maxValue", "currency") and outer else name
        values = held[:MAX_ITEMS] if isinstance(held, list) else [held]
        for value in values[:1] if key == "image" else values:
            if not isinstance(value, dict):
                yield from ((name, text) for text in _texts(key, value, item))
            elif depth < MAX_DEPTH:
                yield from _inner(name, by_id.get(str(value.get("@id")), {}) | value, by_id, depth + 1)


def _inner(name: str, item: Item, by_id: Mapping[str, Item], depth: int) -> Iterator[tuple[str, str]]:
    own = item.get("url") or item.get("contentUrl") if name == "image" else item.get("name") or item.get("@value")
    if "0" in (str(item.get("reviewCount")), str(item.get("ratingCount"))):
        return  # with no votes, its 0 is no rating
    if isinstance(own, str) and "value" in item:  # a PropertyValue
        yield from ((name if name == "identifier" else own, text) for text in _texts("value", item["value"], item))
    elif own or name == "image":
        yield from ((name, text) for text in _texts(name, own, {}))
        yield from _properties({key: item[key] for key in _PARTS if key in item}, by_id, name, depth)
    else:
        yield from _properties(item, by_id, name.removesuffix("_value"), depth - (name in _PARTS or "value" in item))


def _texts(key: str, value: Any, item: Item) -> list[str]:
    if not isinstance(value, str | int | float):
        return []
    text = str(value).lower() if isinstance(value, bool) else " ".join(html.unescape(str(value)).split())
    if "schema.org/" in text:
        text = term(text)
    unit = item.get("unitText") or _UNIT_CODES.get(str(item.get("unitCode")))
    if key.lower().endswith("value") and isinstance(unit, str):
        text = f"{text} {unit}"
    parts = map(str.strip, text.split(",")) if key == "keywords" else [text]
    return [part for part in parts if 0 < len(part) <= MAX_CHARS]
