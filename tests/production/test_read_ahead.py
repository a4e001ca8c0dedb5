"""Pages that the workers read while a polite fetch waits."""

import threading
import uuid

import pytest

from sites import article, cli, started, wait_until
from threshr import Crawl
from threshr.execution import workers
from threshr.pages import cache
from threshr.pages.process import PageProcessor
from threshr.store.folder import CrawlFolder

DELAY = 0.05
FIRST, LATER = [f"/a{n}" for n in range(6)], [f"/b{n}" for n in range(70)]
SETTINGS = {"fetch.delay": DELAY, "fetch.round_seconds": 600, "fetch.timeout": 300, "dask.workers": 2}
SETTINGS["patterns.learn"] = False  # a trial would spread the later pages over several rounds
BANNER = '<div class="d"><p>The harvest supper is on Friday, and all are welcome to the hall.</p></div>'


def cache_files(location):
    return [name for name in CrawlFolder(location).storage.names("segments") if "/page_cache/" in name]


@pytest.fixture
def start(serve):
    """Start a crawl of three hosts, and learn their templates. The second round changes the last host's."""

    def first_round(location, may_end, **settings):
        def host(name, banner):
            pages = {path: article(name + path, *LATER[at::6], menu=FIRST) for at, path in enumerate(FIRST)}
            pages |= {path: article(name + path, FIRST[0], menu=FIRST) + banner for path in LATER}

            def answer(handler):
                if len(handler.server.log) > len(pages):  # with robots.txt, this is the last request
                    wait_until(may_end, pause=0.2)
                return pages[handler.path]

            return serve(dict.fromkeys(pages, answer))

        sites = [host("rye", ""), host("oats", ""), host("barley", BANNER)]
        seeds = [site.url(path) for site in sites for path in FIRST]
        crawl = Crawl.create(location, seeds, settings=SETTINGS | settings)
        for stage in ("generate", "fetch", "detect_noise", "parse", "update"):
            crawl.run_stage(stage)
        assert not cache_files(location)
        return crawl, sites

    return first_round


@pytest.fixture
def fetched(start, monkeypatch):
    """A crawl whose second round is read ahead on Dask. Its later stages run here, and list the bodies they read."""

    def fetch(location, **settings):
        crawl, _ = start(location, may_end=lambda: cache_files(location), **settings)
        crawl.run_stage("generate")
        with monkeypatch.context() as patch:
            patch.setattr(workers, "CLUSTER_WORTH_SECONDS", 0)
            crawl.run_stage("fetch")
        bodies_read, read = set(), PageProcessor.read
        monkeypatch.setattr(PageProcessor, "read", lambda self, at: bodies_read.add(at) or read(self, at))
        return crawl, bodies_read

    return fetch


def pages_and_links(crawl):
    pages = crawl.sql("select url, title, text, excluded_text, language, fields from pages order by url")
    return pages, crawl.sql("from links order by all")


@pytest.mark.parametrize("place", ["folder", "s3"])
def test_later_stages_use_what_was_read_ahead_and_give_the_same_pages(place, fetched, tmp_path, request):
    location, settings = tmp_path / "crawl", {}
    if place == "s3":
        location, url = request.getfixturevalue("s3").new_url(), request.getfixturevalue("opensearch_url")
        settings = {"index.backend": "opensearch", "index.url": url, "index.name": f"ahead-{uuid.uuid4().hex}"}
    crawl, bodies_read = fetched(location, **settings)
    assert crawl.run_stage("detect_noise").hosts_learnt == 3
    assert crawl.run_stage("parse").parsed == 3 * len(LATER)
    assert len(bodies_read) < 3 * len(LATER)
    crawl.run_stage("update")
    assert not cache_files(location)

    pages, links = pages_and_links(crawl)
    assert sum("harvest supper" in page["excluded_text"] for page in pages) == len(LATER)
    crawl.reparse()
    assert (pages, links) == pages_and_links(crawl)


def test_what_was_read_ahead_is_not_used_by_another_parser_or_under_other_settings(fetched, tmp_path, monkeypatch):
    crawl, bodies_read = fetched(tmp_path / "crawl")
    with monkeypatch.context() as patch:
        patch.setattr(cache, "PARSER_VERSION", -1)
        assert crawl.run_stage("detect_noise").pages_sampled == len(bodies_read)
    bodies_read.clear()
    report = Crawl(crawl.folder, settings={"noise.comments": False}).run_stage("parse")
    assert len(bodies_read) == report.parsed + report.reparsed


def test_a_crawl_that_is_killed_while_it_reads_ahead_goes_on_politely_and_leaves_nothing_behind(start, tmp_path):
    folder, is_killed = tmp_path / "crawl", threading.Event()
    crawl, sites = start(folder, may_end=is_killed.is_set)
    with started("crawl", "--dir", folder, "--set", "dask.scheduler=local"):
        wait_until(lambda: any(name.endswith(".parquet") for name in cache_files(folder)))
    is_killed.set()
    cli("crawl", "--dir", folder)

    assert not cache_files(folder)
    assert min(gap for site in sites for gap in site.gaps) >= DELAY
    pages, links = pages_and_links(crawl)
    assert len(pages) == 3 * len(FIRST + LATER)
    crawl.reparse()
    assert (pages, links) == pages_and_links(crawl)
