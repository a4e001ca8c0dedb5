"""Servers that lie, stall and move things."""

import gzip
import ssl
import time
import zlib

import brotli
import pytest
import trustme

from sites import Reply, article, by_path, redirect, searchable
from threshr import UsageError
from threshr.fetching.credentials import SeedHosts
from threshr.fetching.dns import is_public

PAGE = article("whole").encode()


def raw(*parts, pause=0.0):
    def send(handler):
        for part in parts:
            handler.wfile.write(part)
            time.sleep(pause)

    return send


def endless(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
    for _ in range(10_000):
        handler.wfile.write(b"<p>more</p>" * 10_000)


def test_each_way_of_failing_is_a_reason_and_no_part_is_stored_as_whole(serve, crawled):
    ok = b"HTTP/1.1 200 OK\r\n"
    faults = {
        "/short": (raw(ok + b"Content-Length: 9999\r\n\r\n" + PAGE), "cut_off"),
        "/chunks": (raw(ok + b"Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n"), "cut_off"),
        "/short-gzip": (raw(ok + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(PAGE)[:-30]), "cut_off"),
        "/drip": (raw(ok + b"\r\n", *[b"<p>a"] * 100, pause=0.1), "deadline"),
        "/header-drip": (raw(ok + b"X-Slow: ", *[b"a"] * 100, pause=0.1), "deadline"),
        "/endless": (endless, "too_large"),
        "/bomb": (Reply(gzip.compress(bytes(50_000_000)), headers={"Content-Encoding": "gzip"}), "too_large"),
        "/garbled": (Reply(PAGE, headers={"Content-Encoding": "gzip"}), "bad_encoding"),
        "/not-http": (raw(b"hello\r\n"), "connection_failure"),
        "/silent": (Reply(PAGE, wait=3), "timeout"),
        "/picture": (Reply(b"GIF89a", headers={"Content-Type": "image/gif"}), "not_text"),
        "/nowhere": (redirect("mailto:a@example.org"), "bad_redirect"),
        "/self": (redirect("/self"), "redirect_loop"),
        "/unasked": (Reply(status=304), "http_304"),
        "/app": ("<title>App</title><div id=root></div><script src=a.js></script>", "needs_javascript"),
        "/soft": ("<title>Page not found | Village</title><h1>Oops!</h1><p>Try the search box.</p>", "soft_404"),
        "/header": (Reply(PAGE, headers={"X-Robots-Tag": "noindex"}), "noindex"),
    }
    site = serve({path: reply for path, (reply, _) in faults.items()} | {"/": article("home", *faults)})
    crawl = crawled(site, fetch__deadline=1.5, fetch__timeout=1, fetch__max_bytes=200_000, fetch__tries=1)
    assert by_path(crawl, "reason") == {path: reason for path, (_, reason) in faults.items()} | {"/": None}


def test_compressed_bodies_are_unpacked(serve, crawled):
    packers = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "none": bytes}
    site = serve(
        {f"/{n}": Reply(pack(article(n).encode()), headers={"Content-Encoding": n}) for n, pack in packers.items()}
    )
    assert by_path(crawled(*map(site.url, site.pages)), "title", "pages") == {f"/{n}": f"On {n}" for n in packers}


def test_the_server_is_asked_for_exactly_what_was_linked(serve, crawled):
    paths = ["/%7Euser/a%2fb", "/a|b[1]?q=%zz&x=|", "/Mars", "/MARS/", "/a//b", "/caf%E9", "/list?"]
    site = serve({"/": article("home", *paths, "/two words/é#part", "/x?utm_source=a&id=1")})
    crawled(site)
    assert set(site.paths[2:]) == {*paths, "/two%20words/%C3%A9", "/x?id=1"}


def test_redirects_are_followed_within_the_round_and_no_url_is_asked_twice(serve, new_crawl):
    site = serve(
        {
            "/": redirect("home/../start", 302),
            "/start": article("start", "/a", "/b", "/back", "/loop1", "/cyrillic"),
            "/a": redirect("/b"),
            "/b": article("b"),
            "/back": redirect("/start"),
            "/loop1": redirect("/loop2"),
            "/loop2": redirect("/loop1"),
            "/cyrillic": redirect("/рожь".encode().decode("latin-1")),
            "/%D1%80%D0%BE%D0%B6%D1%8C": article("rye"),
        }
    )
    crawl = new_crawl(site, fetch__delay=0.05)
    assert crawl.run().rounds == 2
    assert searchable(crawl) == {"/start", "/b", "/%D1%80%D0%BE%D0%B6%D1%8C"}
    assert len(site.paths) == len(set(site.paths)) and min(site.gaps) >= 0.05


def test_an_endless_chain_of_redirects_ends(serve, crawled):
    site = serve({"*": lambda handler: redirect(handler.path + "x")})
    assert "too_many_redirects" in by_path(crawled(site), "reason").values()
    assert len(site.log) < 15


@pytest.mark.parametrize("through", ["/", "/consent"])
def test_a_page_behind_a_cookie_is_asked_again_with_it(serve, crawled, through):
    def home(handler):
        if "seen=1" in handler.headers.get("Cookie", ""):
            return article("home")
        return redirect(through, 302, **({"Set-Cookie": "seen=1"} if through == "/" else {}))

    site = serve({"/": home, "/consent": redirect("/", 302, **{"Set-Cookie": "seen=1"})})
    assert searchable(crawled(site)) == {"/"}


def test_a_redirect_out_of_scope_is_recorded_and_not_followed(serve, crawled):
    other = serve({"/out": article("out")})
    crawl = crawled(serve({"/": redirect(other.url("/out"))}))
    assert by_path(crawl, "reason") == {"/": "redirected", "/out": "out_of_scope"}
    assert other.log == []


def test_a_private_host_that_is_no_seed_is_never_contacted(serve, crawled):
    inner = serve({"*": article("secret")})
    by_name = f"http://localhost:{inner.server_port}/named"
    site = serve({"/": article("home", inner.url("/linked"), by_name, "/hop"), "/hop": redirect(inner.url("/hopped"))})
    reasons = by_path(crawled(site, scope__within="any"), "reason")
    assert [reasons[path] for path in ("/linked", "/named", "/hopped")] == ["private_address"] * 3
    assert inner.log == []
    crawled(site, scope__within="any", fetch__allow_private=True)
    assert "/linked" in inner.paths


def test_robots_cannot_redirect_to_a_private_host(serve, crawled):
    inner = serve({})
    crawled(serve({"/robots.txt": redirect(inner.url("/admin")), "/": article("home")}))
    assert inner.log == []


@pytest.mark.parametrize(
    "address",
    ["10.1.2.3", "172.16.0.1", "192.168.1.1", "127.0.0.1", "169.254.0.9", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1"]  # noqa: RUF005
    + ["::", "fe80::1%eth0", "fc00::1", "::ffff:10.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::", "::127.0.0.1"],
)
def test_these_addresses_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"])
def test_these_addresses_are_public(address):
    assert is_public(address)


def test_credentials_go_to_their_host_alone_and_are_never_stored(serve, crawled, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret-token")
    monkeypatch.setenv("COOKIES", "id=s3cret-cookie")
    monkeypatch.setenv("LOGIN", "ann:s3cret")
    other, basic = serve({"*": article("other")}), serve({"/": article("basic")})
    home = Reply(article("home", "/away"), headers={"Set-Cookie": "id=s3cret-renewed"})
    site = serve({"/": home, "/away": redirect(other.url("/landing"))})
    own = {"bearer_env": "TOKEN", "cookies_env": "COOKIES", "headers.X-Team": "search"}
    settings = {f"hosts.{site.host}.{key}": value for key, value in own.items()}
    crawl = crawled(site, other, basic, settings=settings | {f"hosts.{basic.host}.basic_env": "LOGIN"})

    sent = site.log[1].headers
    assert (sent["Authorization"], sent["Cookie"], sent["X-Team"]) == (
        "Bearer s3cret-token",
        "id=s3cret-cookie",
        "search",
    )
    assert basic.log[1].headers["Authorization"] == "Basic YW5uOnMzY3JldA=="
    assert "/landing" in other.paths and "s3cret" not in str(other.log)
    stored = crawl.sql(f"from read_parquet('{crawl.folder}/segments/*/responses/*.parquet')")
    assert len(stored) > 5 and "s3cret" not in str(stored) + (crawl.folder / "threshr.toml").read_text()


def test_credentials_for_an_https_seed_are_not_sent_in_the_clear():
    hosts = SeedHosts(["https://a.example/", "https://b.example/", "http://b.example/"])
    urls = ["http://www.a.example/x", "https://a.example/x", "http://b.example/x", "http://c.example/x"]
    assert [hosts.is_downgrade(url) for url in urls] == [True, False, False, False]


def test_a_missing_credential_is_refused_before_any_request(serve, new_crawl):
    site = serve({})
    with pytest.raises(UsageError, match="NO_SUCH_VARIABLE"):
        new_crawl(site, settings={f"hosts.{site.host}.bearer_env": "NO_SUCH_VARIABLE"}).run()
    assert site.log == []


def test_tls_is_checked_and_a_ca_bundle_is_trusted(serve, crawled, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = serve({"/": article("home")}, tls=context)
    named, bundle = f"https://localhost:{site.server_port}/", str(tmp_path / "ca.pem")
    assert by_path(crawled(named), "reason") == {"/": "tls_failure"}
    assert by_path(crawled(site, fetch__ca_bundle=bundle), "reason") == {"/": "tls_failure"}  # the wrong name
    assert searchable(crawled(named, fetch__ca_bundle=bundle)) == {"/"}


def test_a_seed_that_redirects_to_its_www_twin_works_through_a_proxy(serve, crawled):
    proxy = serve(
        {
            "http://village.invalid/": redirect("http://www.village.invalid/"),
            "http://www.village.invalid/": article("home", "/more"),
            "http://www.village.invalid/more": article("more"),
        }
    )
    assert searchable(crawled("http://village.invalid/", fetch__proxy=proxy.origin)) == {"/", "/more"}
