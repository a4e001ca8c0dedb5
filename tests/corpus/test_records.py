"""Pages and chunks from Python, and exports narrowed by a condition."""

import gzip
import io
import json
import tracemalloc
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
import yaml

import threshr
from sites import Reply, Site, article, cli, path_of, prose
from threshr import Crawl, ThreshrError, UsageError
from threshr.documents import reading
from threshr.noise import judging

TITLE = 'Rye: "tall" --- #1 \\ <b>'
RYE = f"""<html lang=en><title>{TITLE}</title><meta property="article:published_time" content="2031-05-17">
<main><h1>Rye</h1><p>{prose("rye")} See <a href="oats">oats</a>.</p><h2 id="soil">Soil</h2>
<p>{prose("soil", 80)} <img src="/soil.png" alt="A field"></p></main>"""


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    site = Site({"/": article("home", "/rye"), "/rye": RYE, "/oats": article("oats")})
    crawl = Crawl.create(tmp_path_factory.mktemp("corpus") / "crawl", [site.url()], settings={"fetch.delay": 0})
    crawl.run()
    site.stop()
    return crawl


def exported(crawl, *words, **options):
    out = io.BytesIO()
    return crawl.export(out, *words, **options), out.getvalue()


def test_pages_are_what_an_export_gives(crawl):
    rows = {row["url"]: row for row in map(json.loads, exported(crawl)[1].splitlines())}
    for markdown in (True, False):
        pages = list(crawl.pages(markdown=markdown))
        assert len(pages) == 3 and all(isinstance(page, threshr.Page) for page in pages)
        for page in pages:
            assert all(getattr(page, name) == rows[page.url][name] for name in ("title", "text", "fields", "kind"))
            assert page.markdown.startswith("# ") == markdown


def test_a_warc_file_counts_no_added_document_since_it_cannot_hold_one(tmp_path):
    (tmp_path / "notes.jsonl").write_text(json.dumps({"id": "rye", "title": "Rye", "text": prose("rye")}))
    (added := Crawl.create(tmp_path / "crawl")).add(tmp_path / "notes.jsonl")
    count, warc = exported(added, "warc")
    assert count == gzip.decompress(warc).count(b"WARC-Type: response") == 0


def test_long_texts_get_parquet_row_groups_of_their_own(crawl, monkeypatch):
    together = pq.ParquetFile(io.BytesIO(exported(crawl, "parquet")[1]))
    monkeypatch.setattr("threshr.operations.export.rows._GROUP_BYTES", 10)
    apart = pq.ParquetFile(io.BytesIO(exported(crawl, "parquet")[1]))
    assert (together.num_row_groups, apart.num_row_groups) == (1, 3) and apart.read() == together.read()


def test_a_page_that_cannot_be_cleaned_is_exported_whole_and_the_error_is_logged(crawl, monkeypatch, caplog):
    for judge in ("judge_alone", "place"):
        monkeypatch.setattr(judging, judge, lambda *_: 1 / 0)
    with caplog.at_level("DEBUG", "threshr"):
        [page] = crawl.pages(where="url like '%/rye'")
    assert "## Soil" in page.markdown and "ZeroDivisionError" in caplog.text


def test_a_chunk_links_to_its_section_and_carries_the_pages_facts(crawl):
    first, soil = crawl.chunks(where="url like '%/rye'")
    assert (path_of(first.link), path_of(soil.link), soil.headings) == ("/rye", "/rye#soil", ["Rye", "Soil"])
    assert (soil.kind, soil.published, soil.fields["html_title"]) == ("content", "2031-05-17", TITLE)
    assert f"[oats]({first.url.removesuffix('rye')}oats)" in first.markdown and "![A field](http" in soil.markdown
    words = ["--chunks", "--where", "url like '%/rye'", "--no-links", "--no-images", "--dir", crawl.folder]
    bare = [json.loads(line) for line in cli("export", *words).stdout.splitlines()]
    assert [chunk["id"] for chunk in bare] == [first.id, soil.id]
    assert not any("](" in chunk["markdown"] for chunk in bare) and bare[0]["hash"] != first.hash


def test_front_matter_is_yaml_for_any_title(crawl):
    written = exported(crawl, "markdown", where="url like '%/rye'", chunk_words=300)[1].decode()
    assert yaml.safe_load(written.split("---\n")[1])["fields"]["html_title"] == TITLE


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet", "markdown", "warc"])
def test_a_condition_narrows_every_format(crawl, format):
    count, written = exported(crawl, format, where="inlinks = 1 and pages.title = 'On oats' -- the last")
    if format == "parquet":
        written = str(pq.read_table(io.BytesIO(written)).to_pylist()).encode()
    written = gzip.decompress(written) if format == "warc" else written
    assert count == 1 and b"On oats" in written and b"On home" not in written


def test_since_counts_a_page_that_fails_the_condition_as_deleted(crawl):
    _, written = exported(crawl, since=datetime(2001, 1, 1, tzinfo=UTC), where="title = 'On oats'", chunk_words=300)
    rows = map(json.loads, written.splitlines())
    assert {path_of(row["url"]): "deleted" in row for row in rows} == {"/": True, "/rye": True, "/oats": False}


@pytest.mark.parametrize("where", ["", "lang = 'en'", "title =", "true; select 1", "title::int > 1", "count(*) > 1"])
def test_a_bad_condition_is_a_clear_error(crawl, where):
    with pytest.raises(UsageError, match="condition"):
        list(crawl.pages(where=where))


def test_overlap_is_checked(crawl):
    assert "only chunks" in cli("export", "--overlap", 5, "--dir", crawl.folder, status=2).stderr
    with pytest.raises(UsageError, match="0 to 15"):
        crawl.chunks(chunk_words=30, overlap=16)


def test_a_page_that_can_no_longer_be_read_keeps_its_stored_text(crawl, monkeypatch, caplog):
    texts = {page.url: page.text for page in crawl.pages()}
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    assert {chunk.url: chunk.text for chunk in crawl.chunks()} == texts
    assert "cannot be read again (too_large)" in caplog.text


def test_pages_are_held_one_at_a_time(serve, crawled):
    plain = {"Content-Type": "text/plain"}
    books = {f"/{number}": Reply(prose(number, 400) * 40, headers=plain) for number in range(30)}
    crawl = crawled(serve({"/": article("home", *books)} | books))
    next(crawl.pages())  # so that imports do not count
    for markdown in (False, True):
        tracemalloc.start()
        size = sum(len(page.text) for page in crawl.pages(markdown=markdown))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < size / 2


def test_extract_cleans_one_page():
    html = RYE.replace("<main>", '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav><main>')
    page = threshr.extract(html)
    assert (page.title, page.language, page.fields["published"]) == ("Rye", "en", "2031-05-17")
    assert "Shop" not in page.text and "[oats](oats)" in page.markdown
    assert "[oats](https://farm.test/a/oats)" in threshr.extract(html.encode(), "https://farm.test/a/b").markdown
    assert "](" not in threshr.extract(html, links=False, images=False).markdown
    assert threshr.extract("").text == ""
    with pytest.raises(ThreshrError, match="too_deep"):
        threshr.extract("<div>" * 30_000)
