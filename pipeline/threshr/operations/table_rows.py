"""Choose rows of a table by filters, for a caller that may not write SQL."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.operations.catalog import column_named
from threshr.output.wording import shortened
from threshr.records.catalog import Column
from threshr.store.database import identifier
from threshr.store.layouts import Layout
from threshr.store.sql_files import literal
from threshr.store.tables import Tables

_COMPARISON = re.compile(r"(<=|>=|<|>|=|)(.*)", re.S)
_EXAMPLES = {"boolean": "true", "date": "2031-05-17", "timestamp": "2031-05-17 18:00", "time": "18:00"}


def matching_rows(
    workspace: Workspace,
    layout: Layout,
    columns: Sequence[Column],
    filters: Mapping[str, Any],
    sort: str,
    offset: int,
    limit: int,
) -> tuple[list[tuple[Any, ...]], int]:
    """Some of the rows that pass all the filters, and how many do. `sort` names a column, after a minus to descend."""
    with workspace.reading() as tables:
        # Rows that tie keep the table's order, so that no page of them repeats another's.
        rows = tables.db.sql(f'select *, row_number() over () as "#" from ({layout.query(layout.typed_rows(tables))})')
        for name, value in filters.items():
            rows = rows.filter(_condition(tables, column_named(layout.table, name), str(value).strip()))
        order = ['"#"']
        if sort:
            column = column_named(layout.table, sort.removeprefix("-"))
            key = f"lower({identifier(column.name)})" if column.type == "text" else identifier(column.name)
            order.insert(0, f"{key} {'desc' if sort.startswith('-') else 'asc'} nulls last")
        listed = ", ".join(identifier(column.name) for column in columns)
        [(total,)] = rows.aggregate("count(*)").fetchall()
        return rows.order(", ".join(order)).limit(limit, offset).project(listed).fetchall(), total


def _condition(tables: Tables, column: Column, text: str) -> str:
    name = identifier(column.name)
    low, is_range, high = text.partition("..")
    if column.type in ("text", "list") or column.sql_type == "text":
        if text.startswith(("<", ">")):
            raise UsageError(
                f'the column "{column.name}" holds text, which is not compared.', "give a part of the text."
            )
        whole = f"array_to_string({name}, '\n')" if column.type == "list" else name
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
        conditions.append(f"{name}::{sql_type} {sign} {value}")
    return " and ".join(conditions)
