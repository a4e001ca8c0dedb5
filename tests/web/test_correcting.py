"""Correcting a page on its screen."""

import json
import re
from html import unescape

import pytest
from playwright.sync_api import expect

from sites import cli, link_list, path_of, titled
from templated import html, name, prose
from threshr.store.folder import SETTINGS, CrawlFolder
from threshr.web.runner import Work

LICENCE = "Text under the <b>Valley</b> licence."


@pytest.fixture
def site(serve):
    def story(n):
        text = f"<h1>{name(n)}</h1><h2>Sheet {n}</h2><p>{prose((n, 1))}</p><p class=aside>{prose((n, 2))}</p>"
        end = f"""<footer><p class='"><script>window.ran=1</script>'>{LICENCE.replace("<", "&lt;")}</p></footer>"""
        return html(name(n), f'<div class="story" id="post-{n}">{text}</div>{end}')

    pages = {f"/s{n}": story(n) for n in range(8)} | {"/lost": titled("Not found", "<p>A poem on a lost glove.</p>")}
    return serve(pages | {"/": html("Stories", link_list(*((path, f"Read {path}") for path in pages)))})


def test_from_a_click_to_the_export(site, crawled, start_app, page):
    def save(expected):
        expect(page.get_by_role("status")).to_contain_text(expected, timeout=120_000)
        assert page.evaluate("[document.documentElement.scrollWidth <= innerWidth, window.ran]") == [True, None]
        page.get_by_role("button", name="Save the rule").click()
        expect(page.get_by_role("status")).to_contain_text("Saved in threshr.toml. The next run", timeout=120_000)

    crawl = crawled(site)
    before, app, complaints = (crawl.folder / SETTINGS).read_text(), start_app(crawl.folder), []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(f"{app.url}/page?url={site.url('/s1')}")
    page.locator("label", has_text=LICENCE).click()
    page.get_by_role("button", name="Keep this block").click()
    expect(page.locator("#text ins")).to_have_text([LICENCE], timeout=120_000)
    assert page.locator("#text details a").count() == 8 and (crawl.folder / SETTINGS).read_text() == before
    save("7 other pages would change too")
    expect(page.locator(".run.kept", has_text=LICENCE)).to_be_visible()

    page.get_by_role("radio", name=name(1)).focus()
    for key in ("ArrowDown", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text('Title it "Sheet 1"?', timeout=120_000)
    save("7 other pages")

    page.set_viewport_size({"width": 375, "height": 700})
    page.locator("label", has_text=prose((1, 2))).click()
    page.get_by_role("button", name="Cut this block").click()
    save("7 other pages")

    page.goto(f"{app.url}/page?url={site.url('/lost')}")
    page.get_by_role("link", name="Keep this URL").click()
    save("other pages")

    site.log.clear()
    cli("crawl", "--dir", crawl.folder)
    exported = {
        path_of(row["url"]): row for row in map(json.loads, cli("export", "--dir", crawl.folder).stdout.splitlines())
    }
    assert exported["/s5"]["title"] == "Sheet 5" and "glove" in exported["/lost"]["text"]
    assert exported["/s5"]["text"] == "\n\n".join([name(5), "Sheet 5", prose((5, 1)), LICENCE])
    assert (site.paths, complaints) == ([], [])
    assert set(before.splitlines()) < set((crawl.folder / SETTINGS).read_text().splitlines())


def test_saving_needs_the_rights_of_a_pause_and_starts_a_run(site, crawled, serve_home):
    session = serve_home(folder := CrawlFolder(crawled(site).location))
    base, runs = f"{session.url}/crawls/{folder.name}", session.runner.asked
    editor = {"X-Editor": "yes", "Sec-Fetch-Site": "same-origin"}

    def look(status=200, headers=editor, **asked):
        answer = session.get(f"{base}/correction", params={"url": site.url("/s1")} | asked, headers=headers)
        assert answer.status_code == status, answer.text
        return {key: unescape(value) for key, value in re.findall(r'hidden" name="(\w+)" value="(.*?)"', answer.text)}

    def post(form, headers=editor):
        return session.post(f"{base}/correction", form, headers=headers)

    before, form = folder.storage.read(SETTINGS), look(action="reverse", block=4)
    look(403, {}, action="reverse", block=4)
    for wrong in (
        {"block": 99},
        {"block": "x"},
        {},
        {"action": "verdict", "url": site.url("/about")},
        {"action": "x"},
        {"url": site.url("/no")},
    ):
        look(400, **{"action": "reverse"} | wrong)
    assert post(form, {"Sec-Fetch-Site": "same-origin"}).status_code == 403
    assert post(form, editor | {"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert post(form | {"block": 3}).status_code == 409
    assert (folder.storage.read(SETTINGS), runs) == (before, [])

    assert "Airflow was asked for a run" in post(form).text and runs == [Work("correction")]
    rule = f'\n[hosts."{site.host}"]\nexclude = ["div.story > p.aside"]\n'
    assert folder.storage.read(SETTINGS) == before + rule.encode()
    assert post(form).status_code == 409  # a second click does not undo the first

    session.post(f"{base}/pause", headers=editor)
    assert "The crawl is paused" in post(look(action="reverse", block=4)).text and len(runs) == 1
    assert folder.storage.read(SETTINGS).endswith(b"exclude = []\n")
