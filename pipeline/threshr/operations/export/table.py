"""Write one of a crawl's tables, or give it as Arrow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import duckdb

from threshr.execution.workspace import Workspace
from threshr.operations.catalog import column_named, current_layouts, layout_named
from threshr.operations.export.rows import write_parquet
from threshr.operations.export.selection import check_condition, unusable_condition
from threshr.operations.export.unfinished import warn_if_unfinished
from threshr.store.database import identifier
from threshr.store.formats import as_readable, write_csv, write_jsonl

_GROUP_ROWS = 8192


def export_table(
    workspace: Workspace, out: IO[bytes], format: str, name: str, *, where: str | None, fields: Sequence[str]
) -> int:
    """Returns the number of rows."""
    warn_if_unfinished(workspace)
    count = 0

    def counted(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
        nonlocal count
        for row in iter(result.fetchone, None):
            count += 1
            yield row

    with _rows_of(workspace, name, where, fields) as (db, rows):
        if format == "parquet":
            return write_parquet(rows, out, _GROUP_ROWS)
        streamed = counted(db.execute(rows.sql_query()))  # a relation would hold all its rows
        if format == "csv":
            write_csv(rows.columns, ([*map(as_readable, row)] for row in streamed), out)
        else:
            write_jsonl(rows.columns, streamed, out)
    return count


def arrow_of(workspace: Workspace, name: str, *, where: str | None, fields: Sequence[str]) -> Any:
    with _rows_of(workspace, name, where, fields) as (_, rows):
        return rows.to_arrow_reader(_GROUP_ROWS).read_all()


@contextmanager
def _rows_of(
    workspace: Workspace, name: str, where: str | None, fields: Sequence[str]
) -> Iterator[tuple[duckdb.DuckDBPyConnection, duckdb.DuckDBPyRelation]]:
    check_condition(where)
    with workspace.reading() as tables:
        layout = layout_named(current_layouts(workspace, tables), name)
        chosen = dict.fromkeys(["url", *(column_named(layout.table, field).name for field in fields)])
        rows = tables.db.sql(layout.query(layout.typed_rows(tables))).set_alias(layout.table.name)
        try:
            # DuckDB parses the condition as one expression, so it cannot end the query or add a statement.
            rows = rows.filter(duckdb.SQLExpression(where)) if where else rows
            yield tables.db, rows.project(", ".join(map(identifier, chosen))) if fields else rows
        except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
            if not where:
                raise
            raise unusable_condition(tables, error, [column.name for column in layout.table.columns]) from None
