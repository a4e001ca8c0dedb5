"""The layout of each of a crawl's tables, and the one query that gives a table's rows wherever they are read."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from threshr.records.catalog import Column, Table
from threshr.store.database import as_dicts, identifier
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables

MAX_VIEWS = 100  # in crawl.duckdb and in a listing of views. A query may name any table


class Source(NamedTuple):
    """The cells that fill a column."""

    column_name: str
    readings: list[str]  # of those that fit its type
    scale: float  # of its unit


@dataclass(frozen=True)
class Layout:
    table: Table
    sources: tuple[Source, ...]

    @property
    def parameters(self) -> dict[str, Any]:
        """Those of sql/tables/typed_rows.sql."""
        return {
            "table_name": self.table.name,
            "sources": [source.column_name for source in self.sources],
            "readings": [source.readings for source in self.sources],
            "scales": [source.scale for source in self.sources],
        }

    def typed_rows(self, tables: Tables) -> Relation:
        return tables.make("typed_rows", **self.parameters)

    def query(self, typed_rows: Relation) -> str:
        """The rows are sorted while they are still narrow. DuckDB keeps the order of a subquery."""
        listed = ", ".join(f"{self.value(one)} as {identifier(one.name)}" for one in self.table.columns)
        return f"select {listed} from (from {typed_rows.source} order by url, row_number) as one"

    def value(self, column: Column) -> str:
        """An expression over `one` of the typed rows."""
        if column.name == "url":
            return "one.url"
        place = self.place(column)
        if column.type == "list":
            return f"nullif(list_where(one.texts, [place is not distinct from {place} for place in one.places]), [])"
        if column.type == "text":
            return f"one.texts[list_position(one.places, {place})]"
        typed = f"one.typed[list_position(one.places, {place})]"
        if column.sql_type == "bigint":
            # A view in crawl.duckdb sees new rows before its types follow, and a cast would round 2.5.
            typed = f"if(try_cast({typed} as double) % 1 = 0, {typed}, null)"
        return f"try_cast({typed} as {column.sql_type})"

    def place(self, column: Column) -> int:
        """The number that its cells have in a typed row's `places`."""
        return self._places[column.text_of or column.name]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {source.column_name: place for place, source in enumerate(self.sources, 1)}


def read_layouts(tables: Tables) -> dict[str, Layout]:
    """By name, the largest table first."""
    result = tables.db.execute(f"from {tables['table_layouts'].source} order by table_rows desc, table_name, position")
    return {name: _layout(list(rows)) for name, rows in groupby(as_dicts(result), itemgetter("table_name"))}


def _layout(rows: list[dict[str, Any]]) -> Layout:
    name, size, left_out = itemgetter("table_name", "table_rows", "columns_left_out")(rows[0])
    columns = tuple(
        Column(
            row["column_name"],
            row["type"],
            row["sql_type"],
            row["unit"],
            row["filled_rows"] / size,
            row["example"],
            row["text_of"],
        )
        for row in rows
    )
    sources = (Source(row["source"], row["readings"], row["scale"]) for row in rows if row["readings"] is not None)
    return Layout(Table(name, size, columns, left_out), tuple(sources))
