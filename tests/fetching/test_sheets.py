"""A host's style sheets: which are requested, how often, and that a page keeps what they say."""

import duckdb
import pytest

from sites import Reply, by_path, cli, prose, redirect, searchable, titled
from threshr.rendering import sheets

STRUCK = "~~£9~~ £7"


def css(text=".old {text-decoration: line-through}", **more):
    return Reply(text, headers={"Content-Type": "text/css"}, **more)


def page(name, *hrefs, links=(), head=""):
    head += "".join(f'<link rel="stylesheet" href="{href}">' for href in hrefs)
    onward = " ".join(f'<a href="{link}">{prose(link, 8)}</a>' for link in links)
    return titled(name, f'<p>{prose(name)} It costs <span class="old">£9</span> £7 today. {onward}</p>', head)


def struck(crawl):
    return {path for path, text in by_path(crawl, "text", "pages").items() if STRUCK in text}


def test_a_sheet_is_fetched_once_and_is_no_url_of_the_crawl(serve, new_crawl):
    pages = {
        f"/shop/{n}.html": page(f"p{n}", f"/s.css?v={n}", "/none.css", links=[f"/shop/{(n + 1) % 4}.html"])
        for n in range(4)
    }
    site = serve(pages | {"/s.css?v=0": css()})
    crawl = new_crawl(site.url("/shop/0.html"), scope__within="prefix")
    crawl.run(rounds=2)
    crawl.compact()
    crawl.run(rounds=2)

    assert [path for path in site.paths if "css" in path] == ["/s.css?v=0", "/none.css"]
    assert struck(crawl) == searchable(crawl) == set(pages)
    assert not [path for view in ("urls", "fetches") for path in by_path(crawl, "url", view) if "css" in path]
    assert crawl.sql("select sum(fetched) as fetched, sum(gone + failed) as lost from rounds") == [
        {"fetched": 4, "lost": 0}
    ]


def test_a_script_s_query_chooses_its_sheet_but_its_version_does_not():
    queries = ["skin=day&v=1", "skin=day&v=2", "1700000000&skin=day", "skin=night"]
    assert len({sheets.sheet_key(f"http://farm.test/skin.php?{query}") for query in queries}) == 2


def test_a_page_reads_the_same_later_with_no_request(serve, new_crawl, tmp_path):
    site = serve({"/": page("home", "/s.css"), "/s.css": css()})
    crawl = new_crawl(site)
    crawl.run(rounds=1)
    asked, folder = len(site.full_log), tmp_path / "crawl0"

    assert STRUCK in cli("export", "--dir", folder, "--format", "markdown").stdout
    assert any(STRUCK in block.text for block in crawl.explain(site.url()).blocks)
    for file in [*folder.rglob("documents*.parquet"), *folder.glob("**/parses/*.parquet")]:
        file.unlink()
    cli("verify", "--repair", "--dir", folder)
    assert struck(crawl) == set(by_path(crawl, "url")) == {"/"}
    assert len(site.full_log) == asked


def test_only_allowed_sheets_of_the_host_are_requested_each_in_its_turn(serve, crawled):
    other = serve({"*": css()})
    hrefs = [other.url("/s.css"), "/closed/s.css", "/logout", "/away.css", "/in.css", "http://[", "/old.css"]
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /closed/",
            "/": page("home", *hrefs, head='<link rel="stylesheet" media="print" href="/paper.css">'),
            "/away.css": redirect(other.url("/s.css")),
            "/in.css": redirect("/closed/s.css"),
            "/old.css": redirect("/new/s.css"),
            "/new/s.css": css('@import "part.css";'),
            "/new/part.css": css('@import "../old.css"; .old {text-decoration: line-through}'),
        }
    )
    crawl = crawled(site, fetch__delay=0.1)

    assert site.paths[2:] == ["/away.css", "/in.css", "/old.css", "/new/s.css", "/new/part.css"]
    assert min(site.gaps) >= 0.09
    assert (struck(crawl), other.all_paths) == ({"/"}, [])


def test_a_host_is_asked_for_only_so_many_and_their_failures_are_not_its_own(serve, crawled):
    names = [f"/p{n}" for n in range(8)]
    pages = {name: page(name, *(f"{name}-{n}.css" for n in range(4))) for name in names}
    broken = {f"{name}-3.css": Reply(status=502) for name in names} | {"/p4-3.css": Reply(status=503)}
    site = serve(pages | broken | {"/": page("home", links=names), "*": "<p>No such file"})
    crawl = crawled(site)

    assert sum(path.endswith(".css") for path in site.paths) == sheets.MAX_SHEETS
    assert searchable(crawl) == {"/", *names}
    assert crawl.sql("select sum(failed) as failed from rounds") == [{"failed": 0}]


@pytest.mark.parametrize(("later", "is_struck"), [(css(""), False), (Reply(status=500), True)])
def test_an_old_sheet_is_asked_for_again_and_stands_if_that_fails(serve, crawled, monkeypatch, later, is_struck):
    site = serve({"/": page("home", "/s.css"), "/new": page("new", "/s.css"), "/s.css": css()})
    crawl = crawled(site)
    monkeypatch.setattr(sheets, "KEEP_SECONDS", 0)
    site.pages["/s.css"] = later
    crawl.inject(site.url("/new"))
    crawl.run()

    assert site.paths.count("/s.css") == 2
    assert struck(crawl) == ({"/", "/new"} if is_struck else {"/"})


def test_a_sheet_gets_the_host_s_credentials_and_stores_none(serve, crawled, secret_variable, tmp_path):
    token = "k3Vq8ZpX1mT7bN4wR9sL"
    sheet = css(f'@import "/more.css?key={token}"; .old {{text-decoration: line-through}}')
    site = serve({"/": page("home", "/s.css", "/users/7/delete"), "/s.css": sheet})
    crawl = crawled(site, settings={"hosts": {site.host: {"bearer_env": secret_variable("TOKEN", token)}}})

    assert {asked.path for asked in site.log} == {"/robots.txt", "/", "/s.css"}
    assert [asked.headers["Authorization"] for asked in site.log if asked.path == "/s.css"] == [f"Bearer {token}"]
    stored = duckdb.sql(f"select styles, body from '{tmp_path}/**/responses/*.parquet'").fetchall()
    assert struck(crawl) == {"/"} and "more.css" in str(stored) and token not in str(stored)


@pytest.mark.parametrize("headers", [{}, {"ETag": '"1"'}])
@pytest.mark.parametrize("is_forced", [False, True])
def test_a_changed_sheet_applies_to_an_unchanged_page(serve, crawled, monkeypatch, headers, is_forced):
    site = serve({"/": Reply(page("home", "/s.css"), headers=headers), "/s.css": css("")})
    crawl = crawled(site, **({} if is_forced else {"recrawl__interval": 0.001, "recrawl__schedule": "fixed"}))
    monkeypatch.setattr(sheets, "KEEP_SECONDS", 0)

    for sheet, stored in [(css(), 2), (css(), 2), (Reply(status=404), 2)]:
        site.pages["/s.css"] = sheet
        crawl.run(refetch=is_forced, rounds=1)
        assert struck(crawl) == {"/"}
        assert crawl.sql("select count(*) as n from fetches where outcome = 'ok'") == [{"n": stored}]
