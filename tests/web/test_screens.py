"""The screens, in a real browser."""

import random
import threading
from urllib.parse import urlencode

from playwright.sync_api import expect

from sites import Reply, article

expect.set_options(timeout=60_000)


def test_search_inspect_and_mark(parish, page):
    page.goto(parish.app.url)
    page.get_by_label("Query").fill("otter")
    page.keyboard.press("Enter")
    hit = page.locator(".hit", has=page.get_by_role("link", name="On otters"))
    expect(hit.locator("mark").first).to_contain_text("otter")
    hit.get_by_role("link", name="Inspect").click()

    expect(page.locator(".run.kept").last).to_contain_text("An otter.")
    footer = page.locator(".run.dropped", has_text="Ring the parish office")
    expect(footer.locator(".evidence")).to_contain_text("Stands on")
    expect(page.locator("#links li", has_text="about odd").get_by_label("Scores")).to_be_visible()
    expect(page.locator("#links li", has_text="Go to menu-only").get_by_label("Does not score")).to_be_visible()
    expect(page.locator("#fetches")).to_contain_text("200")
    page.get_by_role("link", name="/odd", exact=True).click()
    expect(page.locator("#inlinks")).to_contain_text("about odd")
    page.get_by_role("link", name="Its host's template").click()
    expect(page.locator(".pieces")).to_contain_text("Ring the parish office")
    expect(page.locator("#template:target h2")).to_be_in_viewport()

    def shown():
        return [link.get_attribute("href") for link in page.locator(".hit h2 a").all()]

    def ranked(**options):
        return [hit.url for hit in parish.crawl.search("heron mill", **options)]

    page.goto(f"{parish.app.url}/?q=heron+mill")
    before = shown()
    page.locator(".hit").last.get_by_role("link", name="Relevant", exact=True).click()
    expect(page.locator(".hit.marked h2 a")).to_have_attribute("href", before[-1])
    assert shown() == ranked(relevant=before[-1:]) != before
    page.locator(".hit.marked").get_by_role("link", name="Not relevant").click()
    expect(page.locator(".chip.on")).to_contain_text("Not relevant")
    assert before[-1] not in shown()
    page.locator(".chip.on").click()
    expect(page.locator(".chip.on")).to_have_count(0)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".paging [aria-current]")).to_have_text("2")
    assert shown() == ranked(offset=10)
    page.get_by_role("link", name="Previous").click()
    page.get_by_title("Narrow the search").first.click()
    page.wait_for_url("**%2B**")
    liked = shown()[0]
    page.get_by_role("link", name="More like this").first.click()
    page.wait_for_url("**like=**")
    assert shown() == [hit.url for hit in parish.crawl.search("", like=liked)]


def test_markup_stays_text_and_every_screen_fits_a_phone(parish, page):
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: "Content Security Policy" in message.text and complaints.append(message.text))
    page.set_viewport_size({"width": 360, "height": 700})
    for path, parameters, holders in [
        ("/", {"q": "quokka"}, [".hit h2", ".snippet"]),
        ("/page", {"url": parish.site.url("/odd")}, ["h1", ".run.kept >> nth=-1", "#links"]),
        ("/host", {"name": parish.site.host}, ["pre"]),
        ("/", {"q": f'">{parish.markup}', "filter": f"host={parish.markup}"}, [".chip.on"]),
        ("/", {"like": parish.markup}, ["h1"]),
        ("/", {}, []),
        ("/overview", {}, []),
        ("/urls", {"reason": parish.markup}, []),
        ("/urls", {"only": "seeds"}, []),
        ("/review", {}, []),
    ]:
        page.goto(f"{parish.app.url}{path}?{urlencode(parameters)}")
        for holder in holders:
            assert parish.markup in page.locator(holder).text_content(), (path, holder)
        assert page.locator("img[src=x], body script").count() == 0
        assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360], path
    assert all(url.startswith(parish.app.url) for url in asked)
    assert not complaints


def test_the_overview_follows_a_running_round(serve, new_crawl, start_app, page):
    may_answer = threading.Event()
    site = serve(
        {"/": article("home", "/slow", "/missing"), "/slow": lambda _: may_answer.wait(100) and Reply("<p>Ah")}
    )
    crawl = new_crawl(site, fetch__timeout=120, fetch__deadline=120)
    app = start_app(crawl.folder)
    assert app.ask("/api/search", q="home").json()["hits"] == []
    page.goto(f"{app.url}/overview")
    expect(page.locator("#live")).to_contain_text("the best of 1 URL never fetched")
    crawling = threading.Thread(target=crawl.run)
    crawling.start()
    try:
        expect(page.locator(".running h2")).to_have_text("Round 2")
        expect(page.locator(".running [aria-current]")).to_have_text("fetch")
    finally:
        may_answer.set()
        crawling.join()
    expect(page.locator(".running")).to_have_count(0)
    expect(page.locator(".figure", has_text="Searchable pages").locator("b")).to_have_text("2")
    expect(page.get_by_label("Errors by round. In the last: 0 failed, 1 gone.")).to_be_visible()
    expect(page.locator("#live")).to_contain_text("Answered 404 Not Found")
    assert app.ask("/api/search", q="home").json()["total"] == 1


def test_review_takes_one_key_a_page_and_no_marks_from_other_sites(serve, crawled, start_app, page):
    subjects = {
        "bees": "hive honey queen drone pollen nectar swarm",
        "ships": "hull keel mast rudder anchor cargo sail",
    }
    paths = {f"/{name}{number}": words.split() for name, words in subjects.items() for number in range(8)}
    site = serve(
        {path: article(path, *paths, text=" ".join(random.Random(path).choices(paths[path], k=200))) for path in paths}
    )
    crawl = crawled(focus__like=[site.url(f"/bees{number}") for number in range(3)])
    app = start_app(crawl.folder)

    def press(key):
        offered = page.locator(".verdicts [name=url]").get_attribute("value")
        with page.expect_navigation():
            page.keyboard.press(key)
        return offered

    page.goto(f"{app.url}/review")
    [first] = crawl.focus.review(1)
    expect(page.locator(".candidate h2")).to_have_text(first.title)
    expect(page.locator(".excerpt")).to_contain_text(first.excerpt[:100])
    good, skipped, bad, undone = press("y"), press("s"), press("n"), press("y")
    assert len({good, skipped, bad, undone}) == 4
    press("u")
    assert crawl.focus.marks() == {good: True, bad: False}
    assert press("r") == undone and crawl.status().problems == ()
    learnt = crawl.sql("select url, mark from focus where mark is not null")
    assert {row["url"]: row["mark"] for row in learnt} == {good: True, bad: False}
    for button, marks in [("Reverse", {good: False, bad: False}), ("Reverse", {good: True, bad: False})]:
        with page.expect_navigation():
            page.locator("#marks li", has=page.locator(f"[value='{good}']")).get_by_role("button", name=button).click()
        assert crawl.focus.marks() == marks
        expect(page.locator("#marks [name=url]").first).to_have_value(good)
    press("u")
    assert crawl.focus.marks() == {good: False, bad: False}
    with page.expect_navigation():
        page.locator("#marks li").first.get_by_role("button", name="Forget").click()
    assert press("y") == good
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_label("Harvest rate by round")).to_be_visible()

    form = f'<form method=post action="{app.url}/mark"><input name=url value="{skipped}"><button name=mark value=yes>'
    page.goto(serve({"/": form}).url())
    page.get_by_role("button").click()
    expect(page.locator("h1")).to_contain_text("nothing was changed")
    for path in ("/mark", "/retrain", "/pause", "/resume"):
        for headers in ({}, {"Origin": "null"}, {"Origin": "https://example.org"}, {"Origin": "http://["}):
            assert app.post(app.url + path, {"url": skipped, "mark": "yes"}, headers=headers).status_code == 403
    for sent, status in [({"url": skipped, "mark": "maybe"}, 400), ({"url": "x" * 70_000, "mark": "yes"}, 413)]:
        assert app.post(f"{app.url}/mark", sent, headers={"Origin": app.url}).status_code == status
    assert crawl.focus.marks() == {good: True, bad: False}
