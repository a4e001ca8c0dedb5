"""Pages that may hide content, in a real browser: trials, scrolling, waiting, and routes that are only sections."""

import json

import pytest

from sites import Reply, article, by_path, cli, prose, searchable


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr("threshr.rendering.tab.PATIENCE_SECONDS", 1)


def app(script, body="<div id=app></div>"):
    return f"<!doctype html><title>Farm</title>{body}<script>{script}</script>"


def with_reviews(name, script):
    return f"{article(name)}<div id=reviews>Loading reviews…</div><script>{script}</script>"


def crawl_all(crawled, site, **settings):
    return crawled(*map(site.url, site.pages), noise__mode="off", patterns__learn=False, **settings)


def texts(crawl):
    return by_path(crawl, "text", "pages")


def test_what_hides_behind_a_notice_a_button_or_a_redirect_is_found(serve, crawled):
    def fill(name):
        return f"document.body.innerHTML = '<p>{prose(name)}</p>'"

    more = "<ul id=list><li>Oats<li>Rye</ul><button onclick='add(); this.remove()'>Show more</button>"
    site = serve(
        {
            "/notice": app(fill("notice"), f"<h1>Please turn on JavaScript</h1><p>{prose('why', 150)}</p>"),
            "/consent": app(fill("consent"), f"<hay-loft></hay-loft><div role=dialog>{prose('terms', 150)}</div>"),
            "/list": app("add = () => list.innerHTML += '<li><a href=/peas>Peas</a>'", article("list") + more),
            "/old": app("location = '/new'", "<p>This page has moved.</p>"),
        }
    )
    seeds = list(map(site.url, site.pages))
    site.pages |= {"/peas": article("peas"), "/new": article("new")}
    crawl = crawled(*seeds, noise__mode="off")
    assert searchable(crawl) == site.pages.keys() - {"/old"}
    assert (texts(crawl)["/notice"], texts(crawl)["/consent"]) == (prose("notice"), prose("consent"))


def test_a_layout_is_rendered_on_only_if_its_trial_added_something(serve, crawled):
    ask = "fetch('/ran' + location.pathname);"
    idle = serve({f"/{n}": with_reviews(f"idle {n}", ask + "reviews.innerText = 'None yet'") for n in range(3)})
    busy = serve({f"/{n}": with_reviews(f"busy {n}", f"reviews.innerText = '{prose(n)}'") for n in range(3)})
    crawl = crawled(*(site.url(path) for site in (idle, busy) for path in site.pages), noise__mode="off")
    pages = {row["url"]: row["text"] for row in crawl.sql("select url, text from pages")}
    assert all(
        prose(n) in pages[busy.url(f"/{n}")] and prose(f"idle {n}") in pages[idle.url(f"/{n}")] for n in range(3)
    )
    assert sum(path.startswith("/ran") for path in idle.paths) == 2
    assert crawl.sql("select host from hosts where is_rendered") == [{"host": busy.host}]


def test_empty_pages_of_an_application_do_not_switch_off_the_others(serve, crawled, monkeypatch):
    monkeypatch.setattr("threshr.rendering.tab.PATIENCE_SECONDS", 0.3)
    page = app("fetch('/api' + location.pathname).then(r => r.text()).then(text => app.innerText = text)")
    site = serve({f"/{n}": page for n in range(3)})
    seeds = list(map(site.url, site.pages))
    site.pages |= {"/api/0": " ", "/api/1": " ", "/api/2": prose(2)}
    crawl = crawled(*seeds)
    assert [path for path in site.paths if "api" in path] == ["/api/0", "/api/1", "/api/2"]
    assert searchable(crawl) == {"/2"}


def test_a_trial_that_cannot_be_made_keeps_the_served_text_and_fails_no_check(serve, new_crawl, tmp_path):
    page = with_reviews("home", f"reviews.innerText = '{prose('review')}'")
    crawl = new_crawl(serve({"/": Reply(page, headers={"ETag": '"1"'})}))
    done = cli("crawl", "--dir", crawl.folder, env={"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)})
    assert "no browser could try it" in done.stderr
    assert prose("home") in texts(crawl)["/"]
    assert searchable(crawl) == {"/"}
    cli("status", "--check", "--dir", crawl.folder)
    crawl.run(refetch=True)
    assert prose("review") in texts(crawl)["/"]


def test_a_page_that_breaks_in_its_trial_is_kept_as_served(serve, crawled):
    crash = "document.body.innerText = 'Something went wrong.'; reviews.load()"
    crawl = crawled(serve({"/": with_reviews("home", crash)}), fetch__tries=1)
    assert prose("home") in texts(crawl)["/"]


def test_scrolling_gives_every_lazy_section_and_every_row_once(serve, crawled):
    lazy = """app.innerHTML = [0, 1, 2, 3].map(n => `<section id=s${n} style="height: 1500px">Soon</section>`).join('');
        const watcher = new IntersectionObserver(seen => seen.forEach(({target, isIntersecting}) => isIntersecting
            && fetch('/' + target.id).then(r => r.text()).then(text => target.innerText = text)));
        [...app.children].forEach(section => watcher.observe(section));
        app.before('A year on the farm, in four parts, as told by the family')"""
    redrawn = """app.style.height = '4000px'; const draw = () => { const first = Math.floor(scrollY / 100);
        app.innerHTML = `<table style="position: absolute; top: ${first * 100}px; border-spacing: 0">`
            + [...Array(40).keys()].slice(first, first + 9)
                .map(n => `<tr style="height: 100px"><td>Sack ${n};<td>In stock`).join('') };
        draw(); onscroll = draw"""
    recycled = """app.innerHTML = '<div id=pane style="height: 300px; overflow: auto">'
        + '<div id=rows style="position: relative; height: 2000px">'
        + '<div style="position: absolute; height: 50px"><a></a> in the barn</div>'.repeat(8);
        const draw = () => { const first = Math.min(32, Math.floor(pane.scrollTop / 50));
            for (let n = first; n < first + 8; n++) { const row = rows.children[n % 8];
                row.style.top = `${n * 50}px`; row.firstChild.innerText = `Sack ${n};`;
                row.firstChild.href = n == 17 ? '/seventeen' : '/recycled' } };
        draw(); pane.onscroll = () => setTimeout(draw, 60)"""
    site = serve({"/lazy": app(lazy), "/redrawn": app(redrawn), "/recycled": app(recycled)})
    seeds = list(map(site.url, site.pages))
    site.pages |= {f"/s{n}": prose(n) for n in range(4)} | {"/seventeen": article("seventeen")}
    found = texts(crawled(*seeds, noise__mode="off"))
    assert [found["/lazy"].count(prose(n)) for n in range(4)] == [1] * 4
    assert "Soon" not in found["/lazy"]
    for path in ("/redrawn", "/recycled"):
        numbers = [int(part.partition(";")[0]) for part in found[path].split("Sack ")[1:]]
        assert sorted(numbers) == list(range(40))
        assert numbers[:30] == list(range(30))
    assert "/seventeen" in found


def test_a_placeholder_under_a_menu_is_waited_for(serve, crawled, monkeypatch):
    monkeypatch.setattr("threshr.rendering.tab.PATIENCE_SECONDS", 30)
    menu = "".join(f"<a href=/words>{prose(n, 8)}</a>" for n in range(3))

    def late(placeholder):
        fill = f"setTimeout(() => view.innerHTML = '<p>{prose(placeholder)}</p>', 1600)"
        return app(f"app.innerHTML = '<div>{menu}</div><div id=view>{placeholder}</div>'; {fill}")

    words, spinner = "Loading the ledger…", "<div class=spinner></div>"
    found = texts(crawl_all(crawled, serve({"/words": late(words), "/spinner": late(spinner)})))
    assert prose(words) in found["/words"]
    assert prose(spinner) in found["/spinner"]


def routed(template, names):
    """An application that draws `template` for each route, and reports each time that it is loaded."""
    words = json.dumps({name: prose(name) for name in names})
    return app(
        f"const words = {words}, names = Object.keys(words); fetch('/loaded', {{method: 'PUT'}});"
        f"(onhashchange = () => {{ const route = location.hash.slice(2); app.innerHTML = {template} }})()"
    )


def test_routes_that_unfold_a_section_are_anchors_and_the_page_holds_their_text(serve, crawled):
    names = [*(f"q{letter}" for letter in "abcdefg"), "logout"]
    accordion = """'<h1>Questions that visitors to the farm often ask</h1>' + names.map(name =>
        `<h3><a href="#/${name}">About ${name}</a></h3>${route == name ? `<p>${words[name]}</p>` : ''}`).join('')"""
    site = serve({"/": routed(accordion, names)})
    crawl = crawled(site, noise__mode="off", settings={f'hosts."{site.host}".script_methods': ["PUT"]})
    assert by_path(crawl, "reason") == {"/": None}
    assert [texts(crawl)["/"].count(prose(name)) for name in names] == [1] * 7 + [0]
    assert site.paths.count("/loaded") == 5  # the page, three of its routes, and the page to unfold it
    assert not crawl.run().warnings


def test_routes_under_a_bare_menu_stay_pages_even_if_the_menu_unfolds(serve, crawled):
    names = ["grain/oats", "grain/rye", "roots/beet", "roots/swede"]
    tree = """'<p>Choose one of the crops that we grow on the farm.</p><ul>' + ['grain', 'roots'].map(kind =>
        `<li><a href="#/${kind}">${kind}</a><ul>${names.filter(name => route.startsWith(kind) && name.startsWith(kind))
            .map(name => `<li><a href="#/${name}">${name}</a>`).join('')}</ul>`).join('')
        + `</ul><p>${words[route] ?? ''}`"""
    crawl = crawled(serve({"/": routed(tree, names)}), noise__mode="off")
    assert all(prose(name) in texts(crawl)[f"/#/{name}"] for name in names)
