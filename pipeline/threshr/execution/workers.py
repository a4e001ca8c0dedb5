"""Where tasks run: on Dask, or in this process while the work would not repay a cluster's start."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from threshr.errors import ThreshrError, UsageError
from threshr.execution.local_cluster import local_cluster, start_fork_server, worker_setup
from threshr.settings import DaskSettings

if TYPE_CHECKING:
    from threshr.execution.dask_map import DaskMap

Task = TypeVar("Task")
Result = TypeVar("Result")
THIS_PROCESS = "local"
# Of CPU. A local cluster takes two to start, and once it runs, a job takes a few hundredths to hand over.
CLUSTER_WORTH_SECONDS, SMALL_JOB_SECONDS = 3, 0.15
CONNECT_SECONDS = 15
_POLL_SECONDS = 0.2
_TASKS_PER_WAVE = 2  # for each worker


def worker_name() -> str:
    """Where the calling task runs, for reports."""
    distributed = sys.modules.get("distributed")
    try:
        return str(distributed.get_worker().address) if distributed else THIS_PROCESS
    except ValueError:
        return THIS_PROCESS


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self, settings: DaskSettings) -> None:
        self._settings = settings
        self._is_local = settings.scheduler in ("auto", "local")
        self._client: Any = None
        self._resources = ExitStack()
        self._lock = threading.Lock()
        self._heartbeats: dict[str, tuple[object, float]] = {}

    def close(self) -> None:
        self._client = None
        self._resources.close()

    def expect(self, cpu_seconds: float) -> None:
        """A job of about this cost is to follow, so let a local cluster's slowest step begin in the background."""
        if self._is_local and self._client is None and self._is_worth_workers(cpu_seconds):
            start_fork_server()

    def workers_for(self, cpu_seconds: float) -> int:
        """The number of Dask workers to run a job of about this cost on, or 0 for none."""
        with self._lock:
            if not self._is_worth_workers(cpu_seconds):
                return 0
            if self._client is None:
                self._client = self._connect()
            return max(len(self._client.nthreads()), 1)

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        *,
        on_dask: bool,
        watch: Callable[[], None] | None = None,
        interrupt: Callable[[], None] = lambda: None,
    ) -> list[Result]:
        """Run every task. With `watch`, which is called while they run, they are taken to wait more than compute."""
        if on_dask:
            return self._map_on_dask(function, tasks, watch, interrupt)
        if watch is None or not tasks:
            return [function(task) for task in tasks]
        with ThreadPoolExecutor(len(tasks)) as pool:
            futures = [pool.submit(function, task) for task in tasks]
            try:
                while wait(futures, _POLL_SECONDS).not_done:
                    watch()
            except BaseException:
                interrupt()
                raise
            return [future.result() for future in futures]

    def stream(self, function: Callable[[Task], Result], tasks: Iterable[Task], workers: int) -> Iterator[Result]:
        """Run tasks on Dask in waves, which bounds the memory of their results. One runs while the last is used."""
        remaining, results = iter(tasks), list[Result]()
        while wave := list(islice(remaining, workers * _TASKS_PER_WAVE)):
            with self.queue(function) as queue:
                queue.add(wave)
                yield from results
                results = queue.results()
        yield from results

    def queue(self, function: Callable[[Any], Any], watch: Callable[[], None] | None = None) -> "DaskMap":
        """For tasks that come one by one. `workers_for` must have found some workers."""
        from threshr.execution.dask_map import DaskMap

        return DaskMap(self._client, self._heartbeats, function, watch)

    def _is_worth_workers(self, cpu_seconds: float) -> bool:
        if self._settings.scheduler != "auto":
            return cpu_seconds > 0
        least = CLUSTER_WORTH_SECONDS if self._client is None else SMALL_JOB_SECONDS
        return cpu_seconds >= least and (self._settings.workers or usable_cores()) > 1

    def _map_on_dask(
        self, function: Callable[[Any], Any], tasks: Sequence[Any], watch: Any, interrupt: Callable[[], None]
    ) -> list[Any]:
        try:
            with self.queue(function, watch) as queue:
                queue.add(tasks)
                return queue.results()
        except BaseException:
            interrupt()
            raise

    def _connect(self) -> Any:
        import distributed

        from threshr.execution.dask_map import WORKER_WAIT_SECONDS

        if self._is_local:
            address = self._resources.enter_context(local_cluster(self._settings.workers or usable_cores()))
        else:
            address = self._settings.scheduler
            _check_credentials(address)
        try:
            client = self._resources.enter_context(
                distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            )
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
            if self._is_local:
                client.register_plugin(worker_setup())
            if logging.getLogger("threshr").isEnabledFor(logging.DEBUG):
                client.forward_logging("threshr", logging.DEBUG)
                client.run(logging.getLogger("threshr").setLevel, logging.DEBUG)
        except (OSError, TimeoutError) as error:
            fix = "start the scheduler and a worker, or set dask.scheduler=auto to run on this machine."
            raise ThreshrError(f"no Dask worker can be reached at {address}: {error}", fix) from None
        return client


def _check_credentials(address: str) -> None:
    """Dask's own complaint would be a TypeError about an SSL context."""
    from distributed.security import Security

    fix = "name them in Dask's settings: distributed.comm.tls.ca-file, and client.cert and client.key beside it."
    try:
        if address.startswith("tls://") and not Security().get_connection_args("client")["ssl_context"]:
            raise UsageError(f"the Dask cluster at {address} needs a certificate and a key.", fix)
    except OSError as error:
        raise UsageError(f"the certificate and key for Dask cannot be read: {error}", fix) from None
