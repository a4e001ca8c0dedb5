"""A crawl in a real S3 server."""

import io
import itertools
import os
import random
import signal
import time
import uuid

import duckdb
import pytest
from fastapi.testclient import TestClient

from programs import BUCKET, free_port
from s3_proxy import S3Proxy
from sites import article, cli, found, searchable, started, village, wait_until
from threshr import Crawl, CrawlBusyError, ThreshrError, UsageError
from threshr.store.folder import CrawlFolder
from threshr.store.s3 import bucket, cache
from threshr.web.access import Access
from threshr.web.app import crawl_app

PAGES = "select url, title, text from pages where searchable order by url"


@pytest.fixture
def settings(opensearch_url):
    name = f"s3-{uuid.uuid4().hex}"
    return {"fetch.delay": 0, "index.backend": "opensearch", "index.url": opensearch_url, "index.name": name}


@pytest.fixture
def proxy(s3, monkeypatch):
    with S3Proxy(s3.url) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        yield server


class FakeTime:
    """Stands in for the module `time`, so that an outage of minutes takes none."""

    waited, time = 0.0, time.time

    def monotonic(self):
        return self.waited

    def sleep(self, seconds):
        self.waited += seconds


def flags(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def test_the_commands_and_the_app_work_from_a_machine_with_nothing_cached(s3, settings, serve, crawled, tmp_path):
    site, url, machines = serve(village(30)), s3.new_url(), itertools.count()

    def run(*words, **options):
        return cli(*words, "--dir", url, env={"THRESHR_CACHE_DIR": str(tmp_path / str(next(machines)))}, **options)

    assert f"--dir {url}" in run("crawl", site.url(), *flags(settings)).stderr
    assert Crawl(url).sql(PAGES) == crawled(site).sql(PAGES)
    assert len(run("export").stdout.splitlines()) == int(run("sql", "select count(*) from pages").stdout.split()[-1])
    assert site.url("/p7") in run("search", "p7").stdout and "On /p7" in run("explain", site.url("/p7")).stdout
    run("status", "--check")
    run("verify")
    with TestClient(crawl_app(url, {}, Access()), base_url="http://127.0.0.1") as app:
        assert app.get("/api/search?q=p7").json()["hits"] and "Paused" not in app.get("/overview").text
        run("pause")
        assert "Paused" in app.get("/overview").text


def test_a_crawl_that_is_copied_opens_on_the_other_side(s3, settings, serve, crawled, tmp_path):
    site, url, copy = serve(village(12)), s3.new_url(), tmp_path / "copy"
    local = crawled(site)
    for file in filter(os.path.isfile, local.folder.rglob("*")):
        s3.put(f"{url}/{file.relative_to(local.folder)}", file.read_bytes())
    assert Crawl(url).sql(PAGES) == local.sql(PAGES) and Crawl(url).status().pages == 13
    with pytest.raises(UsageError, match="cannot use the embedded index"):
        Crawl(url).search("barn")
    site.pages["/p3"] = article("zebra", menu=("/", "/menu-only"))
    remote = Crawl(url, settings=settings)
    remote.run(refetch=True)
    remote.compact()
    assert found(remote, "zebra") == {"/p3"}

    for name, content in s3.files(url).items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(content)
    Crawl(copy).run()
    assert found(Crawl(copy), "zebra") == {"/p3"} and not Crawl.verify(copy).problems
    with duckdb.connect(copy / "crawl.duckdb", read_only=True) as shell:
        assert len(shell.sql(PAGES).fetchall()) == len(remote.sql(PAGES))


def test_the_files_that_settings_name_are_read_from_the_bucket_and_named_in_errors(s3, settings, serve):
    site, url = serve({"/": article("home", "/a", "/b"), "/a": article("a"), "/b": article("b")}), s3.new_url()
    s3.put(f"{url}/rules.txt", b"-/b$\n+.")
    s3.put(f"{url}/topics.toml", b'good = ["farms"]\n[topics]\nfarms = ["examples"]')
    s3.put(f"{url}/examples/one.txt", b"The barn stands by the mill.")
    named = {"scope.rules_file": "rules.txt", "focus.taxonomy": "topics.toml"}
    Crawl.create(url, [site.url()], settings=settings | named).run()
    assert "/" in site.paths and "/b" not in site.paths
    s3.put(f"{url}/threshr.toml", b"[fetch")
    with pytest.raises(UsageError, match=f"^{url}/threshr.toml"):
        Crawl(url)


def test_verify_reads_the_bucket_and_not_the_copies(s3, settings, serve):
    url = s3.new_url()
    Crawl.create(url, [serve(village(3)).url()], settings=settings).run()
    name = CrawlFolder(url).head().files["parses"][0].name
    s3.put(f"{url}/{name}", s3.files(url)[name][::-1])
    assert f"{url}/{name} has changed" in Crawl.verify(url).problems[0]


@pytest.mark.parametrize(
    ("variables", "status", "cause"),
    [
        ({"AWS_SECRET_ACCESS_KEY": "wrong"}, 2, "refused the keys"),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, 2, "no keys"),
        ({"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}", "AWS_MAX_ATTEMPTS": "1"}, 1, "cannot be reached"),
        ({"AWS_ENDPOINT_URL": "nowhere"}, 2, "Invalid endpoint"),
        ({"THRESHR_CACHE_MEGABYTES": "much"}, 2, "not a number"),
        ({}, 2, "cannot use the embedded index"),
    ],
)
def test_a_mistake_is_named_before_anything_is_fetched_or_stored(s3, serve, tmp_path, variables, status, cause):
    site, url = serve({}), s3.new_url()
    said = cli("crawl", site.url(), "--dir", url, env=variables | {"HOME": str(tmp_path)}, status=status).stderr
    assert cause in said and "fix:" in said and not site.log and not s3.files(url)


def test_a_missing_bucket_is_named(s3, settings):
    with pytest.raises(UsageError, match='no bucket "absent"'):
        Crawl.create("s3://absent/crawl", settings=settings)


def test_a_store_that_ignores_conditions_is_refused(s3, proxy, settings):
    proxy.fault = lambda request: "ignore the condition"
    with pytest.raises(UsageError, match="lacks conditional puts"):
        Crawl.create(url := s3.new_url(), settings=settings)
    assert not CrawlFolder(url).exists()


@pytest.mark.parametrize("fault", ["refuse", "lose the answer", "cut the body"])
def test_a_request_that_fails_once_is_made_again(s3, proxy, fault):
    storage, failing = CrawlFolder(s3.new_url()).storage, itertools.cycle([fault, None])
    proxy.fault = lambda request: request.command != "HEAD" and next(failing)
    if fault == "cut the body":
        proxy.fault = lambda request: request.command == "GET" and next(failing)
    storage.write("a.parquet", content := os.urandom(10_000), only_if_absent=True)
    assert storage.local_path("a.parquet").read_bytes() == content and "a.parquet" in storage.names("")
    with pytest.raises(FileExistsError):
        storage.write("a.parquet", content, only_if_absent=True)


def test_a_put_that_landed_is_not_blamed_on_another_writer_after_a_conflict(s3, proxy):
    storage, faults = CrawlFolder(s3.new_url()).storage, iter(["lose the answer", "conflict"])
    proxy.fault = lambda request: request.path.endswith("/1.json") and next(faults, None)
    storage.write("commits/1.json", b"mine", only_if_absent=True)
    assert storage.read("commits/1.json") == b"mine" and next(faults, None) is None


@pytest.mark.parametrize("fault", ["refuse", "drop"])
def test_an_outage_is_outlasted_up_to_one_deadline_for_all_requests(s3, proxy, monkeypatch, caplog, fault):
    clock = FakeTime()
    monkeypatch.setattr(bucket, "time", clock)
    storage = CrawlFolder(s3.new_url()).storage
    proxy.fault = lambda request: clock.waited < 70 and fault
    storage.write("a.json", b"1")
    assert clock.waited >= 70 and storage.read("a.json") == b"1" and "is failing" in caplog.text

    proxy.fault, clock.waited = lambda request: fault, 1000
    for request in (storage.read, storage.info, storage.names, storage.delete):
        with pytest.raises(ThreshrError, match="run the command again"):
            request("a.json")
    assert clock.waited == pytest.approx(1000 + bucket.OUTAGE_SECONDS)

    proxy.fault, clock.waited = lambda request: clock.waited < 2070 and fault, 2000
    assert storage.read("a.json") == b"1"  # a later command has its own deadline


def test_a_large_file_goes_up_in_parts_of_which_each_is_sent_again(s3, proxy, monkeypatch):
    monkeypatch.setattr(bucket, "PART_BYTES", 5 * 2**20)
    storage, content = CrawlFolder(url := s3.new_url()).storage, os.urandom(11 * 2**20)
    failing = itertools.cycle(["lose the answer", None])
    proxy.fault = lambda request: "uploadId" in request.path and next(failing)
    with storage.writing("a.parquet") as scratch:
        scratch.write_bytes(content)
    assert s3.files(url) == {"a.parquet": content} and max(one.sent for one in proxy.log) == bucket.PART_BYTES

    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    proxy.fault = lambda request: "partNumber=2" in request.path and "refuse"
    with pytest.raises(ThreshrError, match="SlowDown"):
        storage.write("b.parquet", content)
    assert s3.files(url).keys() == {"a.parquet"}
    assert not s3.client.list_multipart_uploads(Bucket=BUCKET).get("Uploads")


def test_googles_store_is_named_as_unsupported(s3, proxy, settings):
    proxy.fault = lambda request: request.command == "PUT" and "answer as Google does"
    with pytest.raises(UsageError, match="Google Cloud Storage, which is not supported"):
        Crawl.create(s3.new_url(), settings=settings)


def test_the_copies_stay_within_their_limit_bar_those_in_use(s3, monkeypatch):
    monkeypatch.setenv("THRESHR_CACHE_MEGABYTES", "1")
    monkeypatch.setattr(cache, "_SECONDS_TO_OPEN", -1)
    storage, query, content = CrawlFolder(url := s3.new_url()).storage, io.BytesIO(), os.urandom(200_000)
    for number in range(20):
        s3.put(f"{url}/{number}.parquet", content)
    in_use = storage.local_path("0.parquet", user=query)
    assert all(storage.local_path(f"{number}.parquet").read_bytes() == content for number in range(1, 15))
    assert in_use.exists() and sum(file.stat().st_size for file in storage.root.iterdir()) <= 2**20
    del query
    assert all(storage.local_path(f"{number}.parquet").exists() for number in range(15, 20)) and not in_use.exists()


def test_kills_a_second_writer_and_a_restart_of_the_server_lose_nothing(s3, settings, serve, crawled, monkeypatch):
    site, url, dice = serve(village(60)), s3.new_url(), random.Random(5)
    wanted = crawled(site).sql(PAGES)
    crawl = Crawl.create(url, [site.url()], settings=settings | {"generate.top_n": 8})
    with S3Proxy(s3.url) as proxy, monkeypatch.context() as patched:
        patched.setenv("AWS_ENDPOINT_URL", proxy.url)
        for _ in range(6):
            last = len(proxy.log) + dice.randrange(15, 70)
            with started("crawl", "--dir", url) as writer:
                proxy.fault = lambda request, last=last, writer=writer: len(proxy.log) >= last and writer.kill()
                assert writer.wait() == -signal.SIGKILL
            proxy.fault = lambda request: None

    site.log.clear()
    with started("crawl", "--dir", url, "--delay", "0.1") as writer:
        wait_until(lambda: site.log)
        writer.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(CrawlBusyError):
                crawl.run()
            s3.stop()
            with monkeypatch.context() as patched, pytest.raises(ThreshrError, match="cannot be reached"):
                patched.setenv("AWS_MAX_ATTEMPTS", "1")
                Crawl(url)
        finally:
            writer.send_signal(signal.SIGCONT)
            s3.start()
        assert "Traceback" not in writer.communicate()[1]
    crawl.run()
    assert crawl.sql(PAGES) == wanted and not Crawl.verify(url).problems


def test_a_round_of_a_thousand_pages_makes_under_300_requests(s3, proxy, settings, serve, monkeypatch):
    site = serve({f"/{number}": article(number) for number in range(1000)})
    crawl = Crawl.create(s3.new_url(), [site.url(path) for path in site.pages], settings=settings)
    before, began = len(proxy.log), time.monotonic()
    crawl.run(rounds=1)
    # A busy machine makes the round longer, and each second of it costs less than one more request.
    waited = max(time.monotonic() - began - 60, 0)
    assert len(searchable(crawl)) == 1000 and len(proxy.log) - before < 300 + waited
