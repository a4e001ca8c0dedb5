"""Write a segment's rows, and read its bodies back, in batches bounded by bytes."""

import uuid
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from threshr.records.fetching import Response
from threshr.store.files import written_aside
from threshr.store.schemas import SEGMENT, arrow_table
from threshr.store.segments import Segment

BATCH_BYTES = 32 * 2**20
_GROUP_BYTES = 2 * 2**20  # reading one body costs reading its row group
_CACHE_BYTES = 32 * 2**20
_BYTES_BESIDE_BODY = 2000
_LONGEST_VALIDATOR = 1000
_REPETITIVE = ["host", "from_url", "to_url", "anchor", "kind", "outcome", "content_type", "parser"]


def _parquet() -> Any:
    """Imported on first use: it takes a quarter of a second, which a run with nothing due need not pay."""
    return import_module("pyarrow.parquet")


def write_rows(segment: Segment, table: str, part: str, rows: Sequence[Any]) -> None:
    if rows:
        with written_aside(segment.file(table, part)) as scratch:
            options = _options(table)
            _parquet().write_table(arrow_table(SEGMENT[table], rows), scratch, **options)


def _options(table: str) -> dict[str, Any]:
    repetitive = [name for name in _REPETITIVE if name in SEGMENT[table]]
    return {"compression": "zstd", "use_dictionary": repetitive, "write_statistics": False, "store_schema": False}


def response_row(response: Response, round_number: int) -> dict[str, Any]:
    def validator(name: str) -> str | None:
        value = response.header(name)
        return value if value and len(value) < _LONGEST_VALIDATOR and value.isprintable() else None

    return {name: getattr(response, name) for name in response.__slots__} | {
        "round": round_number,
        "content_type": response.header("content-type"),
        "etag": validator("etag"),
        "last_modified": validator("last-modified"),
        "size": None if response.body is None else len(response.body),
        "has_body": response.body is not None,
    }


class ResponseWriter:
    """Each flush adds one whole file, so a kill loses only what came since the last."""

    def __init__(self, segment: Segment) -> None:
        self._segment = segment
        self._rows: list[dict[str, Any]] = []
        self._bytes = 0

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
        schema = arrow_table(SEGMENT["responses"], []).schema
        with (
            written_aside(self._segment.file("responses", uuid.uuid4().hex)) as scratch,
            _parquet().ParquetWriter(scratch, schema, **_options("responses")) as writer,
        ):
            for group in _groups(rows):
                writer.write_table(arrow_table(SEGMENT["responses"], group))


def _weight(row: dict[str, Any]) -> int:
    return len(row["body"] or b"") + _BYTES_BESIDE_BODY


def _groups(rows: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += _weight(row)
        if size >= _GROUP_BYTES or end == len(rows):
            yield rows[start:end]
            start, size = end, 0


class RowAddress(NamedTuple):
    file: str
    row: int


class RowReader:
    """Reads rows by address, keeping the latest row groups at hand."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = list(columns)
        self._sizes: dict[str, list[int]] = {}
        self._groups: OrderedDict[tuple[str, int], Any] = OrderedDict()
        self._cached_bytes = 0

    def read(self, address: RowAddress) -> dict[str, Any]:
        file, row = address
        if file not in self._sizes:
            layout = _parquet().read_metadata(file)
            self._sizes[file] = [layout.row_group(group).num_rows for group in range(layout.num_row_groups)]
        group = 0
        while row >= self._sizes[file][group]:
            row -= self._sizes[file][group]
            group += 1
        table = self._group(file, group)
        return {name: column[row].as_py() for name, column in zip(self._columns, table.columns, strict=True)}

    def _group(self, file: str, group: int) -> Any:
        if (file, group) not in self._groups:
            while self._groups and self._cached_bytes > _CACHE_BYTES:
                self._cached_bytes -= self._groups.popitem(last=False)[1].nbytes
            with _parquet().ParquetFile(Path(file)) as parquet:
                table = parquet.read_row_group(group, self._columns, use_threads=False).select(self._columns)
            self._groups[file, group] = table
            self._cached_bytes += table.nbytes
        self._groups.move_to_end((file, group))
        return self._groups[file, group]
