"""Run a crawl in this process, and report on it."""

import logging
import math
from collections.abc import Callable

from threshr.execution.workspace import Workspace
from threshr.frontier.host_tables import unused_host_tables
from threshr.operations.health import Health
from threshr.operations.outcome import conclude
from threshr.operations.refusals import refusals
from threshr.operations.status import fetch_warnings, status, truncation_warnings
from threshr.operations.webhook import webhook_of
from threshr.records.reports import CrawlReport, LearntPattern, Progress
from threshr.rounds.loop import Run
from threshr.rounds.pending_work import PendingWork
from threshr.store.unfinished_run import begin_run, end_run

_MAX_PATTERNS = 5
_MAX_REFUSALS = 1000
log = logging.getLogger(__name__)


def run_crawl(
    workspace: Workspace, rounds: int | None = None, on_progress: Callable[[Progress], None] = lambda progress: None
) -> CrawlReport:
    """The caller holds the lease."""
    webhook_of(workspace.settings)  # so that a mistake in it shows before the crawl, and not after it
    with workspace.tables() as tables:
        announced = unused_host_tables(workspace.settings, tables)
    for warning in announced:  # at once, since the table may hold a delay or a rule
        log.warning(warning)
    run = Run(workspace, math.inf if rounds is None else rounds)
    begin_run(workspace.folder, workspace.loaded, run.as_of, rounds)
    run.to_the_end(on_progress)
    end_run(workspace.folder)
    at_end = status(workspace)
    outcome = conclude(workspace, at_end, run.indexed)
    with workspace.tables() as tables:
        due, now = PendingWork(workspace, tables, run.as_of).due_urls, workspace.clock()
        is_focused = workspace.settings.focus.is_set
        return CrawlReport(
            rounds=run.rounds,
            seconds=run.elapsed,
            totals=run.totals,
            index=run.indexed,
            pages=at_end.pages,
            due=due,
            skipped=at_end.skipped,
            errors=at_end.errors,
            paused_hosts=at_end.paused_hosts,
            warnings=(
                *Health(tables, now).dead_sites(),
                *fetch_warnings(tables),
                *truncation_warnings(tables),
                *(warning for warning in unused_host_tables(workspace.settings, tables) if warning not in announced),
            ),
            patterns=tuple(
                LearntPattern(**row) for row in tables.rows("report/learnt_patterns", max_rows=_MAX_PATTERNS)
            ),
            limits=(*run.reached_limits(due), *at_end.limits),
            relevant_pages=tables.count("pages", "searchable and is_relevant") if is_focused else None,
            refusals=refusals(tables)[:_MAX_REFUSALS],
            outcome=outcome,
        )
