"""Derive plain fields from what a page declares about its own subject, in structured data and `<meta>` tags."""

import html
import re
from collections.abc import Iterator
from typing import Any

from threshr.documents.dates import iso_date
from threshr.documents.source import MAX_VALUE, label
from threshr.documents.written_dates import find_dates
from threshr.records.documents import Document
from threshr.records.prices import read_number

MAX_CATEGORIES = 30
Item = dict[str, Any]

_PROPERTIES = {
    "description": ("description",),
    "author": ("author", "creator"),
    "published": ("datePublished", "uploadDate", "datePosted", "dateCreated"),
    "modified": ("dateModified",),
    "categories": ("articleSection", "category", "recipeCategory"),
    "price": ("price", "lowPrice"),
    "currency": ("priceCurrency",),
    "sku": ("sku",),
    "brand": ("brand",),
    "in_stock": ("availability",),
}
_ENTRY_NAMES = {"description": "summary", "author": "author", "published": "published", "modified": "updated"}
_META_NAMES = {
    "author": ("author", "dc.creator", "dcterms.creator", "citation_author", "article:author", "parsely-author"),
    "published": (
        *("article:published_time", "date", "dc.date", "dcterms.created", "citation_publication_date"),
        *("dc.date.issued", "dcterms.issued", "citation_date", "pubdate", "publish-date", "publish_date"),
    ),
    "modified": ("article:modified_time", "og:updated_time", "dcterms.modified", "last-modified"),
    "categories": ("article:section",),
    "price": ("product:price:amount", "og:price:amount"),
    "currency": ("product:price:currency", "og:price:currency"),
    "sku": ("product:retailer_item_id",),
    "brand": ("product:brand", "og:brand"),
    "in_stock": ("product:availability", "og:availability"),
}
_PUBLISHED = "article:published_time"
_SYNTAXES = {"json_ld": "JSON-LD", "microdata": "microdata"}
_NO_SUBJECT = re.compile(
    "WebSite|Organization|Business|Person|Image|Comment|Breadcrumb|Navigation|Rating|WPHeader|Answer"
)
_PRODUCT = re.compile(r"Product|Book|Vehicle|Car\b")
_CONTAINER = re.compile("WebPage|ItemPage|QAPage")
_IN_STOCK = dict.fromkeys(["instock", "limitedavailability", "onlineonly", "instoreonly"], True)
_IN_STOCK |= dict.fromkeys(["outofstock", "oos", "soldout", "discontinued", "backorder", "preorder"], False)
_BYLINE = re.compile(r"^(?:(?:written|posted|published|words|story) )?by[: ]+|^author ?: ?", re.I)


def fill_declared(document: Document, structured: dict[str, Any], metas: dict[str, str]) -> None:
    by_id = {
        item["@id"]: item
        for syntax in _SYNTAXES
        for item in structured.get(syntax, ())
        if isinstance(item.get("@id"), str)
    }
    subjects = _subjects(document, structured)
    for name in _PROPERTIES:
        if name in document.fields:
            continue
        for value, origin in _candidates(name, subjects, structured, metas):
            if (plain := _plain(name, _resolved(value, by_id), document.declared_language)) not in (None, "", []):
                document.fields[name], document.origins[name] = plain, origin
                break


def _subjects(document: Document, structured: dict[str, Any]) -> list[tuple[Item, str]]:
    """The items that describe the page itself, each with its syntax, the most specific first."""
    found = []
    for syntax, name in _SYNTAXES.items():
        items = [one for item in structured.get(syntax, ()) for one in (item, item.get("mainEntity"))]
        items = [item for item in items if isinstance(item, dict) and not _NO_SUBJECT.search(_type(item))]
        types = [_type(item) for item in items]
        for item in items:
            is_named = _is_named_by(item, document)
            is_one_of_many = (
                types.count(_type(item)) > 1 and len({_identity(i) for i in items if _type(i) == _type(item)}) > 1
            )
            if is_named or not (is_one_of_many or _is_another_page(item, document)):
                found.append((item, name))
    has_product = any(_PRODUCT.search(_type(item)) for item, _ in found)
    if has_product and not any(re.search("Article|Posting", _type(item)) for item, _ in found):
        # A shop's reviews have authors and dates, and so has the page that shows them. The product has neither.
        found = [(item, name) for item, name in found if not re.search("Review|Video", _type(item))]
    return sorted(found, key=lambda pair: 2 if "Video" in _type(pair[0]) else bool(_CONTAINER.search(_type(pair[0]))))


def _type(item: Item) -> str:
    return str(item.get("@type"))


def _name(item: Item) -> str:
    name = item.get("headline") or item.get("name")
    return " ".join(html.unescape(name).casefold().split()) if isinstance(name, str) else ""


def _identity(item: Item) -> str:
    """Teasers are often marked up as articles with no name, and then only their dates tell them apart."""
    return _name(item) or (str(item.get("datePublished")) if _type(item).endswith("Article") else "")


def _is_named_by(item: Item, document: Document) -> bool:
    name = _name(item)
    headings = [block.text for block in document.blocks if block.level == 1 and not block.link_size][:3]
    return bool(name) and (document.title.casefold().startswith(name) or name in map(str.casefold, headings))


def _is_another_page(item: Item, document: Document) -> bool:
    """Whether it has an address that the page links to, and that is not the page's."""
    url = item.get("url")
    if not isinstance(url, str) or not url.strip("/"):
        return False
    path, own = _path(url), {_path(document.url), _path(document.canonical or document.url)}
    return bool(path) and path not in own and any(_path(link.url) == path for link in document.links if link.box >= 0)


def _path(url: str) -> str:
    return re.sub(r"^(?:\w+:)?//[^/]*|#.*", "", url).rstrip("/")


def _candidates(
    name: str, subjects: list[tuple[Item, str]], structured: dict[str, Any], metas: dict[str, str]
) -> Iterator[tuple[Any, str]]:
    """The values that the page offers for a field, the most reliable first."""
    for item, syntax in subjects:
        if name == "published" and syntax == "microdata" and _PUBLISHED in metas:
            yield metas[_PUBLISHED], f"<meta> {_PUBLISHED}"  # themes mark up any date that they show, even a change's
        holders = _offers(item) if name in ("price", "currency", "in_stock") else [item]
        if name == "in_stock":  # in any size or colour
            holders = sorted(holders, key=lambda offer: not _plain(name, offer.get("availability"), ""))
        for holder in holders:
            for key in _PROPERTIES[name]:
                if key in holder:
                    kind = _type(item).rpartition("/")[2].strip("[]'")[:40]
                    yield holder[key], f"{syntax}: {kind}.{'' if holder is item else 'offers.'}{key}"
    yield from ((metas[meta], f"<meta> {meta}") for meta in _META_NAMES.get(name, ()) if meta in metas)
    entries = [item for item in structured.get("microformats", ()) if "h-entry" in item["type"]]
    if len(entries) == 1 and name in _ENTRY_NAMES:
        yield entries[0]["properties"].get(_ENTRY_NAMES[name]), f"microformats: h-entry {_ENTRY_NAMES[name]}"


def _offers(item: Item) -> list[Item]:
    if _type(item).endswith("Offer"):
        return [item]
    offers = [offer for one in [item, *_items(item.get("hasVariant"))] for offer in _items(one.get("offers"))]
    return [*offers, *(one for offer in offers for one in _items(offer.get("priceSpecification")))]


def _items(value: Any) -> list[Item]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def _resolved(value: Any, by_id: dict[str, Item]) -> Any:
    if isinstance(value, list):
        return [_resolved(one, by_id) for one in value[:MAX_CATEGORIES]]
    return by_id.get(str(value.get("@id")), value) if isinstance(value, dict) and "name" not in value else value


def _plain(name: str, value: Any, language: str) -> Any:
    if isinstance(value, list):
        values = [one for one in (_plain(name, one, language) for one in value) if one not in (None, "", [])]
        if name == "categories":
            return list(dict.fromkeys(one for several in values for one in several))
        return ", ".join(dict.fromkeys(values[:10])) if name == "author" else next(iter(values), None)
    if isinstance(value, dict):
        keys = ("@id",) if name == "in_stock" else ("name", "value", "@value")
        return _plain(name, next(filter(None, map(value.get, keys)), None), language)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value if name == "price" else str(value) if name == "sku" else None
    if not isinstance(value, str):
        return None
    if name == "in_stock":
        return _IN_STOCK.get(re.sub(r".*/|[\W_]", "", value[:100].lower()))
    return None if value.startswith(("http://", "https://")) else _from_text(name, html.unescape(value), language)


def _from_text(name: str, text: str, language: str) -> Any:
    if name in ("published", "modified"):
        return date_in(text, language)
    if name == "price":  # schema.org prescribes a decimal point
        digits = re.sub(r"^[^\d-]+|\D+$", "", text[:40])
        return float(digits) if re.fullmatch(r"\d{1,12}(?:\.\d+)?", digits) else read_number(digits, language)
    if name == "currency":
        return text.strip().upper() if re.fullmatch(r"\s*[A-Za-z]{3}\s*", text) else None
    if name == "categories":
        return [label(text)] if text.strip() else None
    if name == "author":
        return _BYLINE.sub("", label(text))
    return " ".join(text.split())[:MAX_VALUE] if name == "description" else label(text)


def date_in(text: str, language: str) -> str:
    """A date in a machine's form, or else the first that the text holds."""
    found = iso_date(text, in_utc=False) or next((day for *_, day in find_dates(text[:200], language)), "")
    return found if found >= "1000" and not found.startswith("1970-01-01") else ""
