"""A run: carry out one step after another. The command line loops over rounds; Airflow gives each its own DAG run."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import astuple, replace
from datetime import timedelta

from threshr.execution.round import Round
from threshr.execution.workspace import Workspace
from threshr.frontier.changes import apply_changes
from threshr.frontier.ranges.upkeep import keep_up, queue_held_back_urls
from threshr.records.reports import (
    FetchReport,
    GenerateReport,
    IndexReport,
    ParseReport,
    Progress,
    StageReport,
    UpdateReport,
)
from threshr.runner.next_step import Limits, RunState, Step, index_step, may_fetch, next_step
from threshr.runner.pending_work import PendingWork
from threshr.runner.rounds import first_open_round, open_round
from threshr.runner.writing import reload_settings
from threshr.scoring.filters import ScoringChain
from threshr.scoring.pagerank import commit_pagerank
from threshr.stages.index import index
from threshr.store.compaction import compact
from threshr.store.pause import paused_since
from threshr.store.segments import STAGE_NAMES, RoundKind, Segment

_BEFORE_A_ROUND = (Step.APPLY_CHANGES, Step.JUDGE_LINKS, Step.KEEP_UP_RANGES, Step.QUEUE_HELD_BACK_URLS)
_THAT_PARSE = (Step.FETCH_ROUND, Step.CLOSE_ROUND, Step.CATCH_UP, Step.JUDGE_LINKS)
log = logging.getLogger(__name__)


class Run:
    """The caller holds the lease. Give `state` to go on with a run that another process began."""

    def __init__(
        self,
        workspace: Workspace,
        limits: Limits,
        state: RunState | None = None,
        on_progress: Callable[[Progress], None] = lambda progress: None,
    ) -> None:
        self._workspace, self._on_progress = workspace, on_progress
        self._limits = replace(limits, seconds=workspace.settings.scope.max_seconds or math.inf)
        self.state = state or RunState(workspace.clock())
        # From here on by the monotonic clock, which does not jump.
        self._began = time.monotonic() - max((workspace.clock() - self.state.as_of).total_seconds(), 0)
        self._has_announced_upgrade = False
        self.totals, self.indexed = UpdateReport(), IndexReport()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def reached_limits(self, due: int) -> tuple[str, ...]:
        """The limit that ended the run with `due` URLs left, if one did, in words."""
        if paused_since(self._workspace.folder):
            return (f"the crawl is paused, with {due:,} URLs due; `threshr resume` ends the pause",)
        if due and self.elapsed >= self._limits.seconds:
            return (f"scope.max_seconds = {self._limits.seconds:g} is over, with {due:,} URLs due",)
        if due and self.state.rounds >= self._limits.rounds:
            return (f"the limit of {self._limits.rounds:g} rounds is reached, with {due:,} URLs due",)
        return ()

    def to_the_end(self) -> None:
        while self.advance() is Step.FETCH_ROUND:
            self._fetch_round()

    def advance(self) -> Step:
        """Take every step up to the next round that fetches, and return FETCH_ROUND, or DONE if none follows."""
        while (step := self._next_step()) not in (Step.FETCH_ROUND, Step.DONE):
            self._take(step)
        return step

    def begin_round(self) -> Segment | None:
        """The round to fetch now, which is opened if need be, or None if there is nothing to fetch."""
        while (step := self._next_step()) in _BEFORE_A_ROUND:
            self._take(step)
        return self._round_to_fetch() if step is Step.FETCH_ROUND else None

    def run_stage(self, segment: Segment, name: str) -> StageReport:
        """One stage of an open round, for an orchestrator that gives each its own process."""
        from threshr.runner.prefetch import prefetching
        from threshr.stages.order import open_round_context, run_stage

        with open_round_context(self._workspace, segment, self._deadline) as round_:
            may_follow = name == "parse" == segment.next_stage() and self._may_fetch_another()
            with prefetching(round_, may_follow=may_follow):
                return run_stage(round_, name)

    def count_round(self, segment: Segment) -> None:
        """Add a finished round to the run's state."""
        listed = segment.report("generate", GenerateReport) or GenerateReport()
        fetched = segment.report("fetch", FetchReport) or FetchReport()
        updated = segment.report("update", UpdateReport) or UpdateReport()
        self.totals = UpdateReport(*map(sum, zip(astuple(self.totals), astuple(updated), strict=True)))
        self.state = replace(
            self.state,
            rounds=self.state.rounds + (listed.urls > 0),
            answered=self.state.answered + fetched.answered,
            fetch_seconds=self.state.fetch_seconds + fetched.seconds,
            # A round that could list none of the due URLs would repeat for ever.
            exhausted=frozenset([Step.FETCH_ROUND] if listed.due and not listed.urls else []),
        )

    @property
    def _deadline(self) -> float:
        return self._began + self._limits.seconds

    def _limits_now(self) -> Limits:
        return replace(self._limits, rounds=0) if paused_since(self._workspace.folder) else self._limits

    def _may_fetch_another(self) -> bool:
        return may_fetch(replace(self.state, rounds=self.state.rounds + 1), self._limits_now(), self.elapsed)

    def _next_step(self) -> Step:
        reload_settings(self._workspace)
        with self._workspace.tables() as tables:
            pending = PendingWork(self._workspace, tables, self.state.as_of)
            step = next_step(pending, self.state, self._limits_now(), self.elapsed)
            if not self._has_announced_upgrade and step in _THAT_PARSE:
                self._has_announced_upgrade = True
                if count := pending.parsing.pages_of_other_versions:
                    message = "%s pages were parsed by another version of threshr. They are parsed again, unfetched."
                    log.warning(message, f"{count:,}")
        log.debug("Next step: %s", step.name.lower())
        return step

    def _take(self, step: Step) -> None:
        workspace = self._workspace
        match step:
            case Step.APPLY_CHANGES:
                apply_changes(workspace)
                self.state = replace(self.state, exhausted=frozenset())
            case Step.KEEP_UP_RANGES:
                keep_up(workspace, self.state.as_of)
            case Step.QUEUE_HELD_BACK_URLS:
                queue_held_back_urls(workspace, self.state.as_of)
                self._exhaust(step)
            case Step.CLOSE_ROUND:
                segment = self._round_to_fetch()
                self._close(segment)
                self.count_round(segment)
            case Step.CATCH_UP | Step.JUDGE_LINKS:
                segment = open_round(workspace, self.state.as_of, RoundKind.CATCH_UP)
                self._close(segment)
                if not (
                    (segment.report("parse", ParseReport) or ParseReport()).reparsed or self._has_uncompared_pages()
                ):
                    self._exhaust(step)
            case Step.RANK:
                with workspace.tables() as tables:
                    commit_pagerank(tables, ScoringChain(workspace.settings))
            case Step.COMPACT:
                with workspace.tables() as tables:
                    compact(tables, workspace.clock() - timedelta(seconds=workspace.settings.recrawl.history_seconds))
                self._exhaust(step)
            case Step.INDEX_NEW_PAGES | Step.INDEX_ALL_SO_FAR | Step.FINAL_INDEX:
                self._index(step)

    def _has_uncompared_pages(self) -> bool:
        with self._workspace.tables() as tables:
            return tables.commit.is_split and tables.has_rows("hot_documents", "is_uncompared")

    def _exhaust(self, step: Step) -> None:
        self.state = replace(self.state, exhausted=self.state.exhausted | {step})

    def _index(self, step: Step) -> None:
        is_full = step is not Step.INDEX_NEW_PAGES
        if step is Step.FINAL_INDEX:
            self._on_progress(Progress(self._workspace.folder.head().rounds, "index", self.state.answered, 0))
            self._exhaust(step)
        self.indexed = index(self._workspace, embed=is_full)
        self.state = replace(
            self.state,
            indexed_rounds=self.state.rounds,
            indexed_at=self.elapsed,
            fully_indexed_at=self.elapsed if is_full else self.state.fully_indexed_at,
        )

    def _round_to_fetch(self) -> Segment:
        return first_open_round(self._workspace) or open_round(self._workspace, self.state.as_of)

    def _close(self, segment: Segment) -> None:
        from threshr.stages.order import close_round

        close_round(self._workspace, segment, self._deadline)

    def _fetch_round(self) -> None:
        from threshr.runner.prefetch import prefetching
        from threshr.stages.order import open_round_context, run_stage

        segment = self._round_to_fetch()
        with open_round_context(self._workspace, segment, self._deadline) as round_:
            run_stage(round_, "generate")
            round_.on_progress = lambda answered: self._report(round_, "fetch", answered)
            self._report(round_, "fetch", 0)
            run_stage(round_, "fetch")
            answered = (segment.report("fetch", FetchReport) or FetchReport()).answered
            with prefetching(round_, may_follow=self._may_fetch_another()) as is_fetching_ahead:
                for name in STAGE_NAMES[2:]:
                    self._report(round_, name, answered)
                    run_stage(round_, name)
                self.count_round(segment)
                if is_fetching_ahead and (step := index_step(self.state, self._limits, self.elapsed)):
                    self._index(step)

    def _report(self, round_: Round, stage: str, answered: int) -> None:
        self._on_progress(
            Progress(round_.plan.round, stage, self.state.answered + answered, round_.listed.due - answered)
        )


def catch_up(workspace: Workspace) -> IndexReport:
    """Finish pending parsing, scoring and indexing. Fetches nothing."""
    run = Run(workspace, Limits(rounds=0))
    run.to_the_end()
    return run.indexed
