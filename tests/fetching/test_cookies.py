"""Cookies, as RFC 6265 has them: in our client, in saved files, and between the client and the browser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sites import Reply, article, by_path, prose
from threshr.errors import UsageError
from threshr.fetching.cookies import MAX_COOKIES, Cookies, header_of
from threshr.login.cookie_files import read_cookie_file


def sent(set_cookies, to="http://www.farm.test/a/b", by="http://www.farm.test/a/b"):
    cookies = Cookies()
    cookies.receive(by, set_cookies)
    return header_of((cookie.name, cookie.value) for cookie in cookies.for_url(to))


@pytest.mark.parametrize(
    ("set_cookies", "header"),
    [
        (['u="{\\"id\\": 5}"'], 'u="{\\"id\\": 5}"'),
        (["a=1", "b=2", "a=3"], "a=3; b=2"),
        (["a=1; Path=/", "a=2; Path=/a"], "a=2; a=1"),
        (["a=1; Path=/ab", "b=2; Path=/a/b/c", "c=3; Path=x"], "c=3"),
        (["a=1", "a=; Max-Age=0", "b=1", "b=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"], ""),
        (["a=1", "a=; Expires=Mon, 01 Jan 0001 00:00:00 GMT"], ""),
        (["a=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT; Max-Age=60", "b=2; Expires=never; Max-Age=x"], "a=1; b=2"),
        (["a=1; Domain=.FARM.test", "b=2; Domain=other.test", "c=3; Domain=arm.test", "d=4; Domain="], "a=1; d=4"),
        (["a=1; Secure", "nameless", "=2", " b = x=y "], "b=x=y"),
    ],
)
def test_what_is_sent_back(set_cookies, header):
    assert sent(set_cookies) == header


@pytest.mark.parametrize("host", ["wiki", "localhost", "127.0.0.1"])
def test_a_domain_may_be_a_bare_name_and_no_other_origin_gets_the_cookie(host):
    assert sent([f"a=1; Domain={host}"], f"http://{host}:1/", f"http://{host}:1/") == "a=1"
    assert sent([f"a=1; Domain={host}"], f"http://{host}:2/", f"http://{host}:1/") == ""


@given(st.text(st.characters(min_codepoint=0x21, max_codepoint=0xFF, exclude_characters=";\x7f")), st.text(max_size=30))
def test_a_value_comes_back_as_it_was_set_whatever_follows_it(value, attribute):
    assert sent([f"a={value}", f"b=1; Expires={attribute}; Max-Age={attribute}"]).partition(";")[0] == f"a={value}"


def test_the_oldest_cookies_go_past_the_limit():
    assert sent([f"c{number}=1" for number in range(MAX_COOKIES + 5)]).startswith("c5=1;")


def test_a_saved_cookie_may_have_any_letters_and_a_decimal_expiry(serve, crawled, tmp_path, secret_variable):
    site, file = serve({"/": article("home")}), tmp_path / "cookies.txt"
    file.write_text("127.0.0.1\tFALSE\t/\tFALSE\t4893456000.123\tcity\tМосква\n")
    crawled(site, settings={f'hosts."{site.host}".login.cookies_file': str(file)})
    assert site.log[1].headers["Cookie"].encode("latin-1").decode() == "city=Москва"
    file.write_text("127.0.0.1\tFALSE\t/\tFALSE\tsoon\tcity\tOslo\n")
    with pytest.raises(UsageError, match="has an expiry"):
        read_cookie_file(file)


def test_a_pasted_cookie_yields_to_the_one_that_the_site_sets(serve, crawled, secret_variable):
    site = serve({"/": Reply(article("home", "/a"), headers={"Set-Cookie": "tok=new"}), "/a": article("a")})
    crawled(site, settings={f'hosts."{site.host}".cookies_env': secret_variable("COOKIES", "tok=old; lang=en")})
    assert next(asked for asked in site.log if asked.path == "/a").headers["Cookie"] == "tok=new; lang=en"


def test_the_client_and_the_browser_share_their_cookies(serve, crawled):
    def page(asked):
        cookies = ["tok=old", "gone=1", 'u="{\\"id\\":  5}"', "city=Москва".encode().decode("latin-1"), "raw=\xe9"]
        asked.send_response(200)
        for name, value in [("Content-Type", "text/html; charset=utf-8"), *(("Set-Cookie", one) for one in cookies)]:
            asked.send_header(name, value)
        asked.end_headers()
        asked.wfile.write(f"<div id=app></div><script>{script}</script>".encode())

    script = f"""(async () => {{
        await fetch('/data'); document.cookie = 'tok=new'; document.cookie = 'gone=; Max-Age=0';
        await fetch('/data'); await fetch('/renew'); await fetch('/after');
        app.innerHTML = `<p>{prose(1)} ${{/city=[^;]*/.exec(document.cookie)}}</p>` }})()"""
    site = serve({"/": page, "/z": article("z"), "/renew": Reply(headers={"Set-Cookie": "late=1"}), "*": ""})
    crawl = crawled(site.url("/"), site.url("/z"))
    first, second, _, after, last = (set(asked.headers["Cookie"].split("; ")) for asked in site.log[2:])
    lasting = {'u="{\\"id\\":  5}"', "city=Москва".encode().decode("latin-1"), "raw=\xe9"}
    assert (first, second) == (lasting | {"tok=old", "gone=1"}, lasting | {"tok=new"})
    assert after == last == lasting | {"tok=new", "late=1"}
    assert "city=Москва" in by_path(crawl, "text", "pages")["/"]
