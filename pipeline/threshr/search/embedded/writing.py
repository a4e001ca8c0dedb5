"""Write the embedded index. tantivy's commit and the boosts' rename are each atomic, so a kill leaves it whole."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from tantivy import Document, Index, Query

from threshr.records.search import IndexDocument, IndexRecord, PageBatches
from threshr.records.structure import Structure
from threshr.search.column_tags import column_tags
from threshr.search.embedded.boosts import Boosts, encode_boosts
from threshr.search.embedded.layout import SCHEMA, IndexFolder, open_index, page_key
from threshr.search.fields import MAX_CHARS, searchable_fields
from threshr.search.priors import listing_factor
from threshr.search.tags import page_tags, simple_fields
from threshr.store.files import remove_scratch, written_aside

_SEGMENT_BYTES = 32_000_000  # a merge maps eight segments into memory at once


class EmbeddedWriter(IndexFolder):
    def set_record(self, record: IndexRecord) -> None:
        self._replace(self._record_path, msgspec.json.encode(record))

    def apply(
        self, upserts: Iterable[IndexDocument], boosts: Mapping[str, float], deletes: Sequence[str], median_boost: float
    ) -> dict[str, str]:
        stored = Boosts(self._boosts_path)
        kept = dict(zip(stored.keys, stored.values, strict=True))
        kept.update((page_key(url), boost) for url, boost in boosts.items())
        pages, failures = _analysed(upserts), {}
        first = next(pages, None)
        if first or deletes:
            keys = [page_key(url) for url in deletes]
            for key in keys:
                kept.pop(key, None)
            to_delete = Query.term_set_query(SCHEMA, "key", keys) if keys else None
            failures = self._commit(to_delete, chain([first] if first else [], pages), kept, replaces=True)
        self._replace(self._boosts_path, encode_boosts(kept, median_boost))
        return failures

    def rebuild(self, documents: Iterable[IndexDocument], median_boost: float, record: IndexRecord) -> dict[str, str]:
        if not (self._record_path.exists() and self.record()):
            self._create()

        def pages() -> Iterator[_Analysed]:
            yield from _analysed(documents)
            self.set_record(record)  # before the commit, and after the reading that may fail

        boosts: dict[int, float] = {}
        failures = self._commit(Query.all_query(), pages(), boosts, replaces=False)
        self._replace(self._boosts_path, encode_boosts(boosts, median_boost))
        with self._explained():
            for old in self._other_formats():
                shutil.rmtree(old)
        return failures

    def _commit(
        self, to_delete: Query | None, pages: Iterable["_Analysed"], boosts: dict[int, float], *, replaces: bool
    ) -> dict[str, str]:
        """With `replaces`, each page's earlier self is deleted, which holds a kilobyte until the commit."""
        failures = {}
        with self._explained():
            writer = open_index(self._path).writer(heap_size=_SEGMENT_BYTES, num_threads=1)
        try:
            if to_delete is not None:
                writer.delete_documents_by_query(to_delete)
            for page in pages:
                key = page_key(page.url)
                try:
                    document = _document(page, key)
                except UnicodeError as error:
                    failures[page.url] = f"its text is not valid Unicode: {error}"
                    continue
                with self._explained():
                    if replaces:
                        writer.delete_documents_by_query(Query.term_query(SCHEMA, "key", key))
                    writer.add_document(document)
                boosts[key] = page.boost
            with self._explained():
                writer.commit()
                writer.garbage_collect_files()
        finally:
            with self._explained():
                writer.wait_merging_threads()  # which also frees the lock, and drops whatever is not committed
                shutil.copymode(self._boosts_path, self._meta_path)  # tantivy makes it readable by its owner alone
        return failures

    def _create(self) -> None:
        """Replace a missing or damaged index with an empty one, which has no record yet."""
        aside = self._path.with_suffix(".new")
        with self._explained():
            for old in filter(Path.exists, (self._path, aside)):
                shutil.rmtree(old)
            aside.mkdir(parents=True)
            Index(SCHEMA, str(aside)).config_reader("manual")
            self._replace(aside / self._boosts_path.name, encode_boosts({}, 1.0))
            shutil.copymode(aside / self._boosts_path.name, aside / self._meta_path.name)
            aside.rename(self._path)

    def _replace(self, path: Path, content: bytes) -> None:
        with self._explained():
            path.parent.stat()  # a missing index is an error, and must not be begun with this one file
            remove_scratch(path.parent)
            with written_aside(path) as scratch:
                scratch.write_bytes(content)


class _Analysed(NamedTuple):
    url: str
    boost: float
    listing_factor: float
    summary: list[Any]
    text: str
    structure: bytes
    tags: list[str]
    terms: dict[str, str]


def _analysed(pages: Iterable[IndexDocument]) -> Iterator[_Analysed]:
    """The workers analyse the text if there is enough of it. Only one process can write."""
    batches = pages.on_workers(_analyse_batch) if isinstance(pages, PageBatches) else None
    return map(_analyse, pages) if batches is None else chain.from_iterable(batches)


def _analyse_batch(pages: Iterator[IndexDocument]) -> list[_Analysed]:
    return list(map(_analyse, pages))


def _analyse(page: IndexDocument) -> _Analysed:
    columns = column_tags(page)
    summary = [page.url, page.title, page.language, simple_fields(page.fields), columns.sort_tags]
    text, tags, terms = page.text[:MAX_CHARS], page_tags(page) + columns.tags, searchable_fields(page)
    structure = msgspec.json.encode(Structure(page.sections, page.formatted))
    return _Analysed(page.url, page.boost, listing_factor(page), summary, text, structure, tags, terms)


def _document(page: _Analysed, key: int) -> Document:
    document = Document()
    document.add_unsigned("key", key)
    document.add_float("listing_factor", page.listing_factor)
    document.add_bytes("summary", msgspec.json.encode(page.summary))
    document.add_bytes("content", page.text.encode())
    document.add_bytes("content", page.structure)
    for tag in page.tags:
        document.add_text("tags", tag)
    for name, terms in page.terms.items():
        document.add_text(name, terms)
    return document
