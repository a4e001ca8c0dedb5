"""Why a URL is or is not in the index, why each block of its page was kept or dropped, and what would reverse that."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from time import thread_time
from typing import Any, NamedTuple

from threshr import noise
from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import waiting_reason
from threshr.frontier.overruling import stored_rules
from threshr.frontier.url_filters import known_spelling, seeds_of, similar_urls, url_filter
from threshr.operations.correcting.blocks import BlockCorrector
from threshr.operations.correcting.correction import Correction
from threshr.operations.correcting.stored_page import StoredPage
from threshr.operations.correcting.urls import kind_correction, removal_correction, verdict_correction
from threshr.operations.refusals import refusals
from threshr.pages.process import Page
from threshr.pages.version import PARSER_VERSION
from threshr.records.fetching import origin_of
from threshr.records.harm import SIGNS, Verdict
from threshr.records.reports import Refusal
from threshr.store.sql_files import sql_file
from threshr.store.tables import Tables
from threshr.urls.harm.rules import rule_for
from threshr.urls.normalise import host_of

MAX_LISTED = 20
MAX_SELECTOR_SECONDS = 2.0  # of CPU, for all the runs of a page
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
class ExplainedRun:
    """Neighbouring blocks that share a verdict and its reason: `blocks[start:stop]`."""

    start: int
    stop: int
    correction: Correction | None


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
    correction: Correction | None = None  # what would bring it into the index, or take it out
    kind_correction: Correction | None = None
    title_corrections: list[Correction] = field(default_factory=list)
    runs: list[ExplainedRun] = field(default_factory=list)
    runs_left_out: int = 0  # the last ones, for whose selectors there was no time


def explain(workspace: Workspace, typed: str) -> Explanation:
    with workspace.reading() as tables:
        url = known_spelling(workspace, tables, typed)
        parses = tables.in_segments("parses", tables.column("documents", "parse_segment", "url = $url", url=url))
        rows = tables.rows("report/explain", own_parses=parses, url=url, max_rows=MAX_LISTED)
        if not rows:
            reason = url_filter(workspace, seeds_of(tables)).reason_against(url)
            reason = reason or ("robots_disallowed" if _robots_forbid(workspace, tables, url) else "never_linked")
            own = (Refusal(1, url, SIGNS[Verdict.VERB], rule_for(url)),) if reason == "harmful_link" else ()
            return Explanation(url, reason, similar=similar_urls(tables, url), refusals=own)
        [facts] = rows
        if facts["reason"] == "not_fetched_yet":
            facts["reason"] = waiting_reason(tables, facts["host"])
        reason, stored = facts["reason"], StoredPage.find(workspace, tables, url)
        correction = (
            verdict_correction(workspace, tables, url, reason, stored)
            if reason
            else removal_correction(url, workspace.settings)
        )
        if stored is None:
            return Explanation(url, reason, facts, refusals=refusals(tables, [url]), correction=correction)
        is_stale = f"url = $url and ({sql_file('expressions/needs_reparse').code})"
        parser = {"parser": workspace.parse_fingerprint, "version": PARSER_VERSION, "as_of": workspace.clock()}
        links = [ExplainedLink(link.to_url, link.anchor, link.use_for_scoring) for link in stored.page.outlinks()]
        corrector, has_kind = stored.corrector, facts["page"] and not reason
        titles = corrector.other_titles() if corrector and not stored.has_given_title else []
        spans = list(_spans(stored.verdicts))
        runs = list(_corrected_runs(spans, stored.verdicts, corrector))
        return Explanation(
            url,
            reason,
            facts,
            stored.verdicts,
            links,
            _fields(facts["page"], stored.page),
            is_preview=tables.has_rows("documents", is_stale, url=url, **parser),
            refusals=refusals(tables, [url, *(link.url for link in links)]),
            correction=correction,
            kind_correction=kind_correction(url, facts["page"]["kind"], workspace.settings) if has_kind else None,
            title_corrections=titles,
            runs=[*runs, *(ExplainedRun(*span, None) for span in spans[len(runs) :])],
            runs_left_out=len(spans) - len(runs),
        )


def _robots_forbid(workspace: Workspace, tables: Tables, url: str) -> bool:
    if url.startswith("doc:"):
        return False
    rules = stored_rules(workspace, tables, host_of(url)).get(origin_of(url))
    return rules is not None and not rules.allows(url)


def _spans(blocks: list[noise.BlockVerdict]) -> Iterator[tuple[int, int]]:
    stop = 0
    for _, members in groupby(blocks, lambda block: (block.kept, block.reason)):
        start, stop = stop, stop + len(list(members))
        yield start, stop


def _corrected_runs(
    spans: list[tuple[int, int]], blocks: list[noise.BlockVerdict], corrector: BlockCorrector | None
) -> Iterator[ExplainedRun]:
    deadline = thread_time() + MAX_SELECTOR_SECONDS
    for start, stop in spans:
        if thread_time() > deadline:
            return
        places = range(blocks[start].block, blocks[stop - 1].block + 1)
        yield ExplainedRun(
            start, stop, corrector.for_blocks(places, keep=not blocks[start].kept) if corrector else None
        )


def _fields(stored: dict[str, Any] | None, page: Page) -> list[ExplainedField]:
    """The stored values, which may include a seed's metadata, with where reading the page again finds each."""
    read = {"title": page.parsed.title} | json.loads(page.parsed.fields)
    values = {"title": stored["title"]} | json.loads(stored["fields"] or "{}") if stored else read
    return [
        ExplainedField(
            name,
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
            page.origins.get(name, "the document") if read.get(name) == value else _NOT_READ,
        )
        for name, value in values.items()
        if name != "structured"
    ]
