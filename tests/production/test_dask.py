"""Fetching and parsing on real Dask clusters."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask
import distributed
import psutil
import pytest

from airflow_service import listening
from dask_service import assert_closed_to_strangers
from sites import THRESHR, Reply, article, cli, found, village, wait_until
from threshr import Crawl, ThreshrError, UsageError
from threshr.execution import dask_map, workers
from threshr.settings import DaskSettings
from threshr.store import partitions

DASK = str(Path(sys.executable).with_name("dask"))
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
DELAY = 0.2


@contextlib.contextmanager
def cluster(folder, count, *worker_options):
    """A `dask scheduler`'s address, and its `dask worker` processes, which nothing restarts."""
    file, processes = folder / "scheduler.json", []

    def start(*words):
        with (folder / f"dask{len(processes)}.log").open("w") as log:
            processes.append(psutil.Popen([DASK, *words, "--scheduler-file", file, *LOOPBACK], stdout=log, stderr=log))

    try:
        start("scheduler", "--port", "0")
        for _ in range(count):
            start("worker", "--no-nanny", "--nthreads", "1", *worker_options)
        wait_until(lambda: sum("Registered to" in log.read_text() for log in folder.glob("dask*.log")) == count, 300)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


def held(site, path):
    """Make the first request for a path wait. Gives the client's port once it is there, and the event that frees it."""
    page, ports, freed = site.pages[path], [], threading.Event()

    def answer(handler):
        if not ports:
            ports.append(handler.client_address[1])
            freed.wait(300)
        return page

    site.pages[path] = answer
    return ports, freed


def state(crawl):
    pages = crawl.sql("select url, title, text, excluded_text from pages order by url")
    return pages, {row["url"]: row["score"] for row in crawl.sql("select url, score from urls")}


def test_a_cluster_that_loses_a_worker_mid_fetch_gives_the_same_pages_and_scores_politely(tmp_path, serve, new_crawl):
    sites = [serve(village(6, seed=seed)) for seed in range(3)]
    local = new_crawl(*sites, fetch__round_seconds=600)
    local.run()
    for site in sites:
        site.log.clear()
    ports, freed = held(sites[0], "/p4")

    with cluster(tmp_path, 2) as (address, processes), ThreadPoolExecutor(1) as background:
        crawl = new_crawl(
            *sites, dask__scheduler=address, fetch__delay=DELAY, fetch__round_seconds=600, fetch__timeout=99
        )
        running = background.submit(crawl.run)
        wait_until(lambda: ports or running.done(), 300)
        [fetcher] = [p for p in processes if any(own.laddr.port in ports for own in p.net_connections())]
        fetcher.kill()
        freed.set()
        running.result()

    (pages, scores), (local_pages, local_scores) = state(crawl), state(local)
    assert pages == local_pages and len(pages) == 21
    assert scores == pytest.approx(local_scores, rel=1e-9)
    assert sites[0].paths.count("/p4") == 2
    assert all(site.paths.count("/") == 1 for site in sites)  # earlier rounds were not lost
    assert min(gap for site in sites for gap in site.gaps) >= DELAY


def test_a_cluster_that_loses_every_worker_ends_the_command_and_the_crawl_goes_on_later(
    tmp_path, serve, new_crawl, monkeypatch
):
    monkeypatch.setattr(dask_map, "WORKER_WAIT_SECONDS", 2)
    site = serve({"/": article("home")})
    ports, freed = held(site, "/")
    with cluster(tmp_path, 1) as (address, [worker]), ThreadPoolExecutor(1) as background:
        crawl = new_crawl(site, dask__scheduler=address)
        running = background.submit(crawl.run)
        wait_until(lambda: ports or running.done(), 300)
        worker.kill()
        freed.set()
        with pytest.raises(ThreshrError, match="no worker left"):
            running.result()
    assert Crawl(crawl.folder, settings={"dask.scheduler": "auto"}).run().pages == 1


def test_a_scheduler_that_is_not_there_is_named(serve, new_crawl, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 1)
    with socket.socket() as unanswering:
        unanswering.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswering.getsockname()[1]}"
        with pytest.raises(ThreshrError, match=f"no Dask worker can be reached at {address}"):
            new_crawl(serve({"/": article("home")}), dask__scheduler=address).run()


def test_the_commands_local_cluster_stays_on_loopback_replaces_a_worker_and_ends_quietly(tmp_path, serve):
    site = serve({"/": article("home", "/a"), "/a": Reply(article("zebra"))})
    ports, freed = held(site, "/a")
    settings = [f"--set={setting}" for setting in ("dask.scheduler=local", "dask.workers=2", "fetch.timeout=99")]
    words = [THRESHR, "crawl", site.url(), "--dir", tmp_path / "crawl", "--delay=0", *settings]
    with psutil.Popen(words, stderr=subprocess.PIPE, text=True) as command:
        wait_until(lambda: ports or command.poll() is not None, 300)
        addresses, children = listening(command), command.children(recursive=True)
        [fetcher] = [child for child in children if any(own.laddr.port in ports for own in child.net_connections())]
        fetcher.kill()
        freed.set()
        said = command.communicate()[1]
    assert command.returncode == 0, said
    assert {ip for ip, _ in addresses} == {"127.0.0.1"}
    assert not any(noise in said for noise in ("distributed", "Warning", "Traceback")), said
    wait_until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
    assert "/a" in found(Crawl(tmp_path / "crawl"), "zebra")


@contextlib.contextmanager
def local_cluster():
    with contextlib.closing(workers.Workers(DaskSettings(scheduler="local", workers=1))) as local:
        assert local.workers_for(cpu_seconds=1) == 1
        yield local


def test_a_local_cluster_runs_code_for_nobody_else_and_serves_no_http():
    before = listening(psutil.Process())
    with local_cluster() as local:
        opened = listening(psutil.Process()) - before
        assert_closed_to_strangers(opened)
        assert len(opened) == 3  # the scheduler, the nanny and the worker
        assert local.map(abs, [-7], on_dask=True) == [7]


def test_a_local_cluster_imports_from_no_shared_folder_and_leaves_no_key(tmp_path, monkeypatch):
    workers.start_fork_server()  # whose socket stays until this process ends
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    shared = tmp_path / "dask-scratch-space"  # Dask's default, as another user might have made it
    shared.mkdir()
    with local_cluster() as local:
        [on_worker] = local.map(eval, ["__import__('sys').path"], on_dask=True)
        assert [entry for entry in [*sys.path, *on_worker] if entry.startswith(str(shared))] == []
        assert [own.stat().st_mode & 0o777 for own in tmp_path.iterdir() if own != shared] == [0o700]
        assert not any(b"PRIVATE KEY" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert list(tmp_path.rglob("*")) == [shared]
    assert [entry for entry in sys.path if entry.startswith(str(tmp_path))] == []


def test_a_later_cluster_of_one_process_has_the_variables_of_its_own_time(monkeypatch):
    seen = []
    for kept, dropped in (("FIRST_TOKEN", "SECOND_TOKEN"), ("SECOND_TOKEN", "FIRST_TOKEN")):
        monkeypatch.setenv(kept, "set")
        monkeypatch.setenv("HOME_OF_TEST", kept)
        monkeypatch.delenv(dropped, raising=False)
        with local_cluster() as local:
            seen.append(local.map(os.getenv, ["FIRST_TOKEN", "SECOND_TOKEN", "HOME_OF_TEST"], on_dask=True))
    assert seen == [["set", None, "FIRST_TOKEN"], [None, "set", "SECOND_TOKEN"]]


def test_streamed_results_come_in_order_and_tasks_are_taken_only_a_wave_ahead():
    taken = []
    with local_cluster() as local:
        results = local.stream(abs, (taken.append(n) or -n for n in range(9)), workers=1)
        assert next(results) == 0 and len(taken) == 4
        assert list(results) == list(range(1, 9))


def test_workers_import_nothing_from_the_working_folder(tmp_path, serve):
    for name in ("distributed", "numpy", "selectors"):
        (tmp_path / f"{name}.py").write_text("open('imported', 'w')")
    settings = ["--set=dask.scheduler=local", "--set=dask.workers=1"]
    cli("crawl", serve({"/": article("home")}).url(), "--delay=0", *settings, cwd=tmp_path)
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(("file", "cause"), [(None, "needs a certificate"), ("absent.pem", "cannot be read")])
def test_a_tls_cluster_without_credentials_names_the_settings(serve, new_crawl, file, cause):
    site = serve({"/": article("home")})
    crawl = new_crawl(site, dask__scheduler=f"tls://{site.origin.removeprefix('http://')}")
    settings = {"distributed.comm.tls.ca-file": file, "distributed.comm.tls.client.cert": file}
    with dask.config.set(settings), pytest.raises(UsageError, match=cause):
        crawl.run()


SCRIPT = """
import sys
from threshr import Crawl

print("began")
crawl = Crawl.create("crawl", sys.argv[1:], settings={"dask.scheduler": "local", "dask.workers": 1, "fetch.delay": 0})
crawl.run_stage("generate")
print(*crawl.run_stage("fetch").workers)
"""


def test_a_script_without_a_main_guard_runs_once_and_silently(tmp_path, serve):
    (tmp_path / "script.py").write_text(SCRIPT)
    words = [sys.executable, "script.py", serve({"/": article("home")}).url()]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    began, worker = done.stdout.splitlines()
    assert began == "began" and worker.startswith("tls://127.0.0.1:")


def test_a_frozen_worker_costs_only_time_and_fetches_nothing_once_it_wakes(tmp_path, serve, new_crawl, monkeypatch):
    monkeypatch.setattr(partitions, "WORKER_SILENCE_SECONDS", 4)
    site = serve(village(3))
    ports, freed = held(site, "/p1")
    quick = "import threshr.store.partitions as p; p.WORKER_SILENCE_SECONDS = 4"
    with cluster(tmp_path, 2, "--preload", quick) as (address, processes), ThreadPoolExecutor(1) as background:
        crawl = new_crawl(site, dask__scheduler=address, fetch__timeout=99, fetch__deadline=99)
        running = background.submit(crawl.run)
        wait_until(lambda: ports or running.done(), 300)
        [fetcher] = [p for p in processes if any(own.laddr.port in ports for own in p.net_connections())]
        fetcher.suspend()
        assert running.result().pages == 4
        before, requests = state(crawl), len(site.log)
        fetcher.resume()
        freed.set()
        wait_until(lambda: not any(own.laddr.port in ports for own in fetcher.net_connections()))
    assert state(crawl) == before and len(site.log) == requests and Crawl.verify(crawl.folder).problems == ()


def test_a_cluster_whose_only_worker_pauses_ends_the_command(tmp_path, serve, new_crawl, monkeypatch):
    monkeypatch.setattr(dask_map, "WORKER_WAIT_SECONDS", 3)
    site = serve({"/": article("home")})
    ports, freed = held(site, "/")

    def pause(dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = 0.0

    with cluster(tmp_path, 1) as (address, _), ThreadPoolExecutor(1) as background:
        running = background.submit(new_crawl(site, dask__scheduler=address, fetch__timeout=99).run)
        wait_until(lambda: ports or running.done(), 300)
        with distributed.Client(address, set_as_default=False) as client:
            client.run(pause)
        with pytest.raises(ThreshrError, match="is paused or frozen"):
            running.result()
        freed.set()
