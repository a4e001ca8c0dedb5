"""A host's template and patterns are looked at again only when enough of it is new."""

import pytest

from row_crawl import HOST, Page


@pytest.fixture
def grown(row_crawl):
    """A host with 40 pages, and URLs of a proven pattern and of an unproven one."""
    proven = {f"/{number}": {"patterns": ["/*"]} for number in range(50)}
    crawl = row_crawl(proven | {"/tag/a": {"patterns": ["/*", "/tag/*"]}})
    crawl.set_rows(
        "pattern_evidence", [{"host": HOST, "pattern": "/*"}, {"host": HOST, "pattern": "/tag/*", "quota": 5}]
    )
    crawl.fetch({f"/{number}": Page() for number in range(40)})
    return crawl


def test_answers_wait_until_they_are_a_tenth_of_the_pages(grown):
    waiting = [grown.host("unreviewed_answers")]
    for number in range(40, 46):
        grown.fetch({f"/{number}": Page()})
        waiting.append(grown.host("unreviewed_answers"))
    assert waiting == [0, 1, 2, 3, 4, 0, 1]


@pytest.mark.parametrize("step", [lambda crawl: crawl.reparse({}), lambda crawl: crawl.fetch({"/tag/a": Page()})])
def test_neither_a_catch_up_nor_an_unproven_pattern_waits(grown, step):
    grown.fetch({"/40": Page()})
    assert grown.host("unreviewed_answers") == 1
    step(grown)
    assert grown.host("unreviewed_answers") == 0
