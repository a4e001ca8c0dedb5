"""What each task does: take the crawl's lease and call the library. Imported only once a task runs."""

import logging
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import msgspec

from threshr.airflow.checks import check_request
from threshr.airflow.ending import lease_owner
from threshr.airflow.expected_runs import CountActive, expect_run, has_active_run
from threshr.airflow.home import crawl_folder
from threshr.airflow.request import Request
from threshr.airflow.run_ids import is_from_form, is_scheduled, next_run_id, place_in_chain
from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import spent_budgets
from threshr.operations.create import FOCUSED_DEFAULTS, create
from threshr.operations.edits import mark_due, remove_seeds
from threshr.operations.focus import add_examples
from threshr.operations.health import failures
from threshr.operations.outcome import conclude
from threshr.operations.status import status
from threshr.records.changes import RunOutcome
from threshr.records.printable import printable
from threshr.records.reasons import in_words
from threshr.records.reports import IndexReport, InjectReport, StageReport
from threshr.rounds.inject import inject
from threshr.rounds.loop import Run
from threshr.rounds.opening import report_if_over
from threshr.rounds.order import open_round_context, run_stage
from threshr.rounds.pending_work import PendingWork
from threshr.rounds.writing import writing
from threshr.store.faults import explained_faults
from threshr.store.folder import SETTINGS, CrawlFolder
from threshr.store.lease import release_lease
from threshr.store.location import Location
from threshr.store.pause import paused_since, refuse_if_paused
from threshr.store.segments import Segment
from threshr.store.unfinished_run import begin_run, end_run, unfinished_run
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import Seed, read_seeds

ROUND_SECONDS = 180  # longer than the command line's, since a DAG run costs some 15 s before any work
log = logging.getLogger(__name__)


class Opened(msgspec.Struct, frozen=True):
    segment: int | None
    as_of: datetime
    injected: InjectReport


class Superseded(Exception):
    """Another DAG run is crawling, and this one has nothing to add."""


@dataclass(frozen=True)
class RoundRun:
    home: Location
    request: Request
    run_id: str

    def open(self, defaults: Mapping[str, Any], count_active: CountActive) -> Opened:
        """Create the crawl if need be, inject, and open a round. The lease is this run's from here on."""
        request, folder, place = self.request, self._folder, place_in_chain(self.run_id)
        # Any other run was started before the pause. It saves what it was asked for, which Resume then fetches.
        if is_from_form(self.run_id) and not request.urls_to_remove():
            refuse_if_paused(folder)
        # Only a chain that has not begun gives way. One that has waits its turn, and so is never cut short.
        if is_scheduled(self.run_id) and has_active_run(folder, count_active, other_than=self.run_id):
            raise Superseded(f"Another run is crawling {request.name} already.")
        seeds = self._create(defaults)
        expect_run(folder, self.run_id)
        is_edited = request.refresh or request.prefix() or request.urls_to_remove()
        with self._writing(between_rounds=bool(is_edited)) as workspace:
            injected = self._edit(workspace, seeds)
            # A chain fetches what was due when it began, so a failed URL waits for a new one.
            begun = unfinished_run(folder) if place > 1 else None
            as_of = begun.as_of if begun else workspace.clock()
            begin_run(folder, workspace.loaded, as_of, request.rounds - place + 1)
            run = self._run(workspace, as_of)
            segment = run.open_round() if run.has_another_round() else None
        outcome = "A round is open." if segment else "It is paused." if paused_since(folder) else "Nothing is due."
        log.info("This is run %d of at most %d for %s. %s", place, request.rounds, request.name, outcome)
        return Opened(segment.number if segment else None, as_of, injected)

    def run_stage(self, opened: Opened, stage: str) -> StageReport:
        if report := report_if_over(self._folder, opened.segment, stage):
            log.info("There is nothing to do: this run has no open round.")
            return report
        assert opened.segment is not None
        with self._writing() as workspace:
            segment, deadline = Segment(workspace.folder, opened.segment), self._run(workspace, opened.as_of).deadline
            with open_round_context(workspace, segment, deadline) as round_:
                return run_stage(round_, stage)

    def close(self, opened: Opened) -> tuple[IndexReport, dict[str, Any] | None]:
        """Index, take the other steps that come before the next round, and give up the lease.

        Also returns the DAG run that should follow, if one should.
        """
        following = next_run_id(self.request.name, self.run_id)  # so a run that is cleared starts no second one
        with self._writing() as workspace:
            run = self._run(workspace, opened.as_of)
            if opened.segment is not None:
                run.count_round(Segment(workspace.folder, opened.segment))
            if goes_on := run.has_another_round() and place_in_chain(self.run_id) < self.request.rounds:
                run.index_so_far()  # each DAG run takes long enough to be worth it
                expect_run(self._folder, following)
            else:
                run.finish()
                end_run(self._folder)
                _log_outcome(conclude(workspace, status(workspace), run.indexed))
        release_lease(self._folder, lease_owner(self.run_id))
        conf = msgspec.to_builtins(self.request.followed())
        return run.indexed, {"trigger_run_id": following, "conf": conf} if goes_on else None

    def verdict(self, *, is_last: bool) -> list[str]:
        """Log where the crawl stands, and return any causes of failure. A round that another follows needs no page."""
        workspace = Workspace.open(self._folder, self.request.settings())
        is_paused, now = paused_since(workspace.folder), workspace.clock()
        with workspace.reading() as tables:
            pages, due = tables.count("documents", "searchable"), PendingWork(workspace, tables, now).due_urls
            outlook = "It is paused." if is_paused else "No round follows." if is_last else "Another round follows."
            log.info("The crawl holds %s searchable pages, and %s URLs are due. %s", f"{pages:,}", f"{due:,}", outlook)
            for limit in spent_budgets(tables):
                log.info("Stopped: %s.", limit)
            return failures(tables, now, must_have_pages=is_last and not is_paused)

    def _create(self, defaults: Mapping[str, Any]) -> list[Seed]:
        """Check the whole request, and create the crawl unless it exists."""
        request, folder = self.request, self._folder
        sources, chosen = request.sources(), request.settings()
        if request.like:
            chosen["focus.like"] = [seed.url for seed in read_seeds(sources, Normaliser())]
        if not folder.exists():
            if not sources and "focus.like" not in chosen:
                raise UsageError(f'no crawl is called "{request.name}".', "give a seed to start one.")
            if not folder.storage.info(SETTINGS):
                own = {"fetch.round_seconds": ROUND_SECONDS, "index.name": f"threshr-{request.name}"}
                focused = FOCUSED_DEFAULTS if request.like else {}
                chosen = {**own, **focused, **_defaults_in_environment(), **defaults, **chosen}
        with explained_faults(folder):
            return create(folder, list(sources), chosen, partial(check_request, request, folder))

    def _edit(self, workspace: Workspace, seeds: list[Seed]) -> InjectReport:
        request, prefix = self.request, self.request.prefix()
        if request.like:
            add_examples(workspace, [seed.url for seed in read_seeds(request.sources(), Normaliser())])
        injected = inject(workspace, seeds) if seeds else InjectReport()
        for url, reason in injected.refused.items():
            log.warning("The seed %s will not be fetched: %s.", url, in_words(reason))
        if unwanted := request.urls_to_remove():
            log.info("Removed %d seeds.", remove_seeds(workspace, unwanted))
        if request.refresh or prefix:
            mark_due(workspace, [prefix] if prefix else None, prefix=True)
            log.info("Every known page%s is due now.", f" under {prefix}" if prefix else "")
        return injected

    @property
    def _folder(self) -> CrawlFolder:
        return CrawlFolder(crawl_folder(self.request.name, self.home))

    def _writing(self, *, between_rounds: bool = False) -> AbstractContextManager[Workspace]:
        workspace = Workspace.open(self._folder, self.request.settings())
        return writing(workspace, owner=lease_owner(self.run_id), between_rounds=between_rounds)

    def _run(self, workspace: Workspace, as_of: datetime) -> Run:
        """A chain of DAG runs is one run."""
        return Run(workspace, self.request.rounds, as_of=as_of, rounds=place_in_chain(self.run_id) - 1)


def _log_outcome(outcome: RunOutcome) -> None:
    log.info("%s", outcome.changes_in_words())
    for problem in outcome.problems:
        log.warning("New problem: %s.", printable(problem))
    if outcome.webhook_failure:
        log.warning("%s.", outcome.webhook_failure)


def _defaults_in_environment() -> dict[str, Any]:
    try:
        return msgspec.json.decode(os.environ.get("THRESHR_DEFAULTS") or "{}", type=dict[str, Any])
    except msgspec.MsgspecError as error:
        raise UsageError(f"{error}.", 'write it as {"fetch.delay": 2}.', "THRESHR_DEFAULTS") from None
