"""Where tasks run: on Dask, or in this process while the work would not repay a cluster's start."""

import gc
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from threshr.errors import ThreshrError, UsageError
from threshr.execution import dask_preload
from threshr.settings import DaskSettings

if TYPE_CHECKING:
    from threshr.execution.dask_map import DaskMap

Task = TypeVar("Task")
Result = TypeVar("Result")
THIS_PROCESS = "local"
# A local cluster costs some five CPU seconds. It starts once the work so far and ahead is several times that.
CLUSTER_WORTH_SECONDS = 20
SMALL_JOB_SECONDS = 1
CONNECT_SECONDS = 15
_POLL_SECONDS = 0.2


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
        self._seconds_of_work = 0.0
        self._heartbeats: dict[str, tuple[object, float]] = {}

    def close(self) -> None:
        self._client = None
        self._resources.close()

    def workers_for(self, cpu_seconds: float) -> int:
        """Announce a job of about this cost. Returns the number of Dask workers to run it on, or 0 for none."""
        with self._lock:
            self._seconds_of_work += cpu_seconds
            if self._settings.scheduler == "auto":
                cores = self._settings.workers or usable_cores()
                if cores == 1 or cpu_seconds < SMALL_JOB_SECONDS or self._seconds_of_work < CLUSTER_WORTH_SECONDS:
                    return 0
            if cpu_seconds == 0:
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

    def queue(self, function: Callable[[Any], Any], watch: Callable[[], None] | None = None) -> "DaskMap":
        """For tasks that come one by one. `workers_for` must have found some workers."""
        from threshr.execution.dask_map import DaskMap

        return DaskMap(self._client, self._heartbeats, function, watch)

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
            address = self._resources.enter_context(_local_cluster(self._settings.workers or usable_cores()))
        else:
            address = self._settings.scheduler
            _check_credentials(address)
        try:
            client = self._resources.enter_context(
                distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            )
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
            if self._is_local:
                client.run(gc.set_threshold, 50_000, 20, 20)  # parsing makes many short-lived objects, and few cycles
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


@contextmanager
def _local_cluster(count: int) -> Iterator[Any]:
    """Dask runs code for whoever connects, and every user of this machine can reach loopback."""
    import dask
    import distributed

    preloads = {key: [*dask.config.get(key), dask_preload.__name__] for key in _PRELOADS}
    with (
        _private_folder(dask.config.get("temporary-directory")) as scratch,
        dask.config.set(_LOCAL_CLUSTER | preloads | {"temporary-directory": scratch}),
        _hidden_main(),
        distributed.LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            host="127.0.0.1",
            security=True,  # TLS in both directions, with a new key that a client takes from this object
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


@contextmanager
def _private_folder(parent: str | None) -> Iterator[str]:
    """Dask puts its scratch folder first on `sys.path`, and by default takes one that another user may have made."""
    if parent:
        Path(parent).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="threshr-dask-", dir=parent and Path(parent).absolute()) as folder:
        try:
            yield folder
        finally:  # once it is deleted, anyone may make a folder of that name
            sys.path[:] = [entry for entry in sys.path if not Path(entry).is_relative_to(folder)]


_PRELOADS = ("distributed.scheduler.preload", "distributed.worker.preload")
_LOCAL_CLUSTER = {
    "distributed.worker.daemon": False,  # a daemon could not start the child processes that read some formats
    # Dask would pause a worker near its memory limit until it had spilled, but it holds no data that could spill.
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    # Without Dask's MALLOC_TRIM_THRESHOLD_, under which each page's tree is handed back to the kernel and faulted in.
    "distributed.nanny.pre-spawn-environ": {"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1},
}


@contextmanager
def _hidden_main() -> Iterator[None]:
    """Spawned workers run `__main__` again, which breaks a script without a guard, and an Airflow task."""
    real, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = real
