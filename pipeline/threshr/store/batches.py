"""Write a segment's rows, and read its bodies back, in batches bounded by bytes."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from threshr.records.fetching import Response
from threshr.store.arrow_tables import arrow_table
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import StoredFile
from threshr.store.schemas import SEGMENT, TABLES
from threshr.store.segments import Segment

BATCH_BYTES = 32 * 2**20
_GROUP_BYTES = 2 * 2**20  # reading one body costs reading its row group
_GROUP_CELLS = 20_000  # DuckDB holds all those of a row group at once, and several copies of them
_CACHE_GROUP_ROWS = 8  # a sample takes a few rows from each of many files
_CACHE_BYTES = 32 * 2**20
_BYTES_BESIDE_BODY = 2000
_MAX_VALIDATOR_CHARS = 1000
_REPETITIVE = ["host", "from_url", "to_url", "anchor", "kind", "outcome", "content_type", "parser", "role"]


def _parquet() -> Any:
    """Imported on first use: it takes a quarter of a second, which a run with nothing due need not pay."""
    return import_module("pyarrow.parquet")


def write_rows(segment: Segment, table: str, rows: Sequence[Any]) -> tuple[StoredFile, ...]:
    """Store the rows as one new file of the segment, or as none if there are no rows."""

    def fill(path: Path) -> None:
        arrow = arrow_table(SEGMENT[table], rows)
        with _parquet().ParquetWriter(path, arrow.schema, **_options(table)) as writer:
            _write_group(writer, arrow)

    return (segment.folder.store(segment.file_prefix(table), len(SEGMENT[table]), fill),) if rows else ()


def write_cache_rows(segment: Segment, prefix: str, rows: Sequence[Any]) -> StoredFile:
    """Store the rows as a file of `page_cache`, whose own name starts with `prefix`."""
    columns, options = TABLES["page_cache"], _options("page_cache")

    def fill(path: Path) -> None:
        _parquet().write_table(arrow_table(columns, rows), path, row_group_size=_CACHE_GROUP_ROWS, **options)

    return segment.folder.store(segment.file_prefix("page_cache") + prefix, len(columns), fill)


def read_columns(folder: CrawlFolder, file: str, columns: Sequence[str]) -> list[tuple[Any, ...]]:
    """A few small columns of all the rows of one file."""
    with _parquet().ParquetFile(folder.storage.local_path(file)) as parquet:
        table = parquet.read(columns, use_threads=False)
    return list(zip(*(table[name].to_pylist() for name in columns), strict=True))


def write_arrow(path: Path, table: str, batches: Any) -> None:
    """Write a stream of Arrow batches, in row groups of a bounded size."""
    import pyarrow as pa

    with _parquet().ParquetWriter(path, batches.schema, **_options(table)) as writer:
        group: list[Any] = []
        size = 0
        for batch in batches:
            group.append(batch)
            size += batch.nbytes
            if size >= _GROUP_BYTES:
                _write_group(writer, pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            _write_group(writer, pa.Table.from_batches(group))


def _write_group(writer: Any, arrow: Any) -> None:
    """Write one row group, or of pages with many cells, several."""
    start = cells = 0
    if "cells" in arrow.column_names:
        for end, of_page in enumerate(arrow["cells"], 1):
            cells += len(of_page) if of_page.is_valid else 0
            if cells >= _GROUP_CELLS and end < len(arrow):
                writer.write_table(arrow[start:end])
                start, cells = end, 0
    writer.write_table(arrow[start:])


def _options(table: str) -> dict[str, Any]:
    repetitive = [name for name in _REPETITIVE if name in TABLES[table]] + ["url"] * (table == "sentences")
    return {"compression": "zstd", "use_dictionary": repetitive, "write_statistics": False, "store_schema": False}


def response_row(response: Response, round_number: int) -> dict[str, Any]:
    def validator(name: str) -> str | None:
        value = response.header(name)
        return value if value and len(value) < _MAX_VALIDATOR_CHARS and value.isprintable() else None

    return {name: getattr(response, name) for name in response.__slots__} | {
        "round": round_number,
        "content_type": response.header("content-type"),
        "etag": validator("etag"),
        "last_modified": validator("last-modified"),
        "size": None if response.body is None else len(response.body),
        "has_body": response.body is not None,
    }


class ResponseWriter:
    """Each flush adds one whole file to `files`, so a kill loses only what came since the last."""

    def __init__(self, segment: Segment) -> None:
        self._segment = segment
        self._rows: list[dict[str, Any]] = []
        self._bytes = 0
        self.files: tuple[StoredFile, ...] = ()

    @property
    def is_full(self) -> bool:
        return self._bytes >= BATCH_BYTES

    def add(self, row: dict[str, Any]) -> None:
        self._rows.append(row)
        self._bytes += _weight(row)

    def flush(self) -> None:
        rows, self._rows, self._bytes = self._rows, [], 0
        if not rows:
            return
        rows.sort(key=lambda row: row["host"])  # a host's pages compress well together, and are read together
        columns = SEGMENT["responses"]

        def fill(path: Path) -> None:
            with _parquet().ParquetWriter(path, arrow_table(columns, []).schema, **_options("responses")) as writer:
                for group in _groups(rows):
                    writer.write_table(arrow_table(columns, group))

        self.files += (self._segment.folder.store(self._segment.file_prefix("responses"), len(columns), fill),)


def write_responses(segment: Segment, rows: Iterable[dict[str, Any]]) -> tuple[StoredFile, ...]:
    writer = ResponseWriter(segment)
    for row in rows:
        writer.add(row)
        if writer.is_full:
            writer.flush()
    writer.flush()
    return writer.files


def _weight(row: dict[str, Any]) -> int:
    return len(row["body"] or b"") + len(row["rendered"] or b"") + len(row["styles"] or "") + _BYTES_BESIDE_BODY


def _groups(rows: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += _weight(row)
        if size >= _GROUP_BYTES or end == len(rows):
            yield rows[start:end]
            start, size = end, 0


class RowAddress(NamedTuple):
    file: str  # its name in the crawl's folder
    row: int


class RowReader:
    """Reads rows by address, keeping the latest row groups at hand. A column that a file lacks reads as None."""

    def __init__(self, folder: CrawlFolder, columns: Sequence[str]) -> None:
        self._path_of, self._columns = folder.storage.local_path, list(columns)
        self._sizes: dict[str, list[int]] = {}
        self._groups: OrderedDict[tuple[str, int], Any] = OrderedDict()
        self._cached_bytes = 0

    def read(self, address: RowAddress) -> dict[str, Any]:
        file, row = address
        if file not in self._sizes:
            layout = _parquet().read_metadata(self._path_of(file))
            self._sizes[file] = [layout.row_group(group).num_rows for group in range(layout.num_row_groups)]
        group = 0
        while row >= self._sizes[file][group]:
            row -= self._sizes[file][group]
            group += 1
        table = self._group(file, group)
        stored = {name: column[row].as_py() for name, column in zip(table.column_names, table.columns, strict=True)}
        return dict.fromkeys(self._columns) | stored

    def _group(self, file: str, group: int) -> Any:
        if (file, group) not in self._groups:
            while self._groups and self._cached_bytes > _CACHE_BYTES:
                self._cached_bytes -= self._groups.popitem(last=False)[1].nbytes
            with _parquet().ParquetFile(self._path_of(file)) as parquet:
                table = parquet.read_row_group(group, self._columns, use_threads=False)
            self._groups[file, group] = table
            self._cached_bytes += table.nbytes
        self._groups.move_to_end((file, group))
        return self._groups[file, group]
