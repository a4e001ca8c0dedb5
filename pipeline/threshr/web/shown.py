"""A crawl as the app holds it between requests."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from threshr.crawl import Crawl
from threshr.execution.workspace import Workspace
from threshr.operations.monitoring import Figures, figures_of, index_record
from threshr.operations.screens import IndexContents
from threshr.store.faults import read_steadily
from threshr.store.folder import SETTINGS, CrawlFolder
from threshr.store.lease import current_holder
from threshr.store.location import Location
from threshr.store.pause import paused_since

T = TypeVar("T")
FRESH_SECONDS = 30  # URLs fall due, and an index may be lost, without any file of the crawl changing
_MAX_OPEN, _MAX_FIGURES = 16, 1024
_figures: OrderedDict[Hashable, tuple[Hashable, float, Figures]] = OrderedDict()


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

    def forget(self, name: str) -> None:
        with self._lock:
            self._remembered.pop(name, None)

    def read(self, read: Callable[[], T]) -> T:
        return read_steadily(self.folder, read)


def opened(location: Location, settings: Mapping[str, Any]) -> ShownCrawl:
    """The same object, until the crawl's threshr.toml is edited."""
    return _opened(location, tuple(settings.items()), CrawlFolder(location).storage.info(SETTINGS))


def known_figures(
    folder: CrawlFolder, settings: Mapping[str, Any] | None = None, *, seconds: float = FRESH_SECONDS
) -> Figures | None:
    """The figures that were read within `seconds`, if the crawl has not changed since."""
    version, read_at, figures = _figures.get(_key(folder, settings), (None, 0.0, None))
    return figures if time.monotonic() - read_at < seconds and version == _version_of(folder) else None


def current_figures(folder: CrawlFolder, settings: Mapping[str, Any] | None = None) -> Figures:
    figures = known_figures(folder, settings)
    # An index can catch up with no change to the crawl's files.
    if figures and (not figures.index_lag or figures.index_record == index_record(Workspace.open(folder, settings))):
        return figures
    version, workspace = _version_of(folder), Workspace.open(folder, settings)
    figures = read_steadily(folder, lambda: figures_of(workspace))
    _figures[_key(folder, settings)] = (version, time.monotonic(), figures)
    if len(_figures) > _MAX_FIGURES:
        _figures.popitem(last=False)
    return figures


def _key(folder: CrawlFolder, settings: Mapping[str, Any] | None) -> Hashable:
    return folder.location, tuple((settings or {}).items())


def _version_of(folder: CrawlFolder) -> Hashable:
    head, settings = folder.head(), folder.storage.info(SETTINGS)
    return head.crawl_id, head.number, settings, current_holder(folder), paused_since(folder)


@lru_cache(maxsize=_MAX_OPEN)
def _opened(location: Location, settings: tuple[tuple[str, Any], ...], _version: Hashable) -> ShownCrawl:
    return ShownCrawl(location, dict(settings))


def _of_request(request: Request) -> ShownCrawl:
    shown: ShownCrawl = request.app.state.find_crawl(request)
    request.state.shown = shown
    return shown


Shown = Annotated[ShownCrawl, Depends(_of_request)]
