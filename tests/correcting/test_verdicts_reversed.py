"""`explain` gives the setting that reverses a verdict, and the next run bears it out."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from sites import Reply, article, by_path, cli, link_list, path_of, prose, searchable, titled
from threshr import Crawl
from threshr.airflow.request import Request
from threshr.errors import UsageError
from threshr.settings import ScopeSettings, Settings
from threshr.urls.filters import UrlFilter

NOINDEX = '<meta name="robots" content="noindex">'
LOGIN = "<form><label>Name <input name=u></label><label>Password <input type=password></label></form>"
TRAP = "/a/b/a/b/a/b/a/b/a/b/"
GUESSED = {
    "/lost": ("soft_404", titled("Not found", "<p>A poem on a glove that was left in the lane.</p>")),
    "/check": ("bot_challenge", "<title>Just a moment...</title><p>Rye</p><script>window._cf_chl_opt = {}</script>"),
    "/down": ("maintenance_page", "<p>This website is temporarily down for maintenance."),
    "/members": ("login_required", f"<title>Log In</title>{LOGIN}"),
    "/onward": ("meta_refresh", titled("Hay", "<p>Hay has moved.</p>", '<meta http-equiv=refresh content="0;url=/">')),
    "/basket": ("utility", titled("Basket", "<p>Empty</p>")),
    "/oats-again": ("duplicate", article("oats")),
    "/oats?print=1": ("duplicate", article("oats") + "<p>Printed</p>"),
    "/notes.css": ("not_text", article("style")),
    TRAP: ("trap_repeating_path", article("deep")),
}
FACTS = {
    "/hidden": ("noindex", article("hidden", head=NOINDEX)),
    "/missing": ("http_404", Reply(status=404)),
    "/private": ("robots_disallowed", article("private")),
    "/refused": ("url_rule", article("refused")),
    "/posts/12/delete": ("harmful_link", article("deleted")),
    "/blank": ("empty", "<html><body></body></html>"),
}


def settings_of(corrections):
    """All of them at once, from their printed lines."""
    merged = {}
    for correction in corrections:
        assert list(tomllib.loads(correction.toml)["scope"]) == ["keep"]
        merged["scope.keep"] = merged.get("scope.keep", []) + tomllib.loads(correction.toml)["scope"]["keep"]
    return merged


def test_one_setting_keeps_a_url_whatever_was_guessed_of_it(serve, crawled):
    pages = {path: page for path, (_, page) in (GUESSED | FACTS).items()} | {"/oats": article("oats")}
    home = titled("Farm", f"<p>{prose(0)}</p>" + link_list(*((path, f"Page {n}") for n, path in enumerate(pages))))
    site = serve(pages | {"/": home, "/robots.txt": Reply("User-agent: *\nDisallow: /private")})
    crawl = crawled(site, noise__mode="off", scope__rules=["-refused"])
    reasons = by_path(crawl, "reason")
    assert reasons == {"/": None, "/oats": None} | {path: reason for path, (reason, _) in (GUESSED | FACTS).items()}

    offered = {path: crawl.explain(site.url(path)).correction for path in GUESSED | FACTS}
    assert {path: offered[path] and list(offered[path].settings.items()) for path in FACTS} == {
        "/hidden": [(f'hosts."{site.host}".ignore', ["noindex"])],
        "/private": [(f'hosts."{site.host}".ignore', ["robots.txt"])],
        "/posts/12/delete": [("scope.rules", ["-refused", rf"+^{site.origin}/posts/\d+/delete$".replace(".", r"\.")])],
        **dict.fromkeys(["/missing", "/refused", "/blank"]),
    }
    chosen = settings_of(offered[path] for path in GUESSED)
    chosen["scope.keep"] += ["hidden|missing|private|refused|blank", "/posts/"]
    keeping, unstored = Crawl(crawl.folder, settings=chosen), {"/check", "/down", "/notes.css", TRAP}
    preview = keeping.preview()
    assert {one.change: set(map(path_of, one.urls)) for one in preview.effects} == {"enters": GUESSED.keys() - unstored}
    assert {path_of(row["url"]) for row in preview.urls} == unstored
    site.log.clear()
    keeping.run()
    assert by_path(keeping, "reason") == reasons | dict.fromkeys(GUESSED)
    assert sorted(site.paths) == sorted(unstored)
    assert {path_of(hit.url) for hit in keeping.search("glove")} == {"/lost"}

    site.log.clear()
    Crawl(crawl.folder, settings={"recrawl.hold_share": 1}).run()
    assert (by_path(crawl, "reason"), site.paths) == (reasons, [])


def test_keep_fetches_what_patterns_and_barren_chains_left(serve, crawled):
    def note(n):
        tools = link_list((f"/n{n}?print=1", "Print"), (f"/w?id={n}&action=history", "History"))
        return titled(f"Note {n}", f"<p>{prose(n)}</p>") + f"<nav>{tools}</nav>"

    def answer(handler):
        number = int(re.search(r"\d+", handler.path)[0])
        if handler.path.startswith("/day"):
            return titled("Diary", f'<p>Nothing on this day. <a href="/day{number + 1}">Next</a></p>')
        return titled("Tools", f"<p>{prose(number + 99)}</p>", NOINDEX) if "history" in handler.path else note(number)

    home = titled("Notes", link_list(("/day1", "Diary"), *((f"/n{n}", f"Note {n}") for n in range(24))))
    site = serve({"/": home, "*": answer})
    crawl = crawled(site, scope__max_barren=6)
    reasons = by_path(crawl, "reason")
    paths = [
        max(path for path in reasons if reasons[path] == why) for why in ("alias", "retired_pattern", "trap_barren")
    ]
    keeping = Crawl(crawl.folder, settings=settings_of(crawl.explain(site.url(path)).correction for path in paths))
    assert {(path_of(row["url"]), row["effect"]) for row in keeping.preview_filters()} == {
        (p, "admitted") for p in paths
    }

    keeping.run(rounds=0)
    assert [by_path(keeping, "reason")[path] for path in paths] == ["not_fetched_yet"] * 3
    crawl.run(rounds=0)
    assert by_path(crawl, "reason") == reasons

    keeping.run()
    assert [by_path(keeping, "reason")[path] for path in paths] == [None, "noindex", None]


def test_a_false_soft_404_is_overruled_by_its_kind_and_a_kind_is_reversed(serve, crawled):
    site = serve({"/": article("home", "/lost"), "/lost": GUESSED["/lost"][1]})
    crawl = crawled(site, noise__mode="off")
    said = cli("explain", site.url("/lost"), "--dir", crawl.folder).stdout
    keep = rf"keep = ['^{site.origin}/lost$']".replace(".", r"\.")
    assert f'says "not found" with status 200.\n  To index it:\n    [scope]\n    {keep}\n' in said
    kinds = crawl.explain(site.url()).kind_correction.settings["patterns.kinds"]
    ruled = Crawl(crawl.folder, settings={"patterns.kinds": [*kinds, ["/lost", "content"]]})
    ruled.run()
    assert by_path(ruled, "kind", "pages") == {"/": "listing", "/lost": "content"}
    assert searchable(ruled) == {"/", "/lost"}
    leaving = {"patterns.kinds": [["/lost", "content"]]} | ruled.explain(site.url("/lost")).correction.settings
    assert Crawl(crawl.folder, settings=leaving).preview().counts == {"kind": 1, "leaves": 1}


def test_a_wrong_title_is_set_by_the_selector_that_explain_prints(serve, crawled):
    def lamp(n):
        return f"<title>Offer {n}</title><h1>Offer {n}</h1><h2 class=name>Lamp {n}</h2><p>{prose(n)}</p>"

    site = serve({"/": article("home", "/1", "/2"), "/1": lamp(1), "/2": lamp(2), "/3": lamp(3)})
    crawl = crawled(site, f"{site.url('/3')}\ttitle=Given", noise__mode="off")
    assert crawl.explain(site.url("/3")).title_corrections == []
    texts = by_path(crawl, "text", "pages")
    [offered] = json.loads(cli("explain", site.url("/1"), "--json", "--dir", crawl.folder).stdout)["title_corrections"]
    assert offered["does"] == 'title it "Lamp 1"'
    with (crawl.folder / "threshr.toml").open("a") as file:
        file.write(f"\n{offered['toml']}\n")
    site.log.clear()
    crawl.run()
    assert by_path(crawl, "title", "pages") == {"/": "On home", "/1": "Lamp 1", "/2": "Lamp 2", "/3": "Given"}
    assert (by_path(crawl, "text", "pages"), site.paths) == (texts, [])
    assert crawl.explain(site.url("/2")).fields[0] == ("title", "Lamp 2", "the host's title selector body > h2.name")


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [("scope.keep", "(", "not a valid regex"), ("hosts.farm.test.title", "h1[", "not a CSS selector")],
)
def test_a_mistake_in_the_new_settings_is_named(new_crawl, key, value, cause):
    with pytest.raises(UsageError, match=cause):
        Crawl(new_crawl().folder, settings={key: value}).preview()


def test_keep_allows_a_harmful_link_only_if_it_spells_out_the_verb():
    def reason(pattern):
        settings = Settings(scope=ScopeSettings(keep=(pattern,)))
        return UrlFilter(settings, ["http://farm.test/"], Path).reason_against("http://farm.test/posts/12/delete")

    assert [reason(pattern) for pattern in (".", "/posts/", "/delete$")] == ["harmful_link", "harmful_link", None]


def test_the_airflow_form_takes_the_new_settings():
    overrides = ["scope.keep=/lost$", "hosts.farm.test.title=h2"]
    assert Request("farm", overrides=overrides).settings() == {"scope.keep": "/lost$", "hosts.farm.test.title": "h2"}
