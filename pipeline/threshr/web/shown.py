"""A crawl as the app holds it between requests."""

import threading
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from threshr.crawl import Crawl
from threshr.execution.workspace import Workspace
from threshr.operations.catalog import Catalog, catalog_of
from threshr.store.faults import read_steadily
from threshr.store.folder import SETTINGS, CrawlFolder
from threshr.store.location import Location
from threshr.web.index_contents import IndexContents

T = TypeVar("T")
_MAX_OPEN = 16


class ShownCrawl:
    def __init__(self, location: Location, settings: Mapping[str, Any]) -> None:
        self.crawl, self.overrides = Crawl(str(location), settings=settings), settings
        self.folder = CrawlFolder(location)
        self.workspace = Workspace.open(self.folder, settings)
        self.index = IndexContents(self.workspace)
        self.name = self.folder.name
        self.has_topic = self.crawl.focus.has_topic
        self._remembered: dict[str, tuple[Hashable, Any]] = {}
        self._lock = threading.Lock()

    def remembered(self, name: str, read: Callable[[], T], *also_depends_on: Hashable) -> T:
        """Read once for each commit, however many browsers are watching."""
        with self._lock:
            version = (self.folder.head(), *also_depends_on)
            if name not in self._remembered or self._remembered[name][0] != version:
                self._remembered[name] = (version, self.read(read))
            value: T = self._remembered[name][1]
            return value

    def catalog(self) -> Catalog:
        return self.remembered("tables", lambda: catalog_of(self.workspace))

    def forget(self, name: str) -> None:
        with self._lock:
            self._remembered.pop(name, None)

    def read(self, read: Callable[[], T]) -> T:
        return read_steadily(self.folder, read)


def opened(location: Location, settings: Mapping[str, Any]) -> ShownCrawl:
    """The same object, until the crawl's threshr.toml is edited."""
    return _opened(location, tuple(settings.items()), CrawlFolder(location).storage.info(SETTINGS))


@lru_cache(maxsize=_MAX_OPEN)
def _opened(location: Location, settings: tuple[tuple[str, Any], ...], _version: Hashable) -> ShownCrawl:
    return ShownCrawl(location, dict(settings))


def _of_request(request: Request) -> ShownCrawl:
    shown: ShownCrawl = request.app.state.find_crawl(request)
    request.state.shown = shown
    return shown


Shown = Annotated[ShownCrawl, Depends(_of_request)]
