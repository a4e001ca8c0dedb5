"""An OpenSearch index, or a crawl's folder, that was restored, copied or deleted is noticed."""

import shutil
import uuid

import pytest
import requests

from sites import article, found, searchable
from threshr import Crawl, ThreshrError, UsageError


@pytest.fixture
def site(serve):
    pages = {f"/p{n}": article(f"p{n}") for n in range(5)}
    return serve({"/": article("home", *pages)} | pages)


@pytest.fixture
def index(opensearch_url, monkeypatch):
    monkeypatch.setattr("threshr.search.opensearch.writing._DRAIN_SECONDS", 0)  # nothing searches meanwhile
    return {"index.backend": "opensearch", "index.url": opensearch_url, "index.name": f"own-{uuid.uuid4().hex}"}


def test_a_restored_folder_has_its_index_built_anew(site, index, crawled, tmp_path):
    crawl = crawled(site, settings=index)
    backup = shutil.copytree(crawl.folder, tmp_path / "backup")
    crawl.remove(site.url("/p1"))
    shutil.rmtree(crawl.folder)
    crawl = Crawl(shutil.move(backup, crawl.folder))
    assert "restored or copied" in crawl.status().problems[0]
    crawl.run()
    assert found(crawl, "on") == searchable(crawl) >= {"/p1"} and crawl.status().problems == ()


def test_a_restored_index_is_brought_up_to_date(site, index, crawled):
    crawl = crawled(site, settings=index)
    backend = crawl.searcher()._backend
    old_record, site.pages["/p1"] = backend.record(), article("zebra")
    crawl.run(refetch=True)
    backend.apply([], {}, [site.url("/p1")], 1.0)
    assert "lacks 1 pages" in Crawl.verify(crawl.folder).problems[0]
    backend.set_record(old_record)
    crawl.run()
    assert found(crawl, "zebra") == {"/p1"}


def test_a_copy_may_search_but_not_write_and_a_move_is_no_copy(site, index, crawled, tmp_path):
    crawl = crawled(site, settings=index)
    copy = Crawl(shutil.copytree(crawl.folder, tmp_path / "copy"))
    with pytest.raises(UsageError, match="is a copy"):
        copy.remove(site.url("/p"), prefix=True)
    assert found(copy, "on") == searchable(crawl)
    moved = Crawl(shutil.move(crawl.folder, tmp_path / "moved"))
    shutil.rmtree(moved.folder / "index", ignore_errors=True)
    assert moved.remove(site.url("/p1")) == 1 and found(moved, "on") == searchable(moved)


def test_another_crawls_index_is_neither_searched_nor_written_unless_it_is_taken_over(site, index, crawled, new_crawl):
    first, second = crawled(site, settings=index), new_crawl(site.url("/p4"), settings=index)
    for use in (second.run, lambda: second.search("on")):
        with pytest.raises(UsageError, match="belongs to another crawl"):
            use()
    Crawl(second.folder, settings={"index.take_over": True}).run()
    assert found(second, "on") == searchable(second) and "another crawl" in first.status().problems[0]


def test_a_deleted_index_fails_the_check_and_comes_back(site, index, crawled):
    crawl = crawled(site, settings=index)
    [name] = requests.get(f"{index['index.url']}/_alias/{index['index.name']}", timeout=60).json()
    requests.delete(f"{index['index.url']}/{name}", timeout=60).raise_for_status()
    assert "missing or damaged" in crawl.status().problems[0]
    with pytest.raises(ThreshrError, match="missing"):
        crawl.search("on")
    crawl.run()
    assert found(crawl, "on") == searchable(crawl)


def set_meta(index, meta):
    requests.put(
        "{}/{}/_mapping".format(index["index.url"], index["index.name"]), json={"_meta": meta}
    ).raise_for_status()


def test_an_index_of_an_earlier_release_is_rebuilt_only_by_its_own_crawl(site, index, crawled):
    crawl = crawled(site, settings=index)
    record = crawl.searcher()._backend.record()
    (crawl.folder / "index").mkdir(exist_ok=True)
    (crawl.folder / "index/opensearch-owner").write_text("0123abcd")
    site.log.clear()
    for owner, stamp, refusal in [
        ("4567cdef", None, "another crawl"),
        ("0123abcd", "another:here:there:serial", "another crawl"),
        ("0123abcd", f"{record.crawl}:here:there:serial", "is a copy"),
        ("0123abcd", None, None),
        ("4567cdef", ":".join([record.crawl, *record.folder.split(), "serial"]), None),
    ]:
        set_meta(index, {"owner": owner, "format": 1, "median_boost": 1} | ({"stamp": stamp} if stamp else {}))
        with pytest.raises(ThreshrError, match=r"another (crawl|version)"):
            Crawl(crawl.folder).search("on")
        if refusal:
            with pytest.raises(UsageError, match=refusal):
                crawl.run_stage("index")
        else:
            assert crawl.run_stage("index").upserts == len(found(Crawl(crawl.folder), "on")) == 6
    assert site.log == []
