"""A dry run says what the next run then does, and a rule that matches nothing is named."""

import shutil
from types import SimpleNamespace

import pytest

from sites import Site, cli, link_list, path_of, village
from templated import html, name, prose
from threshr import Crawl

STORIES = 24


def story(n):
    """A third have a licence, in a box whose class the others' advertisement has too."""
    box = "<p>Text under the Valley licence.</p>" if n % 3 == 0 else "<p>Buy our almanac today.</p>"
    text = f"<h1>{name(n)}</h1><h2>Sheet {n}</h2><p>{prose((n, 1))}</p><p>{prose((n, 2))}</p>"
    return html(name(n), f'<div class="story">{text}</div><footer class="{"ab"[n % 3 > 0]} note">{box}</footer>')


@pytest.fixture(scope="module")
def stored(slow, tmp_path_factory):
    pages = {f"/s{n}": story(n) for n in range(STORIES)}
    pages["/"] = html("Stories", link_list(*((f"/s{n}", name(n)) for n in range(STORIES)), ("/again", "Again")))
    site, other = Site(pages | {"/again": story(1).replace("almanac", "diary")}), Site(village(8))
    crawl = Crawl.create(
        tmp_path_factory.mktemp("stored") / "crawl", [site.url(), other.url()], settings={"fetch.delay": 0}
    )
    crawl.run()
    site.stop()
    other.stop()
    return SimpleNamespace(folder=crawl.folder, site=site, host=f'hosts."{site.host}"')


@pytest.fixture
def copy(stored, tmp_path):
    def opened(settings):
        if not (tmp_path / "copy").exists():
            shutil.copytree(stored.folder, tmp_path / "copy")
        return {key.replace("HOST", stored.host): value for key, value in settings.items()}, tmp_path / "copy"

    return opened


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def changes_made(crawl):
    def pages():
        return {row["url"]: row for row in crawl.sql("select url, text, title, kind, fields, searchable from pages")}

    old = pages()
    crawl.run(rounds=0)
    new = pages()
    made = {
        key: {u for u in old.keys() & new.keys() if old[u][key] != new[u][key]}
        for key in ("text", "title", "kind", "fields")
    }
    was, now = ({url for url, row in one.items() if row["searchable"]} for one in (old, new))
    made |= {"enters": now - was, "leaves": was - now}
    made["held"] = {row["url"] for row in crawl.sql("select url from urls where held_since is not null")}
    return {change: urls for change, urls in made.items() if urls}


def test_a_selector_that_is_too_wide_is_seen_before_it_is_applied(stored):
    crawl, before = Crawl(stored.folder), files_in(stored.folder)
    found = crawl.explain(stored.site.url("/s3"))
    said = cli("explain", stored.site.url("/s3"), "--dir", stored.folder).stdout
    [run] = [run for run in found.runs if "licence" in found.blocks[run.start].text]
    assert f"  - Text under the Valley licence.\n  To keep this block:\n    [{stored.host}]\n    include = " in said
    assert Crawl(stored.folder, settings=run.correction.settings).preview().counts == {"text": STORIES // 3}

    done = cli("crawl", "--dry-run", "--dir", stored.folder, "--set", f"{stored.host}.include=.note")
    assert "25 pages would get other text:\n" in done.stdout
    assert ", and 15 more in the same way\n    + Buy our almanac today.\n" in done.stdout
    assert ", and 7 more in the same way\n    + Text under the Valley licence.\n" in done.stdout
    assert "25 stored pages and 0 URLs would change. Nothing was fetched or written." in done.stderr
    assert files_in(stored.folder) == before


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"HOST.include": [".note"], "HOST.title": "h2"}, {"text", "title", "enters"}),
        ({"noise.mode": "ratio", "noise.text_ratio": 0.3}, {"text"}),
        ({"noise.min_pages": 30, "scope.rules": ["-s7$"]}, {"text", "leaves"}),
        ({"HOST.exclude": [".story"]}, {"text", "held"}),
        ({"parse.fields": [{"name": "sheet", "css": "h2"}], "patterns.kinds": [["s4", "listing"]]}, {"fields", "kind"}),
    ],
    ids=["selectors", "another template", "no template", "held", "fields"],
)
def test_the_preview_agrees_with_the_run(copy, settings, expected):
    settings, folder = copy(settings)
    crawl = Crawl(folder, settings=settings)
    preview = crawl.preview()
    foreseen = {one.change: set(one.urls) for one in preview.effects if one.change != "cells"}
    assert foreseen == changes_made(crawl) and foreseen.keys() >= expected
    assert preview.counts == {one.change: len(one.urls) for one in preview.effects} and not preview.is_estimate
    assert crawl.preview().effects == []


def test_it_reads_only_what_the_change_can_reach_and_past_a_limit_a_sample(stored):
    assert Crawl(stored.folder).preview().pages_read == 0
    assert Crawl(stored.folder, settings={"scope.keep": ["/again$"]}).preview().pages_read == 1
    titled = Crawl(stored.folder, settings={f"{stored.host}.title": "title"})
    assert titled.preview().pages_read == STORIES + 2
    sampled = titled.preview(max_pages=10)
    [titles] = [one for one in sampled.effects if one.change == "title"]
    assert (sampled.is_estimate, titles.pages, len(titles.urls)) == (True, STORIES + 2, 10)
    assert sampled.notes == ["The figures are estimates: 10 of the 26 pages that may change were read."]
    sample = titles.samples[0]
    assert sample.values["title"][1] == f"{sample.values['title'][0]} | Valley", path_of(sample.url)


def test_runs_for_which_there_is_no_time_are_owned_up_to(stored, monkeypatch):
    monkeypatch.setattr("threshr.operations.explain.MAX_SELECTOR_SECONDS", -1)
    found = Crawl(stored.folder).explain(stored.site.url("/s3"))
    assert [run.correction for run in found.runs] == [None] * found.runs_left_out
    assert (found.runs[0].start, found.runs[-1].stop) == (0, len(found.blocks))


def test_each_rule_that_matches_nothing_is_named(copy, stored):
    def unmatched():
        return [one for one in Crawl(folder, settings=settings).status().problems if " matches no " in one]

    columns = [{"name": "head", "css": "h1"}, {"name": "foot", "css": "h6"}]
    settings, folder = copy(
        {
            "HOST.include": [".note", ".nought"],
            "hosts.127.0.0.1.exclude": [".c", ".nil"],  # only the other host has the first
            "HOST.title": ["h1", "h2", "h5"],
            "hosts.unseen.test.include": [".any"],
            "parse.fields": [
                {"name": "sheet", "css": "h2"},
                {"name": "cost", "css": ".cost", "url": "/s1"},
                {"name": "sold", "css": ".sold", "type": "boolean"},
            ],
            "tables.rows": [{"name": "tales", "css": ".story", "columns": columns}, {"name": "jobs", "css": ".job"}],
            "scope.keep": ["/s2$", "/about$", "/nowhere"],  # /about is a dead link
            "patterns.kinds": [["/s", "content"], ["/s3", "listing"], ["/glossary/", "content"]],
            "scope.rules": ["-/admin/"],
        }
    )
    assert unmatched() == []
    Crawl(folder, settings=settings).run(rounds=0)
    said = unmatched()
    assert sorted(sentence.partition(" matches no ")[0] for sentence in said) == [
        """the column "foot" of the rule "tales" in tables.rows ('h6')""",
        "the regex '/glossary/' in patterns.kinds",
        "the regex '/nowhere' in scope.keep",
        """the rule "cost" in parse.fields ('.cost')""",
        """the rule "jobs" in tables.rows ('.job')""",
        """the rule "sold" in parse.fields ('.sold')""",
        """the selector '.nil' in hosts."127.0.0.1".exclude""",
        f"the selector '.nought' in {stored.host}.include",
        f"the selector 'h5' in {stored.host}.title",
    ]
    assert said[0].endswith(f", e.g. {stored.site.url()}") and all("take it out" in sentence for sentence in said)
