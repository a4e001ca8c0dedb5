"""Mend a damaged crawl: rebuild what is derived, make lost pages due again, and name what can be neither."""

from dataclasses import dataclass, field

from threshr.errors import DamagedCrawlError
from threshr.execution.workspace import Workspace
from threshr.frontier.marks import read_marks
from threshr.operations.verify import MAX_NAMED, damage_to_round, damaged_files, index_problems, problems_of
from threshr.records.reports import VerifyReport
from threshr.runner.loop import catch_up
from threshr.runner.writing import writing
from threshr.stages.index import reindex
from threshr.store.commits import PendingCommit, restore_head
from threshr.store.faults import explained_faults
from threshr.store.folder import MARKS, SETTINGS, CrawlFolder
from threshr.store.lease import hold_lease
from threshr.store.manifest import Files
from threshr.store.schemas import DELTAS, RANGE_TABLES, SEGMENT
from threshr.store.segments import open_segments
from threshr.store.shell_views import rebuild_shell_views
from threshr.store.tables import Tables

# What is gone for good with a table. The others are derived, or are learnt again as the crawl goes on.
_LOST_WITH = {
    "crawldb": "the URLs' scores and schedules, which start afresh: every page is due",
    "documents": "the times at which pages changed",
    "round_log": "the log of rounds",
    "change_log": "part of the history of changes",
    "responses": "part of the fetch history",
}


_PARTS = {
    "crawldb": ("hot_urls", "range_urls", "url_deltas"),
    "documents": ("hot_documents", "range_documents", "document_deltas"),
}


@dataclass
class _Findings:
    repaired: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)


def repair(folder: CrawlFolder, overrides: dict[str, object]) -> VerifyReport:
    """It fetches nothing. Pages whose responses are lost come back with the next run."""
    before, findings = problems_of(folder, overrides), _Findings()
    if not before:
        return VerifyReport()
    with explained_faults(folder), hold_lease(folder):
        _repair_small_files(folder, findings)
        workspace = Workspace.open(folder, overrides)
        with workspace.tables() as tables:
            _repair_tables(workspace, tables, findings)
    with writing(workspace, between_rounds=True):
        rebuild_shell_views(folder)
        catch_up(workspace)
        with workspace.tables() as tables:
            is_index_wrong = any(index_problems(workspace, tables))
        if is_index_wrong:
            reindex(workspace)
    remaining = problems_of(folder, overrides)
    mended = [problem for problem in before if problem not in remaining]
    return VerifyReport(tuple(remaining), (*mended, *findings.repaired), tuple(findings.lost))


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


def _repair_tables(workspace: Workspace, tables: Tables, findings: _Findings) -> None:
    """Commit the whole files, with the rows of the damaged ones derived again or marked for the next rounds."""
    damaged, commit = damaged_files(workspace.folder, tables.commit.files), PendingCommit(tables)
    whole: Files = {table: tuple(f for f in files if f.name not in damaged) for table, files in commit.files.items()}
    hit = {table for table, files in commit.files.items() if files != whole[table]}
    hit |= {whole_table for whole_table, parts in _PARTS.items() if hit & {*parts, "url_ranges", "settlements"}}
    commit.files = whole | {part: () for table in hit & _PARTS.keys() for part in _PARTS[table]}
    if hit >= _PARTS.keys():
        commit.files |= dict.fromkeys(("url_ranges", "settlements", *RANGE_TABLES, *DELTAS), ())
    findings.lost += (what for table, what in _LOST_WITH.items() if table in hit)
    segments = {table: commit.read(table) for table in SEGMENT}
    if "documents" in hit:
        inputs = {
            "responses": segments["responses"],
            "crawldb": commit.read("crawldb"),
            "documents": commit.read("documents"),
        }
        commit.replace(
            "documents", tables.make("repair/documents_from_responses", **inputs, has_urls="crawldb" not in hit)
        )
    documents = commit.read("documents")
    lost_parses = tables.make("verify/lost_parses", documents=documents, parses=segments["parses"])
    lost_bodies = tables.make("verify/lost_bodies", documents=documents, responses=segments["responses"])
    if not (hit or tables.has_rows(lost_parses) or tables.has_rows(lost_bodies)):
        return
    now = workspace.clock()
    if "crawldb" in hit:
        if "user_urls" in hit:
            findings.lost.append("the seeds and the removals: inject the seeds again")
        urls = tables.make(
            "repair/urls_from_documents", user_urls=commit.read("user_urls"), documents=documents, now=now
        )
        commit.replace("crawldb", urls)
    added = tables.column(tables.view("repair/lost_added_documents", crawldb=commit.read("crawldb")), "url")
    findings.lost += (f"the added document {url}: add it again" for url in sorted(added)[:MAX_NAMED])
    findings.lost += [f"{len(added) - MAX_NAMED:,} more added documents"] if len(added) > MAX_NAMED else []
    if due := tables.count(lost_bodies) - len(added):
        findings.repaired.append(f"{due:,} pages are due again: run `threshr crawl`")
    urls = commit.replace("crawldb", tables.make("repair/urls_due_again", crawldb=commit.read("crawldb"), now=now))
    commit.replace("user_urls", tables.view("shared/urls_from_user", known_urls=urls))
    if "models" in hit:
        commit.replace(
            "models", tables.view("repair/hosts_to_relearn", documents=documents, models=commit.read("models"))
        )
    damaged_files_of = {
        table: [f for f in tables.commit.files.get(table, ()) if f.name in damaged] for table in SEGMENT
    }
    repaired = tables.make(
        "repair/repaired_documents",
        documents=documents,
        all_are_stale=bool(hit & {"models", "link_deltas"}),  # parsing them again finds the links again
        segments_without_links=[number for file in damaged_files_of["outlinks"] for number in file.segments],
        segments_without_anchors=[number for file in damaged_files_of["inlink_anchors"] for number in file.segments],
    )
    commit.replace("documents", repaired)
    commit.files["recent_losses"] = ()  # they may point to bodies that are lost
    has_lost_history = hit & {"documents", "change_log"}
    changes_after = commit.number if has_lost_history else tables.commit.changes_after
    commit.finish("repair", changes_after=changes_after, documents_up_to_date=False, rules="", focus="")
