import json
import subprocess
import sys

import pytest

from sites import Reply, by_path, cli, path_of, redirect
from threshr import Crawl, UsageError
from threshr.store.folder import CrawlFolder
from threshr.store.lease import hold_lease


def asked(site, subject=""):
    return {path for path in site.paths if path.startswith(f"/{subject}") and path != "/robots.txt"}


def like(site, *paths):
    return [site.url(path) for path in paths or ("/bees0", "/bees1", "/bees2")]


def test_like_is_all_that_a_user_types_and_marks_steer_it(serve, subjects, tmp_path):
    site, where = serve(subjects), ("--dir", tmp_path / "c")
    small = ("--delay", 0, "--set", "scope.max_pages=12", "--set", "generate.top_n=3")
    cli("crawl", "--like", *like(site), *where, *small)
    assert len(asked(site)) == 12 and len(asked(site, "bees")) >= 10
    assert 'within = "any"' in (tmp_path / "c/threshr.toml").read_text()
    assert "Harvest rate:" in cli("status", *where).stdout

    crawl = Crawl(tmp_path / "c")
    assert crawl.sql("select harvest_rate from rounds where round = 2")[0]["harvest_rate"] > 0.5
    first, second, *_ = crawl.focus.review()
    assert "Saved 2 marks" in cli("focus", "review", "--ask", *where, input="n\ny\nq\n").stderr
    assert crawl.focus.marks() == {first.url: False, second.url: True}
    assert by_path(crawl, "relevance", "focus")[path_of(first.url)] == 0
    assert first.url not in [page["url"] for page in json.loads(cli("focus", "review", "--json", *where).stdout)]


def test_hard_focus_refuses_with_a_reason_and_a_mark_lifts_it(serve, subjects, crawled):
    site = serve(subjects)
    crawl = crawled(focus__like=like(site), focus__mode="hard")
    assert len(asked(site, "bees")) == 12 and not asked(site, "stars")
    assert crawl.explain(site.url("/stars3")).reason == "off_topic"
    assert {page.why for page in crawl.focus.review()} == {"hub", "near"}

    with hold_lease(CrawlFolder(crawl.folder)):
        assert crawl.focus.mark({site.url("/ships3"): True}) is False
    crawl.run(rounds=1)
    assert "/stars3" in asked(site)
    with pytest.raises(UsageError, match="holds no page"):
        crawl.focus.mark({site.url("/nowhere"): True})

    Crawl(crawl.folder, settings={"focus.like": []}).run()
    assert len(asked(site)) == 36


def test_a_stored_page_can_be_marked_as_soon_as_the_crawl_is_given_a_topic(serve, subjects, tmp_path):
    site = serve(subjects)
    Crawl.create(tmp_path / "c", like(site), settings={"fetch.delay": 0}).run()
    crawl = Crawl(tmp_path / "c", settings={"focus.like": like(site)})
    assert crawl.focus.mark({site.url("/bees5"): False}) is True
    relevance = by_path(crawl, "relevance", "focus")
    assert relevance["/bees5"] == 0 and relevance["/bees0"] > 0.5


def test_the_review_offers_a_page_that_is_only_partly_on_the_topic(serve, subjects, text_on, crawled):
    mixed = {
        f"/mixed{words}": f"<title>Both</title><p>{text_on('bees', words, words)} {text_on('ships', words, 60 - words)}"
        for words in range(10, 60, 5)
    }
    leads = "".join(f' <a href="{path}">{text_on("bees", path, 2)}</a> {text_on("bees", path, 8)}' for path in mixed)
    site = serve(subjects | mixed | {"/bees3": subjects["/bees3"] + leads})
    offered = crawled(focus__like=like(site)).focus.review()
    assert {path_of(page.url) for page in offered if page.why == "uncertain"} & mixed.keys()


def test_a_taxonomy_learns_from_urls_and_files(serve, subjects, text_on, crawled, tmp_path):
    site = serve(subjects | {"/old": redirect("/bees0")})
    (tmp_path / "ships").mkdir()
    for number in (50, 51):
        (tmp_path / f"ships/{number}.txt").write_text(text_on("ships", number))
    (tmp_path / "topics.toml").write_text(f"""good = ["life"]
[topics]
"life/bees" = {json.dumps(like(site, "/old", "/bees1"))}
travel.sea = "ships"
"travel/space" = "{site.url("/stars4")}"
""")
    crawl = crawled(focus__taxonomy=str(tmp_path / "topics.toml"), focus__mode="hard", focus__context_layers=1)
    topics = by_path(crawl, "topic", "focus")
    assert (topics["/bees7"], topics["/ships7"]) == ("life/bees", "travel/sea")
    assert asked(site, "stars") == {"/stars4"}  # a counter-example is read, and not expanded
    assert by_path(crawl, "layer", "focus")["/stars4"] == 1
    assert not crawl.status().pending
    (tmp_path / "ships/50.txt").write_text(text_on("ships", 50)[::-1])  # of the same size
    assert "focus" in str(crawl.status().pending)


def test_a_context_graph_starts_from_a_provider_s_backlinks(serve, subjects, new_crawl):
    site = serve(subjects)
    parents = {"bees0": "/stars0", "stars0": "/ships0"}
    provider = serve({"*": lambda ask: Reply(json.dumps([site.url(parents[ask.path.rpartition("%2F")[2]])]))})
    crawl = new_crawl(
        focus__like=like(site, "/bees0"), focus__context_layers=2, focus__backlinks_url=provider.url("/to?u={url}")
    )
    crawl.run(rounds=1)
    assert by_path(crawl, "layer", "focus") == {"/bees0": 0, "/stars0": 1, "/ships0": 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("good = [", "not valid TOML"),
        ('[topics]\na = ["http://a.test/"]', "needs a list `good`"),
        ('good = ["b"]\n[topics]\na = ["http://a.test/"]', 'no topic is called "b"'),
        ('good = ["a"]\n[topics]\na = ["missing.txt"]', 'topics.toml:3: there is no example "missing.txt"'),
        ('good = ["a"]\n[topics]\na = []', "list of examples"),
        ('good = ["a"]\n[topics]\na = "http://a.test/"\nb = "http://a.test/"', 'example of "a" too'),
    ],
)
def test_a_bad_taxonomy_is_refused_before_anything_is_written(new_crawl, tmp_path, text, cause):
    (tmp_path / "topics.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        new_crawl(focus__taxonomy=str(tmp_path / "topics.toml"))
    assert not (tmp_path / "crawl0").exists()


def test_an_example_that_is_gone_leaves_an_empty_crawl(serve, crawled):
    crawl = crawled(focus__like=like(serve({}), "/gone"))
    assert crawl.focus.review() == [] and crawl.focus.harvest() == ()


def test_only_a_topic_loads_scikit_learn(serve, subjects, tmp_path):
    script = f"""import sys, threshr
for name, language in ("a", ""), ("b", "en"):
    settings = {{"focus.language": language}}
    seed = {serve(subjects).url("/bees0")!r}
    threshr.Crawl.create({str(tmp_path)!r} + "/" + name, seed, settings=settings).run(rounds=1)
print(sorted({{"sklearn", "scipy"}} & sys.modules.keys()))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_topic_and_relevance_filter_a_search_and_follow_a_mark(serve, subjects, crawled, tmp_path):
    def found(query):
        return {path_of(hit.url) for hit in crawl.search(query, limit=100)}

    def stored(condition):
        return {path_of(row["url"]) for row in crawl.sql(f"select url from pages where {condition}")}

    site = serve(subjects)
    topics = f'"life/bees" = {json.dumps(like(site))}\nships = "{site.url("/ships1")}"'
    (tmp_path / "topics.toml").write_text(f'good = ["life"]\n[topics]\n{topics}')
    crawl = crawled(focus__taxonomy=str(tmp_path / "topics.toml"))
    assert found("topic:life") == found("topic:life/bees") == stored("topic = 'life/bees'") >= {"/bees7"}
    assert found("relevance:>=0.5") == stored("round(relevance, 2) >= 0.5") >= {"/bees5"}
    crawl.focus.mark({site.url("/bees5"): False})
    crawl.run()
    assert "/bees5" in found("relevance:<0.5") and found("is_relevant:true") == stored("is_relevant")
    assert crawl.run().index.upserts == 0


def test_the_summary_counts_the_pages_on_the_subject_and_a_dry_harvest_ends_the_crawl(serve, text_on, tmp_path):
    pages = {f"/bees{n}": f"<p>{text_on('bees', n)} <a href='/ships{n}'>hull</a>" for n in range(3)}
    for n in range(150):
        links = " or ".join(f"<a href='/ships{to}'>{text_on('ships', to, 2)}</a>" for to in range(3 * n + 3, 3 * n + 6))
        pages[f"/ships{n}"] = f"<p>{text_on('ships', n)} {links * (n < 49)} {text_on('ships', -n)}"
    site, where = serve(pages), ("--dir", tmp_path / "c")
    settings = ("--set", "focus.min_harvest=0.1", "--set", "generate.top_n=25")
    said = cli("crawl", "--like", *like(site), "--delay", 0, *settings, *where).stderr
    assert "On the subject: 3. To export them: threshr export --where is_relevant" in said
    assert "Stopped: the harvest of the last 50 pages is under 0.1 (focus.min_harvest)" in said
    assert 47 <= len(asked(site, "ships")) < 100
    crawl = Crawl(tmp_path / "c")
    waiting = crawl.sql("select url from urls where status = 'new'")[0]["url"]
    assert crawl.explain(waiting).reason == "harvest_dry"
    relevant = crawl.sql("select url from pages where is_relevant and relevance >= 0.5")
    assert {path_of(row["url"]) for row in relevant} == {"/bees0", "/bees1", "/bees2"}
