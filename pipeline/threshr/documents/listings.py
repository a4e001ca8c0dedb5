"""Read the XML files that list pages: sitemaps, sitemap indexes, and RSS and Atom feeds."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from threshr.documents.charsets import decode
from threshr.documents.dates import parse_date, parse_lastmod
from threshr.documents.source import MAX_LINKS, Source, label, mark_truncated
from threshr.documents.xml import check_size
from threshr.records.documents import Document, Link

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S)
_DECLARATION = re.compile(r"\A\s*(?:<\?xml\s[^>]*>)?")


def read_sitemap(source: Source) -> Document:
    document = Document(source.url, "sitemap", "xml")
    unaddressed = 0
    for entry in _entries(source, document, "url", "sitemap"):
        address = _text(entry, "loc")
        if address and (url := source.resolve(source.url, address)):
            lastmod = parse_lastmod(_text(entry, "lastmod"))
            document.links.append(Link(url, kind="entry" if _name(entry) == "url" else "sitemap", lastmod=lastmod))
        elif (outer := entry.getparent()) is not None and outer.getparent() is None:  # not an extension's <url>
            unaddressed += 1
    if unaddressed:
        mark_truncated(document, f"entries with no web address in a <loc> were left out: {unaddressed:,}")
    return document


def read_feed(source: Source) -> Document:
    document = Document(source.url, "feed", "xml")
    next_page = None
    for element in _entries(source, document, "item", "entry", of_feed=("link",)):
        if _name(element) == "link":
            if element.get("rel") == "next":
                next_page = next_page or _resolved(source, element, element.get("href"))
        elif url := _resolved(source, element, _entry_address(element)):
            lastmod = parse_date(_text(element, "updated", "pubDate", "date", "published"))
            document.links.append(Link(url, label(_text(element, "title")), kind="entry", lastmod=lastmod))
    if next_page and document.links:  # some feeds go on with empty pages for ever
        document.links.append(Link(next_page, kind="next"))
    return document


def _resolved(source: Source, element: Any, address: str | None) -> str | None:
    base = source.url
    for outer in (*reversed(list(element.iterancestors())), element):
        if outer.get(_XML_BASE):
            base = source.resolve(base, outer.get(_XML_BASE)) or base
    return source.resolve(base, address) if address else None


def _entries(source: Source, document: Document, *names: str, of_feed: tuple[str, ...] = ()) -> Iterator[Any]:
    """Stream the elements called `names`, in any namespace, up to the first unrecoverable syntax error.

    Those named in `of_feed` come too, where they belong to the feed itself and not to an entry.
    """
    from lxml import etree

    text, document.charset = decode(source.body, source.content_type, markup=True)
    check_size(text)
    # This repairs a common error, and leaves no reference by which an entity could be expanded.
    text = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", _DECLARATION.sub("", text))
    events = etree.iterparse(
        BytesIO(text.encode()),
        tag=[f"{{*}}{name}" for name in (*names, *of_feed)],
        recover=True,
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
    )
    count = 0
    try:
        for _, element in events:
            if _name(element) in of_feed:
                if (parent := element.getparent()) is not None and _name(parent) in ("feed", "channel"):
                    yield element
                continue
            if (count := count + 1) > MAX_LINKS:
                mark_truncated(document, f"only the first {MAX_LINKS:,} entries were read")
                break
            yield element
            element.clear()
    except etree.XMLSyntaxError as error:
        mark_truncated(document, f"the XML breaks off at line {error.lineno}")


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2].rpartition(":")[2] if isinstance(element.tag, str) else ""


def _text(entry: Any, *names: str) -> str:
    """The text of the first of `names` that the entry has."""
    for name in names:
        for child in entry:
            if _name(child) == name and (text := "".join(child.itertext()).strip()):
                return text
    return ""


def _entry_address(entry: Any) -> str:
    for child in entry:
        if _name(child) == "link" and child.get("href") and child.get("rel", "alternate") == "alternate":
            return str(child.get("href"))
    guid = _text(entry, "guid")
    is_permalink = all(child.get("isPermaLink") != "false" for child in entry if _name(child) == "guid")
    return _text(entry, "link") or (guid if is_permalink and guid.startswith("http") else "")
