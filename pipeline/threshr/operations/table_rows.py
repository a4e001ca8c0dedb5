"""A page of a table's rows, filtered and sorted, for a caller that may not write SQL."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.operations.catalog import column_named
from threshr.output.wording import shortened
from threshr.records.catalog import Column
from threshr.store.layouts import Layout
from threshr.store.sql_files import Expression, Relation, filtered, literal
from threshr.store.tables import Tables

_COMPARISON = re.compile(r"(<=|>=|<|>|=|)(.*)", re.S)
_EXAMPLES = {"boolean": "true", "date": "2031-05-17", "timestamp": "2031-05-17 18:00", "time": "18:00"}


class Paging(NamedTuple):
    sort: str  # a column, after a minus for the greatest first. If empty, the table's own order
    offset: int
    limit: int


class ShownCell(NamedTuple):
    text: str
    value: str | None  # if it fits its column's type
    block: int | None


class ShownRow(NamedTuple):
    url: str
    cells: dict[str, list[ShownCell]]  # by column. Only a list has several


def shown_rows(workspace: Workspace, layout: Layout, paging: Paging) -> list[ShownRow]:
    """With each cell as it was written, and its place on its page."""
    with workspace.reading() as tables:
        found = _page(tables, layout, layout.typed_rows(tables), "url, places, texts, typed, blocks", paging)
    rows = []
    for url, places, *parts in found:
        rows.append(row := ShownRow(url, {}))
        for place, *cell in zip(places, *parts, strict=True):
            if place is not None:
                row.cells.setdefault(layout.sources[place - 1].column_name, []).append(ShownCell(*cell))
    return rows


def matching_rows(
    workspace: Workspace, layout: Layout, columns: Sequence[Column], filters: Mapping[str, Any], paging: Paging
) -> tuple[list[tuple[Any, ...]], int]:
    """The values of some of the rows that pass all the filters, and how many rows do."""
    with workspace.reading() as tables:
        rows = layout.typed_rows(tables)
        for name, value in filters.items():
            condition = _condition(tables, layout, column_named(layout.table, name), str(value).strip())
            rows = Relation(f"(from {rows.source} as one where {condition})")
        return _page(tables, layout, rows, ", ".join(map(layout.value, columns)), paging), tables.count(rows)


def _page(tables: Tables, layout: Layout, rows: Relation, selected: str, paging: Paging) -> list[tuple[Any, ...]]:
    """`selected` are expressions over `one` of the typed rows."""
    sort_key = "one.url"
    if paging.sort:
        column = column_named(layout.table, paging.sort.removeprefix("-"))
        sort_key = f"lower({layout.value(column)})" if column.type == "text" else layout.value(column)
    order = {"sort_key": Expression(sort_key), "descending": paging.sort.startswith("-")}
    keys = tables.run("web/sorted_rows", rows=rows, **order, offset=paging.offset, max_rows=paging.limit).fetchall()
    if not keys:
        return []
    of_pages = filtered(rows, f"list_contains({literal([url for url, _ in keys])}, url)")
    place = f"list_position({literal([f'{url} {number}' for url, number in keys])}, url || ' ' || row_number)"
    query = f"select {selected} from {of_pages.source} as one where {place} > 0 order by {place}"
    return tables.db.execute(query).fetchall()


def _condition(tables: Tables, layout: Layout, column: Column, text: str) -> str:
    cell = layout.value(column)
    low, is_range, high = text.partition("..")
    if column.type in ("text", "list") or column.sql_type == "text":
        if text.startswith(("<", ">")):
            raise UsageError(
                f'the column "{column.name}" holds text, which is not compared.', "give a part of the text."
            )
        whole = f"array_to_string({cell}, '\n')" if column.type == "list" else cell
        return f"contains(lower({whole}), lower({literal(text)}))"
    bounds = [(">=", low), ("<=", high)] if is_range else _COMPARISON.findall(text)[:1]
    compared = [(sign or "=", bound.strip()) for sign, bound in bounds if bound.strip() or not is_range]
    # A day takes in all of its times, and a whole number's column may be compared with 2.5.
    conditions = []
    for sign, bound in compared or [("=", text)]:
        is_day = column.sql_type == "timestamp" and ":" not in bound
        sql_type = "date" if is_day else "double" if column.sql_type == "bigint" else column.sql_type
        value = f"try_cast({literal(bound)} as {sql_type})"
        if tables.db.sql(f"select {value} is null").fetchall() == [(True,)]:
            unit = f" ({column.unit}, without the unit)" * bool(column.unit)
            fix = f'give a value such as {_EXAMPLES.get(column.sql_type, "20")}{unit}, "<" or ">" before one, or A..B.'
            raise UsageError(f'"{shortened(bound, 100)}" is no value of the column "{column.name}".', fix)
        conditions.append(f"{cell}::{sql_type} {sign} {value}")
    return " and ".join(conditions)
