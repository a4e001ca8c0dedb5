"""Keep the stored vectors in step with the searchable pages. A text that has a vector is never embedded again."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from tqdm import tqdm

from threshr.errors import DamagedCrawlError
from threshr.execution.workspace import Workspace
from threshr.records.search import IndexDocument
from threshr.records.structure import Structure
from threshr.search.fields import MAX_CHARS
from threshr.search.indexing.pages import StoredPages
from threshr.search.passages import Passage, passage_key, passages_of, with_opening
from threshr.search.priors import listing_factor
from threshr.search.semantic.embedding import at_revision, embedded, load_embedder, model_name, revision_to_use
from threshr.search.semantic.vectors import PagePassages, Vectors, batch_keys, publish, save_batch
from threshr.settings import Settings
from threshr.store.embeddings import EmbeddingFiles
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables

_CPU_SECONDS_PER_TEXT = 0.02
_TEXTS_PER_TASK, _TASKS_PER_WORKER = 64, 8
_ANNOUNCED_TEXTS = 2_000
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EmbedTask:
    settings: Settings
    texts: list[str]


def embed_batch(task: EmbedTask) -> Any:
    return embedded(task.settings, task.texts)


def embed_in_waves(
    workspace: Workspace, model: Settings, texts: Iterable[tuple[int, str]], count: int
) -> Iterator[tuple[list[int], Any]]:
    """Yield the keys and the vectors of `count` texts, which come with their keys."""
    if not count:
        return
    load_embedder(model)  # here first, so that the model is downloaded once
    workers, left = workspace.workers.workers_for(count * _CPU_SECONDS_PER_TEXT), iter(texts)
    level = logging.WARNING if count >= _ANNOUNCED_TEXTS else logging.INFO  # a log shows no bar, and this takes long
    log.log(level, "Embedding %s passages. Searching by words works meanwhile.", f"{count:,}")
    with tqdm(total=count, desc="embedding", unit=" passages", leave=False, disable=None) as bar:
        while wave := list(islice(left, _TEXTS_PER_TASK * _TASKS_PER_WORKER * max(workers, 1))):
            batches = (wave[at : at + _TEXTS_PER_TASK] for at in range(0, len(wave), _TEXTS_PER_TASK))
            tasks = [EmbedTask(model, [text for _, text in batch]) for batch in batches]
            yield [key for key, _ in wave], np.vstack(workspace.workers.map(embed_batch, tasks, on_dask=bool(workers)))
            bar.update(len(wave))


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
    files = _files(workspace)
    if (revision := revision_to_use(workspace.settings, recorded := files.revision())) != recorded:
        if recorded is not None:
            log.warning("Embedding the pages anew, since the model's files have changed.")
        files.start_anew(revision)
    model, old = at_revision(workspace.settings, revision), stored_vectors(workspace)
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

    for wave, rows in embed_in_waves(workspace, model, texts(), count):
        save_batch(files, wave, rows)
    publish(files, old, pages)
    return count


def recorded_model(workspace: Workspace) -> Settings:
    """The settings that load the model of the stored vectors."""
    return at_revision(workspace.settings, _files(workspace).revision() or "")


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
    text = page.text[:MAX_CHARS]
    passages = passages_of(page.title, text, Structure(page.sections, page.formatted))
    return with_opening(page.title, text, page.sections, passages)
