"""What has already been made of stored bodies. A page is often read for the sample, the parse and a reparse in turn.

Entries are packed: that is a tenth of the memory, and unpacking is some ten times quicker than reading again. Each
process keeps its latest documents in memory. What is made during a fetch is saved in the round's segment instead, since
any worker may need it. No commit names those files, so they go when the round ends.
"""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from threshr import noise
from threshr.pages.version import PARSER_VERSION
from threshr.records.documents import Document
from threshr.records.pages import Parse
from threshr.settings import Settings
from threshr.store.batches import RowAddress, RowReader, write_cache_rows
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import StoredFile
from threshr.store.segments import Segment

MAX_BYTES = 64 * 2**20
_decode_document = msgspec.msgpack.Decoder(Document).decode
_decode_parse = msgspec.msgpack.Decoder(Parse).decode


class Entry(NamedTuple):
    """A row of `page_cache`, which has one for each row of a file of responses."""

    document: bytes | None = None
    parse: bytes | None = None
    model: str | None = None  # the template that it was parsed with

    @classmethod
    def of(cls, document: Document, parse: Parse | None = None, model: str | None = None) -> "Entry":
        """Without the markup, which only page mode reads. A problem or an error may pass, so it is not kept."""
        if document.problem:
            return cls()
        is_whole = parse and not parse.page.error
        return cls(_packed(replace(document, markup="")), _packed(parse) if is_whole else None, model)


class PageCache:
    """Gives only what was made under the same settings, by the same version of the parser."""

    def __init__(self, folder: CrawlFolder, settings: Settings, saved: Sequence[StoredFile] = ()) -> None:
        made_by = msgspec.json.encode((str(folder.location), settings, PARSER_VERSION), order="sorted")
        self._key = hashlib.sha256(made_by).hexdigest()[:16]
        self._saved = {file.name.rpartition("/")[2].rpartition("-")[0]: file.name for file in saved}
        self._documents, self._parses = RowReader(folder, ["document"]), RowReader(folder, ["parse", "model"])

    def document(self, address: RowAddress) -> Document | None:
        packed = recent_documents.get((self._key, address)) or self._saved_row(self._documents, address).get("document")
        return _decode_document(packed) if packed else None

    def parse(self, address: RowAddress, model: str | None) -> Parse | None:
        """The saved parse, unless it relied on a rule in which the template `model` differs."""
        row = self._saved_row(self._parses, address)
        if not row.get("parse") or (changed := _changed_keys(row["model"], model)) is None:
            return None
        parse = _decode_parse(row["parse"])
        return parse if changed.isdisjoint(parse.page.depends_on) else None

    def remember(self, address: RowAddress, document: Document) -> None:
        if packed := Entry.of(document).document:
            recent_documents.put((self._key, address), packed)

    def save(self, segment: Segment, responses: str, entries: Sequence[Entry]) -> StoredFile:
        """Store an entry for each row of the file `responses`."""
        return write_cache_rows(segment, f"{self._name_for(responses)}-", entries)

    def _name_for(self, responses: str) -> str:
        return f"{self._key}-{responses.rpartition('/')[2].removesuffix('.parquet')}"

    def _saved_row(self, reader: RowReader, address: RowAddress) -> dict[str, Any]:
        name = self._saved.get(self._name_for(address.file))
        return reader.read(RowAddress(name, address.row)) if name else {}


def _packed(record: object) -> bytes | None:
    try:
        return msgspec.msgpack.encode(record)
    except (TypeError, ValueError, OverflowError):
        return None  # an extension put something unusual in its fields


@lru_cache(maxsize=256)
def _changed_keys(old: str | None, new: str | None) -> set[int] | None:
    if old == new:
        return set()
    return noise.changed_keys(*(noise.NoiseModel.from_json(model) if model else None for model in (old, new)))


class _RecentDocuments:
    """Compressed, which makes room for four times as many at a fiftieth of the cost of reading them."""

    def __init__(self) -> None:
        self._packed: OrderedDict[Hashable, tuple[bytes, int]] = OrderedDict()  # each with its full size
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> bytes | None:
        import pyarrow as pa  # late, since a page that no crawl holds is read without it

        held = self._packed.get(key)
        return held and pa.decompress(*held, codec="zstd", asbytes=True)

    def put(self, key: Hashable, packed: bytes) -> None:
        import pyarrow as pa

        compressed = pa.compress(packed, codec="zstd", asbytes=True)
        with self._lock:
            self._size += len(compressed) - len(self._packed.pop(key, (b"", 0))[0])
            self._packed[key] = compressed, len(packed)
            while self._size > MAX_BYTES:
                self._size -= len(self._packed.popitem(last=False)[1][0])

    def clear(self) -> None:
        with self._lock:
            self._packed.clear()
            self._size = 0


recent_documents = _RecentDocuments()
