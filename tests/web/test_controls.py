"""The buttons that steer a crawl, and what the screens then say of it, in a real browser."""

import threading

from playwright.sync_api import expect

from sites import Reply, article, redirect, started, wait_until
from threshr import Crawl
from threshr.rounds.opening import open_round
from threshr.rounds.writing import writing
from threshr.store.folder import CrawlFolder
from threshr.store.segments import RoundKind
from threshr.web.runner import Work

expect.set_options(timeout=60_000)


def test_resume_goes_on_with_a_paused_run_under_its_settings_and_its_limit(serve, new_crawl, start_app, page):
    gates = {path: threading.Event() for path in ("/1", "/2")}
    pages = {f"/{n}": article(str(n), f"/{n + 1}") for n in range(6)}
    site = serve(pages | {at: lambda _, at=at: gates[at].wait(100) and pages[at] for at in gates})
    crawl = new_crawl(site.url("/0"), fetch__timeout=120, fetch__deadline=120)
    flags = ["--rounds", 4, "--set", "fetch.contact=ann@example.org"]
    page.goto(f"{start_app(crawl.folder).url}/overview")
    state, resume = page.locator(".activity"), page.get_by_role("button", name="Resume")
    expect(page.locator(".next-step")).to_contain_text("run threshr crawl")

    with started("crawl", "--dir", crawl.folder, *flags) as running:
        wait_until(lambda: "/1" in site.paths)
        page.get_by_role("button", name="Pause").click()
        expect(state).to_have_text("Pausing")
        expect(resume).to_be_disabled()
        gates["/1"].set()
        running.wait()
    page.reload()
    expect(page.locator(".next-step")).to_contain_text("fetch.contact=ann@example.org")
    expect(page.locator(".next-step")).to_contain_text("at most 2 more rounds")
    resume.click()
    wait_until(lambda: "/2" in site.paths)
    page.reload()
    expect(state).to_have_text("Running")
    gates["/2"].set()
    expect(state).to_have_text("Idle")
    assert site.paths == ["/robots.txt", "/0", "/1", "/2", "/3"]
    assert all("ann@example.org" in asked.headers["User-Agent"] for asked in site.log)


def test_an_interrupted_crawl_offers_resume_which_says_why_it_cannot_go_on(serve, new_crawl, start_app, page, tmp_path):
    site, bundle = serve({"/": article("home")}), tmp_path / "certificates"
    crawl = new_crawl(site)
    with started("crawl", "--dir", crawl.folder, "--set", f"fetch.ca_bundle={bundle}") as failing:
        assert failing.wait() == 2
    page.goto(f"{start_app(crawl.folder).url}/overview")
    expect(page.locator(".activity")).to_have_text("Interrupted")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#failure")).to_contain_text(f"there is no {bundle}")
    bundle.mkdir()
    page.get_by_role("button", name="Resume").click()
    expect(page.locator(".activity")).to_have_text("Idle")
    assert crawl.status().pages == 1 and not page.locator("#failure").count()


def test_the_overview_counts_only_the_rounds_list_and_numbers_only_rounds_that_fetch(serve, new_crawl, start_app, page):
    may_answer = threading.Event()
    site = serve(
        {"/a": redirect("/new"), "/new": article("new"), "/b": lambda _: may_answer.wait(100) and Reply(status=404)}
    )
    crawl = new_crawl(f"{site.url('/a')} nutch.score=9", site.url("/b"), fetch__timeout=120, fetch__deadline=120)
    app = start_app(crawl.folder)
    (crawling := threading.Thread(target=crawl.run)).start()
    try:
        wait_until(lambda: "/b" in site.paths)
        page.goto(f"{app.url}/overview")
        expect(page.locator(".running")).to_contain_text("1 of 2 URLs tried")
        assert site.paths == ["/robots.txt", "/a", "/new", "/b"]
        expect(page.locator(".figure", has_text="Due now").locator("b")).to_have_text("1")
    finally:
        may_answer.set()
        crawling.join()
    with writing(crawl._workspace()) as workspace:
        open_round(workspace, workspace.clock(), RoundKind.CATCH_UP)
        page.reload()
        expect(page.locator(".running")).to_have_text("Bringing the stored pages up to date")


def test_what_is_typed_outlasts_the_live_update(parish, serve_home, page):
    home = serve_home(CrawlFolder(parish.crawl.location))
    page.set_extra_http_headers({"X-Editor": "yes"})
    page.clock.install()
    page.goto(f"{home.url}/crawls/parish/overview")
    page.get_by_label("Refresh only under").fill(prefix := parish.site.url("/p1"))
    page.locator("h1").click()
    home.runner.is_waiting = True
    page.clock.run_for(3000)
    expect(page.locator(".activity")).to_have_text("Waiting to start")
    expect(page.get_by_label("Refresh only under")).to_have_value(prefix)
    page.get_by_role("button", name="Refresh now").click()
    expect(page.get_by_role("status").first).to_contain_text("fetches the pages again")
    assert home.runner.asked == [Work("refresh", prefix)]


def test_a_crawl_that_holds_pages_cannot_be_removed_and_the_token_opens_only_the_metrics(parish, serve_home):
    home = serve_home(CrawlFolder(parish.crawl.location), token=(token := "sixteen-letters-or-more"))
    editor = {"X-Editor": "yes", "Sec-Fetch-Site": "same-origin"}
    assert "Remove this crawl" not in home.ask("/").text
    refused = home.post(f"{home.url}/crawls/parish/remove-crawl", headers=editor)
    assert refused.status_code == 400 and "holds pages" in refused.text and Crawl(parish.crawl.folder).status().pages

    for offered, path, status in [(token, "/metrics", 200), (token[1:], "/metrics", 401), (token, "/", 401)]:
        headers = {"Authorization": f"Bearer {offered}"}
        assert home.get(home.url + path, headers=headers).status_code == status
