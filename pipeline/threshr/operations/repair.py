"""Mend a damaged crawl: rebuild what is derived, make lost pages due again, and name what can be neither."""

from dataclasses import dataclass, field

import msgspec

from threshr.errors import DamagedCrawlError, ThreshrError
from threshr.execution.workspace import Workspace
from threshr.focus.marks import read_marks
from threshr.operations.verify import MAX_NAMED, damage_to_round, damaged_files, index_problems, problems_of
from threshr.records.reports import VerifyReport
from threshr.rounds.loop import catch_up
from threshr.rounds.writing import writing
from threshr.search.indexing.stage import reindex
from threshr.search.indexing.state import IndexState
from threshr.store.commits import PendingCommit, restore_head
from threshr.store.faults import explained_faults
from threshr.store.folder import MARKS, SETTINGS, CrawlFolder
from threshr.store.lease import hold_lease
from threshr.store.manifest import FORMAT_VERSION
from threshr.store.migrations import carry_over
from threshr.store.schemas import FORMAT_2
from threshr.store.segments import open_segments
from threshr.store.shell_views import rebuild_shell_views
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables

# What is gone for good with a table. The others are derived, or are learnt again as the crawl goes on.
_LOST_WITH = {
    "shard_urls": "the URLs' scores and schedules, which start afresh: every page is due",
    "documents": "the times at which pages changed",
    "host_figures": "the hosts' figures from the last run",
    "page_figures": "the pages' figures from the last run",
    "round_log": "the log of rounds",
    "change_log": "part of the history of changes",
    "page_versions": "part of the pages' earlier versions",
    "replaced_pages": "part of the view `versions`",
    "responses": "part of the fetch history",
}


@dataclass
class _Findings:
    repaired: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    pages_before: int | None = None


def repair(folder: CrawlFolder, overrides: dict[str, object]) -> VerifyReport:
    """It fetches nothing. Pages whose responses are lost come back with the next run."""
    before, findings = problems_of(folder, overrides), _Findings()
    if not before:
        return VerifyReport()
    with explained_faults(folder), hold_lease(folder):
        _repair_small_files(folder, findings)
        workspace = Workspace.open(folder, overrides)
        _repair_tables(workspace, findings)
    with writing(workspace, between_rounds=True):
        rebuild_shell_views(folder)
        catch_up(workspace)
        with workspace.tables() as tables:
            pages_after = tables.count("documents", "searchable")
            is_index_wrong = any(index_problems(workspace, tables))
        if is_index_wrong:
            reindex(workspace)
    remaining = problems_of(folder, overrides)
    mended = [problem for problem in before if problem not in remaining]
    repaired = (*mended, *findings.repaired)
    return VerifyReport(tuple(remaining), repaired, tuple(findings.lost), findings.pages_before, pages_after)


def _repair_small_files(folder: CrawlFolder, findings: _Findings) -> None:
    if lost_commits := restore_head(folder):
        findings.lost.append(f"the last {lost_commits} commits; what they fetched is due again")
    if folder.storage.info(SETTINGS) is None:
        folder.storage.write(SETTINGS, b"")
        findings.lost.append(f"the settings: {SETTINGS} is now empty")
    try:
        read_marks(folder)
    except DamagedCrawlError:
        folder.storage.write(f"{MARKS}.damaged", folder.storage.read(MARKS))
        folder.storage.delete(MARKS)
        findings.lost.append(f"the focus's marks; what is left of them is in {MARKS}.damaged")
    rounds = open_segments(folder, folder.head())
    if any(map(damage_to_round, rounds)):
        for segment in reversed(rounds):
            segment.discard()
        findings.repaired.append("the open round was dropped, and its URLs are due again")


def _repair_tables(workspace: Workspace, findings: _Findings) -> None:
    """Commit the whole files, with the rows of the damaged ones derived again or marked for the next rounds."""
    head = workspace.folder.head()
    damaged = damaged_files(workspace.folder, head.files)
    lost = {table: [file for file in files if file.name in damaged] for table, files in head.files.items()}
    hit = {_in_todays_format(table) for table, files in lost.items() if files}
    whole = {table: tuple(file for file in files if file.name not in damaged) for table, files in head.files.items()}
    with workspace.tables(msgspec.structs.replace(head, files=whole)) as tables:
        findings.lost += (what for table, what in _LOST_WITH.items() if table in hit)
        documents = tables["documents"]
        if "documents" not in hit:
            findings.pages_before = tables.count(documents, "searchable")
        else:
            findings.pages_before = _indexed_pages(workspace)
            has_lost_versions = "page_versions" in hit or head.format < FORMAT_VERSION
            documents = tables.make("documents_from_responses", has_lost_versions=has_lost_versions)
        found = tables.given(documents=documents)
        if not (hit or found.has_rows("lost_parses") or found.has_rows("lost_bodies")):
            return
        if "user_urls" in hit and "shard_urls" in hit:
            findings.lost.append("the seeds and the removals: inject the seeds again")
        urls = (
            tables.make("urls_from_documents", found_documents=documents) if "shard_urls" in hit else tables["crawldb"]
        )
        found = found.given(found_urls=urls)
        urls = found["urls_due_again"]
        _name_lost_bodies(found, urls, findings)
        commit = PendingCommit(tables)
        commit.replace("crawldb", urls)
        commit.replace("user_urls", tables.make("next_user_urls", later_urls=urls))
        if "models" in hit:
            commit.replace("models", tables.make("hosts_to_relearn", found_documents=documents))
        repaired = found.make(
            "repaired_documents",
            all_are_stale=bool(hit & {"models", "inbox", "shard_urls"}),  # parsing them again finds the links again
            segments_without_links=[
                number
                for table in ("outlinks", "sentences")
                for file in lost.get(table, ())
                for number in file.segments
            ],
            segments_without_anchors=[number for file in lost.get("inlink_anchors", ()) for number in file.segments],
        )
        commit.replace("documents", repaired)
        if hit & {"responses", "page_versions"} or head.format < FORMAT_VERSION:
            commit.replace("page_versions", tables.make("repaired_versions", found_documents=repaired))
        changes_after = commit.number if hit & {"documents", "change_log"} else head.changes_after
        upgrade = carry_over(tables, commit) if head.format < FORMAT_VERSION else {}
        commit.finish("repair", **upgrade, changes_after=changes_after, is_caught_up=False, rules="", focus="")


def _indexed_pages(workspace: Workspace) -> int | None:
    try:
        with workspace.reading() as tables:
            state = IndexState(workspace, tables)
            state.check_owner()
            return None if state.applied is None else sum(1 for _ in state.backend.page_urls())
    except ThreshrError:
        return None


def _in_todays_format(table: str) -> str:
    if table not in FORMAT_2:
        return table
    renamed = {"link_deltas": "inbox", "copied_user_urls": "user_urls"}
    return renamed.get(table, "documents" if "document" in table else "shard_urls")


def _name_lost_bodies(tables: Tables, urls: Relation, findings: _Findings) -> None:
    bodiless = set(tables.column("bodiless_pages", "url"))
    added = sorted(bodiless.intersection(tables.column(urls, "url", "is_added")))  # no fetch can bring them back
    findings.lost += (f"the added document {url}: add it again" for url in added[:MAX_NAMED])
    findings.lost += [f"{len(added) - MAX_NAMED:,} more added documents"] if len(added) > MAX_NAMED else []
    if due := len(bodiless) - len(added):
        findings.repaired.append(f"{due:,} pages are due again: run `threshr crawl`")
