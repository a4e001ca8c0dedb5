"""Detect noise: learn a host's template again whenever its sample has changed enough."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import duckdb

from threshr import noise
from threshr.documents.source import logged_error
from threshr.execution.batching import in_batches, reading_cost
from threshr.pages.problems import INTERSTITIALS
from threshr.pages.process import PageProcessor
from threshr.pages.stored import locate_bodies
from threshr.records.documents import Document
from threshr.records.reports import NoiseReport
from threshr.rounds.round import Round
from threshr.settings import Settings
from threshr.store.batches import RowAddress
from threshr.store.database import connect
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import StoredFile
from threshr.store.schemas import STATE
from threshr.store.tables import Source, Tables

# With more hosts than `full_samples`, samples narrow, or learning would cost more than parsing.
_SAMPLING = {"full_samples": 10, "narrow_size": 20, "pages_per_sampled_page": 8}
_RELEARNING = {
    # While a crawl runs, a host is learnt again when the new pages in its sample outnumber the old this many times,
    # or fill this share of it, so that all its learning costs little more than the last. At the end, less is enough.
    "growth": 2.0,
    "change": 0.5,
    "final_change": 0.15,
    "narrow_change": 0.9,
    "narrow_final_change": 0.5,
    "few_pages": 50,  # learning from no more than these, in all, costs less than one more round at the end
}
_CPU_SECONDS_PER_HOST = 0.03
_LEARNT = {"host": "text", "model": "text", "description": STATE["models"]["description"]}
_LEARNT |= {"flipped": "bigint[]", "error": "text"}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HostSample:
    host: str
    pages: list[RowAddress]
    previous: str | None  # its template so far
    cost: float


@dataclass(frozen=True)
class LearnTask:
    folder: CrawlFolder
    settings: Settings
    samples: list[HostSample]
    cached: tuple[StoredFile, ...]
    keeps_names: bool  # of tables and columns. Until a first run has caught up, a larger sample may give better ones


class LearntModel(NamedTuple):
    host: str
    model: str | None
    description: list[dict[str, Any]] | None
    flipped: list[int] | None  # the rules that changed, or None if any page may be affected
    error: str | None


def learn_hosts(task: LearnTask) -> list[LearntModel]:
    processor = PageProcessor(task.folder, task.settings, task.cached)
    with _scratch_database(threading.get_ident(), task.settings.store.memory_megabytes).cursor() as db:
        return [_learn_host(sample, processor, task, db) for sample in task.samples]


def _learn_host(
    sample: HostSample, processor: PageProcessor, task: LearnTask, db: duckdb.DuckDBPyConnection
) -> LearntModel:
    previous = noise.NoiseModel.from_json(sample.previous) if sample.previous else None
    interstitials, error = 0, None

    def is_usable(document: Document) -> bool:
        nonlocal interstitials
        interstitials += document.problem in INTERSTITIALS
        return document.kind == "page" and document.type == "html" and not document.problem

    documents = (processor.stored_document(address, with_markup=False) for address in sample.pages)
    try:
        model = noise.learn(
            filter(is_usable, documents), task.settings.noise, previous, db, keeps_names=task.keeps_names
        )
    except (ArithmeticError, AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError) as fault:
        model, error = previous, logged_error("template learner", sample.host, fault)
    if previous and interstitials * 2 > len(sample.pages):
        model = previous  # the site is showing something else for now, and its stored pages stay
    flipped = noise.changed_keys(previous, model) if previous or model else set()
    return LearntModel(
        sample.host,
        model.to_json() if model else None,
        model.describe() if model else None,
        None if flipped is None else sorted(flipped),
        error,
    )


@cache
def _scratch_database(thread: int, megabytes: int) -> duckdb.DuckDBPyConnection:
    return connect(megabytes=megabytes, threads=1)


def detect_noise(round_: Round) -> NoiseReport:
    if not round_.tables.has_rows("reviewed_hosts"):
        return NoiseReport()
    may_catch_up = round_.is_catch_up and round_.seconds_left > 0
    tables = with_samples(round_.tables, may_catch_up=may_catch_up, is_out_of_time=round_.is_out_of_time)
    changed = tables.select("sample_changes", "host, model, must_learn", "must_learn or is_behind != was_behind")
    if not changed and not round_.is_catch_up:
        return NoiseReport()
    previous = {host: model for host, model, must_learn in changed if must_learn}
    samples = host_samples(tables, "pages_to_learn_from", previous, round_.files("responses"))
    tables = with_learnt_models(tables, _learn(round_, samples))
    round_.write("new_models", tables["round_models"])
    if not previous:
        return NoiseReport()
    stale = tables["round_stale"]
    round_.write("newly_stale", stale)
    report = NoiseReport(len(samples), sum(len(sample.pages) for sample in samples), tables.count(stale))
    log.info(
        "Learnt the templates of %d hosts from %d pages; %d stored pages must be parsed again.",
        *(report.hosts_learnt, report.pages_sampled, report.pages_affected),
    )
    return report


def with_samples(tables: Tables, *, may_catch_up: bool, is_out_of_time: bool) -> Tables:
    """A scope for `sample_changes` and `pages_to_learn_from`."""
    return tables.given(**_SAMPLING, **_RELEARNING, may_catch_up=may_catch_up, is_out_of_time=is_out_of_time)


def with_learnt_models(tables: Tables, learnt: list[LearntModel]) -> Tables:
    """A scope for `round_models` and `round_stale`."""
    return tables.given(
        learnt_models=tables.put(_LEARNT, learnt),
        exposed_parses=lambda tables: tables.in_segments("parses", tables.distinct("exposed_pages", "parse_segment")),
    )


def host_samples(
    tables: Tables, wanted: Source, previous: dict[str, str | None], uncommitted: Sequence[StoredFile] = ()
) -> list[HostSample]:
    if not previous or tables.value("settings").noise.mode not in ("site", "ratio"):
        return []
    located = locate_bodies(tables, tables[wanted], uncommitted)
    samples = []
    for host, group in groupby(sorted(tables.select(located, "host, file, file_row, size")), lambda row: row[0]):
        pages = [(RowAddress(file, row), size) for _, file, row, size in group]
        cost = _CPU_SECONDS_PER_HOST + sum(reading_cost(size) for _, size in pages)
        samples.append(HostSample(host, [address for address, _ in pages], previous[host], cost))
    return samples


def _learn(round_: Round, samples: list[HostSample]) -> list[LearntModel]:
    workers, costs = round_.workspace.workers, [sample.cost for sample in samples]
    count = workers.workers_for(sum(costs))
    folder, cached = round_.workspace.folder, round_.files("page_cache")
    keeps_names = round_.crawl.commit.caught_up_through > 0
    tasks = [
        LearnTask(folder, round_.settings, batch, cached, keeps_names) for batch in in_batches(samples, costs, count)
    ]
    learnt = [model for models in workers.map(learn_hosts, tasks, on_dask=count > 0) for model in models]
    for model in learnt:
        if model.error:
            log.info("%s: %s", model.host, model.error)
    return learnt
