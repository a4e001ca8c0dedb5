"""Start a Dask cluster on this machine: cheaply, and closed to its other users."""

import gc
import logging
import multiprocessing
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from types import ModuleType
from typing import Any

from threshr.execution import dask_preload

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_MAX_TEMP_PATH = 70  # the fork server's socket lies below it, and a socket's path may have 107 bytes
_PRELOADS = ("distributed.scheduler.preload", "distributed.worker.preload")
_DASK_SETTINGS = {
    "distributed.worker.daemon": False,  # a daemon could not start the child processes that read some formats
    # Dask would pause a worker near its memory limit until it had spilled, but it holds no data that could spill.
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.low-level-log-length": 0,  # its log of messages would keep a thousand tasks, data and all
    "distributed.admin.tick.interval": "500ms",
    # Without Dask's MALLOC_TRIM_THRESHOLD_, under which each page's tree is handed back to the kernel and faulted in.
    "distributed.nanny.pre-spawn-environ": _ONE_THREAD,
}


def start_fork_server() -> str:
    """Have it import what workers need, without waiting for it. Returns how workers are to be started."""
    if sys.platform != "linux" or len(os.fsencode(gettempdir())) > _MAX_TEMP_PATH:
        return "spawn"  # the libraries of macOS do not survive a fork
    from multiprocessing import forkserver

    multiprocessing.set_forkserver_preload(["threshr.rounds.worker_imports"])
    # It would import from the working folder first, and not know this process's path.
    path = {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with _environment(_ONE_THREAD | path):
        forkserver.ensure_running()
    return "forkserver"


@contextmanager
def local_cluster(count: int) -> Iterator[Any]:
    """Dask runs code for whoever connects, and every user of this machine can reach loopback."""
    start = {"distributed.worker.multiprocessing-method": start_fork_server()}
    import dask
    import distributed

    preloads = {key: [*dask.config.get(key), dask_preload.__name__] for key in _PRELOADS}
    with (
        _private_folder(dask.config.get("temporary-directory")) as scratch,
        dask.config.set(_DASK_SETTINGS | start | preloads | {"temporary-directory": scratch}),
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


def worker_setup() -> Any:
    """A plugin for Dask, which runs it on each worker, and on any that replaces one."""
    import distributed

    environment = dict(os.environ) | _ONE_THREAD

    class Setup(distributed.WorkerPlugin):
        def setup(self, worker: object) -> None:
            # The fork server may be from an earlier run of this process, with other credentials.
            for name in os.environ.keys() - environment.keys():
                del os.environ[name]
            os.environ.update(environment)
            gc.set_threshold(50_000, 20, 20)  # parsing makes many short-lived objects, and few cycles

    return Setup()


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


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


@contextmanager
def _hidden_main() -> Iterator[None]:
    """Spawned workers run `__main__` again, which breaks a script without a guard, and an Airflow task."""
    real, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = real
