"""A session that ends costs no stored page, whatever its credentials and whatever strangers get."""

import base64
import shutil

import pytest

from sites import Handler, Reply, article, by_path, cli, prose, redirect, searchable

KEY = "k5Rw8Zq2Lm9Xc4Vb7Tn1"
PATHS = ["/", *(f"/report{number}" for number in range(5))]
CREDENTIALS = {
    "cookies_env": (f"lang=en; session={KEY}", f"session={KEY}"),
    "bearer_env": (KEY, KEY),
    "basic_env": (f"ann:{KEY}", base64.b64encode(f"ann:{KEY}".encode()).decode()),
    "headers_env.X-Key": (KEY, KEY),
}
TO_STRANGERS = {
    "a teaser that says nothing of it": lambda path: article(path, text=prose(path)[:60]),
    "a teaser that asks to log in": lambda path: article(path, text=prose(path)[:60]) + '<a href="/login">Log in</a>',
    "a long advertisement": lambda path: article("membership", text=prose("join", 200)),
    "404": lambda path: Reply(status=404),
    "403": lambda path: Reply(status=403),
    "500": lambda path: Reply(status=500),
    "the way home": lambda path: redirect("/welcome", 302),
    "a picture": lambda path: Reply("GIF", headers={"Content-Type": "image/gif"}),
    "nothing": lambda path: "",
}
NO_GRACE = {"recrawl.failing_grace": 0, "recrawl.hold_seconds": 0, "fetch.tries": 1, "noise.mode": "off"}


class Library:
    """Its pages show no sign of a session, unless `extra` adds one."""

    def __init__(self, serve, sent, to_strangers, extra="", public=()):
        self.sent, self.to_strangers, self.extra, self.public, self.edition = sent, to_strangers, extra, public, ""
        self.paths = [*public, *PATHS]
        self.site = serve(dict.fromkeys(self.paths, self.page))

    def page(self, asked):
        is_member = self.sent and any(self.sent in value for value in asked.headers.values())
        if not is_member and asked.path not in self.public:
            return self.to_strangers(asked.path)
        return (
            article(asked.path, *self.paths * (asked.path == "/"), text=prose(asked.path + self.edition)) + self.extra
        )

    def is_whole_in(self, crawl):
        texts = by_path(crawl, "text", "pages")
        return searchable(crawl) == set(self.paths) and all(
            prose(path + self.edition) in texts[path] for path in self.paths
        )


@pytest.fixture
def library(serve, crawled, secret_variable):
    def crawl(kind, to_strangers, settings=None, **options):
        value, sent = CREDENTIALS[kind]
        one = Library(serve, sent, to_strangers, **options)
        own = {kind: secret_variable("LIBRARY", value)} | (settings or {})
        return one, crawled(one.site, settings={f'hosts."{one.site.host}".{k}': v for k, v in own.items()} | NO_GRACE)

    return crawl


@pytest.mark.parametrize(("kind", "to_strangers"), list(zip([*CREDENTIALS] * 3, TO_STRANGERS, strict=False)))
def test_a_lost_session_is_noticed_and_costs_no_page(library, tmp_path, kind, to_strangers):
    one, crawl = library(kind, TO_STRANGERS[to_strangers])
    assert one.is_whole_in(crawl)
    sent, one.sent = one.sent, None
    shutil.rmtree(tmp_path / "cache")  # as on another worker
    for _ in range(2):
        assert any("session" in warning for warning in crawl.run(refetch=True).warnings)
        assert one.is_whole_in(crawl)
    assert any("session" in problem for problem in crawl.status().problems)

    one.sent, one.edition = sent, "second"
    crawl.run(refetch=True)
    assert one.is_whole_in(crawl) and not crawl.status().problems


def test_it_holds_while_strangers_get_one_thing_after_another(library):
    one, crawl = library("cookies_env", TO_STRANGERS["403"], extra='<a href="/logout">Log out</a>')
    one.sent = None
    for one.to_strangers in TO_STRANGERS.values():
        crawl.run(refetch=True)
        assert one.is_whole_in(crawl)
    one.site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /")
    crawl.run(refetch=True)
    assert one.is_whole_in(crawl)
    assert "session" in cli("status", "--check", "--dir", crawl.folder, status=1).stdout


def test_private_pages_behind_many_public_ones_are_kept(library):
    public = ["/", *(f"/open{number}" for number in range(20))]
    one, crawl = library("bearer_env", TO_STRANGERS["a teaser that says nothing of it"], public=public)
    one.sent = None
    crawl.run(refetch=True)
    assert one.is_whole_in(crawl)


def test_an_expired_cookie_may_be_told_something_else_than_a_stranger(library):
    one, crawl = library("cookies_env", TO_STRANGERS["404"])
    one.site.pages |= dict.fromkeys(
        PATHS, lambda asked: "<p>Time is up.</p>" if "Cookie" in asked.headers else Reply(status=404)
    )
    crawl.run(refetch=True)
    assert one.is_whole_in(crawl)


def test_a_session_that_ends_in_mid_round_overwrites_nothing(library):
    one, crawl = library("bearer_env", TO_STRANGERS["a teaser that says nothing of it"])

    def last_as_member(asked):
        page, one.sent = one.page(asked), None
        return page

    one.edition, one.site.pages["/report2"] = "second", last_as_member
    crawl.run(refetch=True)
    texts = by_path(crawl, "text", "pages")
    assert all(prose(path) in texts[path] or prose(f"{path}second") in texts[path] for path in PATHS)
    assert one.sent is None and "session_lost" in str(crawl.sql("select reason from fetches"))


@pytest.mark.parametrize("is_open", [False, True], ids=["closed", "open to all"])
def test_a_site_that_merely_shows_log_in_is_refreshed_as_usual(library, is_open):
    menu = '<meta name="robots" content="noindex"><nav><a href="/login">Log in</a></nav>'
    public = PATHS if is_open else ()
    one, crawl = library(
        "basic_env", lambda path: Reply(status=401), {"ignore": ["noindex"]}, extra=menu, public=public
    )
    one.edition = "second"
    crawl.run(refetch=True)
    assert one.is_whole_in(crawl)
    del one.site.pages["/report0"]
    crawl.run(refetch=True)
    assert searchable(crawl) == set(PATHS) - {"/report0"}
    assert not any("session" in problem for problem in crawl.status().problems)


def test_pages_that_become_public_are_refreshed(library):
    one, crawl = library("bearer_env", TO_STRANGERS["404"])
    one.public, one.site.pages["/report4"] = PATHS, article("/report4", text=prose("new"))
    crawl.run(refetch=True)
    assert prose("new") in by_path(crawl, "text", "pages")["/report4"]


def test_probe_pages_that_have_become_public_do_not_vouch_for_a_lost_session(library):
    one, crawl = library("bearer_env", TO_STRANGERS["404"])
    one.public, one.sent = PATHS[:-1], None
    crawl.run(refetch=True)
    assert one.is_whole_in(crawl)


def test_an_application_that_shows_strangers_an_empty_list_keeps_its_pages(
    serve, crawled, secret_variable, monkeypatch
):
    monkeypatch.setattr("threshr.rendering.tab.PATIENCE_SECONDS", 1)
    keys, fill = {f"Bearer {KEY}"}, "fetch('/data').then(r => r.text()).then(t => app.innerHTML = t)"
    site = serve(
        {
            "/": f"<div id=app></div><script>{fill}</script>",
            "/data": lambda asked: f"<p>{prose(1 if asked.headers.get('Authorization') in keys else 2, 40)}</p>",
        }
    )
    crawl = crawled(site, settings={f'hosts."{site.host}".bearer_env': secret_variable("LIBRARY", KEY)} | NO_GRACE)
    keys.clear()
    crawl.run(refetch=True)
    assert by_path(crawl, "text", "pages") == {"/": prose(1)}


def test_an_application_that_still_offers_to_log_out_is_found_to_have_lost_its_session(serve, crawled, secret_variable):
    keys = {f"Bearer {KEY}"}
    script = """fetch('/data' + location.pathname).then(async r =>
        app.innerHTML = r.status == 403 ? '<p>Members only.</p>' : '<button>Log out</button>' + await r.text())"""

    def data(asked):
        given = asked.headers.get("Authorization")
        return f"<p>{prose(asked.path)}</p>" if given in keys else Reply("<p>No entries.</p>", 401 if given else 403)

    site = serve(dict.fromkeys(["/a", "/b"], f"<div id=app></div><script>{script}</script>") | {"*": data})
    settings = {f'hosts."{site.host}".bearer_env': secret_variable("LIBRARY", KEY)} | NO_GRACE
    crawl = crawled(site.url("/a"), site.url("/b"), settings=settings)
    keys.clear()
    crawl.run(refetch=True)
    assert all(prose(f"/data{path}") in by_path(crawl, "text", "pages")[path] for path in ("/a", "/b"))


def test_a_log_in_that_succeeds_no_longer_overwrites_nothing(serve, crawled, secret_variable, monkeypatch):
    monkeypatch.setattr(Handler, "do_POST", Handler.do_GET, raising=False)
    one = Library(serve, f"session={KEY}", TO_STRANGERS["a teaser that says nothing of it"])

    def login(asked):
        asked.rfile.read(int(asked.headers.get("Content-Length", 0)))
        form = "<form method=post><input type=password name=pin></form>"
        return redirect("/", 303, **{"Set-Cookie": f"session={KEY}"}) if asked.command == "POST" else form

    one.site.pages["/login"] = login
    table = {"url": one.site.url("/login"), "password_env": secret_variable("PIN", "4471-barn")}
    crawl = crawled(one.site, settings={f'hosts."{one.site.host}".login': table} | NO_GRACE)
    one.sent = None
    crawl.run(refetch=True)
    assert one.is_whole_in(crawl) and one.site.paths.count("/login") == 4
