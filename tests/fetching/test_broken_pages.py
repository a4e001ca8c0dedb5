"""A rendered page that breaks keeps its stored text, and one that is only edited does not."""

import itertools

import pytest

from sites import Reply, by_path, prose

OPEN = {"Access-Control-Allow-Origin": "*"}
SORRY = "Sorry, something went wrong. Please try again later."
FRAME = f"<div><a href=/>Home</a></div><div id=app></div><footer>{prose('footer', 120)}</footer>"


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr("threshr.rendering.tab.PATIENCE_SECONDS", 1)


def script(text):
    return Reply(text, headers={"Content-Type": "text/javascript"})


def loading(api, path, otherwise):
    show = f"t => app.innerHTML = t, () => app.innerHTML = '{otherwise}'"
    return (
        f"{FRAME}<script>fetch('{api.url(path)}').then(r => r.ok ? r.text() : Promise.reject()).then({show})</script>"
    )


def test_a_page_keeps_its_text_when_another_origin_fails_or_its_application_crashes(serve, crawled):
    def fill(name):
        return script(f"app.innerHTML = '<p>{prose(name)}</p>'")

    data = {f"/{name}": Reply(f"<p>{prose(name)}</p>", headers=OPEN) for name in ("503", "404", "robots")}
    api, other_api = (
        serve(data | {f"/{name}.js": fill(name) for name in ("cdn", "throws", "logs", "silent")}),
        serve(data),
    )
    pages = {"/503": loading(api, "/503", SORRY), "/404": loading(api, "/404", "<p>There is nothing here yet.</p>")}
    pages |= {"/robots": loading(other_api, "/robots", "<p>Hier ist nichts.</p>")}
    pages |= {
        path[:-3]: f'{FRAME}<script src="{api.url(path)}"></script>' for path in api.pages if path.endswith(".js")
    }
    site = serve(pages)
    crawl = crawled(*map(site.url, pages), fetch__allow_private=True, fetch__tries=1, noise__mode="page")
    before = by_path(crawl, "text", "pages")
    assert all(prose(path[1:]) in before[path] for path in pages)

    api.pages |= {
        "/503": Reply(status=503, headers=OPEN),
        "/404": Reply(status=404, headers=OPEN),
        "/cdn.js": Reply(status=403),
    }
    api.pages |= {"/throws.js": script("app.innerHTML = '<p>Notes</p>'; notes.open()")}
    api.pages |= {"/logs.js": script("console.error(new Error('x')); app.innerHTML = '<h2>Hm. That is odd.</h2>'")}
    api.pages |= {"/silent.js": script(f"app.innerHTML = '<h2>{SORRY}</h2>'")}
    other_api.pages["/robots.txt"] = Reply(status=500)
    [warning] = [one for one in crawl.run(refetch=True).warnings if "is down" not in one]
    assert by_path(crawl, "text", "pages") == before
    assert "7 of the URLs: a script or data that it needs could not be fetched" in warning
    assert crawl.status().problems


def test_an_edit_arrives_although_the_page_always_has_a_fault(serve, crawled):
    faults = "fetch('/tracker'); fetch('/events', {method: 'PUT'}); console.error('An old API is in use')"
    site = serve({"/": f"{FRAME}<script src=/app.js></script><script>{faults}</script>"})
    site.pages["/app.js"] = script(f"app.innerHTML = '<p>{prose(1, 120)}</p>'")
    crawl = crawled(site, noise__mode="off")
    site.pages["/app.js"] = script("app.innerHTML = '<p>The mill has closed for good, and its stones are sold.</p>'")
    crawl.run(refetch=True)
    assert "The mill has closed" in by_path(crawl, "text", "pages")["/"]


def test_an_error_message_is_not_stored_as_a_new_page(serve, crawled):
    api = serve({"/data": Reply(status=503, headers=OPEN)})
    crawl = crawled(serve({"/": loading(api, "/data", SORRY)}), fetch__allow_private=True, fetch__tries=1)
    assert by_path(crawl, "reason") == {"/": "render_incomplete"}


def test_data_that_is_for_one_use_is_fetched_for_each_page(serve, crawled):
    numbers = itertools.count()
    site = serve(
        {"/data": lambda _: Reply(f"<p>{prose(next(numbers))}</p>", headers={"Cache-Control": "private, no-store"})}
    )
    site.pages |= dict.fromkeys(["/a", "/b"], loading(site, "/data", SORRY))
    texts = by_path(crawled(site.url("/a"), site.url("/b"), noise__mode="off"), "text", "pages")
    assert prose(0) in texts["/a"] and prose(1) in texts["/b"]


def test_a_page_may_register_a_service_worker_and_sees_no_shared_one(serve, crawled):
    start = f"""navigator.serviceWorker.register('/worker.js').then(async registration => {{
        registration.addEventListener('updatefound', () => {{}}); await navigator.serviceWorker.ready;
        if (window.SharedWorker) new SharedWorker('/worker.js'); else app.innerHTML = '<p>{prose(1)}</p>' }})"""
    site = serve({"/": f"<div id=app></div><script>{start}</script>"})
    assert by_path(crawled(site), "text", "pages") == {"/": prose(1)}
    assert "/worker.js" not in site.paths


def test_scripts_are_told_the_language_that_their_host_is_asked_for(serve, crawled):
    start = f"app.innerHTML = `<p>In ${{navigator.language}}. {prose(1)}</p>`"
    usual, own = (serve({"/": f"<div id=app></div><script>{start}</script>"}) for _ in range(2))
    settings = {"fetch.accept_language": "de-CH,en;q=0.5", f'hosts."{own.host}".headers': {"accept-language": "pl"}}
    crawl = crawled(usual, own, settings=settings)
    assert [crawl.page(site.url()).text.partition(".")[0] for site in (usual, own)] == ["In de-CH", "In pl"]
