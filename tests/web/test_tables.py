"""The Tables screen, in a real browser."""

import csv
import io
from types import SimpleNamespace
from urllib.parse import urlencode

import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from lamp_shop import lamp_shop
from made_up_cells import amount, cell, row, set_pages
from sites import Site, titled
from threshr import Crawl
from threshr.web.screens.page import MAX_BLOCKS

expect.set_options(timeout=60_000)
MARKUP = '=cmd()<img src=x onerror="window.ran=1"></script><script>window.ran=1</script>'


@pytest.fixture(scope="module")
def shop(slow, tmp_path_factory):
    long = titled("Sayings", "".join(f"<p>Saying {n} is of the mill.</p>" for n in range(MAX_BLOCKS + 500)))
    site = Site(lamp_shop(55, MARKUP) | {"/sayings": long})
    crawl = Crawl.create(
        tmp_path_factory.mktemp("web") / "shop", map(site.url, site.pages), settings={"fetch.delay": 0}
    )
    crawl.run()
    site.stop()
    return SimpleNamespace(site=site, crawl=crawl)


def column(page, name):
    return page.locator(f"tbody td:nth-child({page.locator('thead th a').all_inner_texts().index(name) + 1}) .cell")


def test_sort_page_and_follow_a_cell_to_its_place(shop, start_app, page):
    page.set_viewport_size({"width": 1280, "height": 700})
    page.goto(start_app(shop.crawl.folder).url)
    page.get_by_role("link", name="Tables").click()
    expect(page.locator(".catalog li").first).to_contain_text("55 rows")
    page.get_by_role("link", name="lamps").click()
    expect(page.locator("tbody tr")).to_have_count(50)
    expect(page.locator(".top [aria-current]")).to_have_text("Tables")

    page.get_by_role("link", name="weight").click()
    expect(page.locator("[aria-sort=ascending]")).to_contain_text("number in kg")
    weights = list(dict.fromkeys(column(page, "weight").all_inner_texts()))
    assert weights == ["900 g", "1.2 kg", "2.5 kg", "3 kg", "10 kg"]
    page.get_by_role("link", name="weight").click()
    expect(column(page, "weight").first).to_have_text("10 kg")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".paging")).to_contain_text("Rows 51 to 55")
    expect(column(page, "weight")).to_have_text(["900 g"] * 5)

    column(page, "weight").first.click()
    expect(page.locator("#cell")).to_contain_text("900 g")
    expect(page.locator("#cell")).to_be_in_viewport()
    assert page.evaluate("scrollY") > 0
    expect(page.locator("#fields dt:text-is('Rooms') + dd .chip")).to_have_count(2)


def test_a_block_far_down_a_long_page_is_shown(shop, start_app, page):
    asked = urlencode({"url": shop.site.url("/sayings"), "block": MAX_BLOCKS + 401})
    page.goto(f"{start_app(shop.crawl.folder).url}/page?{asked}#cell")
    expect(page.locator("#cell")).to_have_text(f"Saying {MAX_BLOCKS + 400} is of the mill.")
    expect(page.locator("#cell")).to_be_in_viewport()
    expect(page.locator(".sheet > header")).to_contain_text("are left out")


def test_downloads_and_mistakes(shop, start_app, page):
    app = start_app(shop.crawl.folder)
    page.goto(f"{app.url}/tables?name=lamps")
    files = {}
    for label in ("CSV", "JSON lines", "Parquet"):
        with page.expect_download() as download:
            page.get_by_role("link", name=label).click()
        files[download.value.suggested_filename] = download.value.path().read_bytes()
    assert next(csv.DictReader(io.StringIO(files["lamps.csv"].decode())))["shade_colour"] == f"'{MARKUP}"
    assert len(files["lamps.jsonl"].splitlines()) == 55
    assert pq.read_table(io.BytesIO(files["lamps.parquet"])).to_pylist() == shop.crawl.sql("from lamps")
    assert "Did you mean" in app.ask("/tables", 400, name="lamp").text
    assert "has no column" in app.ask("/tables", 400, name="lamps", sort="1; drop").text
    assert "ends at page 2" in app.ask("/tables", 404, name="lamps", page=3).text
    assert "cannot be written" in app.ask("/download", 400, table="lamps", format="warc").text
    assert "is called" in app.ask("/download", 400).text


def test_crawled_text_stays_text_and_a_wide_table_fits_a_phone(new_crawl, start_app, page):
    crawl, asked = new_crawl(), []
    app = start_app(crawl.folder)
    assert "No tables yet" in app.ask("/tables").text
    columns = {
        MARKUP: MARKUP,
        "size": amount(MARKUP, 1, MARKUP),
        "script": cell("Run", "link", "javascript:window.ran=1"),
        "picture": cell("", "image", "https://pictures.test/a.png"),
        "items": [MARKUP, "b"],
    }
    set_pages(crawl, {"/a": row(MARKUP, columns, 1)})
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{app.url}/tables")
    for link in (".catalog h2 a", "thead a >> nth=0", "thead a >> nth=4", None):
        assert MARKUP in page.locator("main").text_content()
        assert page.locator("main img, body script").count() == 0
        assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360]
        if link:
            with page.expect_navigation():
                page.locator(link).click()
    expect(page.locator("[aria-sort]")).to_be_in_viewport()
    outside = [link.get_attribute("href") for link in page.locator("tbody a:not([href^='./'])").all()]
    assert outside == ["https://pictures.test/a.png"] and all(url.startswith(app.url) for url in asked)
    assert column(page, "size").get_attribute("href").endswith("#fields")
    assert app.ask("/download", table=MARKUP).headers["Content-Disposition"].count("<") == 0
