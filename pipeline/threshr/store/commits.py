"""Create a crawl, add commits to it, and delete the files that no reader can still need."""

import time
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import msgspec

from threshr.errors import CrawlBusyError, DamagedCrawlError, ThreshrError, UsageError
from threshr.records.ranges import Range
from threshr.store.folder import (
    LATEST_COMMIT,
    OWN_FOLDERS,
    SETTINGS,
    CrawlFolder,
    commit_name,
    generation_name,
    segment_name,
)
from threshr.store.lease import hold_lease, was_ever_leased
from threshr.store.manifest import FORMAT_VERSION, NORMALISER_VERSION, Commit, Files, StoredFile, joined
from threshr.store.schemas import DELTAS, HOT, RANGE_TABLES, STATE
from threshr.store.segments import open_segments
from threshr.store.shell_views import write_shell_views
from threshr.store.sql_files import Relation
from threshr.store.stamps import keep_stamp
from threshr.store.tables import Tables

GRACE_SECONDS = 600  # how long superseded files stay, for queries that are reading them


def create_crawl(folder: CrawlFolder, settings_text: str) -> None:
    """Write a new crawl. Its first commit comes last, so that it either exists whole or is created again."""
    storage = folder.storage
    if folder.path.is_file():
        raise UsageError("is a file.", "name a folder with --dir.", str(folder.location))
    # A crawl deletes files in its own folders, so it must not adopt someone else's.
    if not (folder.exists() or was_ever_leased(folder)) and (
        taken := [name for name in OWN_FOLDERS if storage.info(name) or storage.names(name)]
    ):
        cause = f"is not a crawl, and holds a {taken[0]}/ of its own."
        raise UsageError(cause, "name a new or empty folder with --dir.", str(folder.location))
    with hold_lease(folder):
        if folder.exists():
            return
        storage.write(SETTINGS, settings_text.encode())
        stamps: dict[str, Any] = {"format": FORMAT_VERSION, "normaliser": NORMALISER_VERSION}
        now = datetime.now(UTC)
        add_commit(folder, Commit(**stamps, crawl_id=uuid.uuid4().hex, number=0, parent=None, kind="init", at=now))
        write_shell_views(folder)


class PendingCommit:
    """The next state of the crawl. No reader sees it until `finish`."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._folder, self._parent = tables, tables.folder, tables.commit
        self.number = self._parent.number + 1
        self.files: Files = dict(self._parent.files)
        self._earlier_documents: Relation | None = None
        self._is_joined = self._has_dropped_anchors = False

    def replace(self, table: str, rows: Relation) -> Relation:
        """Make `rows` the whole of a state table, and return them as stored.

        Replacing `crawldb` or `documents` makes all of both hot. The next run splits them again.
        """
        if table == "documents" and self._earlier_documents is None:
            self.log_changes_from(self.read("documents"))
        if table in HOT and self.files.get("url_ranges") and not self._is_joined:
            self._join_ranges(HOT.keys() - {table})
        table = HOT.get(table, table)
        self.files[table] = (self._store(table, rows),)
        return self.read(table)

    def append(self, table: str, rows: Relation, order_by: str = "") -> None:
        """Add a file of `rows` to a state table, if there are any."""
        if self._tables.has_rows(rows):
            self.add({table: (self._store(table, rows, order_by),)})

    def read(self, table: str) -> Relation:
        """A table as the commit has it so far."""
        return self._tables.relation(table, self.files)

    def log_changes_from(self, earlier_documents: Relation) -> None:
        """Have `finish` log how the hot documents differ from these."""
        self._earlier_documents = earlier_documents

    def add(self, files: Files) -> None:
        """Add files to their tables."""
        self.files = joined(self.files, files)

    def finish(self, kind: str, **changes: Any) -> Commit:
        folder, parent = self._folder, self._parent
        if self._earlier_documents:
            self._log_changes(self._earlier_documents, changes.get("rounds", parent.rounds))
        if self._has_dropped_anchors:
            changes["anchors_stale"] = True
        changes |= {"number": self.number, "parent": parent.number, "kind": kind, "at": datetime.now(UTC)}
        commit = msgspec.structs.replace(parent, files=self.files, **changes)
        named = commit.file_names()
        new = named - parent.file_names()
        folder.check(file for files in commit.files.values() for file in files if file.name in new)
        add_commit(folder, commit)
        keep_stamp(folder, parent, commit)
        # What killed or overtaken tries wrote for this commit can never be committed now.
        for place in (generation_name(commit.number), *map(segment_name, _new_segments(parent, commit))):
            strays = set(folder.storage.names(place)) - named
            folder.storage.delete(*(name for name in strays if name.endswith((".parquet", ".tmp"))))
        sweep(folder, GRACE_SECONDS)
        return commit

    def _store(self, table: str, rows: Relation, order_by: str = "") -> StoredFile:
        return self._tables.store(table, rows, f"{generation_name(self.number)}/{table}.", order_by)

    def _join_ranges(self, tables_to_keep: set[str]) -> None:
        """Unmerged links stay, under one empty range."""
        tables = self._tables
        whole = {HOT[table]: (self._store(HOT[table], self.read(table)),) for table in tables_to_keep}
        tables.view("ranges/unmerged_rows", deltas=self.read("link_deltas"), url_ranges=self.read("url_ranges"))
        self._has_dropped_anchors = tables.has_rows("unmerged_rows", "anchor_segment is not null")
        links = tables.view("ranges/links_without_anchors")
        [(count, cash)] = tables.select(links, "count(*), coalesce(sum(cash), 0)")
        self.files |= whole | dict.fromkeys(("url_ranges", *RANGE_TABLES, *DELTAS), ())
        if count:
            self.append("link_deltas", links, order_by="url")
            self.replace("url_ranges", tables.put(STATE["url_ranges"], [Range(unmerged_rows=count, total_cash=cash)]))
        else:
            self.files["settlements"] = ()
        self._is_joined = True

    def _log_changes(self, earlier_documents: Relation, round_number: int) -> None:
        changes = self._tables.make(
            "changes/new_changes",
            earlier_documents=earlier_documents,
            later_documents=self.read("hot_documents"),
            known_urls=self.read("hot_urls"),
            commit=self.number,
            round=round_number,
        )
        self.append("change_log", changes)


def commit_tables(tables: Tables, kind: str, sources: Mapping[str, Relation], **changes: Any) -> Commit:
    """Commit new rows for each state table that `sources` names."""
    pending = PendingCommit(tables)
    for table, rows in sources.items():
        pending.replace(table, rows)
    return pending.finish(kind, **changes)


def add_commit(folder: CrawlFolder, commit: Commit) -> None:
    try:
        folder.write_record(commit_name(commit.number), commit, only_if_absent=True)
    except FileExistsError:
        cause = "was changed by another writer meanwhile."
        raise CrawlBusyError(cause, "run the command again.", str(folder.location)) from None
    if commit.format == FORMAT_VERSION:
        folder.write_record(LATEST_COMMIT, commit, durable=False)


def restore_head(folder: CrawlFolder) -> int:
    """Mend the newest commit from its copy, or else go back to the newest whole one. Returns how many were lost."""
    copy, lost = folder.latest_commit_copy(), 0
    for number in sorted({*folder.commit_numbers(), *([copy.number] if copy else [])}, reverse=True):
        try:
            commit = folder.commit(number)
        except DamagedCrawlError:
            if not copy or copy.number != number:
                lost += 1
                continue
            commit = copy
            folder.write_record(commit_name(number), commit)
        for later in folder.commit_numbers():
            if later > number:
                folder.storage.delete(commit_name(later))
        if commit.format == FORMAT_VERSION:
            folder.write_record(LATEST_COMMIT, commit)
        if lost:  # their segments would pass for open rounds
            for segment in open_segments(folder, commit):
                segment.discard()
        return lost
    raise ThreshrError("has no whole commit left.", "restore commits/ from a backup.", str(folder.location))


def sweep(folder: CrawlFolder, grace_seconds: float) -> None:
    """Delete the commits that were superseded more than `grace_seconds` ago, and the files that only they named."""
    storage, numbers = folder.storage, folder.commit_numbers()
    while len(numbers) > 1:
        successor = storage.info(commit_name(numbers[1]))
        if successor is None or successor.modified_at > time.time() - grace_seconds:
            return
        try:
            _delete_superseded(folder, folder.commit(numbers[0]), folder.commit(numbers[1]))
        except DamagedCrawlError:
            _delete_unnamed(folder, numbers[1:])
        storage.delete(commit_name(numbers.pop(0)))


def _new_segments(parent: Commit, commit: Commit) -> range:
    return range(parent.last_segment + 1, commit.last_segment + 1)


def _delete_superseded(folder: CrawlFolder, old: Commit, new: Commit) -> None:
    storage, kept = folder.storage, new.file_names()
    dropped = [segment_name(number) for number in range(old.first_segment, new.first_segment)]
    superseded = old.file_names() - kept
    for number in _new_segments(old, new):  # their lists and records
        superseded |= set(storage.names(segment_name(number))) - kept
    generations = {name.rpartition("/")[0] for name in superseded if name.startswith("state/")}
    dropped += generations - {name.rpartition("/")[0] for name in kept}
    segments = {"/".join(name.split("/")[:2]) for name in superseded if name.startswith("segments/")}
    dropped += segments - {"/".join(name.split("/")[:2]) for name in kept}
    storage.delete(*superseded, *dropped)


def _delete_unnamed(folder: CrawlFolder, later_numbers: list[int]) -> None:
    """Sweep past a superseded commit that cannot be read, by what the next readable one names."""
    for number in later_numbers:
        try:
            commit = folder.commit(number)
        except DamagedCrawlError:
            continue
        named = commit.file_names()
        for name in folder.storage.names("state") + folder.storage.names("segments"):
            kind, _, place = name.split("/")[1].partition("=")
            last = {"gen": commit.number, "segment": commit.last_segment}.get(kind)
            if last is not None and 0 < int(place) <= last and name.endswith(".parquet") and name not in named:
                folder.storage.delete(name)
        return
