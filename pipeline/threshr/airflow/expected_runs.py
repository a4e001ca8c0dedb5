"""The DAG runs that were started for a crawl. It lists them, since a task can ask Airflow about a run only by id."""

from collections.abc import Callable

from threshr.airflow.run_ids import digest
from threshr.store.folder import CrawlFolder

CountActive = Callable[[list[str]], int]  # how many of these runs are queued or running
_FOLDER = "state/airflow-runs"


def expect_run(folder: CrawlFolder, run_id: str) -> None:
    folder.write_record(_name(run_id), run_id)


def forget_runs(folder: CrawlFolder, *run_ids: str) -> None:
    folder.storage.delete(*map(_name, run_ids))


def has_active_run(folder: CrawlFolder, count_active: CountActive, *, other_than: str = "") -> bool:
    names = (name for name in folder.storage.names(_FOLDER) if name.endswith(".json"))
    run_ids = [run_id for name in names if (run_id := folder.read_record(name, str)) and run_id != other_than]
    if run_ids and count_active(run_ids):
        return True
    if run_ids:  # they were deleted, or marked as ended, before they could say so
        forget_runs(folder, *run_ids)
    return False


def _name(run_id: str) -> str:
    return f"{_FOLDER}/{digest(run_id)}.json"
