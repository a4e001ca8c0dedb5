"""A document as `documents/` reads it and `noise/` cleans it.

The small records are msgspec structs because a page makes thousands of them.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

LinkKind = Literal["link", "frame", "refresh", "feed", "sitemap", "entry", "next", "alternate"]
BlockKind = Literal["heading", "paragraph", "list item", "code", "cell"]
SpanKind = Literal[
    "link", "note", "strong", "emphasis", "struck", "sup", "sub", "code", "formula", "display", "task", "image", "sign",
    "language",
]  # fmt: skip
ANONYMOUS = "text"  # the tag of the box around text that stands between block elements
DATE_FIELDS = ("published", "modified")
USUAL_FIELDS = (*DATE_FIELDS, "author", "categories", "price", "currency", "sku", "brand", "in_stock")
GENERAL_TYPES = ("Article", "BlogPosting", "CreativeWork")
MAX_SHORT = 300  # characters of a block that may state facts, and is no running text
TAB_LABEL = "threshr-tab"  # the class of a tab's label, once it is moved into its panel


class Box(Struct, gc=False, array_like=True):
    """A block element. A document lists its boxes in document order, from `body` on, less the empty ones."""

    tag: str
    classes: str = ""
    id: str = ""
    parent: int = -1
    start: int = 0  # it holds blocks[start:end]
    end: int = 0
    stop: int = 0  # the first box that is not inside it
    forced: bool | None = None  # True under an `include` selector, False under an `exclude` one
    number: int = 1  # the `start` of an ordered list, or the `colspan` of a cell
    rows: int = 1  # the `rowspan` of a cell
    itemprop: str = ""


class Span(Struct, gc=False, array_like=True):
    """A mark on a part of a block's text. A `sign` is what only plain text needs, such as the caret of a power."""

    start: int
    end: int  # an image that stands for no words covers nothing
    kind: SpanKind
    target: str = ""  # an address, the id of a footnote, a formula's TeX, or the language of a listing
    alt: str = ""


class Block(Struct, gc=False, array_like=True):
    """A run of text with no block boundary in it: the only text of its box."""

    text: str
    box: int = 0
    kind: BlockKind = "paragraph"
    level: int = 0  # of a heading, 1 to 6
    link_size: int = 0  # characters of `text` that are link text
    pieces: tuple[str, ...] = ()  # the same text as it stood between tags, white space and all
    anchor: str = ""  # of a heading or a term: the fragment, without its `#`, that leads to its section
    page: int = 0  # of a PDF, from 1: where the block begins
    spans: tuple[Span, ...] = ()  # only if the document was read with its marks; inner ones first
    # Of a short block, for each of `pieces`, the inline elements around it: `span.tags a[keywords]`, or `br`.
    inlines: tuple[str, ...] = ()
    has_inline_code: bool = False  # of a short block, which then has no `inlines`
    is_signature: bool = False  # a term of a reference that is code

    @property
    def shows_code(self) -> bool:
        return self.has_inline_code or self.kind == "code"

    def part(self, start: int, end: int) -> "Block":
        """The block with only this range of its text."""
        size = len(self.text)
        spans = tuple(
            Span(max(span.start, start) - start, min(span.end, end) - start, span.kind, span.target, span.alt)
            for span in self.spans
            if (span.start < end and span.end > start) or start == span.start == span.end or span.start == size == end
        )
        return replace(self, text=self.text[start:end], spans=spans)


class Link(Struct, gc=False, array_like=True):
    url: str
    anchor: str = ""
    nofollow: bool = False
    kind: LinkKind = "link"
    lastmod: datetime | None = None
    box: int = -1  # where it stands, or -1 if outside the body
    hints: str = ""  # the attributes that may tell what following it does, as `name=value` words
    blocks: int = 0  # how many whole blocks it wraps, of which `box` holds the last


class Clue(Struct, gc=False, array_like=True):
    """An element whose markup says what it is: an author, a date, a price or a control."""

    name: str
    text: str
    origin: str
    start: int = 0  # it lies in blocks[start:end], or before blocks[start] if it shows nothing
    end: int = 0


class Candidate(Struct, gc=False, array_like=True):
    """A value that a field may have."""

    name: str
    value: Any
    origin: str  # in words


class Offer(Struct, gc=False, array_like=True):
    """A price, with the currency and the stock that go with it."""

    price: float | None
    currency: str = ""
    in_stock: bool | None = None
    origin: str = ""

    def candidates(self) -> list[Candidate]:
        values = {"price": self.price, "currency": self.currency or None, "in_stock": self.in_stock}
        return [Candidate(name, value, self.origin) for name, value in values.items() if value is not None]


class Declared(Struct, gc=False):
    """What a page's structured data and `<meta>` tags say of its subject, the most reliable first."""

    types: list[str] = []  # of schema.org, as `Product`, and of OpenGraph, as `og:article`
    names: list[str] = []
    site_name: str = ""
    values: list[Candidate] = []
    offers: list[Offer] = []  # those that are asked now
    subject: str = ""  # the type of its main item, unless that is only a page
    properties: dict[str, list[str]] = {}  # of that item, but for those in `values`

    @property
    def is_specific(self) -> bool:
        """Whether its subject is a thing of some sort. Sites call any page an article."""
        return bool(self.subject) and not self.subject.endswith(GENERAL_TYPES)

    def candidates(self) -> list[Candidate]:
        return [*self.values, *(self.offers[0].candidates() if self.offers else ())]


@dataclass(slots=True)
class Document:
    url: str
    kind: Literal["page", "sitemap", "feed"] = "page"
    type: str = "html"
    title: str = ""
    declared_language: str = ""
    charset: str = ""
    boxes: list[Box] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    noindex: bool = False
    nofollow: bool = False
    canonical: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str = ""  # why it is no searchable page, in snake_case
    has_scripts: bool = False
    markup: str = ""  # the decoded HTML, which page mode reads
    link_titles: frozenset[str] = frozenset()  # what its links' `title` attributes call other pages
    error: str = ""  # an exception that was caught while reading it, as `step: type: message`
    form_fields: int = 0  # the most fields to type in that one of its forms has
    origins: dict[str, str] = field(default_factory=dict)  # where each of its fields came from, in words
    clues: list[Clue] = field(default_factory=list)
    declared: Declared = field(default_factory=Declared)
    ruled_fields: tuple[str, ...] = ()  # the names that the user's rules define, which nothing else may fill
    ruled_rows: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # by the table of the user's rule
    # Images that stand apart from any text, each as a block with none, after the number of blocks that precede it.
    pictures: list[tuple[int, Block]] = field(default_factory=list)
    ruled_title: tuple[str, str] | None = None  # what one of the host's `title` selectors found, and which one
    matched_rules: list[str] = field(default_factory=list)  # as records/rules.py names them
    elements: Any = None  # only if it was read with them: its `Elements`, by which a selector can be tried
