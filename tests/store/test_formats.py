"""A crawl that was stored by a release opens whole in this one.

To keep a new format's crawl: KEEP_FORMAT=1 pytest tests/store/test_formats.py
"""

import io
import os
import tarfile
import time
import uuid
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest

from sites import Reply, article, by_path, found, redirect, searchable, village
from threshr import Crawl
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import FORMAT_VERSION
from threshr.store.schemas import DROPPED, FORMAT_2, TABLES
from threshr.store.sql_files import no_rows

FIXTURES = Path(__file__).with_name("fixtures")
ORIGIN = "http://village.invalid"  # served through a proxy, so that the stored URLs hold no port


def proxy_settings(serve, size=12):
    pages = {path: Reply(page, headers={"ETag": '"1"'}) for path, page in village(size).items()}
    pages |= {"/p5": redirect("/moved"), "/moved": article("moved", "/p11"), "/p4": Reply(status=404)}
    proxy = serve({ORIGIN + path: page for path, page in pages.items()})
    return proxy, {"fetch.proxy": proxy.origin}


def keep(serve, folder, archive):
    """Three rounds, and a fourth that is fetched and still open."""
    Crawl.create(folder, [ORIGIN], settings={"fetch.delay": 0})
    crawl = Crawl(folder, settings=proxy_settings(serve)[1])
    crawl.run(rounds=3)
    crawl.compact()
    crawl.run_stage("generate")
    crawl.run_stage("fetch")

    def anonymous(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(archive, "w:xz") as out:
        out.add(folder, "crawl", filter=anonymous)


def unpacked(version, folder):
    with tarfile.open(FIXTURES / f"format-{version}.tar.xz") as stored:
        stored.extraction_filter = getattr(tarfile, "data_filter", None)
        stored.extractall(folder)
    return folder / "crawl"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_crawl_opens_and_goes_on(serve, tmp_path, version):
    archive = FIXTURES / f"format-{version}.tar.xz"
    if os.environ.get("KEEP_FORMAT") and version == FORMAT_VERSION:
        keep(serve, tmp_path / "new", archive)
    unpacked(version, tmp_path)
    proxy, settings = proxy_settings(serve)
    crawl = Crawl(tmp_path / "crawl", settings=settings)

    before = searchable(crawl)
    assert {"/", "/p1", "/p2", "/moved"} <= before
    assert "parish" not in by_path(crawl, "text", "pages")["/p1"]
    assert crawl.export(io.BytesIO(), "warc") == len(before)
    with duckdb.connect(crawl.folder / "crawl.duckdb") as shell:
        assert shell.execute("select count(*) from pages").fetchall() == [(len(before),)]

    assert crawl.run().totals.fetched > 0 and searchable(crawl) > before
    assert crawl.run(refetch=True).totals.changed == 0 and any(asked.status == 304 for asked in proxy.log)
    assert found(crawl, "on") == searchable(crawl)
    assert sum(by_path(crawl, "cash").values()) == pytest.approx(1)


def goes_on_with_nothing_fetched_again(crawl, proxy):
    """The open round's responses count as fetched, though no commit holds them yet.

    A fixture ages, so that its pages come due. What must hold on any day is that each keeps its turn.
    """
    texts, fetched = by_path(crawl, "text", "pages"), set(by_path(crawl, "1", "fetches"))
    crawl.run(rounds=0)
    assert proxy.log == [] and set(by_path(crawl, "1", "fetches")) > fetched
    fetched, waits = set(by_path(crawl, "1", "fetches")), by_path(crawl, "epoch(next_fetch_at - fetched_at)")
    assert min(waits[path] for path in fetched) >= timedelta(days=7).total_seconds()
    turns = by_path(crawl, "epoch(next_fetch_at)")
    assert crawl.run().due == 0
    assert all(turns[path] <= time.time() for path in fetched & {url.removeprefix(ORIGIN) for url in proxy.paths})
    assert texts.keys() < searchable(crawl) == found(crawl, "on")
    assert sum(by_path(crawl, "cash").values()) == pytest.approx(1)
    assert CrawlFolder(crawl.location).head().format == FORMAT_VERSION


def test_a_crawl_that_was_split_into_ranges_opens_whole(serve, tmp_path):
    """The last release of format 2 left it with rows of every sort: hot, in ranges, and in deltas."""
    proxy, settings = proxy_settings(serve, 40)
    crawl = Crawl(unpacked("2-split", tmp_path), settings=settings | {"generate.top_n": 100})
    assert [len(crawl.sql(f"from {view}")) for view in ("urls", "pages", "links")] == [41, 30, 118]
    goes_on_with_nothing_fetched_again(crawl, proxy)
    assert crawl.sql("from urls where status = 'new'") == [] and Crawl.verify(crawl.folder).problems == ()


@pytest.mark.parametrize(("version", "size"), [(1, 12), ("2-split", 40)])
def test_a_stored_crawl_goes_on_in_s3(serve, s3, opensearch_url, tmp_path, version, size):
    (proxy, settings), folder, url = proxy_settings(serve, size), unpacked(version, tmp_path), s3.new_url()
    for file in filter(Path.is_file, folder.rglob("*")):
        s3.put(f"{url}/{file.relative_to(folder)}", file.read_bytes())
    settings |= {"index.backend": "opensearch", "index.url": opensearch_url, "index.name": f"old-{uuid.uuid4().hex}"}
    goes_on_with_nothing_fetched_again(Crawl(url, settings=settings | {"generate.top_n": 100}), proxy)


@pytest.mark.parametrize("table", ["hot_urls", "range_documents"])
def test_a_damaged_crawl_of_an_older_format_is_repaired(tmp_path, table):
    folder = unpacked("2-split", tmp_path)
    pages = searchable(Crawl(folder))
    (folder / CrawlFolder(folder).head().files[table][0].name).unlink()
    assert Crawl.verify(folder, repair=True).problems == () and searchable(Crawl(folder)) >= pages


def test_a_stored_table_only_ever_gains_columns(tmp_path):
    """Any other change needs a new format and a migration."""
    checked, db = set(), duckdb.connect()
    for version in range(1, FORMAT_VERSION + 1):
        folder = CrawlFolder(unpacked(version, tmp_path / str(version)))
        for table, files in folder.head().files.items():
            for file in files[:1] if table not in FORMAT_2 else ():
                scan = "describe from read_parquet(?, hive_partitioning = false)"
                stored = [row[:2] for row in db.execute(scan, [folder.where(file.name)]).fetchall()]
                stored = [row for row in stored if version == FORMAT_VERSION or row[0] != DROPPED.get(table)]
                now = [row[:2] for row in db.execute(f"describe from {no_rows(TABLES[table]).source}").fetchall()]
                assert stored == now[: len(stored)]
                checked.add(table)
    assert checked >= {"shard_urls", "documents", "models", "responses", "parses", "outlinks"}
