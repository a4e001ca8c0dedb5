"""Records, entries and shared headings stay, and other pages' teasers go, on a small site and on a larger one."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sites
from templated import DB, FOOTER, MENU, cards, fields, html, name, own_text, price, product, prose, read, story
from threshr.noise import changed_keys, learn
from threshr.pages.process import PageProcessor
from threshr.settings import NoiseSettings, Settings
from threshr.store.folder import CrawlFolder

sizes = pytest.mark.parametrize("size", [15, 150])

RECORDS = {
    "table": ('<table class="specs">{}</table>', "<tr><th>{}</th><td>{}</td></tr>"),
    "plain table": ('<table class="specs">{}</table>', "<tr><td>{}</td><td>{}</td></tr>"),
    "one row": ('<table class="specs"><tr>{}<th>Notes</th><td></td></tr></table>', "<th>{}</th><td>{}</td>"),
    "one plain row": ('<table class="specs"><tr>{}</tr></table>', "<td>{}:</td><td>{}</td>"),
    "terms": ('<dl class="specs">{}</dl>', "<dt>{}</dt><dd>{}</dd>"),
    "boxes": ('<div class="specs">{}</div>', '<div class="r"><div class="k">{}</div><div class="v">{}</div></div>'),
    "lines": ('<ul class="specs">{}</ul>', "<li><b>{}:</b> {}</li>"),
    "spans": ('<ul class="specs">{}</ul>', "<li><span>{}</span> <span>{}</span></li>"),
}


def rows(n):
    return {"SKU": f"L-{n}", "Brand": ("Heron", "Tern")[n % 2], "Country of origin": "Made in Portugal"}


@sizes
@pytest.mark.parametrize("form", RECORDS)
def test_a_record_stays_with_its_labels_and_gives_fields(site, size, form):
    outer, row = RECORDS[form]
    heading = '<div class="sub"><h2>Details</h2></div>'
    pages = {
        f"/p{n}": product(n, heading + outer.format("".join(row.format(*pair) for pair in rows(n).items())))
        for n in range(size)
    }
    for n, page in enumerate(site(pages).values()):
        assert all(word in page.parsed.text for word in ["Details", *rows(n), *rows(n).values()])
        got = fields(page)
        assert (got["attributes"], got["sku"], got["brand"]) == (rows(n), f"L-{n}", rows(n)["Brand"])
        assert (page.parsed.title, got["price"], got["currency"]) == (name(n), float(price(n)[1:]), "GBP")


@sizes
def test_a_wiki_keeps_its_infobox_headings_and_references_and_loses_its_banner(site, size):
    def article(n, status="Common"):
        box = f'<table class="infobox"><tr><th>Status</th><td>{status}</td><tr><th>Range</th><td>Zone {n % 4}</table>'
        banner = '<div class="box">This article is in need of more sources. Please add some to it.</div>' * (n % 4 == 0)
        edit = f'<span class="editsection">[<a href="/w?title={n}&action=edit">edit</a>]</span>'
        parts = "".join(
            f'<div class="head"><h2>{part}</h2>{edit}</div><div class="part"><p>{prose((n, part))}</p></div>'
            for part in ("Habitat", "Diet", "In culture")
        )
        notes = f'<h2>References{edit}</h2><ol class="refs"><li><a href="#a">↑</a> Field guide, page {n + 9}.</ol>'
        return html(name(n), f'<div class="text"><h1>{name(n)}</h1>{box}{banner}{parts}{notes}</div>')

    pages = site({f"/{n}": article(n) for n in range(size)} | {"/again": article(1, "Endangered")})
    for n in range(size):
        page = pages[f"/{n}"].parsed
        assert page.headings == [name(n), "Habitat", "Diet", "In culture", "References"]
        assert f"Status\tCommon\nRange\tZone {n % 4}" in page.text and f"Field guide, page {n + 9}." in page.text
        assert "edit" not in page.text and "more sources" not in page.text
    assert pages["/again"].parsed.content_hash != pages["/1"].parsed.content_hash


@sizes
@pytest.mark.parametrize("top", ["<h1>Shelf {0}</h1>", "", "<h1>Shelf {0}</h1><p>{1}</p><h2>All lamps</h2>"])
def test_a_listing_keeps_its_entries(site, size, top):
    count = size * 2 // 3
    listed = {f"/list{n}": random.Random(n).sample(range(count), 8) for n in range(size - count)}
    pages = {f"/p{n}": product(n) for n in range(count)}
    for path, numbers in listed.items():
        body = f'{top.format(path[5:], prose(path, 20))}<div class="grid">{cards(numbers)}</div>'
        pages[path] = html(f"Shelf {path[5:]}", f'<div class="listing">{body}</div>')
    done = site(pages)
    for path, numbers in listed.items():
        page = done[path].parsed
        assert all(f"{name(n)}\n\n{price(n)}" in page.text for n in numbers)
        assert "About us" not in page.text and "Valley Society" not in page.text
        assert page.page_kind == "listing" and "price" not in fields(done[path])


@sizes
def test_cards_that_are_one_link_stay_where_they_are_the_page(site, size):
    def modules(heading, keys, words):
        card = '<a class="card" href="/e?tag={0}"><h3>{1}</h3><p>{2}</p></a>'
        inner = "".join(card.format(key, name(key), prose(key, words)) for key in keys)
        return f'<div class="modules"><h2>{heading}</h2>{inner}</div>'

    def page(n):
        text = f"<article><h1>{name(n)}</h1><p>{prose(n, 90)}</p></article>"
        return html(name(n), f"<main>{text}{modules('See also', [n % 5, n % 7 + 5], 8)}</main>")

    home = html("Welcome", f"<main>{modules('On now', [901, 902, 903], 30)}</main>")
    done = site({"/": home} | {f"/{n}": page(n) for n in range(20, 20 + size)})
    assert all(prose(key, 30) in done["/"].parsed.text for key in (901, 902, 903))
    assert done["/21"].parsed.text == f"{name(21)}\n\n{prose(21, 90)}"


@sizes
def test_other_products_go_from_a_products_page(site, size):
    def related(n):
        others = random.Random(n).sample([other for other in range(size) if other != n], 4)
        return f'<h2>Similar items</h2><div class="related">{cards(others)}</div>'

    for n, page in enumerate(site({f"/p{n}": product(n, related(n)) for n in range(size)}).values()):
        assert page.parsed.text == f"{name(n)}\n\n{price(n)}\n\n{prose(n, 5 + n * 11 % 36)}"
        assert page.parsed.page_kind == "content" and fields(page)["price"] == float(price(n)[1:])


REPLIES = {
    "permalink": '<div><h3><a href="#r{k}">reply {k}</a> by Al, <a href="/log?{n}">1 May</a></h3>{p}</div>',
    "author": '<div class="comment"><h4><a href="/user/{k}{n}">Reader {k}{n}</a></h4>{p}</div>',
    "named text": '<div><h4><a href="/user/{k}{n}">Reader {k}{n}</a></h4><div class="comment">{p}</div></div>',
}


@sizes
@pytest.mark.parametrize("form", REPLIES)
def test_a_reply_under_a_linked_heading_is_no_teaser(site, size, form):
    def page(n):
        replies = "".join(REPLIES[form].format(n=n, k=k, p=f"<p>{prose((n, k), 15)}</p>") for k in (5, 6))
        return story(n).replace(FOOTER, f'<div class="log">{replies}</div>{FOOTER}')

    for n, done in enumerate(site({f"/{n}": page(n) for n in range(size)}).values()):
        assert prose((n, 5), 15) in done.parsed.text and prose((n, 6), 15) in done.parsed.text


@sizes
def test_a_forum_is_titled_by_its_threads_and_keeps_its_posts_without_comments(site, size):
    def thread(n):
        posts = "".join(f'<div class="comment"><p>{prose((n, k))}</p></div>' for k in range(3))
        trail = f'<h1><a href="/">Forums</a> » <a href="/help">Help</a> » {name(n)}</h1>'
        return f"<title>Acme Forum</title>{MENU}{trail}{posts}{FOOTER}"

    for n, page in enumerate(site({f"/{n}": thread(n) for n in range(size)}, comments=False).values()):
        assert (page.parsed.title, fields(page)["html_title"]) == (name(n), "Acme Forum")
        assert all(prose((n, k)) in page.parsed.text for k in range(3))


@sizes
@pytest.mark.parametrize(
    "title",
    ["{} - Valley", "Grim Grains — {}", "Valley: {}", "{} (Valley 7.3)", "{} | A | B -", "{} [Valley]", "[Valley] {}"],
)
def test_the_sites_name_is_cut_from_a_title_that_no_heading_repeats(site, size, title):
    pages = {f"/{n}": f"<title>{title.format(name(n))}</title>{MENU}<p>{prose(n)}</p>" for n in range(size)}
    assert [page.parsed.title for page in site(pages).values()] == list(map(name, range(size)))


LOGO = '<div class="logo"><h1><a href="/wiki?id=start">Valley Wiki</a></h1></div>'


@sizes
@pytest.mark.parametrize("joined", ["{} [#]", "{} @ #", "{}, #", "{} on #", "#—{}", "# :: {}", "# >> {}"])
def test_a_logo_is_cut_from_the_title_however_it_is_joined(site, size, joined):
    title = joined.replace("#", "Valley Wiki")
    pages = {f"/{n}": f"<title>{title.format(name(n))}</title>{LOGO}{MENU}<p>{prose(n)}</p>" for n in range(size)}
    assert [page.parsed.title for page in site(pages).values()] == list(map(name, range(size)))


@sizes
def test_a_title_that_only_repeats_the_address_gives_way_to_the_heading(site, size):
    def article(n):
        return f"<title>farm:p{n} [Valley Wiki]</title>{LOGO}{MENU}<div><h1>{name(n)}</h1><p>{prose(n)}</p></div>"

    pages = site({f"/wiki?id=farm:p{n}": article(n) for n in range(size)})
    assert [page.parsed.title for page in pages.values()] == list(map(name, range(size)))


@sizes
def test_a_tag_page_is_a_listing_and_takes_no_date_from_a_teaser(site, size):
    def tag(n):
        teaser = '<div class="teaser"><h2><a href="/{0}">{1}</a></h2><time>2020-05-17</time><p>{2}</p></div>'
        teasers = "".join(teaser.format(k, name(k), prose((k, 1))) for k in (n, n + 1, n + 2))
        return html(f"Tag {n}", f"<div class=tag><h1>Tag {n}</h1>{teasers}</div>")

    done = site({f"/{n}": story(n) for n in range(size)} | {f"/t{n}": tag(n) for n in range(size // 3)})
    assert prose((2, 1)) in done["/t1"].parsed.text and "published" not in fields(done["/t1"])
    assert (done["/t1"].parsed.page_kind, done["/1"].parsed.page_kind) == ("listing", "content")


@sizes
def test_classes_that_differ_from_page_to_page_and_an_extra_wrapper_split_no_region(site, size):
    def page(n):
        names = " ".join(random.Random(n).sample([f"category-{letter}" for letter in "abcdefgh"], 2))
        rules = f'<div id="rules"><p>{prose("rules", 100)}</p></div>'
        text = f"<article><h1>{name(n)}</h1><p>{prose((n, 1))}</p><p>{prose((n, 2))}</p></article>"
        whole = html(name(n), f'<section class="wrapper {names}"><main>{text}{rules}</main></section>')
        return whole.replace("<body>", '<body><div class="odd">') if n == 3 else whole

    done = site({f"/{n}": page(n) for n in range(size)})
    assert [page.parsed.text for page in done.values()] == list(map(own_text, range(size)))


APPEAL = '<aside><div class="appeal hidden">{}</div></aside>'
ICON = '<td><a href="/{}"><img src="a.png"></a></td>'
FURNITURE = {
    "appeals": lambda n: {
        "amid": APPEAL.format("<h1>Please support this work.</h1>"),
        "after": APPEAL.format(f"<p>{prose('appeal')}</p>"),
    },
    "breadcrumbs": lambda n: {"before": f'<nav><a href="/">Home</a> / <a href="/l">Lamps</a> / {name(n)}</nav>'},
    "listed breadcrumbs": lambda n: {"before": f'<ol class="trail"><li><a href="/">Home</a><li>{name(n)}</ol>'},
    "pager": lambda n: {
        "after": f'<table class="pager"><tr>{ICON.format(n - 1)}{ICON.format(n + 1)}</tr>'
        f"<tr><td>{name(n - 1)}</td><td>{name(n + 1)}</td></tr></table>"
    },
    "count of comments": lambda n: {"after": f"<h2>{n} thoughts on “{name(n)}”</h2>"},
}


@sizes
@pytest.mark.parametrize("part", FURNITURE)
def test_furniture_goes(site, size, part):
    done = site({f"/{n}": story(n, **FURNITURE[part](n)) for n in range(size)})
    assert [page.parsed.text for page in done.values()] == list(map(own_text, range(size)))
    assert not any(link.use_for_scoring for link in done["/3"].outlinks())


@sizes
def test_a_price_for_two_screens_comes_once(site, size):
    pages = {f"/p{n}": product(n).replace("</p>", f'</p><p class="phone">{price(n)}</p>', 1) for n in range(size)}
    assert all(page.parsed.text.count("£") == 1 for page in site(pages).values())


@sizes
def test_a_record_with_no_text_does_not_take_its_date_from_a_comment(site, size):
    def session(n):
        rows = "".join(f"<dt>{label}</dt><dd>{label[0]}{n}</dd>" for label in ("Room", "Level", "Track"))
        comment = f'<article class="comment"><time datetime="2024-01-1{n % 9}">Monday</time><p>{prose(n)}</p></article>'
        return html(name(n), f'<h1>{name(n)}</h1><dl>{rows}</dl><section id="comments">{comment}</section>')

    for n, page in enumerate(site({f"/{n}": session(n) for n in range(size)}).values()):
        assert "published" not in fields(page) and prose(n) in page.parsed.text


@sizes
def test_comments_are_told_apart_and_a_setting_leaves_them_out(site, size):
    def talk(n):
        comment = (
            '<li class="comment"><b class="author">Tom Weir</b> <time>2024-01-02</time><p>{}</p>'
            '<div><a href="?replytocom={}">Reply</a></div>'
        )
        inner = "".join(comment.format(prose((n, "c", k), 12), k) for k in range(n % 3))
        return f'<ol id="comments">{inner}</ol>'

    pages = {f"/{n}": story(n, after=talk(n)) for n in range(size)}
    page = site(pages)["/2"]
    assert {verdict.reason for verdict in page.verdicts() if verdict.text == prose((2, "c", 1), 12)} == {
        "is a reader's comment"
    }
    assert prose((2, "c", 1), 12) in page.parsed.text and "Reply" not in page.parsed.text
    assert not {"author", "published"} & fields(page).keys()
    assert [page.parsed.text for page in site(pages, comments=False).values()] == list(map(own_text, range(size)))


def test_pages_that_are_not_indexed_do_not_outvote_the_rest():
    robots = '<meta name="robots" content="noindex">'
    tools = {f"/t{n}": html(f"Tool {n}", f"<div class=tool><p>{prose(n)}</p></div>", robots) for n in range(60)}
    documents = read(tools | {f"/{n}": story(n) for n in range(12)})
    assert learn(documents.values(), NoiseSettings(), None, DB).pages == 12 + 5


def test_a_new_label_or_site_name_marks_the_pages_that_have_it(site):
    def pages(varies):
        specs = "<dl class=specs><dt>Weight</dt><dd>{} kg</dd></dl>"
        return {f"/{n}": story(n, after=specs.format(n * varies)) for n in range(9)}

    before, after = site(pages(False))["/0"], site(pages(True))["/0"]
    assert "Weight" not in before.parsed.text and "Weight" in after.parsed.text
    assert changed_keys(before.model, after.model).intersection(before.parsed.depends_on)


def test_a_page_alone_keeps_a_products_record_and_a_threads_posts(site):
    menu = "".join(f'<li><a href="/c{n}">{name(n)}</a></li>' for n in range(60))
    frame = f"<header><nav><ul>{menu}</ul></nav></header><main>{{}}</main><footer><p>All rights reserved.</p></footer>"
    specs = "<table><tr><th>Weight</th><td>2 kg</td><tr><th>Colour</th><td>Green</td></table>"
    posts = "".join(f'<div class="post"><div class="message">{prose(n, 25)}</div></div>' for n in range(6))
    pages = {
        "/products/lamp": "<title>Lamp - Farm</title>" + frame.format(f"<h1>Lamp</h1><p>{prose(1)}</p>{specs}"),
        "/forum/7": "<title>No light</title>" + frame.format(f"<h1>No light</h1>{posts}"),
    }
    lamp, thread = (page.parsed for page in site(pages).values())
    assert (lamp.title, lamp.text) == ("Lamp", f"Lamp\n\n{prose(1)}\n\nWeight\t2 kg\nColour\tGreen")
    assert thread.text == "\n\n".join(["No light", *(prose(n, 25) for n in range(6))])


PIECES = [
    *"<dl> <dt> <dd> </dl> <table> <tr> <th> <td> </table> <h1> <h2> </h2> </a> <li> <p> <div> </div> <time>".split(),  # noqa: SIM905
    *['<a href="/x">', '<a href="/">', '<div class="comment">', '<b class="author">', "<title>", "</title>", " | "],
    *["£5.00", "SKU: 7", "By Ann Lee", "3 May 2020", "In stock", "Rye", "-", "“", "<button class=copy>"],
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_markup_makes_cleaning_or_fields_fail(tmp_path_factory, pieces):
    documents = read({f"/{n}": "".join(pieces[n % 2 :]) + f"<p>{prose(n)}" for n in range(6)})
    processor = PageProcessor(CrawlFolder(tmp_path_factory.getbasetemp()), Settings())
    for model in (None, learn(documents.values(), NoiseSettings(), None, DB)):
        assert processor.page(documents["/0"], model).parsed.error is None


def test_a_small_section_of_each_language_is_in_the_sample(serve, crawled):
    def post(n):
        return f'<title>{name(n)}</title><section><p>{prose(n)}</p></section><div class="sign">Yours, the editors</div>'

    pages = {f"/en/docs/{n}": story(n) for n in range(60)} | {f"/en/blog/{n}": post(n) for n in range(60, 65)}
    crawl = crawled(*map(serve(pages).url, pages), noise__sample_size=20)
    assert sites.by_path(crawl, "text", "pages")["/en/blog/60"] == prose(60)
