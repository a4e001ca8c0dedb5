"""A parsed page, its links and its sentences. The tables `parses`, `outlinks` and `sentences` have these columns."""

from datetime import datetime
from typing import Annotated

from msgspec import Struct

from threshr.records.cells import CELLS_TYPE, Cell


class ParsedPage(Struct, kw_only=True, gc=False):
    url: str
    host: str
    kind: str  # page, sitemap or feed
    type: str
    body_segment: Annotated[int, "integer"] | None = None
    body_hash: str | None = None
    problem: str | None  # why it is no searchable page
    title: str
    text: str
    excluded_text: str
    headings: list[str]
    language: str | None
    charset: str
    fields: str  # JSON
    link_share: float
    canonical: str | None
    text_hash: int
    content_hash: int  # of all that is indexed
    earlier_text_hash: int | None = None  # of the body that this one replaces, under the same template
    sketch: Annotated[int, "ubigint"]  # SimHash
    skeleton: int  # hash of the text without digits
    depends_on: list[int]  # the template's rules that it relied on
    parser: str | None = None  # fingerprint of the settings
    parser_version: Annotated[int, "integer"] | None = None
    earlier_content_hash: int | None = None
    error: str | None = None  # what went wrong in reading or cleaning it
    page_kind: str = "content"  # or listing or utility, by its own looks
    text_length: int = 0
    expires_at: Annotated[datetime, "timestamptz"] | None = None  # its `unavailable_after`
    # Only format 2 fills these two. They keep their places, since a stored table only gains columns.
    fragments: list[str] = []
    fragment_starts: list[int] = []
    is_kind_ruled: bool = False  # by the user
    demerits: list[int] = []  # of its address, against others with the same text
    copy_hash: int | None = None  # of its text, title, price and SKU
    truncated: str | None = None  # what was left out of it, as past a limit
    cells: Annotated[list[Cell], CELLS_TYPE] = []  # what it gives to the crawl's tables
    matched_rules: list[str] = []  # the user's that found something in it, as records/rules.py names them
    own_settings: str | None = None  # fingerprint of only those settings that bear on this page
    structure: str | None = None  # of `text`: a `Structure`, as JSON


class Outlink(Struct, gc=False):
    from_url: str
    to_url: str
    anchor: str
    other_anchors: list[str] | None
    use_for_scoring: bool
    follow: bool
    kind: str
    lastmod: Annotated[datetime, "timestamptz"] | None
    verdict: Annotated[int, "smallint"] | None = None  # whether following it would do harm


class Sentence(Struct, gc=False, array_like=True):
    url: str
    hash: int
    hash_without_echoes: int | None  # if it repeats words of the URL; 0 if it has no others
    role: str  # prose, fact, phrase, link, title, or entry for a page that it lists
    size: Annotated[int, "integer"]
    position: Annotated[int, "integer"]
    slot: Annotated[int, "integer"] | None  # its place in the layout; null in preformatted text
    is_in_entry: bool


class Parse(Struct, gc=False, array_like=True):
    page: ParsedPage
    outlinks: list[Outlink]
    sentences: list[Sentence]
