"""Read an HTML or XHTML page: its metadata here, its body through the chunker."""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from threshr.documents.charsets import decode
from threshr.documents.chunker import Chunker, ChunkOptions
from threshr.documents.nesting import check_nesting
from threshr.documents.source import MAX_LINKS, Source, label
from threshr.extensions import load_extension
from threshr.records.documents import Document, Link

MAX_DESCRIPTION = 2_000

_REFRESH = re.compile(r"""\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
_FEED_TYPES = {"application/rss+xml", "application/atom+xml"}
# In XML these may close themselves; an HTML parser would read the rest of the page as their content.
_SELF_CLOSED = re.compile(r"<(script|title|style|textarea|iframe|a)(\s[^<>]*)?/>")

Attributes = dict[str, str | None]


def read_html(source: Source) -> Document:
    markup, charset = decode(source.body, source.content_type, markup=True)
    if "xml" in source.content_type.lower():
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    check_nesting(markup)
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    document = Document(source.url, charset=charset, markup=markup)
    base = _read_metadata(tree, document, source)
    source.tree, source.base = tree, base

    parse, host = source.settings.parse, source.settings.for_host(urlsplit(source.url).netloc)
    chunker: Chunker = load_extension("chunkers", parse.chunker, "parse.chunker")()
    layout = chunker.chunk(tree, ChunkOptions(parse.skip_tags, host.include, host.exclude))
    document.boxes, document.blocks = layout.boxes, layout.blocks
    document.link_titles = frozenset(layout.link_titles)
    document.title = document.title or label(next((block.text for block in layout.blocks if block.level), ""))

    written, document.links = (document.links + layout.links)[:MAX_LINKS], []
    for link in written:
        if url := source.resolve(base, link.url):
            link.url = url
            document.links.append(link)
    document.canonical = source.resolve(base, document.canonical) if document.canonical else None
    return document


def _read_metadata(tree: LexborHTMLParser, document: Document, source: Source) -> str:
    """Fill in what the head says, with addresses as written, and return the base of the page's links."""
    base = None
    if tree.root is not None:
        attributes = tree.root.attributes
        document.declared_language = label(attributes.get("lang") or attributes.get("xml:lang"))
    for node in tree.css("title, base, meta, link"):
        tag, attributes = node.tag, node.attributes
        if tag == "meta":
            _read_meta(attributes, document)
        elif tag == "link":
            _read_link(attributes, document)
        elif tag == "base":
            if base is None and (href := attributes.get("href")):
                base = source.resolve(source.url, href) or source.url
        elif not document.title and node.parent is not None and node.parent.tag not in ("svg", "symbol", "g", "path"):
            document.title = label(node.text())
    document.has_scripts = "<script" in document.markup or "<SCRIPT" in document.markup
    return base or source.url


def _read_meta(attributes: Attributes, document: Document) -> None:
    content = attributes.get("content")
    if not content:
        return
    name = (attributes.get("name") or attributes.get("http-equiv") or attributes.get("property") or "").strip().lower()
    if name in ("robots", "threshr"):
        # The value in `max-image-preview: none` is no directive.
        directives = set(re.split(r"[\s,;]+", re.sub(r":\s*", ":", content.lower())))
        document.noindex |= bool(directives & {"noindex", "none"})
        document.nofollow |= bool(directives & {"nofollow", "none"})
    elif name == "description" or (name == "og:description" and "description" not in document.fields):
        document.fields["description"] = " ".join(content.split())[:MAX_DESCRIPTION]
    elif name == "content-language":
        document.declared_language = document.declared_language or label(content.partition(",")[0])
    elif name == "refresh" and (found := _REFRESH.match(content.strip()[:8192])):
        document.links.append(Link(found[1] or found[2] or found[3] or "", kind="refresh"))


def _read_link(attributes: Attributes, document: Document) -> None:
    href, relations = attributes.get("href"), (attributes.get("rel") or "").lower().split()
    if href and "canonical" in relations:
        document.canonical = document.canonical or href
    elif href and "alternate" in relations and (attributes.get("type") or "").strip().lower() in _FEED_TYPES:
        document.links.append(Link(href, label(attributes.get("title")), kind="feed"))
