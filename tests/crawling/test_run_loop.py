"""What comes next in a run, and that every front end sees the same pending work."""

import logging
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from airflow_service import count_of
from sites import Reply, article, by_path, cli, found, searchable, village
from threshr import Crawl
from threshr.airflow.recrawl import recrawl_runs
from threshr.execution.workspace import Workspace
from threshr.operations.run import run_crawl
from threshr.rounds.writing import writing
from threshr.store.folder import CrawlFolder


def forbid(crawl, rule):
    settings = crawl.folder / "threshr.toml"
    settings.write_text(settings.read_text().replace("# rules = []", f"rules = ['{rule}']"))


def test_a_changed_filter_is_pending_for_status_and_for_airflows_schedule(serve, crawled):
    crawl = crawled(serve(village(4)))
    assert crawl.status().pending == () and recrawl_runs(crawl.folder.parent, 1, "tick", count_of()) == []
    forbid(crawl, "-p1")
    assert "apply the changed scope or filters" in cli("status", "--dir", crawl.folder).stdout
    assert len(recrawl_runs(crawl.folder.parent, 1, "tick", count_of())) == 1
    crawl.run()
    assert "/p1" not in found(crawl, "on") and crawl.status().pending == ()


def test_more_crawls_than_airflow_can_map_are_left_to_a_second_recrawl(tmp_path):
    for name in "abcd":
        Crawl.create(tmp_path / name, ["http://farm.invalid/"])
    *first, rest = recrawl_runs(tmp_path, 1, "tick", count_of(), limit=3)
    assert rest["trigger_dag_id"] == "threshr_recrawl"
    second = recrawl_runs(tmp_path, 1, rest["trigger_run_id"], count_of(), rest["conf"]["after"], limit=3)
    assert [run["conf"]["name"] for run in first + second] == list("abcd")


@pytest.mark.parametrize(
    "command",
    [
        lambda crawl, site: crawl.reparse(),
        lambda crawl, site: crawl.compact(),
        lambda crawl, site: crawl.remove(site.url("/p1")),
        lambda crawl, site: Crawl(crawl.folder, settings={"scope.deny_domains": ["127.0.0.1"]}).run(),
        lambda crawl, site: Crawl(crawl.folder, settings={"scope.rules": ["-."]}).run_stage("fetch"),
    ],
    ids=["reparse", "compact", "remove", "deny", "fetch"],
)
def test_an_open_round_fetches_nothing_for_maintenance_or_once_it_is_forbidden(serve, new_crawl, command):
    site = serve(village(4))
    crawl = new_crawl(site)
    crawl.run(rounds=1)
    assert crawl.run_stage("generate").urls >= 2
    site.log.clear()
    command(crawl, site)
    assert site.paths == []


def test_a_rule_that_is_written_while_a_round_fetches_holds_from_the_next_request(serve, new_crawl):
    site = serve({"*": lambda handler: article(handler.path)})
    crawl = new_crawl(*(site.url(path) for path in ("/a", "/b1", "/b2", "/c")))
    site.pages["/a"] = lambda handler: forbid(crawl, "-/b") or article("a")
    assert crawl.run().pages == 2 and site.paths == ["/robots.txt", "/a", "/c"]


def test_a_new_rewrite_applies_to_known_urls_and_remove_takes_the_one_that_is_named(serve, crawled):
    pages = {"/": article("home", "/a?sort=1", "/a?sort=2"), "/a": article("a")}
    site = serve(pages | {"/a?sort=1": article("one"), "/a?sort=2": article("two")})
    crawl = Crawl(crawled(site).folder, settings={"scope.rewrite": [[r"\?sort=\d", ""]]})
    site.log.clear()
    crawl.run(refetch=True)
    assert searchable(crawl) == {"/", "/a"} and sorted(site.paths) == ["/", "/a", "/robots.txt"]
    assert crawl.remove(site.url("/a?sort=1")) == 1 and searchable(crawl) == {"/", "/a"}
    assert by_path(crawl, "reason") == {"/": None, "/a": None, "/a?sort=1": "removed", "/a?sort=2": "rewritten"}


def test_a_run_under_a_clock_that_was_far_ahead_holds_nothing_up(serve, new_crawl, monkeypatch):
    site = serve({"/": article("home")})
    crawl, ahead = new_crawl(site), datetime.now(UTC) + timedelta(days=400)
    workspace = Workspace.open(CrawlFolder(crawl.folder))
    workspace.clock = lambda: ahead
    with monkeypatch.context() as patched, writing(workspace):
        patched.setattr("threshr.fetching.http.datetime", SimpleNamespace(now=lambda zone: ahead))
        run_crawl(workspace, rounds=1)
    assert crawl.run().totals.unchanged == 1
    assert crawl.status().next_fetch_at < datetime.now(UTC) + timedelta(days=30)


def test_a_repeated_add_moves_no_score(new_crawl, tmp_path):
    crawl, file = new_crawl(), tmp_path / "documents.jsonl"
    file.write_text('{"id": "1", "text": "rye"}\n{"id": "2", "text": "oats"}\n')
    crawl.add(file)
    scores = crawl.sql("select score, cash from urls order by url")
    assert crawl.add(file) == 2 and crawl.sql("select score, cash from urls order by url") == scores


def test_a_sitemap_on_another_host_is_read_and_that_hosts_pages_are_not(serve, crawled):
    site, bucket = serve({"/": article("home"), "/far": article("far")}), serve({"/own": article("own")})
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in (site.url("/far"), bucket.url("/own")))
    headers = {"Content-Type": "text/xml", "X-Robots-Tag": "noindex, nofollow"}
    bucket.pages |= {"/map.xml": Reply(f"<urlset>{entries}</urlset>", headers=headers)}
    bucket.pages["/robots.txt"] = f"Sitemap: {bucket.url('/its-own.xml')}"
    site.pages["/robots.txt"] = f"Sitemap: {bucket.url('/map.xml')}"
    assert searchable(crawled(site, fetch__allow_private=True)) == {"/", "/far"}
    assert bucket.paths == ["/robots.txt", "/map.xml"]


def test_stages_log_what_they_did_and_verbose_shows_it(serve, new_crawl, caplog):
    crawl = new_crawl(serve(village(3)))
    with caplog.at_level(logging.INFO, "threshr"):
        crawl.run(rounds=1)
    stages = {record.name.removeprefix("threshr.rounds.") for record in caplog.records}
    assert stages >= {"generate", "fetch", "detect_noise", "parse", "update", "threshr.search.indexing.stage"}
    assert "threshr.rounds" not in cli("crawl", "--dir", crawl.folder, "--rounds", 1).stderr
    assert "threshr.rounds.parse: Parsed" in cli("crawl", "--dir", crawl.folder, "--refetch", "--verbose").stderr
