"""Run the queries in sql/ over the files of one commit, in an in-memory DuckDB."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import duckdb

from threshr.settings import StoreSettings
from threshr.store.database import as_dicts, connect, copy_statement, empty_query, scan_query, writers_database
from threshr.store.folder import CrawlFolder
from threshr.store.manifest import Commit, Files, StoredFile
from threshr.store.schemas import HOT, SEGMENT, STATE, TABLES, arrow_table
from threshr.store.sql_files import Relation, SqlFile, derived_tables, filtered, sql_file
from threshr.store.statements import parsed, schema_names

_SMALL_CRAWLDB_BYTES = 2**20  # below this, threads cost more than they save
_SMALL_TABLE_BYTES = 2**20
_WHEN_ALL_IS_HOT = HOT | {"all_urls": "hot_urls"}
Source = Relation | str  # or the name of a stored table, a public view, or what a file has made


class Tables:
    """A query's arguments are its bound values, its expressions and the relations that it takes, all by name."""

    def __init__(
        self,
        folder: CrawlFolder,
        settings: StoreSettings | None = None,
        *,
        writer: bool = False,
        commit: Commit | None = None,
        database: duckdb.DuckDBPyConnection | None = None,
    ) -> None:
        """A reader closes its `database`, and opens one if none is given."""
        self.folder, self.commit = folder, commit or folder.head()
        self._relations: dict[str, Relation] = {}
        self._schema = schema_names.take() if writer else "main"
        self._numbers = itertools.count()
        megabytes = (settings or StoreSettings()).memory_megabytes
        if writer:
            folder.scratch.mkdir(parents=True, exist_ok=True)
            hot_bytes = sum(file.size for file in self.commit.files.get("hot_urls", ()))
            is_small = hot_bytes < _SMALL_CRAWLDB_BYTES and not self.commit.is_split
            self._database = writers_database(folder.scratch, megabytes, is_small)
        else:
            self._database = database or connect(megabytes=megabytes)
        self._database.cursor().execute(f"create schema if not exists {self._schema}")
        self.db = self._cursor()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
        if self._schema == "main":
            self._database.close()
        else:
            self._database.cursor().execute(f"drop schema {self._schema} cascade")
            schema_names.give_back(self._schema)

    def __getitem__(self, source: Source) -> Relation:
        return source if isinstance(source, Relation) else self.relation(source)

    def relation(self, name: str, files: Files | None = None, /, **given: Relation) -> Relation:
        """A table or view, read from `files` instead of the commit's, or with some of what it reads `given`."""
        if name in given or (files is None and name in self._relations):
            return given.get(name) or self._relations[name]
        stored = self.commit.files if files is None else files
        if name in STATE or name in SEGMENT:
            scan = self.scan(name, stored.get(name, ()))
            return self._relations.setdefault(name, scan) if files is None else scan
        if name in _WHEN_ALL_IS_HOT and not stored.get("url_ranges"):
            return self.relation(_WHEN_ALL_IS_HOT[name], files, **given)
        if (view := derived_tables().get(name)) is None:
            raise LookupError(f"{name} is no stored table or view, and has not been made")
        return Relation(f"({view.query({part: self.relation(part, files, **given) for part in view.reads}, {})})")

    def load(self, *names: str) -> None:
        """Read these stored tables into memory if they are small, since planning each scan of a file has its cost."""
        for name in names:
            if sum(file.size for file in self.commit.files.get(name, ())) < _SMALL_TABLE_BYTES:
                self.bind(name, self.keep(self[name], name))

    def bind(self, name: str, rows: Relation) -> None:
        """Have the queries that read `name` read these rows."""
        self._relations[name] = rows

    def keep(self, rows: Relation, name: str = "") -> Relation:
        """Compute the rows once."""
        kept = Relation(f"{self._schema}.{name or f'kept_{next(self._numbers)}'}")
        self._run(f"create or replace table {kept.source} as from {rows.source}")
        return kept

    # Stored files.

    def scan(self, table: str, files: Sequence[StoredFile]) -> Relation:
        """The rows of these files. One that is missing or cut raises an error, since it would shorten every answer."""
        if not files:
            return Relation(f"({empty_query(table)})")
        paths = self.folder.paths_of(files, user=self)
        are_alike = all(file.columns == len(TABLES[table]) and not file.origins for file in files)
        return Relation(f"({scan_query(table, paths, are_alike=are_alike)})")

    def in_segments(self, table: str, numbers: Iterable[int], also: Sequence[StoredFile] = ()) -> Relation:
        """The rows of `table` in some segments: the committed ones, and those of the files in `also`."""
        wanted = {number for number in numbers if number is not None}
        files = [f for f in (*self.commit.files.get(table, ()), *also) if not wanted.isdisjoint(f.segments)]
        rows = self.scan(table, files)
        return filtered(rows, f"segment in {sorted(wanted)}") if any(file.origins for file in files) else rows

    def store(self, table: str, rows: Relation, prefix: str, order_by: str = "") -> StoredFile:
        """Write `rows` to a new file whose name starts with `prefix`."""
        return self.folder.store(
            prefix, len(TABLES[table]), lambda path: self.db.execute(copy_statement(table, rows.source, order_by, path))
        )

    # The files in sql/.

    def make(self, path: str, /, **arguments: Any) -> Relation:
        """Run a file, and keep its rows under the file's name."""
        return self._create("table", path, arguments)

    def view(self, path: str, /, **arguments: Any) -> Relation:
        """As `make`, but the rows are computed at each use instead of kept. A view can bind no value."""
        return self._create("view", path, arguments)

    def append(self, target: Relation, path: str, /, **arguments: Any) -> None:
        """Add a file's rows to a table that `make` or `put` returned."""
        self._execute(f"insert into {target.source} by name ", sql_file(path), arguments)

    def run(self, path: str, /, **arguments: Any) -> duckdb.DuckDBPyConnection:
        return self._execute("", sql_file(path), arguments)

    def rows(self, path: str, /, **arguments: Any) -> list[dict[str, Any]]:
        return list(as_dicts(self.run(path, **arguments)))

    def row(self, path: str, /, **arguments: Any) -> dict[str, Any]:
        [only] = self.rows(path, **arguments)
        return only

    # Rows to and from Python.

    def put(self, columns: dict[str, str], rows: Sequence[Any], *, into: Relation | None = None) -> Relation:
        """Make a table of tuples, dicts or structs, or add them to one."""
        table = into or Relation(f"put_{next(self._numbers)}")
        if rows:
            # As a stream, since DuckDB would import pyarrow.dataset to scan a table.
            self.db.register("incoming", arrow_table(columns, rows).__arrow_c_stream__())
            self._run(
                f"{'insert into' if into else 'create table'} {table.source} {'' if into else 'as'} from incoming"
            )
        elif not into:
            self._run(f"create table {table.source} ({', '.join(f'{_name(n)} {k}' for n, k in columns.items())})")
        return table

    def put_batches(self, table: str, batches: Iterable[Any]) -> Relation:
        """Make a table with the columns of a stored one, from Arrow tables that may lack some."""
        made = self.put(TABLES[table], [])
        for batch in batches:
            self.db.register("incoming", batch.__arrow_c_stream__())
            self.db.execute(f"insert into {made.source} by name from incoming")
        return made

    def select(self, source: Source, columns: str, where: str = "true", **values: Any) -> list[tuple[Any, ...]]:
        """A few columns of one relation. Anything that joins or groups belongs in a file."""
        return self._run(f"select {columns} from {self[source].source} where {where}", values).fetchall()

    def column(self, source: Source, column: str, where: str = "true", **values: Any) -> list[Any]:
        return [value for (value,) in self.select(source, column, where, **values)]

    def count(self, source: Source, where: str = "true", **values: Any) -> int:
        return int(self.column(source, "count(*)", where, **values)[0])

    def has_rows(self, source: Source, where: str = "true", **values: Any) -> bool:
        return bool(self.select(source, "1", f"({where}) limit 1", **values))

    def batches(self, source: Source, columns: str, where: str = "true", size: int = 100_000) -> Iterator[list[Any]]:
        """As `select`, in bounded batches. Other queries may run meanwhile."""
        with self._cursor() as reader:
            reader.execute(f"select {columns} from {self[source].source} where {where}")
            while batch := reader.fetchmany(size):
                yield batch

    def _run(self, query: str, values: dict[str, Any] | None = None) -> duckdb.DuckDBPyConnection:
        return self.db.execute(parsed(self.db, query), values)

    def _cursor(self) -> duckdb.DuckDBPyConnection:
        return self._database.cursor().execute(f"use {self._schema}; set enable_progress_bar = false")

    def _create(self, kind: str, path: str, arguments: dict[str, Any]) -> Relation:
        file = sql_file(path)
        if kind == "view":
            made = Relation(f"({file.query(self._inputs(file, arguments), arguments)}\n)")
        else:
            made = Relation(f"{self._schema}.{file.name}")
            self._execute(f"create or replace table {made.source} as ", file, arguments)
        self._relations[file.name] = made
        return made

    def _query(self, file: SqlFile, arguments: dict[str, Any]) -> str:
        # An input that already has the right name needs no alias, each of which takes a while to plan.
        inputs = self._inputs(file, arguments)
        return file.query(
            {name: rows for name, rows in inputs.items() if rows.source != f"{self._schema}.{name}"}, arguments
        )

    def _inputs(self, file: SqlFile, arguments: dict[str, Any]) -> dict[str, Relation]:
        if undeclared := file.undeclared & self._relations.keys():
            raise LookupError(f"sql/{file.path}.sql reads {', '.join(sorted(undeclared))} without declaring it")
        given = {name: value for name, value in arguments.items() if isinstance(value, Relation)}
        if wrong := (set(file.takes) - given.keys()) | (given.keys() - {*file.takes, *file.reads}):
            raise TypeError(f"sql/{file.path}.sql and its caller disagree on {', '.join(sorted(wrong))}")
        return {name: given.get(name) or self[name] for name in file.reads + file.takes}

    def _execute(self, opening: str, file: SqlFile, arguments: dict[str, Any]) -> duckdb.DuckDBPyConnection:
        try:
            statement = parsed(self.db, opening + self._query(file, arguments))
            return self.db.execute(statement, {name: arguments[name] for name in statement.named_parameters})
        except (duckdb.Error, LookupError, ValueError) as error:
            error.add_note(f"in sql/{file.path}.sql")
            raise


def _name(column: str) -> str:
    return f'"{column}"'
