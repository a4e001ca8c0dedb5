"""Run a person's SQL, or one of the ready queries, over the public views."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from threshr.errors import UsageError, suggest
from threshr.shipped import shipped
from threshr.store.folder import CrawlFolder
from threshr.store.formats import decoded_rows
from threshr.store.tables import Tables, public_views

_FIX = "`threshr sql --list` shows the views and the ready queries, and `describe VIEW` a view's columns."


def ready_queries() -> dict[str, str]:
    return {file.stem: file.read_text(encoding="utf-8") for file in sorted((shipped("sql") / "ready").glob("*.sql"))}


@contextmanager
def queried(folder: CrawlFolder, sql: str, **values: Any) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """Yield the column names and the rows."""
    if re.fullmatch(r"[\w-]+", sql.strip()):
        ready = ready_queries()
        if sql.strip() not in ready:
            raise UsageError(f'no ready query is called "{sql}".', suggest(sql, ready, "Ready queries"))
        sql = ready[sql.strip()]
    try:
        with _started(folder, sql, values) as tables:
            yield [column[0] for column in tables.db.description or ()], decoded_rows(tables.db)
    except (duckdb.Error, KeyError) as error:
        cause = f"no value is given for ${error.args[0]}." if isinstance(error, KeyError) else str(error).strip()
        raise UsageError(cause, _FIX) from None


def _started(folder: CrawlFolder, sql: str, values: dict[str, Any]) -> Tables:
    words = set(re.findall(r"\w+", sql.lower()))
    lists_tables = bool(words & {"show", "information_schema", "duckdb_views", "duckdb_columns"})

    def start() -> Tables:
        tables = Tables(folder)
        tables.define(name for name in public_views() if lists_tables or name in words)
        tables.execute(sql, **values)
        return tables

    try:
        return start()
    except duckdb.IOException:  # a compaction may just have deleted the files of the commit that was read
        return start()
