"""Find a crawl's tables, and a table's columns, by the names that a user gives."""

import logging
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from threshr.errors import UsageError, suggest
from threshr.execution.workspace import Workspace
from threshr.output.wording import counted
from threshr.records.catalog import Column, Table
from threshr.records.cells import spelt
from threshr.rounds.pending_work import PendingWork
from threshr.store.layouts import Layout, read_layouts
from threshr.store.tables import Tables

NO_TABLES = (
    "Tables come from searchable pages: a row for each page of content, and for each entry of a list or a table in one."
)
_MAX_SUGGESTED = 20
log = logging.getLogger(__name__)


class Catalog(NamedTuple):
    layouts: dict[str, Layout]
    stale_pages: int


def listed_tables(workspace: Workspace, name: str | None) -> list[Table]:
    with workspace.reading() as tables:
        layouts = current_layouts(workspace, tables)
    return [layout.table for layout in (layouts.values() if name is None else [layout_named(layouts, name)])]


def current_layouts(workspace: Workspace, tables: Tables) -> dict[str, Layout]:
    """Warns if the next run may change them."""
    if pages := _stale_pages(workspace, tables):
        cause = "another template, other settings or another version of threshr"
        log.warning("The cells of %s were read under %s: run `threshr crawl`.", counted(pages, "page"), cause)
    return read_layouts(tables)


def catalog_of(workspace: Workspace) -> Catalog:
    with workspace.reading() as tables:
        return Catalog(read_layouts(tables), _stale_pages(workspace, tables))


def _stale_pages(workspace: Workspace, tables: Tables) -> int:
    return PendingWork(workspace, tables, workspace.clock()).parsing.stale_pages


def typed_columns(table: Table) -> list[Column]:
    """Without `url`, and the columns that only repeat another's text as it was written."""
    return [column for column in table.columns[1:] if not column.text_of]


def layout_named(layouts: Mapping[str, Layout], name: str) -> Layout:
    if found := layouts.get(name) or layouts.get(spelt(name)):
        return found
    fix = _suggestion(name, layouts, "Tables") if layouts else f"the crawl has none. {NO_TABLES}"
    raise UsageError(f'no table is called "{name[:100]}".', fix)


def column_named(table: Table, name: str) -> Column:
    """`Weight` and `attributes.Weight` are the column `weight` too."""
    columns = {column.name: column for column in table.columns}
    if found := columns.get(name) or columns.get(spelt(name.removeprefix("attributes."))):
        return found
    raise UsageError(f'the table "{table.name}" has no column "{name[:100]}".', _suggestion(name, columns, "Columns"))


def _suggestion(wrong: str, names: Iterable[str], noun: str) -> str:
    """There may be thousands of names, so only the first are listed, with the closest."""
    names = list(names)
    listed = {*names[:_MAX_SUGGESTED], *get_close_matches(wrong, names, n=1)}
    return suggest(wrong, listed, noun) + " `threshr tables` shows them all." * (len(listed) < len(names))
