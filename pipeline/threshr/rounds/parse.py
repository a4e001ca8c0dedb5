"""Parse: the round's new bodies, and stored ones whose parse is out of date, split into tasks by size."""

import json
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from threshr.execution.batching import in_batches, reading_cost
from threshr.execution.workers import worker_name
from threshr.pages.cache import PageCache
from threshr.pages.process import PageProcessor
from threshr.pages.stored import address_of, locate_bodies
from threshr.pages.version import PARSER_VERSION
from threshr.records.pages import Outlink, Parse, ParsedPage, Sentence
from threshr.records.reports import ParseReport
from threshr.rounds.round import Round
from threshr.settings import Settings
from threshr.store.batches import RowAddress, write_rows
from threshr.store.manifest import Files, StoredFile
from threshr.store.segments import Segment
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables

# A template may change again, so a round that fetches parses few stored pages again. The rest wait for the end.
MIN_REPARSES = 50
REPARSES_PER_NEW_PAGE = 0.1
MAX_REPARSES = 50_000
_PAGE_MODE_COST = 3  # with trafilatura, against cleaning by a template
log = logging.getLogger(__name__)


class ParseItem(NamedTuple):
    host: str
    body: RowAddress
    body_segment: int
    body_hash: str
    metadata: str | None  # its seed's, as JSON
    earlier_body: RowAddress | None  # the one that it replaces, if that one's parse is out of date


@dataclass(frozen=True)
class ParseTask:
    segment: Segment
    settings: Settings
    fingerprint: str
    items: list[ParseItem]
    models: dict[str, str]
    cached: tuple[StoredFile, ...]


@dataclass(frozen=True)
class ParseResult:
    files: Files
    worker: str
    errors: dict[str, str]  # by URL


def parse_item(processor: PageProcessor, item: ParseItem, model: str | None, fingerprint: str) -> Parse:
    metadata = json.loads(item.metadata or "{}")
    parse = processor.stored_parse(item.body, model, metadata)
    parsed = parse.page
    parsed.body_segment, parsed.body_hash = item.body_segment, item.body_hash
    parsed.parser, parsed.parser_version = fingerprint, PARSER_VERSION
    if item.earlier_body:
        earlier = processor.stored_parse(item.earlier_body, model, metadata).page
        parsed.earlier_text_hash, parsed.earlier_content_hash = earlier.text_hash, earlier.content_hash
    return parse


def parse_batch(task: ParseTask) -> ParseResult:
    """Safe to run twice, or late: it writes new files, which count only if the stage adopts them."""
    folder = task.segment.folder
    processor = PageProcessor(folder, task.settings, PageCache(folder, task.settings, task.cached))
    parses: list[ParsedPage] = []
    outlinks: list[Outlink] = []
    sentences: list[Sentence] = []
    for item in task.items:
        parse = parse_item(processor, item, task.models.get(item.host), task.fingerprint)
        parses.append(parse.page)
        outlinks += parse.outlinks
        sentences += parse.sentences
    made: dict[str, Sequence[object]] = {"parses": parses, "outlinks": outlinks, "sentences": sentences}
    files = {table: write_rows(task.segment, table, rows) for table, rows in made.items()}
    return ParseResult(files, worker_name(), {parsed.url: parsed.error for parsed in parses if parsed.error})


def parse(round_: Round) -> ParseReport:
    workers, settings = round_.workspace.workers, round_.settings
    tables, new = round_.tables, round_.tables.count("new_bodies")
    max_rows = MAX_REPARSES if round_.is_catch_up else max(MIN_REPARSES, int(new * REPARSES_PER_NEW_PAGE))
    items, sizes = work_list(tables, tables.make("stale_pages", max_rows=max_rows), settings)
    models = models_for(tables, items)
    costs = [
        reading_cost(size) * (1 if settings.noise.mode == "off" or item.host in models else _PAGE_MODE_COST)
        for item, size in zip(items, sizes, strict=True)
    ]
    count = workers.workers_for(sum(costs))
    began, fingerprint = time.monotonic(), round_.workspace.parse_fingerprint  # once the workers are there
    tasks, cached = [], round_.files("page_cache")
    for batch in in_batches(items, costs, count):
        its_models = {item.host: models[item.host] for item in batch if item.host in models}
        tasks.append(ParseTask(round_.segment, settings, fingerprint, batch, its_models, cached))
    results = workers.map(parse_batch, tasks, on_dask=count > 0)
    for result in results:
        round_.add_files(result.files)
        for url, error in result.errors.items():
            log.info("%s: %s", url, error)
    report = ParseReport(
        new, len(items) - new, time.monotonic() - began, tuple(sorted({one.worker for one in results}))
    )
    log.info("Parsed %d new pages and %d stored ones in %.1f s.", report.parsed, report.reparsed, report.seconds)
    return report


def models_for(tables: Tables, items: Sequence[ParseItem]) -> dict[str, str]:
    wanted = "model is not null and host in (select unnest($hosts::text[]))"
    return dict(tables.select("models_now", "host, model", wanted, hosts=sorted({item.host for item in items})))


def work_list(tables: Tables, stale: Relation, settings: Settings) -> tuple[list[ParseItem], list[int]]:
    """The new bodies and the `stale` pages, with their sizes in bytes."""
    rows = tables.rows("parse/work_list", stale_bodies=locate_bodies(tables, stale))
    items = [
        ParseItem(
            row["host"],
            address_of(row),
            row["segment"],
            row["body_hash"],
            row["metadata"] or _inherited(row["seed_metadata"], settings.scope.inherit),
            RowAddress(row["earlier_file"], row["earlier_row"]) if row["earlier_file"] else None,
        )
        for row in rows
    ]
    return items, [row["size"] for row in rows]


def _inherited(seed_metadata: str | None, names: tuple[str, ...]) -> str | None:
    if not (seed_metadata and names):
        return None
    wanted = {name.casefold() for name in names}
    return json.dumps({name: value for name, value in json.loads(seed_metadata).items() if name.casefold() in wanted})
