"""What a slot does across a host's pages decides its text, the title and the fields."""

import random

import pytest

from templated import FOOTER, MENU, cards, fields, html, name, own_text, price, product, prose, story

PAGES = range(20)


def texts(done):
    return [page.parsed.text for page in done.values()]


def test_a_label_with_two_values_is_a_fact_and_a_constant_row_beside_it_goes(site):
    def side(n):
        rows = {"State": ("Open", "Closed")[n % 9 == 0], "Due": "No date is set", "Alerts": "Subscribe"}
        return "".join(f"<div><b>{label}</b><p>{value}</p></div>" for label, value in rows.items())

    done = site({f"/{n}": story(n).replace(FOOTER, f'<div class="side">{side(n)}</div>{FOOTER}') for n in PAGES})
    assert done["/1"].parsed.text == f"{own_text(1)}\n\nState\n\nOpen"
    assert fields(done["/9"])["attributes"] == {"State": "Closed"}


def test_a_record_beside_a_price_stays_though_each_page_has_the_same(site):
    specs = '<table class="specs"><tr><th>Voltage</th><td>230 V</td><tr><th>Warranty</th><td>Two years</td></table>'
    pages = {f"/{n}": product(n).replace('<div class="desc">', f'{specs}<div class="desc">') for n in PAGES}
    assert all("Voltage\t230 V\nWarranty\tTwo years" in text for text in texts(site(pages)))


def test_a_table_keeps_its_header_and_its_constant_cells(site):
    def table(n):
        head = "<thead><tr><th>Number</th><th>Gallery</th><th>Notes</th></tr></thead>"
        return f'<table>{head}<tr><td>HM-{n}</td><td class="hall">East</td><td>{prose(n, 20)}</td></tr></table>'

    page = site({f"/{n}": html(name(n), f"<main><h1>{name(n)}</h1>{table(n)}</main>") for n in PAGES})["/4"]
    assert page.parsed.text == f"{name(4)}\n\nNumber\tGallery\tNotes\nHM-4\tEast\t{prose(4, 20)}"
    assert fields(page)["attributes"]["Number"] == "HM-4"


def test_a_few_values_in_many_combinations_stay(site):
    def amenities(n):
        return "".join(f"<li>{one}</li>" for one in random.Random(n).sample(["Lift", "Oven", "Yard", "Loft", "Gym"], 3))

    pages = {f"/{n}": story(n).replace(FOOTER, f'<ul class="has">{amenities(n)}</ul>{FOOTER}') for n in PAGES}
    assert all(text.count("\n") == 8 for text in texts(site(pages)))


def test_a_filled_field_and_a_chosen_option_are_values(site):
    def form(n):
        options = "".join(f"<option{' selected' * (k == n % 3)}>Shelf {k}</option>" for k in range(3))
        return (
            f'<form><p>Barcode: <input name="code" value="B-{n}"></p><p>Key: <input name="api_key" value="k{n}"></p>'
            f"<div><div>Place:</div><select>{options}</select></div><button>Save</button></form>"
        )

    page = site({f"/{n}": story(n, amid=form(n)) for n in PAGES})["/4"]
    assert "Barcode: B-4" in page.parsed.text and "Shelf 1" in page.parsed.text
    assert not any(word in page.parsed.text for word in ("Shelf 0", "Save", "k4"))


REPEATS = {
    "hidden source": lambda n: f'<div class="shown"><p>{prose(n)}</p></div><div class="raw">**{prose(n)}**</div>',
    "second screen": lambda n: f'<p class="wide">{prose(n)}</p><p class="narrow">{prose(n)}</p>',
}


@pytest.mark.parametrize("form", REPEATS)
def test_a_block_that_repeats_its_neighbour_is_said_once(site, form):
    done = site({f"/{n}": story(n, amid=REPEATS[form](n)) for n in PAGES})
    assert all(done[f"/{n}"].parsed.text.count(prose(n)) == 1 for n in PAGES)


def test_a_heading_that_a_banner_says_too_is_said_once(site):
    def page(n):
        return story(n).replace("h1>", "h2>").replace(MENU, f'<h1 class="banner">{name(n)}</h1>{MENU}')

    assert texts(site({f"/{n}": page(n) for n in PAGES})) == [own_text(n) for n in PAGES]


def test_a_refrain_and_like_cells_are_no_repeats(site):
    twice = f"<p>{prose('refrain', 9)}</p>" * 2 + '<table><tr><td class="a">£5.00</td><td class="b">£5.00</td></table>'
    text = site({f"/{n}": story(n, amid=twice * (n == 3)) for n in PAGES})["/3"].parsed.text
    assert text.count(prose("refrain", 9)) == text.count("£5.00") == 2


def test_a_dialog_goes_unless_the_host_shows_that_its_text_is_the_pages_own(site):
    def page(n):
        asks = f'<div class="ask" role="dialog"><p>Really delete “{name(n)}” for good?</p></div>' * (n == 3)
        return story(n, amid=f'{asks}<div class="more" role="dialog"><p>{prose((n, "more"))}</p></div>')

    text = site({f"/{n}": page(n) for n in PAGES})["/3"].parsed.text
    assert prose((3, "more")) in text and "Really delete" not in text


def test_an_appeal_goes_though_it_repeats_the_pages_name(site):
    pages = {f"/{n}": story(n, after=f'<div class="ask">Interested in {name(n)}? Call us</div>') for n in PAGES}
    assert texts(site(pages)) == list(map(own_text, PAGES))


def test_teasers_with_summaries_go_from_the_end_of_a_story(site):
    def related(n):
        teaser = '<div><h3><a href="/{0}">{1}</a></h3><p>{2}</p></div>'
        return f'<div class="also">{"".join(teaser.format(k, name(k), prose(k, 12)) for k in (n + 1, n + 2))}</div>'

    assert texts(site({f"/{n}": story(n, after=related(n) * (n % 3 > 0)) for n in PAGES})) == list(map(own_text, PAGES))


def test_a_lone_entry_is_known_by_its_title_though_a_date_follows_the_link(site):
    title = '<h2><a href="/1">How the great bell was cast</a><span class="sr-only"> (13 March 2015)</span></h2>'
    tag = html("Tag: bells", f"<main><h1>Tag: bells</h1><article>{title}<p>{prose(1, 16)}</p></article></main>")
    assert site({f"/{n}": story(n) for n in PAGES} | {"/tag": tag})["/tag"].parsed.page_kind == "listing"


def test_the_links_under_each_reply_go(site):
    def thread(n):
        post = (
            '<div class="post"><p>{}</p><div class="acts"><a href="/like">Like</a> <a href="/re">Quote</a></div></div>'
        )
        return html(name(n), f"<main><h1>{name(n)}</h1>{''.join(post.format(prose((n, k))) for k in range(4))}</main>")

    assert not any("Quote" in text for text in texts(site({f"/{n}": thread(n) for n in PAGES})))


def test_a_short_post_keeps_the_text_that_listings_show_in_full(site):
    def post(n, heading=""):
        return f'<div class="node">{heading}<p>{prose(n, 15)}</p></div>'

    linked = [post(n, f'<h2><a href="/{n}">{name(n)}</a></h2>') for n in range(5)]
    pages = {f"/{n}": html(name(n), f"<main><h1>{name(n)}</h1>{post(n)}</main>") for n in range(5)}
    pages |= {
        f"/tag{k}": html(f"Tag {k}", f"<main><h1>Tag {k}</h1>{''.join(linked[k % 2 :])}</main>") for k in range(9)
    }
    done = site(pages)
    assert [done[f"/{n}"].parsed.text for n in range(5)] == [f"{name(n)}\n\n{prose(n, 15)}" for n in range(5)]
    assert prose(4, 15) in done["/tag1"].parsed.text


def test_a_number_in_the_articles_class_splits_no_slot_though_teasers_have_it_too(site):
    def page(n):
        teasers = "".join(
            f'<article class="post post-{k % 20}"><a href="/{k}">More</a></article>' for k in (n + 1, n + 2)
        )
        share = '<div class="share">Tell your friends about this</div>'
        return story(n, after=share + teasers).replace('<div class="story">', f'<article class="post post-{n}">')

    assert not any("friends" in text for text in texts(site({f"/{n}": page(n) for n in PAGES})))


def test_entries_that_are_numbered_by_their_class_are_one_slot(site):
    def listing(n):
        entry = '<div class="post p{0}"><div class="head"><h3><a href="/{1}">{2}</a></h3></div><p>{3}</p></div>'
        entries = "".join(entry.format(k, n + k, name(n + k), prose((n, k), 200)) for k in range(5))
        return html(f"Page {n}", f'<div class="roll">{entries}</div>')

    done = site({f"/{n}": story(n) for n in PAGES} | {f"/page{n}": listing(n) for n in range(10)})
    assert done["/page2"].parsed.headings == list(map(name, range(2, 7)))


def test_a_menu_in_an_unfamiliar_place_is_known_by_its_text(site):
    menu = "".join(f"<div>{name(k)}</div>" for k in range(100, 106))
    pages = {f"/{n}": story(n).replace(MENU, f'<div class="{"odd" if n == 1 else "top"}">{menu}</div>') for n in PAGES}
    done = site(pages)
    assert done["/1"].parsed.text == own_text(1)
    assert done["/1"].verdicts()[0].features == ("usual text",)


def test_the_lines_of_a_preformatted_layout_are_compared_one_by_one(site):
    def mail(n):
        head = f"From: Ann Lee &lt;ann@farm.test&gt;\nDate: Mon, {n + 1} Jan 2024 10:00:00 +0000\nId: {n}"
        reply = f'To reply, save <a href="raw">this file</a> and\nopen it in your mail program, or write\n  --to={n}@x'
        text = f'{head} <a href="raw">raw</a>\n\n{prose(n, 90)}'
        return f'<title>{name(n)}</title><pre id="b">{text}</pre><pre>{reply}</pre>'

    page = site({f"/{n}/": mail(n) for n in PAGES})["/3/"]
    assert prose(3, 90) in page.parsed.text and "To reply" not in page.parsed.text
    assert (fields(page)["author"], fields(page)["published"]) == ("Ann Lee", "2024-01-04")


def test_a_page_with_only_labels_in_its_template_is_no_content_but_one_with_a_picture_is(site):
    def page(body):
        return html("Other", f'<div class="tool"><h1>Other</h1>{body}</div>').replace(FOOTER, FOOTER * 3)

    done = site({f"/{n}": story(n) for n in PAGES} | {"/tab": page("<p>Sort</p>"), "/photo": page("<img src=a.jpg>")})
    assert [done[path].parsed.page_kind for path in ("/tab", "/photo")] == ["utility", "content"]


def test_a_category_of_one_product_is_a_listing(site):
    card = (
        f'<div><div><a href="/p1"><img src="a.jpg"></a></div><p><a href="/p1">{name(1)}</a></p><p>{price(1)}</p></div>'
    )
    page = site({f"/p{n}": product(n) for n in PAGES} | {"/c": html("Lamps", f"<h1>Lamps</h1>{card}")})["/c"]
    assert page.parsed.page_kind == "listing" and "price" not in fields(page)


def test_a_filters_range_is_not_the_price_of_a_listing(site):
    body = f'<h1>Lamps</h1><form class="filter"><p class="price">From £0 to £500</p></form><div>{cards(range(4))}</div>'
    page = site({f"/p{n}": product(n) for n in PAGES} | {"/c": html("Lamps", body)})["/c"]
    assert page.parsed.page_kind == "listing" and name(3) in page.parsed.text


TITLED = {
    "no title, and a time first": lambda n: f"<h4>Friday {n % 3} p.m.</h4><h2>{name(n)}</h2>",
    "a link to itself": lambda n: f'<title>{name(n)} - Help - Acme</title><h1><a href="/{n}">{name(n)}</a></h1>',
    "the site's name glued on": lambda n: f"<title>Acme pots{name(n)}</title><h1>{name(n)}</h1>",
    "a menu's label for a title": lambda n: f"<title>Acme: page{n}</title><h1>{name(n)}</h1>",
    "a number after it": lambda n: f"<title>#{n} - {name(n)} - Acme</title><h1>{name(n)} <span>#{n}</span></h1>",
    "a heading that many share": lambda n: f"<title>{name(n)} | Acme</title><h1>Records</h1><h2>{name(n)}</h2>",
}


@pytest.mark.parametrize("form", TITLED)
def test_the_title_is_the_slot_that_names_the_page(site, form):
    done = site({f"/{n}": f"{TITLED[form](n)}<p>{prose(n)}</p>{MENU}" for n in PAGES})
    assert [page.parsed.title for page in done.values()] == list(map(name, PAGES))


def test_links_from_other_pages_show_which_heading_names_a_page(site):
    index = "".join(f'<li><a href="/{n}">{name(n)}</a></li>' for n in PAGES)
    pages = {f"/{n}": f"<title>Acme</title><h2>Room {n}</h2><h3>{name(n)}</h3><p>{prose(n)}</p>" for n in PAGES}
    done = site(pages | {"/": f"<title>Acme</title><ul>{index}</ul>"})
    assert [done[f"/{n}"].parsed.title for n in PAGES] == list(map(name, PAGES))


def test_a_title_is_not_cut_where_a_few_others_begin_alike_or_at_its_own_bar(site):
    titles = [*(f"Calendar — Group {n}" for n in range(4)), "Cases | 6 and 7", *map(name, range(5, 20))]
    for heading in ("<h1>{}</h1>", ""):
        pages = {f"/{n}": html(title, f"{heading.format(title)}<p>{prose(n)}</p>") for n, title in enumerate(titles)}
        assert [page.parsed.title for page in site(pages).values()] == titles


@pytest.mark.parametrize(("byline", "expected"), [("<p>By {}</p>", "Bo Park"), ("", "Acme Press")])
def test_a_declared_author_that_never_varies_yields_to_a_byline_that_does(site, byline, expected):
    def page(n):
        signed = story(n).replace("</h1>", f"</h1>{byline.format(('Ann Lee', 'Bo Park', 'Cy Moor')[n % 3])}")
        return signed.replace("<body>", '<meta name="author" content="Acme Press"><body>')

    assert fields(site({f"/{n}": page(n) for n in PAGES})["/1"])["author"] == expected


def test_a_name_in_a_standing_side_column_is_no_author(site):
    side = '<div class="who"><p>Our director</p><p class="author">Ann Lee</p></div>' + "<p>Open daily</p>" * 3
    assert not any("author" in fields(page) for page in site({f"/{n}": story(n, before=side) for n in PAGES}).values())


def test_the_sites_other_prices_and_dates_show_how_it_writes_them(site):
    def shop(amount):
        return lambda n: product(n).replace(price(n), amount(n)).replace('lang="en"', 'lang="es"')

    goods = site({f"/{n}": shop(lambda n: f"$1,{201 + n},000" if n else "$981,555")(n) for n in PAGES})
    assert fields(goods["/0"])["price"] == 981_555
    news = site({f"/{n}": story(n).replace("</h1>", f"</h1><p>Posted {n + 5:02}/03/2024</p>") for n in PAGES})
    assert fields(news["/0"])["published"] == "2024-03-05"


def test_a_price_far_from_the_heading_is_found_by_its_slot(site):
    def page(n):
        return story(
            n, amid="".join(f"<p>{prose((n, k), 9)}</p>" for k in range(3, 13)), after=f"<div>{price(n)}</div>"
        )

    assert fields(site({f"/{n}": page(n) for n in PAGES})["/3"])["price"] == float(price(3)[1:])


def test_a_page_too_short_to_tell_has_the_language_of_its_host(site):
    said = "Der Bauer bringt im Herbst die Ernte ein und lagert sie in der Scheune Nummer {}."
    pages = {f"/{n}": f"<h1>Hof {n}</h1><p>{said.format(n)}</p>" for n in PAGES} | {"/x": "<h1>Hof</h1><p>Nr. 7</p>"}
    assert site(pages)["/x"].parsed.language == "de"


def test_explain_names_each_feature_of_a_block_from_the_one_that_decided(site):
    page = site(
        {
            f"/{n}": product(n).replace(f'<p class="price">{price(n)}', '<div class="price">£9.50</div><p>')
            for n in PAGES
        }
    )["/3"]
    features = {verdict.text: (verdict.kept, verdict.features) for verdict in page.verdicts()}
    assert features["£9.50"] == (True, ("fact", "template")) and features[name(3)] == (True, ("heading",))
    assert features["Home About us Help"] == (False, ("template",))


def test_links_to_other_sites_stay_where_other_pages_have_teasers(site):
    def more(n):
        helpline = '<p><a href="http://help.test/">Helpline</a>, open all night</p>'
        return f'<div class="more">{cards([(n + 1) % 20, (n + 2) % 20]) if n else helpline}</div>'

    done = site({f"/p{n}": story(n, after=more(n)) for n in PAGES if n < 8} | {f"/p{n}": story(n) for n in PAGES[8:]})
    assert done["/p1"].parsed.text == own_text(1)
    assert done["/p0"].parsed.text == f"{own_text(0)}\n\nHelpline, open all night"


def test_a_link_to_the_same_host_by_another_scheme_is_a_teaser_still(site):
    def more(n):
        return f'<div class="more">{cards([n + 1, n + 2]).replace("/p", "https://farm.test/p")}</div>'

    done = site({f"/p{n}": story(n, after=more(n) if n < 8 else "") for n in PAGES})
    assert done["/p1"].parsed.text == own_text(1)


def test_a_constant_line_that_introduces_content_stays_with_it(site):
    def page(n):
        body = f"<h1>{name(n)}</h1><p>{prose(n, 400)}</p>Made from this file:<ul><li>part{n}.h</li></ul>"
        return html(name(n), f'<div class="story">{body}</div>')

    assert site({f"/{n}": page(n) for n in PAGES})["/3"].parsed.text.endswith("Made from this file:\n\npart3.h")


def test_a_signature_amid_the_content_stays_though_it_is_mostly_links(site):
    def signature(n):
        return f'<div class="signature">class extends <a href="/base{n}">{name(n + 50)} base</a></div>'

    pages = site({f"/{n}": story(n, amid=signature(n)) for n in PAGES})
    assert f"class extends {name(53)} base" in pages["/3"].parsed.text


def test_a_member_that_is_named_as_its_page_is_no_heading_of_it(site):
    def page(n):
        kind, others = f"Thing{n}", " ".join(f'<a href="/{k}">Thing{k}</a>' for k in ((n + 1) % 20, (n + 2) % 20))
        about = f'<div class="about">Since {1990 + n}</div><p>{prose(n)} See {others}</p>'
        body = f"<main><h1>Class {kind}</h1>{about}<section><h3>{kind}</h3><p>{prose((n, 1))}</p></section></main>"
        return f"<title>{kind} (The Valley Tool Kit 3.1 API)</title><body>{MENU}{body}{FOOTER}"

    done = site({f"/{n}": page(n) for n in PAGES})["/3"]
    assert done.parsed.title == "Class Thing3" and "Since 1993" in done.parsed.text


@pytest.mark.parametrize(
    "side",
    [lambda n: f"Comes in {n % 2 + 2} sizes", lambda n: f'<a href="/far{n}"><span>{prose((n, "side"))}</span></a>'],
    ids=["two values", "linked text"],
)
def test_what_differs_on_the_few_pages_that_have_it_stays_outside_the_content(site, side):
    def page(n):
        return story(n).replace(FOOTER, f'<div class="side">{side(n)}</div>{FOOTER}') if n < 4 else story(n)

    assert site({f"/{n}": page(n) for n in range(60)})["/1"].parsed.text.startswith(f"{own_text(1)}\n\n")


def test_a_sections_own_menu_goes_though_few_pages_share_it(site):
    def page(n):
        menu = "".join(f'<a href="/{n}-{k}">{prose((n, k), 5)}</a> ' for k in range(8))
        return story(n).replace("</h1>", f"</h1><nav>{menu}</nav>")

    assert site({f"/{n}": page(n) for n in PAGES})["/3"].parsed.text == own_text(3)


WARNING = "Never feed this grain to horses."


@pytest.mark.parametrize(
    "line",
    [
        f"<p>{WARNING}</p>",
        f'<p class="safety">{WARNING}</p>',
        f"<blockquote><p>{WARNING}</p></blockquote>",
        f'<div class="admonition warning"><p>Warning</p><p>{WARNING}</p></div>',
        f'<p>Read <a href="/safety/{{0}}">the notes on lot {{0}}</a> first. {WARNING}</p>',
    ],
)
@pytest.mark.parametrize("place", ["after", "first"])
def test_a_standing_sentence_at_the_edge_of_the_authors_text_stays(site, line, place):
    def page(n):
        said = line.format(n)
        return story(n, after=said) if place == "after" else story(n).replace("</h1>", f"</h1>{said}")

    assert all(
        WARNING in text and "Valley Society" not in text for text in texts(site({f"/{n}": page(n) for n in PAGES}))
    )


@pytest.mark.parametrize("form", ["/user/login?back={0}", "/index.php?page={0}&action=edit", "/sign_up"])
def test_a_standing_sentence_that_leads_to_a_form_goes(site, form):
    line = f'<div class="warning"><a href="{form}">Go here</a> to have your say on this page.</div>'
    assert texts(site({f"/{n}": story(n, after=line.format(n)) for n in PAGES})) == list(map(own_text, PAGES))


def test_a_dated_sentence_there_goes_and_so_does_one_that_closes_a_page_with_no_frame(site):
    stamped = {f"/{n}": story(n, after=f"<p>This page was last built on 2030-01-{n + 10}.</p>") for n in PAGES}
    bare = {f"/{n}": f"<h1>{name(n)}</h1><p>{prose((n, 1))}</p><p>{prose((n, 2))}</p><p>{WARNING}</p>" for n in PAGES}
    assert texts(site(stamped)) == texts(site(bare)) == list(map(own_text, PAGES))


def test_a_template_does_not_empty_the_few_pages_whose_text_is_where_the_others_have_a_stock_line(site):
    def page(n):
        note, text = (prose(n, 24), "") if n < 6 else (prose("stock", 32), f"<p>{prose(n)}</p>")
        return html(name(n), f'<main><h1>{name(n)}</h1>{text}<div class="more"><p>{note}</p></div></main>')

    done = texts(site({f"/{n}": page(n) for n in range(120)}))
    assert done == [f"{name(n)}\n\n{prose(n, 24 if n < 6 else 40)}" for n in range(120)]


def remarks(n, heading, entry='<div class="x2"><b>Reader {}</b><p>{}</p></div>'):
    entries = "".join(entry.format(k, prose((n, "said", k), 16)) for k in range(3))
    return f'<div class="x1"><h2>{heading}</h2>{entries}</div>'


@pytest.mark.parametrize("heading", ["Comments", "3 comments", "Kommentare (3)"])
def test_comments_are_known_by_their_heading_and_their_like_entries(site, heading):
    pages = {f"/{n}": story(n, after=remarks(n, heading)) for n in PAGES}
    assert texts(site(pages, comments=False)) == list(map(own_text, PAGES))


@pytest.mark.parametrize(
    "entry", ["<p>Rule {}</p><p>{}</p>", "<div><h3>Rule {}</h3><p>{}</p></div>", "<div><pre># {}</pre><p>{}</p></div>"]
)
def test_an_authors_section_on_comments_is_none(site, entry):
    pages = {f"/{n}": story(n, after=remarks(n, "Comments", entry) * (n == 3)) for n in PAGES}
    assert prose((3, "said", 2), 16) in site(pages, comments=False)["/3"].parsed.text


def test_a_long_page_alone_keeps_its_comments_but_not_those_of_its_side_column(site):
    said = "".join(f'<div class="comment"><b>Reader {k}</b><p>{prose((k, "said"), 16)}</p></div>' for k in range(8))
    side = f'<aside><div class="recent-comments"><p>{prose("side", 8)}</p></div></aside>'
    text = "".join(f"<p>{prose(k)}</p>" for k in range(30))
    page = html("Rye", f'<article><h1>Rye</h1>{text}</article><section id="comments">{said}</section>{side}')
    kept = site({"/": page})["/"].parsed.text
    assert f"Reader 7\n\n{prose((7, 'said'), 16)}" in kept and prose("side", 8) not in kept


def test_a_short_page_alone_loses_its_menu_unless_that_is_all_it_has(site):
    links = '<nav><a href="/">Home</a> <a href="/b">Basket</a> <a href="/c">Shop</a> <a href="/d">Loaves</a></nav>'
    text = "<h1>Rye</h1><p>Rye stands cold and poor soil. Its long straw makes good thatch.</p>"
    assert (
        "Basket"
        not in site({"/": f"<title>Rye</title>{links}<main>{text}</main><footer>All is kept by the mill.</footer>"})[
            "/"
        ].parsed.text
    )
    assert "Basket" in site({"/": f"<title>Rye</title>{links}"})["/"].parsed.text


@pytest.mark.parametrize("line", ["Now <s>£{}</s> £9", "Was <s>£{}</s>"])
def test_the_marks_of_a_struck_value_stay_with_it(site, line):
    page = site({f"/{n}": story(n, amid=f"<p>{line.format(20 + n)}</p>") for n in PAGES})["/1"]
    assert all("~" not in label and "~~£21~~" in value for label, value in fields(page).get("attributes", {}).items())
