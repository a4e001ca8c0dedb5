"""Fetch: split the round's list into partitions of whole hosts, and run one task for each."""

import logging
import time

from threshr.execution.checks import check_fetch_settings
from threshr.execution.fetch_task import FetchTask, fetch_partition
from threshr.execution.round import Round
from threshr.frontier.url_filters import rules_fingerprint, scope_seeds
from threshr.records.reports import FetchReport
from threshr.store import partitions

_CPU_SECONDS_PER_URL = 0.002
log = logging.getLogger(__name__)


def fetch(round_: Round) -> FetchReport:
    began = time.monotonic()
    if round_.plan.rules != rules_fingerprint(round_.workspace):
        log.info("The filters have changed since the round was listed, so the rest of its list is not fetched.")
    elif round_.listed.urls:
        _run_tasks(round_)
    return keep_what_was_fetched(round_, time.monotonic() - began)


def keep_what_was_fetched(round_: Round, seconds: float = 0) -> FetchReport:
    """End the fetch with what its tasks have saved. It makes no request."""
    segment = round_.segment
    checkpoints = (partitions.last_checkpoint(segment, number) for number in range(partitions.partition_count(segment)))
    saved = list(filter(None, checkpoints))
    round_.add_files({"responses": tuple(file for part in saved for file in part.files)})
    segment.write_record("hosts", [host for part in saved for host in part.hosts])
    _announce_rendering(round_, [host.host for part in saved for host in part.hosts if host.rendered_layouts])
    report = FetchReport(
        answered=sum(part.answered for part in saved),
        bytes=sum(part.bytes for part in saved),
        seconds=seconds,
        workers=tuple(sorted({part.worker for part in saved})),
    )
    log.info("Fetched %d URLs, %.1f MB, in %.1f s.", report.answered, report.bytes / 1e6, seconds)
    return report


def _announce_rendering(round_: Round, rendered: list[str]) -> None:
    """It is said here, since a Dask worker's log is not shown."""
    if rendered:
        before = round_.crawl.column("host_states", "host", "len(rendered_layouts) > 0")
        for host in sorted(set(rendered) - set(before)):
            log.warning("%s builds pages with JavaScript, so a browser renders them (render.mode).", host)


def _run_tasks(round_: Round) -> None:
    workspace, segment, listed = round_.workspace, round_.segment, round_.listed
    check_fetch_settings(workspace.folder, round_.settings)
    is_single = listed.hosts == 1 and round_.settings.dask.scheduler == "auto"  # one host cannot be split
    worker_count = 0 if is_single else workspace.workers.workers_for(listed.urls * _CPU_SECONDS_PER_URL)
    # A resumed round keeps its split, since each partition keeps its own hosts' state.
    count = partitions.partition_count(segment) or max(min(worker_count, listed.hosts), 1)
    segment.write_record("partitions", count)
    segment.clear("stop")
    seconds = min(round_.settings.fetch.round_seconds, round_.seconds_left)
    seeds = scope_seeds(workspace, round_.crawl)
    answered = workspace.folder.polled(lambda: partitions.answered_so_far(segment))
    workspace.workers.map(
        fetch_partition,
        [FetchTask(segment, round_.plan, workspace.loaded, seeds, number, count, seconds) for number in range(count)],
        on_dask=worker_count > 0,
        watch=lambda: round_.on_progress(answered()),
        interrupt=lambda: segment.send("stop"),
    )
    if segment.has_record("stop"):
        raise KeyboardInterrupt
