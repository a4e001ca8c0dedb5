"""The tasks that read the hosts' samples, and learn their templates from them."""

import pickle
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import duckdb

from threshr import noise
from threshr.documents.source import logged_error
from threshr.pages.cache import PageCache
from threshr.pages.problems import INTERSTITIALS
from threshr.pages.process import PageProcessor
from threshr.records.documents import Document
from threshr.settings import Settings
from threshr.store.batches import RowAddress
from threshr.store.database import connect
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import StoredFile

_CPU_SECONDS_PER_HOST = 0.03
_FAULTS = (ArithmeticError, AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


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
