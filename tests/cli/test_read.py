"""`threshr read URL`, and what it shares with `threshr parse URL`."""

import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import docx
import pytest
from fpdf import FPDF
from PIL import Image

from sites import Handler, Reply, article, cli, prose, redirect, titled, village
from threshr.errors import ThreshrError
from threshr.operations.one_url.borrowed import Borrowed
from threshr.operations.one_url.read import fetch_page
from threshr.output.inline import Style

NO_BROWSER = {"render.browser": "/no/such/chromium"}
CHALLENGE = "<title>Just a moment...</title><p>farm.test</p><script>window._cf_chl_opt = {}</script>"
LOGIN = "<title>Log in</title><h1>Log in</h1><form method=post><input name=user><input type=password name=pw></form>"
SHELL = f"<title>Farm</title><div id=app></div><script>app.innerHTML = '<p>{prose('app')}</p>'</script>"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def fetched(url, **settings):
    return fetch_page(url, Borrowed.of(None, settings), Style())


def refusal(url, **settings):
    with pytest.raises(ThreshrError) as caught:
        fetched(url, **settings)
    assert caught.value.fix
    return str(caught.value)


def typed(body, content_type):
    return Reply(body, headers={"Content-Type": content_type})


def refresh(to):
    return f'<meta http-equiv="refresh" content="0; url={to}"><p>Moved.</p>'


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def pdf(book=None):
    book = book or FPDF()
    book.add_page()
    book.set_font("helvetica", size=11)
    book.multi_cell(0, 6, prose("pdf"))
    return bytes(book.output())


def test_a_page_is_printed_without_its_template_and_nothing_is_left_behind(serve, tmp_path):
    site = serve({"/": article("barley", "/rye", menu=("/", "/a", "/b", "/c"))})
    places = dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME"), str(tmp_path / "here"))
    done = cli("read", site.url(), "--set", f'hosts."{site.host}".bearer_env=KEY', env=places | {"KEY": "k3y-0f-ours"})
    assert done.stdout.startswith(f"# On barley\n\n{prose('barley')}") and "Go to" not in done.stdout
    assert f"[about rye]({site.url('/rye')})" in done.stdout
    assert done.stderr == "" and list((tmp_path / "here").iterdir()) == []


def test_links_and_images_can_be_left_out_and_the_title_is_added(serve):
    body = f'<p>{prose(1)} <a href="/rye">Rye</a>\x1b[2J\u202e</p><p><img src="/a.png" alt="A field"></p><p>{prose(2)}'
    site = serve({"/": f"<title>Sowing *early*</title><main>{body}</main>"})
    whole, bare = cli("read", site.url()).stdout, cli("read", site.url(), "--no-links", "--no-images").stdout
    assert whole.startswith("# Sowing \\*early\\*\n\n") and "![A field](" in whole and "[Rye](" in whole
    assert "Rye" in bare and "](" not in bare
    assert not {"\x1b", "\u202e"} & set(whole)


def test_a_static_page_loads_no_heavy_library_and_no_language_model(serve, monkeypatch):
    site = serve({"/": article("barley")})
    command = [sys.executable, "-X", "importtime", "-m", "threshr", "read", site.url()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "requests" in loaded and not loaded & {"duckdb", "pyarrow", "dask", "playwright"}
    monkeypatch.delattr("threshr.outline.language._model")
    assert prose("barley") in fetched(site.url()).markdown


def test_only_a_crawl_delay_is_waited_for(serve, monkeypatch, caplog):
    page = article("barley", head='<link rel="stylesheet" href="/a.css">')
    site, waits = serve({"/": page}), []
    monkeypatch.setattr("threshr.operations.one_url.downloader.sleep", waits.append)
    fetched(site.url(), **{"fetch.delay": 600})
    assert site.all_paths == ["/robots.txt", "/", "/a.css"] and max(waits) == 0
    monkeypatch.undo()
    slow = serve({"/": page, "/robots.txt": "User-agent: *\nCrawl-delay: 1.2"})
    fetched(slow.url())
    assert slow.paths == ["/robots.txt", "/"] and slow.gaps[0] >= 1.2
    assert "1.2 s between requests" in caplog.text and "style sheets" in caplog.text


def test_a_page_is_read_with_its_style_sheets(serve):
    body = f'<p>{prose(1)} It costs <span class="x7">£9</span> £7 today.</p>'
    head = '<link rel="stylesheet" href="/a.css">'
    site = serve({"/": titled("Rye", body, head), "/a.css": typed(".x7 {text-decoration: line-through}", "text/css")})
    assert "~~£9~~ £7" in fetched(site.url()).markdown


def test_a_stored_page_needs_no_request_and_another_is_fetched_as_the_crawl_would(serve, crawled, secret_variable):
    site = serve(village(12))
    own = {f'hosts."{site.host}".bearer_env': secret_variable("KEY", "k3y-0f-ours"), "fetch.user_agent": "Ours/1"}
    crawl = crawled(site, settings=own)
    before = files_in(crawl.folder)
    site.log.clear()
    stored = cli("read", site.url("/p3"), cwd=crawl.folder)
    assert stored.stdout == crawl.page(site.url("/p3")).markdown + "\n"
    assert "From the crawl" in stored.stderr and site.paths == []

    # So short a page gives no other way to tell that the footer is the site's.
    site.pages["/new"] = article("new", menu=("/", "/menu-only"), text="Sown.")
    assert "parish office" in fetched(site.url("/new")).markdown
    site.log.clear()
    new = cli("read", site.url("/new"), "--dir", crawl.folder)
    assert new.stdout == "# On new\n\nSown.\n" and "so it is fetched" in new.stderr
    headers = next(asked.headers for asked in site.log if asked.path == "/new")
    assert (headers["User-Agent"], headers["Authorization"]) == ("Ours/1", "Bearer k3y-0f-ours")
    assert files_in(crawl.folder) == before


def test_a_crawl_lends_its_log_in_and_a_refused_password_is_not_tried_again(serve, crawled, secret_variable):
    posts = []

    def log_in(asked):
        if asked.command == "GET":
            return LOGIN
        posts.append(asked.rfile.read(int(asked.headers["Content-Length"])))
        return redirect("/", 302, **{"Set-Cookie": "member=1"}) if b"pw=right-one" in posts[-1] else LOGIN

    def private(asked):
        return article(asked.path) if "member=1" in asked.headers.get("Cookie", "") else redirect("/login", 302)

    site = serve({"/login": log_in, "*": private})
    site.RequestHandlerClass = type("Posting", (Handler,), {"do_POST": Handler.do_GET})
    login = {"url": site.url("/login"), "user_env": secret_variable("NAME", "ann"), "password_env": "WORD"}
    secret_variable("WORD", "wrong-one")
    crawl = crawled(site, settings={f'hosts."{site.host}".login.{key}': value for key, value in login.items()})
    assert "refused" in cli("read", site.url("/new"), "--dir", crawl.folder, status=1).stderr and len(posts) == 1
    secret_variable("WORD", "right-one")
    assert prose("/new") in cli("read", site.url("/new"), "--dir", crawl.folder).stdout


def test_a_page_that_the_cleaner_fails_on_keeps_its_text(serve, monkeypatch, caplog):
    monkeypatch.setattr("threshr.noise.judging.judge_alone", lambda *_: 1 / 0)
    assert prose("barley") in fetched(serve({"/": article("barley")}).url()).markdown
    assert "template may be left in" in caplog.text


def test_mistakes_are_answered_before_any_request(serve, tmp_path):
    site = serve({"/": article("barley")})
    assert "is not a crawl" in cli("read", site.url(), "--dir", tmp_path, status=2).stderr
    assert "threshr clean" in cli("read", "./page.html", status=2).stderr
    assert "not an http" in cli("read", "barley", status=2).stderr
    assert f"threshr read {site.url()}" in cli("fetch", site.url(), status=2).stderr
    assert f"threshr read {site.url()}" in cli("clean", site.url(), status=2).stderr
    assert "threshr read URL" in " ".join(cli("parse", "--help").stdout.split())
    assert site.all_paths == []


def test_an_error_prints_no_markdown(serve):
    done = cli("read", serve({}).url("/gone"), status=1)
    assert done.stdout == "" and "404 Not Found" in done.stderr and "fix:" in done.stderr


def test_redirects_refreshes_and_a_cookie_wall_are_followed(serve, caplog):
    def walled(asked):
        return article("end") if asked.headers["Cookie"] else redirect("/end", 302, **{"Set-Cookie": "seen=1"})

    other = serve({"/b": refresh("/end"), "/end": walled})
    site = serve({"/": redirect("/a"), "/a": redirect(other.url("/b"))})
    page = fetched(site.url(), **{"fetch.allow_private": True})
    assert page.url == other.url("/end") and prose("end") in page.markdown and page.url in caplog.text
    assert other.paths == ["/robots.txt", "/b", "/end", "/end"]


@pytest.mark.parametrize("forward", [redirect, refresh])
def test_each_hop_is_guarded(serve, forward):
    other = serve({"/robots.txt": "User-agent: *\nDisallow: /", "*": article("other")})
    hops = {"/a": "/drafts/rye", "/b": other.url(), "/c": "/logout", "/d": "/e", "/e": "/d"}
    hops |= {f"/{step}": f"/{step + 1}" for step in range(20)}
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /drafts/"} | {at: forward(to) for at, to in hops.items()})
    assert "forbidden by robots.txt" in refusal(site.url("/a"))
    assert "private address" in refusal(site.url("/b")) and other.paths == []
    assert "forbidden by robots.txt" in refusal(site.url("/b"), **{"fetch.allow_private": True})
    assert "looks like a command" in refusal(site.url("/c"))
    assert "in a loop" in refusal(site.url("/d"))
    assert "too many redirects" in refusal(site.url("/0"))
    assert not {"/drafts/rye", "/logout", "/11"} & set(site.paths) and other.paths == ["/robots.txt"]


def test_parse_obeys_robots_txt_too_and_the_fix_works_for_both(serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /", "/": redirect("/a"), "/a": article("barley")})
    assert "forbidden by robots.txt" in cli("parse", site.url(), status=1).stderr and site.all_paths == ["/robots.txt"]
    setting = refusal(site.url()).rpartition("--set ")[2].strip("'")
    assert prose("barley") in cli("read", site.url(), "--set", setting).stdout
    assert json.loads(cli("parse", site.url(), "--set", setting).stdout)["title"] == "On barley"


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "3600"}])
def test_nothing_is_fetched_while_robots_txt_fails(serve, headers):
    site = serve({"/robots.txt": Reply(status=503, headers=headers), "/": article("barley")})
    assert ("Retry-After" if headers else "robots.txt could not be read") in refusal(site.url())
    assert "/" not in site.paths


def cut_off(asked):
    asked.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9000\r\n\r\n<p>Half")


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (article("long", text=prose(1, 4000)), "fetch.max_bytes"),
        (cut_off, "cut short"),
        (Reply(status=429, headers={"Retry-After": "3600"}), "try again later"),
        (Reply(status=403), "403 Forbidden"),
        (CHALLENGE, "bot check"),
        (LOGIN, "log-in form"),
        (titled("Page not found", "<p>Sorry, that page does not exist.</p>"), '"not found"'),
        (typed(b"\x89PNG", "image/png"), "image/png"),
        (typed(bytes(range(256)), "application/octet-stream"), "cannot be read"),
        (typed(pdf()[:400], "application/pdf"), "damaged"),
        (Reply("<title>Rye</title>", headers={"X-Robots-Tag": "noindex"}), "holds no text"),
        ("<urlset><url><loc>/a</loc></url></urlset>", "threshr map"),
        (SHELL, "install Chromium"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_is_no_page_is_refused_with_its_cause(serve, reply, said):
    assert said in refusal(serve({"/": reply}).url(), **NO_BROWSER, **{"fetch.max_bytes": 10_000, "fetch.tries": 1})


def test_a_guess_can_be_overruled_and_noindex_is_no_obstacle(serve):
    site = serve({"/": LOGIN, "/a": Reply(article("barley"), headers={"X-Robots-Tag": "noindex"})})
    assert "Log in" in fetched(site.url(), **{"scope.keep": "."}).markdown
    assert prose("barley") in fetched(site.url("/a")).markdown


def test_a_passing_failure_is_tried_again(serve):
    replies = [Reply(status=502), article("barley")]
    assert prose("barley") in fetched(serve({"/": lambda asked: replies.pop(0)}).url()).markdown


def test_pdfs_and_office_files_are_read(serve):
    word, saved = docx.Document(), io.BytesIO()
    word.add_heading("Tithes", 1)
    word.add_paragraph(prose("word"))
    word.save(saved)
    site = serve({"/a.pdf": typed(pdf(), "application/pdf"), "/a.docx": typed(saved.getvalue(), "application/zip")})
    assert prose("pdf") in cli("read", site.url("/a.pdf")).stdout
    assert cli("read", site.url("/a.docx")).stdout == f"# Tithes\n\n{prose('word')}\n"


def test_a_page_that_is_read_only_in_part_is_printed_and_fails(serve):
    book = FPDF()
    book.add_page()
    book.image(Image.effect_noise((400, 400), 50), w=180)
    site = serve({"/": typed(pdf(book), "application/pdf")})
    done = cli("read", site.url(), status=1, env={"PATH": ""})  # with no OCR
    assert prose("pdf") in done.stdout and "is not whole" in done.stderr and "install tesseract-ocr" in done.stderr


def test_a_page_of_scripts_is_rendered(serve):
    site = serve({"/": SHELL})
    with tempfile.TemporaryDirectory() as scratch:  # tmp_path is too long for the name of Chromium's socket
        done = cli("read", site.url(), env={"TMPDIR": scratch})
        assert done.stdout == f"# Farm\n\n{prose('app')}\n" and not any(Path(scratch).iterdir())
    assert json.loads(cli("parse", site.url()).stdout)["text"].endswith(prose("app"))
