"""Read an HTML or XHTML page: its metadata here, its body through the chunker."""

import re
from urllib.parse import quote_from_bytes, urlsplit

from selectolax.lexbor import LexborHTMLParser

from threshr.documents.charsets import codec_of, decode
from threshr.documents.composing import composed
from threshr.documents.directives import (
    apply_directives,
    apply_relations,
    header_directives,
    refresh_target,
)
from threshr.documents.elements import Elements
from threshr.documents.layout import Chunker, ChunkOptions
from threshr.documents.marks import join_address, resolve_marks
from threshr.documents.selectors import select
from threshr.documents.source import Resolve, Source, label, set_links
from threshr.documents.styles.restyling import restyle
from threshr.extensions import load_extension
from threshr.records.documents import Document, Link
from threshr.records.headers import Relation, page_relations
from threshr.records.rules import rule_key

MAX_DESCRIPTION = 2_000

_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_TYPED_FIELDS = "textarea, input:not([type]), input[type=text], input[type=email], input[type=password]"
_FEED_TYPES = {"application/rss+xml", "application/atom+xml"}
# In XML these may close themselves; an HTML parser would read the rest of the page as their content.
_SELF_CLOSED = re.compile(r"<(script|title|style|textarea|iframe|a)(\s[^<>]*)?/>")

Attributes = dict[str, str | None]


def read_html(source: Source) -> Document:
    markup, charset = decode(source.body, source.content_type, markup=True)
    if "xml" in source.content_type.lower():
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    tree, markup = composed(markup)
    document = Document(source.url, charset=charset, markup=markup)
    base, relations = _read_metadata(tree, document, source)
    source.tree, source.base = tree, base

    parse, host = source.settings.parse, source.settings.for_host(urlsplit(source.url).netloc)
    chunker: Chunker = load_extension("chunkers", parse.chunker, "parse.chunker")()
    unseen, struck = restyle(tree, source.styles)
    options = ChunkOptions(parse.skip_tags, host.include, host.exclude, source.with_marks, unseen, struck)
    for key in ("include", "exclude"):
        document.matched_rules += [rule_key(key, css) for css in host.selectors(key) if select(tree, css)]
    layout = chunker.chunk(tree, options)
    elements = Elements(tree, options, layout.elements)
    titles = [(text, css) for css in host.selectors("title") if (text := elements.title(css))]
    document.matched_rules += [rule_key("title", css) for _, css in titles]
    document.ruled_title, document.elements = next(iter(titles), None), elements if source.with_elements else None
    document.boxes, document.blocks, document.pictures = layout.boxes, layout.blocks, layout.pictures
    document.form_fields = max((len(form.css(_TYPED_FIELDS)) for form in tree.css("form")), default=0)
    document.link_titles, document.clues = frozenset(layout.link_titles), layout.clues
    if document.title:
        document.fields["html_title"], document.origins["html_title"] = document.title, "its <title>"
    document.title = document.title or label(next((block.text for block in layout.blocks if block.level), ""))

    resolve = _in_charset(source.resolve, charset)
    set_links(document, document.links + layout.links, base, resolve)
    apply_relations(document, relations, base, resolve)
    if source.with_marks:
        resolve_marks(document, base, _in_charset(join_address, charset))
    return document


def _in_charset(resolve: Resolve, charset: str) -> Resolve:
    """Wrap `resolve` to encode a link's query in the page's charset, as browsers do. Paths are always UTF-8."""
    if charset.startswith("utf-"):
        return resolve

    def escaped(run: re.Match[str]) -> str:
        return quote_from_bytes(codec_of(charset).encode(run[0], "xmlcharrefreplace")[0], safe="")

    def resolve_encoded(base: str, href: str) -> str | None:
        if not href.isascii():
            path, mark, query = href.partition("?")
            href = path + mark + _NON_ASCII.sub(escaped, query)
        return resolve(base, href)

    return resolve_encoded


def _read_metadata(tree: LexborHTMLParser, document: Document, source: Source) -> tuple[str, list[Relation]]:
    """Fill in what the head says, with addresses as written, and return the links' base and the page's relations."""
    base, relations, robot_names = None, [], source.settings.fetch.robot_names
    if tree.root is not None:
        attributes = tree.root.attributes
        document.declared_language = label(attributes.get("lang") or attributes.get("xml:lang"))
    for node in tree.css("title, base, meta, link"):
        tag, attributes = node.tag, node.attributes
        if tag == "meta":
            _read_meta(attributes, document, robot_names)
        elif tag == "link":
            relations += _read_link(attributes, document)
        elif tag == "base":
            if base is None and (href := attributes.get("href")):
                base = source.resolve(source.url, href) or source.url
        elif not document.title and node.parent is not None and node.parent.tag not in ("svg", "symbol", "g", "path"):
            document.title = label(node.text())
    document.has_scripts = "<script" in document.markup or "<SCRIPT" in document.markup
    return base or source.url, relations


def _read_meta(attributes: Attributes, document: Document, robot_names: frozenset[str]) -> None:
    content = attributes.get("content")
    if not content:
        return
    name = (attributes.get("name") or attributes.get("http-equiv") or attributes.get("property") or "").strip().lower()
    if name == "robots" or name in robot_names:
        apply_directives(document, header_directives([content], robot_names))
    elif name == "description" or (name == "og:description" and "description" not in document.fields):
        document.fields["description"] = " ".join(content.split())[:MAX_DESCRIPTION]
        document.origins["description"] = f"<meta> {name}"
    elif name == "content-language":
        document.declared_language = document.declared_language or label(content.partition(",")[0])
    elif name == "refresh" and (target := refresh_target(content)):
        document.links.append(Link(target, kind="refresh"))


def _read_link(attributes: Attributes, document: Document) -> list[Relation]:
    href, rel = attributes.get("href"), attributes.get("rel") or ""
    if not href:
        return []
    if "alternate" in rel.lower().split() and (attributes.get("type") or "").strip().lower() in _FEED_TYPES:
        document.links.append(Link(href, label(attributes.get("title")), kind="feed"))
        return []
    return [Relation(name, href) for name in page_relations(rel, has_language="hreflang" in attributes)]
