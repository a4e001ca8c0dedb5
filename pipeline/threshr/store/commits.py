"""Create a crawl, add commits to it, and delete the files that no reader can still need.

The state is immutable Parquet, not a DuckDB file. Such a file has one writer and then no readers, so an open shell
would stop the crawl.
"""

import time
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import msgspec

from threshr.errors import CrawlBusyError, DamagedCrawlError, ThreshrError, UsageError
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
from threshr.store.manifest import FORMAT_VERSION, NORMALISER_VERSION, Commit, Files, joined
from threshr.store.segments import open_segments
from threshr.store.shards import ShardWriter
from threshr.store.shell_views import write_shell_views
from threshr.store.sql_files import Relation, filtered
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
        versions: dict[str, Any] = {"format": FORMAT_VERSION, "normaliser": NORMALISER_VERSION}
        now = datetime.now(UTC)
        add_commit(folder, Commit(**versions, crawl_id=uuid.uuid4().hex, number=0, parent=None, kind="init", at=now))
        write_shell_views(folder)


class PendingCommit:
    """The next state of the crawl. No reader sees it until `finish`."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._folder, self._parent = tables, tables.folder, tables.commit
        self.number = self._parent.number + 1
        self.files: Files = dict(self._parent.files)
        self.shards = self._parent.shards
        self._urls: Relation | None = None
        self._documents: Relation | None = None

    def replace(self, table: str, rows: Relation) -> None:
        """Make `rows` the whole of a state table. For `crawldb` and `documents`, that is of the open shards."""
        if table == "crawldb":
            self._urls = rows
        elif table == "documents":
            self._documents = rows
        else:
            self.files[table] = ()
            self.append(table, rows)

    def append(self, table: str, rows: Relation, order_by: str = "") -> None:
        """Add a file of `rows` to a state table, if there are any."""
        stored = self._tables.store(table, rows, f"{generation_name(self.number)}/{table}.", order_by)
        self.add({table: tuple(file for file in stored if file.rows)})

    def read(self, table: str) -> Relation:
        """A table as the commit has it so far."""
        if table in ("crawldb", "documents"):
            return (self._urls if table == "crawldb" else self._documents) or self._tables[table]
        return self._tables.scan(table, self.files.get(table, ()))

    def add(self, files: Files) -> None:
        """Add files to their tables."""
        self.files = joined(self.files, files)

    def finish(self, kind: str, *, logs_changes: bool = True, **changes: Any) -> Commit:
        folder, parent = self._folder, self._parent
        if self._documents and logs_changes:
            self._log_changes(self._documents, changes.get("rounds", parent.rounds))
        writer = ShardWriter(self._tables, self.shards, generation_name(self.number))
        self.files |= writer.write(self._urls, self._documents)
        read_through = min(shard.inbox_through for shard in writer.shards)
        self.files["inbox"] = tuple(file for file in self.files.get("inbox", ()) if file.generation > read_through)
        changes |= {"number": self.number, "parent": parent.number, "kind": kind, "at": datetime.now(UTC)}
        files = {table: files for table, files in self.files.items() if files}
        commit = msgspec.structs.replace(parent, files=files, shards=tuple(writer.shards), **changes)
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

    def _log_changes(self, documents: Relation, round_number: int) -> None:
        tables = self._tables.given(
            later_documents=documents, later_urls=self.read("crawldb"), commit=self.number, round=round_number
        )
        changes = tables["document_changes"]
        if changes.rows:
            self.append("change_log", filtered(changes, "change is not null"))
            self.append("page_versions", filtered(changes, "has_other_body"))
            replacements = filtered(
                changes, "change in ('edited', 'removed') and has_other_body and reason != 'removed'"
            )
            if segments := tables.distinct(replacements, "earlier_segment"):
                parses = tables.in_segments("parses", segments)
                self.append(
                    "replaced_pages", tables.make("outgoing_pages", replacements=replacements, outgoing_parses=parses)
                )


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
