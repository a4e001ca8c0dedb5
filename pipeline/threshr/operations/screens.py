"""What the web app's screens show of a crawl, beyond what `Crawl` offers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from threshr.errors import ThreshrError
from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import with_budgets
from threshr.records.reports import GenerateReport
from threshr.search import open_backend
from threshr.search.backend import Backend, Plan, TagRange
from threshr.store.folder import CrawlFolder
from threshr.store.partitions import answered_so_far
from threshr.store.segments import open_segments

Rows = list[dict[str, Any]]  # as the file of that name in sql/web/ gives them
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OpenRound:
    number: int  # that it will have if it lists any URL
    stage: str
    listed: int
    answered: int  # of those


@dataclass(frozen=True)
class Overview:
    rounds: Rows
    hosts: Rows
    frontier: Rows
    changes: Rows


@dataclass(frozen=True)
class HostDetails:
    host: dict[str, Any]
    template: Rows
    pages: Rows
    patterns: Rows


class IndexContents:
    """What search can find just now, which during a crawl is less than is stored. None means that it cannot say."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def count(self, host: str = "") -> int | None:
        plan = Plan(required=[(TagRange(f"host={host}", f"host={host}"),)] if host else [], open_ended=True)
        try:
            self._backend.overview()
            return self._backend.retrieve(plan, 0, with_text=False)[1]
        except ThreshrError as error:
            log.warning("%s", error)
            return None

    def among(self, urls: Sequence[str]) -> set[str] | None:
        try:
            self._backend.overview()
            return {page.url for page in self._backend.pages(urls)}
        except ThreshrError as error:
            log.warning("%s", error)
            return None

    @cached_property
    def _backend(self) -> Backend:
        return open_backend(self._workspace.settings, self._workspace.folder.index)


def open_round_of(folder: CrawlFolder) -> OpenRound | None:
    for segment in open_segments(folder, folder.head()):
        if (plan := segment.plan()) and (stage := segment.next_stage()):
            listed = segment.report("generate", GenerateReport) or GenerateReport()
            answered = min(answered_so_far(segment), listed.urls)  # an earlier release counted redirects too
            return OpenRound(plan.round, stage, listed.urls, answered)
    return None


def overview(workspace: Workspace, *, rounds: int, hosts: int, listed: int) -> Overview:
    with workspace.reading() as tables:
        return Overview(
            tables.rows("web/latest_rounds", max_rows=rounds),
            tables.rows("web/notable_hosts", max_rows=hosts),
            with_budgets(tables).rows("web/frontier", max_rows=listed),
            tables.rows("web/latest_changes", max_rows=listed),
        )


def host_details(workspace: Workspace, host: str, *, rules: int, pages: int, patterns: int) -> HostDetails | None:
    with workspace.reading() as tables:
        found = tables.rows("web/host", host=host)
        if not found:
            return None
        return HostDetails(
            found[0],
            tables.rows("web/template", host=host, max_rows=rules),
            tables.rows("web/best_pages", host=host, max_rows=pages),
            tables.rows("web/host_patterns", host=host, max_rows=patterns),
        )


def listed_urls(workspace: Workspace, limit: int, *, only: str, reason: str, host: str, after: str) -> Rows:
    with workspace.reading() as tables:
        asked = {"only": only, "reason": reason, "host": host, "after": after}
        return with_budgets(tables).rows("web/listed_urls", **asked, max_rows=limit)


def excerpt(workspace: Workspace, url: str, chars: int) -> str:
    with workspace.reading() as tables:
        return "".join(row["excerpt"] for row in tables.rows("web/excerpt", url=url, chars=chars))
