"""A crawl's files in S3. Files that never change are read from local copies, and all others from the bucket."""

import hashlib
import io
import os
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from threshr.store.files import written_aside
from threshr.store.local_storage import LocalStorage
from threshr.store.location import S3Url
from threshr.store.s3.bucket import Bucket, aws_environment
from threshr.store.s3.cache import IMMUTABLE, Cache, cache_environment
from threshr.store.storage import FileInfo, Storage

# Only the holder of the crawl's lease writes these, so it need not ask for one twice. A round's other records come
# from its tasks, or from whoever stops it.
_WRITERS_RECORD = re.compile(r"(commits/|state/|segments/[^/]+/round/(?!partition-|stop))[^/]+\.json")
_PROBE = "leases/probe.json"


def s3_storage(url: S3Url) -> "S3Storage":
    """The process's one storage for this URL, so that all its parts see one another's writes."""
    return _shared(url, (aws_environment(), cache_environment(), os.getpid()))


@lru_cache(maxsize=1024)
def _shared(url: S3Url, _environment: Hashable) -> "S3Storage":
    return S3Storage(url)


class _Record(NamedTuple):
    info: FileInfo
    content: bytes


class S3Storage(Storage):
    def __init__(self, url: S3Url) -> None:
        self._bucket, self._cache = Bucket(url), Cache()
        place = f"{os.environ.get('AWS_ENDPOINT_URL_S3') or os.environ.get('AWS_ENDPOINT_URL')} {url}"
        super().__init__(self._cache.folder / hashlib.sha256(place.encode()).hexdigest()[:16])
        self._copies = LocalStorage(self.root)
        self._known: dict[str, _Record | None] | None = None  # the writer's records, while this is the writer
        self._has_checked_conditions = False

    @contextmanager
    def as_only_writer(self, check: Callable[[str], None]) -> Iterator[None]:
        self._known = {}
        try:
            with super().as_only_writer(check):
                yield
        finally:
            self._known = None

    def read(self, name: str) -> bytes:
        if (record := self._record(name)) is None:
            raise FileNotFoundError(name)
        return record.content

    def write(self, name: str, content: bytes, *, only_if_absent: bool = False, durable: bool = True) -> None:
        if only_if_absent and not self._has_checked_conditions:
            self._bucket.check_conditional_puts(_PROBE)
            self._has_checked_conditions = True
        self._put(name, io.BytesIO(content), only_if_absent=only_if_absent)
        self._copies.delete(name)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        with written_aside(self.root / name) as scratch:
            yield scratch
            with scratch.open("rb") as body:
                info = self._put(name, body)
        self._cache.count(info.size)

    def local_path(self, name: str, user: object = None) -> Path:
        path = self.root / name
        if _is_outside(name):
            return path
        if not name.endswith(IMMUTABLE):
            self._mirror(name)
        elif not self._cache.use(path, user):
            with suppress(FileNotFoundError):
                with written_aside(path) as scratch, scratch.open("wb") as out:
                    size = self._bucket.get(name, out).size
                self._cache.use(path, user)
                self._cache.count(size)
        return path

    def drop_copy(self, name: str) -> None:
        self._copies.delete(name)

    def info(self, name: str) -> FileInfo | None:
        if _is_outside(name):
            return self._copies.info(name)
        if self._known_with(name) is None:
            return self._bucket.info(name)
        return record.info if (record := self._record(name)) else None

    def files(self, folder: str) -> dict[str, FileInfo]:
        return self._bucket.listing(f"{folder}/" if folder else "", is_deep=True)[0]

    def folders(self) -> list[str]:
        return sorted(self._bucket.listing("", is_deep=False)[1])

    def delete(self, *names: str) -> None:
        files = [name for name in names if "." in name.rpartition("/")[2]]
        doomed = sorted({*files, *(file for folder in set(names) - set(files) for file in self.names(folder))})
        self._check_change(*doomed)
        try:
            self._bucket.delete(doomed)
        finally:
            self._forget(*doomed)
        self._copies.delete(*names)

    def identities(self) -> tuple[str, ...]:
        return (str(self._bucket.url),)

    def _record(self, name: str) -> _Record | None:
        known = self._known_with(name)
        with suppress(KeyError):
            return (known or {})[name]
        content = io.BytesIO()
        try:
            record = _Record(self._bucket.get(name, content), content.getvalue())
        except FileNotFoundError:
            record = None
        return record if known is None else known.setdefault(name, record)  # another thread may have written it since

    def _put(self, name: str, body: IO[bytes], *, only_if_absent: bool = False) -> FileInfo:
        self._check_change(name)
        try:
            info = self._bucket.put(name, body, only_if_absent=only_if_absent)
        except BaseException:
            self._forget(name)  # it may have landed, or be another's
            raise
        if (known := self._known_with(name)) is not None:
            body.seek(0)
            known[name] = _Record(info, body.read())
        return info

    def _known_with(self, name: str) -> dict[str, _Record | None] | None:
        """Where the file is remembered, if it may be."""
        return self._known if _WRITERS_RECORD.fullmatch(name) else None

    def _forget(self, *names: str) -> None:
        for name in names:
            (self._known or {}).pop(name, None)

    def _mirror(self, name: str) -> None:
        """Make the local copy of a file, or of a folder of them, agree with the bucket."""
        wanted = [name] if self.info(name) else [file for file in self.names(name) if not _is_outside(file)]
        self._copies.delete(*{*self._copies.names(name), *([name] if (self.root / name).is_file() else [])} - {*wanted})
        for file in wanted:
            content = self.read(file)
            if not self._copies.info(file) or self._copies.read(file) != content:
                self._copies.write(file, content, durable=False)


def _is_outside(name: str) -> bool:
    """A setting may name a file elsewhere on the machine."""
    return Path(name).is_absolute() or ".." in Path(name).parts
