"""Stream the exported pages' stored rows, with few of them in memory at once, since one may be a whole book."""

from typing import IO, Any

import duckdb

from threshr.operations.export.selection import Exported

_GROUP_ROWS, _GROUP_BYTES = 2048, 16 * 2**20  # of a Parquet row group
_LONG_COLUMNS = ("text", "fields")


def stored_rows(exported: Exported, columns: str = "*") -> duckdb.DuckDBPyConnection:
    return exported.tables.db.execute(_streaming_query(exported, columns))


def write_stored_parquet(exported: Exported, columns: str, out: IO[bytes]) -> int:
    [longest] = exported.tables.column("parses", "coalesce(max(text_length), 0)")
    rows_at_once = min(max(_GROUP_BYTES // (longest + 1), 1), _GROUP_ROWS)
    return write_parquet(exported.tables.db.sql(_streaming_query(exported, columns)), out, rows_at_once)


def write_parquet(rows: duckdb.DuckDBPyRelation, out: IO[bytes], rows_at_once: int) -> int:
    """Returns the number of rows."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    batches = rows.to_arrow_reader(rows_at_once)
    # Statistics and dictionaries each keep copies of a column's values.
    short = [name for name in batches.schema.names if name not in _LONG_COLUMNS]
    options = {"compression": "zstd", "use_dictionary": short, "write_statistics": short}
    with pq.ParquetWriter(out, batches.schema, **options) as writer:
        group: list[Any] = []
        total = count = size = 0
        for batch in batches:
            group.append(batch)
            total, count, size = total + batch.num_rows, count + batch.num_rows, size + batch.nbytes
            del batch
            if count >= _GROUP_ROWS or size >= _GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, count, size = [], 0, 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
    return total


def _streaming_query(exported: Exported, columns: str) -> str:
    # Each thread would hold a file's texts, and with its sides swapped the join would hold every text.
    exported.tables.db.execute("set threads = 1; set disabled_optimizers = 'join_order,build_side_probe_side'")
    return f"select {columns} from {exported.rows.source}"
