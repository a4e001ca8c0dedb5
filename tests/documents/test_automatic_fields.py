"""Fields that need no rule: where they come from, what is left out, and how they reach exports and search."""

import csv
import io
import json
from datetime import date

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from sites import cli, found, prose
from threshr import UsageError
from threshr.documents.written_dates import find_dates
from threshr.pages.process import PageProcessor
from threshr.records import words
from threshr.records.prices import prices_in
from threshr.settings.loading import load_settings
from threshr.store.folder import CrawlFolder

TEXT = f"<p>{prose(1)}</p><p>{prose(2)}</p>"
LAMP = {
    "@type": "Product",
    "name": "Lamp",
    "sku": 17,
    "brand": {"@type": "Brand", "name": "Heron &amp; Sons"},
    "weight": {"value": 2.5},
    "offers": [{"price": "1234.50", "priceCurrency": "eur", "availability": "https://schema.org/OutOfStock"}],
    "review": {"author": "Tom", "datePublished": "2020-01-02"},
}


def json_ld(*items):
    return f'<script type="application/ld+json">{json.dumps(items)}</script>'


@pytest.fixture
def parse(tmp_path):
    def run(body, *rules, lang="en", headers=(("Content-Type", "text/html; charset=utf-8"),)):
        processor = PageProcessor(CrawlFolder(tmp_path), load_settings(None, {"parse.fields": list(rules)}))
        page = f'<html lang="{lang}"><title>Lamp</title><main><h1>Lamp</h1>{body}</main>' if lang else body
        return processor.page(processor.document("http://farm.test/get.php?id=7", page.encode(), headers), None)

    return run


def fields(page):
    return {k: v for k, v in json.loads(page.parsed.fields).items() if k not in ("html_title", "structured")}


def test_structured_data_comes_before_what_is_shown(parse):
    page = parse(f"{json_ld(LAMP)}<p>£9.99</p><p>By Tom Weir, 2 May 2020</p>{TEXT}")
    usual = {"price": 1234.5, "currency": "EUR", "sku": "17", "brand": "Heron & Sons", "in_stock": False}
    assert fields(page) == usual | {"attributes": {"weight": "2.5"}}
    assert page.origins["price"] == "JSON-LD: Product.offers"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<p>By <span class="author">Dee Marsh</span>, published <time>2024-03-09</time></p>',
            {"author": "Dee Marsh", "published": "2024-03-09"},
        ),
        ("<p>Posted by Ann Lee on March 9th, 2024</p>", {"author": "Ann Lee", "published": "2024-03-09"}),
        ("<p>May 2, 2019 - Updated July 9, 2025</p>", {"published": "2019-05-02", "modified": "2025-07-09"}),
        ('<p><time datetime="2020-05-17T23:30-05:00">Sunday</time></p>', {"published": "2020-05-17T23:30:00-05:00"}),
        (
            '<p><a rel="tag" href="/t/rye">Rye</a>, <a rel="tag" href="/t/o">Oats</a></p>',
            {"categories": ["Rye", "Oats"]},
        ),
        ("<p>Posted 01/02/2024</p>", {}),
        ("<h3>News | March 9, 2024</h3>", {"published": "2024-03-09"}),
        ('<meta name="citation_publication_date" content="2024 Jun 30">', {"published": "2024-06-30"}),
        ("<p>By now the rye is in</p>", {}),
        (
            '<p class="price">£12.50</p><p>Only 3 left in stock</p>',
            {"price": 12.5, "currency": "GBP", "in_stock": True},
        ),
        ('<p class="price">$12.50</p><p>Sold out</p>', {"price": 12.5, "in_stock": False}),
        ('<p class="old-price">£20.00</p><p class="price">£12.50</p>', {"price": 12.5, "currency": "GBP"}),
        ('<p class="price"><del>£20.00</del> <ins>£12.50</ins></p>', {"price": 12.5, "currency": "GBP"}),
        ('<p class="price">£12.50 – £20.00</p>', {}),
        ("<p>A sack cost £12.</p>", {}),
        (json_ld(LAMP | {"name": "Sack"}, LAMP | {"name": "Pail"}), {}),
        (json_ld({"@type": "VideoObject", "uploadDate": "2021-02-14"}), {"published": "2021-02-14"}),
    ],
)
def test_what_a_page_shows(parse, body, expected):
    assert fields(parse(body + TEXT)) == expected


@pytest.mark.parametrize(
    ("title", "headings", "expected"),
    [
        ("Valley: Guides: Sowing", "<h2>Sowing</h2>", "Sowing"),
        (
            "Seven old crops to try in the year 2030",
            "<h1>Seven old crops to try in the year 2031</h1>",
            "Seven old crops to try in the year 2031",
        ),
        ("Sowing [Valley Wiki]", "<h1><a href='/wiki?id=start'>Valley Wiki</a></h1>", "Sowing"),
        ("Sowing [draft]", "", "Sowing [draft]"),
        ("The heart of the valley", "<h1>When to sow rye</h1>", "When to sow rye"),
    ],
)
def test_a_heading_is_the_title_where_the_title_or_the_address_bears_it_out(tmp_path, title, headings, expected):
    processor = PageProcessor(CrawlFolder(tmp_path), load_settings(None, {}))
    html = f"<title>{title}</title><main>{headings}{TEXT}</main>".encode()
    document = processor.document("http://farm.test/t/when_to_sow_rye/", html, [("Content-Type", "text/html")])
    assert processor.page(document, None).parsed.title == expected


def test_a_teaser_gives_the_page_no_author_or_date(parse):
    teaser = """<aside><div itemscope itemtype="https://schema.org/BlogPosting">
        <a itemprop="url" href="/apples">Apples</a>
        by <span itemprop="author">Tom Weir</span>, <time itemprop="datePublished" datetime="2019-10-02">then</time>"""
    assert fields(parse(TEXT + teaser)) == {}


def offer(price, stock="InStock", **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "GBP", "availability": f"schema:{stock}"} | more


def specified(*parts):
    return {"priceCurrency": "GBP", "priceSpecification": list(parts)}


def product(offers, **more):
    return json_ld({"@type": "Product", "name": "Lamp", "offers": offers} | more)


GROUP = {"@type": "ProductGroup", "name": "Lamp"}
METAS = '<meta property="product:price:amount" content="15"><meta property="product:sale_price:amount" content="10">'


@pytest.mark.parametrize(
    ("body", "price", "in_stock"),
    [
        (product(specified({"price": 15, "priceType": "https://schema.org/ListPrice"}, {"price": 10})), 10, None),
        (product(specified({"price": 8, "validForMemberTier": {"name": "Gold"}}, {"price": 10})), 10, None),
        (METAS, 10, None),
        (product([offer(5, "SoldOut"), offer(50)]), 50, True),
        (product([offer(5, url="/get.php?id=6"), offer(50, "PreSale", url="/get.php?id=7")]), 50, False),
        (
            json_ld(GROUP, *({"@type": "Product", "name": n, "isVariantOf": {}, "offers": offer(7)} for n in "ab")),
            7,
            True,
        ),
        (product({"@type": "AggregateOffer", "offers": [offer(12, "MadeToOrder")]}), 12, False),
        (json_ld({"@type": "BusinessEvent", "name": "Lamp", "offers": offer(30)}), 30, True),
        # What the page shows checks what it declares.
        (product([offer(150), offer(179.999)]) + '<p class="price">£180.00 £150.00</p>', 180, True),
        (product(offer(150)) + '<p class="price">£180.00</p>', 180, True),
        (product(offer(150)) + '<p class="price">€175.00</p>', 150, True),
        (product(offer(150, "OutOfStock")) + '<p class="price">£150.00</p><p>In stock</p>', 150, True),
        ('<p class="price">£100.00 excl. VAT, £120.00 incl. VAT</p>', 120, None),
        ('<p class="price">Was £20.00 Now £12.50</p>', 12.5, None),
        ('<p class="price">32€90</p>', 32.9, None),
        ('<p class="price">1 391.00 ₮</p>', 1391, None),
        ("<div><p class=price>£5</p></div><p>a</p><p>b</p><p>c</p><div><p class=price>£9</p></div>", None, None),
        ("<h2>Our target</h2><p>£1,205</p>", None, None),
    ],
)
def test_price_and_stock_are_those_of_the_offer_that_is_asked_now(parse, body, price, in_stock):
    got = fields(parse(body + TEXT))
    assert (got.get("price"), got.get("in_stock")) == (price, in_stock)


@pytest.mark.parametrize(
    ("body", "author"),
    [
        (
            '<meta name="citation_author" content="Ann Lee"><meta name="citation_author" content="Bo Ng">',
            "Ann Lee, Bo Ng",
        ),
        ("<p>By Ann Lee, Bo Ng and Cy Moor</p>", "Ann Lee, Bo Ng and Cy Moor"),
        ('<p><a rel="author" href="/a">Ann Lee</a> <a rel="author" href="/b">Bo Ng</a></p>', "Ann Lee, Bo Ng"),
        ("<p>By Ann Lee, Senior Editor</p>", "Ann Lee"),
        ("<p>By Ann Lee<br>June 26</p>", "Ann Lee"),
        ('<p class="author">By Ann Lee June 26</p>', "Ann Lee"),
        ('<p class="byline">By <b>Ann Lee (guest)</b> | Rye</p>', "Ann Lee (guest)"),
        ('<p class="author">Peter2</p>', "Peter2"),
        ('<p>opened 2024-01-20 by <a href="/ines">ines</a></p>', "ines"),
        ("<p>ines edited this page 2024-01-20</p>", "ines"),
        ("<p><b>Lee, Ann</b> ann at farm.test</p>", "Lee, Ann"),
        ('<p class="authorization-link">Sign In</p>', None),
        ("<p>Date posted: 2024-01-20</p>", None),
    ],
)
def test_authors(parse, body, author):
    assert fields(parse(body + TEXT)).get("author") == author


def test_a_text_file_has_a_byline_too(parse):
    page = parse(f"Rye\n\nBy Ann Lee, 2023-05-21\n\n{prose(1)}", lang="", headers=[("Content-Type", "text/plain")])
    assert fields(page) == {"author": "Ann Lee", "published": "2023-05-21"}


def test_a_products_number_and_brand_are_found_by_their_markup(parse):
    got = fields(
        parse(f'<p class="price">£5</p><p class="sku">Tuote: L-7</p><p class="product__vendor">Heron</p>{TEXT}')
    )
    assert (got["sku"], got["brand"]) == ("L-7", "Heron")


def test_each_language_has_only_the_lists_that_english_explains_and_in_lower_case():
    for lists in words.languages().values():
        assert lists.keys() <= words.languages()["en"].keys()
        for name, listed in lists.items():
            assert all(word == word.casefold() and words.pattern(name).fullmatch(word) for word in listed)


LOCALES = st.sampled_from(["en_GB", "de", "fr", "es", "sv", "pl", "ru", "pt_BR", "it", "nl", "ja", "zh"])


@given(st.dates(date(1990, 1, 1), date(2040, 1, 1)), LOCALES)
def test_a_date_is_read_in_its_language(day, locale):
    assert [one for *_, one in find_dates(format_date(day, "long", locale), locale)] == [day.isoformat()]


@given(st.integers(1, 10**9), LOCALES)
def test_a_price_is_read_in_its_language(cents, locale):
    written = " ".join(format_currency(cents / 100, "EUR", locale=locale).split())
    assert [price[:2] for price in prices_in(written, locale)] == [(cents / 100, "EUR")]


def test_only_the_language_settles_what_is_ambiguous():
    assert [prices_in("1.234 €", tag)[0][0] for tag in ("de", "en", "")] == [1234, 1.234, None]
    assert [prices_in("$5", tag)[0][1] for tag in ("en-US", "en-AU", "en")] == ["USD", "AUD", ""]
    assert [len(find_dates("01/02/2024", tag)) for tag in ("en-GB", "fr", "en-US", "")] == [1, 1, 0, 0]


def test_a_rule_owns_its_name_and_may_name_a_path_in_json_ld(parse):
    rules = [
        {"name": "price", "css": ".missing"},
        {"name": "kilos", "json_ld": "Product.weight.value"},
        {"name": "cost", "json_ld": "offers.price", "type": "number"},
    ]
    got = fields(parse(f"{json_ld(LAMP)}<p>£9.99</p>{TEXT}", *rules))
    assert ("price" in got, got["kilos"], got["cost"]) == (False, 2.5, 1234.5)
    with pytest.raises(UsageError, match="cannot be used as a path in JSON-LD"):
        parse("", {"name": "cost", "json_ld": "offers[0]"})


def test_a_download_is_titled_as_its_server_names_it(parse):
    headers = [("Content-Type", "text/csv"), ("Content-Disposition", "attachment; filename*=UTF-8''k%C3%A4se.csv")]
    assert parse("Item,Sum\nPosts,212\n", lang="", headers=headers).parsed.title == "käse.csv"


def test_controls_go_from_headings_and_code_but_a_button_that_is_the_heading_stays(parse):
    body = f"""<h2>Drains<a href="#d"><span>#</span><span class="sr-only">Link to it</span></a></h2>{TEXT}
        <h2><button>Why?</button></h2><pre><button>Copy</button><code>pump --start</code></pre>"""
    page = parse(body).parsed
    assert page.headings == ["Lamp", "Drains", "Why?"] and page.text.endswith("\n\npump --start")


def test_fields_reach_a_table_search_and_explain(serve, crawled):
    def lamp(n):
        record = f"<table><tr><th>SKU</th><td>L-{n}</td><tr><th>Shade colour</th><td>{('Red', 'Blue')[n % 2]}</table>"
        return f"<title>Lamp {n} | Shop</title><h1>Lamp {n}</h1><p>£{n}0.00</p><p>{prose(n)}</p>{record}"

    site = serve({f"/{n}": lamp(n) for n in range(1, 7)} | {"/basket/": "<h1>Basket</h1><p>It is empty.</p>"})
    crawl = crawled(*map(site.url, site.pages))
    done = cli(
        "export", "--dir", crawl.folder, "--format", "csv", "--fields", "title,price,attributes.Shade colour,skew"
    )
    rows = list(csv.reader(io.StringIO(done.stdout)))
    assert rows[0] == ["url", "title", "price", "attributes.Shade colour", "skew"] and len(rows) == 7
    assert [site.url("/2"), "Lamp 2", "20.0", "Red", ""] in rows and 'has the field "skew"' in done.stderr
    assert found(crawl, "lamp price:15..45 attributes.shade_colour:red") == {"/2", "/4"}
    assert found(crawl, "lamp published:2024-01..") == set()
    assert ("sku", "L-2", 'the row "SKU" of its record') in crawl.explain(site.url("/2")).fields
    assert "(from the price beside its heading)" in cli("explain", site.url("/2"), "--dir", crawl.folder).stdout
    for format in ("jsonl", "markdown"):
        out = io.BytesIO()
        assert crawl.export(out, format, kind="utility") == 1 and b"It is empty." in out.getvalue()
    with pytest.raises(UsageError, match="only for a table"):
        crawl.export(io.BytesIO(), "warc", fields=["price"])


def test_a_date_under_the_authors_signature_is_the_day_of_publication(parse):
    text = "".join(f"<p>{prose(seed)}</p>" for seed in range(12))
    assert fields(parse(f"{text}<p>Written by Ann Lee</p><p>April 8, 2024</p>"))["published"] == "2024-04-08"


SHARE_BUTTONS = "".join(f"<p>Share to network {letter}</p>" for letter in "ABCDEFGHI")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("<p>For Heron and Sons of Leeds | Apr 21, 2017 | Rye and barley</p>", "2017-04-21"),
        ("<p><b>Ann Lee</b><b>March 27, 2025</b><b>5 min read</b></p>", "2025-03-27"),
        (f"{SHARE_BUTTONS}<p>March 27, 2025</p>", "2025-03-27"),
        (f"{TEXT}{TEXT}{SHARE_BUTTONS}<p>March 27, 2025</p>", None),
        ("<p>The harvest fair on the village green | May 2, 2025 | 10:00-16:00</p>", None),
        (f"{SHARE_BUTTONS}<p>Updated March 27, 2025</p>", None),
    ],
)
def test_a_byline_may_be_long_or_run_together_or_far_below_the_heading(parse, lines, expected):
    assert fields(parse(lines + TEXT * 5)).get("published") == expected


def test_articles_with_no_name_and_different_dates_are_teasers(parse):
    teasers = json_ld(*({"@type": "Article", "author": "Tom Weir", "datePublished": f"2026-03-0{n}"} for n in (1, 2)))
    assert fields(parse(f"{teasers}<p>March 27, 2025</p>{TEXT}")) == {"published": "2025-03-27"}


def test_the_date_is_beside_a_heading_that_was_taken_for_template(parse):
    header = "<header><p>February 1, 2022</p><h2>Seven ways to help you sow rye</h2><p>Share</p><p>Print</p></header>"
    page = parse(f"<html><title>Seven ways to sow rye</title><body>{header}<article>{TEXT * 5}</article>", lang="")
    assert fields(page)["published"] == "2022-02-01"
