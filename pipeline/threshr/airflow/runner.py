"""How the web app, inside Airflow's API server, sees a crawl's DAG runs and starts one."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import msgspec
from airflow.api.common.trigger_dag import trigger_dag
from airflow.exceptions import DagRunAlreadyExists
from airflow.models import DagModel, DagRun, TaskInstance
from airflow.utils.session import create_session
from airflow.utils.types import DagRunTriggeredByType
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from threshr.airflow.expected_runs import expect_run
from threshr.airflow.request import MAX_ROUNDS, ROUND_DAG, Request
from threshr.airflow.run_ids import first_run_id
from threshr.errors import ThreshrError
from threshr.store.folder import CrawlFolder
from threshr.store.unfinished_run import unfinished_run
from threshr.web.runner import Runner, Runs, Work

_RECENT_RUNS = 1000  # of all crawls, among which each one's last is looked for
_ACTIVE = ("queued", "running")
_EDITS = ("refresh", "refresh_prefix", "remove_seeds")


class AirflowRunner(Runner):
    has_schedule = True

    def __init__(self, base_path: str) -> None:
        self._base_path = base_path

    def obstacle(self) -> ThreshrError | None:
        with create_session() as session:
            dag = session.get(DagModel, ROUND_DAG)
            if dag is None or dag.is_stale:
                return ThreshrError(f"Airflow has no DAG called {ROUND_DAG}.", "add threshr's DAG file to its DAGs.")
            if dag.is_paused:
                return ThreshrError(
                    f"the DAG {ROUND_DAG} is switched off, so no run starts.", "switch it on under Dags."
                )
        return None

    def runs(self) -> Mapping[str, Runs]:
        with create_session() as session:
            active, recent = _active_runs(session), session.execute(_newest_first().limit(_RECENT_RUNS)).all()
        found = {}
        for run in reversed(recent):
            url = f"{self._base_path}/dags/{ROUND_DAG}/runs/{quote(run.run_id, safe='')}"
            found[_crawl_of(run)] = Runs(failed_at=run.end_date, failure_url=url) if run.state == "failed" else Runs()
        for run, is_waiting in sorted(active, key=lambda pair: pair[1]):
            found[_crawl_of(run)] = Runs(is_active=True, is_waiting=is_waiting)
        return found

    def check(self, folder: CrawlFolder, work: Work) -> None:
        super().check(folder, work)
        _conf(folder, work)

    def start(self, folder: CrawlFolder, work: Work) -> bool:
        conf = _conf(folder, work)
        edits = {field: conf[field] for field in _EDITS if conf[field]}
        with create_session() as session:
            # Before the active ones are read. Two clicks at once then see one another's run, or come to the same id.
            last = session.execute(
                _newest_first().where(DagRun.conf["name"].as_string() == folder.name).limit(1)
            ).first()
            active = [(run, is_waiting) for run, is_waiting in _active_runs(session) if _crawl_of(run) == folder.name]
        if any(edits.items() <= run.conf.items() if edits else is_waiting for run, is_waiting in active):
            return False
        run_id = first_run_id(folder.name, work.purpose, f"{last.run_id if last else ''} {edits}")
        try:
            trigger_dag(ROUND_DAG, triggered_by=DagRunTriggeredByType.UI, run_id=run_id, conf=conf)
        except (DagRunAlreadyExists, IntegrityError):
            return False
        expect_run(folder, run_id)
        return True


def _conf(folder: CrawlFolder, work: Work) -> dict[str, Any]:
    request = Request(
        folder.name,
        refresh=work.purpose == "refresh" and not work.address,
        refresh_prefix=work.address if work.purpose == "refresh" and work.address else None,
        remove_seeds=[work.address] if work.purpose == "removal" else None,
    ).going_on_with(stopped := unfinished_run(folder), or_refuse=work.purpose == "resume")
    if work.purpose == "resume" and stopped and (left := stopped.rounds_left(folder)):
        request = msgspec.structs.replace(request, rounds=min(left, MAX_ROUNDS))
    conf: dict[str, Any] = msgspec.to_builtins(request)
    Request.read(conf)  # so that a line which is too long is refused here, and not in a run's log
    return conf


def _newest_first() -> Any:
    columns = DagRun.run_id, DagRun.state, DagRun.conf, DagRun.end_date
    return select(*columns).where(DagRun.dag_id == ROUND_DAG).order_by(DagRun.id.desc())


def _active_runs(session: Session) -> list[tuple[Any, bool]]:
    """Each with whether it is waiting: until its first task is over, it has yet to look at the crawl."""
    has_begun = select(TaskInstance.id).where(
        TaskInstance.dag_id == DagRun.dag_id,
        TaskInstance.run_id == DagRun.run_id,
        TaskInstance.task_id == "inject",
        TaskInstance.state.in_(("success", "skipped", "failed")),
    )
    query = _newest_first().add_columns(has_begun.exists().label("has_begun")).where(DagRun.state.in_(_ACTIVE))
    return [(run, not run.has_begun) for run in session.execute(query)]


def _crawl_of(run: Any) -> str:
    return str((run.conf or {}).get("name"))
