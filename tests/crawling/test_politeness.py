import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sites import Reply, article, by_path, cli, redirect, searchable, village
from threshr.documents.directives import header_directives
from threshr.fetching.robots import RobotsRules, robots_text


def chain(length):
    paths = ["/", *(f"/{number}" for number in range(1, length))]
    return {path: article(path, *paths[at + 1 : at + 2]) for at, path in enumerate(paths)}


def test_five_rounds_in_five_processes_keep_the_delay_and_read_robots_once(serve, tmp_path):
    site, delay = serve(chain(6)), 4  # longer than a process takes to start
    for _ in range(5):
        cli("crawl", site.url(), "--dir", tmp_path, "--rounds", 1, "--delay", delay, "--set", "noise.mode=off")
    assert site.paths == ["/robots.txt", "/", "/1", "/2", "/3", "/4"]
    assert min(site.gaps) >= delay


def test_hosts_are_served_side_by_side_and_each_one_request_at_a_time(serve, crawled):
    sites = [serve({path: Reply(page, wait=0.05) for path, page in village(5).items()}) for _ in range(3)]
    crawled(*sites, fetch__delay=0.2)
    assert all(min(site.gaps) >= 0.2 for site in sites)
    assert max(site.log[0].began for site in sites) < min(site.log[1].began for site in sites)


@pytest.mark.parametrize("unit", ["domain", "ip"])
def test_hosts_of_one_domain_or_address_share_a_queue(serve, crawled, unit):
    first, second = serve(chain(2)), serve(chain(2))
    crawled(first, second, fetch__delay=0.2, generate__partition_by=unit)
    first.log = sorted(first.log + second.log, key=lambda asked: asked.began)
    assert len(first.log) == 6 and min(first.gaps) >= 0.2


def test_crawl_delay_lengthens_the_delay_and_a_host_can_have_its_own(serve, crawled):
    asks = serve(chain(2) | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.4"})
    told = serve(chain(2))
    crawled(asks, told, settings={f"hosts.{told.host}.delay": 0.3})
    assert min(asks.gaps) >= 0.4 and min(told.gaps) >= 0.3


def test_a_host_that_asks_for_an_absurd_delay_is_left_alone(serve, crawled):
    site = serve(chain(2) | {"/robots.txt": "User-agent: *\nCrawl-delay: 90000"})
    assert by_path(crawled(site), "reason") == {"/": "crawl_delay_too_long"}


def test_connections_are_kept_alive_and_the_agent_says_who_we_are(serve, crawled):
    site = serve(chain(1))
    crawled(site, fetch__contact="https://example.org/bot")
    assert len({asked.port for asked in site.log}) == 1
    assert site.log[1].headers["User-Agent"].startswith("threshr/")
    assert "+https://example.org/bot" in site.log[1].headers["User-Agent"]


def test_a_disallowed_page_is_never_requested_even_through_a_redirect(serve, new_crawl):
    site = serve(
        {
            "/robots.txt": "\ufeffUser-agent: *\r\nDisallow: /drafts/\r\n",
            "/": article("home", "/drafts/rye", "/door"),
            "/door": redirect("/drafts/oats"),
        }
    )
    report = new_crawl(site).run()
    assert set(site.paths) == {"/robots.txt", "/", "/door"}
    assert {one.reason: one.count for one in report.skipped} == {"robots_disallowed": 2, "redirected": 1}


def test_nothing_is_fetched_while_robots_fails_and_the_next_run_tries_again(serve, crawled):
    site = serve(chain(2) | {"/robots.txt": Reply(status=500)})
    crawl = crawled(site)
    assert site.paths == ["/robots.txt"] * 3
    assert by_path(crawl, "reason") == {"/": "robots_http_500"}
    site.pages["/robots.txt"] = "<html><body>No rules here</body></html>"
    assert crawl.run().pages == 2


def test_robots_is_followed_through_redirects_and_read_afresh_by_refetch(serve, crawled):
    site = serve(chain(2) | {"/robots.txt": redirect("/rules"), "/rules": "User-agent: threshr\nDisallow: /1"})
    crawl = crawled(site)
    assert searchable(crawl) == {"/"}
    site.pages["/rules"] = ""
    assert crawl.run(refetch=True).pages == 2


@pytest.mark.parametrize(
    ("text", "path", "allowed"),
    [
        ("User-agent: *\nDisallow: /a\nAllow: /a/*/b$", "/a/1/b", True),
        ("User-agent: *\nDisallow: /a\nAllow: /a/*/b$", "/a/1/bc", False),
        ("User-agent: *\nDisallow: /*?sort=", "/list?sort=up", False),
        ("User-agent: *\nDisallow: /a\nUser-agent: x\nDisallow: /\nuser-agent: *\ndisallow:/b", "/b", False),
        ("User-agent: *\nDisallow: /\nUser-agent: Threshr/1.0\nDisallow:", "/a", True),
        ("User-agent: thresh\nDisallow: /", "/a", True),
        ("User-agent: *\nDisallow: /caf\u00e9", "/caf%C3%A9", False),
        ("User-agent: *\rDisallow: /a\r", "/a", False),
    ],
)
def test_robots_rules(text, path, allowed):
    assert RobotsRules(robots_text(text.encode())).allows(f"http://example.org{path}") is allowed


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["NoIndex, nofollow"], {"noindex", "nofollow"}),
        (["otherbot: noindex, nofollow", "threshr: nofollow"], {"nofollow"}),
        (["unavailable_after: 25 Jun 2010 15:00:00 PST, none"], {"noindex", "nofollow"}),
    ],
)
def test_x_robots_tag(values, expected):
    assert header_directives(values, {"threshr"}) & {"noindex", "nofollow"} == expected


directives = st.sampled_from(["Allow", "Disallow", "Crawl-delay", "Request-rate", "Visit-time", "Sitemap", "Host", ""])
values = st.lists(st.sampled_from([*"*$/%[(-:. #é1a", "inf", "nan", "1e999", "http://", "%zz"]), max_size=6).map(
    "".join
)


@given(st.lists(st.tuples(directives, values), max_size=8))
def test_no_robots_file_breaks_the_rule_for_our_own_token(lines):
    others = "".join(f"{name}: {value}\n" for name, value in lines)
    rules = RobotsRules(f"User-agent: *\n{others}Disallow: /x\nUser-agent: threshr\nDisallow: /private")
    assert not rules.allows("http://example.org/private") and rules.allows("http://example.org/x")
    assert 0 <= RobotsRules(f"User-agent: *\n{others}").crawl_delay < float("inf")


def test_many_wildcards_do_not_stall_the_match():
    assert RobotsRules("User-agent: *\nDisallow: /" + "*a" * 40 + "*b").allows("http://example.org/" + "a" * 500)


def test_retry_after_is_waited_for(serve, crawled):
    replies = iter([Reply(status=429, headers={"Retry-After": "2"}), article("home")])
    site = serve({"/": lambda _: next(replies)})
    assert searchable(crawled(site)) == {"/"}
    assert site.gaps[-1] >= 2


def test_a_long_retry_after_holds_even_against_refetch(serve, crawled):
    site = serve({"/": Reply(status=503, headers={"Retry-After": "3600"})})
    crawl = crawled(site)
    crawl.run(refetch=True)
    assert site.paths == ["/robots.txt", "/"]
    [host] = crawl.sql("from hosts")
    assert host["pause_reason"] == "retry_after" and host["paused_until"].timestamp() > time.time() + 3000


def test_a_dead_host_is_given_up_and_the_others_finish(serve, crawled):
    dead, live = serve({"*": lambda handler: None}), serve(village(6))
    crawl = crawled(live, *(dead.url(f"/{number}") for number in range(40)))
    assert len(searchable(crawl)) == 7
    assert len(dead.log) == 1 + 2 * 5


def test_a_few_bad_pages_do_not_hide_the_good_ones_behind_them(serve, crawled):
    bad = [f"/bad{number}" for number in range(7)]
    site = serve({"/": article("home", *bad, "/good"), "/good": article("good"), "*": lambda handler: None})
    assert searchable(crawled(site, noise__mode="off")) == {"/", "/good"}


def test_a_failing_url_is_tried_three_times_and_then_left_for_the_next_run(serve, crawled):
    site = serve({"/": article("home", "/bad"), "/bad": Reply(status=500)})
    crawl = crawled(site)
    assert site.paths.count("/bad") == 3
    site.pages["/bad"] = article("mended")
    assert crawl.run().totals.fetched == 1


def test_a_round_is_capped_in_time_and_the_rest_waits(serve, new_crawl):
    site = serve({"*": lambda handler: Reply(article(handler.path), wait=0.3)})
    crawl = new_crawl(*(site.url(f"/{number}") for number in range(8)), fetch__round_seconds=1)
    assert 0 < crawl.run(rounds=1).pages < 8
    assert crawl.run().pages == 8
    assert len(site.paths) == len(set(site.paths))


def test_a_slow_host_does_not_keep_a_round_open(serve, new_crawl):
    slow = serve({"*": lambda handler: Reply(article(handler.path), wait=0.5)})
    quick = [serve(chain(2)) for _ in range(3)]
    crawl = new_crawl(*quick, *(slow.url(f"/{number}") for number in range(50)), fetch__round_seconds=9)
    crawl.run(rounds=1)
    assert len(slow.log) < 12
