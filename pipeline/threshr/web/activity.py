"""What a crawl is doing just now. Its tile, its overview and its buttons all go by this."""

from dataclasses import dataclass, replace
from typing import Literal

from threshr.records.reports import GenerateReport, Status
from threshr.store.folder import CrawlFolder
from threshr.store.lease import current_holder
from threshr.store.partitions import answered_so_far
from threshr.store.pause import paused_since
from threshr.store.segments import open_segments
from threshr.store.unfinished_run import unfinished_run
from threshr.web.runner import Runs

State = Literal["running", "pausing", "paused", "waiting", "interrupted", "idle"]


@dataclass(frozen=True)
class OpenRound:
    number: int  # that it will have if it lists any URL
    stage: str
    listed: int
    answered: int  # of those


@dataclass(frozen=True)
class Activity:
    state: State
    runs: Runs
    open_round: OpenRound | None
    is_unfinished: bool  # a run has begun, and has not reached its end
    overrides: tuple[str, ...]  # that run's
    rounds_left: int | None

    def due(self, status: Status) -> int:
        """A status is of the last commit, which knows nothing of the open round."""
        return max(status.due - (self.open_round.answered if self.open_round else 0), 0)

    def has_failed(self, status: Status) -> bool:
        """Whether the runner's last run failed, with no round since, as a command may have run."""
        failed_at = self.runs.failed_at
        return bool(failed_at and not (status.last_round_at and status.last_round_at > failed_at))


def activity_of(folder: CrawlFolder, runs: Runs | None) -> Activity:
    runs, is_written = runs or Runs(), bool(current_holder(folder))
    run, open_round = unfinished_run(folder), _open_round(folder)
    terms = (run.overrides, run.rounds_left(folder)) if run else ((), None)
    idle = Activity("idle", runs, open_round, bool(run or open_round), *terms)
    if paused_since(folder):
        return replace(idle, state="pausing" if is_written else "paused")
    if is_written:
        return replace(idle, state="running")
    if runs.is_waiting:
        return replace(idle, state="waiting")
    if idle.is_unfinished:  # Airflow's runs give up the lease between rounds, and before a retry
        return replace(idle, state="running" if runs.is_active else "interrupted")
    return idle


def _open_round(folder: CrawlFolder) -> OpenRound | None:
    for segment in open_segments(folder, folder.head()):
        if (plan := segment.plan()) and (stage := segment.next_stage()):
            listed = segment.report("generate", GenerateReport) or GenerateReport()
            answered = min(answered_so_far(segment), listed.urls)  # an earlier release counted redirects too
            return OpenRound(plan.round, stage, listed.urls, answered)
    return None
