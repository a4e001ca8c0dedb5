"""Open the embedded index's files, and check that they are whole: tantivy's own, its record and its boosts."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import msgspec
from tantivy import Index, Schema, SchemaBuilder, Searcher, TextAnalyzerBuilder, Tokenizer

from threshr.errors import IndexUnavailableError
from threshr.records.search import IndexRecord
from threshr.search.embedded.boosts import are_boosts_whole
from threshr.search.fields import COUNTED_FIELDS, ORDERED_FIELDS
from threshr.settings import Settings

_SEGMENT_PARTS = ("fast", "fieldnorm", "idx", "pos", "store", "term")
_FOOTER_END = (1337).to_bytes(4, "little")  # the last bytes of each file of a tantivy segment
FORMAT = 2  # a new schema or set of files takes a new number, and so starts a new index


def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_unsigned_field("key", indexed=True, fast=True)
    builder.add_float_field("listing_factor", fast=True)
    builder.add_bytes_field("summary", stored=True)
    builder.add_bytes_field("content", stored=True)
    builder.add_text_field("tags", tokenizer_name="raw", index_option="basic")
    for name in ORDERED_FIELDS + COUNTED_FIELDS:
        builder.add_text_field(
            name, tokenizer_name="terms", index_option="freq" if name in COUNTED_FIELDS else "position"
        )
    return builder.build()


SCHEMA = _schema()


def page_key(url: str) -> int:
    return int.from_bytes(blake2b(url.encode(errors="replace"), digest_size=8).digest()) >> 1


def open_index(path: Path) -> Index:
    index = Index.open(str(path))
    index.config_reader("manual")
    index.register_tokenizer("terms", TextAnalyzerBuilder(Tokenizer.whitespace()).build())
    return index


class IndexFolder:
    version: ClassVar[int] = 2

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._path = folder / f"tantivy-{FORMAT}"
        self._meta_path, self._boosts_path = self._path / "meta.json", self._path / "boosts"
        self._record_path = self._path / "record.json"

    def record(self) -> IndexRecord | None:
        if not self._record_path.exists() and self._other_formats():
            return IndexRecord()  # of no version, so it is rebuilt and never read
        try:
            with self._explained():
                self._open_searcher()
                return msgspec.json.decode(self._record_path.read_bytes(), type=IndexRecord)
        except IndexUnavailableError as error:
            if isinstance(error.__cause__, OSError) and not isinstance(error.__cause__, FileNotFoundError):
                raise  # it cannot be read, which says nothing about damage
            return None

    def _other_formats(self) -> list[Path]:
        return [path for path in self._path.parent.glob("tantivy-*") if path.stem != self._path.name]

    def _open_searcher(self) -> Searcher:
        """Check and open the latest commit, again if a writer has replaced it meanwhile."""
        while True:
            meta = self._meta_path.read_bytes()
            try:
                return self._searcher_of(meta)
            except (ValueError, FileNotFoundError):
                if self._meta_path.read_bytes() == meta:
                    raise

    def _mapped_files(self) -> list[Path]:
        return [self._path / name for name in _segment_files(self._meta_path.read_bytes())]

    def _searcher_of(self, meta: bytes) -> Searcher:
        # tantivy takes a missing or cut file of positions for an empty one, so each file is checked here.
        files = [self._path / name for name in _segment_files(meta)]
        cut = [file for file in files if not _has_footer(file)]
        if (files or self._boosts_path.exists()) and not are_boosts_whole(self._boosts_path):
            cut.append(self._boosts_path)
        if cut:
            raise ValueError(f"{cut[0].name} is cut short.")
        lock = self._path / ".tantivy-meta.lock"
        if os.access(lock if lock.exists() else self._path, os.W_OK):
            return open_index(self._path).searcher()
        # Even a reader must write tantivy's lock file. It maps the files as it opens, so the links need not last.
        with TemporaryDirectory(prefix="threshr-index-") as writable:
            Path(writable, "meta.json").write_bytes(meta)
            for file in files:
                Path(writable, file.name).symlink_to(file.absolute())
            return open_index(Path(writable)).searcher()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Explain a failure. tantivy raises ValueError even for a full disk, and may panic on a damaged file."""
        try:
            yield
        except BaseException as error:
            is_panic = type(error).__name__ == "PanicException"  # not importable
            if not (is_panic or isinstance(error, ValueError | OSError | msgspec.MsgspecError)):
                raise
            fix = "check that its disk has room and can be written to; if it is damaged, run `threshr reindex`."
            if isinstance(error, PermissionError):
                fix = "check its files' owner and permissions."
            raise IndexUnavailableError(f"the index cannot be used: {error}", fix, str(self._path)) from error


def _segment_files(meta: bytes) -> list[str]:
    names = []
    try:
        for segment in json.loads(meta)["segments"]:
            deletes = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
            names += [f"{segment['segment_id'].replace('-', '')}.{part}" for part in (*_SEGMENT_PARTS, *deletes)]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError("meta.json is damaged.") from error
    return names


def _has_footer(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(_FOOTER_END)))
        return file.read() == _FOOTER_END
