import csv
import io
import json
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from warcio import ArchiveIterator

from sites import THRESHR, Site, article, cli, village
from threshr import Crawl, UsageError
from threshr.store.sql_files import ready_queries

MENU = ("/", "/menu-only")


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    pages = village(8)
    pages["/p6"] = article("p6", "/broken", "/copy", menu=MENU).replace("On p6", "=1+1 \x1b[31m")
    pages["/copy"] = pages["/p7"]
    site, folder = Site(pages), tmp_path_factory.mktemp("done")
    result = cli("crawl", site.url(), "--dir", folder, "--delay", 0)
    site.stop()
    return site, folder, result


def lines(done, *words):
    return [json.loads(line) for line in cli(*words, "--dir", done[1]).stdout.splitlines()]


def test_the_report_says_what_was_fetched_what_was_skipped_and_what_is_next(done):
    result = done[2]
    assert result.stdout == ""
    for words in ("10 fetched, 1 gone", "9 searchable pages", "answered 404 Not Found", "Next: threshr search"):
        assert words in result.stderr


def test_export_gives_each_searchable_page_once(done):
    pages = lines(done, "export", "--format", "jsonl")
    assert len(pages) == 9 and all(
        page["text"].startswith(("On ", "=1+1")) and page["language"] == "en" for page in pages
    )
    assert len(lines(done, "export", "--format", "jsonl", "--duplicates")) == 10


def test_crawled_text_is_no_formula_in_csv_and_no_escape_on_a_terminal(done):
    for command in (["export"], ["sql", "from pages"]):
        rows = csv.DictReader(io.StringIO(cli(*command, "--format", "csv", "--dir", done[1]).stdout))
        assert any(row["title"].startswith("'=1+1") for row in rows)
    table = cli("sql", "select chr(27) || title from pages", "--dir", done[1]).stdout
    assert "=1+1" in table and "\x1b" not in table


def test_parquet_markdown_and_chunks(done, tmp_path):
    cli("export", "--format", "parquet", "--output", tmp_path / "pages.parquet", "--dir", done[1])
    assert pq.read_table(tmp_path / "pages.parquet").num_rows == 9
    markdown = cli("export", "--format", "markdown", "--dir", done[1]).stdout
    assert markdown.count("\n# On ") == 8 and "\n# =1+1 " in markdown and "parish" not in markdown
    chunks = lines(done, "export", "--chunks", "--chunk-words", 1000)
    assert len(chunks) == 9 and all(chunk["headings"][0].startswith(("On ", "=1+1")) for chunk in chunks)


def test_a_warc_is_read_by_warcio_and_cleans_to_the_same_text(done, tmp_path):
    site, folder, _ = done
    warc = tmp_path / "pages.warc.gz"
    cli("export", "--format", "warc", "--duplicates", "-o", warc, "--dir", folder)
    with warc.open("rb") as file:
        records = (r for r in ArchiveIterator(file, check_digests="raise") if r.rec_type == "response")
        bodies = {r.rec_headers["WARC-Target-URI"]: r.content_stream().read().decode() for r in records}
    assert bodies == {site.url(path): page for path, page in site.pages.items()}
    cleaned = {page["url"]: page["text"] for page in map(json.loads, cli("clean", warc).stdout.splitlines())}
    assert cleaned == {page["url"]: page["text"] for page in lines(done, "export")}


def test_clean_reads_a_folder_and_says_what_it_left_out(tmp_path):
    for path, page in village(8).items():
        (tmp_path / f"{path[1:] or 'index'}.html").write_text(page)
    (tmp_path / "long.txt").write_text("rye " * 30_000)
    (tmp_path / "cut.pdf").write_text("%PDF-1.4 cut off")
    options = ["--base-url", "example.org/x", "--set", "fetch.max_bytes=100000", "--chunk-words", 20]
    cleaned = cli("clean", tmp_path, *options)
    pages = [json.loads(line) for line in cleaned.stdout.splitlines()]
    assert cleaned.stderr.splitlines() == [
        f"{tmp_path / 'long.txt'} is left out: larger than fetch.max_bytes.",
        "warning: --chunk-words does nothing without --chunks, so whole pages are written.",
        "Left out:",
        "      1  a damaged file, e.g. https://example.org/x/cut.pdf",
    ]
    assert len(pages) == 9 and not any("parish" in page["text"] for page in pages)
    assert "https://example.org/x/p1.html" in {page["url"] for page in pages}


def test_added_documents_are_searchable_replaceable_and_never_fetched(tmp_path):
    file, folder = tmp_path / "documents.jsonl", tmp_path / "crawl"
    file.write_text('{"id": 1, "title": "Rye", "text": "Tall straw"}\n{"id": "a b", "text": "Wet oats"}\n')
    cli("add", file, "--dir", folder)
    crawl = Crawl(folder)
    assert [hit.url for hit in crawl.search("oats")] == ["doc:a%20b"]
    file.write_text('{"id": 1, "title": "Rye", "text": "Dark bread"}')
    crawl.add(file)
    assert [hit.url for hit in crawl.search("bread")] == ["doc:1"] and not list(crawl.search("straw"))
    assert crawl.run(refetch=True).rounds == 0
    file.write_text('{"id": 5, "text": "Fine"}\n{"text": "No id"}')
    with pytest.raises(UsageError, match=r"documents\.jsonl:2: needs an id"):
        crawl.add(file)
    assert crawl.run().pages == 2


def test_sql_keeps_each_of_the_columns_that_share_a_name(done):
    query, row = "select 1 as url, 2 as url, 3 as url_1", {"url": 1, "url_2": 2, "url_1": 3}
    assert lines(done, "sql", query, "--format", "jsonl") == Crawl(done[1]).sql(query) == [row]


def test_sql_and_every_ready_query(done):
    assert lines(done, "sql", "SELECT count(*) AS n FROM Pages", "--format", "jsonl") == [{"n": 10}]
    results = {name: Crawl(done[1]).sql(name) for name in ready_queries()}
    assert [row["from_url"] for row in results["broken-links"]] == [done[0].url("/p6")]
    assert len(results["changed"]) == 10 and results["due"] == []
    assert "broken-links" in cli("sql", "--list").stdout


def test_status_and_explain(done):
    site, folder, _ = done
    assert cli("status", "--check", "--dir", folder).stdout == ""
    assert lines(done, "status", "--json")[0]["pages"] == 9
    assert "DROPPED" in cli("explain", site.url("/p1"), "--dir", folder).stdout
    assert site.url("/p6") in cli("explain", site.url("/broken"), "--dir", folder).stdout
    assert "outside the scope" in cli("explain", "example.org", "--dir", folder).stdout


def test_a_crawl_with_no_page_exits_with_1_and_is_unhealthy(serve, tmp_path):
    site = serve({})
    site.stop()
    assert "refused or dropped" in cli("crawl", site.url(), "--dir", tmp_path, "--delay", 0, status=1).stderr
    assert "no searchable page" in cli("status", "--check", "--dir", tmp_path, status=1).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["status", "--dir", "."], "is not a crawl"),
        (["crawl"], "does not exist"),
        (["crawl", "ftp://example.org"], "not an http or https address"),
        (["init", "--set", "fetch.dealy=1"], 'did you mean "delay"'),
        (["init", "--set", "delay"], "write key=value"),
        (["init", "--delay", "soon"], "fetch.delay"),
        (["clean", "nothing"], "does not exist"),
    ],
)
def test_a_users_mistake_exits_with_2_and_leaves_nothing(tmp_path, words, message):
    error = cli(*words, status=2, cwd=tmp_path).stderr
    assert message in error and "fix:" in error
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "words", [["sql", "select nothing from urls"], ["sql", "borken"], ["export", "--since", "May"], ["fetch"]]
)
def test_a_mistake_on_a_crawl_exits_with_2(done, words):
    assert "fix:" in cli(*words, "--dir", done[1], status=2).stderr


def test_a_closed_pipe_is_no_error(done):
    script = f'"{THRESHR}" sql "from range(1000000)" --format csv --dir "{done[1]}" | head -1'
    assert subprocess.run(script, shell=True, capture_output=True, text=True).stderr == ""


@pytest.mark.parametrize("words", [["--help"], ["search", "barn"]])
def test_help_and_search_load_nothing_heavy(done, words):
    command = [sys.executable, "-X", "importtime", "-m", "threshr", *words]
    log = subprocess.run(command, cwd=done[1], capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in loaded
    assert not loaded & {"airflow", "dask", "duckdb", "pyarrow", "numpy", "requests", "trafilatura", "opensearchpy"}
