"""A crawl's figures, for its screens and its metrics. They are read again only once the crawl has changed."""

import time
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from threshr.errors import ThreshrError
from threshr.execution.workspace import Workspace
from threshr.operations.status import status
from threshr.records.reports import Status
from threshr.records.search import IndexRecord
from threshr.rounds.pending_work import PendingWork
from threshr.search import open_backend
from threshr.store.faults import read_steadily
from threshr.store.folder import SETTINGS, CrawlFolder
from threshr.store.lease import current_holder
from threshr.store.pause import paused_since

FRESH_SECONDS = 30  # URLs fall due, and an index may be lost, without any file of the crawl changing
_MAX_FIGURES = 1024


@dataclass(frozen=True)
class Figures:
    status: Status
    failing: dict[str, int]  # URLs, by reason
    index_lag: int  # changes that the index has yet to get
    index_record: IndexRecord | None  # as it was before the lag was counted


_figures: OrderedDict[Hashable, tuple[Hashable, float, Figures]] = OrderedDict()


def known_figures(
    folder: CrawlFolder, settings: Mapping[str, Any] | None = None, *, seconds: float = FRESH_SECONDS
) -> Figures | None:
    """The figures that were read within `seconds`, if the crawl has not changed since."""
    version, read_at, figures = _figures.get(_key(folder, settings), (None, 0.0, None))
    return figures if time.monotonic() - read_at < seconds and version == _version_of(folder) else None


def current_figures(folder: CrawlFolder, settings: Mapping[str, Any] | None = None) -> Figures:
    figures = known_figures(folder, settings)
    # An index can catch up with no change to the crawl's files.
    if figures and (not figures.index_lag or figures.index_record == _index_record(Workspace.open(folder, settings))):
        return figures
    version, workspace = _version_of(folder), Workspace.open(folder, settings)
    figures = read_steadily(folder, lambda: _read_figures(workspace))
    _figures[_key(folder, settings)] = (version, time.monotonic(), figures)
    if len(_figures) > _MAX_FIGURES:
        _figures.popitem(last=False)
    return figures


def _key(folder: CrawlFolder, settings: Mapping[str, Any] | None) -> Hashable:
    return folder.location, tuple((settings or {}).items())


def _version_of(folder: CrawlFolder) -> Hashable:
    head, settings = folder.head(), folder.storage.info(SETTINGS)
    return head.crawl_id, head.number, settings, current_holder(folder), paused_since(folder)


def _index_record(workspace: Workspace) -> IndexRecord | None:
    """None if there is none, or if the index cannot be asked, which the status reports."""
    try:
        return open_backend(workspace.settings, workspace.folder.index).record()
    except ThreshrError:
        return None


def _read_figures(workspace: Workspace) -> Figures:
    record = _index_record(workspace)
    with workspace.reading() as tables:
        failing = {row["reason"]: row["count"] for row in tables.rows("report/failing")}
        lag = PendingWork(workspace, tables, workspace.clock()).index_changes
    return Figures(status(workspace), failing, lag, record)
