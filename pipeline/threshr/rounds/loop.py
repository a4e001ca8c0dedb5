"""A run: apply changes, run rounds while anything is due, and finish. Airflow gives each round its own DAG run."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple
from datetime import datetime

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import budgets_of
from threshr.records.reports import FetchReport, IndexReport, ParseReport, Progress, StageReport, UpdateReport
from threshr.rounds.changes import apply_changes
from threshr.rounds.figures import store_figures, with_kept_layouts
from threshr.rounds.opening import close_open_rounds, first_open_round, open_round
from threshr.rounds.pending_work import PendingWork
from threshr.rounds.round import Round
from threshr.rounds.writing import reload_settings
from threshr.scoring.pagerank import commit_pagerank
from threshr.search.indexing.stage import index
from threshr.store.compaction import compact
from threshr.store.pause import paused_since
from threshr.store.segments import STAGE_NAMES, RoundKind, Segment
from threshr.store.shell_tables import write_table_views

INDEX_SECONDS = 20  # rounds quicker than this share one pass of the index
# Nothing is fetched during a pass, so one of more pages than this waits longer.
SHORT_PASS_PAGES, LONG_PASS_INDEX_SECONDS = 1000, 300
# Most pages are indexed again once their anchors are known. A run that has spent less than this share of its time
# fetching is short of CPU, so it waits for that.
MIN_FETCHING_SHARE = 0.25
log = logging.getLogger(__name__)


class Run:
    """The caller holds the lease. `as_of` and `rounds` go on with a run that another process began."""

    def __init__(
        self, workspace: Workspace, max_rounds: float = math.inf, *, as_of: datetime | None = None, rounds: int = 0
    ) -> None:
        self._workspace, self._max_rounds = workspace, max_rounds
        self._max_seconds = workspace.settings.scope.max_seconds or math.inf
        # What was due when the run began is fetched, so a failed URL waits for the next run.
        self.as_of = as_of or workspace.clock()
        # From here on by the monotonic clock, which does not jump.
        self._began = time.monotonic() - max((workspace.clock() - self.as_of).total_seconds(), 0)
        self.deadline = self._began + self._max_seconds
        self.rounds, self.totals, self.indexed = rounds, UpdateReport(), IndexReport()
        self._answered, self._fetch_seconds, self._indexed_at = 0, 0.0, 0.0
        self._answered_when_indexed = 0
        self._has_announced_upgrade = False

    def to_the_end(self, on_progress: Callable[[Progress], None] = lambda progress: None) -> None:
        has_listed = False
        if self._may_fetch() and not self._workspace.folder.head().rounds:  # a later run may find no new page
            from threshr.outline.language import load_model_meanwhile

            load_model_meanwhile()
        while self.has_another_round(is_likely=has_listed):
            if self._is_time_to_index():
                self.index_so_far()
            has_listed = self._fetch_round(self.open_round(), on_progress)
        on_progress(Progress(self._workspace.folder.head().rounds, "index", self._answered, 0))
        self.finish()

    def has_another_round(self, *, is_likely: bool = False) -> bool:
        """Do all that comes before the next round that fetches, and say whether there is one.

        If one `is_likely`, generate may find out. A round that lists nothing is the catch-up that would have followed.
        """
        workspace = self._workspace
        reload_settings(workspace)
        if not self._has_announced_upgrade:
            self._announce_upgrade()
        if first_open_round(workspace) and self._may_fetch():
            return True
        while segment := first_open_round(workspace):
            close_open_rounds(workspace, self.deadline)
            self.count_round(segment)
        apply_changes(workspace)
        with self._pending() as pending:
            must_catch_up = pending.has_unjudged_links or (self._may_fetch() and pending.is_far_behind)
            if not must_catch_up and self._may_fetch() and (is_likely or pending.has_due_urls):
                return True
        self.catch_up()  # which may find more
        with self._pending() as pending:
            return self._may_fetch() and pending.has_due_urls

    def open_round(self) -> Segment:
        return first_open_round(self._workspace) or open_round(self._workspace, self.as_of)

    def count_round(self, segment: Segment) -> None:
        fetched = segment.report("fetch", FetchReport) or FetchReport()
        updated = segment.report("update", UpdateReport) or UpdateReport()
        self.totals = UpdateReport(*map(sum, zip(astuple(self.totals), astuple(updated), strict=True)))
        self.rounds += updated.listed > 0
        self._answered += fetched.answered
        self._fetch_seconds += fetched.seconds

    def catch_up(self) -> None:
        """Run rounds that fetch nothing, until they have done the work that the others put off."""
        while True:
            with self._pending() as pending:
                if not pending.needs_catch_up:
                    return
            segment = open_round(self._workspace, self.as_of, RoundKind.CATCH_UP)
            close_open_rounds(self._workspace, self.deadline)
            reparsed = (segment.report("parse", ParseReport) or ParseReport()).reparsed
            if self._workspace.folder.head().is_caught_up and not reparsed:
                return  # what is still pending, such as a template when the time is up, is for the next run

    def index_so_far(self) -> None:
        """A page's text may change until its host's template is learnt, so embedding waits for a catch-up."""
        self.indexed = index(self._workspace, embed=self._workspace.folder.head().is_caught_up)
        self._indexed_at, self._answered_when_indexed = self.elapsed, self._answered

    def finish(self) -> None:
        with self._pending() as pending:
            if pending.needs_ranking:
                commit_pagerank(pending.tables)
        with self._pending() as pending:
            if pending.needs_compaction:
                compact(pending.tables)
        with self._pending() as pending:
            tables = with_kept_layouts(pending.tables)
            if not pending.open_round:
                store_figures(tables)
            write_table_views(tables)
        self.indexed = index(self._workspace)

    def show_tables(self) -> None:
        """Bring the views of the crawl's tables in crawl.duckdb up to date."""
        with self._workspace.tables() as tables:
            write_table_views(tables)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def reached_limits(self, due: int) -> tuple[str, ...]:
        """The limit that ended the run with `due` URLs left, if one did, in words."""
        if paused_since(self._workspace.folder):
            return (f"the crawl is paused, with {due:,} URLs due; `threshr resume` ends the pause",)
        if due and self.elapsed >= self._max_seconds:
            return (f"scope.max_seconds = {self._max_seconds:g} is over, with {due:,} URLs due",)
        if due and self.rounds >= self._max_rounds:
            return (f"the limit of {self._max_rounds:g} rounds is reached, with {due:,} URLs due",)
        return ()

    def _is_time_to_index(self) -> bool:
        is_short = self._answered - self._answered_when_indexed <= SHORT_PASS_PAGES
        is_due = self.elapsed - self._indexed_at >= (INDEX_SECONDS if is_short else LONG_PASS_INDEX_SECONDS)
        return is_due and self._fetch_seconds >= MIN_FETCHING_SHARE * self.elapsed

    def _may_fetch(self) -> bool:
        is_within_limits = self.rounds < self._max_rounds and self.elapsed < self._max_seconds
        return is_within_limits and not paused_since(self._workspace.folder)

    @contextmanager
    def _pending(self) -> Iterator[PendingWork]:
        with self._workspace.tables() as tables:
            yield PendingWork(self._workspace, tables, self.as_of)

    def _announce_upgrade(self) -> None:
        self._has_announced_upgrade = True
        with self._pending() as pending:
            if count := pending.parsing.pages_of_other_versions:
                message = "%s pages were parsed by another version of threshr. They are parsed again, unfetched."
                log.warning(message, f"{count:,}")

    def _fetch_round(self, segment: Segment, on_progress: Callable[[Progress], None]) -> bool:
        """Returns whether it listed any URL."""
        from threshr.rounds.order import open_round_context, run_stage  # late, which spares an idle run

        def report(round_: Round, stage: str, answered: int) -> None:
            on_progress(Progress(round_.plan.round, stage, self._answered + answered, max(due - answered, 0)))

        with open_round_context(self._workspace, segment, self.deadline) as round_:
            listed = run_stage(round_, "generate")
            if round_.listed.due and not round_.listed.urls:
                raise RuntimeError(f"no due URL could be listed: {listed}")
            due = min(round_.listed.due, max(round_.listed.urls, budgets_of(round_.crawl).total))
            round_.on_progress = lambda answered: report(round_, "fetch", answered)
            for name in STAGE_NAMES[1:]:
                report(round_, name, (segment.report("fetch", FetchReport) or FetchReport()).answered)
                run_stage(round_, name)
        self.count_round(segment)
        return not round_.is_catch_up


def catch_up(workspace: Workspace) -> IndexReport:
    """Finish pending parsing, scoring and indexing. Fetches nothing."""
    run = Run(workspace, max_rounds=0)
    run.to_the_end()
    return run.indexed


def run_one_stage(workspace: Workspace, name: str) -> StageReport | IndexReport:
    """One stage, as a command of its own. `generate` opens a round if none is open."""
    from threshr.rounds.order import open_round_context, run_stage

    run, segment = Run(workspace), first_open_round(workspace)
    if name == "index":
        if segment is None:
            run.catch_up()
            run.show_tables()
        return index(workspace)
    if segment is None:
        if name != "generate":
            raise UsageError("no round is open.", "run `threshr generate` first, or `threshr crawl` for every stage.")
        run.has_another_round()
    with open_round_context(workspace, run.open_round()) as round_:
        return run_stage(round_, name)
