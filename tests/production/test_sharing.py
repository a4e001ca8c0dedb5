"""What a run's processes and rounds share, so that a page is read once."""

import os
from collections import Counter

from sites import by_path, found, village
from threshr.execution import workers
from threshr.noise import learning
from threshr.pages.process import PageProcessor
from threshr.store import scratch_cache
from threshr.store.folder import CrawlFolder
from threshr.store.scratch_cache import ScratchCache


def test_a_page_is_read_and_reduced_to_evidence_once_however_often_its_host_is_learnt(serve, new_crawl, monkeypatch):
    crawl, reads, reductions = new_crawl(serve(village(14)), generate__top_n=5), Counter(), Counter()
    read, reduce = PageProcessor.read, learning.page_evidence
    monkeypatch.setattr(PageProcessor, "read", lambda self, at: reads.update([at]) or read(self, at))
    monkeypatch.setattr(learning, "page_evidence", lambda page, *a: reductions.update([page.url]) or reduce(page, *a))
    assert crawl.run().rounds > 3
    assert len(reductions) >= 14 and set(reductions.values()) == {1}
    assert len(reads) >= 14 and set(reads.values()) == {1}


def test_neither_a_run_nor_a_reader_leaves_a_page_in_the_scratch_folder(serve, crawled):
    site = serve(village(8))
    crawl = crawled(site)
    crawl.explain(site.url())
    crawl.preview()
    assert [path for path in CrawlFolder(crawl.folder).scratch.rglob("*") if path.is_file()] == []


def test_a_full_cache_forgets_its_oldest_entries(tmp_path, monkeypatch):
    monkeypatch.setattr(scratch_cache, "MAX_BYTES", 3500)
    cache, entries = ScratchCache(CrawlFolder(tmp_path)), {f"page-{n}": os.urandom(1000) for n in range(5)}
    for name, content in entries.items():
        cache.put(name, content)
    assert [cache.get(name) for name in entries] == [None, None, *list(entries.values())[2:]]


def test_workers_that_start_in_mid_crawl_give_the_same_template_and_pages(serve, crawled, monkeypatch):
    site = serve(village(40))
    alone = crawled(site)
    monkeypatch.setattr(workers, "CLUSTER_WORTH_SECONDS", 0.05)
    monkeypatch.setattr(workers, "SMALL_JOB_SECONDS", 0.001)
    sent, queue = set(), workers.Workers.queue
    monkeypatch.setattr(workers.Workers, "queue", lambda self, f, *a: sent.add(f.__name__) or queue(self, f, *a))
    shared = crawled(site, dask__workers=2)
    assert sent >= {"gather_evidence", "parse_batch", "index_batch"}
    for column, view in (("[title, text, excluded_text, language]", "pages"), ("round(score, 9)", "urls")):
        assert by_path(shared, column, view) == by_path(alone, column, view)
    rules = "select region, example, pages from noise order by all"
    assert shared.sql(rules) == alone.sql(rules) != []
    word = by_path(alone, "text", "pages")["/"].split()[5]
    assert found(shared, word) == found(alone, word) != set()
