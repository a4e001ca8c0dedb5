"""Why a URL is or is not in the index, and why each block of its page was kept or dropped."""

import json
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from threshr import noise
from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import waiting_reason
from threshr.frontier.url_filters import known_spelling, seeds_of, url_filter, with_filters_applied
from threshr.operations.refusals import refusals
from threshr.pages.process import Page, PageProcessor
from threshr.pages.stored import locate_bodies, stored_model
from threshr.pages.version import PARSER_VERSION
from threshr.records.harm import SIGNS, Verdict
from threshr.records.reports import Refusal
from threshr.store.batches import RowAddress
from threshr.store.sql_files import filtered, literal, sql_file
from threshr.urls.harm.rules import rule_for

MAX_LISTED = 20
_NOT_READ = "its seed's metadata, or an earlier parse"


class ExplainedLink(NamedTuple):
    url: str
    anchor: str
    use_for_scoring: bool


class ExplainedField(NamedTuple):
    name: str
    value: str
    origin: str


@dataclass(frozen=True)
class Explanation:
    url: str
    reason: str | None  # why it is not in the index
    facts: dict[str, Any] = field(default_factory=dict)  # its row of `urls`, with its page, inlinks and fetches
    blocks: list[noise.BlockVerdict] = field(default_factory=list)
    links: list[ExplainedLink] = field(default_factory=list)
    fields: list[ExplainedField] = field(default_factory=list)  # the title first
    similar: list[str] = field(default_factory=list)  # for an unknown URL, the known ones that are spelt almost alike
    is_preview: bool = False  # the settings or the code have changed since the stored page was parsed
    refusals: tuple[Refusal, ...] = ()  # its own, or those of its links


def explain(workspace: Workspace, typed: str) -> Explanation:
    with workspace.reading() as tables:
        url = known_spelling(workspace, tables, typed)
        document = tables.keep(filtered(tables["documents"], f"url = {literal(url)} and body_segment is not null"))
        parses = tables.in_segments("parses", tables.column("documents", "parse_segment", "url = $url", url=url))
        rows = tables.rows("report/explain", own_parses=parses, url=url, max_rows=MAX_LISTED)
        if not rows:
            reason = url_filter(workspace, seeds_of(tables)).reason_against(url) or "never_linked"
            similar = tables.column("crawldb", "url", "list_contains($urls::text[], url)", urls=_near_spellings(url))
            own = (Refusal(1, url, SIGNS[Verdict.VERB], rule_for(url)),) if reason == "harmful_link" else ()
            return Explanation(url, reason, similar=sorted(similar), refusals=own)
        [facts] = rows
        if facts["reason"] == "not_fetched_yet":
            facts["reason"] = waiting_reason(tables, facts["host"])
        located = tables.select(locate_bodies(tables, document), "file, file_row")
        if not located:
            return Explanation(url, facts["reason"], facts, refusals=refusals(tables, [url]))
        is_stale = f"url = $url and ({sql_file('expressions/needs_reparse').code})"
        parser = {"parser": workspace.parse_fingerprint, "version": PARSER_VERSION, "as_of": workspace.clock()}
        is_preview = tables.has_rows("documents", is_stale, url=url, **parser)
        processor = PageProcessor(workspace.folder, workspace.settings)
        page = processor.stored_page(RowAddress(*located[0]), stored_model(tables, facts["host"]))
        links = [ExplainedLink(link.to_url, link.anchor, link.use_for_scoring) for link in page.outlinks()]
        refused = refusals(tables, [url, *(link.url for link in links)])
    fields = _fields(facts["page"], page)
    return Explanation(url, facts["reason"], facts, page.verdicts(), links, fields, [], is_preview, refused)


def _near_spellings(url: str) -> list[str]:
    """The URL with either scheme, with and without `www.`, and with and without a slash at the end of its path."""
    address, mark, query = url.partition("://")[2].removeprefix("www.").partition("?")
    parts = product(("http://", "https://"), ("", "www."), [address.rstrip("/")], ("", "/", "/index.html"))
    return ["".join(one) + mark + query for one in parts]


def _fields(stored: dict[str, Any] | None, page: Page) -> list[ExplainedField]:
    """The stored values, which may include a seed's metadata, with where reading the page again finds each."""
    read = {"title": page.parsed.title} | json.loads(page.parsed.fields)
    own = stored["fields"] if stored else None
    values = {"title": stored["title"]} | (json.loads(own) if isinstance(own, str) else own or {}) if stored else read
    return [
        ExplainedField(
            name,
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
            page.origins.get(name, "the document") if read.get(name) == value else _NOT_READ,
        )
        for name, value in values.items()
        if name != "structured"
    ]


def preview_filters(workspace: Workspace) -> list[dict[str, Any]]:
    """What the present scope and filters would change, URL by URL."""
    with workspace.reading() as tables:
        return with_filters_applied(workspace, tables).rows("filters/effects")
