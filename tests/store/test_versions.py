"""Which of a page's earlier bodies a compaction keeps."""

import re
from datetime import timedelta

import pytest

from later import compact_in
from sites import Reply, article, prose
from threshr.execution.workspace import Workspace
from threshr.store.compaction import is_worth_compacting
from threshr.store.folder import CrawlFolder
from threshr.store.tables import Tables


def stored_bodies(crawl):
    """By their titles. Each version that names a body must have it."""
    with Tables(CrawlFolder(crawl.folder)) as tables:
        stored = tables.select("responses", "(url, segment, body_hash), body", "has_body and not is_robots")
        versions = tables.column("page_versions", "(url, body_segment, body_hash)", "body_hash is not null")
    assert set(versions) <= {key for key, _ in stored}
    return {re.search(r"<title>On (\w+)", body.decode())[1] for _, body in stored}


@pytest.fixture
def site(serve):
    return serve({"/": article("home", "/edited", "/gone"), "/edited": article("first"), "/gone": article("gone")})


def test_earlier_accepted_bodies_stay_for_the_length_of_the_history_and_no_longer(site, crawled):
    crawl = crawled(site, recrawl__history_seconds=timedelta(days=10).total_seconds())
    site.pages["/gone"] = Reply(status=404)
    notice = "<title>On maintenance</title><h1>Down for maintenance</h1><p>We will be back soon.</p>"
    for site.pages["/edited"] in (article("second"), article("first"), article("third"), notice):
        crawl.run(refetch=True)
    assert "maintenance" in stored_bodies(crawl)
    for days in (0, 9):
        compact_in(crawl, days)
        assert stored_bodies(crawl) == {"home", "gone", "first", "second", "third"}
    compact_in(crawl, 11)
    assert stored_bodies(crawl) == {"home", "third"}


def test_a_page_that_the_user_removed_leaves_no_body(site, crawled):
    crawl = crawled(site)
    site.pages["/edited"] = article("second")
    crawl.refetch(site.url("/edited"))
    crawl.remove(site.url("/edited"))
    compact_in(crawl, 0)
    assert stored_bodies(crawl) == {"home", "gone"}


def test_kept_bodies_do_not_call_for_another_compaction(serve, crawled, monkeypatch):
    def is_due():
        with Workspace.open(CrawlFolder(crawl.folder)).tables() as tables:
            return is_worth_compacting(tables)

    monkeypatch.setattr("threshr.store.compaction.FETCHES_KEPT", 1)
    site = serve({"/": article("v0")})
    crawl = crawled(site)
    for version in range(1, 5):
        site.pages["/"] = article(f"v{version}", text=prose(version))
        crawl.refetch(site.url())
    monkeypatch.setattr("threshr.store.compaction.MIN_SEGMENTS", 1)
    compact_in(crawl, 0)
    assert len(stored_bodies(crawl)) == 5 and not is_due()
