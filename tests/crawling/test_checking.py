"""Whether a crawl is right: what `status` shows of each host, and what fails its check."""

import json

from sites import Reply, article, cli, prose, titled, village
from threshr import Crawl
from threshr.execution.workspace import Workspace
from threshr.operations.status import status
from threshr.store.commits import commit_tables
from threshr.store.folder import CrawlFolder
from threshr.store.sql_files import replaced


def shop(count, mark="cost"):
    pages = {
        f"/goods/{n}": titled(f"Lamp {n}", f'<p>{prose(n)}</p><p>Yours for <b class="{mark}">{n + 10}</b> crowns.</p>')
        for n in range(count)
    }
    entries = "".join(f'<li><a href="{path}">Lamp {n}</a><p>{prose(n, 8)}</p></li>' for n, path in enumerate(pages))
    return pages | {"/": titled("All lamps", f'<ul class="entries">{entries}</ul>')}


def problems(crawl, *flags):
    return cli("status", "--check", "--dir", crawl.folder, *flags, status=1).stdout.splitlines()


def review(crawl):
    [only] = status(Workspace.open(CrawlFolder(crawl.location)), with_reviews=True).reviews
    return only


def test_a_price_rule_that_stops_matching_fails_until_that_is_accepted(serve, crawled):
    site = serve(shop(40))
    crawl = crawled(site, parse__fields=[{"name": "price", "css": ".cost", "type": "number"}])
    assert crawl.status().problems == () and review(crawl).last_run_at is None
    crawl.run(refetch=True)
    assert {one.column: (one.share, one.last_share) for one in review(crawl).columns}["price"] == (1, 1)

    site.pages = shop(40, mark="amount")
    crawl.run(refetch=True)
    fall = (
        f'problem: on {site.host}, the column "price" of its table "goods" has fallen from 40 of 40 rows filled'
        " to 0 of 40 since the last run (correct its rule, or run `threshr status --accept` if that is right),"
        f" e.g. {site.url('/goods/0')}"
    )
    assert fall in problems(crawl)
    assert "goods: price 0% (100%)" in cli("status", "--dir", crawl.folder).stdout

    commit = CrawlFolder(crawl.location).head().number
    assert crawl.run().rounds == 0 and CrawlFolder(crawl.location).head().number == commit
    crawl.run(refetch=True)
    crawl.compact()
    assert fall.removeprefix("problem: ") in crawl.status().problems
    assert "has fallen" not in cli("status", "--accept", "--dir", crawl.folder).stdout


def test_an_index_that_is_half_empty_shells_fails(serve, crawled):
    shells = {f"/app/{n}": titled(f"Report {n}", f"<p>Opening report {n}</p>") for n in range(8)}
    pages = {f"/notes/{n}": article(f"note{n}") for n in range(6)} | shells
    site = serve(pages | {"/": article("home", *pages)})
    [problem] = problems(crawled(site, render__mode="never"))
    assert problem.startswith(f"problem: on {site.host}, 8 of its 15 content pages are nearly empty (")
    assert problem.endswith(f", e.g. {site.url('/app/0')}")


def test_an_emptied_listing_and_one_title_for_all_are_named(serve, crawled):
    site = serve(shop(8))
    site.pages["/"] = site.pages["/"].replace("</main>", "<p>Mind the step.</p></main>")
    crawl = crawled(site)
    assert review(crawl).about("nearly_empty") == review(crawl).about("shared_title") == ()

    wrong = {f'hosts."{site.host}".exclude': [".entries"], "parse.fields": [{"name": "title", "xpath": "'Lamps Ltd'"}]}
    Crawl(crawl.folder, settings=wrong).run()
    shown = cli("status", "--dir", crawl.folder).stdout
    assert f"with under 50 characters besides the title, e.g. {site.url()}\n" in shown
    assert 'titled "Lamps Ltd", e.g. ' in shown
    assert 'content pages share the title "Lamps Ltd" (set the host\'s `title`' in problems(crawl)[0]


def test_a_pattern_of_real_pages_that_is_retired_is_named(serve, crawled):
    site = serve(shop(12))
    crawl = crawled(site, scope__max_pages=7)
    with Workspace.open(CrawlFolder(crawl.location)).tables() as tables:
        retired = replaced(tables["pattern_evidence"], "if(pattern = '/goods/*', 0, quota) as quota")
        commit_tables(tables, "update", {"pattern_evidence": retired})
    fall = (
        f"on {site.host}, the URL pattern /goods/* gave content in earlier runs, and now leaves 6 of its URLs unfetched"
    )
    [problem] = crawl.status().problems
    assert problem.startswith(fall) and problem.split(", e.g. ")[1].removeprefix(site.origin) not in site.paths
    [guess], [close] = (
        review(crawl).about("guessed"),
        [one for one in review(crawl).findings if one.subject == "retired"],
    )
    assert (guess.subject, guess.count) == ("retired_pattern", 6)
    assert close.words == "left unfetched with the pattern /goods/*, where 6 of 6 tries gave content"

    freed = Crawl(crawl.folder, settings={"scope.max_pages": 0, "scope.rules": ["+/goods/"]})
    assert freed.run().pages == 13 and freed.status().problems == ()


def test_a_spent_budget_is_shown_with_what_it_left_out_and_fails_nothing(serve, crawled):
    site = serve(shop(40))
    crawl = crawled(site, scope__max_pages=4)
    now = crawl.status()
    assert (now.problems, now.due) == ((), 0) and now.next_fetch_at > now.last_round_at
    limit = "the limit of 4 pages is reached (scope.max_pages), which leaves out 37 URLs"
    assert now.limits == (limit,)
    assert [(one.reason, one.count) for one in now.skipped] == [("budget_spent", 37)]
    assert [(one.waiting, one.beyond_budget) for one in now.host_health] == [(0, 37)]
    [left] = review(crawl).about("beyond_budget")
    assert left.count == 37 and len(left.examples) == 3 and not set(left.examples) & set(map(site.url, site.paths))
    warning = f"This export is not of the whole site: {limit}.\n"
    assert cli("export", "--dir", crawl.folder).stderr == warning

    grown = Crawl(crawl.folder, settings={"scope.max_pages": 0})
    assert grown.run().pages == 41 and grown.status().problems == ()


def test_an_export_of_an_unfinished_crawl_says_so(serve, new_crawl, tmp_path, caplog):
    crawl = new_crawl(serve(shop(9)))
    crawl.run(rounds=1)
    said = cli("export", "--dir", crawl.folder, "-o", tmp_path / "pages.jsonl").stderr
    assert "The crawl is unfinished, with 9 URLs to fetch" in said and "Wrote 1 page" in said
    crawl.run()
    crawl.export(tmp_path / "pages.jsonl")
    assert caplog.messages == []
    crawl.run(refetch=True, rounds=0)
    crawl.export(tmp_path / "goods.csv", "csv", table="goods")
    assert "unfinished, with 10 URLs to fetch again" in caplog.text


def test_the_review_has_sitemap_urls_guesses_and_close_verdicts_with_examples(serve, crawled):
    site = serve(village(8, menu=()))
    own = [
        "Printed for the parish",
        "Fold along the dotted line",
        "Not for sale or for hire",
        "Pass it on when read",
        "Keep away from the damp",
    ]
    site.pages |= {
        "/extra": article("extra", "/logout", "/a/b/a/b/a/b/a/b/c", "/story", "/story/print"),
        "/story": titled("A story", f"<p>{prose('story', 120)}</p>"),
        "/story/print": f"<title>A story</title><pre>{prose('story', 120)}</pre><div>{'</div><div>'.join(own)}</div>",
        "/hidden": article("hidden", head='<meta name="robots" content="noindex">'),
        "/robots.txt": Reply(f"Sitemap: {site.url('/map.xml')}"),
    }
    listed = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in ("/extra", "/hidden", "/lost"))
    site.pages["/map.xml"] = f"<urlset>{listed}</urlset>"
    crawl = crawled(site)
    as_data = json.loads(cli("status", "--json", "--check", "--dir", crawl.folder).stdout)
    found = {(one["topic"], one["subject"]): one["examples"] for one in as_data["reviews"][0]["findings"]}
    assert found == {
        ("in_sitemap", "noindex"): [site.url("/hidden")],
        ("in_sitemap", "http_404"): [site.url("/lost")],
        ("guessed", "harmful_link"): [site.url("/logout")],
        ("guessed", "trap_repeating_path"): [site.url("/a/b/a/b/a/b/a/b/c")],
        ("close_verdict", "copy"): [site.url("/story/print")],
    }
    whole = cli("status", "--host", site.host, "--dir", crawl.folder).stdout
    assert "Nearly empty: none" in whole and all(urls[0] in whole for urls in found.values())
    refused = cli("status", "--host", site.host[:-1], "--dir", crawl.folder, status=2).stderr
    assert f'did you mean "{site.host}"' in refused
