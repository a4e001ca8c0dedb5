"""A crawl's folder: what its files are called, which commit is its state, and whether a file is whole."""

import os
import threading
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from threshr.errors import DamagedCrawlError, ThreshrError, UsageError
from threshr.store import old_formats
from threshr.store.local_storage import LocalStorage
from threshr.store.location import Location, S3Url, location_of
from threshr.store.manifest import FORMAT_VERSION, NORMALISER_VERSION, Commit, StoredFile
from threshr.store.storage import Storage

T = TypeVar("T")
SETTINGS, MARKS, VIEWS = "threshr.toml", "marks.json", "crawl.duckdb"
LATEST_COMMIT = "state/latest-commit.json"  # a copy, by which a lost commit is noticed and restored
OWN_FOLDERS = ("commits", "state", "segments", "ledgers", "index", "embeddings", "tmp")
_SMALLEST_PARQUET_BYTES = 12
_S3_POLL_SECONDS = 5


def commit_name(number: int) -> str:
    return f"commits/{number:09d}.json"


def generation_name(number: int) -> str:
    return f"state/gen={number}"


def segment_name(number: int) -> str:
    return f"segments/segment={number}"


def storage_at(location: Location) -> Storage:
    if isinstance(location, S3Url):
        from threshr.store.s3.storage import s3_storage

        return s3_storage(location)
    return LocalStorage(location)


class CrawlFolder:
    def __init__(self, location: str | Location) -> None:
        self.location = location_of(location)
        self.name = self.location.name
        self.storage = storage_at(self.location)
        self.path = self.storage.root

    def __reduce__(self) -> tuple[Any, ...]:
        return CrawlFolder, (self.location,)

    @property
    def is_local(self) -> bool:
        return self.path == self.location

    @property
    def poll_seconds(self) -> float:
        """How long to wait between two looks at a file that another process may change. In S3, each is a request."""
        return 0 if self.is_local else _S3_POLL_SECONDS

    def polled(self, look: Callable[[], T]) -> Callable[[], T]:
        """A function that gives what `look` last gave, and calls it again once `poll_seconds` have passed."""
        if not self.poll_seconds:
            return look
        lock, seen, seen_at = threading.Lock(), look(), time.monotonic()

        def latest() -> T:
            nonlocal seen, seen_at
            with lock:
                if time.monotonic() - seen_at >= self.poll_seconds:
                    seen, seen_at = look(), time.monotonic()
                return seen

        return latest

    @property
    def settings_file(self) -> Path:
        return self.storage.local_path(SETTINGS)

    @property
    def index(self) -> Path:
        """The search back end's own folder."""
        return self.path / "index"

    @property
    def scratch(self) -> Path:
        """Where DuckDB spills, and where a run keeps its cache."""
        return self.path / "tmp"

    def where(self, name: str) -> str:
        """A file's full name, for a message."""
        return str(self.location / name)

    def user_file(self, name: str | Path) -> Path:
        """The local path of a file or a folder that a setting names. A relative name is in the crawl's folder."""
        path = Path(os.path.normpath(self.path / Path(name).expanduser()))
        if self.is_local or self.path not in path.parents:
            return self.path / Path(name).expanduser()
        return self.storage.local_path(path.relative_to(self.path).as_posix())

    @contextmanager
    def naming_originals(self) -> Iterator[None]:
        """Have an error about a local copy name the file that the user can edit."""
        try:
            yield
        except ThreshrError as error:
            if self.is_local:
                raise
            words = (part.replace(str(self.path), str(self.location)) for part in error.args)
            raise type(error)(*words) from None

    def exists(self) -> bool:
        return bool(self.commit_numbers() or self.storage.info(LATEST_COMMIT))

    def size(self) -> int:
        """The bytes of its data. crawl.duckdb holds none."""
        return sum(info.size for name, info in self.storage.files("").items() if name != VIEWS)

    def read_record(self, name: str, kind: type[T]) -> T | None:
        """Read a small JSON file, or return None if it is not there."""
        try:
            return msgspec.json.decode(self.storage.read(name), type=kind)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except msgspec.MsgspecError as error:
            raise DamagedCrawlError(f"is damaged: {error}.", where=self.where(name)) from None

    def write_record(self, name: str, record: object, *, only_if_absent: bool = False, durable: bool = True) -> None:
        self.storage.write(name, msgspec.json.encode(record), only_if_absent=only_if_absent, durable=durable)

    def commit_numbers(self) -> list[int]:
        stems = (name.removeprefix("commits/").removesuffix(".json") for name in self.storage.names("commits"))
        return sorted(int(stem) for stem in stems if stem.isdigit())

    def head(self) -> Commit:
        """The newest commit. One in an older format is read as it is, and nothing is written."""
        latest = self.latest_commit_copy()
        if latest and not self.storage.info(commit_name(latest.number + 1)):
            with suppress(DamagedCrawlError):  # the copy may be far behind, and its commit swept
                return self.commit(latest.number)
        numbers = self.commit_numbers() + ([latest.number] if latest else [])
        if not numbers:
            cause = "is not a crawl." if self.is_local and self.path.exists() else "does not exist."
            fix = "name a crawl's folder with --dir, or start one: threshr crawl https://example.org"
            raise UsageError(cause, fix, str(self.location))
        return self.commit(max(numbers))

    def commit(self, number: int) -> Commit:
        name = commit_name(number)
        if (stored := self.read_record(name, dict[str, Any])) is None:
            raise DamagedCrawlError("is missing.", where=self.where(name))
        try:
            for part, newest in (("format", FORMAT_VERSION), ("normaliser", NORMALISER_VERSION)):
                if stored[part] > newest:
                    cause = f"has {part} version {stored[part]}, and this threshr knows only up to {newest}."
                    raise UsageError(cause, "upgrade threshr.", str(self.location))
            if stored["format"] < FORMAT_VERSION:
                return old_formats.read_commit(self.storage, stored)
            return msgspec.convert(stored, Commit)
        except (msgspec.MsgspecError, KeyError, TypeError) as error:
            raise DamagedCrawlError(f"is damaged: {error}.", where=self.where(name)) from None

    def latest_commit_copy(self) -> Commit | None:
        try:
            return self.read_record(LATEST_COMMIT, Commit)
        except DamagedCrawlError:
            return None  # it is only a safeguard, which the next commit writes again; `verify` reports it

    def store(self, prefix: str, columns: int, fill: Callable[[Path], object]) -> StoredFile:
        """Store the Parquet file that `fill` writes, under a new name that starts with `prefix`."""
        name = f"{prefix}{uuid.uuid4().hex}.parquet"
        with self.storage.writing(name) as scratch:
            fill(scratch)
            return StoredFile(name, scratch.stat().st_size, crc32_of(scratch), columns)

    def damage_to(self, file: StoredFile, *, read_content: bool = False) -> str | None:
        """What is wrong with a stored file, if anything. Without `read_content`, only its size is checked."""
        info = self.storage.info(file.name)
        if info is None:
            return "is missing"
        if info.size != file.size:
            return f"has {info.size:,} bytes instead of {file.size:,}"
        if info.size < _SMALLEST_PARQUET_BYTES:
            return "is empty"
        if read_content and file.crc32 is not None:
            self.storage.drop_copy(file.name)
            if file.crc32 != crc32_of(self.storage.local_path(file.name)):
                return "has changed since it was written"
        return None

    def paths_of(self, files: Sequence[StoredFile], user: object) -> list[Path]:
        """Where `user` can read the files. One that is missing or cut raises an error."""
        paths = [self.storage.local_path(file.name, user) for file in files]
        for file, path in zip(files, paths, strict=True):
            if not (path.exists() and path.stat().st_size == file.size >= _SMALLEST_PARQUET_BYTES):
                self.check([file])
                self.storage.drop_copy(file.name)  # so only the copy was wrong
                self.storage.local_path(file.name, user)
        return paths

    def check(self, files: Iterable[StoredFile]) -> None:
        """Raise an error that names the first file that is missing or cut."""
        for file in files:
            if damage := self.damage_to(file):
                raise DamagedCrawlError(f"{damage}.", where=self.where(file.name))


def crc32_of(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
