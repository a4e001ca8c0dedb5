"""Whose an index is. Its record names the crawl, and the folder that last wrote it."""

import hashlib

from threshr.errors import UsageError
from threshr.records.search import IndexRecord
from threshr.settings import IndexSettings, Settings
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import Commit


def folder_hashes(folder: CrawlFolder) -> str:
    """A folder that was moved or restored keeps one of them, and a copy none."""
    names = folder.storage.identities()
    return " ".join(hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12] for name in names)


def refuse_other_crawls(record: IndexRecord, commit: Commit, settings: IndexSettings) -> None:
    """The embedded index lies in the crawl's folder, so it is never another's."""
    if record.crawl not in ("", commit.crawl_id) and settings.backend != "embedded":
        fix = "choose another index.name, or replace that index: threshr reindex --set index.take_over=true"
        raise UsageError(f'the index "{settings.name}" belongs to another crawl.', fix)


def refuse_other_writers(record: IndexRecord, folder: CrawlFolder, commit: Commit, settings: IndexSettings) -> None:
    if settings.take_over or settings.backend == "embedded":
        return
    refuse_other_crawls(record, commit, settings)
    if record.folder and set(record.folder.split()).isdisjoint(folder_hashes(folder).split()):
        cause = f'is a copy: the index "{settings.name}" was last written from another folder of this crawl.'
        fix = "give the copy its own index.name. If it replaces the original: threshr index --set index.take_over=true"
        raise UsageError(cause, fix, str(folder.location))


def has_had_pages(commit: Commit) -> bool:
    """Until it has, a crawl that lacks an index has lost nothing."""
    return bool(commit.files.get("change_log") or commit.changes_after)


def check_index_place(folder: CrawlFolder, settings: Settings) -> None:
    if settings.index.backend == "embedded" and not folder.is_local:
        fix = "use OpenSearch: --set index.backend=opensearch --set index.url=https://HOST:9200"
        raise UsageError("a crawl in S3 cannot use the embedded index, which needs a disk.", fix, str(folder.location))
