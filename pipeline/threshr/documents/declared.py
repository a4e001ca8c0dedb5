"""Read what a page declares about its own subject, in structured data and `<meta>` tags."""

import html
import re
from collections.abc import Iterator
from typing import Any

from threshr.documents.declared_offers import offers_of
from threshr.documents.items import Item, items_in, page_path, types_of
from threshr.documents.properties import properties_of
from threshr.documents.source import MAX_VALUE, label
from threshr.documents.written_dates import date_in
from threshr.records import words
from threshr.records.documents import GENERAL_TYPES, Candidate, Declared, Document

MAX_VALUES = 30  # categories or authors

_PROPERTIES = {
    "description": ("description",),
    "author": ("author", "creator"),
    "published": ("datePublished", "uploadDate", "datePosted", "dateCreated"),
    "modified": ("dateModified",),
    "categories": ("articleSection", "category", "recipeCategory"),
    "sku": ("sku",),
    "brand": ("brand",),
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
    "sku": ("product:retailer_item_id",),
    "brand": ("product:brand", "og:brand"),
}
_PUBLISHED = "article:published_time"
_SYNTAXES = {"json_ld": "JSON-LD", "microdata": "microdata", "rdfa": "RDFa"}
# By the ends of their names: a `LocalBusiness` is the site's owner, and a `BusinessEvent` is a subject.
_OWNERS = ("Organization", "Business", "Store", "Person")
_NO_SUBJECT = (
    *(*_OWNERS, "WebSite", "ImageObject", "Comment", "Breadcrumb"),
    *("BreadcrumbList", "NavigationElement", "Rating", "WPHeader", "WPFooter", "WPSideBar", "Answer"),
)
_PRODUCTS = ("Product", "ProductGroup", "Book", "Vehicle", "Car")
_WRITINGS = ("Article", "Posting")
_MICROFORMATS = {"h-recipe": "Recipe", "h-event": "Event", "h-product": "Product"}


def read_declared(document: Document, structured: dict[str, Any], metas: dict[str, list[str]]) -> Declared:
    items = [item for syntax in _SYNTAXES for item in structured.get(syntax, ())]
    by_id = {item["@id"]: item for item in items if isinstance(item.get("@id"), str)}
    subjects, language = _subjects(document, structured), document.declared_language
    values = [
        Candidate(name, plain, origin)
        for name in _PROPERTIES
        for value, origin in _values(name, subjects, structured, metas)
        if (plain := _plain(name, _resolved(value, by_id), language))
    ]
    names = [*(item.get("headline") or item.get("name") for item, _ in subjects), *metas.get("og:title", ())[:1]]
    main = _main_items(document, items, subjects) or _microformat_items(structured)
    return Declared(
        types=sorted(
            {*(name for item in items for name in types_of(item)), *(f"og:{t}" for t in metas.get("og:type", ()))}
        ),
        names=[label(html.unescape(name)) for name in names if isinstance(name, str)],
        site_name=label("".join(metas.get("og:site_name", ())[:1])),
        values=values,
        offers=offers_of(document, subjects, items, metas),
        subject=label("".join(types_of(main[0])[:1])) if main else "",
        properties={name: texts for item in reversed(main) for name, texts in properties_of(item, by_id).items()},
    )


def _main_items(document: Document, items: list[Item], subjects: list[tuple[Item, str]]) -> list[Item]:
    """The page's subject, in each syntax that describes it. It is a person or a business only if it has that name."""
    inner = (one for item in items for one in items_in([item, item.get("mainEntity")]))
    named = [item for item in inner if _is(item, *_OWNERS, "Place") and _name(item) in _headings(document)]
    things = [
        item
        for item, _ in subjects
        if types_of(item) and not _is(item, "Page", "List", "Blog", "Action", "Place", "Thing")
    ]
    ranked = sorted(
        [*things, *named],
        key=lambda item: (_is(item, "VideoObject"), _is(item, *GENERAL_TYPES), not _is_named_by(item, document)),
    )
    return [item for item in ranked if types_of(item) == types_of(ranked[0])]


def _microformat_items(structured: dict[str, Any]) -> list[Item]:
    """A page's one recipe, event or product, in the shape of schema.org's."""
    found = [
        (item, _MICROFORMATS[name])
        for item in structured.get("microformats", ())
        for name in item["type"]
        if name in _MICROFORMATS
    ]
    return [item["properties"] | {"@type": name} for item, name in found] if len(found) == 1 else []


def _subjects(document: Document, structured: dict[str, Any]) -> list[tuple[Item, str]]:
    """The items that describe the page itself, the most specific first, each with its syntax and type in words."""
    found = []
    for syntax, name in _SYNTAXES.items():
        items = [one for item in structured.get(syntax, ()) for one in items_in([item, item.get("mainEntity")])]
        items = [item for item in items if not _is(item, *_NO_SUBJECT)]
        identities: dict[tuple[str, ...], set[str]] = {}
        for item in items:
            identities.setdefault(types_of(item), set()).add(_identity(item))
        for item in items:
            is_one_of_many = len(identities[types_of(item)]) > 1
            if _is_named_by(item, document) or not (is_one_of_many or _is_another_page(item, document)):
                found.append((item, f"{name}: {''.join(types_of(item)[:1])[:40]}"))
    if any(_is(item, *_PRODUCTS) for item, _ in found) and not any(_is(item, *_WRITINGS) for item, _ in found):
        # A shop's reviews have authors and dates, and so has the page that shows them. The product has neither.
        found = [(item, name) for item, name in found if not _is(item, "Review", "VideoObject")]
    return sorted(found, key=lambda pair: (_is(pair[0], "VideoObject"), _is(pair[0], "WebPage", "ItemPage", "QAPage")))


def _is(item: Item, *endings: str) -> bool:
    return any(name.endswith(endings) for name in types_of(item))


def _name(item: Item) -> str:
    name = item.get("headline") or item.get("name")
    return " ".join(html.unescape(name).casefold().split()) if isinstance(name, str) else ""


def _identity(item: Item) -> str:
    """Teasers are often marked up as articles with no name, and then only their dates tell them apart."""
    return _name(item) or (str(item.get("datePublished")) if _is(item, "Article") else "")


def _is_named_by(item: Item, document: Document) -> bool:
    name = _name(item)
    return bool(name) and (document.title.casefold().startswith(name) or name in _headings(document))


def _headings(document: Document) -> list[str]:
    return [block.text.casefold() for block in document.blocks if block.level == 1 and not block.link_size][:3]


def _is_another_page(item: Item, document: Document) -> bool:
    """Whether it has an address that the page links to, and that is not the page's."""
    path, own = page_path(item.get("url")), {page_path(document.url), page_path(document.canonical or document.url)}
    linked = (page_path(link.url) for link in document.links if link.box >= 0)
    return bool(path) and path not in own and path in linked


def _values(
    name: str, subjects: list[tuple[Item, str]], structured: dict[str, Any], metas: dict[str, list[str]]
) -> Iterator[tuple[Any, str]]:
    """What the page offers for a field, the most reliable first."""
    for item, origin in subjects:
        if name == "published" and origin.startswith("microdata") and _PUBLISHED in metas:
            yield metas[_PUBLISHED], f"<meta> {_PUBLISHED}"  # themes mark up any date that they show, even a change's
        yield from ((item[key], f"{origin}.{key}") for key in _PROPERTIES[name] if key in item)
    yield from ((metas[meta], f"<meta> {meta}") for meta in _META_NAMES.get(name, ()) if meta in metas)
    entries = [item for item in structured.get("microformats", ()) if "h-entry" in item["type"]]
    if len(entries) == 1 and name in _ENTRY_NAMES:
        yield entries[0]["properties"].get(_ENTRY_NAMES[name]), f"microformats: h-entry {_ENTRY_NAMES[name]}"


def _resolved(value: Any, by_id: dict[str, Item]) -> Any:
    if isinstance(value, list):
        return [_resolved(one, by_id) for one in value[:MAX_VALUES]]
    return by_id.get(str(value.get("@id")), value) if isinstance(value, dict) and "name" not in value else value


def _plain(name: str, value: Any, language: str) -> Any:
    if isinstance(value, list):
        values = [one for one in (_plain(name, one, language) for one in value) if one]
        if name == "categories":
            return list(dict.fromkeys(one for several in values for one in several))
        return ", ".join(dict.fromkeys(values)) if name == "author" else next(iter(values), None)
    if isinstance(value, dict):
        return _plain(name, next(filter(None, map(value.get, ("name", "value", "@value"))), None), language)
    if name == "sku" and type(value) is int:
        return str(value)
    if not isinstance(value, str) or value.startswith(("http://", "https://")):
        return None
    text = html.unescape(value)
    if name in ("published", "modified"):
        return date_in(text, language)
    if name == "categories":
        return [label(text)] if text.strip() else None
    if name == "author":
        return re.sub(rf"(?i)^(?:(?:{words.pattern('published').pattern}) )?(?:by[: ]+|author ?: ?)", "", label(text))
    return " ".join(text.split())[:MAX_VALUE] if name == "description" else label(text)
