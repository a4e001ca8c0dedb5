import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from sites import Reply, article, by_path, redirect, village
from threshr import Crawl

EXAMPLE = {"/A": "BC", "/B": "ACD", "/C": "DE", "/D": "A", "/E": ""}


def graph_pages(graph):
    return {path: article(path, *(f"/{target}" for target in targets)) for path, targets in graph.items()}


def total_cash(crawl):
    return sum(by_path(crawl, "cash").values())


def test_opic_nutch_reproduces_the_worked_example(serve, new_crawl):
    site = serve(graph_pages(EXAMPLE))
    crawl = new_crawl(site.url("/A"), scoring__method="opic-nutch", noise__mode="off")
    rounds = [
        {"/A": ("1", "0"), "/B": ("1/2", "1/2"), "/C": ("1/2", "1/2")},
        {"/A": ("7/6", "1/6"), "/B": ("1/2", "0"), "/C": ("2/3", "1/6"), "/D": ("5/12", "5/12"), "/E": ("1/4", "1/4")},
        {"/A": ("19/12", "7/12"), "/B": ("1/2", "0"), "/C": ("2/3", "1/6"), "/D": ("5/12", "0"), "/E": ("1/4", "0")},
    ]
    assert by_path(crawl, "[score, cash]") == {"/A": [1, 1]}
    for expected in rounds:
        crawl.run(rounds=1)
        wanted = {path: pytest.approx([float(Fraction(n)) for n in pair]) for path, pair in expected.items()}
        assert by_path(crawl, "[score, cash]") == wanted
    boosts = {"/A": 1.2583, "/B": 0.7071, "/C": 0.8165, "/D": 0.6455, "/E": 0.5}
    assert by_path(crawl, "boost", "pages") == pytest.approx(boosts, abs=1e-4)


NODES = "abcdefgh"
nodes = st.one_of(
    st.lists(st.sampled_from(NODES), max_size=4).map(lambda targets: ("page", targets)),
    st.lists(st.sampled_from(NODES), min_size=2, max_size=4).map(lambda targets: ("page", targets)),
    st.tuples(st.sampled_from(["redirect", "gone", "failing"]), st.sampled_from(NODES)),
)


@settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(nodes, min_size=len(NODES), max_size=len(NODES)), st.integers(1, 3), st.sampled_from(["off", "ratio"]))
def test_opic_neither_makes_nor_loses_cash(serve, new_crawl, graph, seed_count, mode):
    def reply(name, kind, target):
        if kind == "page":
            return article(name, *(f"/{one}" for one in target), "http://elsewhere.invalid/", menu=["/a", "/h"])
        return {"redirect": redirect(f"/{target}"), "gone": Reply(status=404), "failing": Reply(status=403)}[kind]

    site = serve({f"/{name}": reply(name, *node) for name, node in zip(NODES, graph, strict=True)})
    crawl = new_crawl(*(site.url(f"/{name}") for name in NODES[:seed_count]), noise__mode=mode, noise__min_pages=3)
    for options in ({"rounds": 1}, {}, {"refetch": True}):
        crawl.run(**options)
        assert total_cash(crawl) == pytest.approx(seed_count)
        assert min(by_path(crawl, "least(cash, score)").values()) >= 0


def test_link_factors_scale_payments_within_and_between_hosts(serve, new_crawl):
    other = serve({})
    site = serve({"/": article("home", "/inner", other.url("/outer"))})
    factors = {"scoring__internal_factor": 0.5, "scoring__external_factor": 2}
    crawl = new_crawl(site, scope__within="any", scoring__method="opic-nutch", noise__mode="off", **factors)
    crawl.run(rounds=1)
    assert by_path(crawl, "score") == pytest.approx({"/": 1, "/inner": 0.25, "/outer": 1})


def test_the_boost_is_the_score_to_the_power(serve, crawled):
    crawl = crawled(serve(village(8)), scoring__power=0.7)
    scores = by_path(crawl, "score")
    assert by_path(crawl, "boost", "pages") == pytest.approx({path: score**0.7 for path, score in scores.items()})


def test_the_best_urls_are_fetched_first(serve, new_crawl):
    site = serve(graph_pages({"/a": "bc", "/b": "xz", "/c": "yz", "/x": "", "/y": "", "/z": ""}))
    crawl = new_crawl(site.url("/a"), noise__mode="off")
    crawl.run(rounds=2)
    Crawl(crawl.folder, settings={"generate.top_n": 1}).run(rounds=1)
    assert site.paths[4:] == ["/z"]


@pytest.mark.parametrize("mode", ["site", "ratio"])
def test_score_does_not_stay_paid_along_a_link_that_turns_out_to_be_template(serve, new_crawl, mode):
    # Alone, the first page's menu reads as a sentence of its text.
    menu = '<div class="m"><p>Before you read on, please take a moment to look at <a href="/menu-only">our notice</a>'
    menu += ", which explains how these pages came to be written and who paid for them.</p></div>"
    pages = {path: page.replace("<body>", f"<body>{menu}") for path, page in village(20, menu=()).items()}
    site = serve(pages | {"/menu-only": article("notice").replace("<body>", f"<body>{menu}")})
    crawl = new_crawl(site, scoring__method="opic-nutch", noise__mode=mode)
    Crawl(crawl.folder, settings={"noise.mode": "off"}).run(rounds=1)
    assert by_path(crawl, "score")["/menu-only"] > 0.2

    crawl.run()
    assert by_path(crawl, "score")["/menu-only"] == pytest.approx(0, abs=1e-9)
    assert crawl.sql("select count(*) as n from links where to_url like '%only' and use_for_scoring") == [{"n": 0}]


def test_a_page_linked_only_from_the_menu_scores_least(serve, crawled):
    crawl = crawled(serve(village(20)))
    scores = by_path(crawl, "score")
    assert scores["/menu-only"] < min(scores[f"/p{number}"] for number in (1, 2))
    assert total_cash(crawl) == pytest.approx(1)


def test_score_follows_redirects_in_the_same_round(serve, new_crawl):
    site = serve({"/": redirect("/step"), "/step": redirect("/home"), "/home": article("home", "/next")})
    crawl = new_crawl(site, noise__mode="off")
    crawl.run(rounds=1)
    scores = by_path(crawl, "score")
    assert scores["/home"] >= 1 and scores["/next"] >= 0.85


def exact_pagerank(crawl):
    paths = sorted(by_path(crawl, "score"))
    matrix = np.zeros((len(paths), len(paths)))
    for link in crawl.sql("select * from links where use_for_scoring and from_url != to_url"):
        matrix[paths.index("/" + link["to_url"].split("/")[3]), paths.index("/" + link["from_url"].split("/")[3])] = 1
    matrix[:, matrix.sum(axis=0) == 0] = 1
    ranks = np.linalg.solve(np.eye(len(paths)) - 0.85 * matrix / matrix.sum(axis=0), np.full(len(paths), 0.15))
    return dict(zip(paths, ranks, strict=True))


def test_pagerank_matches_the_linear_system(serve, crawled):
    crawl = crawled(serve(village(15)), scoring__method="pagerank")
    expected = exact_pagerank(crawl)
    assert by_path(crawl, "score") == pytest.approx(expected, rel=1e-4)
    assert by_path(crawl, "boost", "pages") == pytest.approx({p: math.sqrt(r) for p, r in expected.items()}, rel=1e-4)


def test_refetching_keeps_scores_bounded_and_in_pageranks_order(serve, crawled):
    crawl = crawled(serve(village(30)), scoring__half_life=2)
    for _ in range(20):
        crawl.run(refetch=True)
    scores, ranks = by_path(crawl, "score"), exact_pagerank(crawl)
    assert total_cash(crawl) == pytest.approx(1)
    assert sum(scores.values()) == pytest.approx(1 / (1 - 0.5**0.5), rel=0.01)
    assert spearmanr([scores[path] for path in ranks], list(ranks.values())).statistic > 0.95
    assert len(list((crawl.folder / "segments").iterdir())) > 1
    assert crawl.sql("select max(n) as n from (select count(*) as n from fetches group by url)")[0]["n"] <= 21


def test_score_that_was_passed_on_from_a_template_link_is_taken_back_too(serve, new_crawl):
    menu = '<div class="m"><p>Before you read on, look at <a href="/notice">our notice</a> about these pages.</p></div>'
    pages = village(20, menu=()) | {"/notice": article("notice", "/annex"), "/annex": article("annex")}
    site = serve({path: page.replace("<body>", f"<body>{menu}") for path, page in pages.items()})
    crawl = new_crawl(site, scoring__method="opic-nutch")
    Crawl(crawl.folder, settings={"noise.mode": "off"}).run(rounds=2)
    assert by_path(crawl, "score")["/annex"] > 0.1
    crawl.run()
    assert by_path(crawl, "score")["/annex"] == pytest.approx(0, abs=1e-9)


def test_a_crawl_too_large_to_merge_in_memory_gets_the_same_scores(serve, crawled, monkeypatch):
    site = serve(village(10) | {"/p5": redirect("/p6")})
    expected = by_path(crawled(site), "score")
    monkeypatch.setattr("threshr.store.tables._SMALL_CRAWL_URLS", 0)
    assert by_path(crawled(site), "score") == pytest.approx(expected)
