"""Open DuckDB in memory, and word the SQL that reads and writes a stored table's Parquet files."""

import re
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb

from threshr.settings import StoreSettings
from threshr.store.schemas import DELTAS, SEGMENT, TABLES

# Reading one row costs reading its group.
_SMALL_ROW_GROUPS = dict.fromkeys(["parses", "inlink_anchors", "queued_urls", "queued_documents"], 2048)
_SMALL_ROW_GROUPS |= dict.fromkeys(["range_urls", "range_documents", *DELTAS], 8192)
_ESSENTIAL_OPTIMIZERS = {"filter_pushdown", "unused_columns", "deliminator", "cte_inlining", "build_side_probe_side"}
# Not hive partitioning, which would also read meaning into the folders above the crawl.
_SEGMENT = r"regexp_extract(filename, 'segment=(\d+)[^=]*$', 1)::integer"
_FILE = r"replace(regexp_extract(filename, 'segments.segment=[^=]*$'), '\', '/') as file"
SEGMENT_COLUMNS = f"* exclude (origin), coalesce(origin, {_SEGMENT}) as segment, {_FILE}"  # under `schema_option`


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def connect(
    scratch: Path | None = None, megabytes: int = StoreSettings().memory_megabytes, **config: Any
) -> duckdb.DuckDBPyConnection:
    spill = (scratch or Path(tempfile.gettempdir())) / f"threshr-{uuid.uuid4().hex}"
    defaults: dict[str, Any] = {"memory_limit": f"{megabytes}MB", "temp_directory": str(spill)}
    defaults |= {"autoinstall_known_extensions": False, "enable_external_file_cache": False}
    defaults |= {"allocator_bulk_deallocation_flush_threshold": "64MB"}  # give memory back between stages
    db = duckdb.connect(config=defaults | config)
    db.execute("set global TimeZone = 'UTC'")
    return db


@lru_cache(maxsize=1)
def writers_database(scratch: Path, megabytes: int, is_small: bool) -> duckdb.DuckDBPyConnection:
    """One database, and so one memory limit, for all of a process's stages. Opening it costs as much as ten queries."""
    db = connect(scratch, megabytes, preserve_insertion_order=False, **({"threads": 1} if is_small else {}))
    if is_small:  # planning a query then costs more than running it
        others = {name for (name,) in db.execute("from duckdb_optimizers()").fetchall()} - _ESSENTIAL_OPTIMIZERS
        db.execute(f"set disabled_optimizers = {quoted(','.join(others))}")
    return db


def merging_database(scratch: Path, megabytes: int) -> duckdb.DuckDBPyConnection:
    """For one merge, which scans the same large deltas many times, and so keeps their footers.

    A database that lasts must not, since DuckDB counts only a part of their memory.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    db = connect(scratch, megabytes, preserve_insertion_order=False)
    db.execute("set global parquet_metadata_cache = true")
    return db


def empty_query(table: str) -> str:
    columns = TABLES[table] | ({"segment": "integer", "file": "text", "file_row": "bigint"} if table in SEGMENT else {})
    return "select " + ", ".join(f'null::{kind} as "{name}"' for name, kind in columns.items()) + " where false"


def scan_query(table: str, paths: Sequence[Path], *, are_alike: bool) -> str:
    """The rows of these files. A segment's table also gives each row's `segment`, `file` and `file_row`."""
    literal = (re.sub(r"[*?\[]", r"[\g<0>]", str(path)) for path in paths)  # a folder's name is no glob
    options = "" if are_alike else f", {schema_option(table)}"
    scan = f"read_parquet([{', '.join(map(quoted, literal))}], hive_partitioning = false{options})"
    if table not in SEGMENT:
        return f"select * from {scan}"
    columns = f"*, {_SEGMENT} as segment, {_FILE}" if are_alike else SEGMENT_COLUMNS
    return f"select {columns}, file_row_number as file_row from {scan}"


def schema_option(table: str) -> str:
    """The option that has `read_parquet` give null for a column that a file lacks."""
    known = TABLES[table] | ({"origin": "integer"} if table in SEGMENT else {})
    columns = (f"'{n}': {{name: '{n}', type: '{kind}', default_value: null}}" for n, kind in known.items())
    return f"schema = map {{{', '.join(columns)}}}"


def copy_statement(table: str, source: str, order_by: str, path: Path) -> str:
    """Write `source` to `path`, with exactly the columns of `table`."""
    columns = ", ".join(f'"{name}"::{kind} as "{name}"' for name, kind in TABLES[table].items())
    order = f" order by {order_by}" if order_by else ""
    group_size = _SMALL_ROW_GROUPS.get(table, 122_880)
    options = f"format parquet, compression zstd, compression_level 1, row_group_size {group_size}"
    return f"copy (select {columns} from {source}{order}) to {quoted(path)} ({options})"


def as_dicts(result: duckdb.DuckDBPyConnection, batch: int = 256) -> Iterator[dict[str, Any]]:
    names = [column[0] for column in result.description or ()]
    while rows := result.fetchmany(batch):
        for row in rows:
            yield dict(zip(names, row, strict=True))
