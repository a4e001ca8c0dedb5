"""Fetch: split the round's list into partitions of whole hosts, and run one task for each."""

import copy
import logging
import threading
import time
from collections import Counter, defaultdict
from contextlib import nullcontext
from dataclasses import dataclass

import msgspec

from threshr.errors import ThreshrError
from threshr.execution.workers import usable_cores, worker_name
from threshr.fetching.connections import Watchdog
from threshr.fetching.host_queue import HostQueue
from threshr.fetching.http import HttpClient
from threshr.fetching.partition import Partition
from threshr.fetching.scheduler import HostScheduler
from threshr.frontier.url_filters import rules_fingerprint, scope_seeds
from threshr.login.fetcher import LoginFetcher
from threshr.login.sessions import SessionStore
from threshr.records.fetching import FetchRequest, HostState, Outcome, Response
from threshr.records.reports import FetchReport
from threshr.rendering.fetcher import Renderer, RenderingFetcher
from threshr.rendering.gateway import Rules
from threshr.rendering.sheets import KnownSheet, SheetFetcher, sheet_key
from threshr.rounds.checks import check_fetch_settings
from threshr.rounds.committed_pages import CommittedPages
from threshr.rounds.fetch_rules import is_sitemap, seed_hosts
from threshr.rounds.read_ahead import reading_ahead
from threshr.rounds.round import Round
from threshr.store import partitions
from threshr.store.batches import ResponseWriter, response_row
from threshr.store.partitions import Attempt, Checkpoint
from threshr.store.pause import paused_since
from threshr.store.schemas import STATE
from threshr.store.segments import RoundPlan, Segment
from threshr.store.settings_file import LoadedSettings
from threshr.store.shards import opened, shards_of_hosts
from threshr.store.tables import Tables
from threshr.urls.filters import UrlFilter
from threshr.urls.normalise import Normaliser

SAVE_SECONDS = 5
SAVE_SECONDS_TO_READ_AHEAD = 2  # what is saved last is read after the fetch, with every host waiting
_CPU_SECONDS_PER_URL = 0.002
_CPU_SECONDS_TO_READ_URL = 0.03  # of a page on the large side
_MIN_URLS_TO_READ_AHEAD = 200
_OUTCOME_WORDS: dict[str, str] = {Outcome.OK: "fetched", Outcome.REDIRECT: "redirected", Outcome.BLOCKED: "forbidden"}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FetchTask:
    segment: Segment
    plan: RoundPlan
    loaded: LoadedSettings
    seeds: list[str]
    partition: int
    partitions: int
    seconds: float
    save_seconds: float


def fetch_partition(task: FetchTask) -> None:
    """Safe to run again, even beside an earlier try that is still alive: it goes on from what was saved."""
    segment = task.segment
    if not segment.folder.exists():
        fix = "mount the crawl's folder at the same path on every Dask worker, or give each the same AWS_ variables."
        raise ThreshrError(f"the worker {worker_name()} cannot see {segment.folder.location}.", fix)
    if segment.plan() != task.plan or segment.has_record("fetch"):
        return  # the round went on without this task
    with partitions.new_attempt(segment, task.partition) as attempt:
        saved = partitions.last_checkpoint(segment, task.partition)
        if not (saved and saved.is_done):
            with Tables(segment.folder, task.loaded.settings.store, writer=True) as crawl:
                _PartitionFetch(task, _own_part(task, crawl, saved or Checkpoint()), attempt, saved).run()


def _own_part(task: FetchTask, crawl: Tables, saved: Checkpoint) -> Tables:
    """A scope for the models in sql/fetch/, with the shards that hold what was fetched from the task's hosts."""
    tables = crawl.given(
        fetch_list=crawl.scan("fetch_list", task.segment.files()["fetch_list"]),
        partition=task.partition,
        partitions=task.partitions,
        saved_responses=crawl.scan("responses", saved.files),
        host_updates=crawl.put(STATE["host_states"], msgspec.to_builtins(saved.hosts)),
    )
    return opened(tables, shards_of_hosts(tables, tables["partition_list"]))


class _PartitionFetch:
    def __init__(self, task: FetchTask, tables: Tables, attempt: Attempt, saved: Checkpoint | None) -> None:
        self._task, self._tables, self._attempt = task, tables, attempt
        self._segment, self._settings = task.segment, task.loaded.settings
        self._is_resumed, self._saved = saved is not None, saved or Checkpoint()
        self._answered, self._bytes = self._saved.answered, self._saved.bytes
        self._outcomes, self._answered_of_list = Counter(self._saved.outcomes), self._saved.answered_of_list
        self._unanswered: set[str] = set()  # of the list
        self._hosts = {state.host: state for state in self._saved.hosts}
        self._writer = ResponseWriter(task.segment)
        self._filter = UrlFilter(self._settings, task.seeds, task.segment.folder.user_file)
        self._seed_hosts = seed_hosts(self._settings, task.seeds)
        self._lock, self._lookup_lock = threading.Lock(), threading.Lock()
        self._stored = CommittedPages(tables, self._lookup_lock)
        self._renderer = Renderer(Rules(self._settings, self._seed_hosts, self._filter, self._stored))
        self._saved_at = self._reported_at = time.monotonic()
        self._is_interrupted = False
        folder = task.segment.folder
        self._is_stopped = folder.polled(lambda: task.segment.has_record("stop") or task.segment.has_record("fetch"))
        # An edit of the settings may forbid any URL.
        self._is_forbidden = folder.polled(lambda: bool(paused_since(folder)) or task.loaded.were_edited(folder))

    def run(self) -> None:
        watchdog, is_done = Watchdog(), False
        try:
            self._attempt.report_progress(self._answered_of_list)
            queues = self._queues(watchdog)
            if self._tick():
                HostScheduler(queues, self._task.seconds).run(self._settings.fetch.threads, self._tick)
            is_done = not self._is_interrupted
        finally:
            self._renderer.close()
            watchdog.stop()
            with self._lock:
                self._save(is_done=is_done)

    def _queues(self, watchdog: Watchdog) -> list[HostQueue]:
        task, tables = self._task, self._tables
        requests: dict[str, list[FetchRequest]] = defaultdict(list)
        for row in tables.rows("fetch/requests"):
            requests[row["unit"]].append(FetchRequest(**row))
        self._unanswered = {request.url for queue in requests.values() for request in queue}
        hosts = self._hosts_by_queue()
        self._save()
        shared = Partition(
            self._settings,
            as_of=task.plan.as_of.timestamp(),
            record=self._record,
            resolve=Normaliser(self._settings.scope.rewrite).resolve,
            is_wanted=self._is_wanted,
            is_allowed=lambda url: self._may_request(),
            working_url=self._stored.working_url,
            is_known=self._is_known,
            is_sitemap=None if self._settings.focus.is_set else is_sitemap,  # a focused crawl would not read it
            claimed=set(self._unanswered),
        )
        sessions, sheets, queues = SessionStore(self._segment.folder.location), self._known_sheets(), []
        for queue_key, its_requests in requests.items():
            client = HttpClient(self._settings, watchdog, self._seed_hosts)
            pages = LoginFetcher(RenderingFetcher(self._renderer, client), sessions, self._segment.folder.user_file)
            fetcher = SheetFetcher(pages, client, shared, self._filter, sheets, self._segment.number)
            queues.append(HostQueue(shared, client, hosts[queue_key], its_requests, fetcher))
        return queues

    def _hosts_by_queue(self) -> dict[str, list[HostState]]:
        hosts: dict[str, list[HostState]] = defaultdict(list)
        for row in self._tables.rows("fetch/partition_hosts"):
            state = msgspec.convert({name: value for name, value in row.items() if value is not None}, HostState)
            if self._is_resumed:  # a request may have gone out since the state was last saved
                delay = max(self._settings.delay_for(state.host), state.crawl_delay)
                state.next_allowed_at = max(state.next_allowed_at, time.time() + delay)
            hosts[state.unit].append(state)
            self._hosts[state.host] = state
        return hosts

    def _known_sheets(self) -> dict[str, dict[str, KnownSheet]]:
        tables, known = self._tables, {host: dict[str, KnownSheet]() for host in self._hosts}
        # A compaction moves what it keeps to the first segment.
        first = tables.commit.first_segment
        if segments := {max(number, first) for state in self._hosts.values() for number in state.sheet_segments}:
            responses = tables.in_segments("responses", segments, self._saved.files)
            for row in tables.rows("fetch/known_sheets", stored_responses=responses):
                known[row["host"]][sheet_key(row["via"])] = KnownSheet(row["url"], row["fetched_at"], row["styles"])
        return known

    def _may_request(self) -> bool:
        if self._attempt.lease.is_lost() or self._is_stopped():
            self._is_interrupted = True
        return not self._is_interrupted and not self._is_forbidden()

    def _is_wanted(self, url: str) -> bool:
        wanted = self._filter
        return wanted.reason_against(url) is None and (not wanted.needs_vouching(url) or wanted.is_allowed(url))

    def _is_known(self, url: str) -> bool:
        with self._lookup_lock:
            return self._tables.has_rows("known_targets", "url = $url", url=url)

    def _record(self, response: Response) -> None:
        row = response_row(response, self._task.plan.round)
        with self._lock:
            self._writer.add(row)
            if not (response.is_robots or response.is_sheet) and response.outcome is not Outcome.RETRY:
                self._answered += 1
                self._outcomes[response.outcome] += 1
                self._answered_of_list += response.url in self._unanswered
                self._unanswered.discard(response.url)
            self._bytes += row["size"] or 0
            if self._writer.is_full:
                self._save()

    def _tick(self) -> bool:
        """Report progress, save now and then, and say whether to go on."""
        if not self._may_request():
            return False
        now, poll_seconds = time.monotonic(), self._segment.folder.poll_seconds
        if now - self._reported_at >= poll_seconds:
            self._reported_at = now
            self._attempt.report_progress(self._answered_of_list)
        if now - self._saved_at > self._task.save_seconds + 3 * poll_seconds:  # in S3, a save is several requests
            with self._lock:
                self._save()
        return True

    def _save(self, *, is_done: bool = False) -> None:
        self._writer.flush()
        files, hosts = self._saved.files + self._writer.files, tuple(map(copy.copy, self._hosts.values()))
        counts = dict(self._outcomes), self._answered_of_list
        self._attempt.save(Checkpoint(files, hosts, self._answered, self._bytes, worker_name(), is_done, *counts))
        self._saved_at = time.monotonic()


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
    saved = partitions.last_checkpoints(segment)
    round_.add_files({"responses": tuple(file for part in saved for file in part.files)})
    segment.write_record("hosts", [host for part in saved for host in part.hosts])
    _announce_rendering(round_, [host.host for part in saved for host in part.hosts if host.rendered_layouts])
    report = FetchReport(
        answered=sum(part.answered for part in saved),
        bytes=sum(part.bytes for part in saved),
        seconds=seconds,
        workers=tuple(sorted({part.worker for part in saved})),
    )
    outcomes = sum((Counter(part.outcomes) for part in saved), Counter[str]())
    told = ", ".join(f"{count:,} {_OUTCOME_WORDS.get(name, name)}" for name, count in outcomes.most_common())
    message = "Tried %d URLs in %.1f s, and got %.1f MB%s."
    log.info(message, report.answered, seconds, report.bytes / 1e6, told and f": {told}")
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
    workspace.workers.expect(listed.urls * _CPU_SECONDS_TO_READ_URL)
    is_single = listed.hosts == 1 and round_.settings.dask.scheduler == "auto"  # one host cannot be split
    fetch_cost, reading_cost = listed.urls * _CPU_SECONDS_PER_URL, _reading_cost(round_)
    worker_count = 0 if is_single else workspace.workers.workers_for(fetch_cost + reading_cost)
    # A resumed round keeps its split, since each partition keeps its own hosts' state.
    count = partitions.partition_count(segment) or max(min(worker_count, listed.hosts), 1)
    segment.write_record("partitions", count)
    segment.clear("stop")
    seconds = min(round_.settings.fetch.round_seconds, round_.seconds_left)
    seeds = scope_seeds(workspace, round_.crawl)
    answered = workspace.folder.polled(lambda: partitions.answered_so_far(segment))
    reads_ahead = worker_count > 0 and reading_cost > 0
    # Requests that share no process with the reading never wait for it.
    stays_here = reads_ahead and round_.settings.dask.scheduler == "auto" and _mostly_waits(round_, cores=1)
    on_dask = worker_count > 0 and not stays_here
    save_seconds = SAVE_SECONDS_TO_READ_AHEAD if reads_ahead else SAVE_SECONDS
    tasks = [
        FetchTask(segment, round_.plan, workspace.loaded, seeds, number, count, seconds, save_seconds)
        for number in range(count)
    ]
    with reading_ahead(round_) if reads_ahead else nullcontext(lambda: None) as read_ahead:

        def watch() -> None:
            round_.on_progress(answered())
            read_ahead()

        workspace.workers.map(
            fetch_partition, tasks, on_dask=on_dask, watch=watch, interrupt=lambda: segment.send("stop")
        )
        if segment.has_record("stop"):
            raise KeyboardInterrupt


def _reading_cost(round_: Round) -> float:
    """Roughly the CPU seconds of reading ahead, or 0 if the round is too small or too busy to gain from it."""
    urls, cores = round_.listed.urls, round_.settings.dask.workers or usable_cores()
    return urls * _CPU_SECONDS_TO_READ_URL if urls >= _MIN_URLS_TO_READ_AHEAD and _mostly_waits(round_, cores) else 0


def _mostly_waits(round_: Round, cores: int) -> bool:
    """Whether the delay keeps the requests from using even half of this many cores."""
    return round_.listed.hosts * _CPU_SECONDS_PER_URL < round_.settings.fetch.delay * cores / 2
