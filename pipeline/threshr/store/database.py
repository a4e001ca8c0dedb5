"""Open DuckDB in memory, and word the SQL that reads and writes a stored table's Parquet files."""

import os
import re
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threshr.settings import StoreSettings
from threshr.store.manifest import StoredFile
from threshr.store.schemas import SEGMENT, TABLES

if TYPE_CHECKING:
    import duckdb

# Reading one row costs reading its group.
_SMALL_ROW_GROUPS = {"parses": 2048, "replaced_pages": 2048, "inlink_anchors": 2048, "inbox": 16_384}
MEGABYTES_PER_THREAD = 125  # DuckDB's own advice. With less, a large query runs out of memory
_ESSENTIAL_OPTIMIZERS = {"filter_pushdown", "unused_columns", "deliminator", "cte_inlining", "build_side_probe_side"}


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def connect(
    scratch: Path | None = None, megabytes: int = StoreSettings().memory_megabytes, **config: Any
) -> "duckdb.DuckDBPyConnection":
    import duckdb  # late, since reading a page needs the names of the views, and no database

    spill = (scratch or Path(tempfile.gettempdir())) / f"threshr-{uuid.uuid4().hex}"
    defaults: dict[str, Any] = {"memory_limit": f"{megabytes}MB", "temp_directory": str(spill)}
    defaults |= {"threads": max(1, min(os.cpu_count() or 1, megabytes // MEGABYTES_PER_THREAD))}
    defaults |= {"autoinstall_known_extensions": False, "enable_external_file_cache": False}
    defaults |= {"allocator_bulk_deallocation_flush_threshold": "64MB"}  # give memory back between stages
    db = duckdb.connect(config=defaults | config)
    db.execute("set global TimeZone = 'UTC'")
    return db


@lru_cache(maxsize=1)
def writers_database(scratch: Path, megabytes: int, is_small: bool) -> "duckdb.DuckDBPyConnection":
    """One database, and so one memory limit, for all of a process's stages. Opening it costs as much as ten queries."""
    db = connect(scratch, megabytes, preserve_insertion_order=False, **({"threads": 1} if is_small else {}))
    if is_small:  # planning a query then costs more than running it
        others = {name for (name,) in db.execute("from duckdb_optimizers()").fetchall()} - _ESSENTIAL_OPTIMIZERS
        db.execute(f"set disabled_optimizers = {quoted(','.join(others))}")
    return db


def scan_source(table: str, files: Sequence[StoredFile], paths: Sequence[Path]) -> str:
    """The rows of these files. A segment's table also gives each row's `segment`, `file` and `file_row`."""
    literal = (re.sub(r"[*?\[]", r"[\g<0>]", str(path)) for path in paths)  # a folder's name is no glob
    are_alike = all(file.columns == len(TABLES[table]) and not file.origins for file in files)
    options = "" if are_alike else f", {schema_option(table)}"
    # Hive partitioning would read meaning into the folders above the crawl.
    scan = f"read_parquet([{', '.join(map(quoted, literal))}], hive_partitioning = false{options})"
    if table not in SEGMENT:
        return scan
    segment = f"{[file.segments.start for file in files]}[file_index::integer + 1]"
    name = f"[{', '.join(quoted(file.name) for file in files)}][file_index::integer + 1]"
    columns = f"*, {segment}" if are_alike else f"* exclude (origin), coalesce(origin, {segment})"
    return f"(select {columns} as segment, {name} as file, file_row_number as file_row from {scan})"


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


def as_dicts(result: "duckdb.DuckDBPyConnection", batch: int = 256) -> Iterator[dict[str, Any]]:
    names = [column[0] for column in result.description or ()]
    while rows := result.fetchmany(batch):
        for row in rows:
            yield dict(zip(names, row, strict=True))
