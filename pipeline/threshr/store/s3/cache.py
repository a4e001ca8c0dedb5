"""This machine's copies of the files in S3. The least recently used go once all of them outgrow a limit."""

import os
import shutil
import tempfile
import threading
import time
import uuid
import weakref
from contextlib import suppress
from pathlib import Path

import psutil

from threshr.errors import UsageError

DEFAULT_MEGABYTES = 2048
IMMUTABLE = (".parquet", ".usearch")  # such a file's name is never given to other content
_FOLDER, _MEGABYTES = "THRESHR_CACHE_DIR", "THRESHR_CACHE_MEGABYTES"
_SECONDS_TO_OPEN = 2  # a file that was just asked for is about to be opened
_CHECKS_PER_LIMIT = 10


class Cache:
    """Processes share it. A file in use has a second hard link, so that each of them can tell."""

    def __init__(self) -> None:
        self.folder, self._limit = _own_folder(), _limit_in_bytes()
        self._unchecked_bytes = self._limit
        self._pins: weakref.WeakKeyDictionary[object, Path] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()

    def use(self, path: Path, user: object) -> bool:
        """Keep a copy for as long as `user` exists. Returns False if there is no copy."""
        try:
            os.utime(path)
            if user is not None:
                with suppress(FileExistsError):
                    os.link(path, self._pins_of(user) / str(path.stat().st_ino))
        except FileNotFoundError:
            return False
        return True

    def count(self, added_bytes: int) -> None:
        """Going through the files has its cost, so it is done once for each tenth of the limit that is added."""
        with self._lock:
            self._unchecked_bytes += added_bytes
            if self._unchecked_bytes * _CHECKS_PER_LIMIT >= self._limit:
                self._unchecked_bytes = 0
                self._evict(down_to=self._limit - self._limit // _CHECKS_PER_LIMIT)

    def _pins_of(self, user: object) -> Path:
        with self._lock:
            if user not in self._pins:
                self._pins[user] = pins = self.folder / "in-use" / f"{os.getpid()}-{uuid.uuid4().hex}"
                pins.mkdir(parents=True)
                weakref.finalize(user, shutil.rmtree, pins, ignore_errors=True)
            return self._pins[user]

    def _evict(self, down_to: int) -> None:
        for pins in self.folder.glob("in-use/*"):
            if not psutil.pid_exists(int(pins.name.partition("-")[0])):
                shutil.rmtree(pins, ignore_errors=True)
        copies = []
        for parent, _, names in os.walk(self.folder):
            for path in (Path(parent, name) for name in names if name.endswith(IMMUTABLE)):
                with suppress(FileNotFoundError):
                    copies.append((path.stat(), path))
        total = sum(stat.st_size for stat, _ in copies)
        for _, path in sorted(copies, key=lambda copy: copy[0].st_mtime):
            if total <= down_to:
                break
            with suppress(FileNotFoundError):
                stat = path.stat()
                if stat.st_nlink == 1 and time.time() - stat.st_mtime >= _SECONDS_TO_OPEN:
                    path.unlink()
                    total -= stat.st_size


def cache_environment() -> tuple[str | None, ...]:
    return os.environ.get(_FOLDER), os.environ.get(_MEGABYTES)


def _own_folder() -> Path:
    if named := os.environ.get(_FOLDER):
        return Path(named).expanduser().absolute()
    user = os.getuid()
    folder = Path(tempfile.gettempdir(), f"threshr-cache-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != user:
        raise UsageError("belongs to another user.", f"name a folder of your own in {_FOLDER}.", str(folder))
    return folder


def _limit_in_bytes() -> int:
    megabytes = os.environ.get(_MEGABYTES, "").strip() or str(DEFAULT_MEGABYTES)
    if not (megabytes.isdecimal() and len(megabytes) < 10):
        raise UsageError(f"{megabytes[:40]!r} is not a number of megabytes.", "write it as 2048.", _MEGABYTES)
    return int(megabytes) * 2**20
