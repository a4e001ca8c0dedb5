"""Each page is content, a listing or a utility page, and one whose text another contains is a copy."""

import io
import json

import pytest

from sites import Reply, article, by_path, path_of, prose, searchable, titled
from threshr import Crawl

FORM = (
    '<form method="post"><label>Name <input name="a"></label><label>Word <textarea name="b"></textarea></label></form>'
)


def teasers(*names):
    return "".join(f'<article><h2><a href="/{n}">On {n}</a></h2><p>{prose(n, 16)}</p></article>' for n in names)


def posts(count):
    post = '<div class="post"><p><a href="/user/{0}">Ann {0}</a></p><p>{1}</p></div>'
    return "".join(post.format(number, prose(f"post {number}", 24)) for number in range(count))


PAGES = {
    "/tag/pruning": ("listing", titled("Pruning", teasers("rye", "oats", "barley"))),
    "/tag/one": ("listing", titled("One", teasers("rye"))),
    "/contents": ("listing", titled("Contents", "<ul><li><a href=/rye>Rye</a><li><a href=/oats>Oats</a></ul>")),
    "/poll?id=2": ("content", titled("Poll", f"<p>12 results</p><p>{prose(4, 16)}</p>")),
    "/story": ("content", titled("Story", f"<p>{prose(1, 80)}</p><h2>Read on</h2>{teasers('rye', 'oats')}")),
    "/thread": ("content", titled("Thread", posts(5))),
    "/short?id=4": ("content", titled("Short", "<p>Cut in July.</p>")),
    "/contact": ("content", titled("Contact", f"<p>Ring 555 0134.</p>{FORM}")),
    "/about/history": ("content", titled("History", f"<p>{prose(2)}</p>")),
    "/help/login": ("content", titled("Logging in", f"<p>{prose(3)}</p>{FORM}")),
    "/add-ons/search": ("content", titled("Engines", "".join(f"<p>{prose(n, 8)}</p>" for n in range(9)) + FORM)),
    "/packages": ("listing", titled("Rye packages", "<p>There are no packages yet.</p>")),
    "/inbox": ("listing", titled("Rye alerts", "<p>There are no notifications to display.</p>")),
    "/mug": ("content", titled("Mug", "<p class=price>£12.00</p><p>No results</p>")),
    "/basket/": ("utility", titled("Basket", "<p>Your basket is empty.</p>")),
    "/account/register": ("utility", titled("Register", FORM)),
}


@pytest.fixture
def crawl(serve, crawled):
    site = serve({path: html for path, (_, html) in PAGES.items()} | {"/rye": article("rye", text=prose("rye", 16))})
    return crawled(*map(site.url, PAGES), noise__mode="off")


def test_kinds(crawl):
    utility = {path: "utility" for path, reason in by_path(crawl, "reason").items() if reason == "utility"}
    assert by_path(crawl, "kind", "pages") | utility == {"/rye": "content"} | {p: k for p, (k, _) in PAGES.items()}


def test_kind_is_in_exports_and_is_a_filter(crawl):
    out = io.BytesIO()
    crawl.export(out, kind="listing")
    listings = {path for path, (kind, _) in PAGES.items() if kind == "listing"}
    assert {(path_of(row["url"]), row["kind"]) for row in map(json.loads, out.getvalue().splitlines())} == {
        (path, "listing") for path in listings
    }
    assert {path_of(hit.url) for hit in crawl.search("rye kind:listing")} == listings


def test_a_listing_ranks_below_what_it_lists_unless_it_is_asked_for(crawl):
    assert path_of(crawl.search(prose("rye", 16)).hits[0].url) == "/rye"
    assert path_of(crawl.search("pruning").hits[0].url) == "/tag/pruning"


def test_a_users_own_field_called_kind_keeps_its_filter(new_crawl, tmp_path):
    crawl, file = new_crawl(), tmp_path / "documents.jsonl"
    file.write_text('{"id": "1", "text": "rye", "kind": "grain"}\n{"id": "2", "text": "rye bread"}')
    crawl.add(file)
    assert [hit.url for hit in crawl.search("rye kind:grain")] == ["doc:1"]


def test_a_part_of_a_page_is_its_copy_but_a_page_with_its_own_facts_is_not(serve, crawled):
    text, review = f"<p>{prose('lamp')}</p>", f"<p>{prose('review', 24)}</p>"
    parts = {"/shop/lamp/reviews/1": titled("A review of Lamp", review), "/shop/lamp?print=yes": titled("Lamp", text)}
    others = {
        "/shop/lamp?colour=red": titled("Lamp", f"{text}<p>Price 47</p>"),
        "/shop/lamp/2": titled("Lamp", f"<p>{prose(2)}"),
    }
    more = " ".join(f'<a href="{path}">more</a>' for path in parts | others)
    site = serve(
        {"/shop/lamp": titled("Lamp", f"{text}<section>{review}</section><p>{prose(9)} {more}</p>")} | parts | others
    )
    copies = by_path(crawled(site.url("/shop/lamp"), noise__mode="off"), "duplicate_of", "pages")
    assert copies == dict.fromkeys(["/shop/lamp", *others]) | dict.fromkeys(parts, site.url("/shop/lamp"))


def test_a_page_in_another_format_is_its_copy_but_a_download_that_says_more_is_not(serve, crawled):
    first, second = prose("lamp"), prose("wick")
    downloads = {
        "/lamp?format=txt": ("text/plain", f"= Lamp =\n\n'''{first}''' [wiki:Oil]\n * {second}"),
        "/lamp?format=csv": ("text/csv", f'id,title,text\n7,Lamp,"{first} {second}"'),
        "/lamp.md": ("text/markdown", f"# Lamp\n\n*{first}*\n\n{second} Oil."),
        "/words.txt": ("text/plain", " ".join(reversed(first.split()[:20]))),
        "/lamp?format=log": ("text/plain", f"{first}\n" + " ".join(f"lumen{n}" for n in range(30))),
    }
    more = " ".join(f'<a href="{path}">more</a>' for path in downloads)
    replies = {path: Reply(body, headers={"Content-Type": kind}) for path, (kind, body) in downloads.items()}
    site = serve({"/lamp": titled("Lamp", f"<p>{first}</p><p>{second} {more}</p>")} | replies)
    crawl = crawled(site.url("/lamp"), noise__mode="off")
    assert set(searchable(crawl)) == {"/lamp", "/lamp?format=log", "/words.txt"}


def test_a_list_in_another_order_is_a_copy_but_one_with_other_figures_is_not(serve, crawled):
    def table(*rows):
        lines = "".join(
            f"<tr><td>Sacks of rye from the mill of {mill}</td><td>{count}</td></tr>" for mill, count in rows
        )
        return titled("Stock", f'<table>{lines}</table><a href="?by=count&up=1">a</a> <a href="?week=2&up=1">b</a>')

    stock = {
        "/stock": table(("Ash", 7), ("Elm", 3)),
        "/stock?by=count&up=1": table(("Elm", 3), ("Ash", 7)),
        "/stock?week=2&up=1": table(("Ash", 3), ("Elm", 7)),
    }
    crawl = crawled(serve(stock).url("/stock"), noise__mode="off")
    assert set(searchable(crawl)) == {"/stock", "/stock?week=2&up=1"}


def test_a_rule_sets_a_kind_and_many_removals_by_kind_pass_the_deletion_guard(serve, crawled):
    paths = [f"/p{number}" for number in range(12)]
    first = crawled(serve({"/": article("home", *paths)} | {path: article(path) for path in paths}))
    assert Crawl(first.folder, settings={"patterns.kinds": [["/p1$", "utility"]]}).run().pages == 12
    crawl = Crawl(first.folder, settings={"patterns.kinds": [[r"/p\d", "utility"]]})
    assert crawl.run().pages == 12 and crawl.status().problems == ("the deletion of 11 pages is held",)
    assert crawl.remove(held=True) == 11 and searchable(crawl) == {"/"}
    assert first.run().pages == 13


def test_a_page_leaves_the_index_once_it_is_unavailable(serve, crawled, monkeypatch):
    from datetime import UTC, datetime

    from threshr.execution.workspace import Workspace

    head = '<meta name="robots" content="unavailable_after: 2099-01-01">'
    crawl = crawled(serve({"/": article("home", "/offer"), "/offer": article("offer", head=head)}))
    assert searchable(crawl) == {"/", "/offer"}
    real = Workspace.__post_init__
    monkeypatch.setattr(
        Workspace,
        "__post_init__",
        lambda own: real(own) or setattr(own, "clock", lambda: datetime(2100, 1, 1, tzinfo=UTC)),
    )
    crawl.run(rounds=0)
    assert searchable(crawl) == {"/"}
