"""Run a person's SQL, or one of the ready queries, over the public views."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from typing import Any

import duckdb

from threshr.errors import DamagedCrawlError, UsageError, suggest
from threshr.settings import StoreSettings
from threshr.store.database import identifier
from threshr.store.faults import damage_in, read_steadily
from threshr.store.folder import CrawlFolder
from threshr.store.formats import decoded_rows
from threshr.store.layouts import MAX_VIEWS, read_layouts
from threshr.store.shell_sql import macro_name
from threshr.store.sql_files import public_views, ready_queries
from threshr.store.tables import Tables

_FIX = (
    "`threshr sql --list` shows the views and the ready queries, `threshr tables` the crawl's tables,"
    " and `describe VIEW` a view's columns."
)


@contextmanager
def queried(
    folder: CrawlFolder, settings: StoreSettings, sql: str, /, **values: Any
) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """Yield the column names and the rows."""
    if re.fullmatch(r"[\w-]+", sql.strip()):
        ready = ready_queries()
        if sql.strip() not in ready:
            raise UsageError(f'no ready query is called "{sql}".', suggest(sql, ready, "Ready queries"))
        sql = ready[sql.strip()].code
        if "since" in values and "$since" not in sql:
            dated = ", ".join(name for name, file in ready.items() if "{{since}}" in file.text)
            raise UsageError("this ready query takes no date.", f"these do: {dated}.")
        values = {"since": None} | values
    try:
        with ExitStack() as stack:
            db = read_steadily(folder, lambda: _execute(stack.enter_context(Tables(folder, settings)), sql, values))
            yield _distinct([column[0] for column in db.description or ()]), decoded_rows(db)
    except KeyError as error:
        raise UsageError(f"no value is given for ${error.args[0]}.", _FIX) from None
    except duckdb.Error as error:
        damage: DamagedCrawlError | None = damage_in(folder, error)
        raise damage or UsageError(str(error).strip(), _FIX) from None


def _distinct(names: list[str]) -> list[str]:
    """A second `url` becomes `url_1`, since a row that is keyed by name would lose one of them."""
    distinct: list[str] = []
    for name in names:
        numbered = (f"{name}_{number}" for number in count(1))
        distinct.append(next(one for one in numbered if one not in names + distinct) if name in distinct else name)
    return distinct


def _execute(tables: Tables, sql: str, values: dict[str, Any]) -> duckdb.DuckDBPyConnection:
    # Each view costs a file read, so only those whose names occur in the text are defined.
    words = set(re.findall(r"\w+", sql.lower()))
    lists_tables = bool(words & {"show", "information_schema", "duckdb_views", "duckdb_columns"})
    macros = [file for file in ready_queries().values() if re.search(rf"\b{macro_name(file)}\s*\(", sql, re.I)]
    words |= {name for file in macros for name in file.reads}
    for name in public_views():
        if lists_tables or name in words:
            tables.db.execute(f"create view {name} as {tables[name].source}")
    for file in macros:
        query = file.code
        parameters = "since := null" * ("$since" in query)
        tables.db.execute(f"create macro {macro_name(file)}({parameters}) as table {query.replace('$since', 'since')}")
    # Or a name that is no view would be looked for among this function's variables.
    tables.db.execute("set python_enable_replacements = false")
    if lists_tables:
        _define_tables(tables, sql, MAX_VIEWS)
    for statement in tables.db.extract_statements(sql):
        parameters_given = {name: values[name] for name in statement.named_parameters}
        try:
            tables.db.execute(statement, parameters_given)
        except duckdb.CatalogException:
            # To know the crawl's tables is to read every cell, so that waits until a name is found to be missing.
            if lists_tables or not _define_tables(tables, sql):
                raise
            tables.db.execute(statement, parameters_given)
    return tables.db


def _define_tables(tables: Tables, sql: str, largest: int = 0) -> bool:
    """Make views of the tables that the text names, and of the `largest`. Returns whether there are any."""
    layouts, text = read_layouts(tables), sql.lower().replace('""', '"')
    named = (name for name in layouts if name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
    wanted = {name: layouts[name] for name in (*islice(layouts, largest), *named)}
    for name, layout in wanted.items():
        tables.db.execute(f"create view if not exists {identifier(name)} as {layout.query(layout.typed_rows(tables))}")
    return bool(wanted)
