"""crawl.duckdb: views for people, which find the newest commit at every query. threshr itself never reads it."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import duckdb

from threshr.store.database import connect, copy_statement, quoted
from threshr.store.folder import VIEWS, CrawlFolder
from threshr.store.schemas import SEGMENT, TABLES
from threshr.store.shell_sql import shell_script, stored_tables
from threshr.store.sql_files import no_rows, public_views

_VERSION = "state/views.txt"
TABLE_VIEWS = "state/table-views.txt"  # what the views of the crawl's tables were made from
# The views of format 1 would read a newer commit as an empty crawl. This name makes them fail instead, and say why.
_TRIPWIRE = "commits/this crawl was upgraded; close this shell and run `threshr crawl`.json"
# A glob that matches nothing is an error, so each pattern has one file that no commit names and no query opens.
_PLACEHOLDER = "state/empty/{table}.empty.parquet", "segments/segment=0/{table}/empty.parquet"
_UNREADABLE = "cannot be opened"
log = logging.getLogger(__name__)


def write_shell_views(folder: CrawlFolder) -> None:
    """Create the file, or bring its views up to date in place: renaming over it would strand an open shell."""
    storage, script, tables = folder.storage, shell_script(folder.head().crawl_id), stored_tables()
    version = hashlib.sha256(script.encode()).hexdigest().encode()
    if storage.info(VIEWS) and storage.info(_VERSION) and storage.read(_VERSION) == version:
        return
    with connect() as db:
        for table, name in zip(tables, _placeholders(tables), strict=True):
            with storage.writing(name) as scratch:
                db.execute(copy_statement(table, no_rows(TABLES[table]).source, "", scratch))
    storage.delete(TABLE_VIEWS)
    try:
        with opened_to_write(folder, with_public_views=True):
            pass
    except duckdb.Error as error:
        if not was_left_alone(folder, error):
            raise
        log.warning("%s is open or damaged, so its views stay out of date for now: %s", folder.where(VIEWS), error)
        storage.write(_TRIPWIRE, b"")
        return
    storage.delete(_TRIPWIRE)
    storage.write(_VERSION, version)


@contextmanager
def opened_to_write(folder: CrawlFolder, *, with_public_views: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
    """One transaction on the file. In S3, no file changes in place, so it is a new one and needs the public views."""
    storage = folder.storage
    with ExitStack() as stack:
        is_new = not (folder.is_local and storage.info(VIEWS))
        path = stack.enter_context(storage.writing(VIEWS)) if is_new else storage.local_path(VIEWS)
        db = stack.enter_context(connect())
        db.execute(f"attach {quoted(path)} as shell" + " (storage_version 'v1.0.0')" * is_new)
        db.execute("use shell; begin")
        if is_new or with_public_views:
            db.execute(shell_script(folder.head().crawl_id))
        yield db
        db.execute("commit")


def was_left_alone(folder: CrawlFolder, error: duckdb.Error) -> bool:
    """Whether writing failed because someone has the file open, or because it is damaged, which `verify` mends."""
    return folder.is_local and (_is_in_use(error) or damage_to_shell_views(folder) == _UNREADABLE)


def damage_to_shell_views(folder: CrawlFolder) -> str | None:
    """What keeps crawl.duckdb from working, if anything. A file that someone has open counts as whole."""
    if folder.storage.info(VIEWS) is None:
        return "is missing"
    try:
        with connect() as db:
            db.execute(f"attach {quoted(folder.storage.local_path(VIEWS))} as shell (read_only)")
            views = db.execute("select view_name from duckdb_views() where database_name = 'shell'").fetchall()
    except duckdb.Error as error:
        return None if _is_in_use(error) else _UNREADABLE
    if not all(folder.storage.info(name) for name in _placeholders(stored_tables())):
        return "lacks a file that its views need"
    return None if {name for (name,) in views} >= public_views().keys() else "lacks some of its views"


def rebuild_shell_views(folder: CrawlFolder) -> None:
    folder.storage.delete(_VERSION)
    if damage_to_shell_views(folder) == _UNREADABLE:
        folder.storage.delete(VIEWS)
    write_shell_views(folder)


def _is_in_use(error: duckdb.Error) -> bool:
    return any(words in str(error) for words in ("set lock", "already attached", "another process"))


def _placeholders(tables: tuple[str, ...]) -> list[str]:
    return [_PLACEHOLDER[table in SEGMENT].format(table=table) for table in tables]
