"""Choose the pages of an export: by kind, by a condition in SQL, and by a time or a cursor."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple, get_args

import duckdb

from threshr.errors import DamagedCrawlError, ThreshrError, UsageError, suggest
from threshr.execution.workspace import Workspace, fingerprint
from threshr.pages.version import PARSER_VERSION
from threshr.settings.patterns import PageKind
from threshr.store.faults import damage_in, explained_faults
from threshr.store.manifest import Commit
from threshr.store.sql_files import Relation, filtered
from threshr.store.stamps import changes_seen_through, past_stamp, stamp_of
from threshr.store.tables import Tables

ALL_KINDS = "all"  # that can be searched
KINDS: tuple[str, ...] = (*get_args(PageKind), ALL_KINDS)
START = "start"
MAX_CONDITION = 100_000  # characters
_START_AGAIN = f'empty the store, and pass "{START}".'
_EVER = datetime(1970, 1, 1, tzinfo=UTC)
_CURSOR = re.compile(r"([0-9a-f]{8})-(\d{1,9})-(\d{1,9})-([0-9a-f]{8})(?:-([0-9a-f]{12}))?", re.A)
# The columns of `pages` that change only with an entry in the log of changes.
_LOGGED_COLUMNS = "url, host, title, text, headings, language, type, fields, kind, changed_at, first_seen_at"
_UNSTEADY = re.compile(r"\b(?:now|today|random|select|current_\w+|get_current_\w+|local(?:time|timestamp))\b", re.I)
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Selection:
    duplicates: bool = False
    kind: str | None = None
    where: str | None = None
    since: datetime | None = None

    def __post_init__(self) -> None:
        if self.kind is not None and self.kind not in KINDS:
            raise UsageError(f'there is no kind of page "{self.kind}".', suggest(self.kind, KINDS, "Kinds"))
        check_condition(self.where)
        if self.where and self.kind == "utility":
            raise UsageError("utility pages are not in the view `pages`.", "leave out --where or --kind utility.")


def check_condition(where: str | None) -> None:
    if where is None:
        return
    if not where.strip():
        raise UsageError("the condition is empty.", "write one such as \"language = 'en'\", or leave it out.")
    if len(where) > MAX_CONDITION:
        raise UsageError(f"the condition is over {MAX_CONDITION:,} characters long.", "write a shorter one.")


def unusable_condition(tables: Tables, error: duckdb.Error, columns: Sequence[str]) -> ThreshrError:
    cause = f"the condition cannot be used: {str(error).strip().splitlines()[0]}"
    fix = f"write SQL, with text in 'single quotes', over these columns: {', '.join(columns)}."
    return damage_in(tables.folder, error) or UsageError(cause, fix)


class Cursor(NamedTuple):
    """A commit, and so a place in the log of changes. No clock is involved, so a running crawl leaves no gap."""

    crawl: str
    commit: int
    rounds: int
    options: str  # a fingerprint of all else that the export's records depend on
    stamp: str  # of the commit, whose number a restored crawl uses again

    def __str__(self) -> str:
        return "-".join(map(str, self))


@dataclass(frozen=True)
class Exported:
    """The pages of an export, and the crawl that they are read from."""

    workspace: Workspace
    tables: Tables
    pages: Relation  # with the columns of sql/export/selected_pages.sql
    after: Cursor | None = None  # since which they have changed
    since: datetime | None = None  # in place of a cursor

    def where(self, condition: str) -> "Exported":
        return replace(self, pages=filtered(self.pages, condition))

    @cached_property
    def rows(self) -> Relation:
        return self.tables.make("export_rows", exported_pages=self.pages)

    def count(self) -> int:
        return self.tables.count(self.pages)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The commit that an export reads, and the cursors before and after it."""

    workspace: Workspace
    selection: Selection
    commit: Commit
    next_cursor: Cursor
    after: Cursor | None
    has_cursors_commit: bool  # false if either the cursor or the crawl lacks its stamp

    @classmethod
    def take(
        cls, workspace: Workspace, selection: Selection, cursor: str | None = None, shape: object = None
    ) -> "Snapshot":
        """`shape` stands for the options that say how pages are written."""
        commit = workspace.folder.head()
        options = fingerprint(selection, shape, workspace.parse_fingerprint, PARSER_VERSION)
        now = Cursor(fingerprint(commit.crawl_id)[:8], commit.number, commit.rounds, options[:8], stamp_of(commit))
        if cursor is not None and selection.since:
            raise UsageError("a cursor and a time cannot both be given.", "leave out --since.")
        if cursor is not None and (selection.duplicates or selection.kind == "utility"):
            raise UsageError("a cursor follows only searchable pages.", "leave out --duplicates and --kind utility.")
        after = None if cursor in (None, START) else _parsed(str(cursor), now)
        stamp = past_stamp(workspace.folder, commit, after.commit) if after else None
        # Giving every page would not do: the crawl no longer knows the pages that the lost commits added.
        if after and after.stamp and stamp and stamp != after.stamp:
            raise UsageError("the crawl was restored from a backup, and has lost the cursor's commit.", _START_AGAIN)
        return cls(workspace, selection, commit, now, after, bool(after and after.stamp == stamp))

    @contextmanager
    def opened(self) -> Iterator[Exported]:
        folder, chosen = self.workspace.folder, self.selection
        with explained_faults(folder), Tables(folder, self.workspace.settings.store, commit=self.commit) as tables:
            # A join would gather its small results into a batch of 2,048 rows, however long their texts.
            tables.db.execute("set enable_caching_operators = false")
            since = chosen.since and changes_seen_through(folder, self.commit, chosen.since)
            selected = tables.given(
                matching_pages=_matching(tables, chosen.where) if chosen.where else tables.put({"url": "text"}, []),
                is_narrowed=bool(chosen.where),
                duplicates=chosen.duplicates,
                kind=None if chosen.kind == ALL_KINDS else chosen.kind,
                since=_EVER if self.after else since,
            )
            pages = selected["selected_pages"]
            # A crawl from format 1 may have lost a file before any commit named it.
            if lacking := tables.count("lost_parses", "hidden is null"):
                raise DamagedCrawlError(f"has lost the parses of {lacking:,} of its pages.", where=str(folder.location))
            if self.after:
                if cause := self._why_all(tables, self.after):
                    log.warning("Every page is exported again, with all that were ever removed: %s.", cause)
                after = {"commit": self.after.commit, "rounds": self.after.rounds}
                pages = selected.make("changed_pages", wants_all=bool(cause), **after)
            yield Exported(self.workspace, tables, pages, self.after, since)

    def _why_all(self, tables: Tables, after: Cursor) -> str:
        if after.commit < self.commit.changes_after:
            return "the log of changes no longer reaches back to the cursor"
        if not self.has_cursors_commit:
            return "the cursor cannot show that the crawl was not restored from a backup since"
        if after.options != self.next_cursor.options:
            return "the options, the parse settings or threshr's version have changed since the cursor"
        if self.selection.where and not _is_steady(tables, self.selection.where):
            return "a page can begin or cease to meet the condition without changing"
        return ""


def _parsed(text: str, now: Cursor) -> Cursor:
    fix = f'pass the one that the last export gave, or "{START}" with an empty store.'
    if not (found := _CURSOR.fullmatch(text.strip().strip('"'))):
        raise UsageError(f'"{text[:60]}" is not a cursor.', fix)
    cursor = Cursor(found[1], int(found[2]), int(found[3]), found[4], found[5] or "")
    if cursor.crawl != now.crawl:
        raise UsageError("the cursor is another crawl's.", fix)
    if cursor.commit > now.commit:
        raise UsageError("the cursor is ahead of the crawl, which may have been restored from a backup.", _START_AGAIN)
    return cursor


def _matching(tables: Tables, where: str) -> Relation:
    """DuckDB parses the condition as one expression, so it cannot end the query or add a statement."""
    pages = tables.db.sql(f"from {tables['pages'].source}").set_alias("pages")
    try:
        pages.filter(duckdb.SQLExpression(where)).select("url").create("meeting_condition")
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        raise unusable_condition(tables, error, pages.columns) from None
    return Relation("main.meeting_condition")


def _is_steady(tables: Tables, where: str) -> bool:
    logged = tables.db.sql(f"select {_LOGGED_COLUMNS} from {tables['pages'].source}").set_alias("pages")
    try:
        logged.filter(duckdb.SQLExpression(where))
    except duckdb.BinderException:
        return False
    return not _UNSTEADY.search(re.sub("'[^']*'", "", where))
