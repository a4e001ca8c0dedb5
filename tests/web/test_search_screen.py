"""The Search screen in a real browser, on a blog whose listings declare the date of its build."""

import pytest
from playwright.sync_api import expect

from sites import Site, link_list, prose, titled, wait_until
from threshr import Crawl

expect.set_options(timeout=60_000)
POSTS = {f"/post{n}": (f"{2011 + n % 3}-0{1 + n % 9}-15", ("Barley", "Clover")[n % 2]) for n in range(16)}


@pytest.fixture(scope="module")
def blog_crawl(tmp_path_factory):
    def dated(title, body, day):
        menu = '<nav><a href="/">Start</a> <a href="/tag">Blogroll</a></nav>'
        head = f'<meta property="article:published_time" content="{day}">'
        return titled(title, body, head).replace("<main>", f"{menu}<main>")

    pages = {
        path: dated(
            f"{crop} {path[1:]} harvest", f"<p>A harvest of {crop}, and more things. {prose(path, 80)}</p>", day
        )
        for path, (day, crop) in POSTS.items()
    }
    entries = [(path, f"{crop} {path[1:]} harvest") for path, (_, crop) in POSTS.items()]
    pages["/"] = dated("Tag: all", link_list(*entries), "2030-01-01")
    pages["/tag"] = dated("Tag: some", link_list(*entries[:9]), "2030-01-01")
    site = Site(pages)
    crawl = Crawl.create(tmp_path_factory.mktemp("web") / "blog", [site.url()], settings={"fetch.delay": 0})
    crawl.run()
    site.stop()
    return crawl


@pytest.fixture
def blog(blog_crawl, start_app):
    return start_app(blog_crawl.folder)


def test_hits_show_their_date_and_the_words_in_their_title_and_four_fit_the_window(blog, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{blog.url}/?q=harvests")
    expect(page.locator(".hit h2 mark").first).to_have_text("harvest")
    fourth = page.locator(".hit").nth(3).bounding_box()
    assert fourth["y"] + fourth["height"] < 800
    page.get_by_role("link", name="Newest").click()
    newest = sorted((day for day, _ in POSTS.values()), reverse=True)[:10]
    expect(page.locator(".hit time")).to_have_text(newest)


def test_only_facets_that_narrow_are_offered_and_a_choice_keeps_the_others_also_on_a_phone(blog, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{blog.url}/?q=harvest")
    expect(page.locator(".facets h2")).to_have_text(["Order", "Kind", "Year"])
    assert page.locator(".facets").bounding_box()["y"] < page.locator(".hit").first.bounding_box()["y"] < 500
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    years = page.locator(".facets section", has_text="Year").get_by_role("link")
    years.filter(has_text="2012").click()
    expect(page.locator(".chips [role=status]")).to_have_text("5 results")
    expect(years).to_have_text(["2013 5", "2012 5", "2011 6"])
    expect(page.locator(".facets h2")).to_have_text(["Order", "Year"])
    for query, count in (("published:2011", "6 results"), ("published:2012-02", "2 results")):
        page.goto(f"{blog.url}/?q={query}")
        expect(page.locator(".chips [role=status]")).to_have_text(count)


def test_a_refinement_names_a_subject_is_offered_once_and_can_be_taken_off(blog, page):
    page.goto(f"{blog.url}/?q=harvest")
    offered = page.get_by_title("Narrow the search")
    word = offered.first.inner_text().removeprefix("+ ")
    assert set(offered.all_inner_texts()) <= {"+ barley", "+ clover"}
    offered.first.click()
    expect(page.get_by_label("Query")).to_have_value(f"harvest +{word}")
    expect(offered.filter(has_text=word)).to_have_count(0)
    page.get_by_title("Remove").click()
    expect(page.get_by_label("Query")).to_have_value("harvest")


def test_a_word_of_the_menu_matches_nothing_and_the_screen_says_so(blog, blog_crawl, page):
    for query, count in (("blogroll", 0), ("clover+blogroll", blog_crawl.search("clover").total)):
        page.goto(f"{blog.url}/?q={query}")
        expect(page.locator(".chips [role=status]")).to_have_text(f"{count} results")
        expect(page.locator(".notice")).to_contain_text('"blogroll" is in no page\'s content, only in a menu')


def test_after_back_no_list_covers_the_results_that_the_browser_kept(blog, page):
    page.goto(f"{blog.url}/?q=barley")
    page.evaluate("window.isKept = true")
    page.get_by_label("Query").fill("clover post1 ")
    expect(page.get_by_role("option").first.locator("time")).to_have_text(POSTS["/post1"][0])
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.go_back(wait_until="commit")
    # Playwright's locators lose a page that comes from the back/forward cache.
    seen = "[document.querySelector('[name=q]').value, document.querySelectorAll('[role=option]').length]"
    wait_until(lambda: page.evaluate(f"window.isKept && {seen}") == ["barley", 0], seconds=60)


@pytest.mark.parametrize("hits", [".hit h2 a", "[role=option] a"])
def test_in_a_frame_a_result_and_a_suggestion_open_a_tab(blog, page, hits):
    outer = "<iframe src='/?q=post1' width=1000 height=600></iframe>"
    page.route("**/outer", lambda route: route.fulfill(content_type="text/html", body=outer))
    page.context.route("**/post1", lambda route: route.fulfill(content_type="text/html", body="<h1>The post</h1>"))
    page.goto(f"{blog.url}/outer")
    frame = page.frame_locator("iframe")
    if "option" in hits:
        frame.get_by_label("Query").fill("clover post1 ")
    with page.context.expect_page() as opened:
        frame.locator(hits).first.click()
    expect(opened.value.locator("h1")).to_have_text("The post")
    expect(frame.get_by_label("Query")).to_be_visible()
