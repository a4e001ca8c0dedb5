"""Detect noise: learn a host's template again whenever its sample has changed enough."""

import logging
import pickle
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, groupby
from typing import Any, NamedTuple

import duckdb

from threshr import noise
from threshr.documents.source import logged_error
from threshr.execution.batching import in_batches, reading_cost
from threshr.pages.cache import PageCache
from threshr.pages.fingerprints import fingerprint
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
_FEW_HOSTS = 4  # so few would leave workers idle, so each one's sample is read on all of them
_FAULTS = (ArithmeticError, AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)
_LEARNT = {"host": "text", "model": "text", "description": STATE["models"]["description"]}
_LEARNT |= {"flipped": "bigint[]", "error": "text"}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HostSample:
    host: str
    pages: dict[RowAddress, float]  # each with its cost
    previous: str | None  # its template so far
    evidence: dict[RowAddress, bytes] = field(default_factory=dict)  # of the pages that are read already, pickled

    @property
    def cost(self) -> float:
        return _CPU_SECONDS_PER_HOST + sum(cost for page, cost in self.pages.items() if page not in self.evidence)


@dataclass(frozen=True)
class SampleReader:
    folder: CrawlFolder
    settings: Settings
    cached: tuple[StoredFile, ...] | None = None  # the round's files of the page cache, if this is for a round

    def processor(self) -> PageProcessor:
        cache = None if self.cached is None else PageCache(self.folder, self.settings, self.cached)
        return PageProcessor(self.folder, self.settings, cache)


@dataclass(frozen=True)
class EvidenceTask:
    reader: SampleReader
    pages: list[RowAddress]


@dataclass(frozen=True)
class LearnTask:
    reader: SampleReader
    samples: list[HostSample]
    keeps_names: bool  # of tables and columns. Until a first run has caught up, a larger sample may give better ones


class LearntModel(NamedTuple):
    host: str
    model: str | None
    description: list[dict[str, Any]] | None
    flipped: list[int] | None  # the rules that changed, or None if any page may be affected
    error: str | None


def gather_evidence(task: EvidenceTask) -> dict[RowAddress, bytes]:
    processor, found = task.reader.processor(), {}
    for address in task.pages:
        document = processor.stored_document(address, with_markup=False)
        with suppress(*_FAULTS):  # learning reads the page again, and reports it
            if _is_usable(document) and (evidence := noise.evidence_of(document, {})):
                found[address] = pickle.dumps(evidence)
    return found


def _is_usable(document: Document) -> bool:
    return document.kind == "page" and document.type == "html" and not document.problem


def learn_hosts(task: LearnTask) -> list[LearntModel]:
    processor = task.reader.processor()
    with _scratch_database(threading.get_ident(), task.reader.settings.store.memory_megabytes).cursor() as db:
        return [_learn_host(sample, processor, task, db) for sample in task.samples]


def _learn_host(
    sample: HostSample, processor: PageProcessor, task: LearnTask, db: duckdb.DuckDBPyConnection
) -> LearntModel:
    previous = noise.NoiseModel.from_json(sample.previous) if sample.previous else None
    interstitials, error = 0, None

    def is_usable(document: Document) -> bool:
        nonlocal interstitials
        interstitials += document.problem in INTERSTITIALS
        return _is_usable(document)

    unread = (processor.stored_document(one, with_markup=False) for one in sample.pages if one not in sample.evidence)
    pages = chain(map(pickle.loads, sample.evidence.values()), filter(is_usable, unread))
    try:
        model = noise.learn(pages, task.reader.settings.noise, previous, db, keeps_names=task.keeps_names)
    except _FAULTS as fault:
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
        pages = {RowAddress(file, row): reading_cost(size) for _, file, row, size in group}
        samples.append(HostSample(host, pages, previous[host]))
    return samples


def _learn(round_: Round, samples: list[HostSample]) -> list[LearntModel]:
    workers = round_.workspace.workers
    reader = SampleReader(round_.workspace.folder, round_.settings, round_.files("page_cache"))
    if 0 < len(samples) <= _FEW_HOSTS and round_.settings.noise.mode == "site":
        samples = _with_evidence(round_, reader, samples)
    costs, keeps_names = [sample.cost for sample in samples], round_.crawl.commit.caught_up_through > 0
    count = workers.workers_for(sum(costs))
    tasks = [LearnTask(reader, batch, keeps_names) for batch in in_batches(samples, costs, count)]
    learnt = [model for models in workers.map(learn_hosts, tasks, on_dask=count > 0) for model in models]
    for model in learnt:
        if model.error:
            log.info("%s: %s", model.host, model.error)
    return learnt


def _with_evidence(round_: Round, reader: SampleReader, samples: list[HostSample]) -> list[HostSample]:
    """Gather it on all the workers, but for the pages that the last sample had too."""
    workspace, made_under = round_.workspace, fingerprint(round_.settings)
    costs = {page: cost for sample in samples for page, cost in sample.pages.items()}
    found = {page: known for page in costs if (known := workspace.sample_evidence.get((made_under, page)))}
    unread = {page: cost for page, cost in costs.items() if page not in found}
    count = workspace.workers.workers_for(sum(unread.values()))
    tasks = [EvidenceTask(reader, batch) for batch in in_batches(list(unread), list(unread.values()), count)]
    for gathered in workspace.workers.map(gather_evidence, tasks, on_dask=count > 0):
        found |= gathered
    workspace.sample_evidence = {(made_under, page): evidence for page, evidence in found.items()}
    return [replace(one, evidence={page: found[page] for page in one.pages if page in found}) for one in samples]
