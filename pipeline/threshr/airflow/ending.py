"""How a DAG run ends. It loads no DuckDB, so that a run which was stopped frees its crawl quickly."""

from collections.abc import Mapping

from threshr.airflow.expected_runs import forget_runs
from threshr.store.folder import CrawlFolder
from threshr.store.lease import is_held_by, release_lease
from threshr.store.segments import open_segments


def lease_owner(run_id: str) -> str:
    return f"the Airflow run {run_id}"


def free_crawl(folder: CrawlFolder, run_id: str) -> None:
    """Stop the run's fetch tasks, which on a Dask cluster outlive a killed Airflow task, and give up its lease."""
    if is_held_by(folder, lease_owner(run_id)):
        for segment in open_segments(folder, folder.head()):
            segment.send("stop")
        release_lease(folder, lease_owner(run_id))
    forget_runs(folder, run_id)


def unfinished(states: Mapping[str, str | None], *, has_closed: bool, has_following: bool) -> str:
    """Why a run with these task states did not do all its work, or "" if it did."""
    if failed := [task for task, state in states.items() if state == "failed"]:
        return f"The task {failed[0]} failed, or was marked as failed. Its log has the cause."
    is_closed = has_closed or states.get("index") == "success"
    if not is_closed or (has_following and states.get("next_round") != "success"):
        return "The run was stopped before its end. The next run goes on from what it saved."
    return ""
