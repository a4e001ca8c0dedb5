"""What each task does: take the crawl's lease and call the library. Imported only once a task runs."""

import hashlib
import logging
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import msgspec

from threshr.airflow.ending import lease_owner
from threshr.airflow.home import crawl_folder, crawl_names
from threshr.airflow.request import RECRAWL_DAG, ROUND_DAG, Chain, Request
from threshr.errors import CrawlBusyError, ThreshrError, UsageError
from threshr.execution.workspace import Workspace
from threshr.frontier.budgets import spent_budgets
from threshr.operations.create import FOCUSED_DEFAULTS, create
from threshr.operations.edits import mark_due, remove_seeds
from threshr.operations.health import failures
from threshr.operations.outcome import conclude
from threshr.operations.status import status
from threshr.operations.webhook import webhook_of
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
from threshr.store.lease import current_holder, release_lease
from threshr.store.location import Location
from threshr.store.pause import paused_since, refuse_if_paused
from threshr.store.segments import Segment
from threshr.urls.seeds import Seed

ROUND_SECONDS = 180  # longer than the command line's, since a DAG run costs some 15 s before any work
log = logging.getLogger(__name__)


class Opened(msgspec.Struct, frozen=True):
    segment: int | None
    chain: Chain
    injected: InjectReport


class Superseded(Exception):
    """Another DAG run is crawling, and this one has nothing to add."""


@dataclass(frozen=True)
class RoundRun:
    home: Location
    request: Request
    run_id: str

    def open(self, defaults: Mapping[str, Any]) -> Opened:
        """Create the crawl if need be, inject, and open a round. The lease is this run's from here on."""
        request, folder = self.request, self._folder
        seeds = self._create(defaults)
        prefix, unwanted = (request.refresh_prefix or "").strip(), request.urls_to_remove()
        if not request.chain and not unwanted:
            refuse_if_paused(folder)
        try:
            with self._writing(between_rounds=bool(request.refresh or prefix or unwanted)) as workspace:
                webhook_of(workspace.settings)
                injected = inject(workspace, seeds) if seeds else InjectReport()
                for url, reason in injected.refused.items():
                    log.warning("The seed %s will not be fetched: %s.", url, in_words(reason))
                if unwanted:
                    log.info("Removed %d seeds.", remove_seeds(workspace, unwanted))
                if request.refresh or prefix:
                    mark_due(workspace, [prefix] if prefix else None, prefix=True)
                    log.info("Every known page%s is due now.", f" under {prefix}" if prefix else "")
                chain = request.chain or Chain(workspace.clock())
                run = self._run(workspace, chain)
                segment = run.open_round() if run.has_another_round() else None
        except CrawlBusyError:
            # Only a chain that has not begun gives way. One that has waits its turn, and so is never cut short.
            if request.is_scheduled and (holder := current_holder(folder)) and holder.owner:
                raise Superseded(f"{holder} is crawling {request.name} already.") from None
            raise
        outcome = "A round is open." if segment else "It is paused." if paused_since(folder) else "Nothing is due."
        log.info("This is run %d of at most %d for %s. %s", chain.place, request.rounds, request.name, outcome)
        return Opened(segment.number if segment else None, chain, injected)

    def run_stage(self, opened: Opened, stage: str) -> StageReport:
        if report := report_if_over(self._folder, opened.segment, stage):
            log.info("There is nothing to do: this run has no open round.")
            return report
        assert opened.segment is not None
        with self._writing() as workspace:
            segment, deadline = Segment(workspace.folder, opened.segment), self._run(workspace, opened.chain).deadline
            with open_round_context(workspace, segment, deadline) as round_:
                return run_stage(round_, stage)

    def close(self, opened: Opened) -> tuple[IndexReport, dict[str, Any] | None]:
        """Index, take the other steps that come before the next round, and give up the lease.

        Also returns the DAG run that should follow, if one should.
        """
        with self._writing() as workspace:
            run = self._run(workspace, opened.chain)
            if opened.segment is not None:
                run.count_round(Segment(workspace.folder, opened.segment))
            if goes_on := run.has_another_round() and opened.chain.place < self.request.rounds:
                run.index_so_far()  # each DAG run takes long enough to be worth it
            else:
                run.finish()
                _log_outcome(conclude(workspace, status(workspace), run.indexed))
        release_lease(self._folder, lease_owner(self.run_id))
        chain = Chain(opened.chain.as_of, opened.chain.place + 1)
        return run.indexed, _run_for(self.request.followed_by(chain), self.run_id) if goes_on else None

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
        folder, urls, chosen = self._folder, self.request.urls(), self.request.settings()
        if not folder.exists():
            if not urls and "focus.like" not in chosen:
                raise UsageError(f'no crawl is called "{self.request.name}".', "give a seed to start one.")
            if not folder.storage.info(SETTINGS):
                own = {"fetch.round_seconds": ROUND_SECONDS, "index.name": f"threshr-{self.request.name}"}
                focused = FOCUSED_DEFAULTS if self.request.like else {}
                chosen = {**own, **focused, **_defaults_in_environment(), **defaults, **chosen}
        with explained_faults(folder):
            return create(folder, list(urls), chosen)

    @property
    def _folder(self) -> CrawlFolder:
        return CrawlFolder(crawl_folder(self.request.name, self.home))

    def _writing(self, *, between_rounds: bool = False) -> AbstractContextManager[Workspace]:
        workspace = Workspace.open(self._folder, self.request.settings())
        return writing(workspace, owner=lease_owner(self.run_id), between_rounds=between_rounds)

    def _run(self, workspace: Workspace, chain: Chain) -> Run:
        """A chain of DAG runs is one run."""
        return Run(workspace, self.request.rounds, as_of=chain.as_of, rounds=chain.place - 1)


def _log_outcome(outcome: RunOutcome) -> None:
    log.info("%s", outcome.changes_in_words())
    for problem in outcome.problems:
        log.warning("New problem: %s.", printable(problem))
    if outcome.webhook_failure:
        log.warning("%s.", outcome.webhook_failure)


def recrawl_runs(home: Location, rounds: int, run_id: str, after: str = "", limit: int = 1024) -> list[dict[str, Any]]:
    """A first run for each crawl that has work pending, from the name after `after` on.

    Airflow maps a task over at most `limit` items. Past that, the last one starts another recrawl for the rest.
    """
    chain = Chain(datetime.now(UTC))
    pending = (name for name in crawl_names(home) if name > after and _has_pending_work(crawl_folder(name, home)))
    names = list(islice(pending, limit + 1))
    started = names if len(names) <= limit else names[: limit - 1]
    runs = [
        _run_for(Request(name, rounds=rounds, chain=chain), run_id) | {"trigger_dag_id": ROUND_DAG} for name in started
    ]
    log.info("Crawls with work pending: %s.", ", ".join(started) or "none")
    if len(started) < len(names):
        rest = {"trigger_run_id": f"rest__{_digest(run_id)}", "conf": {"after": started[-1]}}
        runs.append(rest | {"trigger_dag_id": RECRAWL_DAG})
    return runs


def _defaults_in_environment() -> dict[str, Any]:
    try:
        return msgspec.json.decode(os.environ.get("THRESHR_DEFAULTS") or "{}", type=dict[str, Any])
    except msgspec.MsgspecError as error:
        raise UsageError(f"{error}.", 'write it as {"fetch.delay": 2}.', "THRESHR_DEFAULTS") from None


def _has_pending_work(location: Location) -> bool:
    folder = CrawlFolder(location)
    try:
        if paused_since(folder):
            return False
        workspace = Workspace.open(folder)
        with workspace.reading() as tables:
            return not current_holder(folder) and bool(PendingWork(workspace, tables, workspace.clock()).in_words())
    except ThreshrError as error:
        log.warning("%s", error)
        return True  # its own run then fails in plain sight, and holds up no other crawl


def _run_for(request: Request, parent_run_id: str) -> dict[str, Any]:
    """The id follows from the parent's, so that a parent that is cleared starts no second run."""
    place = request.chain.place if request.chain else 1
    run_id = f"{request.name}__{place}__{_digest(parent_run_id)}"
    return {"trigger_run_id": run_id, "conf": msgspec.to_builtins(request)}


def _digest(run_id: str) -> str:
    return hashlib.sha256(run_id.encode()).hexdigest()[:12]
