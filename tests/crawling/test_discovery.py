import calendar
import gzip
import re

import pytest

from sites import Reply, article, by_path, cli, found, prose, redirect, searchable, village
from threshr import Crawl


def urlset(site, *paths, lastmod=""):
    stamp = f"<lastmod>{lastmod}</lastmod>" if lastmod else ""
    entries = "".join(f"<url><loc>{site.url(path)}</loc>{stamp}</url>" for path in paths)
    return f'\n <?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def test_pages_are_found_through_sitemaps_feeds_frames_base_and_refresh(serve, crawled):
    site = serve({"*": lambda handler: article(handler.path)})
    maps = "".join(f"<sitemap><loc>{site.url(path)}</loc></sitemap>" for path in ("/1.xml.gz", "/2.txt"))
    site.pages |= {
        "/robots.txt": f"Sitemap: {site.url('/maps.xml')}",
        "/maps.xml": f"<sitemapindex>{maps}</sitemapindex>",
        "/1.xml.gz": Reply(
            gzip.compress(urlset(site, "/zipped").encode()), headers={"Content-Type": "application/gzip"}
        ),
        "/2.txt": Reply(site.url("/listed") + "\n", headers={"Content-Type": "text/plain"}),
        "/": article(
            "home", "/frames", "/based", "/moved", head='<link rel=alternate type="application/rss+xml" href=/feed>'
        ),
        "/feed": f"<rss><channel><item><link>{site.url('/post')}</link></item></channel></rss>",
        "/frames": '<frameset><frame src="framed"></frameset>',
        "/based": article("based", "leaf", head='<base href="/deep/">'),
        "/moved": '<meta http-equiv=refresh content="0; url=/landed">',
    }
    expected = {"/", "/based", "/zipped", "/listed", "/post", "/framed", "/deep/leaf", "/landed"}
    assert searchable(crawled(site)) == expected


def test_robots_directives_and_nofollow_links(serve, crawled):
    site = serve(
        {
            "/": article("home", "/hidden", "/closed", "/sealed", text=prose(1) + '<a rel=nofollow href="/ad">ad</a>'),
            "/hidden": article("hidden", "/behind-hidden", head="<meta name=ROBOTS content=NOINDEX>"),
            "/closed": article("closed", "/behind-closed", head="<meta name=robots content=nofollow>"),
            "/sealed": Reply(article("sealed", "/behind-sealed"), headers={"X-Robots-Tag": "none"}),
            "*": lambda handler: article(handler.path),
        }
    )
    crawl = crawled(site, noise__mode="off")
    assert searchable(crawl) == {"/", "/closed", "/behind-hidden", "/ad"}
    assert crawl.sql("select use_for_scoring from links where to_url like '%/ad'") == [{"use_for_scoring": False}]


def test_links_has_one_row_for_each_page_and_target_as_linked(serve, crawled):
    pages = village(8, menu=("/", "/p1", "/old"))
    pages |= {
        "/old": redirect("/p2"),
        "/p3": article("p3", "/p1", "/p1#a", "http://far.invalid/x", menu=("/", "/p1", "/old")),
    }
    site = serve(pages)
    rows = crawled(site).sql("select to_url, use_for_scoring from links where from_url = $page", page=site.url("/p3"))
    expected = {site.url("/"): False, site.url("/old"): False, site.url("/p1"): True, "http://far.invalid/x": True}
    assert sorted(tuple(row.values()) for row in rows) == sorted(expected.items())


def test_anchors_of_real_links_are_searchable_and_follow_changes(serve, crawled):
    def home(anchor):
        return article("home", text=f'{prose(1)} <a href="/old">{anchor}</a> {prose(2)}')

    site = serve({"/": home("zebra"), "/old": redirect("/target"), "/target": article("target")})
    crawl = crawled(site, noise__mode="off")
    assert found(crawl, "zebra") == {"/", "/target"}
    site.pages["/"] = home("quagga")
    crawl.run(refetch=True)
    assert found(crawl, "zebra") == set() and found(crawl, "quagga") == {"/", "/target"}


def month(handler):
    number = int(handler.path.partition("=")[2] or 24_000)
    grid = calendar.HTMLCalendar().formatmonth(number // 12, number % 12 + 1)
    return f'<title>Diary</title>{grid}<a href="/?m={number - 1}">Earlier</a> <a href="/?m={number + 1}">Later</a>'


@pytest.mark.parametrize(
    "page",
    [
        lambda handler: article(handler.path, "shed/bench/"),
        lambda handler: article(handler.path, f"?{handler.path.partition('?')[2]}&a=1"),
        lambda handler: article("same", text=prose(0) + f'<a href="/{hash(handler.path)}">on</a>'),
        month,
    ],
    ids=["path", "query", "copies", "calendar"],
)
def test_traps_end_by_themselves(serve, crawled, page):
    site = serve({"*": page})
    crawl = crawled(site, noise__mode="off", scope__max_barren=6)
    assert len(site.log) < 50
    assert any(str(reason).startswith("trap_") for reason in by_path(crawl, "reason").values())


def test_a_long_chain_of_real_pages_is_no_trap(serve, crawled):
    site = serve({f"/{number}": article(str(number), f"/{number + 1}") for number in range(6)})
    assert len(searchable(crawled(site.url("/0"), noise__mode="off", scope__max_barren=1))) == 6


def test_budgets_of_depth_pages_and_time(serve, crawled, new_crawl):
    site = serve(village(30, menu=()))
    shallow = crawled(site, scope__max_depth=1)
    assert set(by_path(shallow, "depth", "urls where status = 'fetched'").values()) == {0, 1}
    assert "max_depth" in by_path(shallow, "reason").values()
    assert len(searchable(crawled(site, scope__max_pages=7))) == 7
    assert new_crawl(site, scope__max_seconds=1, fetch__delay=0.3).run().due > 0


@pytest.mark.parametrize("per_host", [0, 1])
def test_a_round_lists_the_best_urls(serve, new_crawl, per_host):
    rich, poor = serve({}), serve({})
    seeds = [f"{rich.url(f'/{n}')}\tnutch.score={n}" for n in range(2, 300)] + [poor.url("/1")]
    new_crawl(*seeds, generate__top_n=2, generate__per_host=per_host).run(rounds=1)
    assert rich.paths[1:] + poor.paths[1:] == ["/299", "/1" if per_host else "/298"]


def test_a_round_is_capped_for_each_host(serve, new_crawl):
    sites = [serve({}), serve({})]
    new_crawl(*(site.url(f"/{n}") for site in sites for n in range(5)), generate__per_host=2).run(rounds=1)
    assert [len(site.log) for site in sites] == [3, 3]


def test_duplicates_are_judged_on_the_clean_text_and_indexed_once(serve, crawled):
    long = prose("long", 1200)
    site = serve({})
    canonical = f'<link rel=canonical href="{site.url("/long")}">'
    site.pages |= {
        "/a": article("twin", text="Zebra " + prose(1)),
        "/a?print=1": article("twin", text="Zebra " + prose(1), head="<!-- other bytes -->"),
        "/long": article("long", text=long),
        "/long-near": article("long", text=long + " again"),
        "/long-canonical": article("long", text=long + " once more", head=canonical),
        "/unlike": article("unlike", head=canonical),
        "/orphan": article("orphan", head='<link rel=canonical href="/never-fetched">'),
    }
    crawl = crawled(*map(site.url, site.pages), noise__mode="off")
    originals = {path: url for path, url in by_path(crawl, "duplicate_of", "pages").items() if url}
    assert originals == {"/a?print=1": site.url("/a"), "/long-canonical": site.url("/long")}
    assert found(crawl, "zebra") == {"/a"}
    assert crawl.sql("select count(near_duplicate_of) as n from pages") == [{"n": 1}] and len(searchable(crawl)) == 5

    assert Crawl(crawl.folder, settings={"duplicates.hide_near": True}).run().pages == 4
    del site.pages["/a"]
    crawl.run(refetch=True)
    assert found(crawl, "zebra") == {"/a?print=1"}


def test_changed_filters_apply_to_known_urls_after_a_dry_run(serve, crawled):
    site = serve(village(6, menu=()))
    crawl = crawled(site, scope__rules=["-p5"])
    assert by_path(crawl, "reason")["/p5"] == "url_rule"
    changed = Crawl(crawl.folder, settings={"scope.rules": ["-p4"], "scope.follow_only": ["p2$"]})
    assert [(row["url"][-2:], row["effect"]) for row in changed.preview_filters()] == [
        ("p5", "admitted"),
        ("p2", "leaves the index"),
        ("p4", "leaves the index"),
    ]
    assert "/p4" in found(crawl, "p4")
    assert "are not added" in cli("crawl", site.url("/new"), "--dry-run", "--dir", crawl.folder).stderr

    changed.run()
    assert found(crawl, "on") == searchable(crawl) == {"/", "/p1", "/p3", "/p5"}
    site.log.clear()
    crawl.run()
    assert searchable(crawl) == {"/", "/p1", "/p2", "/p3", "/p4"} and site.log == []


def test_a_new_seed_brings_its_hosts_known_urls_into_scope(serve, crawled):
    other = serve({"*": lambda handler: article(handler.path)})
    crawl = crawled(serve({"/": article("home", other.url("/linked"))}))
    crawl.inject(other.url("/seed"))
    assert crawl.run().pages == 3


def test_links_past_the_limit_are_reported_until_the_page_has_fewer(serve, new_crawl):
    site = serve({"/": article("home", "/a", "/b", "/map"), "/kept": article("kept")})
    site.pages |= {path: article(path) + "<a href=/kept></a>" * 50_001 for path in ("/a", "/b")}
    site.pages["/map"] = urlset(site, *["/kept"] * 50_001)
    crawl = new_crawl(site, noise__mode="off")
    expected = (
        f"{site.url('/a')} and 1 more: only the first 50,000 links were read",
        f"{site.url('/map')}: only the first 50,000 entries were read",
    )
    assert crawl.run().warnings == expected
    assert f"warning: {expected[0]}" in cli("status", "--dir", crawl.folder).stdout
    explained = cli("explain", site.url("/map"), "--dir", crawl.folder).stdout
    assert re.search("Read in part:? +only the first 50,000 entries", explained)
    assert crawl.status().problems == ()

    site.pages |= {"/a": article("/a"), "/b": article("/b"), "/map": Reply(status=404)}
    assert crawl.run(refetch=True).warnings == ()


def paged_feed(entry, *, is_rss=False):
    """A feed that always has a next page. `entry` gives a page's one entry, or None."""

    def page(handler):
        if not handler.path.startswith("/feed"):
            return article(handler.path) if handler.path.startswith("/post") else Reply(status=404)
        number = int(handler.path.partition("=")[2] or 1)
        path, following = entry(number), f'link rel="next" href="?page={number + 1}"/>'
        if is_rss:
            item = f"<item><link>{path}</link></item>" if path else ""
            return f'<rss xmlns:a="http://www.w3.org/2005/Atom"><channel>{item}<a:{following}</channel></rss>'
        item = f'<entry><link rel="next" href="/post-in-series"/><link href="{path}"/></entry>' if path else ""
        return f'<feed xmlns="http://www.w3.org/2005/Atom">{item}<{following}</feed>'

    return {"*": page}


@pytest.mark.parametrize("is_rss", [False, True])
def test_a_feed_is_paged_to_its_first_empty_page_whatever_the_depth(serve, crawled, is_rss):
    site = serve(paged_feed(lambda number: f"/post{number}" if number < 12 else None, is_rss=is_rss))
    site.pages["/"] = article("home", head='<link rel=alternate type="application/atom+xml" href=/feed>')
    crawl = crawled(site, noise__mode="off", scope__max_depth=2, scope__max_barren=6)
    assert searchable(crawl) == {"/", *(f"/post{number}" for number in range(1, 12))}
    assert "/feed?page=12" in site.paths and "/feed?page=13" not in site.paths


@pytest.mark.parametrize("entry", [lambda number: "/post", lambda number: f"/dead{number}"], ids=["same", "dead"])
def test_a_feed_that_pages_for_ever_with_nothing_new_is_left(serve, new_crawl, entry):
    crawl = new_crawl(serve(paged_feed(entry)).url("/feed"), noise__mode="off", scope__max_barren=4)
    assert crawl.run(rounds=15).due == 0
    assert "trap_barren" in by_path(crawl, "reason").values()


@pytest.mark.parametrize("path", ["/sitemap.xml", "/sitemap_index.xml"])
def test_a_sitemap_that_robots_txt_does_not_name_is_found(serve, crawled, path):
    site = serve({"/": article("home"), "/sitemap.xml": redirect(path), "/a": article("a"), "/b": article("b")})
    site.pages[path] = urlset(site, *["/"] * 2000, "/a")  # longer than the guess reads
    crawl = crawled(site, fetch__delay=0.1)
    assert searchable(crawl) == {"/", "/a"} and min(site.gaps) >= 0.1
    site.pages[path] = urlset(site, "/a", "/b")
    crawl.run(refetch=True)
    assert searchable(crawl) == {"/", "/a", "/b"}


@pytest.mark.parametrize(
    "answer",
    [
        Reply(status=404),
        Reply(status=401),
        Reply(status=503),
        lambda handler: None,
        redirect("/"),
        redirect("/login?next=/sitemap.xml", 302),
        article("not found", "/linked"),
        '<div id="app"></div><script src="/app.js"></script>',
    ],
    ids=["404", "401", "503", "hangs up", "home", "log-in", "page", "shell"],
)
def test_a_wrong_guess_at_a_sitemap_leaves_no_trace_and_is_not_repeated(serve, new_crawl, answer):
    site = serve({"/": article("home"), "/sitemap.xml": answer})
    crawl = new_crawl(site)
    report = crawl.run()
    assert site.all_paths == ["/robots.txt", "/", "/sitemap.xml"]
    assert (report.totals.fetched, report.totals.gone, report.totals.failed, report.totals.redirected) == (1, 0, 0, 0)
    assert report.skipped == report.warnings == report.paused_hosts == crawl.status().problems == ()
    assert set(by_path(crawl, "status")) == set(by_path(crawl, "outcome", "fetches")) == {"/"}
    crawl.run(refetch=True)
    assert site.all_paths[3:] == ["/robots.txt", "/"]


def test_a_wrong_guess_at_a_sitemap_is_made_again_when_a_gone_url_would_be(serve, crawled):
    site = serve({"/": article("home"), "/a": article("a")})
    crawl = crawled(site)
    site.pages["/sitemap.xml"] = urlset(site, "/a")
    assert Crawl(crawl.folder, settings={"recrawl.gone_interval": 0.001}).run(refetch=True).pages == 2


@pytest.mark.parametrize(
    ("robots", "settings"),
    [
        ("User-agent: *\nDisallow: /sitemap", {}),
        ("Sitemap: /named.xml", {}),
        ("", {"scope.within": "prefix"}),
        ("", {"scope.rules": [r"-/sitemap\.xml$"]}),
        ("", {"focus.language": "en"}),
    ],
)
def test_no_sitemap_is_guessed_where_it_is_named_or_not_wanted(serve, crawled, robots, settings):
    site = serve({"/robots.txt": robots, "/docs/": article("docs")})
    assert searchable(crawled(site.url("/docs/"), settings=settings)) == {"/docs/"}
    assert "/sitemap.xml" not in site.all_paths
