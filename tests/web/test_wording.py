"""The screens say why a URL is left out, in words that need no manual."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from sites import link_list, prose, titled
from threshr.records.reasons import REASONS
from threshr.settings.loading import SECTIONS
from threshr.web.wording import plain, settings_named

expect.set_options(timeout=60_000)
SETTING = re.compile(rf"\b({'|'.join(SECTIONS)}|login)\.[a-z_]+")


def test_no_reason_names_a_setting_once_it_is_plain():
    assert [words for words in map(plain, REASONS.values()) if SETTING.search(words)] == []
    assert plain(REASONS["retry_after"]) == "its server asked for a pause (Retry-After)"
    assert settings_named(REASONS["url_rule"]) == ["scope.rules", "scope.rules_file"]


def test_no_screen_shows_an_internal_name(parish, page):
    for path in ("/overview", f"/host?name={parish.site.host}", f"/page?url={parish.site.url('/otters')}", "/urls"):
        page.goto(parish.app.url + path)
        shown = page.locator("main").inner_text().replace("html_title", "")  # a field, by the name that exports have
        assert not SETTING.search(shown) and not re.search(r"boost|`|[a-z]_[a-z]|the last \w+ \w+ ago", shown), shown
    page.goto(f"{parish.app.url}/overview")
    expect(page.locator(".figure", has_text="Rounds")).to_contain_text("the latest ended")
    page.locator("#unindexed li", has_text="Outside the scope").locator(".amount a").click()
    expect(page.locator(".deciding")).to_contain_text("The setting for this is scope.within")


def test_an_unlinked_url_that_robots_txt_forbids_is_said_to_be_both(parish, page):
    unlinked = parish.site.url("/private/minutes")
    assert parish.crawl.explain(unlinked).reason == "robots_disallowed"
    assert parish.crawl.explain(parish.site.url("/minutes")).reason == "never_linked"
    page.goto(f"{parish.app.url}/page?url={unlinked}")
    expect(page.locator(".notice")).to_have_text(
        "Forbidden by robots.txt. No seed, link or sitemap has led to it either."
    )


def test_a_retired_url_names_its_pattern_which_the_host_screen_explains_on_a_phone(serve, crawled, start_app, page):
    folder = "/a-long-name-for-a-folder-of-copies-that-no-phone-is-wide-enough-for"
    copies = {f"{folder}/{n}": titled("Home", f"<p>{prose(1)}</p>") for n in range(60)}
    site = serve(copies | {"/": titled("Home", f"<p>{prose(1)}</p>{link_list(*((url, url) for url in copies))}")})
    crawl = crawled(site)
    url = crawl.sql("select url from urls where reason = 'retired_pattern'")[0]["url"]
    retired = crawl.explain(url).facts["patterns"][0]
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"{start_app(crawl.folder).url}/page?{urlencode({'url': url})}")
    assert retired["verdict"] == "retired"
    expect(page.locator(".notice")).to_contain_text(f"{retired['pattern']}: {retired['tried']} URLs tried")
    expect(page.get_by_role("link", name="Keep this URL")).to_be_visible()

    page.get_by_role("link", name="how to read them").click()
    expect(page.locator("#patterns .legend")).to_contain_text("RetiredGave too little")
    edges = page.locator("#patterns li .pill").evaluate_all(
        "all => all.map((one) => one.getBoundingClientRect().right)"
    )
    assert edges and max(edges) <= 390 == page.evaluate("document.documentElement.scrollWidth")
