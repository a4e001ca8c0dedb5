"""Detect noise: learn a host's template again whenever its sample has changed enough."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from threshr.execution.batching import in_batches, reading_cost
from threshr.pages.fingerprints import fingerprint
from threshr.pages.stored import locate_bodies
from threshr.records.reports import NoiseReport
from threshr.rounds.learning_tasks import (
    EvidenceTask,
    HostSample,
    LearnTask,
    LearntModel,
    SampleReader,
    gather_evidence,
    learn_hosts,
)
from threshr.rounds.round import Round
from threshr.store.batches import RowAddress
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
_FEW_HOSTS = 4  # so few would leave workers idle, so each one's sample is read on all of them
_LEARNT = {"host": "text", "model": "text", "description": STATE["models"]["description"]}
_LEARNT |= {"flipped": "bigint[]", "error": "text"}
log = logging.getLogger(__name__)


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
