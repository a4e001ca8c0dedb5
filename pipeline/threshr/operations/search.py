"""Open a crawl's index for searching. It loads no DuckDB, so that a search starts quickly."""

from collections.abc import Iterable

from threshr.errors import IndexUnavailableError, UsageError
from threshr.execution.index_owner import check_index_place, refuse_other_crawls
from threshr.records.search import StampedIndex
from threshr.search import Searcher, open_backend
from threshr.search.backend import Backend
from threshr.settings import Settings
from threshr.store.folder import CrawlFolder
from threshr.store.ledgers import has_ledger


def open_searcher(folder: CrawlFolder, settings: Settings) -> Searcher:
    def check(backend: Backend) -> None:
        if not isinstance(backend, StampedIndex):
            return
        stamp = backend.stamp()
        if stamp is None and has_ledger(folder):
            raise IndexUnavailableError(
                "the index is missing or damaged.", "run `threshr index`.", str(folder.location)
            )
        if stamp and settings.index.backend != "embedded":
            refuse_other_crawls(stamp, folder.head(), settings.index)

    check_index_place(folder, settings)
    return Searcher(open_backend(settings, folder.index), settings, folder.storage, check)


def parse_filters(assignments: Iterable[str]) -> dict[str, list[str]]:
    """Turn `field=value` words into the `filters` of a search."""
    filters: dict[str, list[str]] = {}
    for assignment in assignments:
        name, _, value = assignment.partition("=")
        if not value:
            raise UsageError(f"the filter {assignment[:100]!r} has no value.", "write it as lang=de or price=10..20.")
        filters.setdefault(name, []).append(value)
    return filters
