"""What tables a crawl has, and what columns each has."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str  # as a cell's
    sql_type: str
    unit: str
    filled: float  # the share of the table's rows
    example: str | None  # as written
    text_of: str | None  # the typed column whose text, as written, this one holds


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    rows: int
    columns: tuple[Column, ...]  # `url` first
    columns_left_out: int  # for lack of room
