"""Open a crawl's index for searching. It loads no DuckDB, so that a search starts quickly."""

from collections.abc import Iterable

from threshr.errors import IndexUnavailableError, UsageError
from threshr.search import Searcher, index_version, open_backend
from threshr.search.backend import Backend
from threshr.search.indexing.owner import check_index_place, has_had_pages, refuse_other_crawls
from threshr.settings import Settings
from threshr.store.folder import CrawlFolder
from threshr.store.lease import current_holder


def open_searcher(folder: CrawlFolder, settings: Settings) -> Searcher:
    def check(backend: Backend) -> None:
        if (record := backend.record()) is None:
            # A first run has pages for some seconds before it builds the index.
            if has_had_pages(folder.head()) and not current_holder(folder):
                cause = "the index is missing or damaged, or was never built."
                raise IndexUnavailableError(cause, "run `threshr index`.", str(folder.location))
            return
        if settings.index.backend != "embedded":
            refuse_other_crawls(record, folder.head(), settings.index)
        if record.version != index_version(backend):
            fix = "run `threshr index`, which builds it anew and fetches nothing."
            raise IndexUnavailableError("another version of threshr built the index.", fix, str(folder.location))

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
