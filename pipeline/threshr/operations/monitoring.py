"""A crawl's figures for a monitoring system."""

from dataclasses import dataclass

from threshr.errors import ThreshrError
from threshr.execution.workspace import Workspace
from threshr.operations.status import status
from threshr.records.reports import Status
from threshr.records.search import IndexRecord
from threshr.rounds.pending_work import PendingWork
from threshr.search import open_backend


@dataclass(frozen=True)
class Figures:
    status: Status
    failing: dict[str, int]  # URLs, by reason
    index_lag: int  # changes that the index has yet to get
    index_record: IndexRecord | None  # as it was before the lag was counted


def index_record(workspace: Workspace) -> IndexRecord | None:
    """None if there is none, or if the index cannot be asked, which the status reports."""
    try:
        return open_backend(workspace.settings, workspace.folder.index).record()
    except ThreshrError:
        return None


def figures_of(workspace: Workspace) -> Figures:
    record = index_record(workspace)
    with workspace.reading() as tables:
        failing = {row["reason"]: row["count"] for row in tables.rows("report/failing")}
        lag = PendingWork(workspace, tables, workspace.clock()).index_changes
    return Figures(status(workspace), failing, lag, record)
