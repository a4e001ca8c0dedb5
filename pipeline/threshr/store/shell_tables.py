"""Keep a view of each of the crawl's largest tables in crawl.duckdb."""

import hashlib
import logging
from itertools import islice

import duckdb
import msgspec

from threshr.store.database import identifier, quoted
from threshr.store.folder import VIEWS, CrawlFolder
from threshr.store.layouts import MAX_VIEWS, read_layouts
from threshr.store.shell_sql import table_view
from threshr.store.shell_views import TABLE_VIEWS, opened_to_write, was_left_alone
from threshr.store.tables import Tables

# A view whose comment starts so is threshr's. The rest of the comment tells one definition from another.
_MARK = "A table of the crawl, which threshr keeps up to date. Grain: one row per page, or per entry of one. Version "
log = logging.getLogger(__name__)


def write_table_views(tables: Tables) -> None:
    """The file is opened only if a definition has changed, and no cell is read unless a page may have."""
    folder, files = tables.folder, tables.commit.files
    known = folder.storage.read(TABLE_VIEWS).decode(errors="replace") if folder.storage.info(TABLE_VIEWS) else ""
    known_pages, _, known_views = known.partition(" ")
    pages = _digest(files.get("documents"), files.get("parses"))
    if pages == known_pages:
        return
    try:
        layouts = read_layouts(tables) if files.get("parses") else {}
    except duckdb.OutOfMemoryException:  # which must not fail a crawl that is done
        log.warning("The views of tables in %s stay as they were: raise store.memory_megabytes.", folder.where(VIEWS))
        return
    definitions = {name: table_view(layouts[name], tables.commit.crawl_id) for name in islice(layouts, MAX_VIEWS)}
    views = _digest(sorted(definitions.items()))
    if views != known_views and not _define(folder, definitions):
        return
    if views != known_views and len(layouts) > MAX_VIEWS:
        log.warning("%s has only the %d largest of %d tables. `threshr sql` has all.", VIEWS, MAX_VIEWS, len(layouts))
    folder.storage.write(TABLE_VIEWS, f"{pages} {views}".encode(), durable=False)


def _define(folder: CrawlFolder, definitions: dict[str, str]) -> bool:
    """Returns False if the file cannot be written now. Its views then work as they did."""
    try:
        with opened_to_write(folder) as db:
            _replace_views(db, definitions)
    except duckdb.Error as error:
        if not was_left_alone(folder, error):
            raise
        log.warning("%s is open or damaged, so its views of tables follow at the next run.", folder.where(VIEWS))
        return False
    return True


def _replace_views(db: duckdb.DuckDBPyConnection, definitions: dict[str, str]) -> None:
    here = "where database_name = current_database() and schema_name = 'main'"
    comments = dict(
        db.execute(
            f"select lower(view_name), coalesce(comment, '') from system.main.duckdb_views() {here}"
            f" union all select lower(table_name), '' from system.main.duckdb_tables() {here}"
        ).fetchall()
    )
    ours = {name for name, comment in comments.items() if comment.startswith(_MARK)}
    for name in ours - definitions.keys():
        db.execute(f"drop view {identifier(name)}")
    for name, definition in definitions.items():
        if name in comments and name not in ours:
            log.warning('%s has a table or a view "%s" of your own, so the crawl\'s is not put there.', VIEWS, name)
        elif comments.get(name) != (comment := _MARK + _digest(definition)):
            db.execute(f"{definition}; comment on view {identifier(name)} is {quoted(comment)}")


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]
