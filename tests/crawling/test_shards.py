"""A crawl in many shards ends as one in a single shard. Shards of a few rows stand in for those of 30,000."""

import io
import random
import shutil
import time

import duckdb
import pytest
from scipy.stats import spearmanr

from crawling.linked_site import PAGES, linked_pages
from sites import Reply, Site, article, cli, searchable, started
from threshr import Crawl
from threshr.store.folder import CrawlFolder

SETTINGS = {"fetch.delay": 0}
TINY = {"store.range_rows": 40}
OWN = "urls where host != 'elsewhere.invalid'"


@pytest.fixture(scope="module")
def sites():
    """Each links to the next, and all have one page in common."""
    sites = [Site({}) for _ in range(3)]
    for name, site, neighbour in zip("abc", sites, sites[1:] + sites[:1], strict=True):
        site.pages |= linked_pages(name, neighbour.origin) | {"/p29": article("the same everywhere")}
    yield sites
    for site in sites:
        site.stop()


def created(folder, sites, **settings):
    return Crawl.create(folder, [site.url("/p0") for site in sites], settings=SETTINGS | settings)


@pytest.fixture(scope="module")
def whole(sites, tmp_path_factory):
    crawl = created(tmp_path_factory.mktemp("whole"), sites)
    crawl.run()
    assert len(head(crawl).shards) == 1
    return crawl


@pytest.fixture(scope="module")
def sharded(sites, tmp_path_factory):
    crawl, totals = created(tmp_path_factory.mktemp("sharded"), sites, **TINY, **{"generate.top_n": 6}), []
    crawl.run(on_progress=lambda progress: progress.stage == "parse" and totals.append(total_cash(crawl)))
    assert totals == pytest.approx([3] * len(totals), abs=1e-9)
    return crawl


def head(crawl):
    return CrawlFolder(crawl.folder).head()


def copy_of(crawl, folder, **settings):
    return Crawl(shutil.copytree(crawl.folder, folder), settings=settings)


def total_cash(crawl):
    return crawl.sql("select sum(cash) as cash from urls")[0]["cash"]


def by_url(crawl, column, view):
    return {row["url"]: row["value"] for row in crawl.sql(f"select url, {column} as value from {view}")}


def assert_alike(crawl, expected):
    """Scores follow the order of the fetches, which differs, so only their order is compared."""
    for column, view in (("[status, reason]", OWN), ("[text, kind, duplicate_of, near_duplicate_of]", "pages")):
        assert by_url(crawl, column, view) == by_url(expected, column, view)
    assert total_cash(crawl) == pytest.approx(3, abs=1e-9)
    ours, theirs = by_url(crawl, "score", OWN), by_url(expected, "score", OWN)
    assert spearmanr([ours[url] for url in theirs], list(theirs.values())).statistic > 0.8
    for query in ("see", "old1", "copy2"):  # the last two are only in anchors
        found = [{hit.url for hit in one.search(query, limit=100)} for one in (crawl, expected)]
        assert found[0] == found[1] != set()
    assert crawl.status().pending == Crawl.verify(crawl.folder).problems == ()
    assert "inbox" not in head(crawl).files


def test_a_crawl_in_many_shards_ends_as_one_in_a_single_shard(sharded, whole):
    assert len(head(sharded).shards) > 2
    assert_alike(sharded, whole)
    assert len(sharded.sql("from pages where ends_with(url, '/p29') and duplicate_of is null")) == 1


def test_it_does_so_after_random_kills(sites, whole, tmp_path):
    chance, crawl = random.Random(3), created(tmp_path, sites, **TINY)
    crawl.run(rounds=2)
    for _ in range(3):
        before, wanted = set((tmp_path / "state").rglob("*.parquet")), chance.randint(2, 20)
        with started("crawl", "--dir", tmp_path) as process:
            while process.poll() is None and len(set((tmp_path / "state").rglob("*.parquet")) - before) < wanted:
                time.sleep(0.003)
        assert total_cash(crawl) == pytest.approx(3, abs=1e-9)
    crawl.run()
    assert_alike(crawl, whole)


def one_round(crawl):
    """With no catch-up after it."""
    for stage in ("generate", "fetch", "detect_noise", "parse", "update"):
        crawl.run_stage(stage)


def test_a_round_or_a_seed_rewrites_only_its_own_shards_and_the_views_show_the_rest(serve, new_crawl):
    paths = [f"/n{number}" for number in range(60)]
    site = serve({"/": article("home", *paths), "*": lambda handler: article(handler.path, *paths[::7], "/late")})
    crawl = new_crawl(site, settings=TINY | {"generate.top_n": 1})
    one_round(crawl)
    for change in (one_round, lambda crawl: crawl.inject(site.url("/zebra"))):
        before = set(head(crawl).files["shard_urls"])
        change(crawl)
        assert 0 < len(before - set(head(crawl).files["shard_urls"])) <= 2 < len(before) / 4
    assert head(crawl).files["inbox"] and total_cash(crawl) == pytest.approx(2)
    with duckdb.connect(crawl.folder / "crawl.duckdb", read_only=True) as shell:
        query = "select url, status, reason, score, cash from urls order by url"
        assert shell.execute(query).fetchall() == [tuple(row.values()) for row in crawl.sql(query)]

    assert Crawl(crawl.folder, settings={"scope.max_pages": 20, "generate.top_n": 25}).run().totals.fetched == 18
    assert Crawl(crawl.folder, settings={"generate.top_n": 100}).run().pages == 63
    assert len(set(site.paths)) == len(site.paths)
    assert len(head(crawl).shards) == 1  # what was fetched from one host is never cut


def test_a_seed_that_widens_the_scope_admits_urls_in_any_shard(sites, tmp_path):
    crawl = created(tmp_path, sites[:1], **TINY)
    crawl.run()
    refused = f"from urls where host = '{sites[1].host}' and reason = 'out_of_scope'"
    assert len(crawl.sql(refused)) > 10
    crawl.inject(sites[1].url("/p0"))
    assert crawl.sql(refused) == []


def test_what_a_closed_shard_is_owed_is_exact(serve, new_crawl, tmp_path):
    """Its hosts link only to themselves, so nothing but the dividend and the fading reaches them."""
    pages = {f"/n{number}": f"/n{number * 3 % 7}" for number in range(7)}
    sites = [serve({path: article(f"{name}{path}", to) for path, to in pages.items()}) for name in "abc"]
    first = new_crawl(*(site.url(path) for site in sites for path in pages))
    first.run()
    crawls = copy_of(first, tmp_path / "one"), copy_of(first, tmp_path / "many", **{"store.range_rows": 16})
    for crawl in crawls:
        for site in sites[:2]:
            crawl.refetch(site.url("/n"), prefix=True)
    assert len(head(crawls[1]).shards) == 3
    for column in ("score", "cash"):
        assert by_url(crawls[1], column, "urls") == pytest.approx(by_url(crawls[0], column, "urls"), rel=1e-9)


def test_a_copy_in_another_shard_comes_back_when_its_original_goes(serve, new_crawl):
    sites = sorted((serve({}) for _ in range(2)), key=lambda site: site.host)
    for site in sites:
        site.pages |= {f"/n{number}": article(f"{site.host}{number}") for number in range(8)} | {"/n7": article("twin")}
    crawl = new_crawl(*(site.url(path) for site in sites for path in site.pages), store__range_rows=10)
    assert crawl.run().pages == 15 and len(head(crawl).shards) == 2
    [copy] = crawl.sql("select url, duplicate_of from pages where not searchable")
    assert crawl.refetch(copy["url"]).pages == 15
    next(site for site in sites if site.url("/n7") == copy["duplicate_of"]).pages["/n7"] = Reply(status=404)
    assert crawl.refetch(copy["duplicate_of"]).pages == 15
    assert [hit.url for hit in crawl.search("twin")] == [copy["url"]]


@pytest.mark.parametrize("settings", [{"scoring.method": "pagerank"}, {"focus.language": "en"}])
def test_what_needs_every_url_works_on_many_shards(sharded, whole, tmp_path, settings):
    crawls = [copy_of(crawl, tmp_path / name, **settings) for name, crawl in (("many", sharded), ("one", whole))]
    for crawl in crawls:
        crawl.run()
    crawls[0].compact()
    assert crawls[0].run().rounds == 0 and crawls[0].status().pending == ()
    assert by_url(crawls[0], "searchable", "pages") == by_url(whole, "searchable", "pages")
    assert crawls[0].export(io.BytesIO(), "markdown") == 3 * PAGES - 2
    if "scoring.method" in settings:
        assert by_url(crawls[0], "score", OWN) == pytest.approx(by_url(crawls[1], "score", OWN))


@pytest.mark.parametrize("table", ["shard_urls", "documents"])
def test_a_lost_shard_is_named_and_mended_and_the_others_are_not_fetched_again(sharded, whole, sites, tmp_path, table):
    crawl = copy_of(sharded, tmp_path / "crawl", **{"generate.top_n": 100})
    file = crawl.folder / max(head(crawl).files[table], key=lambda file: file.rows).name
    file.unlink()
    assert file.name in cli("status", "--dir", crawl.folder, status=1).stderr
    assert Crawl.verify(crawl.folder, repair=True).problems == ()
    for site in sites:
        site.log.clear()
    crawl.run()
    assert by_url(crawl, "searchable", "pages") == by_url(whole, "searchable", "pages")
    assert sum(bool(site.log) for site in sites) == (table == "shard_urls")


def test_a_long_chain_names_few_files_and_loses_no_page(serve, crawled):
    site = serve({"/": article("home", "/c0")} | {f"/c{n}": article(f"c{n}", f"/c{n + 1}") for n in range(19)})
    crawl = crawled(site)
    files = head(crawl).files
    assert max(map(len, files.values())) <= 18 and any(file.origins for file in files["responses"])
    assert crawl.export(io.BytesIO(), "markdown") == len(crawl.sql("from changes")) == len(searchable(crawl)) == 20
    assert crawl.reparse() == 20 and crawl.explain(site.url("/c2")).blocks and Crawl.verify(crawl.folder).problems == ()
    with duckdb.connect(crawl.folder / "crawl.duckdb", read_only=True) as shell:
        assert shell.execute("select count(*), (select count(*) from links) from pages").fetchone() == (20, 20)
