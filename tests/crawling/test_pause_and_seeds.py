"""Pausing a crawl, and taking seeds out of it."""

import pytest

from sites import article, cli, searchable, started, wait_until
from threshr import Crawl, UsageError
from threshr.settings.loading import load_settings, parse_assignments
from threshr.store.folder import CrawlFolder
from threshr.store.unfinished_run import unfinished_run


def test_a_pause_stops_a_running_crawl_and_lasts_until_it_is_resumed(serve, new_crawl):
    site = serve({f"/{number}": article(number) for number in range(200)})
    crawl = new_crawl(*map(site.url, site.pages))
    with started("crawl", "--dir", crawl.folder, "--delay", "0.5", "--rounds", 3) as running:
        wait_until(lambda: len(site.log) > 2)
        crawl.pause()
        asked = len(site.log)
        assert "paused" in running.communicate()[1]
    assert len(site.log) <= asked + 1 and len(searchable(crawl)) == len(site.log) - 1

    asked = len(site.log)
    cli("pause", "--dir", crawl.folder)
    assert "threshr resume" in cli("crawl", "--dir", crawl.folder).stderr and len(site.log) == asked
    assert crawl.status().paused_at and "aused" in cli("status", "--dir", crawl.folder).stdout
    assert cli("resume", "--dir", crawl.folder).stderr.endswith(" --set fetch.delay=0.5 --rounds 2\n")
    assert crawl.run().pages == 200 and len(site.paths) == len(set(site.paths))
    assert unfinished_run(CrawlFolder(crawl.location)) is None


def test_a_run_keeps_the_settings_that_its_file_lacks_and_no_password(tmp_path):
    crawl = Crawl.create(tmp_path, settings={"fetch.delay": 2})
    kept = {"scope.rules": ["-\\.zip$", "+a,b"], "hosts.Example.org.delay": 3.5, "fetch.contact": "007"}
    others = {"fetch.delay": 2, "fetch.proxy": "http://ann:quince@127.0.0.1:9"}
    crawl.pause()
    Crawl(tmp_path, settings=kept | others).run()
    stopped = unfinished_run(CrawlFolder(tmp_path))
    assert load_settings(None, parse_assignments(stopped.overrides)) == load_settings(None, kept)
    assert stopped.withheld == ("fetch.proxy",) and "quince" not in repr(stopped)


def test_a_removed_seed_takes_its_pages_out_of_the_index_until_it_is_back(serve, crawled):
    paths = {"/a/": ["/a/1"], "/a/1": [], "/b/": ["/b/1"], "/b/1": []}
    site = serve({path: article(path, *links) for path, links in paths.items()})
    crawl = crawled(site.url("/a/"), site.url("/b/"), scope__within="prefix")
    assert cli("seeds", "--dir", crawl.folder).stdout.split() == [site.url("/a/"), site.url("/b/")]
    asked = len(site.log)
    cli("seeds", "--remove", site.url("/b/"), "--dir", crawl.folder)
    assert crawl.seeds() == [site.url("/a/")] and set(searchable(crawl)) == {"/a/", "/a/1"} and len(site.log) == asked
    for no_seed_or_the_last in ("/a/1", "/a/"):
        with pytest.raises(UsageError, match="seed"):
            crawl.remove_seeds([site.url(no_seed_or_the_last)])
    crawl.inject([site.url("/b/")])
    assert crawl.run().pages == 4
