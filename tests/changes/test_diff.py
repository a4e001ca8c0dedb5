"""`threshr diff`, the view `versions`, and what a run says of its changes."""

import json
import random
from datetime import UTC, datetime

import pytest

from changing_shop import BANNER, Shop, patched
from later import compact_in
from sites import Reply, article, cli, path_of, prose
from threshr import UsageError
from threshr.execution.workspace import Workspace
from threshr.operations.diff import page_history
from threshr.pages.differences import comparable_fields, unified
from threshr.store.folder import CrawlFolder
from threshr.store.tables import Tables


@pytest.fixture
def shop(serve, crawled):
    shop = Shop()
    shop.site = serve(shop.pages())
    shop.crawl = crawled(shop.site)

    def rerun(*paths):
        shop.site.pages = shop.pages()
        return shop.crawl.refetch(map(shop.site.url, paths)) if paths else shop.crawl.run(refetch=True)

    shop.rerun = rerun
    return shop


def pages_of(crawl):
    rows = crawl.sql("select url, title, text, fields::text as fields from pages where searchable")
    return {row["url"]: (row["text"], comparable_fields(row["title"], row["fields"])) for row in rows}


def applied(page, fields, diff):
    text, values = page
    assert all(values.get(name) == old for name, (old, _) in fields.items())
    values = values | {name: new for name, (_, new) in fields.items()}
    return patched(text, diff), {name: value for name, value in values.items() if value is not None}


def after(pages, changes):
    pages = dict(pages)
    for one in changes:
        assert (one.url not in pages) == (one.change == "added")
        pages[one.url] = applied(pages.get(one.url, ("", {})), one.fields, one.diff)
        if one.change == "removed":
            assert pages.pop(one.url) == ("", {})
    return pages


def edit_content(shop, shelf, chance):
    """Returns the paths that it changed."""
    paths = chance.sample(sorted([*shop.products, *shelf]), 3)
    for path in paths:
        if path in shelf:
            shop.products[path] = shelf.pop(path)
            continue
        one, edit = shop.products[path], chance.choice(["price", "weight", "name", "add", "replace", "swap", "drop"])
        if edit in ("price", "weight"):
            setattr(one, edit, getattr(one, edit) + chance.randint(1, 50))
        elif edit == "name":
            one.name += " XL"
        elif edit == "swap":
            one.paragraphs.append(one.paragraphs.pop(0))
        elif edit == "drop" and not shelf:
            shelf[path] = shop.products.pop(path)
        else:
            at = chance.randrange(len(one.paragraphs))
            one.paragraphs[at : at + (edit == "replace")] = [prose(chance.random())]
    return set(paths)


def edit_template(shop, chance):
    shop.clock = f"{chance.randrange(24)}:{chance.randrange(10, 60)}:{chance.randrange(10, 60)}"
    shop.banner = chance.choice(["", BANNER, prose(chance.random(), 16)])
    shop.design += chance.random() < 0.4


@pytest.mark.parametrize("seed", range(2))
def test_the_diffs_applied_in_turn_give_the_last_version_and_a_template_gives_none(shop, seed):
    chance, crawl, shelf = random.Random(seed), shop.crawl, {}
    start = crawl.diff(cursor="start")
    first = mirror = after({}, start)
    assert first == pages_of(crawl)
    cursor, steps = start.cursor, ["content", "template", "both", "both", "template", "compact", "content"]
    for step in [*chance.sample(steps, len(steps)), "both"]:
        paths = edit_content(shop, shelf, chance) if step in ("content", "both") else set()
        if step in ("template", "both"):
            edit_template(shop, chance)
        if step == "compact":
            compact_in(crawl, 0)
        outcome, changes = shop.rerun().outcome, crawl.diff(cursor=cursor)
        assert {path_of(one.url) for one in changes} == paths and list(changes) == list(crawl.diff())
        assert outcome.added + outcome.edited + outcome.removed == len(paths)
        mirror, cursor = after(mirror, changes), changes.cursor
        assert mirror == pages_of(crawl)
    assert after(first, crawl.diff(cursor=start.cursor)) == mirror
    for url in first.keys() & mirror.keys():
        page, versions = first[url], page_history(Workspace.open(CrawlFolder(crawl.folder)), url, 20)
        for version in reversed(versions):
            page = applied(page, version.fields, unified(version.hunks))
        assert page == mirror[url]
        assert crawl.sql("select count(*) as n from versions where url = $url", url=url) == [{"n": len(versions) or 1}]


def test_a_price_that_moved_is_in_the_summary_the_diff_and_its_history(shop):
    folder, url, monday = ("--dir", shop.crawl.folder), shop.site.url("/p2"), datetime.now(UTC)
    shop.products["/p2"].price, shop.banner = 15, BANNER
    del shop.products["/p3"]
    shop.site.pages = shop.pages()
    said = cli("crawl", "--refetch", *folder).stderr
    assert "Pages: 1 edited, 1 removed. To see how: threshr diff" in said and "answered 404" in said

    edited, removed = map(
        json.loads, cli("diff", "--format", "jsonl", "--exit-code", *folder, status=1).stdout.splitlines()
    )
    assert (edited["url"], edited["change"], edited["fields"]) == (url, "edited", {"price": [12, 15]})
    assert edited["diff"] == "@@ -3,1 +3,1 @@\n-£12.00\n+£15.00\n"
    assert (removed["change"], removed["reason"], removed["fields"]["price"]) == ("removed", "http_404", [13, None])
    shown = cli("diff", url, *folder).stdout
    assert "price: 12.0 -> 15.0\n@@ -3,1 +3,1 @@\n-£12.00\n+£15.00\n" in shown and "/p3" not in shown

    said = cli("crawl", "--refetch", *folder).stderr
    assert "No page changed." in said and "answered 404" not in said
    quiet = cli("diff", "--exit-code", *folder)
    assert quiet.stdout == quiet.stderr == ""

    shop.products["/p2"].price = 9
    shop.rerun("/p2")
    [since_monday] = shop.crawl.diff(url, since=monday)
    assert since_monday.fields == {"price": [12, 9]}
    assert [one.url for one in shop.crawl.diff(since=monday, where="new.price::double < old.price::double")] == [url]
    query = (
        "select version, fields.price::double as price, seen_at, replaced_at from versions where url = $url order by 1"
    )
    history = shop.crawl.sql(query, url=url)
    assert [(row["version"], row["price"]) for row in history] == [(1, 12), (2, 15), (3, 9)]
    assert [row["replaced_at"] for row in history] == [history[1]["seen_at"], history[2]["seen_at"], None]
    assert shop.crawl.sql("select count(*) as edits from changes where change = 'edited'") == [{"edits": 2}]
    last = cli("diff", "--cursor", "start", "--format", "jsonl", *folder).stdout.splitlines()[-1]
    assert list(shop.crawl.diff(cursor=json.loads(last)["cursor"])) == []


def test_a_page_that_returns_is_seen_anew(shop):
    product = shop.products.pop("/p3")
    shop.rerun()
    shop.products["/p3"], product.price, returned_at = product, 20, datetime.now(UTC)
    shop.rerun()
    first, second = shop.crawl.sql("from versions where url = $url order by version", url=shop.site.url("/p3"))
    assert first["seen_at"] < first["replaced_at"] < returned_at < second["seen_at"]


def test_a_new_rule_is_no_change_even_beside_an_edit(shop):
    with (shop.crawl.folder / "threshr.toml").open("a") as file:
        file.write(f'[hosts."{shop.site.host}"]\nexclude = ["table"]\n[[parse.fields]]\nname = "top"\ncss = "h1"\n')
    shop.products["/p2"].paragraphs[1], shop.clock = "It now comes in green.", "13:14:15"
    assert shop.rerun().outcome.edited == 1
    [change] = shop.crawl.diff()
    assert change.fields == {} and change.diff == f"@@ -7,1 +7,1 @@\n-{prose('2.1')}\n+It now comes in green.\n"


def test_a_banner_on_the_few_pages_that_were_due_is_no_change_but_one_pages_own_notice_is(shop):
    shop.banner = BANNER
    assert shop.rerun("/p2").outcome.edited == 0
    assert BANNER in pages_of(shop.crawl)[shop.site.url("/p2")][0]  # which the template has yet to learn
    shop.banner = ""
    shop.site.pages = shop.pages() | {
        "/p4": Shop(banner="This one is no longer made, and cannot be ordered.").pages()["/p4"]
    }
    shop.crawl.run(refetch=True)
    [change] = shop.crawl.diff()
    assert path_of(change.url) == "/p4" and "+This one is no longer made" in change.diff


@pytest.mark.parametrize(("before", "pages", "edited"), [("<h1>", 3, 0), ("<h1>", 2, 2), ("<p>", 3, 3)])
def test_a_line_around_the_text_of_all_of_a_small_hosts_pages_is_no_change(serve, crawled, before, pages, edited):
    site = serve({"/": article("home", "/a", "/b"), "/a": article("a"), "/b": article("b")})
    crawl = crawled(site)
    for path in list(site.pages)[:pages]:
        site.pages[path] = site.pages[path].replace(before, f"<p>Welcome to our newly painted site.</p>{before}")
    assert crawl.run(refetch=True).outcome.edited == edited


def test_a_clock_in_the_text_of_a_lone_page_is_no_change(serve, crawled):
    def page(_):
        return article(
            "the weir", text=f"{prose(1)}</p><p>The gauge was read at {datetime.now(UTC):%H:%M:%S.%f} today."
        )

    crawl = crawled(serve({"/": page}))
    assert crawl.run(refetch=True).outcome.edited == 0 and list(crawl.diff()) == []
    assert len({row["text"] for row in crawl.sql("from versions")}) == 2


def test_versions_go_with_the_history_and_with_a_page_that_the_user_removed(shop, caplog):
    def kept():
        with Tables(CrawlFolder(shop.crawl.folder)) as tables:
            return set(map(path_of, tables.column("replaced_pages", "url")))

    start = shop.crawl.diff().cursor
    shop.products["/p1"].price = shop.products["/p2"].price = 99
    shop.rerun()
    shop.crawl.remove(shop.site.url("/p1"))
    compact_in(shop.crawl, 0)
    assert kept() == {"/p2"}
    assert [(one.change, one.reason, bool(one.diff)) for one in shop.crawl.diff(cursor=start)] == [
        ("edited", None, True),
        ("removed", "removed", False),
    ]
    compact_in(shop.crawl, 91)
    assert kept() == set() and list(shop.crawl.diff(cursor=start)) == []
    assert "no longer kept (recrawl.history_seconds)" in caplog.text


def test_a_problem_is_new_once(serve, crawled):
    site = serve({"/": article("home", "/a", "/b"), "/a": article("a"), "/b": article("b")})
    crawl = crawled(site, fetch__tries=1)
    site.pages["/a"] = Reply(status=500)
    assert "new problem: 1 of 3 URLs are failing" in cli("crawl", "--refetch", "--dir", crawl.folder).stderr
    site.pages["/b"] = Reply(status=500)
    said = cli("crawl", "--refetch", "--dir", crawl.folder).stderr
    assert "new problem" not in said and "Still there: 1 earlier problem." in said


def test_mistakes_are_named(shop):
    with pytest.raises(UsageError, match=r"does not know .*/nowhere"):
        shop.crawl.diff(shop.site.url("/nowhere"))
    with pytest.raises(UsageError, match=r"condition cannot be used[\s\S]*columns: url, host, change"):
        shop.crawl.diff(where="cost > 1")
    assert "is not a time" in cli("diff", "--since", "then", "--dir", shop.crawl.folder, status=2).stderr
