"""Upgrade a crawl to the present format. That takes one commit, so a killed upgrade simply runs again."""

import logging
import uuid
from typing import Any

import msgspec

from threshr.records.fetching import HostState
from threshr.records.reports import GenerateReport
from threshr.store import old_formats
from threshr.store.commits import PendingCommit
from threshr.store.folder import segment_name
from threshr.store.last_run import LastRun, record_run
from threshr.store.manifest import FORMAT_VERSION
from threshr.store.partitions import Checkpoint, new_attempt
from threshr.store.schemas import FORMAT_2
from threshr.store.segments import RoundKind, RoundPlan, Segment
from threshr.store.tables import Tables

_NO_LONGER_USED: tuple[str, ...] = (
    "lease.json",
    "lease.lock",
    "marks.lock",
    "profiles.lock",
    "state/last-threshr.toml",
)
# Without these, a shell that still has the views of format 2 fails, instead of showing an empty crawl.
_NO_LONGER_USED += tuple(f"state/empty/{table}.parquet" for table in FORMAT_2)
log = logging.getLogger(__name__)


def migrate(tables: Tables) -> None:
    """The caller holds the lease. An older crawl is read as today's tables, so these only have to be written."""
    commit = PendingCommit(tables)
    for table in ("crawldb", "documents", "page_versions", "user_urls"):
        commit.replace(table, tables[table])
    commit.finish("migration", **carry_over(tables, commit), logs_changes=False, is_caught_up=False)
    tables.folder.storage.delete(*_NO_LONGER_USED)
    message = "Upgraded the crawl from format %d to %d. Older releases can no longer open it."
    log.warning(message, tables.commit.format, FORMAT_VERSION)


def carry_over(tables: Tables, commit: PendingCommit) -> dict[str, Any]:
    """The rest of an upgrade, for a commit that writes all URLs and documents. Returns the commit's changes."""
    old = tables.commit
    number = old.last_segment + 1
    while old.format == 1 and _convert_open_round(Segment(tables.folder, number), old.rules):
        number += 1
    commit.files = {table: files for table, files in commit.files.items() if table not in FORMAT_2}
    commit.append("inbox", tables["unread_links"], order_by="shard_key")
    record_run(tables.folder, LastRun(after=old.number, through=old.number))  # what it holds is no news
    [inbox_cash] = tables.column("unread_links", "coalesce(sum(cash), 0)")
    return {"format": FORMAT_VERSION, "crawl_id": old.crawl_id or uuid.uuid4().hex, "inbox_cash": inbox_cash}


def _convert_open_round(segment: Segment, rules: str) -> bool:
    """Of format 1. Stages after the fetch run again. The old notes stay, since they count until the commit."""
    folder, notes = segment.folder, f"{segment_name(segment.number)}/notes"
    old = folder.read_record(f"{notes}/plan.json", dict[str, Any])
    if old is None:
        return False
    folder.storage.delete(segment.records)
    responses = old_formats.segment_files(folder.storage, segment.number, ["responses"])
    listed = folder.read_record(f"{notes}/generate.json", GenerateReport)
    if old["fetches"] and listed:
        segment.finish_stage(
            "generate", listed, old_formats.segment_files(folder.storage, segment.number, ["fetch_list"])
        )
        saved = (name for name in folder.storage.names(notes) if name.startswith(f"{notes}/hosts-"))
        hosts = tuple(host for name in saved for host in folder.read_record(name, list[HostState]) or ())
        segment.write_record("partitions", 1)
        with new_attempt(segment, 0) as attempt:
            is_done = folder.storage.info(f"{notes}/fetch.json") is not None
            attempt.save(Checkpoint(responses["responses"], hosts, is_done=is_done))
    kind = RoundKind.FETCH if old["fetches"] else RoundKind.IMPORT
    plan: dict[str, Any] = old | {
        "kind": kind,
        "rules": rules,
        "imported": {} if old["fetches"] else msgspec.to_builtins(responses),
    }
    segment.open(msgspec.convert(plan, RoundPlan))
    return True
