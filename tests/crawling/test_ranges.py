"""A crawl that is split into ranges ends as one that is not. Ranges of 50 rows stand in for those of 250,000."""

import csv
import io
import random
import shutil
import time
from pathlib import Path

import duckdb
import pytest
from scipy.stats import spearmanr

from crawling.linked_site import PAGES, linked_pages
from sites import Reply, Site, article, by_path, cli, found, searchable, started
from threshr import Crawl
from threshr.store.folder import CrawlFolder

SETTINGS = {"fetch.delay": 0, "generate.top_n": 25, "patterns.learn": False}
SPLIT = {"store.range_rows": 50}
OWN = "(from urls where host != 'elsewhere.invalid')"


@pytest.fixture(scope="module")
def site():
    site = Site(linked_pages())
    yield site
    site.stop()


@pytest.fixture(scope="module")
def small(site, tmp_path_factory):
    crawl = Crawl.create(tmp_path_factory.mktemp("small"), [site.url("/p0")], settings=SETTINGS)
    crawl.run()
    return crawl


@pytest.fixture(scope="module")
def split(site, tmp_path_factory):
    crawl = Crawl.create(tmp_path_factory.mktemp("split"), [site.url("/p0")], settings=SETTINGS | SPLIT)
    while crawl.run(rounds=2).due:
        assert total_cash(crawl) == pytest.approx(1, abs=1e-9)
    return crawl


def copy_of(crawl, folder, **settings):
    return Crawl(shutil.copytree(crawl.folder, folder), settings=settings)


def total_cash(crawl):
    return crawl.sql("select sum(cash) as cash from urls")[0]["cash"]


def assert_alike(crawl, expected):
    """Scores follow the order of the fetches, which differs, so they agree only within a tolerance."""
    for column, view in (("[status, reason]", OWN), ("[text, duplicate_of]", "pages")):
        assert by_path(crawl, column, view) == by_path(expected, column, view)
    assert total_cash(crawl) == pytest.approx(1, abs=1e-9)
    ours, theirs = by_path(crawl, "score", OWN), by_path(expected, "score", OWN)
    pages = [f"/p{number}" for number in range(PAGES)]
    assert spearmanr([ours[path] for path in pages], [theirs[path] for path in pages]).statistic > 0.9
    assert sum(abs(ours[path] - theirs[path]) for path in pages) < 0.2 * sum(theirs[path] for path in pages)
    for query in ("see", "old3", "opy2"):  # the last two are only in anchors
        assert found(crawl, query) == found(expected, query) != set()
    assert crawl.status().pending == Crawl.verify(crawl.folder).problems == ()
    assert not CrawlFolder(crawl.folder).head().files.get("link_deltas")


def test_a_small_crawl_gives_the_rows_that_an_update_of_the_whole_table_gave(small):
    with Path(__file__).with_name("linked_site_rows.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert by_path(small, "status", OWN) == {row["path"]: row["status"] for row in rows}
    for column in ("score", "cash"):
        assert by_path(small, column, OWN) == pytest.approx({row["path"]: float(row[column]) for row in rows})
    assert not CrawlFolder(small.folder).head().is_split


def test_a_split_crawl_ends_as_a_small_one(split, small):
    assert len(CrawlFolder(split.folder).head().files["range_urls"]) > 1
    assert_alike(split, small)
    with duckdb.connect(split.folder / "crawl.duckdb", read_only=True) as shell:
        for query in ("select url, status, score, cash from urls", "select url, boost, text from pages"):
            assert sorted(shell.execute(query).fetchall()) == sorted(tuple(row.values()) for row in split.sql(query))


def test_a_split_crawl_survives_random_kills_on_dask(site, small, tmp_path):
    chance, folder = random.Random(3), tmp_path / "killed"
    Crawl.create(folder, [site.url("/p0")], settings=SETTINGS | SPLIT).run(rounds=3)
    for _ in range(4):
        before, wanted = set((folder / "state").rglob("*.parquet")), chance.randint(4, 30)
        with started("crawl", "--dir", folder) as process:
            while process.poll() is None and len(set((folder / "state").rglob("*.parquet")) - before) < wanted:
                time.sleep(0.003)
        assert total_cash(Crawl(folder)) == pytest.approx(1, abs=1e-9)
    said = cli("--verbose", "crawl", "--dir", folder, "--set", "dask.scheduler=local", "--set", "dask.workers=1").stderr
    assert "ranges on tls://" in said
    assert_alike(Crawl(folder), small)


def test_scores_that_are_settled_late_are_exact(small, site, tmp_path):
    crawls = copy_of(small, tmp_path / "one"), copy_of(small, tmp_path / "many", **SPLIT)
    for crawl in crawls:
        crawl.refetch([site.url(f"/p{number}") for number in (52, 55, 58)])
    assert CrawlFolder(crawls[1].folder).head().is_split
    for column in ("score", "cash"):
        assert by_path(crawls[1], column, OWN) == pytest.approx(by_path(crawls[0], column, OWN), abs=2e-4)


def test_a_round_writes_no_cold_row_and_a_raised_budget_goes_on(site, small, new_crawl):
    crawl = new_crawl(*(site.url(f"/p{n}") for n in range(PAGES)), settings=SETTINGS | SPLIT | {"generate.top_n": 2})
    folder = CrawlFolder(crawl.folder)
    before = folder.head().files
    for stage in ("generate", "fetch", "detect_noise", "parse", "update"):
        crawl.run_stage(stage)
    assert folder.head().files["range_urls"] == before["range_urls"] and folder.head().files["link_deltas"]
    assert Crawl(crawl.folder, settings={"scope.max_pages": 20, "generate.top_n": 25}).run().totals.fetched == 18
    Crawl(crawl.folder, settings={"generate.top_n": 100}).run()
    assert searchable(crawl) == searchable(small)


def test_a_cold_copy_comes_back_when_its_original_goes(serve, new_crawl):
    site = serve({f"/n{number}": article(f"n{number}") for number in range(60)})
    site.pages["/n7-again"] = site.pages["/n7"]
    crawl = new_crawl(*map(site.url, site.pages), settings=SPLIT)
    assert crawl.run().pages == 60
    site.pages["/n7"] = Reply(status=404)
    site.pages["/n9"] = site.pages["/n31"]
    crawl.refetch([site.url("/n7"), site.url("/n9")])
    assert {"/n7", "/n7-again", "/n9", "/n31"} & searchable(crawl) == {"/n7-again", "/n9"}
    assert Crawl.verify(crawl.folder).problems == ()


@pytest.mark.parametrize("settings", [{"scoring.method": "pagerank"}, {"focus.language": "en"}])
def test_what_needs_every_url_works_on_a_split_crawl(split, small, tmp_path, settings):
    crawls = [copy_of(crawl, tmp_path / name, **settings) for name, crawl in (("split", split), ("small", small))]
    for crawl in crawls:
        crawl.run()
        crawl.compact()
        assert crawl.run().rounds == 0 and crawl.status().pending == ()
    assert searchable(crawls[0]) == searchable(small)
    assert crawls[0].export(io.BytesIO(), "markdown") == len(searchable(small))
    if "scoring.method" in settings:
        assert by_path(crawls[0], "score", OWN) == pytest.approx(by_path(crawls[1], "score", OWN))


@pytest.mark.parametrize("table", ["range_urls", "range_documents"])
def test_a_lost_file_of_a_split_crawl_is_named_and_mended(split, small, tmp_path, table):
    crawl = copy_of(split, tmp_path / "crawl", **{"store.range_rows": 500})
    file = crawl.folder / CrawlFolder(crawl.folder).head().files[table][0].name
    file.unlink()
    assert file.name in cli("status", "--dir", crawl.folder, status=1).stderr
    assert Crawl.verify(crawl.folder, repair=True).problems == ()
    crawl.run()
    assert searchable(crawl) == searchable(small)


def test_a_long_chain_names_few_files_and_loses_no_page(serve, crawled):
    site = serve({"/": article("home", "/c0")} | {f"/c{n}": article(f"c{n}", f"/c{n + 1}") for n in range(19)})
    crawl = crawled(site)
    files = CrawlFolder(crawl.folder).head().files
    assert max(map(len, files.values())) <= 18 and any(file.origins for file in files["responses"])
    assert crawl.export(io.BytesIO(), "markdown") == len(crawl.sql("from changes")) == crawl.reparse() == 20
    assert crawl.explain(site.url("/c2")).blocks and Crawl.verify(crawl.folder).problems == ()
    with duckdb.connect(crawl.folder / "crawl.duckdb", read_only=True) as shell:
        assert shell.execute("select count(*), (select count(*) from links) from pages").fetchone() == (20, 20)
