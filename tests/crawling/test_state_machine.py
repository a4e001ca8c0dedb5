"""A URL's status and its next fetch after an answer, with rows in and rows out, on a set clock."""

from datetime import timedelta

import pytest

from row_crawl import DAY, HOST
from row_crawl import START as NOW
from threshr.execution.parameters import parameters
from threshr.settings import Settings
from threshr.store.database import as_dicts
from threshr.store.schemas import STATE, TIME

EARLIER = NOW - 7 * DAY
URL = {"url": "u", "host": HOST, "status": "fetched", "fetched_at": EARLIER, "downloaded_at": EARLIER, "etag": "1"}
URL |= {"tries": 0, "failures": 0, "paid": 0.5, "next_fetch_at": NOW, "is_sitemap": False, "interval_is_fixed": False}
RESULT = {"url": "text", "outcome": "text", "reason": "text", "http_status": "smallint", "fetched_at": TIME}
RESULT |= {"etag": "text", "last_modified": "text", "redirect_to": "text", "retries": "integer", "seconds": "double"}
RESULT |= dict.fromkeys(["is_dropped", "changed", "was_searchable"], "boolean")
OK, FAILED, GONE = ({"outcome": outcome} for outcome in ("ok", "failed", "gone"))
EDITED = OK | {"changed": True}


@pytest.fixture
def updated(empty_tables):
    """A URL's row after a round, in which it may have answered. Its interval is five days."""

    def update(before, answer, has_sitemap_lied=False):
        usual = {"url": "u", "fetched_at": NOW, "is_dropped": False, "changed": False, "was_searchable": True}
        tables = empty_tables.given(
            **parameters(Settings(), NOW),
            as_of=NOW,
            sitemap_interval=DAY.total_seconds(),
            reached_urls=empty_tables.put(STATE["shard_urls"] | {"sitemap_lastmod": TIME}, [URL | before]),
            fetch_results=empty_tables.put(RESULT, [usual | answer] if answer else []),
            host_states=empty_tables.put(STATE["host_states"], [{"host": HOST, "lastmod_lied": has_sitemap_lied}]),
            intervals=empty_tables.put({"url": "text", "seconds": "double"}, [("u", 5 * DAY.total_seconds())]),
        )
        [row] = as_dicts(tables.db.execute(f"from {tables['updated_urls'].source}"))
        return row

    return update


@pytest.mark.parametrize(
    ("before", "answer", "after"),
    [
        ({"status": "new"}, OK | {"etag": "2"}, {"status": "fetched", "etag": "2", "downloaded_at": NOW}),
        ({"due_reason": "user"}, OK, {"etag": None, "paid": 0, "due_reason": None}),
        ({}, {"outcome": "unchanged", "http_status": 304}, {"etag": "1", "downloaded_at": EARLIER, "paid": 0.5}),
        ({}, {"outcome": "redirect", "redirect_to": "v"}, {"status": "redirected", "redirect_to": "v"}),
        ({"redirect_to": "v"}, FAILED, {"redirect_to": "v", "failures": 1, "failing_since": NOW}),
        ({"status": "failed", "failures": 2, "failing_since": EARLIER}, FAILED, {"failing_since": EARLIER}),
        ({"status": "failed", "failures": 2}, FAILED, {"failures": 3}),
        ({"status": "failed", "failures": 2}, GONE, {"status": "gone", "failures": 1}),
        ({"failures": 2, "failing_since": EARLIER}, OK, {"failures": 0, "failing_since": None}),
        ({}, {"outcome": "retry", "retries": 2}, {"status": "fetched", "tries": 2, "fetched_at": EARLIER}),
        ({}, {"outcome": "blocked", "is_dropped": True}, {"status": "blocked", "paid": 0}),
        ({"status": "gone", "failures": 1}, None, {"status": "gone", "failures": 1, "fetched_at": EARLIER}),
        # An outage lasts until the page changes, or answers while its old text is still held.
        ({"outage_since": EARLIER}, GONE, {"outage_since": EARLIER}),
        ({"outage_since": EARLIER}, {"outcome": "unchanged"}, {"outage_since": EARLIER}),
        ({"outage_since": EARLIER}, EDITED, {"outage_since": None}),
        ({"outage_since": EARLIER, "held_since": EARLIER}, {"outcome": "unchanged"}, {"outage_since": None}),
        ({"outage_since": EARLIER, "held_since": EARLIER}, FAILED, {"outage_since": EARLIER, "held_since": EARLIER}),
    ],
)
def test_status(updated, before, answer, after):
    row = updated(before, answer)
    assert {name: row[name] for name in after} == after


OLD, NEW = EARLIER - DAY, NOW - DAY
SAME = {"lastmod": OLD, "sitemap_lastmod": OLD}
SOON = timedelta(hours=1)


@pytest.mark.parametrize(
    ("before", "has_lied", "wait"),
    [
        (SAME, False, DAY),
        (SAME, True, SOON),
        (SAME | {"lastmod_doubted": True}, False, SOON),
        (SAME | {"due_reason": "user"}, False, SOON),
        (SAME | {"outage_since": EARLIER}, False, SOON),
        (SAME | {"downloaded_at": NOW - 90 * DAY}, False, SOON),
        ({"lastmod": OLD}, False, SOON),
        ({"lastmod": OLD, "sitemap_lastmod": NEW}, False, 0 * DAY),
        ({"lastmod": OLD, "sitemap_lastmod": NEW, "lastmod_doubted": True}, True, 0 * DAY),
        ({"sitemap_lastmod": NEW}, False, 0 * DAY),
        ({"sitemap_lastmod": NEW, "status": "new"}, False, SOON),
        ({"lastmod": NOW + DAY, "sitemap_lastmod": NOW + DAY}, False, SOON),
    ],
)
def test_a_sitemap_puts_a_fetch_off_or_brings_it_forward(updated, before, has_lied, wait):
    row = updated({"next_fetch_at": NOW + SOON} | before, None, has_lied)
    assert row["next_fetch_at"] == NOW + wait and (row["due_reason"] == "sitemap") == (not wait)


@pytest.mark.parametrize(
    ("before", "answer", "is_doubted"),
    [
        ({"lastmod": OLD}, OK, False),
        ({"lastmod": OLD}, EDITED, True),
        ({"lastmod": OLD, "due_reason": "sitemap"}, EDITED, False),
        (SAME | {"lastmod_doubted": True}, None, True),
        ({"lastmod": OLD, "sitemap_lastmod": NEW, "lastmod_doubted": True}, None, False),
        # A date alone lasts to the day's end, so an edit on that day is no lie.
        ({"lastmod": NOW + DAY, "sitemap_lastmod": NOW + DAY}, EDITED, False),
    ],
)
def test_a_lastmod_is_doubted_while_it_is_silent_about_an_edit(updated, before, answer, is_doubted):
    assert updated(before, answer)["lastmod_doubted"] == is_doubted


@pytest.mark.parametrize(
    ("before", "answer", "wait"),
    [
        ({}, OK, 5 * DAY),
        *(
            ({"status": "failed", "failures": earlier_failures}, FAILED, timedelta(seconds=seconds))
            for earlier_failures, seconds in [(0, 0), (1, 60), (2, 300), (3, 1260), (50, 86_400)]
        ),
        ({}, GONE, 30 * DAY),
        ({"status": "gone", "failures": 1}, GONE, 45 * DAY),
        ({"status": "gone", "failures": 8}, GONE, 90 * DAY),
        ({"outage_since": NOW - 2 * DAY}, GONE, DAY),
        ({"outage_since": NOW - 12 * DAY}, GONE, 3 * DAY),
        ({"outage_since": NOW - 400 * DAY}, GONE, 30 * DAY),
        ({"next_fetch_at": NOW + 3 * DAY}, None, 3 * DAY),
    ],
)
def test_schedule(updated, before, answer, wait):
    assert updated(before, answer)["next_fetch_at"] == NOW + wait
