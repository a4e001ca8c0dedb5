"""The two DAGs: order, schedule and retries. Tasks import the library late, so loading needs no Dask or DuckDB."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import DAG, Asset, PokeReturnValue, chain, conf, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from threshr.airflow.credentials import opensearch_login
from threshr.airflow.ending import free_crawl, unfinished
from threshr.airflow.failures import CAUSE, RETRY_POLICY, fail, note_outcome
from threshr.airflow.form import round_form
from threshr.airflow.home import crawl_folder, crawls_home
from threshr.airflow.request import DEFAULT_ROUNDS, RECRAWL_DAG, ROUND_DAG, Request, in_the_forms_terms
from threshr.errors import CrawlBusyError, ThreshrError, UsageError
from threshr.records.reports import STAGE_REPORTS
from threshr.store.folder import CrawlFolder
from threshr.store.location import Location

if TYPE_CHECKING:
    from threshr.airflow.steps import Opened, RoundRun

__all__ = ["INDEX_ASSET", "crawl_dags"]

INDEX_ASSET = Asset("threshr_index")
# A restart of Airflow can cost two.
_RETRIES = {"retries": 4, "retry_delay": timedelta(seconds=30), "retry_policy": RETRY_POLICY}
_FIRST_TASK_RETRIES = 10  # to outlast an API server that is still starting. A mistake in the form is never retried
_MAX_WAIT = timedelta(hours=6)
_NEW_RUN: dict[str, Any] = {"logical_date": None, "skip_when_already_exists": True}
log = logging.getLogger(__name__)


def crawl_dags(
    *,
    home: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    recrawl_schedule: str | timedelta | None = "@hourly",
    recrawl_rounds: int = DEFAULT_ROUNDS,
    opensearch_connection: str = "threshr_opensearch",
    max_active_runs: int = 16,
    task_timeout: timedelta | None = timedelta(hours=6),
) -> tuple[DAG, DAG]:
    """Make `threshr_round` and `threshr_recrawl`. `settings` are written into each crawl that the form creates.

    `max_active_runs` is of all crawls together. A task that outlasts `task_timeout` is tried again.
    """
    Request.read({"name": "recrawl", "rounds": recrawl_rounds})
    folder = crawls_home(home)
    shared: dict[str, Any] = {
        "default_args": _RETRIES | {"execution_timeout": task_timeout},
        "is_paused_upon_creation": False,
        "tags": {"threshr"},
    }
    return (
        _round_dag(folder, settings or {}, opensearch_connection, shared | {"max_active_runs": max_active_runs}),
        _recrawl_dag(folder, recrawl_schedule, recrawl_rounds, opensearch_connection, shared),
    )


def _round_dag(home: Location, settings: Mapping[str, Any], connection_id: str, options: Mapping[str, Any]) -> DAG:
    # A sensor, so that a run which finds the crawl busy waits without holding a worker.
    @task.sensor(mode="reschedule", poke_interval=10, timeout=_MAX_WAIT.total_seconds(), retries=_FIRST_TASK_RETRIES)
    def inject() -> PokeReturnValue:
        from threshr.airflow.steps import Superseded

        try:
            with _this_run(home) as run, opensearch_login(connection_id):  # it asks whether the index is behind
                return PokeReturnValue(True, _reported(run.open(settings, _count_active)))
        except Superseded as reason:
            get_current_context()["ti"].xcom_push("failures", [])
            raise AirflowSkipException(str(reason)) from None
        except CrawlBusyError as error:
            log.info("Waiting: %s", error)
            return PokeReturnValue(False)

    def run_stage() -> Any:
        with _this_run(home) as run:
            return _reported(run.run_stage(_opened(), get_current_context()["ti"].task_id))

    @task(outlets=[INDEX_ASSET])
    def index() -> Any:
        context = get_current_context()
        with _this_run(home) as run, opensearch_login(connection_id):
            report, following = run.close(_opened())
            context["ti"].xcom_push("failures", run.verdict(is_last=not following))
        if following:
            context["ti"].xcom_push("following", following)
        if report.unavailable:  # either way no asset event goes out
            if following:
                raise AirflowSkipException(report.unavailable)
            fail(report.unavailable, may_pass=True)
        counts = {name: getattr(report, name) for name in ("upserts", "boosts", "deletes", "failed")}
        context["outlet_events"][INDEX_ASSET].extra = {"crawl": run.request.name, "is_last": not following, **counts}
        return _reported(report)

    # A teardown, so that it also runs when the run is marked as failed. It alone decides the run's colour.
    @task(retries=0)
    def check() -> None:
        context = get_current_context()
        ti, run_id, name = context["ti"], context["run_id"], str(context["params"]["name"])
        with suppress(UsageError):  # a run that was refused held no lease
            free_crawl(CrawlFolder(crawl_folder(name, home)), run_id)
        found = [ti.xcom_pull(task_ids=one, key="failures") for one in ("inject", "index")]
        states = ti.get_task_states(ROUND_DAG, run_ids=[run_id])[run_id]
        following = ti.xcom_pull(task_ids="index", key="following")
        stopped = unfinished(states, has_closed=found != [None, None], has_following=bool(following))
        told = [ti.xcom_pull(task_ids=one, key=CAUSE) for one, state in states.items() if state == "failed"]
        cause = "\n".join(filter(None, [*(found[1] or ()), *(told if any(told) else [stopped])]))
        note_outcome(name, cause)
        if cause:
            fail(cause)
        log.info("The run did all its work, and no site is down.")

    with DAG(
        ROUND_DAG,
        description="Crawl a site. Each run is one round, and starts the next.",
        schedule=None,
        params=round_form(),
        **options,
    ) as dag:
        stages = [task(task_id=name)(run_stage)() for name in STAGE_REPORTS]
        following = _NextRound(task_id="next_round", trigger_dag_id=ROUND_DAG, trigger_rule="none_failed", **_NEW_RUN)
        chain(inject(), *stages, index(), following, check().as_teardown(on_failure_fail_dagrun=True))
    return dag


def _recrawl_dag(
    home: Location, schedule: str | timedelta | None, rounds: int, connection_id: str, options: Mapping[str, Any]
) -> DAG:
    @task
    def find_due() -> list[dict[str, Any]]:
        from threshr.airflow.recrawl import recrawl_runs

        context = get_current_context()
        after = str((context["dag_run"].conf or {}).get("after", ""))
        with opensearch_login(connection_id):
            limit = conf.getint("core", "max_map_length")
            return recrawl_runs(home, rounds, context["run_id"], _count_active, after, limit)

    with DAG(
        RECRAWL_DAG,
        description="Start rounds for each crawl that has work pending.",
        schedule=schedule,
        catchup=False,
        max_active_runs=1,
        **options,
    ) as dag:
        TriggerDagRunOperator.partial(task_id="start_rounds", **_NEW_RUN).expand_kwargs(find_due())
    return dag


class _NextRound(TriggerDagRunOperator):
    """Takes its configuration after templates are rendered, so that what was typed stays text."""

    def execute(self, context: Any) -> None:
        following = context["ti"].xcom_pull(task_ids="index", key="following")
        if not following:
            raise AirflowSkipException("No round follows this one.")
        self.trigger_run_id, self.conf = following["trigger_run_id"], following["conf"]
        super().execute(context)


@contextmanager
def _this_run(home: Location) -> Iterator[RoundRun]:
    from threshr.airflow.steps import RoundRun

    context = get_current_context()
    try:
        yield RoundRun(home, Request.read(context["dag_run"].conf or {}), context["run_id"])
    except CrawlBusyError:
        raise
    except UsageError as error:
        fail(str(in_the_forms_terms(error)))
    except ThreshrError as error:
        fail(str(error), may_pass=True)


def _count_active(run_ids: list[str]) -> int:
    return get_current_context()["ti"].get_dr_count(ROUND_DAG, run_ids=run_ids, states=["queued", "running"])


def _opened() -> Opened:
    from threshr.airflow.steps import Opened

    return msgspec.convert(get_current_context()["ti"].xcom_pull(task_ids="inject"), Opened)


def _reported(report: Any) -> Any:
    """Plain JSON, which is what XCom shows best."""
    return msgspec.json.decode(msgspec.json.encode(report))
