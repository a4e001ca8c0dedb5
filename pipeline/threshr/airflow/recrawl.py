"""Choose the crawls for which the schedule starts a chain."""

import logging
from itertools import islice
from typing import Any

import msgspec

from threshr.airflow.expected_runs import CountActive, expect_run, has_active_run
from threshr.airflow.home import crawl_folder, crawl_names
from threshr.airflow.request import RECRAWL_DAG, ROUND_DAG, Request
from threshr.airflow.run_ids import SCHEDULED, digest, first_run_id
from threshr.errors import ThreshrError
from threshr.execution.workspace import Workspace
from threshr.rounds.pending_work import PendingWork
from threshr.store.folder import CrawlFolder
from threshr.store.lease import current_holder
from threshr.store.location import Location
from threshr.store.pause import paused_since
from threshr.store.unfinished_run import unfinished_run

log = logging.getLogger(__name__)


def recrawl_runs(
    home: Location, rounds: int, run_id: str, count_active: CountActive, after: str = "", limit: int = 1024
) -> list[dict[str, Any]]:
    """A first run for each crawl that has work pending and no run to do it, from the name after `after` on.

    Airflow maps a task over at most `limit` items. Past that, the last one starts another recrawl for the rest.
    """
    folders = (CrawlFolder(crawl_folder(name, home)) for name in crawl_names(home) if name > after)
    pending = list(islice((folder for folder in folders if _needs_run(folder, count_active)), limit + 1))
    started = pending if len(pending) <= limit else pending[: limit - 1]
    runs = [_first_run(folder, rounds, run_id) for folder in started]
    log.info("Crawls with work pending: %s.", ", ".join(folder.name for folder in started) or "none")
    if len(started) < len(pending):
        rest = {"trigger_run_id": f"rest__{digest(run_id)}", "conf": {"after": started[-1].name}}
        runs.append(rest | {"trigger_dag_id": RECRAWL_DAG})
    return runs


def _needs_run(folder: CrawlFolder, count_active: CountActive) -> bool:
    try:
        if paused_since(folder) or current_holder(folder) or has_active_run(folder, count_active):
            return False
        workspace = Workspace.open(folder)
        with workspace.reading() as tables:
            return bool(PendingWork(workspace, tables, workspace.clock()).in_words() or unfinished_run(folder))
    except ThreshrError as error:
        log.warning("%s", error)
        return True  # its own run then fails in plain sight, and holds up no other crawl


def _first_run(folder: CrawlFolder, rounds: int, parent_run_id: str) -> dict[str, Any]:
    request, run_id = Request(folder.name, rounds=rounds), first_run_id(folder.name, SCHEDULED, parent_run_id)
    try:
        expect_run(folder, run_id)
        request = request.going_on_with(unfinished_run(folder))
    except (ThreshrError, OSError) as error:  # its own run will meet that too
        log.warning("%s", error)
    return {"trigger_dag_id": ROUND_DAG, "trigger_run_id": run_id, "conf": msgspec.to_builtins(request)}
