"""Create a crawl, add commits to it, and sweep away what no reader can still need."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import msgspec

from threshr.errors import CrawlBusyError, UsageError
from threshr.store.files import link_or_copy, remove, write_bytes
from threshr.store.folder import FORMAT_VERSION, NORMALISER_VERSION, Commit, CrawlFolder
from threshr.store.lease import hold_lease
from threshr.store.schemas import SEGMENT, STATE
from threshr.store.segments import Segment
from threshr.store.shell_views import write_shell_views
from threshr.store.tables import Tables, connect, empty_query, write_query

GRACE_SECONDS = 600  # how long superseded files stay, for queries that are reading them


def create_crawl(folder: CrawlFolder, settings_text: str) -> None:
    """The first commit comes last, so that a crawl either exists whole or is created again."""
    if folder.path.is_file():
        raise UsageError("is a file.", "name a folder with --dir.", str(folder.path))
    # A crawl deletes files in its own folders, so it must not adopt someone else's.
    ours = (folder.commits, folder.state, folder.segments, folder.ledgers, folder.index, folder.scratch)
    if not folder.lock_file.exists() and (taken := [path.name for path in ours if path.exists()]):
        cause = f"is not a crawl, and holds a {taken[0]}/ of its own."
        raise UsageError(cause, "name a new or empty folder with --dir.", str(folder.path))
    folder.path.mkdir(parents=True, exist_ok=True)
    with hold_lease(folder), connect() as db:
        if folder.exists():
            return
        write_bytes(folder.settings_file, settings_text.encode())
        for table in STATE:
            write_query(db, table, f"from ({empty_query(table)})", folder.state_file(0, table))
        for table in SEGMENT:  # a view over no file at all would fail
            write_query(db, table, f"from ({empty_query(table)})", Segment(folder, 0).file(table))
        now = datetime.now(UTC)
        _add(
            folder,
            Commit(format=FORMAT_VERSION, normaliser=NORMALISER_VERSION, number=0, parent=None, kind="init", at=now),
        )
        write_shell_views(folder)


class PendingCommit:
    """The next generation of the state. No reader sees it until `finish`."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._folder, self._parent = tables, tables.folder, tables.commit
        self._number = self._parent.number + 1
        if self._folder.commit_file(self._number).exists():
            raise _overtaken(self._folder)
        remove(self._folder.generation(self._number))  # what a killed writer left

    def write(self, table: str, source: str, *, read_back_as: str = "") -> None:
        path = self._folder.state_file(self._number, table)
        self._tables.write(table, source, path)
        if read_back_as:
            self._tables.attach(read_back_as, table, [path])

    def finish(self, kind: str, **changes: Any) -> Commit:
        now = datetime.now(UTC)
        commit = msgspec.structs.replace(
            self._parent, number=self._number, parent=self._parent.number, kind=kind, at=now, **changes
        )
        if commit.last_segment != self._parent.last_segment:
            numbers = f"range({commit.first_segment}, {commit.last_segment + 1}) as numbers(segment)"
            self.write("live_segments", numbers)
        self._folder.generation(self._number).mkdir(exist_ok=True)
        for table in STATE:
            if not (path := self._folder.state_file(self._number, table)).exists():
                link_or_copy(self._folder.state_file(self._parent.number, table), path)
        _add(self._folder, commit)
        sweep(self._folder, GRACE_SECONDS)
        write_shell_views(self._folder)
        return commit


def commit_tables(tables: Tables, kind: str, sources: Mapping[str, str], **changes: Any) -> Commit:
    """Replace each state table named in `sources` by the view or table given for it."""
    pending = PendingCommit(tables)
    for table, source in sources.items():
        pending.write(table, source)
    return pending.finish(kind, **changes)


def sweep(folder: CrawlFolder, grace_seconds: float) -> None:
    """Delete the generations and segments that were superseded more than `grace_seconds` ago."""
    numbers = folder.commit_numbers()
    while len(numbers) > 1 and folder.commit_file(numbers[1]).stat().st_mtime <= time.time() - grace_seconds:
        old, new = (msgspec.json.decode(folder.commit_file(n).read_bytes(), type=Commit) for n in numbers[:2])
        for segment in range(old.first_segment, new.first_segment):
            remove(folder.segment_folder(segment))
        if old.number:  # generation 0 gives the shell's views their columns
            remove(folder.generation(old.number))
        folder.commit_file(numbers.pop(0)).unlink()


def _add(folder: CrawlFolder, commit: Commit) -> None:
    try:
        write_bytes(folder.commit_file(commit.number), msgspec.json.encode(commit), only_if_absent=True)
    except FileExistsError:
        raise _overtaken(folder) from None


def _overtaken(folder: CrawlFolder) -> CrawlBusyError:
    return CrawlBusyError("was changed by another writer meanwhile.", "run the command again.", str(folder.path))
