"""What a fetch task may ask of the pages that earlier rounds have stored."""

import threading

from threshr.records.fetching import StoredPage
from threshr.store.tables import Tables

_WORKS = "host = $host and status = 'fetched' and excluded is null and not is_added"


class CommittedPages:
    def __init__(self, tables: Tables, lock: threading.Lock) -> None:
        self._tables, self._lock = tables, lock

    def page(self, url: str) -> StoredPage | None:
        tables = self._tables
        with self._lock:
            segments = tables.column("documents", "body_segment", "url = $url and problem is null", url=url)
            responses = tables.in_segments("responses", segments)
            rows = tables.rows("fetch/stored_page", stored_responses=responses, url=url)
        return StoredPage(**rows[0]) if rows else None

    def working_url(self, host: str) -> str | None:
        with self._lock:
            url: str | None = self._tables.column("crawldb", "max_by(url, fetched_at)", _WORKS, host=host)[0]
            return url

    def has_match(self, host: str, regex: str) -> bool:
        with self._lock:
            return self._tables.has_rows("crawldb", f"{_WORKS} and regexp_matches(url, $regex)", host=host, regex=regex)
