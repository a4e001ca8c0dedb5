"""From the overview to a page's versions, in a real browser."""

from playwright.sync_api import expect

from changing_shop import Shop


def test_a_change_on_the_overview_leads_to_how_the_page_changed(serve, crawled, start_app, page, parish):
    shop = Shop()
    site, lamp = serve(shop.pages()), shop.products["/p2"]
    crawl = crawled(site)
    for price, ending in ((15, " It is blue."), (9, " " + parish.markup.replace("<", "&lt;"))):
        lamp.price, lamp.paragraphs[1] = price, lamp.paragraphs[1] + ending
        site.pages = shop.pages()
        crawl.refetch([site.url("/p2")])

    page.set_viewport_size({"width": 375, "height": 600})
    page.goto(f"{start_app(crawl.folder).url}/overview")
    page.locator("#changes").get_by_role("link", name="Item 2").first.click()
    expect(page.locator("#versions h2")).to_be_in_viewport(timeout=60_000)
    latest, second, first = page.locator("#versions details").all()
    expect(latest.locator("dd")).to_have_text("15.0 → 9.0")
    assert latest.locator("ins.line b").all_inner_texts() == ["9", f" {parish.markup}"]
    second.locator("summary").click()
    expect(second.locator("del.line").first).to_have_text("£12.00")
    expect(first).to_contain_text("The oldest that is kept.")
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 375]
