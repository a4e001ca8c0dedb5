"""A parsed page and its links, as they are stored. The tables `parses` and `outlinks` have these fields as columns."""

from datetime import datetime
from typing import Annotated

from msgspec import Struct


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
    page_kind: str = "content"  # or listing or utility
    parents: list[str] = []  # the URLs that it could be a view or a part of
    text_length: int = 0
    expires_at: Annotated[datetime, "timestamptz"] | None = None  # its `unavailable_after`
    fragments: list[str] = []  # of its URL, that lead into `text`
    fragment_starts: list[int] = []  # where each leads
    truncated: str | None = None  # what was left out of it, as past a limit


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


class Parse(Struct, gc=False, array_like=True):
    page: ParsedPage
    outlinks: list[Outlink]
