"""A store that is fed only the changes stays equal to a fresh export."""

import io
import json
import random
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from sites import Reply, article, cli, path_of, prose, redirect
from threshr import Crawl, UsageError
from threshr.execution.workspace import Workspace
from threshr.store import commits, compaction
from threshr.store.folder import LATEST_COMMIT, CrawlFolder, commit_name

MENU = '<div class="a"><a href="/">Start</a></div>'


def page(sections, link="/elsewhere", head=""):
    body = "".join(f'<h2 id="{name}">{name}</h2><p>{text}</p>' for name, text in sections.items())
    name = " ".join(sections["part0"].split()[1:5])
    aside = f'<p>{prose(name, 16)} <a href="http://far.invalid{link}">More</a> of it.</p>'
    return f"<html lang=en><title>{name}</title>{head}{MENU}<div class=b><h1>{name}</h1>{aside}{body}</div>"


def sections(seed):
    return {f"part{number}": prose(f"{seed}.{number}", 48) for number in range(3)}


def publish(site, pages):
    site.pages |= pages
    site.pages["/"] = article("home", *sorted(site.pages.keys() - {"/"}))


def apply(store, changes):
    for change in changes:
        assert bool(change.chunks) != bool(change.reason)
        store.pop(change.url, None)
        store |= {change.url: change.chunks} if change.chunks else {}
    return changes.cursor


def fresh(crawl, **options):
    return {change.url: change.chunks for change in crawl.changes(**options)}


def told(changes):
    return {path_of(change.url): change.reason for change in changes}


@pytest.fixture
def farm(serve, new_crawl):
    site = serve({})
    publish(site, {f"/{name}": page(sections(name)) for name in "abcdef"})
    crawl = new_crawl(site)
    crawl.run()
    return site, crawl


@pytest.fixture
def notes(new_crawl, tmp_path):
    """A crawl, and a function that adds a document to it."""
    crawl, file = new_crawl(), tmp_path / "note.jsonl"

    def add(name):
        file.write_text(json.dumps({"id": name, "text": prose(name)}))
        crawl.add(file)

    return crawl, add


def test_a_store_fed_only_the_changes_equals_a_fresh_export(serve, new_crawl):
    chance, site = random.Random(1), serve({})
    live = {f"/p{number}": {"sections": sections(number)} for number in range(12)}
    publish(site, {path: page(**parts) for path, parts in live.items()})
    crawl = new_crawl(site)
    options = [{"chunk_words": 30}, {"where": "length(text) > 900"}]
    stores, cursors = [{}, {}], [None, None]
    for step in range(3):
        for refetch in (step > 0, False):  # a round at a time, as a reader beside a running crawl sees it
            crawl.run(refetch=refetch, rounds=1)
            for at in range(2):
                if chance.random() < 0.6:
                    cursors[at] = apply(stores[at], crawl.changes(cursors[at], **options[at]))
                    assert stores[at] == fresh(crawl, **options[at])
        if step == 1:
            crawl.compact()
        actions = ["edit", "shrink", "move", "delete", "relink", "copy", "hide"]
        for path, action in zip(chance.sample(sorted(live), 7), actions, strict=True):
            parts = live[path]
            if action == "edit":
                parts["sections"] = parts["sections"] | {"part1": prose(chance.random(), 90)}
            elif action == "shrink":
                parts["sections"] = dict(list(parts["sections"].items())[:1])
            elif action == "relink":
                parts["link"] = f"/{step}"
            elif action == "hide":
                parts["head"] = "" if parts.get("head") else "<meta name=robots content=noindex>"
            elif action == "copy":
                live[f"/{step}"] = dict(parts)  # whose shorter URL makes it the original
            elif action == "move":
                live[f"{path}-moved"], site.pages[path] = live.pop(path), redirect(f"{path}-moved")
            else:
                site.pages[path] = Reply(status=404)
                del live[path]
        publish(site, {path: page(**parts) for path, parts in live.items()})
    crawl.run(refetch=True)
    for at in range(2):
        apply(stores[at], crawl.changes(cursors[at], **options[at]))
        assert stores[at] == fresh(crawl, **options[at]) != {}


def test_only_what_changed_is_given_and_an_edit_touches_only_its_section(farm):
    site, crawl = farm
    store = {}
    cursor = apply(store, crawl.changes(chunk_words=30))
    assert told(crawl.changes(cursor, chunk_words=30)) == {}
    site.pages |= {
        "/a": page(sections("a") | {"part1": prose("longer", 120)}),
        "/b": Reply(status=404),
        "/c": page(sections("c"), link="/other"),
        "/d": page(sections("d"), head="<!-- served at noon -->"),
    }
    crawl.run(refetch=True)
    changes = crawl.changes(cursor, chunk_words=30)
    assert told(changes) == {"/a": None, "/b": "http_404", "/c": None}
    [edited] = [change.chunks for change in changes if change.url == site.url("/a")]
    differing = {(c.id, c.hash, c.link) for c in edited} ^ {(c.id, c.hash, c.link) for c in store[site.url("/a")]}
    assert {link for *_, link in differing} == {site.url("/a#part1")}
    assert len({chunk.id for chunk in edited}) == len(edited)

    out = io.BytesIO()
    crawl.export(out, cursor="start", fields=["language"])
    first = json.loads(out.getvalue().splitlines()[-1])["cursor"]
    site.pages |= {"/e": Reply(status=410), "/c": page(sections("c")), "/f": page(sections("new"))}
    crawl.run(refetch=True)
    lines = cli("export", "--cursor", first, "--fields", "language", "--dir", crawl.folder).stdout.splitlines()
    assert list(map(json.loads, lines[:-1])) == [
        {"url": site.url("/f"), "language": "en", "deleted": False},
        {"url": site.url("/e"), "deleted": True, "reason": "http_410"},
    ]
    assert json.loads(lines[-1])["cursor"] != first


def test_a_listing_gives_chunks_only_if_asked_and_a_store_follows_a_change_of_kind(farm, caplog):
    site, crawl = farm
    store = {}
    cursor = apply(store, crawl.changes())
    teasers = "".join(
        f'<h2><a href="/{name}">On the page called {name}</a></h2><p>{prose(name, 8)}</p>' for name in "bcde"
    )
    for body, reason in (
        (f"<title>List</title>{MENU}<div class=b><h1>List</h1>{teasers}</div>", "filtered_out"),
        (site.pages["/a"], None),
    ):
        site.pages["/a"] = body
        crawl.run(refetch=True)
        changes = crawl.changes(cursor)
        cursor = apply(store, changes)
        assert told(changes) == {"/a": reason} and store == fresh(crawl)
        if reason:
            assert "1 listing gave no chunks" in cli("export", "--chunks", "--dir", crawl.folder).stderr
            assert (
                fresh(crawl, kind="all").keys() - store.keys()
                == fresh(crawl, kind="listing").keys()
                == {site.url("/a")}
            )


def test_where_the_log_cannot_tell_everything_is_given_again(farm, caplog):
    site, crawl = farm
    cursor = crawl.changes().cursor
    site.pages["/b"] = Reply(status=404)
    crawl.run(refetch=True)
    everything = dict.fromkeys(["/", "/a", "/c", "/d", "/e", "/f"]) | {"/b": "http_404"}
    assert told(crawl.changes(crawl.changes().cursor, chunk_words=50)) == everything
    assert "options" in caplog.text
    assert told(crawl.changes(crawl.changes(where="boost > 0").cursor, where="boost > 0")) == everything
    assert told(crawl.changes(crawl.changes(where="host != ''").cursor, where="host != ''")) == {}
    with Workspace.open(CrawlFolder(crawl.folder), {"recrawl.history_seconds": 0}).tables() as tables:
        compaction.compact(tables)
    assert told(crawl.changes(cursor)).keys() == everything.keys()
    assert "no longer reaches" in caplog.text


def test_a_slow_reader_outlasts_the_files_of_its_commit(serve, crawled):
    site = serve({"/": article("home", "/a"), "/a": article("a", "/b"), "/b": article("b")})
    crawl = crawled(site)
    expected, reading = list(crawl.chunks()), crawl.chunks()
    first = next(reading)
    crawl.compact()
    commits.sweep(CrawlFolder(crawl.folder), -1)
    assert [first, *reading] == expected and len(expected) == 3


def test_a_cursor_that_cannot_be_right_is_refused(new_crawl):
    crawl, other = new_crawl(), new_crawl()
    name, _, rest = crawl.changes().cursor.split("-", 2)
    for cursor, cause in [("soon", "not a cursor"), (other.changes().cursor, "another"), (f"{name}-9-{rest}", "ahead")]:
        with pytest.raises(UsageError, match=cause):
            crawl.changes(cursor)
    for options in ({"format": "csv"}, {"duplicates": True}, {"since": datetime.now(UTC)}):
        with pytest.raises(UsageError, match="cursor"):
            crawl.export(io.BytesIO(), cursor="start", **options)


@pytest.mark.parametrize("how", ["restore", "repair"])
def test_a_cursor_from_commits_that_were_lost_is_refused_though_their_numbers_are_used_again(notes, tmp_path, how):
    crawl, add = notes
    add("rye")
    backup, earlier = shutil.copytree(crawl.folder, tmp_path / "backup"), crawl.changes().cursor
    add("oats")
    lost = crawl.changes().cursor
    if how == "restore":
        shutil.rmtree(crawl.folder)
        backup.rename(crawl.folder)
    else:
        for number in set(CrawlFolder(crawl.folder).commit_numbers()) - set(CrawlFolder(backup).commit_numbers()):
            (crawl.folder / commit_name(number)).write_bytes(b"")
        (crawl.folder / LATEST_COMMIT).unlink()
        Crawl.verify(crawl.folder, repair=True)
    for name in ("barley", "spelt"):
        add(name)
        with pytest.raises(UsageError, match="restored from a backup"):
            crawl.changes(lost)
    assert {change.url for change in crawl.changes(earlier)} == {"doc:barley", "doc:spelt"}


def test_a_cursor_without_a_stamp_gives_everything(notes, caplog):
    crawl, add = notes
    add("rye")
    cursor = crawl.changes().cursor
    assert list(crawl.changes(cursor)) == []
    assert [change.url for change in crawl.changes(cursor.rpartition("-")[0])] == ["doc:rye"]
    assert "Every page is exported again" in caplog.text


@pytest.mark.parametrize("options", [{"fields": "markdown"}, {"format": "markdown"}, {"chunk_words": 300}])
def test_a_time_gives_a_page_whose_link_changed_wherever_links_are_written(farm, options):
    site, crawl = farm
    began = datetime.now(UTC)
    publish(site, {"/a": page(sections("a"), link="/moved"), "/b": page(sections("b"), head="<!-- served at noon -->")})
    crawl.run(refetch=True)
    assert crawl.export(out := io.BytesIO(), since=began, **options) == 1 and b"/moved" in out.getvalue()
    assert crawl.export(io.BytesIO(), since=began) == 0
    assert crawl.export(io.BytesIO(), since=datetime.now(UTC), **options) == 0


def test_a_time_misses_nothing_that_was_being_committed_just_then(notes, monkeypatch):
    crawl, add = notes
    add("rye")
    add_commit, unseen_at = commits.add_commit, []

    def exported(since=None):
        crawl.export(out := io.BytesIO(), since=since)
        return {json.loads(line)["url"] for line in out.getvalue().splitlines()}

    def export_and_commit(*given):
        began = datetime.now(UTC)
        if exported() == {"doc:rye"}:
            unseen_at.append(began)
        add_commit(*given)

    with monkeypatch.context() as patched:
        patched.setattr(commits, "add_commit", export_and_commit)
        add("oats")
    afterwards = datetime.now(UTC)
    assert (exported(unseen_at[-1]), exported(afterwards)) == ({"doc:oats"}, set())
    add("barley")
    assert (exported(unseen_at[-1]), exported(afterwards)) == ({"doc:oats", "doc:barley"}, {"doc:barley"})


def test_the_manuals_recipe_keeps_a_vector_store_in_step(farm):
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_qdrant import QdrantVectorStore

    embedded = []

    class Counting(DeterministicFakeEmbedding):
        def embed_documents(self, texts):
            embedded.extend(texts)
            return super().embed_documents(texts)

    site, crawl = farm
    manual, recipe = (Path(__file__).parents[2] / "docs/corpus.md").read_text(), {}
    exec(re.search(r"```python\n(from langchain.*?)```", manual, re.S)[1], recipe)
    store = QdrantVectorStore.construct_instance(Counting(size=8), client_options={"location": ":memory:"})
    cursor = recipe["sync"](crawl, store)
    embedded.clear()
    site.pages |= {"/a": page({"part0": sections("a")["part0"], "part1": prose("rye")}), "/b": Reply(status=404)}
    crawl.run(refetch=True)
    recipe["sync"](crawl, store, cursor)
    assert [text.partition("\n\n")[2] for text in embedded] == [f"## part1\n\n{prose('rye').strip()}"]
    held = {found.metadata["_id"]: found.page_content for found in store.similarity_search("rye", k=1000)}
    assert held == {chunk.id: chunk.markdown for chunk in crawl.chunks()}
