"""A host's template as whole crawls learn it. tests/noise holds the rules themselves."""

import pytest

from sites import article, by_path, found, prose, village
from threshr import Crawl


def texts_and_flags(crawl):
    return by_path(crawl, "[text, excluded_text]", "pages"), sorted(map(str, crawl.sql("from links")))


@pytest.mark.parametrize("mode", ["site", "ratio"])
def test_text_and_link_flags_do_not_depend_on_the_round_in_which_a_page_came(serve, crawled, mode):
    site = serve(village(14))
    at_once = crawled(*map(site.url, site.pages), noise__mode=mode)
    two_by_two = crawled(site, noise__mode=mode, generate__top_n=2)
    assert texts_and_flags(two_by_two) == texts_and_flags(at_once)
    for text, excluded in by_path(two_by_two, "[text, excluded_text]", "pages").values():
        assert text.startswith("On /") and "parish" not in text and "Go to" not in text
        assert "parish office" in excluded
    assert len(site.log) == 2 * (len(site.pages) + 1)  # parsing again fetches nothing


def test_a_refetched_page_counts_once(serve, crawled):
    site = serve({"/": article("home", menu=["/"])})
    crawl = crawled(site, noise__mode="ratio", noise__min_pages=2)
    for version in range(2):
        site.pages["/"] = article(f"version {version}", menu=["/"])
        crawl.run(refetch=True)
    assert crawl.sql("select has_template, sample_size from hosts") == [{"has_template": False, "sample_size": 1}]


def test_a_redesign_is_followed_and_is_no_change(serve, crawled):
    site = serve(village(12))
    crawl = crawled(site)
    texts = by_path(crawl, "text", "pages")
    banner = '<section class="new"><p>Our new look is here, with the same old notes on farming.</p></section>'
    site.pages = {path: page.replace("<body>", f"<body>{banner}") for path, page in site.pages.items()}
    assert crawl.run(refetch=True).totals.changed == 0
    assert by_path(crawl, "text", "pages") == texts
    assert any("new look" in row["example"] for row in crawl.sql("from noise"))


def test_the_sample_is_bounded(serve, crawled):
    crawl = crawled(serve(village(30)), noise__sample_size=8)
    assert crawl.sql("select has_template, sample_size from hosts") == [{"has_template": True, "sample_size": 8}]


@pytest.mark.parametrize(("count", "hosts_learnt"), [(30, 0), (70, 1)])
def test_a_host_is_learnt_again_before_a_round_parses_most_of_its_pages(serve, crawled, count, hosts_learnt):
    first = [f"/{section}/{n}" for section in ("oats", "rye", "wheat") for n in range(21)]
    later = [f"/barley/{n}" for n in range(count)]
    site = serve({path: article(path, menu=first[:1]) for path in first + later})
    crawl = crawled(*map(site.url, first), noise__sample_size=60)
    crawl.inject(list(map(site.url, later)))
    crawl.run_stage("generate")
    crawl.run_stage("fetch")
    assert crawl.run_stage("detect_noise").hosts_learnt == hosts_learnt


def test_many_hosts_share_the_samples_and_are_all_cleaned(serve, crawled):
    sites = [serve(village(32)) for _ in range(12)]
    crawl = crawled(*(site.url(path) for site in sites for path in site.pages), noise__sample_size=30)
    assert crawl.sql("select distinct has_template, sample_size from hosts") == [
        {"has_template": True, "sample_size": 10 * 30 // 12}
    ]
    assert crawl.sql("select count(*) as pages from pages where 'parish' not in text") == [{"pages": 12 * 33}]


def test_changed_settings_apply_to_stored_pages_without_a_fetch(serve, crawled):
    pages = village(8)
    pages["/p1"] = article(
        "p1", "/p3", "/p4", menu=("/", "/menu-only"), text=f"{prose(1)} <select><option>zebra</select>"
    )
    site = serve(pages)
    crawl = crawled(site)
    site.log.clear()
    own = {f"hosts.{site.host}.include": [".c"], f"hosts.{site.host}.exclude": ["h1"], "parse.skip_tags": ["select"]}
    Crawl(crawl.folder, settings=own).run()
    text = by_path(crawl, "text", "pages")["/p1"]
    assert "parish office" in text and "On p1" not in text and found(crawl, "zebra") == set()
    assert site.log == []


def test_explain_gives_each_block_its_verdict(serve, crawled):
    site = serve(village(8))
    explained = crawled(site).explain(site.url("/p1"))
    kept = {block.text[:12]: block.kept for block in explained.blocks}
    assert (kept["On /p1"], kept["Go to start"], kept["Ring the par"]) == (True, False, False)
    assert all(block.reason for block in explained.blocks)
    assert explained.reason is None and explained.facts["inlink_count"] >= 1
