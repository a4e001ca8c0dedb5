"""What lets a crawl notice that its index was lost, restored or replaced, on both back ends."""

import pytest

from sites import wait_until
from threshr.errors import IndexUnavailableError
from threshr.records.search import IndexRecord
from threshr.search import Searcher


def test_a_missing_index_has_no_record_and_asking_creates_nothing(index):
    assert (index.backend.record(), list(index.backend.page_urls()), index.backend.record()) == (None, [], None)
    assert not index.folder.exists()
    for write in (lambda: index.backend.set_record(IndexRecord()), lambda: index.backend.apply([], {}, [], 1.0)):
        with pytest.raises(IndexUnavailableError):
            write()


def test_a_record_lasts_through_changes_and_is_replaced_with_the_pages(index):
    first = IndexRecord("crawl", "here there", 3, 7, "stamp", 5, ["https://example.org/ä"])
    index.fill({"a": "rye"})
    index.backend.set_record(first)
    index.fill({"b": "rye"})

    def interrupted():
        yield index.page("lost", "rye")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index.rebuild(interrupted())
    assert type(index)(index.folder, **index.index_settings).backend.record() == first
    index.rebuild([index.page("c", "rye")], IndexRecord("crawl", commit=8))
    assert (index.backend.record(), index.names("rye")) == (IndexRecord("crawl", commit=8), ["c"])


def test_every_url_is_listed_once(index):
    index.fill({f"p{n}": "rye" for n in range(1100)})
    index.backend.apply([index.page("p1", "oats")], {}, [index.url("p0")], 1.0)
    assert sorted(index.backend.page_urls()) == sorted(index.url(f"p{n}") for n in range(1, 1100))


def test_a_searcher_answers_only_while_its_check_passes(embedded):
    def check(backend):
        if backend.record().crawl != "mine":
            raise IndexUnavailableError("not mine")

    def is_refused():
        try:
            return searcher.search("rye").total != 1
        except IndexUnavailableError:
            return True

    embedded.fill({"a": "rye"})
    searcher = Searcher(embedded.backend, embedded.settings(), embedded.folder, check=check)
    assert is_refused() and is_refused()
    embedded.backend.set_record(IndexRecord("mine"))
    assert not is_refused()
    embedded.backend.set_record(IndexRecord("theirs"))
    wait_until(is_refused, seconds=10)
