"""A crawl as it will be in some days."""

from datetime import timedelta

from threshr.execution.workspace import Workspace, utc_now
from threshr.store.compaction import compact
from threshr.store.folder import CrawlFolder


def compact_in(crawl, days):
    workspace = Workspace.open(CrawlFolder(crawl.folder))
    workspace.clock = lambda: utc_now() + timedelta(days=days)
    with workspace.tables() as tables:
        compact(tables)
