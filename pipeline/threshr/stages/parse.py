"""Parse: the round's new bodies, and stored ones whose parse is out of date, split into tasks by size."""

import json
import logging
import time

from threshr.execution.batching import in_batches, reading_cost
from threshr.execution.parse_task import ParseItem, ParseTask, parse_batch
from threshr.execution.round import Round
from threshr.pages.stored import address_of, locate_bodies
from threshr.records.reports import ParseReport
from threshr.store.batches import RowAddress

# A template may change again, so a round that fetches parses few stored pages again. The rest wait for the end.
MIN_REPARSES = 50
REPARSES_PER_NEW_PAGE = 0.1
MAX_REPARSES = 50_000
_PAGE_MODE_COST = 10  # trafilatura, against one walk of the page
log = logging.getLogger(__name__)


def parse(round_: Round) -> ParseReport:
    workers, settings = round_.workspace.workers, round_.settings
    items, sizes, new = _work_list(round_)
    wanted = "model is not null and host in (select unnest($hosts::text[]))"
    models = dict(
        round_.tables.select("models_now", "host, model", wanted, hosts=sorted({item.host for item in items}))
    )
    costs = [
        reading_cost(size) * (1 if settings.noise.mode == "off" or item.host in models else _PAGE_MODE_COST)
        for item, size in zip(items, sizes, strict=True)
    ]
    count = workers.workers_for(sum(costs))
    began, fingerprint = time.monotonic(), round_.workspace.parse_fingerprint  # once the workers are there
    tasks = [
        ParseTask(
            round_.segment, settings, fingerprint, batch, {i.host: models[i.host] for i in batch if i.host in models}
        )
        for batch in in_batches(items, costs, count)
    ]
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


def _work_list(round_: Round) -> tuple[list[ParseItem], list[int], int]:
    """The pages to parse, their sizes in bytes, and how many of them are new."""
    tables, new = round_.tables, round_.tables.count("new_bodies")
    max_rows = MAX_REPARSES if round_.is_catch_up else max(MIN_REPARSES, int(new * REPARSES_PER_NEW_PAGE))
    rows = tables.rows(
        "parse/work_list", stale_bodies=locate_bodies(tables, tables.make("stale_pages", max_rows=max_rows))
    )
    items = [
        ParseItem(
            row["host"],
            address_of(row),
            row["segment"],
            row["body_hash"],
            row["metadata"] or _inherited(row["seed_metadata"], round_.settings.scope.inherit),
            RowAddress(row["earlier_file"], row["earlier_row"]) if row["earlier_file"] else None,
        )
        for row in rows
    ]
    return items, [row["size"] for row in rows], new


def _inherited(seed_metadata: str | None, names: tuple[str, ...]) -> str | None:
    if not (seed_metadata and names):
        return None
    wanted = {name.casefold() for name in names}
    return json.dumps({name: value for name, value in json.loads(seed_metadata).items() if name.casefold() in wanted})
