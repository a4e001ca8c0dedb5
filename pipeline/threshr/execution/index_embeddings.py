"""Keep the stored vectors in step with the searchable pages. A text that has a vector is never embedded again."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from threshr.errors import DamagedCrawlError
from threshr.execution.embed_task import embed_in_waves
from threshr.execution.index_task import StoredPages
from threshr.execution.workspace import Workspace
from threshr.records.search import IndexDocument
from threshr.search.fields import MAX_CHARS
from threshr.search.passages import Passage, passage_key, passages_of
from threshr.search.priors import listing_factor
from threshr.search.semantic.embedding import model_name
from threshr.search.semantic.vectors import PagePassages, Vectors, batch_keys, publish, save_batch
from threshr.store.embeddings import EmbeddingFiles
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables

log = logging.getLogger(__name__)


def pages_to_embed(workspace: Workspace, tables: Tables) -> int:
    """How many pages lack their vectors. It writes nothing, and needs no extra."""
    files = _files(workspace)
    try:
        manifest = files.manifest()
    except DamagedCrawlError:
        manifest = None
    stored = files.read_table(manifest.passages).select(["url", "content_hash"]).to_pylist() if manifest else []
    return tables.count(_changes(tables, stored), "action = 'upsert'")


def update_embeddings(workspace: Workspace, tables: Tables) -> int:
    """Returns how many passages were embedded."""
    files, old = _files(workspace), stored_vectors(workspace)
    pages = {url: old.page(url) for url in old.urls} if old else {}
    changes = _changes(tables, [page[:2] for page in pages.values()])
    if old and not tables.has_rows(changes):
        return 0
    for url in tables.column(changes, "url", "action = 'delete'"):
        del pages[url]
    hashes = dict(tables.select(changes, "url, content_hash", "action = 'upsert'"))
    changed = StoredPages(tables, workspace.workers, changes) if hashes else ()
    missing: set[int] = set()
    for page in changed:
        passages = _passages(page)
        keys = np.array([passage_key(one.labelled) for one in passages], np.int64)
        starts = np.array([one.start for one in passages], np.int32)
        pages[page.url] = PagePassages(page.url, hashes[page.url], listing_factor(page), keys, starts)
        missing.update((keys[~old.holds(keys)] if old else keys).tolist())
    missing -= batch_keys(files)
    count = len(missing)

    def texts() -> Iterator[tuple[int, str]]:
        """The pages are read a second time, so that memory need not hold all their text."""
        for page in (page for page in changed if not missing.isdisjoint(pages[page.url].keys.tolist())):
            for key, passage in zip(pages[page.url].keys.tolist(), _passages(page), strict=True):
                if key in missing:
                    missing.remove(key)
                    yield key, passage.labelled

    for wave, rows in embed_in_waves(workspace, texts(), count):
        save_batch(files, wave, rows)
    publish(files, old, pages)
    return count


def stored_vectors(workspace: Workspace) -> Vectors | None:
    files = _files(workspace)
    try:
        manifest = files.manifest(read_content=True)
    except DamagedCrawlError as error:
        log.warning("Embedding the pages anew: %s %s", error.where, error.cause)
        return None
    return Vectors(files, manifest) if manifest else None


def _files(workspace: Workspace) -> EmbeddingFiles:
    return EmbeddingFiles(workspace.folder.storage, model_name(workspace.settings))


def _changes(tables: Tables, embedded: Sequence[Any]) -> Relation:
    known = tables.put({"url": "text", "content_hash": "bigint"}, embedded)
    return tables.make("embedding_changes", embedded_pages=known)


def _passages(page: IndexDocument) -> list[Passage]:
    return passages_of(page.title, page.text[:MAX_CHARS], page.sections)
