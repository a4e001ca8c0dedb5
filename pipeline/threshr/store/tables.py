"""An in-memory DuckDB over the Parquet files of one commit."""

import re
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import duckdb

from threshr.shipped import shipped, sql_text
from threshr.store.files import written_aside
from threshr.store.folder import Commit, CrawlFolder
from threshr.store.schemas import SEGMENT, STATE, TABLES, arrow_table

MEMORY_LIMIT = "600MB"  # DuckDB spills to disk beyond it
_SMALL_CRAWLDB_BYTES = 2**20  # below this, threads cost more than they save
_SMALL_ROW_GROUPS = {"parses": 2048, "inlink_anchors": 2048}
_NAME_AFTER_FROM = re.compile(r"\b(?:from|join)\s+(\w+)")


@cache
def public_views() -> dict[str, str]:
    return {file.stem: sql_text(f"views/{file.stem}") for file in sorted((shipped("sql") / "views").glob("*.sql"))}


def tables_in(sql: str) -> set[str]:
    return set(_NAME_AFTER_FROM.findall(re.sub(r"--.*", "", sql)))


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def connect(scratch: Path | None = None, **config: Any) -> duckdb.DuckDBPyConnection:
    spill = (scratch or Path(tempfile.gettempdir())) / f"threshr-{uuid.uuid4().hex}"
    defaults: dict[str, Any] = {"memory_limit": MEMORY_LIMIT, "temp_directory": str(spill)}
    defaults |= {"autoinstall_known_extensions": False, "enable_external_file_cache": False}
    defaults |= {"allocator_bulk_deallocation_flush_threshold": "64MB"}  # give memory back between stages
    db = duckdb.connect(config=defaults | config)
    db.execute("set global TimeZone = 'UTC'")
    return db


@lru_cache(maxsize=1)
def _writers_database(scratch: Path, is_small: bool) -> duckdb.DuckDBPyConnection:
    """A process's stages share one database, and so one memory limit. Opening it costs as much as ten queries."""
    return connect(scratch, preserve_insertion_order=False, **({"threads": 1} if is_small else {}))


class Tables:
    """Stored tables and public views come into being when a query first names them, since each costs a file read."""

    def __init__(self, folder: CrawlFolder, commit: Commit | None = None, *, writer: bool = False) -> None:
        self.folder = folder
        self.commit = commit or folder.head()
        self._defined: set[str] = set()
        self._attached: dict[str, list[Path]] = {}
        self._schema = f"scratch_{uuid.uuid4().hex}" if writer else "main"
        if writer:
            folder.scratch.mkdir(exist_ok=True)
            is_small = folder.state_file(self.commit.number, "crawldb").stat().st_size < _SMALL_CRAWLDB_BYTES
        self._database = _writers_database(folder.scratch, is_small) if writer else connect()
        self._database.cursor().execute(f"create schema if not exists {self._schema}")
        self.db = self.cursor()

    def cursor(self) -> duckdb.DuckDBPyConnection:
        """Another connection to the same tables."""
        return self._database.cursor().execute(f"use {self._schema}; set enable_progress_bar = false")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
        if self._schema == "main":
            self._database.close()
        else:
            self._database.cursor().execute(f"drop schema {self._schema} cascade")

    @property
    def segments(self) -> range:
        return range(self.commit.first_segment, self.commit.last_segment + 1)

    def run(self, name: str, fragments: Mapping[str, str] | None = None, /, **values: Any) -> duckdb.DuckDBPyConnection:
        """Run `sql/<name>.sql`. `$name` is a bound value; `{{name}}` is an expression, such as a scoring filter's."""
        sql = sql_text(name)
        for key, fragment in (fragments or {}).items():
            sql = sql.replace("{{" + key + "}}", fragment)
        try:
            return self.execute(sql, **values)
        except duckdb.Error as error:
            error.add_note(f"in sql/{name}.sql")
            raise

    def execute(self, sql: str, /, **values: Any) -> duckdb.DuckDBPyConnection:
        self.define(tables_in(sql))
        for statement in self.db.extract_statements(sql):
            self.db.execute(statement, {name: values[name] for name in statement.named_parameters})
        return self.db

    def rows(self, name: str, fragments: Mapping[str, str] | None = None, /, **values: Any) -> list[dict[str, Any]]:
        return list(as_dicts(self.run(name, fragments, **values)))

    def row(self, name: str, fragments: Mapping[str, str] | None = None, /, **values: Any) -> dict[str, Any]:
        [only] = self.rows(name, fragments, **values)
        return only

    def column(self, sql: str, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.execute(sql, **values).fetchall()]

    def count(self, table: str) -> int:
        return int(self.column(f"select count(*) from {table}")[0])

    def define(self, names: Iterable[str]) -> None:
        for name in set(names) - self._defined:
            if name in STATE:
                self.attach(name, name, [self.folder.state_file(self.commit.number, name)])
            elif name in SEGMENT:
                self.attach_segments(name, name, self.segments)
            elif name in public_views() and name not in self._defined:
                self._defined.add(name)
                self.execute(f"create view {name} as {public_views()[name]}")

    def attach_segments(self, name: str, table: str, segments: Iterable[int]) -> None:
        """Make `name` a view of `table` in these segments, with each row's `segment`, `file` and `file_row`."""
        files = [file for number in segments for file in self.folder.segment_files(number, table)]
        if self._attached.get(name) == files:
            return
        self._attached[name] = files
        scan = _scan(files or self.folder.segment_files(0, table))
        # Not hive partitioning, which would also read meaning into the folders above the crawl.
        segment = r"regexp_extract(filename, 'segment=(\d+)[^=]*$', 1)::integer"
        self._view(name, f"select *, {segment} as segment, filename as file, file_row_number as file_row from {scan}")

    def attach(self, name: str, table: str, files: Sequence[Path]) -> None:
        if files:
            self._view(name, f"select * from {_scan(files)}")
        else:
            self._view(name, empty_query(table))

    def put(self, name: str, columns: dict[str, str], rows: Sequence[Any], *, append: bool = False) -> None:
        """Make a scratch table of rows from Python."""
        self._defined.add(name)
        if not rows:
            self.db.execute(f"create or replace table {name} ({', '.join(map(' '.join, columns.items()))})")
            return
        # As a stream, since DuckDB would import pyarrow.dataset to scan a table.
        self.db.register("incoming", arrow_table(columns, rows).__arrow_c_stream__())
        self.db.execute(
            f"insert into {name} from incoming" if append else f"create or replace table {name} as from incoming"
        )

    def write(self, table: str, source: str, path: Path, order_by: str = "") -> None:
        """Write the view or table `source` to `path`, with exactly the columns of `table`."""
        self.define([source])
        write_query(self.db, table, f"from {source}" + (f" order by {order_by}" if order_by else ""), path)

    def _view(self, name: str, query: str) -> None:
        self.db.execute(f"create or replace view {name} as {query}")
        self._defined.add(name)


def empty_query(table: str) -> str:
    return "select " + ", ".join(f'null::{kind} as "{name}"' for name, kind in TABLES[table].items()) + " where false"


def write_query(db: duckdb.DuckDBPyConnection, table: str, rest: str, path: Path) -> None:
    columns = ", ".join(f'"{name}"::{kind} as "{name}"' for name, kind in TABLES[table].items())
    options = (
        f"format parquet, compression zstd, compression_level 1, row_group_size {_SMALL_ROW_GROUPS.get(table, 122_880)}"
    )
    with written_aside(path) as scratch:
        db.execute(f"copy (select {columns} {rest}) to {quoted(scratch)} ({options})")


def as_dicts(result: duckdb.DuckDBPyConnection, batch: int = 256) -> Iterator[dict[str, Any]]:
    names = [column[0] for column in result.description or ()]
    while rows := result.fetchmany(batch):
        for row in rows:
            yield dict(zip(names, row, strict=True))


def _scan(files: Sequence[Path]) -> str:
    literal = (re.sub(r"[*?\[]", r"[\g<0>]", str(file)) for file in files)  # a folder's name is no glob
    return f"read_parquet([{', '.join(map(quoted, literal))}], hive_partitioning = false)"
