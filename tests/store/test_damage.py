"""Damage gives a clear error or the whole answer, never a shorter one, and `verify --repair` mends it."""

import io
import os
import random
import re
import shutil

import duckdb
import pytest

from sites import Reply, Site, article, by_path, cli, found, village
from threshr import Crawl, ThreshrError
from threshr.rounds import parse
from threshr.store.folder import LATEST_COMMIT, CrawlFolder

TABLES = "shard_urls documents page_versions change_log host_states models round_log user_urls"
TABLES += " responses parses outlinks inlink_anchors"
KINDS = {table: table for table in TABLES.split()} | {
    "commit": r"commits/",
    "copy of the commit": r"state/latest",
    "index's record": r"index/.*record\.json",
    "index": r"index/.*\.(store|term|idx)$",
    "index's list": r"index/.*meta\.json",
    "views": r"crawl\.duckdb",
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    site = Site(village(10))
    crawl = Crawl.create(tmp_path_factory.mktemp("whole"), [site.url()], settings={"fetch.delay": 0})
    crawl.run()
    os.utime(crawl.folder / LATEST_COMMIT, (0, 0))  # the shell ignores a copy that is younger than a second
    yield crawl
    site.stop()


def exported(folder, *given, **options):
    out = io.BytesIO()
    count = Crawl(folder).export(out, *given, **options)
    return count, sorted(out.getvalue().splitlines()) if given != ("warc",) else None


def in_the_shell(folder):
    with duckdb.connect(folder / "crawl.duckdb", read_only=True) as shell:
        return sorted(shell.execute("select url, text from pages").fetchall())


READERS = [
    exported,
    lambda folder: exported(folder, chunk_words=50),
    lambda folder: exported(folder, "warc"),
    lambda folder: found(Crawl(folder), "on"),
    lambda folder: [
        sorted(map(str, Crawl(folder).sql(f"from {view}"))) for view in ("links", "hosts", "rounds", "changes")
    ],
    lambda folder: Crawl(folder).status().pages,
    in_the_shell,
]


@pytest.fixture(scope="module")
def undamaged_answers(whole):
    return {read: read(whole.folder) for read in READERS}


def damage(folder, kind, how):
    chance, files = random.Random(kind), CrawlFolder(folder).head().files
    names = [file.name for file in files.get(kind, ())]
    names = names or [name for name in CrawlFolder(folder).storage.names("") if re.match(KINDS[kind], name)]
    file = folder / (max(names) if kind == "commit" else chance.choice(names))
    content = file.read_bytes()
    file.unlink()
    if how == "cut":
        file.write_bytes(content[: chance.randrange(len(content) // 2)])
    return file


@pytest.mark.parametrize("how", ["deleted", "cut"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_file(whole, undamaged_answers, tmp_path, kind, how):
    folder = shutil.copytree(whole.folder, tmp_path / "crawl")
    file = damage(folder, kind, how)
    for read in READERS:
        try:
            answer = read(folder)
        except (ThreshrError, duckdb.Error) as error:
            assert isinstance(error, ThreshrError) or read is in_the_shell
            assert file.name in str(error) or kind.startswith("index") or read is in_the_shell
        else:
            assert answer == undamaged_answers[read]
    assert Crawl.verify(folder).problems
    if how == "deleted" and kind in TABLES.split():
        return  # repair leaves out a table's damaged file, whatever the damage
    Crawl.verify(folder, repair=True)
    crawl = Crawl(folder)
    crawl.run()
    assert by_path(crawl, "[title, text]", "pages") == by_path(whole, "[title, text]", "pages")
    assert found(crawl, "on") == found(whole, "on") and exported(folder, "markdown") == exported(
        whole.folder, "markdown"
    )
    assert Crawl.verify(folder).problems == crawl.status().problems == ()


@pytest.mark.parametrize(
    "refused",
    [
        "<title>Down for maintenance</title><h1>Down for maintenance</h1><p>We will be back soon.</p>",
        article("a new shop"),
        Reply(status=404),
    ],
    ids=["maintenance", "held change", "held deletion"],
)
def test_repair_takes_the_last_accepted_body_and_counts_the_pages(serve, crawled, refused):
    site = serve(village(5, menu=()))
    crawl = crawled(site)
    site.pages["/p3"] = article("edited")
    crawl.refetch(site.url("/p3"))
    texts, site.pages = by_path(crawl, "text", "pages"), {"/": site.pages["/"], "*": refused}
    crawl.run(refetch=True)
    problems = crawl.status().problems
    damage(crawl.folder, "documents", "cut")
    report = Crawl.verify(crawl.folder, repair=True)
    assert (report.problems, report.pages_before, report.pages_after) == ((), 5, 5)
    assert by_path(crawl, "text", "pages") == texts and crawl.status().problems == problems


def test_pages_that_lost_their_document_and_their_body_are_counted_and_fetched_again(whole, tmp_path):
    folder = shutil.copytree(whole.folder, tmp_path / "crawl")
    for table in ("responses", "documents"):
        for file in CrawlFolder(folder).head().files[table]:
            (folder / file.name).unlink()
    assert "pages: 11 before the repair, and 0 after." in cli("verify", "--repair", "--dir", folder).stderr
    assert Crawl(folder).run().pages == 11


def test_lost_settings_are_named_and_the_pages_stay(whole, tmp_path):
    folder = shutil.copytree(whole.folder, tmp_path / "crawl", ignore=shutil.ignore_patterns("threshr.toml"))
    with pytest.raises(ThreshrError, match=r"threshr\.toml.* is missing"):
        Crawl(folder)
    assert Crawl.verify(folder).problems
    report = Crawl.verify(folder, repair=True)
    assert report.problems == () and report.lost == ("the settings: threshr.toml is now empty",)
    assert exported(folder, "markdown") == exported(whole.folder, "markdown")


def test_a_changed_byte_is_found_and_a_lost_added_document_is_named(new_crawl, tmp_path):
    crawl, file = new_crawl(), tmp_path / "documents.jsonl"
    file.write_text('{"id": "rye", "text": "Rye is cut in August."}')
    crawl.add(file)
    [stored] = crawl.folder.glob("segments/segment=1/responses/*.parquet")
    stored.write_bytes(stored.read_bytes()[:20] + b"\xff" * 8 + stored.read_bytes()[28:])
    assert f"{stored} has changed" in cli("verify", "--dir", crawl.folder, status=1).stdout
    assert "lost: the added document doc:rye" in cli("verify", "--repair", "--dir", crawl.folder, status=1).stdout
    crawl.add(file)
    cli("verify", "--dir", crawl.folder)


@pytest.mark.parametrize("pattern", ["fetch_list/*", "responses/*", "round/plan.json", "round/fetch.json"])
def test_a_damaged_open_round_is_dropped(whole, new_crawl, pattern):
    crawl = new_crawl(*(row["url"] for row in whole.sql("from urls where is_seed")))
    for stage in ("generate", "fetch"):
        crawl.run_stage(stage)
    next(crawl.folder.glob(f"segments/segment=1/{pattern}")).write_bytes(b"")
    with pytest.raises(ThreshrError, match="verify --repair"):
        crawl.status()
    assert Crawl.verify(crawl.folder, repair=True).problems == () and crawl.run().pages == 11


def test_a_lost_index_is_an_error_and_fails_the_check(whole, tmp_path):
    folder = shutil.copytree(whole.folder, tmp_path / "crawl", ignore=shutil.ignore_patterns("index"))
    assert "the index is missing" in cli("search", "barn", "--dir", folder, status=1).stderr
    assert "missing or damaged" in cli("status", "--check", "--dir", folder, status=1).stdout


def test_a_late_task_cannot_touch_what_is_committed(whole, new_crawl, monkeypatch):
    tasks, parse_batch = [], parse.parse_batch
    monkeypatch.setattr(parse, "parse_batch", lambda task: tasks.append(task) or parse_batch(task))
    crawl = new_crawl(*(row["url"] for row in whole.sql("from urls where is_seed")))
    crawl.run()
    before = exported(crawl.folder), in_the_shell(crawl.folder)
    for task in tasks:
        task.items[1:] = []
        parse_batch(task)
    assert (exported(crawl.folder), in_the_shell(crawl.folder)) == before


def test_changes_that_may_have_reached_the_index_before_a_kill_are_sent_again(serve, crawled, monkeypatch):
    site = serve(village(3))
    crawl, page = crawled(site), site.pages["/p1"]
    real = type(crawl.searcher()._backend).apply

    def apply_and_die(*given):
        real(*given)
        raise KeyboardInterrupt

    site.pages["/p1"] = page.replace("</h1>", " zebra</h1>")
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr("threshr.search.embedded.EmbeddedBackend.apply", apply_and_die)
        crawl.run(refetch=True)
    assert found(Crawl(crawl.folder), "zebra") == {"/p1"}
    site.pages["/p1"] = page  # the crawl is back at what the index last acknowledged
    crawl.run(refetch=True)
    assert found(Crawl(crawl.folder), "zebra") == set()
