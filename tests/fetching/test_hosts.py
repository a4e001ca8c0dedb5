"""Many hosts, failing hosts, and what may be asked of them."""

import resource
import time

import pytest

from sites import Reply, article, by_path, cli, searchable
from threshr.fetching import connections, credentials, host_queue, http
from threshr.fetching.partition import Partition
from threshr.fetching.robots import RobotsRules
from threshr.records.fetching import FetchRequest, HostState, RobotsFile
from threshr.settings import FetchSettings, Settings
from threshr.urls.normalise import Normaliser


def test_more_hosts_than_open_files(serve, tmp_path):
    proxy = serve({"*": lambda handler: "" if handler.path.endswith("robots.txt") else article(handler.path)})
    (tmp_path / "seeds.txt").write_text("".join(f"http://h{number}.invalid/\n" for number in range(300)))
    cli(
        *("crawl", tmp_path / "seeds.txt", "--dir", tmp_path / "crawl", "--set", f"fetch.proxy={proxy.origin}"),
        *("--set", "dask.workers=1", "--set", "noise.mode=off"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200)),
    )
    assert cli("sql", "select count(*) from pages", "--dir", tmp_path / "crawl").stdout.split()[-1] == "300"


@pytest.mark.parametrize(("prefix", "listed"), [("/blog/", 1000), ("/blog/", 8), ("/blog-", 1000)])
def test_a_dead_section_costs_only_itself(serve, crawled, prefix, listed):
    dead, good = [f"{prefix}{n}" for n in range(16)], [f"/docs{prefix[-1]}{n}" for n in range(4)]
    pages = {path: article(path) for path in good} | dict.fromkeys(dead, Reply(status=502))
    site = serve(pages | {"/": article("home", *dead, *good)})
    crawl = crawled(site, generate__per_host=listed, fetch__tries=1, noise__mode="off")
    assert searchable(crawl) == {"/", *good}
    assert {path for path, reason in by_path(crawl, "reason").items() if reason == "http_502"} == set(dead)
    assert crawl.sql("select pause_reason from hosts") == [{"pause_reason": None}]


def queue_for(site, paths, state=None, **partition):
    settings, recorded = Settings(fetch=FetchSettings(delay=0, tries=1)), []
    shared = Partition(
        settings, time.time(), recorded.append, Normaliser().resolve, bool, lambda url: False, set(), **partition
    )
    watchdog = connections.Watchdog()
    watchdog.stop()
    client = http.HttpClient(settings, watchdog, credentials.SeedHosts([site.url()]))
    requests = [FetchRequest(site.url(path), site.host) for path in paths]
    return host_queue.HostQueue(shared, client, [state or HostState(site.host)], requests), recorded


def drain(queue):
    while queue.ready_at() is not None:
        queue.take_turn()
    queue.close()


def test_a_host_whose_working_page_fails_too_is_given_up(serve):
    site, paths = serve({"*": Reply(status=502)}), [f"/{n}/page" for n in range(30)]
    state = HostState(site.host)
    queue, recorded = queue_for(site, paths, state, working_url=lambda host: site.url("/home"))
    drain(queue)
    assert site.paths == ["/robots.txt", *paths[:7], "/home"] and state.silent_rounds == 1
    assert site.url("/home") not in [response.url for response in recorded]


def test_a_url_that_is_forbidden_while_it_waits_is_neither_requested_nor_recorded(serve):
    site = serve({"*": "rye"})
    queue, recorded = queue_for(site, ["/a", "/b", "/c"], is_allowed=lambda url: not (site.log[1:] and "/b" in url))
    drain(queue)
    assert site.paths == ["/robots.txt", "/a", "/c"]
    assert [response.url for response in recorded] == list(map(site.url, site.paths))
    drain(queue_for(site, ["/a"], is_allowed=lambda url: False)[0])
    assert len(site.paths) == 3


def test_times_stored_by_a_clock_that_was_ahead_are_not_waited_for(serve):
    site, later = serve({"/": "rye"}), time.time() + 7200
    state = HostState(site.host, next_allowed_at=later, robots=[RobotsFile(site.origin, None, later, "timeout")])
    queue, _ = queue_for(site, ["/"], state)
    assert queue.ready_at() <= time.monotonic()
    drain(queue)
    assert site.paths == ["/robots.txt", "/"]


@pytest.mark.parametrize(
    ("text", "path", "allowed"),
    [
        ("User-agent: threshr\nCrawl-delay: 2\nUser-agent: other\nDisallow: /a", "/a", False),
        ("User-agent: *\nNoindex: /b\nUser-agent: other\nDisallow: /a", "/a", False),
        ("User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /a", "/a", True),
        ("User-agent: *\nDisallow: /\nAllow: /index.html", "/", False),
        ("User-agent: *\nDisallow: /\nAllow: /index.html", "/index.html?a", True),
        ("User-agent: *\nDisallow: /\n\nUser-agent: threshr", "/a", True),
        ("Disallow: /a\nUser-agent: *\nDissallow /b # why", "/b", False),
        ("Disallow: /a\nUser-agent: *\nDisallow: /b", "/a", True),
    ],
)
def test_robots_groups_are_those_of_the_rfc(text, path, allowed):
    assert RobotsRules(text).allows(f"http://example.org{path}") is allowed


def test_each_robot_keeps_its_own_delay_and_sitemaps_belong_to_none():
    rules = RobotsRules("User-agent: *\nCrawl-delay: 2\nSitemap: /a.xml # all\nUser-agent: other\nCrawl-delay: 900")
    assert (rules.crawl_delay, rules.sitemaps) == (2, ["/a.xml"])
