"""A page is judged against all that its host has given: it is content, a listing, or a view or a copy of others."""

import itertools
from urllib.parse import quote_plus

from sites import Reply, article, by_path, link_list, path_of, prose, searchable, titled
from threshr import Crawl

SEARCH_BOX = '<header><form><input name="q"></form></header>'


def site_of(serve, pages):
    """With a home page whose text links to each of the others."""
    return serve({"/": article("home", *pages)} | pages)


def card(path, name, text):
    return f'<div class="card"><div><a href="{path}">{name}</a></div><p>{text}</p></div>'


def test_products_that_share_a_description_are_all_kept(serve, crawled):
    woods, pieces = ["oak", "walnut", "ash", "elm", "pine"], ["chair", "table", "stool"]
    pages = {}
    for wood, piece in itertools.product(woods, pieces):
        others = link_list(*((f"/{other}-{piece}", f"{other} {piece}") for other in woods if other != wood))
        pages[f"/{wood}-{piece}"] = titled(
            f"{wood.title()} {piece}", f"<p>{prose(piece)}</p><p>Material: solid {wood}</p>{others}"
        )
    for grain in ("rye", "spelt", "oat", "maize"):
        for query, price, weight in (("", "£45", "12500 g"), ("?variant=2", "£4", "500 g")):
            pages[f"/flour/{grain}{query}"] = titled(grain, f"<p>{prose(grain)}</p><p>{price}</p><p>{weight}</p>")
    crawl = crawled(site_of(serve, pages), noise__mode="off")
    assert searchable(crawl) == {"/", *pages}
    assert {path_of(hit.url) for hit in crawl.search("walnut", limit=3)} == {f"/walnut-{piece}" for piece in pieces}


def test_an_address_alone_makes_no_page_utility(serve, crawled):
    views = [f"/index.php?view={view}&id={n}&lang=en" for view in ("info", "history") for n in range(2, 8)]
    pages = {path: article(path, text=prose(path, 320)) for path in views}
    for path in [*(f"/profile/{name}" for name in ("ann", "bo", "cy", "di", "ed", "flo")), "/recherche/", "/basket/"]:
        paragraphs = "".join(f"<p>{prose(f'{path}{n}', 16)}</p>" for n in range(5 if "profile" in path else 1))
        pages[path] = titled(path, paragraphs).replace("<main>", f"{SEARCH_BOX}<main>")
    assert searchable(crawled(site_of(serve, pages))) == {"/", *pages}


def test_long_pages_are_compared_by_whole_lines(serve, crawled):
    def prices(lines):
        return titled("Prices", "".join(f"<p>Lot {lot} sold for {price}</p>" for lot, price in lines))

    lines = [(lot, 45 * lot) for lot in range(15_000)]
    pages = {"/prices": prices(lines), "/prices?order=down": prices(lines[::-1])}
    pages["/prices?year=2"] = prices([*lines[:-1], (14_999, 6749)])  # which begins the other's last figure
    assert searchable(crawled(site_of(serve, pages), noise__mode="off")) == {"/", "/prices", "/prices?year=2"}


def test_a_list_that_shows_its_pages_in_full_is_their_listing_in_one_order(serve, crawled):
    names = ["Anvil", "Bell", "Cart", "Dove"]
    cards = [card(f"/releases/{name}", name, prose(name, 64)) for name in names]
    pages = {f"/releases/{name}": titled(name, f"<p>{prose(name, 64)}</p>") for name in names}
    lists = {"/releases": cards, "/releases?by=age": cards[::-1], "/releases?only=new": cards[:2]}
    crawl = crawled(site_of(serve, pages | {p: titled("Releases", "".join(c)) for p, c in lists.items()}))
    assert searchable(crawl) == {"/", "/releases", *pages}
    kinds, reasons = by_path(crawl, "kind", "pages"), by_path(crawl, "reason")
    assert {kinds[path] for path in lists} == {"listing"} and {kinds[path] for path in pages} == {"content"}
    assert reasons["/releases?by=age"] == reasons["/releases?only=new"] == "view"


def test_a_list_of_one_entry_is_a_listing_and_a_post_under_a_linked_heading_is_not(serve, crawled):
    name, day = "How the bell was cast", "<p>18 June 2019</p>"
    pages = {
        "/bell": titled(name, f"{day}<p>{prose('bell')}</p>"),
        "/join": titled("Join us", f'<div><h3><a href="/bell">Come and ring</a></h3><p>{prose("join", 160)}</p></div>'),
        "/tag/tin": titled("Of tin", f'<div><h3><a href="/bell">{name}</a></h3><p>{prose("tin", 160)}</p></div>'),
        "/plan": titled("The plan", '<p><a href="/plan.zip">Download the plan of the tower</a></p>'),
        "/tag/bronze": titled("Tag: bronze", f'{day}<p><a href="/bell">{name}</a></p>'),
    }
    kinds = by_path(crawled(site_of(serve, pages)), "kind", "pages")
    assert kinds == {path: "listing" if "tag" in path else "content" for path in ["/", *pages]}


def test_a_page_that_becomes_a_listing_does_so_in_the_index(serve, crawled):
    cards = "".join(card(f"/n/{name}", name, prose(name, 64)) for name in ("Anvil", "Bell"))
    site = serve({"/": titled("News", cards)})
    crawl = crawled(site)
    assert crawl.search("kind:listing").total == 0
    site.pages |= {f"/n/{name}": titled(name, f"<p>{prose(name, 64)}</p>") for name in ("Anvil", "Bell")}
    crawl.run(refetch=True)
    assert [path_of(hit.url) for hit in crawl.search("kind:listing")] == ["/"]


def test_a_thread_and_its_posts_give_the_text_once(serve, crawled):
    posts = {f"/m/{n}0/": ("Re: " * (n > 1) + "Geese", f"From: member {n}\n\n{prose(f'post{n}')}") for n in (1, 2, 3)}
    pages = {path: titled(title, f"<pre>{text}</pre>") for path, (title, text) in posts.items()}
    pages["/m/30/all"] = titled("Geese", "".join(f"<pre>{text}</pre>" for _, text in posts.values()))
    pages["/m/20/raw"] = Reply(f"Subject: Re: Geese\n{posts['/m/20/'][1]}", headers={"Content-Type": "text/plain"})
    assert searchable(crawled(site_of(serve, pages), noise__mode="off")) == {"/", *posts}


def test_an_old_version_under_a_banner_is_a_copy_unless_it_differs(serve, crawled):
    banner, pages = "<p>This is the manual of a release that is no longer maintained.</p>", {}
    for name in ("pumps", "valves", "hoses", "tanks"):
        pages[f"/zq/{name}"] = titled(name.title(), f"<p>{prose(name)}</p><p>It holds 10 litres at the most.</p>")
        pages[f"/k/{name}"] = pages[f"/zq/{name}"].replace("<main>", f"<main>{banner}")
    pages["/k/tanks"] = pages["/k/tanks"].replace("10", "1")
    crawl = crawled(site_of(serve, pages), noise__mode="off")
    assert searchable(crawl) == {"/", "/k/tanks", *(path for path in pages if "zq" in path)}


def test_of_two_copies_the_one_that_the_site_prefers_is_kept(serve, crawled):
    sentence = "The pump must stand on a level slab, and it should be drained before the first frost of the winter."
    copies = [["/d/latest/a", "/d/1.9/a"], ["/d/1.10/b", "/d/1.9/b"], ["/en/pump", "/de/pump"], ["/linked-often", "/z"]]
    pages = {path: titled(f"On {n}", f"<p>{sentence} It is no. {n}.</p>") for n, c in enumerate(copies) for path in c}
    pages |= {f"/fan{number}": article(f"fan{number}", "/linked-often") for number in range(4)}
    assert searchable(crawled(site_of(serve, pages), noise__mode="off")) & set(itertools.chain(*copies)) == {
        preferred for preferred, _ in copies
    }


def test_a_copy_comes_back_when_its_original_goes(serve, crawled):
    text = f"<p>{prose('lamp')}</p>"
    site = site_of(serve, {"/lamp": titled("Lamp", f"{text}<p>{prose(2)}</p>"), "/lamp/print": titled("Lamp", text)})
    crawl = crawled(site)
    assert searchable(crawl) == {"/", "/lamp"}
    del site.pages["/lamp"]
    crawl.run(refetch=True)
    assert searchable(crawl) == {"/", "/lamp/print"}


def test_a_rule_keeps_a_view(serve, crawled):
    text = f"<p>{prose('lamp')}</p>"
    site = site_of(serve, {"/lamp": titled("Lamp", f"{text}<p>{prose(2)}</p>"), "/lamp/print": titled("Lamp", text)})
    crawl = Crawl(crawled(site).folder, settings={"patterns.kinds": [["/print", "content"]]})
    assert crawl.run().pages == 3


def test_a_page_about_an_error_is_told_from_the_error_by_the_links_to_it(serve, crawled):
    missing = titled("404 Not Found", "<p>We have looked everywhere for the thing that you asked for.</p>")
    about = titled("404 Not Found", "<p>The service answers so when the ear tag belongs to no sheep of yours.</p>")
    menu = link_list(("/errors/404", "404 Not Found"), ("/shearing", "Shearing"))
    crawl = crawled(serve({"/": article("home") + f"<nav>{menu}</nav>", "/errors/404": about, "/shearing": missing}))
    assert searchable(crawl) == {"/", "/errors/404"} and by_path(crawl, "reason")["/shearing"] == "soft_404"


def test_a_calendar_file_is_a_copy_of_its_event_wherever_its_lines_are_folded(serve, crawled):
    text = f"{prose('fair', 14)} Bring boots, a hat and a coat against the rain. {prose('field', 14)}"
    line = "DESCRIPTION;LANGUAGE=en:" + text.replace(",", r"\,")
    folded = "\r\n ".join(line[at : at + 75] for at in range(0, len(line), 75))
    event = f"BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:Fair\r\n{folded}\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
    pages = {
        "/fair": titled("Fair", f"<p>{text}</p>"),
        "/fair.ics": Reply(event.encode(), headers={"Content-Type": "text/calendar"}),
    }
    crawl = crawled(site_of(serve, pages))
    assert searchable(crawl) == {"/", "/fair"} and by_path(crawl, "reason")["/fair.ics"] == "duplicate"


def test_a_long_query_is_no_sentence_of_the_page_that_shows_it(serve, crawled):
    rooms = ("hall", "shed", "attic")
    queries = [f"select name, colour and weight from all the pots in the {room} order by name" for room in rooms]
    pages = {f"/db?sql={quote_plus(query)}": titled(query, f"<p>{query}</p><p>Query results</p>") for query in queries}
    assert len(searchable(crawled(site_of(serve, pages), noise__mode="off")) - {"/"}) <= 1
