"""What the DAGs' tasks do, and what they refuse, without a scheduler."""

import logging
import os
import socket
import subprocess
import sys

import pytest

from airflow_service import count_of
from sites import Reply, article, cli, searchable, village
from threshr import Crawl, CrawlBusyError, UsageError
from threshr.airflow.ending import free_crawl, unfinished
from threshr.airflow.home import crawl_folder, crawl_names
from threshr.airflow.recrawl import recrawl_runs
from threshr.airflow.request import Request
from threshr.airflow.run_ids import SCHEDULED, first_run_id
from threshr.airflow.steps import RoundRun, Superseded
from threshr.execution.workspace import Workspace
from threshr.operations.discard import discard
from threshr.shipped import shipped
from threshr.store.folder import CrawlFolder
from threshr.store.segments import STAGE_NAMES as STAGES
from threshr.store.unfinished_run import unfinished_run

QUICK = {"fetch.delay": 0}


def dag_run(home, run_id="first", **conf):
    return RoundRun(home, Request.read({"name": "farm"} | conf), run_id)


def triggered(home, run):
    return dag_run(home, run["trigger_run_id"], **run["conf"])


def finish(run, opened):
    for stage in STAGES:
        assert run.run_stage(opened, stage) == run.run_stage(opened, stage)  # as if retried
    return run.close(opened)


def chain(run, defaults=QUICK):
    """Each run's index report."""
    report, following = finish(run, run.open(defaults, count_of()))
    return [report, *(chain(triggered(run.home, following)) if following else ())]


def test_a_chain_stops_at_its_limit_and_the_command_line_and_the_recrawl_take_turns(tmp_path, serve, crawled):
    site = serve(village(20))
    assert len(chain(dag_run(tmp_path, seeds=[site.url()], rounds=2))) == 2
    cli("crawl", "--dir", tmp_path / "farm", "--rounds", 1)
    [due] = recrawl_runs(tmp_path, 100, "tick", count_of())
    chain(triggered(tmp_path, due))
    assert len(site.paths) == len(set(site.paths)) == 22
    assert recrawl_runs(tmp_path, 100, "tock", count_of()) == []
    assert searchable(Crawl(tmp_path / "farm")) == searchable(crawled(site))


def test_a_failing_url_does_not_keep_a_chain_going(tmp_path, serve):
    site = serve({"/": article("home", "/down"), "/down": Reply(status=500)})
    assert len(chain(dag_run(tmp_path, seeds=[site.url()], overrides=["fetch.tries=1"]))) == 2
    assert site.paths.count("/down") == 1


def test_two_rounds_of_one_crawl_never_overlap_and_another_crawl_is_not_held_up(tmp_path, serve):
    seeds = [serve(village(3)).url()]
    first = dag_run(tmp_path, seeds=seeds)
    opened = first.open(QUICK, count_of())
    assert first.open(QUICK, count_of()).segment == opened.segment
    with pytest.raises(CrawlBusyError, match="the Airflow run first"):
        dag_run(tmp_path, "by hand").open(QUICK, count_of())
    with pytest.raises(Superseded):
        dag_run(tmp_path, first_run_id("farm", SCHEDULED, "tick")).open(QUICK, count_of("first"))
    assert recrawl_runs(tmp_path, 1, "tick", count_of()) == []
    assert chain(dag_run(tmp_path, "other", name="mill", seeds=seeds, rounds=1))[0].upserts == 1

    first.run_stage(opened, "generate")
    free_crawl(CrawlFolder(tmp_path / "farm"), "first")  # as its failure does
    assert Crawl(tmp_path / "farm").run().pages == 4
    assert finish(first, opened)[1] is None


def test_rounds_go_on_while_the_index_is_down_and_the_recrawl_comes_back_for_it(tmp_path, serve):
    site, broken = serve(village(3)), serve({"*": Reply(status=503)})
    defaults = QUICK | {"index.backend": "opensearch", "index.url": broken.origin}
    reports = chain(dag_run(tmp_path, seeds=[site.url()]), defaults)
    assert len(reports) > 1 and all(report.unavailable for report in reports)
    assert Crawl(tmp_path / "farm").status().due == 0 and len(recrawl_runs(tmp_path, 1, "tick", count_of())) == 1


def test_a_crawl_with_broken_settings_still_gets_a_run_to_fail_in(tmp_path):
    (Crawl.create(tmp_path / "farm").folder / "threshr.toml").write_text("[fetch")
    [run] = recrawl_runs(tmp_path, 1, "tick", count_of())
    with pytest.raises(UsageError, match="not valid TOML"):
        dag_run(tmp_path, **run["conf"]).open(QUICK, count_of())


@pytest.mark.parametrize("name", ["", ".", "..", "../up", "/up", "a/b", "a\\b", "~", ".airflow", "a\n", "A", "a" * 65])
def test_a_name_cannot_leave_the_home(tmp_path, name):
    with pytest.raises(UsageError, match="cannot be a crawl's name"):
        crawl_folder(name, tmp_path)


def test_the_home_lists_only_its_own_crawls(tmp_path, monkeypatch):
    monkeypatch.setenv("THRESHR_HOME", str(home := tmp_path / "home"))
    assert crawl_names() == []
    Crawl.create(home / "example.org")
    (home / "notes").mkdir()
    (home / "link").symlink_to(Crawl.create(tmp_path / "outside").folder)
    assert crawl_names() == ["example.org"]
    with pytest.raises(UsageError, match="is a link"):
        crawl_folder("link")


@pytest.mark.parametrize(
    "override",
    [
        "scope.rules_file=rules.txt",
        "index.url=http://127.0.0.1:1",
        '"index"."url"=http://127.0.0.1:1',
        'index={url="http://127.0.0.1:1"}',
        "fetch.ca_bundle=ca.pem",
        "fetch.proxy=",
        "parse.tika_url=http://127.0.0.1:1",
        "focus.taxonomy=topics.toml",
        "dask.scheduler=tcp://127.0.0.1:1",
        "hosts.example.org.bearer_env=SECRET",
        "hosts.example.org.login.cookies_file=cookies.txt",
        'hosts."example.org".login={url="https://example.org/", password_env="SECRET"}',
        "render.browser=chromium",
        "render.sandbox=false",
        "hosts.example.org.headers_env.X-Key=SECRET",
        'hosts."example.org"={basic_env="SECRET"}',
    ],
)
def test_the_form_cannot_name_a_file_a_variable_or_a_server(override):
    with pytest.raises(UsageError, match="cannot be set from the form"):
        Request("farm", overrides=[override]).settings()


def test_the_form_takes_urls_only_and_a_new_crawl_needs_one(tmp_path):
    (tmp_path / "seeds.txt").write_text("https://example.org/")
    for seeds, cause in [([str(tmp_path / "seeds.txt")], "is not a URL"), (["", " "], "no crawl is called")]:
        with pytest.raises(UsageError, match=cause):
            dag_run(tmp_path, seeds=seeds).open(QUICK, count_of())
    with pytest.raises(UsageError, match="unknown field `topN`"):
        dag_run(tmp_path, topN=5)
    assert crawl_names(tmp_path) == []


def test_the_form_takes_an_address_without_a_scheme_and_examples_alone(tmp_path, serve):
    site = serve(village(3))
    assert Request("farm", seeds=["example.org/docs"]).sources() == ["https://example.org/docs"]
    chain(dag_run(tmp_path, overrides=[f"focus.like={site.url('/p1')}"], rounds=1))
    assert "/p1" in site.paths
    with pytest.raises(UsageError, match="the field rounds cannot be used"):
        dag_run(tmp_path, rounds="many")


def test_a_second_trigger_does_not_end_the_first_ones_chain(tmp_path, serve):
    first = dag_run(tmp_path, seeds=[serve(village(20)).url()])
    following = finish(first, first.open(QUICK, count_of()))[1]
    opened = (short := dag_run(tmp_path, "short", rounds=1)).open(QUICK, count_of())
    with pytest.raises(CrawlBusyError):  # so it waits, and does not give way
        triggered(tmp_path, following).open(QUICK, count_of())
    finish(short, opened)
    chain(triggered(tmp_path, following))
    assert Crawl(tmp_path / "farm").status().pages == 21


def test_the_schedule_and_the_form_respect_a_pause(tmp_path):
    crawl = Crawl.create(tmp_path / "farm", ["http://127.0.0.1:9/"])
    crawl.pause()
    assert recrawl_runs(tmp_path, 1, "tick", count_of()) == []
    with pytest.raises(UsageError, match="paused"):
        dag_run(tmp_path, refresh=True).open(QUICK, count_of())
    crawl.resume()
    assert len(recrawl_runs(tmp_path, 1, "tick", count_of())) == 1


def test_the_schedule_starts_no_second_chain_while_a_run_is_queued(tmp_path, serve):
    first = dag_run(tmp_path, seeds=[serve(village(3)).url()])
    following = finish(first, first.open(QUICK, count_of()))[1]
    for active in ("first", following["trigger_run_id"]):
        assert recrawl_runs(tmp_path, 1, "tick", count_of(active)) == []
    [due] = recrawl_runs(tmp_path, 1, "tick", count_of())  # as when the queued run was deleted
    assert recrawl_runs(tmp_path, 1, "tock", count_of(due["trigger_run_id"])) == []


def test_a_refresh_outlasts_a_pause_and_the_schedule_keeps_the_paused_runs_settings(tmp_path, serve):
    site = serve({"/": article("home")})
    (crawl := Crawl.create(tmp_path / "farm", [site.url()], settings=QUICK)).run()
    site.log.clear()
    crawl.pause()
    chain(dag_run(tmp_path, first_run_id("farm", "refresh", ""), refresh=True, top_n=5, overrides=["fetch.tries=2"]))
    crawl.resume()
    [due] = recrawl_runs(tmp_path, 100, "tick", count_of())
    assert not site.log and due["conf"]["overrides"] == ["fetch.tries=2", "generate.top_n=5"]
    chain(triggered(tmp_path, due))
    assert site.paths == ["/robots.txt", "/"] and recrawl_runs(tmp_path, 1, "tock", count_of()) == []

    crawl.pause()
    Crawl(crawl.folder, settings={"fetch.ca_bundle": "ca.pem"}).run()
    crawl.resume()
    assert recrawl_runs(tmp_path, 100, "tack", count_of())[0]["conf"]["overrides"] is None
    with pytest.raises(UsageError, match=r"was given fetch\.ca_bundle"):  # as Resume is
        Request("farm").going_on_with(unfinished_run(CrawlFolder(crawl.location)), or_refuse=True)


def test_a_run_that_is_triggered_again_begins_a_chain_and_a_known_crawl_keeps_its_examples(tmp_path, serve):
    site = serve({"/": article("home")})
    (crawl := Crawl.create(tmp_path / "farm", [site.url()], settings=QUICK)).run()
    chain(dag_run(tmp_path, refresh=True, seeds=[site.url()], like=True))
    assert site.paths.count("/") == 2 and Crawl(crawl.folder).focus.has_topic


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"seeds": ["http://127.0.0.1:9/a http://127.0.0.1:9/b"]}, "more than one URL"),
        ({"seeds": ["localhost/a http://127.0.0.1:9/b"]}, "more than one URL"),
        ({"refresh_prefix": "127.0.0.1:9/nwes"}, "starts with"),
        ({"remove_seeds": ["http://127.0.0.1:9/nwes"]}, "seed"),
        ({"overrides": ["search.semantic=true"]}, "needs the extra"),
    ],
)
def test_a_refused_form_creates_no_crawl_and_changes_no_known_one(tmp_path, monkeypatch, mistake, cause):
    monkeypatch.setitem(sys.modules, "usearch.index", None)
    known = Crawl.create(tmp_path / "farm", ["http://127.0.0.1:9/"])
    before = CrawlFolder(tmp_path).storage.files("")
    for name in ("farm", "mill"):
        with pytest.raises(UsageError, match=cause):
            dag_run(tmp_path, name=name, **{"seeds": ["http://127.0.0.1:9/news"]} | mistake).open(QUICK, count_of())
    assert CrawlFolder(tmp_path).storage.files("") == before and known.seeds() == ["http://127.0.0.1:9/"]


def test_a_wrong_seed_is_named_and_can_be_replaced_or_its_crawl_removed(tmp_path, serve, caplog):
    (wrong := serve({})).stop()
    caplog.set_level(logging.INFO, "threshr")
    for name in ("mill", "farm"):
        chain(run := dag_run(tmp_path, name=name, seeds=[wrong.url()], overrides=["fetch.tries=1"]))
    assert "if the address is wrong, remove its seed" in run.verdict(is_last=True)[0]
    assert "MB: 1 failed." in caplog.text
    chain(run := dag_run(tmp_path, seeds=[serve({"/": article("home")}).url()], remove_seeds=[wrong.url()]))
    assert run.verdict(is_last=True) == []

    (tmp_path / "mill" / "notes.txt").write_text("mine")
    discard(Workspace.open(CrawlFolder(tmp_path / "mill")))
    assert crawl_names(tmp_path) == ["farm"] and [file.name for file in tmp_path.glob("mill/*")] == ["notes.txt"]


def test_no_page_at_all_fails_a_run_and_dead_links_do_not(tmp_path, serve):
    site = serve({"/": article("home", *(f"/gone{number}" for number in range(30)))})
    chain(good := dag_run(tmp_path, seeds=[site.url()]))
    assert good.verdict(is_last=True) == []
    chain(empty := dag_run(tmp_path, name="mill", seeds=[site.url("/gone0")]))
    assert "no page at all" in empty.verdict(is_last=True)[-1] and site.url("/gone0") in empty.verdict(is_last=True)[-1]


def test_a_run_that_was_stopped_is_never_a_success():
    assert unfinished({"fetch": "failed"}, has_closed=False, has_following=False)
    assert unfinished({"fetch": "skipped", "index": "skipped"}, has_closed=False, has_following=False)
    assert unfinished({"index": "success", "next_round": "skipped"}, has_closed=True, has_following=True)
    assert not unfinished({"index": "success", "next_round": "skipped"}, has_closed=True, has_following=False)


def loaded_by(code, tmp_path):
    code += "; import sys; print(*{'airflow', 'dask', 'distributed', 'duckdb'} & set(sys.modules))"
    environment = os.environ | {"AIRFLOW_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=environment, check=True)
    return done.stdout.split()


def test_the_dag_file_loads_no_dask_or_duckdb_and_the_command_no_airflow(tmp_path):
    assert loaded_by(f"import runpy; runpy.run_path({str(shipped('dags') / 'threshr_dags.py')!r})", tmp_path) == [
        "airflow"
    ]
    assert loaded_by("import threshr.cli.airflow", tmp_path) == []


def test_the_first_task_outlasts_a_slow_start_of_airflow_and_every_task_has_a_time_limit(tmp_path):
    code = "from threshr.airflow.dags import crawl_dags; dags = crawl_dags(max_active_runs=50)"
    code += "; first = dags[0].get_task('inject'); assert [dag.max_active_runs for dag in dags] == [50, 1]"
    code += "; assert {task.execution_timeout.total_seconds() for dag in dags for task in dag.tasks} == {6 * 3600}"
    assert loaded_by(f"{code}; assert (first.retries * first.retry_delay).total_seconds() >= 300", tmp_path)


def test_the_command_names_a_port_that_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = cli("airflow", "--home", tmp_path, "--port", taken.getsockname()[1], status=2).stderr
    assert "--port" in said and not any(tmp_path.iterdir())
