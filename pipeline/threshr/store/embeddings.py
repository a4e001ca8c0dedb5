"""The files that hold one model's vectors. They lie outside the commits: they can be made again from the pages."""

import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from threshr.errors import DamagedCrawlError
from threshr.store.folder import crc32_of
from threshr.store.manifest import StoredFile
from threshr.store.storage import Storage

FOLDER = "embeddings"
_REMEDY = "run `threshr index`, which embeds the pages again."


class Manifest(msgspec.Struct, frozen=True):
    passages: StoredFile  # one row for each page
    graph: StoredFile | None  # None if no page has any text


class EmbeddingFiles:
    """Batches are saved as they are embedded, so a kill loses little. `publish` then replaces them all at once."""

    def __init__(self, storage: Storage, model: str) -> None:
        self._storage, self._folder = storage, f"{FOLDER}/{sha256(model.encode()).hexdigest()[:16]}"
        self._manifest, self._revision = f"{self._folder}/manifest.json", f"{self._folder}/revision"
        self._has_revision = False

    def revision(self) -> str | None:
        """Of the model that made every stored vector. With none on record, no vector counts."""
        try:
            return self._storage.read(self._revision).decode(errors="replace")
        except FileNotFoundError:
            return None

    def start_anew(self, revision: str) -> None:
        for name in [self._manifest, *self._storage.names(self._folder)]:
            self._storage.delete(name)
        self._storage.write(self._revision, revision.encode())

    def manifest(self, *, read_content: bool = False) -> Manifest | None:
        """Raises DamagedCrawlError if a file is missing or cut, or with `read_content`, changed."""
        self._has_revision = self._has_revision or self.revision() is not None  # none is ever taken off the record
        while self._has_revision:
            try:
                stored = self._storage.read(self._manifest)
                manifest = msgspec.json.decode(stored, type=Manifest)
            except FileNotFoundError:
                return None
            except msgspec.MsgspecError:
                raise DamagedCrawlError("is damaged.", _REMEDY, self._manifest) from None
            files = filter(None, (manifest.passages, manifest.graph))
            if not (damaged := [file for file in files if not self._is_whole(file, read_content)]):
                return manifest
            if self._storage.read(self._manifest) == stored:  # or else a writer has just replaced them
                raise DamagedCrawlError("is missing or damaged.", _REMEDY, damaged[0].name)
        return None

    def path(self, file: StoredFile | None) -> Path:
        assert file is not None
        return self._storage.local_path(file.name)

    def read_table(self, file: StoredFile) -> Any:
        return _read(self.path(file))

    def write_batch(self, columns: Mapping[str, Any]) -> None:
        self._store("batches/{}.parquet", _writer(pa.table(columns)))

    def batches(self) -> Iterator[Any]:
        """A damaged one is deleted, so that its passages are embedded again."""
        for name in self._storage.names(f"{self._folder}/batches"):
            try:
                yield _read(self._storage.local_path(name))
            except (OSError, ValueError):
                self._storage.delete(name)

    def publish(self, pages: Sequence[Sequence[Any]], save_graph: Callable[[Path], object] | None) -> None:
        kinds = {"url": pa.string(), "content_hash": pa.int64(), "prior": pa.float32()}
        kinds |= {"keys": pa.large_list(pa.int64()), "starts": pa.large_list(pa.int32())}
        table = pa.table({name: pa.array([page[at] for page in pages], kinds[name]) for at, name in enumerate(kinds)})
        manifest = Manifest(
            self._store("passages-{}.parquet", _writer(table)),
            self._store("graph-{}.usearch", save_graph) if save_graph else None,
        )
        self._storage.write(self._manifest, msgspec.json.encode(manifest))
        kept = {self._manifest, self._revision, manifest.passages.name, manifest.graph and manifest.graph.name}
        for name in set(self._storage.names(self._folder)) - kept:
            self._storage.delete(name)

    def _store(self, pattern: str, fill: Callable[[Path], object]) -> StoredFile:
        name = f"{self._folder}/{pattern.format(uuid.uuid4().hex)}"
        with self._storage.writing(name) as scratch:
            fill(scratch)
            return StoredFile(name, scratch.stat().st_size, crc32_of(scratch))

    def _is_whole(self, file: StoredFile, read_content: bool) -> bool:
        info = self._storage.info(file.name)
        return bool(info and info.size == file.size and (not read_content or crc32_of(self.path(file)) == file.crc32))


def _read(path: Path) -> Any:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read(use_threads=False)


def _writer(table: Any) -> Callable[[Path], object]:
    return lambda path: pq.write_table(table, path, write_page_checksum=True)
