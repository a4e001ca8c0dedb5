"""Nothing good is replaced by something bad, and no error goes uncounted."""

import json
import subprocess

import pytest
import yaml

from sites import THRESHR, Reply, article, by_path, cli, found, redirect, searchable, village
from threshr import Crawl

CHALLENGE = """<title>Just a moment...</title><h1>Checking your browser before you go on</h1>
<p>We have to verify that you are human.</p><script src="/cdn-cgi/challenge-platform/start"></script>"""
MAINTENANCE = "<title>Down for maintenance</title><h1>Down for maintenance</h1><p>We will be back soon.</p>"
LOG_IN = """<title>Log in</title><h1>Log in</h1>
<form method="post"><input name="user"><input type="password" name="word"><button>Log in</button></form>"""


def flat(count):
    paths = [f"/p{number}" for number in range(count)]
    return {"/": article("home", *paths)} | {path: article(path) for path in paths}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (CHALLENGE, "bot_challenge"),
        (MAINTENANCE, "maintenance_page"),
        (LOG_IN, "login_required"),
        (redirect("/enter?next=p0", 302), "login_required"),
    ],
    ids=["challenge", "maintenance", "form", "redirect"],
)
def test_an_interstitial_is_a_failed_fetch_and_the_page_stays(serve, crawled, answer, reason):
    site = serve(flat(2) | {"/enter?next=p0": LOG_IN})
    crawl = crawled(site)
    texts, page, site.pages["/p0"] = by_path(crawl, "text", "pages"), site.pages["/p0"], answer
    for _ in range(2):
        assert crawl.run(refetch=True).totals.failed == 1
        assert by_path(crawl, "text", "pages") == texts and by_path(crawl, "status")["/p0"] == "failed"
    assert crawl.explain(site.url("/p0")).facts["failure"] == reason
    site.pages["/p0"] = page
    assert crawl.refetch(site.url("/p0")).totals.unchanged == 1


@pytest.mark.parametrize(
    "broken", [Reply(status=404), article("a new shop"), redirect("/")], ids=["404", "same", "home"]
)
def test_the_deletion_guard_holds_however_small_the_rounds(serve, crawled, broken):
    site = serve(flat(9))
    crawl = crawled(site, noise__mode="off", recrawl__hold_count=4)
    texts, site.pages = by_path(crawl, "text", "pages"), {"/": site.pages["/"], "*": broken}
    slow = Crawl(crawl.folder, settings={"generate.top_n": 2})
    slow.run(refetch=True, rounds=2)
    slow.compact()
    slow.run()
    assert by_path(crawl, "text", "pages") == texts and len(found(crawl, "on")) == 10
    assert crawl.status().problems == ("the deletion of 9 pages is held",)
    assert crawl.remove(held=True) == 9 and found(crawl, "on") == {"/"}


def test_losses_among_many_healthy_pages_go_through(serve, crawled):
    site = serve(flat(24))
    crawl = crawled(site, recrawl__hold_count=2, recrawl__hold_share=0.5)
    order = [path for path in sorted(site.pages) if path != "/"]
    site.pages |= dict.fromkeys(order[::6], Reply(status=404))
    assert Crawl(crawl.folder, settings={"generate.top_n": 5}).run(refetch=True).pages == 21


def test_a_failure_of_the_cleaner_is_reported_and_mended_once_it_is_gone(serve, new_crawl, monkeypatch):
    crawl = new_crawl(serve(village(10)))
    with monkeypatch.context() as patched:
        patched.setattr("threshr.noise.judging.place", lambda *given: 1 / 0)
        [error] = crawl.run().errors
    assert (error.source, error.count) == ("cleaner", 11) and "ZeroDivisionError" in error.message
    assert "cleaner failed 11 times" in cli("status", "--check", "--dir", crawl.folder, status=1).stdout
    assert crawl.run().errors == crawl.status().problems == ()
    assert not any("parish" in text for text in by_path(crawl, "text", "pages").values())


def test_a_failure_of_the_learner_costs_only_the_template(serve, new_crawl, monkeypatch):
    monkeypatch.setattr("threshr.noise.learn", lambda *given: 1 / 0)
    crawl = new_crawl(serve(village(8)))
    assert crawl.run().pages == 9 and "template learner failed" in crawl.status().problems[0]


def test_a_server_cannot_pass_for_an_added_document(serve, crawled):
    odd = Reply("no JSON", headers={"Content-Type": "application/vnd.threshr.document+json"})
    assert "/" in searchable(crawled(serve({"/": article("home", "/odd"), "/odd": odd})))


def test_parse_agrees_with_the_crawl(serve, crawled):
    site = serve({"/": Reply(article("home"), headers={"X-Robots-Tag": "noindex"})})
    crawl = crawled(site)
    tried = json.loads(cli("parse", site.url(), "--dir", crawl.folder).stdout)
    assert tried["problem"] == crawl.explain(site.url()).reason == "noindex"


def test_a_host_that_is_down_is_named_and_fails_the_check(serve, crawled):
    site = serve(flat(30))
    crawl = crawled(site, fetch__tries=1)
    site.pages = {"*": Reply(status=502)}
    said = cli("crawl", "--dir", crawl.folder, "--refetch").stderr
    assert f"{site.host} is down" in said and "502" in said
    assert f"{site.host} is down" in cli("status", "--check", "--dir", crawl.folder, status=1).stdout


def test_an_index_that_cannot_be_written_fails_the_command(serve, new_crawl):
    down = serve({"*": Reply(status=503)})
    crawl = new_crawl(serve(village(2)), index__backend="opensearch", index__url=down.origin, index__retries=0)
    assert "the pages are saved" in cli("crawl", "--dir", crawl.folder, status=1).stderr


def test_markdown_is_valid_yaml_and_safe_for_a_terminal_and_a_full_device_is_an_error(new_crawl, tmp_path):
    crawl, file, title = new_crawl(), tmp_path / "documents.jsonl", "a\x7f\x90\uffff: b"
    file.write_text(json.dumps({"id": "1", "title": title, "text": "bell\x07 \x1b[31mred"}))
    crawl.add(file)
    written = cli("export", "--format", "markdown", "--dir", crawl.folder).stdout
    assert yaml.safe_load(written.split("---\n")[1])["title"] == title and not {"\x07", "\x1b"} & set(written)
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run(
            [THRESHR, "export", "--dir", crawl.folder], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1 and "Traceback" not in done.stderr and "the disk is full" in done.stderr


def test_a_warc_export_has_the_redirects_that_lead_to_its_pages(serve, crawled, tmp_path):
    from warcio import ArchiveIterator

    site = serve({"/": article("home", "/old"), "/old": redirect("/barley"), "/barley": article("barley")})
    assert crawled(site).export(tmp_path / "out.warc.gz", "warc") == 2
    with (tmp_path / "out.warc.gz").open("rb") as file:
        answers = [record.http_headers for record in ArchiveIterator(file) if record.rec_type == "response"]
    assert sorted((one.get_statuscode(), one["Location"]) for one in answers if one["Location"]) == [("301", "/barley")]
