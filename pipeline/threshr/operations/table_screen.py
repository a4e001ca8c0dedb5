"""What the web app's Tables screen shows: the crawl's tables, and a page of one's rows."""

from dataclasses import dataclass
from typing import NamedTuple

from threshr.execution.workspace import Workspace
from threshr.operations.catalog import stale_pages
from threshr.records.catalog import Column
from threshr.store.layouts import Layout, read_layouts
from threshr.store.sql_files import Expression, filtered, literal


class Catalog(NamedTuple):
    layouts: dict[str, Layout]
    stale_pages: int


class ShownCell(NamedTuple):
    text: str
    value: str | None  # if it fits its column's type
    block: int | None


@dataclass(frozen=True)
class ShownRow:
    url: str
    cells: dict[str, list[ShownCell]]  # by column. Only a list has several


def catalog_of(workspace: Workspace) -> Catalog:
    with workspace.reading() as tables:
        return Catalog(read_layouts(tables), stale_pages(workspace, tables))


def shown_rows(
    workspace: Workspace, layout: Layout, sort_by: Column, *, descending: bool, offset: int, limit: int
) -> list[ShownRow]:
    value = layout.value(sort_by)
    sort_key = Expression(f"lower({value})" if sort_by.type == "text" else value)
    with workspace.reading() as tables:
        rows = layout.typed_rows(tables)
        paging = {"descending": descending, "offset": offset, "max_rows": limit}
        keys = tables.run("web/sorted_rows", rows=rows, sort_key=sort_key, **paging).fetchall()
        wanted = filtered(rows, f"list_contains({literal([url for url, _ in keys])}::text[], url)")
        is_chosen = f"list_contains({literal([f'{url} {number}' for url, number in keys])}, url || ' ' || row_number)"
        found = tables.select(wanted, "url, row_number, places, texts, typed, blocks", is_chosen) if keys else []
    shown = {(url, number): ShownRow(url, {}) for url, number in keys}
    for url, number, places, *parts in found:
        for place, *cell in zip(places, *parts, strict=True):
            if place is not None:
                shown[url, number].cells.setdefault(layout.sources[place - 1].column_name, []).append(ShownCell(*cell))
    return list(shown.values())
