"""With no settings, a crawl gets a site's real pages, and soon stops asking for the others."""

import calendar
import itertools
import random
import re
import uuid
from datetime import date, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sites import Reply, article, by_path, cli, link_list, path_of, prose, searchable, titled
from threshr import Crawl
from threshr.urls.shapes import MAX_PATTERNS, patterns_of

NOINDEX = '<meta name="robots" content="noindex">'


def site_of(serve, answer):
    """`answer` gets the path and the query's first values."""

    def respond(handler):
        parts = urlsplit(handler.path)
        return answer(parts.path, {k: v[0] for k, v in parse_qs(parts.query).items()}) or Reply(status=404)

    return serve({"*": respond})


def wiki(serve, count):
    def answer(path, query):
        if path == "/":
            return titled("Notes", link_list(*((f"/notes/{n}", f"Note {n}") for n in range(min(count, 30)))))
        number = int(query.get("id") or re.search(r"\d+", path)[0])
        children = [n for n in range(30 + 6 * number, 36 + 6 * number) if n < count]
        text = f"<p>{prose(number)} " + " ".join(f'See <a href="/notes/{n}">note {n}</a>.' for n in children) + "</p>"
        tools = [(f"/notes/{number}/print", "Print"), (f"/notes/{number}?ref={uuid.uuid4().hex}", "Permanent link")]
        tools += [(f"/w.php?id={number}&action=history", "History"), (f"/share/{number}", "Share")]
        tools += [(f"/notes/{number}?reply={number}", "Reply"), (f"/notes/{number}/talk", "Talk")]
        if path.endswith("/talk"):
            return None
        if path.startswith(("/w.php", "/share")):
            return titled("Tools", f"<p>Nothing of note {number}.</p>", NOINDEX)
        return titled(f"Note {number}", text) + ("" if path.endswith("print") else f"<nav>{link_list(*tools)}</nav>")

    return site_of(serve, answer)


def test_useless_links_cost_little_on_a_large_site(serve, crawled):
    site = wiki(serve, 1000)
    crawl = crawled(site)
    assert searchable(crawl) == {"/", *(f"/notes/{number}" for number in range(1000))}
    assert len(site.log) < 1300
    verdicts = {row["pattern"]: row["verdict"] for row in crawl.sql("from url_patterns")}
    assert verdicts["/notes/*"] == "productive" and verdicts["/notes/*?*ref"] == "alias"
    assert verdicts["/w.php?*action=history"] == "retired" and crawl.status().due == 0


def test_what_was_learnt_is_shown_can_be_overruled_and_is_sampled(serve, new_crawl):
    site = wiki(serve, 40)
    crawl = new_crawl(site)
    said = cli("crawl", "--dir", crawl.folder).stderr
    assert "of a URL pattern that has given too little" in said and f"unfetched: {site.host}/" in said
    retired = sorted(path for path, reason in by_path(crawl, "reason").items() if reason == "retired_pattern")
    assert [host.waiting for host in crawl.status().host_health] == [0]
    history = [path for path in retired if "history" in path]
    assert "retired     /w.php?*action=history" in cli("explain", site.url(history[0]), "--dir", crawl.folder).stdout

    site.log.clear()
    Crawl(crawl.folder, settings={"scope.rules": [f"+{re.escape(history[0])}$", "+."]}).run()
    assert site.paths == [history[0]]
    site.log.clear()
    crawl.run(refetch=True)
    assert 0 < len(set(site.paths) & set(retired[1:]) - {history[0]}) < 15
    Crawl(crawl.folder, settings={"patterns.learn": False}).run()
    assert not {"retired_pattern", "alias"} & set(by_path(crawl, "reason").values())


def test_a_retired_pattern_comes_back_once_it_gives_content(serve, crawled):
    paths = [f"/item?id={number}" for number in range(2, 42)]
    site = serve(
        {
            "/": titled("Items", link_list(*((path, path) for path in paths))),
            "*": titled("Soon", "<p>Wait.</p>", NOINDEX),
        }
    )
    crawl = crawled(site)
    assert len(site.log) < 20
    site.pages |= {path: article(path) for path in paths}
    assert crawl.run(refetch=True).pages == 41


def test_score_and_anchors_follow_an_alias(serve, crawled):
    def answer(path, query):
        if path == "/":
            return titled("Home", " ".join(f'<p>{prose(n, 8)} <a href="/a{n}">{n}</a></p>' for n in range(30)))
        to = (int(path[2:]) + 1) % 30
        return titled(path, f'<p>{prose(path)} <a href="/a{to}?from={path[2:]}0">zebra{to}</a></p>')

    crawl = crawled(site := site_of(serve, answer))
    aliases = crawl.sql("select url, redirect_to, cash from urls where reason = 'alias'")
    assert len(aliases) > 10 and all(one["url"].startswith(one["redirect_to"] + "?") for one in aliases)
    assert sum(by_path(crawl, "cash").values()) == pytest.approx(1) and len(site.log) < 52
    for to in range(30):
        assert f"/a{to}" in {path_of(hit.url) for hit in crawl.search(f"zebra{to}")}


def test_real_pages_that_look_like_junk_are_all_kept(serve, crawled):
    words = [f"{one} {other}" for one, other in itertools.product(["red", "oak", "wet", "old"], prose(1).split()[:12])]

    def answer(path, query):
        if path == "/":
            threads = [(f"/thread?t={number}", f"Thread {number}") for number in range(2, 14)]
            return titled("Home", link_list(("/parts?page=1", "Parts"), ("/words", "Words"), *threads))
        if path == "/words":
            return titled("Words", link_list(*((f"/?w={number}", word) for number, word in enumerate(words, 2))))
        if path == "/parts":
            at = int(query["page"])
            parts = [(f"/part.php?id={number}", f"Part {number}") for number in range(at * 5, at * 5 + 5)]
            return titled("Parts", link_list(*parts, *([(f"/parts?page={at + 1}", "Next")] if at < 30 else [])))
        if path == "/part.php":
            return titled(f"Part {query['id']}", f"<p>It weighs {int(query['id']) * 7} grams.</p>")
        at = int(query.get("page", 1))
        pager = link_list(*((f"/thread?t={query['t']}&page={number}", number) for number in (1, 2, 3)))
        return titled(f"Thread {query['t']}", f"<p>{prose((query['t'], at).__repr__())}</p>{pager}")

    site = site_of(
        serve,
        lambda path, query: (
            titled("A word", f"<p>{words[int(query['w']) - 2]} {query['w']}</p>")
            if "w" in query
            else answer(path, query)
        ),
    )
    wanted = {f"/part.php?id={number}" for number in range(5, 155)} | {f"/?w={number}" for number in range(2, 50)}
    wanted |= {f"/thread?t={thread}{later}" for thread in range(2, 14) for later in ("", "&page=2", "&page=3")}
    assert wanted - searchable(crawled(site)) == set()


def sessions(path, query):
    number, session = int(path.rpartition("/p")[2] or 0) if "/p" in path else 0, uuid.uuid4().hex[:24]
    return titled(f"Page {number}", f"<p>{prose(number)}</p>") + link_list(
        *((f"/(S({session}))/p{n}", n) for n in range(12))
    )


def bookings(path, query):
    day = date.fromisoformat(query.get("day", "2020-06-01"))
    others = (day - timedelta(days=step) for step in (-30, -7, -3, -2, -1, 1, 2, 3, 7, 30, 365))
    text = f"<p>On {day.day} {calendar.month_name[day.month]} {day.year} we have {day.toordinal() % 97} rooms free.</p>"
    return titled("Book a room", text + link_list(*((f"/book?day={other}", other) for other in others)))


def facets(path, query):
    if path.startswith("/item"):
        return titled(path, f"<p>{prose(path)}</p>")
    chosen = list(query)
    shown = random.Random(str(sorted(chosen))).sample(range(40), 40 >> min(len(chosen), 3))
    filters = [
        ("/?" + "&".join(f"{name}=on" for name in [*chosen, one]), one) for one in "abcdefghijklm" if one not in chosen
    ]
    cards = "".join(
        f'<li><h2><a href="/item/{number}">Item {number}</a></h2><p>$ {number}</p></li>' for number in shown
    )
    return titled("Shop", f"<ul>{cards}</ul>") + f"<aside>{link_list(*filters)}</aside>"


def tags(path, query):
    slugs = ("".join(random.Random(path + str(n)).choices("abcdefghijklmnopqrstuvwxyz", k=9)) for n in range(3))
    return titled(
        f"Tag {path[5:]}",
        f"<p>No post is tagged {path[5:]}.</p>" + " ".join(f'<a href="/tag/{s}">More</a>' for s in slugs),
    )


@pytest.mark.parametrize(("answer", "real_pages"), [(sessions, 12), (bookings, 1), (facets, 41), (tags, 1)])
def test_a_trap_that_branches_ends_by_itself(serve, new_crawl, answer, real_pages):
    site = site_of(serve, answer)
    report = new_crawl(site, scope__max_pages=1000).run()
    assert report.pages >= real_pages and len(site.log) <= real_pages + 200


def test_a_gallery_whose_pages_have_the_same_text_is_crawled_whole(serve, crawled):
    def answer(path, query):
        if path.startswith("/photo"):
            return titled(path, f"<p>{prose(path)}</p>")
        at = int(query.get("page", 1))
        thumbnails = "".join(f'<a href="/photo/{at}-{n}"><img src="/t.png"></a>' for n in range(3))
        return titled("Gallery", f'<p>From the show.</p>{thumbnails}<a href="/?page={min(at + 1, 12)}">Next</a>')

    assert len([path for path in searchable(crawled(site_of(serve, answer))) if "photo" in path]) == 36


def test_what_a_sitemap_lists_is_fetched_whatever_its_pattern(serve, crawled):
    paths = [f"/x?id={number}" for number in range(2, 40)]
    site = serve({"/": article("home"), "*": titled("None", "<p>No.</p>", NOINDEX), paths[-1]: article("last")})
    site.pages["/robots.txt"] = f"Sitemap: {site.url('/map.xml')}"
    site.pages["/map.xml"] = "<urlset>" + "".join(f"<url><loc>{site.url(p)}</loc></url>" for p in paths) + "</urlset>"
    assert searchable(crawled(site)) == {"/", paths[-1]} and set(paths) <= set(site.paths)


def test_a_harmful_link_is_followed_only_as_a_seed(serve, crawled):
    tools = '<a href="/account/logout/">x</a> <a href="/s/end">Abmelden</a> <a href="/n/4" data-method="delete">x</a>'
    site = serve({"/": article("home", "/help/how-to-log-out") + tools, "*": lambda handler: article(handler.path)})
    crawl = crawled(site)
    Crawl(crawl.folder, settings={"scope.max_depth": 9}).run(refetch=True)
    assert set(site.paths) == {"/robots.txt", "/", "/help/how-to-log-out"}
    assert by_path(crawl, "reason")["/s/end"] == "harmful_link"
    crawl.inject([site.url("/s/end"), site.url("/account/logout/")])
    assert crawl.run().totals.fetched == 2


@given(st.text("ab1/?&=:;.%()-# é", max_size=60), st.text(max_size=12))
def test_any_url_has_a_few_patterns(path, anchor):
    url = f"https://example.org/{path}"
    assert 0 < len(patterns_of(url, anchor)) <= MAX_PATTERNS and patterns_of(url, anchor)[0] == patterns_of(url)[0]


def test_combined_filters_share_a_pattern_that_a_single_one_lacks():
    combined, single = patterns_of("http://a.example/shop?f=red&f=wool"), patterns_of("http://a.example/shop?f=red")
    assert "/shop?*f=(twice)" in set(combined) - set(single)


def test_a_language_that_is_mostly_untranslated_is_crawled_whole(serve, crawled):
    paths = [f"/{language}/guide/part{number}" for language in ("da", "en", "pt-br") for number in range(70)]
    pages = {path: article(path.rpartition("/")[2]) for path in paths}
    crawl = crawled(serve(pages | {"/": article("home", *paths)}))
    assert len(crawl.sql("from pages")) == len(paths) + 1
