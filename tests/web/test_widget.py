"""The search widget in a real browser, on a page of another origin."""

import re
import time

import pytest
from playwright.sync_api import expect

from sites import Reply, wait_until

expect.set_options(timeout=60_000)


@pytest.fixture
def visit(parish, start_app, serve, page):
    """Open a strict page of a site that has only the script tag."""
    shop = serve({})
    app = start_app(
        parish.crawl.folder, "--allow-origin", shop.origin, "--public-search", THRESHR_TOKEN="correct-horse-battery"
    )
    page.route(parish.site.url("/**"), lambda route: route.fulfill(body="arrived"))

    def open_page(before="", attributes="", site=shop, app=app):
        tag = f'<script src="{app.url}/static/widget.js" {attributes}></script>'
        body = f'<!doctype html><meta name="viewport" content="width=device-width"><title>Shop</title>{before}{tag}'
        policy = f"default-src 'none'; script-src {app.url}; connect-src {app.url}; require-trusted-types-for 'script'"
        site.pages["/"] = Reply(f"{body}<button>Next</button>", headers={"Content-Security-Policy": policy})
        page.goto(site.url())
        return page.get_by_role("combobox")

    return open_page


def test_one_tag_gives_a_box_for_the_keyboard_and_the_phone_in_which_markup_stays_text(parish, page, visit, serve):
    box, options = visit(), page.get_by_role("option")
    expect(box).to_have_accessible_name("Search")
    box.press_sequentially("otte")
    expect(options.first).to_contain_text("On otters")
    expect(options.first.locator(".title mark")).to_have_text("otters")
    expect(options.first.locator(".path")).to_have_text("otters")
    expect(page.get_by_role("status")).to_contain_text("Results: ")
    box.press("Escape")
    expect(box).to_have_attribute("aria-expanded", "false")
    box.press("ArrowDown")
    expect(box).to_have_attribute("aria-activedescendant", options.first.get_attribute("id"))
    box.press("Enter")
    page.wait_for_url(parish.site.url("/otters"))

    page.set_viewport_size({"width": 320, "height": 600})
    box = visit()
    box.fill("quokak")
    expect(page.locator(".note")).to_have_text("Showing results for quokka")
    for holder in (".title", ".snippet"):
        assert parish.markup in options.first.locator(holder).text_content()
    assert page.locator("threshr-panel img, threshr-panel script").count() == 0
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 320]
    assert options.first.bounding_box()["height"] >= 44
    box.press("Tab")
    expect(options).to_have_count(0)
    box.fill("quok")
    options.first.click()
    page.wait_for_url(parish.site.url("/odd"))

    box = visit(
        '<input id="q" aria-label="Suche">', 'data-input="#q" data-filter="type=pdf" data-text-none="Kein {query}"'
    )
    box.fill("otter")
    expect(page.get_by_role("status")).to_have_text("Kein otter")


def test_the_console_names_the_cause_of_each_failure(parish, page, visit, serve, start_app):
    def logged(*arguments, **options):
        with page.expect_console_message(lambda message: message.text.startswith("threshr:")) as message:
            visit(*arguments, **options).fill("otter")
        expect(page.get_by_role("status")).to_have_text("Search is not available just now")
        return message.value.text

    assert "--allow-origin" in logged(site=serve({}))
    mistake = logged(attributes='data-filter="colour=red"')
    assert "answered 400" in mistake and "colour" in mistake and "--allow-origin" not in mistake
    private = start_app(parish.crawl.folder, "--allow-origin", "*", THRESHR_TOKEN="correct-horse-battery")
    refusal = logged(app=private)
    assert "--public-search" in refusal and "--allow-origin" not in refusal


def test_the_host_pages_styles_neither_recolour_nor_clip_the_hits(page, visit):
    box = visit("<header>", 'data-text-count="{count} for {query}"')
    rules = "header { height: 50px; overflow: hidden; transform: scale(1) } * { color: #fff !important; font: 3px a }"
    page.evaluate(
        "rules => { const it = new CSSStyleSheet(); it.replaceSync(rules); document.adoptedStyleSheets = [it] }",
        rules,
    )
    box.fill("heron")
    expect(page.get_by_role("status")).to_have_text(re.compile(r"^\d+ for heron$"))
    third = page.get_by_role("option").nth(2)
    for part in (box, third.locator(".title")):
        expect(part).to_have_css("color", "rgb(0, 0, 0)")
    expect(third.locator(".title")).to_have_css("font-size", "15px")
    place = third.bounding_box()
    assert place["y"] > 100
    at_top = page.evaluate_handle(
        "({x, y}) => document.querySelector('threshr-box').shadowRoot.elementFromPoint(x + 9, y + 9)", place
    )
    assert at_top.get_attribute("id") == third.get_attribute("id")


def test_a_slow_answer_takes_the_old_hits_down_and_keeps_the_choice_and_typos_still_find(page, visit):
    box, options, held = visit(), page.get_by_role("option"), []
    for typed, corrected in (("qoukk", "quokka"), ('"an ottre"', '"an otter"')):
        box.fill(typed)
        expect(page.locator(".note")).to_contain_text(f"Showing results for {corrected[:5]}")
        expect(options.first).to_be_visible()

    box.fill("otter")
    expect(page.locator(".note")).to_be_hidden()
    page.clock.install()
    page.clock.pause_at(time.time() + 1)
    page.route("**/api/search*", lambda route: held.append(route))

    def type_on(letter):
        box.press(letter)
        with page.expect_request("**/api/search*"):
            page.clock.run_for(100)
        wait_until(lambda: page.evaluate("1") and held)

    type_on("s")
    box.press("ArrowDown")
    chosen = options.first.element_handle()
    held.pop().continue_()
    wait_until(lambda: not chosen.evaluate("one => one.isConnected"), seconds=30)
    expect(options.first).to_have_attribute("aria-selected", "true")

    type_on("x")
    page.clock.run_for(1000)
    expect(page.get_by_role("status")).to_have_text("Searching…")
    expect(options).to_have_count(0)


def test_the_app_suggests_as_one_types_and_says_what_it_corrected(parish, page):
    page.goto(parish.app.url)
    page.get_by_label("Query").fill("otte")
    expect(page.get_by_role("option").first).to_contain_text("On otters")
    page.get_by_label("Query").fill("ottrers colour:red")
    page.get_by_label("Query").press("Enter")
    expect(page.locator(".hit h2").first).to_have_text("On otters")
    expect(page.locator(".notice").first).to_contain_text("Searched for otters instead of ottrers")
    expect(page.locator(".notice").last).to_contain_text('No page has a field called "colour"')
