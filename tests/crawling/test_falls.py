"""What counts as a fall since the last run, and what a review shows, on made-up pages."""

import zlib

import pytest

from made_up_cells import ORIGIN, row, set_pages
from sites import cli
from threshr.execution.workspace import Workspace
from threshr.frontier.due import as_of_run
from threshr.operations.alarms import alarms
from threshr.operations.review import accept, review_of
from threshr.rounds.figures import store_figures
from threshr.store.commits import commit_tables
from threshr.store.folder import CrawlFolder
from threshr.store.schemas import STATE
from threshr.store.sql_files import no_rows


class Farm:
    """A crawl whose runs leave the pages that a test gives: for each path, its cells."""

    def __init__(self, crawl):
        self.crawl, self.settings, self.urls = crawl, {}, {}

    @property
    def workspace(self):
        return Workspace.open(CrawlFolder(self.crawl.location), self.settings)

    def run(self, pages, *, text=None, urls=None, is_edited=True, is_killed=False, **documents):
        """Returns the alarms. Unless `is_edited`, the site is as it was, and only the reading differs."""
        lengths = dict.fromkeys(pages, 400) | (text or {})
        hashes = {path: zlib.crc32(repr((cells, lengths[path])).encode()) for path, cells in pages.items()}
        edited = dict.fromkeys(pages, self.workspace.clock()) if is_edited else {}
        set_pages(self.crawl, pages, text_length=lengths, content_hash=hashes, edited_at=edited, **documents)
        self.urls |= {path: {} for path in pages} | (urls or {})
        usual = {"host": "farm.test", "status": "fetched", "is_added": False, "is_seed": False, "is_sitemap": False}
        rows = [usual | {"url": ORIGIN + path} | own for path, own in self.urls.items()]
        with self.workspace.tables() as tables:
            commit_tables(tables, "update", {"crawldb": tables.put(STATE["shard_urls"], rows)})
        if not is_killed:
            self.finish()
        return self.alarms()

    def finish(self):
        with self.workspace.tables() as tables:
            store_figures(as_of_run(tables, self.workspace.clock()))

    def alarms(self):
        """Their causes alone."""
        with self.workspace.reading() as tables:
            found = [one.words.removeprefix("on farm.test, ") for one in alarms(tables, ())]
        return [words.partition(" (")[0].removesuffix(" since the last run") for words in found]


@pytest.fixture
def farm(new_crawl):
    return Farm(new_crawl())


def goods(numbers, priced=True, table="product", column="price"):
    return {f"/goods/{n}": row(table, {"name": f"Lamp {n}", column: f"£{n}" if priced else None}) for n in numbers}


def price_fell(had, of, has, rows):
    return [f'the column "price" of its table "product" has fallen from {had} of {of} rows filled to {has} of {rows}']


def test_a_column_falls_at_half_and_its_alarm_lasts_until_the_host_changes(farm):
    assert farm.run(goods(range(20))) == []
    assert farm.run(goods(range(20)) | goods(range(9), False)) == []
    assert farm.run(goods(range(20))) == []
    halved = goods(range(20)) | goods(range(10), False)
    assert farm.run(halved) == price_fell(20, 20, 10, 20)
    [_, price] = review_of(farm.workspace, "farm.test").columns
    assert (price.share, price.last_share, price.has_fallen, price.example) == (0.5, 1, True, f"{ORIGIN}/goods/0")

    commit = farm.workspace.folder.head().number
    farm.finish()
    assert farm.workspace.folder.head().number == commit
    # Parsed again to the same effect, as a page with a token in its markup is.
    assert farm.run(halved, parsed_at=dict.fromkeys(halved, farm.workspace.clock())) == price_fell(20, 20, 10, 20)
    assert farm.run(halved | goods([20])) == []


def test_a_change_on_another_host_or_a_removal_clears_no_alarm_but_accepting_does(farm):
    other = {"host": {"/goods/99": "other.test"}}
    farm.run(goods([*range(10), 99]), **other)
    assert farm.run(goods(range(10), False) | goods([99]), **other) == price_fell(10, 10, 0, 10)
    assert farm.run(goods([*range(10), 99], False), **other) == price_fell(10, 10, 0, 10)
    removed = {"/goods/0": {"excluded": "removed"}}
    assert farm.run(goods([*range(1, 10), 99], False), urls=removed, **other) == price_fell(9, 9, 0, 9)
    accept(farm.workspace)
    assert farm.alarms() == []


@pytest.mark.parametrize("ending", [{"is_killed": True}, {"urls": {"/more": {"status": "new", "depth": 0}}}])
def test_runs_that_do_not_finish_are_all_compared_with_the_last_that_did(farm, ending):
    farm.run(goods(range(20)))
    assert farm.run(goods(range(20)) | goods(range(6), False), **ending) == []
    assert farm.run(goods(range(20)) | goods(range(12), False), **ending) == price_fell(20, 20, 8, 20)
    done = {"/more": {"status": "gone"}}
    assert farm.run(goods(range(20)) | goods(range(13), False), urls=done) == price_fell(20, 20, 7, 20)


def test_growth_and_turnover_are_no_fall_unless_the_new_pages_replace_the_old_with_less(farm):
    farm.run(goods(range(10)))
    assert farm.run(goods(range(10)) | goods(range(10, 60), False)) == []
    assert farm.run(goods(range(100, 140))) == []
    assert farm.run(goods(range(200, 240))) == []
    assert farm.run(goods(range(300, 340), False)) == price_fell(40, 40, 0, 40)


def test_a_first_look_may_be_read_anew_as_the_host_grows(farm):
    first = goods(range(6), table="page")
    farm.run(first, text=dict.fromkeys(first, 4000), is_edited=False)
    assert farm.run(goods(range(12)), is_edited=False) == []
    assert farm.run(goods(range(12), table="page"), is_edited=False) == [
        'its table "product" has fallen from 12 rows to 0'
    ]


@pytest.mark.parametrize(("pages", "falls"), [(15, ['its table "page" has fallen from 10 rows to 0']), (21, [])])
def test_under_new_settings_only_a_host_that_has_doubled_may_be_read_anew(farm, pages, falls):
    farm.run(goods(range(10), table="page"), is_edited=False)
    later = goods(range(pages))
    assert farm.run(later, is_edited=False, parser=dict.fromkeys(later, "other")) == falls


def test_a_list_that_shortens_is_no_fall_but_one_that_loses_a_column_or_all_rows_is(farm):
    def jobs(count, paid):
        rows = (row("jobs", {"role": f"Role {n}", "pay": f"£{n}" if n < paid else None}, n + 1) for n in range(count))
        return {"/jobs": [cell for cells in rows for cell in cells]}

    farm.run(jobs(60, 60))
    assert farm.run(jobs(12, 12)) == []
    assert farm.run(jobs(12, 2)) == [
        'the column "pay" of its table "jobs" has fallen from 12 of 12 rows filled to 2 of 12'
    ]
    assert farm.run(jobs(0, 0)) == ['its table "jobs" has fallen from 12 rows to 0']


def test_a_tiny_or_sparse_column_may_vary_unless_a_rule_fills_it(farm):
    farm.run(goods(range(4)))
    assert farm.run(goods(range(4), False)) == []
    farm.run(goods(range(100), False) | goods(range(6)))
    assert farm.run(goods(range(100), False)) == []
    farm.settings = {"parse.fields": [{"name": "price", "css": ".price"}]}
    farm.run(goods(range(100), False) | goods(range(3)))
    assert farm.run(goods(range(100), False)) == price_fell(3, 100, 0, 100)
    farm.settings = {}  # the rule is taken back
    assert farm.alarms() == []


@pytest.mark.parametrize(
    ("settings", "later"),
    [
        ({"tables.hide": ["product.price"]}, goods(range(9), False)),
        ({"tables.hide": ["product"]}, {f"/goods/{n}": [] for n in range(9)}),
        ({"tables.rename": [["product.price", "cost"]]}, goods(range(9), column="cost")),
        ({"tables.rename": [["product", "lamps"]]}, goods(range(9), table="lamps")),
    ],
)
def test_what_the_user_hides_or_renames_has_not_fallen(farm, settings, later):
    farm.run(goods(range(9)))
    farm.settings = settings
    assert farm.run(later) == []
    assert not any(one.has_fallen or not one.share for one in review_of(farm.workspace, "farm.test").columns)
    farm.settings = {}
    assert farm.run(goods(range(9))) == []


def test_pages_that_the_user_makes_listings_take_their_rows_with_them(farm):
    pages = goods(range(9))
    listings = dict.fromkeys(pages, "listing")
    farm.run(pages)
    assert farm.run(pages, page_kind=listings, is_kind_ruled=dict.fromkeys(pages, True)) == []
    farm.run(pages)
    assert farm.run(pages, page_kind=listings) == ['its table "product" has fallen from 9 rows to 0']


def test_text_falls_when_pages_shrink_or_go_but_not_when_they_are_let_go(farm):
    pages, gone = goods(range(10)), [f"/goods/{n}" for n in range(2, 10)]
    farm.run(pages)
    assert farm.run(goods(range(40)), text=dict.fromkeys(pages, 200)) == [
        "its text has fallen from 4,000 to 2,000 characters"
    ]
    farm = Farm(farm.crawl)
    for own in ({"excluded": "url_rule"}, {"follow_only": True}):
        farm.run(pages)
        assert farm.run(goods(range(2)), urls=dict.fromkeys(gone, own)) == []
    farm.run(pages, urls={path: {"held_since": farm.workspace.clock()} for path in gone})
    assert farm.run(goods(range(2)), urls={path: {"status": "gone"} for path in gone}) == []
    farm.run(pages)
    assert farm.run(goods(range(2)), urls={path: {"status": "gone"} for path in gone}) == [
        "its text has fallen from 4,000 to 800 characters"
    ]


@pytest.mark.parametrize(("pages", "content", "falls"), [(10, 0, True), (20, 6, True), (20, 0, False)])
def test_a_fruitful_pattern_falls_unless_a_grown_host_shows_that_it_never_was(farm, pages, content, falls):
    def judge(**evidence):
        with farm.workspace.tables() as tables:
            rows = [{"host": "farm.test", "pattern": "/threads/*", "tried": 200, "leads": 0} | evidence]
            commit_tables(tables, "update", {"pattern_evidence": tables.put(STATE["pattern_evidence"], rows)})

    judge(content=6)
    farm.run(goods(range(10)))
    judge(content=content, quota=0)
    left = {"/threads/9": {"status": "new", "depth": 2, "patterns": ["/threads/*"]}}
    fall = "the URL pattern /threads/* gave content in earlier runs, and now leaves 1 of its URLs unfetched"
    assert farm.run(goods(range(pages)), urls=left) == [fall] * falls
    accept(farm.workspace)
    assert farm.alarms() == []


def test_half_of_a_hosts_content_must_be_nearly_empty_or_have_one_title(farm):
    pages = goods(range(10))
    four, five = list(pages)[:4], list(pages)[:5]
    titles = {path: path for path in pages}
    assert farm.run(pages, text=dict.fromkeys(four, 57), last_title=titles | dict.fromkeys(four, "Lamp")) == []
    assert farm.run(pages, text=dict.fromkeys(five, 53), last_title=titles | dict.fromkeys(five, "Lamp")) == [
        "5 of its 10 content pages are nearly empty",
        '5 of its 10 content pages share the title "Lamp"',
    ]
    meant = {"is_kind_ruled": dict.fromkeys(five, True), "last_title": titles}
    assert farm.run(pages, text=dict.fromkeys(five, 53), **meant) == []


@pytest.mark.parametrize("table", ["host_figures", "page_figures"])
def test_lost_figures_raise_no_alarm_and_are_taken_anew(farm, table):
    farm.run(goods(range(10)))
    with farm.workspace.tables() as tables:
        commit_tables(tables, "repair", {table: no_rows(STATE[table])})
    assert farm.alarms() == []
    assert [(one.share, one.last_share) for one in review_of(farm.workspace, "farm.test").columns] == [(1, None)] * 2
    farm.finish()
    assert farm.run(goods(range(10), False)) == price_fell(10, 10, 0, 10)


def test_the_closest_verdicts_come_first_and_clear_ones_not_at_all(farm):
    def page(verdict, kind="content", own=0, prose=0, quoted=0, unlisted=0, **others):
        measures = {"own_length": own, "own_prose": prose, "quoted_prose": quoted, "unlisted_prose": unlisted}
        return {"verdict": verdict, "page_kind": kind, "measures": measures} | others

    left_out = {"searchable": False}
    judged = {
        "/sorry": page("content", own=190, hidden="soft_404", **left_out),
        "/index": page("listing", "listing", unlisted=360, seeming_kind="listing"),
        "/note": page("content", prose=100, quoted=170),
        "/digest": page("listing", "listing", prose=400, quoted=1000),
        "/blue": page("variant", own=10),
        "/form": page("utility", "utility", own=130, hidden="utility", **left_out),
        "/sorted": page("view", own=120, contained_in="/index", **left_out),
        "/print": page("copy", own=20, contained_in="/story", **left_out),
        "/story": page("content", own=900, prose=900),
        "/ruled": page("content", prose=100, quoted=199, is_kind_ruled=True),
    }
    names = {name for own in judged.values() for name in own}
    documents = {name: {path: own[name] for path, own in judged.items() if name in own} for name in names}
    farm.run(dict.fromkeys(judged), urls={path: {"patterns": [path]} for path in judged}, **documents)
    close = review_of(farm.workspace, "farm.test").about("close_verdict")
    assert [(one.examples[0].removeprefix(ORIGIN), one.words) for one in close] == [
        ("/sorry", 'left out as "not found", in spite of 190 characters of own text'),
        ("/index", "taken for a listing, in spite of 360 characters of own prose"),
        ("/note", "not taken for a listing, in spite of 170 characters quoted from other pages"),
        ("/digest", "taken for a listing, in spite of 400 characters of own prose"),
        ("/blue", "not taken for a copy, with 10 characters of own text"),
        ("/form", "left out as utility, in spite of 130 characters of own text"),
        ("/sorted", "left out as a view, in spite of 120 characters of own text"),
    ]


def test_the_status_of_many_hosts_stays_short_and_their_titles_stay_text(farm):
    pages = goods(range(800))
    hosts = {path: f"h{n // 4:03}.test" for n, path in enumerate(pages)}
    urls = {path: {"host": host} for path, host in hosts.items()}
    farm.run(pages, host=hosts, urls=urls, last_title=dict.fromkeys(pages, "\x1b[2JLamp"))
    shown = cli("status", "--dir", farm.crawl.folder).stdout
    assert shown.count("Review of") == 5 and len(shown.splitlines()) < 110 and "\x1b" not in shown
    assert shown.count('share the title "[2JLamp"') == 10 and "problem: 190 more such problems" in shown
    assert (
        "problem: on h199.test, 4 of its 4" in cli("status", "--host", "h199.test", "--dir", farm.crawl.folder).stdout
    )
