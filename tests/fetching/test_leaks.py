"""No secret reaches the crawl's files, an export, a log or another origin, and nothing else is rewritten."""

import base64
import gzip
import html
import io
import json
import random
import string
import uuid
import zipfile
from urllib.parse import quote, quote_plus

import docx
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sites import Handler, Reply, article, by_path, cli, prose, redirect, searchable
from threshr.fetching.secrets import Secrets
from threshr.records.fetching import WITHHELD
from threshr.records.randomness import looks_random

KINDS = ("bearer", "basic", "header", "pasted cookie", "password", "log-in cookie", "saved cookie", "local storage")
SPELLINGS = (
    lambda secret: secret,
    lambda secret: quote(secret, safe=""),
    lambda secret: quote(quote_plus(secret)).lower() if secret.islower() else quote(quote_plus(secret)),
    html.escape,
    lambda secret: json.dumps(secret)[1:-1].replace("/", "\\/"),
)
FORM = "<form method=post><input type=password name=pin></form>"


@pytest.fixture(autouse=True)
def posts(monkeypatch):
    monkeypatch.setattr(Handler, "do_POST", Handler.do_GET, raising=False)


def drawn(chance, signs=""):
    """Two halves, by which it is sought in any spelling, with signs between them."""
    alphabet = chance.choice([string.hexdigits[:16], string.ascii_letters + string.digits])
    halves = ["".join(chance.choices(alphabet, k=chance.randint(16, 24))) for _ in range(2)]
    return halves, "".join(chance.sample(signs, min(len(signs), 3))).join(halves)


def logs_in(cookies):
    def login(asked):
        asked.rfile.read(int(asked.headers.get("Content-Length", 0)))
        if asked.command == "GET":
            return FORM
        asked.send_response(303)
        for name, value in [("Location", "/"), ("Content-Length", 0), *(("Set-Cookie", one) for one in cookies)]:
            asked.send_header(name, value)
        asked.end_headers()
        return None

    return login


def credentials_of(kind, secret, site, secret_variable, folder):
    """The host's table, and what a member's request holds."""
    name, key = f"SECRET_{site.server_port}", "session=k5Rw8Zq2Lm9Xc4Vb7Tn1"
    if kind in ("bearer", "header"):
        return {"bearer_env" if kind == "bearer" else "headers_env.X-Key": secret_variable(name, secret)}, secret
    if kind == "basic":
        return {"basic_env": secret_variable(name, f"ann:{secret}")}, base64.b64encode(
            f"ann:{secret}".encode()
        ).decode()
    if kind == "pasted cookie":
        return {"cookies_env": secret_variable(name, f"lang=en; z={secret}")}, secret
    if kind in ("password", "log-in cookie"):
        password, cookie = (secret, key) if kind == "password" else ("4471-barn", f"z={secret}")
        site.pages["/login"] = logs_in([cookie])
        return {"login": {"url": site.url("/login"), "password_env": secret_variable(name, password)}}, cookie
    value = secret if kind == "saved cookie" else key.partition("=")[2]
    items = [{"name": "state", "value": json.dumps({"user": {"jwt": secret}})}] * (kind == "local storage")
    state = {"cookies": [{"name": "z", "value": value, "domain": "127.0.0.1"}]}
    (file := folder / f"{name}.json").write_text(
        json.dumps(state | {"origins": [{"origin": site.origin, "localStorage": items}]})
    )
    return {"login.cookies_file": str(file)}, value


def leaky_pages(secret, sent, other, chance):
    def spelt():
        return chance.choice(SPELLINGS)(secret)

    in_url = quote(secret, safe="")
    links = [
        f"/file?doc=1&amp;s={in_url}",
        f"/s/{in_url}/page",
        f"{other}/link?s={in_url}",
        "/hop",
        "/away",
        "/text",
        "/app",
    ]
    calls = f"""const secret = {json.dumps(secret)}; fetch(`{other}/query?s=${{encodeURIComponent(secret)}}`);
        fetch('{other}/header', {{headers: {{Accept: encodeURIComponent(secret)}}}}); fetch('/hop-by-script');
        fetch(`/missing/${{encodeURIComponent(secret)}}`); fetch('{other}/plain'); console.error(secret);
        app.innerHTML = '<p>{prose("app")}</p>'; app.append(secret)"""
    headers = {"X-Echo": f"{in_url} {sent}", "ETag": f'"{in_url}"', "Link": f"</next?s={in_url}>; rel=next"}
    said = f"{prose('home')} {html.escape(secret)} {sent} <input type=hidden value='{spelt()}'> <!-- {spelt()} -->"
    return {
        "/": Reply(
            article("home", text=said)
            + "".join(f'<a href="{one}">Part</a><hr>'.replace("Part", f"Part {n}") for n, one in enumerate(links)),
            headers=headers,
        ),
        "/file?doc=1": article("file"),
        "/next": article("next"),
        "/landing": article("landing"),
        "/hop": redirect(f"/landing?s={in_url}", 302),
        "/away": redirect(f"{other}/landing/{in_url}", 302),
        "/hop-by-script": redirect(f"{other}/landing?s={in_url}", 302),
        "/text": Reply(f"{prose('text')} {secret} {spelt()}", headers={"Content-Type": "text/plain; charset=utf-8"}),
        "/app": f"<div id=app></div><script>{calls}</script>",
    }


def contents_of(folder):
    for file in (file for file in folder.rglob("*") if file.is_file()):
        yield file, file.read_bytes()
        if file.suffix == ".parquet":
            yield file, str(pyarrow.parquet.ParquetFile(file).read().to_pylist()).encode()
        elif file.suffix == ".gz":
            yield file, gzip.decompress(file.read_bytes())


@pytest.mark.parametrize("seed", [1, 2])
def test_no_kind_of_secret_is_stored_exported_logged_or_sent_elsewhere(
    serve, new_crawl, secret_variable, tmp_path, seed
):
    chance, other = random.Random(seed), serve({"*": article("elsewhere")})
    sites, sought, settings = [], [], {"scope.within": "any", "fetch.allow_private": True, "noise.mode": "off"}
    for kind in KINDS:
        halves, secret = drawn(chance, " &'\"é/%+" if kind in ("basic", "password") else "+/=.-_:|")
        sites.append(site := serve({}))
        table, sent = credentials_of(kind, secret, site, secret_variable, tmp_path)
        pages = leaky_pages(secret, sent, other.origin, chance)
        site.pages["*"] = lambda asked, pages=pages, sent=sent: (
            pages.get(asked.path, Reply(status=404))
            if any(sent in one for one in asked.headers.values())
            else Reply(status=403)
        )
        settings |= {f'hosts."{site.host}".{name}': value for name, value in table.items()}
        sought += [(kind, one.encode()) for one in (*halves, sent.rpartition("=")[2] or sent)]
    crawl, output = new_crawl(*sites, settings=settings), tmp_path / "output"
    output.mkdir()
    (output / "log").write_text(cli("crawl", "--dir", crawl.folder, "--verbose").stderr)
    for name in ("jsonl", "csv", "markdown", "parquet", "warc"):
        cli("export", "--dir", crawl.folder, "--format", name, "-o", output / f"pages.{name}{'.gz' * (name == 'warc')}")
    (output / "parsed").write_text(cli("parse", sites[0].url(), "--dir", crawl.folder).stdout)
    (output / "elsewhere").write_text(str(other.log))

    contents = [*contents_of(crawl.folder), *contents_of(output)]
    assert {(kind, file.name) for kind, half in sought for file, text in contents if half in text} == set()
    assert not any(WITHHELD in path for site in (*sites, other) for path in site.paths)
    assert "/plain" in other.paths
    pages = {row["url"] for row in crawl.sql("select url from pages")}
    assert pages >= {
        site.url(path) for site in sites for path in ("/", "/file?doc=1", "/next", "/landing", "/text", "/app")
    }


@pytest.mark.parametrize("project", ["acme-roadmap-2031", "7d9c1e52-3b4a-4f68-9a07-c2e5d81b6f30"])
def test_a_cookie_that_is_no_key_is_not_rewritten(serve, crawled, secret_variable, project):
    notes = [f"/projects/{project}/note-{number}" for number in range(6)]
    pages = {"/": article("home", *notes, text=f"The project {project} is open to ann.lee1984.")}
    pages |= {path: article(path) for path in notes}
    site = serve(
        {"*": lambda asked: pages[asked.path] if "z=k5Rw" in asked.headers.get("Cookie", "") else Reply(status=403)}
    )
    site.pages["/login"] = logs_in(["z=k5Rw8Zq2Lm9Xc4Vb7Tn1", f"project={project}", "user=ann.lee1984"])
    login = {"url": site.url("/login"), "password_env": secret_variable("PIN", "projects")}
    crawl = crawled(site, settings={f'hosts."{site.host}".login': login}, noise__mode="off")
    assert searchable(crawl) == set(pages)
    assert f"The project {project} is open to ann.lee1984." in by_path(crawl, "text", "pages")["/"]


def test_a_script_may_send_its_token_to_an_origin_that_is_named(serve, crawled, secret_variable):
    key = secret_variable("KEY", "k5Rw8Zq2Lm9Xc4Vb7Tn1")
    api = serve({"*": Reply(f"<p>{prose(1)}</p>", headers={"Access-Control-Allow-Origin": "*"})})
    fill = f"fetch('{api.url()}?key=k5Rw8Zq2Lm9Xc4Vb7Tn1').then(r => r.text()).then(t => app.innerHTML = t)"
    site = serve({"/": f"<div id=app></div><script>{fill}</script>"})
    table = {"bearer_env": key, "secrets_to": [api.origin]}
    crawl = crawled(site, settings={f'hosts."{site.host}"': table}, fetch__allow_private=True)
    assert by_path(crawl, "text", "pages") == {"/": prose(1)}


@given(
    st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=8), st.sampled_from(SPELLINGS)
)
def test_a_secret_is_withheld_in_each_spelling_and_the_text_around_it_stays(middle, spelling):
    secrets, secret = Secrets(), f"k5rw8zq2{middle}lm9xc4vb"
    secrets.give("http://a.test", [secret])
    assert secrets.withheld(f"<p>a={spelling(secret)}&b</p>") == f"<p>a={WITHHELD}&b</p>"


def test_nearly_every_drawn_key_looks_random_and_no_name_does():
    chance = random.Random(0)
    alphabets = (
        string.hexdigits[:16],
        string.ascii_lowercase + string.digits,
        string.ascii_letters + string.digits + "-_",
    )
    keys = [
        "".join(chance.choices(alphabet, k=size)) for alphabet in alphabets for size in (24, 32, 40) for _ in range(300)
    ]
    keys.append(str(uuid.UUID(int=chance.getrandbits(128))))
    assert sum(map(looks_random, keys)) >= 0.99 * len(keys)
    names = """acme-roadmap-2031 QuarterlyPlanning2031 ann.lee1984@example.org /projects/acme/notes/12 Europe/Amsterdam
        2031-05-04T10:00:00Z Rechnungsabschluss_2031 dashboard-v2-dark-mode 1893456000123456"""
    assert [name for name in names.split() if looks_random(name)] == []


def zipped(body, name="a.txt", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        archive.writestr(zipfile.ZipInfo(name), body, method)
    return packed.getvalue()


def word_file(text):
    """Its runs cut every word in two."""
    document, packed = docx.Document(), io.BytesIO()
    document.core_properties.title, paragraph = f"Notes {text.split()[-1]}", document.add_paragraph()
    for at in range(0, len(text), 7):
        paragraph.add_run(text[at : at + 7]).bold = at % 2 == 0
    document.save(packed)
    return packed.getvalue()


FILES = {
    "/a.zip": zipped,
    "/stored.zip": lambda text: zipped(text, method=zipfile.ZIP_STORED),
    "/nested.zip": lambda text: zipped(word_file(text), "a.docx"),
    "/a.docx": word_file,
    "/a.txt.gz": lambda text: gzip.compress(text.encode()),
    "/a.eml": lambda text: (
        b"From: a@farm.test\nDate: 1 May 2030 10:00\nSubject: Key\nContent-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(text.encode())
    ),
}


def test_a_file_that_repeats_a_secret_is_stored_as_its_text_without_it(serve, crawled, secret_variable, tmp_path):
    token, kind = "k7Qz91xXv_03LmPq8Rt55", {"Content-Type": "application/octet-stream"}
    files = {path: Reply(pack(f"{prose(path)} Use {token}"), headers=kind) for path, pack in FILES.items()}
    files["/clean.docx"] = Reply(word_file(prose("clean")), headers=kind)
    site = serve(files | {"/": article("home", *files)})
    crawl = crawled(site, settings={"hosts": {site.host: {"bearer_env": secret_variable("TOKEN", token)}}})

    texts = by_path(crawl, "text", "pages")
    assert [path for path in FILES if f"{prose(path)} Use {WITHHELD}" not in texts[path]] == []
    assert by_path(crawl, "title", "pages")["/a.docx"] == f"Notes {WITHHELD}"
    assert [file for file, held in contents_of(tmp_path) if token[:9].encode() in held] == []
    stored = [pyarrow.parquet.read_table(file)["body"].to_pylist() for file in tmp_path.rglob("responses/*.parquet")]
    assert [path for path in files if any(files[path].body in bodies for bodies in stored)] == ["/clean.docx"]
    assert crawl.run(refetch=True).outcome.edited == 0


@pytest.mark.parametrize(("pair", "warnings"), [("ann:marmalade", 1), ("ann:marmalade-4471", 0), ("k7Qz91xXv03:", 0)])
def test_a_secret_too_plain_to_withhold_is_told_before_any_request(
    serve, crawled, secret_variable, caplog, pair, warnings
):
    site = serve({"/": article("home", "/a"), "/a": article("a")})
    crawled(site, settings={"hosts": {site.host: {"basic_env": secret_variable("PAIR", pair)}}})
    told = [record for record in caplog.records if "cannot be withheld" in record.getMessage()]
    assert len(told) == warnings and "marmalade" not in caplog.text
    assert all(record.created < site.full_log[0].began for record in told)


def test_a_secret_that_tags_break_up_is_withheld_and_the_tags_stay():
    secrets = Secrets()
    secrets.give("https://farm.test", ["k7Qz91xXv0-3LmPq8Rt55"])
    said = '<i>k7Qz<wbr>91xXv0</i><b class="sign">-</b>3LmPq8Rt55.'
    assert secrets.withheld(said) == f'<i>{WITHHELD}<wbr></i><b class="sign"></b>.'
