"""Real crawls with a user's own chunker, scoring filter and back end."""

import shutil
from pathlib import Path

import pytest

from sites import article, by_path, found, village

ENTRY_POINTS = """
[threshr.chunkers]
paragraphs = own_extensions:ParagraphChunker
[threshr.scoring]
every-hook = own_extensions:EveryHook
[threshr.backends]
json = own_extensions:JsonBackend
"""


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    """Lay the module out as pip would install it."""
    metadata = tmp_path / "lib" / "own_extensions-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: own-extensions\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    shutil.copy(Path(__file__).with_name("own_extensions.py"), metadata.parent)
    monkeypatch.syspath_prepend(metadata.parent)


def test_a_chunker_decides_the_text_and_the_links(serve, crawled):
    home = '<h1>Farm</h1><p>Otters swim. <a href="/a">More</a></p><div>Hidden <a href="/b">away</a></div>'
    site = serve({"/": home, "/a": "<p>Herons wade.</p><p>Voles dig.</p>", "/b": "<p>Never linked.</p>"})
    crawl = crawled(site, parse__chunker="paragraphs", noise__mode="off")
    assert by_path(crawl, "text", "pages") == {"/": "Otters swim. More", "/a": "Herons wade.\n\nVoles dig."}


def test_a_scoring_filter_sets_the_cash_the_order_and_the_boost(serve, crawled):
    site = serve(village(4, menu=()))
    plain = crawled(site)
    own = crawled(site, scoring__filters=["every-hook"], settings={"extensions.every-hook.factor": 3})
    assert sum(by_path(own, "cash").values()) == pytest.approx(2 * sum(by_path(plain, "cash").values()))
    scores = by_path(own, "score")
    assert len(scores) == 4
    assert by_path(own, "boost", "pages") == pytest.approx({path: 3 * score**0.5 for path, score in scores.items()})


def test_a_back_end_is_filled_searched_kept_up_to_date_and_rebuilt(serve, crawled):
    site = serve({"/": article("home", "/a", "/b"), "/a": article("a", text="An otter."), "/b": article("b")})
    crawl = crawled(site, index__backend="json")
    assert found(crawl, "otter") == {"/a"}
    assert crawl.run().index.upserts == 0

    site.pages["/b"] = article("b", text="Another otter.")
    crawl.run(refetch=True)
    assert found(crawl, "otter") == {"/a", "/b"}
    crawl.remove([site.url("/a")])
    assert found(crawl, "otter") == {"/b"}
    assert crawl.reindex().upserts == 2
    assert (found(crawl, "otter"), crawl.status().problems) == ({"/b"}, ())
