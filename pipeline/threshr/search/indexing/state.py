"""Read and write an index's record, and work out from it what the index lacks.

The record names a commit by its stamp. If that commit is in the crawl's past, the index needs only the changes since,
even if it was restored. If not, the crawl was restored or replaced, and the index is built anew.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from threshr.execution.workspace import Workspace
from threshr.records.search import IndexDocument, IndexRecord
from threshr.search import index_version, open_backend
from threshr.search.backend import Backend
from threshr.search.indexing.owner import folder_hashes, has_had_pages, refuse_other_writers
from threshr.store.sql_files import Relation
from threshr.store.stamps import past_stamp, stamp_of
from threshr.store.tables import Tables

MAX_REFUSED = 10_000  # past this many, the record stays where it was and the whole pass is repeated


@dataclass(frozen=True)
class IndexChanges:
    rows: Relation  # of sql/index/index_changes.sql
    upserts: int
    boosts: int
    deletes: int
    median_boost: float

    @property
    def count(self) -> int:
        return self.upserts + self.boosts + self.deletes


class IndexState:
    """All but `all_pages` ask the back end, and raise IndexUnavailableError if it is out of reach."""

    def __init__(self, workspace: Workspace, tables: Tables) -> None:
        self._settings, self._folder = workspace.settings, workspace.folder
        self._tables, self._commit = tables, tables.commit

    @cached_property
    def backend(self) -> Backend:
        return open_backend(self._settings, self._folder.index)

    @cached_property
    def record(self) -> IndexRecord | None:
        return self.backend.record()

    @property
    def applied(self) -> int | None:
        """The commit after which the index needs the changes, or None if it must be built anew."""
        return self.record.applied if self.record and not self.mismatch() and not self.outdated() else None

    def check_owner(self) -> None:
        if self.record:
            refuse_other_writers(self.record, self._folder, self._commit, self._settings.index)

    def mismatch(self) -> str:
        """Why the index cannot be trusted, or "" if it can."""
        if (record := self.record) is None:
            return "it is missing or damaged, or was never built" if has_had_pages(self._commit) else ""
        if self.outdated():
            return ""
        if record.crawl != self._commit.crawl_id or record.stamp != past_stamp(
            self._folder, self._commit, record.commit
        ):
            return "the crawl's folder was restored or copied, and the two no longer agree"
        return "it was not built whole" if record.applied is None else ""

    def outdated(self) -> str:
        """Why a sound index cannot just be sent the changes, or "" if it can."""
        if self.record and self.record.version != index_version(self.backend):
            return "another version of threshr built it"
        if self.record and self.record.applied is not None and self.record.applied < self._commit.changes_after:
            return "the log of changes no longer goes back to when it was last written"
        return ""

    def changes(self) -> IndexChanges:
        """What the index lacks: every page, if it must be built anew."""
        if (applied := self.applied) is None or self.record is None:
            return self.all_pages()
        return self._changes_after(applied, self.record.refused)

    def all_pages(self) -> IndexChanges:
        return self._changes_after(None, ())

    def acknowledged_urls(self) -> tuple[set[str], set[str]]:
        """The URLs that the index must hold, and those that it may."""
        pending = set(self._tables.column(self.changes().rows, "url", "action != 'boost'"))
        return set(self._tables.column("documents", "url", "searchable")) - pending, pending

    def rebuild(self, pages: Iterable[IndexDocument], median_boost: float) -> dict[str, str]:
        record = self._new_record(None, ())
        failures = self.backend.rebuild(pages, median_boost, record)
        self.record = record
        return failures

    def begin_sending(self) -> None:
        """Name the commit first. Or after a kill, a crawl restored to before it would trust pages that it never had."""
        assert self.record is not None
        self._store(self._new_record(self.record.applied, self.record.refused))

    def confirm(self, refused: Collection[str]) -> None:
        if len(refused) <= MAX_REFUSED:
            self._store(self._new_record(self._commit.number, refused))

    def _new_record(self, applied: int | None, refused: Iterable[str]) -> IndexRecord:
        return IndexRecord(
            crawl=self._commit.crawl_id,
            folder=folder_hashes(self._folder),
            version=index_version(self.backend),
            commit=self._commit.number,
            stamp=stamp_of(self._commit),
            applied=applied,
            refused=sorted(refused),
        )

    def _store(self, record: IndexRecord) -> None:
        if record != self.record:
            self.backend.set_record(record)
            self.record = record

    def _changes_after(self, applied: int | None, refused: Iterable[str]) -> IndexChanges:
        tables = self._tables
        log_files = self._commit.files.get("change_log", ()) if applied is not None else ()
        rows = tables.make(
            "index_changes",
            recent_changes=tables.scan("change_log", [file for file in log_files if file.generation > (applied or 0)]),
            refused=tables.put({"url": "text"}, [(url,) for url in refused]),
            applied=applied,
        )
        return IndexChanges(rows, **tables.row("index/change_counts", unsent_changes=rows))
