"""The screens and /metrics agree with the index, and say when they may not."""

from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from sites import Reply, article, cli, started
from threshr.store.segments import STAGE_NAMES

expect.set_options(timeout=60_000)
TOKEN = "sixteen-letters-or-more"


def gauges(app):
    text = app.ask("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(one.name.removeprefix("threshr_"), one.labels.get("reason")): one.value for one in samples}


def test_the_metrics_need_the_token_and_follow_the_crawl(serve, new_crawl, start_app):
    site = serve({"/": article("home", "/gone", "/down"), "/down": Reply(status=500)})
    crawl = new_crawl(site, fetch__tries=1)
    app = start_app(crawl.folder, THRESHR_TOKEN=TOKEN)
    app.ask("/metrics", 401)
    for stage in STAGE_NAMES:
        crawl.run_stage(stage)
    assert gauges(app).items() >= {("index_lag_changes", None): 1, ("due_urls", None): 2}.items()
    crawl.run()
    now = gauges(app)
    assert now.items() >= {("pages", None): 1, ("index_lag_changes", None): 0}.items()
    assert now["failing_urls", "http_500"] == now["unindexed_urls", "http_404"] == 1
    assert now["last_round_age_seconds", None] > 0


def test_a_page_counts_as_searchable_once_it_is_and_a_stale_screen_says_so(serve, new_crawl, page):
    crawl = new_crawl(site := serve({"/": article("home")}))
    for stage in STAGE_NAMES:
        crawl.run_stage(stage)
    with started("serve", "--dir", crawl.folder, "--port", "0") as server:
        url = next(word for word in server.stderr.readline().split() if word.startswith("http")).rstrip("/.")
        page.goto(f"{url}/page?url={site.url()}")
        expect(page.locator(".pill").first).to_have_text("On its way to the index")
        page.goto(f"{url}/overview")
        count = page.locator(".figure", has_text="Searchable pages").locator("b")
        expect(count).to_have_text("0")
        crawl.run_stage("index")
        expect(count).to_have_text("1")
        page.get_by_role("button", name="Pause").click()
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        assert crawl.status().paused_at
    expect(page.locator(".stale")).to_contain_text("The server does not answer")


def test_each_count_opens_its_list(parish, page):
    page.goto(f"{parish.app.url}/overview")
    expect(page.locator("#changes li").first).to_contain_text("Added")
    known = int(page.locator(".figure", has_text="Known URLs").locator("b").inner_text())
    counts = {link.get_attribute("href"): int(link.inner_text()) for link in page.locator("#unindexed .amount a").all()}
    assert len(counts) > 1 and sum(counts.values()) + parish.crawl.status().pages == known
    for href, count in counts.items():
        page.goto(f"{parish.app.url}/{href}")
        expect(page.locator(".rows li a")).to_have_count(count)
    host = parish.app.ask("/host", name=parish.site.host).text
    assert "URL patterns" in host and "rendered" in host.lower()


def test_a_near_address_a_lost_mark_and_a_preview_are_explained(serve, crawled, start_app):
    site = serve({"/": article("home", "/dir/", "/old"), "/dir/": article("dir"), "/old": article("old")})
    crawl = crawled(site)
    cli("remove", site.url("/old"), "--dir", crawl.folder)
    app = start_app(crawl.folder)
    assert "In the index" in app.ask("/page", url=f"{site.host}/dir/").text
    assert "Did you mean" in app.ask("/page", 404, url=site.url("/dir")).text
    assert "no longer in the index" in app.ask("/", q="home", relevant=site.url("/old")).text
    assert "Preview." not in app.ask("/page", url=site.url()).text
    (crawl.folder / "threshr.toml").write_text('[noise]\nmode = "off"')
    assert "Preview." in app.ask("/page", url=site.url()).text
