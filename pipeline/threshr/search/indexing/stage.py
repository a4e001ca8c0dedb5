"""Index: send new, changed and deleted pages to the search back end, and record how far it has got."""

import logging
from dataclasses import replace
from itertools import islice

from threshr.errors import IndexUnavailableError
from threshr.execution.cpu_meter import CpuMeter
from threshr.execution.workspace import Workspace
from threshr.records.reports import IndexReport
from threshr.search.indexing.pages import StoredPages
from threshr.search.indexing.state import IndexChanges, IndexState
from threshr.store.tables import Tables

_MAX_REPORTED = 10
log = logging.getLogger(__name__)


def index(workspace: Workspace, *, embed: bool = True) -> IndexReport:
    """In mid-crawl a page's text may change until its host's template is learnt, so embedding may be left for later."""
    with CpuMeter() as meter, workspace.tables() as tables:
        try:
            state = IndexState(workspace, tables)
            state.check_owner()
            if state.applied is not None:
                report = _send_changes(workspace, state, tables)
            else:
                if state.record:
                    why = state.mismatch() or state.outdated()
                    log.warning("Building the index anew, from the stored pages: %s.", why)
                report = _rebuild(workspace, state, tables)
        except IndexUnavailableError as error:
            log.info("The index cannot be written now: %s", error)
            return IndexReport(unavailable=str(error), cpu_seconds=meter.seconds)
        if embed:
            report = _with_embeddings(workspace, report)
        log.debug("index took %.2f CPU s.", meter.seconds)
        return replace(report, cpu_seconds=meter.seconds)


def reindex(workspace: Workspace) -> IndexReport:
    """Build the index anew from the crawl's folder, and swap it in."""
    with CpuMeter() as meter, workspace.tables() as tables:
        state = IndexState(workspace, tables)
        state.check_owner()
        report = _with_embeddings(workspace, _rebuild(workspace, state, tables))
        return replace(report, cpu_seconds=meter.seconds)


def _with_embeddings(workspace: Workspace, report: IndexReport) -> IndexReport:
    """It follows the words, which can be searched meanwhile."""
    if not workspace.settings.search.semantic:
        return report
    from threshr.search.indexing.embeddings import update_embeddings  # late, since it loads NumPy

    with workspace.tables() as tables:  # its own, since it too makes `pages_to_send`
        return replace(report, embedded=update_embeddings(workspace, tables))


def _send_changes(workspace: Workspace, state: IndexState, tables: Tables) -> IndexReport:
    changes = state.changes()
    if not changes.count:
        state.confirm(())
        return IndexReport()
    boosts = dict(tables.select(changes.rows, "url, boost", "action = 'boost'"))
    deletes = tables.column(changes.rows, "url", "action = 'delete'")
    upserts = StoredPages(tables, workspace.workers, changes.rows) if changes.upserts else ()
    state.begin_sending()
    failures = state.backend.apply(upserts, boosts, deletes, changes.median_boost)
    state.confirm(failures)
    return _report(changes, failures)


def _rebuild(workspace: Workspace, state: IndexState, tables: Tables) -> IndexReport:
    changes = state.all_pages()
    failures = state.rebuild(StoredPages(tables, workspace.workers, changes.rows), changes.median_boost)
    state.confirm(failures)
    workspace.folder.storage.delete("ledgers")  # where earlier releases noted what an index held
    return _report(changes, failures)


def _report(changes: IndexChanges, failures: dict[str, str]) -> IndexReport:
    examples = dict(islice(failures.items(), _MAX_REPORTED))
    report = IndexReport(changes.upserts, changes.boosts, changes.deletes, len(failures), examples)
    log.info(
        "Sent the index %d pages, %d boosts and %d deletions; it refused %d.",
        *(report.upserts, report.boosts, report.deletes, report.failed),
    )
    return report
