"""The DAGs and the web app, in a real Airflow."""

import re
import uuid
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from playwright.sync_api import expect

from airflow_service import Services, listening, polled
from dask_service import assert_closed_to_strangers
from sites import Reply, article, cli, path_of, village
from threshr import Crawl
from threshr.store.folder import CrawlFolder
from threshr.store.lease import hold_lease

pytestmark = pytest.mark.timeout(1800)
expect.set_options(timeout=120_000)
PASSWORD = "quince-and-medlar"
TOKEN = "for-prometheus-alone"
FOLLOWER = """
from airflow.sdk import DAG, task
from threshr.airflow.dags import INDEX_ASSET

with DAG("follower", schedule=[INDEX_ASSET], is_paused_upon_creation=False):
    task(task_id="follow")(lambda: None)()
"""


@pytest.fixture(scope="module")
def airflow(opensearch_url, tmp_path_factory):
    """On SQLite and a local folder. `follower` stands for a user's DAG. Even idle it costs CPU, so it ends here."""
    run = tmp_path_factory.mktemp("services")
    services = Services(run, run / "crawls", opensearch_url, {"THRESHR_TOKEN": TOKEN})
    (services.folder / "dags").mkdir(parents=True)
    (services.folder / "dags" / "follower.py").write_text(FOLLOWER)
    (services.folder / "airflow.cfg").write_text("[core]\nsimple_auth_manager_users = admin:admin,vera:viewer")
    try:
        services.start()
        yield services.airflow()
    finally:
        services.stop()


def unique(word):
    """OpenSearch may outlive a test run, and an index belongs to one crawl."""
    return f"{word}-{uuid.uuid4().hex[:8]}"


def submit(page, ticked=(), **typed):
    """Fill in the trigger form, which is open, and send it."""
    page.get_by_text("Where to start: one address a line").wait_for()
    for field, text in typed.items():
        page.locator(f"[name=element_{field}]").fill(text)
        page.locator(f"[name=element_{field}]").blur()
    for field in ticked:
        page.locator(f"label:has(> [name=element_{field}])").click()
    page.get_by_role("dialog").get_by_role("button", name="Trigger", exact=True).click()
    page.wait_for_url("**/runs/manual*")


def trigger_by_form(airflow, page, **typed):
    page.goto(f"{airflow.url}/dags/threshr_round")
    page.get_by_role("button", name="Trigger").first.click()
    submit(page, **typed)


def indexed(airflow, name):
    requests.post(f"{airflow.index_url}/threshr-{name}/_refresh").raise_for_status()
    hits = requests.get(f"{airflow.index_url}/threshr-{name}/_search?size=100").json()["hits"]["hits"]
    return {path_of(hit["_source"]["url"]): hit["_source"] for hit in hits}


def boosts(pages):
    return {path: page["boost"] for path, page in pages.items()}


def wanted_boosts(crawl):
    rows = crawl.sql("select url, score, init_score from pages join urls using (url) where searchable")
    return {path_of(row["url"]): row["score"] ** 0.5 * row["init_score"] for row in rows}


def test_a_crawl_runs_round_by_round_into_opensearch_and_the_recrawl_follows_the_site(airflow, serve):
    links = {"/": ["/a", "/b", "/c"], "/a": ["/b", "/d"], "/b": ["/"], "/c": [], "/d": ["/a"]}
    site, name = serve({path: article(path, *targets) for path, targets in links.items()}), unique("farm")
    # Everything is due again at once, yet a chain fetches each URL only once.
    overrides = ["fetch.delay=0", "recrawl.schedule=fixed", "recrawl.interval=1", "fetch.contact={{ 7 * 191 }}"]
    airflow.trigger(name=name, seeds=[site.url()], overrides=overrides)
    runs = airflow.ended_runs(name)

    assert [run["state"] for run in runs] == ["success"] * 3
    assert sorted(site.paths) == sorted([*links, "/robots.txt"])
    assert all("{{ 7 * 191 }}" in asked.headers["User-Agent"] for asked in site.log)
    for run in runs:
        workers = airflow.report(run, "fetch")["workers"] + airflow.report(run, "parse")["workers"]
        assert len(workers) >= 2 and all(worker.startswith("tls://127.0.0.1:") for worker in workers)
    crawl = Crawl(airflow.home / name)
    assert set(wanted_boosts(crawl)) == set(links) and not crawl.status().writer
    assert boosts(indexed(airflow, name)) == pytest.approx(wanted_boosts(crawl), rel=0.053)  # 5% of what was sent
    cli("reindex", "--dir", crawl.folder)
    assert boosts(indexed(airflow, name)) == pytest.approx(wanted_boosts(crawl), rel=1e-12)

    events = airflow.api("GET", "assets/events?order_by=timestamp&limit=100")["asset_events"]
    assert [event["extra"]["is_last"] for event in events if event["extra"]["crawl"] == name] == [False, False, True]
    assert airflow.ended_runs(dag="follower")[0]["state"] == "success"

    before = crawl.sql("select * from urls order by url"), crawl.sql("select * from rounds")
    cleared = {"dag_run_id": runs[1]["dag_run_id"], "task_ids": ["fetch"], "include_downstream": True}
    airflow.api("POST", "dags/threshr_round/clearTaskInstances", cleared | {"dry_run": False, "only_failed": False})
    assert [run["state"] for run in airflow.ended_runs(name)] == ["success"] * 3
    assert airflow.log(runs[1], "update").count("Returned value was") == 2
    assert (crawl.sql("select * from urls order by url"), crawl.sql("select * from rounds")) == before
    assert len(site.log) == len(links) + 1

    site.pages |= {"/b": article("zebra", "/"), "/c": Reply(status=404)}
    airflow.pause("threshr_round")  # so its runs stay queued, as they do behind many other crawls'
    airflow.trigger("threshr_recrawl")
    airflow.trigger("threshr_recrawl")
    airflow.pause("threshr_recrawl", False)
    polled(lambda: len(airflow.runs(name)) > 3)
    assert {run["state"] for run in airflow.ended_runs(dag="threshr_recrawl")} == {"success"}
    airflow.pause("threshr_recrawl")
    queued = airflow.runs(name)[3:]
    airflow.pause("threshr_round", False)
    assert [run["state"] for run in queued] == ["queued"]
    assert {run["state"] for run in airflow.ended_runs(name)} == {"success"}
    pages = indexed(airflow, name)
    assert set(pages) == set(links) - {"/c"} and pages["/b"]["title"] == "On zebra"
    assert boosts(pages) == pytest.approx(wanted_boosts(crawl), rel=0.053)


def test_the_form_starts_a_crawl_in_a_browser_and_its_tasks_can_start_a_cluster(airflow, serve, page):
    site, name = serve({path: article(path, "/deeper") for path in ("/one", "/two", "/deeper")}), unique("form")
    airflow.log_in(page)
    typed = {
        "name": name,
        "seeds": f"{site.url('/one')}\n{site.url('/two')}\n",
        "rounds": "1",
        "top_n": "1",
        "overrides": "fetch.delay=0\ndask.scheduler=local",
    }
    trigger_by_form(airflow, page, **typed)
    page.close()

    [run] = airflow.ended_runs(name)
    assert run["state"] == "success" and airflow.states(run)["next_round"] == "skipped"
    assert airflow.report(run, "inject")["injected"]["added"] == 2 and len(indexed(airflow, name)) == 1
    [worker] = airflow.report(run, "fetch")["workers"]
    cluster = "".join(log.read_text() for log in airflow.home.parent.glob("dask-worker-*.log"))
    assert worker.startswith("tls://127.0.0.1:") and "tls://" in cluster and worker not in cluster


def test_a_run_waits_its_turn_and_with_nothing_to_fetch_pays_the_index_with_a_connections_login(airflow, serve):
    name, gate = unique("turns"), serve({})
    folder, usual = airflow.home / name, gate.RequestHandlerClass
    token = b64encode(f"ann:{PASSWORD}".encode()).decode()

    def forward(handler):
        body, kind = handler.rfile.read(int(handler.headers["Content-Length"] or 0)), handler.headers["Content-Type"]
        if handler.headers["Authorization"] != f"Basic {token}":
            return Reply(status=401)
        url = airflow.index_url + handler.path
        answer = requests.request(handler.command, url, data=body, headers={"Content-Type": kind})
        return Reply(answer.content, answer.status_code, {"Content-Type": "application/json"})

    gate.RequestHandlerClass = type("Gate", (usual,), {f"do_{m}": usual.do_GET for m in ("PUT", "POST", "DELETE")})
    gate.pages["*"] = forward
    cli("crawl", serve({"/": article("home")}).url(), "--dir", folder, "--delay", 0)
    (folder / "threshr.toml").write_text(
        f'[index]\nbackend = "opensearch"\nurl = "{gate.origin}"\nname = "threshr-{name}"'
    )
    login = {"connection_id": "threshr_opensearch", "conn_type": "generic", "login": "ann", "password": PASSWORD}
    airflow.api("POST", "connections", login)

    with hold_lease(CrawlFolder(folder)):
        run = airflow.trigger(name=name)
        polled(lambda: airflow.states(run)["inject"] == "up_for_reschedule")
    [run] = airflow.ended_runs(name)
    airflow.api("DELETE", "connections/threshr_opensearch")

    assert run["state"] == "success" and airflow.report(run, "generate")["urls"] == 0
    assert set(indexed(airflow, name)) == {"/"}
    # The Dask workers have no login, so the task sends their batches itself.
    assert all("/_bulk" in asked.path for asked in gate.log if asked.status == 401)
    kept = [*folder.rglob("*"), *airflow.folder.rglob("*.log")]
    written = b"".join(file.read_bytes() for file in kept if file.is_file()).decode(errors="replace")
    assert "threshr-" in written and PASSWORD not in written and token not in written


def test_the_form_refuses_a_number_out_of_range_before_any_run(airflow):
    with pytest.raises(requests.HTTPError, match="400"):
        airflow.trigger(name="a", rounds=0)


def test_a_mistake_shows_its_cause_and_leaves_no_crawl_and_a_wrong_seeds_crawl_can_be_removed(airflow, serve, page):
    (wrong := serve({})).stop()
    site, name = serve({"/": article("home")}), unique("wrong")
    airflow.trigger(name=name, seeds=[wrong.url()], overrides=["fetch.tries=1"])
    airflow.trigger(name="mistaken", seeds=[site.url()], overrides=["fetch.dely=2"])
    airflow.log_in(page)
    trigger_by_form(airflow, page, name="doubled", seeds=f"{site.url()} {site.url('/b')}")
    trigger_by_form(airflow, page, name="mistyped", seeds=site.url(), refresh_prefix=site.url("/nwes"))
    for refused, cause in [("mistaken", "no such setting"), ("doubled", "than one URL"), ("mistyped", "no seed of")]:
        [run] = airflow.ended_runs(refused)
        assert run["state"] == "failed" and re.match(f"The crawl `{refused}` failed: .*{cause}", run["note"])
        assert not (airflow.home / refused).exists() and "error_detail" not in airflow.log(run, "inject")
    airflow.open_run(page, run, "/tasks/inject")
    for words in ("no seed of this new crawl", "fix: empty Refresh only under."):
        expect(page.get_by_text(words).last).to_be_in_viewport(ratio=1)

    [run] = airflow.ended_runs(name)
    assert "MB: 1 failed" in airflow.log(run, "fetch")
    page.get_by_role("link", name="Crawls").click()
    tile = page.frame_locator("iframe").locator(".tiles > li", has_text=name)
    expect(tile).to_contain_text("if the address is wrong, remove its seed")
    with page.context.expect_page() as opened:
        tile.get_by_role("link", name="See why").click()
    expect(opened.value.get_by_text(f"The crawl {name} failed").first).to_be_visible()
    opened.value.close()
    tile.get_by_text("Remove this crawl").click()
    tile.get_by_role("button", name=f"Remove {name}").click()
    expect(page.frame_locator("iframe").get_by_text("The crawl is removed")).to_be_visible()
    assert not (airflow.home / name).exists()
    same_index = {"index.backend": "opensearch", "index.url": airflow.index_url, "index.name": f"threshr-{name}"}
    Crawl.create(airflow.home / name, [site.url()], settings=same_index | {"fetch.delay": 0}).run()
    assert set(indexed(airflow, name)) == {"/"}


def test_a_refresh_is_refused_in_words_or_else_done_once_and_a_run_can_be_triggered_again(airflow, serve, page):
    site, name = serve({"/": article("home")}), unique("fresh")
    (crawl := Crawl.create(airflow.home / name, [site.url()], settings={"fetch.delay": 0})).run()
    site.pages |= {"/": article("home", "/new"), "/new": article("new")}
    site.log.clear()
    airflow.log_in(page)
    tile, refresh = page.locator(".tiles > li", has_text=name), page.get_by_label(f"Refresh {name}")

    airflow.pause("threshr_round")
    try:
        page.goto(f"{airflow.url}/threshr/")
        expect(page.locator("#obstacle")).to_contain_text("switched off")
        refresh.click()
        expect(page.locator("h1")).to_contain_text("threshr_round is switched off")
    finally:
        airflow.pause("threshr_round", False)
    assert airflow.runs(name) == []

    page.goto(f"{airflow.url}/threshr/")
    with hold_lease(CrawlFolder(crawl.location)):  # so that the run cannot begin before the pause
        post = partial(requests.post, headers={**airflow.session.headers, "Origin": airflow.url}, allow_redirects=False)
        with ThreadPoolExecutor(2) as clicks:
            answers = clicks.map(post, [f"{airflow.url}/threshr/crawls/{name}/refresh"] * 2)
        assert sorted(answer.headers["Location"].partition("=")[2] for answer in answers) == ["refresh", "same-refresh"]
        refresh.dblclick()
        expect(page.get_by_role("status").first).to_contain_text("not asked for a second")
        page.get_by_label(f"Pause {name}").click()
        expect(tile.locator(".activity")).to_have_text("Pausing")
    assert [run["state"] for run in airflow.ended_runs(name)] == ["success"] and not site.log
    page.get_by_label(f"Resume {name}").click()
    expect(tile.locator(".activity")).to_have_text(re.compile("Waiting to start|Running"))
    runs = airflow.ended_runs(name)
    assert [run["dag_run_id"].split("__")[1] for run in runs] == ["refresh", "resume", "round-2"]
    assert {run["state"] for run in runs} == {"success"} and site.paths == ["/robots.txt", "/", "/new"]

    airflow.open_run(page, runs[-1])
    page.get_by_role("button", name="Trigger options").click()
    page.get_by_role("menuitem", name="Edit config and trigger").click()
    expect(page.locator("[name=element_name]")).to_have_value(name)
    expect(page.get_by_role("dialog")).not_to_contain_text("chain")
    submit(page, ["refresh", "like"], seeds=site.url("/new"))
    assert [run["state"] for run in airflow.ended_runs(name)[3:]] == ["success"]
    assert sorted(site.paths[3:]) == ["/", "/new", "/robots.txt"]
    page.goto(f"{airflow.url}/threshr/crawls/{name}/review")
    expect(page.locator("h1")).to_have_text("Is this page on the topic?")


def test_a_user_who_may_not_trigger_is_told_so_and_changes_nothing(airflow, page):
    crawl = Crawl.create(airflow.home / "guarded", ["http://127.0.0.1:9/a", "http://127.0.0.1:9/b"])
    crawl.pause()
    files = CrawlFolder(crawl.location).storage.files
    before, app = files(""), f"{airflow.url}/threshr"
    airflow.log_in(page, "vera")
    page.goto(f"{app}/")
    page.get_by_label("Resume guarded").click()
    expect(page.locator("h1")).to_contain_text("You may not trigger threshr_round, so nothing was changed")
    for control in ("pause", "refresh", "remove-seed", "remove-crawl", "mark", "retrain", "correction"):
        sent = {"form": {"url": "http://127.0.0.1:9/a"}, "headers": {"Origin": airflow.url}}
        refused = page.request.post(f"{app}/crawls/guarded/{control}", **sent)
        assert refused.status == 403 and "You may not trigger" in refused.text()
    run = {"logical_date": None, "conf": {"name": "guarded"}}
    assert page.request.post(f"{airflow.url}/api/v2/dags/threshr_round/dagRuns", data=run).status == 403
    assert files("") == before and airflow.runs("guarded") == []

    lasting = {"Authorization": f"Bearer {TOKEN}"}
    assert 'threshr_paused{crawl="guarded"} 1.0' in requests.get(f"{app}/metrics", headers=lasting).text
    assert requests.get(f"{app}/", headers=lasting).status_code in (401, 403)


def test_a_run_that_fails_midway_gives_up_the_crawl(airflow, serve, tmp_path):
    missing = {"fetch.ca_bundle": str(tmp_path / "missing.pem")}
    crawl = Crawl.create(airflow.home / "midway", [serve({}).url()], settings=missing)
    airflow.trigger(name="midway")
    [run] = airflow.ended_runs("midway")
    assert run["state"] == airflow.states(run)["fetch"] == "failed" and "missing.pem" in airflow.log(run, "fetch")
    polled(lambda: not crawl.status().writer, seconds=120)  # well before the lease would end by itself


def test_the_app_is_in_airflows_navigation_behind_its_login(airflow, serve, page):
    site = serve(village(12))
    Crawl.create(airflow.home / "shown", [site.url()], settings={"fetch.delay": 0}).run()
    app = f"{airflow.url}/threshr"

    for path in ("/", "/crawls/shown/?q=barn", "/crawls/shown/overview", "/crawls/shown/api/search?q=barn"):
        assert page.goto(app + path).status == 401
        assert site.host not in page.content()
    assert page.request.post(f"{app}/crawls/shown/mark", headers={"Origin": airflow.url}).status == 401

    airflow.log_in(page)
    page.get_by_role("link", name="Crawls").click()
    frame = page.frame_locator("iframe")
    frame.get_by_label("Search shown").fill("p7")
    frame.get_by_label("Search shown").press("Enter")
    frame.get_by_role("link", name="Inspect").first.click()
    expect(frame.locator(".run.dropped").last).to_contain_text("Ring the parish office", timeout=120_000)
    expect(frame.locator(".run").first).to_have_css("display", "grid", timeout=120_000)
    frame.get_by_role("link", name="Overview").click()
    frame.get_by_role("link", name=site.host, exact=True).wait_for()

    assert airflow.session.get(f"{app}/crawls/shown/api/search?q=barn").json()["hits"]
    assert airflow.session.get(f"{app}/crawls/.airflow/overview").status_code == 404
    refused = airflow.session.post(f"{app}/crawls/shown/retrain", headers={"Origin": airflow.url})
    assert "has no topical focus" in refused.text  # which only a user who may write gets as far as


def test_airflows_pages_load_nothing_from_another_server(airflow, page):
    asked = set()
    page.on("request", lambda request: asked.add(urlsplit(request.url).netloc))
    page.route(lambda url: not url.startswith(airflow.origin), lambda route: route.abort())
    airflow.log_in(page)
    page.goto(f"{airflow.url}/dags/threshr_round/code")
    page.get_by_text("crawl_dags").first.wait_for()  # in an editor, whose loader has a CDN as its default
    for path in ("docs", "redoc"):
        page.goto(f"{airflow.url}/{path}")
    assert asked - {""} == {urlsplit(airflow.url).netloc}


def test_the_services_listen_on_loopback_only(airflow):
    started = [psutil.Process(int(file.read_text().split()[0])) for file in airflow.home.parent.glob("*.pid")]
    addresses = set().union(*map(listening, started))
    assert ("127.0.0.1", urlsplit(airflow.url).port) in addresses
    assert {ip for ip, _ in addresses} == {"127.0.0.1"}


def test_the_services_dask_cluster_is_closed_to_strangers(airflow):
    started = [psutil.Process(int(file.read_text().split()[0])) for file in airflow.home.parent.glob("dask-*.pid")]
    assert_closed_to_strangers(set().union(*map(listening, started)))
