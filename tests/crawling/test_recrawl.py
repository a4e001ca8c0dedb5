import io
import itertools
import json
import uuid
from datetime import UTC, datetime, timedelta

import pytest

from sites import Reply, article, by_path, found, prose, redirect, searchable, village
from threshr import Crawl

DAY = 86_400


def flat(count):
    paths = [f"/p{number}" for number in range(count)]
    return {"/": article("home", *paths)} | {path: article(path) for path in paths}


def changes_since(crawl, moment):
    out = io.BytesIO()
    crawl.export(out, since=moment)
    return {"/" + row["url"].split("/")[3]: row["deleted"] for row in map(json.loads, out.getvalue().splitlines())}


def test_a_second_run_finds_nothing_due(serve, crawled):
    site = serve(flat(2))
    crawl = crawled(site)
    assert crawl.run().rounds == 0 and len(site.log) == 4


def test_refetch_is_conditional_and_follows_changes_deletions_and_moves(serve, crawled):
    site = serve({path: Reply(page, headers={"ETag": '"1"'}) for path, page in flat(7).items()})
    crawl, before = crawled(site), datetime.now(UTC)
    site.pages |= {
        "/p0": Reply(article("zebra", "/fresh"), headers={"ETag": '"2"'}),
        "/p1": Reply(status=404),
        "/p2": Reply(status=410),
        "/p3": redirect("/moved"),
        "/p4": article("p4", head="<meta name=robots content=noindex>"),
        "/p5": Reply("<h1>Maintenance</h1>", status=500),
        "/fresh": article("fresh"),
        "/moved": article("/p3"),
    }
    site.log.clear()
    crawl.run(refetch=True)
    assert {asked.path for asked in site.log if asked.status == 304} == {"/", "/p6"}
    assert found(crawl, "on") == searchable(crawl) == {"/", "/p0", "/p5", "/p6", "/fresh", "/moved"}
    assert found(crawl, "zebra") >= {"/p0"} and found(crawl, "maintenance") == set()
    deleted = dict.fromkeys(["/p1", "/p2", "/p3", "/p4"], True)
    assert changes_since(crawl, before) == {"/p0": False, "/fresh": False, "/moved": False} | deleted


def test_a_page_that_keeps_failing_leaves_after_the_grace_and_can_come_back(serve, crawled):
    site = serve(flat(1))
    crawl = crawled(site, recrawl__failing_grace=0.01, fetch__tries=1)
    page, site.pages["/p0"] = site.pages["/p0"], Reply(status=500)
    assert [crawl.run(refetch=True).pages for _ in range(2)] == [2, 1]
    site.pages["/p0"] = page
    assert crawl.run(refetch=True).pages == 2


def test_a_failing_url_is_asked_for_ever_less_often(serve, new_crawl):
    crawl, waits = new_crawl(serve(flat(1) | {"/p0": Reply(status=500)}), fetch__tries=1), []
    for _ in range(3):
        crawl.run(refetch=True)
        waits.append(by_path(crawl, "epoch(next_fetch_at - fetched_at)")["/p0"])
    assert waits == pytest.approx([0, 60, 300], abs=10)


def test_a_page_that_a_killed_first_pass_had_sent_is_deleted_later(serve, new_crawl, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    site = serve(flat(2))
    crawl = new_crawl(site)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr("threshr.search.indexing.state.IndexState.confirm", killed)
        crawl.run()
    crawl.remove([site.url("/p0")])
    assert found(crawl, "p0") == {"/"}


def test_a_clock_in_the_footer_is_no_change(serve, crawled):
    ticks = itertools.count(100_000, 7919)

    def with_clock(page):
        return lambda _: page.replace("printed edition.", f"printed edition.</p><p>Served at {next(ticks)}")

    site = serve({path: with_clock(page) for path, page in village(12).items()})
    crawl = crawled(site, recrawl__interval=10 * DAY)
    before = datetime.now(UTC)
    totals = crawl.run(refetch=True).totals
    assert (totals.fetched, totals.changed) == (13, 0)
    assert changes_since(crawl, before) == {}
    assert set(by_path(crawl, "interval_seconds").values()) == {14 * DAY}


@pytest.mark.parametrize(("schedule", "days"), [("adaptive", [8, 12, 3]), ("fixed", [10, 10, 3])])
def test_schedules(serve, crawled, schedule, days):
    site = serve(flat(2) | {"/gone": Reply(status=404)})
    seeds = [site.url(), site.url("/gone"), site.url("/p1") + f"\tnutch.fetchInterval.fixed={3 * DAY}"]
    intervals = {"recrawl__max_interval": 12 * DAY, "recrawl__gone_interval": 2 * DAY}
    crawl = crawled(*seeds, recrawl__schedule=schedule, settings={f"hosts.{site.host}.interval": 10 * DAY}, **intervals)
    site.pages["/"] = article("changed")
    crawl.run(refetch=True)
    waits = by_path(crawl, "epoch(next_fetch_at - fetched_at) / 86400")
    assert waits == pytest.approx(dict(zip(["/", "/p0", "/p1", "/gone"], [*days, 3], strict=True)))


def test_the_longest_interval_forces_a_download(serve, crawled):
    site = serve({"/": Reply(article("home"), headers={"ETag": '"1"'})})
    crawled(site, recrawl__max_interval=0.01).run()
    assert [asked.status for asked in site.log if asked.path == "/"] == [200, 200]


def test_a_sitemaps_lastmod_spares_requests_until_it_moves_or_is_caught_lying(serve, crawled):
    def publish(**lastmods):
        entries = "".join(
            f"<url><loc>{site.url(f'/{n}')}</loc><lastmod>{d}</lastmod></url>" for n, d in lastmods.items()
        )
        site.pages["/map.xml"] = f"<urlset>{entries}</urlset>"
        site.log.clear()

    def requested_after_reading_the_sitemap():
        crawl.refetch(site.url("/map.xml"))
        return set(site.paths) & {"/a", "/b"}

    site = serve({"/": article("home"), "/a": article("a"), "/b": article("b")})
    site.pages["/robots.txt"] = f"Sitemap: {site.url('/map.xml')}"
    publish(a="2020-01-01", b="2020-01-01")
    crawl = crawled(site, recrawl__interval=0.01, recrawl__schedule="fixed")
    publish(a="2020-01-01", b="2020-01-01")
    assert requested_after_reading_the_sitemap() == set()
    publish(a="2020-02-02", b="2020-01-01")
    assert requested_after_reading_the_sitemap() == {"/a"}

    site.pages["/b"] = article("changed in secret")
    crawl.refetch(site.url("/b"))
    assert crawl.sql("select trusts_lastmod from hosts") == [{"trusts_lastmod": True}]  # it may yet own up
    publish(a="2020-02-02", b="2020-01-01")
    assert "/b" in requested_after_reading_the_sitemap()
    assert crawl.sql("select trusts_lastmod from hosts") == [{"trusts_lastmod": False}]


@pytest.mark.parametrize(
    "broken",
    [
        lambda handler: article("errors", text=f"{prose('error')} Request {uuid.uuid4()} for {handler.path} failed."),
        article("x", head="<meta name=robots content=noindex>"),
    ],
    ids=["an error page", "noindex"],
)
def test_a_bad_deploy_does_not_empty_the_index(serve, crawled, broken):
    good = flat(14)
    site = serve(dict(good))
    crawl = crawled(site, noise__mode="off")
    texts = by_path(crawl, "text", "pages")
    site.pages = {"/": good["/"], "*": broken}
    assert crawl.run(refetch=True).totals.held == 14
    assert by_path(crawl, "text", "pages") == texts and len(found(crawl, "on")) == 15
    assert crawl.status().problems == ("the deletion of 14 pages is held",)

    site.pages = good
    crawl.run(refetch=True)
    assert crawl.status().problems == () and by_path(crawl, "text", "pages") == texts


def test_held_deletions_go_through_on_request_or_in_time(serve, crawled):
    site = serve(flat(14))
    asked, waited = crawled(site), crawled(site)
    site.pages = {"/": site.pages["/"]}
    asked.run(refetch=True)
    assert asked.remove(held=True) == 14 and found(asked, "on") == {"/"}
    assert waited.run(refetch=True).pages == 15
    assert Crawl(waited.folder, settings={"recrawl.hold_seconds": 0.01}).run(refetch=True).pages == 1


@pytest.mark.parametrize("is_compacted", [False, True])
def test_a_page_that_only_shrank_gets_its_new_text_once_that_is_meant(serve, crawled, is_compacted):
    site = serve(flat(4))
    crawl = crawled(site, noise__mode="off")
    site.pages |= {f"/p{number}": article(f"/p{number}", text=f"{prose(number, 8)} Zebra.") for number in range(4)}
    assert crawl.run(refetch=True).totals.held == 4 and found(crawl, "zebra") == set()
    if is_compacted:
        crawl.compact()
    site.log.clear()
    assert crawl.remove(held=True) == 4
    assert found(crawl, "zebra") == set(site.pages) - {"/"} and crawl.status().problems == () and site.log == []


def test_a_url_or_prefix_is_refetched_or_removed_now(serve, crawled):
    site = serve(flat(12))
    crawl = crawled(site)
    site.log.clear()
    crawl.refetch(site.url("/p1"), prefix=True)
    assert sorted(site.paths) == ["/p1", "/p10", "/p11", "/robots.txt"]

    assert crawl.remove(site.url("/p2")) == 1
    crawl.run(refetch=True)
    assert "/p2" not in found(crawl, "on") | set(site.paths) and crawl.explain(site.url("/p2")).reason == "removed"
    crawl.inject(site.url("/p2"))
    assert crawl.run().pages == 13


def test_compaction_changes_nothing_but_the_size(serve, crawled):
    site = serve(village(10))
    crawl = crawled(site, recrawl__history_seconds=timedelta(days=1).total_seconds())
    for version in range(3):
        site.pages["/p1"] = article(f"version {version}", "/p3", menu=("/", "/menu-only"))
        crawl.run(refetch=True)

    def everything():
        out = io.BytesIO()
        crawl.export(out, "markdown")
        views = [sorted(map(str, crawl.sql(f"from {view}"))) for view in ("urls", "pages", "links", "noise", "fetches")]
        return views, sorted(out.getvalue().splitlines())

    before = everything()
    report = crawl.compact()
    assert everything() == before and report.bytes_after < report.bytes_before / 2
    assert crawl.reparse() == 11 and crawl.reindex().upserts == 11
    Crawl(crawl.folder, settings={"recrawl.history_seconds": 0}).compact()
    assert len(crawl.sql("from fetches")) == 12  # with what /p1 held before it lost its text, which the guard keeps
