"""What has already been made of stored bodies. A page is often read for the sample, the parse and a reparse in turn.

Entries are packed, and unpacking one is some ten times quicker than reading its body again. A run's processes share
their latest documents in the scratch folder. What is made during a fetch is saved in the round's segment instead, since
a worker on any machine may need it. No commit names those files, so they go when the round ends.
"""

import hashlib
from collections.abc import Sequence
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
from threshr.store.scratch_cache import ScratchCache
from threshr.store.segments import Segment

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
        self._recent = ScratchCache(folder)
        self._documents, self._parses = RowReader(folder, ["document"]), RowReader(folder, ["parse", "model"])

    def document(self, address: RowAddress) -> Document | None:
        packed = self._recent.get(self._name_of(address)) or self._saved_row(self._documents, address).get("document")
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
            self._recent.put(self._name_of(address), packed)

    def save(self, segment: Segment, responses: str, entries: Sequence[Entry]) -> StoredFile:
        """Store an entry for each row of the file `responses`."""
        return write_cache_rows(segment, f"{self._name_for(responses)}-", entries)

    def _name_of(self, address: RowAddress) -> str:
        return f"{self._name_for(address.file)}-{address.row}"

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
