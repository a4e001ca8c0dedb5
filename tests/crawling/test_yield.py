"""A pattern is judged by what its URLs gave at first, and a verdict never costs the pages that it does not cover."""

import random

import pytest

from sites import Reply, article, link_list, prose, searchable, titled

MOVED_HOME = Reply(status=301, headers={"Location": "/"})


def index_of(name, paths):
    return titled(name, link_list(*((path, f"To {path}") for path in paths)))


@pytest.mark.parametrize("expired", [Reply(status=404), MOVED_HOME, titled("Filled", "<p>This post is filled.</p>")])
def test_pages_that_expire_do_not_retire_their_pattern(serve, new_crawl, expired):
    site = serve({})
    crawl = new_crawl(site, recrawl__hold_count=1000)
    for run in range(4):
        adverts = [f"/job.php?id={number}" for number in range(2 + 12 * run, 14 + 12 * run)]
        site.pages = {"/": index_of("Jobs", adverts), "*": expired} | {path: article(path) for path in adverts}
        crawl.run(refetch=run > 0)
        assert set(adverts) <= searchable(crawl)


def test_what_one_script_teaches_of_a_parameter_is_not_applied_to_another(serve, crawled):
    forms, stories = [f"/contact.php?id={n}" for n in range(2, 8)], [f"/story.php?id={n}" for n in range(2, 42)]
    pages = {"/": article("home", "/on", *forms), "/on": article("on", "/all"), "/all": index_of("All", stories)}
    pages |= dict.fromkeys(forms, article("contact")) | {path: article(path) for path in stories}
    assert set(stories) <= searchable(crawled(serve(pages)))


def test_a_new_version_of_a_manual_gives_every_page_that_changed(serve, crawled):
    def manual(version, changed):
        paths = [f"/docs/{version}/part{number}" for number in range(200)]
        texts = [
            prose(number) + (f" {prose(path, 16)}" if number in changed else "") for number, path in enumerate(paths)
        ]
        pages = {path: titled(f"Part {number}", f"<p>{texts[number]}</p>") for number, path in enumerate(paths)}
        return pages | {f"/docs/{version}/": index_of(f"Version {version}", paths)}

    site = serve({"/": article("home", "/docs/stable/")} | manual("stable", ()))
    crawl = crawled(site)
    site.pages |= {"/": article("home", "/docs/stable/", "/docs/edge/")} | manual("edge", range(0, 200, 10))
    crawl.refetch([site.url("/")])
    crawl.run()
    assert {f"/docs/edge/part{number}" for number in range(0, 200, 10)} <= searchable(crawl)


def test_dead_links_do_not_speak_against_the_rest_of_their_list(serve, crawled):
    months = [f"/archive/{number}/thread.html" for number in range(300)]
    alive = random.Random(1).sample(months, 3)
    assert set(alive) <= searchable(crawled(serve({"/": index_of("Months", months)} | {p: article(p) for p in alive})))


def test_lists_and_redirects_do_not_retire_the_folder_that_holds_the_articles(serve, crawled):
    lists = {f"/help/ja/topics/{n}/": [f"/help/ja/answers/{n}{m}" for m in range(2)] for n in range(1, 41)}
    pages = {"/": index_of("Help", [path[:-1] for path in lists])}
    for path, answers in lists.items():
        pages |= {path[:-1]: Reply(status=301, headers={"Location": path}), path: index_of(f"Topic {path}", answers)}
        pages |= {answer: article(answer) for answer in answers}
    assert len([path for path in searchable(crawled(serve(pages))) if "answers" in path]) == 80


def test_a_lists_pages_are_followed_though_its_filters_are_retired(serve, crawled):
    def answer(handler):
        path, _, query = handler.path.partition("?")
        if path != "/list":
            return article(path)
        at = int(query.rpartition("page=")[2]) if "page=" in query else 1
        filters = [(f"/list?state=all&tag=t{at}x{number}", f"Tag {number}") for number in range(8)]
        pager = [(f"/list?state=all&page={at + 1}", "Older")] * (at < 8)
        items = link_list(*((f"/item/{at}{number}", f"Item {at}{number}") for number in range(3)))
        return titled("Items", items) + f"<nav>{link_list(*filters, *pager)}</nav>"

    site = serve({"*": answer})
    assert len([path for path in searchable(crawled(site.url("/list"))) if "item" in path]) == 24
    assert len([path for path in site.paths if "tag=" in path]) < 32


def test_a_new_page_behind_an_alias_is_fetched_at_once(serve, new_crawl):
    def answer(handler):
        path = handler.path.partition("?")[0]
        if path == "/":
            return index_of("Start", ["/all", *(f"/r/{n}?from={state}" for n in range(3) for state in range(2, 5))])
        if path == "/all":
            return article("all", "/more")
        return index_of("More", [f"/r/{n}?from=9{n}" for n in range(3, 150)]) if path == "/more" else article(path)

    crawl = new_crawl(serve({"*": answer}))
    assert crawl.run().rounds <= 7 and len([path for path in searchable(crawl) if "/r/" in path]) == 150


def test_a_budget_goes_to_articles_before_listings(serve, crawled):
    stories, tags = [f"/story/{n}" for n in range(60)], [f"/tag/{n}" for n in range(60)]
    pages = {"/": index_of("Home", stories + tags)} | {path: article(path, *tags[::7]) for path in stories}
    pages |= {path: index_of(f"Tag {path}", stories[number % 5 :: 5]) for number, path in enumerate(tags)}
    assert set(stories) <= searchable(crawled(serve(pages), scope__max_pages=82))


def test_slow_pages_wait_for_quick_ones(serve, new_crawl):
    slow, quick = [f"/app/{n}" for n in range(9)], [f"/note/{n}" for n in range(9)]
    pages = {"/": index_of("Home", slow[:2] + quick[:2])} | {path: article(path) for path in quick}
    pages |= {path: Reply(article(path, *slow[2:] * 2, *quick[2:]), wait=2.5) for path in slow[:2]}
    site = serve(pages | {path: article(path) for path in slow[2:]})
    new_crawl(site).run()
    assert set(site.paths[-7:]) == set(slow[2:])


def test_hosts_share_a_budget_evenly(serve, crawled):
    paths = [f"/p{number}" for number in range(40)]
    wide = serve({"/": index_of("Wide", paths)} | {path: article(f"wide {path}") for path in paths})
    deep = serve({path: article(f"deep {path}", *paths[3 * at : 3 * at + 3]) for at, path in enumerate(["/", *paths])})
    crawled(wide, deep, scope__max_pages=30)
    assert len(wide.log) == len(deep.log) == 16


def test_a_fetched_path_claims_no_sample_of_its_retired_queries(serve, crawled):
    posts = [f"/notes/{word}" for word in dict.fromkeys(prose("names", 60).lower().replace(".", "").split())][:20]
    replies = {post: [f"{post}?reply={number}" for number in (2, 3)] for post in posts}
    pages = {"/": index_of("Notes", posts)} | {post: article(post, *replies[post]) for post in posts}
    site = serve(pages | {"*": Reply(article("reply"), headers={"X-Robots-Tag": "noindex"})})
    assert searchable(crawled(site)) == set(pages)
    assert sum("?reply" in asked.path for asked in site.log) <= 8
