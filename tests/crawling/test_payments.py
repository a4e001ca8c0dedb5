"""OPIC's cash and scores, with rows in and rows out."""

from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from row_crawl import FAILED, GONE, Page, moved

RICH = {"cash": 1, "score": 1}
NUTCH = {"method": "opic-nutch"}


def urls(names, **own):
    """/a has all the cash."""
    return {f"/{name}": own.get(name, RICH if name == "a" else {}) for name in names}


def amounts(**by_name):
    return pytest.approx({f"/{name}": amount for name, amount in by_name.items()}, abs=1e-12)


def test_a_page_pays_its_real_links_and_gives_a_share_to_all(row_crawl):
    crawl = row_crawl(urls("abcdx", x={"filtered": "out_of_scope"}), scoring={"damping": 0.8, "half_life": 1})
    crawl.fetch({"/a": Page(links=["/a", "/b", "/c", "/x"], menu=["/d"])})
    assert crawl.urls("cash") == amounts(a=0.05, b=0.45, c=0.45, d=0.05, x=0)
    assert crawl.urls("score") == amounts(a=0.5 + 0.05, b=0.45, c=0.45, d=0.05, x=0)


@pytest.mark.parametrize(
    ("answer", "scoring", "cash"),
    [
        (Page(), {}, {"a": 1 / 3, "b": 1 / 3, "c": 1 / 3}),
        (Page(links=["/a"]), {}, {"a": 1 / 3, "b": 1 / 3, "c": 1 / 3}),
        (FAILED, {}, {"a": 1 / 3, "b": 1 / 3, "c": 1 / 3}),
        (GONE, {}, {"a": 0, "b": 0.5, "c": 0.5}),
        ({"outcome": "retry"}, {}, {"a": 1, "b": 0, "c": 0}),
        (Page(), NUTCH, {"a": 0, "b": 0, "c": 0}),
    ],
    ids=["no links", "a link to itself", "failed", "gone", "no answer yet", "nutch"],
)
def test_a_dead_end_gives_its_cash_to_the_live_urls(row_crawl, answer, scoring, cash):
    crawl = row_crawl(urls("abc"), scoring=scoring)
    crawl.fetch({"/a": answer})
    assert crawl.urls("cash") == amounts(**cash)


def test_the_last_url_keeps_its_cash(row_crawl):
    crawl = row_crawl(urls("a"))
    crawl.fetch({"/a": GONE})
    assert crawl.urls("cash") == amounts(a=1)


def test_cash_follows_redirects_and_is_paid_on_in_the_same_round(row_crawl):
    crawl = row_crawl(urls("abcd"), scoring={"damping": 0.8})
    crawl.fetch({"/a": moved("/b"), "/b": moved("/c"), "/c": Page(links=["/d"])})
    assert crawl.urls("cash") == amounts(a=0, b=0, c=0.1, d=0.9)


def test_a_url_that_is_linked_directly_and_through_a_redirect_is_paid_once(row_crawl):
    crawl = row_crawl(urls("abcd"), scoring={"damping": 0.7})
    crawl.fetch({"/b": moved("/c")})
    crawl.fetch({"/a": Page(links=["/b", "/c", "/d"])})
    assert crawl.urls("cash") == amounts(a=0.1, b=0, c=0.45, d=0.45)


@pytest.mark.parametrize("scoring", [{}, NUTCH], ids=["opic", "nutch"])
@pytest.mark.parametrize("links", [["/b"], [], ["/b", "/c", "/d"]], ids=["fewer", "none", "more"])
def test_a_correction_leaves_what_the_right_links_would_have(row_crawl, scoring, links):
    corrected, right = (row_crawl(urls("abcd"), scoring=scoring) for _ in range(2))
    page = Page(links=links, menu=["/b", "/c", "/d"])
    right.fetch({"/a": page})
    corrected.fetch({"/a": Page(links=["/b", "/c"], menu=["/d"])})
    assert corrected.urls("cash") != pytest.approx(right.urls("cash"))
    corrected.reparse({"/a": page})
    for column in ("cash", "score"):
        assert corrected.urls(column) == pytest.approx(right.urls(column), abs=1e-12)


def test_an_edit_takes_nothing_back(row_crawl):
    crawl = row_crawl(urls("abc"), scoring=NUTCH)
    crawl.fetch({"/a": Page(links=["/b"])})
    crawl.fetch({"/a": Page(links=["/c"])})
    assert crawl.urls("cash") == amounts(a=0, b=1, c=0)


def after_a_wrong_payment_went_down(chain, row_crawl):
    """/a pays half to /z, and half to the chain's first page, whose link then turns out to be template."""
    crawl = row_crawl(urls(f"a{chain}z"), scoring=NUTCH)
    crawl.fetch({"/a": Page(links=[f"/{chain[0]}", "/z"])})
    for name, following in pairwise(chain):
        crawl.fetch({f"/{name}": Page(links=[f"/{following}"])})
    assert crawl.urls("cash")[f"/{chain[-1]}"] == 0.5
    crawl.reparse({"/a": Page(links=["/z"], menu=[f"/{chain[0]}"])})
    return crawl


def test_cash_that_was_passed_on_is_clawed_back(row_crawl):
    crawl = after_a_wrong_payment_went_down("bcd", row_crawl)
    assert crawl.urls("cash") == amounts(a=0, b=0, c=0, d=0, z=1)
    assert crawl.urls("score") == amounts(a=1, b=0, c=0, d=0, z=1)


def test_a_debt_that_went_too_far_to_follow_is_shared_by_all(row_crawl):
    crawl = after_a_wrong_payment_went_down("bcdefg", row_crawl)
    assert crawl.urls("cash") == amounts(**dict.fromkeys("abcdef", 0), g=1 / 3, z=2 / 3)


paths = st.sampled_from(list(urls("abcdef")))
pages = st.builds(Page, links=st.lists(paths, max_size=3))
answers = st.one_of(pages, pages, paths.map(moved), st.sampled_from([GONE, FAILED]))
rounds = st.tuples(st.dictionaries(paths, answers, min_size=2), st.sets(paths, max_size=2))


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(rounds, min_size=2, max_size=3))
def test_cash_is_neither_made_nor_lost(row_crawl, history):
    """After each round, some targets turn out to be template."""

    def assert_conserved():
        assert sum(crawl.urls("cash").values()) == pytest.approx(3)
        assert min(*crawl.urls("cash").values(), *crawl.urls("score").values()) >= 0

    crawl, served = row_crawl(urls("abcdef", b={"cash": 2}, f={"filtered": "out_of_scope", "found_round": 1})), {}
    for answered, template in history:
        crawl.fetch(answered)
        assert_conserved()
        served |= answered
        stored = {path: page for path, page in served.items() if isinstance(page, Page)}
        crawl.reparse({path: Page(links=[*{*page.links} - template], menu=page.links) for path, page in stored.items()})
        assert_conserved()
