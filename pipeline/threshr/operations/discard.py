"""Delete a crawl that never held a page, such as one that was begun with a wrong address."""

from contextlib import suppress
from dataclasses import replace

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.rounds.writing import writing
from threshr.search import open_backend
from threshr.search.indexing.owner import folder_hashes, has_had_pages
from threshr.store.faults import explained_faults
from threshr.store.folder import LATEST_COMMIT, MARKS, OWN_FOLDERS, SETTINGS, VIEWS, CrawlFolder
from threshr.store.lease import LEASES
from threshr.store.pause import resume


def may_discard(folder: CrawlFolder) -> bool:
    return not has_had_pages(folder.head())


def discard(workspace: Workspace) -> None:
    """Files that threshr did not write stay, and so does the folder that holds them."""
    folder, storage = workspace.folder, workspace.folder.storage
    with explained_faults(folder):
        with writing(workspace, between_rounds=True):  # an open round may have fetched pages
            with workspace.reading() as tables:
                # A page may be stored without ever having been searchable.
                has_pages = not may_discard(folder) or tables.has_rows("documents", "kind = 'page'")
            if has_pages:
                raise UsageError("this crawl holds pages, or once did.", "pause it, or delete its folder yourself.")
            _free_index(workspace)
            storage.delete(LATEST_COMMIT, "commits")  # first, since with these it stops being a crawl
            storage.delete(*OWN_FOLDERS, SETTINGS, MARKS, VIEWS)
            resume(folder)
        storage.delete(LEASES)
        with suppress(OSError):  # it is not empty
            folder.path.rmdir()


def _free_index(workspace: Workspace) -> None:
    """Or the next crawl of this name would be told that its index is another's."""
    folder, backend = workspace.folder, open_backend(workspace.settings, workspace.folder.index)
    record = backend.record()
    is_ours = record and not set(record.folder.split()).isdisjoint(folder_hashes(folder).split())
    if record and is_ours and record.crawl == folder.head().crawl_id:
        backend.set_record(replace(record, crawl="", folder="", applied=None))
