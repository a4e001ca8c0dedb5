"""The right to be the only one at some work: writing a crawl, fetching a partition, or editing a small file.

A lease is a folder of numbered claims, of which the highest counts. A process takes it by creating the next number,
which only one can do, and keeps it by rewriting its own claim. So a frozen holder blocks nobody, and overwrites
nothing when it wakes.
"""

import logging
import os
import re
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import psutil

from threshr.errors import CrawlBusyError, ThreshrError
from threshr.store.folder import CrawlFolder
from threshr.store.storage import FileInfo, Storage

SILENCE_SECONDS = 60  # a holder that has not renewed its claim for this long is taken for dead
BETWEEN_TASKS_SECONDS = 15 * 60  # how long a named owner keeps the lease between its processes
LEASES = "leases"
_CRAWL = f"{LEASES}/crawl"
_FILE = re.compile(r".*/(\d+)\.(json|released)")
log = logging.getLogger(__name__)


class Holder(msgspec.Struct, frozen=True):
    machine: str
    process_table: str  # containers may share a host name, and yet not see one another's processes
    pid: int
    owner: str = ""
    is_between_tasks: bool = False

    def __str__(self) -> str:
        return self.owner or f"process {self.pid} on {self.machine}"

    @classmethod
    def this_process(cls, owner: str = "") -> "Holder":
        return cls(socket.gethostname(), _process_table(), os.getpid(), owner)

    def process_status(self) -> str | None:
        """One of psutil's, or None if the process cannot be seen from here."""
        if (self.machine, self.process_table) != (socket.gethostname(), _process_table()):
            return None
        try:
            return str(psutil.Process(self.pid).status())
        except psutil.Error:  # also for another user's, which /proc may hide
            return None if psutil.pid_exists(self.pid) else psutil.STATUS_DEAD


class _Claim(msgspec.Struct, frozen=True):
    holder: Holder
    token: str  # tells two holders in one process apart
    renewed_at: float  # makes each renewal a new version of the file


class _State(msgspec.Struct, frozen=True):
    """What a lease's folder held at one moment."""

    files: dict[str, FileInfo]
    number: int = -1
    claim: _Claim | None = None  # None once its holder has left
    silence: float = 0
    is_released: bool = False  # so its owner does not keep it between tasks


class LeaseBusy(Exception):
    def __init__(self, holder: Holder) -> None:
        self.holder = holder


class Lease:
    """An object is held once. `replaces_suspended` also takes the lease from a process that is seen to be stopped."""

    def __init__(
        self, storage: Storage, folder: str, *, silence_seconds: float | None = None, replaces_suspended: bool = True
    ) -> None:
        self._storage, self._folder, self._replaces_suspended = storage, folder, replaces_suspended
        self._silence_seconds = silence_seconds or SILENCE_SECONDS
        self._token, self._renewed_at, self._is_lost = uuid.uuid4().hex, 0.0, False
        self._holder, self._lock = Holder.this_process(), threading.Lock()
        self.number = -1  # of this object's claim; each holder's is higher than the last one's

    @contextmanager
    def held(self, owner: str = "", *, wait: bool = True, first_number: int = 0) -> Iterator[None]:
        """Without `wait`, raises LeaseBusy. A named `owner` keeps the lease afterwards, unless the block fails."""
        self._holder, pause = Holder.this_process(owner), 0.02
        while other := self._take(first_number):
            if not wait:
                raise LeaseBusy(other)
            time.sleep(pause := min(pause * 1.5, 1))
        ended, is_kept = threading.Event(), False
        heartbeat = threading.Thread(target=self._keep_renewing, args=(ended,), daemon=True)
        heartbeat.start()
        try:
            yield
            is_kept = bool(owner)
        finally:
            ended.set()
            heartbeat.join()
            self._leave(is_kept=is_kept)

    def is_lost(self) -> bool:
        """Whether another has taken over, as one may while this process is frozen or cut off. Cheap until then."""
        if self._is_overdue():
            with self._lock:
                if self._is_overdue():
                    self._renew()
        return self._is_lost

    def holder(self) -> Holder | None:
        return self._live_holder(self._state())

    def owner(self) -> str:
        """The named owner, even if its process has died, or else ""."""
        state = self._state()
        return state.claim.holder.owner if state.claim and not state.is_released else ""

    def release(self, owner: str) -> None:
        """End a named owner's hold between its tasks. A task that still runs keeps the lease until it ends."""
        state = self._state()
        if state.claim and state.claim.holder.owner == owner:
            # Emptying a dead task's claim tells other machines too, which cannot see that it is dead.
            name = self._name(state.number, "released" if self._live_holder(state) else "json")
            self._storage.write(name, b"", durable=False)

    def _take(self, first_number: int) -> Holder | None:
        """Returns who is in the way, if anyone."""
        while True:
            before = self._state()
            other = self._live_holder(before)
            if other and not (other.is_between_tasks and other.owner == self._holder.owner):
                return other
            self.number, began = max(before.number + 1, first_number), time.time()
            try:
                self._write(self._holder, only_if_absent=True)
            except FileExistsError:
                continue
            # The last holder may have renewed meanwhile. Each of us writes and then lists, so one sees the other.
            files, last = self._files(), self._name(before.number)
            if _highest(files) == self.number and files.get(last) == before.files.get(last):
                self._renewed_at = began
                self._storage.delete(*before.files)
                return None
            self._storage.delete(self._name(self.number))

    def _renew(self) -> None:
        # After a long silence, the folder may be gone or begun anew, and a write would bring this claim back.
        if self._is_overdue() and not ((claim := self._state().claim) and claim.token == self._token):
            self._is_lost = True
        if not self._is_lost:
            began = time.time()
            self._write(self._holder)
            self._is_lost = _highest(self._files()) != self.number
            self._renewed_at = began

    def _keep_renewing(self, ended: threading.Event) -> None:
        interval = self._silence_seconds / 4
        while not self._is_lost and not ended.wait(min(interval, 1)):  # short, to notice soon that the machine slept
            try:
                with self._lock:
                    if abs(time.time() - self._renewed_at) >= interval:
                        self._renew()
            except (OSError, ThreshrError) as error:
                log.warning("The lease %s could not be renewed: %s", self._folder, error)

    def _leave(self, *, is_kept: bool) -> None:
        try:
            if self.is_lost():
                return
            if is_kept:
                self._write(msgspec.structs.replace(self._holder, is_between_tasks=True))
            else:
                self._storage.write(self._name(self.number), b"", durable=False)
        except (OSError, ThreshrError) as error:  # raising would hide the error that ended the work
            log.warning("The lease %s stays taken for up to %d s: %s", self._folder, self._silence_seconds, error)

    def _is_overdue(self) -> bool:
        return not self._is_lost and abs(time.time() - self._renewed_at) > self._silence_seconds / 2

    def _live_holder(self, state: _State) -> Holder | None:
        if state.claim is None:
            return None
        holder = state.claim.holder
        if holder.is_between_tasks:
            is_live = not state.is_released and state.silence < BETWEEN_TASKS_SECONDS
        elif (status := holder.process_status()) in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE):
            is_live = False
        else:
            is_suspended = status in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
            is_live = state.silence < self._silence_seconds or (is_suspended and not self._replaces_suspended)
        return holder if is_live else None

    def _state(self) -> _State:
        while (number := _highest(files := self._files())) >= 0:
            with suppress(FileNotFoundError):  # the next holder has just deleted it
                name = self._name(number)
                claim = _decoded(self._storage.read(name)) if files[name].size else None
                silence = abs(time.time() - files[name].modified_at)  # a time far ahead is from a wrong clock
                return _State(files, number, claim, silence, self._name(number, "released") in files)
        return _State(files)

    def _files(self) -> dict[str, FileInfo]:
        return {name: info for name, info in self._storage.files(self._folder).items() if _FILE.fullmatch(name)}

    def _write(self, holder: Holder, *, only_if_absent: bool = False) -> None:
        claim = msgspec.json.encode(_Claim(holder, self._token, time.time()))
        self._storage.write(self._name(self.number), claim, only_if_absent=only_if_absent, durable=False)

    def _name(self, number: int, kind: str = "json") -> str:
        return f"{self._folder}/{number}.{kind}"


def _highest(files: dict[str, FileInfo]) -> int:
    return max((int(Path(name).stem) for name in files if name.endswith(".json")), default=-1)


def _decoded(content: bytes) -> _Claim | None:
    try:
        return msgspec.json.decode(content, type=_Claim)
    except msgspec.MsgspecError:
        return None  # emptied by its holder, or cut short by a crash that also ended its holder


def _process_table() -> str:
    """The boot and the PID namespace, on a system that has them."""
    try:
        boot, namespace = Path("/proc/sys/kernel/random/boot_id").read_text(), Path("/proc/self/ns/pid").readlink()
    except FileNotFoundError:
        return ""
    return f"{boot.strip()} {namespace}"


@contextmanager
def hold_lease(folder: CrawlFolder, owner: str = "") -> Iterator[None]:
    """Be the crawl's only writer. If another takes over, each further write or deletion raises CrawlBusyError.

    A named `owner`, such as a DAG run, stays the writer until `release_lease` or BETWEEN_TASKS_SECONDS, unless it
    fails or is killed.
    """
    lease = _crawl_lease(folder)

    def check(name: str) -> None:
        if not name.startswith(_CRAWL) and lease.is_lost():
            cause = "was taken over by another writer, while this one was stopped or cut off."
            raise CrawlBusyError(cause, "run the command again.", str(folder.location))

    try:
        with lease.held(owner, wait=False), folder.storage.as_only_writer(check):
            yield
    except LeaseBusy as busy:
        fix = "wait for it to end, or stop it. search, sql, export and status work meanwhile."
        if busy.holder.is_between_tasks:
            fix += f" If it is dead, its lease ends within {BETWEEN_TASKS_SECONDS // 60} minutes."
        elif busy.holder.process_status() is None:
            fix += f" If it is dead, its lease ends within {SILENCE_SECONDS} seconds."
        raise CrawlBusyError(f"is being written by {busy.holder}.", fix, str(folder.location)) from None


def current_holder(folder: CrawlFolder) -> Holder | None:
    return _crawl_lease(folder).holder()


def is_held_by(folder: CrawlFolder, owner: str) -> bool:
    return _crawl_lease(folder).owner() == owner


def release_lease(folder: CrawlFolder, owner: str) -> None:
    _crawl_lease(folder).release(owner)


def was_ever_leased(folder: CrawlFolder) -> bool:
    return bool(folder.storage.names(_CRAWL))


def _crawl_lease(folder: CrawlFolder) -> Lease:
    # A command that its user suspended may be in the middle of writing the index, which no lease can stop.
    return Lease(folder.storage, _CRAWL, replaces_suspended=False)
