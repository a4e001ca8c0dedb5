"""The index stage sends what the index's record says that it lacks, whatever happened to the last pass."""

import json
import shutil

import pytest

from sites import prose
from threshr import Crawl, ThreshrError
from threshr.search.embedded import EmbeddedBackend
from threshr.store.folder import CrawlFolder
from threshr.store.lease import hold_lease


@pytest.fixture
def crawl(new_crawl):
    crawl = new_crawl()
    add(crawl, "rye")
    return crawl


def add(crawl, *names):
    file = crawl.folder.with_name("notes.jsonl")
    file.write_text("\n".join(json.dumps({"id": name, "text": f"Grain. {prose(name)}"}) for name in names))
    crawl.add(file)


def indexed(crawl):
    return {hit.url.removeprefix("doc:") for hit in Crawl(crawl.folder).search("grain")}


def test_a_crawl_restored_to_before_a_killed_pass_does_not_keep_that_pass_s_pages(crawl, tmp_path, monkeypatch):
    backup, apply = shutil.copytree(crawl.folder, tmp_path / "backup"), EmbeddedBackend.apply

    def apply_and_die(*given):
        apply(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(EmbeddedBackend, "apply", apply_and_die)
        add(crawl, "oats")
    shutil.rmtree(backup / "index")
    shutil.copytree(crawl.folder / "index", backup / "index")
    restored = Crawl(backup)
    assert indexed(restored) == {"rye", "oats"}
    add(restored, "barley")  # which uses the lost commits' numbers again
    assert indexed(restored) == {"rye", "barley"}


@pytest.mark.parametrize(("most", "sent_again"), [(1, 1), (0, 2)])
def test_a_refused_page_is_sent_again(crawl, monkeypatch, most, sent_again):
    apply = EmbeddedBackend.apply

    def refuse_oats(backend, upserts, *rest):
        return apply(backend, [page for page in upserts if page.url != "doc:oats"], *rest) | {"doc:oats": "busy"}

    monkeypatch.setattr("threshr.search.indexing.state.MAX_REFUSED", most)
    with monkeypatch.context() as patched:
        patched.setattr(EmbeddedBackend, "apply", refuse_oats)
        add(crawl, "oats", "barley")
    assert "changes behind" in crawl.status().problems[0]
    assert [crawl.run_stage("index").upserts for _ in range(2)] == [sent_again, 0]
    assert indexed(crawl) == {"rye", "oats", "barley"}


def test_a_missing_index_is_empty_only_without_pages_or_while_a_run_may_yet_build_it(crawl, new_crawl):
    assert indexed(new_crawl()) == set()
    shutil.rmtree(crawl.folder / "index")
    with hold_lease(CrawlFolder(crawl.folder)):
        assert indexed(crawl) == set()
    with pytest.raises(ThreshrError, match="missing"):
        indexed(crawl)


def test_a_page_that_is_indexed_in_part_is_named(new_crawl, tmp_path, caplog):
    fields = ", ".join(f'"f{n}": {n}' for n in range(101))
    (tmp_path / "wide.jsonl").write_text(
        f'{{"id": "wide", "text": "rye", {fields}}}\n{{"id": "narrow", "text": "oats"}}'
    )
    new_crawl().add(tmp_path / "wide.jsonl")
    assert caplog.text.count("Only the first") == caplog.text.count("100 fields of doc:wide") == 1
