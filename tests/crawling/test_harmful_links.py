"""Whole crawls with credentials: what is refused, how that is told, and how it is overruled."""

import re

import pytest

from admin_site import LANGUAGES, STYLES, Admin
from sites import Reply, article, by_path, cli, prose, redirect, searchable
from threshr import Crawl


@pytest.fixture
def private(secret_variable):
    """The settings that give these sites a pasted cookie."""
    variable = secret_variable("DESK_COOKIES", "session=k5Rw8Zq2Lm9Xc4Vb7Tn1")
    return lambda *sites: {f'hosts."{site.host}".cookies_env': variable for site in sites} | {"noise.mode": "off"}


def for_members(pages):
    def answer(asked):
        if "session=" not in asked.headers.get("Cookie", ""):
            return Reply(status=401)
        return pages.get(asked.path) or pages.get("*", Reply(status=404))

    return {"*": answer}


def test_an_admin_interface_is_read_whole_and_nothing_in_it_is_changed(serve, crawled, private):
    admins = {(language, style): Admin(language, style) for language in LANGUAGES for style in STYLES}
    sites = {name: serve(for_members(admin.pages)) for name, admin in admins.items()}
    crawled(*(site.url("/admin/") for site in sites.values()), settings=private(*sites.values()))
    asked = {name: set(site.paths) for name, site in sites.items()}
    done = {(kind, *name) for name, one in admins.items() for path, kind in one.actions.items() if path in asked[name]}
    missed = {(k, *name) for name, one in admins.items() for path, k in one.readings.items() if path not in asked[name]}
    assert (done, missed) == (set(), set())
    kinds = {
        (len(set(one.actions.values())), len(set(one.readings.values()) - {"a record"})) for one in admins.values()
    }
    assert kinds == {(40, 20)}


def test_the_summary_and_explain_give_the_rule_that_allows_a_refused_link(serve, new_crawl, private):
    rows = "".join(
        f'<li><a href="/admin/orders/{n}/refund">Refund</a> <a href="/admin/orders/{n}/delete">x</a>' for n in (7, 8)
    )
    site = serve(for_members({"/admin/": article("desk") + f"<ul>{rows}</ul>", "*": article("an order")}))
    crawl = new_crawl(site.url("/admin/"), settings=private(site), scope__rules=["+/admin/", "-."])
    said = cli("crawl", "--dir", crawl.folder).stderr
    assert set(site.paths) == {"/robots.txt", "/admin/"}
    assert f"2  {site.url('/admin/orders/7/refund')}: its address names a change" in said
    [rule] = re.findall(r"'(\+.*refund.*)'", said)
    link, page = (cli("explain", site.url(f"/admin/{to}"), "--dir", crawl.folder) for to in ("orders/8/refund", ""))
    assert rule in link.stdout.partition("Not requested")[2] and "Not requested" not in page.stdout
    assert rule in page.stdout.partition("Its links that are not requested")[2]

    Crawl(crawl.folder, settings={"scope.rules": ["+/admin/", rule, "-."]}).run()
    assert set(site.paths) == {"/robots.txt", "/admin/", "/admin/orders/7/refund", "/admin/orders/8/refund"}


@pytest.mark.parametrize(
    "back",
    [
        redirect("/?notice=done", 302),
        '<meta http-equiv="refresh" content="1; url=/"><p>Done.</p>',
        "<script>history.back()</script><p>That was done, and we are taking you back to where you were.</p>",
    ],
    ids=["redirect", "refresh", "script"],
)
def test_a_link_that_sends_the_crawler_back_stops_its_pattern_at_once(serve, new_crawl, private, back):
    def home(numbers):
        cells = '<tr><td><a href="/parts/{0}">Part {0}</a><td><a href="/parts/{0}/peek">View</a>'
        return article("parts") + "<table>" + "".join(map(cells.format, numbers))

    pages = {"/": home(range(1, 9)), "/?notice=done": home(range(1, 9)), "/parts/1": redirect("/", 302)}
    pages |= {f"/parts/{n}": article(f"part {n}") for n in range(2, 12)} | {"*": back}
    site = serve(for_members(pages))
    crawl = new_crawl(site, settings=private(site))
    [refusal] = crawl.run().refusals
    pages["/"] = home(range(1, 12))
    crawl.run(refetch=True)
    peeks = [asked.path for asked in site.log if asked.path.endswith("/peek") and "Cookie" in asked.headers]
    assert len(peeks) == 1 and refusal.count == 8 and "sent the crawler back" in refusal.sign
    assert searchable(crawl) >= {f"/parts/{n}" for n in range(2, 12)}  # though the first, which is gone, led back too

    Crawl(crawl.folder, settings={"scope.rules": [refusal.rule]}).run()
    assert len({path for path in site.paths if path.endswith("/peek")}) == 11


def test_a_first_page_or_a_missing_record_that_leads_back_stops_nothing(serve, crawled, private):
    paths = [f"{kind}={number}" for kind in ("/?page", "/ticket.php?id") for number in (1, 2, 3)]
    pages = {path: redirect("/", 302) if path.endswith("1") else article(path) for path in paths}
    home = article("home") + "".join(f'<p><a href="{path}">{at}</a>' for at, path in enumerate(paths))
    site = serve(for_members(pages | {"/": home}))
    assert len(searchable(crawled(site, settings=private(site)))) == 5


def test_links_that_were_followed_without_credentials_are_judged_again_before_any_is_sent(serve, crawled, private):
    links = '<a href="/s/7/zork" class="btn">Zork</a> <a href="/s/7/x">Suspend</a>'
    site = serve({"/": article("home", "/a") + links, "*": lambda asked: article(asked.path)})
    crawl = crawled(site, noise__mode="off")
    assert searchable(crawl) == {"/", "/a", "/s/7/zork", "/s/7/x"}
    site.log.clear()
    Crawl(crawl.folder, settings=private(site)).run(refetch=True)
    assert set(site.paths) == {"/robots.txt", "/", "/a"}


def test_neither_a_redirect_nor_a_script_leads_to_a_change(serve, crawled, private):
    app = f"<div id=app></div><script>app.innerHTML = '<p>{prose(1)}</p>'; fetch('/api/notices/mark-read')</script>"
    site = serve(for_members({"/": article("home", "/on", "/app"), "/on": redirect("/users/7/suspend"), "/app": app}))
    crawl = crawled(site, settings=private(site))
    assert set(site.paths) == {"/robots.txt", "/", "/on", "/app"}
    assert by_path(crawl, "reason")["/users/7/suspend"] == "harmful_link"


def test_a_split_crawl_refuses_the_same_links(serve, crawled, private):
    def page(asked):
        number = int(asked.path.strip("/p") or 0)
        children = [f"/p{child}" for child in range(number * 8 + 1, number * 8 + 9) if child < 60]
        return article(asked.path, *children) + f'<a class="btn" href="/z?n={number}">Zork</a>'

    site = serve({"*": page})
    crawl = crawled(site, settings=private(site), store__range_rows=20)
    assert len(searchable(crawl)) == 60 and not any(path.startswith("/z") for path in site.paths)
    assert list(by_path(crawl, "reason").values()).count("harmful_link") == 60
