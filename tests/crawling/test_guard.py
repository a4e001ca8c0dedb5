"""The deletion guard, with rows in and rows out."""

import random
import uuid
from datetime import timedelta

import pytest

from row_crawl import DAY, FAILED, GONE, UNCHANGED, Page, moved, url_of
from sites import prose

APOLOGY = prose("apology", 96)  # too long for a page that becomes it to have lost most of its text


def paths(count):
    return [f"/{prose(number, 8).split()[1]}-{number}" for number in range(count)]


@pytest.fixture
def site(row_crawl):
    """A crawl whose pages were all fetched a week ago."""

    def crawled(count, page=lambda path: Page(etag="1"), unfetched=(), **recrawl):
        crawl = row_crawl({path: {} for path in [*paths(count), *unfetched]}, recrawl=recrawl)
        crawl.fetch({path: page(path) for path in paths(count)})
        assert len(crawl.pages) == count
        crawl.now += 7 * DAY
        return crawl

    return crawled


def request_id(*seed):
    return uuid.UUID(int=random.Random(str(seed)).getrandbits(128))


ERRORS = {
    "nothing": lambda number, path: "",
    "digits": lambda number, path: f"Request {7919 * number}.",
    "hex": lambda number, path: f"Trace {request_id(path).hex[:8] if number else 'fdeadbce'}.",
    "uuid": lambda number, path: f"Request id: {request_id(path)}",
    "time": lambda number, path: f"At {number % 12 + 1}:0{number % 10} {'AP'[number % 2]}M.",
    "date": lambda number, path: f"On {['Friday, 31 May', 'Saturday, 1 June'][number % 2]} 2031.",
    "url": lambda number, path: f"No answer for {url_of(path)}?a=b or for '{path}/über{'x' * number}'.",
}


@pytest.mark.parametrize("varying", ERRORS)
def test_error_pages_that_differ_only_in_this_are_one_page(site, varying):
    crawl = site(12)
    before = crawl.pages
    crawl.fetch({path: Page(f"{APOLOGY} {ERRORS[varying](at, path)}") for at, path in enumerate(before)})
    assert crawl.pages == before and crawl.held == set(before)


LOSSES = {
    "gone": lambda path: GONE,
    "forbidden by robots.txt": lambda path: {"outcome": "blocked", "reason": "robots_disallowed"},
    "noindex": lambda path: Page(problem="noindex"),
    "blank": lambda path: Page("", problem="empty"),
    "cut to a teaser": lambda path: Page(prose(path, 24)),
    "redirected to one page": lambda path: moved("/sorry"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_many_losses_are_held_and_asked_for_again_in_full_the_next_day(site, loss):
    crawl = site(12)
    before = crawl.pages
    crawl.fetch({path: LOSSES[loss](path) for path in before})
    assert crawl.pages == before and crawl.held == set(before)
    assert set(crawl.urls("next_fetch_at").values()) == {crawl.now + DAY} and set(crawl.urls("etag").values()) == {None}

    crawl.now += DAY
    crawl.fetch({path: Page(etag="1") for path in before})
    assert crawl.pages == before and not crawl.held
    assert set(crawl.urls("next_fetch_at").values()) == {crawl.now + 7 * DAY}


@pytest.mark.parametrize(
    ("count", "lost", "is_held"),
    [
        (2, 2, False),
        (3, 3, True),
        (5, 3, False),
        (5, 4, True),
        (10, 7, False),
        (10, 8, True),
        (20, 10, False),
        (20, 11, True),
        (40, 12, False),
        (40, 13, True),
    ],
)
def test_how_many_losses_are_many(site, count, lost, is_held):
    crawl = site(count)
    crawl.fetch(dict.fromkeys(paths(count), UNCHANGED) | dict.fromkeys(paths(lost), GONE))
    assert (len(crawl.pages), len(crawl.held)) == ((count, lost) if is_held else (count - lost, 0))


def chinese(seed):
    return "".join(chr(0x4E00 + code) for code in random.Random(seed).sample(range(2000), 200))


def readings(seed):
    return "Readings: " + " ".join(map(str, random.Random(seed).sample(range(1000, 9999), 50)))


EDITS = {
    "a sentence more": lambda path, day: prose(path, 120) + " The mill has a new wheel." * day,
    "rewritten": lambda path, day: prose(f"{path}{day}", 120),
    "a third shorter": lambda path, day: prose(path, 120 - 40 * day),
    "new figures": lambda path, day: readings(f"{path}{day}"),
    "rewritten with no spaces": lambda path, day: f"2031年{chinese(f'{path}{day}')}",
}


@pytest.mark.parametrize("edit", EDITS)
def test_ordinary_edits_of_every_page_go_through(site, edit):
    crawl = site(12, lambda path: Page(EDITS[edit](path, 0)))
    before = crawl.pages
    crawl.fetch({path: Page(EDITS[edit](path, 1)) for path in before})
    assert not crawl.held and len(crawl.pages) == 12 and not set(crawl.pages.values()) & set(before.values())


def test_a_move_of_every_page_goes_through(site):
    new = {path: f"/read?id={number}" for number, path in enumerate(paths(12))}
    crawl = site(12, unfetched=new.values())
    crawl.fetch({path: moved(to) for path, to in new.items()} | {new[path]: Page(prose(path, 120)) for path in new})
    assert set(crawl.pages) == set(new.values()) and not crawl.held


def test_redirects_to_error_pages_that_echo_the_url_are_no_move(site):
    errors = {path: f"/error?from={path}" for path in paths(12)}
    crawl = site(12, unfetched=errors.values())
    before = crawl.pages
    pages = {to: Page(f"{APOLOGY} No answer for {path}.") for path, to in errors.items()}
    crawl.fetch({path: moved(to) for path, to in errors.items()} | pages)
    assert crawl.held == set(before) and before.items() <= crawl.pages.items()


def test_a_new_verdict_that_would_hide_many_pages_is_held(site):
    crawl = site(12)
    before = crawl.pages
    crawl.reparse(dict.fromkeys(before, Page(problem="soft_404")))
    assert crawl.pages == before and crawl.held == set(before)


@pytest.mark.parametrize(("new_pages", "is_held"), [(1, True), (6, False)])
def test_a_host_that_has_grown_since_a_first_look_may_judge_its_pages_anew(site, new_pages, is_held):
    later = paths(12 + new_pages)[12:]
    crawl = site(12, unfetched=later)
    before = crawl.pages
    crawl.fetch({path: Page() for path in later}, reparsed=dict.fromkeys(before, Page(problem="utility")))
    assert crawl.held == (set(before) if is_held else set()) and set(crawl.pages) == {*later, *crawl.held}


def test_losses_add_up_over_rounds_and_the_earlier_ones_get_their_bodies_back(site):
    crawl = site(12)
    before = crawl.pages
    crawl.fetch(dict.fromkeys(paths(12)[:6], GONE))
    assert len(crawl.pages) == 6 and not crawl.held
    crawl.now += timedelta(hours=1)
    crawl.fetch(dict.fromkeys(paths(12)[6:], GONE))
    assert crawl.documents("body_hash") == before and crawl.held == set(before)
    crawl.reparse({path: Page() for path, is_stale in crawl.documents("stale").items() if is_stale})
    assert crawl.pages == before and crawl.held == set(before)


def test_losses_that_are_further_apart_than_a_hold_do_not_add_up(site):
    crawl = site(24)
    for lost in (paths(24)[:6], paths(24)[6:12]):
        crawl.fetch(dict.fromkeys(lost, GONE))
        crawl.now += 4 * DAY
    assert len(crawl.pages) == 12 and not crawl.held


def test_a_failed_fetch_does_not_end_a_hold(site):
    crawl = site(4)
    for answer in (GONE, FAILED):
        crawl.fetch(dict.fromkeys(paths(4), answer))
        crawl.now += DAY
    assert len(crawl.pages) == len(crawl.held) == 4


OUTAGES = {
    "gone": lambda path, day: GONE,
    "redirected": lambda path, day: moved("/sorry"),
    "an error page": lambda path, day: Page(APOLOGY),
    "an error page with a number": lambda path, day: Page(f"{APOLOGY} Request {request_id(path, day).int}."),
    "a short error page with an id": lambda path, day: Page(f"Database error in {request_id(path, day)}."),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_pages_that_an_outage_of_four_days_removed_are_back_a_day_after_the_site(site, outage):
    crawl = site(4)
    before = crawl.pages
    for day in range(5):
        crawl.fetch({path: OUTAGES[outage](path, day) for path in crawl.due})
        assert (crawl.pages == before) == (day < 3), day
        crawl.now += DAY
    crawl.fetch({path: Page(etag="1") for path in crawl.due})
    assert crawl.pages == before and not crawl.held
    assert set(crawl.urls("next_fetch_at").values()) == {crawl.now + 7 * DAY}


def test_pages_that_stay_gone_are_asked_for_ever_less_often(site):
    crawl = site(4, hold_seconds=DAY.total_seconds())
    lost_at = crawl.now
    for crawl.now in (lost_at, lost_at + DAY, lost_at + 40 * DAY):
        crawl.fetch(dict.fromkeys(paths(4), GONE))
    assert not crawl.pages and set(crawl.urls("next_fetch_at").values()) == {crawl.now + 10 * DAY}
