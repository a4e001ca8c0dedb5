"""Fetch one partition of a round's list. It runs on a worker, and stores the responses in the crawl's folder."""

import copy
import threading
import time
from collections import defaultdict
from dataclasses import dataclass

import msgspec

from threshr.errors import ThreshrError
from threshr.execution.committed_pages import CommittedPages
from threshr.execution.workers import worker_name
from threshr.fetching.connections import Watchdog
from threshr.fetching.credentials import SeedHosts
from threshr.fetching.host_queue import HostQueue, Partition
from threshr.fetching.http import HttpClient
from threshr.fetching.scheduler import HostScheduler
from threshr.login.fetcher import LoginFetcher
from threshr.login.sessions import SessionStore
from threshr.records.fetching import FetchRequest, HostState, Outcome, Response
from threshr.rendering.fetcher import Renderer, RenderingFetcher
from threshr.rendering.gateway import Rules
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


@dataclass(frozen=True)
class FetchTask:
    segment: Segment
    plan: RoundPlan
    loaded: LoadedSettings
    seeds: list[str]
    partition: int
    partitions: int
    seconds: float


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
        self._hosts = {state.host: state for state in self._saved.hosts}
        self._writer = ResponseWriter(task.segment)
        self._filter = UrlFilter(self._settings, task.seeds, task.segment.folder.user_file)
        logins = (own.login.url for own in self._settings.hosts.values() if own.login)
        self._seed_hosts = SeedHosts(task.seeds, also_reachable=filter(None, map(Normaliser(), logins)))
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
            self._attempt.report_progress(self._answered)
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
            claimed={request.url for queue in requests.values() for request in queue},
        )
        sessions, queues = SessionStore(self._segment.folder.location), []
        for queue_key, its_requests in requests.items():
            client = HttpClient(self._settings, watchdog, self._seed_hosts)
            fetcher = LoginFetcher(RenderingFetcher(self._renderer, client), sessions, self._segment.folder.user_file)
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
            self._answered += not response.is_robots and response.outcome is not Outcome.RETRY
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
            self._attempt.report_progress(self._answered)
        if now - self._saved_at > SAVE_SECONDS + 3 * poll_seconds:  # in S3, a save is several requests
            with self._lock:
                self._save()
        return True

    def _save(self, *, is_done: bool = False) -> None:
        self._writer.flush()
        files, hosts = self._saved.files + self._writer.files, tuple(map(copy.copy, self._hosts.values()))
        self._attempt.save(Checkpoint(files, hosts, self._answered, self._bytes, worker_name(), is_done))
        self._saved_at = time.monotonic()
