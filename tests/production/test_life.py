"""A crawl's life from the browser, set up as in production: Postgres, S3, Dask, OpenSearch and a path prefix."""

import threading
import uuid

import pytest
import requests
from playwright.sync_api import expect

from airflow_service import Services, polled
from programs import free_port, postgres
from sites import Reply, article, found, wait_until
from threshr import Crawl
from threshr.store.folder import CrawlFolder

pytestmark = pytest.mark.timeout(1800)
expect.set_options(timeout=120_000)
PAGES = "select url, title, text from pages where searchable order by url"
CONFIG = """
[api]
base_url = http://127.0.0.1/tools/airflow
[database]
sql_alchemy_conn = postgresql+psycopg2://postgres@127.0.0.1:{port}/postgres
[scheduler]
task_instance_heartbeat_timeout = 90
"""


@pytest.fixture(scope="module")
def services(s3_server, opensearch_url, tmp_path_factory):
    run, home = tmp_path_factory.mktemp("production"), s3_server.new_url()
    variables = s3_server.variables | {"XDG_STATE_HOME": str(run), "TMPDIR": str(run), "AIRFLOW_PORT": str(free_port())}
    services = Services(run, home, opensearch_url, variables)
    services.folder = run / "threshr" / home.removeprefix("s3://") / ".airflow"
    with postgres() as port:
        services.folder.mkdir(parents=True)
        (services.folder / "airflow.cfg").write_text(CONFIG.format(port=port))
        try:
            services.start()
            yield services
        finally:
            services.stop()


@pytest.fixture
def airflow(services, s3):
    return services.airflow()


def begin(airflow, *seeds, **fields):
    name = f"life-{uuid.uuid4().hex[:8]}"
    return name, airflow.trigger(name=name, seeds=seeds, **fields)


def crawls_screen(airflow, page):
    airflow.log_in(page)
    page.get_by_role("link", name="Crawls").click()
    return page.frame_locator("iframe")


def slow_site(serve, count=3):
    """Past its first answer, each takes until the gate opens."""
    gate = threading.Event()
    pages = {f"/{n}": lambda _, n=n: (n == 0 or gate.wait(600)) and article(f"page {n}") for n in range(count)}
    site = serve(pages)
    return site, [site.url(path) for path in pages], gate


def test_a_crawl_outlasts_a_restart_of_airflow_and_equals_a_local_one(services, airflow, serve, crawled):
    (site, seeds, gate), other = slow_site(serve), serve({"/": article("other")}, address="127.0.0.2")
    patient = ["fetch.delay=0", "fetch.timeout=600", "fetch.deadline=600"]
    name, _ = begin(airflow, *seeds, other.url(), overrides=patient)
    wait_until(lambda: "/1" in site.paths, seconds=900)
    services.restart_airflow()
    gate.set()
    airflow = services.airflow()

    [run] = airflow.ended_runs(name)
    assert run["state"] == "success" and len(airflow.report(run, "fetch")["workers"]) == 2
    assert airflow.url.endswith("/tools/airflow") and not (services.folder / "airflow.db").exists()
    assert "4 searchable pages" in airflow.log(run, "index")
    crawl = Crawl(f"{services.home}/{name}")
    assert crawl.sql(PAGES) == crawled(*seeds, other).sql(PAGES) and len(found(crawl, "page")) == 3
    for worker in ("dask-worker-1", "dask-worker-2"):
        assert list((services.run / worker).glob("threshr-cache-*/*/segments/*/responses/*.parquet"))


def test_a_crawl_is_paused_resumed_marked_failed_and_refreshed(services, airflow, serve, page):
    site = serve({f"/{n}": Reply(article(f"page {n}"), headers={"X-Frame-Options": "DENY"}) for n in range(150)})
    frame = crawls_screen(airflow, page)
    name = f"life-{uuid.uuid4().hex[:8]}"
    own = {"fetch.delay": 0, "index.backend": "opensearch", "index.url": airflow.index_url, "index.name": name}
    crawl = Crawl.create(f"{services.home}/{name}", map(site.url, site.pages), settings=own)
    airflow.trigger(name=name, overrides=["fetch.delay=1"], rounds=7, top_n=500)
    tile = frame.locator(".tiles > li", has_text=name)
    wait_until(lambda: len(site.log) > 2, seconds=900)

    frame.get_by_label(f"Pause {name}").click()
    expect(frame.locator("#paused")).to_contain_text(name)
    asked = len(site.log)
    [run] = airflow.ended_runs(name)
    assert run["state"] == "success" and len(site.log) <= asked + 8 and "It is paused" in airflow.log(run, "index")
    expect(tile).to_contain_text(f"{len(site.log) - 1} pages")

    asked = len(site.log)
    frame.get_by_label(f"Resume {name}").click()
    wait_until(lambda: len(site.log) > asked + 1, seconds=900)
    run = airflow.runs(name)[-1]
    assert (run["conf"]["rounds"], run["conf"]["overrides"]) == (6, ["fetch.delay=1", "generate.top_n=500"])
    assert site.gaps[asked] >= 1
    airflow.open_run(page, run)
    for control in ("button", "failed", "confirm"):
        page.get_by_test_id(f"mark-run-as-{control}").click()
    polled(lambda: not crawl.status().writer, seconds=60)
    assert airflow.ended_runs(name)[-1]["state"] == "failed"
    page.get_by_role("link", name="Crawls").click()
    expect(tile.locator(".pill")).to_contain_text(["Interrupted", "The last run failed"])
    expect(tile).not_to_contain_text("Healthy")

    airflow.trigger(name=name)
    assert {run["state"] for run in airflow.ended_runs(name)[2:]} == {"success"}
    assert crawl.status().pages == 150

    site.pages["/149"] = Reply(article("zebra"), headers={"X-Frame-Options": "DENY"})
    site.log.clear()
    expect(tile).to_contain_text("Healthy")
    expect(tile).to_contain_text("next due")
    tile.get_by_role("link", name=name).click()
    frame.get_by_label("Refresh only under").fill(site.url("/149"))
    frame.get_by_role("button", name="Refresh now").click()
    expect(frame.locator("#changes li").first).to_contain_text("Edited", timeout=600_000)
    assert airflow.ended_runs(name)[-1]["state"] == "success" and set(site.paths) - {"/robots.txt"} == {"/149"}

    frame.get_by_role("link", name="Search", exact=True).click()
    frame.get_by_label("Query").fill("zebra")
    frame.get_by_label("Query").press("Enter")
    hit = frame.locator(".hit").get_by_role("link", name="On zebra")  # and not the suggestion, which may come first
    expect(hit).to_be_visible()
    page.frames[-1].wait_for_load_state()  # of the script that opens the tab
    with page.context.expect_page() as opened:
        hit.click()
    expect(opened.value.locator("h1")).to_contain_text("zebra")

    app = f"{airflow.url}/threshr"
    assert f'threshr_pages{{crawl="{name}"}} 150.0' in airflow.session.get(f"{app}/metrics").text
    assert requests.get(f"{app}/metrics").status_code == 401
    for control in ("pause", "resume", "refresh", "remove-seed", "remove-crawl"):
        url = f"{app}/crawls/{name}/{control}"
        assert requests.post(url, headers={"Origin": airflow.origin}).status_code == 401
        assert airflow.session.post(url, headers={"Origin": "https://example.org"}).status_code == 403


def test_a_dead_site_turns_its_run_red_and_the_other_sites_pages_are_kept(services, airflow, serve, page):
    dead, alive = serve({"*": Reply(status=500)}), serve({"/": article("home")}, address="127.0.0.2")
    name, _ = begin(airflow, dead.url(), alive.url(), overrides=["fetch.delay=0", "fetch.tries=1"])
    frame = crawls_screen(airflow, page)
    [run] = airflow.ended_runs(name)
    assert run["state"] == "failed" and f"{dead.host} is down" in airflow.log(run, "check")
    assert dead.url() in airflow.log(run, "check") and Crawl(f"{services.home}/{name}").status().pages == 1
    expect(frame.locator(".tiles > li", has_text=name)).to_contain_text(f"{dead.host} is down")
    airflow.open_run(page, run)
    expect(page.get_by_text("Failed", exact=True).first).to_be_visible()


def test_a_crawl_that_never_held_a_page_is_removed_from_the_bucket(services, airflow):
    own = {"index.backend": "opensearch", "index.url": airflow.index_url, "index.name": uuid.uuid4().hex}
    folder = CrawlFolder(Crawl.create(f"{services.home}/empty", ["http://127.0.0.1:9/"], settings=own).location)
    removal = f"{airflow.url}/threshr/crawls/empty/remove-crawl"
    assert "The crawl is removed" in airflow.session.post(removal, headers={"Origin": airflow.origin}).text
    assert folder.storage.names("") == []
