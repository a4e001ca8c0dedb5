"""Run tasks on a Dask cluster, and take them away from a worker that is paused or frozen.

Dask would wait for a paused worker for ever, and for a frozen one for minutes. Our tasks are safe to run twice.
This only decides where a task runs, by Dask's own heartbeats. Which of two fetch tasks may fetch is up to their lease.
"""

import logging
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any, Self

import distributed

from threshr.errors import ThreshrError
from threshr.execution.cpu_meter import CpuMeter
from threshr.store import partitions

WORKER_WAIT_SECONDS = 120
_POLL_SECONDS = 0.2
_TASKS_AT_HAND = 2
_RUN_AGAIN = "and run the command again: finished work is kept."
Heartbeats = dict[str, tuple[object, float]]  # each worker's last heartbeat, and when it was first seen
log = logging.getLogger(__name__)


class DaskMap:
    def __init__(
        self, client: Any, heard: Heartbeats, function: Callable[[Any], Any], watch: Callable[[], None] | None
    ) -> None:
        self._client, self._function, self._watch = client, function, watch
        self._tasks: dict[int, Any] = {}
        self._futures: dict[int, Any] = {}  # both by the number of a task whose result has not come yet
        self._results: dict[int, Any] = {}
        self._heard = heard
        self._stalled: set[str] = set()
        self._worker_count = 0  # of those that were running at the last check
        self._checked_at = self._staffed_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for future in self._futures.values():
            future.release()

    def add(self, tasks: Sequence[Any]) -> None:
        first = len(self._futures) + len(self._results)
        self._tasks.update(enumerate(tasks, first))
        self._submit(range(first, first + len(tasks)))

    def free_places(self) -> int:
        """How many more tasks it takes for each worker to have its next one at hand."""
        with _explained_losses():
            self._collect()
        self._check_workers()
        if self._stalled:
            return 0  # Dask might give a task to the worker that is frozen
        return max(_TASKS_AT_HAND * self._worker_count - len(self._futures), 0)

    def results(self) -> list[Any]:
        """Wait for all the tasks."""
        with _explained_losses():
            while self._futures:
                with suppress(TimeoutError), self._client.as_current():  # `wait` takes no client
                    distributed.wait(list(self._futures.values()), timeout=_POLL_SECONDS)
                self._collect()
                if self._futures:
                    if self._watch:
                        self._watch()
                    self._check_workers()
        return [self._results[number] for number in range(len(self._results))]

    def _submit(self, numbers: Sequence[int], on: list[str] | None = None) -> None:
        waits = self._watch is not None  # such a task must neither queue behind a parse, nor hold one up
        futures = self._client.map(
            _Call(self._function, waits),
            [_Sealed(self._tasks[number]) for number in numbers],
            pure=False,
            key=self._function.__name__,
            priority=int(waits),
            workers=on,
        )
        self._futures |= dict(zip(numbers, futures, strict=True))

    def _collect(self) -> None:
        for number, future in list(self._futures.items()):
            if future.done():
                try:
                    self._results[number], cpu_seconds = future.result(timeout=partitions.WORKER_SILENCE_SECONDS)
                except TimeoutError:
                    if future.status == "error":
                        raise
                    return  # its worker froze with the result
                CpuMeter.current().add(cpu_seconds)
                self._futures.pop(number).release()  # or else its task would run again if its worker died
                del self._tasks[number]

    def _check_workers(self) -> None:
        now = time.monotonic()
        if now - self._checked_at < 1:
            return
        self._checked_at, running, stalled = now, [], set()
        for address, worker in self._worker_info().items():
            if address not in self._heard or self._heard[address][0] != worker["last_seen"]:
                self._heard[address] = (worker["last_seen"], now)
            if worker["status"] == "running" and now - self._heard[address][1] < partitions.WORKER_SILENCE_SECONDS:
                running.append(address)
            else:
                stalled.add(address)
        self._worker_count = len(running)
        if running:
            self._staffed_at = now
            if stalled - self._stalled:
                self._move_tasks(stalled, running)
            self._stalled = stalled
        elif now - self._staffed_at > WORKER_WAIT_SECONDS:
            cause = f"the Dask cluster has had no worker left for {WORKER_WAIT_SECONDS} s"
            cause += f": {', '.join(sorted(stalled))} is paused or frozen." if stalled else "."
            raise ThreshrError(cause, f"start one, or give it more memory, {_RUN_AGAIN}")

    def _worker_info(self) -> dict[str, Any]:
        with suppress(OSError):  # a scheduler that is gone cancels the tasks
            if self._client.status == "running":
                return dict(self._client.sync(self._client.scheduler.identity, n_workers=-1)["workers"])
        return {}

    def _move_tasks(self, stalled: set[str], running: list[str]) -> None:
        """Submit again all that is not under way on a running worker."""
        log.warning("The Dask worker %s is paused or frozen. Its tasks go to the others.", ", ".join(sorted(stalled)))
        under_way = {key for keys in self._client.processing(running).values() for key in keys}
        numbers = [number for number, future in self._futures.items() if future.key not in under_way]
        for number in numbers:
            self._futures.pop(number).release()
        self._submit(numbers, on=running)


@contextmanager
def _explained_losses() -> Iterator[None]:
    try:
        yield
    except distributed.KilledWorker as error:
        cause = f"a Dask task ended every worker that tried it: {error.task}"
        raise ThreshrError(cause, f"give the workers more memory, {_RUN_AGAIN}") from None
    except (CancelledError, distributed.comm.CommClosedError) as error:
        raise ThreshrError(f"the Dask cluster dropped a task: {error}", f"check the scheduler, {_RUN_AGAIN}") from None


class _Sealed:
    """Keeps Dask from searching a task's data for other tasks."""

    def __init__(self, task: Any) -> None:
        self.task = task


class _Call:
    counted_seconds = 0.0  # by all the tasks of this process

    def __init__(self, function: Callable[[Any], Any], waits: bool) -> None:
        self.function, self.waits = function, waits

    def __call__(self, sealed: _Sealed) -> tuple[Any, float]:
        if self.waits:
            distributed.secede()  # leave the worker's pool of threads to those that compute
        # `requests` silences this when it is imported, but on a Dask worker its filter does not last.
        warnings.filterwarnings("ignore", message="SOCKS support in urllib3")
        counted_before = _Call.counted_seconds
        with CpuMeter() as meter:
            result = self.function(sealed.task)
        # A meter counts the whole process, so a task that waits leaves out what the tasks beside it have counted.
        seconds = max(meter.seconds - (_Call.counted_seconds - counted_before), 0) if self.waits else meter.seconds
        _Call.counted_seconds += seconds
        return result, seconds
