"""Migrations, and work that an upgrade of the code makes pending."""

import hashlib
import io
import logging
import signal
import subprocess
import sys
import tarfile
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pytest

from sites import by_path, found, searchable, village
from threshr import Crawl, ThreshrError, UsageError
from threshr.store.folder import CrawlFolder, commit_name
from threshr.store.manifest import FORMAT_VERSION


def old_crawl(folder, format=1):
    with tarfile.open(Path(__file__).with_name("fixtures") / f"format-{format}.tar.xz") as stored:
        stored.extraction_filter = getattr(tarfile, "data_filter", None)
        stored.extractall(folder)
    return Crawl(folder / "crawl")


def checksums(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and "lock" not in file.name)
    return {file: hashlib.sha256(file.read_bytes()).digest() for file in files}


def test_readers_open_an_old_crawl_without_writing_to_it(tmp_path):
    crawl = old_crawl(tmp_path)
    before = checksums(crawl.folder)
    assert crawl.status().pages == crawl.export(io.BytesIO(), "markdown") > 3
    assert crawl.status().pending[0] == "upgrade the crawl from format 1"
    assert crawl.explain("http://village.invalid/p1").blocks and crawl.sql("from fetches")
    assert Crawl.verify(crawl.folder).problems == () and checksums(crawl.folder) == before


@pytest.mark.parametrize("format", [1, 2])
def test_an_old_index_is_not_searched_until_it_is_built_anew(tmp_path, format):
    crawl = old_crawl(tmp_path, format)
    with pytest.raises(ThreshrError, match=r"another version.*\n.*run `threshr index`"):
        crawl.search("on")
    assert "build the index anew, since another version of threshr built it" in crawl.status().pending
    crawl.run_stage("index")
    assert found(crawl, "on") == searchable(crawl) != set()
    assert not (crawl.folder / "ledgers").exists() and len(list((crawl.folder / "index").iterdir())) == 1


UPGRADE_AND_DIE = """
import os, signal, sys
from threshr import Crawl
from threshr.store.local_storage import LocalStorage

writes = int(sys.argv[2])

def fatal(real):
    def counted(*given, **options):
        global writes
        if (writes := writes - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return real(*given, **options)
    return counted

LocalStorage.write, LocalStorage.writing = fatal(LocalStorage.write), fatal(LocalStorage.writing)
Crawl(sys.argv[1]).run_stage("index")
"""


@pytest.mark.parametrize(("format", "step"), [(1, 2), ("2-split", 7)])
def test_a_migration_that_is_killed_is_resumed(tmp_path, format, step):
    expected, crawl = old_crawl(tmp_path / "whole", format), old_crawl(tmp_path / "killed", format)
    pages, kills = by_path(crawl, "text", "pages"), 0
    while CrawlFolder(crawl.folder).head().format < FORMAT_VERSION:
        kills += 1
        child = subprocess.run([sys.executable, "-c", UPGRADE_AND_DIE, crawl.folder, str(kills * step)])
        assert child.returncode == -signal.SIGKILL and by_path(crawl, "text", "pages") == pages
    for one in (expected, crawl):
        one.run(rounds=0)
    assert kills > 2 and by_path(crawl, "text", "pages") == by_path(expected, "text", "pages")
    assert len(by_path(crawl, "text", "pages")) > len(pages)  # what the open round had fetched
    assert Crawl.verify(crawl.folder).problems == ()


@pytest.mark.parametrize(("format", "error"), [(1, "was upgraded"), (2, "No files found")])
def test_a_shell_that_stays_open_through_a_migration_fails_rather_than_seeing_an_empty_crawl(tmp_path, format, error):
    crawl = old_crawl(tmp_path, format)
    with duckdb.connect(crawl.folder / "crawl.duckdb") as shell:
        crawl.run(rounds=0)
        with pytest.raises(duckdb.Error, match=error):
            shell.execute("from pages").fetchall()
    crawl.run(rounds=0)
    with duckdb.connect(crawl.folder / "crawl.duckdb") as shell:
        assert len(shell.execute("from pages").fetchall()) == len(crawl.sql("from pages"))


def test_an_upgrade_redoes_parses_templates_and_the_index_and_is_no_change_of_the_site(
    serve, crawled, monkeypatch, caplog
):
    site = serve(village(8))
    crawl, before = crawled(site), datetime.now(UTC)
    site.log.clear()
    for module in ("rounds.parse", "execution.parameters", "rounds.pending_work"):
        monkeypatch.setattr(f"threshr.{module}.PARSER_VERSION", 99)
    monkeypatch.setattr("threshr.pages.process.language_of", lambda *given: "nl")
    monkeypatch.setattr("threshr.search.embedded.EmbeddedBackend.version", 99)
    assert crawl.status().pending[:2] == ("learn the templates of 1 hosts", "parse 9 stored pages again")
    with caplog.at_level(logging.WARNING, "threshr"):
        assert crawl.run().index.upserts == 9
    assert "9 pages were parsed by another version" in caplog.text and "Building the index anew" in caplog.text
    assert site.log == [] and set(by_path(crawl, "language", "pages").values()) == {"nl"}
    assert crawl.export(io.BytesIO(), since=before) == 0 and crawl.status().pending == ()


def test_a_newer_normaliser_is_refused(new_crawl):
    crawl = new_crawl()
    commit = crawl.folder / commit_name(0)
    commit.write_text(commit.read_text().replace('"normaliser":1', '"normaliser":99'))
    with pytest.raises(UsageError, match="upgrade threshr"):
        Crawl(crawl.folder)
