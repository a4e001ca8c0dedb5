"""A host's review on its screen, in a real browser."""

from playwright.sync_api import expect

from sites import link_list, prose, titled

expect.set_options(timeout=60_000)


def test_the_host_screen_shows_a_fall_a_shared_title_and_what_the_budget_left_out(
    serve, crawled, start_app, page, parish
):
    def shop(mark):
        title = parish.markup.replace("<", "&lt;")
        pages = {
            f"/goods/{n}": titled(f"Lamp {n}", f'<p>{prose(n)}</p><p>Yours for <b class="{mark}">{n + 10}</b>.</p>')
            for n in range(12)
        }
        return pages | {
            "/": titled("All lamps", link_list(*((path, f"Lamp {n}") for n, path in enumerate(pages)))),
            **{path: titled(title, f"<p>{prose(path)}</p>") for path in ("/a", "/b")},
        }

    site = serve(shop("cost"))
    rule = {"name": "price", "css": ".cost"}
    crawl = crawled(site, site.url("/a"), site.url("/b"), scope__max_pages=11, parse__fields=[rule])
    site.pages = shop("amount")
    crawl.run(refetch=True)

    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(f"{start_app(crawl.folder).url}/overview")
    expect(page.get_by_text("the limit of 11 pages is reached, which leaves out 4 URLs")).to_be_visible()
    expect(page.get_by_text("No new URL is waiting.")).to_be_visible()
    page.get_by_role("link", name="Needs a look").click()
    expect(page.locator("main .notice")).to_contain_text("has fallen from 8 of 10 rows filled to 0 of 10")
    price = page.locator("#columns tr", has_text="price")
    assert price.locator("td").all_inner_texts()[:3] == ["price", "Fell to 0%", "80%"]
    expect(price.get_by_role("link")).to_contain_text("/goods/")
    expect(page.locator("#shared_title")).to_contain_text(parish.markup)
    assert page.locator("#shared_title a").all_inner_texts() == ["/a", "/b"]
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 375]
    page.locator("#beyond_budget").get_by_role("link", name="4", exact=True).click()
    expect(page.locator(".rows a.url")).to_have_count(4)
