"""`threshr map URL`."""

import gzip
import subprocess

import pytest

from sites import THRESHR, Reply, article, by_path, cli, path_of, prose, redirect

QUICK = ("--set", "fetch.delay=0")
FEED = '<link rel="alternate" type="application/rss+xml" href="/feed">'


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def sitemap(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>"


def index(*urls):
    return "<sitemapindex>" + "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls) + "</sitemapindex>"


def feed(*urls, more=""):
    return f"<rss><channel>{more}" + "".join(f"<item><link>{url}</link></item>" for url in urls) + "</channel></rss>"


def listed(done):
    return sorted(map(path_of, done.stdout.splitlines()))


def test_it_lists_what_a_crawl_takes_in(serve, crawled, tmp_path):
    other = serve({})
    links = ("/a", "/a#top", "/a?utm_source=x", "/photo.png", "/logout", "/drafts/1", "/feed", other.url())
    button = '<a href="/thing/7" data-method="delete">Thing</a>'
    site = serve({"/": article("home", *links, head=FEED) + button, "*": lambda asked: article(asked.path)})
    files = {
        "/robots.txt": "User-agent: *\nDisallow: /drafts/\nSitemap: /index.xml",
        "/index.xml": index("/one.xml.gz", "/two.txt", "/index.xml"),
        "/one.xml.gz": Reply(gzip.compress(sitemap("/", "/a", "/b", "/drafts/2", "/look.css", "/thing/7").encode())),
        "/two.txt": Reply(f"{site.url('/b')}\n{site.url('/c')}\n", headers={"Content-Type": "text/plain"}),
        "/feed": feed("/d", more='<link rel="next" href="/feed2"/>'),
        "/feed2": feed("/e"),
    }
    site.pages |= files
    done = cli("map", site.url(), *QUICK)
    assert sorted(site.all_paths) == sorted(["/", *files]) and other.all_paths == []
    assert listed(done) == ["/", "/a", "/b", "/c", "/d", "/e"]
    assert "6 URLs: 2 from the first page, 2 from 3 sitemaps, 2 from 2 feeds." in done.stderr
    assert "2  forbidden by robots.txt" in done.stderr and "would take about" in done.stderr
    assert list((tmp_path / "here").iterdir()) == []
    statuses = by_path(crawled(site), "status")
    assert sorted(path for path in statuses.keys() - files.keys() if statuses[path] == "fetched") == listed(done)


def test_the_usual_address_is_guessed_and_a_folder_can_be_kept_to(serve):
    site = serve({"/docs/": article("docs", "/docs/a", "/shop"), "/sitemap.xml": sitemap("/docs/b", "/blog")})
    done = cli("map", site.url("/docs/"), *QUICK)
    assert listed(done) == ["/blog", "/docs/", "/docs/a", "/docs/b", "/shop"] and "scope.within=prefix" in done.stderr
    site.pages["/robots.txt"] = "Sitemap: /sitemap.xml"
    done = cli("map", site.url("/docs/"), *QUICK, "--set", "scope.within=prefix")
    assert listed(done) == ["/docs/", "/docs/a", "/docs/b"]


def test_without_a_sitemap_it_gives_a_floor_at_the_pace_that_the_site_asks_for(serve):
    links = (f"/p{number}" for number in range(299))
    site = serve({"/": article("home", *links), "/robots.txt": "User-agent: *\nCrawl-delay: 1.2"})
    said = cli("map", site.url()).stderr
    assert "300 URLs" in said and "a floor" in said and "at least 6 minutes" in said and "Crawl-delay" in said
    assert site.all_paths == ["/robots.txt", "/", "/sitemap.xml"] and min(site.gaps) >= 1.2


def large_site(serve):
    pages = {f"/s{at}.xml": sitemap(*(f"/p{at}-{number}" for number in range(100))) for at in range(50)}
    return serve(pages | {"/": article("home"), "/robots.txt": "Sitemap: /all.xml", "/all.xml": index(*pages)})


def test_at_its_limit_it_estimates_the_whole_and_says_how_to_go_on(serve):
    site = large_site(serve)
    done = cli("map", site.url(), *QUICK)
    assert len(listed(done)) == 2401 and len(site.all_paths) == 27
    assert "26 more were not read" in done.stderr and "about 5,000 URLs" in done.stderr
    assert "--max-sitemaps 51" in done.stderr
    done = cli("map", site.url(), *QUICK, "--max-sitemaps", 51)
    assert len(listed(done)) == 5001 and "not whole" not in done.stderr


def test_a_closed_pipe_ends_it_quietly(serve):
    site = large_site(serve)
    command = f"{THRESHR} map {site.url()} --max-sitemaps 51 | head -1"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{site.url()}\n", "") and len(site.all_paths) < 10


def test_a_seed_may_move_to_www_whose_own_robots_txt_then_counts(serve):
    bare, www = "http://farm.test", "http://www.farm.test"
    pages = {
        f"{bare}/": redirect(f"{www}/"),
        f"{bare}/robots.txt": "User-agent: *\nDisallow: /b",
        f"{www}/robots.txt": f"User-agent: *\nDisallow: /c\nSitemap: {www}/map.xml",
        f"{www}/": article("home", "/a", "/b", "/c"),
        f"{www}/map.xml": sitemap(f"{bare}/", f"{bare}/a", f"{bare}/b2", f"{bare}/d"),
    }
    done = cli("map", bare, *QUICK, "--set", f"fetch.proxy={serve(pages).origin}")
    assert done.stdout.split() == [f"{www}/", f"{www}/a", f"{www}/b", f"{bare}/d"]


def test_a_seed_that_gives_nothing_is_an_error(serve):
    other = serve({"/": article("other")})
    site = serve({"/": redirect(other.url()), "/robots.txt": "User-agent: *\nDisallow: /drafts"})
    for path, said in {"/": f"leads to {other.url()}: outside the scope", "/drafts": "robots", "/gone": "404"}.items():
        done = cli("map", site.url(path), *QUICK, status=1)
        assert done.stdout == "" and said in done.stderr
    assert other.all_paths == []


def test_what_cannot_be_read_is_named_and_the_rest_is_listed(serve):
    other = serve({"/s.xml": sitemap("/x")})
    named = ("/gone.xml", "/page.xml", "/good.xml", other.url("/s.xml"))
    robots = "".join(f"Sitemap: {url}\n" for url in named)
    site = serve({"/robots.txt": robots, "/page.xml": article("home"), "/good.xml": sitemap("/a")})
    done = cli("map", site.url(), *QUICK)
    assert listed(done) == ["/a"] and other.all_paths == []
    for said in ("Only the sitemaps", "gone.xml: answered 404", "is no sitemap", "private address", "a floor"):
        assert said in done.stderr


def test_a_sitemap_may_be_named_itself(serve):
    site = serve({"/s.xml": sitemap("/a", "/b")})
    assert listed(cli("map", site.url("/s.xml"), *QUICK)) == ["/a", "/b"]


def test_a_first_page_of_scripts_is_rendered(serve):
    site = serve({"/": f"<div id=app></div><script>app.innerHTML = '<p>{prose(1)} <a href=/a>Rye</a>'</script>"})
    done = cli("map", site.url(), *QUICK)
    assert listed(done) == ["/", "/a"] and "browser's time" in done.stderr
    assert "install Chromium" in cli("map", site.url(), *QUICK, "--set", "render.browser=/none", status=1).stderr
