"""The rows of one commit, and of the models in sql/ over them, in an in-memory DuckDB."""

import copy
import itertools
import uuid
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import duckdb
import msgspec

from threshr.settings import StoreSettings
from threshr.store.arrow_tables import arrow_table
from threshr.store.database import as_dicts, connect, copy_statement, scan_source, writers_database
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import FORMAT_VERSION, Commit, Shard, StoredFile
from threshr.store.schemas import SHARD_COLUMNS, SHARDED, TABLES, columns_read
from threshr.store.sql_files import Relation, SqlFile, dependencies, filtered, model, no_rows, sql_file, sql_folder

_SMALL_CRAWL_URLS = 10_000  # below this, threads cost more than they save
Source = Relation | str  # or a name


class Tables:
    """`tables[name]` is a stored table, a model, or what `given` supplied. A model is built when it is first read.

    No name ever changes its rows. To run a model on other parameters or inputs, make another scope with `given`.
    """

    def __init__(
        self,
        folder: CrawlFolder,
        settings: StoreSettings | None = None,
        *,
        writer: bool = False,
        commit: Commit | None = None,
    ) -> None:
        self.folder, self.commit, self.settings = folder, commit or folder.head(), settings or StoreSettings()
        self.shards: tuple[Shard, ...] = self.commit.shards  # the open ones, whose rows `crawldb` and `documents` give
        self._root = self
        self._parent: Tables | None = None
        self._given: dict[str, Any] = {}
        self._built: dict[str, Any] = {}
        self._numbers = itertools.count()
        self._schema = f"scratch_{uuid.uuid4().hex}" if writer else "main"
        self._has_schema = False
        urls = sum(file.rows or 0 for name in ("shard_urls", "inbox") for file in self.commit.files.get(name, ()))
        self._is_small = writer and urls < _SMALL_CRAWL_URLS and self.commit.format == FORMAT_VERSION
        if writer:
            folder.scratch.mkdir(parents=True, exist_ok=True)
            self._database = writers_database(folder.scratch, self.settings.memory_megabytes, self._is_small)
        else:
            self._database = connect(megabytes=self.settings.memory_megabytes)
        self.db = self._cursor()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
        if self._schema == "main":
            self._database.close()
        elif self._root._has_schema:
            self._database.cursor().execute(f"drop schema {self._schema} cascade")

    # Names.

    def given(self, **arguments: Any) -> Self:
        """A scope with more values, expressions and relations. A function is called with the scope, when first read."""
        scope = copy.copy(self)
        scope._parent, scope._given, scope._built = self, arguments, {}
        return scope

    def __getitem__(self, source: Source) -> Relation:
        rows = source if isinstance(source, Relation) else self.value(source)
        if not isinstance(rows, Relation):
            raise TypeError(f"{source} is no relation")
        return rows

    def value(self, name: str) -> Any:
        # A model belongs to the widest scope that has all that it depends on, so that narrower ones share it.
        scope = self
        while scope._parent and dependencies(name).isdisjoint(scope._given):
            scope = scope._parent
        if name not in scope._built:
            scope._built[name] = scope._build(name)
        return scope._built[name]

    def make(self, name: str, /, **arguments: Any) -> Relation:
        return self.given(**arguments)[name]

    def run(self, path: str, /, **arguments: Any) -> duckdb.DuckDBPyConnection:
        """Run `sql/<path>.sql` for its result."""
        return self.given(**arguments)._execute("", sql_file(path))

    def rows(self, path: str, /, **arguments: Any) -> list[dict[str, Any]]:
        return list(as_dicts(self.run(path, **arguments)))

    def row(self, path: str, /, **arguments: Any) -> dict[str, Any]:
        [only] = self.rows(path, **arguments)
        return only

    def keep(self, rows: Relation, order_by: str = "") -> Relation:
        """Compute the rows once."""
        table = self._new_table("kept")
        order = f" order by {order_by}" if order_by else ""
        return Relation(table, self.db.execute(f"create table {table} as from {rows.source}{order}").fetchall()[0][0])

    # Stored files.

    def scan(self, table: str, files: Sequence[StoredFile]) -> Relation:
        """The rows of these files. One that is missing or cut raises an error, since it would shorten every answer."""
        if not files:
            return no_rows(columns_read(table))
        paths = self.folder.paths_of(files, user=self._root)
        counts = [file.rows for file in files if file.rows is not None]
        rows = sum(counts) if len(counts) == len(files) else None
        return Relation(scan_source(table, files, paths), rows)

    def in_segments(self, table: str, numbers: Iterable[int], also: Sequence[StoredFile] = ()) -> Relation:
        """The rows of `table` in some segments: the committed ones, and those of the files in `also`."""
        wanted = {number for number in numbers if number is not None}
        files = [f for f in (*self.commit.files.get(table, ()), *also) if not wanted.isdisjoint(f.segments)]
        rows = self.scan(table, files)
        return filtered(rows, f"segment in {sorted(wanted)}") if any(file.origins for file in files) else rows

    def store(self, table: str, rows: Relation, prefix: str, order_by: str = "") -> tuple[StoredFile, ...]:
        """Write `rows` to a new file whose name starts with `prefix`, unless there are known to be none."""
        if rows.rows == 0:
            return ()
        counts: list[Any] = []
        file = self.folder.store(
            prefix,
            len(TABLES[table]),
            lambda path: counts.extend(self.db.execute(copy_statement(table, rows.source, order_by, path)).fetchall()),
        )
        return (msgspec.structs.replace(file, rows=counts[0][0]),)

    # Rows to and from Python.

    def put(self, columns: dict[str, str], rows: Iterable[Any]) -> Relation:
        """Make a table of tuples, dicts or structs."""
        table, count, remaining = self._new_table("put"), 0, iter(rows)
        while batch := list(itertools.islice(remaining, 100_000)):
            # As a stream, since DuckDB would import pyarrow.dataset to scan a table.
            self.db.register("incoming", arrow_table(columns, batch).__arrow_c_stream__())
            self.db.execute(f"insert into {table} from incoming" if count else f"create table {table} as from incoming")
            count += len(batch)
        return Relation(table, count) if count else no_rows(columns)

    def select(self, source: Source, columns: str, where: str = "true", **values: Any) -> list[tuple[Any, ...]]:
        """A few columns of one relation. Anything that joins or groups belongs in a file."""
        return self.db.execute(f"select {columns} from {self[source].source} where {where}", values).fetchall()

    def column(self, source: Source, column: str, where: str = "true", **values: Any) -> list[Any]:
        return [value for (value,) in self.select(source, column, where, **values)]

    def distinct(self, source: Source, column: str) -> list[Any]:
        return [] if self[source].rows == 0 else self.column(source, f"distinct {column}")

    def count(self, source: Source, where: str = "true", **values: Any) -> int:
        known = self[source].rows
        if known == 0 or (known is not None and where == "true"):
            return known
        return int(self.column(source, "count(*)", where, **values)[0])

    def has_rows(self, source: Source, where: str = "true", **values: Any) -> bool:
        known = self[source].rows
        if known == 0 or (known is not None and where == "true"):
            return known > 0
        return bool(self.select(source, "1", f"({where}) limit 1", **values))

    def stream(self, source: Source, columns: str, where: str = "true", size: int = 100_000) -> Iterator[Any]:
        """As `select`, holding `size` rows at a time. Other queries may run meanwhile."""
        if (rows := self[source]).rows == 0:
            return
        if rows.rows is not None and rows.rows <= size:
            yield from self.select(rows, columns, where)
            return
        with self._cursor() as reader:
            reader.execute(f"select {columns} from {rows.source} where {where}")
            while batch := reader.fetchmany(size):
                yield from batch

    def _build(self, name: str) -> Any:
        if name in self._given:
            return self._given[name](self) if callable(self._given[name]) else self._given[name]
        file = model(name)
        if self.commit.format < FORMAT_VERSION:
            file = sql_folder("format_2").get(name, file)
        if file:
            return self._build_model(file)
        if name == "shards":
            is_needed = len(self.commit.shards) > 1 or "inbox" in self.commit.files  # a lone shard is never closed
            return self.put(SHARD_COLUMNS, self.commit.shards if is_needed else ())
        if name in TABLES:
            rows = self.scan(name, self.commit.files.get(name, ()))
            # A round reads these two a dozen times, and planning each scan of a wide file has its cost.
            is_loaded = name in SHARDED and self._is_small and rows.rows
            return self.keep(rows) if is_loaded else rows
        raise LookupError(f"{name} is no stored table or model, and was not given")

    def _build_model(self, file: SqlFile) -> Relation:
        if file.driver and not self.has_rows(file.driver):
            return self[file.otherwise] if file.otherwise else no_rows(file.columns)
        if file.materialized == "view" or (file.materialized == "if small" and not self._is_small):
            return Relation(f"({self._query(file)}\n)")
        table = self._new_table(file.name)
        return Relation(table, self._execute(f"create table {table} as ", file).fetchall()[0][0])

    def _query(self, file: SqlFile) -> str:
        return file.query({name: self[name] for name in (*file.reads, *file.takes)}, self.value)

    def _execute(self, opening: str, file: SqlFile) -> duckdb.DuckDBPyConnection:
        try:
            return self.db.execute(opening + self._query(file))
        except (duckdb.Error, LookupError, ValueError) as error:
            error.add_note(f"in sql/{file.path}.sql")
            raise

    def _new_table(self, name: str) -> str:
        if not self._root._has_schema:
            self.db.execute(f"create schema if not exists {self._schema}")
            self._root._has_schema = True
        return f"{self._schema}.{name}_{next(self._numbers)}"

    def _cursor(self) -> duckdb.DuckDBPyConnection:
        return self._database.cursor().execute("set enable_progress_bar = false")
