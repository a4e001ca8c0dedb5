"""Each site of a crawl by itself: its health, its own limits, and its seed's metadata."""

import json

import pytest

from sites import Reply, article, by_path, cli, redirect, village


def pages_by_host(crawl):
    return {row["host"]: row["pages"] for row in crawl.sql("select host, count(*) as pages from pages group by host")}


@pytest.mark.parametrize("size", [2, 12])
def test_one_site_that_dies_fails_the_check_by_name(serve, crawled, size):
    dying, *others = sites = [serve(village(size, menu=())), *(serve(village(12, seed=n)) for n in range(4))]
    crawl = crawled(*sites, fetch__tries=1)
    assert crawl.status().problems == ()
    dying.pages = {"*": Reply(status=500), "/robots.txt": Reply(status=500 if size == 12 else 404)}
    report = crawl.run(refetch=True)

    [problem] = cli("status", "--check", "--dir", crawl.folder, status=1).stdout.splitlines()
    assert f"{dying.host} is down" in problem and "500" in problem and dying.origin in problem
    assert problem.removeprefix("problem: ") in report.warnings
    lines = [line for line in cli("status", "--dir", crawl.folder).stdout.splitlines() if "  127.0.0.1:" in line]
    assert len(lines) == 5 and f"{dying.host} is down" in lines[0]
    failures = {row["host"]: row["failures"] for row in crawl.sql("slow-hosts")}
    assert failures.pop(dying.host) > 0 and failures == {site.host: 0 for site in others}


def test_dead_links_and_a_seed_that_has_moved_are_no_dead_site(serve, crawled):
    new = serve({"/": article("home", *(f"/gone{n}" for n in range(12)))})
    old = serve({"/": redirect(new.url())})
    assert crawled(old, new).status().problems == ()


def test_a_seed_that_gives_nothing_is_a_dead_site(serve, crawled):
    good, closed = serve(village(8)), serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    assert crawled(good, closed).status().problems == (
        f"{closed.host} turns crawlers away: forbidden by robots.txt"
        f' (for a site of your own, see `ignore` under [hosts."{closed.host}"]), e.g. {closed.url()}',
    )


def test_many_hosts_are_judged_by_the_share_that_is_down(serve, crawled, monkeypatch):
    monkeypatch.setattr("threshr.operations.health.FEW_HOSTS", 4)
    sites = [serve({"/": article(f"home{n}")} if n else {}) for n in range(6)]
    crawl = crawled(*sites)
    assert crawl.status().problems == () and crawl.status().host_health[0].is_down
    sites[1].pages = {}
    crawl.run(refetch=True)
    [problem] = crawl.status().problems
    assert problem.startswith("2 of 6 seeded hosts are down")


def test_a_spent_budget_is_named_wherever_it_holds_a_url_back(serve, crawled):
    first, late = serve(village(12)), serve(village(3))
    crawl = crawled(first, scope__max_pages=5)
    crawl.inject([late.url()])
    assert "Stopped: the limit of 5 pages is reached" in cli("crawl", "--dir", crawl.folder).stderr
    assert crawl.explain(late.url()).reason == "budget_spent"
    status = crawl.status()
    assert status.limits[0].startswith("the limit of 5 pages is reached (scope.max_pages)")
    assert status.problems == ()
    assert [(one.waiting, one.beyond_budget) for one in status.host_health if one.host == late.host] == [(0, 1)]


def test_a_run_names_the_limit_that_ended_it(serve, new_crawl):
    crawl = new_crawl(serve(village(6, menu=())))
    [limit] = crawl.run(rounds=1).limits
    assert limit.startswith("the limit of 1 rounds is reached")
    [limit] = type(crawl)(crawl.folder, settings={"scope.max_seconds": 1e-6}).run().limits
    assert limit.startswith("scope.max_seconds")
    assert crawl.run().limits == ()


@pytest.mark.parametrize("range_rows", [250_000, 10])
def test_a_host_has_its_own_rules_depth_and_budget(serve, new_crawl, range_rows):
    tree = {f"/{n}": article(f"p{n}", *(f"/{m}" for m in (2 * n, 2 * n + 1) if m < 16)) for n in range(1, 16)}
    ruled, shallow, capped, plain = sites = [serve(dict(tree)) for _ in range(4)]
    settings = {
        "scope.rules": ["-/15$"],
        f'hosts."{ruled.host}".rules': ["+/15$", "-/2$"],
        f'hosts."{shallow.host}".max_depth': 1,
        f'hosts."{capped.host}".max_pages': 5,
        "store.range_rows": range_rows,
    }
    crawl = new_crawl(*(site.url("/1") for site in sites), settings=settings)
    [limit] = crawl.run().limits
    assert [len(site.paths) - 1 for site in sites] == [8, 3, 5, 14]
    assert "/15" in ruled.paths and limit.startswith(f"{capped.host} has reached its limit of 5 pages")

    settings |= {f'hosts."{shallow.host}".max_depth': 2, f'hosts."{capped.host}".max_pages': 7}
    type(crawl)(crawl.folder, settings=settings).run()
    assert [len(site.paths) - 1 for site in (ruled, shallow, capped, plain)] == [8, 7, 7, 14]


def test_a_table_that_matches_no_host_draws_a_warning(serve, new_crawl):
    site = serve(village(2))
    crawl = new_crawl(site, settings={'hosts."127.0.0.1".delay': 0, f'hosts."127.0.0.11:{site.server_port}".delay': 9})
    warning = f'[hosts."127.0.0.11:{site.server_port}"] matches no host that has pages in this crawl'
    assert cli("crawl", "--dir", crawl.folder).stderr.count(warning) == 1
    assert crawl.status().warnings == (f"{warning}; did you mean {site.host}?",)


def test_named_metadata_passes_down_from_a_seed_but_not_to_a_site_with_its_own(serve, new_crawl, tmp_path):
    tech = serve({"/": article("t", "/a"), "/a": article("ta", "/deep"), "/deep": article("deep")})
    food = serve({"/": redirect("/home"), "/old": redirect("/new"), "/new": article("new"), "/listed": article("l")})
    food.pages["/home"] = article("food", "/old", tech.url("/deep"))
    food.pages["/robots.txt"] = f"Sitemap: {food.url('/map.xml')}"
    food.pages["/map.xml"] = f"<urlset><url><loc>{food.url('/listed')}</loc></url></urlset>"
    seeds = tmp_path / "seeds.txt"
    seeds.write_text(f"{food.url()}\tteam=food\tnote=mine\n{tech.url()}\tTeam=tech\n")
    crawl = new_crawl(seeds)
    crawl.run()
    assert set(by_path(crawl, "fields->>'team'", "pages").items()) >= {("/home", "food"), ("/new", None)}

    asked = len(food.log)
    type(crawl)(crawl.folder, settings={"scope.inherit": ["team"]}).run()
    fields = {
        path: json.loads(text) if isinstance(text, str) else text
        for path, text in by_path(crawl, "fields", "pages").items()
    }
    teams = {path: own.get("team") or own.get("Team") for path, own in fields.items()}
    assert teams == dict.fromkeys(["/home", "/new", "/listed"], "food") | dict.fromkeys(["/", "/a", "/deep"], "tech")
    assert [path for path, own in fields.items() if "note" in own] == ["/home"] and len(food.log) == asked


def test_dead_links_are_no_sign_that_a_host_is_down(serve, crawled):
    months, other = [f"/2020-{month:02}/" for month in range(1, 13)], serve({})
    index = article("archive", *months, other.url("/gone"), head="<meta name=robots content=noindex>")
    site = serve({"/": index})
    status = crawled(site, scope__within="any", fetch__allow_private=True).status()
    assert set(months) < set(site.paths) and "/gone" in other.paths
    health = {one.host: (one.is_down, one.reason) for one in status.host_health}
    assert health == {site.host: (True, "noindex"), other.host: (False, None)}
    assert not any("is down" in problem for problem in status.problems)
