"""What changed and what went missing, in SQL: through threshr, and through stock DuckDB."""

import json
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest

from programs import OLDEST_DUCKDB, oldest_duckdb
from sites import Reply, Site, article, by_path, cli, path_of, redirect
from threshr import Crawl
from threshr.store.sql_files import public_views, ready_queries

NAMES = ["edited", "retitled", "gone", "hidden", "forbidden", "moved", "same"]
EXPECTED = {
    "/edited": ("edited", "content_changed"),
    "/retitled": ("edited", "content_changed"),
    "/gone": ("removed", "http_404"),
    "/hidden": ("removed", "noindex"),
    "/forbidden": ("removed", "robots_disallowed"),
    "/moved": ("removed", "redirected"),
}


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    site = Site({f"/{name}": article(name) for name in [*NAMES, "behind", "orphan"]})
    site.pages |= {"/": article("home", *(f"/{name}" for name in NAMES), "/hop"), "/hop": redirect("/behind")}
    site.pages["/map.xml"] = f"<urlset><url><loc>{site.url('/orphan')}</loc></url></urlset>"
    site.pages["/robots.txt"] = f"Sitemap: {site.url('/map.xml')}"
    crawl = Crawl.create(tmp_path_factory.mktemp("story") / "crawl", [site.url()], settings={"fetch.delay": 0})
    crawl.run()
    monday = datetime.now(UTC)
    site.pages |= {
        "/edited": article("edited", text="The mill has a new wheel."),
        "/retitled": article("a new name"),
        "/gone": Reply(status=404),
        "/hidden": article("hidden", head='<meta name="robots" content="noindex">'),
        "/robots.txt": f"User-agent: *\nDisallow: /forbidden\nSitemap: {site.url('/map.xml')}",
        "/moved": redirect("/same"),
    }
    crawl.run(refetch=True)
    site.stop()
    return SimpleNamespace(crawl=crawl, site=site, monday=monday)


def test_a_ready_query_gives_the_two_edits_and_the_four_losses(story):
    options = ["--since", story.monday.isoformat(), "--format", "jsonl", "--dir", story.crawl.folder]
    rows = [json.loads(line) for line in cli("sql", "changes", *options).stdout.splitlines()]
    assert len(rows) == 6 and {path_of(row["url"]): (row["change"], row["reason"]) for row in rows} == EXPECTED
    missing = {path_of(row["url"]): row["title"] for row in story.crawl.sql("missing", since=story.monday)}
    assert missing == {f"/{name}": f"On {name}" for name in NAMES[2:6]}
    changed = story.crawl.sql("from changed($day)", day=story.monday)
    assert {(path_of(row["url"]), row["is_new"]) for row in changed} == {("/edited", False), ("/retitled", False)}
    assert len(story.crawl.sql("changes")) == 6 + 10
    assert "takes no date" in cli("sql", "due", *options, status=2).stderr


def test_a_change_keeps_the_title_the_hash_and_the_score_of_its_time(story):
    added, edited = story.crawl.sql("from changes where url = $url order by round", url=story.site.url("/retitled"))
    assert (edited["previous_title"], edited["title"]) == ("On retitled", "On a new name")
    assert added["hash"] == edited["previous_hash"] != edited["hash"] and added["previous_hash"] is None
    assert 0 < added["score"] != edited["score"]
    assert by_path(story.crawl, "first_seen_at", "pages")["/retitled"] <= added["changed_at"] < edited["changed_at"]


def test_links_count_where_they_end(story):
    assert [path_of(row["url"]) for row in story.crawl.sql("orphans")] == ["/orphan"]
    assert by_path(story.crawl, "inlinks", "pages") | {"/same": 1, "/behind": 1} == by_path(
        story.crawl, "inlinks", "pages"
    )
    moved = story.crawl.sql("select to_url, final_url from links where to_url != final_url")
    assert {tuple(map(path_of, row.values())) for row in moved} == {("/hop", "/behind"), ("/moved", "/same")}


def test_the_manuals_recipes_run(story):
    recipes = re.findall(r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs" / "sql.md").read_text(), re.S)
    queries = [recipe for recipe in recipes if not recipe.startswith("attach")]
    assert len(queries) >= 8
    with duckdb.connect(story.crawl.folder / "crawl.duckdb", read_only=True) as shell:
        for query in queries:
            query = query.replace("https://example.org", story.site.origin)
            assert len(story.crawl.sql(query)) == len(shell.execute(query).fetchall()), query


def test_the_views_and_ready_queries_work_in_the_oldest_duckdb(story):
    sources = [
        *public_views(),
        *(f"{name.replace('-', '_')}()" for name in ready_queries()),
        "changes(since := '2999-01-01')",
    ]
    script = f"""if True:
        import duckdb, json
        shell = duckdb.connect('crawl.duckdb', read_only=True)
        counts = [shell.execute(f'select count(row::text) from {{name}} as row').fetchone()[0] for name in {sources}]
        print(json.dumps([duckdb.__version__, counts]))"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=story.crawl.folder, env={"PYTHONPATH": str(oldest_duckdb())}, timeout=200
    )
    assert json.loads(printed) == [OLDEST_DUCKDB, [len(story.crawl.sql(f"from {name}")) for name in sources]]


def test_two_attached_crawls_give_their_own_rows_or_say_why_not(story, serve, crawled, tmp_path):
    other = crawled(serve({"/": article("alone")}))
    with duckdb.connect() as db:
        db.execute(f"attach '{story.crawl.folder}/crawl.duckdb' as c (read_only)")
        db.execute(f"attach '{other.folder}/crawl.duckdb' as d (read_only)")
        db.execute(f"set variable crawl_dir = '{story.crawl.folder}'")
        for source in ("d.pages", "d.rounds", "d.changes", "d.top_pages()"):
            with pytest.raises(duckdb.Error, match="holds another crawl") as error:
                db.execute(f"select count(*) from {source}").fetchall()
        db.execute(re.search("SET VARIABLE .*;", str(error.value))[0].replace("the/folder", str(other.folder)))
        counts = [
            len(db.execute(f"select url from {name}").fetchall()) for name in ("c.pages", "d.pages", "d.top_pages()")
        ]
        assert counts == [6, 1, 1]

        shutil.copytree(other.folder, tmp_path / "copy")
        db.execute(f"attach '{tmp_path}/copy/crawl.duckdb' as e (read_only)")
        with pytest.raises(duckdb.Error, match="Two copies"):
            db.execute("select url from e.pages").fetchall()
