import json
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time

import duckdb
import pytest

from sites import Reply, Site, article, by_path, cli, found, redirect, searchable, started, village, wait_until
from threshr import Crawl, CrawlBusyError, UsageError
from threshr.store.folder import LATEST_COMMIT, CrawlFolder
from threshr.store.manifest import FORMAT_VERSION
from threshr.store.partitions import last_checkpoint
from threshr.store.segments import Segment
from threshr.store.sql_files import public_views

STAGES = ["generate", "fetch", "detect_noise", "parse", "update", "index"]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """A site, and a whole crawl of it to compare others with."""
    site = Site(village(10))
    crawl = Crawl.create(tmp_path_factory.mktemp("undisturbed"), [site.url()], settings={"fetch.delay": 0})
    crawl.run()
    yield site, crawl
    site.stop()


def assert_same(crawl, expected):
    assert by_path(crawl, "[title, text]", "pages") == by_path(expected, "[title, text]", "pages")
    for column in ("score", "cash"):
        assert by_path(crawl, column) == pytest.approx(by_path(expected, column))
    for query in ("barn", "about p7"):
        assert found(crawl, query) == found(expected, query) != set()


def test_a_crawl_killed_at_random_moments_ends_as_an_undisturbed_one(serve, crawled, tmp_path):
    pages = village(40)
    pages |= {"/p5": redirect("/moved"), "/moved": pages["/p5"], "/p30": Reply(status=404)}
    site, folder, chance = serve(pages), tmp_path / "killed", random.Random(7)
    expected = crawled(site, generate__top_n=6)
    command = ["crawl", site.url(), "--dir", folder, "--delay", 0, "--set", "generate.top_n=6"]

    def files():
        return {file for file in folder.rglob("*") if "lease" not in str(file.relative_to(folder))}

    kills = 0
    while kills < 14:
        before, wanted = files(), chance.randint(1, 22)
        with started(*command) as process:
            # Counting new files, not seconds, spreads the kills over the stages on a machine of any speed.
            while process.poll() is None and len(files() - before) < wanted:
                time.sleep(0.003)
            if process.poll() is not None:
                break
            kills += 1
    cli(*command)
    assert kills >= 8
    assert_same(Crawl(folder), expected)


def test_each_stage_may_run_twice_and_any_door_resumes_a_round(undisturbed, new_crawl):
    site, expected = undisturbed
    crawl = new_crawl(site)
    site.log.clear()
    for name in STAGES[:4]:
        assert crawl.run_stage(name) == crawl.run_stage(name)
    crawl.run_stage("update")
    assert json.loads(cli("generate", "--dir", crawl.folder).stdout)["urls"] > 1
    with pytest.raises(UsageError, match="has not been through fetch"):
        crawl.run_stage("parse")
    crawl.run()
    assert len(site.paths) == len(set(site.paths))
    assert_same(crawl, expected)


def has_saved_responses(crawl):
    """A file of responses counts only once a checkpoint names it, which is a moment after it appears."""
    saved = last_checkpoint(Segment(CrawlFolder(crawl.folder), 1), partition=0)
    return bool(saved and saved.files)


@pytest.mark.parametrize(("how", "pages"), [(signal.SIGINT, 8), (signal.SIGKILL, 30)])
def test_a_stopped_fetch_keeps_what_it_saved_and_stays_polite(serve, new_crawl, how, pages):
    site = serve({"*": lambda handler: article(handler.path)})
    crawl = new_crawl(*(site.url(f"/{number}") for number in range(pages)), fetch__delay=0.25)
    with started("crawl", "--dir", crawl.folder) as process:
        wait_until(lambda: len(site.log) > 3 and (how == signal.SIGINT or has_saved_responses(crawl)))
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
    assert crawl.run().pages == pages
    assert len(site.log) <= pages + 1 + (how == signal.SIGKILL) * 3 and min(site.gaps) >= 0.25


def test_a_second_writer_is_refused_and_readers_are_not(serve, new_crawl):
    site = serve({"/": Reply(article("home"), wait=9)})
    crawl = new_crawl(site)
    with started("crawl", "--dir", crawl.folder) as process:
        wait_until(lambda: "/" in site.paths)
        with pytest.raises(CrawlBusyError, match=f"being written by process {process.pid}"):
            crawl.run()
        assert crawl.status().writer.startswith("process") and len(crawl.sql("from urls")) == 1
    site.pages["/"] = article("home")
    assert crawl.run().pages == 1


def test_a_shell_sees_all_pages_though_commits_land_while_it_lists_them(serve, new_crawl):
    crawl = new_crawl(serve(village(2)))
    pages, commits, stop = crawl.run().pages, crawl.folder / "commits", threading.Event()
    # Its copy would stand in for a commit that the shell misses, but only once it is a second old.
    (crawl.folder / LATEST_COMMIT).unlink()
    head, scratch = max(commits.glob("[0-9]*.json")), commits / "next"

    def commit_again():
        number = int(head.stem)
        while not stop.wait(0.001):
            number += 1
            scratch.write_bytes(head.read_bytes())
            scratch.rename(commits / f"{number:09}.json")

    writer = threading.Thread(target=commit_again)
    with duckdb.connect(crawl.folder / "crawl.duckdb") as shell:
        writer.start()
        try:
            counts = {shell.execute("select count(*) from pages").fetchone()[0] for _ in range(10)}
        finally:
            stop.set()
            writer.join()
    assert counts == {pages}


def test_an_open_shell_sees_each_round_and_blocks_nothing(serve, new_crawl):
    crawl = new_crawl(serve(village(6)))
    counts = []
    with duckdb.connect(crawl.folder / "crawl.duckdb") as shell:
        shell.execute("create table my_notes as select 1 as note")
        with started("crawl", "--dir", crawl.folder) as process:
            while process.poll() is None:
                counts.append(
                    shell.execute("select (select count(*) from urls), (select count(*) from pages)").fetchone()
                )
            assert process.returncode == 0
        assert counts == sorted(counts) and counts[0][0] == 1
        crawl.compact()
        for view in public_views():
            rows = len(crawl.sql(f"from {view}"))
            assert shell.execute(f"select count(*) from {view}").fetchone()[0] == rows
            assert rows or view.startswith("focus")
        comments = shell.execute("select comment from duckdb_views() where not internal").fetchall()
        assert len(comments) == len(public_views()) and all("Grain" in comment for (comment,) in comments)


def test_views_hide_a_round_that_is_not_committed(serve, new_crawl):
    crawl = new_crawl(serve(village(3)))
    for name in STAGES[:4]:
        crawl.run_stage(name)
    with duckdb.connect(crawl.folder / "crawl.duckdb") as shell:
        for view in ("pages", "links", "fetches", "rounds"):
            assert crawl.sql(f"from {view}") == shell.execute(f"from {view}").fetchall() == []


@pytest.mark.parametrize("name", ["plain", "it's [odd] a=b é"])
def test_the_folder_can_be_moved(serve, new_crawl, tmp_path, name):
    crawl = new_crawl(serve(village(8)))
    crawl.run(rounds=2)
    crawl.run_stage("generate")
    crawl.run_stage("fetch")
    moved = Crawl(shutil.move(crawl.folder, tmp_path / name))
    assert moved.run().pages == len(found(moved, "on")) == 9
    script = "import duckdb; print(duckdb.connect('crawl.duckdb').execute('select count(*) from pages').fetchone()[0])"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=moved.folder, text=True) == "9\n"


def test_a_lost_index_is_built_again(undisturbed, tmp_path):
    crawl = Crawl(shutil.copytree(undisturbed[1].folder, tmp_path / "crawl", ignore=shutil.ignore_patterns("index")))
    assert crawl.run().index.upserts == len(found(Crawl(crawl.folder), "on")) == 11


@pytest.mark.parametrize("share", [0.1, 0.95])
def test_a_full_disk_gives_a_clear_error_and_the_crawl_resumes(undisturbed, new_crawl, share):
    site, expected = undisturbed
    crawl = new_crawl(site)
    most_bytes = int(share * max(file.stat().st_size for file in expected.folder.glob("state/*/*.parquet")))
    # A limit on file size fails writes just as a full disk does, and needs no mount.
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))}
    assert "the disk is full" in cli("crawl", "--dir", crawl.folder, status=1, **limit).stderr
    # That run may end at the language model's temporary file. This one has the model, and ends at the crawl's files.
    script = (
        "import resource, threshr.cli, threshr.outline.language as language;"
        "language.language_of('a sentence that is long enough');"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({most_bytes}, {most_bytes})); threshr.cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "crawl", "--dir", crawl.folder], capture_output=True, text=True
    )
    assert f"{crawl.folder}: the disk is full" in done.stderr
    crawl.run()
    assert_same(crawl, expected)
    assert len(searchable(crawl)) == 11


def test_a_newer_format_is_refused(new_crawl):
    crawl = new_crawl()
    commit = max((crawl.folder / "commits").iterdir())
    commit.write_text(json.dumps(json.loads(commit.read_text()) | {"format": FORMAT_VERSION + 1}))
    with pytest.raises(UsageError, match="upgrade threshr"):
        Crawl(crawl.folder)


def test_someone_elses_folder_is_not_adopted(tmp_path):
    (tmp_path / "tmp").mkdir()
    with pytest.raises(UsageError, match="holds a tmp/ of its own"):
        Crawl.create(tmp_path)
