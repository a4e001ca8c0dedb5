"""One writer at a time. A lock covers a process; the lease file covers other machines, and the gaps between tasks."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec
from filelock import FileLock, Timeout

from threshr.errors import CrawlBusyError
from threshr.store.files import write_bytes
from threshr.store.folder import CrawlFolder

HEARTBEAT_SECONDS = 10
SILENCE_SECONDS = 60  # a holder on another machine that is silent for this long is dead
LINGER_SECONDS = 15 * 60  # how long a named owner keeps the lease between its processes


class Holder(msgspec.Struct, frozen=True):
    machine: str
    pid: int
    owner: str = ""

    def __str__(self) -> str:
        return self.owner or f"process {self.pid} on {self.machine}"


@contextmanager
def hold_lease(folder: CrawlFolder, owner: str = "") -> Iterator[None]:
    """A named `owner`, such as a DAG run, keeps the lease after the block, until `release_lease` or LINGER_SECONDS."""
    lock = FileLock(folder.lock_file, thread_local=False)
    try:
        lock.acquire(timeout=0.2)  # long enough to outwait `current_holder`'s look
    except Timeout:
        raise _busy(folder, _read(folder)) from None
    stopped = threading.Event()
    try:
        other = _read(folder)
        if other and not (owner and other.owner == owner) and _outlives_lock(folder, other):
            raise _busy(folder, other)
        write_bytes(folder.lease_file, msgspec.json.encode(Holder(socket.gethostname(), os.getpid(), owner)))
        threading.Thread(target=_beat, args=(folder, stopped), daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            if not owner:
                folder.lease_file.unlink(missing_ok=True)
    finally:
        lock.release()


def release_lease(folder: CrawlFolder, owner: str) -> None:
    holder = _read(folder)
    if holder and holder.owner == owner:
        folder.lease_file.unlink(missing_ok=True)


def current_holder(folder: CrawlFolder) -> Holder | None:
    holder = _read(folder)
    if holder is None or _outlives_lock(folder, holder):
        return holder
    try:
        with FileLock(folder.lock_file, blocking=False):
            return None
    except OSError:  # locked, or not ours to lock
        return holder


def _outlives_lock(folder: CrawlFolder, holder: Holder) -> bool:
    try:
        silence = time.time() - folder.lease_file.stat().st_mtime
    except FileNotFoundError:
        return False
    if holder.owner:
        return silence < LINGER_SECONDS
    return holder.machine != socket.gethostname() and silence < SILENCE_SECONDS


def _read(folder: CrawlFolder) -> Holder | None:
    try:
        return msgspec.json.decode(folder.lease_file.read_bytes(), type=Holder)
    except (FileNotFoundError, msgspec.MsgspecError):
        return None


def _beat(folder: CrawlFolder, stopped: threading.Event) -> None:
    while not stopped.wait(HEARTBEAT_SECONDS):
        with suppress(OSError):
            os.utime(folder.lease_file)


def _busy(folder: CrawlFolder, holder: Holder | None) -> CrawlBusyError:
    fix = "wait for it to end, or stop it. search, sql, export and status work meanwhile."
    if holder and holder.owner:
        fix += f" If it is dead, its lease ends within {LINGER_SECONDS // 60} minutes."
    return CrawlBusyError(f"is being written by {holder or 'another process'}.", fix, str(folder.path))
