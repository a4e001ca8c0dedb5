"""What a command on one URL takes from a crawl, if there is one. It only reads the crawl."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs

from threshr.noise import NoiseModel
from threshr.records.fetching import HostState
from threshr.settings import Settings
from threshr.settings.loading import load_settings
from threshr.store.faults import explained_faults
from threshr.store.folder import CrawlFolder

if TYPE_CHECKING:
    from threshr.store.tables import Tables

# What spares the site a harmful request or a wrong password, and tells an application's route from a missing page.
_LESSONS = ("refused_login", "stopped_patterns", "rendered_layouts")


@dataclass(frozen=True, slots=True)
class Borrowed:
    """The store is imported late, since DuckDB takes longer to load than a page takes to read."""

    settings: Settings
    folder: CrawlFolder  # where the files that settings name are
    has_crawl: bool

    @classmethod
    def of(cls, folder: CrawlFolder | None, overrides: Mapping[str, Any]) -> "Borrowed":
        if folder is None:
            return cls(load_settings(None, overrides), CrawlFolder(Path()), has_crawl=False)
        file = folder.settings_file
        return cls(load_settings(file if file.exists() else None, overrides), folder, folder.exists())

    def without_delay(self) -> "Borrowed":
        """For one page, which asks no more of a site than a browser does. A Crawl-delay still holds."""
        settings = self.settings
        hosts = {host: structs.replace(own, delay=None) for host, own in settings.hosts.items()}
        hasty = structs.replace(settings, fetch=structs.replace(settings.fetch, delay=0), hosts=hosts)
        return replace(self, settings=hasty)

    def seeds(self) -> list[str]:
        if not self.has_crawl:
            return []
        from threshr.frontier.url_filters import seeds_of

        with self._tables() as tables:
            return seeds_of(tables)

    def template(self, host: str) -> NoiseModel | None:
        if not self.has_crawl:
            return None
        from threshr.pages.stored import stored_model

        with self._tables() as tables:
            return stored_model(tables, host)

    def host_state(self, host: str) -> HostState:
        if not self.has_crawl:
            return HostState(host)
        with self._tables() as tables:
            rows = tables.select("host_states", ", ".join(_LESSONS), "host = $host", host=host)
        lessons = {name: value for row in rows for name, value in zip(_LESSONS, row, strict=True) if value}
        return HostState(host, **lessons)

    @contextmanager
    def _tables(self) -> Iterator["Tables"]:
        from threshr.store.tables import Tables

        with explained_faults(self.folder), Tables(self.folder, self.settings.store) as tables:
            yield tables
